import numpy as np
import pytest
from gibbs_reference import log_likelihood

from statecodes.clustering.summaries import (
    best_partition,
    canonical,
    canonical_rows,
    cluster_log_means,
    clustering_matrix,
    order_clusters,
    rank_descending,
)


def test_clustering_matrix_counts_shared_clusters():
    matrix = clustering_matrix([[0, 0, 1], [5, 2, 2], [1, 1, 1], [0, 0, 3]])
    assert (4 * matrix).tolist() == [[4, 3, 1], [3, 4, 2], [1, 2, 4]]


@pytest.mark.parametrize("n_states", [1, 7, 400])
def test_many_chains_at_once_give_what_each_gives_alone(n_states):
    labels = np.random.default_rng(n_states).integers(-1, 9, (6, n_states))
    assert np.array_equal(canonical_rows(labels), list(map(canonical, labels)))
    together = np.mean([chain[:, None] == chain for chain in labels], axis=0)
    assert np.array_equal(clustering_matrix(labels), together)


def test_log_likelihood_by_hand():
    kernel = [[9, 0.5, 1], [0.25, 9, 1], [1, 1, 9]]
    assert log_likelihood(kernel, [0, 0, 1]) == pytest.approx(np.log(1.5 / 5 * 1.25 / 5 * 1 / 4))


def test_best_partition_takes_the_highest_likelihood_then_the_commonest_then_the_first():
    labels = [[0, 0, 1], [1, 0, 0], [0, 1, 1]]
    assert best_partition(labels, [-1, -2, -2]).tolist() == [0, 0, 1]
    assert best_partition(labels, [-1 + 1e-13, -1, -1]).tolist() == [0, 1, 1]
    assert best_partition(labels, [-1, -1 + 1e-13, -2]).tolist() == [0, 0, 1]


def test_clusters_are_ordered_by_mean_probability_even_where_it_underflows():
    log_probability = np.log([0.1, 0.5, 0.2, 0.2, 0.25]) - 5000
    partition = [7, 7, 3, 3, 4]
    assert np.exp(cluster_log_means(partition, log_probability) + 5000) == pytest.approx(
        [0.2, 0.25, 0.3]
    )
    assert order_clusters(partition, log_probability).tolist() == [0, 0, 2, 2, 1]


def test_rounding_noise_decides_no_order():
    assert rank_descending([-np.inf, -1, -1 + 1e-14, 0, -np.inf]).tolist() == [3, 1, 2, 0, 4]
    assert order_clusters([2, 1, 0], [-1, -1 + 1e-14, -1 - 1e-14]).tolist() == [0, 1, 2]
