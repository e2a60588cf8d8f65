"""Optimal values by Gauss-Seidel sweeps, with policy iteration where they are slow to settle.

Values start at or below the optimum and only rise, and a state changes its choice only for a
strictly better one. So a policy that ends never becomes one that loops, unless the loop pays.
"""

import warnings
from math import isqrt

import numpy as np
from scipy.sparse import csr_array

from statecodes.compiling import compiled
from statecodes.notes import Note
from statecodes.paths.equations import solve_chain
from statecodes.planning.policies.choices import NONE, Choices

SMALLEST = 1e-280  # values below this have lost their precision

_TIE = 1e-12  # relative differences that may be rounding
_MOST_ROUNDS = 200
_FEW_SWEEPS = 10


def optimise(
    choices: Choices, policy: np.ndarray, order: np.ndarray, values: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Return the optimal values and policy of a problem in which no loop pays.

    `policy` must be sure to end, and `order` lists the states that have choices, best first.
    `values` are a start that no sweep can lower. Left out, they are those of `policy`.
    """
    choices, policy = _without_stays(choices), policy.copy()
    # Where no rewards can cancel, even the tiniest values are exact enough to choose by.
    mixed = choices.reward.min(initial=0) < 0 < choices.reward.max(initial=0)
    floor = float(np.median(np.abs(choices.reward[choices.reward != 0]))) if mixed else SMALLEST
    rounds = _Rounds(choices, order, floor)
    if values is None:
        values = rounds.evaluate(policy, np.zeros(choices.n_states))
    settled = max(1e-11 * (1 - choices.going_on.max(initial=0)), 1e-14)
    for round_number in range(_MOST_ROUNDS):
        before, earlier = policy.copy(), values.copy()
        change = rounds.sweep(values, policy, settled, _TIE)
        looping = looping_states(choices, policy)
        policy[looping] = before[looping]  # Only rounding can have made a loop look better.
        risen = values - earlier > 10 * _TIE * (np.abs(values) + floor)
        if change <= settled or (round_number and not risen.any()):
            return values, policy
        values = rounds.evaluate(policy, values)
    warnings.warn(
        Note("unsettled", "The values had not settled when the solver stopped."), stacklevel=1
    )
    return values, policy


def paying_loops(choices: Choices) -> np.ndarray:
    """Return some states from which a policy gains without limit, and none only if none exist."""
    choices = choices.select(choices.staying(~choices.ends))
    if not (choices.reward > 0).any():
        return np.zeros(choices.n_states, dtype=bool)
    choices = choices.with_stops(choices.any_of(np.ones(len(choices.state), dtype=bool)))
    policy, values = choices.any_of(choices.ends), np.zeros(choices.n_states)
    rounds = _Rounds(choices, np.unique(choices.state), float(choices.reward.max()))
    for round_number in range(_MOST_ROUNDS):
        before = policy.copy()
        rounds.sweep(values, policy, 1e-14, 1000 * _TIE)
        looping = looping_states(choices, policy)
        if looping.any() or (round_number and np.array_equal(before, policy)):
            break
        values = rounds.evaluate(policy, values)
    return looping


def chain_values(chain: Choices) -> np.ndarray:
    """Return the values where each state has one choice at most, and every episode ends."""
    return _solved(chain, chain.weights[:, chain.state], chain.reward)


def chain_visits(chain: Choices, starts: np.ndarray) -> np.ndarray:
    """Return the discounted number of visits to each state of such a chain."""
    return _solved(chain, chain.weights[:, chain.state].T.tocsr(), starts[chain.state])


def _solved(chain: Choices, weights: csr_array, side: np.ndarray) -> np.ndarray:
    found = np.zeros(chain.n_states)
    if side.any():
        floor = 1e-3 * np.abs(side).max()
        found[chain.state] = solve_chain(weights, side, 0 * side, floor, chain.is_narrow)[0]
    return found


class _Rounds:
    """The two halves of a round, which take about as long as each other."""

    def __init__(self, choices: Choices, order: np.ndarray, floor: float) -> None:
        self.choices, self.order, self.floor = choices, order, floor
        self.is_narrow = choices.is_narrow
        # Unsigned indices spare the compiled loop a test for negative ones.
        weights = choices.weights
        structure = choices.first, weights.indptr, weights.indices
        self.table = *(part.astype(np.uint32) for part in structure), weights.data, choices.reward

    def sweep(self, values: np.ndarray, policy: np.ndarray, settled: float, tie: float) -> float:
        """Improve both in place, and return the last sweep's largest relative change."""
        n_sweeps, before, limits = _FEW_SWEEPS, policy.copy(), (self.floor, settled, tie)
        if self.is_narrow:
            # Under a discount, sweeps often settle with no evaluation at all.
            side = min(self.choices.width, isqrt(len(self.order)))
            n_sweeps = max(100, 2 * side) if self.choices.ends.all() else n_sweeps + side // 5
        change = _sweeps(*self.table, self.order, values, policy, n_sweeps, *limits)
        if change > settled and len(news := np.flatnonzero(policy != before)):
            # Against the order, news travels one state in a sweep. So carry the best news back.
            order = self.choices.upstream(news[np.argsort(-values[news], kind="stable")])
            _sweeps(*self.table, order, values, policy, 1, *limits)
        return change

    def evaluate(self, policy: np.ndarray, guess: np.ndarray) -> np.ndarray:
        """Return the exact values of `policy`."""
        states, values = self.order, np.zeros(len(policy))
        if len(states):
            rows = policy[states]
            chain = self.choices.weights[rows][:, states], self.choices.reward[rows]
            values[states], factored = solve_chain(
                *chain, guess[states], self.floor, self.is_narrow
            )
            self.is_narrow |= factored
        return values


@compiled(nogil=True)
def _sweeps(
    first: np.ndarray,
    indptr: np.ndarray,
    following: np.ndarray,
    weight: np.ndarray,
    reward: np.ndarray,
    order: np.ndarray,
    values: np.ndarray,
    policy: np.ndarray,
    n_sweeps: int,
    floor: float,
    settled: float,
    tie: float,
) -> float:
    """Apply Bellman's equation in place. Returns the last sweep's largest relative change."""
    change = 0.0
    for _ in range(n_sweeps):
        change = 0.0
        for state in order:
            best, best_row, current = -np.inf, NONE, -np.inf
            for row in range(first[state], first[state + 1]):
                value = reward[row]
                for entry in range(indptr[row], indptr[row + 1]):
                    value += weight[entry] * values[following[entry]]
                if row == policy[state]:
                    current = value
                if value > best:
                    best, best_row = value, row
            size = abs(best) + floor
            if best - current > tie * size:
                policy[state], current = best_row, best
            if current - values[state] > change * size:
                change = (current - values[state]) / size
            # Arithmetic on numbers near the smallest is many times slower.
            if current > values[state] and abs(current) > 1e-20 * SMALLEST:
                values[state] = current
            elif current > values[state]:
                values[state] = 0.0
        if change <= settled:
            break
    return change


def _without_stays(choices: Choices) -> Choices:
    """Repeat each choice until it leaves its state. That has the same optimum, in fewer sweeps."""
    weights = choices.weights.copy()
    row = np.repeat(np.arange(len(choices.state)), np.diff(weights.indptr))
    stays = weights.indices == choices.state[row]
    leaving = 1 - np.bincount(row[stays], weights.data[stays], len(choices.state))
    changed = leaving > 1e-3  # Below this, the division would magnify rounding.
    leaving[~changed] = 1
    weights.data[stays & changed[row]] = 0
    weights.data /= leaving[row]
    weights.eliminate_zeros()
    return Choices(choices.state, choices.reward / leaving, weights, choices.number)


def looping_states(choices: Choices, policy: np.ndarray) -> np.ndarray:
    """Return the states from which `policy` can never end."""
    acting = policy != NONE
    if choices.ends[policy[acting]].all():
        return np.zeros(len(policy), dtype=bool)
    taken = choices.select(policy[acting])
    return acting & (taken.approach(taken.ends)[0] == NONE)
