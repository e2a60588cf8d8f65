"""The walls of a map, and how far a point is from them."""

import numpy as np
from scipy.spatial import KDTree

_AROUND = np.argwhere(np.ones((3, 3))) - 1


class Walls:
    """A wall is the square of a cell that is no state. All that lies outside the map is wall.

    Points are (row, col), and whole numbers are the centres of cells. Distances are exact for the
    centres, the corners and the middles of sides, since the nearest wall point is one of those too.
    """

    def __init__(self, cells: np.ndarray) -> None:
        self._corner = cells.min(axis=0) - 1
        self._free = np.zeros(cells.max(axis=0) - self._corner + 2, dtype=bool)
        self._free[tuple((cells - self._corner).T)] = True
        halves = []  # twice the coordinates, so that repeats are found exactly
        for step in _AROUND[1::2]:
            middles = 2 * cells[~self._is_free(cells + step)] + step
            halves += [middles + along * step[::-1] for along in (-1, 0, 1)]
        self.outline = KDTree(np.unique(np.concatenate(halves), axis=0) / 2)

    def _is_free(self, points: np.ndarray) -> np.ndarray:
        cells = np.rint(points).astype(int) - self._corner
        return self._free[cells[..., 0], cells[..., 1]]

    def clearance(self, points: np.ndarray, below: float = np.inf) -> np.ndarray:
        """Return each point's distance from the walls, or infinity if it is not `below` that."""
        distances = self.outline.query(points, distance_upper_bound=below)[0]
        return np.where(self._is_free(points), distances, 0)

    def room_for(
        self, radius: float, cells: np.ndarray, origins: np.ndarray, targets: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return whether a disc fits on each cell, and all along each move between two of them."""
        radius -= 1e-9  # a disc that just touches fits, however its metres were rounded
        clearance = self.clearance(cells, radius + 1)
        least = np.minimum(clearance[origins], clearance[targets])
        # A straight move is nearest to a wall at one end. A diagonal one may be so halfway.
        close = np.flatnonzero((least >= radius) & (least < np.inf))
        halfway = (cells[origins[close]] + cells[targets[close]]) / 2
        least[close] = self.clearance(halfway, radius)
        return clearance >= radius, least >= radius
