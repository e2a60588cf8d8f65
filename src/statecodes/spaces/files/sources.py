"""Hand a file, or an object in memory, to the reader of its format."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from statecodes.errors import InputError
from statecodes.spaces.files.json_text import parse_json
from statecodes.spaces.files.line_formats import LINE_READERS
from statecodes.spaces.files.maps import MAP_READERS, maze_map
from statecodes.spaces.files.p_tables import environment_space, table_space
from statecodes.spaces.files.recognition import ambiguous, likely_format, signature
from statecodes.spaces.files.rows import rows_space
from statecodes.spaces.formats import ROW_FORMATS
from statecodes.spaces.grids import grid_space
from statecodes.spaces.reading import Reading
from statecodes.spaces.space import Space
from statecodes.storage import stored_kind
from statecodes.tables.cells import Row, as_cell, as_text
from statecodes.tables.delimited import TOTAL, Line, label_rows
from statecodes.tables.frames import PARQUET_MARK, frame_rows, read_parquet
from statecodes.tables.grid import WORKBOOK_MARKS, workbook_grid
from statecodes.tables.text import ZIP_MARK, decode, read_bytes

# The readers that import networkx, SciPy or Pillow are loaded only for files that need them.

_PICTURE = re.compile(
    rb"(?s)\x89PNG|\xff\xd8\xff|GIF8[79]a|BM....\0\0\0\0|II\*\0|MM\0\*|RIFF....WEBP"
    rb"|P[1-6]\s+(#[^\n]*\n\s*)*\d+\s+\d+\s"
)


def file_space(path: Path, reading: Reading) -> tuple[Space, Any]:
    """Return the space, and the networkx graph behind it if there is one."""
    content = read_bytes(path)
    is_numpy = content.startswith(ZIP_MARK) and b".npy" in content[:300]
    if reading.sheet is not None and (is_numpy or not content.startswith(WORKBOOK_MARKS)):
        raise reading.fault(f"is not a workbook, so it has no sheet {reading.sheet!r}.")
    if is_numpy and stored_kind(path):
        return object_space(Space.load(path), reading)
    if is_numpy or content.startswith((b"\x93NUMPY", b"MATLAB ")):
        from statecodes.spaces.files.matrices import load_numpy

        return object_space(load_numpy(content, reading), reading)
    if content.startswith(WORKBOOK_MARKS):
        grid = workbook_grid(content, reading.name, reading.sheet)
        reading.notes.extend(grid.notes)
        last = as_text(grid.rows[-1].cells[0])
        if TOTAL.fullmatch(last) and not any(last in row.cells for row in grid.rows[:-1]):
            reading.notes.append(f"Skipped the total in row {grid.rows.pop().line}.")
        return rows_space(_fields(grid.rows), reading), None
    if content.startswith(PARQUET_MARK) and content.endswith(PARQUET_MARK):
        return object_space(read_parquet(content, reading.name), reading)
    if _PICTURE.match(content):
        from statecodes.spaces.files.pictures import picture_map

        reading.check_fits("picture")
        return grid_space(picture_map(content, reading), reading, "picture"), None
    text, encoding = decode(content, reading.name)
    if not text.strip():
        raise reading.fault("the file is empty.")
    if encoding == "cp1252":
        reading.notes.append("Took the file, which is not UTF-8, as Windows-1252.")
    return _text_space(text, path, reading)


def _text_space(text: str, path: Path, reading: Reading) -> tuple[Space, Any]:
    format = signature(text, reading)
    if format == "json":
        return object_space(parse_json(text, reading.name), reading, from_json=True)
    if format == "matrix_market":
        from statecodes.spaces.files.matrices import matrix_market

        return matrix_market(text, reading), None
    if format:
        reading.check_fits(format)
    guessed = not (format or reading.format)
    format = format or reading.format or likely_format(text, path.suffixes, reading)
    try:
        if format in ("graphml", "gexf", "gml"):
            return _graph_space(text, format, reading)
        if format == "ros":
            from statecodes.spaces.files.pictures import ros_map

            return grid_space(ros_map(text, path.parent, reading), reading, format), None
        if format in MAP_READERS:
            return grid_space(MAP_READERS[format](text, reading), reading, format), None
        if format in LINE_READERS:
            return LINE_READERS[format](text, reading), None
    except InputError as error:
        if guessed and "which is the limit" not in str(error):
            raise InputError(f"{error} (Read as {format}; --format names another.)") from None
        raise
    return rows_space(label_rows(text, reading.name, reading.notes), reading), None


def _graph_space(content: Any, format: str, reading: Reading) -> tuple[Space, Any]:
    from statecodes.spaces.files.graph_files import networkx_space, parse_graph

    graph = parse_graph(content, format, reading)
    return networkx_space(graph, reading, format), graph


def _fields(rows: Iterable[Row]) -> Iterator[Line]:
    for number, cells in rows:
        fields = list(map(as_text, cells))
        while fields and not fields[-1]:
            fields.pop()
        if fields:
            yield number, fields


def object_space(source: Any, reading: Reading, from_json: bool = False) -> tuple[Space, Any]:
    if isinstance(source, Space):
        plain = Reading(reading.name, unweighted=reading.unweighted, notes=reading.notes)
        return (source, None) if reading == plain else object_space(source.to_graph(), reading)
    if hasattr(source, "adj") and hasattr(source, "is_directed"):
        from statecodes.spaces.files.graph_files import networkx_space

        return networkx_space(source, replace(reading, format=None)), source
    if hasattr(source, "unwrapped"):
        return environment_space(source, reading), None
    if hasattr(source, "iloc") and hasattr(source, "columns"):
        return rows_space(_fields(frame_rows(source)), reading), None
    if isinstance(source, Mapping):
        if "nodes" in source and ("links" in source or "edges" in source):
            return _graph_space(source, "node_link", reading)
        return table_space(source, reading), None
    if isinstance(source, list):
        return _list_space(source, reading, from_json), None
    if isinstance(source, tuple) and len(source) == 2:
        from statecodes.spaces.files.matrices import matrix_space

        return matrix_space(source[0], reading, rewards=source[1]), None
    if hasattr(source, "dtype") and hasattr(source, "ndim"):
        return _array_space(source, reading), None
    raise InputError(
        "A file, a networkx graph, a matrix, a data frame, a Gymnasium environment or its P table "
        f"is needed, not a {type(source).__name__}."
    )


def _array(nested: Any) -> np.ndarray | None:
    try:
        return np.ma.array(nested, float)
    except (OverflowError, TypeError, ValueError):
        return None


def _list_space(source: list[Any], reading: Reading, from_json: bool) -> Space:
    """A list is a P table, a maze, a matrix or records, by how deeply it is nested."""
    first = source[0] if source else None
    if hasattr(first, "toarray"):
        return _array_space(source, reading)
    if (
        isinstance(first, Mapping)
        and first
        and not any(isinstance(x, list | tuple) for x in first.values())
    ):
        names = list(first)
        rows = [
            names,
            *([each.get(name) for name in names] for each in source if isinstance(each, Mapping)),
        ]
        return rows_space(
            _fields(Row(k, [*map(as_cell, row)]) for k, row in enumerate(rows)), reading
        )
    array = _array(source)
    is_flat = isinstance(first, list | tuple) and not any(
        isinstance(x, list | tuple | dict) for x in first
    )
    if array is not None and array.size and array.ndim in (2, 3):
        is_maze = (
            array.ndim == 2 and np.isin(array, (0, 1)).all() and reading.format in (None, "d4rl")
        )
        if from_json and is_maze and not reading.format and _is_adjacency(array):
            raise ambiguous(reading, "d4rl", "matrix")
        if not (
            from_json and (is_maze or (array.ndim == 2 and _is_whole(array) and not reading.format))
        ):
            return _array_space(array, reading)
    if is_flat and first:
        return grid_space(maze_map(source, reading), reading, "d4rl")
    return table_space(source, reading)


def _is_whole(array: np.ndarray) -> bool:
    return np.array_equal(array, array.round())


def _is_adjacency(array: np.ndarray) -> bool:
    return bool(array.shape[0] == array.shape[1] > 2 and not array.trace() and array.any())


def _array_space(array: Any, reading: Reading) -> Space:
    from statecodes.spaces.files.matrices import matrix_space

    if isinstance(array, np.ndarray) and array.ndim == 2 and array.dtype.kind in "biuf":
        array = array if np.ma.is_masked(array) else np.asarray(array)
        if reading.format == "d4rl":
            return grid_space(maze_map(array, reading), reading, "d4rl")
        if reading.columns or reading.format in ROW_FORMATS or array.shape[1] == 2 < len(array):
            rows = (Row(k, row) for k, row in enumerate(array.astype(float).tolist(), start=1))
            return rows_space(_fields(rows), reading)
        walled = len(array) > 2 and np.isin(array, (0, 1)).all() and array[[0, -1]].all()
        if walled and not array.all() and not reading.format:
            raise ambiguous(reading, "d4rl", "matrix")
    return matrix_space(array, reading)
