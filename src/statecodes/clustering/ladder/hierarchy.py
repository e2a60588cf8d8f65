"""Nested levels of rooms, communities or basins, from maximising Eq. 26 over a ladder of scales."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from statecodes.clustering.gibbs import chain_seeds
from statecodes.clustering.gibbs.consensus import certainty
from statecodes.clustering.ladder.chance import recurs
from statecodes.clustering.ladder.levels import (
    CONTENDER,
    FURTHER_LIFE,
    CandidateLevel,
    candidate_levels,
    level_at_papers_scale,
    level_with_count,
)
from statecodes.clustering.ladder.merging import without_plateaus, without_scraps
from statecodes.clustering.ladder.network import concentration, description_length, pieces
from statecodes.clustering.ladder.rungs import LARGE_NETWORK, Ladder, majorities
from statecodes.clustering.ladder.search import Search
from statecodes.clustering.traffic import Traffic
from statecodes.seeds import RandomState, derive_seed, master_seed
from statecodes.spaces.space import Space

_NEAR_TIE = 0.75  # of the best worth, from which the shorter description decides
_WORTH_TELLING = 0.65  # of the best worth; lower, so that whatever another seed may choose is told
_LINKS_IN_ALL_COPIES = 2_500_000
_COPIES_TO_CHOOSE = 16


@dataclass(frozen=True, eq=False)
class Hierarchy:
    """What `find_hierarchy` found. Every cluster is connected."""

    space: Space
    levels: np.ndarray  # levels x states, nested, finest first
    stability: np.ndarray  # of each level: the mean certainty of a visit
    chosen: int  # the clearest level, or the one that was asked for
    certainties: np.ndarray  # levels x states
    has_structure: bool  # whether any level stands out
    n_links: int
    scales: np.ndarray = field(repr=False)  # levels x states: the N that gives each its cluster
    near_ties: tuple[int, ...] = ()  # the levels that are about as good as the chosen one
    is_count_given: bool = False

    @property
    def labels(self) -> np.ndarray:
        """Each state's cluster at the chosen level."""
        return self.levels[self.chosen]

    def restarts(self, level: int, seeds: list[int]) -> np.ndarray:
        """Return seeds x states: a level found afresh in resampled copies of the traffic."""
        return self._in_copies(Search.of(Traffic.of(self.space)), level, seeds)

    def _in_copies(self, search: Search, level: int, seeds: list[int]) -> np.ndarray:
        if self.is_count_given and level == self.chosen:
            return search.in_copies(self.scales[level], seeds, most=self.labels.max() + 1)
        return search.in_copies(self.scales[level], seeds, is_scale_known=self.has_structure)


class _Level(NamedTuple):
    labels: np.ndarray
    scales: np.ndarray
    is_near_tie: bool = False


