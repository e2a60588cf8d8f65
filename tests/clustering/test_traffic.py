"""Clusters of trajectories and Markov chains, and a number of clusters that is given."""

import json
import os
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from scipy import sparse
from sklearn.metrics import adjusted_rand_score

from statecodes import GeCRP, InputError, load, load_space, read_space
from statecodes.clustering import kinetics, traffic
from statecodes.clustering.ladder.copies import resampled
from statecodes.clustering.ladder.merging import without_plateaus
from statecodes.clustering.ladder.network import traffic_network
from statecodes.clustering.ladder.search import Search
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


def walk_on(graph, n_steps, seed):
    """Return the visits of a random walk, as indices of the graph's nodes."""
    graph, visits = nx.convert_node_labels_to_integers(graph), [0]
    for draw in np.random.default_rng(seed).random(n_steps):
        near = list(graph[visits[-1]])
        visits.append(near[int(draw * len(near))])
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


@pytest.fixture(scope="module")
def alanine():
    if "STATECODES_TEST_DATA" not in os.environ:
        pytest.skip("needs the trajectories")
    file = Path(os.environ["STATECODES_TEST_DATA"], "trajectories", "alanine.txt.gz")
    return load_space(np.loadtxt(file, int))


@pytest.mark.parametrize("lag", [1, 30])
def test_alanine_has_its_two_basins_and_the_rare_one(alanine, lag):
    fit = GeCRP(paths="approximate", lag=lag, n_chains=1).fit(alanine)
    *rare, second, first = np.sort(fit.populations_)
    assert [first, second] == pytest.approx([0.549, 0.449], abs=0.003)
    assert max(rare) == pytest.approx(0.0015, abs=0.0004)


def test_rates_count_the_crossings_that_are_too_rare_to_trust():
    rng = np.random.default_rng(0)
    basin = np.cumsum(rng.random(20_000) < 0.01) % 2
    moves = np.where(changes(basin), rng.integers(12, size=20_000), rng.integers(-1, 2, 20_000))
    visits = 12 * basin + np.cumsum(moves) % 12
    space = load_space(visits)
    assert space.facts["dropped_moves"] > 50
    fit = GeCRP(paths="approximate", n_chains=2).fit(space)
    assert fit.dwell_times_ == pytest.approx([100, 100], rel=0.2)
    assert fit.populations_ @ (1 / fit.dwell_times_) == pytest.approx(
        changes(basin).mean(), rel=1e-3
    )


def changes(values):
    return np.diff(values, prepend=values[0]) != 0


def test_an_even_lag_does_not_split_a_grid_by_its_colours():
    graph = four_rooms()
    visits = walk_on(graph, 5_000, seed=0)
    fit = GeCRP(lag=4, paths="approximate", n_chains=2).fit(visits)
    rooms = np.array([room for _, room in graph.nodes(data="room")])[fit.states_]
    assert adjusted_rand_score(rooms[rooms >= 0], fit.labels_[rooms >= 0]) > 0.95
    seen = fit.labels_[np.argsort(fit.states_)][visits]
    chances = pd.crosstab(seen[:-4], seen[4:], normalize="index").to_numpy()
    assert fit.transition_matrix_ == pytest.approx(chances)


def test_a_thin_plateau_is_shared_between_the_basins_on_its_sides():
    cells = np.argwhere(np.ones((16, 12)))
    density = np.array([200, 50, 1, 1, 1, 1, 1, 1, 1, 1, 50, 200])[cells[:, 1]]
    is_near = np.abs(cells[:, None] - cells).max(axis=2) == 1
    counts = 100 * is_near * np.minimum.outer(density, density)
    network = traffic_network(Traffic.of(load_space(counts)))[0]
    labels = np.digitize(cells[:, 1], [2, 10]).astype(np.uint32)
    assert np.array_equal(without_plateaus(network, labels), cells[:, 1] >= 6)
    is_door = (cells[:, 0] == 0) & (cells[:, 0, None] == 0)
    walled = counts * (np.equal.outer(labels, labels) | is_door)  # which makes it a quiet room
    network = traffic_network(Traffic.of(load_space(walled)))[0]
    assert np.array_equal(without_plateaus(network, labels), labels)


def test_a_basin_is_split_where_its_halves_are_basins_too():
    place = np.linspace(-1, 1, 100)  # the four wells of Prinz and others, 2011
    bumps = np.exp(-np.square(np.subtract.outer(place, [0, 0.5, -0.5])) * [80, 80, 40])
    chain = metropolis(4 * (place**8 + bumps @ [0.8, 0.2, 0.5]))[0]
    fit = GeCRP(paths="approximate", n_chains=2).fit(chain)
    assert np.flatnonzero(np.diff(fit.labels_)) == pytest.approx([24, 49, 74], abs=2)
    assert fit.near_ties_


def test_a_large_chain_has_the_populations_of_its_long_run():
    density = np.exp(-wells(0.8, 0.2, width=20)).repeat(100) + 1e-4
    up = np.minimum(density[1:] / density[:-1], 1) / 2
    down = np.minimum(density[:-1] / density[1:], 1) / 2
    stay = 1 - np.append(up, 0) - np.append(0, down)
    visits = Traffic.of(load_space(sparse.diags_array([down, stay, up], offsets=[-1, 0, 1]))).visits
    assert visits / visits.sum() == pytest.approx(density / density.sum(), rel=1e-4)


@pytest.mark.parametrize("lag", [1, 4])
def test_the_trace_of_a_short_walk_over_open_ground_is_no_structure(lag):
    visits = walk_on(nx.grid_2d_graph(20, 20), 4_000, seed=0)
    assert not GeCRP(lag=lag, paths="approximate", n_chains=2).fit(visits).has_structure_


def test_a_copy_of_a_log_varies_as_its_stretches_do():
    search = Search.of(Traffic.of(load_space(np.repeat([[0, 1], [1, 2]], 500, axis=0).ravel())))
    rng = np.random.default_rng(0)
    counts = [resampled(*search[:2], rng, search.stretches).weight[0] for _ in range(200)]
    assert np.std(counts) / np.mean(counts) == pytest.approx(10**-0.5, rel=0.2)  # in 10 of 20


@pytest.mark.parametrize("seed", range(12))
def test_any_short_log_gets_the_rates_of_its_own_moves(seed):
    rng, lag = np.random.default_rng(seed), 1 + seed % 3
    states = rng.integers(2 + seed, size=(1 + seed % 4, 5 + seed**2))
    log = pd.DataFrame({"episode": np.indices(states.shape)[0].ravel(), "state": states.ravel()})
    fit = GeCRP(lag=lag, n_chains=2, paths="approximate").fit(log)
    seen = pd.Series(fit.labels_, fit.states_)[states.ravel()].to_numpy().reshape(states.shape)
    counts = np.zeros((fit.labels_.max() + 1,) * 2)
    np.add.at(counts, (seen[:, :-lag], seen[:, lag:]), 1)
    total = counts.sum(axis=1, keepdims=True)
    assert fit.transition_matrix_ * total == pytest.approx(counts)
