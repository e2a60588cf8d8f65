"""`Controller`: from a log of sensors to a policy."""

from __future__ import annotations

import warnings
from collections import Counter
from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property
from numbers import Real
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike

from statecodes.base import Arrays, Estimator, Packed, Progress, plain_parameters, silent
from statecodes.control.actions import action_labels
from statecodes.control.cells.abstraction import to_space
from statecodes.control.history.memory import Window
from statecodes.control.log import array_steps, as_matrix, check_log
from statecodes.control.parts import Parts, pack, unpack
from statecodes.control.tracking import Track, tracked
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


class Controller(Estimator):
    """A policy learnt from logged steps: the best of several designs, or else the logger's clone.

    The candidates are a clone of the logger, a linear model with LQR, value iteration on cells, and
    MPC. One acts in place of the clone only if it beats the logger on held-out episodes.

    Parameters
    ----------
    discount
        Of each step's reward, above 0 and below 1.
    reduce
        Whether to search for the coordinates. False keeps every direction of the observations.
    random_state
        Seeds the fit.

    Attributes
    ----------
    dimension_
        The number of the map's coordinates.
    report_
        A dictionary, fit for JSON. Its `verdict` is "better", "level" or "unproven", beside the
        logger, and `controller` names the candidate that acts. It also holds the `candidates`, the
        `estimate`, the columns kept, the `notes` on what was assumed, and the `warnings`.
    centres_, values_, regions_
        For each cell: its coordinates, its expected discounted return, and its region.
    bottlenecks_
        The cells through which one region is left for another, the busiest first.
    space_
        The decision problem between the cells, for `GeCRP`, `Planner` and `solve`. One of its moves
        lasts `report_["hold"]` steps.

    References
    ----------
    The regions follow Eq. 26 of Maisto, Donnarumma and Pezzulo, "Nonparametric Problem-Space
    Clustering", Entropy 18(2):61, 2016. The reward's directions are found by the SCE of Tangkaratt,
    Xie and Sugiyama, Neural Computation 27(1), 2015. The other steps are in neither paper.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> x, push = rng.uniform(-1, 1, (2000, 3)), rng.choice([-0.1, 0.1], 2000)
    >>> after = np.column_stack([x[:, 0] + push, rng.uniform(-1, 1, (2000, 2))]).clip(-1, 1)
    >>> controller = Controller(discount=0.9).fit(x, push, -(x[:, 0] ** 2), after)
    >>> run = controller.start()
    >>> controller.report_["verdict"], run([[0.7, 0, 0], [-0.4, 0, 0]]).tolist()
    ('better', [-0.1, 0.1])
    """

    _format = (KIND, 2)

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
        track: Track | None = None,
        progress: Progress | None = None,
    ) -> Self:
        """Learn from a step a row: what was observed, what was then done, and what that brought.

        A step that needs a missing value is left out. Each of `warnings_` is also given as a
        `ControlWarning`.

        Parameters
        ----------
        observations
            Numbers, as an array or a data frame.
        actions
            Labels or numbers, in one column or several.
        rewards
            What each step earned. With neither these nor `track`, the task is to reach a
            terminated step soon.
        next_observations
            Where each step led. By default they are each episode's next rows.
        episodes
            A label for each row's episode.
        terminated, truncated
            Flags for the steps that reach a true end, and for the time-outs.
        track
            In place of `rewards`, a map from columns, by name or by place, to their set points.
            A set point is a number, or another column's name.
        progress
            Is called with the name of a stage, the stages done and their number.
        """
        check_discount(self.discount)
        if rewards is None and terminated is None and not track:
            raise InputError(
                "The log needs a task: give rewards, or columns to track, or flag the goal as "
                "terminated."
            )
        if rewards is not None and track:
            raise InputError("Give either rewards or columns to track, and not both.")
        names = _column_names(observations)
        if names and set(names) == set(_column_names(next_observations) or ()):
            next_observations = _by_name(next_observations, names)
        ends = episodes, terminated, truncated
        steps = array_steps(observations, actions, rewards, next_observations, *ends)
        steps = replace(steps, names=tuple(names or ()))
        self._learn(tracked(steps, track) if track else steps, progress)
        self._warn(ControlWarning, stacklevel=3)
        return self

    @single_threaded
    def _learn(self, steps: Steps, progress: Progress | None) -> None:
        from statecodes.control.learning import learn

        settings = float(self.discount), self.reduce, generator(self.random_state)
        names = list(steps.names) or None
        parts, report, rivals = learn(check_log(steps), names, *settings, progress or silent)
        self._adopt(parts, report)
        self._rivals |= rivals

    def _with(self, name: str) -> Self:
        """Return a copy in which the best candidate of a kind acts, for comparisons after `fit`."""
        rival = copy(self)
        rival._parts = replace(self._parts, acting=self._rivals[name])
        rival.report_ = self.report_ | {"controller": name}
        return rival

    def start(self) -> Run:
        """Return one run of the controller, which remembers what it has seen and done.

        Call it with each observation in turn, and carry out each action that it returns. Rows in
        give actions out, a row for each parallel run. Start a new run for each episode.
        """
        self._check_fitted()
        return Run(self)

    def act(self, observations: ArrayLike) -> Any:
        """Return an action for each row, in the form that was logged; for one flat row, one action.

        The rows are independent, so if the controller needs a history, each is taken to be at
        rest, with a warning. A DataFrame's columns are found by name. An observation outside the
        log gives a warning too.
        """
        run = self.start()
        if self._parts.acting.remembers(self._parts.frame):
            message = "This controller needs a history, and `act` takes each row to be at rest."
            note = Note("needs_history", f"{message} Use `run = controller.start()` instead.")
            warnings.warn(note, ControlWarning, stacklevel=2)
        return run._act(observations)

    def transform(self, observations: ArrayLike) -> np.ndarray:
        """Return rows of coordinates, slowest first, in units of a usual step.

        Like `value`, `locate` and `outside`, this takes each row to be at rest.
        """
        readings, frame = self._readings(observations)[0], self._parts.frame
        return frame.points(frame.history.at_rest(readings))

    def value(self, observations: ArrayLike) -> np.ndarray:
        """Return the discounted return that the cells expect from each row, if they act."""
        points = self.transform(observations)
        return self._parts.frame.lookahead(points)[0].max(axis=1)

    def locate(self, observations: ArrayLike) -> np.ndarray:
        """Return each row's cell, as an index into `centres_`, `values_` and `regions_`."""
        points = self.transform(observations)
        return self._parts.frame.lookahead.cells.locate(points)

    def outside(self, observations: ArrayLike) -> np.ndarray:
        """Return whether each row is far from everything in the log."""
        points = self.transform(observations)
        return self._parts.are_outside(points)

    def plot(
        self,
        ax: Axes | Sequence[Axes] | str | Path | None = None,
        *,
        path: str | Path | None = None,
    ) -> Any:
        """Draw the regions and bottlenecks on `ax` or the current axes, and return the axes.

        Three axes get the columns' weights, the regions and the values. A file's name, in place
        of the axes or as `path`, saves those three above the judge's replay, as a picture.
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
        return pack(self._parts), self.report_ | beside

    @classmethod
    def from_arrays(cls, arrays: Arrays, metadata: Mapping[str, Any]) -> Self:
        """Return what `to_arrays` described."""
        report = dict(metadata)
        for key in ("notes", "warnings"):
            report[key] = with_kinds(report[key], report.pop(f"{key}_kinds", ()))
        seed = report.pop("random_state", report.get("seed", 0))
        controller = cls(discount=report["discount"], reduce=report["reduced"], random_state=seed)
        controller._adopt(unpack(arrays, report), report)
        return controller

    @property
    def warnings_(self) -> list[Note]:  # type: ignore[override]
        """What `fit` warned of, which is `report_["warnings"]`."""
        return self.report_["warnings"]

    @cached_property
    def space_(self) -> Space:
        """The decision problem between the cells. Its states are their numbers, and "end"."""
        self._check_fitted()
        frame = self._parts.frame
        labels = action_labels(frame.actions.choices)
        return to_space(frame.lookahead.abstraction, frame.lookahead.cells, labels)

    def _adopt(self, parts: Parts, report: dict[str, Any]) -> None:
        vars(self).pop("space_", None)
        self._parts, self.report_, lookahead = parts, report, parts.frame.lookahead
        self.dimension_, self.centres_ = len(parts.frame.W), lookahead.cells.centres
        self.values_, self._rivals = lookahead.values, {parts.acting.name: parts.acting}
        self.regions_, self.bottlenecks_ = parts.regions, parts.bottlenecks

    def _as_logged(self, levels: np.ndarray) -> np.ndarray:
        return self._parts.frame.actions.as_logged(levels)

    def _readings(self, observations: Any) -> tuple[np.ndarray, bool]:
        """Return the readings, and whether one flat row was given."""
        self._check_fitted()
        history, names = self._parts.frame.history, self.report_["columns"]
        width = len(history.periods)
        is_named_row = hasattr(observations, "to_frame") and observations.index.dtype.kind == "O"
        if names and is_named_row:
            observations = observations.to_frame().T
        if names and _column_names(observations):
            observations = _by_name(observations, names)
        if is_single := np.shape(observations) in ((width,), ()):
            observations = np.reshape(np.asarray(observations), (1, -1))
        X = as_matrix("observations", observations, names)
        if X.shape[1] != width:
            raise InputError(
                f"observations has shape {np.shape(observations)}, and the controller was fitted "
                f"on {width} columns."
            )
        return history.read(X), is_single or bool(names and is_named_row)


class Run:
    """One episode of a controller, or several side by side. `Controller.start` gives it.

    Parameters
    ----------
    controller
        A fitted controller.

    Examples
    --------
    >>> level = np.random.default_rng(0).uniform(-1, 1, 200)
    >>> with warnings.catch_warnings(action="ignore"):  # so short a log gives only the clone
    ...     controller = Controller().fit(level, -level, -abs(level), level / 2)
    >>> run = controller.start()
    >>> [round(float(run([seen])), 1) for seen in (0.8, 0.4)]
    [-0.8, -0.4]
    """

    def __init__(self, controller: Controller) -> None:
        self._controller, self._parts = controller, controller._parts
        self._policy = self._parts.acting.start(self._parts.frame)
        self._last: tuple[Window, np.ndarray] | None = None
        self._has_warned = False

    def __call__(self, observations: ArrayLike, last_actions: ArrayLike | None = None) -> Any:
        """Return the next action, or one for each row. The first step outside the log warns.

        Give `last_actions` if what was done after the previous call is not what it returned.
        """
        if last_actions is not None and self._last is not None:
            window, levels = self._last
            self._last = window, self._parts.frame.actions.levels_of(last_actions, len(levels))
        return self._act(observations)

    @property
    def points(self) -> np.ndarray:
        """The coordinates of each parallel run's latest state, found with its history."""
        frame = self._parts.frame
        return frame.points(self._last[0]) if self._last else np.zeros((0, len(frame.W)))

    @property
    def outside(self) -> np.ndarray:
        """For each parallel run, whether its latest state is far from everything in the log."""
        return self._parts.are_outside(self.points)

    def _act(self, observations: Any) -> Any:
        readings, is_single = self._controller._readings(observations)
        if self._last is None:
            window = self._parts.frame.history.at_rest(readings)
        elif len(readings) == len(self._last[1]):
            window = self._last[0].then(self._last[1], readings)
        else:
            raise InputError(
                f"This run began with {len(self._last[1]):,} row(s), and was now given "
                f"{len(readings):,}. Give a row for each parallel run at every step."
            )
        self._last = window, self._policy(window)
        if not self._has_warned and (outside := np.count_nonzero(self.outside)):
            count = f"{outside:,} of the observations lie" if outside > 1 else "An observation lies"
            message = f"{count} outside the log, where the action is a guess."
            self._has_warned = True
            warnings.warn(Note("outside_log", message), ControlWarning, stacklevel=3)
        chosen = self._controller._as_logged(self._last[1])
        return chosen[0] if is_single else chosen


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
