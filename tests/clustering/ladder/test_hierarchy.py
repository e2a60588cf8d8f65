from itertools import pairwise

import gymnasium
import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.figure import Figure
from path_references import graphs
from scipy.sparse import csr_array
from sklearn.metrics import adjusted_rand_score

from statecodes import GeCRP, InputError
from statecodes.clustering.ladder import rungs
from statecodes.clustering.ladder.potts import Network, maximise
from statecodes.paths.detours import detour_weights, two_way_links
from statecodes.spaces.generators import four_rooms, hanoi, open_space, room_map
from statecodes.spaces.space import DOOR, as_space

pytestmark = pytest.mark.filterwarnings("ignore:.*No clear structure")


def potts(matrix, labels, scale):
    cut = np.triu(matrix * np.not_equal.outer(labels, labels)).sum()
    return -cut - np.square(np.bincount(labels)).sum() / scale


def partitions(size):
    found = [[0]]
    for _ in range(size - 1):
        found = [[*labels, k] for labels in found for k in range(max(labels) + 2)]
    return np.array(found)


def test_the_moves_find_the_best_of_all_partitions_of_small_networks():
    rng, every, hits = np.random.default_rng(0), partitions(7), 0
    for _ in range(20):
        upper = np.triu(rng.random((7, 7)) * (rng.random((7, 7)) < 0.5), 1).astype(np.float32)
        links = csr_array(upper + upper.T)
        structure = links.indptr.astype(np.uint32), links.indices.astype(np.uint32)
        network, scale = Network(*structure, links.data, np.ones(7)), rng.uniform(4, 20)
        best = max(potts(upper, labels, scale) for labels in every)
        found = max(potts(upper, maximise(network, scale, rng)[0], scale) for _ in range(5))
        hits += found == pytest.approx(best)
    assert hits >= 19


@given(st.integers(2, 8), st.integers(0, 999))
def test_detours_are_the_simple_paths_of_two_and_three_steps(size, seed):
    rng = np.random.default_rng(seed)
    steps = rng.random((size, size)) * (rng.random((size, size)) < 0.5) * (1 - np.eye(size))
    graph, links = nx.DiGraph(steps), two_way_links(csr_array(steps))
    for i, j, found in zip(links.origins(), links.indices, detour_weights(links), strict=True):
        paths = [path for path in nx.all_simple_paths(graph, i, j, 3) if len(path) > 2]
        assert found == pytest.approx(sum(steps[path[:-1], path[1:]].prod() for path in paths))


def test_hanoi_has_four_levels_and_its_main_bridges_come_first():
    graph = hanoi(5)
    fit = GeCRP().fit(graph)
    assert [len(set(labels)) for labels in fit.levels_] == [81, 27, 9, 3]
    busiest = nx.edge_betweenness_centrality(graph)
    bridges = sorted(busiest, key=busiest.get)[-3:]
    assert set(fit.bottlenecks_[:6]) == {state for bridge in bridges for state in bridge}
    assert fit.bottleneck_levels_[:7].tolist() == [3] * 6 + [2]
    assert GeCRP(level=2).fit(graph).labels_.max() == 8
    with pytest.raises(InputError, match="81, 27, 9, 3"):
        GeCRP(level=4).fit(graph)


def test_the_first_bottlenecks_of_four_rooms_are_its_doors():
    graph = four_rooms()
    assert [graph.nodes[state]["door"] for state in GeCRP().fit(graph).bottlenecks_[:4]] == [
        True
    ] * 4


@pytest.mark.parametrize("sides", [(3, 3), (3, 20)])
def test_small_and_uneven_rooms_are_found(sides):
    space = as_space(room_map(5, 5, seed=7, sides=sides))
    labels, scored = GeCRP(paths="approximate").fit(space).labels_, space.rooms != DOOR
    assert adjusted_rand_score(space.rooms[scored], labels[scored]) > 0.97


def test_counts_alone_can_make_the_clusters():
    blocks = np.repeat([0, 1, 2], 8)
    counts = np.where(np.equal.outer(blocks, blocks), 50.0, 1.0)
    fit = GeCRP().fit(counts / counts.sum(axis=1, keepdims=True))
    assert adjusted_rand_score(blocks, fit.labels_) == 1


@pytest.mark.parametrize(
    "graph",
    [
        open_space(15),
        nx.grid_2d_graph(6, 13),
        nx.gnm_random_graph(200, 900, 0),
        nx.complete_graph(9),
    ],
)
def test_a_space_without_structure_is_told_so(graph):
    with pytest.warns(UserWarning, match="No clear structure"):
        fit = GeCRP(paths="approximate").fit(graph)
    assert (fit.has_structure_, fit.bottlenecks_) == (False, [])
    assert fit.certainty_.mean() < 0.5


def test_a_hole_is_no_bottleneck():
    lake = ["SFFFHFFFF", *["FFFFHFFFF"] * 2, "FFFFFFFFF", *["FFFFHFFFF"] * 2, "FFFFHFFFG"]
    fit = GeCRP("struc").fit(gymnasium.make("FrozenLake-v1", desc=lake))
    assert fit.bottlenecks_[0] == 3 * 9 + 4
    assert all("".join(lake)[state] != "H" for state in fit.bottlenecks_)


@settings(max_examples=15)
@given(graphs(12))
def test_levels_are_nested_and_clusters_connected(graph):
    fit = GeCRP(paths="approximate").fit(graph)
    assert np.array_equal(fit.levels_[fit.level_], fit.labels_)
    assert np.all((fit.stability_ >= 0) & (fit.stability_ <= 1))
    for finer, coarser in pairwise(fit.levels_):
        assert len(set(zip(finer, coarser, strict=True))) == len(set(finer)) > len(set(coarser))
    for cluster in set(fit.labels_):
        members = [fit.states_[k] for k in np.flatnonzero(fit.labels_ == cluster)]
        assert nx.is_connected(nx.Graph(graph).subgraph(members))


def test_the_result_is_the_same_on_any_number_of_threads(monkeypatch):
    graph, results = nx.planted_partition_graph(6, 20, 0.3, 0.04, seed=0), []
    for threads in (1, 5):
        monkeypatch.setattr(rungs, "thread_count", lambda count=threads: count)
        results.append(GeCRP(paths="approximate").fit(graph).levels_)
    assert np.array_equal(*results)


def test_plot_draws_on_the_axes_given():
    axes = Figure().add_subplot()
    assert GeCRP().fit(four_rooms()).plot(axes) is axes
    assert len(np.unique(axes.images[0].get_array().reshape(-1, 4), axis=0)) == 4 + 1
