"""The densities that the default model may average, each with its held-out predictions."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from statecodes.density.average.model import Member
from statecodes.density.kernels import Array
from statecodes.density.learners import (
    Blend,
    Fitted,
    Forest,
    Networks,
    Trend,
    blend,
    boost,
    fit_networks,
    fit_spread,
    fit_trend,
)
from statecodes.density.lscde import Grid, KernelDensity, fit_lscde, tune, unconditional
from statecodes.density.mixture import Mixture, Part
from statecodes.density.objectives import Tuning
from statecodes.density.preparation import (
    CENTRES,
    MAX_SELECTION_ROWS,
    RIDGES,
    TrainingSet,
    width_grid,
)
from statecodes.density.subspace import Level, ranks

_BROAD = 3.0
_WEIGHING_ROWS = 2000
_FOREST_ROWS = 20_000
# Trees and networks need rows to learn from, and their kernels do not follow correlated outputs.
_FEWEST_ROWS, _MOST_OUTPUTS = 30, 4
# In units of the residuals' own spread.
_RESIDUAL_WIDTHS = width_grid(0.05, 1.5)
_FOREST_WIDTHS = (0.6, 0.35, 0.2, 0.12)

Fit = Callable[[Array, Array, Array], KernelDensity]


class Candidate(NamedTuple):
    """`held_out` has the density of each fold's rows. `fit` gives the member for all rows."""

    name: str
    held_out: Sequence[Sequence[Part]]
    fit: Callable[[], Member]


