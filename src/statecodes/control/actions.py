"""Logged actions as numbers for regression, and the few among which a controller chooses."""

from dataclasses import dataclass
from itertools import combinations_with_replacement, product
from typing import Any, NamedTuple

import numpy as np

from statecodes.errors import InputError
from statecodes.notes import Note

MAX_CHOICES = 27
MAX_LABELS = 64
MIN_TRIALS = 10
_GRID_LEVELS = {1: 7, 2: 5, 3: 3}  # by the number of columns


@dataclass(frozen=True, eq=False)
class Actions:
    """What may be done. A level is an action as numbers: a label's indicator, or from -1 to 1."""

    choices: np.ndarray  # in the form that was logged; a grid, if the actions are continuous
    levels: np.ndarray  # of the choices
    bounds: np.ndarray  # the lowest and the highest logged action, if they are continuous

    @property
    def is_continuous(self) -> bool:
        return bool(self.bounds.size)

    def nearest(self, levels: np.ndarray) -> np.ndarray:
        """Return the index of the choice that is nearest to each row."""
        return np.argmax(levels @ self.levels.T - np.sum(self.levels**2, axis=1) / 2, axis=1)

    def allowed(self, levels: np.ndarray) -> np.ndarray:
        return levels.clip(-1, 1) if self.is_continuous else self.levels[self.nearest(levels)]

    def indicators(self, levels: np.ndarray) -> np.ndarray:
        return np.eye(len(self.levels))[self.nearest(levels)]

    def levels_of(self, logged: Any, n: int) -> np.ndarray:
        """Return the levels of `n` actions, which are in the form that was logged."""
        given, choices = np.asarray(logged), self.choices.reshape(len(self.choices), -1)
        if given.size != n * choices.shape[1]:
            raise InputError(f"{n} action(s) are needed, and those given have shape {given.shape}.")
        given = given.reshape(n, -1)
        if choices.dtype.kind not in "iuf":
            fits = (given.astype(str)[:, None] == choices.astype(str)).all(axis=2)
            if not (is_known := fits.any(axis=1)).all():
                raise InputError(
                    f"The action {given[~is_known][0].tolist()} is not one of the log's."
                )
            return self.levels[fits.argmax(axis=1)]
        if given.dtype.kind not in "biuf" or not np.isfinite(given).all():
            raise InputError("The actions that were carried out must be finite numbers.")
        if self.is_continuous:
            return _scaled(given, self.bounds)
        return self.levels[np.abs(given[:, None] - 1.0 * choices).sum(axis=2).argmin(axis=1)]

    def as_logged(self, levels: np.ndarray) -> np.ndarray:
        if not self.is_continuous:
            return self.choices[self.nearest(levels)]
        low, high = self.bounds
        values = (low + (levels + 1) / 2 * (high - low)).clip(low, high)
        values = values if self.choices.dtype.kind == "f" else values.round()
        return values.astype(self.choices.dtype).reshape(-1, *self.choices.shape[1:])


class Encoded(NamedTuple):
    actions: Actions
    levels: np.ndarray  # of the logged steps
    codes: np.ndarray  # steps × codes, centred, in which a regression can bend
    choice_codes: np.ndarray
    notes: list[str]


def encode_actions(actions: np.ndarray) -> Encoded:
    """Take a few distinct actions as categories, and put many numeric ones on a grid."""
    table = actions.reshape(len(actions), -1)
    ranks = np.column_stack([np.unique(column, return_inverse=True)[1] for column in table.T])
    _, first, which, counts = np.unique(
        ranks, axis=0, return_index=True, return_inverse=True, return_counts=True
    )
    is_numeric = actions.dtype.kind in "iuf"
    if is_numeric and len(first) > min(MAX_CHOICES, max(3, len(actions) // MIN_TRIALS)):
        return _on_grid(actions, table.astype(float))
    if len(first) > MAX_LABELS:
        raise InputError(
            f"The log has {len(first):,} different actions, and labels are limited to "
            f"{MAX_LABELS}. Give the actions as numbers, or merge some."
        )
    codes = np.eye(len(first)) - counts / len(actions)
    tried = counts >= min(MIN_TRIALS, counts.max())
    notes: list[str] = [
        Note("rare_action", f"The action {label!r} is never chosen: it was logged {count} time(s).")
        for label, count in zip(actions[first[~tried]].tolist(), counts[~tried], strict=True)
    ]
    distinct = table[first].astype(float) if is_numeric else np.eye(len(first))
    levels = _scaled(distinct, np.array([distinct.min(axis=0), distinct.max(axis=0)]))
    possible = Actions(actions[first[tried]], levels[tried], np.zeros(0))
    return Encoded(possible, levels[which.ravel()], codes[which.ravel()], codes[tried], notes)


def _scaled(values: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    return (2 * values - bounds.sum(axis=0)) / np.ptp(bounds, axis=0).clip(1e-300)


def _on_grid(actions: np.ndarray, table: np.ndarray) -> Encoded:
    width = table.shape[1]
    levels = [_levels(column, _GRID_LEVELS.get(width, 3)) for column in table.T]
    if width in _GRID_LEVELS:
        grid = np.array(list(product(*levels)))
        layout = "in every combination" if width > 1 else ""
    else:
        middle = np.array([values[len(values) // 2] for values in levels])
        moved = [
            np.where(np.arange(width) == column, value, middle)
            for column, values in enumerate(levels)
            for value in values
        ]
        grid, layout = np.unique(moved, axis=0), "one column off its middle value at a time"
    listed = "; ".join(", ".join(f"{value:.4g}" for value in values) for values in levels)
    note = f"The actions are continuous. The cells choose on a grid of {len(grid)}: {listed}"

    scaled = (np.vstack([table, grid]) - table.mean(axis=0)) / np.ptp(table, axis=0).clip(1e-300)
    pairs = combinations_with_replacement(range(width), 2)
    powers = [scaled[:, i] * scaled[:, j] for i, j in pairs if i == j or width <= 3]
    codes = np.column_stack([scaled, *powers, *([scaled**3] if width == 1 else [])])
    logged = codes[: len(table)]
    codes = (codes - logged.mean(axis=0)) / (2 * logged.std(axis=0)).clip(1e-9)
    choices = grid.astype(actions.dtype).reshape(-1, *actions.shape[1:])
    notes: list[str] = [Note("action_grid", note + (f" ({layout})." if layout else "."))]
    bounds = np.quantile(table, [0.0005, 0.9995], axis=0, method="nearest")  # without glitches
    bounds = np.where(np.ptp(bounds, axis=0) > 0, bounds, [table.min(axis=0), table.max(axis=0)])
    possible = Actions(choices, _scaled(grid, bounds), bounds)
    return Encoded(
        possible, _scaled(table, bounds), codes[: len(table)], codes[len(table) :], notes
    )


def _levels(column: np.ndarray, count: int) -> np.ndarray:
    """Even steps over the logged range, without its stray extremes. Whole numbers stay whole."""
    if len(distinct := np.unique(column)) <= count:
        return distinct
    low, high = np.quantile(column, [0.005, 0.995], method="nearest")
    levels = np.linspace(low, high, count)
    return np.unique(levels.round() if (distinct == distinct.round()).all() else levels)


def action_labels(choices: np.ndarray) -> list[Any]:
    """Name the actions for a state space: by a label, a number or a tuple of them."""
    rows = choices.reshape(len(choices), -1).tolist()
    return [tuple(row) if len(row) > 1 else row[0] for row in rows]
