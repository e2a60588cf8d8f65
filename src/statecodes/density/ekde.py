"""ε-neighbour kernel density estimation, and its tuning by least-squares cross-validation."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from statecodes.density.kernels import (
    Array,
    gaussian,
    gaussian_overlap,
    low_rank_factor,
    squared_distances,
)
from statecodes.density.mixture import Part, kernel_part
from statecodes.density.objectives import Fold, mixture_loss, trusted_losses
from statecodes.numbering import numbered


@dataclass(frozen=True)
class NeighbourDensity:
    """εKDE: p(y | x) is the mean of N(y; y_i, width² I) over the rows near x.

    Parameters
    ----------
    input_centres, output_centres
        The training rows' inputs and outputs.
    W, radius
        A row is near if ‖W x - W x_i‖ ≤ radius.
    width
        The standard deviation of each kernel.

    References
    ----------
    Tangkaratt, Xie and Sugiyama, Neural Computation 27(1), 2015, as presented in Y. Xu's 2022
    slides, "Dimensionality Reduction for Transition Model Estimation".

    Examples
    --------
    >>> X = np.array([[0.0], [1.0], [2.0]])
    >>> NeighbourDensity(X, X, np.eye(1), 0.6, 0.1).neighbours(np.array([[0.5]])).tolist()
    [[True, True, False]]
    """

    input_centres: Array
    output_centres: Array
    W: Array
    radius: float
    width: float

    @property
    def covariance(self) -> Array:
        """The covariance of each kernel."""
        return self.width**2 * np.eye(self.output_centres.shape[1])

    def given(self, X: Array) -> Part:
        """Return the density at each row of X, as a part of a `Mixture`."""
        log_weights = np.where(self.neighbours(X), 0.0, -np.inf)
        return kernel_part(log_weights, self.output_centres, self.covariance)

    def neighbours(self, X: Array) -> np.ndarray:
        """Mark the training rows within the radius. A row of X that has none gets them all."""
        distances = squared_distances(X @ self.W.T, self.input_centres @ self.W.T)
        near = distances <= self.radius**2
        near[~near.any(axis=1)] = True
        return near


class NeighbourChoice(NamedTuple):
    radius: float
    width: float
    loss: float


class NeighbourTuner:
    """Cross-validates radius and width. The output kernels are shared by all subspaces.

    With `needs_neighbours`, a radius counts only if every held-out row has a neighbour within it.
    """

    def __init__(
        self, folds: Sequence[Fold], widths: Sequence[float], needs_neighbours: bool = False
    ) -> None:
        self.folds, self.widths, self.needs_neighbours = folds, np.asarray(widths), needs_neighbours
        self._factors: dict[float, list[Array]] = {}
        self._kernels = []
        for fold in folds:
            distances = squared_distances(fold.Y, fold.sample.Y).astype(np.float32)
            # The last kernel is 1 everywhere, and so counts the neighbours.
            self._kernels.append(np.dstack([gaussian(distances, w) for w in (*widths, np.inf)]))

    def tune(self, subspaces: Sequence[Array], radii: Sequence[float]) -> NeighbourChoice:
        """Return the best of `radii`, which increase, with the best width."""
        pairs = zip(self.folds, subspaces, strict=True)
        gaps = [squared_distances(f.project(W).T, f.sample.project(W).T) for f, W in pairs]
        if self.needs_neighbours:
            loneliest = max(distances.min(axis=1).max() for distances in gaps)
            radii = [radius for radius in radii if radius**2 >= loneliest] or radii[-1:]
        near = [_Neighbourhoods(distances, radii) for distances in gaps]
        sums = np.concatenate(list(map(_Neighbourhoods.sums, near, self._kernels)))
        counts = sums[..., -1]
        fits = sums[..., :-1] / counts[..., None]
        n_outputs = self.folds[0].Y.shape[1]

        # ∫ p² is costly. Each neighbour's overlap with itself is enough to rule out most widths.
        own_overlaps = (1 / counts).mean(axis=0)[:, None]
        floors = mixture_loss(own_overlaps, fits.mean(axis=0), self.widths, n_outputs).min(axis=0)
        best, best_score = NeighbourChoice(radii[-1], float(self.widths[-1]), np.inf), np.inf
        for index in np.argsort(floors, stable=True):
            if floors[index] > best_score:
                break
            width = float(self.widths[index])
            parts = map(_Neighbourhoods.sums, near, self._overlap_factors(width))
            squares = np.concatenate([np.vecdot(part, part) for part in parts]) / counts**2
            losses = mixture_loss(squares, fits[..., index], width, n_outputs)
            scores = trusted_losses(losses)
            if scores.min() < best_score:
                place, best_score = int(scores.argmin()), scores.min()
                best = NeighbourChoice(radii[place], width, float(losses[:, place].mean()))
        return best

    def _overlap_factors(self, width: float) -> list[Array]:
        """Return for each fold a vector for each row, whose products are the kernels' overlaps."""
        if width not in self._factors:
            self._factors[width] = []
            for fold in self.folds:
                overlaps = gaussian_overlap(squared_distances(fold.sample.Y, fold.sample.Y), width)
                vectors = low_rank_factor(overlaps, 1e-7).T[None]
                self._factors[width].append(vectors.astype(np.float32, order="C"))
        return self._factors[width]


class _Neighbourhoods:
    """The training rows within each radius of each held-out row."""

    def __init__(self, distances: Array, radii: Sequence[float]) -> None:
        self.rings = np.zeros(distances.shape, np.min_scalar_type(len(radii)))
        for radius in radii:
            self.rings += (distances > radius**2).view(np.uint8)
        self._n_radii = len(radii)

    def sums(self, values: Array) -> Array:
        """Sum values[i, j] over the neighbours j of row i. Returns rows × radii × columns."""
        from statecodes.density.loops import sum_within_rings

        return sum_within_rings(self.rings, self._n_radii, values)


def width_ignoring_inputs(
    Y: Array, widths: Sequence[float], n_folds: int, fold_of_row: np.ndarray | None = None
) -> float:
    """Return the width of least cross-validated loss when every training row is a neighbour.

    Parameters
    ----------
    Y
        The training rows' outputs.
    widths
        The candidates.
    n_folds
        The rows are dealt into so many folds in turn.
    fold_of_row
        Each row's fold, of two or more, in place of that.

    Examples
    --------
    >>> width_ignoring_inputs(np.random.default_rng(0).normal(size=(200, 1)), [0.003, 0.3, 30], 5)
    0.3
    """
    dealt = np.arange(len(Y)) % n_folds if fold_of_row is None else fold_of_row
    fold = numbered(dealt)[1]
    held = fold[:, None] == np.arange(fold.max() + 1)
    weights = (~held / np.sum(~held, axis=0)).astype(np.float32)
    distances = squared_distances(Y, Y).astype(np.float32)
    losses = []
    for width in widths:
        squares = np.sum(gaussian_overlap(distances, width) @ weights * weights, axis=0)
        fits = (gaussian(distances, width) @ weights)[held]
        losses.append(trusted_losses(mixture_loss(squares[fold], fits, width, Y.shape[1])))
    return widths[int(np.argmin(losses))]
