"""Widening or narrowing a density about its mean, so that its intervals cover what they claim.

An average of densities is wider than its parts, and the weights that make held-out rows most
likely do not undo that.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from statecodes.density.kernels import Array
from statecodes.density.mixture import Mixture
from statecodes.density.preparation.folds import Folds

# Nearest to 1 first, so that a tie changes least.
_STRETCHES = 1.05 ** np.array(sorted([*range(-7, 7), *range(8, 25, 2)], key=abs))
_LEVELS = np.array([0.8, 0.85, 0.9, 0.95])
# Stretching moves a density's peaks. This much log-density a row may be lost for each output.
_AFFORDABLE_LOSS = 0.03


def calibrate(
    held_out: Sequence[tuple[Mixture, Array, Array]], free: Array, weights: Array
) -> tuple[Array, Array]:
    """Return a factor for each output, 1 where it is not `free`, and F at the cells' ends then.

    `held_out` has densities, each with the cells of rows that it was fitted without: their lower
    and upper ends, which are the same for a value that has no mass.
    """
    stretch, levels = np.ones(len(free)), []
    for output in range(len(free)):
        below, through = np.hstack([_levels(*fold, output) for fold in held_out])
        log_masses = np.average(np.log(np.maximum(through - below, 1e-14)), 0, weights)
        covered = np.mean([central_share(below, through, level) for level in _LEVELS], axis=0)
        gaps = abs(np.average(covered, 0, weights) - _LEVELS.mean())
        gaps[log_masses < log_masses[0] - _AFFORDABLE_LOSS] = np.inf
        best = gaps.argmin() if free[output] else 0
        points = np.concatenate([low[:, output] == high[:, output] for _, low, high in held_out])
        stretch[output], ends = _STRETCHES[best], np.array([below[:, best], through[:, best]])
        levels.append(np.where(points, ends.mean(axis=0), ends))
    return stretch, np.dstack(levels)


def drift(errors: Array, folds: Folds) -> tuple[float, bool]:
    """Return a factor to widen one output's forecasts by, and whether it drifts.

    Errors that persist amount to few independent ones, so their size is uncertain. The factor is
    about what Student's t adds to a normal interval. The output drifts if its forecasts err to one
    side through a span of time, or far more than in the first.
    """
    scored = pd.Series(errors).where(folds.of_row > 0)
    spans = scored.groupby(folds.of_row).agg(["mean", "std", "size"])[1:]
    path = scored.groupby(folds.units).mean().dropna().to_numpy()
    memory = np.clip(path[1:] @ path[:-1] / (path @ path + 1e-300), 0, 1)
    n_independent = max(len(path) * (1 - memory) / (1 + memory), 4)
    chance, spreads = 2.5 / np.sqrt(spans["size"]), spans["std"] + 1e-300
    is_wider = np.log(spreads / spreads.iloc[0]) > 0.4 + chance
    is_off = abs(spans["mean"]) / spreads > 0.3 + chance
    return 1 + 2 / n_independent, any(is_wider | is_off | (n_independent < min(20, len(path) / 5)))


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