class Candidates:
    """`features` are the scaled inputs, then the trend as predicted for each row without it."""

    def __init__(self, training: TrainingSet) -> None:
        self.training = training
        self.features, self.residuals = training.X, training.Y
        self.trend: Trend | Blend | None = None
        folds = training.fold_of_row[:_WEIGHING_ROWS]
        self.held_rows = [np.flatnonzero(folds == fold) for fold in range(folds.max() + 1)]
        self._networks: Networks | None = None

    @property
    def _n_centres(self) -> int:
        """Beside forests and networks, more centres cost time and gain nothing."""
        return CENTRES // 2 if self._networks else CENTRES

    def add_trend(self, fold_subspaces: Sequence[Array], W: Array) -> None:
        """Fit the trend on z = W x. If z is all of x, other regressions may join in."""
        training = self.training
        X, Y, folds, rng = training.X, training.middle, training.fold_of_row, training.rng
        smooth, predicted = fit_trend(X, Y, folds, training.units is not None, fold_subspaces, W)
        self.trend, self._relevance = smooth, smooth.projection
        if len(W) == X.shape[1] and len(X) >= _FEWEST_ROWS:
            fits = [Fitted(smooth, predicted), Fitted(*training.pilot.fit(Y))]
            if Y.shape[1] <= _MOST_OUTPUTS:
                self._forest = forest = self._grow(X, Y, max(1, len(X) // 500))
                self._networks = fit_networks(
                    X, training.Y, folds, training.pilot.normal_scores, rng
                )
                means = np.empty_like(Y)
                for fold in range(folds.max() + 1):
                    means[folds == fold] = self._networks.only(fold)(X[folds == fold])
                fits += [Fitted(forest.trees, forest.left_out(X)), Fitted(self._networks, means)]
                fits.append(Fitted(*boost(X, Y, folds, 4 if len(X) < 3000 else 6, rng)))
            self.trend, predicted = blend(fits, Y)
        self.features, self.residuals = np.hstack([X, predicted]), training.Y - predicted

    def in_subspace(self, level: Level, W: Array | None) -> Candidate:
        """LSCDE in the subspace W, or without one, the mean over the folds' subspaces."""
        padding = ((0, 0), (0, self.features.shape[1] - self.training.X.shape[1]))
        subspaces = [np.pad(subspace, padding) for subspace in level.subspaces]
        final = subspaces if W is None else [np.pad(W, padding)]
        fit = partial(fit_lscde, tuning=level.choice.tuning, n_centres=self._n_centres)
        return self._kernels(f"dimension {level.dimension}", fit, Member([]), subspaces, final)

    def others(self) -> Iterator[Candidate]:
        """Yield the candidates that need no subspace. The last one is broad."""
        training, n_features = self.training, self.features.shape[1]
        nothing, plain, residual = np.zeros((0, n_features)), Member([]), Member([], 1, True)
        covariance = training.ignoring_inputs.covariance

        def marginal(features: Array, Y: Array, W: Array) -> KernelDensity:
            return _kernel_estimate(Y, covariance, n_features)

        yield self._shared("ignoring x", marginal, plain, nothing)
        if self.trend is None:
            yield self._shared("ignoring x", partial(self._gaussian, _BROAD), plain, nothing)
            return

        on_trend = np.eye(n_features)[training.X.shape[1] :] / training.Y.std(axis=0)[:, None]
        # The second view adds the inputs, each as far as it matters to the trend.
        relevant = self._relevance / np.linalg.norm(self._relevance)
        relevant = np.pad(relevant, ((0, 0), (0, len(on_trend))))
        views = [on_trend, np.vstack([relevant, on_trend / 2])]
        for W in views[:1] if self._networks and len(training.X) >= 500 else views:
            tuning = self._tune(training.Y, W, training.grid)
            fit = partial(fit_lscde, tuning=tuning, n_centres=self._n_centres)
            yield self._shared("output given trend", fit, plain, W)
            yield self._shared("trend + residual", self._whitened_lscde(W), residual, W)
        if self._networks:
            yield from self._adaptive(self._networks)
        for width in (0.3, 0.6):
            yield self._shared("trend + residual", partial(self._shrunk, width), residual, nothing)
        # With many outputs, a narrow Gaussian's peak would swamp the squared loss.
        narrowest = 100 ** (-1 / training.Y.shape[1])
        for width in sorted({max(0.25, narrowest), max(0.5, narrowest), 1.0, _BROAD}):
            yield self._shared(
                "trend + residual", partial(self._gaussian, width), residual, nothing
            )

    def log_likelihoods(self, held_out: Sequence[Sequence[Part]]) -> Array:
        lower, upper = self.training.lower, self.training.upper
        pairs = zip(held_out, self.held_rows, strict=True)
        return np.concatenate([Mixture(p).log_likelihood(lower[r], upper[r]) for p, r in pairs])

    def _adaptive(self, networks: Networks) -> Iterator[Candidate]:
        """Yield the densities whose shape and width follow the inputs freely."""
        training, features = self.training, self.features
        leaf = int(np.sqrt(len(features)) / 2)
        yield self._leaves("forest", self._forest, of_residual=False)
        yield self._leaves("forest", self._grow(features, training.Y, leaf), of_residual=False)
        forest = self._grow(features, self.residuals, leaf)
        yield self._leaves("trend + residual", forest, of_residual=True)
        if training.strict_floor.any():  # widths that vary by row would undercut it
            return
        held_out = [networks.only(k).parts(features[rows]) for k, rows in enumerate(self.held_rows)]
        yield Candidate("networks", held_out, lambda: Member([networks]))
        spread, sizes = fit_spread(features, self.residuals, training.fold_of_row, training.rng)
        fits = [partial(self._shrunk, 0.3), *(partial(self._gaussian, w) for w in (0.5, 1, 2))]
        nothing = [np.zeros((0, features.shape[1]))]
        for fit in fits:
            frame, subspaces = Member([], 1, True, spread), nothing * len(self.held_rows)
            yield self._kernels("trend + spread", fit, frame, subspaces, nothing, sizes)

    def _grow(self, features: Array, Y: Array, min_leaf: int) -> Forest:
        """The cuts look for changes of spread too, and ranks keep an outlier from drawing them."""
        rows = slice(_FOREST_ROWS if Y.shape[1] == 1 else MAX_SELECTION_ROWS)
        features, Y, units = features[rows], Y[rows], self.training.units
        units = np.arange(len(Y)) if units is None else units[rows]
        angles = np.pi * ranks(Y)
        guides = np.hstack(
            [Y / Y.std(axis=0).clip(1e-300) / 2, np.cos(angles), np.cos(2 * angles) / 2]
        )
        return Forest(features, guides, Y, units, min(min_leaf, len(Y) // 10), self.training.rng)

    def _leaves(self, name: str, forest: Forest, of_residual: bool) -> Candidate:
        targets = (self.residuals if of_residual else self.training.Y)[: forest.unseen.shape[1]]
        unit = np.sqrt(np.diag(_second_moment(self.residuals)))
        density = forest.density(targets, np.maximum(unit / 7, np.ptp(targets, axis=0) / 1000))
        frame, parts = Member([], 1, of_residual), []
        for rows in self.held_rows:
            part = density.given(self.features[rows], forest.unseen[:, rows])
            parts.append(frame.placed(part, self.features[rows]))
        best, best_score = None, -np.inf
        for width in _FOREST_WIDTHS:
            covariance = self._allowed(np.diag((width * unit) ** 2))
            held_out = [[replace(part, covariance=covariance)] for part in parts]
            # Other candidates will cover the few rows that a narrow kernel misses.
            scores = self.log_likelihoods(held_out)
            score = np.maximum(scores, np.median(scores) - 5).mean()
            if best and score <= best_score:
                break
            member = partial(replace, frame, densities=[replace(density, covariance=covariance)])
            best, best_score = Candidate(name, held_out, member), score
        assert best
        return best

    def _shared(self, name: str, fit: Fit, frame: Member, W: Array) -> Candidate:
        return self._kernels(name, fit, frame, [W] * len(self.held_rows), [W])

    def _kernels(
        self,
        name: str,
        fit: Fit,
        frame: Member,
        fold_subspaces: Sequence[Array],
        final_subspaces: Sequence[Array],
        sizes: Array | None = None,
    ) -> Candidate:
        """Each fold has its own W, learnt without it. `frame` is the member but for its density."""
        features, targets = self.features, self.residuals if frame.of_residual else self.training.Y
        targets = targets if sizes is None else targets / sizes
        held_out = []
        for fold, (rows, W) in enumerate(zip(self.held_rows, fold_subspaces, strict=True)):
            kept = np.flatnonzero(self.training.fold_of_row[:MAX_SELECTION_ROWS] != fold)
            part = fit(features[kept], targets[kept], W).given(features[rows])
            scale = None if sizes is None else sizes[rows]
            held_out.append([replace(frame.placed(part, features[rows]), scale=scale)])

        def member() -> Member:
            return replace(frame, densities=[fit(features, targets, W) for W in final_subspaces])

        return Candidate(name, held_out, member)

    def _whitened_lscde(self, W: Array) -> Fit:
        """LSCDE of the whitened residuals, so that its kernels follow their correlation."""
        factor = np.linalg.cholesky(_second_moment(self.residuals))
        whiten = np.linalg.inv(factor).T
        grid = Grid(_RESIDUAL_WIDTHS, RIDGES, self.training.grid.input_widths)
        tuning = self._tune(self.residuals @ whiten, W, grid)

        def fit(features: Array, residuals: Array, W: Array) -> KernelDensity:
            white = fit_lscde(features, residuals @ whiten, W, tuning, self._n_centres)
            return replace(
                white,
                output_centres=white.output_centres @ factor.T,
                covariance=self._allowed(factor @ white.covariance @ factor.T),
            )

        return fit

    def _gaussian(self, width: float, features: Array, targets: Array, W: Array) -> KernelDensity:
        covariance = self._allowed(width**2 * _second_moment(targets))
        return unconditional(np.zeros((1, targets.shape[1])), covariance, features.shape[1])

    def _shrunk(self, width: float, features: Array, targets: Array, W: Array) -> KernelDensity:
        """A kernel estimate whose centres are drawn in, so that smoothing adds no variance."""
        covariance = self._allowed(width**2 * _second_moment(targets))
        return _kernel_estimate(np.sqrt(1 - width**2) * targets, covariance, features.shape[1])

    def _allowed(self, covariance: Array) -> Array:
        """Widen a kernel to any floor that binds, and uncouple the outputs that have masses."""
        block = np.ix_(self.training.strict_floor, self.training.strict_floor)
        variances, axes = np.linalg.eigh(covariance[block])
        allowed = covariance.copy()
        allowed[block] = axes * np.maximum(variances, self.training.floor**2) @ axes.T
        smooth = [not support.has_masses for support in self.training.supports]
        return allowed * (np.outer(smooth, smooth) | np.eye(len(smooth), dtype=bool))

    def _tune(self, targets: Array, W: Array, grid: Grid) -> Tuning:
        folds = self.training.folds_of(self.features, targets)
        near = Tuning(0.3, 0.25 * float(targets.std(axis=0).mean()), 0.1)
        return tune(folds, [W] * len(folds), grid, near=near if self._networks else None).tuning


def _kernel_estimate(centres: Array, covariance: Array, n_inputs: int) -> KernelDensity:
    """For one output, centres that lie much closer than the kernel's width are joined."""
    if len(covariance) > 1:
        return unconditional(centres[:CENTRES], covariance, n_inputs)
    bins = np.round(2 * centres[:, 0] / np.sqrt(covariance[0, 0]))
    _, index, counts = np.unique(bins, return_inverse=True, return_counts=True)
    means = np.bincount(index, centres[:, 0]) / counts
    return replace(
        unconditional(means[:, None], covariance, n_inputs), log_coefficients=np.log(counts)
    )


def _second_moment(values: Array) -> Array:
    """Return the second moment about 0, drawn towards its diagonal so that it is invertible."""
    moment = values.T @ values / len(values)
    shrinkage = min(1.0, 10 * (len(moment) / len(values)) ** 3) + 1e-6
    return (1 - shrinkage) * moment + np.diag(shrinkage * np.diag(moment) + 1e-12)
