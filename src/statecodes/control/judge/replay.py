"""Replaying held-out episodes under other controllers, in a model of those episodes alone."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from statecodes.control.candidates.target import Distances, find_distances
from statecodes.control.dynamics import Dynamics, Limits, with_whole_window
from statecodes.control.events import Events
from statecodes.control.frame import Frame, Policy
from statecodes.control.history.memory import Window
from statecodes.control.history.state import for_planning
from statecodes.control.judge.ground import Ground
from statecodes.control.judge.logger import Doubt
from statecodes.control.log import Log

MIN_EVENTS = 30  # episodes with a rare event, below which each judge is shown all of them
_ROWS = 12_000
_SIZE = 200, 48


@dataclass(frozen=True, eq=False)
class Runs:
    """Arrays of policies × starts × steps. The first policy is the logger."""

    rewards: np.ndarray  # times the chance that the episode has not ended
    alive: np.ndarray  # that chance, after the step
    is_lost: np.ndarray  # whether the run has left the log
    readings: np.ndarray  # before the step, with one more axis
    is_logged: np.ndarray  # starts × steps: whether the log says what the logger earned
    episodes: np.ndarray  # of the starts


class Judge:
    """A model of some episodes, whose errors at each logged step stand for the disturbances.

    A run meets the same disturbances and set points as the logger did. One that leaves the `whole`
    log earns that log's worst reward from then on.
    """

    def __init__(
        self, frame: Frame, log: Log, whole: Log, ground: Ground, rng: np.random.Generator
    ) -> None:
        self.frame, history = frame, frame.history
        self.log = log = log.thinned(2 * _ROWS, run=500)
        self.limits, self._ground, self._rng = Limits.of(whole), ground, rng
        rows = with_whole_window(frame, log, len(log))
        self._walls, is_blocked = ground.walls, np.zeros(len(log), dtype=bool)
        if self._walls:
            states, is_kept = for_planning(log, history), log.ages >= history.delay
            moves = states.projected(frame.W, frame.origin)
            is_blocked[is_kept] = self._walls.blocked(moves)
            self._back = np.linalg.lstsq(moves.before, states.before - frame.origin)[0]
        rows = rows[~is_blocked[rows]]
        fitted = np.sort(rng.permutation(rows)[:_ROWS])
        self.model = Dynamics.fit(frame, log, fitted, self.limits, _SIZE, rng)
        self._is_bent = self.model.is_bent[:-3].any()
        self._usual = rows[log.known[rows] & ~log.terminated[rows]]

        window = history.logged(log, np.arange(len(log)))
        self._distances: Distances | None = None
        changes, rewards = self._mean_step(window, log.levels)
        if distances := find_distances(log):
            sharp = distances(log.before, history.moved(log.before, changes), log.levels)
            misses = (log.rewards - np.array([sharp, rewards]))[:, ~log.events].var(axis=1)
            if misses[0] < misses[1]:
                self._distances, rewards = distances, sharp.clip(*self.limits.usual)
        self._errors = history.change(log.before, log.after) - changes
        self._errors[~log.known | is_blocked] = 0
        self._errors[:, history.is_held] = 0
        self._reward_errors = log.rewards.clip(*self.limits.usual) - rewards
        is_rare = len(np.unique(whole.episodes[whole.events])) < MIN_EVENTS
        self._events = self._find_events(whole if is_rare else log)

    def _find_events(self, log: Log) -> Events | None:
        if not log.events.any():
            return None
        history = self.frame.history
        rows = np.flatnonzero(log.events | (self._rng.random(len(log)) < 2 * _ROWS / len(log)))
        window, levels, readings = history.logged(log, rows), log.levels[rows], log.after[rows]
        if (unknown := ~log.known[rows]).any():
            changes = self._mean_step(window.take(unknown), levels[unknown])[0]
            readings[unknown] = history.moved(readings[unknown], changes)
        landings = self.frame.points(window.then(levels, readings))
        few = replace(log.take(rows), codes=levels)
        vars(few)["events"] = log.events[rows]
        return Events(few, landings, self.frame.lookahead.cells.spacing, self._rng)

    def _mean_step(self, window: Window, levels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        changes, rewards, _, _ = self.model(self.frame, window, levels)
        if self._distances:
            after = self.frame.history.moved(window.now, changes)
            rewards = self._distances(window.now, after, levels)
        return changes, rewards.clip(*self.limits.usual)

    def starts(self, count: int) -> np.ndarray:
        """Return the first rows of episodes, and if those are too few, rows from within them."""
        log = self.log
        firsts = np.flatnonzero(np.diff(log.episodes, prepend=-1))
        within = np.flatnonzero((log.ages > 0) & (log.remaining >= np.median(log.remaining)))
        return np.append(self._rng.permutation(firsts), self._rng.permutation(within))[:count]

    def run(
        self,
        policies: Sequence[Policy],
        starts: np.ndarray,
        horizon: int,
        doubt: Doubt | None = None,
    ) -> Runs:
        """The first policy stands in for the logger, once its own episode has been cut off."""
        frame, history, log, limits = self.frame, self.frame.history, self.log, self.limits
        n, k, steps = len(starts), len(policies), np.arange(horizon)
        is_own = steps < log.remaining[starts, None]
        later = self._usual[(self._rng.integers(len(log), size=(n, 1)) + steps) % len(self._usual)]
        sources = np.where(is_own, starts[:, None] + steps, later)
        window = history.logged(log, np.tile(starts, k))
        rewards, survival = np.zeros((2, horizon, k * n))
        losses, readings = np.zeros((horizon, k * n), bool), np.zeros((horizon, *window.now.shape))
        alive, is_lost, levels = np.ones(k * n), np.zeros(k * n, bool), window.done[:, 0].copy()
        # The logger did not leave its own log, so a stand-in that does must not count against it.
        charges = np.where(
            np.arange(k * n) < n, log.rewards.clip(*limits.usual).mean(), limits.worst
        )
        felt, effects = window, levels  # by the plant
        for step in range(horizon):
            own, rows = np.flatnonzero(is_own[:, step]), np.tile(sources[:, step], k)
            is_running = (alive > 1e-3) & ~is_lost
            for index in np.flatnonzero(is_running.reshape(k, n).any(axis=1)).tolist():
                part = slice(index * n, index * n + n)
                levels[part] = policies[index](window.take(part))
            levels[own] = log.levels[rows[own]]
            if doubt:
                unexplained = log.levels[rows] - doubt.expected(history, history.logged(log, rows))
                effects = levels + doubt.strength * (levels - doubt.expected(history, window))
                effects -= doubt.disturbance * unexplained
            after, earned, endings = window.now.copy(), charges.copy(), np.zeros(k * n)
            if len(on := np.flatnonzero(is_running)):
                outcome = self._step(felt.take(on), effects[on], rows[on])
                after[on], earned[on], endings[on] = outcome
            # Past the end of its own episode, a run meets the changes of set point of another.
            is_set = history.is_held & (log.after[rows] != log.before[rows])
            after = np.where(is_set, log.after[rows], after)
            after[own], earned[own] = log.after[rows[own]], log.rewards[rows[own]]
            endings[own] = log.terminated[rows[own]]

            readings[step], rewards[step] = window.now, alive * earned
            alive = alive * (1 - endings)
            window = window.then(levels, after.clip(*limits.box))
            felt = felt.then(effects, window.now) if doubt else window
            leaves = limits.are_passed(after)
            if self._is_bent and step % 4 == 0:  # a linear plant is the same everywhere
                leaves[on] |= self._ground.lacks(frame.points(window.take(on)))
            leaves[own] = False
            is_lost |= leaves & is_running
            survival[step], losses[step] = alive, is_lost
        earnings, chances, losses, readings = (
            np.moveaxis(x.reshape(horizon, k, n, *x.shape[2:]), 0, 2)
            for x in (rewards, survival, losses, readings)
        )
        has_ended = log.terminated[starts + log.remaining[starts] - 1]
        return Runs(
            earnings, chances, losses, readings, is_own | has_ended[:, None], log.episodes[starts]
        )

    def _step(self, window: Window, levels: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, ...]:
        """Return the next readings, rewards and chances of ending, with these rows' errors."""
        frame = self.frame
        changes, rewards = self._mean_step(window, levels)
        after = frame.history.moved(window.now, changes + self._errors[rows])
        after = self._ground.settled(after) if self._is_bent else after
        if self._walls:
            aims = (after - frame.origin) @ frame.W.T
            after += (self._walls.landings(frame.points(window), aims) - aims) @ self._back
        rewards = rewards + self._reward_errors[rows]
        if self._events is None:
            return after, rewards, np.zeros(len(after))
        chances, prizes, endings = self._events(frame.points(window.then(levels, after)), levels)
        return after, rewards + chances * (prizes - rewards), chances * endings
