"""`Controller`: from a log of sensors to a policy."""

from __future__ import annotations

import warnings
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from numbers import Real
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike

from statecodes.base import Arrays, Estimator, Packed, Progress, plain_parameters, silent
from statecodes.control.abstraction import Abstraction, to_space
from statecodes.control.actions import action_labels
from statecodes.control.cells import Cells
from statecodes.control.log import array_steps, as_matrix, check_log
from statecodes.control.lookahead import Lookahead
from statecodes.control.warning_rules import ControlWarning
from statecodes.density.threads import single_threaded
from statecodes.errors import InputError, suggestion
from statecodes.logs.steps import Steps
from statecodes.notes import Note, kinds_of, with_kinds
from statecodes.seeds import RandomState, generator
from statecodes.spaces.space import Space

if TYPE_CHECKING:
    from matplotlib.axes import Axes

KIND = "controller"
_PROBLEM = ("moves", "rewards", "endings", "targets", "weights")
_FOR_ACTING = ("W", "origin", "choices", "centres", "action_values", "radius")
_ARRAYS = (*_FOR_ACTING, *_PROBLEM, "regions", "bottlenecks")


class Controller(Estimator):
    """A policy learnt from logged steps, on the few coordinates that matter.

    Parameters
    ----------
    discount
        Of each step's reward, above 0 and below 1.
    reduce
        Whether to search for the coordinates. False takes the observations for the state.
    random_state
        Seeds the fit.

    Attributes
    ----------
    dimension_
        The number of coordinates.
    report_
        A dictionary, fit for JSON: the columns kept, the held-out prediction, the coverage, the
        estimated return, the `notes` on what was assumed, and the `warnings`.
    centres_, values_, regions_
        For each cell: its coordinates, its expected discounted return, and its region.
    bottlenecks_
        The cells through which one region is left for another, the busiest first.
    space_
        The decision problem between the cells, for `GeCRP`, `Planner` and `solve`. One of its moves
        lasts `report_["hold"]` steps.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> x, push = rng.uniform(-1, 1, (2000, 3)), rng.choice([-0.1, 0.1], 2000)
    >>> after = np.column_stack([x[:, 0] + push, rng.uniform(-1, 1, (2000, 2))]).clip(-1, 1)
    >>> controller = Controller().fit(x, push, -(x[:, 0] ** 2), after)
    >>> controller.dimension_, controller.act([[0.7, 0, 0], [-0.4, 0, 0]]).tolist()
    (1, [-0.1, 0.1])
    """

    _format = (KIND, 1)

    def __init__(
        self, *, discount: float = 0.99, reduce: bool = True, random_state: RandomState = 0
    ) -> None:
        self.discount = discount
        self.reduce = reduce
        self.random_state = random_state

    @single_threaded
    def fit(
        self,
        observations: ArrayLike,
        actions: ArrayLike,
        rewards: ArrayLike | None = None,
        next_observations: ArrayLike | None = None,
        *,
        episodes: ArrayLike | None = None,
        terminated: ArrayLike | None = None,
        truncated: ArrayLike | None = None,
        progress: Progress | None = None,
    ) -> Self:
        """Learn from a step a row: what was observed, what was then done, and what that brought.

        `actions` are labels or numbers, in one column or several. `terminated` flags the steps that
        reach a true end, and `truncated` the time-outs. Without `rewards`, the task is to reach a
        terminated step. Without `next_observations`, they are each episode's next rows.
        Each of `warnings_` is also given as a `ControlWarning`.
        """
        check_discount(self.discount)
        names = _column_names(observations)
        if names and set(names) == set(_column_names(next_observations) or ()):
            next_observations = _by_name(next_observations, names)
        ends = episodes, terminated, truncated
        steps = array_steps(observations, actions, rewards, next_observations, *ends)
        self._learn(replace(steps, names=tuple(names or ())), progress)
        self._warn(ControlWarning, stacklevel=3)
        return self

    @single_threaded
    def _learn(self, steps: Steps, progress: Progress | None = None) -> None:
        from statecodes.control.learning import learn

        settings = float(self.discount), self.reduce, generator(self.random_state)
        names = list(steps.names) or None
        self._adopt(*learn(check_log(steps), names, *settings, progress or silent))

    def act(self, observations: ArrayLike) -> Any:
        """Return an action for each row, in the form that was logged; for one flat row, one action.

        A DataFrame's columns are found by name. An observation outside the log gives a warning.
        """
        points, is_single = self._points(observations)
        values, gaps = self._lookahead(points)
        if outside := np.count_nonzero(gaps > self._arrays["radius"]):
            count = f"{outside:,} of the observations lie" if outside > 1 else "An observation lies"
            message = f"{count} outside the log, where the action is a guess."
            warnings.warn(Note("outside_log", message), ControlWarning, stacklevel=2)
        chosen = self._arrays["choices"][values.argmax(axis=1)]
        return chosen[0] if is_single else chosen

    def transform(self, observations: ArrayLike) -> np.ndarray:
        """Return rows of coordinates, slowest first, in units of a usual step."""
        return self._points(observations)[0]

    def value(self, observations: ArrayLike) -> np.ndarray:
        """Return the discounted return that the cells' model expects from each row."""
        points = self.transform(observations)
        return self._lookahead(points)[0].max(axis=1)

    def locate(self, observations: ArrayLike) -> np.ndarray:
        """Return each row's cell, as an index into `centres_`, `values_` and `regions_`."""
        points = self.transform(observations)
        return self._lookahead.cells.locate(points)

    def outside(self, observations: ArrayLike) -> np.ndarray:
        """Return whether each row is far from everything in the log."""
        points = self.transform(observations)
        return self._lookahead.cells.tree.query(points)[0] > self._arrays["radius"]

    def plot(
        self,
        ax: Axes | Sequence[Axes] | str | Path | None = None,
        *,
        path: str | Path | None = None,
    ) -> Any:
        """Draw the regions and bottlenecks on `ax` or the current axes, and return the axes.

        Three axes get the columns' weights, the regions and the values. A file's name, in place
        of the axes or as `path`, saves those three as a picture.
        """
        from statecodes.plots.control import draw_controller, draw_panels

        self._check_fitted()
        if path is not None or isinstance(ax, str | PathLike):
            return draw_controller(self, path or str(ax))
        return draw_panels(ax, self)

    def to_arrays(self) -> Packed:
        """Return what `save` stores, as plain arrays and JSON metadata."""
        self._check_fitted()
        beside = plain_parameters(self, ["random_state"])
        beside |= {f"{key}_kinds": kinds_of(self.report_[key]) for key in ("notes", "warnings")}
        return {name: self._arrays[name] for name in _ARRAYS}, self.report_ | beside

    @classmethod
    def from_arrays(cls, arrays: Arrays, metadata: Mapping[str, Any]) -> Self:
        """Return what `to_arrays` described."""
        report = dict(metadata)
        for key in ("notes", "warnings"):
            report[key] = with_kinds(report[key], report.pop(f"{key}_kinds", ()))
        seed = report.pop("random_state", report.get("seed", 0))
        controller = cls(discount=report["discount"], reduce=report["reduced"], random_state=seed)
        controller._adopt({name: arrays[name] for name in _ARRAYS}, report)
        return controller

    @property
    def warnings_(self) -> list[Note]:  # type: ignore[override]
        """What `fit` warned of, which is `report_["warnings"]`."""
        return self.report_["warnings"]

    @cached_property
    def space_(self) -> Space:
        self._check_fitted()
        labels = action_labels(self._arrays["choices"])
        return to_space(self._lookahead.abstraction, self._lookahead.cells, labels)

    def _adopt(self, arrays: dict[str, np.ndarray], report: dict[str, Any]) -> None:
        vars(self).pop("space_", None)
        problem = Abstraction(**{name: arrays[name] for name in _PROBLEM})
        cells, discount = Cells(arrays["centres"]), report["discount"] ** report["hold"]
        self._arrays, self.report_ = arrays, report
        self._lookahead = Lookahead(cells, problem, arrays["action_values"], discount)
        self.dimension_, self.centres_ = len(arrays["W"]), cells.centres
        self.values_ = self._lookahead.values
        self.regions_, self.bottlenecks_ = arrays["regions"], arrays["bottlenecks"]

    def _points(self, observations: Any) -> tuple[np.ndarray, bool]:
        """Return the coordinates, and whether one flat row was given."""
        self._check_fitted()
        W, names = self._arrays["W"], self.report_["columns"]
        is_named_row = hasattr(observations, "to_frame") and observations.index.dtype.kind == "O"
        if names and is_named_row:
            observations = observations.to_frame().T
        if names and _column_names(observations):
            observations = _by_name(observations, names)
        if is_single := np.shape(observations) == W.shape[1:]:
            observations = np.reshape(np.asarray(observations), (1, -1))
        X = as_matrix("observations", observations, names)
        if X.shape[1] != W.shape[1]:
            raise InputError(
                f"observations has shape {np.shape(observations)}, and the controller was fitted "
                f"on {W.shape[1]} columns."
            )
        return (X - self._arrays["origin"]) @ W.T, is_single or bool(names and is_named_row)


def check_discount(discount: object) -> None:
    if not isinstance(discount, Real) or not 0 < float(discount) < 1:
        raise InputError(f"The discount must be above 0 and below 1, not {discount!r}.")


def _column_names(table: Any) -> list[str] | None:
    columns = list(getattr(table, "columns", ()))
    if not columns or not all(isinstance(name, str) for name in columns):
        return None
    name, count = Counter(columns).most_common(1)[0]
    if count > 1:
        raise InputError(f"observations has {count} columns called {name!r}. Rename them.")
    return columns


def _by_name(table: Any, names: list[str]) -> Any:
    for name in names:
        if name not in table.columns:
            others = set(table.columns) - set(names)
            raise InputError(f"observations has no column {name!r}.{suggestion(name, others)}")
    return table if list(table.columns) == names else table[names]
