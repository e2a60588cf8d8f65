"""The decision problem between cells: what holding each action does from each centre."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from statecodes.control.cells.cover import Cells
from statecodes.control.cells.loops import hop
from statecodes.control.cells.model import StepModel
from statecodes.spaces.building import build_space
from statecodes.spaces.space import Space

END = "end"  # the state after a terminal step

_REACH = 3  # cell spacings that a held action should cover, for actions to differ clearly
_MAX_HOLD = 8
_MAX_HOPS = 16
_DETOUR = 3
_LEAST_WEIGHT = 1e-9


@dataclass(frozen=True, eq=False)
class Abstraction:
    """Every array has a cell to a row and an action to a column."""

    moves: np.ndarray  # the change of the coordinates
    rewards: np.ndarray  # summed with the discount
    endings: np.ndarray  # the chance that the episode ends
    targets: np.ndarray  # the few cells around the landing
    weights: np.ndarray  # their chances if it does not end, which are 0 only beyond a wall


def steps_to_hold(model: StepModel, cells: Cells) -> int:
    speed = np.median(np.linalg.norm(model.log.after - model.log.before, axis=1))
    return int(np.clip(round(_REACH * cells.spacing / max(speed, 1e-9)), 1, _MAX_HOLD))


def abstract(
    model: StepModel, cells: Cells, codes: np.ndarray, hold: int, discount: float
) -> Abstraction:
    """Run the model for `hold` steps of each action, and share each landing among cells."""
    n, shape = len(cells), (len(cells), len(codes))
    origins = np.repeat(np.arange(n), len(codes))
    points, held = cells.centres[origins], np.tile(codes, (n, 1))
    rewards, alive = np.zeros(len(points)), np.ones(len(points))
    for step in range(hold):
        points, earned, ending = model.step(points, held)
        rewards += discount**step * alive * earned
        alive *= 1 - ending
    near = cells.around(points)[1]
    logged = cells.locate(model.log.before), cells.locate(model.log.after)
    allowed = _joined(*logged, origins[:, None], near, n)
    allowed &= ~model.walls.part(points[:, None], cells.centres[near])
    blocked = ~allowed.any(axis=1)
    near[blocked, 0], allowed[blocked, 0] = origins[blocked], True
    points[blocked] = cells.centres[origins[blocked]]
    weights = cells.weights(points, near, allowed)
    weights = np.where(allowed, weights.clip(_LEAST_WEIGHT), 0)
    weights /= weights.sum(axis=1, keepdims=True)
    parts = points - cells.centres[origins], rewards, 1 - alive, near, weights
    return Abstraction(*(part.reshape(shape + part.shape[1:]) for part in parts))


def _joined(
    before: np.ndarray, after: np.ndarray, origins: np.ndarray, targets: np.ndarray, n: int
) -> np.ndarray:
    """Return whether the log joins each origin to its targets without a long detour.

    Cells on the two sides of a thin wall are near, but the log goes round. Long is three times
    the hops that nine pairs in ten need. A log too sparse to join that many forbids nothing.
    """
    ends = np.append(before, after), np.append(after, before)
    links = csr_array((np.ones(len(ends[0])), ends), shape=(n, n))
    reached = np.packbits(np.eye(n, n + -n % 64, dtype=bool), axis=1).view(np.uint64)
    places, bits = origins * 8 * reached.shape[1] + targets // 8, (128 >> targets % 8).astype("u1")
    for usual in range(1, _MAX_HOPS + 1):
        reached = hop(reached, links.indptr, links.indices)
        if np.count_nonzero(reached.view(np.uint8).take(places) & bits) >= 0.9 * targets.size:
            for _ in range((_DETOUR - 1) * max(usual, 2)):
                reached = hop(reached, links.indptr, links.indices)
            return reached.view(np.uint8).take(places) & bits > 0
    return np.ones(targets.shape, dtype=bool)


def to_space(abstraction: Abstraction, cells: Cells, actions: Sequence[Any]) -> Space:
    """Return the cells, numbered from 0, and if episodes can end the state `END`."""
    n, ending = len(cells), abstraction.endings[:, :, None]
    targets = np.concatenate([abstraction.targets, np.full(ending.shape, n)], axis=2)
    chances = np.concatenate([abstraction.weights * (1 - ending), ending], axis=2)
    cell, action, _ = rows = np.nonzero(chances)
    states: list[Any] = list(range(n))
    positions = np.hstack([cells.centres, np.zeros((n, 1))])[:, :2]
    if ending.any():
        states.append(END)
        positions = np.vstack([positions, np.average(positions, 0, ending.sum(axis=(1, 2)))])
    return build_space(
        states,
        cell,
        targets[rows],
        probability=chances[rows],
        action=action,
        actions=actions,
        reward=abstraction.rewards[cell, action],
        terminated=targets[rows] == n,
        name="the controller's cells",
        positions=positions,
    )
