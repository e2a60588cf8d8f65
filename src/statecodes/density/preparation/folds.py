"""Dealing rows into folds, so that a held-out row is as new as the rows to be predicted will be."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from statecodes.errors import InputError

_FEWEST_KEPT = 4
_PERIODS_PER_FOLD = 2


def row_units(
    n_rows: int, n_folds: int, groups: ArrayLike | None, times: ArrayLike | None
) -> np.ndarray | None:
    """Number the sets of rows that are held out together: the groups, or else spans of time."""
    if groups is not None:
        return _codes("groups", groups, n_rows, sort=False)
    if times is None:
        return None
    moments = _codes("times", times, n_rows, sort=True)
    counts = np.bincount(moments)
    period = (counts.cumsum() - counts / 2) * _PERIODS_PER_FOLD * n_folds // n_rows
    return np.unique(period, return_inverse=True)[1][moments]


def deal(
    n_rows: int, n_folds: int, units: np.ndarray | None, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Return a random order of the rows, and in that order, the fold of each."""
    order = rng.permutation(n_rows)
    if units is None:
        return order, np.arange(n_rows) % min(n_folds, n_rows)
    sizes = np.bincount(units)
    totals, fold_of_unit = np.zeros(min(n_folds, len(sizes))), np.empty(len(sizes), int)
    for unit in sorted(rng.permutation(len(sizes)), key=lambda unit: -sizes[unit]):
        fold_of_unit[unit] = totals.argmin()
        totals[fold_of_unit[unit]] += sizes[unit]
    if n_rows - totals.max() < _FEWEST_KEPT:
        raise InputError(
            "Nearly all rows are of one group or time, so none can be held out to tune the model."
        )
    # Tuning may see only the first rows, and those must hold every fold.
    first = np.unique(fold_of_unit[units[order]], return_index=True)[1]
    order = np.r_[order[first], np.delete(order, first)]
    return order, fold_of_unit[units[order]]


def _codes(name: str, labels: ArrayLike, n_rows: int, sort: bool) -> np.ndarray:
    values = np.asarray(labels)
    if values.shape != (n_rows,):
        raise InputError(
            f"{name} has shape {values.shape}, where one entry for each of {n_rows} rows is needed."
        )
    if sort and any(isinstance(value, str) for value in values):
        raise InputError("times must be numbers or dates, not text. Try pandas.to_datetime.")
    codes = pd.factorize(values, sort=sort)[0]
    if codes.min() < 0:
        raise InputError(f"{name} is missing in row {codes.argmin()}.")
    return codes
