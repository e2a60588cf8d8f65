"""The best partitions over a ladder of scales, and how long each of their clusters lasts on it.

A room is the best cluster over a wide range of scales, whereas a piece of open ground changes
from one rung to the next. A cluster's *life* is that range, in doublings of the scale.
"""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

from statecodes.clustering.gibbs import thread_count
from statecodes.clustering.ladder.network import pieces
from statecodes.clustering.ladder.potts import Network, maximise, singletons
from statecodes.compiling import compiled
from statecodes.seeds import derive_seed

LOWEST_SCALE = 2**1.5  # below which not even a triangle holds together
FULL_LIFE = 3.0
SMALLEST_REST = 0.15  # of the traffic of a part, below which its one large cluster is no finding
SMALL_NETWORK, LARGE_NETWORK = 50_000, 500_000  # links

# A rung starts from the clusters this many doublings below, so those between are independent of it.
_REACH = 4
_MOST_DOUBLINGS = 60
_LINKS_PER_DOUBLING = 400_000
_MOST_NEIGHBOURS_ON_A_MAP = 10  # of a cluster, on average
_UNLIKE, _ALIKE = 0.6, 0.95  # Jaccard indices at which two clusters count as 0 and as 1


def in_threads(function: Callable[[Any], Any], items: Iterable[Any]) -> Iterator[Any]:
    """Map `function` over `items` on all cores, in order."""
    pool = ThreadPoolExecutor(thread_count())
    try:
        yield from pool.map(function, items)
    finally:
        pool.shutdown(cancel_futures=True)


