"""Tables with a row for each state, as the commands on state spaces write them."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from statecodes.spaces.space import Space
from statecodes.storage import write_csv

DECIMALS = 9  # Further digits are rounding noise.


def cell_columns(space: Space, states: Any = slice(None)) -> dict[str, np.ndarray]:
    if space.cells is None:
        return {}
    return {"row": space.cells[states, 0], "col": space.cells[states, 1]}


def write_columns(path: Path, columns: Mapping[str, Any]) -> None:
    lists = (each.tolist() if isinstance(each, np.ndarray) else each for each in columns.values())
    write_csv(path, list(columns), zip(*lists, strict=True))
