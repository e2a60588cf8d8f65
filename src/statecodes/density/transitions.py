"""A model of p(next state | state, action), learnt from logged steps, that samples trajectories."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from statecodes.base import Arrays, Estimator, Packed, Progress
from statecodes.checks import check_count
from statecodes.density.average import labels
from statecodes.density.preparation import row_codes
from statecodes.density.reduced import ReducedDensity
from statecodes.errors import InputError
from statecodes.seeds import RandomState, master_seed

Behaviour = Callable[[np.ndarray], ArrayLike]
_SHARED = ("n_components", "trend", "support", "random_state")


class TransitionModel(Estimator, BaseEstimator):
    """The density of the next state given z = W (state, action), as in the slides' Section 11.1.

    States and actions are arrays or DataFrames with a step to a row, read by position. A flat
    array is one column. Actions may be labels, such as "left".

    Parameters
    ----------
    n_components : "auto", int or None
        The dimension of z: chosen by cross-validation, given, or None for no reduction.
    history : int
        How many past steps' states and actions are inputs too. Rows must then be in the order of
        time, with their episodes as `groups`. Before an episode, its first step is taken to repeat.
    trend : bool
        Whether densities around a smooth mean join in. False gives the slides' kernels alone.
    support : str or list
        What the next state's columns can be, as for `ReducedDensity`. "auto" finds bounds, whole
        numbers and point masses, such as a speed that is clipped.
    random_state : int or None
        Seeds the fit.

    Attributes
    ----------
    density_ : ReducedDensity
        The fitted density, whose inputs are the state's columns and then the action's, step by
        step from the present back.
    dimension_ : int
        The dimension of z.
    warnings_ : list
        What `fit` warned of.

    Examples
    --------
    >>> states, pushes, noise = np.random.default_rng(0).normal(size=(3, 60))
    >>> model = TransitionModel(None, random_state=0)
    >>> model = model.fit(states, pushes, states + pushes + noise / 100)
    >>> model.rollout([1.0], [1, -1], random_state=0).ravel().round()
    array([1., 2., 1.])
    """

    _format = ("TransitionModel", 2)

    def __init__(
        self,
        n_components: int | Literal["auto"] | None = "auto",
        *,
        history: int = 0,
        trend: bool = True,
        support: str | Sequence[str] = "real",
        random_state: RandomState = None,
    ) -> None:
        self.n_components = n_components
        self.history = history
        self.trend = trend
        self.support = support
        self.random_state = random_state

    def fit(
        self,
        states: ArrayLike,
        actions: ArrayLike | None,
        next_states: ArrayLike,
        *,
        groups: ArrayLike | None = None,
        progress: Progress | None = None,
    ) -> Self:
        """Learn from logged steps. `actions` is None for an uncontrolled system.

        Steps that share one of `groups`, such as an episode, are held out together in the tuning.
        """
        check_count("history", self.history, 0)
        states = _matrix("states", states)
        next_states = _matrix("next_states", next_states, *states.shape)
        table = _action_table(actions, len(states))
        self._n_states = states.shape[1]
        self._labels = [
            sorted(set(labels(column))) if any(isinstance(a, str) for a in column) else None
            for column in table.T
        ]
        density = ReducedDensity(**{key: getattr(self, key) for key in _SHARED})
        X = self._inputs(states, table, groups, next_states)
        return self._adopt(density.fit(X, next_states, groups=groups, progress=progress))

    def to_arrays(self) -> Packed:
        """Return what `save` stores, as plain arrays and JSON metadata."""
        self._check_fitted()
        arrays, density = self.density_.to_arrays()
        return arrays, {"density": density, "labels": self._labels, "history": int(self.history)}

    @classmethod
    def from_arrays(cls, arrays: Arrays, metadata: Mapping[str, Any]) -> Self:
        """Return what `to_arrays` described."""
        density = ReducedDensity.from_arrays(arrays, metadata["density"])
        self = cls(
            history=metadata.get("history", 0), **{key: getattr(density, key) for key in _SHARED}
        )
        self._labels, self._n_states = metadata["labels"], len(density.support_)
        return self._adopt(density)

    def _adopt(self, density: ReducedDensity) -> Self:
        self.density_, self.dimension_ = density, density.dimension_
        self.warnings_ = density.warnings_
        return self

    def predict(
        self, states: ArrayLike, actions: ArrayLike | None, *, groups: ArrayLike | None = None
    ) -> np.ndarray:
        """Return the mean next state of each row."""
        check_is_fitted(self)
        return self.density_.predict(self._inputs(states, actions, groups))

    def log_pdf(
        self,
        states: ArrayLike,
        actions: ArrayLike | None,
        next_states: ArrayLike,
        *,
        groups: ArrayLike | None = None,
    ) -> np.ndarray:
        """Return ln p(next state | state, action) for each row."""
        check_is_fitted(self)
        Y = _matrix("next_states", next_states, len(_matrix("states", states)), self._n_states)
        return self.density_.log_pdf(self._inputs(states, actions, groups, Y), Y)

    def sample(
        self,
        states: ArrayLike,
        actions: ArrayLike | None,
        random_state: RandomState = None,
        *,
        groups: ArrayLike | None = None,
    ) -> np.ndarray:
        """Draw one next state for each row."""
        check_is_fitted(self)
        return self.density_.sample(self._inputs(states, actions, groups), None, random_state)

    def rollout(
        self,
        start: ArrayLike,
        actions: ArrayLike | Behaviour | None = None,
        *,
        n_steps: int | None = None,
        n_trajectories: int = 1,
        random_state: RandomState = None,
    ) -> np.ndarray:
        """Sample trajectories from one state, at rest, as trajectories × (steps + 1) × state.

        `actions` is a plan with one row for each step, or a policy: a function from the
        trajectories' current states to their actions, a row each. Without a plan, give `n_steps`.
        A batch of plans is plans × steps × action columns, and puts an axis of plans first.
        """
        check_is_fitted(self)
        start = _matrix("start", np.reshape(start, (1, -1)), n_columns=self._n_states)
        plans, is_batch = None, False
        if actions is not None and not callable(actions):
            given = _array(actions)
            is_batch = given.ndim == 3
            plans = np.array(
                [_action_table(plan, n_steps) for plan in (given if is_batch else [given])]
            )
            n_steps = plans.shape[1] if len(plans) else None
        if n_steps is None or n_steps < 1 or n_trajectories < 1:
            raise InputError("Give a plan or n_steps, with at least one step and one trajectory.")

        rng = np.random.default_rng(master_seed(random_state))
        visited = [np.repeat(start, n_trajectories * (1 if plans is None else len(plans)), axis=0)]
        taken = []
        for step in range(n_steps):
            chosen: Any = None if plans is None else plans[:, step].repeat(n_trajectories, axis=0)
            if callable(actions):
                chosen = actions(visited[-1].copy())
            taken.append(_action_table(chosen, len(visited[-1])))
            past = np.maximum(step - np.arange(self.history + 1), 0)
            X = self._joined([(visited[k], taken[k]) for k in past])
            visited.append(self.density_.sample(X, None, rng))
        paths = np.stack(visited, axis=1)
        return paths.reshape(-1, n_trajectories, *paths.shape[1:]) if is_batch else paths

    def _inputs(
        self, states: ArrayLike, actions: Any, groups: Any, next_states: np.ndarray | None = None
    ) -> np.ndarray | pd.DataFrame:
        """An episode also ends where a row's state is not the next state of the row before."""
        states = _matrix("states", states, n_columns=self._n_states)
        table, rows = _action_table(actions, len(states)), [np.arange(len(states))]
        episodes = (
            np.zeros(len(states)) if groups is None else row_codes("groups", groups, len(states))
        )
        before = (
            pd.Series(rows[0]).groupby(episodes).shift().fillna(pd.Series(rows[0])).to_numpy(int)
        )
        if self.history and next_states is not None:
            follows = np.all(abs(next_states[before] - states) <= 1e-4 * states.std(axis=0), axis=1)
            if len(states) >= 10 and follows.mean() < 0.25:
                raise InputError("With a history, each step must start where the one before ended.")
            before = np.where(follows, before, rows[0])
        for _ in range(self.history):
            rows.append(before[rows[-1]])
        return self._joined([(states[each], table[each]) for each in rows])

    def _joined(self, steps: list[tuple[np.ndarray, np.ndarray]]) -> np.ndarray | pd.DataFrame:
        columns = []
        for states, table in steps:
            if table.shape[1] != len(self._labels):
                raise InputError(
                    f"actions has {table.shape[1]} columns, where {len(self._labels)} are needed."
                )
            columns += list(states.T)
            for column, known in zip(table.T, self._labels, strict=True):
                columns.append(own := labels(column) if known else _matrix("actions", column)[:, 0])
                if known and "" in own:
                    raise InputError(f"actions has a missing value in row {np.argmax(own == '')}.")
                if known and (new := set(own) - set(known)):
                    raise InputError(f"The action {min(new)!r} was never logged, only {known}.")
        return (
            pd.DataFrame(dict(enumerate(columns)))
            if any(self._labels)
            else np.column_stack(columns)
        )


