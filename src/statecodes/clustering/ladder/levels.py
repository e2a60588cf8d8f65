"""Which rungs of a ladder stand out, and the most lasting clusters around each of them."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from statecodes.clustering.ladder.rungs import Ladder, scale_of

# Pieces of open ground and of random graphs seldom live this long, and rooms nearly always do.
CLEAR_LIFE = 2.2

_LONGEST_LIFE = 3.5  # that counts; beyond it, a cluster and its parts are equally clear
_COARSER_WINS = 1.3  # above the clearest rung, a cluster must outlast its parts by this factor
_BALANCE_POWER = 0.25


class CandidateLevel(NamedTuple):
    """A level before its borders are settled."""

    rung: float
    labels: np.ndarray
    scales: np.ndarray  # for each state, the N at which its cluster is in the middle of its life


def candidate_levels(ladder: Ladder) -> list[CandidateLevel]:
    """Return the levels that stand out, the clearest first. There may be none."""
    n_states = len(ladder.part)
    weights = [
        size * life / n_states for size, life in zip(ladder.sizes, ladder.lives, strict=True)
    ]
    # Of two levels that last equally, that of two or three clusters says less.
    merit = [
        weight.sum() * (1 - np.square(size / n_states).sum()) ** _BALANCE_POWER
        for weight, size in zip(weights, ladder.sizes, strict=True)
    ]
    merit[-1] = 0.0  # that a space falls into parts is clear, but is seldom what is asked
    anchors: list[int] = []
    for rung in np.argsort(np.negative(merit), kind="stable").tolist():
        fresh = weights[rung]
        for anchor in anchors:
            if fresh.sum() >= CLEAR_LIFE:
                fresh = fresh * (1 - _likeness(ladder, rung, anchor))
        if fresh.sum() >= CLEAR_LIFE:
            anchors.append(rung)
    rising = sorted(anchors)
    bounds = [0, *(_divide(ladder, *pair) for pair in pairwise(rising)), len(ladder.rungs)]
    spans = dict(zip(rising, pairwise(bounds), strict=False))
    return [_most_lasting(ladder, anchor, range(*spans[anchor])) for anchor in anchors]


def level_at_papers_scale(ladder: Ladder) -> CandidateLevel:
    """Return the most lasting rung whose N is within a factor 2 of the number of states."""
    scales = scale_of(np.arange(len(ladder.rungs)))
    distance = np.maximum(np.abs(np.log2(scales / len(ladder.part))), 1)
    near = np.flatnonzero(distance == distance.min()).tolist()
    rung = max(near, key=lambda rung: ladder.sizes[rung] @ ladder.lives[rung])
    return CandidateLevel(rung, ladder.rungs[rung], np.full(len(ladder.part), scales[rung]))


def _likeness(ladder: Ladder, rung: int, other: int) -> np.ndarray:
    return ladder.overlap(ladder.rungs[rung], ladder.sizes[rung], other)[1]


def _divide(ladder: Ladder, lower: int, upper: int) -> int:
    """Return the first rung from which on the clusters are more like `upper` than `lower`."""
    leanings = [
        ladder.sizes[rung] @ (_likeness(ladder, rung, lower) - _likeness(ladder, rung, upper))
        for rung in range(lower, upper)
    ]
    return lower + 1 + int(np.cumsum(leanings).argmax())


def _most_lasting(ladder: Ladder, anchor: int, span: range) -> CandidateLevel:
    """Choose clusters from the rungs in `span`, so that the states' lives add up to the most.

    No one scale suits a hall and a closet, so each is taken from a rung of its own. Where
    nothing lasts, the clusters are those of the `anchor` rung.
    """
    labels = ladder.rungs[anchor].astype(np.int64)
    heights, worth = np.full(len(labels), float(anchor)), np.zeros(len(labels))
    for rung in span:
        clusters, life = ladder.rungs[rung], ladder.lives[rung]
        own = np.minimum(life, _LONGEST_LIFE) * ((life >= CLEAR_LIFE) | (rung == anchor))
        parts = np.bincount(clusters, worth) / ladder.sizes[rung]
        wins = own > (_COARSER_WINS if rung > anchor else 1) * parts
        states = np.flatnonzero(wins[clusters])
        taken = clusters[states].astype(np.int64)
        labels[states] = taken + (rung + 1) * len(labels)
        heights[states], worth[states] = ladder.middles[rung][taken], own[taken]
    return CandidateLevel(anchor, labels, scale_of(heights))
