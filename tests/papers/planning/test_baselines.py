from itertools import permutations

import networkx as nx
import numpy as np
import pytest

from statecodes.papers.planning import baselines
from statecodes.planning.routes.planner import Planner

CELLS = [(r, c) for r in range(5) for c in range(7) if c != 3 or r == 2]
TWO_ROOMS = nx.convert_node_labels_to_integers(
    nx.grid_2d_graph(5, 7).subgraph(CELLS), ordering="sorted"
)


def test_flat_searches_are_shortest_and_a_star_expands_no_more():
    for start, goal in permutations(range(0, len(CELLS), 3), 2):
        flat = baselines.breadth_first(TWO_ROOMS, start, [goal])
        informed = baselines.a_star(TWO_ROOMS, CELLS, start, [goal])
        assert flat.length == informed.length == nx.shortest_path_length(TWO_ROOMS, start, goal)
        assert informed.length <= informed.expanded <= flat.expanded


def test_breadth_first_counts_as_the_planners_do():
    ring = nx.cycle_graph(9)
    assert baselines.breadth_first(ring, 0, [3]).expanded == 4
    assert Planner(ring, [0] * 9).two_level(0, 3).expanded == 4


def test_flat_tours_take_the_nearest_goal_first():
    line, cells = nx.path_graph(9), [(0, c) for c in range(9)]
    for route in (
        baselines.breadth_first(line, 2, [0, 3]),
        baselines.a_star(line, cells, 2, [0, 3]),
    ):
        assert route.states == [2, 3, 2, 1, 0]


def test_communities_are_the_two_cliques():
    barbell = nx.barbell_graph(5, 0)
    for labels in (baselines.louvain(barbell, 0), baselines.spectral(barbell, 2, 0)):
        assert (labels == labels[0]).tolist() == [True] * 5 + [False] * 5


def test_betweenness_finds_the_door_and_eigenoptions_the_far_ends():
    assert {CELLS[s] for s in baselines.betweenness_subgoals(TWO_ROOMS, 2, 0)} == {(2, 2), (2, 4)}
    assert sorted(baselines.eigenoption_subgoals(nx.path_graph(12), 2, 0)) == [0, 11]


@pytest.mark.parametrize("n_clusters", [1, 4, len(CELLS)])
def test_random_clusters_are_connected_and_as_many_as_asked(n_clusters):
    labels = baselines.random_connected(TWO_ROOMS, n_clusters, seed=n_clusters)
    assert len(set(labels)) == n_clusters
    for label in set(labels):
        assert nx.is_connected(TWO_ROOMS.subgraph(np.flatnonzero(labels == label).tolist()))
