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

_CHANCE = 40  # a gain of this many rows' share of an error is no accident


def is_beside_effect(log: Log, history: History) -> bool:
    reach = int(min(8, np.median(log.ages) // 2))
    rows, known, actions, steps = step_regression(log, history, reach, 2)
    if len(rows) < 5 * (known.shape[1] + (reach + 2) * actions.shape[2]) or not steps.size:
        return False
    following, older, moves = actions[:, -1], flat(actions[:, :-1]), ~history.is_held
    chance, width = (_CHANCE + older.shape[1]) / len(rows), following.shape[1]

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
    rest = _gains(np.hstack([known, following]), older, steps).max()
    surprise = unexplained(np.hstack([known, older]), steps[:, None], following)[0].sum()
    if gain < 0.1 or rest > 1 or surprise < 0.01 * following.var(axis=0).sum():
        return False

    def suffices(rule: np.ndarray, *others: np.ndarray) -> bool:
        """Whether the other columns tell no more of the next action than chance would."""
        added = np.hstack(others)
        luck = (added.shape[1] + 5 * np.sqrt(added.shape[1]) + 3) / len(rows)
        return bool(_gains(rule, added, following).max() < luck)

    if suffices(older, known) and suffices(actions[:, -2], known):
        return True  # a logger that ignores the readings cannot react to a step
    if gain > 10 * len(np.unique(following, axis=0)) ** 2:
        return True  # a reaction with so few values could not tell the step so exactly

    # Read the wrong way round, a logger's rule seems to look further back than it does.
    n, sums, ages = len(moves), np.cumsum(log.before, axis=0), log.ages[rows]
    integral = np.column_stack([sums[rows] - sums[rows - ages] + log.before[rows - ages], ages])
    usual = np.hstack([log.after[rows], steps, known[:, n:]])
    for n_usual, n_other in (n, n), (n + steps.shape[1], 2 * n):
        if suffices(np.hstack([integral, usual[:, :n_usual]]), usual[:, n_usual:], older):
            return False
        if suffices(np.hstack([integral, known[:, :n_other]]), known[:, n_other:], older):
            return bool(rest < 0.2)
    return False


def _gains(known: np.ndarray, added: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Return by what share each target's error grows without the `added` columns."""
    without, best = unexplained(known, added[:, None], targets)
    return without / best - 1


def moved_up(log: Log) -> Log:
    """Give each step the action, the reward and the ending of the row below."""
    rows = np.flatnonzero(log.follows) - 1
    moved = {name: getattr(log, name)[rows + 1] for name in ("levels", "codes", "rewards")}
    return replace(log.take(rows), terminated=log.terminated[rows + 1], **moved)
