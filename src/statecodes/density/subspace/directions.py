"""Which directions matter, and how much, by regressing cosines of the outputs' ranks.

Together the cosines describe a whole distribution function, so a change of spread or shape counts
as well as one of level.
"""

from collections.abc import Sequence

import numpy as np
from scipy.stats import rankdata

from statecodes.density.grassmann import orthonormal
from statecodes.density.kernels import Array, gaussian, squared_distances

_CENTRES = 80
_WIDTHS = (0.15, 0.4, 1.0, 2.5)
_RIDGES = np.geomspace(1e-6, 10, 8)


def ranks(Y: Array) -> Array:
    """Return each output's ranks, from 0 to 1. They carry all that Y says, and have no tails."""
    return (rankdata(Y, axis=0) - 0.5) / len(Y)


def cosines(Y: Array, n_terms: int = 5) -> Array:
    """The leading terms of the series of 1[rank ≤ u], whose squared error is the CRPS."""
    angles = np.pi * ranks(Y)
    return np.hstack([np.sqrt(2) / (k * np.pi) * np.cos(k * angles) for k in range(1, n_terms + 1)])


def outer_product_of_gradients(X: Array, Y: Array, below: Array, dimension: int) -> Array:
    """Return Xia's (2007) refined estimate of the subspace, which extends `below`, polished.

    New directions start from Li and Wang's (2007) directional regression.
    """
    whiten = _whitening(X - X.mean(axis=0), 0.05)
    X, targets = (X - X.mean(axis=0)) @ whiten, cosines(Y, 3)
    (n_rows, n_inputs), targets = X.shape, (targets - targets.mean(0)) / (targets.std(0) + 1e-9)
    means = X.T @ targets @ targets.T @ X / n_rows**2
    squares = (np.linalg.matrix_power(X.T * t @ X / n_rows, 2) for t in targets.T)
    moments, W = sum(squares) + means @ means + means.trace() * means, below @ np.linalg.inv(whiten)
    rest = np.linalg.svd(W)[2][len(W) :]
    W, linear = (
        orthonormal(
            np.vstack([W, np.linalg.eigh(rest @ M @ rest.T)[1].T[len(W) - dimension :] @ rest])
        )
        for M in (moments, means)
    )
    width = 0.9 * n_rows ** (-1 / (max(dimension, 3) + 6))
    design, penalty = np.c_[np.ones(n_rows), X], np.diag([1e-6, *[n_inputs / 100] * n_inputs])
    pairs = (design[:, :, None] * np.c_[design, targets][:, None]).astype("f4").reshape(n_rows, -1)
    for _ in range(4):
        weights = gaussian(squared_distances(X[:120] @ W.T, X @ W.T).astype("f4"), width)
        sums = (weights @ pairs).reshape(len(weights), n_inputs + 1, -1)
        slopes = np.linalg.solve(sums[..., : n_inputs + 1] + penalty, sums[..., n_inputs + 1 :])
        # A line through few neighbours is mostly noise.
        slopes = slopes[:, 1:] * sums[:, :1, :1] / (sums[:, :1, :1] + 3 * n_inputs)
        W = np.linalg.eigh(np.tensordot(slopes, slopes, ([0, 2], [0, 2])))[1].T[-dimension:]
    # Where the signal is faint, gradients are mostly noise, and a linear fit does better.
    W = min(W, linear, key=lambda W: np.sum(_regression(X @ W.T, targets)[0] ** 2))
    return orthonormal(polished(X, Y, W) @ whiten)


def polished(X: Array, Y: Array, W: Array) -> Array:
    """Turn W by Gauss-Newton steps to lower the regression's errors."""
    X, targets = X - X.mean(axis=0), cosines(Y)
    for _ in range(4 if len(W) < X.shape[1] else 0):
        errors, gradients = _regression(X @ W.T, targets)
        spreads, rest = errors.std(axis=0) + 1e-9, np.linalg.svd(W)[2][len(W) :]
        gradients, across = gradients / spreads[:, None], X @ rest.T
        products = (gradients.mT @ gradients).T
        curvature = np.block([[across.T * each @ across for each in row] for row in products])
        curvature += (0.02 * curvature.diagonal().mean() + 1e-9) * np.eye(len(curvature))
        pull = np.einsum("itd,it->di", gradients, errors / spreads) @ across
        W = orthonormal(W + np.linalg.solve(curvature, pull.ravel()).reshape(pull.shape) @ rest)
    return W


