"""Clearance and doors, against the geometry of the walls' squares."""

from itertools import pairwise

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from statecodes import InputError, NoRouteError, Planner, find_doors
from statecodes.spaces.generators import grid_world, room_map


def as_graph(free, neighbours=4):
    graph = grid_world("\n".join(map("".join, np.where(free, ".", "#"))), neighbours)
    return graph, {state: (node["row"], node["col"]) for state, node in graph.nodes.items()}


@given(st.integers(0, 9999), st.sampled_from([4, 8]), st.sampled_from([0.5, 0.7, 1, 1.5, 1.55]))
def test_a_route_is_the_cheapest_that_keeps_its_radius_all_along(seed, neighbours, radius):
    rng = np.random.default_rng(seed)
    free = rng.random((12, 12)) > 0.03
    graph, cell = as_graph(free, neighbours)
    walls = np.argwhere(~np.pad(free, 1)) - 1

    def is_clear(one, other):
        along = np.linspace(cell[one], cell[other], 9)[:, None]
        return np.linalg.norm((np.abs(along - walls) - 0.5).clip(0), axis=2).min() >= radius

    roomy = graph.subgraph(state for state in graph if is_clear(state, state)).copy()
    roomy.remove_edges_from([edge for edge in roomy.edges if not is_clear(*edge)])
    planner, start = Planner(graph, rng.integers(3, size=len(graph)), radius=radius), min(roomy)
    least = nx.single_source_dijkstra_path_length(roomy, start, weight="cost")
    for goal in rng.choice(graph, 8).tolist():
        if goal not in least:
            with pytest.raises(NoRouteError, match="radius"):
                planner.shortest(start, goal)
            continue
        routes = planner.shortest(start, goal), planner.shortest_tour(start, [goal])
        assert [route.cost for route in routes] == pytest.approx([least[goal]] * 2)
        for route in (*routes, planner.climb(start, goal), planner.explore(start, [goal])):
            assert all(roomy.has_edge(*move) for move in pairwise(route.states))


def test_a_diagonal_move_may_be_too_close_only_halfway():
    free = np.ones((9, 9), bool)
    free[3, 6] = False  # its corner is 1.58 from both 4,4 and 5,5, and 1.41 from between them
    graph = as_graph(free, 8)[0]
    lengths = [Planner(graph, radius=r).shortest("4,4", "5,5").length for r in (1.4, 1.5)]
    assert lengths == [1, 2]


@pytest.mark.parametrize(
    ("graph", "radius", "message"),
    [
        (nx.path_graph(3), 1, "is not a map"),
        (grid_world("..."), -1, "above 0"),
        (grid_world("..."), np.nan, "above 0"),
        (grid_world("..."), 1e9, "no cell is"),
    ],
)
def test_a_radius_that_makes_no_sense_is_refused(graph, radius, message):
    with pytest.raises(InputError, match=message):
        Planner(graph, radius=radius)


@given(st.integers(0, 9999))
def test_each_door_of_a_map_of_rooms_is_listed_once(seed):
    graph = room_map(3, 3, seed, extra_doors=0.5)
    room = dict(graph.nodes(data="room"))
    doorways = {s: sorted(room[t] for t in graph[s]) for s in graph if room[s] < 0}
    doors = find_doors(graph, room | {s: pair[s % 2] for s, pair in doorways.items()})
    assert sorted(sorted(door[:2]) for door in doors) == sorted(doorways.values())
    assert {door.width for door in doors} == {1}


@pytest.mark.parametrize("thickness", [1, 4])
@pytest.mark.parametrize("border", ["jambs", "slanted", "bulging", "forked"])
def test_a_width_is_that_of_the_doorway_wherever_the_border_runs(thickness, border):
    free = np.ones((50, 40), bool)
    free[:, 20 : 20 + thickness] = False
    free[8:15] = free[30:42] = True
    graph, cell = as_graph(free)
    row, col = np.array(list(cell.values())).T
    labels = {
        "jambs": col >= 20,
        "slanted": col >= 20 + row % 12 * thickness // 11,
        "bulging": (col >= 20) | (np.hypot(row - 11, col - 20) < 6),
        "forked": (col >= 20) * (1 + (row >= 11)),
    }[border]
    doors = [door for door in find_doors(graph, labels.astype(int)) if 0 in door[:2]]
    assert [(door.width, door.row) for door in doors] == [(7, 11), (12, 35.5)]


def test_a_door_in_a_slanted_wall_is_measured_along_it_and_a_ring_is_no_door():
    row, col = np.indices((60, 60))
    graph, cell = as_graph((abs(row - col) > 1) | (abs(row + col - 60) < 14))
    labels = [2 if np.hypot(r - 10, c - 45) < 4 else int(r > c) for r, c in cell.values()]
    [door] = find_doors(graph, labels)
    assert door.width == pytest.approx(28 / 2**0.5, abs=1.5)


def test_a_border_across_a_corner_keeps_its_length():
    graph, cell = as_graph(np.ones((20, 20), bool))
    [door] = find_doors(graph, [row + col < 10 for row, col in cell.values()])
    assert door.width == pytest.approx(10 * 2**0.5)
