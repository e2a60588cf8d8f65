"""Ridge regression, on random Fourier features or on the units of a small network."""

from __future__ import annotations

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.linalg import eigh, solve

RIDGE = 1e-6  # per row
_RIDGES = np.array([1e6, 1, 0.1, 1e-2, 1e-3, 1e-4, 1e-5, 1e-6])  # the first leaves a linear fit

pairs = cache(np.triu_indices)


@dataclass(frozen=True)
class Features:
    """1, z, z⊗z and waves of z; and the action's codes times 1, z and the first few waves.

    z should have about unit covariance. The waves follow Rahimi & Recht (2007), with a spread of
    length scales so that none has to be chosen.
    """

    frequencies: np.ndarray  # coordinates × waves
    phases: np.ndarray
    n_mixed: int

    @classmethod
    def draw(cls, dimension: int, n_waves: int, n_mixed: int, rng: np.random.Generator) -> Features:
        n_waves = min(n_waves, 6 * 4**dimension) if dimension else 0
        scales = 2 ** rng.uniform(-1, 1, n_waves) * np.sqrt(2 / max(dimension, 1))
        frequencies = rng.normal(size=(dimension, n_waves)) * scales
        return cls(frequencies, rng.uniform(0, 2 * np.pi, n_waves), min(n_mixed, n_waves))

    def __call__(self, z: np.ndarray, codes: np.ndarray, dtype: type = float) -> np.ndarray:
        state = self._of_state(z)
        mixed = outer(codes.astype(np.float32), state[:, : self.n_with_action])
        return np.concatenate([state, mixed], axis=1, dtype=dtype)

    def predict(self, z: np.ndarray, codes: np.ndarray, coefficients: np.ndarray) -> np.ndarray:
        """Return `self(z, codes) @ coefficients`, without forming the products with the action."""
        state = self._of_state(z)
        own, mixed = np.split(coefficients.astype(np.float32), [state.shape[1]])
        mixed = mixed.reshape(-1, self.n_with_action, own.shape[1])
        effects = state[:, : self.n_with_action] @ np.hstack(list(mixed))
        return state @ own + np.einsum("nc,nco->no", codes, effects.reshape(*codes.shape, -1))

    @property
    def n_with_action(self) -> int:
        return 1 + len(self.frequencies) + self.n_mixed

    def _of_state(self, z: np.ndarray) -> np.ndarray:
        # Single precision makes the cosines many times faster.
        z = z.astype(np.float32)
        angles = z @ self.frequencies.astype(np.float32)
        angles += self.phases.astype(np.float32)
        i, j = pairs(z.shape[1] if z.shape[1] <= 12 else 0)
        parts = [np.ones((len(z), 1), np.float32), z, np.cos(angles, out=angles), z[:, i] * z[:, j]]
        return np.concatenate(parts, axis=1)


