"""The best partitions over a ladder of scales, and how long each of their clusters lasts on it.

A room is the best cluster over a wide range of scales, whereas a piece of open ground changes
from one rung to the next. A cluster's *life* is that range, in doublings of the scale.
"""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from typing import Any

import numpy as np

from statecodes.clustering.gibbs import thread_count
from statecodes.clustering.ladder.potts import Network, maximise, singletons
from statecodes.compiling import compiled
from statecodes.seeds import derive_seed

LOWEST_SCALE = 4.0
RUNGS_PER_DOUBLING = 2
# A rung starts from the clusters this many rungs below, so those between are independent of it.
CLIMBS = 8
FULL_LIFE = 3.0

_MOST_RUNGS = 120
_SMALL_NETWORK, _LARGE_NETWORK = 50_000, 500_000  # links
_MOST_NEIGHBOURS_ON_A_MAP = 10  # of a cluster, on average
_UNLIKE, _ALIKE = 0.6, 0.95  # Jaccard indices at which two clusters count as 0 and as 1
_SMALLEST_REST = 0.15


def in_threads(function: Callable[[Any], Any], items: Iterable[Any]) -> Iterator[Any]:
    """Map `function` over `items` on all cores, in order."""
    pool = ThreadPoolExecutor(thread_count())
    try:
        yield from pool.map(function, items)
    finally:
        pool.shutdown(cancel_futures=True)


def scale_of(rung: Any) -> Any:
    """Return the N that Eq. 26 is given on a rung."""
    return LOWEST_SCALE * 2 ** (rung / RUNGS_PER_DOUBLING)


