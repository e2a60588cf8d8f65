"""The rows that a program hands to a loaded model, read as a command reads its file."""

import warnings
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any

from statecodes.errors import InputError
from statecodes.tables.columns import frame_columns
from statecodes.tables.grid import column_grid
from statecodes.tables.table import Table, read_table


@contextmanager
def given_table(source: Any, expected: Collection[str]) -> Iterator[Table]:
    """Yield a file or a data frame as a table, and then warn of what its reading assumed."""
    if isinstance(source, str | PathLike):
        table = read_table(Path(source), expected=expected)
    elif hasattr(source, "columns"):
        frame = source.reset_index(drop=True) if hasattr(source, "iloc") else source
        table = Table(column_grid("the data frame", "data frame", *frame_columns(frame)))
    else:
        raise InputError(f"A file's name or a data frame is needed, not a {type(source).__name__}.")
    yield table
    for note in table.notes:
        warnings.warn(note, stacklevel=5)
