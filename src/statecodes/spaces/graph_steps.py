"""The steps of a log, kept with its graph for as long as nobody changes the graph's moves.

They refer to states by the nodes' attribute `number`, so the graph may be relabelled or reordered.
"""

import zlib
from dataclasses import replace
from typing import Any

import numpy as np

from statecodes.spaces.space import Space


def packed_steps(space: Space) -> dict[str, Any]:
    """Return the steps as plain lists, which networkx can write to a file with the graph."""
    assert space.steps is not None
    columns = {key: array.tolist() for key, array in space.steps.arrays().items()}
    return {"columns": columns, "checksum": _checksum(space, np.arange(len(space)))}


def with_steps(space: Space, numbers: np.ndarray, packed: dict[str, Any]) -> Space:
    """Give a space its steps back, if its moves are still those that the steps made."""
    from statecodes.logs.steps import Steps

    if _checksum(space, numbers) != packed["checksum"]:
        return space
    columns: dict[str, Any] = {
        key: np.array(each, ndmin=1) for key, each in packed["columns"].items()
    }
    for key in ("known", "terminated", "follows"):  # GML writes flags as numbers
        columns[key] = columns[key].astype(bool)
    steps, state = Steps(**columns), numbers.argsort()
    return replace(
        space, steps=replace(steps, before=state[steps.before], after=state[steps.after])
    )


def _checksum(space: Space, numbers: np.ndarray) -> int:
    moves = numbers[space.origins] * len(space) + numbers[space.indices]
    columns = [each for each in (moves, space.weights, space.costs) if each is not None]
    table = np.column_stack(columns)[moves.argsort()]
    return zlib.crc32(np.append(np.sort(numbers), table).astype("<f8").tobytes())