@dataclass(frozen=True, eq=False)
class Units:
    """The two hidden layers of a network, as features that have learnt where to bend.

    A short training places the bends, and least squares on them does the rest more exactly.
    """

    first: np.ndarray  # (1 + inputs) × units
    second: np.ndarray

    @classmethod
    def train(
        cls, inputs: np.ndarray, targets: np.ndarray, width: int, rng: np.random.Generator
    ) -> Units:
        from sklearn.exceptions import ConvergenceWarning
        from sklearn.neural_network import MLPRegressor

        centre, spread = inputs.mean(axis=0), inputs.std(axis=0)
        spread[spread < 1e-9] = np.inf
        n_updates = min(len(inputs) // 4, 600)
        rows = rng.permutation(np.resize(rng.permutation(len(inputs)), 128 * n_updates + 128))
        network = MLPRegressor(
            hidden_layer_sizes=(width, width),
            batch_size=128,
            learning_rate_init=0.006,
            max_iter=1,
            shuffle=False,  # which costs a third of the time, and the rows are shuffled already
            random_state=int(rng.integers(2**32)),
        )
        X, Y = ((inputs - centre) / spread).astype(np.float32), targets.astype(np.float32)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            network.fit(X[rows], Y[rows] if Y.shape[1] > 1 else Y[rows, 0])
        (first, second, _), (bias, next_bias, _) = network.coefs_, network.intercepts_
        first = first / spread[:, None]
        layers = np.vstack([bias - centre @ first, first]), np.vstack([next_bias, second])
        return cls(*(layer.astype(np.float32) for layer in layers))

    def __call__(self, inputs: np.ndarray) -> np.ndarray:
        first = np.maximum(inputs.astype(np.float32) @ self.first[1:] + self.first[0], 0)
        return np.hstack([first, np.maximum(first @ self.second[1:] + self.second[0], 0)])


def fit_bent(
    design: np.ndarray,
    n_linear: int,
    targets: np.ndarray,
    held_out: np.ndarray,
    n_optional: int = 0,
) -> tuple[np.ndarray, np.ndarray]:
    """Return the coefficients, and for each target whether it needs more than the linear columns.

    Only the other columns are penalised, and as heavily as the held-out rows allow, since a
    straight line is the best guess beyond the data. The last `n_optional` may be left out.
    """
    is_bend = np.arange(design.shape[1]) >= n_linear
    both = np.hstack([design, targets], dtype=float)
    own, test = (part.T @ part for part in (both[~held_out], both[held_out]))
    k = len(is_bend)

    options = [(ridge, size) for ridge in _RIDGES for size in sorted({k - n_optional, k})]

    def fitted(sums: np.ndarray, ridge: float, size: int) -> np.ndarray:
        penalty = np.diag(np.where(is_bend[:size], ridge, 1e-8) * max(sums[0, 0], 1))
        found = np.linalg.solve(sums[:size, :size] + penalty, sums[:size, k:])
        return np.pad(found, ((0, k - size), (0, 0)))

    fits = np.array([fitted(own, *option) for option in options])
    losses = np.diag(test)[k:] + np.sum(fits * (test[:k, :k] @ fits - 2 * test[:k, k:]), axis=1)
    floor = 1e-6 * held_out.sum() * targets.var(axis=0) + 1e-12
    best = np.argmax(losses <= 1.03 * losses.min(axis=0).clip(0) + floor, axis=0)
    refits = {index: fitted(own + test, *options[index]) for index in set(best)}
    is_bent = np.array([options[index][0] < _RIDGES[0] for index in best])
    return np.column_stack([refits[index][:, j] for j, index in enumerate(best)]), is_bent


def with_constant(*parts: np.ndarray) -> np.ndarray:
    return np.concatenate([np.ones((len(parts[0]), 1)), *parts], axis=1)


def fit_robust(design: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Return the coefficients of a regression in which collisions and glitches count less."""
    weights = np.ones(len(design))
    for _ in range(3):
        residuals = targets - design @ fit_ridge(design, targets, weights, 1e-8)
        weights = robust_weights(residuals, weights)
    return fit_ridge(design, targets, weights, 1e-8)


def outer(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Return each row's products of a column of `first` with a column of `second`."""
    products = np.einsum("ni,nj->nij", first, second)
    return products.reshape(len(first), first.shape[1] * second.shape[1])


def solve_ridge(gram: np.ndarray, moments: np.ndarray, ridge: float = RIDGE) -> np.ndarray:
    """The first feature is the constant, so gram[0, 0] is the rows' total weight."""
    penalty = ridge * max(gram[0, 0], 1e4)
    return solve(gram + penalty * np.eye(len(gram)), moments, assume_a="pos", check_finite=False)


def fit_ridge(
    design: np.ndarray, targets: np.ndarray, weights: np.ndarray, ridge: float = RIDGE
) -> np.ndarray:
    """Return the coefficients. Rows of weight 0 are left out."""
    rows = np.flatnonzero(weights)
    root = np.sqrt(weights[rows].astype(float))[:, None]
    weighted = design[rows]
    weighted *= root
    return solve_ridge(weighted.T @ weighted, weighted.T @ (targets[rows] * root), ridge)


def scatter(values: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
    """Return the weighted mean of v vᵀ over the rows."""
    if weights is None:
        return values.T @ values / max(len(values), 1)
    weighted = values * np.sqrt(weights.astype(float))[:, None]
    return weighted.T @ weighted / max(weights.sum(), 1e-300)


def whitener(covariance: np.ndarray, floor: float = 1e-10) -> np.ndarray:
    """Return rows that turn `covariance` into the identity, without its null directions."""
    variances, axes = eigh(covariance) if len(covariance) else (np.zeros(0), covariance)
    kept = variances > floor * variances.max(initial=1e-300)
    return (axes[:, kept] / np.sqrt(variances[kept])).T


def robust_weights(residuals: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Weigh each row by 1 / (1 + e / (4 median e)), so that collisions and glitches count less."""
    errors = np.sum((residuals @ whitener(scatter(residuals, weights)).T) ** 2, axis=1)
    return 1 / (1 + errors / (4 * np.median(errors) + 1e-300))


def jacobians(function: Callable[[np.ndarray], np.ndarray], z: np.ndarray) -> np.ndarray:
    """Return rows × outputs × coordinates, by differences that single precision can resolve."""
    step, here = 0.02, function(z)
    return np.stack([(function(z + step * axis) - here) / step for axis in np.eye(z.shape[1])], -1)
