"""What a controller remembers of a run, and how that becomes a state."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from statecodes.control.history.columns import lift
from statecodes.control.log import Log


class Window(NamedTuple):
    """The latest readings and actions of several runs, the newest first."""

    seen: np.ndarray  # runs × (depth + 1) × readings
    done: np.ndarray  # runs × (delay + depth + 1) × levels

    @property
    def now(self) -> np.ndarray:
        return self.seen[:, 0]

    def then(self, levels: np.ndarray, readings: np.ndarray) -> Window:
        """Return the window after one more action, and the readings that followed it."""
        return Window(
            np.concatenate([readings[:, None], self.seen[:, :-1]], axis=1),
            np.concatenate([levels[:, None], self.done[:, :-1]], axis=1),
        )

    def take(self, runs: np.ndarray | slice) -> Window:
        return Window(self.seen[runs], self.done[runs])


@dataclass(frozen=True, eq=False)
class History:
    """The readings are W (lift(x) - origin). The state is those, and what they hide."""

    periods: np.ndarray  # of the observations' columns; 0 for all but angles
    origin: np.ndarray
    W: np.ndarray
    circles: np.ndarray  # pairs of readings that are a cosine and a sine
    is_held: np.ndarray  # for each reading, whether it is a set point
    rest: np.ndarray  # the levels that are assumed before a run begins
    hidden: np.ndarray  # rows that turn the `past` into what the readings lack, such as a speed
    delay: int = 0  # steps before an action begins to act
    lags: int = 0  # earlier steps that help to predict the next
    echoes: int = 0  # of those, how many have actions that help too
    depth: int = 0  # earlier steps that a window holds

    def read(self, X: np.ndarray) -> np.ndarray:
        return (lift(X, self.periods) - self.origin) @ self.W.T

    def at_rest(self, readings: np.ndarray) -> Window:
        """Return the window of runs that have always had these readings."""
        done = np.tile(self.rest, (len(readings), self.delay + self.depth + 1, 1))
        return Window(np.repeat(readings[:, None], self.depth + 1, axis=1), done)

    def logged(self, log: Log, rows: np.ndarray) -> Window:
        """Return the windows at these rows of a log of readings. Each run begins at rest."""
        ages, back = log.ages[rows, None], np.arange(self.delay + self.depth + 2)
        earlier = rows[:, None] - np.minimum(back, ages)
        done = np.where((back[1:] <= ages)[:, :, None], log.levels[earlier[:, 1:]], self.rest)
        return Window(log.before[earlier[:, : self.depth + 1]], done)

    def change(self, earlier: np.ndarray, later: np.ndarray) -> np.ndarray:
        """Return `later - earlier`, but for a cosine and sine the angle turned, and 0."""
        change = later - earlier
        for i, j in self.circles:
            (a, b), (c, d) = (earlier[..., i], earlier[..., j]), (later[..., i], later[..., j])
            change[..., i], change[..., j] = np.arctan2(a * d - b * c, a * c + b * d), 0
        return change

    def moved(self, readings: np.ndarray, change: np.ndarray) -> np.ndarray:
        """Undo `change`. A cosine and sine stay on their circle."""
        later = readings + change
        for i, j in self.circles:
            angle = np.arctan2(readings[:, j], readings[:, i]) + change[:, i]
            later[:, i], later[:, j] = np.cos(angle), np.sin(angle)
        return later

    def past(self, window: Window, lags: int) -> np.ndarray:
        """Return the last `lags` changes of the readings, and the actions that drove them."""
        changes = self.change(window.seen[:, 1 : lags + 1], window.seen[:, :lags])
        done = window.done[:, self.delay : self.delay + min(lags, self.echoes)]
        return np.concatenate([flat(changes), flat(done)], axis=1)

    def known(self, window: Window, lags: int) -> np.ndarray:
        """Return the readings, their past, and the actions that are still on their way."""
        return np.hstack([window.now, self.past(window, lags), self.pending(window)])

    def pending(self, window: Window) -> np.ndarray:
        return flat(window.done[:, : self.delay])

    def acting(self, window: Window, levels: np.ndarray) -> np.ndarray:
        """Return the action that takes effect in the step in which `levels` is chosen."""
        return window.done[:, self.delay - 1] if self.delay else levels

    def state(self, window: Window) -> np.ndarray:
        if not len(self.hidden):
            return window.now
        return np.hstack([window.now, self.past(window, self.lags) @ self.hidden.T])


def flat(values: np.ndarray) -> np.ndarray:
    return values.reshape(len(values), values.shape[1] * values.shape[2])
