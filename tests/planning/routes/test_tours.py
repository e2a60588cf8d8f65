"""Cheapest tours, against a search over states and the sets of goals passed."""

from heapq import heappop, heappush
from itertools import pairwise
from math import inf

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from statecodes import InputError, NoRouteError, Planner
from statecodes.planning.routes import tours
from statecodes.planning.routes.local_search import good_order


def least_cost(graph, start, goals):
    frontier, seen = [(0, start, False, tuple(sorted(set(goals) - {start})))], set()
    while frontier:
        cost, state, ended, left = heappop(frontier)
        if not left:
            return cost
        if not ended and (state, left) not in seen:
            seen.add((state, left))
            for other, edge in graph.adj[state].items():
                rest = tuple(goal for goal in left if goal != other)
                heappush(frontier, (cost + edge["cost"], other, edge["terminated"], rest))
    return inf


@st.composite
def tasks(draw):
    """One-way moves, free moves and moves that end the episode."""
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    size, share_ending = rng.integers(2, 12), rng.choice([0, 0.25])
    graph = nx.gnp_random_graph(size, rng.uniform(2, 5) / size, rng, directed=True)
    for edge in graph.edges.values():
        edge.update(cost=rng.choice([0, 1, 2.5, 9]), terminated=rng.random() < share_ending)
    return graph, rng.integers(size, size=rng.integers(7)).tolist()


def walked_cost(graph, route, goals):
    edges = [graph.edges[move] for move in pairwise(route.states)]
    assert route.states[0] == 0 and set(goals) <= set(route.states)
    assert not any(edge["terminated"] for edge in edges[:-1])
    assert route.cost == pytest.approx(sum(edge["cost"] for edge in edges))
    return route.cost


@pytest.mark.filterwarnings("ignore:The order of")
@pytest.mark.parametrize("most_exact", [12, 1])
@settings(max_examples=100)
@given(task=tasks())
def test_a_tour_is_the_cheapest_and_is_found_whenever_one_exists(most_exact, task):
    graph, goals = task
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(tours, "MOST_EXACT_GOALS", most_exact)
        patch.setattr("statecodes.planning.routes.local_search._MOST_KICKS", 20)
        if (least := least_cost(graph, 0, goals)) == inf:
            with pytest.raises(NoRouteError):
                Planner(graph).shortest_tour(0, goals)
            return
        cost = walked_cost(graph, Planner(graph).shortest_tour(0, goals), goals)
    ends_early = any(edge["terminated"] for edge in graph.edges.values())
    assert cost == pytest.approx(least) or (most_exact == 1 and ends_early and cost > least)


@pytest.mark.parametrize("seed", range(3))
def test_the_heuristic_finds_the_best_order_of_thirteen_goals_uphill_and_down(seed):
    x, y, height = np.random.default_rng(seed).random((3, 14, 1))
    legs = np.hypot(x - x.T, y - y.T) + (height.T - height).clip(0)
    good, best = (
        sum(legs[leg] for leg in pairwise([0, *find(legs, legs)]))
        for find in (good_order, tours.best_order)
    )
    assert good == pytest.approx(best)


def test_only_past_twelve_goals_is_the_order_a_heuristics():
    planner = Planner(nx.path_graph(2000))
    goals = [9, *range(12, 34, 2)]  # the nearest goal but one lies the other way
    assert (route := planner.shortest_tour(11, goals)).warnings == ()
    assert route.cost == 2 + 23
    with pytest.warns(UserWarning, match="13 goals comes from a heuristic"):
        route = planner.shortest_tour(11, [*goals, 40])
    assert (route.cost, [note.kind for note in route.warnings]) == (2 + 31, ["heuristic_order"])
    with pytest.raises(InputError, match="the limit is 1,000"):
        planner.shortest_tour(0, range(2000))


def test_two_goals_that_exclude_each_other_are_named():
    fork = nx.DiGraph([("hall", "yard"), ("yard", "left"), ("yard", "right")])
    with pytest.raises(NoRouteError, match="both 'left' and 'right'"):
        Planner(fork).shortest_tour("hall", ["yard", "left", "right"])
