"""A smooth model of one step of the readings, in which MPC plans and a judge tries candidates."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.linalg import eigh

from statecodes.control.frame import Frame
from statecodes.control.history.memory import Window
from statecodes.control.log import Log
from statecodes.control.regression import (
    Features,
    Units,
    fit_bent,
    fit_ridge,
    scatter,
    with_constant,
)

_MARGIN = 0.5  # of a reading's logged range
_STRAIGHT = 1e-3  # the share of a step's variance that a plant may bend, and still count as linear


class Outcome(NamedTuple):
    changes: np.ndarray  # as `History.change` gives them
    rewards: np.ndarray  # the usual part
    prizes: np.ndarray  # what a rare event adds to that
    endings: np.ndarray  # the chance that the episode ends


@dataclass(frozen=True, eq=False)
class Limits:
    """How far a model may be believed. Beyond the `box`, a run earns the `worst` reward."""

    box: np.ndarray  # the lowest and the highest readings
    usual: np.ndarray  # the lowest and the highest reward, apart from rare events
    worst: float

    @classmethod
    def of(cls, log: Log) -> Limits:
        low, high = log.before.min(axis=0), log.before.max(axis=0)
        usual = log.rewards if log.events.all() else log.rewards[~log.events]
        may_end = log.terminated.any() or not np.ptp(usual)
        worst = min(usual.min(), 0) if may_end else usual.min()
        box = np.array([low - _MARGIN * (high - low), high + _MARGIN * (high - low)])
        return cls(box, np.array([usual.min(), usual.max()]), float(worst))

    def are_passed(self, readings: np.ndarray) -> np.ndarray:
        return ((readings < self.box[0] - 1e-9) | (readings > self.box[1] + 1e-9)).any(axis=1)


@dataclass(frozen=True, eq=False)
class Dynamics:
    """Least squares on the history, bent by waves of the coordinates and by a small network."""

    scale: np.ndarray  # of the coordinates
    waves: Features
    units: Units
    coefficients: np.ndarray
    is_bent: np.ndarray  # for each output, whether a straight line was not enough

    @classmethod
    def fit(
        cls,
        frame: Frame,
        log: Log,
        rows: np.ndarray,
        limits: Limits,
        size: tuple[int, int],
        rng: np.random.Generator,
    ) -> Dynamics:
        """`size` is the most waves, and the units in each layer of the network."""
        history, test = frame.history, log.held_out[rows]
        window, levels = history.logged(log, rows), log.levels[rows]
        linear, inputs = _linear(frame, window, levels), _inputs(frame, window, levels)
        changes = history.change(log.before[rows], log.after[rows]) * ~history.is_held
        guess = linear @ fit_ridge(linear, changes, log.known[rows], 1e-8)
        changes = np.where(log.known[rows, None], changes, guess)
        usual = log.rewards[rows].clip(*limits.usual)
        task = np.column_stack([usual, log.rewards[rows] - usual, log.terminated[rows]])

        # Along these axes, a noisy sensor cannot hide the bends of a precise one.
        floor = 1e-10 * np.eye(changes.shape[1])
        shares, axes = eigh(scatter(changes - guess) + floor, scatter(changes) + floor)
        changes, left = changes @ axes, (changes - guess) @ axes
        left /= np.maximum(left.std(axis=0), 0.1)
        wanted = np.hstack([left, (task - task.mean(axis=0)) / (task.std(axis=0) + 1e-12)])
        wanted[:, -3] *= np.sqrt(left.shape[1] + 1)  # the reward counts as much as the step
        units = Units.train(inputs[~test], wanted[~test].clip(-10, 10), size[1], rng)
        n_waves = min(size[0], len(rows) // 4)
        waves = Features.draw(len(frame.W), n_waves, n_waves // (6 * levels.shape[1]), rng)
        model = cls(frame.points(window).std(axis=0) + 1e-9, waves, units, np.zeros(0), np.zeros(0))
        design = model._design(frame, window, levels)
        targets = np.hstack([changes, task])
        coefficients, is_bent = fit_bent(design, linear.shape[1], targets, test, 2 * size[1])
        is_bent[:-3] &= shares > _STRAIGHT
        coefficients[:, :-3] = coefficients[:, :-3] @ np.linalg.inv(axes) * ~history.is_held
        return cls(model.scale, waves, units, coefficients, is_bent)

    def __call__(self, frame: Frame, window: Window, levels: np.ndarray) -> Outcome:
        linear = _linear(frame, window, levels)
        straight, bent = np.split(self.coefficients, [linear.shape[1]])
        outputs = linear @ straight + self._bends(frame, window, levels) @ bent.astype(np.float32)
        return Outcome(outputs[:, :-3], outputs[:, -3], outputs[:, -2], outputs[:, -1].clip(0, 1))

    def _design(self, frame: Frame, window: Window, levels: np.ndarray) -> np.ndarray:
        return np.hstack([_linear(frame, window, levels), self._bends(frame, window, levels)])

    def _bends(self, frame: Frame, window: Window, levels: np.ndarray) -> np.ndarray:
        inputs, acting = _inputs(frame, window, levels), frame.history.acting(window, levels)
        z = (inputs[:, : len(frame.origin)] - frame.origin) @ (frame.W.T / self.scale)
        actions = inputs[:, len(frame.origin) :]
        parts = [self.waves(z, acting, np.float32), actions, self.units(inputs)]
        return np.concatenate(parts, axis=1, dtype=np.float32)


def _linear(frame: Frame, window: Window, levels: np.ndarray) -> np.ndarray:
    return with_constant(frame.history.known(window, frame.history.lags), levels)


def _inputs(frame: Frame, window: Window, levels: np.ndarray) -> np.ndarray:
    """Return the state, then the action that acts and the one that is paid for, and their bends."""
    history, actions = frame.history, frame.actions
    both = [history.acting(window, levels), levels][: 1 + bool(history.delay)]
    bends = [each**2 if actions.is_continuous else actions.indicators(each) for each in both]
    return np.concatenate([history.state(window), *both, *bends], axis=1)


def with_whole_window(frame: Frame, log: Log, most: int) -> np.ndarray:
    """Return rows on which to fit a model, endings included."""
    rows = np.flatnonzero(log.ages >= frame.history.delay + frame.history.lags)
    return np.sort(np.random.default_rng(0).permutation(rows)[:most])
