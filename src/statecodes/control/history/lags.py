"""How much of the past the next step depends on, and the few directions of it that count."""

from dataclasses import replace

import numpy as np
from scipy.linalg import eigh

from statecodes.control.history.memory import History, flat
from statecodes.control.log import Log
from statecodes.control.regression import (
    Features,
    fit_ridge,
    robust_weights,
    scatter,
    with_constant,
)

MAX_HIDDEN = 3
_LAGS = (0, 1, 2, 4, 8)
_MAX_TERMS = 60  # readings times steps
_AHEAD = 4
_ROWS = 6_000
_ROUGHNESS = 0.03  # the share of a curved step's variance that a quick regression may well miss


def with_lags(log: Log, history: History, rng: np.random.Generator) -> History:
    """Return the history with its `lags`, `depth` and `hidden` directions."""
    width, room = log.before.shape[1], np.median(log.ages) - history.delay
    options = [n for n in _LAGS if not n or (n <= room and (n + 1) * width <= _MAX_TERMS)]
    history = replace(history, depth=options[-1], echoes=options[-1])
    rows = log.with_history(history.delay + history.depth, _AHEAD, _ROWS)
    test = log.held_out[rows]
    if not history.depth or min(test.sum(), (~test).sum()) < 50 or history.is_held.all():
        return history
    window, moves = history.logged(log, rows), ~history.is_held
    acting = rows[:, None] - history.delay + np.arange(_AHEAD)
    # Without bends in the present, the past would stand in for them and seem to be needed.
    features = Features.draw(width, min(100, len(rows) // 20), 0, rng)
    present = features(window.now, log.codes[acting[:, 0]])
    step = history.change(window.now, log.after[rows])[:, moves]
    whole = history.past(window, history.depth)
    past, left = np.split(_left(present, np.hstack([whole, step]), test), [whole.shape[1]], axis=1)
    n_changes, n_levels = history.depth * width, log.levels.shape[1]

    def error(lags: int, echoes: int) -> np.ndarray:
        columns = np.r_[: lags * width, n_changes : n_changes + echoes * n_levels]
        errors = _left(with_constant(past[:, columns]), left, test)[test]
        return np.mean(errors**2, axis=0) + 1e-3 * step.var(axis=0) + 1e-12

    def is_bent(lags: int) -> bool:
        parts = window.now, log.codes[acting[:, 0]], history.past(window, lags)
        straight = np.mean(_left(with_constant(*parts), step, test)[test] ** 2, axis=0)
        return bool((straight > 1.5 * error(lags, lags)).any())

    # A curved plant makes the past seem useful, and a model that leans on it there goes astray.
    is_curved = is_bent(0) or is_bent(1)
    if is_curved and np.all(error(0, 0) < _ROUGHNESS * step.var(axis=0) + 1e-9):
        return replace(history, echoes=0)

    # A noisy sensor makes every gain look slight, and under feedback a lost term biases the rest.
    fresh = _left(with_constant(flat(window.done)), log.levels[rows], test).var(axis=0)
    is_smooth = (fresh < 0.05 * log.levels.var(axis=0)).any()
    slack = 1.5 if is_curved else 1.05 if is_smooth else 1.005

    def fewest(errors: list[np.ndarray]) -> int:
        is_enough = (errors <= slack * np.min(errors, axis=0)).all(axis=1)
        return options[is_enough.argmax() if is_enough.any() else np.log(errors).sum(1).argmin()]

    # Smooth actions are much alike, so needless ones would get large effects that cancel.
    lags = fewest([error(n, n) for n in options])
    echoes = fewest([error(lags, n) for n in options if n <= lags])
    history = replace(history, lags=lags, echoes=echoes)
    if not lags:
        return history

    steps = rows[:, None] + np.arange(_AHEAD)
    ahead = history.change(log.before[steps], log.after[steps]).sum(axis=1)[:, moves]
    present = np.hstack([present, flat(log.levels[acting[:, 1:]])])
    past = history.past(window, lags)
    hidden = _telling_directions(present, past, ahead, test)
    if is_curved and not len(hidden):
        return replace(history, lags=0, echoes=0)
    return replace(history, hidden=hidden / (past @ hidden.T).std(axis=0)[:, None])


def _left(design: np.ndarray, targets: np.ndarray, test: np.ndarray) -> np.ndarray:
    return targets - design @ fit_ridge(design, targets, ~test)


def _telling_directions(
    present: np.ndarray, past: np.ndarray, ahead: np.ndarray, test: np.ndarray
) -> np.ndarray:
    """Return directions of the past, each of which cuts the error ahead by a third or more."""
    past, left = np.split(_left(present, np.hstack([past, ahead]), test), [past.shape[1]], axis=1)
    weights = robust_weights(left, np.ones(len(left)))
    slopes = fit_ridge(with_constant(past), left, ~test * weights)[1:]
    floor = np.diag(0.02 * ahead.var(axis=0) + 1e-12)
    without, with_past = (
        scatter(part[test], weights[test]) + floor for part in (left, left - past @ slopes)
    )
    ratios, axes = eigh(without, with_past)
    return (slopes @ axes[:, ratios > 1.5]).T[::-1][:MAX_HIDDEN]
