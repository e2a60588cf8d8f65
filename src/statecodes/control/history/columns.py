"""Columns that need care: angles that wrap, a cosine beside its sine, and set points."""

import numpy as np

from statecodes.control.log import Log
from statecodes.logs.steps import Steps

_RARE = 0.1  # the share of steps in which a set point may change
_MAX_COLUMNS = 100  # among which pairs are looked for


def find_periods(log: Log | Steps) -> np.ndarray:
    """Return each column's period, or 0. An angle jumps by its whole range, but never by half."""
    changes = (log.after - log.before)[log.known]
    spans = np.ptp(np.vstack([log.before[:: len(log) // 50_000 + 1], log.after[-50_000:]]), axis=0)
    sizes = np.abs(changes) / spans.clip(1e-300)
    wraps, halves = np.sum(sizes > 0.7, axis=0), np.sum((sizes > 0.35) & (sizes <= 0.7), axis=0)
    creeps = np.mean((sizes > 0) & (sizes <= 0.35), axis=0)
    periods = np.zeros(len(spans))
    for column in np.flatnonzero((wraps >= 3) & (halves <= wraps / 20) & (creeps > 0.3)):
        usual = [period for period in (2 * np.pi, 360) if 0.97 < spans[column] / period < 1.001]
        periods[column] = usual[0] if usual else spans[column]
    return periods


def lift(X: np.ndarray, periods: np.ndarray) -> np.ndarray:
    """Put each angle's cosine in its place, and its sine after the last column."""
    if not periods.any():
        return X
    is_angle = periods > 0
    turns = 2 * np.pi * X[:, is_angle] / periods[is_angle]
    lifted = np.hstack([X, np.sin(turns)])
    lifted[:, np.flatnonzero(is_angle)] = np.cos(turns)
    return lifted


def find_circles(X: np.ndarray) -> np.ndarray:
    """Return the pairs of columns whose squares add up to 1, a pair to a row."""
    X = X[:: len(X) // 500 + 1]
    is_possible = (np.abs(X).max(axis=0) < 1.05) & (X.std(axis=0) > 0.01)
    free, circles = np.flatnonzero(is_possible).tolist()[:_MAX_COLUMNS], []
    while len(free) > 1:
        first = free.pop(0)
        errors = np.mean(np.abs(X[:, [first]] ** 2 + X[:, free] ** 2 - 1), axis=0)
        if errors.min() < 0.05 * np.std(X[:, first] ** 2):
            circles.append((first, free.pop(errors.argmin())))
    return np.array(circles, dtype=int).reshape(-1, 2)


def find_held(log: Log) -> np.ndarray:
    """Mark the set points: columns that seldom change, and then by a leap.

    A coarse sensor seldom changes too, but by one small notch, or back and forth.
    """
    changes = np.abs(log.after - log.before)[log.known]
    is_held = np.mean(changes > 0, axis=0) < _RARE
    for column in np.flatnonzero(is_held & changes.any(axis=0)):
        leaps, values = changes[changes[:, column] > 0, column], np.unique(log.before[:, column])
        is_notched = len(values) > 4 and np.median(leaps) < 1.5 * np.median(np.diff(values))
        is_held[column] = not is_notched or len(leaps) < 10
    return is_held
