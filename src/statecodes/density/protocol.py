"""The published experiments: one run of Tables 11.1 and 11.2, and of Figures 11.1 and 11.2."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from statecodes.checks import check_choice
from statecodes.density.ekde import NeighbourDensity, NeighbourTuner, width_ignoring_inputs
from statecodes.density.grassmann import orthonormal, subspace_error
from statecodes.density.kernels import Array
from statecodes.density.lscde import Grid, KernelDensity, fit_lscde, tune, unconditional
from statecodes.density.mixture import Mixture
from statecodes.density.objectives import CRITERIA, Sample, Tuning, split_folds
from statecodes.density.preparation import Scaling
from statecodes.density.scoring import density_errors, unnormalised
from statecodes.density.settings import Protocol
from statecodes.density.subspace import Search, dimension_ladder, has_stalled, starts_for
from statecodes.density.threads import single_threaded
from statecodes.errors import InputError
from statecodes.seeds import derive_seed

# For each estimator: how to tune it in the folds' subspaces, and how to fit it with that choice.
ESTIMATORS: dict[str, tuple[Callable[..., Any], Callable[..., Any]]] = {
    "lscde": (
        lambda on, subspaces, near: tune(on.folds, subspaces, on.grid, near=near),
        lambda on, W, choice: fit_lscde(on.X, on.Y, W, choice.tuning, on.settings.n_centres),
    ),
    "ekde": (
        lambda on, subspaces, _: on.neighbour_tuner.tune(subspaces, on.radii),
        lambda on, W, choice: NeighbourDensity(on.X, on.Y, W, choice.radius, choice.width),
    ),
}


class Split(NamedTuple):
    X_train: Array
    Y_train: Array
    X_test: Array
    Y_test: Array


def draw_split(X: Array, Y: Array, n_train: int, seed: int, settings: Protocol) -> Split:
    """Scale over the whole data set, as the published protocol does, and split at random."""
    if not 4 <= n_train < len(X):
        raise InputError(
            f"n_train must be from 4 to {len(X) - 1}, to leave rows to test; got {n_train}."
        )
    X, Y = (Scaling.learn(values, settings.scaling)(values) for values in (X, Y))
    order = np.random.default_rng(derive_seed(seed, "split")).permutation(len(X))
    train, test = order[:n_train], order[n_train : n_train + settings.max_test_rows]
    return Split(X[train], Y[train], X[test], Y[test])


class Fit(NamedTuple):
    W: Array
    density: KernelDensity | NeighbourDensity
    dimension_losses: dict[int, float]


class SplitFitter:
    """Fits reducers and estimators to the same shuffled, scaled rows and the same folds."""

    def __init__(self, X: Array, Y: Array, seed: int, settings: Protocol) -> None:
        self.X, self.Y, self.seed, self.settings = X, Y, seed, settings
        self.n_search_centres = min(settings.n_search_centres, settings.n_centres)
        self.folds = split_folds(
            X, Y, settings.n_folds, self.n_search_centres, settings.normaliser_floor
        )
        widths = settings.widths
        self.grid = Grid(widths, settings.ridges, widths if settings.separate_widths else None)
        self.radii = np.geomspace(widths[0], widths[-1], 2 * len(widths) - 1).tolist()

    def reduce(
        self, criterion: str, dimensions: Sequence[int], estimators: Iterable[str] = ESTIMATORS
    ) -> dict[str, Fit]:
        """Return each estimator's fit in the dimension where its held-out loss is least."""
        settings = self.settings
        rng = np.random.default_rng(derive_seed(self.seed, "starts", criterion))
        search = Search(
            criterion,
            self.grid,
            starts_for(dimensions, settings.n_starts),
            settings.max_iterations,
            settings.optimiser,
            rng,
        )
        levels = {}
        tuned: dict[str, dict[int, Any]] = {estimator: {} for estimator in estimators}
        for level in search.climb(self.folds, dimensions):
            levels[level.dimension] = level
            for estimator, choices in tuned.items():
                choices[level.dimension] = (
                    level.choice
                    if (estimator, criterion) == ("lscde", "sce")
                    else self._tune(estimator, level.subspaces, level.choice.tuning)
                )
            histories = [[choice.loss for choice in choices.values()] for choices in tuned.values()]
            if settings.patience and all(has_stalled(h, settings.patience) for h in histories):
                break

        sample = Sample(self.X, self.Y, self.n_search_centres)
        concluded: dict[int, Array] = {}
        fits = {}
        for estimator, choices in tuned.items():
            losses = {dimension: choice.loss for dimension, choice in choices.items()}
            best = min(losses, key=losses.__getitem__)
            if best not in concluded:
                concluded[best] = search.conclude(sample, levels[best]).W
            W = concluded[best]
            fits[estimator] = Fit(W, self._fit(estimator, W, choices[best]), losses)
        return fits

    def in_subspace(self, W: Array, estimators: Iterable[str] = ESTIMATORS) -> dict[str, Fit]:
        """Return each estimator's fit in a subspace that is given."""
        fits = {}
        for estimator in estimators:
            choice = self._tune(estimator, [W] * len(self.folds))
            fits[estimator] = Fit(W, self._fit(estimator, W, choice), {len(W): choice.loss})
        return fits

    def ignoring_inputs(self) -> KernelDensity:
        width = width_ignoring_inputs(self.Y, self.settings.widths, self.settings.n_folds)
        return unconditional(self.Y, width**2 * np.eye(self.Y.shape[1]), self.X.shape[1])

    @cached_property
    def neighbour_tuner(self) -> NeighbourTuner:
        needs_neighbours = self.settings.empty_neighbourhood == "ineligible"
        return NeighbourTuner(self.folds, self.settings.widths, needs_neighbours)

    def _tune(self, estimator: str, subspaces: Sequence[Array], near: Tuning | None = None) -> Any:
        check_choice("The estimator", estimator, ESTIMATORS)
        return ESTIMATORS[estimator][0](self, subspaces, near)

    def _fit(self, estimator: str, W: Array, choice: Any) -> KernelDensity | NeighbourDensity:
        return ESTIMATORS[estimator][1](self, W, choice)


