"""A smooth conditional mean: Gaussian-process regression with a linear and a Matérn-5/2 term.

All outputs share the hyperparameters, which are the logarithms of one rate (inverse length) for
each input, and of the variances of the Matérn term, the linear term and the noise.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import cho_solve, cholesky, solve_triangular
from scipy.linalg.lapack import dpotri, dtrtri
from scipy.optimize import minimize

from statecodes.density.grassmann import orthonormal
from statecodes.density.kernels import Array, row_blocks, squared_distances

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


def fit_trend(
    X: Array,
    Y: Array,
    fold_of_row: np.ndarray,
    grouped: bool,
    fold_subspaces: Sequence[Array],
    W: Array,
) -> tuple[Trend, Array]:
    """Return the trend on z = W x, and each row's prediction by a fit and a tuning without it.

    If the rows are `grouped`, that fit is without the row's whole fold.
    """
    # Given enough rows and no subspace to learn, two halves can tune for each other.
    halves = len(X) >= _FEW_ROWS and len(W) == X.shape[1]
    part_of_row = fold_of_row % 2 if halves else fold_of_row
    regress = ExactPosterior if len(X) <= _MOST_EXACT_ROWS else Posterior
    predicted, tuned = np.empty_like(Y), []
    for part in range(part_of_row.max() + 1):
        # In the basis nearest to W, the folds' rates refer to the same directions.
        basis = orthonormal(W @ fold_subspaces[part].T) @ fold_subspaces[part]
        kept = part_of_row != part
        tuned.append(tune_trend(X[kept] @ basis.T, Y[kept]))
        posterior = regress(X, Y, basis, tuned[-1])
        if grouped:
            for rows in (fold_of_row == fold for fold in np.unique(fold_of_row[~kept])):
                predicted[rows] = posterior.without(rows)
        else:
            predicted[~kept] = posterior.left_out(~kept)
    return regress(X, Y, W, np.mean(tuned, axis=0)).trend(), predicted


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


class ExactPosterior:
    """The regression on z = W x. Its methods are those of `Posterior`."""

    def __init__(self, X: Array, Y: Array, W: Array, parameters: Array) -> None:
        self._smooth, linear, noise = np.exp(parameters[-3:])
        self._projection, self._linear = np.exp(parameters[:-3])[:, None] * W, np.sqrt(linear) * W
        self._origin, self._Y = X.mean(axis=0), Y
        self._centres, self._Z = X @ self._projection.T, (X - self._origin) @ self._linear.T
        covariance = self._smooth * _matern(self._centres, self._centres)[0]
        covariance += self._Z @ self._Z.T + _INTERCEPT_VARIANCE
        covariance[np.diag_indices(len(X))] += noise + 1e-13 * covariance.diagonal().max()
        self._factor = cholesky(covariance, lower=True, check_finite=False)
        self._solved = cho_solve((self._factor, True), Y - Y.mean(axis=0), check_finite=False)

    def trend(self) -> Trend:
        slopes = self._linear.T @ (self._Z.T @ self._solved)
        intercept = self._Y.mean(axis=0) + _INTERCEPT_VARIANCE * self._solved.sum(axis=0)
        intercept -= self._origin @ slopes
        return Trend(
            intercept, slopes, self._projection, self._centres, self._smooth * self._solved
        )

    def left_out(self, rows: np.ndarray) -> Array:
        return (
            self._Y[rows] - self._solved[rows] / np.sum(self._whiten[:, rows] ** 2, axis=0)[:, None]
        )

    def without(self, rows: np.ndarray) -> Array:
        columns = self._whiten[:, rows]
        return self._Y[rows] - np.linalg.solve(columns.T @ columns, self._solved[rows])

    @cached_property
    def _whiten(self) -> Array:
        return dtrtri(self._factor, lower=True)[0]


class Posterior:
    """The same for many rows, as a ridge fit on MAX_CENTRES of them (Nyström's method)."""

    def __init__(self, X: Array, Y: Array, W: Array, parameters: Array) -> None:
        smooth, linear, noise = np.exp(parameters[-3:])
        self._projection = np.exp(parameters[:-3])[:, None] * W
        self._linear = np.sqrt(linear) * W
        self._X, self._Y = X, Y
        self._origin, self._level = X.mean(axis=0), Y.mean(axis=0)
        self._centres = X[:MAX_CENTRES] @ self._projection.T
        b = len(self._centres)
        kernel = _matern(self._centres, self._centres)[0] + 1e-8 * np.eye(b)
        self._basis = cholesky(kernel / smooth, lower=True)
        size = b + len(W) + 1
        gram, moments = noise * np.eye(size), np.zeros((size, Y.shape[1]))
        for rows in row_blocks(len(X), b):
            features = self._features(X[rows])
            gram += features @ features.T
            moments += features @ (Y[rows] - self._level)
        gram[np.diag_indices(len(gram))] *= 1 + 1e-12
        self._gram, self._moments = gram, moments
        self._factor = cholesky(gram, lower=True)
        self._weights = cho_solve((self._factor, True), moments)

    def trend(self) -> Trend:
        b = len(self._centres)
        slopes = self._linear.T @ self._weights[b:-1]
        coefficients = solve_triangular(self._basis, self._weights[:b], lower=True, trans="T")
        intercept = self._level + np.sqrt(_INTERCEPT_VARIANCE) * self._weights[-1]
        intercept -= self._origin @ slopes
        return Trend(intercept, slopes, self._projection, self._centres, coefficients)

    def left_out(self, chosen: np.ndarray) -> Array:
        """Return, for each chosen training row, what the fit to all other rows predicts."""
        X, Y = self._X[chosen], self._Y[chosen]
        predicted = np.empty_like(Y)
        for rows in row_blocks(len(X), len(self._centres)):
            features = self._features(X[rows])
            leverage = np.sum(solve_triangular(self._factor, features, lower=True) ** 2, axis=0)
            errors = Y[rows] - self._level - features.T @ self._weights
            predicted[rows] = Y[rows] - errors / np.maximum(1 - leverage, 1e-12)[:, None]
        return predicted

    def without(self, chosen: np.ndarray) -> Array:
        """Return the same where all of these rows are left out together."""
        features, Y = self._features(self._X[chosen]), self._Y[chosen]
        gram = self._gram - features @ features.T
        moments = self._moments - features @ (Y - self._level)
        return self._level + features.T @ np.linalg.solve(gram, moments)

    def _features(self, X: Array) -> Array:
        kernel = _matern(X @ self._projection.T, self._centres)[0]
        smooth = solve_triangular(self._basis, kernel.T, lower=True, check_finite=False)
        constant = np.full(len(X), np.sqrt(_INTERCEPT_VARIANCE))
        return np.vstack([smooth, self._linear @ (X - self._origin).T, constant])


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
