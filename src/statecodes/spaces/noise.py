"""Which of the counted moves are too rare to trust.

A misrecorded state adds two moves that never happened, to and from a random place. So false moves
are rare, are scattered over all pairs of states, and in a log come in twos that return to where
they began. A rarely used door is rare too, but the walker stays on its far side.
"""

from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from statecodes.spaces.outcomes import Outcomes, merge_outcomes

_RARE = 0.15  # of the count of a usual move at either end
_FALSE_ALARMS = 0.02  # the expected number of false moves that pass for real by their count
_FEW = 8  # scattered moves, which may well all be doors
_MOST_NEIGHBOURS = 30  # of a state that still has a locality
_BLOCK = 20_000


def trusted_moves(
    n_states: int,
    origin: np.ndarray,
    target: np.ndarray,
    count: np.ndarray,
    row_moves: np.ndarray,
) -> np.ndarray:
    """Return which moves to keep. `row_moves` is the move of each row, in the order logged."""
    keep, moving = np.ones(len(count), dtype=bool), origin != target
    if moving.sum() > 2 * _FEW and np.array_equal(count, count.round()):
        steps = (np.cumsum(moving) - 1)[row_moves[moving[row_moves]]]
        keep[moving] = _Moves(
            n_states, origin[moving], target[moving], count[moving], steps
        ).trusted()
    return keep


def believed_steps(rows: Outcomes, trusted: np.ndarray) -> tuple[Outcomes, np.ndarray, int]:
    """Return the rows with their blips mended, which of them to keep, and how many were mended.

    A rare move may be an action's rare disaster. So it is left out of the outcomes only if it
    carries no reward, cost or ending, and the log does not show the walker before and after it.
    """
    linked = ~rows.terminated[:-1] & (rows.next_state[:-1] == rows.state[1:])
    linked &= (rows.probability == 1).all() and linked.mean() > 0.5
    blips = np.flatnonzero(linked & ~trusted[:-1] & ~trusted[1:])
    blips = blips[~np.isin(blips - 1, blips) & ~np.isin(blips + 1, blips)]
    blips, between = _explained(rows, trusted, blips)
    state, following, keep = rows.state.copy(), rows.next_state.copy(), trusted.copy()
    following[blips] = state[blips + 1] = between
    keep[blips] = keep[blips + 1] = True
    keep |= np.append(False, linked & trusted[:-1]) & np.append(linked & trusted[1:], False)
    for carried in (rows.reward, rows.cost, rows.terminated):
        keep |= False if carried is None else carried != 0
    return replace(rows, state=state, next_state=following), keep, len(blips)


