"""A smooth conditional mean: Gaussian-process regression with a linear and a Matérn-5/2 term.

All outputs share the hyperparameters, which are the logarithms of one rate (inverse length) for
each input, and of the variances of the Matérn term, the linear term and the noise.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.linalg import cho_solve, cholesky, solve_triangular
from scipy.linalg.lapack import dpotri, dtrtri
from scipy.optimize import minimize

from statecodes.density.grassmann import orthonormal
from statecodes.density.kernels import Array, row_blocks, squared_distances
from statecodes.density.preparation.folds import Folds

MAX_TUNING_ROWS = 350
MAX_CENTRES = 1000
_MOST_EXACT_ROWS = 1500
_FEW_ROWS = 500
# The prior's standard deviation for each log rate about their mean. It keeps a hundred rows
# from overfitting a dozen rates.
_RATE_SPREAD = 1.0
# A vague intercept. Without it, centring would let the other rows give away a left-out one.
_INTERCEPT_VARIANCE = 1e3


@dataclass(frozen=True)
class Trend:
    """m(x) = intercept + x @ slopes + Σ_k coefficients[k] Matérn(|projection x - centres[k]|)."""

    intercept: Array
    slopes: Array
    projection: Array
    centres: Array
    coefficients: Array

    def __call__(self, X: Array) -> Array:
        mean = self.intercept + X @ self.slopes
        for rows in row_blocks(len(X), len(self.centres)):
            mean[rows] += _matern(X[rows] @ self.projection.T, self.centres)[0] @ self.coefficients
        return mean


@dataclass(frozen=True)
class Prior:
    """Called on two sets of rows, it returns the covariance of the process's values there."""

    curved: Array
    straight: Array
    smooth: float
    noise: float
    constant: float

    @classmethod
    def of(cls, parameters: Array, W: Array, unit: float = 1.0) -> "Prior":
        smooth, linear, noise = (unit**2 * np.exp(parameters[-3:])).tolist()
        curved = np.exp(parameters[:-3])[:, None] * W
        return cls(curved, np.sqrt(linear) * W, smooth, noise, unit**2 * _INTERCEPT_VARIANCE)

    def __call__(self, A: Array, B: Array) -> Array:
        covariance = self.smooth * _matern(A @ self.curved.T, B @ self.curved.T)[0]
        return covariance + A @ self.straight.T @ (self.straight @ B.T) + self.constant

    def variance(self, X: Array) -> Array:
        return self.smooth + np.sum((X @ self.straight.T) ** 2, axis=1) + self.constant

    def factor(self, X: Array, weights: Array) -> Array:
        """Return the Cholesky factor of the covariance of noisy rows."""
        covariance = self(X, X)
        covariance[np.diag_indices(len(X))] += self.noise / weights + 1e-13 * covariance.max()
        return cholesky(covariance, lower=True, check_finite=False)


