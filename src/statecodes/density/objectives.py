"""The least-squares fits behind SCE and SMI: their value, gradient and held-out loss.

The basis functions are φ_k(z, y) = Kz_k(z) Ky_k(y), Gaussians centred on training rows, with
z = W x. SCE fits the conditional density p(y|z), and SMI the ratio p(z, y) / p(z) p(y).
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property, partial
from typing import NamedTuple

import numpy as np
from scipy.linalg.lapack import dposv

from statecodes.density.kernels import (
    Array,
    clipped_exp,
    gaussian,
    gaussian_overlap,
    low_rank_factor,
    squared_distances,
)

CRITERIA = ("sce", "smi")


class Tuning(NamedTuple):
    input_width: float
    output_width: float
    ridge: float


@dataclass(frozen=True)
class OutputTerms:
    """Ky, and H, where H[k, l] integrates Ky_k Ky_l over dy (SCE) or p(y) dy (SMI)."""

    Ky: Array
    H: Array
    volume: float  # a factor that is left out of H, because single precision may not hold it

    @cached_property
    def factor(self) -> Array:
        """F, with FᵀF = H up to rounding."""
        return low_rank_factor(self.H, 4 * float(np.finfo(self.H.dtype).eps))


class Solution(NamedTuple):
    """α̃ = (U + λI)⁻¹ v for each ridge, where v is φ's mean, and the Z and Kz behind them."""

    alphas: Array
    v: Array
    Z: Array
    Kz: Array


class Sample:
    """Training rows, of which the first `n_centres` carry the kernels, so shuffle them first.

    Matrices of kernels have a row for each centre and a column for each training row. They are
    computed in `dtype`: single precision is enough to compare subspaces and widths.
    """

    def __init__(self, X: Array, Y: Array, n_centres: int, dtype: type = np.float32) -> None:
        self.n_centres = min(n_centres, len(X))
        self.origin = X.mean(axis=0)
        self.X: Array = (X - self.origin).astype(dtype)
        self.columns = np.ascontiguousarray(self.X.T)
        self.Y = Y
        self.output_distances: Array = squared_distances(Y[: self.n_centres], Y).astype(dtype)
        self._output_terms: dict[tuple[str, float], OutputTerms] = {}

    def output_terms(self, criterion: str, width: float) -> OutputTerms:
        if (criterion, width) not in self._output_terms:
            Ky = gaussian(self.output_distances, width)
            if criterion == "sce":
                H = gaussian_overlap(self.output_distances[:, : self.n_centres], width)
                volume = (math.sqrt(math.pi) * width) ** self.Y.shape[1]
            else:
                H, volume = Ky @ Ky.T / len(self.Y), 1.0
            self._output_terms[criterion, width] = OutputTerms(Ky, H, volume)
        return self._output_terms[criterion, width]

    def project(self, W: Array) -> Array:
        """Return z = W x, with a column for each row."""
        return _project(W, self.columns)

    @cached_property
    def linear_directions(self) -> Array:
        """The directions of a ridge regression of smooth features of y on x, the leading first."""
        X, distances = self.X.astype(float), self.output_distances
        features = clipped_exp(distances, -1 / max(float(distances.mean()), 1e-12))
        covariance = X.T @ X
        covariance += (0.01 * np.trace(covariance) / len(covariance) + 1e-12) * np.eye(X.shape[1])
        slopes = np.linalg.solve(covariance, (features @ X).T)
        return np.linalg.eigh(slopes @ slopes.T)[1].T[::-1]

    def fit(
        self, criterion: str, W: Array, input_width: float, output_width: float, ridges: Array
    ) -> Solution:
        """Solve at each ridge, with U = H ∘ Kz Kzᵀ / n."""
        from statecodes.density.loops import input_kernels

        terms, W = self.output_terms(criterion, output_width), np.ascontiguousarray(W, float)
        Z, Kz, v = input_kernels(W, self.columns, self.columns, float(input_width), terms.Ky)
        gram = Kz @ Kz.T
        gram *= terms.H
        return Solution(solve_ridges(gram, terms.volume / len(self.X), v, ridges), v, Z, Kz)


