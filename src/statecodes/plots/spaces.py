"""A partition drawn on its space: a map with its walls, or a graph.

Colour is never the only cue. Shades differ in lightness, borders are drawn, and clusters are
numbered, so the picture also reads in grey.
"""

from collections.abc import Hashable, Iterable, Mapping
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import EllipseCollection, LineCollection
from matplotlib.colors import ListedColormap, Normalize, to_rgba_array
from matplotlib.patches import Patch, Rectangle
from matplotlib.ticker import FuncFormatter, MaxNLocator
from numpy.typing import ArrayLike

from statecodes.clustering.summaries import crossings
from statecodes.plots.captions import number_clusters, write_on
from statecodes.spaces.space import Space, as_space

START_STYLE: dict[str, Any] = {"marker": "^", "facecolor": "white", "edgecolor": "black"}
GOAL_STYLE: dict[str, Any] = {"marker": "*", "facecolor": "#F0E442", "edgecolor": "black"}
WALL_STYLE: dict[str, Any] = {"facecolor": "#E4E4E4", "edgecolor": "#A0A0A0", "hatch": "//////"}
UNREACHABLE_STYLE: dict[str, Any] = {"marker": "x", "color": "#B2182B"}
TERRITORY_STYLE: dict[str, Any] = {"color": "#D55E00", "linewidth": 2.5}

# From Paul Tol's colour-blind-safe schemes, in an order that alternates light and dark.
_CONTRASTING = ("#EEDD88", "#4477AA", "#99DDFF", "#994455", "#44BB99", "#004488", "#EE8866")
_FEW_STATES, _MANY_STATES = 30, 150
_MANY_MOVES = 10  # from a state, on average
_MOST_ARROWS = 400
_MOST_EDGES = 40_000
_MOST_MARKS = 20_000
_MOST_OUTLINED = 100_000  # cells of a map; beyond that, lines would hide the colours
_SOLID_WALL = (0.15, 0.15, 0.15, 1)
_WALL = -2


def draw_partition(
    axes: Axes,
    graph: Any,
    labels: ArrayLike,
    *,
    start: Hashable | None = None,
    goals: Iterable[Hashable] = (),
    names: Mapping[Any, str] | None = None,
    positions: Mapping[Any, tuple[float, float]] | None = None,
    ordered: bool = True,
) -> dict[Any, tuple[float, float]]:
    """Draw the clusters of a networkx graph or `Space`, and return where each state is.

    `labels` follows the order of the states, and -1 marks those that cannot reach a goal. If
    `ordered`, lower labels are darker; otherwise neighbouring clusters get contrasting colours.
    `names` is written inside the states, in place of the numbers of the clusters. A tangled
    network's unordered clusters are drawn as discs, with the traffic between them.
    """
    space, labels = as_space(graph), np.asarray(labels)
    palette = shades(labels.max() + 1) if ordered else _contrasting(space, labels)
    colours = np.vstack([palette, (1, 1, 1, 1)])[labels]
    if not ordered and positions is None and not _has_positions(space):
        from statecodes.plots.layout import layout
        from statecodes.plots.traffic import draw_traffic

        if is_tangled(space) and not names and labels.min() >= 0:
            points = draw_traffic(axes, space, labels)
            return dict(zip(space.states, map(tuple, points.tolist()), strict=True))
        positions = dict(zip(space.states, layout(space, labels, by_cluster=True), strict=True))
    points, step, unit = draw_states(axes, space, labels, colours, positions)
    if names is None:
        number_clusters(axes, space, labels, colours, points, step, unit)
    else:
        for state, name in names.items():
            index = space.index(state)
            write_on(axes, points[index], name, min(9, 0.42 * unit), colours[index])
    mark_states(axes, points[labels < 0], unit, UNREACHABLE_STYLE)
    mark_ends(axes, space, start, goals, points, step, unit)
    return dict(zip(space.states, map(tuple, points.tolist()), strict=True))


