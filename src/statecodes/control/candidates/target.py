"""The task as a cost of the readings: a quadratic for a linear design, or a sum of distances."""

from typing import NamedTuple

import numpy as np
from scipy.linalg import eigh
from scipy.stats import rankdata

from statecodes.control.log import Log
from statecodes.control.regression import fit_ridge, outer, pairs, with_constant

_ROWS = 4_000
_FAR_FROM_END = 5  # steps
_MAX_READINGS = 12  # for distances
_UNEXPLAINED = 0.01  # of the reward's variance, by distances


class Distances(NamedTuple):
    """A reward that is minus a sum of absolute errors, as in tracking, less a cost of the action.

    Any smooth fit blurs its kinks, and so cannot see a small steady error.
    """

    errors: np.ndarray  # each is a row, times (readings, 1)
    effort: np.ndarray  # of 1, the levels and their squares
    is_after: bool  # whether the readings after the step are those that count

    def __call__(self, before: np.ndarray, after: np.ndarray, levels: np.ndarray) -> np.ndarray:
        errors = (after if self.is_after else before) @ self.errors[:, :-1].T + self.errors[:, -1]
        return with_constant(levels, levels**2) @ self.effort - np.abs(errors).sum(axis=1)


def find_cost(log: Log) -> np.ndarray | None:
    """Return C, where |C (readings, 1)|² is the cost, and is 1 in a mean logged step."""
    log = log.thinned(50 * _ROWS, run=200)
    if len(usual := _usual(log)) < 20:
        return None
    cost, agreement = _fitted(usual) if np.ptp(usual.rewards) else (None, 0.0)
    if agreement < 0.3:
        cost = _from_events(log)
    elif distances := _kinked(usual, cost):
        cost = distances.errors
    if cost is None:
        return None
    size = np.mean(np.sum((log.before @ cost[:, :-1].T + cost[:, -1]) ** 2, axis=1))
    return cost / np.sqrt(size) if size > 1e-12 else None


def find_distances(log: Log) -> Distances | None:
    """Return the usual reward as a sum of distances, if it is one."""
    usual = _usual(log)
    if len(usual) < 20 or not np.ptp(usual.rewards) or log.before.shape[1] > _MAX_READINGS:
        return None
    return _kinked(usual, _fitted(usual)[0])


def _usual(log: Log) -> Log:
    return log.take(np.flatnonzero(~log.events)).thinned(_ROWS, run=1)


def _kinked(log: Log, cost: np.ndarray | None) -> Distances | None:
    """Go on from a quadratic cost by Gauss-Newton: given the errors' signs, the fit is linear."""
    if cost is None or log.before.shape[1] > _MAX_READINGS:
        return None
    effort, best, least = with_constant(log.levels, log.levels**2), None, _UNEXPLAINED
    rewards, ones = log.rewards[:, None], np.ones(len(log))
    for is_after, readings in enumerate((log.before, log.after)):
        padded, errors, signs = np.column_stack([readings, ones]), cost, np.zeros(0)
        for _ in range(30):
            values = padded @ errors.T
            # An error that is tiny, or that never changes its sign, marks no target.
            sizes = values.std(axis=0)
            counts = (sizes > 0.02 * sizes.max()) & (np.abs(np.sign(values).mean(axis=0)) < 0.99)
            if not counts.any() or np.array_equal(signs, signs := np.sign(values[:, counts])):
                break
            design = np.hstack([effort, -outer(signs, padded)])
            own, rest = np.split(fit_ridge(design, rewards, ones, 1e-9)[:, 0], [effort.shape[1]])
            errors = rest.reshape(-1, padded.shape[1])
        if counts.any():
            found = Distances(errors, own, bool(is_after))
            left = np.var(log.rewards - found(log.before, log.after, log.levels)) / rewards.var()
            if left < least:
                best, least = found, left / 2 - 1e-6  # a tie goes to the readings before the step
    return best


def _fitted(log: Log) -> tuple[np.ndarray | None, float]:
    """Fit the gap below the best reward, its square and its logarithm, and keep the best order."""
    gap = (log.rewards.max() - log.rewards) / log.rewards.std()
    near = np.quantile(gap, 0.2) + 1e-3
    weights, d = 1 / (1 + gap / near) ** 2, log.before.shape[1]
    i, j = pairs(d + 1)
    effort = np.hstack([log.levels, log.levels**2])
    best: tuple[np.ndarray | None, float] = None, 0.0
    for readings in (log.before, log.after):
        padded = np.hstack([np.ones((len(log), 1)), readings])
        design = np.hstack([padded[:, i] * padded[:, j], effort])
        shapes = np.column_stack([gap, gap**2, np.log1p(gap / near)])
        for coefficients in fit_ridge(design, shapes, weights, 1e-7).T:
            form = np.zeros((d + 1, d + 1))
            form[i, j] = coefficients[: len(i)] / 2
            cost = _completed_square(form + form.T)
            guess = np.sum((readings @ cost[:, :-1].T + cost[:, -1]) ** 2, axis=1)
            if np.ptp(guess) > 0:
                agreement = np.corrcoef(rankdata(guess), rankdata(gap))[0, 1]
                best = max(best, (cost, agreement), key=lambda pair: pair[1])
    return best


def _completed_square(form: np.ndarray) -> np.ndarray:
    """Keep the directions in which a quadratic form of (1, readings) clearly curves upwards."""
    curvatures, axes = eigh(form[1:, 1:])
    kept = curvatures > max(0.003 * curvatures.max(), 1e-12)
    roots, axes = np.sqrt(curvatures[kept])[:, None], axes.T[kept]
    return np.hstack([roots * axes, axes @ form[1:, :1] / roots])


def _from_events(log: Log) -> np.ndarray | None:
    """Aim at the goal if there is one, and else at where the log is far from an ending."""
    usual, prizes = np.median(log.rewards[~log.events]), log.rewards[log.events]
    if len(prizes) and (prizes.mean() > usual or (usual < 0 and prizes.mean() == usual)):
        places = log.after[log.events]
        spread = places.std(axis=0) + 0.2 * log.before.std(axis=0)
    else:
        ends = log.terminated[np.arange(len(log)) + log.remaining - 1]
        is_safe = ~ends | (log.remaining > _FAR_FROM_END)
        places = log.before[is_safe] if is_safe.any() else log.before
        spread = log.before.std(axis=0)
    scales = np.divide(1, spread, out=np.zeros(len(spread)), where=spread > 1e-9)
    return np.column_stack([np.diag(scales), -scales * np.median(places, axis=0)])
