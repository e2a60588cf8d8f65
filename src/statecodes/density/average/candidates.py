"""The densities that the default model may average, each with its held-out predictions."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from statecodes.density.average.model import Member
from statecodes.density.kernels import Array
from statecodes.density.learners import (
    LARGE,
    Blend,
    Fitted,
    Forest,
    Remoteness,
    blend,
    boost,
    fit_trend,
)
from statecodes.density.lscde import Grid, KernelDensity, fit_lscde, tune, unconditional
from statecodes.density.mixture import Mixture, Part
from statecodes.density.objectives import Tuning
from statecodes.density.preparation import CENTRES, MAX_SELECTION_ROWS, TrainingSet, width_grid
from statecodes.density.subspace import ranks
from statecodes.notes import Note

_BROAD = 3.0
_WEIGHING_ROWS = 5000
# The most rows for a forest of the output and of the residuals; for the Gaussian process at first,
# and once it has proved useful.
_FOREST_ROWS, _RESIDUAL_ROWS, _PROCESS_ROWS, _SMOOTH_ROWS = 400_000, 100_000, 4000, 100_000
# Trees need rows to learn from, and their kernels do not follow correlated outputs.
_FEWEST_ROWS, _MOST_OUTPUTS = 30, 4
# In units of the residuals' spread. On few rows, the last two gain density and lose quantiles.
_FOREST_WIDTHS = (0.6, 0.35, 0.2, 0.12, 0.07)
_SHARING_BONUS = 0.03
_NO_BOOSTING = Note(
    "no_boosting",
    "LightGBM could not be loaded, so the model has no boosted trees and may be less accurate. "
    "It needs OpenMP: `brew install libomp` on macOS, or the package libgomp1 on Linux.",
)

Fit = Callable[[Array, Array, Array], KernelDensity]


class Candidate(NamedTuple):
    """`held_out` has the density of each fold's rows. `fit` gives the member for all rows.

    When candidates are weighed, the `bonus` is added to each row's log-density.
    """

    name: str
    held_out: Sequence[Part]
    fit: Callable[[], Member]
    bonus: float = 0.0


class Candidates:
    """`features` are the scaled inputs, then the trend as predicted for each row without it.

    A forest's tails rest on a few rows, which differ by chance from one output's forest to the
    next. So closely tied outputs favour a forest that they have `shared`, if it is nearly as good.
    """

    def __init__(self, training: TrainingSet, shared: Callable[[], Forest] | None = None) -> None:
        self._shared = shared
        self.training, self.features, self.residuals = training, training.X, training.Y
        self.trend: Blend | None = None
        self.remoteness: Remoteness | None = None
        self.notes: list[Note] = []
        self.held_rows = [np.flatnonzero(held) for _, held in training.folds[:_WEIGHING_ROWS]]
        self._drawn = training.folds.drawn()
        self._forest: Forest | None = None
        self._pool: np.ndarray | None = None

    def add_trend(self, fold_subspaces: Sequence[Array], W: Array) -> None:
        """Fit the trend on z = W x. If z is all of x, other regressions join in."""
        training, self._view = self.training, W
        X, Y, folds = training.X, training.middle, training.folds
        smooth, predicted, prior = fit_trend(X, Y, folds, fold_subspaces, W, _PROCESS_ROWS)
        fits: list[Fitted] = [(smooth, predicted)]
        if len(W) == X.shape[1] and len(X) >= _FEWEST_ROWS and Y.shape[1] <= _MOST_OUTPUTS:
            if Y.shape[1] == 1:
                fits += [training.pilot.fit(Y[:, 0]), *self._boosted()]
            # Tiny leaves take much room, and on many rows they pay only if there is little noise.
            noise = min(np.mean((fit[1] - Y) ** 2) for fit in fits) / Y.var()
            leaf = 1 + int(10 * noise**3) * (len(X) >= LARGE) + min(len(X), _FOREST_ROWS) // 80_000
            self._forest = self._grow(X, Y, min(leaf, 20), _FOREST_ROWS)
            trees = self._forest.final.means(Y)
            held_out = [self._forest.left_out(Y), trees(X[_FOREST_ROWS:])]
            fits.append((trees, np.vstack(held_out)))
        self.trend, predicted = blend(fits, Y, folds.scored)
        pairs = zip(self.trend.regressions, self.trend.weights, strict=True)
        if len(X) > _PROCESS_ROWS and any(r is smooth and w.max() > 0.2 for r, w in pairs):
            fits[0] = fit_trend(X, Y, folds, fold_subspaces, W, _SMOOTH_ROWS)[:2]
            self.trend, predicted = blend(fits, Y, folds.scored)
        self.features, self.residuals = np.hstack([X, predicted]), training.Y - predicted
        if Y.shape[1] == 1:
            error = float(np.average(self.residuals[:, 0] ** 2, 0, folds.scored)) + 1e-20
            self.remoteness = Remoteness.learn(X, Y[:, 0], folds.weights, W, prior, error)

    def _boosted(self) -> list[Fitted]:
        X, y, seed = self.training.X, self.training.middle[:, 0], self.training.rng.integers(2**31)
        try:
            trees, held_out, gains = boost(X, y, self.training.folds, int(seed))
        except OSError:
            self.notes.append(_NO_BOOSTING)
            return []
        if len(X) >= LARGE and gains.any():
            tickets = 1 + 50 * np.sqrt(gains / gains.max())
            self._pool = np.repeat(np.arange(len(gains)), tickets.astype(int))
        return [(trees, held_out)]

    def in_subspace(self, subspaces: Sequence[Array], W: Array | None) -> Candidate:
        """LSCDE in the subspace W, or without one, the mean over the folds' subspaces."""
        name = f"dimension {len(subspaces[0])}"
        return self._lscde(
            name, False, self.training.grid, subspaces, subspaces if W is None else [W]
        )

    def others(self) -> Iterator[Candidate]:
        """Yield the candidates that need no subspace. The last one is broad."""
        training, name = self.training, "trend + residual"
        covariance = training.ignoring_inputs.covariance
        yield self._blind("ignoring x", lambda _, Y, W: _kernel_estimate(Y, covariance, W), False)
        if self.trend is None:
            yield self._blind("ignoring x", partial(self._gaussian, _BROAD), False)
            return
        if self._forest:
            yield self._leaves("forest", self._forest, False)
            if self._shared and training.is_tied.all():
                yield self._leaves("forest", self._shared(), False)._replace(bonus=_SHARING_BONUS)
            leaf = int(np.sqrt(min(len(self.features), _RESIDUAL_ROWS)) / 2)
            for kind, targets in (("forest", training.Y), (name, self.residuals)):
                forest = self._grow(self.features, targets, leaf, _RESIDUAL_ROWS)
                yield self._leaves(kind, forest, kind == name)
        elif not training.strict_floor.any():
            spread = float(self.residuals.std(axis=0).mean()) + 1e-9
            grid = replace(training.grid, output_widths=width_grid(spread / 10, 1.5 * spread))
            yield self._lscde(name, True, grid, [self._view] * len(self.held_rows), [self._view])
        for width in (0.3, 0.6):
            yield self._blind(name, partial(self._shrunk, width), True)
        # With many outputs, a narrow Gaussian's peak would swamp the squared loss.
        broad = _BROAD if all(s.warp.kind == "linear" for s in training.supports) else 2.0
        narrowest = 100 ** (-1 / training.Y.shape[1])
        for width in sorted({max(0.25, narrowest), max(0.5, narrowest), 1.0, broad}):
            yield self._blind(name, partial(self._gaussian, width), True)

    def forest_of_tied_outputs(self) -> Forest:
        X, Y = self.training.X, self.training.Y[:, self.training.is_tied]
        return self._grow(X, Y, int(np.sqrt(min(len(X), _RESIDUAL_ROWS)) / 3), _RESIDUAL_ROWS)

    def log_likelihoods(self, held_out: Sequence[Part]) -> Array:
        lower, upper = self.training.lower, self.training.upper
        pairs = zip(held_out, self.held_rows, strict=True)
        return np.concatenate([Mixture([p]).log_likelihood(lower[r], upper[r]) for p, r in pairs])

    def _grow(self, features: Array, Y: Array, min_leaf: int, n_rows: int) -> Forest:
        """The cuts look for changes of spread too, and ranks keep an outlier from drawing them."""
        features, Y, folds, pool = features[:n_rows], Y[:n_rows], self.training.folds, self._pool
        angles, sizes = np.pi * ranks(Y), Y / Y.std(axis=0).clip(1e-300)
        guides = np.hstack([sizes / 2, np.cos(angles), np.cos(2 * angles) / 2])
        if pool is not None and features.shape[1] > pool[-1] + 1:  # the trend is tried often
            pool = np.r_[pool, np.full(len(pool) // 5, pool[-1] + 1)]
        min_leaf = min(min_leaf, len(Y) // 10)
        return Forest(features, guides, folds[:n_rows], min_leaf, self.training.rng, pool)

    def _leaves(self, name: str, forest: Forest, of_residual: bool) -> Candidate:
        targets = (self.residuals if of_residual else self.training.Y)[: forest.unseen.shape[1]]
        unit = np.sqrt(np.diag(_second_moment(self.residuals)))
        step = np.maximum(unit / 10, np.ptp(targets, axis=0) / 1000)
        density = forest.density(targets, step, np.eye(len(unit)))
        frame, best, best_score = Member([], 1, of_residual), list[Part](), -np.inf
        parts = [
            frame.placed(density.given(self.features[r], forest.unseen[:, r]), self.features[r])
            for r in self.held_rows
        ]
        for width in _FOREST_WIDTHS[: 3 if len(targets) < LARGE else None]:
            covariance = self._allowed(np.diag((width * unit) ** 2))
            held_out = [replace(part, covariance=covariance) for part in parts]
            # Other candidates will cover the few rows that a narrow kernel misses.
            scores = self.log_likelihoods(held_out)
            if best_score >= (score := np.maximum(scores, np.median(scores) - 5).mean()):
                break
            best, best_score = held_out, score
        final = partial(forest.final.density, targets, step, best[0].covariance)
        return Candidate(name, best, lambda: replace(frame, densities=[final()]))

    def _lscde(
        self, name: str, of_residual: bool, grid: Grid, own: Sequence[Array], final: Sequence[Array]
    ) -> Candidate:
        training, targets = self.training, self.residuals if of_residual else self.training.Y
        rows, near = self._drawn[:MAX_SELECTION_ROWS], Tuning(0.5, targets.std(0).mean() / 3, 0.1)
        folds = training.folds_of(training.X[rows], targets[rows], training.folds.of_row[rows])
        tuning = tune(folds, own, grid, near=near).tuning
        fit = partial(fit_lscde, tuning=tuning, n_centres=CENTRES // 2 if self._forest else CENTRES)
        return self._kernels(name, fit, of_residual, own, final)

    def _blind(self, name: str, fit: Fit, of_residual: bool) -> Candidate:
        nothing = [np.zeros((0, self.training.X.shape[1]))]
        return self._kernels(name, fit, of_residual, nothing * len(self.held_rows), nothing)

    def _kernels(
        self, name: str, fit: Fit, of_residual: bool, own: Sequence[Array], final: Sequence[Array]
    ) -> Candidate:
        """Each fold has its `own` W, learnt without it. The member averages the `final` ones."""
        features, targets = self.features, self.residuals if of_residual else self.training.Y
        frame, held_out, drawn = Member([], 1, of_residual), [], self._drawn

        def fitted(rows: np.ndarray, W: Array) -> KernelDensity:
            W = np.pad(W, ((0, 0), (0, features.shape[1] - W.shape[1])))
            return fit(features[rows], targets[rows], W)

        for (kept, _), rows, W in zip(self.training.folds, self.held_rows, own, strict=True):
            part = fitted(drawn[kept[drawn]][:MAX_SELECTION_ROWS], W).given(features[rows])
            held_out.append(frame.placed(part, features[rows]))
        return Candidate(
            name, held_out, lambda: replace(frame, densities=[fitted(drawn, W) for W in final])
        )

    def _gaussian(self, width: float, features: Array, targets: Array, W: Array) -> KernelDensity:
        covariance = self._allowed(width**2 * _second_moment(targets))
        return unconditional(np.zeros((1, targets.shape[1])), covariance, features.shape[1])

    def _shrunk(self, width: float, features: Array, targets: Array, W: Array) -> KernelDensity:
        """A kernel estimate whose centres are drawn in, so that smoothing adds no variance."""
        covariance = self._allowed(width**2 * _second_moment(targets))
        return _kernel_estimate(np.sqrt(1 - width**2) * targets, covariance, W)

    def _allowed(self, covariance: Array) -> Array:
        """Widen a kernel to any floor that binds, and uncouple the outputs that have masses."""
        block = np.ix_(self.training.strict_floor, self.training.strict_floor)
        variances, axes = np.linalg.eigh(covariance[block])
        allowed = covariance.copy()
        allowed[block] = axes * np.maximum(variances, self.training.floor**2) @ axes.T
        smooth = [not support.has_masses for support in self.training.supports]
        return allowed * (np.outer(smooth, smooth) | np.eye(len(smooth), dtype=bool))


def _kernel_estimate(centres: Array, covariance: Array, W: Array) -> KernelDensity:
    """For one output, centres that lie much closer than the kernel's width are joined."""
    if len(covariance) > 1:
        return unconditional(centres[:CENTRES], covariance, W.shape[1])
    bins = np.round(2 * centres[:, 0] / np.sqrt(covariance[0, 0]))
    _, index, counts = np.unique(bins, return_inverse=True, return_counts=True)
    means = (np.bincount(index, centres[:, 0]) / counts)[:, None]
    return replace(unconditional(means, covariance, W.shape[1]), log_coefficients=np.log(counts))


def _second_moment(values: Array) -> Array:
    """Return the second moment about 0, drawn towards its diagonal so that it is invertible."""
    moment = values.T @ values / len(values)
    shrinkage = min(1.0, 10 * (len(moment) / len(values)) ** 3) + 1e-6
    return (1 - shrinkage) * moment + np.diag(shrinkage * np.diag(moment) + 1e-12)
