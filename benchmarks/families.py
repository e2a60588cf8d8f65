"""Spaces whose clusters are known, for benchmarks/clustering.py.

Each maker takes a seed, and returns a sparse matrix of counts and each state's true cluster.
Doors are in cluster -1, and are not scored.
"""

from functools import partial
from pathlib import Path

import networkx as nx
import numpy as np
from scipy import sparse
from scipy.cluster.vq import kmeans2

from statecodes.spaces.generators import four_rooms
from statecodes.spaces.space import DOOR, as_space

WALL = -2


def floor_plan(rows, cols, sides, seed, door=1):
    """Return a grid of rooms: each cell's room, DOOR or WALL."""
    rng = np.random.default_rng(seed)
    heights, widths = (rng.integers(*sides, size=count, endpoint=True) for count in (rows, cols))
    tops, lefts = np.cumsum([1, *heights + 1]), np.cumsum([1, *widths + 1])
    plan = np.full((tops[-1], lefts[-1]), WALL)
    for row, col in np.ndindex(rows, cols):
        top, left = tops[row], lefts[col]
        plan[top : top + heights[row], left : left + widths[col]] = row * cols + col
        if col:
            first = top + rng.integers(heights[row] - door + 1)
            plan[first : first + door, left - 1] = DOOR
        if row:
            first = left + rng.integers(widths[col] - door + 1)
            plan[top - 1, first : first + door] = DOOR
    return plan


def from_plan(plan):
    free = plan != WALL
    state = np.cumsum(free).reshape(plan.shape) - 1
    across, down = free[:, :-1] & free[:, 1:], free[:-1] & free[1:]
    first = np.concatenate([state[:, :-1][across], state[:-1][down]])
    second = np.concatenate([state[:, 1:][across], state[1:][down]])
    moves = sparse.csr_array((np.ones(len(first)), (first, second)), shape=(free.sum(),) * 2)
    return moves + moves.T, plan[free]


def rooms(rows, cols, sides, seed, door=1):
    return from_plan(floor_plan(rows, cols, sides, seed, door))


def from_graph(graph, truth):
    return as_space(graph).adjacency(), np.unique(list(truth), return_inverse=True)[1]


def classic_rooms(seed):
    space = as_space(four_rooms())
    return space.adjacency(), space.rooms


