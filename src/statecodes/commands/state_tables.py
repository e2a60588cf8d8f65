"""Tables with a row for each state, as the commands on state spaces write them."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from statecodes.spaces.space import Space

DECIMALS = 9  # Further digits are rounding noise.


def cell_columns(space: Space, states: Any = slice(None)) -> dict[str, np.ndarray]:
    if space.cells is None:
        return {}
    return place_columns(space, space.cells[states])


def place_columns(space: Space, cells: np.ndarray) -> dict[str, np.ndarray]:
    """Return `row` and `col`, and on a ROS map also `x` and `y` in metres."""
    columns = {"row": cells[:, 0], "col": cells[:, 1]}
    if space.frame and space.shape:
        columns["x"], columns["y"] = space.frame.points(cells, space.shape[0]).T
    return columns


def cell_lines(space: Space, start: Any, goals: Sequence[Any]) -> list[str]:
    """Say how the cells that the user named were read, since many maps are used with x,y."""
    named = [("start", start)] * (start is not None) + [("goal", goal) for goal in goals]
    if space.cells is None or not named:
        return []
    cells = ((role, *space.cells[space.index(state)]) for role, state in named)
    places = "; ".join(f"{role} in row {row}, column {col}" for role, row, col in cells)
    return [f"Counted from 0 at the top left: {places}."]
