"""What the scikit-learn estimators share: checks of the input, and the methods of a density."""

import warnings
from collections.abc import Callable, Mapping
from operator import methodcaller
from typing import Any, Self

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils import RegressorTags, Tags, check_array
from sklearn.utils.validation import check_is_fitted, validate_data

from statecodes.base import Arrays, Estimator, Packed, Progress, silent
from statecodes.checks import check_count
from statecodes.density import stored
from statecodes.density.average import N_DONORS, FittedDensity, JointDensity, with_surprise
from statecodes.density.kernels import Array, row_blocks
from statecodes.density.mixture import Mixture
from statecodes.density.outputs import Support, Warped
from statecodes.density.preparation import Folds, copies, deal, discreteness, is_constant, row_codes
from statecodes.density.threads import single_threaded
from statecodes.errors import InputError
from statecodes.notes import Note
from statecodes.seeds import RandomState, generator

MIN_ROWS = 10
MAX_OUTPUTS = 100

_WIDTH_ON_FLOOR = Note(
    "width_on_floor",
    "The output's kernel width sits on its floor, so the true density may be sharper than this "
    "one. Compare losses only at the same floor (min_width).",
)


class DensityWarning(UserWarning):
    """The fit succeeded, but its density should be read with care."""


def as_input_error(check: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
    try:
        return check(*arguments, dtype=np.float64, **options)
    except ValueError as error:
        raise InputError(str(error)) from None


class Supervised(Estimator, BaseEstimator):
    n_folds: int
    random_state: RandomState

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = tags.target_tags.multi_output = True
        return tags

    def to_arrays(self) -> Packed:
        """Return what `save` stores, as plain arrays and JSON metadata."""
        self._check_fitted()
        return stored.pack(stored.state_of(self, stored.LAYOUTS[self._format[0]]))

    @classmethod
    def from_arrays(cls, arrays: Arrays, metadata: Mapping[str, Any]) -> Self:
        """Return what `to_arrays` described."""
        return stored.restore(cls, stored.LAYOUTS[cls._format[0]], stored.unpack(arrays, metadata))

    @single_threaded
    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        *,
        groups: ArrayLike | None = None,
        times: ArrayLike | None = None,
        progress: Progress | None = None,
    ) -> Self:
        """Learn. Copies of a row, and rows of one of `groups` or span of `times`, share a fold."""
        X, Y = self._training_rows(X, y)
        groups, times = row_codes("groups", groups, len(X)), row_codes("times", times, len(X))
        if groups is None and times is None:
            groups = copies(list(X.T), Y)
        folds = deal(len(X), self.n_folds, rng := generator(self.random_state), groups, times)
        self._fit(X[folds.order], Y[folds.order], folds, rng, progress or silent)
        return self

    def _fit(self, X: Array, Y: Array, folds: Folds, rng: Generator, report: Progress) -> None:
        raise NotImplementedError

    def _training_rows(self, X: ArrayLike, y: ArrayLike, **checks: Any) -> tuple[Array, Array]:
        check_count("n_folds", self.n_folds, 2)
        names = [str(name) for name in getattr(y, "columns", [getattr(y, "name", None) or "y"])]
        X, y = as_input_error(
            validate_data,
            self,
            X,
            y,
            multi_output=True,
            ensure_min_samples=MIN_ROWS,
            order="C",
            **checks,
        )
        y = as_input_error(check_array, y, ensure_2d=False, input_name="y", order="C")
        Y = y.reshape(len(y), -1)
        if Y.shape[1] > MAX_OUTPUTS:
            raise InputError(f"y has {Y.shape[1]} columns, and the limit is {MAX_OUTPUTS}.")
        if (abs(X) > 1e100).any() or (abs(Y) > 1e100).any():
            raise InputError("X or y holds values beyond 1e100. Is one a code for 'missing'?")
        if len(names) != Y.shape[1]:
            names = [f"y[:, {column}]" for column in range(Y.shape[1])]
        for name, constant in zip(names, is_constant(Y), strict=True):
            if constant:
                raise InputError(f"The output {name!r} is constant, so it has no density.")
        known = np.nan_to_num(X)
        ranges = np.ptp(np.hstack([known[:, ~is_constant(known)], Y]), axis=0)
        if ranges.min() < 1e-100 or abs(np.log10(ranges[-Y.shape[1] :]).sum()) > 150:
            raise InputError("The units of X or y would overflow the density. Rescale them.")
        self._output_names, self._flat = names, y.ndim == 1
        return X, Y

    def _inputs(self, X: ArrayLike) -> Array:
        check_is_fitted(self)
        return as_input_error(validate_data, self, X, reset=False, order="C")