def _array(actions: Any) -> np.ndarray:
    """Keep numbers that stand beside labels as numbers."""
    try:
        array = np.asarray(actions)
    except ValueError:
        raise InputError("actions must have rows, and plans, of one length.") from None
    return np.asarray(actions, dtype=object) if array.dtype.kind == "U" else array


def _action_table(actions: ArrayLike | None, n_rows: int | None) -> np.ndarray:
    table = np.empty((n_rows or 0, 0)) if actions is None else _array(actions)
    if table.ndim not in (1, 2):
        raise InputError(f"actions must have a step to a row, but has shape {table.shape}.")
    if n_rows not in (None, len(table)):
        raise InputError(f"actions has {len(table)} rows, where {n_rows} are needed.")
    return table[:, None] if table.ndim == 1 else table


def _matrix(
    name: str, values: ArrayLike, n_rows: int | None = None, n_columns: int | None = None
) -> np.ndarray:
    try:
        matrix = np.asarray(values, dtype=float)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must hold only numbers ({error}).") from None
    if matrix.ndim not in (1, 2):
        raise InputError(f"{name} must have a step to a row, but has shape {matrix.shape}.")
    if matrix.ndim == 1:
        matrix = matrix[:, None]
    for found, needed, what in zip(
        matrix.shape, (n_rows, n_columns), ("rows", "columns"), strict=True
    ):
        if needed not in (None, found):
            raise InputError(f"{name} has {found} {what}, where {needed} are needed.")
    if not (finite := np.isfinite(matrix).all(axis=1)).all():
        raise InputError(f"{name} has a missing or infinite value in row {finite.argmin()}.")
    return matrix
