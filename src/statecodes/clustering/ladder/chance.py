"""Whether a rung is more than a random graph or open ground would show."""

import numpy as np

from statecodes.clustering.ladder.copies import rewired
from statecodes.clustering.ladder.network import as_matrix, concentration, objective
from statecodes.clustering.ladder.potts import Network, maximise
from statecodes.clustering.ladder.rungs import SMALL_NETWORK, Ladder, in_threads
from statecodes.clustering.ladder.search import Search

# Pieces of open ground and of random graphs seldom live this long, and rooms nearly always do.
CLEAR_LIFE = 2.2

_OPEN_LIFE = 1.5  # that many pieces of open ground stay under; two halves reach CLEAR_LIFE
_OPEN_KEPT_LIFE = 0.7  # that open ground stays under, in life times the time scale that is kept
_TRACE_LIFE = 2.5  # that pieces of the trace of a short walk over open ground stay under
_WELL_MIXED = 0.6  # the share of the time scale that pieces of open ground do not keep
_FEW_CLUSTERS = 1.3
_AGREEMENT = 0.7
_DEVIATIONS = 4.0
_PROBES = 8
_RELAXATIONS = 3.0
_MOST_STEPS = 200


def stands_out(ladder: Ladder, rung: int, rng: np.random.Generator) -> bool:
    """Whether the clusters live long, or else beat both open ground and rewired copies.

    Open ground beats its rewired copies too. Its pieces are short-lived, though, and a walk that
    leaves one tends to step straight back, which it does not from a well-mixed community.
    """
    network, labels = ladder.network, ladder.rungs[rung]
    # That some connected parts are whole says nothing for the borders within the others.
    traffic = ladder.sizes[rung] * ladder.is_piece[rung]
    life = np.average(ladder.lives[rung], weights=traffic if traffic.any() else ladder.sizes[rung])
    if life >= CLEAR_LIFE:
        return True
    crowding = concentration(network, labels)
    is_enclosed = life >= _OPEN_LIFE + 2 * (CLEAR_LIFE - _OPEN_LIFE) * crowding
    # A few large communities have short lives: each splits into noise soon below their merger.
    if_well_mixed = _OPEN_KEPT_LIFE * (1 - _FEW_CLUSTERS * min(crowding, 0.5))
    if life > if_well_mixed and not is_enclosed:
        share = min(_OPEN_KEPT_LIFE / life, max(_WELL_MIXED, if_well_mixed / life))
        is_enclosed = _keeps_its_pace(network, labels, share, rng)
    return bool(is_enclosed) and beats_rewiring(ladder, rung, rng)


def recurs(
    ladder: Ladder, search: Search, rung: int, scales: np.ndarray, rng: np.random.Generator
) -> bool:
    """Whether a level of a log is more than the accident of one walk.

    A short walk over open ground leaves a trace with necks of its own, which last on the ladder
    but differ from one half of the log to the other.
    """
    if not search.stretches or ladder.life_of_rung[rung] >= _TRACE_LIFE:
        return True
    if _keeps_its_pace(ladder.network, ladder.rungs[rung], _WELL_MIXED, rng):
        return True
    return search.agreement_of_halves(scales, rng) >= _AGREEMENT


def beats_rewiring(ladder: Ladder, rung: int, rng: np.random.Generator) -> bool:
    """Whether the rung's Q is well above the best that rewired copies reach at its scale."""
    network, scale = ladder.network, ladder.scale_of(rung)

    def best_of_a_copy(own: np.random.Generator) -> float:
        copy = rewired(network, own)
        return objective(copy, maximise(copy, scale, own, maximise(copy, scale, own)[0])[0], scale)

    n_links = len(network.indices)
    n_copies = int(np.clip(4 * SMALL_NETWORK // (n_links + 1), 2, 20))
    chance = list(in_threads(best_of_a_copy, rng.spawn(n_copies)))
    excess = objective(network, ladder.rungs[rung], scale) - np.mean(chance)
    # Few copies may agree by luck. Q varies about as the root of the number of links that are cut.
    least = 0.2 * np.sqrt((1 - concentration(network, ladder.rungs[rung])) / (n_links + 1))
    return bool(excess > _DEVIATIONS * max(np.std(chance, ddof=1), least * (n_copies < 20), 1e-9))


def _keeps_its_pace(
    network: Network, labels: np.ndarray, share: float, rng: np.random.Generator
) -> bool:
    """Whether a walk goes on forgetting its cluster at this `share` of the rate of its first step.

    The walk is lazy, and is followed for a few of the relaxation times that its first step implies.
    """
    links, size, count = as_matrix(network), network.size[:, None], int(labels.max()) + 1
    marks = (np.eye(count) if count <= _PROBES else rng.normal(size=(count, _PROBES)))[labels]
    marks -= (size * marks).sum(axis=0) / size.sum()
    staying, start = 1 - links.sum(axis=1)[:, None] / (4 * size), np.sum(size * marks**2)
    later = staying * marks + links @ marks / (4 * size)
    first_rate = -np.log(np.sum(size * marks * later) / start)
    for steps in range(2, 2 * _MOST_STEPS, 2):  # the square of the marks looks twice as far ahead
        if -np.log(np.sum(size * later**2) / start) / steps < share * first_rate:
            return False
        if steps * first_rate >= _RELAXATIONS:
            break
        later = staying * later + links @ later / (4 * size)
    return True
