"""The quality and speed of geCRP's defaults beside Leiden, Infomap, spectral clustering and others.

    uv pip install --group benchmarks
    python benchmarks/clustering.py [PART ...] [--data FOLDER]

FOLDER holds maps/32room_000.map from the MovingAI benchmarks, Newman's graphs/football.gml and
graphs/polbooks.gml, the NETWORKS as networks/NAME.gml.gz from vlivashkin/community-graphs,
trajectories/alanine.txt.gz and double_well.txt.gz from PyEMMA, and the PLANS of Bormann and others
in plans/. Without it, their rows are left out. The defaults were chosen on seeds below 100, and
these runs begin at 1000.
"""

import contextlib
import io
import random
import sys
import tempfile
import warnings
from itertools import combinations
from pathlib import Path

import igraph
import networkx as nx
import numpy as np
from families import WALL, families, floor_plan, from_plan, walk_in_wells
from infomap import Infomap
from markdown import header, row, run_parts, timed, timed_command
from scipy import ndimage, sparse
from scipy.sparse.csgraph import connected_components
from scipy.stats import spearmanr
from sklearn.cluster import SpectralClustering
from sklearn.metrics import adjusted_rand_score

from statecodes import GeCRP, path_table
from statecodes.clustering.gibbs.chains import run_chains
from statecodes.clustering.kernels import p_kernel
from statecodes.clustering.models import structure_model
from statecodes.spaces.generators import four_rooms, hanoi, open_space
from statecodes.spaces.readers import load_space
from statecodes.spaces.space import DOOR

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from gibbs_reference import reference_chain

MOST_FOR_STABILITY = 700  # states; it takes a dense matrix exponential at each scale
NETWORKS = dict.fromkeys(["cora", "dolphins", "eu-core", "karate", "polblogs"])
NETWORKS |= {"news_2cl2": "weight", "sp_school_day_1": "count"}  # the attribute that is used
PLANS = ("lab_b_scan", "lab_c_scan", "office_a")
SMALLEST_ROOM = 100  # pixels


def ari(truth, labels):
    return adjusted_rand_score(truth[truth != DOOR], np.asarray(labels)[truth != DOOR])


def fitted(source, seed, **settings):
    """The path weights only number the clusters of `struc`, so the quick ones serve."""
    return GeCRP(random_state=seed, paths="approximate", **settings).fit(source)


def ours(counts, seed):
    return fitted(counts, seed).labels_


def seeds(given, count=5):
    return range(given.seed, given.seed + count)


def figures(values):
    return [f"{value:.2f}" for value in values]


def spectral(counts, count, seed):
    search = SpectralClustering(count, affinity="precomputed", random_state=seed)
    return search.fit_predict((counts + counts.T).toarray())


def counts_of(space):
    counts = space.adjacency()
    if space.weights is not None:
        counts.data = space.weights
    return counts


def leiden_graph(counts):
    upper = sparse.triu(counts + counts.T, 1).tocoo()
    return igraph.Graph(
        counts.shape[0], np.column_stack(upper.coords), edge_attrs={"w": upper.data}
    )


def run_leiden(graph, seed):
    random.seed(seed)
    return graph.community_leiden("modularity", weights="w").membership


def leiden(counts, seed):
    return run_leiden(leiden_graph(counts), seed)


def infomap(counts, seed):
    entries = counts.tocoo()
    search = Infomap(
        two_level=True, silent=True, seed=seed + 1, directed=(counts != counts.T).nnz > 0
    )
    search.add_nodes(range(counts.shape[0]))
    moves = zip(entries.row.tolist(), entries.col.tolist(), entries.data.tolist(), strict=True)
    search.add_links(move for move in moves if move[0] != move[1])
    search.run()
    modules = search.get_modules()
    return [modules.get(state, -1) for state in range(counts.shape[0])]