def draw_states(
    axes: Axes,
    space: Space,
    labels: np.ndarray,
    colours: np.ndarray,
    positions: Mapping | None = None,
) -> tuple[np.ndarray, float, float]:
    """Return where the states were drawn, and the gap between them as a length and in points."""
    points = _points(space, labels, positions)
    if space.cells is not None and positions is None:
        return points, 1.0, _draw_map(axes, space, labels, colours)
    return points, *_draw_graph(axes, space, labels, colours, points)


def mark_states(axes: Axes, points: np.ndarray, unit: float, style: Mapping[str, Any]) -> None:
    x, y = points[:: len(points) // _MOST_MARKS + 1].T
    axes.scatter(x, y, s=max(0.5 * unit, 1) ** 2, lw=np.clip(unit / 10, 0.2, 1), zorder=3, **style)


def mark_ends(
    axes: Axes,
    space: Space,
    start: Hashable | None,
    goals: Iterable[Hashable],
    points: np.ndarray,
    step: float,
    unit: float,
) -> None:
    # Where states are large enough to hold text, the marks keep to a corner.
    corner = (0.3 * step, 0.3 * step) if unit > 14 else (0, 0)
    starts = [] if start is None else [start]
    for states, style, size in ((starts, START_STYLE, 8), (goals, GOAL_STYLE, 12)):
        x, y = (points[[space.index(state) for state in states]] + corner).T
        axes.scatter(x, y, s=size**2, lw=0.7, zorder=6, clip_on=False, **style)


def draw_territories(axes: Axes, space: Space, nearest_goal: Iterable[str]) -> None:
    """On a map, mark where the nearest goal changes. States without one have ""."""
    goals = np.array(list(nearest_goal))
    territory = np.where(goals == "", _WALL, np.unique(goals, return_inverse=True)[1])
    segments, at_wall = _borders(space, territory)
    lines = LineCollection(list(segments[~at_wall]), capstyle="round", zorder=3, **TERRITORY_STYLE)
    axes.add_collection(lines)


def figure_size(space: Space) -> tuple[float, float]:
    """Return a size in inches that grows with the space, and for a map has its proportions."""
    rows, cols = space.shape or (min(10 * np.sqrt(len(space)), 100 + np.sqrt(len(space))),) * 2
    longest = max(rows, cols)
    cell = np.clip(0.04 * longest + 4, 4.5, 11) / longest
    return max(cols * cell + 1.4, 5.5), max(rows * cell + 1.2, 3)


def shades(n_clusters: int) -> np.ndarray:
    """Return the colours of ordered clusters, from dark to light."""
    return colormaps["YlGnBu"](np.linspace(0.95, 0.08, n_clusters))


def shade_bar(axes: Axes, n_clusters: int) -> None:
    """Put the key to the shades of ordered clusters beside `axes`."""
    scale = ScalarMappable(Normalize(-0.5, n_clusters - 0.5), ListedColormap(shades(n_clusters)))
    ticks = MaxNLocator(integer=True, min_n_ticks=1)
    bar = axes.figure.colorbar(scale, ax=axes, ticks=ticks, shrink=0.6, aspect=25)
    bar.ax.invert_yaxis()
    bar.set_label("cluster (0 is the most probable)")


def is_tangled(space: Space) -> bool:
    """Whether a space has no positions, and too many states or moves to draw them all."""
    is_dense = len(space) > _FEW_STATES and len(space.indices) > _MANY_MOVES * len(space)
    return not _has_positions(space) and (len(space) > _MANY_STATES or is_dense)


def _has_positions(space: Space) -> bool:
    points = space.positions
    return points is not None and bool(len(space) == 1 or np.ptp(points, axis=0).any())


def _points(space: Space, labels: np.ndarray, positions: Mapping | None) -> np.ndarray:
    if positions is not None:
        return np.array([positions[state] for state in space.states], dtype=float)
    if space.positions is not None and _has_positions(space):
        return space.positions
    from statecodes.plots.layout import layout  # Maps do not need its imports.

    return layout(space, labels)


def _contrasting(space: Space, labels: np.ndarray) -> np.ndarray:
    """Colour the clusters greedily, each with a colour that its neighbours use least."""
    pairs = crossings(space, labels)[:, :2]
    later, earlier = np.unique(np.sort(pairs[pairs.min(axis=1) >= 0]), axis=0).T[::-1]
    earlier = earlier[np.argsort(later, kind="stable")]
    first = np.searchsorted(np.sort(later), np.arange(labels.max() + 2))
    choice, n_colours = np.zeros(labels.max() + 1, dtype=int), len(_CONTRASTING)
    for cluster in range(len(choice)):
        used = np.bincount(
            choice[earlier[first[cluster] : first[cluster + 1]]], minlength=n_colours
        )
        choice[cluster] = (np.roll(used, -cluster).argmin() + cluster) % n_colours
    return to_rgba_array(_CONTRASTING)[choice]


def _is_outlined(space: Space) -> bool:
    assert space.cells is not None
    return bool(np.prod(np.ptp(space.cells, axis=0)) <= _MOST_OUTLINED)


def wall_key(space: Space) -> list[Patch]:
    """Return the legend's entry for walls, if the space has any."""
    if space.shape is None or len(space) == np.prod(space.shape):
        return []
    style = WALL_STYLE if _is_outlined(space) else {"color": _SOLID_WALL}
    return [Patch(label="wall", **style)]


def _frame(axes: Axes, low: np.ndarray, high: np.ndarray) -> float:
    """Set the limits, and return about how many points a unit of length will take."""
    axes.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]), aspect="equal")
    pixels = np.multiply(axes.get_position(original=True).size, axes.figure.bbox.size)
    return float(np.min(pixels / (high - low))) * 72 / axes.figure.dpi