class Ladder:
    """A partition for each rung, up to the one on which every connected part is one cluster.

    Sizes are traffic. A smaller network gets more rungs, so that its lives depend less on the seed.
    """

    def __init__(self, network: Network, seed: int, progress: Callable[[int, int], None]) -> None:
        self.network, self.part = network, pieces(network)
        self.per_doubling = int(np.clip(_LINKS_PER_DOUBLING // (len(network.indices) + 1), 2, 8))
        self.n_climbs = _REACH * self.per_doubling
        self._part_sizes = np.bincount(self.part, network.size)
        climbs = []
        for climb in in_threads(lambda first: self._climb(first, seed), range(self.n_climbs)):
            climbs.append(climb)
            progress(len(climbs), self.n_climbs)
        self.rungs: list[np.ndarray] = []
        for rung in range(sum(map(len, climbs))):
            climb, step = climbs[rung % self.n_climbs], rung // self.n_climbs
            if not any(len(each) > step for each in climbs[rung % self.n_climbs :]):
                break
            self.rungs.append(climb[step] if step < len(climb) else self.part)
        self.rungs.append(self.part)
        self.sizes, self.is_piece, self._discounts = zip(*map(self._weigh, self.rungs), strict=True)
        # For each cluster of each rung: its life, and the rung in the middle of that life.
        self.lives, self.middles = self._measure_lives()
        self.life_of_rung = np.array(list(map(np.dot, self.sizes, self.lives))) / network.size.sum()

    def scale_of(self, rung: Any) -> Any:
        """Return the N that Eq. 26 is given on a rung."""
        return LOWEST_SCALE * 2 ** (rung / self.per_doubling)

    def overlap(self, labels: np.ndarray, sizes: np.ndarray, rung: int) -> tuple[np.ndarray, ...]:
        """Return each cluster's match on a rung, and from 0 to 1 how alike the two are."""
        match, shared = majorities(labels, self.rungs[rung], self.network.size, len(sizes))
        jaccard = shared / (sizes + self.sizes[rung][match] - shared)
        return match, ((jaccard - _UNLIKE) / (_ALIKE - _UNLIKE)).clip(0, 1)

    def mean_life(self, labels: np.ndarray) -> float:
        """Return the life of the clusters of any partition, averaged over the traffic."""
        sizes, is_piece, discount = self._weigh(labels)
        found = np.zeros(len(sizes))
        for rung in range(len(self.rungs) - 1):
            match, alike = self.overlap(labels, sizes, rung)
            found += alike * self.is_piece[rung][match]
        return float(self._life(found, is_piece, discount) @ sizes / sizes.sum())

    def _measure_lives(self) -> tuple[list[np.ndarray], list[np.ndarray]]:
        found = [np.ones(len(size)) for size in self.sizes]
        heights = [rung * once for rung, once in enumerate(found)]

        def look_up(rung: int) -> list[tuple[np.ndarray, ...]]:
            above = range(rung + 1, min(rung + self.n_climbs, len(self.rungs)))
            return [self.overlap(self.rungs[rung], self.sizes[rung], other) for other in above]

        for rung, overlaps in enumerate(in_threads(look_up, range(len(self.rungs) - 1))):
            for other, (match, alike) in enumerate(overlaps, rung + 1):
                above = alike * self.is_piece[other][match]
                below = np.bincount(match, alike, len(found[other]))
                found[rung] += above
                found[other] += below
                heights[rung] += other * above
                heights[other] += rung * below
        lives = list(map(self._life, found, self.is_piece, self._discounts))
        beyond = len(self.rungs) + self.per_doubling  # a whole part lives on above the ladder
        middles = [
            np.where(is_piece, height / count, beyond)
            for is_piece, height, count in zip(self.is_piece, heights, found, strict=True)
        ]
        return lives, middles

    def _weigh(self, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return each cluster's size, whether it is less than a whole part, and its discount.

        A handful of states lasts by chance, and nearly everything lasts for want of a rival, so
        the lives of both count for less.
        """
        sizes, squares = np.zeros((2, labels.max() + 1))
        part = np.zeros(len(sizes), np.uint32)
        _add_up(labels, self.network.size, self.part, sizes, squares, part)
        is_piece = np.bincount(part)[part] > 1
        rest = 1 - sizes / np.where(is_piece, self._part_sizes[part], self._part_sizes.sum())
        spread = np.where(is_piece, 1 - squares / sizes**2, 1)
        return sizes, is_piece, spread * (rest / SMALLEST_REST).clip(0, 1)

    def _life(self, found: np.ndarray, is_piece: np.ndarray, discount: np.ndarray) -> np.ndarray:
        """Turn a count of rungs into a life. A whole connected part has a full life."""
        return np.where(is_piece, found / self.per_doubling, FULL_LIFE) * discount

    def _climb(self, first: int, seed: int) -> list[np.ndarray]:
        """Return the partitions of every `n_climbs`th rung from `first`, while any link is cut."""
        rng, network = np.random.default_rng(derive_seed(seed, "climb", first)), self.network
        labels, groups, rungs = singletons(len(network.size)), network, []
        for rung in range(first, _MOST_DOUBLINGS * self.per_doubling, self.n_climbs):
            # Merging whole groups is quick, and on a large map it is enough. Where groups have many
            # neighbours they hold strays, which only moves of single states put right.
            # In a large network that costs too much on every rung, and is left to the levels.
            is_tangled = len(groups.indices) > _MOST_NEIGHBOURS_ON_A_MAP * len(groups.size)
            is_tangled &= len(network.indices) <= LARGE_NETWORK and rung > first
            merged, groups = maximise(groups, self.scale_of(rung), rng)
            labels = merged[labels]
            for _ in range(2 if len(network.indices) <= SMALL_NETWORK else int(is_tangled)):
                labels, groups = maximise(network, self.scale_of(rung), rng, labels)
            if not len(groups.indices):
                break
            rungs.append(labels)
        return rungs


@compiled(nogil=True)
def _add_up(
    labels: np.ndarray,
    size: np.ndarray,
    part: np.ndarray,
    sizes: np.ndarray,
    squares: np.ndarray,
    parts: np.ndarray,
) -> None:
    for state in range(len(labels)):
        sizes[labels[state]] += size[state]
        squares[labels[state]] += size[state] ** 2
        parts[labels[state]] = part[state]


def majorities(
    labels: np.ndarray, others: np.ndarray, size: np.ndarray, n_clusters: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return, for each cluster, the label in `others` that has over half its size, and how much.

    Where there is none, it is one of the labels that its states have.
    """
    match, shared = np.zeros(n_clusters, np.uint32), np.zeros(n_clusters)
    _vote(labels, others, size, match, shared)
    return match, shared


@compiled(nogil=True)
def _vote(
    labels: np.ndarray, others: np.ndarray, size: np.ndarray, match: np.ndarray, shared: np.ndarray
) -> None:
    """Boyer and Moore's majority vote, with weights, for all clusters at once."""
    for state in range(len(labels)):
        cluster = labels[state]
        shared[cluster] += size[state] if match[cluster] == others[state] else -size[state]
        if shared[cluster] < 0:
            match[cluster], shared[cluster] = others[state], -shared[cluster]
    for cluster in range(len(shared)):
        shared[cluster] = 0
    for state in range(len(labels)):
        if match[labels[state]] == others[state]:
            shared[labels[state]] += size[state]
