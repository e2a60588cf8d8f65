import tracemalloc
from itertools import pairwise
from math import inf

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from statecodes.planning.routes.exploration import Options


def options_on(graph, subgoals):
    return Options([list(graph.adj[state]) for state in range(len(graph))], subgoals)


def plain_sweeps(graph, subgoals, goal):
    moves = dict(nx.all_pairs_shortest_path_length(graph))
    cost = {state: 0 if state == goal else inf for state in graph}
    sweeps = 0
    while any(cost[state] != moves[state].get(goal, inf) for state in graph):
        cost = {
            state: min(moves[state].get(end, inf) + cost[end] for end in ends)
            for state in graph
            for ends in [[state, *graph.adj[state], *subgoals]]
        }
        sweeps += 1
    return sweeps


def test_sweeps_on_a_line():
    line = nx.path_graph(9)
    assert options_on(line, []).sweeps(0) == 8
    assert options_on(line, [4]).sweeps(0) == 5
    assert options_on(line, [0]).sweeps(0) == 1


@given(st.integers(0, 10**6), st.booleans(), st.lists(st.integers(0, 11), max_size=3, unique=True))
def test_sweeps_agree_with_plain_value_iteration(seed, directed, subgoals):
    graph = nx.gnm_random_graph(12, 20 if directed else 14, seed, directed)
    assert options_on(graph, subgoals).sweeps(0) == plain_sweeps(graph, subgoals, 0)


def test_cover_time_of_a_ring_is_the_closed_form():
    ring = options_on(nx.cycle_graph(8), [])
    assert np.mean([ring.cover_time(0, seed) for seed in range(4000)]) == pytest.approx(
        28, rel=0.04
    )


def test_an_option_is_one_more_action_and_its_moves_are_counted():
    # At 0 the option (3 moves) has half the weight of the step, since it may draw 0 itself. With
    # h the moves still to come: h0 = 1 + 2(1 + h1)/3, h1 = 1 + (h0 + h2)/2, h2 = 1 + h1/2.
    line = options_on(nx.path_graph(4), [0, 3])
    assert np.mean([line.cover_time(0, seed) for seed in range(4000)]) == pytest.approx(
        5.4, rel=0.04
    )


def test_a_walk_is_legal_and_stops_at_its_limit():
    grid = nx.convert_node_labels_to_integers(nx.grid_2d_graph(9, 9))
    trail = options_on(grid, [0, 40, 80]).walk(0, range(81), range(81), seed=0, max_moves=60)
    assert len(trail) == 61
    assert all(grid.has_edge(*move) for move in pairwise(trail))


def test_a_walk_takes_the_options_that_the_tables_would():
    tree = nx.random_labeled_tree(30, seed=0)  # so that no two paths tie
    options = options_on(tree, [0, 7, 8, 21])
    for seed in range(20):
        trail = options.walk(3, range(30), range(30), seed, max_moves=100_000)
        assert len(trail) - 1 == options.cover_time(3, seed)


def test_a_walk_keeps_no_table_of_subgoals_by_states():
    ring = nx.cycle_graph(10_000)
    options_on(nx.cycle_graph(3), [0]).walk(0, [1], range(3), 0, 9)  # loads the compiled code
    tracemalloc.start()
    trail = options_on(ring, range(0, 10_000, 10)).walk(0, ring, ring, 0, 50_000)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(set(trail)) > 5_000
    assert peak < 500 * len(ring)
