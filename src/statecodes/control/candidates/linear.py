"""A linear model of the history, and its linear-quadratic regulator."""

from __future__ import annotations

import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy.linalg import LinAlgWarning, solve_discrete_are

from statecodes.control.candidates.target import find_cost
from statecodes.control.frame import Frame, Policy
from statecodes.control.history.memory import History, Window, flat
from statecodes.control.log import Log
from statecodes.control.regression import fit_robust

MAX_READINGS = 30
_PRICES = (0.003, 0.03, 0.3, 3, 30)  # of an action of half its range, in mean logged costs
_OFFSET_RATE = 0.1


@dataclass(frozen=True, eq=False)
class Linear:
    """Its state is the recent readings, the recent actions, an estimated offset and 1.

    The offset is what the model keeps missing. Following it removes a steady error.
    """

    name: ClassVar[str] = "linear"

    lags: int
    step: np.ndarray  # from the state and the action to the next readings
    gains: np.ndarray  # from the state to the action
    curvature: np.ndarray  # of the cost of another action than that
    offset_rate: float
    is_smooth: bool  # whether it pays for changing the action, rather than for its size

    def start(self, frame: Frame) -> Policy:
        history, actions = frame.history, frame.actions
        choices = actions.levels - history.rest
        sizes = np.sum(choices @ self.curvature * choices, axis=1) / 2
        state: np.ndarray = np.zeros(0)

        def policy(window: Window) -> np.ndarray:
            nonlocal state
            offset = np.zeros(window.now.shape)
            if self.offset_rate and state.size:
                expected = np.hstack([state, window.done[:, 0] - history.rest]) @ self.step
                offset = state[:, -1 - len(history.W) : -1]
                offset = offset + self.offset_rate * (window.now - expected) * ~history.is_held
            state = _state(history, window, self.lags, offset)
            best = state @ self.gains
            if actions.is_continuous:
                return (best + history.rest).clip(-1, 1)
            return actions.levels[np.argmax(best @ self.curvature @ choices.T - sizes, axis=1)]

        return policy

    def remembers(self, frame: Frame) -> bool:
        return bool(self.lags or frame.history.delay or self.offset_rate or self.is_smooth)


def _state(history: History, window: Window, lags: int, offset: np.ndarray) -> np.ndarray:
    done = window.done[:, : max(history.delay + lags, 1)] - history.rest
    parts = flat(window.seen[:, : lags + 1]), flat(done), offset, np.ones((len(offset), 1))
    return np.concatenate(parts, axis=1)


def linear_designs(frame: Frame, log: Log, discount: float) -> Iterator[Linear]:
    """Yield regulators of several tempers, among which the judge is to choose."""
    history = frame.history
    cost = find_cost(log) if len(history.W) <= MAX_READINGS else None
    if cost is None:
        return
    # A regulator that discounts as much as the task would let a slow drift pass.
    patience = 1 - (1 - discount) / 10
    for lags in sorted({history.lags if len(history.hidden) else 0, history.lags}):
        step = _fit_step(history, log, lags)
        for is_smooth in (False, True)[: 1 + (lags == history.lags)]:
            for price in _PRICES:
                solved = regulator(history, step, lags, cost, price, is_smooth, patience)
                if solved is None:
                    continue
                for rate in (0, _OFFSET_RATE)[: 1 + (lags == history.lags)]:
                    yield Linear(lags, step, *solved, rate, is_smooth)


def _fit_step(history: History, log: Log, lags: int) -> np.ndarray:
    rows, d = log.with_history(history.delay + lags, most=10_000), log.before.shape[1]
    state = _state(history, history.logged(log, rows), lags, np.zeros((len(rows), d)))
    m, first = log.levels.shape[1], (lags + 1) * d
    design = np.hstack([state, log.levels[rows] - history.rest])
    # An action acts from `delay` steps on, for as many more as echo.
    is_used = np.ones(design.shape[1], dtype=bool)
    ages = np.arange(design.shape[1] - first - d - 1 - m) // m + 1
    is_used[first : first + len(ages)] = (ages >= history.delay) & (
        ages <= history.delay + min(lags, history.echoes)
    )
    is_used[-m - 1 - d : -m], is_used[-m:] = False, not history.delay
    used = np.append(-m - 1, np.flatnonzero(is_used))
    step = np.zeros((design.shape[1], d))
    step[used] = fit_robust(design[:, used], (log.after - log.before)[rows] * ~history.is_held)
    step[:d] += np.eye(d)
    step[-m - 1 - d : -m - 1] = np.diag(~history.is_held)
    return step


def regulator(
    history: History,
    step: np.ndarray,
    lags: int,
    cost: np.ndarray,
    price: float,
    is_smooth: bool,
    discount: float,
) -> tuple[np.ndarray, np.ndarray] | None:
    """Return the gains and the curvature, or None if no regulator steadies the model."""
    d, m = step.shape[1], len(history.rest)
    n, first = len(step) - m, (lags + 1) * d
    moves = np.zeros((n, n + m))  # from the state and the action to the next state
    moves[:d] = step.T
    moves[d:first, : first - d] = np.eye(first - d)
    moves[first : first + m, n:] = np.eye(m)
    moves[first + m : n - d - 1, first : n - d - 1 - m] = np.eye(n - d - 1 - m - first)
    moves[n - d - 1 :, n - d - 1 : n] = np.eye(d + 1)
    errors = np.zeros((len(cost), n + m))
    errors[:, :d], errors[:, n - 1] = cost[:, :-1], cost[:, -1]

    effort = np.eye(n + m)[n:]
    if is_smooth:
        effort[:, first : first + m] = -np.eye(m)
    else:
        given = np.append(np.flatnonzero(history.is_held), np.arange(n - d - 1, n))
        effort[:, given] = -_steady_action(moves, errors, given)
    both = errors.T @ errors + price * effort.T @ effort + 1e-9 * np.eye(n + m)
    A, B = np.hsplit(np.sqrt(discount) * moves, [n])
    try:
        with warnings.catch_warnings(action="ignore", category=LinAlgWarning):
            P = solve_discrete_are(A, B, both[:n, :n], both[n:, n:], s=both[:n, n:], balanced=False)
    except (np.linalg.LinAlgError, ValueError):
        return None
    curvature = both[n:, n:] + B.T @ P @ B
    return -np.linalg.solve(curvature, B.T @ P @ A + both[n:, :n]).T, curvature


def _steady_action(moves: np.ndarray, errors: np.ndarray, given: np.ndarray) -> np.ndarray:
    """Return the action that holds the cheapest rest, as a linear function of the `given` parts."""
    n, size = moves.shape
    system = np.vstack([1e3 * (moves - np.eye(n, size)), errors, 1e-2 * np.eye(size)[n:]])
    free = np.setdiff1d(np.arange(size), given)
    return np.linalg.lstsq(system[:, free], -system[:, given])[0][n - size :]
