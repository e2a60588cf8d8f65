from itertools import combinations

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import squareform

from statecodes.clustering.gibbs.consensus import _merge_tree, certainty, consensus_partition
from statecodes.clustering.summaries import clustering_matrix


def line(n):
    return np.column_stack([np.arange(n - 1), np.arange(1, n)])


@pytest.mark.parametrize("seed", range(3))
def test_with_all_pairs_allowed_the_tree_is_scipys_average_linkage(seed):
    random = np.random.default_rng(seed)
    # So many chains that no two agreements tie.
    labels = (random.random((20_000, 8)) < random.random(8)).astype(int)
    _, agreement = _merge_tree(labels, np.array(list(combinations(range(8), 2))))
    heights = linkage(squareform(1 - clustering_matrix(labels)), "average")[:, 2]
    assert np.sort(1 - agreement) == pytest.approx(heights)


def test_the_consensus_is_right_where_every_chain_is_wrong():
    truth = np.repeat([0, 1, 2], 4)
    labels = np.tile(truth, (6, 1))
    for chain, state in enumerate(range(0, 12, 2)):
        labels[chain, state] = (truth[state] + 1) % 3
    assert consensus_partition(labels, line(12)).tolist() == truth.tolist()


def test_a_door_that_no_room_holds_in_most_chains_is_not_left_alone():
    labels = np.tile(np.repeat([0, 2, 1], [9, 1, 9]), (9, 1))
    labels[:4, 9], labels[4:7, 9] = 0, 1
    labels[:3, 0] = labels[3:7, -1] = 3  # so that the median chain has three clusters
    partition = consensus_partition(labels, line(19))
    assert partition.tolist() == [0] * 10 + [1] * 9
    assert certainty(labels, partition).argmin() == 9


@given(n=st.integers(1, 15), seed=st.integers(0, 10_000), n_chains=st.integers(1, 5))
def test_clusters_are_connected_and_certainty_is_the_mean_jaccard_index(n, seed, n_chains):
    graph = nx.gnp_random_graph(n, 0.25, seed)
    labels = np.random.default_rng(seed).integers(3, size=(n_chains, n))
    partition = consensus_partition(labels, np.array(graph.edges, dtype=int).reshape(-1, 2))
    for cluster in set(partition):
        assert nx.is_connected(graph.subgraph(np.flatnonzero(partition == cluster)))
    for state, found in enumerate(certainty(labels, partition)):
        own, sampled = partition == partition[state], labels == labels[:, [state]]
        assert found == pytest.approx(np.mean((own & sampled).sum(1) / (own | sampled).sum(1)))
