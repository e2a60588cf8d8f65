"""Model-predictive control: the clone, and the best of some departures from it."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import count
from typing import ClassVar

import numpy as np

from statecodes.control.candidates.clone import Clone
from statecodes.control.dynamics import Dynamics, Limits
from statecodes.control.frame import Frame, Policy
from statecodes.control.history.memory import Window

_N_PLANS = 24
_N_BLOCKS = 4
_BLOCK = 4  # steps for which a departure is held, and between one planning and the next


@dataclass(frozen=True, eq=False)
class Predictive:
    name: ClassVar[str] = "mpc"

    clone: Clone
    model: Dynamics
    limits: Limits
    discount: float

    def start(self, frame: Frame) -> Policy:
        rng, steps, plan = np.random.default_rng(0), count(), np.zeros(0)
        shape = _N_BLOCKS, len(frame.history.rest)

        def policy(window: Window) -> np.ndarray:
            nonlocal plan
            step = next(steps)
            if step % _BLOCK == 0:
                plan = plan if step else np.zeros((len(window.now), *shape))
                plan = np.concatenate([plan[:, 1:], plan[:, -1:]], axis=1)
                for _ in range(1 if step else 2):
                    plan = self._improved(frame, window, plan, rng)
            return frame.actions.allowed(self.clone.likeliest(frame, window) + plan[:, 0])

        return policy

    def remembers(self, frame: Frame) -> bool:
        return True

    def _improved(
        self, frame: Frame, window: Window, plan: np.ndarray, rng: np.random.Generator
    ) -> np.ndarray:
        """Return the best of the plan, the clone's own, and changes of many sizes to the plan."""
        n, _, m = plan.shape
        shifts = rng.normal(size=(_N_PLANS // 2 - 1, _N_BLOCKS, m))
        shifts[::2] = shifts[::2, :1]
        shifts *= np.geomspace(0.05 if frame.actions.is_continuous else 0.7, 2, len(shifts))[
            :, None, None
        ]
        plans = (plan[:, None] + np.vstack([0 * shifts[:2], shifts, -shifts])).clip(-2, 2)
        plans[:, 1] = 0
        runs = window.take(np.repeat(np.arange(n), _N_PLANS))
        returns = self._returns(frame, runs, plans.reshape(-1, _N_BLOCKS, m))
        return plans[np.arange(n), returns.reshape(n, _N_PLANS).argmax(axis=1)]

    def _returns(self, frame: Frame, window: Window, plans: np.ndarray) -> np.ndarray:
        history, limits = frame.history, self.limits
        returns, alive = np.zeros(len(plans)), np.ones(len(plans))
        is_lost = np.zeros(len(plans), dtype=bool)
        for step in range(_N_BLOCKS * _BLOCK + history.delay):
            departure = plans[:, min(step // _BLOCK, _N_BLOCKS - 1)]
            levels = frame.actions.allowed(self.clone.likeliest(frame, window) + departure)
            changes, rewards, prizes, endings = self.model(frame, window, levels)
            earned = np.where(is_lost, limits.worst, rewards.clip(*limits.usual) + prizes)
            returns += self.discount**step * alive * earned
            alive *= 1 - endings * ~is_lost
            readings = history.moved(window.now, changes)
            is_lost |= limits.are_passed(readings)
            window = window.then(levels, readings.clip(*limits.box))
        return returns
