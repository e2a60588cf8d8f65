"""A column's cells, each distinct one held once, or the numbers that its source declares."""

from typing import Any, NamedTuple

import numpy as np

from statecodes.storage import unguarded
from statecodes.tables.cells import Cell, as_cell


class Column(NamedTuple):
    """Row i holds `values[codes[i]]`. The values are cells, or else numbers or vectors."""

    values: np.ndarray
    codes: np.ndarray

    @property
    def is_numeric(self) -> bool:
        return not self.values.dtype.hasobject

    def take(self, rows: np.ndarray) -> "Column":
        used, codes = np.unique(self.codes[rows], return_inverse=True)
        return Column(self.values[used], codes)

    def as_cells(self) -> "Column":
        if not self.is_numeric:
            return self
        axis = 0 if self.values.ndim > 1 else None
        values, codes = np.unique(self.values, axis=axis, return_inverse=True)
        cells = np.array(list(map(as_cell, values.tolist())), dtype=object)
        return Column(cells, codes.ravel()[self.codes])


class Coder:
    """Gathers a column block by block, which keeps long logs small."""

    def __init__(self) -> None:
        self._index: dict[Cell, int] = {}
        self._blocks: list[np.ndarray] = []

    def add(self, cells: Any) -> "Coder":
        index = self._index
        self._blocks.append(np.array([index.setdefault(cell, len(index)) for cell in cells], "i"))
        return self

    def column(self) -> Column:
        cells = [unguarded(cell) if isinstance(cell, str) else cell for cell in self._index]
        return Column(np.array(cells, dtype=object), np.concatenate(self._blocks))


def is_category(values: Any) -> bool:
    return str(getattr(values, "dtype", "")).lower().startswith(("categor", "enum"))


def typed_column(values: Any) -> Column:
    """Take a list, an array, or a series of pandas or polars, with the type that it declares."""
    if isinstance(values, list):
        return Coder().add(map(as_cell, values)).column()
    array = np.asarray(values)
    is_whole = is_category(values) or "int" in str(values.dtype).lower()
    if array.dtype.kind == "m":
        array = array / np.timedelta64(1, "s")
    elif array.dtype.kind in "MS":
        array = array.astype(str) if array.dtype.kind == "M" else np.char.decode(array, "latin1")
    elif array.dtype.kind == "f" and array.ndim == 1 and is_whole:
        array = np.array(values.to_list(), dtype=object)  # as floats, long ids would merge
    if array.ndim > 1:
        array = array.reshape(len(array), int(np.prod(array.shape[1:])))
    if array.dtype.kind in "iuf" or (array.ndim > 1 and array.dtype.kind == "b"):
        return Column(array, np.arange(len(array)))
    return Coder().add(map(as_cell, array.tolist())).column()


def frame_columns(frame: Any) -> tuple[list[str], list[Any]]:
    """Return a data frame's names and series. An index that only counts the rows is left out."""
    if hasattr(frame, "lazy"):  # polars
        frame = frame.lazy().collect()
        return frame.columns, frame.get_columns()
    names = [str(name).strip() for name in frame.columns]
    series, index = [frame.iloc[:, place] for place in range(len(names))], frame.index
    if any(index.names) or index.dtype.kind not in "iu" or index.equals(frame.columns):
        levels = [index.get_level_values(level) for level in range(index.nlevels)]
        return [*(str(name or "") for name in index.names), *names], [*levels, *series]
    return ([""] * len(names) if list(frame.columns) == [*range(len(names))] else names), series
