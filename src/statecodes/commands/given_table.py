"""The rows that a program hands to a loaded model, read as a command reads its file."""

import warnings
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any

from statecodes.errors import InputError
from statecodes.tables.frames import frame_rows
from statecodes.tables.grid import Grid
from statecodes.tables.table import Table, read_table


@contextmanager
def given_table(source: Any, expected: Collection[str]) -> Iterator[Table]:
    """Yield a file or a data frame as a table, and then warn of what its reading assumed."""
    if isinstance(source, str | PathLike):
        table = read_table(Path(source), expected=expected)
    elif hasattr(source, "iloc") and hasattr(source, "columns"):
        # With labels, no row is empty or a footer, so the results line up with the frame.
        rows = list(frame_rows(source.reset_index(drop=True).rename_axis("rownames")))
        table = Table(Grid("the data frame", "data frame", rows, [], has_header=True), (), None)
    else:
        raise InputError(f"A file's name or a data frame is needed, not a {type(source).__name__}.")
    yield table
    for note in table.notes:
        warnings.warn(note, stacklevel=5)
