"""Least-squares conditional density estimation (Sugiyama et al., 2010), and its tuning."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from statecodes.density.kernels import (
    Array,
    gaussian,
    gaussian_overlap,
    row_blocks,
    squared_distances,
)
from statecodes.density.mixture import Part, kernel_part
from statecodes.density.objectives import Fold, Tuning, solve_ridge, trusted_losses


@dataclass(frozen=True)
class KernelDensity:
    """p(y|x) ∝ Σ_k α_k exp(-|P x - u_k|² / 2) N(y; v_k, covariance), where P = W / σz."""

    projection: Array
    input_centres: Array
    log_coefficients: Array
    output_centres: Array
    covariance: Array

    def given(self, X: Array) -> Part:
        return kernel_part(self._scores(X), self.output_centres, self.covariance)

    def log_weights(self, X: Array) -> Array:
        """Return ln α_k - |P x - u_k|² / 2, for each row and centre."""
        scores = self._scores(X)
        scores -= np.sum((X @ self.projection.T) ** 2, axis=1, keepdims=True) / 2
        return scores

    def _scores(self, X: Array) -> Array:
        # |Px|² is the same for every centre. Leaving it out keeps far rows finite and exact.
        scores = X @ self.projection.T @ self.input_centres.T
        scores += self.log_coefficients - np.sum(self.input_centres**2, axis=1) / 2
        return scores


def fit_lscde(X: Array, Y: Array, W: Array, tuning: Tuning, n_centres: int) -> KernelDensity:
    """Return LSCDE on z = W x, with α̂ = max(0, α̃). The first rows are the centres.

    Parameters
    ----------
    X, Y
        The training rows' inputs and outputs.
    W
        The projection, with a row for each direction.
    tuning
        The width of the inputs' kernels, that of the outputs', and the ridge.
    n_centres
        The number of kernels.

    References
    ----------
    Tangkaratt, Xie and Sugiyama, Neural Computation 27(1), 2015, as presented in Y. Xu's 2022
    slides, "Dimensionality Reduction for Transition Model Estimation".

    Examples
    --------
    >>> from statecodes.density.mixture import Mixture
    >>> X = np.random.default_rng(0).random((200, 1))
    >>> density = fit_lscde(X, X, np.eye(1), Tuning(0.05, 0.05, 0.01), 100)
    >>> Mixture([density.given(np.array([[0.5]]))]).mean().round(1).tolist()
    [[0.5]]
    """
    input_width, output_width, ridge = tuning
    projection = W / input_width
    Z = X @ projection.T
    input_centres, output_centres = Z[:n_centres], Y[:n_centres]
    gram, v = np.zeros((len(input_centres),) * 2), np.zeros(len(input_centres))
    for rows in row_blocks(len(X), len(v)):
        Kz = gaussian(squared_distances(Z[rows], input_centres), 1.0)
        Ky = gaussian(squared_distances(Y[rows], output_centres), output_width)
        gram += Kz.T @ Kz
        v += np.einsum("ik,ik->k", Kz, Ky)
    H = gaussian_overlap(squared_distances(output_centres, output_centres), output_width)
    H *= (np.sqrt(np.pi) * output_width) ** Y.shape[1]
    alpha = solve_ridge(H * gram / len(X), v / len(X), ridge)
    kept = alpha > 0
    covariance = output_width**2 * np.eye(Y.shape[1])
    return KernelDensity(
        projection, input_centres[kept], np.log(alpha[kept]), output_centres[kept], covariance
    )


def unconditional(centres: Array, covariance: Array, n_inputs: int) -> KernelDensity:
    """Return the kernel density estimate that ignores x."""
    nowhere = np.zeros((len(centres), 0))
    return KernelDensity(
        np.zeros((0, n_inputs)), nowhere, np.zeros(len(centres)), centres, covariance
    )


@dataclass(frozen=True)
class Grid:
    """The values to choose from. Without `input_widths`, inputs share the output's width."""

    output_widths: Sequence[float]
    ridges: Sequence[float]
    input_widths: Sequence[float] | None = None


class Choice(NamedTuple):
    tuning: Tuning
    loss: float


def tune(
    folds: Sequence[Fold],
    subspaces: Sequence[Array],
    grid: Grid,
    criterion: str = "sce",
    near: Tuning | None = None,
) -> Choice:
    """Return the widths and ridge of least held-out loss, each fold with its own subspace.

    Every ridge is tried. With one shared width and no `near`, so is every width. Otherwise the
    search walks downhill over the widths, from `near` or from the best cell on the diagonal.
    """
    shared = grid.input_widths is None
    output_widths = grid.output_widths
    input_widths = output_widths if grid.input_widths is None else grid.input_widths
    shares = np.array([len(fold.X) for fold in folds]) / sum(len(fold.X) for fold in folds)

    @cache
    def choice(cell: tuple[int, int]) -> Choice:
        widths = input_widths[cell[0]], output_widths[cell[1]]
        pairs = zip(folds, subspaces, strict=True)
        losses = np.array([fold.losses(criterion, W, *widths, grid.ridges) for fold, W in pairs])
        mean = shares @ losses
        if criterion == "sce" and folds[0].normaliser_floor:
            # A density that fades costs nothing where it misses, so no row offsets a lucky one.
            trusted = trusted_losses(losses)
            mean = np.where(trusted < 0, mean, trusted)
        return Choice(Tuning(*widths, grid.ridges[int(mean.argmin())]), float(mean.min()))

    def best(cells: list[tuple[int, int]]) -> tuple[int, int]:
        inside = [
            (i, j) for i, j in cells if 0 <= i < len(input_widths) and 0 <= j < len(output_widths)
        ]
        return min(inside, key=lambda cell: choice(cell).loss)

    if near is None:
        slope = (len(input_widths) - 1) / max(len(output_widths) - 1, 1)
        cell = best([(round(j * slope), j) for j in range(len(output_widths))])
    else:
        cell = _nearest(input_widths, near.input_width), _nearest(output_widths, near.output_width)
    steps = [(0, 0), (1, 1), (-1, -1)] if shared else [(0, 0), (1, 0), (-1, 0), (0, 1), (0, -1)]
    while (lower := best([(cell[0] + i, cell[1] + j) for i, j in steps])) != cell:
        cell = lower
    return choice(cell)


def _nearest(values: Sequence[float], target: float) -> int:
    return int(np.argmin(abs(np.log(values) - np.log(target))))
