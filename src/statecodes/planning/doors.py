"""The doors between the clusters of a map, each once and with its width."""

from collections.abc import Hashable, Iterator
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from statecodes.errors import InputError
from statecodes.planning.sources import PerState, listed, numbered, space_from
from statecodes.planning.walls import Walls
from statecodes.spaces.space import Space


class Door(NamedTuple):
    """An opening from wall to wall. Whole numbers of `row` and `col` are the centres of cells."""

    cluster: Hashable
    other_cluster: Hashable
    row: float
    col: float
    width: float


def find_doors(source: Any, clusters: PerState) -> list[Door]:
    r"""Return the openings between the clusters of a map, the narrowest first.

    A door is a stretch of a cluster's border that runs from wall to wall. It has the two `cluster`
    and `other_cluster`, the `row` and `col` of its middle, and its `width` at the narrowest place
    nearby, in metres on a ROS map and in cells on any other.

    Parameters
    ----------
    source
        A map, in any form that `read_space` takes.
    clusters
        Each state's cluster, as a mapping or as a sequence in the source's order.

    Examples
    --------
    >>> from statecodes.spaces.generators import grid_world
    >>> find_doors(grid_world("..#..\n.....\n....."), [*"aabb", *"aaabb" * 2])
    [Door(cluster='a', other_cluster='b', row=1.5, col=2.5, width=2.0)]
    """
    space = space_from(source)
    if space.cells is None:
        raise InputError(f"{space.name}: is not a map, so it has no doors to measure.")
    labels, names = numbered(listed(space, clusters, "clusters"))
    walls, side = Walls(space.cells), space.frame.resolution if space.frame else 1
    doors = set()
    for pair, ends in _openings(space, labels, walls):
        one, other = _narrowest(walls, ends)
        width = round(side * float(np.hypot(*(one - other))), 9)
        row, col = ((one + other) / 2).tolist()
        doors.add((width, row, col, pair[0], pair[1]))
    return [Door(names[a], names[b], row, col, width) for width, row, col, a, b in sorted(doors)]


def _openings(
    space: Space, labels: np.ndarray, walls: Walls
) -> Iterator[tuple[list[int], np.ndarray]]:
    """Yield the two clusters at each opening, and the two points at which it meets the walls.

    Each side between two cells of different clusters is on the outlines of both. Where a third
    cluster begins in a doorway these differ, and the narrower one is the door.
    """
    cells = space.cells
    assert cells is not None
    pairs = space.moves()[labels[space.origins] != labels[space.indices]]
    pairs = pairs[np.abs(cells[pairs[:, 0]] - cells[pairs[:, 1]]).sum(axis=1) == 1]
    if not len(pairs := np.unique(np.sort(pairs), axis=0)):
        return
    n_sides, pairs = len(pairs), np.concatenate([pairs, pairs[:, ::-1]])
    here, there = cells[pairs.T]
    along = (there - here)[:, ::-1]
    corners = np.stack([here + there + along, here + there - along], axis=1) / 2
    at_wall = walls.clearance(corners) == 0
    # A cluster's sides are joined at their corners, unless a wall stands there.
    side, end = np.nonzero(~at_wall)
    joints = np.column_stack([labels[pairs[side, 0]], corners[side, end]])
    joint = len(pairs) + np.unique(joints, axis=0, return_inverse=True)[1].ravel()
    links = coo_array((np.ones(len(side)), (side, joint)), shape=(3 * len(pairs),) * 2)
    outline = connected_components(links.tocsr(), directed=False)[1][: len(pairs)]

    order = np.argsort(outline, kind="stable")
    members = np.split(order, np.flatnonzero(np.diff(outline[order])) + 1)
    outline = np.unique(outline, return_inverse=True)[1]
    spans = [_farthest_apart(corners[sides][at_wall[sides]]) for sides in members]
    widths = np.array([np.hypot(*(ends[0] - ends[1])) or np.inf for ends in spans])
    mine, theirs = outline[:n_sides], outline[n_sides:]
    for number in np.unique(np.where(widths[mine] <= widths[theirs], mine, theirs)):
        if widths[number] < np.inf:
            own, beyond = labels[pairs[members[number]].T]
            pair = sorted([int(own[0]), int(np.bincount(beyond).argmax())])
            yield pair, spans[number]


def _farthest_apart(points: np.ndarray) -> np.ndarray:
    """An outline meets the walls twice, unless it crosses itself or is a ring in open ground."""
    if len(points) < 2:
        return np.zeros((2, 2))
    first = points[np.hypot(*(points - points[0]).T).argmax()]
    return np.array([first, points[np.hypot(*(points - first).T).argmax()]])


def _narrowest(walls: Walls, ends: np.ndarray) -> np.ndarray:
    """Slide the two ends along the walls while they come closer, since a border may miss the jambs.

    A neck is a pair between which a disc fits, which the two walls of a corner never are.
    """
    chord = width = float(np.hypot(*(ends[0] - ends[1])))
    neck = ends
    for _ in range(int(chord) if chord > 1 else 0):
        near = walls.outline.query_ball_point(ends, 1.5, return_sorted=True)
        pairs = walls.outline.data[np.array(list(product(*near)))]
        gaps = np.hypot(*(pairs[:, 0] - pairs[:, 1]).T)
        closer = (gaps < width - 1e-9) & (gaps >= max(1, chord / 3))
        if not closer.any():
            break
        pairs, gaps = pairs[closer], gaps[closer]
        fits = walls.clearance(pairs.mean(axis=1)) > 0.45 * gaps
        if fits.any() and gaps[fits].min() < np.hypot(*(neck[0] - neck[1])):
            neck = pairs[fits][gaps[fits].argmin()]
        ends, width = pairs[gaps.argmin()], gaps.min()
    return neck
