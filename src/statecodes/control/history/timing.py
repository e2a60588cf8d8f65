"""The dead time: how many steps pass before an action begins to act."""

from dataclasses import replace

import numpy as np

from statecodes.control.history.memory import History, flat
from statecodes.control.log import Log
from statecodes.control.regression import fit_ridge, with_constant

MAX_DELAY = 20
_NEGLIGIBLE = 0.02  # of a reading's error
_MAX_TERMS = 100


def unexplained(known: np.ndarray, added: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Return each target's mean squared error, as the steps of `added` join `known` one by one.

    `added` is rows × steps × levels, and the result has a row more than it has steps.
    """
    design = with_constant(known, flat(added))
    gram = design.T @ design / len(design)
    root = np.linalg.cholesky(gram + np.diag(1e-8 * np.diag(gram) + 1e-10))
    gains = np.linalg.solve(root, design.T @ targets / len(design)) ** 2
    left = np.mean(targets**2, axis=0) - np.cumsum(gains, axis=0)
    return left[known.shape[1] :: added.shape[2]].clip(0) + 1e-4 * targets.var(axis=0) + 1e-12


def step_regression(log: Log, history: History, reach: int, ahead: int) -> tuple[np.ndarray, ...]:
    """Return rows, their readings and recent changes, the actions from the oldest, and the step."""
    rows = log.with_history(reach, ahead, 10_000)
    # A logger's old actions would stand in for any older readings that are left out.
    lags = min(reach, _MAX_TERMS // log.before.shape[1])
    seen = log.before[rows[:, None] - np.arange(lags + 1)]
    known = np.hstack([seen[:, 0], flat(history.change(seen[:, 1:], seen[:, :-1]))])
    actions = log.levels[rows[:, None] + np.arange(-reach, ahead)]
    steps = history.change(log.before[rows], log.after[rows])[:, ~history.is_held]
    return rows, known, actions, steps


def find_delay(log: Log, history: History) -> int:
    """Return how many of the newest actions a regression of the step can lose at no cost."""
    reach = int(min(MAX_DELAY + 4, np.median(log.ages) * 0.7, _MAX_TERMS // log.levels.shape[1]))
    _, known, actions, targets = step_regression(log, history, reach, 1)
    if reach < 1 or len(known) < 5 * (known.shape[1] + actions[0].size):
        return 0
    errors = unexplained(known, actions, targets)
    losses = errors[-2::-1] / errors[-1] - 1  # without the newest action, the newest two, ...
    n_terms = actions.shape[2] * np.arange(1, reach + 2)[:, None]
    chance = (n_terms + 5 * np.sqrt(2 * n_terms) + 10) / len(known)
    matters = (losses > chance + np.minimum(_NEGLIGIBLE, losses[-1] / 10)).any(axis=1)
    if not matters[: MAX_DELAY + 1].any():
        return 0
    # Older actions can stand in for smooth new ones, but each alone does best at its true delay.
    design = with_constant(known)
    both = np.hstack([flat(actions[:, ::-1]), targets])
    both -= design @ fit_ridge(design, both, np.ones(len(both)), 1e-8)
    singles, left = np.split(both, [actions[0].size], axis=1)
    shares = (singles.T @ left) ** 2 / np.outer(
        *(np.sum(x**2, axis=0) + 1e-12 for x in (singles, left))
    )
    return int(min(matters.argmax(), shares.reshape(reach + 1, -1).max(axis=1).argmax()))


def delayed(log: Log, delay: int) -> Log:
    """Give each step the action that takes effect in it."""
    if not delay:
        return log
    rows = np.flatnonzero(log.ages >= delay)
    return replace(log.take(rows), levels=log.levels[rows - delay], codes=log.codes[rows - delay])
