"""Thick walls that stop something with a speed, such as a ball that is pushed through a maze.

They are met too seldom, and too suddenly, for a smooth model to learn, and its runs pass through.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from statecodes.control.log import Log
from statecodes.control.regression import fit_robust, with_constant

_FEWEST = 20
_ROWS = 20_000
_N_NEAREST = 4  # enough to meet both sides of a corner


@dataclass(frozen=True, eq=False)
class Bounces:
    """A place is a point's two slowest coordinates, and its speed is how these will change.

    It has the methods of `Walls` that a judge needs.
    """

    ground: KDTree  # the logged places
    gap: float  # beyond which a place is not on the ground
    free: np.ndarray  # from 1, the point and the action to the step in the open
    least_miss: float  # of that step, for a bounce
    places: KDTree  # of the logged bounces
    normals: np.ndarray  # into the wall

    @classmethod
    def find(cls, log: Log, ground: KDTree, gap: float) -> Bounces | None:
        """Return None unless most sudden losses of speed happen at the edge of the ground."""
        if log.before.shape[1] < 4:
            return None
        log = log.take(log.with_history(0, most=3 * _ROWS))
        design, changes = with_constant(log.before, log.codes), log.after - log.before
        free = fit_robust(design[:: len(log) // _ROWS + 1], changes[:: len(log) // _ROWS + 1])
        misses = design @ free - changes
        sizes = np.linalg.norm(misses, axis=1)
        least_miss = max(0.25, 10 * float(np.median(sizes)))
        rows = np.flatnonzero(sizes > max(2, least_miss))
        lost, places = misses[rows] @ free[1 : 1 + misses.shape[1], :2], log.after[rows, :2]
        normals = lost / (np.linalg.norm(lost, axis=1, keepdims=True) + 1e-300)
        is_edge = ground.query(places + 3 * gap * normals)[0] > gap
        if is_edge.sum() < max(_FEWEST, len(rows) / 2):
            return None
        return cls(ground, gap, free, least_miss, KDTree(places[is_edge]), normals[is_edge])

    def blocked(self, log: Log) -> np.ndarray:
        """Mark the steps that met a wall."""
        misses = log.before + with_constant(log.before, log.codes) @ self.free - log.after
        is_near = self.places.query(log.after[:, :2])[0] < 5 * self.gap
        return log.known & is_near & (np.linalg.norm(misses, axis=1) > self.least_miss)

    def landings(self, starts: np.ndarray, aims: np.ndarray) -> np.ndarray:
        """A move that leaves the ground where logged ones bounced loses its speed into the wall."""
        landings, speeds = aims.copy(), self.free[1 : 1 + aims.shape[1], :2]
        off = np.flatnonzero(self.ground.query(aims[:, :2])[0] > self.gap)
        distances, nearest = self.places.query(aims[off, :2], _N_NEAREST)
        for own, bounces in zip(distances.T, nearest.T, strict=True):
            rows, normals = off[own < 5 * self.gap], self.normals[bounces[own < 5 * self.gap]]
            depths = np.vecdot(landings[rows, :2] - starts[rows, :2], normals).clip(0)
            landings[rows, :2] -= depths[:, None] * normals
            inwards = normals @ speeds.T
            shares = np.vecdot(landings[rows], inwards).clip(0) / np.vecdot(inwards, inwards)
            landings[rows] -= shares[:, None] * inwards
        return landings