def find_hierarchy(
    space: Space,
    resolution: float = 1.0,
    random_state: RandomState = 0,
    progress: Callable[[int, int], None] = lambda done, total: None,
    n_clusters: int | None = None,
    n_copies: int = 25,
) -> Hierarchy:
    """Find the levels that stand out in a space, or if none does, one at the paper's scale.

    A `resolution` r other than 1 adds the level whose scales are those of the clearest over r², and
    `n_clusters` adds one with that many. Each level is judged on `n_copies` resampled copies, or
    in a large space on as few as one.
    """
    seed, search = master_seed(random_state), Search.of(Traffic.of(space))
    network, rng = search.network, np.random.default_rng(derive_seed(seed, "levels"))
    ladder = Ladder(network, seed, progress)
    candidates = candidate_levels(ladder, rng)
    if not any(recurs(ladder, search, int(each.rung), each.scales, rng) for each in candidates):
        candidates = []
    has_structure, ties = bool(candidates), []
    if n_clusters is not None:
        first = level_with_count(ladder, n_clusters)
        labels = first.labels
    else:
        first, *ties = _best(search, candidates, rng) or [level_at_papers_scale(ladder)]
        if resolution != 1:
            rung = first.rung - 2 * np.log2(resolution) * ladder.per_doubling
            first, ties = CandidateLevel(rung, first.labels, first.scales / resolution**2), []
        labels = search.settle(first.scales, rng, first.labels if resolution == 1 else None)
        if resolution <= 1:
            labels = without_plateaus(network, without_scraps(network, labels))
            has_structure &= bool(labels.any()) or resolution < 1
    others = [
        (other, any(other is tie for tie in ties)) for other in candidates if other is not first
    ]
    levels, chosen = _nested(ladder, search, first._replace(labels=labels), others, rng)

    found = Hierarchy(
        space,
        np.array([level.labels for level in levels], dtype=np.int64),
        np.zeros(len(levels)),
        chosen,
        np.zeros((len(levels), len(space))),
        has_structure,
        len(network.indices),
        np.array([level.scales for level in levels]),
        tuple(place for place, level in enumerate(levels) if level.is_near_tie),
        n_clusters is not None,
    )
    seeds = chain_seeds(seed, n_copies)[: max(_LINKS_IN_ALL_COPIES // (found.n_links + 1), 1)]
    for place, labels in enumerate(found.levels):
        if labels.any():  # that the copies agree on one cluster of everything says nothing for it
            copies = found._in_copies(search, place, seeds)
            found.certainties[place] = certainty(copies, labels, network.size).clip(0, 1)
            found.stability[place] = np.average(found.certainties[place], weights=network.size)
    return found


def _best(
    search: Search, candidates: list[CandidateLevel], rng: np.random.Generator
) -> list[CandidateLevel]:
    """Return the level to report, and then those that are about as good.

    A level's worth is its merit times how well resampled copies reproduce it. Among those of
    nearly the best worth, the one that describes the traffic most briefly is reported.
    """
    network = search.network
    contenders = [each for each in candidates if each.merit >= CONTENDER * candidates[0].merit]
    if len(contenders) < 2:
        return contenders
    worth, lengths = np.array([each.merit for each in contenders]), np.zeros(len(contenders))
    seeds = rng.integers(2**32, size=min(_COPIES_TO_CHOOSE, LARGE_NETWORK // len(network.indices)))
    for place, contender in enumerate(contenders):
        labels = without_scraps(network, pieces(network, contender.labels))
        lengths[place] = description_length(network, labels, search.n_observations)
        if len(seeds) > 1:
            sure = certainty(
                search.in_copies(contender.scales, seeds.tolist()), labels, network.size
            )
            share = concentration(network, labels)
            by_chance = share / (2 - share)
            beyond_chance = np.average(sure, weights=network.size) - by_chance
            worth[place] *= max(beyond_chance, 0) / max(1 - by_chance, 1e-9)
    best = int(np.where(worth >= _NEAR_TIE * worth.max(), lengths, np.inf).argmin())
    told = np.flatnonzero(worth >= _WORTH_TELLING * worth.max())
    return [contenders[place] for place in (best, *told[told != best])]


def _nested(
    ladder: Ladder,
    search: Search,
    first: CandidateLevel,
    others: list[tuple[CandidateLevel, bool]],
    rng: np.random.Generator,
) -> tuple[list[_Level], int]:
    """Fit the `others`, each with whether it is a near tie, into and around the `first` level.

    Returns the levels, finest first, and the place of the first among them.
    """
    network, levels = search.network, [_Level(first.labels, first.scales)]

    def adds_to(level: _Level, neighbour: _Level) -> bool:
        is_new = level.labels.max() != neighbour.labels.max()
        return is_new and (level.is_near_tie or ladder.mean_life(level.labels) >= FURTHER_LIFE)

    others = sorted(others, key=lambda other: other[0].rung)
    n_finer = sum(other.rung < first.rung for other, _ in others)
    for other, is_near_tie in reversed(others[:n_finer]):
        inside = search.within(levels[0].labels)
        labels = without_scraps(inside.network, inside.settle(other.scales, rng, other.labels))
        labels = without_plateaus(inside.network, labels)
        if adds_to(level := _Level(labels, other.scales, is_near_tie), levels[0]):
            levels.insert(0, level)
    chosen = len(levels) - 1
    for other, is_near_tie in others[n_finer:]:
        below, own = levels[-1].labels, search.settle(other.scales, rng, other.labels)
        groups = majorities(below, own, network.size, int(below.max()) + 1)[0]
        level = _Level(pieces(network, groups[below]), other.scales, is_near_tie)
        if adds_to(level, levels[-1]):
            levels.append(level)
    return levels, chosen
