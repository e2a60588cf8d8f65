"""The clusters of a space, their ranks and their neighbours, which guide a search."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from statecodes.clustering.summaries import order_clusters, rank_descending
from statecodes.numbering import numbered
from statecodes.planning.routes.gates import Gates, regions_of
from statecodes.planning.routes.moves import Moves
from statecodes.planning.routes.search import Adjacency, layers, reversed_adjacency


def adjacency_matrix(successors: Adjacency) -> csr_array:
    offsets = np.cumsum([0, *map(len, successors)], dtype=np.int32)
    targets = np.array([state for row in successors for state in row], dtype=np.int32)
    return csr_array((np.ones(len(targets)), targets, offsets), shape=(len(successors),) * 2)


class Hierarchy:
    """States 0, 1, ... in clusters, and the clusters cut into regions.

    A region is a strongly connected piece of a cluster, so any route over regions can be walked.
    With `log_values`, clusters are numbered by mean value from the highest (Section 2.3).
    """

    def __init__(
        self, successors: Adjacency, labels: Sequence[int], log_values: np.ndarray | None = None
    ) -> None:
        self.successors = successors
        self.log_values = log_values
        clusters = numbered(labels)[1]
        if log_values is not None:
            clusters = order_clusters(clusters, log_values)
        self.cluster: list[int] = clusters.tolist()
        self.n_clusters = max(self.cluster) + 1

    @cached_property
    def _moves(self) -> Moves:
        matrix = adjacency_matrix(self.successors)
        return Moves(matrix.indptr.astype(np.int64), matrix.indices.astype(np.int64), matrix.data)

    @cached_property
    def region(self) -> list[int]:
        return regions_of(self._moves, np.array(self.cluster)).tolist()

    def _moves_between(self, group: Sequence[int]) -> list[tuple[int, int]]:
        return [
            (state, successor)
            for state, row in enumerate(self.successors)
            for successor in row
            if group[successor] != group[state]
        ]

    def two_level_cost(self) -> int:
        """Return the states that are expanded to build the two-level planner's tables."""
        return Gates(self._moves, [np.array(self.cluster)]).work

    @cached_property
    def cluster_successors(self) -> list[list[int]]:
        adjacent: list[set[int]] = [set() for _ in range(self.n_clusters)]
        for state, successor in self._moves_between(self.cluster):
            adjacent[self.cluster[state]].add(self.cluster[successor])
        return [sorted(clusters) for clusters in adjacent]

    @cached_property
    def cluster_predecessors(self) -> list[list[int]]:
        return reversed_adjacency(self.cluster_successors)

    def hops(
        self, sources: Iterable[int], until: int, *, backward: bool
    ) -> tuple[dict[int, int], int]:
        """Count hops between clusters, from those of `sources` as far as that of state `until`.

        Returns the hops of the clusters that were met, and how many were expanded.
        """
        adjacency = self.cluster_predecessors if backward else self.cluster_successors
        hops: dict[int, int] = {}
        expanded = 0
        for count, layer in enumerate(layers(adjacency, (self.cluster[s] for s in sources))):
            hops.update(dict.fromkeys(layer, count))
            if self.cluster[until] in hops:
                break
            expanded += len(layer)
        return hops, expanded

    def subgoals(self, count: int) -> list[int]:
        """Return up to `count` sub-goals: the top clusters' states, or else the regions' doors.

        Each border between two regions gives one door, and the narrowest borders come first.
        """
        if self.log_values is not None:
            by_value = rank_descending(self.log_values).tolist()
            return sorted(by_value, key=self.cluster.__getitem__)[:count]
        borders: dict[frozenset[int], list[int]] = {}
        for state, successor in self._moves_between(self.region):
            pair = frozenset((self.region[state], self.region[successor]))
            borders.setdefault(pair, []).append(successor)
        size = Counter(self.region)
        ranked = sorted(borders, key=lambda pair: (len(borders[pair]), -min(size[r] for r in pair)))
        doors = (borders[pair][len(borders[pair]) // 2] for pair in ranked)
        return list(dict.fromkeys(doors))[:count]
