"""Routes and options, as Markdown tables.

    uv pip install --group benchmarks
    python benchmarks/planning.py [PART ...] [--data FOLDER]

FOLDER holds maps/ with MovingAI maps and their .scen files, and graphs/chicago_roads.csv.gz, the
from, to and km of Transportation Networks' chicago-regional. The defaults were chosen on seeds
below 100, and these runs begin at 1000.
"""

import json
import random
import re
import resource
import subprocess
import sys
import tempfile
import warnings
from itertools import pairwise, permutations
from pathlib import Path

import igraph
import numpy as np
import pandas as pd
from families import from_plan
from markdown import header, row, run_parts, timed_command
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from statecodes import GeCRP, Planner, find_options
from statecodes.planning.routes.local_search import good_order
from statecodes.planning.routes.tours import best_order
from statecodes.spaces.building import build_space
from statecodes.spaces.generators import four_rooms, room_map
from statecodes.spaces.readers import load_space

TUTORIAL = Path(__file__).parents[1] / "docs/tutorials/options.md"

# What any program must do for a route: read the file, search once, and draw.
BARE_ROUTE = """
import sys
from scipy.sparse.csgraph import dijkstra
from statecodes import load_space
from statecodes.plots.route import draw_route
file, picture, start, goal = sys.argv[1:]
space = load_space(file, directed=True, cost="km")
matrix = space.adjacency()
matrix.data = space.costs
parents = dijkstra(matrix, indices=space.index(start), return_predecessors=True)[1]
route = [space.index(goal)]
while parents[route[-1]] >= 0:
    route.append(parents[route[-1]])
states = [space.states[state] for state in route[::-1]]
draw_route(picture, space, None, states, goals=[goal], subgoals=[], ordered=False, title=file)
"""


def roads(given):
    """Plan on Chicago's roads, beside igraph's distances with every order of the goals tried."""
    if not given.data:
        return
    file = given.data / "graphs" / "chicago_roads.csv.gz"
    table = pd.read_csv(file, dtype={"from": str, "to": str})
    peer = igraph.Graph.DataFrame(table, use_vids=False)
    km = table.groupby(["from", "to"]).km.min().to_dict()
    places = peer.connected_components().giant().vs["name"]
    space = load_space(file, directed=True, cost="km")
    planner = Planner(space, GeCRP().fit(space).levels_)

    def excess(states, start, *goals):
        assert states[0] == start and set(goals) <= set(states)
        legs = np.array(peer.distances([start, *goals], [start, *goals], "km"))
        orders = permutations(range(1, len(goals) + 1))
        least = min(sum(legs[leg] for leg in pairwise((0, *order))) for order in orders)
        return sum(km[move] for move in pairwise(states)) / least - 1

    header(
        "Goals", "Tasks", "Least cost", "Mean excess of the paper's planner",
        "Command, CPU s", "Reading, searching and drawing, CPU s", "Worst ratio",
    )  # fmt: skip
    for n_goals, n_tasks in ((1, 100), (5, 20)):
        ours, papers, seconds = [], [], []
        for seed in range(given.seed, given.seed + 5):
            rng = np.random.default_rng(seed)
            for task in range(n_tasks):
                start, *goals = rng.choice(places, n_goals + 1, replace=False).tolist()
                states = planner.shortest_tour(start, goals).states
                if not task:
                    states, *spent = route_by_command(file, start, goals)
                    seconds.append(spent)
                ours.append(excess(states, start, *goals))
                paper = (
                    planner.tour(start, goals) if goals[1:] else planner.two_level(start, *goals)
                )
                papers.append(excess(paper.states, start, *goals))
        command, bare = np.transpose(seconds)
        times = (f"{x:.2f}" for x in (command.mean(), bare.mean(), max(command / bare)))
        row(n_goals, len(ours), np.sum(np.abs(ours) < 1e-9), f"{np.mean(papers):.1%}", *times)


def route_by_command(file, start, goals):
    """Return the command's route, its CPU seconds, and those of `BARE_ROUTE` to the first goal."""
    with tempfile.TemporaryDirectory() as out:
        flags = "--directed", "--cost", "km", "--start", start, "--goal", *goals, "--out", out
        seconds = timed_command("plan", file, *flags)[0]
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        bare = [sys.executable, "-c", BARE_ROUTE, file, Path(out, "bare.png"), start, goals[0]]
        subprocess.run(bare, check=True)
        spent = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
        return pd.read_csv(Path(out, "route.csv"), dtype=str).state.tolist(), seconds, spent