def stability(counts, seed):
    """Scan 20 scales with 20 tries, and take the selected one whose tries agree best."""
    import pygenstability

    links = sparse.csr_matrix(counts + counts.T)
    links.setdiag(0)
    links.eliminate_zeros()
    if counts.shape[0] > MOST_FOR_STABILITY or links.sum(axis=1).min() == 0:
        return None
    np.random.seed(seed)  # noqa: NPY002, as it has no seed of its own
    with tempfile.TemporaryDirectory() as scratch, contextlib.redirect_stderr(io.StringIO()):
        found = pygenstability.run(
            links,
            min_scale=-1,
            max_scale=2.5,
            n_scale=20,
            n_tries=20,
            n_NVI=10,
            n_workers=1,
            constructor="linearized" if links.shape[0] > 400 else "continuous_normalized",
            tqdm_disable=True,
            result_file=f"{scratch}/result",
        )
    scales = found["selected_partitions"] or range(20)
    divided = [k for k in scales if 1 < found["number_of_communities"][k] < links.shape[0] / 2]
    return found["community_id"][min(divided or scales, key=found["NVI"].__getitem__)]


def quality(given, methods=(ours, leiden, infomap)):
    """Score five seeds of each family, doors left out. Every method gets the same counts."""
    names = [{ours: "`struc`"}.get(method, method.__name__.title()) for method in methods]
    header("Median ARI (lowest)", "States", *names)
    for name, make in families(given.data).items():
        scores = []
        for seed in seeds(given):
            counts, truth = make(seed)
            found = (method(counts, seed) for method in methods)
            scores.append([np.nan if each is None else ari(truth, each) for each in found])
        cells = [each[~np.isnan(each)] for each in np.transpose(scores)]
        cells = [f"{np.median(each):.2f} ({each.min():.2f})" if len(each) else "" for each in cells]
        row(name, f"{len(truth):,}", *cells)


def markov_stability(given):
    """Score PyGenStability on the same families. It is slow."""
    quality(given, [stability])


def labelled_networks(data):
    for name, weight in NETWORKS.items() if data else ():
        graph = nx.read_gml(data / "networks" / f"{name}.gml.gz", label="id")
        yield name, load_space(graph, weight=weight), [group for _, group in graph.nodes(data="gt")]


def neighbour_graphs():
    """Join each row of scikit-learn's labelled tables to its ten nearest."""
    from sklearn import datasets, neighbors, preprocessing

    for name in ("iris", "wine", "breast_cancer", "digits"):
        rows, truth = getattr(datasets, f"load_{name}")(return_X_y=True)
        near = neighbors.kneighbors_graph(preprocessing.scale(rows), 10)
        yield name, load_space(nx.from_scipy_sparse_array(near + near.T), unweighted=True), truth


def networks(given):
    """Score networks with known groups, with and without their number, as medians of five seeds."""
    names = "`struc`", "Leiden", "Infomap", "`struc`, given K", "Spectral, given K", "Between seeds"
    for cases in (labelled_networks(given.data), neighbour_graphs()):
        header("ARI", *names)
        table = []
        for name, space, groups in cases:
            truth, counts = np.unique(groups, return_inverse=True)[1], counts_of(space)
            count = int(truth.max()) + 1
            runs = [
                (
                    ours(space, seed),
                    leiden(counts, seed),
                    infomap(counts, seed),
                    fitted(space, seed, n_clusters=count, n_chains=1).labels_,
                    spectral(counts, count, seed),
                )
                for seed in seeds(given)
            ]
            scores = np.median([[ari(truth, labels) for labels in run] for run in runs], axis=0)
            agreement = np.mean([ari(one[0], other[0]) for one, other in combinations(runs, 2)])
            table.append([*scores, agreement])
            row(name, *figures(table[-1]))
        if table:
            row("Mean", *figures(np.mean(table, axis=0)))


def trajectories(given):
    """Compare with PCCA+, which is told the number of basins, frame by frame."""
    from deeptime.markov.msm import MaximumLikelihoodMSM

    cases = {
        f"{count} wells": (walk_in_wells(count, given.seed + count), count) for count in (3, 5)
    }
    for name, count in (("alanine", 3), ("double_well", 2)) if given.data else ():
        cases[name] = np.loadtxt(given.data / "trajectories" / f"{name}.txt.gz", int), count
    names = "`struc`", "`struc`, given K", "Leiden", "Infomap", "Clusters", "Time scale kept"
    header("ARI by frames with PCCA+", "Lag", *names)
    for name, (visits, count) in cases.items():
        space = load_space(visits := np.unique(visits, return_inverse=True)[1])
        state = np.argsort([int(label) for label in space.states])
        for lag in (1, 10):
            model = MaximumLikelihoodMSM(lagtime=lag).fit_fetch(visits)
            basin = np.full(len(space), DOOR)
            basin[model.count_model.state_symbols] = model.pcca(count).assignments
            ends = visits[:-lag].astype(np.int32), visits[lag:].astype(np.int32)
            counts = sparse.csr_array((np.ones(len(ends[0])), ends), shape=(len(space),) * 2)
            fit = fitted(space, given.seed, lag=lag)
            found = [
                fit.labels_[state],
                fitted(space, given.seed, lag=lag, n_clusters=count).labels_[state],
                *(np.array(peer(counts, given.seed)) for peer in (leiden, infomap)),
            ]
            scores = figures(ari(basin[visits], labels[visits]) for labels in found)
            kept = fit.timescales_[1] / fit.timescales_[0]
            row(name, lag, *scores, len(fit.populations_), f"{kept:.0%}")


