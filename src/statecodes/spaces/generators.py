"""The paper's scenarios at any size, and seeded maps of rooms and mazes.

States are numbered from 1, row by row, as in the paper's Figure 3.
"""

from dataclasses import replace
from itertools import product

import networkx as nx
import numpy as np
from networkx.utils import UnionFind

from statecodes.checks import check_count
from statecodes.errors import InputError
from statecodes.spaces.grids import ASCII, Map, ascii_lines, grid_space, parse_map
from statecodes.spaces.request import Request
from statecodes.spaces.space import DOOR, check_size

_WALL = -2  # in a floor plan, whose other entries are DOOR or the number of a room


def open_space(rows: int = 5, cols: int | None = None) -> nx.Graph:
    """Return a grid without walls (Figure 3a), square unless `cols` is given.

    Parameters
    ----------
    rows, cols
        The size of the grid. Its states are numbered from 1, row by row.

    Examples
    --------
    >>> sorted(open_space()[13])
    [8, 12, 14, 18]
    """
    cols = rows if cols is None else cols
    name = f"open space {rows}×{cols}"
    check_count("rows", rows)
    check_count("cols", cols)
    check_size(rows * cols, name)
    return _free_cells_graph(np.ones((rows, cols), dtype=bool), name)


def grid_world(text: str, neighbours: int = 4, name: str = "grid world") -> nx.Graph:
    r"""Return a map drawn with "#" for walls, "." for free cells, and "S" and "G" (Figure 3b).

    Parameters
    ----------
    text
        The map, with a line for each row. Its free cells are numbered from 1, row by row.
    neighbours
        4, or 8 for diagonal moves too.
    name
        What messages call it.

    Examples
    --------
    >>> grid_world("S.#\n#.G").graph["goals"]
    [4]
    """
    request = Request(name, neighbours=neighbours)
    return _graph(parse_map(ascii_lines(text), ASCII, request), request)


def hanoi(disks: int = 3) -> nx.Graph:
    """Return the moves of the Tower of Hanoi (Figure 3c).

    The 3^disks states are the odd entries in the first 2^disks rows of Pascal's triangle, and
    a move joins two entries that touch.

    Parameters
    ----------
    disks
        The number of disks.

    Examples
    --------
    >>> len(hanoi(3))
    27
    """
    name = f"Tower of Hanoi with {disks} disks"
    check_count("disks", disks)
    check_size(3 ** min(disks, 64), name)
    places = [(row, k) for row in range(2**disks) for k in range(row + 1) if row & k == k]
    numbers = {place: number for number, place in enumerate(places, start=1)}
    graph = nx.Graph(name=name, start=None, goals=[])
    for (row, k), number in numbers.items():
        graph.add_node(number, pos=(k - row / 2, -row * 3**0.5 / 2))
    for (row, k), number in numbers.items():
        for other in [(row, k + 1), (row + 1, k), (row + 1, k + 1)]:
            if other in numbers:
                graph.add_edge(number, numbers[other])
    return graph


def four_rooms() -> nx.Graph:
    """Return the classic map of four rooms and 104 cells.

    Each state has the number of its `room`. A door has -1 there, and `door=True`.

    References
    ----------
    Sutton, Precup and Singh, "Between MDPs and semi-MDPs", Artificial Intelligence 112, 1999.

    Examples
    --------
    >>> sum(door for _, door in four_rooms().nodes(data="door"))
    4
    """
    plan = np.full((13, 13), _WALL)
    plan[1:6, 1:6], plan[1:7, 7:12], plan[7:12, 1:6], plan[8:12, 7:12] = range(4)
    plan[[3, 6, 7, 10], [6, 2, 9, 6]] = DOOR
    return _rooms_graph(plan, "four rooms")