def _draw_map(axes: Axes, space: Space, labels: np.ndarray, colours: np.ndarray) -> float:
    """Draw the cells, and return their side in points."""
    assert space.shape is not None and space.cells is not None
    n_rows, n_cols = space.shape
    low, high = np.array([-0.5, 0.5 - n_rows]), np.array([n_cols - 0.5, 0.5])
    axes.add_patch(Rectangle(tuple(low), n_cols, n_rows, lw=0, zorder=0, **WALL_STYLE))
    is_outlined = _is_outlined(space)
    image = np.full((n_rows, n_cols, 4), 0 if is_outlined else _SOLID_WALL, dtype=np.float32)
    image[tuple(space.cells.T)] = colours
    axes.imshow(image, extent=(low[0], high[0], low[1], high[1]), interpolation="none", zorder=1)
    if np.prod(np.ptp(space.cells, axis=0) + 3) < 0.5 * n_rows * n_cols:
        # A robot's map lies in the middle of a wide margin that it never saw.
        corners = space.cells[:, ::-1] * (1, -1)
        low = np.maximum(low, corners.min(axis=0) - 2.5)
        high = np.minimum(high, corners.max(axis=0) + 2.5)
    unit = _frame(axes, low, high)

    if is_outlined:
        segments, at_wall = _borders(space, labels)
        widths = np.where(at_wall, min(1.4, unit / 6), min(0.6, unit / 16))
        style: dict[str, Any] = {"colors": "black", "capstyle": "projecting", "clip_on": False}
        axes.add_collection(LineCollection(list(segments), linewidths=widths, zorder=2, **style))
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(
            MaxNLocator("auto", steps=[1, 2, 5, 10], integer=True, min_n_ticks=1)
        )
    axes.yaxis.set_major_formatter(FuncFormatter(lambda y, _: f"{abs(y):.0f}"))
    axes.spines[:].set_visible(False)
    return unit


