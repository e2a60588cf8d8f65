"""A model of p(next state | state, action), learnt from logged steps, that samples trajectories."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from statecodes.base import Arrays, Estimator, Packed, Progress
from statecodes.density.average import labels
from statecodes.density.reduced import ReducedDensity
from statecodes.errors import InputError
from statecodes.seeds import RandomState, master_seed

Behaviour = Callable[[np.ndarray], ArrayLike]


class TransitionModel(Estimator, BaseEstimator):
    """The density of the next state given z = W (state, action), as in the slides' Section 11.1.

    States and actions are arrays or DataFrames with a step to a row, read by position. A flat
    array is one column. Actions may be labels, such as "left".

    Parameters
    ----------
    n_components : "auto", int or None
        The dimension of z: chosen by cross-validation, given, or None for no reduction.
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
        The fitted density, whose inputs are the state's columns and then the action's.
    dimension_ : int
        The dimension of z.
    warnings_ : list
        What `fit` warned of.
    """

    _format = ("TransitionModel", 1)

    def __init__(
        self,
        n_components: int | Literal["auto"] | None = "auto",
        *,
        trend: bool = True,
        support: str | Sequence[str] = "real",
        random_state: RandomState = None,
    ) -> None:
        self.n_components = n_components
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
        """Learn from logged steps, in any order. `actions` is None for an uncontrolled system.

        Steps that share one of `groups`, such as an episode, are held out together in the tuning.
        """
        states = _matrix("states", states)
        next_states = _matrix("next_states", next_states, *states.shape)
        table = _action_table(actions, len(states))
        self._n_states = states.shape[1]
        self._labels = [
            sorted(set(labels(column))) if any(isinstance(a, str) for a in column) else None
            for column in table.T
        ]
        density = ReducedDensity(**self.get_params())
        X = self._joined(states, table)
        return self._adopt(density.fit(X, next_states, groups=groups, progress=progress))

    def to_arrays(self) -> Packed:
        """Return what `save` stores, as plain arrays and JSON metadata."""
        self._check_fitted()
        arrays, density = self.density_.to_arrays()
        return arrays, {"density": density, "labels": self._labels}

    @classmethod
    def from_arrays(cls, arrays: Arrays, metadata: Mapping[str, Any]) -> Self:
        """Return what `to_arrays` described."""
        density = ReducedDensity.from_arrays(arrays, metadata["density"])
        self = cls(**{key: getattr(density, key) for key in cls().get_params()})
        self._labels, self._n_states = metadata["labels"], len(density.support_)
        return self._adopt(density)

    def _adopt(self, density: ReducedDensity) -> Self:
        self.density_, self.dimension_ = density, density.dimension_
        self.warnings_ = density.warnings_
        return self

    def predict(self, states: ArrayLike, actions: ArrayLike | None) -> np.ndarray:
        """Return the mean next state of each row."""
        X = self._inputs(states, actions)
        return self.density_.predict(X)

    def log_pdf(
        self, states: ArrayLike, actions: ArrayLike | None, next_states: ArrayLike
    ) -> np.ndarray:
        """Return ln p(next state | state, action) for each row."""
        X = self._inputs(states, actions)
        return self.density_.log_pdf(X, _matrix("next_states", next_states, len(X), self._n_states))

    def sample(
        self,
        states: ArrayLike,
        actions: ArrayLike | None,
        random_state: RandomState = None,
    ) -> np.ndarray:
        """Draw one next state for each row."""
        X = self._inputs(states, actions)
        return self.density_.sample(X, random_state=random_state)

    def rollout(
        self,
        start: ArrayLike,
        actions: ArrayLike | Behaviour | None = None,
        *,
        n_steps: int | None = None,
        n_trajectories: int = 1,
        random_state: RandomState = None,
    ) -> np.ndarray:
        """Sample trajectories from one state. Returns trajectories × (steps + 1) × state.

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
        for step in range(n_steps):
            chosen: Any = None if plans is None else plans[:, step].repeat(n_trajectories, axis=0)
            if callable(actions):
                chosen = actions(visited[-1].copy())
            visited.append(self.sample(visited[-1], chosen, rng))
        paths = np.stack(visited, axis=1)
        return paths.reshape(-1, n_trajectories, *paths.shape[1:]) if is_batch else paths

    def _inputs(self, states: ArrayLike, actions: ArrayLike | None) -> np.ndarray | pd.DataFrame:
        check_is_fitted(self)
        states = _matrix("states", states, n_columns=self._n_states)
        return self._joined(states, _action_table(actions, len(states)))

    def _joined(self, states: np.ndarray, table: np.ndarray) -> np.ndarray | pd.DataFrame:
        if table.shape[1] != len(self._labels):
            raise InputError(
                f"actions has {table.shape[1]} columns, where {len(self._labels)} are needed."
            )
        if not any(self._labels):
            return np.hstack([states, _matrix("actions", table)])
        columns = list(states.T)
        for column, known in zip(table.T, self._labels, strict=True):
            columns.append(labels(column) if known else _matrix("actions", column)[:, 0])
            if known and "" in columns[-1]:
                raise InputError(
                    f"actions has a missing value in row {np.argmax(columns[-1] == '')}."
                )
            if known and (new := set(columns[-1]) - set(known)):
                raise InputError(f"The action {min(new)!r} was never logged, only {known}.")
        return pd.DataFrame(dict(enumerate(columns)))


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
