"""The task as a quadratic cost of the readings, which is what a linear design needs."""

import numpy as np
from scipy.linalg import eigh
from scipy.stats import rankdata

from statecodes.control.log import Log
from statecodes.control.regression import fit_ridge, pairs

_ROWS = 4_000
_FAR_FROM_END = 5  # steps


def find_cost(log: Log) -> np.ndarray | None:
    """Return C, where |C (readings, 1)|² is the cost, and is 1 in a mean logged step."""
    log = log.thinned(50 * _ROWS, run=200)
    usual = log.take(np.flatnonzero(~log.events)).thinned(_ROWS, run=1)
    if len(usual) < 20:
        return None
    cost, agreement = _fitted(usual) if np.ptp(usual.rewards) else (None, 0.0)
    if agreement < 0.3:
        cost = _from_events(log)
    if cost is None:
        return None
    size = np.mean(np.sum((log.before @ cost[:, :-1].T + cost[:, -1]) ** 2, axis=1))
    return cost / np.sqrt(size) if size > 1e-12 else None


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