def cliques(seed):
    return from_graph(nx.ring_of_cliques(40, 5), np.arange(200) // 5)


def planted(seed, mixing=0.3, degree=10):
    graph = nx.planted_partition_graph(
        10, 30, degree * (1 - mixing) / 29, degree * mixing / 270, seed
    )
    return from_graph(graph, np.arange(300) // 30)


def lfr(seed, mu=0.2):
    graph = nx.LFR_benchmark_graph(
        1000, 2.5, 1.5, mu, average_degree=15, max_degree=50, min_community=20, max_community=100,
        seed=seed,
    )  # fmt: skip
    return from_graph(graph, (min(group) for _, group in graph.nodes(data="community")))


def uneven_groups(n_states, n_groups, degree, mixing, seed):
    """Plant groups of uneven sizes among states whose degrees have a heavy tail."""
    rng = np.random.default_rng(seed)
    group = rng.choice(n_groups, n_states, p=rng.dirichlet(np.full(n_groups, 3.0)))
    pull = np.minimum(rng.pareto(2, n_states) + 1, 25)
    first, second = rng.choice(n_states, (2, n_states * degree // 2), p=pull / pull.sum())
    stays = rng.random(len(first)) > mixing
    for own in np.unique(group):
        inside, chances = stays & (group[first] == own), pull * (group == own)
        second[inside] = rng.choice(n_states, inside.sum(), p=chances / chances.sum())
    graph = nx.Graph(zip(first.tolist(), second.tolist(), strict=True))
    graph = graph.subgraph(max(nx.connected_components(graph), key=len)).copy()
    return from_graph(graph, group[list(graph)])


def walk_in_wells(n_wells, seed, side=30, n_steps=200_000):
    """Return the visits of a Metropolis walk on a grid with wells of uneven depth and width."""
    rng, centres = np.random.default_rng(seed), []
    while len(centres) < n_wells:
        centre = rng.uniform(4, side - 4, 2)
        if all(np.hypot(*(centre - other)) > 9 for other in centres):
            centres.append(centre)
    cells = np.argwhere(np.ones((side, side)))
    squares = np.square(cells[:, None] - np.array(centres)).sum(axis=2)
    wells = np.exp(-squares / 2 / rng.uniform(1.3, 2.2, n_wells) ** 2)
    density = np.pad((wells @ rng.uniform(0.15, 1, n_wells) + 2e-3).reshape(side, side), 1).ravel()
    steps = rng.integers(-1, 2, (4 * n_steps, 2)) @ (side + 2, 1)
    visits, chances = [int(density.argmax())], density.tolist()
    for step, draw in zip(steps.tolist(), rng.random(len(steps)).tolist(), strict=True):
        here = visits[-1]
        visits.append(here + step * (draw * chances[here] < chances[here + step]))
    return np.array(visits[::4])


def published(file, seed):
    # One copy of the football graph lists a game twice, which networkx takes only in a multigraph.
    text = Path(file).read_text().replace("[", "[ multigraph 1", 1)
    graph = nx.Graph(nx.parse_gml(text, label="id"))
    return from_graph(graph, (str(value) for _, value in graph.nodes(data="value")))


def wandering(plan, n_cells, seed, n_walkers=500, n_steps=200, stride=0.6):
    """Log a point that takes Gaussian steps in `plan`, and count its moves between k-means cells.

    A cell's true room is the one in which most of its points lie.
    """
    rng = np.random.default_rng(seed)
    free = np.argwhere(plan != WALL)
    points = [free[rng.integers(len(free), size=n_walkers)] + rng.random((n_walkers, 2))]
    for _ in range(n_steps):
        step = rng.normal(0, stride, (n_walkers, 2))
        along = (points[-1] + np.linspace(0, 1, 8)[:, None, None] * step).astype(int)
        row, col = np.moveaxis(along.clip(0, np.subtract(plan.shape, 1)), -1, 0)
        points.append(points[-1] + step * (plan[row, col] != WALL).all(axis=0)[:, None])
    points = np.concatenate(points)
    from scipy.spatial import KDTree

    centres, _ = kmeans2(points[::10], n_cells, minit="points", seed=seed)
    cell = KDTree(centres).query(points)[1]
    moves = cell[:-n_walkers], cell[n_walkers:]
    counts = sparse.csr_array((np.ones(len(moves[0])), moves), shape=(n_cells, n_cells))
    votes = np.zeros((n_cells, plan.max() + 2))
    np.add.at(votes, (cell, plan[tuple(points.astype(int).T)]), 1)
    return counts, np.where(votes.argmax(axis=1) > plan.max(), DOOR, votes.argmax(axis=1))


def equal_rooms(n_cells, seed):
    return wandering(floor_plan(2, 2, (10, 10), seed, door=2), n_cells, seed)


def uneven_rooms(n_cells, seed):
    plan = np.full((23, 27), WALL)
    plan[1:13, 1:15], plan[1:13, 16:26], plan[14:22, 1:7] = 0, 1, 2
    plan[14:22, 8:19], plan[14:22, 20:26] = 3, 4
    plan[5:7, 15] = plan[13, 3:5] = plan[13, 22:24] = plan[17:19, 7] = plan[18:20, 19] = DOOR
    return wandering(plan, n_cells, seed)


def families(data):
    """Return the makers by name. `data` is the folder that holds graphs/, or None."""
    makers = {
        "Four-rooms": classic_rooms,
        "64 rooms of 3×3": partial(rooms, 8, 8, (3, 3)),
        "9 rooms, sides 12-25": partial(rooms, 3, 3, (12, 25)),
        "25 rooms, doors 3 wide": partial(rooms, 5, 5, (10, 14), door=3),
        "144 rooms, sides 3-9": partial(rooms, 12, 12, (3, 9)),
        "36 rooms, sides 3-25": partial(rooms, 6, 6, (3, 25)),
        "4,900 rooms, sides 3-9": partial(rooms, 70, 70, (3, 9)),
        "A ring of 40 five-cliques": cliques,
        "10 planted groups, 30% of edges between": planted,
        "LFR, mu 0.2": lfr,
        "LFR, mu 0.35": partial(lfr, mu=0.35),
        "5 uneven groups, degree 6": partial(uneven_groups, 500, 5, 6, 0.25),
        "12 uneven groups, degree 12": partial(uneven_groups, 1000, 12, 12, 0.4),
    }
    if data:
        makers["College football"] = partial(published, Path(data, "graphs", "football.gml"))
        makers["Political books"] = partial(published, Path(data, "graphs", "polbooks.gml"))
    for n_cells in (100, 300, 800):
        makers[f"{n_cells} cells in four equal rooms"] = partial(equal_rooms, n_cells)
        makers[f"{n_cells} cells in five uneven rooms"] = partial(uneven_rooms, n_cells)
    return makers