def room_map(
    room_rows: int,
    room_cols: int,
    seed: int,
    sides: tuple[int, int] = (3, 9),
    extra_doors: float = 1.0,
) -> nx.Graph:
    """Return a grid of rooms, whose states have a `room` and a `door` as in `four_rooms`.

    Parameters
    ----------
    room_rows, room_cols
        The numbers of rooms. 16 × 16 rooms have about 10,000 states.
    seed
        Draws the sizes of the rooms and the places of the doors.
    sides
        The least and the greatest height or width of a room.
    extra_doors
        The chance of a door in each wall that is not needed to connect the rooms.

    Examples
    --------
    >>> len(room_map(1, 2, seed=0, sides=(3, 3)))
    19
    """
    name = f"{room_rows}×{room_cols} rooms"
    check_count("room_rows", room_rows)
    check_count("room_cols", room_cols)
    check_count("sides", sides[0])
    if sides[1] < sides[0]:
        raise InputError(f"sides must be (shortest, longest), not {sides}.")
    check_size(room_rows * room_cols * sides[0] ** 2, name)
    rng = np.random.default_rng(seed)
    heights = rng.integers(*sides, size=room_rows, endpoint=True)
    widths = rng.integers(*sides, size=room_cols, endpoint=True)
    check_size(int(heights.sum()) * int(widths.sum()), name)
    tops, lefts = np.cumsum([1, *heights + 1]), np.cumsum([1, *widths + 1])
    plan = np.full((tops[-1], lefts[-1]), _WALL)
    for room, (row, col) in enumerate(product(range(room_rows), range(room_cols))):
        plan[tops[row] : tops[row + 1] - 1, lefts[col] : lefts[col + 1] - 1] = room

    walls = list(nx.grid_2d_graph(room_rows, room_cols).edges)
    joined = UnionFind()
    for wall in rng.permutation(len(walls)):
        first, second = sorted(walls[wall])
        if joined[first] == joined[second] and rng.random() >= extra_doors:
            continue
        joined.union(first, second)
        row, col = second
        if first[0] == row:
            plan[tops[row] + rng.integers(heights[row]), lefts[col] - 1] = DOOR
        else:
            plan[tops[row] - 1, lefts[col] + rng.integers(widths[col])] = DOOR
    return _rooms_graph(plan, name)


def maze(rows: int, cols: int, seed: int, loops: float = 0.0) -> nx.Graph:
    """Return a maze of long corridors, dug depth first.

    Parameters
    ----------
    rows, cols
        The numbers of junctions.
    seed
        Draws the corridors.
    loops
        The chance that a wall which is left between two junctions is opened. With 0, the maze is a
        tree of 2 × rows × cols - 1 states.

    Examples
    --------
    >>> nx.is_tree(maze(3, 4, seed=0))
    True
    """
    name = f"maze {rows}×{cols}"
    check_count("rows", rows)
    check_count("cols", cols)
    check_size(2 * rows * cols - 1, name)
    rng = np.random.default_rng(seed)
    lattice = nx.grid_2d_graph(rows, cols)
    passages, trail, visited = [], [(0, 0)], {(0, 0)}
    while trail:
        if unseen := sorted(lattice[trail[-1]].keys() - visited):
            trail.append(unseen[rng.integers(len(unseen))])
            visited.add(trail[-1])
            passages.append((trail[-2], trail[-1]))
        else:
            trail.pop()
    passages += [edge for edge in lattice.edges if rng.random() < loops]
    free = np.zeros((2 * rows + 1, 2 * cols + 1), dtype=bool)
    free[1::2, 1::2] = True
    for (row, col), (other_row, other_col) in passages:
        free[row + other_row + 1, col + other_col + 1] = True
    return _free_cells_graph(free, name)


def _free_cells_graph(free: np.ndarray, name: str) -> nx.Graph:
    return _graph(Map(free.astype(np.int8)), Request(name))


def _graph(plan: Map, request: Request) -> nx.Graph:
    return replace(grid_space(plan, request, "ascii", numbered=True), facts={}).to_graph()


def _rooms_graph(plan: np.ndarray, name: str) -> nx.Graph:
    graph = _free_cells_graph(plan != _WALL, name)
    for node in graph.nodes.values():
        room = int(plan[node["row"], node["col"]])
        node.update(room=room, door=room == DOOR)
    return graph
