"""Routes with costs, actions and endings, against networkx's Dijkstra."""

from itertools import pairwise

import gymnasium
import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from statecodes import NoRouteError, Planner, read_space
from statecodes.planning.routes import gates
from statecodes.spaces.generators import grid_world, room_map


def costed(graph, rng, costs=(0, 1, 2.5, 9)):
    graph = nx.DiGraph(graph)
    nx.set_edge_attributes(graph, {edge: rng.choice(costs) for edge in graph.edges}, "cost")
    return graph


def random_case(size, seed, directed):
    rng = np.random.default_rng(seed)
    graph = costed(nx.gnp_random_graph(size, 2.5 / size, seed, directed), rng)
    fine = rng.integers(6, size=size)
    return graph, np.array([fine, fine // 2, fine // 4]), rng.integers(size, size=(6, 2)).tolist()


@given(st.integers(2, 30), st.integers(0, 9999), st.booleans())
def test_with_every_border_state_a_gate_routes_are_the_cheapest(size, seed, directed):
    graph, levels, pairs = random_case(size, seed, directed)
    planner = Planner(graph, levels)
    for start, goal in pairs:
        if not nx.has_path(graph, start, goal):
            with pytest.raises(NoRouteError):
                planner.two_level(start, goal)
            continue
        least = nx.shortest_path_length(graph, start, goal, "cost")
        for plan in (planner.two_level, planner.shortest, planner.climb, planner.corridor):
            route = plan(start, goal)
            assert (route.states[0], route.states[-1]) == (start, goal)
            assert route.cost == pytest.approx(nx.path_weight(graph, route.states, "cost"))
            assert route.cost == pytest.approx(least) or plan.__name__ in ("climb", "corridor")


@settings(max_examples=25)
@given(st.integers(20, 60), st.integers(0, 9999), st.booleans())
def test_with_few_gates_and_crowded_regions_every_route_is_still_found(size, seed, directed):
    graph, levels, pairs = random_case(size, seed, directed)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(gates, "_GATES", 1)
        patch.setattr(gates, "_MOST_GATES", 3)
        planner = Planner(graph, levels // 2)
        for start, goal in pairs:
            if nx.has_path(graph, start, goal):
                states = planner.two_level(start, goal).states
                assert (states[0], states[-1]) == (start, goal)
                assert nx.is_path(graph, states)
                least = nx.shortest_path_length(graph, start, goal, "cost")
                assert planner.two_level(start, goal, exact=True).cost == pytest.approx(least)


@given(st.integers(0, 9999), st.sampled_from([4, 8]))
def test_the_guide_on_a_map_never_misleads(seed, neighbours):
    rng = np.random.default_rng(seed)
    text = "\n".join(map("".join, rng.choice([*"...#"], (7, 7))))
    graph = grid_world(text, neighbours)
    graph = costed(graph, rng, (0.5, 2, 3)) if seed % 2 else graph
    planner = Planner(graph, [node["row"] // 3 for node in graph.nodes.values()])
    for goal, least in nx.single_source_dijkstra_path_length(graph, 1, weight="cost").items():
        assert planner.shortest(1, goal).cost == pytest.approx(least)
        assert planner.two_level(1, goal).cost == pytest.approx(least)


def test_every_planner_goes_round_a_swamp():
    graph = nx.grid_2d_graph(3, 9)
    for i, j, edge in graph.edges(data=True):
        edge["cost"] = 20 if i[0] == j[0] == 0 else 1
    planner = Planner(graph, [col // 3 for _, col in graph])
    routes = [plan((0, 0), (0, 8)) for plan in (planner.two_level, planner.climb, planner.corridor)]
    assert [route.cost for route in [*routes, planner.tour((0, 0), [(0, 8)])]] == [10] * 4


def test_a_coarser_level_saves_search():
    graph = room_map(12, 12, seed=0, sides=(3, 3), extra_doors=0.2)
    rows, cols = (np.array([node[key] for node in graph.nodes.values()]) for key in ("row", "col"))
    levels = np.array([rows // side * 99 + cols // side for side in (4, 16)])
    plain = nx.Graph(graph.edges)
    order = np.array(list(plain)) - 1
    one, two = (Planner(plain, levels[:depth, order]).two_level(1, len(graph)) for depth in (1, 2))
    assert one.length == two.length == nx.shortest_path_length(graph, 1, len(graph))
    assert two.expanded < 0.8 * one.expanded


def test_on_taxi_the_actions_work_and_no_route_outlasts_its_episode():
    env = gymnasium.make(max(key for key in gymnasium.registry if key.startswith("Taxi"))).unwrapped
    planner = Planner(env, np.arange(500) // 20)
    for seed in range(10):
        start = env.reset(seed=seed)[0]
        destination = list(env.decode(start))[3]
        goal = env.encode(*env.locs[destination], destination, destination)
        route = planner.two_level(start, goal)
        steps = [env.step(action) for action in route.actions]
        assert [step[0] for step in steps] == route.states[1:]
        assert [step[2] for step in steps] == [False] * (route.length - 1) + [True]
        with pytest.raises(NoRouteError, match="before the episode ends"):
            planner.two_level(start, env.encode(2, 2, destination, destination))


def test_an_uncertain_route_says_so():
    graph = read_space(gymnasium.make("FrozenLake-v1"))
    with pytest.warns(UserWarning, match="6 of the route's 6 moves are uncertain.*solve"):
        route = Planner(graph, [0] * 16).two_level(0, 15)
    assert route.chances == pytest.approx([1 / 3] * 6)
    assert all(graph.has_edge(*move) for move in pairwise(route.states))
