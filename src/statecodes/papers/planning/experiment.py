"""Every clustering and baseline on every task, in one space.

A trial draws a start and some goals, clusters the space for them, and poses the same queries to all
methods. Means and standard errors are over trials.
"""

import dataclasses
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import pairwise, permutations

import networkx as nx
import numpy as np
from scipy.sparse.csgraph import dijkstra

from statecodes.commands.routes.request import Request
from statecodes.errors import InputError
from statecodes.papers.planning import baselines
from statecodes.papers.planning.abstractions import Abstraction, Builder
from statecodes.papers.planning.results import (
    FLAT,
    MODEL_OF_TASK,
    Estimate,
    Key,
    Results,
    cost_measure,
)
from statecodes.papers.planning.ways import Scores, Way, choose_ways, ways_for
from statecodes.planning import measures
from statecodes.planning.routes import Hierarchy, Options, Planner, Route
from statecodes.seeds import derive_seed
from statecodes.spaces.space import Space

Query = tuple[int, list[int]]  # a start, and the goals


@dataclass(frozen=True)
class Design:
    """`chains` is for the clusterings that each trial builds anew; the others use the default."""

    trials: int
    queries: int
    goals: int
    walks: int
    chains: int
    described_paths: int


def run_experiment(space: Space, design: Design, seed: int, paths: str = "auto") -> Results:
    experiment = _Experiment(space, design, seed, paths)
    tried: dict[tuple[str, str], list[dict[Way, Scores]]] = defaultdict(list)
    for number in range(design.trials):
        for task, method, by_way in experiment.trial(number):
            tried[task, method].append(by_way)
    trials = {place: _chosen_scores(*place, rows) for place, rows in tried.items()}
    results = {}
    for (task, method), rows in trials.items():
        for measure, estimate in _summarise(task, rows, trials[task, FLAT]):
            results[Key(space.name, task, method, measure)] = Estimate(*estimate)
    for method, estimate in experiment.description_lengths():
        results[Key(space.name, "two_level", method, "description_bits")] = Estimate(*estimate)
    return results


def _chosen_scores(task: str, method: str, trials: Sequence[dict[Way, Scores]]) -> list[Scores]:
    rows = []
    for by_way, chosen in zip(trials, choose_ways(task, trials), strict=True):
        scores = dict(by_way[chosen])
        if len(by_way) > 1:
            scores |= {f"share_{way}": float(way == chosen) for way in by_way}
        if method == MODEL_OF_TASK[task] and task not in ("explore", "two_level"):
            scores["expanded_by_hops"] = by_way[Way(task, False)]["expanded"]
        rows.append(scores)
    return rows


def _summarise(
    task: str, trials: Sequence[Scores], flat_trials: Sequence[Scores]
) -> Iterator[tuple[str, tuple[float, float]]]:
    column = {name: np.array([scores[name] for scores in trials]) for name in trials[0]}
    for name, values in column.items():
        yield name, measures.mean_and_error(values)
    cost = column[cost_measure(task)]
    flat_cost = np.array([scores[cost_measure(task)] for scores in flat_trials])
    yield "speedup", measures.ratio_and_error(flat_cost, cost)
    for variant in ("with_build", "by_hops"):
        if (other_cost := column.get(f"expanded_{variant}")) is not None:
            yield f"speedup_{variant}", measures.ratio_and_error(flat_cost, other_cost)
    if "build_cost" in column and flat_cost.mean() > cost.mean():
        yield "break_even_queries", measures.ratio_and_error(column["build_cost"], flat_cost - cost)


