"""The cheapest route through any number of goals. Up to 12, nothing has to be compiled."""

from collections.abc import Hashable, Iterable
from dataclasses import replace
from itertools import combinations

import numpy as np
from scipy.sparse.csgraph import dijkstra

from statecodes.base import Progress, silent
from statecodes.errors import InputError
from statecodes.notes import Note
from statecodes.planning.routes.route_graph import RouteGraph
from statecodes.planning.routes.search import Route

MOST_EXACT_GOALS = 12
MOST_GOALS = 1_000
HEURISTIC_ORDER = "heuristic_order"


def cheapest_tour(
    graph: RouteGraph, start: Hashable, goals: Iterable[Hashable], progress: Progress = silent
) -> Route:
    """Search from the start and from each goal, order the goals, and join the legs."""
    origin, targets = graph.ends(start, goals)
    stops = np.array([origin, *(goal for goal in targets if goal != origin)])
    n_goals = len(stops) - 1
    if n_goals > MOST_GOALS:
        raise InputError(
            f"{n_goals:,} goals cannot be put in order: the limit is {MOST_GOALS:,}. The planner "
            "`tour` takes any number."
        )
    if not n_goals:
        return graph.route([origin], 0)
    exact, matrix = n_goals <= MOST_EXACT_GOALS, graph.moves.matrix()
    # Only the last leg may end the episode, so it has costs of its own.
    legs, last_legs = np.full((2, len(stops), len(stops)), np.inf)
    trees, expanded = {}, 0
    for stop in range(len(stops) if n_goals > 1 else 1):
        progress("Searching", stop, len(stops))
        costs, parents = dijkstra(matrix, indices=stops[stop], return_predecessors=True)
        legs[stop], last_legs[stop] = costs[stops], costs[graph.finish[stops]]
        expanded += int(np.isfinite(costs).sum())
        if exact:  # more would take too much memory, and are searched again
            trees[stop] = parents
        if not stop and len(lost := np.flatnonzero(np.isinf(last_legs[0]))):
            raise graph.no_route(origin, stops[lost[0]])

    if exact:
        order = best_order(legs, last_legs)
    else:
        from statecodes.planning.routes.local_search import good_order

        order = good_order(legs, last_legs)
    if not order:
        raise _obstacle(graph, stops, legs, last_legs)

    nodes = [origin]
    for stop, following in zip([0, *order], order, strict=False):
        end = int(graph.finish[stops[following]] if following == order[-1] else stops[following])
        parents = trees.get(stop)
        if parents is None:
            limit = (last_legs if following == order[-1] else legs)[stop, following] * (1 + 1e-9)
            costs, parents = dijkstra(
                matrix, indices=stops[stop], return_predecessors=True, limit=limit
            )
            expanded += int(np.isfinite(costs).sum())
        leg = [end]
        while leg[-1] != stops[stop]:
            leg.append(int(parents[leg[-1]]))
        nodes += leg[-2::-1]
    # An order may list a goal after the route has already passed it.
    states, first_visit = np.unique(graph.state[nodes], return_index=True)
    route = graph.route(nodes[: first_visit[np.isin(states, stops)].max() + 1], expanded)
    if exact:
        return route
    said = (
        f"The order of the {n_goals:,} goals comes from a heuristic, and a cheaper one may exist. "
        f"It is exact for up to {MOST_EXACT_GOALS} goals."
    )
    return replace(route, warnings=(*route.warnings, Note(HEURISTIC_ORDER, said)))


def best_order(legs: np.ndarray, last_legs: np.ndarray) -> list[int]:
    """Return the cheapest order of stops 1, 2, ... after stop 0, or nothing if none is possible.

    This is the dynamic programme of Held and Karp (1962), over sets of stops as bits.
    """
    n_goals = len(legs) - 1
    sets = np.arange(1 << n_goals)
    holds = (sets[:, None] >> np.arange(n_goals)) & 1 == 1
    cost = np.full((len(sets), len(legs)), np.inf)  # of visiting a set, and ending at a stop
    before = np.zeros(cost.shape, int)
    cost[0, 0] = 0
    for size in range(1, n_goals + 1):
        layer = sets[holds.sum(axis=1) == size]
        for goal in range(n_goals):
            reached = layer[holds[layer, goal]]
            ways = (
                cost[reached ^ (1 << goal)] + (legs if size < n_goals else last_legs)[:, goal + 1]
            )
            cost[reached, goal + 1], before[reached, goal + 1] = ways.min(1), ways.argmin(1)
    left, stop, order = int(sets[-1]), int(cost[-1].argmin()), []
    while stop:
        order.append(stop)
        left, stop = left ^ (1 << stop - 1), int(before[left, stop])
    return order[::-1]


def _obstacle(
    graph: RouteGraph, stops: np.ndarray, legs: np.ndarray, last_legs: np.ndarray
) -> InputError:
    """Name two goals that no route visits both of, best those that have no way between them."""
    pairs = (
        (one, other)
        for costs in (last_legs, legs)
        for one, other in combinations(range(1, len(stops)), 2)
        if np.isinf(costs[one, other]) and np.isinf(costs[other, one])
    )
    if pair := next(pairs, None):
        return graph.no_route(stops[pair[0]], stops[pair[1]], both=True)
    # Otherwise some goal is reached only as the episode ends, and it cannot come last.
    return graph.no_route(stops[0], stops[np.isinf(legs[0]).argmax()])