def fit_trend(
    X: Array, Y: Array, folds: Folds, fold_subspaces: Sequence[Array], W: Array, n_rows: int
) -> tuple[Trend, Array, Prior]:
    """Return the trend on z = W x, held-out predictions, and the prior in the first output's units.

    Only the first `n_rows` are learnt from. Up to _MOST_EXACT_ROWS, a row's prediction comes from
    a tuning without it too.
    """
    splits, weights, predicted = list(folds), folds.weights, np.empty_like(Y)
    # Rows of little weight stay out of the tuning. None is repeated, which would look exact.
    tunes = np.isin(np.arange(len(X)), folds.drawn())
    single = len(np.unique(folds.units)) == len(X) and not folds.forward
    if len(X) > _MOST_EXACT_ROWS:
        tuned = [tune_trend(X[tunes][:MAX_TUNING_ROWS] @ W.T, Y[tunes])]
        prior = Prior.of(tuned[0], W)
        *trends, trend = approximate_trends(X[:n_rows], Y[:n_rows], folds[:n_rows], prior)
        for own, (_, held) in zip(trends, splits, strict=True):
            predicted[held] = own(X[held])
    else:
        if single and len(X) >= _FEW_ROWS and len(W) == X.shape[1]:  # halves tune for each other
            splits = [(folds.of_row % 2 != half, folds.of_row % 2 == half) for half in (0, 1)]
        tuned = []
        for (kept, held), subspace in zip(splits, fold_subspaces, strict=False):
            # In the basis nearest to W, the folds' rates refer to the same directions.
            basis = orthonormal(W @ subspace.T) @ subspace
            rows = kept & tunes if np.sum(kept & tunes) >= 4 else kept
            tuned.append(tune_trend(X[rows] @ basis.T, Y[rows]))
            prior, rows = Prior.of(tuned[-1], basis), kept | single
            own, left_out = exact_trend(X[rows], Y[rows], weights[rows], prior, held & single)
            predicted[held] = left_out if single else own(X[held])
        trend = exact_trend(X, Y, weights, Prior.of(np.mean(tuned, axis=0), W))[0]
    unit = _linear_error(X[tunes][:MAX_TUNING_ROWS] @ W.T, Y[tunes][:MAX_TUNING_ROWS])[0]
    return trend, predicted, Prior.of(np.mean(tuned, axis=0), W, unit)


def tune_trend(Z: Array, Y: Array) -> Array:
    """Return the hyperparameters of greatest posterior density, given the first rows."""
    Z, Y = Z[:MAX_TUNING_ROWS], Y[:MAX_TUNING_ROWS]
    Z, Y = Z - Z.mean(axis=0), (Y - Y.mean(axis=0)) / _linear_error(Z, Y)
    n_inputs = Z.shape[1]
    linear = max(float(Y.var()), 1.0) / n_inputs
    start = np.log([*[0.7 / np.sqrt(n_inputs)] * n_inputs, 1.0, linear, 0.3])
    bounds = [(-7.0, 3.0)] * n_inputs + [(-7.0, 7.0), (-9.0, start[-2] + 3), (-9.0, 2.0)]
    options = {"maxiter": 30, "ftol": 1e-3 / 3}
    return minimize(
        negative_log_posterior, start, (Z, Y), "L-BFGS-B", True, bounds=bounds, options=options
    ).x


def negative_log_posterior(parameters: Array, Z: Array, Y: Array) -> tuple[float, Array]:
    """Return the value for each entry of Y, up to a constant, and its gradient."""
    log_rates, (smooth, linear, noise) = parameters[:-3], np.exp(parameters[-3:])
    scaled = Z * np.exp(log_rates)
    kernel, slope = _matern(scaled, scaled)
    covariance = smooth * kernel + (linear * Z) @ Z.T + _INTERCEPT_VARIANCE
    covariance[np.diag_indices(len(Z))] += noise
    factor = cholesky(covariance, lower=True, check_finite=False)
    solved = cho_solve((factor, True), Y, check_finite=False)
    deviations = (log_rates - log_rates.mean()) / _RATE_SPREAD
    value = np.sum(Y * solved) / 2 + Y.shape[1] * np.log(np.diag(factor)).sum()
    value += deviations @ deviations / 2

    lower = dpotri(factor, lower=True)[0]
    inverse = lower + lower.T
    inverse[np.diag_indices(len(Z))] /= 2
    # The derivative of the value with respect to the covariance matrix.
    sensitivity = (Y.shape[1] / 2) * inverse - (solved / 2) @ solved.T
    pairs = sensitivity * slope
    spread = pairs.sum(axis=1) @ scaled**2 - np.sum(scaled * (pairs @ scaled), axis=0)
    gradient = [
        *(-2 * smooth * spread + deviations / _RATE_SPREAD),
        smooth * np.vdot(sensitivity, kernel),
        linear * np.vdot(Z, sensitivity @ Z),
        noise * np.trace(sensitivity),
    ]
    return float(value) / Y.size, np.array(gradient) / Y.size


