"""Choosing an action at any point, from the values of the cells around it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from statecodes.control.cells.abstraction import Abstraction
from statecodes.control.cells.cover import Cells
from statecodes.control.walls import Walls

_CHUNK = 500
_STUCK = 2  # times the distance to the nearest centre, which no action's move reaches
_CELLS_A_TERM = 9
_RIDGE = 0.003
_UNEXPLAINED = 0.1  # more than this suggests a wall, across which values must not be smoothed


@dataclass(frozen=True, eq=False)
class Lookahead:
    cells: Cells
    abstraction: Abstraction
    action_values: np.ndarray  # cells × actions
    discount: float  # of one held action
    walls: Walls

    @cached_property
    def values(self) -> np.ndarray:
        return self.action_values.max(axis=1)

    @cached_property
    def _table(self) -> np.ndarray:
        """All that is interpolated, in one array, since a step of a run pays for each call."""
        problem = self.abstraction
        return np.dstack([problem.rewards, problem.endings, self.action_values, problem.moves])

    @cached_property
    def _ceilings(self) -> np.ndarray:
        """For each cell and action that meets a wall, the best value on this side of it."""
        is_open = self.abstraction.weights > 0
        best = np.where(is_open, self.values[self.abstraction.targets], -np.inf).max(axis=2)
        return np.where(is_open.all(axis=2), np.inf, best)

    @cached_property
    def _stop_costs(self) -> np.ndarray:
        """What each action loses in each cell where an obstacle stops it dead, and else 0."""
        is_stopped = ~self.abstraction.moves.any(axis=2)
        return is_stopped * (self.values[:, None] - self.action_values)

    def __call__(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the value of each action at each point, and the distance to the nearest centre."""
        if len(points) <= _CHUNK:
            return self._look(points)
        parts = [self._look(part) for part in np.array_split(points, len(points) // _CHUNK + 1)]
        values, gaps = map(np.concatenate, zip(*parts, strict=True))
        return values, gaps

    def promises_more(self, points: np.ndarray) -> np.ndarray:
        """Whether each point's value is well above what staying there for ever would earn."""
        nearest = self.cells.tree.query(points)[1]
        staying = self.abstraction.rewards[nearest].max(axis=1) / (1 - self.discount)
        return self.values[nearest] - staying > 0.1 * np.ptp(self.values)

    def _look(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Average two estimates, whose errors differ.

        One interpolates the cells' action values, which blurs where the best action switches.
        The other interpolates their moves, which are smooth, and takes the value of the landing.
        """
        cells = self.cells
        gaps, near = cells.around(points)
        mean = np.einsum("nk,nkac->nac", self._weights(points, near), self._table[near])
        moves, rewards, endings, blurred = mean[..., 3:], mean[..., 0], mean[..., 1], mean[..., 2]
        landings = (points[:, None] + moves).reshape(-1, points.shape[1])
        if len(self.walls):
            landings = self.walls.landings(points.repeat(moves.shape[1], axis=0), landings)
        around = cells.around(landings)[1]
        ahead = (self._weights(landings, around) * self.values[around]).sum(axis=1)
        ahead = ahead.reshape(endings.shape)
        share = np.full((len(points), 1), 0.5)
        (stuck,) = np.nonzero(np.vecdot(moves, moves).max(axis=1) < (_STUCK * gaps[:, 0]) ** 2)
        if len(stuck):
            smooth, fits = self._across_gap(points[stuck], moves[stuck])
            ahead[stuck[fits]], share[stuck[fits]] = smooth[fits], 1
        ahead = np.minimum(ahead, self._ceilings[near[:, 0]])
        looked = rewards + self.discount * (1 - endings) * ahead
        # A stopped action would be chosen again for ever, so one such cell nearby counts in full.
        caution = 2 * self._stop_costs[near].max(axis=1)
        return blurred + share * (looked - blurred) - caution, gaps[:, 0]

    def _weights(self, points: np.ndarray, near: np.ndarray) -> np.ndarray:
        """Share each point among the centres on its own side of any wall."""
        if not len(self.walls):
            return self.cells.weights(points, near)
        is_open = ~self.walls.part(points[:, None], self.cells.centres[near])
        if (is_shut := ~is_open.any(axis=1)).any():
            is_open[is_shut, self.values[near[is_shut]].argmin(axis=1)] = True
        return self.cells.weights(points, near, is_open)

    def _across_gap(self, points: np.ndarray, moves: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the landings' values by a local quadratic, and whether that fits the cells.

        A log may have a gap where a system rests. No action leaves the gap at once, so the nearest
        cells cannot tell the actions apart, but the slope and curve of many cells can.
        """
        dimension = points.shape[1]
        n_terms = (dimension + 1) * (dimension + 2) // 2
        count = _CELLS_A_TERM * n_terms
        if count > len(self.cells) / 4:
            return np.zeros(moves.shape[:2]), np.zeros(len(points), dtype=bool)
        distances, near = self.cells.tree.query(points, count)
        reach = distances[:, -1:, None]
        roots = np.exp(-1.5 * (distances[:, :, None] / reach) ** 2)
        design = roots * self._quadratic((self.cells.centres[near] - points[:, None]) / reach)
        values = self.values[near][:, :, None]
        level = np.sum(roots**2 * values, 1, keepdims=True) / np.sum(roots**2, 1, keepdims=True)
        targets = roots * (values - level)
        gram = design.mT @ design + _RIDGE * np.eye(n_terms)
        coefficients = np.linalg.solve(gram, design.mT @ targets)
        left = np.sum((targets - design @ coefficients) ** 2, axis=(1, 2))
        fits = left < _UNEXPLAINED * np.sum(targets**2, axis=(1, 2))
        return (level + self._quadratic(moves / reach) @ coefficients)[:, :, 0], fits

    def _quadratic(self, offsets: np.ndarray) -> np.ndarray:
        padded = np.concatenate([np.ones((*offsets.shape[:2], 1)), offsets], axis=2)
        return padded[:, :, self._pairs[0]] * padded[:, :, self._pairs[1]]

    @cached_property
    def _pairs(self) -> tuple[np.ndarray, ...]:
        return np.triu_indices(self.cells.centres.shape[1] + 1)
