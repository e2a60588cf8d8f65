"""The geCRP paper's Figures 3-20: scenarios, clustering matrices and best partitions."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PatchCollection
from matplotlib.patches import Circle, Rectangle

from statecodes.papers.gecrp.published_partition import PublishedPartition, compare_partition
from statecodes.papers.gecrp.stored import Summary
from statecodes.plots.spaces import GOAL_STYLE, START_STYLE, draw_partition, shade_bar, shades
from statecodes.plots.style import COLOURS, current_style, figure, mark_panel
from statecodes.spaces.space import Space

_MOST_TICKS = 45
_MOST_NAMED_STATES = 130
_PANELS_IN_ROW = 3
_NARROWEST_PANEL = 2.2  # inches; in a figure that is too narrow for this, the panels are stacked
_DIFFERS: dict[str, Any] = {"marker": "o", "facecolor": "none", "edgecolor": COLOURS[1]}


def plot_scenarios(paths: Sequence[Path], spaces: Sequence[Space]) -> None:
    """Figure 3."""
    n_cols, n_rows = min(len(spaces), _PANELS_IN_ROW), -(-len(spaces) // _PANELS_IN_ROW)
    with figure(*paths, size=(2.6 * n_cols, 2.7 * n_rows)) as drawing:
        for number, space in enumerate(spaces, start=1):
            axes = drawing.add_subplot(n_rows, n_cols, number)
            _draw_space(axes, space, np.zeros(len(space), dtype=int), ordered=False)
            axes.set_title(space.name)
            axes.set_anchor("N")


def plot_experiment(
    paths: Sequence[Path], entry: Mapping[str, Any], space: Space, summary: Summary
) -> None:
    """One of Figures 4-20. `entry` is as `statecodes.pipeline.experiments.Experiments` makes it."""
    best, start, goals = summary.shown, entry["start"], entry["goals"]
    published = compare_partition(entry["published"], best.partition) if entry["judged"] else None
    ends: dict[str, Any] = {
        "start": None if start is None else space.states[start],
        "goals": [space.states[goal] for goal in goals],
    }
    count, style = 3 if published else 2, current_style()
    stacked = (style.width or np.inf) < count * _NARROWEST_PANEL
    size = (4, 3.5 * count + 0.6) if stacked else (3.3 * count + 1.2, 3.9)
    with figure(*paths, size=size) as drawing:
        panels = drawing.subplots(*((count, 1) if stacked else (1, count)))
        _draw_matrix(panels[0], space, summary.matrix, best.partition)
        panels[0].set_title(f"(a) Clustering matrix\nof {len(summary.traces)} chains")
        places = _draw_space(panels[1], space, best.partition, **ends)
        shade_bar(panels[1], best.n_clusters)
        # Without the title, this is the only sign that the setting is not the printed one.
        mark = ", calibrated" * (entry["calibrated"] and not style.titles)
        found = f"found by {summary.found_by}" if len(summary.outcomes) > 1 else "of one seed"
        panels[1].set_title(f"(b) Best partition, {_clusters(best.partition)}\n{found}{mark}")
        marks = [("start", START_STYLE, 8)] * (start is not None)
        marks += [("goal", GOAL_STYLE, 12)] * bool(goals)
        if published:
            _draw_published(panels[2], space, published, ends)
            for axes in panels[1:]:
                _ring(axes, [places[space.states[state]] for state in published.differing])
            marks += [("differs", _DIFFERS, 9)] * bool(published.differing)
        for axes in panels[-2:]:
            mark_panel(axes, entry["name"])
        keys = [panels[1].scatter([], [], s=s**2, label=t, **look) for t, look, s in marks]
        if keys:
            drawing.legend(handles=keys, loc="outside lower right", ncols=len(keys))
        drawing.suptitle(f"{entry['name']}: {entry['text']}", fontsize="large", wrap=True)


def _draw_published(
    axes: Axes, space: Space, published: PublishedPartition, ends: dict[str, Any]
) -> None:
    _draw_space(axes, space, published.labels, ordered=published.is_ordered, **ends)
    count = len(published.differing)
    verdict = (
        f"{count} state{'s' * (count > 1)} differ{'s' * (count == 1)}" if count else "the same"
    )
    order = "; shaded in its own order" * published.is_ordered
    left_open = "; × not given" * (-1 in published.labels)
    axes.set_title(f"(c) Published, {_clusters(published.labels)}\n{verdict}{left_open}{order}")


def _clusters(labels: np.ndarray) -> str:
    count = labels.max() + 1
    return f"{count} cluster{'s' * int(count > 1)}"


def _ring(axes: Axes, places: list[tuple[float, float]]) -> None:
    """White beneath the colour keeps a ring visible on any shade, and in grey."""
    for colour, width in (("white", 3.4), (COLOURS[1], 1.8)):
        rings = [Circle(place, 0.43) for place in places]
        look: dict[str, Any] = {"facecolor": "none", "edgecolor": colour, "lw": width}
        axes.add_collection(PatchCollection(rings, zorder=4, clip_on=False, **look), autolim=False)


def _draw_space(
    axes: Axes, space: Space, labels: np.ndarray, **options: Any
) -> dict[Any, tuple[float, float]]:
    named = len(space) <= _MOST_NAMED_STATES
    # Larger spaces get the numbers of their clusters instead, if they have more than one.
    names: dict[Any, str] | None = None if labels.any() else {}
    if named:
        names = dict(zip(space.states, space.names, strict=True))
    places = draw_partition(axes, space, labels, names=names, **options)
    for text in axes.texts:
        text.set_in_layout(False)  # They lie inside the panel, and measuring them is slow.
    if named and space.shape:
        n_rows, n_cols = space.shape
        rule: dict[str, Any] = {"color": "0.5", "lw": 0.3, "zorder": 1.5}
        axes.hlines(0.5 - np.arange(n_rows + 1), -0.5, n_cols - 0.5, **rule)
        axes.vlines(np.arange(n_cols + 1) - 0.5, 0.5 - n_rows, 0.5, **rule)
        axes.set(xticks=[], yticks=[])
    return places


def _draw_matrix(axes: Axes, space: Space, matrix: np.ndarray, partition: np.ndarray) -> None:
    """As in the paper, lighter is more often, and the most probable cluster comes last."""
    order = np.argsort(-partition, kind="stable")
    count, sizes = len(order), np.bincount(partition)[::-1]
    image = axes.imshow(
        matrix[np.ix_(order, order)], cmap="gray", vmin=0, vmax=1, interpolation="none"
    )
    axes.figure.colorbar(image, ax=axes, shrink=0.6, aspect=25, label="share of chains together")
    firsts = np.cumsum(sizes) - sizes - 0.5
    blocks = [Rectangle((at, at), size, size) for at, size in zip(firsts, sizes, strict=True)]
    axes.add_collection(PatchCollection(blocks, facecolor="none", edgecolor=COLOURS[1], lw=0.8))

    # A strip in the shades of the partition ties each block to its cluster.
    width = count / 25
    strip = [Rectangle((count - 0.5, at), width, n) for at, n in zip(firsts, sizes, strict=True)]
    colours = shades(len(sizes))[::-1]
    axes.add_collection(PatchCollection(strip, facecolor=colours, edgecolor="black", lw=0.3))
    axes.set_xlim(-0.5, count - 0.5 + width)

    shown = range(count if count <= _MOST_TICKS else 0)
    names, size = [space.names[order[place]] for place in shown], min(7, 170 / count)
    axes.set_xticks(shown, names, fontsize=size, rotation=90)
    axes.set_yticks(shown, names, fontsize=size)
    axes.tick_params(length=0, pad=2)
    axes.set_xlabel("States, sorted by the best partition")
    axes.spines[:].set_visible(True)
