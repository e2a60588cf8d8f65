"""The copies that a level is tried on, and what is made of them."""

import networkx as nx
import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from statecodes import GeCRP, load, load_space
from statecodes.clustering.ladder.chance import beats_rewiring
from statecodes.clustering.ladder.copies import resampled, rewired
from statecodes.clustering.ladder.merging import merged_down, without_scraps
from statecodes.clustering.ladder.network import (
    as_matrix,
    description_length,
    modularity,
    traffic_network,
)
from statecodes.clustering.ladder.rungs import Ladder
from statecodes.clustering.traffic import Traffic
from statecodes.spaces.generators import four_rooms, hanoi

pytestmark = pytest.mark.filterwarnings("ignore:.*Left out the edge")


def network_of(graph, **options):
    return traffic_network(Traffic.of(load_space(graph, **options)))


def test_certainty_is_the_overlap_by_traffic_with_the_clusters_of_resampled_copies():
    graph = nx.karate_club_graph()
    fit = GeCRP(paths="approximate").fit(graph)

    def visits(states):
        return sum(graph.degree(state) for state in states)

    def company(labels, state):
        return {other for other in graph if labels[other] == labels[state]}

    expected = []
    for state in graph:
        own, others = company(fit.labels_, state), [company(row, state) for row in fit.partitions_]
        expected.append(np.mean([visits(own & other) / visits(own | other) for other in others]))
    assert fit.certainty_ == pytest.approx(expected)
    degrees = [graph.degree(state) for state in graph]
    assert fit.stability_[fit.level_] == pytest.approx(np.average(expected, weights=degrees))
    assert len(np.unique(fit.partitions_, axis=0)) > 15


def test_a_door_goes_with_either_room():
    graph = four_rooms()
    fit, is_door = (
        GeCRP(paths="approximate").fit(graph),
        np.array(graph.nodes(data="door"))[:, 1] > 0,
    )
    assert 0.25 < fit.certainty_[is_door].mean() < 0.7
    assert fit.certainty_[~is_door].mean() > 0.85


def test_more_counts_leave_less_doubt():
    blocks = np.repeat([0, 1, 2], 6)
    rates = np.where(np.equal.outer(blocks, blocks), 1.0, 0.15) * (1 - np.eye(18))
    counts = [np.random.default_rng(0).poisson(rates * size) for size in (0.7, 100)]
    few, many = (GeCRP(n_clusters=3).fit(load_space(each)).stability_.max() for each in counts)
    assert few < 0.9 < 0.99 < many


def test_the_karate_club_has_structure_though_no_cluster_lives_long():
    graph = nx.karate_club_graph()
    fits = [GeCRP(paths="approximate", random_state=seed).fit(graph) for seed in range(2)]
    assert all(fit.has_structure_ for fit in fits)
    assert adjusted_rand_score(*(fit.labels_ for fit in fits)) == 1
    assert (
        adjusted_rand_score(list(dict(graph.nodes(data="club")).values()), fits[0].labels_) > 0.55
    )


def test_two_separate_fields_are_two_clusters():
    graph = nx.disjoint_union(nx.grid_2d_graph(8, 8), nx.grid_2d_graph(9, 9))
    (level,) = GeCRP(paths="approximate", n_chains=2).fit(graph).levels_
    assert adjusted_rand_score(np.arange(145) < 64, level) == 1


@pytest.mark.parametrize("seed", [0, 1, 1000])
def test_levels_that_are_about_as_good_are_both_given(tmp_path, seed):
    fit = GeCRP(paths="approximate", random_state=seed).fit(hanoi(3))
    assert {fit.levels_[level].max() + 1 for level in (fit.level_, *fit.near_ties_)} == {3, 9}
    fit.save(tmp_path / "fit.npz")
    assert load(tmp_path / "fit.npz").near_ties_ == fit.near_ties_


def test_a_clear_level_has_no_near_tie():
    assert GeCRP(paths="approximate").fit(four_rooms()).near_ties_ == []


