"""How many directions matter, and how much each does, by regressing cosines of the outputs' ranks.

Together the cosines describe a whole distribution function, so a change of spread or shape counts
as well as one of level.
"""

from collections.abc import Sequence

import numpy as np
from scipy.stats import rankdata

from statecodes.density.kernels import Array, gaussian, squared_distances

_ROWS = 2000
_CENTRES = 100
_WIDTHS = (0.15, 0.4, 1.0, 2.5)
_RIDGES = np.geomspace(1e-6, 10, 8)


def ranks(Y: Array) -> Array:
    """Return each output's ranks, from 0 to 1. They carry all that Y says, and have no tails."""
    return (rankdata(Y, axis=0) - 0.5) / len(Y)


def held_out_crps(X: Array, Y: Array, fold_of_row: np.ndarray, subspaces: Sequence[Array]) -> float:
    """Return the ranks' continuous ranked probability score, with each fold in its own subspace.

    LSCDE's own loss is a poor judge of the dimension. Its kernels lose more by one more dimension
    than they gain from any but a strong direction, where a regression's do not.
    """
    X, targets, folds = X[:_ROWS], _cosines(Y[:_ROWS]), fold_of_row[:_ROWS]
    errors = np.zeros((len(_WIDTHS), len(_RIDGES), targets.shape[1]))
    for fold, W in enumerate(subspaces):
        held, Z = folds == fold, (X - X.mean(axis=0)) @ W.T
        points = Z @ _whitening(Z)
        distances = squared_distances(points, points[~held][:_CENTRES])
        centred = targets - targets[~held].mean(axis=0)
        for index, width in enumerate(_WIDTHS):
            kernels = gaussian(distances, width)
            kernels -= kernels[~held].mean(axis=0)
            kept = kernels[~held]
            sizes, axes = np.linalg.eigh(kept.T @ kept)
            weights = axes.T @ (kept.T @ centred[~held]) / (sizes[:, None] + _RIDGES[:, None, None])
            errors[index] += np.sum((kernels[held] @ axes @ weights - centred[held]) ** 2, axis=1)
    return float(errors.min(axis=(0, 1)).sum() / len(X) / Y.shape[1])


def order_directions(X: Array, Y: Array, W: Array) -> tuple[Array, Array]:
    """Return orthonormal rows that span W, the weightiest first, and the share of each.

    The directions are the axes of the gradients' outer product (Xia, 2007).
    A share is the mean squared change along a direction over one of its standard deviations.
    """
    rows = np.linspace(0, len(X) - 1, min(len(X), _ROWS)).astype(int)
    Z = (X[rows] - X.mean(axis=0)) @ W.T
    targets = _cosines(Y[rows])
    gradients = _gradients(Z, targets - targets.mean(axis=0))
    sizes, axes = np.linalg.eigh(gradients.T @ gradients)
    effects = np.maximum(sizes, 0) * (Z @ axes).var(axis=0) + 1e-300
    order = np.argsort(-effects, stable=True)
    return with_positive_lead(axes.T[order] @ W), effects[order] / effects.sum()


def with_positive_lead(rows: Array) -> Array:
    leads = np.take_along_axis(rows, abs(rows).argmax(axis=1)[:, None], axis=1)
    return rows * np.sign(leads)


def _cosines(Y: Array) -> Array:
    """The leading terms of the series of 1[rank ≤ u], whose squared error is the CRPS."""
    angles = np.pi * ranks(Y)
    return np.hstack([np.sqrt(2) / (k * np.pi) * np.cos(k * angles) for k in range(1, 7)])


def _whitening(Z: Array) -> Array:
    spreads, axes = np.linalg.eigh(Z.T @ Z / len(Z))
    return axes / np.sqrt(spreads + 1e-3 * spreads.max() + 1e-12) / np.sqrt(Z.shape[1])


def _gradients(Z: Array, targets: Array) -> Array:
    """Return a kernel ridge regression's gradient for each row and target."""
    whiten = _whitening(Z)
    points = Z @ whiten
    centres = points[:: -(-len(Z) // _CENTRES)]
    kernels = np.exp(-squared_distances(points, centres) / 2)
    centred = kernels - kernels.mean(axis=0)
    weights = np.linalg.solve(centred.T @ centred + np.eye(len(centres)), centred.T @ targets)
    slopes = [(kernels * w) @ centres - (kernels @ w)[:, None] * points for w in weights.T]
    return np.vstack(slopes) @ whiten.T