class ConditionalDensity(Supervised):
    """The methods of a fitted p(y|x). All take and return the user's own units."""

    model_: FittedDensity | JointDensity
    baseline_: FittedDensity
    min_width: ArrayLike | None

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        # `score` is a log-density, so scikit-learn's bar for R² does not apply.
        tags.estimator_type, tags.regressor_tags = "regressor", RegressorTags(poor_score=True)
        return tags

    def density(self, X: ArrayLike) -> Mixture | Warped:
        """Return each row's Gaussian mixture, or with a support, that mixture warped."""
        X = self._inputs(X)
        return self.model_.given(self._completed(X))

    def log_pdf(self, X: ArrayLike, y: ArrayLike) -> Array:
        """Return ln p(y|x) for each row, where p is the probability if y is on a point mass.

        It is finite however far a row is from the data, unless a stated support rules it out.
        """
        log_pdf = self._by_block("log_pdf", X, y)
        Y = self._outputs(y, len(log_pdf))
        for name, support, values in zip(
            self._output_names, self.model_.supports, Y.T, strict=False
        ):
            if not support.stated and (count := np.sum(~support.holds(values))):
                message = (
                    f"The output {name!r} was taken to be {support}, and {count} row(s) here are "
                    "not. If such values can occur, state the support."
                )
                warnings.warn(Note("outside_support", message), DensityWarning, stacklevel=2)
        return with_surprise(self.model_, log_pdf, Y)

    def pdf(self, X: ArrayLike, y: ArrayLike) -> Array:
        """Return p(y|x) for each row: the exponential of `log_pdf`."""
        return np.exp(self.log_pdf(X, y))

    def cdf(self, X: ArrayLike, y: ArrayLike) -> Array:
        """Return each output's own distribution function at y."""
        return self._like_y(self._by_block("cdf", X, y))

    def predict(self, X: ArrayLike) -> Array:
        """Return the mean of y given each row."""
        return self._like_y(self._by_block("mean", X))

    def covariance(self, X: ArrayLike) -> Array:
        """Return the covariance of y given each row, as rows × outputs × outputs."""
        return self._by_block("covariance", X)

    def std(self, X: ArrayLike) -> Array:
        """Return each output's standard deviation given each row."""

        def variances(law: Mixture | Warped) -> Array:
            outputs = range(len(self._output_names))
            return np.hstack([law.marginal(k).covariance()[:, 0] for k in outputs])

        return self._like_y(np.sqrt(self._by_block(variances, X)))

    def quantile(self, X: ArrayLike, levels: ArrayLike) -> Array:
        """Return each output's quantiles, as rows × levels (× outputs, if y had columns)."""
        levels = np.asarray(levels, dtype=float)
        if levels.ndim > 1 or not np.all((levels > 0) & (levels < 1)):
            raise InputError(f"Levels must lie strictly between 0 and 1; got {levels.tolist()}.")
        result = self._by_block(methodcaller("quantile", np.atleast_1d(levels)), X)
        return self._like_y(result if levels.ndim else result[:, 0])

    def sample(
        self, X: ArrayLike, n_samples: int | None = None, random_state: RandomState = None
    ) -> Array:
        """Return a draw for each row, or with `n_samples`, rows × samples (× outputs).

        Each call draws afresh unless it is given a `random_state`.
        """
        if n_samples is not None:
            check_count("n_samples", n_samples, 1)
        rng = generator(random_state)
        result = self._by_block(methodcaller("sample", n_samples or 1, rng), X)
        return self._like_y(result if n_samples else result[:, 0])

    def squared_loss(self, X: ArrayLike, y: ArrayLike) -> float:
        """Return the mean of ½ ∫ p(y' | x)² dy' - p(y | x). Lower is better."""
        return float(self._by_block("squared_loss", X, y).mean())

    def baseline_loss(self, X: ArrayLike, y: ArrayLike) -> float:
        """Return the squared loss of the kernel density estimate that ignores x."""
        return float(self._by_block("squared_loss", X, y, baseline=True).mean())

    def score(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """Return the mean log-density. Higher is better."""
        weights = None if sample_weight is None else np.asarray(sample_weight, float)
        return float(np.average(self.log_pdf(X, y), weights=weights))

    def _completed(self, X: Array) -> Array:
        """Return X, or if it has gaps, several versions of it with the gaps filled."""
        return X

    def _by_block(
        self,
        method: str | Callable[..., Array],
        X: ArrayLike,
        *y: ArrayLike,
        baseline: bool = False,
    ) -> Array:
        X = self._inputs(X)
        model = self.baseline_ if baseline else self.model_
        outputs = [self._outputs(values, len(X)) for values in y]
        has_gap, results = np.isnan(X).any(axis=1), []
        # Beside its kernels, a row may need slices and draws of each output.
        size = model.n_centres + 500 * len(self._output_names) * bool(model.supports)
        kinds = np.flatnonzero(~has_gap), np.flatnonzero(has_gap)
        for rows, n_versions in zip(kinds, (1, N_DONORS), strict=True):
            for block in row_blocks(len(rows), size * n_versions):
                arguments = (Y[rows[block]] for Y in outputs)
                call = methodcaller(method, *arguments) if isinstance(method, str) else method
                results.append(call(model.given(self._completed(X[rows[block]]))))
        return np.concatenate(results)[np.argsort(np.concatenate(kinds))]

    def _outputs(self, y: Any, n_rows: int) -> Array:
        names = [str(name) for name in getattr(y, "columns", [])]
        if names != self._output_names and sorted(names) == sorted(self._output_names):
            y = y[[y.columns[names.index(name)] for name in self._output_names]]
        y = as_input_error(check_array, y, ensure_2d=False, input_name="y")
        Y, expected = y.reshape(len(y), -1), (n_rows, len(self._output_names))
        if Y.shape != expected:
            raise InputError(f"y has shape {y.shape}, where {expected} is needed.")
        return Y

    def _like_y(self, values: Array) -> Array:
        return values[..., 0] if self._flat else values

    def _min_width(self, Y: Array) -> Array | None:
        if self.min_width is None:
            return None
        widths = positive_numbers("min_width", self.min_width)
        if len(widths) not in (1, Y.shape[1]):
            raise InputError(f"min_width has {len(widths)} values for {Y.shape[1]} outputs.")
        if np.any(widths < 1e-6 * np.ptp(Y, axis=0)):
            raise InputError("min_width must be at least a millionth of the output's range.")
        return np.broadcast_to(widths, Y.shape[1]).copy()

    def _warn_of(self, Y: Array, width_on_floor: bool, *others: Note) -> None:
        supports = self.model_.supports or [Support()] * Y.shape[1]
        self.warnings_ = [*others] + [
            Note(
                "discrete_output",
                f"The output {name!r} is discrete: it {cause}. The height of its density, and so "
                "its loss, depends on the smallest kernel width.",
            )
            for name, y, support in zip(self._output_names, Y.T, supports, strict=True)
            if not support.whole and (cause := discreteness(y[~np.isin(y, support.atoms)]))
        ]
        if width_on_floor:
            self.warnings_.append(_WIDTH_ON_FLOOR)
        self._warn(DensityWarning, stacklevel=4)


def positive_numbers(name: str, values: Any) -> Array:
    try:
        numbers = np.atleast_1d(np.asarray(values, dtype=float))
    except (TypeError, ValueError):
        numbers = np.empty(0)
    if numbers.ndim > 1 or not len(numbers) or not np.all((numbers > 0) & np.isfinite(numbers)):
        raise InputError(f"{name} must be a positive number or a list of them; got {values!r}.")
    return numbers
