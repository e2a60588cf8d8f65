"""Acting on the values of the map's cells."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from statecodes.control.cells.lookahead import Lookahead
from statecodes.control.frame import Frame, Policy
from statecodes.control.history.memory import Window
from statecodes.control.log import Log
from statecodes.control.regression import Features, fit_ridge

_STILL = 0.05  # usual steps
_PATIENCE, _RESOLVE = 20, 5  # steps
_FLAT = 0.03  # of the values' range


class Persistence:
    """Frees runs that circle a false peak of the values, by holding their choices for a while."""

    def __init__(self, lookahead: Lookahead) -> None:
        self._lookahead, self._step = lookahead, 0
        self._earlier: Any = -np.inf
        self._is_trapped: Any = False
        self._choices: Any = 0

    def heed(self, done: np.ndarray, levels: np.ndarray) -> None:
        """Start afresh where another action was carried out, since that stall is not ours."""
        is_own = np.isclose(done, levels[self._choices]).all(axis=1)
        self._earlier = np.where(is_own, self._earlier, -np.inf)
        self._is_trapped = self._is_trapped & is_own

    def choose(self, points: np.ndarray, values: np.ndarray) -> np.ndarray:
        if self._step % _PATIENCE == 0:
            # True values rise for as long as they promise more than staying here would earn.
            is_hopeful, best = self._lookahead.promises_more(points), values.max(axis=1)
            fall = self._earlier - best  # a large one is a disturbance, and no trap
            is_flat = (fall > 0) & (fall < _FLAT * np.ptp(self._lookahead.values))
            self._is_trapped = is_hopeful & is_flat
            self._earlier = np.where(is_hopeful, best, -np.inf)
        holds = self._is_trapped & bool(self._step % _RESOLVE)
        self._choices = np.where(holds, self._choices, values.argmax(axis=1))
        self._step += 1
        return self._choices


@dataclass(frozen=True, eq=False)
class Mapped:
    """With a dead time, it acts on the point that the pending actions will lead to."""

    name: ClassVar[str] = "cells"

    scale: np.ndarray
    waves: Features
    foresight: np.ndarray  # from the point and the pending actions to that move

    @classmethod
    def at_once(cls) -> Mapped:
        return cls(np.zeros(0), Features(np.zeros((0, 0)), np.zeros(0), 0), np.zeros(0))

    @classmethod
    def fit(cls, frame: Frame, log: Log, rng: np.random.Generator) -> Mapped:
        history, delay = frame.history, frame.history.delay
        rows = log.with_history(delay + history.lags, delay + 1, 10_000)
        if not delay or not len(rows):
            return cls.at_once()
        window, later = history.logged(log, rows), history.logged(log, rows + delay)
        later.seen[:, :, history.is_held] = window.now[:, None, history.is_held]
        points = frame.points(window)
        scale = points.std(axis=0) + 1e-9
        waves = Features.draw(len(scale), min(100, len(rows) // 30), 0, rng)
        design = waves(points / scale, history.pending(window))
        moves = frame.points(later) - points
        return cls(scale, waves, fit_ridge(design, moves, np.ones(len(rows)), 1e-5))

    def start(self, frame: Frame) -> Policy:
        last: tuple[np.ndarray, np.ndarray] | None = None
        persistence = Persistence(frame.lookahead)

        def policy(window: Window) -> np.ndarray:
            nonlocal last
            points = frame.points(window)
            if self.foresight.size:
                pending = frame.history.pending(window)
                points = points + self.waves(points / self.scale, pending) @ self.foresight
            values = frame.lookahead(points)[0]
            if len(frame.lookahead.walls):
                # What a wall has just stopped would be chosen again for ever.
                tries = np.zeros(values.shape)
                if last is not None:
                    tries = last[1] * (np.linalg.norm(points - last[0], axis=1) < _STILL)[:, None]
                if tries.any():
                    tries *= self._is_blocked(frame, points)[:, None]
                values = np.where(tries > tries.min(axis=1, keepdims=True), -np.inf, values)
                tries[np.arange(len(values)), values.argmax(axis=1)] += 1
                last = points, tries
            persistence.heed(window.done[:, 0], frame.actions.levels)
            return frame.actions.levels[persistence.choose(points, values)]

        return policy

    def _is_blocked(self, frame: Frame, points: np.ndarray) -> np.ndarray:
        """Whether each point is beside a wall, and not merely resting at its target."""
        walls = frame.lookahead.walls
        gaps = np.linalg.norm(points[:, None] - walls.centres, axis=2) - walls.radii
        return gaps.min(axis=1) < 2

    def remembers(self, frame: Frame) -> bool:
        return bool(frame.history.delay or len(frame.history.hidden))
