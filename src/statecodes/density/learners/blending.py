"""The trend and the spread: regressions blended by how well they predict held-out rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.optimize import nnls

from statecodes.density.kernels import Array
from statecodes.density.learners.ridge import RidgeFolds
from statecodes.density.learners.trees import boost

Regression = Callable[[Array], Array]

_SMALLEST_WEIGHT = 0.03
_POWERS = np.linspace(0, 2.5, 11)


class Fitted(NamedTuple):
    """A regression, and its predictions for the training rows from fits that left them out."""

    regression: Regression
    held_out: Array


@dataclass(frozen=True)
class Blend:
    """intercept + Σ weights[k] × regressions[k], with a weight for each output."""

    regressions: Sequence[Regression]
    weights: Array
    intercept: Array

    def __call__(self, X: Array) -> Array:
        total = np.tile(self.intercept, (len(X), 1))
        for regression, weight in zip(self.regressions, self.weights, strict=True):
            total += weight * regression(X)
        return total


@dataclass(frozen=True)
class Spread:
    """The factor by which a row's residuals are larger than usual: the exponential of a blend."""

    logarithm: Blend
    limits: Array

    def __call__(self, X: Array) -> Array:
        return np.exp(np.clip(self.logarithm(X), *self.limits))


def blend(fits: Sequence[Fitted], Y: Array) -> tuple[Blend, Array]:
    """Return the mean of the fits and a constant that has the least held-out error."""
    level, weights = Y.mean(axis=0), np.zeros((len(fits), Y.shape[1]))
    for output, y in enumerate(Y.T):
        errors = np.column_stack(
            [*(fit.held_out[:, output] - y for fit in fits), level[output] - y]
        )
        errors /= np.linalg.norm(errors, axis=0).min() + 1e-300
        # The last equation, once the solution is rescaled, makes the weights sum to 1.
        found = nnls(np.vstack([errors, np.ones(len(fits) + 1)]), np.r_[0 * y, 1], maxiter=1000)[0]
        found[found < _SMALLEST_WEIGHT * found.max()] = 0
        weights[:, output] = found[:-1] / found.sum()
    used, intercept = np.flatnonzero(weights.any(axis=1)), level * (1 - weights.sum(axis=0))
    held_out = intercept + sum(w * fit.held_out for w, fit in zip(weights, fits, strict=True))
    return Blend([fits[k].regression for k in used.tolist()], weights[used], intercept), held_out


def fit_spread(
    features: Array, residuals: Array, fold_of_row: np.ndarray, rng: np.random.Generator
) -> tuple[Spread, Array]:
    """Regress the residuals' log size. Return the spread, and its held-out value for each row."""
    sizes = abs(residuals) / (abs(residuals).mean(axis=0) + 1e-300)
    # The offset keeps a residual that is nearly 0 by chance from counting as an outlier.
    logs = np.log(sizes + 0.2)
    smooth = Fitted(*RidgeFolds(features, fold_of_row).fit(logs))
    model, held_out = blend([smooth, Fitted(*boost(features, logs, fold_of_row, 3, rng))], logs)
    level = held_out.mean(axis=0)
    # The offset also flattens the fit. This power undoes that, by Laplace's likelihood.
    losses = [np.mean(sizes / np.exp(power * (held_out - level)), axis=0) for power in _POWERS]
    power = _POWERS[np.argmin(losses, axis=0)]
    held_out = power * (held_out - level)
    limits = np.quantile(held_out, [0.005, 1], axis=0)
    logarithm = Blend(model.regressions, power * model.weights, power * (model.intercept - level))
    return Spread(logarithm, limits), np.exp(np.clip(held_out, *limits))