def doubt(given):
    """Count the spaces that are told that they have no structure."""
    rng = np.random.default_rng(given.seed)
    sizes = np.geomspace(30, 2000, 20).astype(int).tolist()
    kinds = {
        "Random graphs, 30-2,000 states, degree 3-16": [
            nx.gnm_random_graph(size, int(size * rng.uniform(1.5, 8)), given.seed) for size in sizes
        ],
        "Open grids, sides 5-40": [nx.grid_2d_graph(*rng.integers(5, 41, 2)) for _ in range(20)],
        "Karate club, Les Misérables, Southern women": [
            nx.karate_club_graph(),
            nx.les_miserables_graph(),
            nx.davis_southern_women_graph(),
        ],
    }
    header("Spaces", "Told of no structure", "Median stability")
    for name, graphs in kinds.items():
        fits = [fitted(graph, given.seed) for graph in graphs]
        told = sum(not fit.has_structure_ for fit in fits)
        stable = np.median([fit.stability_[fit.level_] for fit in fits])
        row(name, f"{told} of {len(fits)}", f"{stable:.2f}")


def plans(given):
    """Score the rooms of real floor plans, as means of three seeds, and the levels of Hanoi."""
    header("Floor plan", "ARI", "Recall", "Precision")
    for name in PLANS if given.data else ():
        closed = load_space(given.data / "plans" / f"{name}_gt_segmentation.png")
        is_free = np.zeros(closed.shape, dtype=bool)
        is_free[tuple(closed.cells.T)] = True
        rooms = ndimage.label(is_free)[0] - 1
        for file in (name, f"{name}_furnitures"):
            space = load_space(given.data / "plans" / f"{file}.png")
            truth = rooms[tuple(space.cells.T)]
            scores = [room_scores(truth, ours(space, seed)) for seed in seeds(given, 3)]
            row(file, *figures(np.mean(scores, axis=0)))
    header("Hanoi, discs", "Clusters on each level", "Lowest ARI of a level")
    for discs in (3, 4, 5, 6):
        graph, scores = hanoi(discs), []
        levels, truth = fitted(graph, given.seed).levels_, nx.Graph(graph)
        for _ in range(discs - 1):  # the busiest edges of each part are the bridges of its thirds
            for part in list(nx.connected_components(truth)):
                load = nx.edge_betweenness_centrality(truth.subgraph(part).copy())
                truth.remove_edges_from(sorted(load, key=load.get)[-3:])
            parts = connected_components(nx.to_scipy_sparse_array(truth, list(graph)).toarray())[1]
            scores.append(max(ari(parts, labels) for labels in levels))
        row(discs, ", ".join(str(labels.max() + 1) for labels in levels), f"{min(scores):.2f}")


def room_scores(truth, labels):
    """Return the ARI, and the mean share of a room in one cluster and of a cluster in one room."""
    inside = truth != DOOR
    shared = sparse.coo_array((np.ones(inside.sum()), (truth[inside], labels[inside]))).toarray()
    shared = shared[shared.sum(axis=1) > SMALLEST_ROOM]
    sizable = shared[:, shared.sum(axis=0) > SMALLEST_ROOM]
    recall = np.mean(shared.max(axis=1) / shared.sum(axis=1))
    return ari(truth, labels), recall, np.mean(sizable.max(axis=0) / sizable.sum(axis=0))


