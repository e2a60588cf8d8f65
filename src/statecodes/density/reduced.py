"""Dimension reduction and conditional density estimation in one estimator."""

import warnings
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from itertools import product
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from statecodes.base import Progress, silent
from statecodes.checks import check_choice
from statecodes.density.average import (
    Candidate,
    Candidates,
    Encoder,
    FittedDensity,
    JointDensity,
    Member,
    average,
    is_text,
    labels,
    learn_encoder,
    text_warnings,
)
from statecodes.density.base import ConditionalDensity, DensityWarning, as_input_error
from statecodes.density.grassmann import orthonormal
from statecodes.density.kernels import Array, row_blocks
from statecodes.density.objectives import CRITERIA
from statecodes.density.outputs import Support, fit_dependence, support_kinds
from statecodes.density.preparation import (
    MAX_SELECTION_ROWS,
    Scaling,
    TrainingSet,
    copies,
    deal,
    distinct_rows,
    row_codes,
)
from statecodes.density.protocol import SplitFitter
from statecodes.density.reducers import SubspaceTransformer
from statecodes.density.settings import FOR_USERS, WIDTH_FLOOR
from statecodes.density.stored import FORMAT
from statecodes.density.subspace import (
    RANK_GRID,
    Reduction,
    Search,
    held_out_errors,
    reduce,
    starts_for,
)
from statecodes.density.threads import single_threaded
from statecodes.errors import InputError
from statecodes.notes import Note
from statecodes.seeds import RandomState, generator

_LEVELS_BESIDE_TREND = 2
_FEW_ROWS = 500  # beyond which kernels in a subspace add nothing to a trend and forests


