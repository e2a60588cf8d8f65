"""The default preparation of a user's rows: scaled, shuffled, dealt into folds, with grids."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from statecodes.base import Progress, silent
from statecodes.density.average import FittedDensity, Member
from statecodes.density.ekde import NeighbourTuner, width_ignoring_inputs
from statecodes.density.grassmann import Ascent, nearest_to_axes
from statecodes.density.kernels import Array
from statecodes.density.learners import RidgeFolds
from statecodes.density.lscde import Grid, KernelDensity, tune, unconditional
from statecodes.density.objectives import Fold, Sample, split_folds
from statecodes.density.outputs import Support, choose_support, to_latent
from statecodes.density.preparation.folds import deal
from statecodes.density.preparation.scaling import Scaling
from statecodes.density.settings import WIDTH_FLOOR
from statecodes.density.subspace import Level, Search, has_stalled, held_out_crps, ranks

MAX_SELECTION_ROWS = 4000
"""Subspaces, widths and weights are chosen on at most this many rows. Final fits use them all."""
MAX_NEIGHBOUR_SELECTION_ROWS = 1000
SEARCH_CENTRES = 100
CENTRES = 500
RIDGES = (1e-4, 1e-3, 1e-2, 1e-1, 1.0, 10.0)
_PATIENCE = 2
_NARROWEST_IN_SEARCH = 0.12  # of the ranks. Narrower kernels make the directions noisy.
_PRICE = 0.01  # the share of the loss that each step up in dimension must save
_WIDTH_RATIO = 10**0.125


def width_grid(smallest: float, largest: float, ratio: float = _WIDTH_RATIO) -> list[float]:
    count = 1 + max(0, int(np.ceil(np.log(largest / smallest) / np.log(ratio))))
    return (smallest * ratio ** np.arange(count)).tolist()


def discreteness(values: Array, support: Support | None = None) -> str | None:
    """Say why an output looks discrete, or return None. With `support`, the values are latent."""
    distinct, counts = np.unique(values, return_counts=True)
    if len(distinct) <= min(20, len(values) / 3):
        return f"takes only {len(distinct)} distinct values"
    if counts.max() >= max(5, len(values) / 5):
        commonest = (support.values(distinct) if support else distinct)[counts.argmax()]
        # The way back from the latent scale leaves a rounding error where the value is 0.
        commonest *= abs(commonest) > 1e-12 * abs(support.warp.origin if support else 0)
        return f"equals {commonest + 0.0:.10g} in {counts.max()} of {len(values)} rows"
    return None


class Reduction(NamedTuple):
    """Each dimension tried, tuned for LSCDE of the ranks, and the best refitted on all rows."""

    levels: list[Level]
    ascent: Ascent
    dimension_losses: dict[int, float]


class TrainingSet:
    """Inputs get unit variance, and outputs unit range. Nothing is learnt from other rows.

    Rows of the same one of `units` share a fold. `kinds` pairs each output's name with its kind of
    support. `Y` is then drawn from the latent cells, which run from `lower` to `upper`.
    """

    def __init__(
        self,
        X: Array,
        Y: Array,
        min_width: Array | None,
        n_folds: int,
        rng: np.random.Generator,
        n_centres: int = CENTRES,
        units: np.ndarray | None = None,
        kinds: Sequence[tuple[str, str]] = (),
    ) -> None:
        order, self.fold_of_row = deal(len(X), n_folds, units, rng)
        self.units = None if units is None else units[order]
        self.inputs = Scaling.learn(X, "standard")
        self.X, Y = self.inputs(X[order]), Y[order]
        self.supports: list[Support] = []
        lower = upper = middle = Y
        if kinds:
            cells = []
            for y, (name, kind) in zip(Y.T, kinds, strict=True):
                pilot = None if kind == "real" else self.pilot
                self.supports.append(choose_support(y, kind, name, pilot) if pilot else Support())
                cells.append(to_latent(y, self.supports[-1], rng.uniform(1e-9, 1, len(y)), pilot))
            lower, upper, Y, middle = np.ascontiguousarray(np.transpose(cells, (1, 2, 0)))
        self.outputs, self.latent = Scaling.learn(Y, "range"), Y
        self.floor = WIDTH_FLOOR
        # A flat trend would let narrow residual kernels sit on a discrete output's values.
        self.strict_floor = np.array([min_width is not None or bool(discreteness(y)) for y in Y.T])
        if min_width is not None:
            # Kernels are round, so the outputs are scaled to make their floors equal.
            self.floor = float(np.exp(np.log(min_width / self.outputs.scale).mean()))
            self.outputs = Scaling(self.outputs.offset, min_width / self.floor)
        self.Y, self.lower, self.upper, self.middle = map(self.outputs, (Y, lower, upper, middle))
        self.n_folds, self.rng = n_folds, rng
        self.n_search_centres = min(n_centres, SEARCH_CENTRES)
        self.grid = Grid(width_grid(self.floor, 0.5), RIDGES, width_grid(0.04, 10.0, 1.5))

    @cached_property
    def pilot(self) -> RidgeFolds:
        return RidgeFolds(self.X, self.fold_of_row)

    @cached_property
    def folds(self) -> list[Fold]:
        return self.folds_of(self.X, self.Y)

    def folds_of(self, X: Array, Y: Array) -> list[Fold]:
        rows = slice(MAX_SELECTION_ROWS)
        return split_folds(
            X[rows], Y[rows], self.n_folds, self.n_search_centres, 0, self.fold_of_row[rows]
        )

    def reduce(
        self,
        criterion: str,
        dimensions: Sequence[int],
        n_starts: int,
        max_iterations: int = 20,
        optimiser: str = "lbfgs",
        progress: Progress = silent,
    ) -> Reduction:
        """Try each dimension until the held-out score stops improving.

        The outputs count by rank. Otherwise a long tail would squeeze most rows under one kernel.
        """
        grid = replace(self.grid, output_widths=width_grid(_NARROWEST_IN_SEARCH, 0.5))
        search = Search(criterion, grid, n_starts, max_iterations, optimiser, self.rng)
        X, Y = self.X[:MAX_SELECTION_ROWS], ranks(self.middle[:MAX_SELECTION_ROWS])
        span = _span(X, at_least=dimensions[0])
        X = X @ span.T
        folds = self.folds_of(X, Y)
        searched, levels, losses = [], [], []
        dimensions = sorted({min(d, len(span)) for d in dimensions})
        progress("Directions", 0, len(dimensions) + 1)
        for level in search.climb(folds, dimensions):
            searched.append(level)
            choice = level.choice
            if criterion != "sce":
                choice = tune(folds, level.subspaces, grid, near=choice.tuning)
            levels.append(Level([W @ span for W in level.subspaces], choice))
            losses.append(held_out_crps(X, Y, self.fold_of_row[: len(X)], level.subspaces))
            charged = np.array(losses) * (1 + _PRICE) ** np.arange(len(losses))
            progress("Directions", len(levels), len(dimensions) + 1)
            if has_stalled(charged.tolist(), _PATIENCE):
                break
        best = searched[int(charged.argmin())]
        ascent = search.conclude(Sample(X, Y, self.n_search_centres), best)
        progress("Directions", len(dimensions) + 1, len(dimensions) + 1)
        return Reduction(
            levels,
            ascent._replace(W=ascent.W @ span),
            {level.dimension: loss for level, loss in zip(levels, losses, strict=True)},
        )

    def retuned(self, level: Level) -> Level:
        """Return a level with the tuning that suits the outputs themselves."""
        near = level.choice.tuning
        near = near._replace(
            output_width=near.output_width * np.sqrt(12 * self.Y.var(axis=0).mean())
        )
        return Level(level.subspaces, tune(self.folds, level.subspaces, self.grid, near=near))

    def neighbour_tuner(self, widths: Sequence[float]) -> NeighbourTuner:
        rows = slice(MAX_NEIGHBOUR_SELECTION_ROWS)
        folds = split_folds(self.X[rows], self.Y[rows], self.n_folds, 1, 0, self.fold_of_row[rows])
        return NeighbourTuner(folds, widths)

    def baseline(self) -> FittedDensity:
        return FittedDensity(
            self.inputs, self.outputs, [Member([self.ignoring_inputs])], supports=self.supports
        )

    @cached_property
    def ignoring_inputs(self) -> KernelDensity:
        Y = self.Y[:MAX_NEIGHBOUR_SELECTION_ROWS]
        width = width_ignoring_inputs(
            Y, self.grid.output_widths, self.n_folds, self.fold_of_row[: len(Y)]
        )
        covariance = width**2 * np.eye(self.Y.shape[1])
        return unconditional(Y, covariance, self.X.shape[1])


def _span(X: Array, at_least: int) -> Array:
    """Return the directions in which X varies, so that collinear columns waste no dimension."""
    _, sizes, directions = np.linalg.svd(X, full_matrices=False)
    rank = int(np.sum(sizes > 1e-7 * np.sqrt(len(X))))
    return (
        nearest_to_axes(directions[:rank]) if at_least <= rank < X.shape[1] else np.eye(X.shape[1])
    )
