"""Building the map: from a log of coordinates to cells with values."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from statecodes.control.cells.abstraction import abstract, steps_to_hold, to_space
from statecodes.control.cells.cover import MAX_CELLS, STEPS_PER_CELL, Cells
from statecodes.control.cells.lookahead import Lookahead
from statecodes.control.cells.model import StepModel
from statecodes.control.log import Log
from statecodes.control.walls import Walls
from statecodes.planning.policies import Policy

_MAX_WORK = 200_000  # cells times actions times coordinates, with which the time grows


@dataclass(frozen=True, eq=False)
class Solved:
    lookahead: Lookahead
    model: StepModel
    hold: int


def solve_cells(
    log: Log, codes: np.ndarray, walls: Walls, discount: float, rng: np.random.Generator
) -> Solved:
    """Cover the log with cells, and find the value of each action in `codes` in each of them."""
    most = min(MAX_CELLS, _MAX_WORK // (len(codes) * log.before.shape[1]))
    cells = Cells.cover(log.before, int(np.clip(len(log) // STEPS_PER_CELL, 1, most)), rng)
    model = StepModel(log, cells.spacing, walls, rng)
    hold = steps_to_hold(model, cells)
    problem = abstract(model, cells, codes, hold, discount)
    policy = Policy(to_space(problem, cells, range(len(codes))), None, discount**hold)
    values = policy.action_values[: len(cells)]
    return Solved(Lookahead(cells, problem, values, discount**hold, walls), model, hold)
