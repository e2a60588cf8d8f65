"""Routes over the gates between regions, level upon level, from tables of linear size.

A region is a strongly connected piece of a cluster. Its gates are states on its borders, and a
table holds the cheapest way between each gate and each of its states. The gates form a smaller
graph, which the next level treats in the same way. Where every border state is a gate, the routes
are the cheapest. A wide border keeps only some, as hierarchical path-finding in games does, which
bounds the tables.
"""

from collections.abc import Mapping, Sequence
from heapq import heappop, heappush
from itertools import pairwise
from math import inf

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from statecodes.compiling import compiled
from statecodes.planning.routes.cheapest import Found, Guide, Searcher
from statecodes.planning.routes.moves import Moves

_GATES = 32  # that a region's borders share; each border has at least one
_MOST_GATES = 64  # a region with more has no table, and all its states go up a level


def regions_of(moves: Moves, labels: np.ndarray) -> np.ndarray:
    origin = moves.origins()
    inside = labels[origin] == labels[moves.indices]
    ends = origin[inside].astype(np.int32), moves.indices[inside].astype(np.int32)
    graph = csr_array((np.ones(len(ends[0])), ends), shape=(moves.size,) * 2)
    return connected_components(graph, connection="strong")[1].astype(np.int64)


class Gates:
    """`levels` are nested partitions of the nodes, the finest first. `exact` thins no border."""

    def __init__(
        self,
        moves: Moves,
        levels: Sequence[np.ndarray],
        guide: Guide | None = None,
        exact: bool = False,
    ) -> None:
        self._searcher = Searcher(moves, guide)
        self._region = region = regions_of(moves, levels[0])
        origin, target, size = moves.origins(), moves.indices, np.bincount(region)
        inside = region[origin] == region[target]
        is_gate, self._thinned = _choose_gates(moves, region, inside, exact)
        self._is_open = np.bincount(region, is_gate) > _MOST_GATES
        # Nodes are numbered region by region, both within a region and on the level above.
        members = np.argsort(region, kind="stable")
        self._place = np.empty(moves.size, np.int64)
        self._place[members] = np.arange(moves.size) - (np.cumsum(size) - size)[region[members]]
        self._gates = gates = members[(is_gate | self._is_open[region])[members]]
        self._first_gate = np.searchsorted(region[gates], np.arange(len(size) + 1))
        self._number = np.full(moves.size, -1)
        self._number[gates] = np.arange(len(gates))

        lengths = np.where(self._is_open, 0, size)[region[gates]]
        self._row = np.cumsum(lengths) - lengths
        self._costs = np.full((2, lengths.sum()), inf)  # to each gate, and from it
        self._toward = np.zeros(self._costs.shape, np.int32)
        tabled = np.flatnonzero(lengths)
        for side, ends in enumerate([(target, origin), (origin, target)]):
            inner = Moves.of(moves.size, ends[0][inside], ends[1][inside], moves.costs[inside])
            tables = self._costs[side], self._toward[side]
            _fill(*inner, gates[tabled], self._row[tabled], self._place, *tables)
        self.work = self._costs.size  # the nodes that were expanded for the tables

        counts = np.diff(self._first_gate)[region[gates[tabled]]]
        to = np.repeat(tabled, counts)
        start = np.arange(len(to)) - np.repeat(np.cumsum(counts) - counts, counts)
        start += self._first_gate[region[gates[to]]]
        across = self._costs[0, self._row[to] + self._place[gates[start]]]
        kept = (self._number[origin] >= 0) & (self._number[target] >= 0)
        kept &= ~inside | self._is_open[region[origin]]
        upper = Moves.of(
            len(gates),
            np.append(start[start != to], self._number[origin[kept]]),
            np.append(to[start != to], self._number[target[kept]]),
            np.append(across[start != to], moves.costs[kept]),
        )
        guide = guide and guide._replace(places=guide.places[gates])
        self._upper: Gates | Searcher = Searcher(upper, guide)
        if len(levels) > 1 and len(gates):
            self._upper = Gates(upper, [labels[gates] for labels in levels[1:]], guide, exact)
            self.work += self._upper.work

    def cheapest(
        self,
        sources: Mapping[int, float],
        targets: Mapping[int, float],
        toward: np.ndarray | None = None,
    ) -> Found:
        """As `Searcher.cheapest`. A node whose table entries are read counts as expanded."""
        (leaving, starts), (arriving, ends) = self._lift(sources, 0), self._lift(targets, 1)
        found = (
            self._upper.cheapest(leaving, arriving, toward)
            if leaving and arriving
            else Found([], inf, 0)
        )
        expanded = found.expanded + len(sources) * bool(leaving) + len(targets) * bool(arriving)
        # Between near ends, the best route may pass no gate.
        here, there = ({int(self._region[node]) for node in side} for side in (sources, targets))
        if here & there or any((a, b) in self._thinned for a in here for b in there):
            allowed = np.zeros(len(self._is_open), dtype=bool)
            allowed[list(here | there)] = True
            near = self._searcher.cheapest(
                sources, targets, toward, (self._region, allowed), found.cost
            )
            expanded += near.expanded
            if near.nodes:
                return near._replace(expanded=expanded)
        if not found.nodes:
            return Found([], inf, expanded)
        first, last = found.nodes[0], found.nodes[-1]
        nodes = self._walk(starts[first], first, 0)
        for _, gate in pairwise(found.nodes):
            nodes += self._walk(nodes[-1], gate, 0)[1:]
        nodes += self._walk(ends[last], last, 1)[-2::-1]
        return Found(nodes, found.cost, expanded + len(nodes) - len(found.nodes))

    def _lift(
        self, ends: Mapping[int, float], side: int
    ) -> tuple[dict[int, float], dict[int, int]]:
        """Return the cost between each gate and the best of `ends`, and which that is."""
        costs: dict[int, float] = {}
        best: dict[int, int] = {}
        for node, own in ends.items():
            region = self._region[node]
            offers = [(int(self._number[node]), 0.0)]
            if not self._is_open[region]:
                first, stop = self._first_gate[region : region + 2]
                legs = self._costs[side, self._row[first:stop] + self._place[node]]
                offers = list(enumerate(legs.tolist(), start=int(first)))
            for gate, leg in offers:
                if own + leg < costs.get(gate, inf):
                    costs[gate], best[gate] = own + leg, node
        return costs, best

    def _walk(self, node: int, gate: int, side: int) -> list[int]:
        """Return the nodes from `node` to a gate, which on side 1 is against the moves."""
        end, region = int(self._gates[gate]), self._region[node]
        if node != end and (region != self._region[end] or self._is_open[region]):
            return [node, end]
        nodes, toward, place = [node], self._toward[side, self._row[gate] :], self._place
        while nodes[-1] != end:
            nodes.append(int(toward[place[nodes[-1]]]))
        return nodes


