"""A partition read from a table, such as the partition.csv of `statecodes cluster`."""

import math
from itertools import chain
from pathlib import Path

import numpy as np

from statecodes.errors import InputError
from statecodes.spaces.space import Space
from statecodes.storage import unguarded
from statecodes.tables.grid import as_lines, text_grid
from statecodes.tables.text import read_text

Record = dict[str, str]


def read_partition(
    path: Path, space: Space, with_values: bool = False
) -> tuple[np.ndarray, np.ndarray | None]:
    """Return the states' clusters and, if asked, their log-probabilities, in the space's order.

    Clusters may have any names. Numbers from -1 up are kept, and other names are numbered.
    """
    columns = ["cluster", "log_probability"] if with_values else ["cluster"]
    lines: dict[int, int] = {}
    names, values = [""] * len(space), np.empty(len(space))
    for line, record in _records(path, columns, on_map=space.cells is not None):
        place = f"{path}, line {line}"
        if empty := [column for column in columns if not record.get(column)]:
            raise InputError(f"{place}: has no {empty[0]}.")
        state = _state(record, space, place)
        if lines.setdefault(state, line) != line:
            raise InputError(
                f"{place}: state {space.names[state]!r} is on line {lines[state]} too."
            )
        names[state] = record["cluster"]
        if with_values:
            values[state] = _log_value(record["log_probability"], place)
    if missing := [name for state, name in enumerate(space.names) if state not in lines]:
        raise InputError(
            f"{path}: lacks {len(missing):,} of the {len(space):,} states of {space.name}, such as "
            f"{missing[0]!r}. Was it made for another space?"
        )
    return _numbered(names), values if with_values else None


def _records(path: Path, columns: list[str], on_map: bool) -> list[tuple[int, Record]]:
    """Return the rows under the header. Lines above it, such as a title, are passed over."""
    grid = text_grid(read_text(path)[0], str(path))
    table = as_lines(chain(grid.rows, grid.rest))
    for _, fields in table:
        header = [field.casefold().replace(" ", "_") for field in fields]
        if "cluster" in header and ("state" in header or (on_map and {"row", "col"} <= {*header})):
            break
    else:
        raise InputError(f"{path}: has no header line with the columns state and cluster.")
    for column in ("state", *columns):
        if header.count(column) > 1 or (column in columns and column not in header):
            raise InputError(f"{path}: needs one column {column}, and has {header.count(column)}.")
    records = []
    for line, fields in table:
        if len(fields) > len(header):
            raise InputError(
                f"{path}, line {line}: has {len(fields)} fields under a header of {len(header)}. "
                "Put quotation marks around a state that holds the separator."
            )
        records.append((line, dict(zip(header, fields, strict=False))))
    return records


def _state(record: Record, space: Space, place: str) -> int:
    name = unguarded(record.get("state", ""))
    # A spreadsheet may take "3,10" for a number and save it as 3.1, but leaves row and col alone.
    if space.cells is not None and record.get("row") and record.get("col"):
        name = ",".join(record[axis].removesuffix(".0") for axis in ("row", "col"))
    try:
        return space.index(name)
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def _log_value(text: str, place: str) -> float:
    value = _number(text)
    if not value < math.inf:
        raise InputError(f"{place}: the log_probability {text!r} is not a number or -inf.")
    return value


def _number(text: str) -> float:
    try:
        return float(text.replace(",", ".").replace("−", "-"))
    except ValueError:
        return math.nan


def _numbered(names: list[str]) -> np.ndarray:
    numbers = np.array(list(map(_number, names)))
    if np.isin(numbers, np.arange(-1, len(names) + 1)).all():
        return numbers.astype(int)
    return np.unique(names, return_inverse=True)[1]
