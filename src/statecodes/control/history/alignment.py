"""Whether each row holds the action that led to its readings, and not the one that followed them.

The next row's action then explains each step. But so it does when a logger reacts to that step, and
to read such a log the other way round gives a controller that pushes the wrong way. So the usual
reading stands unless the log speaks against it.
"""

from dataclasses import replace

import numpy as np

from statecodes.control.history.memory import History, flat
from statecodes.control.history.timing import step_regression, unexplained
from statecodes.control.log import Log
from statecodes.control.regression import fit_ridge, with_constant

_CHANCE = 40  # a gain of this many rows' share of an error is no accident


def is_beside_effect(log: Log, history: History) -> bool:
    reach = int(min(8, np.median(log.ages) // 2))
    rows, known, actions, steps = step_regression(log, history, reach, 2)
    if len(rows) < 5 * (known.shape[1] + (reach + 2) * actions.shape[2]) or not steps.size:
        return False
    following, older, moves = actions[:, -1], flat(actions[:, :-1]), ~history.is_held
    chance, width = (_CHANCE + older.shape[1]) / len(rows), following.shape[1]

    def fitted(targets: np.ndarray, *parts: np.ndarray) -> np.ndarray:
        return fit_ridge(with_constant(*parts), targets, np.ones(len(rows)), 1e-8)

    def surprise(*parts: np.ndarray) -> float:
        errors = following - with_constant(*parts) @ fitted(following, *parts)
        return float(errors.var(axis=0).sum() / following.var(axis=0).sum().clip(1e-12)) + 1e-6

    def answers_to_leaps(back: int) -> tuple[float, float]:
        """How much the next action and the step owe to a set point's change, `back` steps ago."""
        goals, later = (each[rows - back][:, ~moves] for each in (log.before, log.after))
        given = np.hstack([known[:, np.resize(moves, known.shape[1])], older, goals])
        gains = _gains(given, later, np.hstack([following, steps]))
        return gains[:width].max(), gains[width:].max()

    # A set point moves the readings only through the action, so its leaps show which comes first.
    if history.is_held.any() and reach:
        (at_once, _), (later, moved) = answers_to_leaps(0), answers_to_leaps(1)
        if max(at_once, later) > chance:
            return bool(at_once < min(chance, later / 10) and moved > chance)

    gain = _gains(np.hstack([known, older]), following, steps).max()
    is_rule_of_own_row = surprise(log.after[rows]) < 1.5 * surprise(older, known, steps)
    if gain < 0.3 or surprise(older, known) < 0.01 or is_rule_of_own_row:
        return False
    rest, habits = (
        _gains(np.hstack([known, following]), older, steps).max(),
        (older, actions[:, -2]),
    )
    if all(surprise(each) < (1.01 + chance) * surprise(each, known) for each in habits):
        return bool(rest < 1)  # a logger that ignores the readings cannot react to a step

    # The row's own action must look idle, and the logger must push back against the readings.
    is_idle = _gains(known, older, steps).max() < rest + chance and rest < min(0.1 * gain, 0.5)
    rule = fitted(following, known)[1 : 1 + len(moves)][moves]
    effect = fitted(steps, following, known, older)[1 : 1 + width]
    return bool(is_idle and np.vdot(rule.T, effect) < 0)


def _gains(known: np.ndarray, added: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Return by what share each target's error grows without the `added` columns."""
    without, best = unexplained(known, added[:, None], targets)
    return without / best - 1


def moved_up(log: Log) -> Log:
    """Give each step the action, the reward and the ending of the row below."""
    rows = np.flatnonzero(log.follows) - 1
    moved = {name: getattr(log, name)[rows + 1] for name in ("levels", "codes", "rewards")}
    return replace(log.take(rows), terminated=log.terminated[rows + 1], **moved)
