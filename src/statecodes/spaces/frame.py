"""Where a map lies in the world."""

from math import cos, sin
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike


class Frame(NamedTuple):
    """As in ROS: a cell's side in metres, and the pose of the map's lower left corner."""

    resolution: float
    x: float = 0.0
    y: float = 0.0
    yaw: float = 0.0  # in radians, anticlockwise

    def points(self, cells: ArrayLike, n_rows: int) -> np.ndarray:
        """Return (x, y) for each (row, col). Whole numbers are the centres of cells."""
        upright = np.asarray(cells)[..., ::-1] * (1, -1) + (0.5, n_rows - 0.5)
        return (self.resolution * upright @ self._turn() + (self.x, self.y)).round(9) + 0.0

    def cell(self, x: float, y: float, n_rows: int) -> tuple[float, float]:
        """Return the row and column that hold a point. They may lie outside the map."""
        upright = self._turn() @ (x - self.x, y - self.y) / self.resolution
        col, height = np.floor(upright + 1e-9)  # 0.15 / 0.05 is just below 3
        return n_rows - 1 - height, col

    def _turn(self) -> np.ndarray:
        return np.array([[cos(self.yaw), sin(self.yaw)], [-sin(self.yaw), cos(self.yaw)]])