def orders(given):
    """Order 16 goals by the heuristic and exactly, on hills where climbing costs more."""
    excess = []
    for seed in range(given.seed, given.seed + 20):
        x, y, height = np.random.default_rng(seed).random((3, 17, 1))
        legs = np.hypot(x - x.T, y - y.T) + (height.T - height).clip(0)
        good, best = (
            sum(legs[leg] for leg in pairwise([0, *find(legs, legs)]))
            for find in (good_order, best_order)
        )
        excess.append(good / best - 1)
    header("Tours of 16 goals", "In the best order", "Worst excess")
    row(len(excess), np.sum(np.less(excess, 1e-9)), f"{max(excess):.1%}")


def queries(given):
    """Run `statecodes plan` on each .scen file, by default and with two_level."""
    header(
        "Map", "Queries", "With the file's length", "Clustered", "CPU s",
        "`two_level`: mean cost over the least (worst)", "Expanded", "By A*", "CPU s with A*",
    )  # fmt: skip
    parts = {
        "shortest": "{queries:,}|{flat_matches_file:,}|{clustered}",
        "two_level": "{mean_cost_ratio:.4f} ({worst_cost_ratio:.3f})|{mean_expanded:,.0f}"
        "|{mean_flat_expanded:,.0f}",
    }
    for file in sorted((given.data / "maps").glob("*.scen")) if given.data else ():
        cells = []
        for planner, text in parts.items():
            with tempfile.TemporaryDirectory() as out:
                seconds = timed_command("plan", file, "--planner", planner, "--out", out)[0]
                facts = json.loads(Path(out, "summary.json").read_text())
            facts["clustered"] = "yes" if facts["clustered"] else "no"
            cells += [*text.format(**facts).split("|"), f"{seconds:.0f}"]
        row(file.stem, *cells)


def terrain(given):
    """Plan across open ground whose cells cost 1 or 9 to enter, against SciPy's Dijkstra."""
    header("Share of cells that cost 9", "Mean cost over the least (worst), 5 maps of 100×100")
    for share in (0.2, 0.5, 0.8):
        ratios = []
        for seed in range(given.seed, given.seed + 5):
            rng, moves = np.random.default_rng(seed), from_plan(np.zeros((100, 100)))[0].tocoo()
            cost = np.where(rng.random(10_000) < share, 9.0, 1.0)[moves.col]
            space = build_space(range(10_000), *moves.coords, cost=cost)
            planner = Planner(space, GeCRP().fit(space).labels_)
            for start, goal in (rng.choice(10_000, 2, replace=False).tolist() for _ in range(60)):
                least = dijkstra(csr_array((cost, moves.coords)), indices=start)[goal]
                ratios.append(planner.two_level(start, goal).cost / least)
        row(share, f"{np.mean(ratios):.3f} ({max(ratios):.2f})")


def options(given):
    """Run the tutorial's learner with every state the goal in turn, with and without options."""
    names = {}
    example = re.search(r"```python\n(.*?)\ngraph = ", TUTORIAL.read_text("utf-8"), re.DOTALL)
    exec(example[1], names)
    methods = "no options", "geCRP's options", "geCRP's exits alone", "Leiden's options"
    maps = {"Four rooms": lambda _: four_rooms(), "Nine rooms": lambda seed: room_map(3, 3, seed)}
    header("Mean steps in episodes 1-30", *methods, "geCRP's over none (worst seed)")
    for name, make in maps.items():
        seeds = range(given.seed, given.seed + 5)
        steps = np.mean([learning_curves(names["learn"], make(s), s) for s in seeds], axis=2)
        means, worst = steps.mean(axis=0), max(steps[:, 1] / steps[:, 0])
        row(name, *(f"{x:,.0f}" for x in means), f"{means[1] / means[0]:.2f} ({worst:.2f})")


def learning_curves(learn, graph, seed):
    """Return each method's mean steps in each of 30 episodes."""
    random.seed(seed)
    leiden = igraph.Graph.from_networkx(graph).community_leiden("modularity").membership
    labels = GeCRP(random_state=seed).fit(graph).labels_
    found = find_options(graph, labels), find_options(graph, labels, n_inside=0)
    return [
        np.mean([learn(graph, offered, goal, 1000 * seed + goal, 30) for goal in graph], axis=0)
        for offered in ([], *found, find_options(graph, leiden))
    ]


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    run_parts(__doc__, roads, orders, queries, terrain, options)