def _choose_gates(
    moves: Moves, region: np.ndarray, inside: np.ndarray, exact: bool
) -> tuple[np.ndarray, set[tuple[int, int]]]:
    """Return which nodes are gates, and the pairs of regions whose border has lost some moves.

    A wide border is cut into stretches, and each keeps its cheapest move.
    """
    origin, target, n_regions = moves.origins()[~inside], moves.indices[~inside], region.max() + 1
    rim = np.unique([origin, target])
    if exact:
        return np.isin(np.arange(moves.size), rim), set()
    rim_size = np.bincount(region[rim], minlength=n_regions)
    # The two ways across a border are put in one order, so that they share their gates.
    low, high = np.where(region[origin] < region[target], [origin, target], [target, origin])
    borders = region[origin] * n_regions + region[target]
    order = np.lexsort((high, low, borders))
    origin, target, borders = origin[order], target[order], borders[order]
    _, first, border, width = np.unique(
        borders, return_index=True, return_inverse=True, return_counts=True
    )
    crowd = np.maximum(rim_size[region[origin]], rim_size[region[target]])
    n_states = np.bincount(border[np.unique(border * moves.size + origin, return_index=True)[1]])
    stretches = np.where(crowd > _GATES, -(-_GATES * n_states[border] // crowd), width[border])
    along = (np.arange(len(border)) - first[border] + 0.5) * stretches / width[border]
    stretch = first[border] + along.astype(int)
    entering = np.full(moves.size, inf)
    np.minimum.at(entering, moves.indices, moves.costs)
    price = moves.costs[~inside][order] + entering[origin]
    ranked = np.lexsort((np.abs(along % 1 - 0.5), price, stretch))
    chosen = ranked[np.unique(stretch[ranked], return_index=True)[1]]
    is_gate = np.zeros(moves.size, dtype=bool)
    is_gate[origin[chosen]] = is_gate[target[chosen]] = True
    lost = np.unique(borders[~(is_gate[origin] & is_gate[target])])
    return is_gate, {divmod(key, int(n_regions)) for key in lost.tolist()}


@compiled
def _fill(
    indptr: np.ndarray,
    indices: np.ndarray,
    costs: np.ndarray,
    gates: np.ndarray,
    rows: np.ndarray,
    place: np.ndarray,
    table: np.ndarray,
    toward: np.ndarray,
) -> None:
    """Run Dijkstra's search from each gate, over moves that stay in its region."""
    for number, gate in enumerate(gates):
        row, frontier = rows[number], [(0.0, gate)]
        table[row + place[gate]] = 0.0
        while frontier:
            so_far, node = heappop(frontier)
            if so_far > table[row + place[node]]:
                continue
            for move in range(indptr[node], indptr[node + 1]):
                entry, cost = row + place[indices[move]], so_far + costs[move]
                if cost < table[entry]:
                    table[entry], toward[entry] = cost, node
                    heappush(frontier, (cost, indices[move]))