def _borders(space: Space, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the sides of cells across which the label changes, and whether each is a wall's."""
    assert space.shape is not None and space.cells is not None
    grid = np.full(np.add(space.shape, 2), _WALL)
    grid[tuple(space.cells.T + 1)] = labels
    segments, at_wall = [], []
    for one, other, ends in (
        (grid[:-1, 1:-1], grid[1:, 1:-1], [(-0.5, 0.5), (0.5, 0.5)]),
        (grid[1:-1, :-1], grid[1:-1, 1:], [(-0.5, 0.5), (-0.5, -0.5)]),
    ):
        row, col = np.nonzero(one != other)
        segments.append(np.column_stack([col, -row])[:, None] + np.array(ends))
        at_wall.append(np.minimum(one, other)[row, col] == _WALL)
    return np.concatenate(segments), np.concatenate(at_wall)


def _draw_graph(
    axes: Axes, space: Space, labels: np.ndarray, colours: np.ndarray, points: np.ndarray
) -> tuple[float, float]:
    """Draw the states and moves, and return the gap between states as a length and in points."""
    step = _usual_gap(points)
    margin = np.maximum(0.7 * step, 2 * step - np.ptp(points, axis=0) / 2)
    unit = step * _frame(axes, points.min(axis=0) - margin, points.max(axis=0) + margin)
    axes.set_axis_off()

    keys, ways = np.unique(np.sort(space.moves(), axis=1) @ (len(space), 1), return_counts=True)
    shown = np.column_stack(np.divmod(keys[:: len(keys) // _MOST_EDGES + 1], len(space)))
    within = labels[shown[:, 0]] == labels[shown[:, 1]]
    width, opacity = min(1, unit / 16), np.clip(12 / np.sqrt(len(shown) + 1), 0.1, 1)
    for chosen, style in ((within, "solid"), (~within, "dashed" if unit > 14 else "solid")):
        lines = LineCollection(list(points[shown[chosen]]), linestyles=style, linewidths=width)
        lines.set(color="#333333", alpha=opacity, zorder=1)
        axes.add_collection(lines)
    if 0 < np.sum(ways == 1) <= _MOST_ARROWS and unit > 8:
        _draw_arrows(axes, space, points, step)
    # Of very many states some are drawn, each large enough to stand for the others.
    every = len(points) // (3 * _MOST_MARKS) + 1
    side = max((0.72 if unit > 14 else 0.95) * np.sqrt(every), 2 / unit) * step
    nodes = EllipseCollection(side, side, 0, units="xy", offsets=points[::every], zorder=2)
    nodes.set_offset_transform(axes.transData)
    nodes.set(facecolor=colours[::every], edgecolor="black", linewidth=min(0.7, unit / 25))
    nodes.set_rasterized(len(points) > _MOST_MARKS)
    axes.add_collection(nodes)
    return step, unit


def _usual_gap(points: np.ndarray) -> float:
    """Return the median distance from a place to the nearest other one."""
    places = np.unique(points @ (1, 1j))
    if len(places) == 1:
        return 1.0
    if len(places) <= _MOST_ARROWS:  # spares the import below, a sixth of a small figure's time
        return float(np.median(np.sort(np.abs(places[:, None] - places))[:, 1]))
    from scipy.spatial import KDTree

    distinct = places.view(float).reshape(-1, 2)
    asked = distinct[:: len(distinct) // _MOST_MARKS + 1]
    return float(np.median(KDTree(distinct).query(asked, k=2)[0][:, 1]))


def _draw_arrows(axes: Axes, space: Space, points: np.ndarray, step: float) -> None:
    """Put an arrowhead on each move that has no way back."""
    for source, target in space.moves()[space.find_moves(space.indices, space.origins) < 0]:
        heading = points[target] - points[source]
        heading *= step / (np.linalg.norm(heading) or 1)
        tip = points[target] - 0.34 * heading
        arrow = {"arrowstyle": "-|>", "color": "#333333", "shrinkA": 0, "shrinkB": 0}
        axes.annotate("", tuple(tip), tuple(tip - 0.2 * heading), arrowprops=arrow, zorder=1)
