"""How the logger chose its actions, which decides how much its log can prove."""

from typing import NamedTuple

import numpy as np

from statecodes.control.history.memory import History, Window, flat
from statecodes.control.log import Log
from statecodes.control.regression import fit_ridge, with_constant

_HABIT = 24  # earlier actions
_NEGLIGIBLE, _MOST_SUSPECTED, _MOST_PROVEN = 0.15, 2, 8  # of a `Doubt`


class Doubt(NamedTuple):
    """Another plant that would have given the very same log, under a logger that saw more.

    There, the part of each action that `rule` does not explain cancelled an unseen disturbance, so
    actions are stronger than they look, and any other controller meets that disturbance.
    """

    rule: np.ndarray  # the logger's action, from what the model knows
    disturbance: float  # in multiples of the effect that the unexplained part seems to have
    strength: float  # by how much stronger a departure from the rule is known to be

    def expected(self, history: History, window: Window) -> np.ndarray:
        return with_constant(history.known(window, history.lags)) @ self.rule


class Habits(NamedTuple):
    reaction: float  # of what its own earlier actions leave unexplained, the readings' share
    novelty: float  # of the action's variance, the share that the model's inputs do not explain
    doubt: Doubt | None

    @property
    def reacts(self) -> bool:
        # A logger that cancels a disturbance well leaves itself little to react to.
        seems_weak = self.doubt is not None and self.doubt.disturbance >= _MOST_SUSPECTED
        return self.reaction > (0.01 if seems_weak else 0.05)


def find_habits(log: Log, history: History) -> Habits:
    reach = int(min(_HABIT, np.median(log.ages) // 2, 100 // log.levels.shape[1]))
    rows = log.with_history(reach, most=8_000)
    levels, window, test = log.levels[rows], history.logged(log, rows), log.held_out[rows]
    earlier = flat(log.levels[rows[:, None] - np.arange(1, reach + 1)])

    def unexplained(*parts: np.ndarray) -> float:
        design = with_constant(*parts)
        errors = levels - design @ fit_ridge(design, levels, ~test, 1e-8)
        return float(np.sum(errors[test] ** 2)) + 1e-9

    known, total = history.known(window, history.lags), unexplained(earlier[:, :0])
    recent = history.known(window, min(history.depth, 2))
    # A smooth signal is all habit, and what little that leaves is no reaction.
    reaction = 1 - (unexplained(earlier, recent) + 1e-3 * total) / (
        unexplained(earlier) + 1e-3 * total
    )
    return Habits(max(reaction, 0), unexplained(known) / total, find_doubt(log, history))


def find_doubt(log: Log, history: History) -> Doubt | None:
    """Return how far an unseen cause may have hidden the actions' effect, or None if there is none.

    A set point moves the plant only through the action, so it shows the true effect, as an
    instrumental variable. Without one, all noise in the plant is suspect, up to a limit.
    """
    rows = log.with_history(history.delay + history.lags, most=10_000)
    window, levels, ones = history.logged(log, rows), log.levels[rows], np.ones(len(rows))
    moves = ~history.is_held
    steps = history.change(log.before[rows], log.after[rows])[:, moves]
    known = with_constant(history.known(window, history.lags))
    rule = fit_ridge(known, levels, ones, 1e-8)

    def left(design: np.ndarray, targets: np.ndarray) -> np.ndarray:
        return targets - design @ fit_ridge(design, targets, ones, 1e-8)

    # The action that acts now is set apart from those that are still on their way.
    acting, newer = history.acting(window, levels), history.pending(window)[:, : -levels.shape[1]]
    blind = window._replace(seen=window.seen * moves)
    both = np.hstack([acting, steps])
    free, free_steps = np.hsplit(
        left(with_constant(blind.now, history.past(blind, history.lags), newer), both),
        [acting.shape[1]],
    )
    own, own_steps = np.hsplit(
        left(with_constant(window.now, history.past(window, history.lags), newer), both),
        [acting.shape[1]],
    )
    slopes = np.linalg.lstsq(own, own_steps, rcond=1e-4)[0]
    scales = 1 / ((own_steps - own @ slopes).std(axis=0) + 1e-3 * steps.std(axis=0) + 1e-12)
    seen, meant = (own @ slopes) * scales, (free - own) @ slopes * scales
    if np.sum(meant**2) > 0.02 * np.sum(seen**2) + 1e-9:
        excess = np.sum(meant * (free_steps - own_steps) * scales) / np.sum(meant**2) - 1
        error = 2 / np.sqrt(np.sum(meant**2))
        proven = min(excess - error, _MOST_PROVEN) * (excess - error > _NEGLIGIBLE)
        return None if abs(excess) + error < _NEGLIGIBLE else Doubt(rule, proven, proven)
    noise = np.sum(seen**2, axis=0) @ np.var(own_steps * scales - seen, axis=0)
    excess = min(noise * len(rows) / (np.sum(seen**2) ** 2 + 1e-12), _MOST_SUSPECTED)
    if excess > _NEGLIGIBLE:
        return Doubt(rule, excess, 0)
    # In a plant without noise, only a cause that lasts would be mistaken for the logger's dither.
    changes = history.past(window._replace(done=0 * window.done), history.lags)
    unexplained, pairs = left(with_constant(window.now, changes), levels), np.diff(rows) == 1
    lasting = np.sum(unexplained[1:][pairs] * unexplained[:-1][pairs])
    return Doubt(rule, 0, 0) if lasting > 0.3 * np.sum(unexplained[1:][pairs] ** 2) else None