class Ladder:
    """A partition for each rung, up to the one on which every connected part is one cluster."""

    def __init__(
        self, network: Network, part: np.ndarray, seed: int, progress: Callable[[int, int], None]
    ) -> None:
        self.part = part
        self._part_size = np.bincount(part)[part]
        climbs = []
        for climb in in_threads(lambda first: _climb(network, first, seed), range(CLIMBS)):
            climbs.append(climb)
            progress(len(climbs), CLIMBS)
        self.rungs: list[np.ndarray] = []
        for rung in count():
            climb, step = climbs[rung % CLIMBS], rung // CLIMBS
            if step == len(climb) or rung == _MOST_RUNGS:
                break
            self.rungs.append(climb[step])
        self.rungs.append(part)
        self.sizes = [np.bincount(labels) for labels in self.rungs]
        # For each cluster of each rung: its life, and the rung in the middle of that life.
        self.lives, self.middles = self._measure_lives()

    def overlap(self, labels: np.ndarray, sizes: np.ndarray, rung: int) -> tuple[np.ndarray, ...]:
        """Return each cluster's match on a rung, and from 0 to 1 how alike the two are."""
        match, shared = majorities(labels, self.rungs[rung], len(sizes))
        jaccard = shared / (sizes + self.sizes[rung][match] - shared)
        return match, np.clip((jaccard - _UNLIKE) / (_ALIKE - _UNLIKE), 0, 1)

    def judge(self, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return each cluster's life, and the share of it that each state spends in the cluster."""
        sizes = np.bincount(labels)
        found, stayed = np.zeros(len(sizes)), np.zeros(len(labels))
        part_size = self._part_sizes(labels)
        for rung, others in enumerate(self.rungs):
            match, alike = self.overlap(labels, sizes, rung)
            alike *= self.sizes[rung][match] < part_size
            if alike.any():
                found += alike
                stayed += alike[labels] * (match[labels] == others)
        is_judged = ((found > 0) & (sizes < part_size))[labels]
        share_in_cluster = np.divide(
            stayed, found[labels], out=np.ones(len(labels)), where=is_judged
        )
        return self._life(found, sizes, part_size), share_in_cluster

    def _measure_lives(self) -> tuple[list[np.ndarray], list[np.ndarray]]:
        part_sizes = [self._part_sizes(labels) for labels in self.rungs]
        is_piece = [size < whole for size, whole in zip(self.sizes, part_sizes, strict=True)]
        found = [np.ones(len(size)) for size in self.sizes]
        heights = [rung * once for rung, once in enumerate(found)]

        def look_up(rung: int) -> list[tuple[np.ndarray, ...]]:
            above = range(rung + 1, min(rung + CLIMBS, len(self.rungs)))
            return [self.overlap(self.rungs[rung], self.sizes[rung], other) for other in above]

        for rung, overlaps in enumerate(in_threads(look_up, range(len(self.rungs) - 1))):
            for other, (match, alike) in enumerate(overlaps, rung + 1):
                above = alike * is_piece[other][match]
                below = np.bincount(match, alike, len(found[other]))
                found[rung] += above
                found[other] += below
                heights[rung] += other * above
                heights[other] += rung * below
        lives = list(map(self._life, found, self.sizes, part_sizes))
        return lives, list(map(np.divide, heights, found))

    def _part_sizes(self, labels: np.ndarray) -> np.ndarray:
        sizes = np.empty(labels.max() + 1, dtype=int)
        sizes[labels] = self._part_size
        return sizes

    def _life(self, found: np.ndarray, sizes: np.ndarray, part_size: np.ndarray) -> np.ndarray:
        """Turn a count of rungs into a life.

        A handful of states lasts by chance, and nearly everything lasts for want of a rival, so
        both count for less. A whole connected part has a full life.
        """
        is_whole = sizes == part_size
        life = np.where(is_whole, FULL_LIFE, found / RUNGS_PER_DOUBLING * (1 - 1 / sizes))
        rest = 1 - sizes / np.where(is_whole, len(self.part), part_size)
        return life * np.minimum(rest / _SMALLEST_REST, 1)


def _climb(network: Network, first: int, seed: int) -> list[np.ndarray]:
    """Return the partitions of the rungs `first`, `first` + CLIMBS, ... while any link is cut."""
    rng = np.random.default_rng(derive_seed(seed, "climb", first))
    labels, groups, rungs = singletons(len(network.size)), network, []
    for rung in range(first, _MOST_RUNGS, CLIMBS):
        # Merging whole groups is quick, and on a large map it is enough. Where groups have many
        # neighbours they hold strays, which only moves of single states put right.
        # In a large network that costs too much on every rung, and is left to the chosen levels.
        is_tangled = len(groups.indices) > _MOST_NEIGHBOURS_ON_A_MAP * len(groups.size)
        is_tangled &= len(network.indices) <= _LARGE_NETWORK
        passes = 2 if len(network.indices) <= _SMALL_NETWORK else int(is_tangled and rung > first)
        merged, groups = maximise(groups, scale_of(rung), rng)
        labels = merged[labels]
        for _ in range(passes):
            labels, groups = maximise(network, scale_of(rung), rng, labels)
        if not len(groups.indices):
            break
        rungs.append(labels)
    return rungs


def majorities(labels: np.ndarray, others: np.ndarray, n_clusters: int) -> tuple[np.ndarray, ...]:
    """Return, for each cluster, the label in `others` that over half its states have, and how many.

    Where there is none, it is one of the labels that they have.
    """
    match, shared = np.zeros(n_clusters, np.uint32), np.zeros(n_clusters, np.int64)
    _vote(labels, others, match, shared)
    return match, shared


@compiled(nogil=True)
def _vote(labels: np.ndarray, others: np.ndarray, match: np.ndarray, shared: np.ndarray) -> None:
    """Boyer and Moore's majority vote, for all clusters at once."""
    for state in range(len(labels)):
        cluster = labels[state]
        if shared[cluster] == 0:
            match[cluster] = others[state]
        shared[cluster] += 1 if match[cluster] == others[state] else -1
    for cluster in range(len(shared)):
        shared[cluster] = 0
    for state in range(len(labels)):
        shared[labels[state]] += match[labels[state]] == others[state]
