"""Which rungs of a ladder stand out, and the most lasting clusters around each of them."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from statecodes.clustering.ladder.chance import CLEAR_LIFE, beats_rewiring, stands_out
from statecodes.clustering.ladder.merging import merged_down, without_scraps
from statecodes.clustering.ladder.network import concentration, modularity
from statecodes.clustering.ladder.potts import singletons
from statecodes.clustering.ladder.rungs import LARGE_NETWORK, SMALLEST_REST, Ladder

CONTENDER = 0.5  # of the greatest merit, from which a level may yet turn out to be the best
FURTHER_LIFE = 1.85  # that any other level needs, in clusters of its own

_LONGEST_LIFE = 3.5  # that counts; beyond it, a cluster and its parts are equally clear
_COARSER_WINS = 1.3  # the factor by which a cluster must outlast parts that are clear themselves
_MOST_REJECTED = 3
_CLEAR_SHARE = 1 / 3  # of the traffic, in new and clear clusters, that makes a finer level
_MINOR_PART = 0.1  # of the mean traffic of the clusters that were asked for


class CandidateLevel(NamedTuple):
    """A level before its borders are settled."""

    rung: float
    labels: np.ndarray
    scales: np.ndarray  # for each state, the N at which its cluster is in the middle of its life
    merit: float = 0.0  # its mean life times its modularity


def candidate_levels(ladder: Ladder, rng: np.random.Generator) -> list[CandidateLevel]:
    """Return the levels that stand out, by falling merit. There may be none."""
    network = ladder.network
    weights = [
        size * life / size.sum() for size, life in zip(ladder.sizes, ladder.lives, strict=True)
    ]
    lives = ladder.life_of_rung
    merits = lives * np.maximum([modularity(network, labels) for labels in ladder.rungs], 0)
    merits[-1] = 0.0  # that a space falls into parts is clear, but is seldom what is asked
    anchors: list[int] = []
    rejected: list[int] = []
    for rung in np.argsort(-_smoothed(merits, ladder.per_doubling), kind="stable").tolist():
        # What a rung shares with one that was already taken does not count for it again.
        needed = FURTHER_LIFE
        if merits[rung] > 0 and len(rejected) < _MOST_REJECTED:
            best = merits[anchors[0] if anchors else rung]
            needed = min(needed, CONTENDER * lives[rung] * best / merits[rung])
        if anchors and rung < min(anchors) and _is_clear_throughout(ladder, rung):
            needed = min(needed, _CLEAR_SHARE * CLEAR_LIFE)
        fresh = weights[rung]
        for other in anchors + rejected * int(lives[rung] < CLEAR_LIFE):
            if fresh.sum() >= needed:
                fresh = fresh * (1 - _likeness(ladder, rung, other))
        if fresh.sum() >= needed:
            # Beside a level that stands out, another need only last.
            is_further = bool(anchors) and fresh.sum() >= FURTHER_LIFE
            (anchors if stands_out(ladder, rung, rng) or is_further else rejected).append(rung)
    if not anchors:
        return _rare_basins(ladder, rng)
    rising = sorted(anchors)
    bounds = [0, *(_divide(ladder, *pair) for pair in pairwise(rising)), len(ladder.rungs)]
    spans = dict(zip(rising, pairwise(bounds), strict=False))
    return [
        CandidateLevel(
            anchor, *_most_lasting(ladder, anchor, range(*spans[anchor])), merits[anchor]
        )
        for anchor in anchors
    ]


def level_at_papers_scale(ladder: Ladder) -> CandidateLevel:
    """Return the most lasting rung whose N is within a factor 2 of the number of states."""
    scales = ladder.scale_of(np.arange(len(ladder.rungs)))
    distance = np.maximum(np.abs(np.log2(scales / len(ladder.part))), 1)
    near = np.flatnonzero(distance == distance.min()).tolist()
    rung = max(near, key=lambda rung: ladder.life_of_rung[rung])
    return _on_rung(ladder, rung, ladder.rungs[rung])


def level_with_count(ladder: Ladder, count: int) -> CandidateLevel:
    """Merge rungs down to `count` clusters, and return the result with the greatest merit.

    Connected parts with next to no traffic are further clusters, so that they do not use up the
    count. Parts are never joined.
    """
    network, part, traffic = ladder.network, ladder.part, ladder.sizes[-1]
    is_minor = traffic < _MINOR_PART * traffic.sum() / count
    if np.sum(~is_minor[part]) < count:
        is_minor[:] = False
    wanted = count + int(is_minor.sum())
    found: list[tuple[int, np.ndarray]] = []

    def with_minor_parts_whole(labels: np.ndarray) -> np.ndarray:
        labels = np.where(is_minor[part], part, labels + len(traffic))
        return np.unique(labels, return_inverse=True)[1].astype(np.uint32)

    tries = 3 if len(network.indices) > LARGE_NETWORK else 3 * ladder.per_doubling
    for rung in reversed(range(len(ladder.rungs))):
        if len(ladder.sizes[rung]) >= wanted and len(found) < tries:
            labels = with_minor_parts_whole(without_scraps(network, ladder.rungs[rung]))
            if labels.max() + 1 >= wanted:
                found.append((rung, labels))
    levels = []
    for rung, labels in found or [(0, with_minor_parts_whole(singletons(len(part))))]:
        labels = merged_down(network, labels, ladder.scale_of(rung), wanted)
        merit = ladder.mean_life(labels) * modularity(network, labels)
        levels.append(_on_rung(ladder, rung, labels)._replace(merit=merit))
    best = max(level.merit for level in levels)
    equals = [level for level in levels if level.merit >= best - 1e-9]
    return equals[len(equals) // 2]


def _on_rung(ladder: Ladder, rung: int, labels: np.ndarray) -> CandidateLevel:
    return CandidateLevel(rung, labels, np.full(len(labels), ladder.scale_of(rung)))


def _is_clear_throughout(ladder: Ladder, rung: int) -> bool:
    """Whether next to all the traffic is in clusters that live long."""
    return np.average(ladder.lives[rung] < CLEAR_LIFE, weights=ladder.sizes[rung]) < _MINOR_PART / 2


def _smoothed(merits: np.ndarray, per_doubling: int) -> np.ndarray:
    """Mix each merit with the mean of its neighbours, so that one lucky climb does not lead."""
    reach = per_doubling // 4
    window = np.ones(2 * reach + 1) / (2 * reach + 1)
    return np.sqrt(merits * np.convolve(np.pad(merits, reach, "edge"), window, "valid"))


def _rare_basins(ladder: Ladder, rng: np.random.Generator) -> list[CandidateLevel]:
    """Return any level of one main cluster and others that stay apart long after it is whole."""
    network, n_parts = ladder.network, len(ladder.sizes[-1])
    lopsided = [
        rung
        for rung, labels in enumerate(ladder.rungs)
        if concentration(network, labels) > (1 - SMALLEST_REST) ** 2
        and without_scraps(network, labels).max() >= n_parts
    ]
    if len(lopsided) < CLEAR_LIFE * ladder.per_doubling:
        return []
    rung = lopsided[-int(CLEAR_LIFE * ladder.per_doubling)]
    middle = lopsided[-int(CLEAR_LIFE * ladder.per_doubling / 2)]
    # A sparse random graph has branches that stay apart for a while, though not twice as long.
    is_clear = len(lopsided) >= 2 * CLEAR_LIFE * ladder.per_doubling
    if not is_clear and not beats_rewiring(ladder, middle, rng):
        return []
    return [_on_rung(ladder, middle, ladder.rungs[rung])]


def _likeness(ladder: Ladder, rung: int, other: int) -> np.ndarray:
    return ladder.overlap(ladder.rungs[rung], ladder.sizes[rung], other)[1]


def _divide(ladder: Ladder, lower: int, upper: int) -> int:
    """Return the first rung from which on the clusters are more like `upper` than `lower`."""
    leanings = [
        ladder.sizes[rung] @ (_likeness(ladder, rung, lower) - _likeness(ladder, rung, upper))
        for rung in range(lower, upper)
    ]
    return lower + 1 + int(np.cumsum(leanings).argmax())


def _most_lasting(ladder: Ladder, anchor: int, span: range) -> tuple[np.ndarray, np.ndarray]:
    """Choose clusters from the rungs in `span`, so that the states' lives add up to the most.

    No one scale suits a hall and a closet, so each is taken from a rung of its own. Where
    nothing lasts, the clusters are those of the `anchor` rung.
    """
    labels = ladder.rungs[anchor].astype(np.int64)
    heights, worth = np.full(len(labels), float(anchor)), np.zeros(len(labels))
    lasting = min(CLEAR_LIFE, max(FURTHER_LIFE, 0.9 * ladder.life_of_rung[anchor]))
    for rung in span:
        clusters, life = ladder.rungs[rung], ladder.lives[rung]
        own = np.minimum(life, _LONGEST_LIFE) * ((life >= lasting) | (rung == anchor))
        if span.stop < len(ladder.rungs):
            own *= ladder.middles[rung] < span.stop  # or else it belongs to the next level
        parts = np.bincount(clusters, worth * ladder.network.size) / ladder.sizes[rung]
        wins = own > np.where((rung > anchor) | (parts >= CLEAR_LIFE), _COARSER_WINS, 1) * parts
        states = np.flatnonzero(wins[clusters])
        taken = clusters[states].astype(np.int64)
        labels[states] = taken + (rung + 1) * len(labels)
        heights[states], worth[states] = ladder.middles[rung][taken], own[taken]
    return labels, ladder.scale_of(heights)
