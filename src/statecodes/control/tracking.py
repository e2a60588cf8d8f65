"""A task without a reward column: keeping some columns at their set points."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from statecodes.control.history.columns import find_periods
from statecodes.errors import InputError, suggestion
from statecodes.logs.steps import Steps
from statecodes.notes import Note

Track = Mapping[Any, Any]


def tracked(steps: Steps, track: Track) -> Steps:
    """Return the steps with minus the summed distance from the set points as their reward.

    A column is given by its name or its place. A set point is a column's name, or a number.
    """
    names, periods = list(steps.names), find_periods(steps)
    distance, said = np.zeros(len(steps)), []
    for column, goal in track.items():
        place = _place(column, names, steps.before.shape[1])
        values = steps.before[:, place]
        if isinstance(goal, int | float | np.number) and np.isfinite(goal):
            errors = values - goal
            if not periods[place] and not values.min() <= goal <= values.max():
                raise InputError(
                    f"The set point {goal:g} of {column!r} is outside the log, where that "
                    f"column lies between {values.min():g} and {values.max():g}."
                )
        elif isinstance(goal, str) and goal != column:
            errors = values - steps.before[:, _place(goal, names, 0)]
        else:
            raise InputError(f"The set point of {column!r} must be a number or another column.")
        if period := periods[place]:
            errors = (errors + period / 2) % period - period / 2
        distance += np.abs(errors)
        said.append(f"{column!r} from {goal!r}")
    note = Note("tracking", f"The reward is minus the distance of {', plus that of '.join(said)}.")
    return replace(steps, rewards=-distance, notes=(*steps.notes, note))


def _place(column: Any, names: Sequence[str], width: int) -> int:
    if column in names:
        return names.index(column)
    if isinstance(column, int | np.integer) and 0 <= column < width:
        return int(column)
    raise InputError(
        f"There is no observation {column!r} to track.{suggestion(str(column), names)}"
    )