def _project(W: Array, columns: Array) -> Array:
    from statecodes.density.loops import project

    return project(np.ascontiguousarray(W, float), columns)


def solve_ridge(U: Array, v: Array, ridge: float) -> Array:
    """Return α̃ = (U + λI)⁻¹ v. If rounding has made U indefinite, λ grows until it is not."""
    while np.isfinite(ridge):
        system = U.astype(float, order="C")
        system.ravel()[:: len(v) + 1] += ridge
        _, solution, failed = dposv(system.T, v, lower=True, overwrite_a=True)
        if not failed:
            return solution
        ridge = max(10 * ridge, 1e-6 * U[0, 0])
    raise FloatingPointError("The least-squares system is not finite.")


def solve_ridges(U: Array, scale: float, v: Array, ridges: Array) -> Array:
    """Return `solve_ridge` of scale × U at each of `ridges`, in about the time of one."""
    from statecodes.density.subspace.lanczos import solve_together

    if (alphas := solve_together(U, scale, v, ridges)) is not None:
        return alphas
    return np.array([solve_ridge(U, v, ridge / scale) / scale for ridge in ridges])


@dataclass(frozen=True)
class Objective:
    """S(W) = α̃ᵀv. SCE is -S/2 and SMI is S/2 up to a constant, so both maximise S.

    Parameters
    ----------
    sample
        The training rows, as `Sample(X, Y, n_centres)`.
    criterion
        "sce" or "smi".
    tuning
        The kernels' widths and the ridge, as `Tuning(input_width, output_width, ridge)`.

    References
    ----------
    Tangkaratt, Xie and Sugiyama, Neural Computation 27(1), 2015, as presented in Y. Xu's 2022
    slides, "Dimensionality Reduction for Transition Model Estimation".

    Examples
    --------
    >>> X = np.random.default_rng(0).random((100, 2))
    >>> S = Objective(Sample(X, X[:, :1], 50), "sce", Tuning(0.1, 0.1, 0.01))
    >>> S.value(np.array([[1.0, 0]])) > S.value(np.array([[0, 1.0]]))
    True
    """

    sample: Sample
    criterion: str
    tuning: Tuning

    def value(self, W: Array) -> float:
        """Return S for the projection z = W x."""
        fit = self._fit(W)
        return float(fit.alphas[0] @ fit.v)

    def __call__(self, W: Array) -> tuple[float, Array]:
        """Return S and ∂S/∂W = -α̃ᵀ (∂U/∂W) α̃ + 2 (∂v/∂W)ᵀ α̃. The centres move with W."""
        alphas, v, Z, Kz = self._fit(W)
        return float(alphas[0].dot(v)), self._scatter(Kz, alphas[0], Z)

    def attraction(self, W: Array) -> Array:
        """Return C: S grows by ε² wᵀCw / 2 when W gains a short row εw. Also, ∂S/∂W = W C."""
        fit = self._fit(W)
        return self._scatter(fit.Kz, fit.alphas[0], self.sample.columns)

    def _fit(self, W: Array) -> Solution:
        input_width, output_width, ridge = self.tuning
        return self.sample.fit(self.criterion, W, input_width, output_width, np.array([ridge]))

    def _scatter(self, Kz: Array, alpha: Array, Z: Array) -> Array:
        """Return -2 / (n σz²) Σ_ki M[k, i] (z_i - z_k)(x_i - x_k)ᵀ.

        M = diag(α̃) Kz ∘ (Ky - H diag(α̃) Kz).
        """
        from statecodes.density.loops import sum_pulls

        X, (input_width, output_width, _) = self.sample.columns, self.tuning
        terms = self.sample.output_terms(self.criterion, output_width)
        H = terms.factor if 2 * len(terms.factor) < len(alpha) else terms.H
        scale = -2 / (X.shape[1] * input_width**2)
        return sum_pulls(Kz, terms.Ky, H, alpha, terms.volume, Z, X, scale)


