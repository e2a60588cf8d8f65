"""Which rows of a table are held out to score its model: any, whole groups, or the latest."""

import numpy as np

from statecodes.commands.modelling.columns import TrainingData
from statecodes.density.preparation import copies
from statecodes.errors import InputError

HELD_OUT_SHARE = 0.2
MAX_HELD_OUT = 2000
_ENOUGH_DISTINCT = 400
_FEWEST_UNITS = 3
_FEWEST_TRAINING_ROWS = 10


def splits(
    source: str, data: TrainingData, rng: np.random.Generator
) -> tuple[list[np.ndarray], str]:
    """Return the rows to hold out, once or in several turns, and words for how they were chosen.

    Copies of a row are held out together. They tell no more than one row does, so more rows are
    then held out in turn, until enough distinct ones have been.
    """
    n_rows, same = len(data.Y), None
    if data.groups is None and data.times is None:
        same = copies([column.to_numpy() for _, column in data.X.items()], data.Y)
    if same is None or (n_distinct := len(np.unique(same))) == n_rows:
        held, words = hold_out(source, n_rows, data.groups, data.times, rng)
        return [held], words
    place = rng.permutation(n_distinct)[np.unique(same, return_inverse=True)[1]]
    size = min(int(HELD_OUT_SHARE * n_distinct), MAX_HELD_OUT * n_distinct // n_rows + 1)
    n_turns = min(-(-_ENOUGH_DISTINCT // size), 5) if n_distinct < 0.9 * n_rows else 1
    order = rng.permutation(n_rows)
    words = f"a random sample, with the copies of each ({n_rows - n_distinct} rows repeat another)"
    turns = [order[place[order] // size == turn] for turn in range(n_turns)]
    return turns, words + f", in {n_turns} turns" * (n_turns > 1)


def hold_out(
    source: str,
    n_rows: int,
    groups: np.ndarray | None,
    times: np.ndarray | None,
    rng: np.random.Generator,
) -> tuple[np.ndarray, str]:
    """Return the held-out rows, and words for how they were chosen."""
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
        return order[:wanted], "a random sample"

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
    return order[held], words
