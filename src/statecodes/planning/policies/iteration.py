"""Optimal values by Gauss-Seidel sweeps, with policy iteration where they are slow to settle.

Values start at or below the optimum and only rise, and a state changes its choice only for a
strictly better one. So a policy that ends never becomes one that loops, unless the loop pays.
"""

import warnings
from math import isqrt

import numpy as np
from scipy.sparse import csr_array, diags_array, eye_array

from statecodes.compiling import compiled
from statecodes.notes import Note
from statecodes.planning.policies.choices import NONE, Choices

SMALLEST = 1e-280  # values below this have lost their precision

_TIE = 1e-12  # relative differences that may be rounding
_MOST_ROUNDS = 200
_ALWAYS_FACTORED = 1000  # states


def optimise(
    choices: Choices, policy: np.ndarray, order: np.ndarray, values: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Return the optimal values and policy of a problem in which no loop pays.

    `policy` must be sure to end, and `order` lists the states that have choices, best first.
    `values` are a start that no sweep can lower. Left out, they are those of `policy`.
    """
    choices, policy = _without_stays(choices), policy.copy()
    if values is None:
        values = _evaluate(choices, policy, np.zeros(choices.n_states), 1.0)
    # Where no rewards can cancel, even the tiniest values are exact enough to choose by.
    mixed = choices.reward.min(initial=0) < 0 < choices.reward.max(initial=0)
    floor = float(np.median(np.abs(choices.reward[choices.reward != 0]))) if mixed else SMALLEST
    settled = max(1e-11 * (1 - choices.going_on.max(initial=0)), 1e-14)
    for round_number in range(_MOST_ROUNDS):
        before, earlier = policy.copy(), values.copy()
        change = _sweep(choices, order, values, policy, floor, settled, _TIE)
        looping = _looping(choices, policy)
        policy[looping] = before[looping]  # Only rounding can have made a loop look better.
        risen = values - earlier > 10 * _TIE * (np.abs(values) + floor)
        if change <= settled or (round_number and not risen.any()):
            return values, policy
        values = _evaluate(choices, policy, values, floor)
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
    policy, order = choices.any_of(choices.ends), np.unique(choices.state)
    values, floor = np.zeros(choices.n_states), float(choices.reward.max())
    for round_number in range(_MOST_ROUNDS):
        before = policy.copy()
        _sweep(choices, order, values, policy, floor, 1e-14, 1000 * _TIE)
        looping = _looping(choices, policy)
        if looping.any() or (round_number and np.array_equal(before, policy)):
            break
        values = _evaluate(choices, policy, values, floor)
    return looping


def _sweep(
    choices: Choices, order: np.ndarray, values: np.ndarray, policy: np.ndarray, *limits: float
) -> float:
    """Sweep for about as long as one exact evaluation takes on a map."""
    weights, n_sweeps = choices.weights, max(100, 2 * isqrt(len(order)))
    # Unsigned indices spare the compiled loop a test for negative ones.
    structure = (
        part.astype(np.uint32) for part in (choices.first, weights.indptr, weights.indices)
    )
    return _sweeps(
        *structure, weights.data, choices.reward, order, values, policy, n_sweeps, *limits
    )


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


def _looping(choices: Choices, policy: np.ndarray) -> np.ndarray:
    """Return the states from which `policy` can never end."""
    acting = policy != NONE
    if choices.ends[policy[acting]].all():
        return np.zeros(len(policy), dtype=bool)
    taken = choices.select(policy[acting])
    return acting & (taken.approach(taken.ends)[0] == NONE)


def _evaluate(choices: Choices, policy: np.ndarray, guess: np.ndarray, floor: float) -> np.ndarray:
    """Solve the linear equations of a policy's values.

    Iteration is quick where states mix well, and elimination where they do not, as on maps.
    """
    from scipy.sparse.linalg import bicgstab, splu

    states = np.flatnonzero(policy != NONE)
    reward, values = choices.reward[policy[states]], np.zeros(len(policy))
    if not len(states):
        return values
    system = csr_array(eye_array(len(states)) - choices.weights[policy[states]][:, states])
    if len(states) > _ALWAYS_FACTORED:
        size = np.abs(guess[states]) + floor
        scaled = diags_array(1 / size) @ system @ diags_array(size)
        with np.errstate(all="ignore"):
            found, _ = bicgstab(
                scaled, reward / size, guess[states] / size, rtol=1e-15, maxiter=100
            )
            error = np.abs(scaled @ found - reward / size)
        if (error <= 1e-14 * (1 + np.abs(found))).all() and np.isfinite(found).all():
            values[states] = found * size
            return values
    # Without pivoting, the elimination keeps the relative precision of small values.
    factors = splu(system.tocsc(), diag_pivot_thresh=0, options={"SymmetricMode": True})
    values[states] = factors.solve(reward)
    return values
