"""How far a row is from the training rows, and how unsure that makes the trend.

Held-out rows lie among the others, so their errors say nothing of a gap or of what is past the
ends. A Gaussian process does. It is fitted to the means of a few hundred cells that cover the rows.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.linalg.lapack import dtrtri

from statecodes.density.kernels import Array
from statecodes.density.learners.trend import Prior

_ROWS, _CELLS = 20_000, 250
_STEP = 0.02  # of an input's range: values are remembered this finely
_MARGIN = 0.06  # of the range: a value that is farther from any that was seen is remote


@dataclass(frozen=True)
class Remoteness:
    """`seen` has, for each row of `view`, the values that the training rows take along it.

    The process's variance counts by `factor`, as far as it exceeds what is `usual`.
    """

    view: Array
    seen: list[Array]
    prior: Prior
    cells: Array
    means: Array
    counts: np.ndarray
    usual: float = 0.0
    factor: float = 1.0
    error: float = 1.0

    @classmethod
    def learn(
        cls, X: Array, y: Array, weights: Array, view: Array, prior: Prior, error: float
    ) -> "Remoteness":
        """`error` is the trend's mean squared error on held-out rows."""
        seen = []
        for z in view @ X.T:
            step = _STEP * np.ptp(z) + 1e-9
            seen.append(np.unique(np.round(z / step)) * step)
        X, y, weights = X[:_ROWS], y[:_ROWS], weights[:_ROWS]
        # Each new cell forms around the row that is farthest from all cells so far.
        points, cell = X @ prior.curved.T, np.zeros(len(X), int)
        squares, distances = np.vecdot(points, points), np.full(len(X), np.inf)
        for number in range(_CELLS):
            new = squares - 2 * points @ points[far := distances.argmax()] + squares[far]
            cell[new < distances - 1e-12], distances = number, np.minimum(new, distances)
        cell = np.unique(cell, return_inverse=True)[1]
        counts = np.bincount(cell, weights)
        means = np.column_stack([np.bincount(cell, weights * v) / counts for v in (*X.T, y)])
        self = cls(view, seen, prior, means[:, :-1], means[:, -1], counts)
        # A row that is alone in its cell is judged without it.
        alone = 1 / np.sum(self._whiten**2, axis=0) - prior.noise / counts
        rows = cell[:2000]
        variances = np.where(np.bincount(cell)[rows] == 1, alone[rows], self._process(X[:2000])[1])
        factor = min(1.0, error / (variances.mean() + prior.noise))
        usual = max(np.quantile(variances, 0.95), error - prior.noise, 1e-3 * error)
        return replace(self, usual=float(usual), factor=float(factor), error=error)

    def __call__(self, features: Array) -> tuple[Array, np.ndarray]:
        """Return the variance to add to each row's density, and mark the rows that are remote."""
        X, trend, beyond = (
            features[:, :-1].clip(-1e6, 1e6),
            features[:, -1],
            np.zeros(len(features)),
        )
        for z, seen in zip(self.view @ X.T, self.seen, strict=True):
            gaps = abs(z[:, None] - seen).min(axis=1) / (np.ptp(seen) or np.inf)
            beyond = np.maximum(beyond, np.clip(gaps / _MARGIN - 1, 0, 2) / 2)
        mean, variance = self._process(X)
        excess = np.maximum(variance - self.usual, 0)
        # Trees stay level where the process goes on, and either may be right.
        doubt = np.maximum(excess / (excess + self.usual + self.error), beyond)
        added = self.factor * excess + doubt**2 * (trend.clip(-1e30, 1e30) - mean) ** 2
        return added + beyond * self.error, (beyond > 0) | (added > self.error)

    def _process(self, X: Array) -> tuple[Array, Array]:
        white, level = self._whiten @ self.prior(self.cells, X), self.means.mean()
        mean = level + self._whiten @ (self.means - level) @ white
        return mean, self.prior.variance(X) - np.sum(white**2, axis=0)

    @cached_property
    def _whiten(self) -> Array:
        return dtrtri(self.prior.factor(self.cells, self.counts), lower=True)[0]
