"""Cheapest routes over arrays, by Dijkstra's search or A*, compiled."""

from collections.abc import Mapping
from heapq import heappop, heappush
from math import frexp, inf, ldexp
from typing import NamedTuple

import numpy as np

from statecodes.compiling import compiled
from statecodes.planning.routes.moves import Moves


class Found(NamedTuple):
    """The nodes of a route, none if there is no route, and how many nodes were expanded."""

    nodes: list[int]
    cost: float
    expanded: int


class Guide(NamedTuple):
    """A lower bound on the cost between two cells of a map: what it would be without walls."""

    places: np.ndarray  # each node's cell, times the least cost of a unit of distance
    diagonal: float  # what a diagonal step adds to a straight one

    @classmethod
    def of(cls, moves: Moves, cells: np.ndarray) -> "Guide":
        spans = np.sort(np.abs(cells[moves.origins()] - cells[moves.indices]), axis=1)
        diagonal = 2**0.5 - 1 if spans[:, 0].any() else 1.0
        lengths = spans @ (diagonal, 1)
        rates = moves.costs[lengths > 0] / lengths[lengths > 0]
        return cls(cells * (rates.min() if len(rates) else 0.0), diagonal)


class Searcher:
    """Searches one graph again and again, each time touching only the nodes that it meets.

    A search borrows its working arrays, and gives them back only once they are clean again. So
    threads never share any, and an interrupted search leaves nothing behind.
    """

    def __init__(self, moves: Moves, guide: Guide | None = None) -> None:
        self.moves, self._guide = moves, guide or Guide(np.zeros((0, 2)), 1.0)
        self._least = float(moves.costs.min(initial=inf))
        self._spare: list[tuple[np.ndarray, np.ndarray, np.ndarray]] = []

    def cheapest(
        self,
        sources: Mapping[int, float],
        targets: Mapping[int, float],
        toward: np.ndarray | None = None,
        within: tuple[np.ndarray, np.ndarray] | None = None,
        below: float = inf,
    ) -> Found:
        """Find the cheapest route `below` a cost, to which each source and target adds its own.

        `toward` is the guide's place for the final goal, and makes the search A*. `within` holds
        each node's group, and whether each group may be entered.
        """
        try:
            so_far, last_leg, parent = self._spare.pop()
        except IndexError:
            so_far, last_leg = np.full((2, self.moves.size), inf)
            parent = np.zeros(self.moves.size, np.int64)
        ends = np.fromiter(targets, np.int64, len(targets))
        last_leg[ends] = list(targets.values())
        nodes, cost, expanded = _search(
            *self.moves,
            np.fromiter(sources, np.int64, len(sources)),
            np.fromiter(sources.values(), float, len(sources)),
            *(within or (np.zeros(0, np.int64), np.zeros(0, bool))),
            *self._guide,
            np.zeros(0) if toward is None else toward,
            min(targets.values(), default=0) + self._least if toward is None else 0.0,
            float(below),
            so_far,
            last_leg,
            parent,
        )
        last_leg[ends] = inf
        self._spare.append((so_far, last_leg, parent))
        return Found(nodes[::-1], cost if nodes else inf, expanded)


@compiled(nogil=True)
def _search(
    indptr: np.ndarray,
    indices: np.ndarray,
    costs: np.ndarray,
    sources: np.ndarray,
    first_legs: np.ndarray,
    group: np.ndarray,
    allowed: np.ndarray,
    cells: np.ndarray,
    diagonal: float,
    goal: np.ndarray,
    least_rest: float,
    best: float,
    so_far: np.ndarray,
    last_leg: np.ndarray,
    parent: np.ndarray,
) -> tuple[list[int], float, int]:
    """Of nodes that tie, the one that has come farthest goes first."""
    frontier, touched, end, expanded = [(0.0, 0.0, 0)][:0], [0][:0], -1, 0
    for place, source in enumerate(sources):
        so_far[source], parent[source] = first_legs[place], -1
        touched.append(source)
        heappush(frontier, (so_far[source], -so_far[source], source))
        if so_far[source] + last_leg[source] < best:
            best, end = so_far[source] + last_leg[source], source
    while frontier:
        promise, behind, node = heappop(frontier)
        if promise + least_rest >= best * (1 - 1e-10):
            break
        if -behind > so_far[node]:
            continue
        expanded += 1
        for move in range(indptr[node], indptr[node + 1]):
            other, cost = indices[move], so_far[node] + costs[move]
            if cost >= so_far[other] * (1 - 1e-13) or (len(group) and not allowed[group[other]]):
                continue
            so_far[other], parent[other] = cost, node
            touched.append(other)
            if cost + last_leg[other] < best:
                best, end = cost + last_leg[other], other
            ahead = 0.0
            if len(goal):
                down = abs(cells[other, 0] - goal[0])
                across = abs(cells[other, 1] - goal[1])
                ahead = max(down, across) + diagonal * min(down, across)
            # Without its last digits, a sum ties with those that differ only by rounding.
            fraction, exponent = frexp(cost + ahead)
            heappush(frontier, (ldexp(np.rint(fraction * 2.0**38), exponent - 38), -cost, other))
    nodes = [0][:0]
    while end >= 0:
        nodes.append(end)
        end = parent[end]
    for node in touched:
        so_far[node] = np.inf
    return nodes, best, expanded
