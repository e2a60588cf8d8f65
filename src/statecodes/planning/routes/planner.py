"""The cheapest routes, and the paper's five planners over any partition of any space."""

import warnings
from collections.abc import Callable, Hashable, Iterable
from functools import cached_property
from itertools import groupby, pairwise
from math import isqrt
from typing import Any

import numpy as np

from statecodes.errors import InputError
from statecodes.planning.routes.cheapest import Guide, Searcher
from statecodes.planning.routes.gates import Gates
from statecodes.planning.routes.hierarchy import Hierarchy
from statecodes.planning.routes.reachability import Reachability
from statecodes.planning.routes.route_graph import RouteGraph
from statecodes.planning.routes.search import (
    Route,
    RouteWarning,
    best_first,
    distances,
    reversed_adjacency,
)
from statecodes.planning.routes.tours import cheapest_tour
from statecodes.planning.sources import PerState, listed, numbered, space_from
from statecodes.seeds import RandomState, derive_seed, master_seed


class Planner:
    """Plans routes in a space: the cheapest, or by the paper's planners over a partition.

    Every planner returns a legal `Route` whenever one exists, whatever the partition, and raises
    `NoRouteError` otherwise. Those of `shortest` and `shortest_tour` are the cheapest, and the
    others need not be. Only a route's last move may end the episode. Where its actions may fail, it
    comes with a warning. Threads may share a `Planner`, and an interrupted query does it no harm.

    Parameters
    ----------
    graph
        A networkx graph, directed or not, or anything else that `read_space` takes.
    clusters
        Each state's cluster, as a mapping or as a sequence in the graph's order. An array of nested
        levels x states, such as `GeCRP.levels_`, lets `two_level` use them all. If left out, all
        states are in one cluster.
    log_probability
        Each state's log value, in the same form. It ranks the clusters by mean value (Section 2.3
        of the paper). Give it where the values were computed for the task: `goal` or `multig` to
        climb, `path` for a corridor, `subg` to explore. Without it, clusters are ranked for each
        query by the hops that separate them from the goal.
    radius
        On a map, how far every route keeps from the walls. It is in metres on a ROS map, and in
        cells on any other.

    References
    ----------
    Maisto, Donnarumma and Pezzulo, "Nonparametric Problem-Space Clustering", Entropy 18(2):61,
    2016, Section 2.3, for the ranking of clusters. The paper describes no planner.

    Examples
    --------
    >>> import networkx as nx
    >>> Planner(nx.path_graph("abcd")).shortest_tour("b", ["d", "a"]).states
    ['b', 'a', 'b', 'c', 'd']
    >>> planner = Planner(nx.path_graph("abcd"), {"a": 0, "b": 0, "c": 1, "d": 1})
    >>> planner.two_level("a", "d").states
    ['a', 'b', 'c', 'd']
    """

    def __init__(
        self,
        graph: Any,
        clusters: PerState | None = None,
        log_probability: PerState | None = None,
        *,
        radius: float = 0,
    ) -> None:
        self._space = space = space_from(graph)
        self._route_graph = route_graph = RouteGraph(space, radius)
        if clusters is None:
            clusters = np.zeros(len(space), int)
        has_levels = isinstance(clusters, np.ndarray) and clusters.ndim == 2
        self._levels = [
            numbered(listed(space, labels, "clusters"))[0][route_graph.state]
            for labels in (clusters if has_levels else [clusters])
        ]
        self._log_values = None
        if log_probability is not None:
            values = np.array(listed(space, log_probability, "log_probability"), dtype=float)
            if not (values < np.inf).all():
                raise InputError("log_probability must hold numbers or -inf, and no NaN or +inf.")
            self._log_values = values[route_graph.state]

    @cached_property
    def _reach(self) -> Reachability:
        return Reachability(self._route_graph.moves)

    @cached_property
    def _hierarchy(self) -> Hierarchy:
        return Hierarchy(self._route_graph.successors, self._levels[0].tolist(), self._log_values)

    @cached_property
    def _guide(self) -> Guide | None:
        cells = self._space.cells
        return (
            None
            if cells is None
            else Guide.of(self._route_graph.moves, cells[self._route_graph.state])
        )

    @cached_property
    def _gates(self) -> Gates:
        return Gates(self._route_graph.moves, self._levels, self._guide)

    @cached_property
    def _all_gates(self) -> Gates:
        return Gates(self._route_graph.moves, self._levels, self._guide, exact=True)

    @cached_property
    def _searcher(self) -> Searcher:
        return Searcher(self._route_graph.moves, self._guide)

    def shortest(self, start: Hashable, goal: Hashable) -> Route:
        """Find the cheapest route without the clusters: by A* on a map, and else by Dijkstra."""
        return self._named(self._cheapest(self._searcher, start, goal))

    def shortest_tour(self, start: Hashable, goals: Iterable[Hashable]) -> Route:
        """Find the cheapest route that visits every goal, without the clusters.

        Past 12 goals, the order comes from a heuristic, and a warning says so.
        """
        return _warned(cheapest_tour(self._route_graph, start, goals), stacklevel=3)

    def two_level(self, start: Hashable, goal: Hashable, *, exact: bool = False) -> Route:
        """Plan over the gates between regions, on every level given, and fill in from tables.

        The route is the cheapest where borders are narrow, and nearly so where they are wide.
        With `exact` it is always the cheapest, and wide borders cost more search.
        """
        return self._named(self._cheapest(self._all_gates if exact else self._gates, start, goal))

    def _cheapest(self, search: Gates | Searcher, start: Hashable, goal: Hashable) -> Route:
        origin, [[target]] = self._stages(start, [goal])
        toward = self._guide.places[target] if self._guide else None
        found = search.cheapest({origin: 0}, {target: 0}, toward)
        return Route(found.nodes, found.expanded)

    def climb(self, start: Hashable, goal: Hashable) -> Route:
        """Always go on from the best-ranked cluster met so far, and back up from dead ends."""
        return self.tour(start, [goal])

    def corridor(self, start: Hashable, goal: Hashable) -> Route:
        """Search breadth-first in the best-ranked clusters, and admit more only when stuck.

        Without values, a cluster's rank is the hops that a detour through it adds.
        """
        origin, [[target]] = self._stages(start, [goal])
        hierarchy, cluster = self._hierarchy, self._hierarchy.cluster
        rank, expanded = list(range(hierarchy.n_clusters)), 0
        if hierarchy.log_values is None:
            behind, n_behind = hierarchy.hops([origin], until=target, backward=False)
            ahead, n_ahead = hierarchy.hops([target], until=origin, backward=True)
            beyond = ahead[cluster[origin]] + 1
            rank = [behind.get(c, beyond) + ahead.get(c, beyond) for c in rank]
            expanded = n_behind + n_ahead
        route = best_first(
            hierarchy.successors,
            origin,
            {target},
            lambda state, level: max(level, rank[cluster[state]]),
            start_priority=rank[cluster[target]],
        )
        return self._named(self._cheapened(route, [target]), expanded)

    def tour(self, start: Hashable, goals: Iterable[Hashable]) -> Route:
        """Visit every goal, each time climbing to one that is left and that strands no other.

        The values guide the first leg. After it they point back, so hops take over.
        """
        origin, stages = self._stages(start, goals)
        route = Route([origin], 0)
        for stage in stages:
            route = _visit(route, stage, lambda *leg: self._cheapened(self._climb(*leg), leg[1]))
        return self._named(route)

    def explore(
        self,
        start: Hashable,
        goals: Iterable[Hashable] | None = None,
        *,
        n_subgoals: int | None = None,
        max_moves: int = 1_000_000,
        random_state: RandomState = 0,
    ) -> Route:
        """Walk at random, with options between sub-goals, until every goal has been passed.

        The default goals are all the states from which the walk could also return. It never makes
        a move that strands a goal. After `max_moves` it searches for the goals that are left, and
        only that counts as expansion. `n_subgoals` defaults to √(the number of states).
        """
        from statecodes.planning.routes.exploration import Options

        if max_moves < 0 or (n_subgoals or 0) < 0:
            raise InputError("max_moves and n_subgoals cannot be negative.")
        if goals is None:
            home = self._reach.component[self._space.index(start)]
            goals = [
                s
                for s, c in zip(self._space.states, self._reach.component, strict=False)
                if c == home
            ]
        origin, stages = self._stages(start, goals)
        successors = self._hierarchy.successors
        options = Options(successors, list(map(self._space.index, self.subgoals(n_subgoals))))
        predecessors = reversed_adjacency(successors)
        route, master = Route([origin], 0), master_seed(random_state)
        for number, stage in enumerate(stages):
            trail = options.walk(
                route.states[-1],
                set(stage).difference(route.states),
                distances(predecessors, stage),
                derive_seed(master, "explore", number),
                max(max_moves - route.length, 0),
            )
            route = _visit(route.then(Route(trail.tolist(), 0)), stage, self._nearest)
        return self._named(route)

    def subgoals(self, count: int | None = None) -> list[Any]:
        """Return the sub-goals of `explore`: the top clusters' states or, without values, doors."""
        count = isqrt(len(self._space)) if count is None else count
        nodes = self._hierarchy.subgoals(count + len(self._route_graph.state) - len(self._space))
        return [self._space.states[node] for node in nodes if node < len(self._space)][:count]

    def _nearest(self, passed: list[int], targets: set[int]) -> Route:
        return best_first(self._hierarchy.successors, passed[-1], targets, lambda *_: 0)

    def _climb(self, passed: list[int], targets: set[int]) -> Route:
        hierarchy, cluster, origin = self._hierarchy, self._hierarchy.cluster, passed[-1]
        if hierarchy.log_values is not None and len(passed) == 1:
            return best_first(hierarchy.successors, origin, targets, lambda s, _: cluster[s])
        hops, expanded = hierarchy.hops(targets, until=origin, backward=True)
        beyond = hops[cluster[origin]] + 1
        leg = best_first(
            hierarchy.successors, origin, targets, lambda s, _: hops.get(cluster[s], beyond)
        )
        return Route(leg.states, leg.expanded + expanded)

    def _cheapened(self, leg: Route, targets: Iterable[int]) -> Route:
        """Where moves differ in cost, take the cheapest route in and beside a leg's clusters."""
        if not self._route_graph.has_costs:
            return leg
        hierarchy = self._hierarchy
        passed = {hierarchy.cluster[state] for state in leg.states}
        allowed = np.zeros(hierarchy.n_clusters, dtype=bool)
        allowed[list(passed.union(*(hierarchy.cluster_successors[c] for c in passed)))] = True
        within = np.array(hierarchy.cluster), allowed
        found = self._searcher.cheapest(
            {leg.states[0]: 0}, dict.fromkeys(targets, 0), within=within
        )
        return Route(found.nodes, leg.expanded + found.expanded)

    def _stages(self, start: Hashable, goals: Iterable[Hashable]) -> tuple[int, list[list[int]]]:
        """Group the goals that reach each other, in the only order in which they can be visited."""
        reach, route_graph = self._reach, self._route_graph
        origin, targets = route_graph.ends(start, goals)
        # Only the last move may end the episode, so among several goals that is the last resort.
        targets = [
            goal
            if goal == origin
            or route_graph.finish[goal] == goal
            or (targets[1:] and reach.leads(origin, goal))
            else int(route_graph.finish[goal])
            for goal in targets
        ]
        targets.sort(key=reach.component.__getitem__)
        stages = [list(stage) for _, stage in groupby(targets, reach.component.__getitem__)]
        firsts = [stage[0] for stage in stages]
        for source, target in [*((origin, first) for first in firsts), *pairwise(firsts)]:
            if not reach.leads(source, target):
                raise route_graph.no_route(source, target, both=source != origin)
        return origin, stages

    def _named(self, route: Route, more_expanded: int = 0) -> Route:
        named = self._route_graph.route(route.states, route.expanded + more_expanded)
        return _warned(named, stacklevel=4)


def _warned(route: Route, stacklevel: int) -> Route:
    for note in route.warnings:
        warnings.warn(note, RouteWarning, stacklevel=stacklevel)
    return route


def _visit(
    route: Route, targets: list[int], next_leg: Callable[[list[int], set[int]], Route]
) -> Route:
    """Extend a route to each target that it has not passed. A leg ends at the first one met."""
    states, expanded = list(route.states), route.expanded
    remaining = set(targets).difference(states)
    while remaining:
        leg = next_leg(states, remaining)
        states += leg.states[1:]
        expanded += leg.expanded
        remaining.difference_update(leg.states)
    return Route(states, expanded)
