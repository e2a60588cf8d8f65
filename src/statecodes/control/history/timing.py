"""When an action acts: some steps late, or in the step before the row that holds it."""

from dataclasses import replace

import numpy as np

from statecodes.control.history.memory import History, flat
from statecodes.control.log import Log
from statecodes.control.regression import fit_ridge, with_constant

MAX_DELAY = 20
_NEGLIGIBLE = 0.02  # of a reading's error
_MAX_TERMS = 100


def _unexplained(known: np.ndarray, added: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Return each target's mean squared error, as the steps of `added` join `known` one by one.

    `added` is rows × steps × levels, and the result has a row more than it has steps.
    """
    design = with_constant(known, flat(added))
    gram = design.T @ design / len(design)
    root = np.linalg.cholesky(gram + np.diag(1e-8 * np.diag(gram) + 1e-10))
    gains = np.linalg.solve(root, design.T @ targets / len(design)) ** 2
    left = np.mean(targets**2, axis=0) - np.cumsum(gains, axis=0)
    return left[known.shape[1] :: added.shape[2]].clip(0) + 1e-4 * targets.var(axis=0) + 1e-12


def _regression(log: Log, history: History, reach: int, ahead: int) -> tuple[np.ndarray, ...]:
    """Return the readings and their recent changes, the actions from the oldest, and the step."""
    rows = log.with_history(reach, ahead, 10_000)
    lags = min(reach, 8, _MAX_TERMS // log.before.shape[1])
    seen = log.before[rows[:, None] - np.arange(lags + 1)]
    known = np.hstack([seen[:, 0], flat(history.change(seen[:, 1:], seen[:, :-1]))])
    actions = log.levels[rows[:, None] + np.arange(-reach, ahead)]
    return known, actions, history.change(log.before[rows], log.after[rows])[:, ~history.is_held]


def find_delay(log: Log, history: History) -> int:
    """Return how many of the newest actions a regression of the step can lose at no cost."""
    reach = int(min(MAX_DELAY + 4, np.median(log.ages) * 0.7, _MAX_TERMS // log.levels.shape[1]))
    known, actions, targets = _regression(log, history, reach, 1)
    if reach < 1 or len(known) < 5 * (known.shape[1] + actions[0].size):
        return 0
    errors = _unexplained(known, actions, targets)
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


def is_beside_effect(log: Log, history: History, is_continuous: bool) -> bool:
    """Whether each step is driven by the next row's action, and not by its own or an older one.

    The next action also tells of a step when a controller reacts to it. That looks the same only
    if the controller follows an exact linear rule, so such a log is left as it is.
    """
    reach = int(min(8, np.median(log.ages) // 2))
    known, actions, targets = _regression(log, history, reach, 2)
    if len(known) < 5 * (known.shape[1] + (reach + 2) * actions.shape[2]) or not targets.size:
        return False
    following, older = actions[:, -1], flat(actions[:, :-1])
    without, best = _unexplained(np.hstack([known, older]), actions[:, -1:], targets)
    alone = _unexplained(np.hstack([known, following]), actions[:, :-1], targets)[0]
    gain, rest = np.max(without / best - 1), np.max(alone / best - 1)

    def surprise(*parts: np.ndarray) -> float:
        design = with_constant(*parts)
        guess = design @ fit_ridge(design, following, np.ones(len(design)))
        return float(np.sum((following - guess) ** 2))

    innovation, last, now = surprise(older, known), actions[:, -2], known[:, : len(history.W)]
    own = last - with_constant(now) @ fit_ridge(with_constant(now), last, np.ones(len(last)))
    reacts = surprise(last, known) < 0.9 * surprise(last) or (own.var(0) < 0.3 * last.var(0)).any()
    is_rule = is_continuous and reacts and surprise(older, known, targets) < 0.02 * innovation
    is_fresh = innovation > 0.01 * len(known) * following.var(axis=0).sum()
    return bool(gain > 0.3 and rest < min(0.1 * gain, 0.5) and is_fresh and not is_rule)


def moved_up(log: Log) -> Log:
    """Give each step the action, the reward and the ending of the row below."""
    rows = np.flatnonzero(log.follows) - 1
    moved = {name: getattr(log, name)[rows + 1] for name in ("levels", "codes", "rewards")}
    return replace(log.take(rows), terminated=log.terminated[rows + 1], **moved)


def delayed(log: Log, delay: int) -> Log:
    """Give each step the action that takes effect in it."""
    if not delay:
        return log
    rows = np.flatnonzero(log.ages >= delay)
    return replace(log.take(rows), levels=log.levels[rows - delay], codes=log.codes[rows - delay])