@single_threaded
def benchmark_run(
    X: Array, Y: Array, n_train: int, seed: int, settings: Protocol
) -> list[dict[str, Any]]:
    """Return one run of Tables 11.1 and 11.2: each method's test error and dimension.

    Parameters
    ----------
    X, Y
        The whole data set.
    n_train
        The number of rows to train on. The test rows come from the others.
    seed
        Draws the split, the folds and the starts.
    settings
        A `statecodes.density.settings.Protocol`, whose defaults are the workflow's.

    References
    ----------
    Tangkaratt, Xie and Sugiyama, Neural Computation 27(1), 2015, as presented in Y. Xu's 2022
    slides, "Dimensionality Reduction for Transition Model Estimation".

    Examples
    --------
    >>> X = np.random.default_rng(0).random((100, 2))
    >>> rows = benchmark_run(X, X[:, :1], 50, 0, Protocol())
    >>> rows[0]["reducer"], rows[0]["estimator"], rows[0]["dimension"]
    ('sce', 'lscde', 1)
    """
    split = draw_split(X, Y, n_train, seed, settings)
    fitter = SplitFitter(split.X_train, split.Y_train, seed, settings)
    largest = min(X.shape[1], settings.max_dimension or X.shape[1])
    dimensions = dimension_ladder(largest) if settings.patience else range(1, largest + 1)
    fits = {criterion: fitter.reduce(criterion, dimensions) for criterion in CRITERIA}
    fits["none"] = fitter.in_subspace(np.eye(X.shape[1]))
    rows = [
        _row(reducer, estimator, fit.density, split, settings, dimension=len(fit.W))
        for reducer, by_estimator in fits.items()
        for estimator, fit in by_estimator.items()
    ]
    return [*rows, _row("ignore_x", "kde", fitter.ignoring_inputs(), split, settings, dimension=0)]


@single_threaded
def artificial_run(
    X: Array, Y: Array, true_basis: Array, n_train: int, seed: int, settings: Protocol
) -> list[dict[str, Any]]:
    """Return one run of Figure 11.2. The reducers are told the true dimension.

    The subspace error is measured in the units of X, and is None where nothing is reduced.
    """
    split = draw_split(X, Y, n_train, seed, settings)
    fitter = SplitFitter(split.X_train, split.Y_train, seed, settings)
    scale = Scaling.learn(X, settings.scaling).scale
    fits = {criterion: fitter.reduce(criterion, [len(true_basis)]) for criterion in CRITERIA}
    fits["none"] = fitter.in_subspace(np.eye(X.shape[1]))
    fits["true"] = fitter.in_subspace(orthonormal(true_basis * scale))
    rows = []
    for reducer, by_estimator in fits.items():
        for estimator, fit in by_estimator.items():
            basis = orthonormal(fit.W / scale)
            error = None if reducer == "none" else subspace_error(basis, true_basis)
            rows.append(
                _row(reducer, estimator, fit.density, split, settings, subspace_error=error)
            )
    return rows


@single_threaded
def illustration(
    X: Array, Y: Array, seed: int, settings: Protocol, n_grid: int = 80
) -> dict[str, Array]:
    """Return Figure 11.1: p(y|x) along the first input, by plain LSCDE and after SCE.

    The other inputs stay at their means. Densities are indexed [x, y], in the data's units.
    """
    inputs, outputs = Scaling.learn(X, settings.scaling), Scaling.learn(Y, settings.scaling)
    order = np.random.default_rng(derive_seed(seed, "split")).permutation(len(X))
    fitter = SplitFitter(inputs(X[order]), outputs(Y[order]), seed, settings)
    fits = {
        "none": fitter.in_subspace(np.eye(X.shape[1]), ["lscde"])["lscde"],
        "sce": fitter.reduce("sce", [1], ["lscde"])["lscde"],
    }
    margin = 0.1 * np.ptp(Y)
    result = {
        "x": X[:, 0],
        "y": Y[:, 0],
        "x_grid": np.linspace(X[:, 0].min(), X[:, 0].max(), n_grid),
        "y_grid": np.linspace(Y.min() - margin, Y.max() + margin, n_grid),
        "direction": orthonormal(fits["sce"].W / inputs.scale)[0],
    }
    queries = np.tile(X.mean(axis=0), (n_grid, 1))
    queries[:, 0] = result["x_grid"]
    for name, fit in fits.items():
        mixture = Mixture([fit.density.given(inputs(queries))])
        result[name] = mixture.rescaled(outputs.offset, outputs.scale).pdf_grid(result["y_grid"])
        weights, normalisers = unnormalised(fit.density, inputs(queries), settings.normaliser_floor)
        result[name] *= (weights.sum(axis=1) / normalisers)[:, None]
    return result


def _row(
    reducer: str,
    estimator: str,
    density: KernelDensity | NeighbourDensity,
    split: Split,
    settings: Protocol,
    **more: Any,
) -> dict[str, Any]:
    errors = density_errors(density, split.X_test, split.Y_test, settings.normaliser_floor)
    return {"reducer": reducer, "estimator": estimator, "error": float(errors.mean()), **more}