class _Experiment:
    def __init__(self, space: Space, design: Design, seed: int, paths: str) -> None:
        self.successors = [space.successors(state).tolist() for state in range(len(space))]
        self.graph = nx.from_dict_of_lists(dict(enumerate(self.successors)))
        if space.directed or not nx.is_connected(self.graph) or len(space) < design.goals + 3:
            raise InputError(
                f"{space.name}: the planning experiment needs a connected space of two-way moves, "
                f"with at least {design.goals + 3} states."
            )
        self.cells = None if space.cells is None else space.cells.tolist()
        self.design = design
        self.seed = partial(derive_seed, seed, "planning", space.name)
        self.builder = build = Builder(self.graph, paths)
        self.planner = cache(self._planner)
        self.hierarchy = cache(lambda built: Hierarchy(self.successors, built.labels))
        self.two_level_cost = cache(lambda built: self.hierarchy(built).two_level_cost())
        moves = space.adjacency()
        self.moves_to = cache(lambda goal: dijkstra(moves, indices=goal))
        self.shared = {model: build.gecrp(model, self.seed(model)) for model in ("subg", "struc")}
        self.shared |= {
            "louvain": build.louvain(self.seed("louvain")),
            "spectral": build.spectral(self.shared["struc"].n_clusters, self.seed("spectral")),
            "betweenness": build.betweenness(self.seed("betweenness")),
            "eigenoptions": build.eigenoptions(self.seed("eigenoptions")),
        }
        self.described: dict[str, Abstraction] = {}

    def trial(self, number: int) -> Iterator[tuple[str, str, dict[Way, Scores]]]:
        """Yield the task, the method and its scores in each way that is open to it."""
        seed, build = partial(self.seed, "trial", number), self.builder
        start, *goals = self._draw(seed("states"), self.design.goals + 1)
        fit = partial(build.gecrp, n_chains=self.design.chains)
        abstractions = self.shared | {
            "goal": fit("goal", seed("goal"), goals=goals[:1]),
            "path": fit("path", seed("path"), start=start, goals=goals[:1]),
            "multig": fit("multig", seed("multig"), goals=goals),
        }
        for task, own in MODEL_OF_TASK.items():
            random = build.random(abstractions[own].n_clusters, seed(task, "random"))
            rivals = abstractions | {"random": random}
            if task == "explore":
                scored = self._explore(rivals, seed(task))
            else:
                if task in ("climb", "corridor"):
                    rivals["distance_table"] = build.distance_table(goals[0])
                if task == "two_level":
                    self.described = self.described or rivals
                scored = self._route(task, rivals, self._queries(task, start, goals, seed(task)))
            yield from ((task, method, by_way) for method, by_way in scored)

    def description_lengths(self) -> Iterator[tuple[str, tuple[float, float]]]:
        """Yield the bits a path of each of the first trial's hierarchies, averaged over paths."""
        n_states, count = len(self.graph), self.design.described_paths
        pairs: list[Sequence[int]]
        if n_states * (n_states - 1) <= count:
            pairs = list(permutations(range(n_states), 2))
        else:
            pairs = [self._draw(self.seed("described", number), 2) for number in range(count)]
        paths = measures.consistent_shortest_paths(self.graph, pairs, self.seed("ties"))
        regions = {name: self.hierarchy(built).region for name, built in self.described.items()}
        for method, region in ({FLAT: [0] * n_states} | regions).items():
            bits = measures.description_lengths(self.graph, region, paths)
            yield method, measures.mean_and_error(bits)

    def _draw(self, seed: int, count: int) -> list[int]:
        return np.random.default_rng(seed).choice(len(self.graph), count, replace=False).tolist()

    def _queries(self, task: str, start: int, goals: list[int], seed: int) -> list[Query]:
        if task == "corridor":
            return [(start, goals[:1])]
        rng, count = np.random.default_rng(seed), self.design.queries
        if task == "two_level":
            pairs = (self._draw(derive_seed(seed, number), 2) for number in range(count))
            return [(origin, [goal]) for origin, goal in pairs]
        goals = goals if task == "tour" else goals[:1]
        others = [state for state in self.graph if state not in goals]
        return [(origin, goals) for origin in rng.choice(others, count).tolist()]

    def _planner(self, abstraction: Abstraction, by_value: bool) -> Planner:
        values = abstraction.log_probability if by_value else None
        # Without its cells, so that any saving is the clusters' and not that of A*'s guide.
        space = dataclasses.replace(self.builder.space, cells=None)
        return Planner(space, abstraction.labels, values)

    def _route(
        self, task: str, rivals: dict[str, Abstraction], queries: list[Query]
    ) -> Iterator[tuple[str, dict[Way, Scores]]]:
        shortest = [self._shortest(*query) for query in queries]

        def score(plan: Callable[[int, list[int]], Route]) -> Scores:
            routes = [plan(*query) for query in queries]
            return {
                "expanded": sum(route.expanded for route in routes) / len(routes),
                "length_ratio": float(np.mean(np.divide([r.length for r in routes], shortest))),
            }

        def with_clusters(abstraction: Abstraction, way: Way) -> Scores:
            scores = score(partial(_ask, self.planner(abstraction, way.by_values), way.planner))
            built = self._built(abstraction, 1)
            if way.planner == "two_level":
                built["build_cost"] += self.two_level_cost(abstraction)
            charged = scores["expanded"] + built["build_cost"] / abstraction.n_served
            return scores | built | {"expanded_with_build": charged}

        only = Way(task, False)
        yield FLAT, {only: score(partial(baselines.breadth_first, self.successors))}
        if self.cells is not None:
            yield "a_star", {only: score(partial(baselines.a_star, self.graph, self.cells))}
        for method, abstraction in rivals.items():
            ways = _ways(task, method, abstraction)
            yield method, {way: with_clusters(abstraction, way) for way in ways}

    def _shortest(self, start: int, goals: list[int]) -> float:
        """Return the fewest moves that visit every goal, in the best order."""
        orders = (pairwise((start, *order)) for order in permutations(goals))
        return min(sum(self.moves_to(goal)[state] for state, goal in legs) for legs in orders)

    def _explore(
        self, rivals: dict[str, Abstraction], seed: int
    ) -> Iterator[tuple[str, dict[Way, Scores]]]:
        seeds = [derive_seed(seed, walk) for walk in range(self.design.walks)]
        states = np.random.default_rng(seed).integers(len(self.graph), size=len(seeds)).tolist()

        @cache
        def score(*subgoals: int) -> Scores:
            options = Options(self.successors, subgoals)
            return {
                "cover_time": float(np.mean(list(map(options.cover_time, states, seeds)))),
                "sweeps": float(np.mean(list(map(options.sweeps, states)))),
                "subgoals": len(subgoals),
            }

        def with_clusters(abstraction: Abstraction, way: Way) -> Scores:
            planner = self.planner(abstraction, way.by_values)
            named = abstraction.subgoals if way.by_values else None
            subgoals = named or planner.subgoals(self.builder.n_subgoals)
            return score(*subgoals) | self._built(abstraction, 1 + len(subgoals))

        yield FLAT, {Way("explore", False): score()}
        for method, abstraction in rivals.items():
            ways = _ways("explore", method, abstraction)
            yield method, {way: with_clusters(abstraction, way) for way in ways}

    def _built(self, abstraction: Abstraction, n_passes: int) -> Scores:
        """The cost in expansions, with the planner's own passes over the space."""
        mean_degree = self.builder.n_moves / self.builder.n_states
        return {
            "clusters": abstraction.n_clusters,
            "build_cost": abstraction.work / mean_degree + n_passes * self.builder.n_states,
        }


def _ways(task: str, method: str, abstraction: Abstraction) -> list[Way]:
    if method == "distance_table":
        return [Way("climb", True)]
    has_values = abstraction.log_probability is not None or abstraction.subgoals is not None
    return ways_for(task, has_values, abstraction.knows_goal)


def _ask(planner: Planner, name: str, start: int, goals: list[int]) -> Route:
    return Request(name, start, goals).answer(planner)
