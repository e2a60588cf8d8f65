"""Dealing rows into folds, so that a held-out row is as new as the rows to be predicted will be."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from statecodes.density.kernels import Array
from statecodes.errors import InputError

_FEWEST_KEPT = 4
_FIRST_SPAN = 0.4  # of the rows, so that the earliest forecast has something to learn from
_MANY_ROWS = 20_000  # beyond which three folds tell as much as more


@dataclass(frozen=True)
class Folds:
    """For rows in a random `order`: the fold of each, its unit, and its weight, 1 on average.

    The rows of a unit are held out together. If `forward`, the folds are spans of time, and each
    is predicted from the earlier ones. The first is predicted from the later ones, and not scored.
    """

    order: np.ndarray
    of_row: np.ndarray
    units: np.ndarray
    weights: Array
    forward: bool = False

    def __iter__(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Yield masks of the rows that each fold may learn from, and of those that it holds out."""
        for fold in range(self.of_row.max() + 1):
            held = self.of_row == fold
            yield self.of_row < fold if self.forward and fold else ~held, held

    def __getitem__(self, rows: slice | np.ndarray) -> "Folds":
        parts = self.order, self.of_row, self.units, self.weights
        order, of_row, units, weights = (part[rows] for part in parts)
        return Folds(order, of_row, units, weights, self.forward)

    @property
    def scored(self) -> Array:
        """The weight that each row's held-out error has in a choice. Later spans have more."""
        return self.weights * self.of_row if self.forward else self.weights

    def drawn(self, offset: float = 0.5) -> np.ndarray:
        """Return each row about as often as its weight says, for learners that take no weights."""
        counts = np.diff(np.floor(np.r_[0, self.weights.cumsum()] + offset)).astype(int)
        counts[: self.of_row.max() + 1].clip(1, None, counts[: self.of_row.max() + 1])
        return np.repeat(np.arange(len(counts)), counts)


def deal(
    n_rows: int,
    n_folds: int,
    rng: np.random.Generator,
    groups: np.ndarray | None = None,
    times: np.ndarray | None = None,
    weights: Array | None = None,
) -> Folds:
    """Deal whole `groups`, or else spans of `times`, or else rows. Both come from `row_codes`."""
    order, n_folds = rng.permutation(n_rows), n_folds if n_rows <= _MANY_ROWS else min(n_folds, 3)
    units, of_row, forward = np.arange(n_rows), order.argsort() % n_folds, False
    if groups is not None and len(np.unique(groups)) < n_rows:
        _, units, sizes = np.unique(groups, return_inverse=True, return_counts=True)
        totals, fold_of_unit = np.zeros(n_folds), np.empty(len(sizes), int)
        for unit in sorted(rng.permutation(len(sizes)), key=lambda unit: -sizes[unit]):
            fold_of_unit[unit] = totals.argmin()
            totals[fold_of_unit[unit]] += sizes[unit]
        of_row = fold_of_unit[units]
    elif times is not None:
        counts = np.bincount(times)
        past = (counts.cumsum() - counts / 2)[times] / n_rows
        spans = np.searchsorted(np.linspace(_FIRST_SPAN, 1, n_folds)[:-1], past)
        units, of_row, forward = times, np.unique(spans, return_inverse=True)[1], True
    # Tuning may see only the first rows, and those must hold every fold.
    first = np.sort(np.unique(of_row[order], return_index=True)[1])
    order = np.r_[order[first], np.delete(order, first)]
    weights = np.ones(n_rows) if weights is None else weights / weights.mean()
    folds = Folds(order, of_row[order], units[order], weights[order], forward)
    if min(kept.sum() for kept, _ in folds) < _FEWEST_KEPT:
        raise InputError(
            "Nearly all rows are of one group or time, so none can be held out to tune the model."
        )
    return folds


def row_codes(name: str, labels: ArrayLike | None, n_rows: int) -> np.ndarray | None:
    """Number the "groups", or the "times" in their order."""
    if labels is None:
        return None
    if (values := np.asarray(labels)).shape != (n_rows,):
        raise InputError(
            f"{name} has shape {values.shape}, where one entry for each of {n_rows} rows is needed."
        )
    if name == "times" and any(isinstance(value, str) for value in values):
        raise InputError("times must be numbers or dates, not text. Try pandas.to_datetime.")
    codes = pd.factorize(values, sort=name == "times")[0]
    if codes.min() < 0:
        raise InputError(f"{name} is missing in row {codes.argmin()}.")
    return codes
