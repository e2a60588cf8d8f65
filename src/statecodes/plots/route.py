"""A route drawn on its space, over the clusters if there are any."""

import textwrap
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from scipy.sparse.csgraph import dijkstra

from statecodes.plots import spaces
from statecodes.plots.style import figure
from statecodes.spaces.space import Space

_ROUTE_COLOUR = "#D7191C"
_GROUND = (0.93, 0.96, 1, 1)
_SUBGOAL_STYLE: dict[str, Any] = {"marker": "o", "facecolor": "white", "edgecolor": "black"}
_MOST_DISCS = 150  # states of a graph; a larger one is drawn as its lines alone
_MOST_SHOWN = 15_000  # states around the route
_MOST_LINES = 25_000
_MOST_NAMED = 30


def draw_route(
    path: Path,
    space: Space,
    labels: np.ndarray | None,
    states: Sequence[Any],
    *,
    goals: Sequence[Any],
    subgoals: Sequence[Any],
    ordered: bool,
    title: str,
) -> None:
    """Each move is drawn once, and is the thinner the less often the route makes it."""
    passed = [space.index(state) for state in states]
    as_lines = labels is None and space.cells is None and len(space) > _MOST_DISCS
    size = (8.0, 8.0) if as_lines else spaces.figure_size(space)
    with figure(path, size=size) as drawing:
        axes = drawing.add_subplot()
        if labels is not None:
            # On a map, the route would run through the numbers of the clusters.
            names: dict[Any, str] | None = None if space.cells is None else {}
            where = spaces.draw_partition(
                axes, space, labels, start=states[0], goals=goals, names=names, ordered=ordered
            )
            points = np.array(list(where.values()))
            if ordered:
                spaces.shade_bar(axes, labels.max() + 1)
        else:
            points = _draw_lines(axes, space, passed) if as_lines else _draw_ground(axes, space)
            spaces.mark_ends(axes, space, states[0], goals, points, 0, 0)
            if space.cells is None:
                ends = [passed[0], *map(space.index, goals)][:_MOST_NAMED]
                few = not as_lines and len(passed) <= _MOST_NAMED
                _name_states(axes, space, points, passed if few else ends)
        _label_axes(axes, space)
        uses = Counter(pairwise(passed))
        widest = float(np.clip(60 / np.sqrt(len(space)), 1.2, 2.5))
        widths = widest * np.sqrt(np.divide([*uses.values()], max(uses.values(), default=1)))
        segments = list(points[np.array(list(uses), int).reshape(-1, 2)])
        for colour, scale in (("white", 1.8), (_ROUTE_COLOUR, 1)):
            lines = LineCollection(segments, linewidths=scale * widths, colors=colour, zorder=4.5)
            lines.set_capstyle("round")
            axes.add_collection(lines)

        key: list[Any] = [*axes.plot([], [], color=_ROUTE_COLOUR, label="route")]
        key.append(axes.scatter([], [], s=70, lw=0.7, label="start", **spaces.START_STYLE))
        if goals:
            key.append(axes.scatter([], [], s=70, lw=0.7, label="goal", **spaces.GOAL_STYLE))
        if subgoals:
            x, y = points[[space.index(state) for state in subgoals]].T
            key.append(axes.scatter(x, y, s=30, zorder=5.5, label="sub-goal", **_SUBGOAL_STYLE))
        drawing.legend(handles=key, loc="outside lower center", ncols=len(key))
        drawing.suptitle(textwrap.fill(title, int(11 * size[0])))


def _draw_ground(axes: Axes, space: Space) -> np.ndarray:
    colours = np.tile(_GROUND, (len(space), 1))
    return spaces.draw_states(axes, space, np.zeros(len(space), int), colours)[0]


def _draw_lines(axes: Axes, space: Space, passed: list[int]) -> np.ndarray:
    """Draw the moves nearest to the route, and return where their states are."""
    from statecodes.plots.layout import layout_by_hops

    links = space.adjacency()
    hops = dijkstra(links, directed=False, indices=np.unique(passed), min_only=True)
    near = np.argsort(hops, kind="stable")[: max(_MOST_SHOWN, np.sum(hops == 0))]
    near = near[np.isfinite(hops[near])]
    links, points = links[near][:, near], np.zeros((len(space), 2))
    if space.positions is not None and np.ptp(space.positions[near], axis=0).any():
        points = space.positions
    elif len(near) > 1:
        points[near] = layout_by_hops(links)
    ends = np.sort(links.tocoo().coords, axis=0).astype(np.int64)
    ends = near[np.array(np.divmod(np.unique(ends[0] * len(near) + ends[1]), len(near)))]
    # One line with gaps is drawn many times faster than a line for each move.
    shown = points[ends.T[:_MOST_LINES]]
    x, y = np.pad(shown, [(0, 0), (0, 1), (0, 0)], constant_values=np.nan).reshape(-1, 2).T
    axes.plot(x, y, color="#AAAAAA", linewidth=0.4, zorder=1)
    axes.set_aspect("equal")
    axes.set_axis_off()
    return points


def _name_states(axes: Axes, space: Space, points: np.ndarray, states: list[int]) -> None:
    box = {"facecolor": "white", "edgecolor": "none", "alpha": 0.8, "pad": 1}
    for state in dict.fromkeys(states):
        name = space.names[state]
        name = name if len(name) <= 24 else f"{name[:23]}…"
        place = tuple(points[state])
        axes.annotate(name, place, (7, 7), textcoords="offset points", size=8, bbox=box, zorder=7)


def _label_axes(axes: Axes, space: Space) -> None:
    """A ROS map has axes in metres, unless it is turned."""
    frame = space.frame
    if frame is None or frame.yaw or space.shape is None:
        if space.cells is not None:
            axes.set(xlabel="col", ylabel="row")
        return
    axes.set(xticks=[], yticks=[])
    side, (left, top) = frame.resolution, frame.points([0, 0], space.shape[0])
    across: Any = (lambda col: left + side * col, lambda x: (x - left) / side)
    up: Any = (lambda height: top + side * height, lambda y: (y - top) / side)
    axes.secondary_xaxis("bottom", across).set_xlabel("x (m)")
    axes.secondary_yaxis("left", up).set_ylabel("y (m)")
