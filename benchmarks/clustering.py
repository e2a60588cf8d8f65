"""The quality and speed of geCRP's defaults beside Leiden, Infomap and PyGenStability.

    uv pip install --group benchmarks
    python benchmarks/clustering.py [PART ...] [--data FOLDER]

FOLDER holds maps/32room_000.map from the MovingAI benchmarks, and Newman's graphs/football.gml and
graphs/polbooks.gml. Without it, their rows are left out. The defaults were chosen on seeds below
100, and these runs begin at 1000.
"""

import contextlib
import io
import random
import sys
import tempfile
import warnings
from pathlib import Path

import igraph
import networkx as nx
import numpy as np
from families import WALL, families, floor_plan, from_plan
from infomap import Infomap
from markdown import header, row, run_parts, timed, timed_command
from scipy import sparse
from scipy.stats import spearmanr
from sklearn.metrics import adjusted_rand_score

from statecodes import GeCRP, path_table
from statecodes.clustering.gibbs.chains import run_chains
from statecodes.clustering.kernels import p_kernel
from statecodes.clustering.models import structure_model
from statecodes.spaces.generators import four_rooms, open_space
from statecodes.spaces.readers import load_space
from statecodes.spaces.space import DOOR

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from gibbs_reference import reference_chain

MOST_FOR_STABILITY = 700  # states; it takes a dense matrix exponential at each scale


def ari(truth, labels):
    return adjusted_rand_score(truth[truth != DOOR], np.asarray(labels)[truth != DOOR])


def ours(counts, seed):
    return GeCRP(random_state=seed).fit(counts).labels_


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


def quality(given, methods=(ours, leiden, infomap, stability)):
    """Score five seeds of each family, doors left out. Every method gets the same counts."""
    names = ["`struc`", "Leiden", "Infomap", "PyGenStability"][: len(methods)]
    header("Median ARI (lowest)", "States", *names)
    for name, make in families(given.data).items():
        scores = []
        for seed in range(given.seed, given.seed + 5):
            counts, truth = make(seed)
            found = (method(counts, seed) for method in methods)
            scores.append([np.nan if each is None else ari(truth, each) for each in found])
        cells = [each[~np.isnan(each)] for each in np.transpose(scores)]
        cells = [f"{np.median(each):.2f} ({each.min():.2f})" if len(each) else "" for each in cells]
        row(name, f"{len(truth):,}", *cells)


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
    figures = f"{seconds:.0f}", f"{peer:.1f}", f"{seconds / peer:.1f}", f"{memory:.1f}"
    row(name, size, "the command", f"{ari(truth, labels):.3f}", *figures)
    row(name, size, "the command, `goal`", "", f"{goal[0]:.0f}", "", "", f"{goal[1]:.1f}")
    if given.data:
        space = load_space(given.data / "maps" / "32room_000.map")
        truth = np.where((space.cells % 32).all(axis=1), space.cells // 32 @ (100, 1), DOOR)
        ours(four_rooms(), 0)  # loads the compiled code
        labels, seconds = timed(ours, space, given.seed)
        peer = timed(run_leiden, leiden_graph(space.adjacency()), 0)[1]
        figures = f"{seconds:.1f}", f"{peer:.1f}", f"{seconds / peer:.1f}", ""
        row("32room_000.map", f"{len(space):,}", "the fit", f"{ari(truth, labels):.3f}", *figures)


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
    run_parts(__doc__, large, quality, growth, sweep, goal)
