"""Clusters of trajectories and Markov chains, and a number of clusters that is given."""

import json
import os
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from sklearn.metrics import adjusted_rand_score

from statecodes import GeCRP, InputError, load, load_space, read_space
from statecodes.clustering import kinetics, traffic
from statecodes.clustering.traffic import Traffic
from statecodes.spaces.generators import four_rooms

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def metropolis(energy):
    """Return the chain that proposes a step of one or two either way, and its equilibrium."""
    apart = np.abs(np.subtract.outer(*[np.arange(len(energy))] * 2))
    chain = np.isin(apart, (1, 2)) * np.minimum(np.exp(np.subtract.outer(energy, energy)), 1) / 4
    return chain + np.diag(1 - chain.sum(axis=1)), np.exp(-energy) / np.exp(-energy).sum()


def wells(*shares, width=12):
    place = np.arange(width * len(shares))
    centres = width * (np.arange(len(shares)) + 0.5) - 0.5
    return -np.log(np.exp(-(np.subtract.outer(place, centres) ** 2) / 5) @ shares)


@pytest.fixture(scope="module")
def walk():
    bounds, visits = metropolis(wells(0.7, 0.3))[0].cumsum(axis=1), [5]
    for draw in np.random.default_rng(0).random(30_000):
        visits.append(int(bounds[visits[-1]].searchsorted(draw)))
    return np.array(visits)


def slowest(counts, lag):
    both = counts + counts.T
    return -lag / np.log(np.sort(np.linalg.eigvals(both / both.sum(axis=1)[:, None]).real)[-2])


@pytest.mark.parametrize("lag", [1, 7])
def test_the_basins_of_a_walk_and_their_kinetics(walk, lag):
    fit = GeCRP(lag=lag, paths="approximate").fit(walk)
    cluster_of = dict(zip(map(int, fit.states_), fit.labels_, strict=True))
    seen = np.array([cluster_of[state] for state in walk])
    assert fit.has_structure_
    assert adjusted_rand_score(walk < 12, seen) > 0.97
    counts = pd.crosstab(seen[:-lag], seen[lag:]).to_numpy()
    chances = counts / counts.sum(axis=1, keepdims=True)
    assert fit.populations_ == pytest.approx(np.bincount(seen) / len(seen), abs=1e-3)
    assert fit.transition_matrix_ == pytest.approx(chances)
    assert fit.dwell_times_ == pytest.approx(lag / (1 - chances.diagonal()))
    of_states = pd.crosstab(walk[:-lag], walk[lag:]).to_numpy()
    assert fit.timescales_ == pytest.approx((slowest(of_states, lag), slowest(counts, lag)))


def test_a_lag_never_spans_two_episodes():
    log = pd.DataFrame({"episode": [0, 0, 0, 1, 1, 1, 1], "state": list("abcbcad")})
    space = traffic.at_lag(load_space(log), 2)
    assert {space.names[i] + space.names[j] for i, j in space.moves()} == {"ac", "ba", "cd"}
    with pytest.raises(InputError, match="longest unbroken run has 4 visits"):
        GeCRP(lag=4).fit(log)


def test_a_stored_fit_and_a_graph_keep_the_stays(walk, tmp_path):
    fit = GeCRP(lag=3, n_clusters=2, n_chains=2, paths="approximate").fit(walk)
    fit.save(tmp_path / "fit.npz")
    again = load(tmp_path / "fit.npz")
    assert np.array_equal(again.dwell_times_, fit.dwell_times_)
    assert np.array_equal(again.partitions_, fit.partitions_)
    assert np.array_equal(load_space(read_space(walk)).stays, load_space(walk).stays)


@pytest.mark.parametrize("shares", [(0.6, 0.398, 0.002), (0.99, 0.01)])
def test_a_rare_basin_is_a_cluster_and_thin_tails_are_not(shares):
    chain, equilibrium = metropolis(wells(*shares, width=16))
    fit = GeCRP(paths="approximate").fit(chain)
    assert fit.has_structure_
    assert np.sort(fit.populations_)[::-1] == pytest.approx(shares, rel=0.02)
    assert fit.populations_ == pytest.approx(np.bincount(fit.labels_, equilibrium))


def test_one_basin_has_no_structure():
    assert not GeCRP(paths="approximate").fit(metropolis(wells(1.0, width=16))[0]).has_structure_


def test_large_chains_get_the_same_figures_as_small_ones(monkeypatch):
    space, labels = load_space(metropolis(wells(0.7, 0.3, width=6))[0]), np.arange(12) // 6
    small = Traffic.of(space)
    times = kinetics.slowest_timescales(small, labels)
    monkeypatch.setattr(traffic, "_MOST_FACTORED", 0)
    assert Traffic.of(space).visits == pytest.approx(small.visits, rel=1e-5)
    for limit in ("_MOST_DENSE", "_MOST_FACTORED"):
        monkeypatch.setattr(kinetics, limit, 2)
        assert kinetics.slowest_timescales(small, labels) == pytest.approx(times, rel=1e-3)