def test_a_rewired_copy_keeps_the_degrees_and_the_traffic_and_loses_the_groups():
    graph = nx.les_miserables_graph()
    network = network_of(graph, weight="weight")[0]
    copy = rewired(network, np.random.default_rng(0))
    assert np.array_equal(copy.indptr, network.indptr)
    assert not as_matrix(copy).diagonal().any()
    assert np.median(np.abs(copy.size / network.size - 1)) < 0.02
    groups = nx.community.louvain_communities(graph, seed=0)
    labels = np.array([[state in group for group in groups].index(True) for state in graph])
    assert modularity(network, labels) == pytest.approx(nx.community.modularity(graph, groups))
    assert modularity(copy, labels) < 0.2


def test_a_resampled_count_varies_as_a_poisson_count_does():
    network, step = network_of(np.array([[0, 30, 0], [20, 0, 3], [0, 2, 0]]))
    rng = np.random.default_rng(0)
    counts = np.array([resampled(network, step, rng).weight[[0, -1]] / step for _ in range(600)])
    assert counts.mean(axis=0) == pytest.approx([50, 5], rel=0.05)
    assert counts.var(axis=0) == pytest.approx([50, 5], rel=0.2)


def test_the_description_length_of_two_cliques():
    network, labels = network_of(nx.barbell_graph(4, 0))[0], np.repeat(np.uint32([0, 1]), 4)
    saved = 12 * np.log(12 / 13 * 2) + np.log(1 / 13 * 2)
    expected = 8 * np.log(2) + 3 * np.log(13) / 2 - saved
    assert description_length(network, labels, 13) == pytest.approx(expected, rel=1e-5)


def test_two_large_planted_groups_have_structure():
    graph = nx.planted_partition_graph(2, 150, 0.06, 0.02, seed=1)
    fit = GeCRP(paths="approximate", n_chains=2).fit(graph)
    assert fit.has_structure_
    assert adjusted_rand_score(np.arange(300) // 150, fit.labels_) > 0.75


@pytest.mark.parametrize(("between", "expected"), [(0.02, True), (0.2, False)])
def test_only_planted_groups_beat_their_rewired_copies(between, expected):
    network = network_of(nx.planted_partition_graph(3, 20, 0.2, between, seed=0))[0]
    ladder = Ladder(network, 0, lambda done, total: None)
    rung = int(np.argmax([modularity(network, labels) for labels in ladder.rungs]))
    assert beats_rewiring(ladder, rung, np.random.default_rng(0)) == expected


def test_a_lone_state_follows_its_busiest_link():
    graph = nx.disjoint_union(nx.complete_graph(4), nx.complete_graph(4))
    nx.set_edge_attributes(graph, 5, "weight")
    graph.add_weighted_edges_from([(8, 0, 1), (8, 4, 3)])
    labels = without_scraps(network_of(graph, weight="weight")[0], np.uint32(np.arange(9) // 4))
    assert labels.tolist() == [0] * 4 + [1] * 5


def test_the_busier_of_two_gates_is_the_first_bottleneck():
    graph = nx.disjoint_union(nx.complete_graph(5), nx.complete_graph(5))
    nx.set_edge_attributes(graph, 10, "weight")
    graph.add_weighted_edges_from([(0, 5, 2), (4, 9, 6)])
    assert GeCRP(n_chains=2).fit(load_space(graph, weight="weight")).bottlenecks_ == [4, 9, 0, 5]


def test_the_clusters_with_the_most_traffic_between_them_merge_first():
    graph = nx.caveman_graph(3, 5)
    graph.add_edges_from([(0, 5), (6, 10), (7, 11), (8, 12)])
    labels = merged_down(network_of(graph)[0], np.uint32(np.arange(15) // 5), 100, 2)
    assert labels.tolist() == [0] * 5 + [1] * 10


def test_two_clear_groups_stay_apart_though_their_union_lasts_longer():
    graph = nx.ring_of_cliques(4, 8)
    graph.add_edges_from((state, 8 + (state + 3) % 8) for state in range(8))
    fit = GeCRP(paths="approximate", n_chains=1).fit(graph)
    assert adjusted_rand_score(np.arange(32) // 8, fit.labels_) == 1
