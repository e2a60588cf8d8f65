"""An additive regression: quick enough to be a pilot, and hard to beat on noisy rows."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from statecodes.density.kernels import Array, row_blocks
from statecodes.density.preparation.folds import Folds

_SCORES = ndtri(np.linspace(0.005, 0.995, 25))
_MOST_CURVED, _MOST_ROWS = 200, 50_000
_PENALTIES = np.geomspace(1e-6, 10, 22)


@dataclass(frozen=True)
class NormalScores:
    """Maps each column to about its normal scores, so that no skewed input has far-off rows."""

    knots: Array
    scores: Array

    @classmethod
    def learn(cls, X: Array) -> "NormalScores":
        knots = np.quantile(X, np.linspace(0.005, 0.995, len(_SCORES)), axis=0, method="nearest").T
        # Tied knots share their mean score. A column of two values goes to 0 and 1, however rare.
        tied = knots[:, :, None] == knots[:, None, :]
        scores = tied @ _SCORES / tied.sum(axis=2)
        for column in np.flatnonzero(_is_binary(X)):
            knots[column] = np.linspace(X[:, column].min(), X[:, column].max(), len(_SCORES))
            scores[column] = np.linspace(0, 1.5, len(_SCORES))
            scores[column] -= np.interp(X[:, column], knots[column], scores[column]).mean()
        return cls(knots, scores)

    def __call__(self, X: Array) -> Array:
        return np.column_stack(list(map(np.interp, X.T, self.knots, self.scores)))


@dataclass(frozen=True)
class Additive:
    """A sum of a line and a gentle curve in each input. Only `curved` columns bend."""

    normal_scores: NormalScores
    curved: np.ndarray
    origin: Array
    coefficients: Array
    intercept: Array

    def __call__(self, X: Array) -> Array:
        mean, X = np.tile(self.intercept, (len(X), 1)), X[:, : len(self.normal_scores.knots)]
        for rows in row_blocks(*X.shape):
            terms = _terms(X[rows], self.normal_scores, self.curved)
            mean[rows] += (terms - self.origin) @ self.coefficients
        return mean


class RidgeFolds:
    """Ridge regressions of any target on the same inputs, tuned on held-out rows."""

    def __init__(self, X: Array, folds: Folds) -> None:
        X, self._rest, self._folds = X[:_MOST_ROWS], X[_MOST_ROWS:], (folds := folds[:_MOST_ROWS])
        self._scores = NormalScores.learn(X)
        self._curved = np.flatnonzero(~_is_binary(X))[:_MOST_CURVED]
        self._terms, self._systems = _terms(X, self._scores, self._curved), []
        for kept in [*(kept for kept, _ in folds), np.ones(len(X), bool)]:
            shares = kept * folds.weights / folds.weights[kept].sum()
            origin = shares @ self._terms
            scaled = (self._terms[kept] - origin) * np.sqrt(shares[kept, None])
            sizes, axes = np.linalg.eigh(scaled.T @ scaled)
            self._systems.append((shares, origin, np.maximum(sizes, 0)[:, None], axes))

    def held_out(self, y: Array) -> Array:
        """Return what each row's fold predicts for it."""
        return self.fit(y)[1][:, 0]

    def fit(self, y: Array) -> tuple[Additive, Array]:
        """Return the fit to all rows, and the held-out predictions as a column."""
        y, predicted, paths = y[:_MOST_ROWS], np.empty((len(self._terms), len(_PENALTIES))), []
        for shares, origin, sizes, axes in self._systems:
            moments = shares * (y - shares @ y) @ self._terms @ axes
            paths.append((origin, axes @ (moments[:, None] / (sizes + _PENALTIES)), shares @ y))
        for (_, held), (origin, slopes, level) in zip(self._folds, paths, strict=False):
            predicted[held] = level + self._terms[held] @ slopes - origin @ slopes
        best = [np.argmin(self._folds.scored @ (predicted - y[:, None]) ** 2)]
        origin, slopes, level = paths[-1]
        model = Additive(self._scores, self._curved, origin, slopes[:, best], np.array([level]))
        return model, np.vstack([predicted[:, best], model(self._rest)])


def _is_binary(X: Array) -> np.ndarray:
    return np.all((X.min(axis=0) == X) | (X.max(axis=0) == X), axis=0)


def _terms(X: Array, normal_scores: NormalScores, curved: np.ndarray) -> Array:
    """The curves are small, so the penalty holds them back more than the lines."""
    soft = normal_scores(X)
    bends = [np.tanh(1.5 * (soft[:, curved] - knot)) / 3 for knot in (-1, 0, 1)]
    return np.hstack([soft, X[:, curved] / 2, *bends])
