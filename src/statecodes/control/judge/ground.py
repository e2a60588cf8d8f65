"""Where a log has been: its walls and holes, and the curved surface on which its readings lie."""

import numpy as np
from scipy.linalg import eigh
from scipy.spatial import KDTree

from statecodes.control.frame import Frame
from statecodes.control.history.state import for_planning
from statecodes.control.judge.bounces import Bounces
from statecodes.control.log import Log
from statecodes.control.regression import fit_ridge, pairs, scatter, whitener, with_constant
from statecodes.control.walls import Walls

_ROWS = 30_000
_MAX_READINGS = 12
_CONSTANT = 0.03  # the variance of a quadratic form, which for independent readings is 1 or more


class Ground:
    """It comes from the whole log and its map, and only ever holds a run back."""

    def __init__(self, frame: Frame, log: Log) -> None:
        rows = np.random.default_rng(0).permutation(len(log))[:_ROWS]
        points, test = frame.points(frame.history.logged(log, rows))[:, :2], log.held_out[rows]
        gap = float(np.quantile(KDTree(points[~test]).query(points[test][:2_000])[0], 0.99))
        self._tree, self._radius = KDTree(points), max(5 * gap, 6)
        self.walls: Walls | Bounces | None = frame.lookahead.walls or None
        if not self.walls and not len(frame.history.hidden):
            moves = for_planning(log, frame.history).projected(frame.W, frame.origin)
            self.walls = Bounces.find(moves, self._tree, gap)

        # The set points come first. The other axes are what they leave, so those can move alone.
        readings, is_held = log.before[rows[:5_000]], frame.history.is_held
        self._mean = readings.mean(axis=0)
        readings, columns = readings - self._mean, np.eye(len(is_held))
        held = whitener(scatter(readings[:, is_held])) @ columns[is_held]
        free = columns[~is_held] - scatter(readings)[~is_held] @ held.T @ held
        free = whitener(scatter(readings @ free.T)) @ free
        self._axes, self._back = np.vstack([held, free]), free @ scatter(readings) * ~is_held
        is_small = len(is_held) <= _MAX_READINGS
        self._forms = _constant_forms(
            with_constant(readings @ self._axes.T[:, : is_small * len(is_held)])
        )

    def lacks(self, points: np.ndarray) -> np.ndarray:
        """Whether the two slowest coordinates are far from the log's, as inside a thick wall."""
        return np.isinf(self._tree.query(points[:, :2], distance_upper_bound=self._radius)[0])

    def settled(self, readings: np.ndarray) -> np.ndarray:
        """Take a Newton step to where every constant form is 0.

        A cosine and sine that are mixed into other columns would else drift off their circle.
        """
        if not len(self._forms) or not len(self._back):
            return readings
        padded = with_constant((readings - self._mean) @ self._axes.T)
        halves = np.tensordot(padded, self._forms, (1, 2))
        slopes, values = 2 * halves[:, :, -len(self._back) :], halves @ padded[:, :, None]
        damping = 0.1 * np.eye(len(self._forms))
        steps = slopes.mT @ np.linalg.solve(slopes @ slopes.mT + damping, values)
        return readings - steps[:, :, 0] @ self._back


def _constant_forms(padded: np.ndarray) -> np.ndarray:
    """Return the matrices F for which (1, z) F (1, z)ᵀ is nearly 0 in every row."""
    size = padded.shape[1]
    if size < 3:
        return np.zeros((0, size, size))
    i, j = pairs(size - 1)
    products = padded[:, 1 + i] * padded[:, 1 + j]
    linear = fit_ridge(padded, products, np.ones(len(padded)))
    variances, axes = eigh(scatter(products - padded @ linear))
    axes = axes[:, variances < _CONSTANT]
    forms = np.zeros((axes.shape[1], size, size))
    forms[:, 0], forms[:, 1 + i, 1 + j] = -(linear @ axes).T, axes.T
    return (forms + forms.mT) / 2
