from itertools import pairwise, permutations

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from statecodes import InputError, NoRouteError, Planner


@st.composite
def problems(draw):
    """Any graph (directed, disconnected, with loops), any partition, any values, and a task."""
    n = draw(st.integers(1, 14))
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    graph = draw(st.sampled_from([nx.Graph, nx.DiGraph, nx.DiGraph, nx.MultiDiGraph]))()
    states = [f"s{i}" for i in rng.permutation(n)]
    graph.add_nodes_from(states)
    graph.add_edges_from(rng.choice(states, (int(n * rng.uniform(0.5, 3)), 2)).tolist())
    values = rng.choice([-np.inf, -3, -2, -1, 0], n) if draw(st.booleans()) else None
    planner = Planner(graph, rng.integers(-1, rng.integers(n), n), values)
    return graph, planner, states[0], rng.choice(states, draw(st.integers(0, 4))).tolist()


def assert_legal(graph, route, start, goals):
    assert route.states[0] == start
    assert all(graph.has_edge(*move) for move in pairwise(route.states))
    assert set(goals) <= set(route.states)


@settings(max_examples=100)
@given(problems())
def test_a_legal_route_is_found_exactly_when_one_exists(problem):
    graph, planner, start, _ = problem
    for goal in graph:
        for plan in (planner.two_level, planner.climb, planner.corridor):
            if nx.has_path(graph, start, goal):
                route = plan(start, goal)
                assert_legal(graph, route, start, [goal])
                assert route.states[-1] == goal
                assert len(set(route.states)) == len(route.states)
                assert route.expanded >= route.length
            else:
                with pytest.raises(NoRouteError, match=f"from '{start}' to '{goal}'"):
                    plan(start, goal)


@settings(max_examples=150)
@given(problems(), st.sampled_from([0, 3, 10_000]))
def test_goals_are_all_visited_exactly_when_some_order_allows_it(problem, max_moves):
    graph, planner, start, goals = problem
    possible = any(
        all(nx.has_path(graph, *leg) for leg in pairwise((start, *order)))
        for order in permutations(goals)
    )
    for plan in (planner.tour, lambda *task: planner.explore(*task, max_moves=max_moves)):
        if possible:
            assert_legal(graph, plan(start, goals), start, goals)
        else:
            with pytest.raises(NoRouteError):
                plan(start, goals)


@given(problems())
def test_exploring_covers_the_states_that_it_can_return_from(problem):
    graph, planner, start, _ = problem
    route = planner.explore(start)
    home = next(c for c in nx.strongly_connected_components(graph.to_directed()) if start in c)
    assert_legal(graph, route, start, home)
    assert set(route.states) == home
    assert route == planner.explore(start)


def test_a_cluster_in_two_pieces_is_no_short_cut():
    line = nx.path_graph(5)
    assert Planner(line, [0, 1, 1, 1, 0]).two_level(0, 4).states == [0, 1, 2, 3, 4]


def test_both_levels_are_counted():
    # The two ends, three of the four gates, and the two moves that the tables fill in.
    assert Planner(nx.path_graph(6), [0, 0, 1, 1, 2, 2]).two_level(0, 5).expanded == 2 + 5


def test_a_region_is_crossed_without_search():
    grid = nx.grid_2d_graph(7, 7)
    nx.add_path(grid, [(6, 6), "door", "yard"])
    route = Planner(grid, [0] * 49 + [1, 1]).two_level((0, 0), "yard")
    assert (route.length, route.expanded) == (14, 2 + 14)


def test_a_region_with_too_many_exits_to_store_is_searched():
    route = Planner(nx.wheel_graph(40), [0, 0, *range(38)]).two_level(1, 20)
    assert route.states == [1, 0, 20]


def test_ranking_by_hops_is_counted_and_ranking_by_value_is_free():
    line, labels = nx.path_graph(6), [0, 0, 1, 1, 2, 2]
    assert Planner(line, labels).climb(0, 5).expanded == 2 + 5
    assert Planner(line, labels).corridor(0, 5).expanded == 2 + 2 + 5
    assert Planner(line, labels, range(6)).climb(0, 5).expanded == 5


def test_a_true_gradient_is_climbed_without_search():
    grid = nx.grid_2d_graph(8, 8)
    moves = nx.shortest_path_length(grid, (7, 7))
    route = Planner(grid, moves, {s: -d for s, d in moves.items()}).climb((1, 2), (7, 7))
    assert route.length == route.expanded == 11


def test_the_corridor_keeps_to_the_best_clusters_even_if_they_are_the_long_way():
    ring, labels = nx.cycle_graph(8), [0, 1, 1, 0, 0, 0, 0, 0]
    values = [-label for label in labels]
    assert Planner(ring, labels, values).corridor(0, 3).states == [0, 7, 6, 5, 4, 3]


def test_a_tour_leaves_the_one_way_goal_for_last():
    graph = nx.DiGraph([("home", "pit"), ("home", "a"), ("a", "b"), ("b", "home")])
    route = Planner(graph, [0] * 4).tour("home", ["pit", "b"])
    assert route.states == ["home", "a", "b", "home", "pit"]


def test_subgoals_are_doors_or_the_top_clusters_states():
    rooms = nx.barbell_graph(4, 0)
    assert Planner(rooms, [0] * 4 + [1] * 4).subgoals() in ([3], [4])
    labels, values = [0, 0, 1, 1, 2, 2, 2, 2], [0, -9, -0.2, -0.1, -5, -5, -5, -5]
    assert Planner(rooms, labels, values).subgoals(3) == [3, 2, 0]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda g: Planner(g, [0]), "1 entries for 2 states"),
        (lambda g: Planner(g, {"hall": 0}), "no entry for state 'yard'"),
        (lambda g: Planner(g, [0, 1], [0, np.nan]), "NaN"),
        (lambda g: Planner(g, [0, 1]).climb("hall", "yart"), "Did you mean 'yard'"),
        (lambda g: Planner(g, [0, 1]).explore("hall", max_moves=-1), "negative"),
        (lambda g: Planner(g, [0, 1]).tour("hall", "yard"), "a list of states"),
        (lambda g: Planner(nx.Graph(), []), "no states"),
    ],
)
def test_bad_arguments_are_named(call, message):
    with pytest.raises(InputError, match=message):
        call(nx.Graph([("hall", "yard")]))
