"""Which rows of a table are held out to score its model: any, whole groups, or the latest."""

import numpy as np

from statecodes.errors import InputError
from statecodes.tables.table import Table

HELD_OUT_SHARE = 0.2
MAX_HELD_OUT = 2000
_FEWEST_UNITS = 3
_FEWEST_TRAINING_ROWS = 10


def hold_out(
    source: str,
    n_rows: int,
    groups: np.ndarray | None,
    times: np.ndarray | None,
    rng: np.random.Generator,
) -> tuple[np.ndarray, np.ndarray, str]:
    """Return the held-out rows, the others, and words for how they were chosen."""
    wanted = min(round(HELD_OUT_SHARE * n_rows), MAX_HELD_OUT)
    order = rng.permutation(n_rows)
    if groups is not None:
        unit = np.unique(groups, return_inverse=True)[1]
        ranking = rng.permutation(unit.max() + 1)
        if times is not None:
            middles = np.bincount(unit, times) / np.bincount(unit)
            ranking = ranking[np.argsort(-middles[ranking], stable=True)]
        unit = np.argsort(ranking)[unit]
    elif times is not None:
        unit = np.unique(-times, return_inverse=True)[1]
    else:
        return order[:wanted], order[wanted:], "a random sample"

    totals = np.bincount(unit).cumsum()
    count = 1 + int(abs(totals[:-2] - wanted).argmin()) if len(totals) >= _FEWEST_UNITS else 0
    held = unit[order] < count
    if not count or np.sum(~held) < _FEWEST_TRAINING_ROWS:
        raise InputError(
            f"{source}: has {len(totals)} {'times' if groups is None else 'groups'}. To hold some "
            f"out, it needs at least {_FEWEST_UNITS}, and {_FEWEST_TRAINING_ROWS} rows to remain."
        )
    words = "the latest" if groups is None else f"those of {count} of the {len(totals)} groups"
    if groups is not None and times is not None:
        is_later = times[order[held]].min() >= times[order[~held]].max()
        words += ", the latest" if is_later else ", which overlap the others in time"
    return order[held], order[~held], words


def group_labels(table: Table, name: str) -> np.ndarray:
    """Return a number for each row's group, or NaN if it has none."""
    labels = np.array(table.labels(name))
    return np.where(labels == "", np.nan, np.unique(labels, return_inverse=True)[1])
