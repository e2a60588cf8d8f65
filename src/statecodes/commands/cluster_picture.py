"""The pictures of a folder that `statecodes.commands.cluster.cluster_file` wrote."""

import csv
import json
import textwrap
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from statecodes.clustering.traffic import at_lag
from statecodes.commands.outputs import recorded
from statecodes.commands.rooms import ROOM_FILES
from statecodes.plots import spaces
from statecodes.plots.style import figure
from statecodes.spaces.space import Space
from statecodes.storage import load_arrays

PICTURE = "clusters.png"

_MOST_PANELS = 6


def draw_folder(folder: str | Path) -> Path:
    """Draw the pictures that the summary names, or else clusters.png, and return the first."""
    folder = Path(folder)
    space = Space.load(folder / "space.npz")
    summary = json.loads((folder / "summary.json").read_text(encoding="utf-8"))
    if spaces.is_tangled(space):  # whose picture shows the traffic
        space = at_lag(space, summary.get("settings", {}).get("lag", 1))
    written = (".npz", *ROOM_FILES)
    names = [name for name in summary.get("extra_files", []) if not name.endswith(written)]
    pictures = [folder / Path(name).name for name in names or [PICTURE]]
    with recorded(folder, "cluster"):
        for stem, draw in (("clusters", _clusters), ("levels", _levels), ("matrix", _matrix)):
            if paths := [path for path in pictures if path.stem == stem]:
                draw(paths, folder, space, summary)
    return pictures[0]


def _columns(path: Path, *names: str) -> list[list[str]]:
    """Return these columns of a table, and an empty list for any that it lacks."""
    with path.open(encoding="utf-8", newline="") as file:
        rows = csv.reader(file)
        header = next(rows)
        found: dict[str, list[str]] = {name: [] for name in names}
        wanted = [(found[name], header.index(name)) for name in names if name in header]
        for row in rows:
            for column, place in wanted:
                column.append(row[place])
    return list(found.values())


def _clusters(paths: list[Path], folder: Path, space: Space, summary: dict[str, Any]) -> None:
    clusters, nearest_goal = _columns(folder / "partition.csv", "cluster", "goal")
    labels = np.array(clusters, dtype=int)
    ordered, size = summary["model"] != "struc", spaces.figure_size(space)
    has_matrix = not ordered and spaces.is_tangled(space) and summary["clusters"] > 1
    size = (12, 6.5) if has_matrix else size
    with figure(*paths, size=size) as drawing:
        if has_matrix:
            from statecodes.plots.traffic import draw_transitions

            axes, beside = drawing.subplots(1, 2, width_ratios=(4, 3))
            draw_transitions(beside, space, labels)
        else:
            axes = drawing.add_subplot()
        start, goals = summary["start"], summary["goals"]
        spaces.draw_partition(axes, space, labels, start=start, goals=goals, ordered=ordered)
        if ordered:
            spaces.shade_bar(axes, summary["clusters"])
        if space.cells is not None:
            if nearest_goal:
                spaces.draw_territories(axes, space, nearest_goal)
            axes.set(xlabel="col", ylabel="row")
        title = "{source} (model {model}, states {states:,}, clusters {clusters:,})".format(
            **summary
        )
        title += ": no clear structure" * (
            summary.get("method") == "ladder" and not summary["has_structure"]
        )
        drawing.suptitle(textwrap.fill(title, int(11 * size[0])))
        if key := _key(axes, space, summary):
            drawing.legend(handles=key, loc="outside lower center", ncols=len(key), fontsize=8)


def _levels(paths: list[Path], folder: Path, space: Space, summary: dict[str, Any]) -> None:
    """One panel a level, the coarsest first, all with the states in the same places."""
    shown = list(enumerate(summary["levels"]))[::-1][:_MOST_PANELS]
    columns = _columns(folder / "levels.csv", *(f"level_{level}" for level, _ in shown))
    levels = np.array(columns, dtype=int)
    if space.positions is None and not spaces.is_tangled(space):
        from statecodes.plots.layout import layout

        space = replace(space, positions=layout(space, levels[0], by_cluster=True))
    n_cols = 2 if len(shown) == 4 else min(len(shown), 3)
    n_rows, (width, height) = -(-len(shown) // n_cols), spaces.figure_size(space)
    side = min(width, 14 / n_cols)
    with figure(*paths, size=(side * n_cols, side * height / width * n_rows + 0.3)) as drawing:
        for panel, ((level, facts), labels) in enumerate(zip(shown, levels, strict=True), start=1):
            axes = drawing.add_subplot(n_rows, n_cols, panel)
            spaces.draw_partition(axes, space, labels, names={}, ordered=False)
            title = "level {0}: {clusters:,} clusters, stability {stability:.2f}"
            title += " (chosen)" * (level == summary["level"])
            axes.set_title(title.format(level, **facts))
        drawing.suptitle(f"The levels of {summary['source']}")


def _matrix(paths: list[Path], folder: Path, space: Space, summary: dict[str, Any]) -> None:
    together = load_arrays(folder / "matrix.npz", "clustering matrix", 1)[0]["together"]
    names = (f"level_{level}" for level in range(len(summary["levels"])))
    order = np.lexsort(np.array(_columns(folder / "levels.csv", *names), dtype=int))
    with figure(*paths, size=(6, 5.3)) as drawing:
        axes = drawing.add_subplot(xlabel="states, by cluster", ylabel="states, by cluster")
        image = axes.imshow(
            together[order][:, order], "Greys", vmin=0, vmax=1, interpolation="none"
        )
        if len(space) <= 40:
            ticks = range(len(space)), [space.names[state][:14] for state in order]
            axes.set_xticks(*ticks, rotation=90, size="x-small")
            axes.set_yticks(*ticks, size="x-small")
        drawing.colorbar(
            image, shrink=0.7, label="share of the copies or chains that put two together"
        )
        drawing.suptitle(f"The clustering matrix of {summary['source']}")


def _key(axes: Axes, space: Space, summary: dict[str, Any]) -> list[Any]:
    no_route = "on no route" if summary["model"] == "path" else "cannot reach a goal"
    marks = (
        (summary["start"] is not None, "start", spaces.START_STYLE),
        (summary["goals"], "goal", spaces.GOAL_STYLE),
        (summary["unreachable_states"], no_route, spaces.UNREACHABLE_STYLE),
    )
    key: list[Any] = [
        axes.scatter([], [], s=70, lw=0.7, label=label, **style)
        for present, label, style in marks
        if present
    ]
    if space.shape and summary["model"] == "multig" and len(summary["goals"]) > 1:
        key += axes.plot([], [], label="nearest goal changes", **spaces.TERRITORY_STYLE)
    return key + spaces.wall_key(space)
