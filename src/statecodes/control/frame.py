"""What all candidates and judges share: how a run is read, what may be done, and the map."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar, Protocol

import numpy as np

from statecodes.control.actions import Actions
from statecodes.control.cells.lookahead import Lookahead
from statecodes.control.history.memory import History, Window

Policy = Callable[[Window], np.ndarray]
"""Gives the levels of an allowed action for each of some parallel runs. It may keep a memory."""


@dataclass(frozen=True, eq=False)
class Frame:
    history: History
    actions: Actions
    W: np.ndarray  # the coordinates are W (state - origin), in usual steps
    origin: np.ndarray
    lookahead: Lookahead

    def points(self, window: Window) -> np.ndarray:
        return (self.history.state(window) - self.origin) @ self.W.T


class Candidate(Protocol):
    """A design that may act. It is a dataclass of arrays and numbers, so that it can be stored."""

    name: ClassVar[str]

    def start(self, frame: Frame) -> Policy:
        """Return a policy with an empty memory."""

    def remembers(self, frame: Frame) -> bool:
        """Whether its action depends on more than the present readings."""
