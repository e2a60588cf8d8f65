"""Rows that would mislead a fit: copies of other rows, and outputs that cannot be right."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from statecodes.density.kernels import Array
from statecodes.density.preparation.scaling import Scaling
from statecodes.errors import InputError
from statecodes.notes import Note

_MOST_COPIES = 10  # beyond which a row that is far commoner than others is no accident
_FEW_VALUES = 10
_MOST_SPELT_OUT = 50_000  # rows, from a table of counts


def distinct_rows(
    columns: Sequence[np.ndarray],
    Y: Array,
    weights: ArrayLike | None,
    groups: np.ndarray | None,
    names: Sequence[str],
) -> tuple[np.ndarray, np.ndarray, np.ndarray, list[Note]]:
    """Return one of each set of twins, their summed weights, the wild rows, and notes on those."""
    weights = np.ones(len(Y)) if weights is None else checked_weights(weights, len(Y))
    rows, wild, notes = np.flatnonzero(weights), np.zeros(len(Y), bool), []
    for name, y in zip(names, Y[rows].T, strict=True):
        if np.ptp(y) == 0:
            raise InputError(f"The output {name!r} is constant in the rows that have any weight.")
        if len(found := rows[wild_values(y)]):
            wild[found], rest = True, y[~np.isin(rows, found)]
            message = (
                f"The output {name!r} is {y[rows == found[0]][0]:.10g} in row {found[0]}, while "
                f"the others run from {rest.min():.10g} to {rest.max():.10g}. Left out "
                f"{len(found)} such row(s) as mistaken."
            )
            notes.append(Note("wild_output", message))
    rows = rows[~wild[rows]]
    same, by_chance = twins([column[rows] for column in columns], Y[rows])
    if groups is not None and len(np.unique(same)) > 0.7 * len(same):
        same = same + len(Y) * 2 * groups[rows]  # a few subjects may well agree in a row
    if by_chance:  # the table may be one of counts, whose rows are then spelt out
        rows = rows[same.argsort(stable=True)]
        counts = weights[rows] if np.all(weights == weights.round()) else np.ones(len(rows))
        times = np.ceil(counts * min(1, _MOST_SPELT_OUT / counts.sum())).astype(int)
        rows, weights = rows.repeat(times), (weights[rows] / times).repeat(times)
    else:
        order = np.random.default_rng(0).permutation(len(rows))  # copies may differ in their group
        _, first, same = np.unique(same[order], return_index=True, return_inverse=True)
        rows, weights = rows[order[first]], np.bincount(same, weights[rows[order]])
    return rows, weights, np.flatnonzero(wild), notes


def checked_weights(weights: ArrayLike, n_rows: int) -> Array:
    try:
        numbers = np.asarray(weights, float)
    except (TypeError, ValueError):
        numbers = np.empty(0)
    if numbers.shape != (n_rows,) or not np.all(np.isfinite(numbers) & (numbers >= 0)):
        raise InputError(f"sample_weight must hold a number, 0 or more, for each of {n_rows} rows.")
    if np.count_nonzero(numbers) < 5:
        raise InputError("Nearly every sample weight is zero, so there is nothing to learn from.")
    return numbers


def twins(columns: Sequence[np.ndarray], Y: Array) -> tuple[np.ndarray, bool]:
    """Number the rows so that copies and near copies share a number. Inputs may be labels.

    Where inputs and outputs take few values, rows repeat by chance, as new rows will. Held out
    together, they would teach the model that what it has seen never recurs. The flag says so.
    """
    numbers = [pd.factorize(c, sort=True)[0] if c.dtype == object else c for c in columns]
    table = np.column_stack([*numbers, Y]).astype(float)
    table = np.where(np.isnan(table), np.nan_to_num(table).max(axis=0) * 2 + 1, table) + 0.0
    hashes = pd.util.hash_array(table.ravel(), categorize=False).reshape(table.shape)
    hashes *= np.random.default_rng(0).integers(2**62, size=table.shape[1], dtype="u8") * 2 + 1
    inputs, outputs = hashes[:, : len(columns)].sum(axis=1), hashes[:, len(columns) :].sum(axis=1)
    _, first, same = np.unique(inputs + outputs, return_index=True, return_inverse=True)
    n_inputs, n_outputs = len(pd.unique(inputs)), len(pd.unique(outputs))
    crowded = n_inputs <= len(first) / 2 or len(Y) > 8 * len(first)
    if len(first) < _FEW_VALUES or (crowded and n_outputs <= len(first) / 2):
        return same, True
    # A join leaves copies that differ in one column. Outputs that never otherwise recur show it.
    for column in hashes.T[: len(columns) if len(columns) > 3 and n_outputs < len(first) else 0]:
        joined = pd.factorize((inputs + outputs - column)[first])[0]
        if joined.max() < min(0.75 * len(first), n_outputs / 0.8):
            first, same = first[np.unique(joined, return_index=True)[1]], joined[same]
            break
    same = _near_copies(table[first])[same]
    sizes = np.bincount(same)
    is_common = sizes[same] > max(_MOST_COPIES, 4 * np.median(sizes))
    return np.where(is_common, len(sizes) + np.arange(len(Y)), same), False


def copies(columns: Sequence[np.ndarray], Y: Array) -> np.ndarray | None:
    """Return `twins` as groups to hold out together, or None if rows repeat by chance."""
    same, by_chance = twins(columns, Y)
    return None if by_chance else same


def _near_copies(table: Array) -> np.ndarray:
    """Join the rows that lie far closer to each other than to the next, if many rows do."""
    points = Scaling.learn(table, "standard")(table)
    tree, reach, slack = KDTree(points), min(24, len(points) - 1), 2 * (len(points) > 10_000)
    distances = tree.query(points[:: -(-len(points) // 300)], reach + 1, eps=slack)[0] + 1e-300
    # Rows along a curve form close pairs by chance. Farther neighbours show the dimension.
    growth = np.median(np.log2(distances[:, reach] / distances[:, reach // 2]))
    n_smooth = sum(len(np.unique(column[:1000])) > _FEW_VALUES for column in table.T)
    ratio, reach = min(0.35, 0.02 ** max(growth, 1 / max(n_smooth, 1))), reach // 2
    if np.any(distances[:, 1:reach] < ratio * distances[:, 2 : reach + 1], axis=1).mean() < 0.15:
        return np.arange(len(points))
    distances, nearest = tree.query(points, reach + 1, eps=slack)
    jumps = distances[:, 1:-1] < ratio * distances[:, 2:]
    row, place = np.nonzero(np.logical_or.accumulate(jumps[:, ::-1], axis=1)[:, ::-1])
    links = coo_array((np.ones(len(row)), (row, nearest[row, place + 1])), (len(points),) * 2)
    return connected_components(links, directed=False)[1]


def wild_values(y: Array) -> np.ndarray:
    """Mark the few values that lie much farther out than even a heavy tail of the rest would."""
    values = np.unique(y)
    if len(values) <= _FEW_VALUES:
        return np.zeros(len(y), bool)
    middle = np.median(values)
    sizes = np.sort(abs(values - middle))
    largest = sizes[-2 - min(len(values) // 200, 20) :]
    heaviness = largest[:-1] / np.quantile(sizes, 0.9, method="lower")
    is_leap = largest[1:] > largest[:-1] * np.maximum(6, 2 * heaviness**1.5)
    wild = abs(y - middle) >= largest[1:][is_leap].min(initial=np.inf)
    return wild & (wild.sum() <= max(1, len(y) / 100))