def _explained(
    rows: Outcomes, trusted: np.ndarray, blips: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the blips that one other state between their steps makes usual, and those states."""
    if not len(blips):
        return blips, blips
    usual = Outcomes(**{key: array[trusted] for key, array in rows.arrays().items()})
    table = merge_outcomes(usual)
    n_states = max(rows.state.max(), rows.next_state.max()) + 1
    n_actions = rows.action.max() + 1

    def options(known: str, sought: str, steps: np.ndarray) -> csr_array:
        """For each step, one more than the usual outcome that each `sought` state would make it."""
        keys = [
            (getattr(each, known) * n_actions + each.action) * 2 + each.terminated
            for each in (table, rows)
        ]
        number = np.unique(np.append(keys[0], keys[1][steps]), return_inverse=True)[1]
        places = number[: len(table)], getattr(table, sought)
        shape = number.max() + 1, n_states
        return csr_array((np.arange(1, len(table) + 1), places), shape)[number[len(table) :]]

    into, out = options("state", "next_state", blips), options("next_state", "state", blips + 1)
    both = into.multiply(out > 0).tocoo()
    if not both.nnz:
        return blips[:0], blips[:0]
    blip, between = both.coords
    pair = both.data - 1, out[blip, between] - 1
    chance, merged_into = table.probability[pair[0]] * table.probability[pair[1]], table.find(usual)
    for key in rows.arrays().keys() & {"reward", "cost"}:
        low, high = getattr(table, key).copy(), getattr(table, key).copy()
        np.minimum.at(low, merged_into, getattr(usual, key))
        np.maximum.at(high, merged_into, getattr(usual, key))
        for step, outcome in enumerate(pair):
            amount = getattr(rows, key)[blips[blip] + step]
            chance *= (low[outcome] <= amount) & (amount <= high[outcome])
    order = np.argsort(-chance, kind="stable")[: np.count_nonzero(chance)]
    best = order[np.unique(blip[order], return_index=True)[1]]
    return blips[blip[best]], between[best]


class _Moves:
    def __init__(
        self, n: int, origin: np.ndarray, target: np.ndarray, count: np.ndarray, steps: np.ndarray
    ) -> None:
        self.n, self.origin, self.target, self.count = n, origin, target, count
        self.visits = np.bincount(origin, count, n) + np.bincount(target, count, n)
        squares = np.bincount(origin, count**2, n) + np.bincount(target, count**2, n)
        usual = squares / np.maximum(self.visits, 1)
        self.rare = count < _RARE * np.minimum(usual[origin], usual[target])
        linked = target[steps[:-1]] == origin[steps[1:]]
        is_log = len(steps) > len(count) and linked.mean() > 0.5
        self.steps = steps if is_log else steps[:0]
        self.linked = np.concatenate([[False], linked, [False]]) if is_log else np.zeros(1, bool)

    def trusted(self) -> np.ndarray:
        count = self.count
        trusted = self._beyond_chance(count, count[self.rare | (count == 1)].sum())
        if trusted.all() or count[trusted].sum() < 0.5 * count.sum():
            return np.ones(len(count), dtype=bool)
        known = np.bincount(self.origin[trusted], minlength=self.n) > 0
        far = self._far(trusted, self.origin, self.target, ~trusted)
        blips, passages, short_passages = self._runs(trusted)
        wormholes = far & known[self.origin] & known[self.target]
        is_scattered = (far & self.rare).sum() > max(_FEW, 0.3 * (self.rare & ~trusted).sum())
        if not is_scattered and (wormholes & (blips > 0)).sum() <= max(_FEW, 0.4 * wormholes.sum()):
            return ~(far & (self.rare | wormholes) & (blips >= count))

        # A state that is entered again and again, and never left, ends episodes.
        is_left = np.bincount(self.origin, minlength=self.n) > 0
        trusted |= ~is_left[self.target] & (self.visits[self.target] > 2)
        both_ways = self._both_ways(passages)
        trusted |= (passages > 0) & self._beyond_chance(
            both_ways, 2 * (far & (both_ways == 1)).sum()
        )
        if (~trusted & far & (short_passages > 0)).sum() <= _FEW:
            trusted |= far & (short_passages > 0)
        # Where the log is thin, a real move may be seen once. It is then beside trusted ones.
        for _ in range(3):
            candidates = ~trusted & ~self.rare & (blips < count)
            trusted |= candidates & ~self._far(trusted, self.origin, self.target, candidates)
        return trusted

    def _beyond_chance(self, count: np.ndarray, n_false: float) -> np.ndarray:
        """Whether `n_false` steps, scattered over all pairs, are too few to make up a count."""
        from scipy.special import pdtrc

        share = self.visits / self.visits.sum()
        here, there = share[self.origin], share[self.target]
        rate = max(n_false, 1) * np.maximum((here + there) / (2 * self.n), here * there)
        return (count > 0) & (pdtrc(np.maximum(count - 1, 0), rate) * self.n**2 < _FALSE_ALARMS)

    def _both_ways(self, count: np.ndarray) -> np.ndarray:
        pairs = np.minimum(self.origin, self.target) * self.n + np.maximum(self.origin, self.target)
        pair = np.unique(pairs, return_inverse=True)[1]
        return np.bincount(pair, count)[pair]

    def _far(
        self, trusted: np.ndarray, first: np.ndarray, second: np.ndarray, asked: np.ndarray
    ) -> np.ndarray:
        """Whether the `asked` pairs of states lie more than four trusted moves apart."""
        ends, stay = (self.origin[trusted], self.target[trusted]), np.arange(self.n)
        rows, cols = np.concatenate([*ends, stay]), np.concatenate([*ends[::-1], stay])
        links = csr_array((np.ones(len(rows), np.float32), (rows, cols)), shape=(self.n, self.n))
        is_hub = np.diff(links.indptr) > _MOST_NEIGHBOURS
        by_hub = links @ is_hub > 0
        far = np.zeros(len(first), dtype=bool)
        pairs = np.flatnonzero(asked & ~by_hub[first] & ~by_hub[second])
        for start in range(0, len(pairs), _BLOCK):
            block = pairs[start : start + _BLOCK]
            shared = (links[first[block]] @ links).multiply(links[second[block]] @ links)
            far[block] = shared.sum(axis=1) == 0
        return far

    def _runs(self, trusted: np.ndarray) -> list[np.ndarray]:
        """Sort a log's runs of doubtful steps, and count each move's steps in each kind.

        A blip comes back to where it began. A passage leads from settled walking in one place to
        settled walking in another, and a short one passes one door.
        """
        steps, linked = self.steps, self.linked
        doubtful = ~trusted[steps]
        goes_on = linked & np.append(False, doubtful) & np.append(doubtful, False)
        first, last = (
            np.flatnonzero(doubtful & ~goes_on[:-1]),
            np.flatnonzero(doubtful & ~goes_on[1:]),
        )
        length = last - first + 1
        ends = self.origin[steps[first]], self.target[steps[last]]
        leads_away = self._far(trusted, *ends, np.ones(len(first), dtype=bool))
        # Padded, so that the two steps on either side of a run can be looked up.
        sure, joined = np.pad(~doubtful, 2), np.pad(linked, 2)
        settled = joined[first + 1] & joined[first + 2] & sure[first]
        settled &= joined[last + 3] & joined[last + 4] & sure[last + 4]
        passage = leads_away & settled
        kinds = ~leads_away & (length > 1) & (length < 5), passage, passage & (length < 3)
        moves = steps[doubtful]
        return [np.bincount(moves, np.repeat(kind, length), len(trusted)) for kind in kinds]