def test_states_that_lose_their_rare_moves_join_their_neighbours(walk):
    visits = walk.copy()
    visits[[100, 9_000]] = 40, 41
    space = load_space(visits, min_count=2)
    assert space.degree[space.index("40")] == 0
    fit = GeCRP(paths="approximate").fit(space)
    assert fit.labels_.max() == 1
    assert fit.labels_[space.index("40")] == fit.labels_[space.index(str(walk[99]))]


def test_leaves_join_their_neighbours():
    graph = nx.ring_of_cliques(4, 8)
    graph.add_edges_from((state, 100 + state) for state in range(0, 32, 3))
    fit = GeCRP(paths="approximate").fit(graph)
    assert adjusted_rand_score(np.array(fit.states_) % 100 // 8, fit.labels_) == 1


@pytest.mark.parametrize("count", [1, 2, 4, 7, 104])
def test_a_given_number_of_clusters_is_met(count):
    graph = four_rooms()
    fit = GeCRP(n_clusters=count, n_chains=2, paths="approximate").fit(graph)
    assert (len(set(fit.labels_)), fit.warnings_) == (count, [])
    inside = [place for place, state in enumerate(graph) if not graph.nodes[state]["door"]]
    pairs = {(graph.nodes[fit.states_[place]]["room"], fit.labels_[place]) for place in inside}
    assert count > 7 or len(pairs) == max(count, 4)  # rooms are joined or split, never mixed


def test_a_lone_state_does_not_use_up_the_number_of_clusters():
    graph = nx.barbell_graph(6, 0)
    graph.add_node(12)
    fit = GeCRP(n_clusters=2).fit(graph)
    assert adjusted_rand_score(np.arange(13) // 6, fit.labels_) == 1
    assert [note.kind for note in fit.warnings_] == ["separate_parts"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"lag": 2}, "needs a log of visits"),
        ({"lag": 0}, "lag"),
        ({"n_clusters": 0}, "number of clusters"),
        ({"n_clusters": 6}, "5 states, too few"),
        ({"n_clusters": 2, "level": 0}, "number alone"),
        ({"n_clusters": 2, "goals": [0]}, "only for struc"),
    ],
)
def test_bad_settings_are_refused(settings, message):
    with pytest.raises(InputError, match=message):
        GeCRP(**settings).fit(nx.path_graph(5))


def test_the_command_tells_the_kinetics(walk, tmp_path, cli):
    np.savetxt(file := tmp_path / "walk.txt", walk, "%d")
    flags = "--format", "visits", "--lag", 5, "--clusters", 3, "--paths", "approximate"
    status, output = cli("cluster", file, *flags, "--out", tmp_path / "out")
    assert status == 0
    tables = (tmp_path / "out" / f"{name}.csv" for name in ("partition", "clusters", "transitions"))
    partition, clusters, transitions = map(pd.read_csv, tables)
    seen = partition.set_index("state")["cluster"][walk].to_numpy()
    counts = pd.crosstab(seen[:-5], seen[5:]).to_numpy()
    found = transitions.pivot(index="source", columns="target", values="traffic").fillna(0)
    assert found.to_numpy().tolist() == counts.tolist()
    assert clusters["population"].tolist() == pytest.approx(np.bincount(seen) / len(seen), abs=1e-3)
    times = json.loads((tmp_path / "out/summary.json").read_bytes())["slowest_timescale"]
    assert times["clusters"] == pytest.approx(slowest(counts, 5), rel=1e-3)
    assert f"keep {times['share_kept']:.0%} of the slowest" in output


def test_a_tangled_network_is_drawn_as_discs_with_the_areas_of_their_traffic():
    graph = nx.disjoint_union(nx.complete_graph(30), nx.complete_graph(15))
    graph.add_edge(0, 30)
    bands, discs, _ = GeCRP(paths="approximate").fit(graph).plot(Figure().add_subplot()).collections
    assert len(bands.get_segments()) == 1
    assert np.divide(*discs.get_widths()) ** 2 == pytest.approx((30 * 29 + 1) / (15 * 14 + 1))


@pytest.mark.skipif("STATECODES_TEST_DATA" not in os.environ, reason="needs the trajectories")
def test_alanine_has_its_two_basins_and_the_rare_one():
    file = Path(os.environ["STATECODES_TEST_DATA"], "trajectories", "alanine.txt.gz")
    fit = GeCRP(paths="approximate").fit(load_space(file, format="visits"))
    *rare, second, first = np.sort(fit.populations_)
    assert [first, second] == pytest.approx([0.549, 0.449], abs=0.003)
    assert max(rare) == pytest.approx(0.0013, abs=0.0004)
