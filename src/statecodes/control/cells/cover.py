"""Cells of the reduced space, and interpolation between their centres."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import eigh
from scipy.spatial import KDTree

from statecodes.control.cells.loops import tilted_weights
from statecodes.control.log import Log
from statecodes.control.regression import scatter

MAX_CELLS = 4_000
STEPS_PER_CELL = 5
_LAG = 4
_MAX_ROWS = 40_000


def step_axes(log: Log) -> np.ndarray:
    """Return axes from slow to fast, scaled so that a step moves about 1 along each.

    Distance then means time. The log's observations must have unit covariance.
    """
    breaks = np.cumsum(~log.follows)
    rows = np.flatnonzero((breaks[_LAG - 1 :] == breaks[: 1 - _LAG]) & log.known[_LAG - 1 :])
    if len(rows) > len(log) / 4:
        changes = (log.after[rows + _LAG - 1] - log.before[rows]) / _LAG
    else:
        changes = (log.after - log.before)[log.known]
    variances, axes = eigh(scatter(changes))
    # A set point never moves, and must not take all the cells.
    moving = variances[variances > 1e-8]
    return (axes / np.sqrt(np.where(variances > 1e-8, variances, moving.min(initial=1)))).T


@dataclass(frozen=True, eq=False)
class Cells:
    """Each point belongs to the nearest centre."""

    centres: np.ndarray

    @classmethod
    def cover(cls, points: np.ndarray, count: int, rng: np.random.Generator) -> "Cells":
        """Run k-means from centres that are spread out, so that rare places get cells too."""
        points = points[rng.permutation(len(points))[: min(_MAX_ROWS, 50 * count)]]
        centres, gaps = points[:1], np.linalg.norm(points - points[0], axis=1)
        while len(centres) < count and (gaps > 1e-6).any():
            size = min(len(centres) // 6 + 1, count - len(centres), (gaps > 1e-6).sum())
            lots = (gaps / gaps.max()) ** min(points.shape[1] + 2, 14) / rng.exponential(
                size=len(gaps)
            )
            new = np.unique(points[np.argpartition(-lots, size - 1)[:size]], axis=0)
            centres = np.vstack([centres, new])
            gaps = np.minimum(gaps, KDTree(new).query(points, eps=1)[0])
        for _ in range(3):
            _, members, sizes = np.unique(
                cls(centres).locate(points), return_inverse=True, return_counts=True
            )
            centres = np.column_stack([np.bincount(members, axis) / sizes for axis in points.T])
        # A mean of points on a circle is a state that cannot occur, where a model says anything.
        return cls(np.unique(points[KDTree(points).query(centres)[1]], axis=0))

    def __len__(self) -> int:
        return len(self.centres)

    @cached_property
    def tree(self) -> KDTree:
        return KDTree(self.centres)

    @cached_property
    def spacing(self) -> float:
        """The usual distance from a centre to the next."""
        return float(np.median(self.tree.query(self.centres, [2])[0])) if len(self) > 1 else 1.0

    def locate(self, points: np.ndarray) -> np.ndarray:
        return self.tree.query(points)[1]

    def around(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the distances to the few nearest centres, and their indices, nearest first."""
        count = min(2 * self.centres.shape[1], 8, len(self))
        return self.tree.query(points, count if count > 1 else [1])

    def weights(
        self, points: np.ndarray, near: np.ndarray, allowed: np.ndarray | None = None
    ) -> np.ndarray:
        """Share each point among the centres `near` it, or among those of them that are allowed."""
        allowed = np.ones(near.shape, dtype=bool) if allowed is None else allowed
        return tilted_weights(*map(np.ascontiguousarray, (self.centres, points, near, allowed)))