def held_out_errors(
    X: Array, targets: Array, folds: np.ndarray, subspaces: Sequence[Array]
) -> Array:
    """Return the squared errors of kernel regressions, with each fold in its own subspace.

    LSCDE's own loss is a poor judge of the dimension. Its kernels lose more by one more dimension
    than they gain from any but a strong direction, where a regression's do not.
    """
    errors = np.zeros((len(_WIDTHS), len(_RIDGES), *targets.shape))
    for fold, W in zip(np.unique(folds), subspaces, strict=True):
        held, Z = folds == fold, (X - X.mean(axis=0)) @ W.T
        points = Z @ _whitening(Z) / np.sqrt(len(W))
        distances = squared_distances(points, points[~held][:_CENTRES])
        centred = targets - targets[~held].mean(axis=0)
        for index, width in enumerate(_WIDTHS):
            kernels = np.c_[gaussian(distances, width), points / 10]
            kernels -= kernels[~held].mean(axis=0)
            kept = kernels[~held]
            sizes, axes = np.linalg.eigh(kept.T @ kept)
            weights = axes.T @ (kept.T @ centred[~held]) / (sizes[:, None] + _RIDGES[:, None, None])
            errors[index][:, held] = (kernels[held] @ axes @ weights - centred[held]) ** 2
    errors = errors.reshape(-1, *targets.shape)
    return np.take_along_axis(errors, errors.sum(axis=1).argmin(axis=0)[None, None], axis=0)[0]


def order_directions(X: Array, Y: Array, W: Array) -> tuple[Array, Array]:
    """Return orthonormal rows that span W, the weightiest first, and the share of each.

    The directions are the axes of the gradients' outer product (Xia, 2007).
    A share is the mean squared change along a direction over one of its standard deviations.
    """
    Z = (X - X.mean(axis=0)) @ W.T
    gradients = _regression(Z, cosines(Y))[1].reshape(-1, len(W))
    sizes, axes = np.linalg.eigh(gradients.T @ gradients)
    effects = np.maximum(sizes, 0) * (Z @ axes).var(axis=0) + 1e-300
    order = np.argsort(-effects, stable=True)
    return with_positive_lead(axes.T[order] @ W), effects[order] / effects.sum()


def with_positive_lead(rows: Array) -> Array:
    leads = np.take_along_axis(rows, abs(rows).argmax(axis=1)[:, None], axis=1)
    return rows * np.sign(leads)


def _whitening(Z: Array, ridge: float = 0.0) -> Array:
    spreads, axes = np.linalg.eigh(Z.T @ Z / len(Z))
    return axes / np.sqrt(spreads + ridge + 1e-3 * spreads.max() + 1e-12) @ axes.T


def _regression(Z: Array, targets: Array) -> tuple[Array, Array]:
    """Return a kernel ridge regression's errors, and its gradients as rows × targets × inputs."""
    whiten = _whitening(Z) / np.sqrt(Z.shape[1]) / 0.7
    points, targets = Z @ whiten, targets - targets.mean(axis=0)
    centres = points[:: -(-len(Z) // _CENTRES)]
    kernels = gaussian(squared_distances(points, centres), 1.0)
    centred = kernels - kernels.mean(axis=0)
    weights = np.linalg.solve(centred.T @ centred + np.eye(len(centres)) / 2, centred.T @ targets)
    slopes = [(kernels * w) @ centres - (kernels @ w)[:, None] * points for w in weights.T]
    return targets - centred @ weights, np.stack(slopes, axis=1) @ whiten
