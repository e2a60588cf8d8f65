"""The directions that the action moves, grown outwards from it.

A drifting sensor predicts its own next value, so a good model of p(x′ | x, a) keeps it. Here a
direction is kept only if its change is predicted by the action, or by directions already kept.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import eigh

from statecodes.control.history.relevance import add_causes, drop_irrelevant
from statecodes.control.log import Log
from statecodes.control.regression import (
    Features,
    fit_ridge,
    outer,
    robust_weights,
    scatter,
    whitener,
    with_constant,
)

MAX_DIMENSION = 12
MIN_EXPLAINED = 0.01  # the held-out R² of a direction's change
_MAX_ROWS = 30_000
_STILL = 1e-8  # the variance of a change that counts as none


@dataclass(frozen=True)
class Coordinates:
    """z = W (x - origin) has unit covariance."""

    W: np.ndarray
    origin: np.ndarray
    n_moved: int  # directions that the action moves
    n_dropped: int  # directions dropped because the reward ignores them


def all_directions(log: Log) -> Coordinates:
    """Return every direction in which the observations vary."""
    sample = log.thinned(_MAX_ROWS).before
    origin, spread = sample.mean(axis=0), sample.std(axis=0)
    spread[spread <= 1e-12 * np.abs(origin)] = np.inf
    W = whitener(scatter((sample - origin) / spread)) / spread
    return Coordinates(W, origin, len(W), 0)


def find_coordinates(log: Log, rng: np.random.Generator, may_drop: bool = True) -> Coordinates:
    """Return the directions that the action moves and the task needs, and their outside causes."""
    whole = all_directions(log)
    white = log.projected(whole.W, whole.origin)
    steps = white.take(np.flatnonzero(log.known)).thinned(_MAX_ROWS)
    moved = polish(steps, grow(steps, rng), rng)
    W = add_causes(white, moved, MAX_DIMENSION, rng)
    if not len(W):  # nothing matters, so take the slowest
        slowest = eigh(scatter(steps.after - steps.before))[1].T[:1]
        return Coordinates(slowest @ whole.W, whole.origin, 0, 0)
    found = Coordinates(W @ whole.W, whole.origin, len(moved), 0)
    return needed(log, found, rng) if may_drop else found


def needed(log: Log, found: Coordinates, rng: np.random.Generator) -> Coordinates:
    """Drop what the task ignores, unless episodes can end.

    A log shows only the endings that its logger met. A controller that avoids those meets others,
    as a cart that keeps its pole up runs off its track.
    """
    if log.terminated.any():
        return found
    W = drop_irrelevant(log.projected(found.W, found.origin), rng) @ found.W
    return replace(found, W=W, n_dropped=len(found.W) - len(W))


def logger_directions(log: Log) -> np.ndarray:
    """Return the directions of the observations to which the logged action reacts."""
    log = log.thinned(_MAX_ROWS)
    earlier = np.roll(log.levels, 1, axis=0) * log.follows[:, None]
    habit, both = with_constant(earlier, log.follows[:, None]), np.hstack([log.levels, log.before])
    both -= habit @ fit_ridge(habit, both, np.ones(len(log)))
    levels, seen = np.split(both, [log.levels.shape[1]], axis=1)
    reactions = levels @ _predictable(with_constant(seen), levels, log.held_out).T
    rows = fit_ridge(with_constant(seen), reactions, np.ones(len(log)))[1:].T
    return rows / (log.before @ rows.T).std(axis=0)[:, None]


def grow(log: Log, rng: np.random.Generator) -> np.ndarray:
    """Return orthonormal rows W. The log's observations must have unit covariance."""
    is_chained = log.follows.mean() > 0.5
    if is_chained:
        # White noise predicts its own change, but not the change after that.
        rows = np.flatnonzero(log.follows)
        sources, earlier = log.before[rows - 1], log.codes[rows - 1]
        log = log.take(rows)
    else:
        sources, earlier = log.before, log.codes[:, :0]
    changes = log.after - log.before
    changes -= changes.mean(axis=0)
    fixed = np.hstack([earlier, _steering(log, sources, changes)])
    W = seed = orthonormal_rows(_pushed(log, sources, changes, np.hstack([log.codes, earlier])))
    n_stable = 0
    for _ in range(2 * MAX_DIMENSION):
        features = Features.draw(len(W), 64, 0, rng)
        design = np.hstack([features(sources @ W.T, log.codes), fixed])
        found = _predictable(design, changes, log.held_out)[:MAX_DIMENSION]
        if not is_chained and len(found):
            found = _predictable(design, log.after @ found.T, log.held_out) @ found
        n_stable = n_stable + 1 if len(found) <= len(W) else 0
        W = orthonormal_rows(found) if len(found) else seed
        if n_stable == 2 or not len(W):
            break
    return W


def _pushed(log: Log, sources: np.ndarray, changes: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """Return the directions that the action moves at once.

    A weak push stands out only after what the observations themselves predict is taken away.
    """
    past = np.hstack([np.ones((len(log), 1)), log.before, log.before - sources])
    both = np.hstack([codes, changes])
    both -= past @ fit_ridge(past, both, np.ones(len(log)))
    codes, changes = np.split(both, [codes.shape[1]], axis=1)
    return _predictable(np.hstack([past[:, :1], codes]), changes, log.held_out)[:MAX_DIMENSION]


def _steering(log: Log, sources: np.ndarray, changes: np.ndarray) -> np.ndarray:
    """Return features for an action whose effect averages to nothing, as a steering wheel's does.

    They are the action times the few directions that its effect depends on most.
    """
    train = ~log.held_out
    scaled = changes[train] @ whitener(scatter(changes[train])).T
    strength = np.zeros((sources.shape[1],) * 2)
    for code in log.codes[train].T:
        moments = (scaled * code[:, None]).T @ sources[train]
        strength += moments.T @ moments
    return outer(log.codes, sources @ eigh(strength)[1][:, -3:])


def _predictable(design: np.ndarray, targets: np.ndarray, held_out: np.ndarray) -> np.ndarray:
    """Return the directions of `targets` that are predicted in held-out rows, the best first."""
    residuals = targets - design @ fit_ridge(design, targets, ~held_out)
    axes = _best_predicted(scatter(residuals[~held_out]), scatter(targets[~held_out]))
    left, total = (np.mean((part[held_out] @ axes.T) ** 2, axis=0) for part in (residuals, targets))
    explained = 1 - (left + _STILL) / (total + _STILL)
    return axes[explained > max(MIN_EXPLAINED, 10 / max(held_out.sum(), 1))]


def _best_predicted(residual: np.ndarray, total: np.ndarray) -> np.ndarray:
    """Solve Cov(residual) w = λ Cov(target) w, and return the rows w by increasing λ."""
    floor = _STILL * np.eye(len(total))
    return eigh(residual + floor, total + floor)[1].T


def polish(log: Log, W: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Sharpen W, at its dimension, by predicting from the present with robust weights."""
    if len(W) in (0, W.shape[1]):
        return W
    changes = log.after - log.before
    changes -= changes.mean(axis=0)
    weights = np.ones(len(log))
    features = Features.draw(len(W), 96, 0, rng)
    for _ in range(4):
        design = features(log.before @ W.T, log.codes)
        residuals = changes - design @ fit_ridge(design, changes, weights)
        axes = _best_predicted(scatter(residuals, weights), scatter(changes, weights))
        W = orthonormal_rows(axes[: len(W)])
        weights = robust_weights(residuals @ W.T, weights)
    return W


def orthonormal_rows(rows: np.ndarray) -> np.ndarray:
    return np.linalg.qr(rows.T)[0].T
