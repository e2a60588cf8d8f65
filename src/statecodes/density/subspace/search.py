"""The search for a subspace of each dimension, repeated in every fold so that nothing leaks."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from statecodes.density.grassmann import OPTIMISERS, Ascent, orthonormal
from statecodes.density.kernels import Array
from statecodes.density.lscde import Choice, Grid, tune
from statecodes.density.objectives import Fold, Objective, Sample, Tuning

# Under a heavy ridge S is about |v|² / λ, which rewards any W that crowds the rows together.
_LARGEST_STARTING_RIDGE = 0.01


class Level(NamedTuple):
    """One dimension's subspace in each fold, and the tuning that did best on held-out rows."""

    subspaces: list[Array]
    choice: Choice

    @property
    def dimension(self) -> int:
        return len(self.subspaces[0])


def dimension_ladder(largest: int) -> list[int]:
    """Return 1 to 6, then steps of about a third, and `largest`."""
    ladder = [1]
    while ladder[-1] < largest:
        ladder.append(min(largest, ladder[-1] + max(1, ladder[-1] // 3)))
    return ladder


def starts_for(dimensions: Sequence[int], n_starts: int) -> int:
    """A dimension searched alone has no neighbours to make up for a poor start, so it gets more."""
    return n_starts if len(dimensions) > 1 else 3 * n_starts


def has_stalled(losses: Sequence[float], patience: int) -> bool:
    """Return whether none of the last `patience` dimensions improved on the ones before."""
    return int(np.argmin(losses)) < len(losses) - patience


@dataclass(frozen=True)
class Search:
    criterion: str
    grid: Grid
    n_starts: int
    max_iterations: int
    optimiser: str
    rng: np.random.Generator
    _best_axes: dict[Objective, list[int]] = field(default_factory=dict, init=False, repr=False)

    def climb(
        self, folds: Sequence[Fold], dimensions: Sequence[int], given: Callable[[], list] = list
    ) -> Iterator[Level]:
        """Yield a level for each of the increasing `dimensions`, each started from the last.

        `given` may return one more start for each fold, of the dimension that comes next.
        """
        n_inputs = folds[0].X.shape[1]
        below = [np.zeros((0, n_inputs))] * len(folds)
        tuning = None
        for dimension in dimensions:
            if dimension == n_inputs:
                yield self._tuned(folds, [np.eye(n_inputs)] * len(folds), tuning)
                return
            if tuning is None:
                linear = given() or [fold.sample.linear_directions[:dimension] for fold in folds]
                tuning = self._tuned(folds, linear, None).choice.tuning
            tuning = self._for_starting(tuning, folds[0].sample)
            level = self._level(folds, below, dimension, tuning, given())
            yield level
            below, tuning = level.subspaces, level.choice.tuning

    def _level(
        self,
        folds: Sequence[Fold],
        below: Sequence[Array],
        dimension: int,
        tuning: Tuning,
        given: list,
    ) -> Level:
        """Optimise and tune; if that changes the tuning, do both once more."""
        subspaces = []
        for k, (fold, W) in enumerate(zip(folds, below, strict=True)):
            objective = Objective(fold.sample, self.criterion, tuning)
            starts = self._starts(objective, W, dimension) + given[k : k + 1]
            subspaces.append(self.best_of(objective, starts).W)
        level = self._tuned(folds, subspaces, tuning)
        if level.choice.tuning == tuning:
            return level
        tuning = level.choice.tuning
        subspaces = [
            self.best_of(Objective(fold.sample, self.criterion, tuning), [W]).W
            for fold, W in zip(folds, subspaces, strict=True)
        ]
        return min(level, self._tuned(folds, subspaces, tuning), key=lambda it: it.choice.loss)

    def _tuned(self, folds: Sequence[Fold], subspaces: list[Array], near: Tuning | None) -> Level:
        return Level(subspaces, tune(folds, subspaces, self.grid, self.criterion, near))

    def conclude(self, sample: Sample, level: Level) -> Ascent:
        """Return the subspace for all rows, started from the mean of the folds' subspaces."""
        objective = Objective(sample, self.criterion, level.choice.tuning)
        return self.best_of(objective, [mean_subspace(level.subspaces)])

    def best_of(self, objective: Objective, starts: Sequence[Array]) -> Ascent:
        """Optimise the `n_starts` most promising starts, and return the best result."""
        if starts[0].shape[0] == starts[0].shape[1]:
            whole = np.eye(len(starts[0]))
            return Ascent(whole, objective.value(whole), 1, "converged")
        if len(starts) > self.n_starts:
            starts = sorted(starts, key=objective.value, reverse=True)[: self.n_starts]
        ascend = OPTIMISERS[self.optimiser]
        ascents = [ascend(objective, W, self.max_iterations) for W in starts]
        return max(ascents, key=lambda ascent: ascent.value)

    def _starts(self, objective: Objective, below: Array, dimension: int) -> list[Array]:
        """Extend `below` where S rises fastest, or at random; or take axes, or a linear fit."""
        n_inputs, n_new = below.shape[1], dimension - len(below)
        attraction = objective.attraction(below)
        rest = np.linalg.svd(below)[2][len(below) :] if len(below) else np.eye(n_inputs)
        attractive = np.linalg.eigh(rest @ attraction @ rest.T)[1].T[-n_new:] @ rest
        axes, chosen = np.eye(n_inputs), self._best_axes.setdefault(objective, [])
        while len(chosen) < dimension:
            gains = np.diag(objective.attraction(axes[chosen])).copy()
            gains[chosen] = -np.inf
            chosen.append(int(gains.argmax()))
        starts = [
            np.vstack([below, attractive]),
            axes[chosen[:dimension]],
            objective.sample.linear_directions[:dimension],
        ]
        for _ in range(self.n_starts):
            starts.append(np.vstack([below, self.rng.standard_normal((n_new, len(rest))) @ rest]))
        return [orthonormal(start) for start in starts]

    def _for_starting(self, tuning: Tuning, sample: Sample) -> Tuning:
        """Return a tuning to start from. Kernels wider than the data would make S flat."""
        spread = float(sample.X.std(axis=0).max())
        widths = self.grid.input_widths or self.grid.output_widths
        width = min(tuning.input_width, max([w for w in widths if w <= spread] or widths[:1]))
        output_width = width if self.grid.input_widths is None else tuning.output_width
        return Tuning(width, output_width, min(tuning.ridge, _LARGEST_STARTING_RIDGE))


def mean_subspace(subspaces: Sequence[Array]) -> Array:
    """Return the subspace whose projector is nearest to the mean of the projectors."""
    return np.linalg.svd(np.vstack(subspaces), full_matrices=False)[2][: len(subspaces[0])]