class ReducedDensity(SubspaceTransformer, ConditionalDensity):
    """The distribution of y given x, with calibrated intervals and the directions that matter.

    It averages densities around a trend, forests, and on small tables kernels in a subspace [1]_.
    Several outputs each get such a density, and a copula joins them.

    Parameters
    ----------
    n_components : "auto", int or None
        With "auto", the subspace is only a summary of the model. With a number, the density
        depends on x through that many directions alone. None reduces nothing.
    reducer : "sce" or "smi"
        The criterion of the search for a subspace.
    support : str or list of str
        What y can be, for all outputs or for each: "auto" finds out, "real" turns that off, and
        "positive", "unit", "count", "integer" or bounds such as "0:100" state it.
    trend : bool
        False leaves only kernels in a subspace, which cover all outputs at once.
    min_width : float, list or None
        The narrowest kernel, in the units of y. A number makes the support real, and turns off the
        calibration. With None it is 3.2% of the range of y, but less around the trend.
    n_folds : int
        Folds of the cross-validation.
    preset : "default" or "published"
        "published" fits one LSCDE in one subspace, to at most 2,000 rows, with a real support.
    random_state : int, Generator or None
        Seeds the fit.

    Attributes
    ----------
    dimension_, components_, loadings_, shares_, dimension_losses_, stability_
        The subspace, as for `SCEReducer`.
    explained_ : float
        The share of the variance of `predict` that `transform` accounts for.
    encoded_names_ : list of str
        The columns of `loadings_`, once categories and gaps are encoded.
    weights_ : dict
        The share of each kind of density in the average.
    outliers_ : ndarray
        The rows that were left out, because an output there is wildly far from the others.
    warnings_ : list of str
        What `fit` warned of. Each entry has a `kind`.

    References
    ----------
    .. [1] Tangkaratt, Xie and Sugiyama, Neural Computation 27(1), 2015.

    Examples
    --------
    >>> x, noise = np.random.default_rng(0).normal(size=(2, 100, 1))
    >>> model = ReducedDensity(random_state=0).fit(x, np.ravel(3 * x + 0.6 * noise))
    >>> model.quantile([[1.0]], [0.05, 0.95]).round()
    array([[2., 4.]])
    """

    _format = ("ReducedDensity", FORMAT)

    def __init__(
        self,
        n_components: int | str | None = "auto",
        *,
        reducer: str = "sce",
        support: str | Sequence[str] = "auto",
        trend: bool = True,
        min_width: ArrayLike | None = None,
        n_folds: int = 5,
        preset: str = "default",
        random_state: RandomState = None,
    ) -> None:
        self.n_components = n_components
        self.reducer = reducer
        self.support = support
        self.trend = trend
        self.min_width = min_width
        self.n_folds = n_folds
        self.preset = preset
        self.random_state = random_state

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    @single_threaded
    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        *,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
        times: ArrayLike | None = None,
        progress: Progress | None = None,
    ) -> Self:
        """Learn the density. X may have gaps, and if it is a data frame, columns of text.

        A row counts in proportion to its `sample_weight`, and copies count as one row of their
        weight. Rows of one of `groups` are held out together, so the intervals suit new groups.
        Otherwise, with `times`, later rows are held out from earlier ones, so they suit forecasts.
        """
        check_choice("reducer", self.reducer, CRITERIA)
        check_choice("trend", self.trend, (True, False))
        check_choice("preset", self.preset, ("default", "published"))
        text = _text_columns(X, None)
        X, Y = self._training_rows(_numbers(X, text), y, ensure_all_finite="allow-nan")
        kinds = self._kinds(Y.shape[1])
        groups, times = row_codes("groups", groups, len(X)), row_codes("times", times, len(X))
        names = list(getattr(self, "feature_names_in_", [f"x{k}" for k in range(X.shape[1])]))
        values = [text.get(k, column) for k, column in enumerate(X.T)]
        rng, report = generator(self.random_state), progress or silent
        if self.preset == "published":
            if any(given is not None for given in (groups, times, sample_weight)):
                raise InputError("The published preset takes no groups, times or weights.")
            # The encoder draws from a stream of its own, so the preset's stays as it is.
            folds = deal(len(X), self.n_folds, np.random.default_rng(0), copies(values, Y))
            rows, notes, self.outliers_ = folds.order, list[Note](), np.empty(0, int)
        else:
            rows, weights, self.outliers_, notes = distinct_rows(
                values, Y, sample_weight, groups, self._output_names
            )
            groups, times = (None if each is None else each[rows] for each in (groups, times))
            folds = deal(len(rows), self.n_folds, rng, groups, times, weights)
            rows = rows[folds.order]
        self._encoder: Encoder | None
        self._encoder, X = learn_encoder(names, [column[rows] for column in values], Y[rows], folds)
        self.encoded_names_, dimensions = self._encoder.features, self._dimensions(X.shape[1])
        if self.preset == "published":
            report("Directions", 0, 1)
            floor = self._fit_published(X[rows.argsort()], Y, dimensions, rng)
            report("Directions", 1, 1)
        else:
            pairs = list(zip(self._output_names, kinds, strict=True))
            training = TrainingSet(X, Y[rows], folds, rng, self._min_width(Y), kinds=pairs)
            notes += self._fit_default(training, self._encoder, dimensions, report)
            floor, drawn = training.floor, folds.drawn()[:5000]
            if isinstance(self.model_, JointDensity):
                self.model_ = self.model_.matched(X[drawn], Y[rows[drawn]], rng)
        self.explained_ = self._explained(X[:500], folds.of_row[:500])
        on_floor = any(
            each.weight_at_width(floor) > 0.5 and not any(s.has_masses for s in each.supports)
            for each in self.model_.marginals
        )
        self._warn_of(Y[rows], on_floor, *notes, *text_warnings(self._encoder, len(X)))
        return self

    def is_remote(self, X: ArrayLike) -> np.ndarray:
        """Mark the rows that lie away from the training rows. Their densities are widened."""
        X = self._filled(self._inputs(X))
        remote = np.zeros(len(X), bool)
        for each, rows in product(self.model_.marginals, row_blocks(len(X), 1000)):
            remote[rows] |= each.remoteness(each.features(X[rows]))[1] if each.remoteness else False
        return remote

    @property
    def support_(self) -> list[Support]:
        """What each output was taken to be. Print an entry to read it."""
        return list(self.model_.supports) or [Support()] * len(self._output_names)

    def _kinds(self, n_outputs: int) -> list[str]:
        kinds = support_kinds(self.support, n_outputs)
        if self.min_width is None and self.preset == "default":
            return kinds
        if set(kinds) - {"auto", "real"}:
            raise InputError("A support cannot be stated with min_width or the published preset.")
        return ["real"] * n_outputs

    def _fit_default(
        self, training: TrainingSet, encoder: Encoder, dimensions: Sequence[int], report: Progress
    ) -> list[Note]:
        (n_rows, n_outputs), rng, search = training.Y.shape, training.rng, None
        if not self.trend or n_rows <= _FEW_ROWS or self.n_components not in ("auto", None):
            search = Search(self.reducer, RANK_GRID, starts_for(dimensions, 1), 20, "lbfgs", rng)
        found = reduce(training, dimensions, search, report, encoder.categories)
        self.dimension_losses_, self.stability_ = found.dimension_losses, found.stability
        self._set_subspace(training.inputs, found.W, training.X, training.middle)
        # The slides' kernels, and a floor on their width, are of all outputs at once.
        apart = n_outputs > 1 and self.trend and self.min_width is None
        view = np.eye(training.X.shape[1]) if self.n_components == "auto" else found.W
        fits, notes = list[tuple](), []
        shared = cache(Candidates(training).forest_of_tied_outputs) if apart else None
        for own in map(training.only, range(n_outputs)) if apart else [training]:
            report("Densities", len(fits), n_outputs)
            source = Candidates(own, shared)
            fits.append(average(source, self._candidates(source, found, view, bool(search))))
            notes += source.notes
        models, shares, levels = zip(*fits, strict=True)
        self.model_, self.baseline_, ends = models[0], training.baseline(), np.dstack(levels)
        if apart:
            rows = slice(ends.shape[1])
            X, Y, folds = training.X[rows], training.middle[rows], training.folds[rows]
            self.model_ = JointDensity(models, fit_dependence(X, Y, view, ends, folds, rng))
        self.weights_ = pd.DataFrame(shares).fillna(0).mean().to_dict()
        report("Densities", n_outputs, n_outputs)
        return list(dict.fromkeys(notes))

    def _candidates(
        self, source: Candidates, found: Reduction, view: Array, with_kernels: bool
    ) -> list[Candidate]:
        automatic, best = self.n_components == "auto", found.subspaces[0]
        if self.trend:
            source.add_trend([view] * len(best) if automatic else best, view)
        levels = found.subspaces[: _LEVELS_BESIDE_TREND * with_kernels if self.trend else None]
        kernels = [source.in_subspace(level, None if automatic else view) for level in levels]
        return [*kernels, *source.others()]

    def _explained(self, X: Array, of_row: np.ndarray) -> float:
        means = np.vstack(
            [self.model_.given(X[rows]).mean() for rows in row_blocks(len(X), 20_000)]
        )
        means, subspaces = (
            Scaling.learn(means, "standard")(means),
            [self.loadings_] * (of_row.max() + 1),
        )
        return max(0.0, 1 - held_out_errors(self._standardise(X), means, of_row, subspaces).mean())

    def _fit_published(
        self, X: Array, Y: Array, dimensions: Sequence[int], rng: np.random.Generator
    ) -> float:
        if self.min_width is not None:
            raise InputError("The published preset has its own floor, so min_width must be None.")
        if len(X) > MAX_SELECTION_ROWS / 2:
            raise InputError(
                f"The published preset takes at most {MAX_SELECTION_ROWS // 2} rows; got {len(X)}."
            )
        inputs, outputs = Scaling.learn(X, "range"), Scaling.learn(Y, "range")
        order, seed = rng.permutation(len(X)), int(rng.integers(2**32))
        settings = replace(FOR_USERS, n_folds=self.n_folds)
        fitter = SplitFitter(inputs(X[order]), outputs(Y[order]), seed, settings)
        fit = fitter.reduce(self.reducer, dimensions, ["lscde"])["lscde"]
        self.model_ = FittedDensity(inputs, outputs, [Member([fit.density])])
        self.baseline_ = FittedDensity(inputs, outputs, [Member([fitter.ignoring_inputs()])])
        self.weights_ = {f"dimension {len(fit.W)}": 1.0}
        volume = float(outputs.scale.prod())
        self.dimension_losses_ = {d: loss / volume for d, loss in fit.dimension_losses.items()}
        standardise = Scaling.learn(X, "standard")
        W = orthonormal(fit.W * standardise.scale / inputs.scale)
        self._set_subspace(standardise, W, standardise(X), Y)
        return WIDTH_FLOOR

    def _inputs(self, X: ArrayLike) -> Array:
        check_is_fitted(self)
        if self._encoder is None:
            return super()._inputs(X)
        columns = self._encoder.columns
        places = [k for k, column in enumerate(columns) if column.levels is not None]
        if places and not isinstance(X, pd.DataFrame):
            raise InputError("The model has inputs that are categories, so X must be a data frame.")
        text = _text_columns(X, places)
        checks = {"reset": False, "order": "C", "ensure_all_finite": "allow-nan"}
        numbers = as_input_error(validate_data, self, _numbers(X, text), **checks)
        for place, values in text.items():
            if new := set(values) - {"", *(columns[place].levels or ())}:
                message = (
                    f"The input {columns[place].name!r} has {len(new)} new categories, such as "
                    f"{min(new)!r}. They count as missing."
                )
                warnings.warn(Note("new_categories", message), DensityWarning, stacklevel=4)
        return self._encoder.encode([text.get(k, column) for k, column in enumerate(numbers.T)])

    def _completed(self, X: Array) -> Array:
        return self._encoder.completions(X) if self._encoder and np.isnan(X).any() else X

    def _filled(self, X: Array) -> Array:
        versions = self._completed(X)
        return np.where(np.isnan(X), versions.mean(axis=0), X)


def _text_columns(X: Any, places: Sequence[int] | None) -> dict[int, np.ndarray]:
    """Return the labels in the columns at `places`, or else in those that hold categories."""
    if not isinstance(X, pd.DataFrame):
        return {}
    if places is None:
        places = [k for k in range(X.shape[1]) if is_text(X.iloc[:, k])]
    return {k: labels(X.iloc[:, k]) for k in places if k < X.shape[1]}


def _numbers(X: Any, text: dict[int, np.ndarray]) -> Any:
    """Put zeros in place of the categories, so that scikit-learn can check the rest."""
    if not isinstance(X, pd.DataFrame):
        return X
    X = X.copy(deep=False)
    for place, dtype in enumerate(X.dtypes):
        if place in text:
            X.isetitem(place, 0.0)
        elif dtype.kind == "O":
            X.isetitem(
                place, np.where(X.iloc[:, place].isna(), np.nan, X.iloc[:, place].astype(object))
            )
    return X
