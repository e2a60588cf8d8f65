"""The default preparation of a user's rows: scaled, shuffled, dealt into folds, with grids."""

import copy
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from statecodes.density.average import FittedDensity, Member
from statecodes.density.ekde import NeighbourTuner, width_ignoring_inputs
from statecodes.density.kernels import Array
from statecodes.density.learners import RidgeFolds
from statecodes.density.lscde import Grid, KernelDensity, unconditional
from statecodes.density.objectives import Fold, split_folds
from statecodes.density.outputs import Support, choose_support, to_latent
from statecodes.density.preparation.folds import Folds
from statecodes.density.preparation.scaling import Scaling
from statecodes.density.settings import WIDTH_FLOOR

MAX_SELECTION_ROWS = 4000
"""Kernels' widths are chosen on at most this many rows. Final fits use them all."""
MAX_NEIGHBOUR_SELECTION_ROWS = 1000
SEARCH_CENTRES = 100
CENTRES = 500
RIDGES: Sequence[float] = (1e-4, 1e-3, 1e-2, 1e-1, 1.0, 10.0)
_WIDTH_RATIO = 10**0.125
_CLOSE_TIE = 0.8  # the correlation of two outputs


def width_grid(smallest: float, largest: float, ratio: float = _WIDTH_RATIO) -> list[float]:
    count = 1 + max(0, int(np.ceil(np.log(largest / smallest) / np.log(ratio))))
    return (smallest * ratio ** np.arange(count)).tolist()


def discreteness(values: Array) -> str | None:
    """Say why an output looks discrete, or return None."""
    distinct, counts = np.unique(values, return_counts=True)
    if 0 < len(distinct) <= min(20, len(values) / 3):
        return f"takes only {len(distinct)} distinct values"
    if counts.max(initial=0) >= max(5, len(values) / 5):
        return (
            f"equals {distinct[counts.argmax()] + 0.0:.10g} in {counts.max()} of {len(values)} rows"
        )
    return None


class TrainingSet:
    """Inputs get unit variance, and outputs unit range. Nothing is learnt from other rows.

    The rows come in the order of `folds`. `kinds` pairs each output's name with its kind of
    support. `Y` is then drawn from the latent cells, which run from `lower` to `upper`.
    """

    def __init__(
        self,
        X: Array,
        Y: Array,
        folds: Folds,
        rng: np.random.Generator,
        min_width: Array | None = None,
        n_centres: int = CENTRES,
        kinds: Sequence[tuple[str, str]] = (),
    ) -> None:
        self.folds, self.rng, self.inputs = folds, rng, Scaling.learn(X, "standard")
        self.X, self.names = self.inputs(X), [name for name, _ in kinds]
        ties = abs(np.atleast_2d(np.corrcoef(Y.T))) > _CLOSE_TIE
        self.supports: list[Support] = []
        self.is_tied = ties.sum(axis=0) > 1
        lower = upper = middle = Y
        if kinds:
            cells = []
            for y, (name, kind) in zip(Y.T, kinds, strict=True):
                pilot = None if kind == "real" else self.pilot
                self.supports.append(choose_support(y, kind, name, pilot) if pilot else Support())
                cells.append(to_latent(y, self.supports[-1], rng.uniform(1e-9, 1, len(y)), pilot))
            lower, upper, Y, middle = np.ascontiguousarray(np.transpose(cells, (1, 2, 0)))
        self.outputs, self.floor = Scaling.learn(Y, "range"), WIDTH_FLOOR
        # A flat trend would let narrow residual kernels sit on a discrete output's values.
        self.strict_floor = np.array([min_width is not None or bool(discreteness(y)) for y in Y.T])
        if min_width is not None:
            # Kernels are round, so the outputs are scaled to make their floors equal.
            self.floor = float(np.exp(np.log(min_width / self.outputs.scale).mean()))
            self.outputs = Scaling(self.outputs.offset, min_width / self.floor)
        self.Y, self.lower, self.upper, self.middle = map(self.outputs, (Y, lower, upper, middle))
        self.n_search_centres = min(n_centres, SEARCH_CENTRES)
        self.grid = Grid(width_grid(self.floor, 0.5), RIDGES, width_grid(0.04, 10.0, 1.5))

    @cached_property
    def pilot(self) -> RidgeFolds:
        return RidgeFolds(self.X, self.folds)

    def only(self, output: int) -> "TrainingSet":
        """Return the same rows and folds with one of the outputs."""
        own, keep = copy.copy(self), slice(output, output + 1)
        own.Y, own.lower, own.upper, own.middle = (
            each[:, keep] for each in (self.Y, self.lower, self.upper, self.middle)
        )
        own.outputs = Scaling(self.outputs.offset[keep], self.outputs.scale[keep])
        own.supports, own.strict_floor = self.supports[keep], self.strict_floor[keep]
        own.pilot, own.names = self.pilot, self.names[keep]
        own.is_tied = self.is_tied[keep]
        vars(own).pop("ignoring_inputs", None)
        return own

    def folds_of(self, X: Array, Y: Array, of_row: np.ndarray) -> list[Fold]:
        return split_folds(X, Y, 0, self.n_search_centres, 0, of_row)

    def first_folds(self, n_rows: int = MAX_SELECTION_ROWS) -> list[Fold]:
        return self.folds_of(self.X[:n_rows], self.Y[:n_rows], self.folds.of_row[:n_rows])

    def neighbour_tuner(self, widths: Sequence[float]) -> NeighbourTuner:
        return NeighbourTuner(self.first_folds(MAX_NEIGHBOUR_SELECTION_ROWS), widths)

    def baseline(self) -> FittedDensity:
        return FittedDensity(
            self.inputs, self.outputs, [Member([self.ignoring_inputs])], supports=self.supports
        )

    @cached_property
    def ignoring_inputs(self) -> KernelDensity:
        rows = self.folds.drawn()[:MAX_NEIGHBOUR_SELECTION_ROWS]
        width = width_ignoring_inputs(
            self.Y[rows], self.grid.output_widths, 0, self.folds.of_row[rows]
        )
        Y, covariance = self.Y[rows], width**2 * np.eye(self.Y.shape[1])
        # Rounded to a tenth of the kernel, the centres are no longer the training outputs.
        return unconditional(np.round(Y * 10 / width) * width / 10, covariance, self.X.shape[1])