def large(given):
    """Time the whole command on a million states, and the fit on 32room_000.map."""
    header("Space", "States", "What is timed", "ARI", "CPU s", "Leiden's CPU s", "Ratio", "Peak GB")
    plan = floor_plan(160, 160, (3, 9), given.seed)
    with tempfile.TemporaryDirectory() as scratch:
        file, out = Path(scratch, "rooms.txt"), Path(scratch, "out")
        file.write_text("\n".join(map("".join, np.where(plan == WALL, "#", "."))))
        # The commands come first, because a child's peak memory is at least this process's own.
        goal = timed_command("cluster", file, "--goal", "1,1", "--out", out)
        seconds, memory = timed_command("cluster", file, "--out", out)
        labels = np.loadtxt(
            out / "partition.csv", int, delimiter=",", skiprows=1, usecols=1, quotechar='"'
        )
    counts, truth = from_plan(plan)
    peer = timed(run_leiden, leiden_graph(counts), 0)[1]
    name, size = "25,600 rooms", f"{len(truth):,}"
    cells = f"{seconds:.0f}", f"{peer:.1f}", f"{seconds / peer:.1f}", f"{memory:.1f}"
    row(name, size, "the command", f"{ari(truth, labels):.3f}", *cells)
    row(name, size, "the command, `goal`", "", f"{goal[0]:.0f}", "", "", f"{goal[1]:.1f}")
    if given.data:
        space = load_space(given.data / "maps" / "32room_000.map")
        truth = np.where((space.cells % 32).all(axis=1), space.cells // 32 @ (100, 1), DOOR)
        ours(four_rooms(), 0)  # loads the compiled code
        labels, seconds = timed(GeCRP(random_state=given.seed).fit_predict, space)
        peer = timed(run_leiden, leiden_graph(space.adjacency()), 0)[1]
        cells = f"{seconds:.1f}", f"{peer:.1f}", f"{seconds / peer:.1f}", ""
        row("32room_000.map", f"{len(space):,}", "the fit", f"{ari(truth, labels):.3f}", *cells)


def growth(given):
    """Fit awkward shapes at two sizes."""
    shapes = {
        "Chain": nx.path_graph,
        "Star": lambda size: nx.star_graph(size - 1),
        "Scale-free": lambda size: nx.barabasi_albert_graph(size, 3, given.seed),
        "Directed cycle": lambda size: nx.cycle_graph(size, nx.DiGraph),
        "Many components": lambda size: nx.caveman_graph(size // 5, 5),
    }
    header("CPU seconds of a fit", "Model", "25,000 states", "250,000 states", "Ratio")
    for name, make in shapes.items():
        sizes = [
            load_space(nx.to_scipy_sparse_array(make(size))) for size in (500, 25_000, 250_000)
        ]
        for model, goals in (("struc", None), ("goal", [0])):
            _, small, big = (timed(GeCRP(model, goals=goals).fit, space)[1] for space in sizes)
            row(name, model, f"{small:.2f}", f"{big:.1f}", f"{big / small:.1f}")


def sweep(_):
    """Time a Gibbs sweep over a full kernel of 100 states."""
    kernel = p_kernel(structure_model(path_table(open_space(10)).log_weight).log_joint)
    run_chains(kernel, [0])
    compiled = timed(run_chains, kernel, range(25), 0.08, 50)[1] / (25 * 50)
    plain = timed(reference_chain, kernel, 0.08, 50, 0)[1] / 50
    header("Gibbs sweep, 100 states", "Plain NumPy", "Ratio")
    row(f"{compiled * 1e3:.2f} ms", f"{plain * 1e3:.0f} ms", f"{plain / compiled:.0f}")


def goal(_):
    """Fit `goal` on four-rooms with each state in turn as the goal."""
    graph = four_rooms()
    table, shares, correlations = path_table(graph), [], []
    for state in graph:
        labels = GeCRP(goals=[state]).fit(graph, table=table).labels_
        distance = nx.shortest_path_length(graph, state)
        shares.append(np.bincount(labels).max() / len(graph))
        correlations.append(spearmanr(labels, [distance[other] for other in graph]).statistic)
    header("`goal` on four-rooms, all 104 goals", "Median", "Worst")
    row("Share of states in the largest cluster", f"{np.median(shares):.2f}", f"{max(shares):.2f}")
    row(
        "Spearman correlation of cluster and distance",
        f"{np.median(correlations):.3f}",
        f"{min(correlations):.3f}",
    )


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    scored = quality, networks, trajectories, doubt, plans, markov_stability
    run_parts(__doc__, large, *scored, growth, sweep, goal)
