"""The slides' Error_CDE on test rows, for the two estimators of the published protocol.

Both are mixtures of round kernels of one width, which makes this several times quicker than
`Mixture.squared_loss`.
"""

import math

import numpy as np

from statecodes.density.ekde import NeighbourDensity
from statecodes.density.kernels import (
    Array,
    clipped_exp,
    gaussian,
    gaussian_overlap,
    low_rank_factor,
    row_blocks,
    squared_distances,
)
from statecodes.density.lscde import KernelDensity
from statecodes.density.objectives import log_floor_of_totals, mixture_loss

# Blocks of this many kernels stay in the processor's cache.
_ENTRIES_PER_BLOCK = 30_000


def density_errors(
    density: KernelDensity | NeighbourDensity, X: Array, Y: Array, normaliser_floor: float
) -> Array:
    """Return ½ ∫ p(y|x)² dy - p(Y|x) for each row."""
    centres, width = density.output_centres, math.sqrt(density.covariance[0, 0])
    factor = low_rank_factor(gaussian_overlap(squared_distances(centres, centres), width), 1e-13)
    errors = []
    for rows in row_blocks(len(X), len(centres), _ENTRIES_PER_BLOCK):
        weights, normalisers = unnormalised(density, X[rows], normaliser_floor)
        parts = weights @ factor.T
        squares = np.vecdot(parts, parts) / normalisers / normalisers
        fits = np.vecdot(weights, gaussian(squared_distances(Y[rows], centres), width))
        errors.append(mixture_loss(squares, fits / normalisers, width, Y.shape[1]))
    return np.concatenate(errors)


def unnormalised(
    density: KernelDensity | NeighbourDensity, X: Array, floor: float
) -> tuple[Array, Array]:
    """Return each row's weights, and what divides them: their sum, unless LSCDE's floor is more."""
    if isinstance(density, NeighbourDensity):
        weights = density.neighbours(X).astype(float)
        return weights, weights.sum(axis=1)
    log_weights = density.log_weights(X)
    peaks = log_weights.max(axis=1)
    log_weights -= peaks[:, None]
    weights, width = clipped_exp(log_weights), math.sqrt(density.covariance[0, 0])
    log_floors = log_floor_of_totals(floor, width, len(density.covariance)) - peaks
    return weights, np.maximum(weights.sum(axis=1), np.exp(np.minimum(log_floors, 700)))