class Fold:
    """A training sample, and the rows held out of it. No held-out row is a kernel centre.

    LSCDE is divided by its integral over y, or by `normaliser_floor` if that is larger.
    """

    def __init__(
        self,
        X: Array,
        Y: Array,
        held_out: np.ndarray,
        n_centres: int,
        normaliser_floor: float = 0.0,
    ) -> None:
        self.held_out, self.normaliser_floor = held_out, normaliser_floor
        self.sample = Sample(X[~held_out], Y[~held_out], n_centres)
        self.X = (X[held_out] - self.sample.origin).astype(np.float32)
        self.Y = Y[held_out]
        centres = self.sample.Y[: self.sample.n_centres]
        self._columns = np.ascontiguousarray(self.X.T)
        distances = squared_distances(centres, self.Y).astype(np.float32)
        self._output_kernels = cache(partial(gaussian, distances))

    def project(self, W: Array) -> Array:
        return _project(W, self._columns)

    def losses(
        self,
        criterion: str,
        W: Array,
        input_width: float,
        output_width: float,
        ridges: Sequence[float],
    ) -> Array:
        """Return the held-out loss at each ridge: of LSCDE for SCE, of the ratio for SMI."""
        from statecodes.density import loops

        sample, width, (n_rows, n_outputs) = self.sample, float(input_width), self.Y.shape
        W, Ky = np.ascontiguousarray(W, float), self._output_kernels(output_width)
        alphas, _, Z, _ = sample.fit(criterion, W, width, output_width, np.array(ridges, float))
        if criterion == "smi":
            _, Kz, v = loops.input_kernels(W, self._columns, sample.columns, width, Ky)
            U = np.multiply(Kz @ Kz.T, Ky @ Ky.T, dtype=float)
            return np.vecdot(alphas @ U, alphas) / (2 * n_rows**2) - alphas @ v
        gaps = loops.distances(Z, sample.n_centres, loops.project(W, self._columns))
        factor = sample.output_terms("sce", output_width).factor
        floor = log_floor_of_totals(self.normaliser_floor, output_width, n_outputs)
        squares, fits = loops.mixture_terms(alphas, gaps, width, Ky, factor, floor)
        return mixture_loss(squares, fits, output_width, n_outputs) / n_rows


def log_floor_of_totals(floor: float, width: float, n_outputs: int) -> float:
    """Return the least ln Σ α_k Kz_k at which LSCDE's normaliser reaches `floor`."""
    log_volume = n_outputs * math.log(math.sqrt(2 * math.pi) * width)
    return math.log(floor) - log_volume if floor else -math.inf


def mixture_loss(squares: Array, fits: Array, width: float | Array, n_outputs: int) -> Array:
    """Return ½ ∫ p² - p(y) from wᵀ(overlap)w and wᵀKy, with kernels that peak at 1."""
    peak = (math.sqrt(2 * math.pi) * width) ** -n_outputs
    return peak * (np.float64(2 ** (-n_outputs / 2) / 2) * squares - fits)


def trusted_losses(losses: Array) -> Array:
    """Return the mean over rows or folds, plus two standard errors if that sum is not below 0.

    With many outputs a narrow kernel peaks so high that one lucky pair of close rows outweighs all
    the others. The least mean then goes to a setting that is far worse than predicting nothing,
    whose loss is 0. What gives such a mean away is that it is no larger than its own error.
    """
    mean = losses.mean(axis=0)
    bound = mean + 2 * losses.std(axis=0, ddof=1) / np.sqrt(len(losses))
    return np.where(bound < 0, mean, bound)


def split_folds(
    X: Array,
    Y: Array,
    n_folds: int,
    n_centres: int,
    normaliser_floor: float = 0.0,
    fold_of_row: np.ndarray | None = None,
) -> list[Fold]:
    """Deal shuffled rows into folds, unless `fold_of_row` has done so."""
    dealt = np.arange(len(X)) % n_folds if fold_of_row is None else fold_of_row
    return [Fold(X, Y, dealt == fold, n_centres, normaliser_floor) for fold in np.unique(dealt)]
