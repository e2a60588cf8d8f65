"""The clone: what the logger would have done. It acts wherever no gain is shown."""

from __future__ import annotations

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from statecodes.control.frame import Frame, Policy
from statecodes.control.history.memory import Window, flat
from statecodes.control.log import Log
from statecodes.control.regression import Units, fit_bent, fit_ridge, with_constant

_ROWS = 20_000
_N_NOISES = 512
_WIDTH = 48


@dataclass(frozen=True, eq=False)
class Clone:
    """A linear rule that saturates, as most loggers' do, and a network for what that leaves.

    It predicts continuous levels, or the chance of each choice.
    """

    name: ClassVar[str] = "clone"

    rule: np.ndarray
    units: Units
    correction: np.ndarray  # empty where the rule is enough
    noises: np.ndarray  # some of the errors of its prediction
    has_window: bool  # whether it sees its own past actions, as an integrator must
    dithers: bool = False  # whether it also copies how much the logger's actions scatter

    @classmethod
    def fit(
        cls, frame: Frame, log: Log, has_window: bool, may_bend: bool, rng: np.random.Generator
    ) -> Clone:
        rows = np.sort(rng.permutation(len(log))[:_ROWS])
        window, levels, test = frame.history.logged(log, rows), log.levels[rows], log.held_out[rows]
        wanted = levels if frame.actions.is_continuous else frame.actions.indicators(levels)
        design = _design(frame, window, has_window)
        weights = np.ones(wanted.shape)
        if frame.actions.is_continuous:
            weights[np.abs(wanted) > 0.999] = 1e-3  # a saturated action says little of the rule
        pairs = zip(wanted.T, weights.T, strict=True)
        rule = np.hstack([fit_ridge(design, each[:, None], w) for each, w in pairs])
        guess = (design @ rule).clip(-1, 1)
        units, correction = Units(np.zeros((0, 0)), np.zeros((0, 0))), np.zeros(0)
        if may_bend and test.any() and not test.all():
            inputs, left = _inputs(frame, window, guess, has_window), wanted - guess
            units = Units.train(inputs[~test], left[~test] / (left.std() + 1e-9), _WIDTH, rng)
            bends = with_constant(guess, units(inputs))
            correction = fit_bent(bends, 1 + guess.shape[1], left, test)[0]
            guess = guess + bends @ correction
        return cls(rule, units, correction, rng.permutation(wanted - guess)[:_N_NOISES], has_window)

    def predict(self, frame: Frame, window: Window) -> np.ndarray:
        guess = (_design(frame, window, self.has_window) @ self.rule).clip(-1, 1)
        if not self.correction.size:
            return guess
        inputs = _inputs(frame, window, guess, self.has_window)
        return guess + with_constant(guess, self.units(inputs)) @ self.correction

    def error(self, frame: Frame, log: Log) -> float:
        """Return the mean squared error in these steps' actions, counting a trifle as none."""
        rows = log.with_history(0, most=_ROWS)
        guess = self.likeliest(frame, frame.history.logged(log, rows))
        return float(np.mean((guess - log.levels[rows]) ** 2) + 1e-3 * log.levels.var())

    def likeliest(self, frame: Frame, window: Window) -> np.ndarray:
        guess, actions = self.predict(frame, window), frame.actions
        return guess.clip(-1, 1) if actions.is_continuous else actions.levels[guess.argmax(axis=1)]

    def start(self, frame: Frame) -> Policy:
        rng, actions = np.random.default_rng(0), frame.actions

        def draw(window: Window) -> np.ndarray:
            guess = self.predict(frame, window)
            if actions.is_continuous:
                noise = self.noises[rng.integers(len(self.noises), size=len(guess))]
                return actions.allowed(guess + noise)
            lots = guess.clip(1e-9) / rng.exponential(size=guess.shape)
            return actions.levels[lots.argmax(axis=1)]

        return draw if self.dithers else lambda window: self.likeliest(frame, window)

    def remembers(self, frame: Frame) -> bool:
        return self.has_window or bool(len(frame.history.hidden))


def _design(frame: Frame, window: Window, has_window: bool) -> np.ndarray:
    history, actions = frame.history, frame.actions
    if not has_window:
        return with_constant(history.state(window))
    changes = history.change(window.seen[:, 1:], window.seen[:, :-1])
    last = [] if actions.is_continuous else [actions.indicators(window.done[:, 0])]
    return with_constant(window.now, flat(changes), flat(window.done), *last)


def _inputs(frame: Frame, window: Window, guess: np.ndarray, has_window: bool) -> np.ndarray:
    return np.hstack([frame.history.state(window), guess, *[window.done[:, 0]] * has_window])
