"""The trend: regressions blended by how well they predict held-out rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import nnls

from statecodes.density.kernels import Array

Regression = Callable[[Array], Array]
Fitted = tuple[Regression, Array]
"""A regression, and its predictions for the training rows from fits that left them out."""

_SMALLEST_WEIGHT = 0.03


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


def blend(fits: Sequence[Fitted], Y: Array, row_weights: Array) -> tuple[Blend, Array]:
    """Return the mean of the fits and a constant that has the least held-out error."""
    level, weights = np.average(Y, 0, row_weights), np.zeros((len(fits), Y.shape[1]))
    for output, y in enumerate(Y.T):
        guesses = np.column_stack([*(fit[1][:, output] for fit in fits), level[output] + 0 * y])
        errors = (guesses - y[:, None]) * np.sqrt(row_weights)[:, None]
        errors /= np.linalg.norm(errors, axis=0).min() + 1e-300
        # The last equation, once the solution is rescaled, makes the weights sum to 1.
        found = nnls(np.vstack([errors, np.ones(len(fits) + 1)]), np.r_[0 * y, 1], maxiter=1000)[0]
        found[found < _SMALLEST_WEIGHT * found.max()] = 0
        weights[:, output] = found[:-1] / found.sum()
    used, intercept = np.flatnonzero(weights.any(axis=1)), level * (1 - weights.sum(axis=0))
    held_out = intercept + sum(w * fit[1] for w, fit in zip(weights, fits, strict=True))
    return Blend([fits[k][0] for k in used.tolist()], weights[used], intercept), held_out
