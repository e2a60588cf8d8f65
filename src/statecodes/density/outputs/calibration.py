"""Widening or narrowing a density about its mean, so that its intervals cover what they claim.

An average of densities is wider than its parts, and the weights that make held-out rows most
likely do not undo that.
"""

from collections.abc import Sequence

import numpy as np

from statecodes.density.kernels import Array
from statecodes.density.mixture import Mixture

# Nearest to 1 first, so that a tie changes least.
_STRETCHES = 1.05 ** np.array([0, -1, 1, -2, 2, -3, 3, -4, 4, -5, -6, -7])
_LEVELS = np.array([0.8, 0.85, 0.9, 0.95])
# Stretching moves a density's peaks. This much log-density a row may be lost for each output.
_AFFORDABLE_LOSS = 0.03


def choose_stretch(held_out: Sequence[tuple[Mixture, Array, Array]], free: Array) -> Array:
    """Return a factor for each output, and 1 where it is not `free`.

    `held_out` has densities, each with the cells of rows that it was fitted without: their lower
    and upper ends, which are the same for a value that has no mass.
    """
    stretch = np.ones(len(free))
    for output in np.flatnonzero(free).tolist():
        below, through = np.hstack([_levels(*fold, output) for fold in held_out])
        log_masses = np.log(np.maximum(through - below, 1e-14)).mean(axis=0)
        covered = [central_share(below, through, level).mean(axis=0) for level in _LEVELS]
        gaps = abs(np.mean(covered, axis=0) - _LEVELS.mean())
        gaps[log_masses < log_masses[0] - _AFFORDABLE_LOSS] = np.inf
        stretch[output] = _STRETCHES[gaps.argmin()]
    return stretch


def central_share(below: Array, through: Array, level: Array | float) -> Array:
    """Return how far each value lies in the central interval, given P(Y < y) and P(Y ≤ y).

    A value on a point mass counts by the part of that mass that is inside, so a calibrated model
    covers `level` on average whatever its masses are.
    """
    low, high, masses = (1 - level) / 2, (1 + level) / 2, through - below
    inside = (np.clip(through, low, high) - np.clip(below, low, high)) / np.maximum(masses, 1e-9)
    return np.where(masses > 1e-9, inside, (low <= through) & (through <= high))


def _levels(mixture: Mixture, lower: Array, upper: Array, output: int) -> Array:
    """Return F at both ends of each cell, as ends × rows × stretches. A point gets a thin cell."""
    from statecodes.density.outputs.lattice import Lattice

    lattice, mean = Lattice(mixture.parts, output), mixture.mean()[:, [output]]
    thin = 1e-3 * min(
        np.sqrt(p.covariance[output, output]) * p.row_scale[:, output].min() for p in mixture.parts
    )
    ends = lower[:, [output]] - thin, upper[:, [output]] + thin
    return np.array([lattice.cdf(mean + (end - mean) / _STRETCHES) for end in ends])