def exact_trend(
    X: Array, Y: Array, weights: Array, prior: Prior, asked: np.ndarray | None = None
) -> tuple[Trend, Array | None]:
    """Return the posterior mean, and for each row that is `asked`, that of all the other rows."""
    factor, level = prior.factor(X, weights), Y.mean(axis=0)
    solved, left_out = cho_solve((factor, True), Y - level, check_finite=False), None
    if asked is not None and asked.any():
        precisions = np.sum(dtrtri(factor, lower=True)[0][:, asked] ** 2, axis=0)
        left_out = Y[asked] - solved[asked] / precisions[:, None]
    intercept = level + prior.constant * solved.sum(axis=0)
    slopes = prior.straight.T @ (prior.straight @ (X.T @ solved))
    return Trend(
        intercept, slopes, prior.curved, X @ prior.curved.T, prior.smooth * solved
    ), left_out


def approximate_trends(X: Array, Y: Array, folds: Folds, prior: Prior) -> list[Trend]:
    """Return each fold's trend and that of all rows, with kernels on a few (Nyström's method)."""
    centres, level = X[:MAX_CENTRES] @ prior.curved.T, Y.mean(axis=0)
    b, size = len(centres), len(centres) + len(prior.straight) + 1
    basis = cholesky((_matern(centres, centres)[0] + 1e-8 * np.eye(b)) / prior.smooth, lower=True)
    sums = np.zeros((folds.of_row.max() + 1, size + Y.shape[1], size + Y.shape[1]))
    for total, (_, held) in zip(sums, folds, strict=True):
        for rows in np.array_split(np.flatnonzero(held), held.sum() // 2000 + 1):
            kernel = _matern(X[rows] @ prior.curved.T, centres)[0]
            smooth = solve_triangular(basis, kernel.T, lower=True, check_finite=False)
            constant = np.full(len(rows), np.sqrt(prior.constant))
            terms = np.vstack([smooth, prior.straight @ X[rows].T, constant, (Y[rows] - level).T])
            terms *= np.sqrt(folds.weights[rows])
            total += terms @ terms.T
    trends = []
    for kept in [*(kept for kept, _ in folds), folds.of_row >= 0]:
        total = sums[np.unique(folds.of_row[kept])].sum(axis=0)[:size]
        gram = total[:, :size] + np.diag(prior.noise + 1e-12 * total.diagonal())
        weights = cho_solve((cholesky(gram, lower=True), True), total[:, size:])
        coefficients = solve_triangular(basis, weights[:b], lower=True, trans="T")
        intercept, slopes = level + np.sqrt(prior.constant) * weights[-1], weights[b:-1]
        trends.append(
            Trend(intercept, prior.straight.T @ slopes, prior.curved, centres, coefficients)
        )
    return trends


def _matern(points: Array, centres: Array) -> tuple[Array, Array]:
    """Return the kernel k(r), and -k'(r) / r."""
    r = np.sqrt(squared_distances(np.sqrt(5) * points, np.sqrt(5) * centres))
    decay = np.exp(-np.minimum(r, 200.0))
    slope = (1 + r) * decay
    # In place, since these matrices are large: k = slope + r² decay / 3.
    r *= r
    r *= decay
    r /= 3
    r += slope
    slope *= 5 / 3
    return r, slope


def _linear_error(Z: Array, Y: Array) -> Array:
    """Return each output's leave-one-out error under a linear fit: a common unit for the noise."""
    Z, Y = Z - Z.mean(axis=0), Y - Y.mean(axis=0)
    solved = np.linalg.solve(Z.T @ Z + 1e-3 * np.eye(Z.shape[1]), Z.T)
    leverage = np.sum(Z * solved.T, axis=1, keepdims=True) + 1 / len(Z)
    errors = ((Y - Z @ (solved @ Y)) / np.maximum(1 - leverage, 1e-9)).std(axis=0)
    spread = Y.std(axis=0) + 1e-12
    return np.clip(errors, 1e-3 * spread, spread)
