"""An additive regression: quick enough to be a pilot, and hard to beat on noisy rows."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from statecodes.density.kernels import Array

_SCORES = ndtri(np.linspace(0.005, 0.995, 25))
_MOST_CURVED = 200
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
        terms = _terms(X[:, : len(self.normal_scores.knots)], self.normal_scores, self.curved)
        return (terms - self.origin) @ self.coefficients + self.intercept


class RidgeFolds:
    """Ridge regressions of any target on the same inputs, with the penalty cross-validated."""

    def __init__(self, X: Array, fold_of_row: np.ndarray) -> None:
        self.normal_scores = NormalScores.learn(X)
        self._curved = np.flatnonzero(~_is_binary(X))[:_MOST_CURVED]
        terms = _terms(X, self.normal_scores, self._curved)
        self._origin = terms.mean(axis=0)
        self._terms = terms - self._origin
        self._folds = []
        for fold in range(fold_of_row.max() + 1):
            held = fold_of_row == fold
            origin = self._terms[~held].mean(axis=0)
            kept = self._terms[~held] - origin
            sizes, axes = np.linalg.eigh(kept.T @ kept / len(kept))
            self._folds.append((held, origin, np.maximum(sizes, 0), axes))

    def held_out(self, y: Array) -> Array:
        """Return what each row's fold predicts for it."""
        return self._choose(y)[0]

    def fit(self, Y: Array) -> tuple[Additive, Array]:
        """Return the fit to all rows, and the held-out predictions."""
        gram, columns, predicted = self._terms.T @ self._terms / len(Y), [], []
        for y in Y.T:
            held_out, penalty = self._choose(y)
            moments = self._terms.T @ (y - y.mean()) / len(y)
            columns.append(np.linalg.solve(gram + penalty * np.eye(len(gram)), moments))
            predicted.append(held_out)
        coefficients = np.column_stack(columns)
        model = Additive(
            self.normal_scores, self._curved, self._origin, coefficients, Y.mean(axis=0)
        )
        return model, np.column_stack(predicted)

    def _choose(self, y: Array) -> tuple[Array, float]:
        predicted = np.empty((len(y), len(_PENALTIES)))
        for held, origin, sizes, axes in self._folds:
            level = y[~held].mean()
            moments = np.where(held, 0, y - level) @ self._terms @ axes / np.sum(~held)
            coefficients = axes @ (moments[:, None] / (sizes[:, None] + _PENALTIES))
            predicted[held] = level + (self._terms[held] - origin) @ coefficients
        best = int(np.mean((predicted - y[:, None]) ** 2, axis=0).argmin())
        return predicted[:, best], float(_PENALTIES[best])


def _is_binary(X: Array) -> np.ndarray:
    return np.all((X.min(axis=0) == X) | (X.max(axis=0) == X), axis=0)


def _terms(X: Array, normal_scores: NormalScores, curved: np.ndarray) -> Array:
    """The curves are small, so the penalty holds them back more than the lines."""
    soft = normal_scores(X)
    bends = [np.tanh(1.5 * (soft[:, curved] - knot)) / 3 for knot in (-1, 0, 1)]
    return np.hstack([soft, X[:, curved] / 2, *bends])
