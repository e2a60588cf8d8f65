"""Hand a file, or an object in memory, to the reader of its format."""

import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from statecodes.errors import InputError, LimitError
from statecodes.spaces.files.environments import environment_space
from statecodes.spaces.files.line_formats import LINE_READERS
from statecodes.spaces.files.maps import MAP_READERS, maze_map
from statecodes.spaces.files.p_tables import table_space
from statecodes.spaces.files.recognition import ambiguous, likely_format, signature
from statecodes.spaces.files.tables import runs_grid, tabular_space
from statecodes.spaces.formats import ROW_FORMATS
from statecodes.spaces.grids import grid_space
from statecodes.spaces.request import Request
from statecodes.spaces.space import Space
from statecodes.storage import stored_kind
from statecodes.tables.arrays import NUMPY, array_columns, array_format, read_arrays
from statecodes.tables.columns import frame_columns
from statecodes.tables.grid import binary_grid, column_grid, decoded, text_grid
from statecodes.tables.records import are_records, parse_json, record_columns
from statecodes.tables.text import read_bytes

# The readers that import networkx, SciPy or Pillow are loaded only for files that need them.

_PICTURE = re.compile(
    rb"(?s)\x89PNG|\xff\xd8\xff|GIF8[79]a|BM....\0\0\0\0|II\*\0|MM\0\*|RIFF....WEBP"
    rb"|P[1-6]\s+(#[^\n]*\n\s*)*\d+\s+\d+\s"
)


def file_space(path: Path, request: Request) -> Space:
    content = read_bytes(path)
    if grid := binary_grid(content, request.name, request.sheet):
        return tabular_space(grid, request)
    if array_format(content) == NUMPY and stored_kind(path):
        return object_space(Space.load(path), request)
    if array_format(content):
        from statecodes.spaces.files.matrices import chosen_arrays

        arrays = read_arrays(content, request.name, request.notes)
        if (chosen := chosen_arrays(arrays, content, request)) is not None:
            return object_space(chosen, request)
        return _columns_space(*array_columns(arrays, request.name, request.notes), request)
    if _PICTURE.match(content):
        from statecodes.spaces.files.pictures import picture_map

        request.check_fits("picture")
        return grid_space(picture_map(content, request), request, "picture")
    if not (text := decoded(content, request.name, request.notes)).strip():
        raise request.fault("the file is empty.")
    return _text_space(text, path, request)


def _text_space(text: str, path: Path, request: Request) -> Space:
    format = signature(text, request)
    if format == "json":
        return object_space(parse_json(text, request.name, request.notes), request, from_json=True)
    if format == "matrix_market":
        from statecodes.spaces.files.matrices import matrix_market

        return matrix_market(text, request)
    if format:
        request.check_fits(format)
    guessed = not (format or request.format)
    format = format or request.format or likely_format(text, path.suffixes, request)
    try:
        if format in ("graphml", "gexf", "gml"):
            from statecodes.spaces.files.graph_files import graph_file_space

            return graph_file_space(text, format, request)
        if format == "ros":
            from statecodes.spaces.files.pictures import ros_map

            return grid_space(ros_map(text, path.parent, request), request, format)
        if format in MAP_READERS:
            return grid_space(MAP_READERS[format](text, request), request, format)
        if format in LINE_READERS:
            return LINE_READERS[format](text, request)
    except InputError as error:
        if guessed and not isinstance(error, LimitError):
            raise InputError(f"{error} (Read as {format}; --format names another.)") from None
        raise
    return tabular_space(text_grid(text, request.name), request)


def _columns_space(names: list[str], columns: list[Any], request: Request) -> Space:
    return tabular_space(column_grid(request.name, "columns", names, columns), request)


def object_space(source: Any, request: Request, from_json: bool = False) -> Space:
    if isinstance(source, Space):
        plain = Request(request.name, unweighted=request.unweighted, notes=request.notes)
        return source if request == plain else object_space(source.to_graph(), request)
    if hasattr(source, "adj") and hasattr(source, "is_directed"):
        from statecodes.spaces.files.graph_files import networkx_space

        return networkx_space(source, replace(request, format=None))
    if hasattr(source, "unwrapped"):
        return environment_space(source, request)
    if hasattr(source, "columns") and hasattr(source, "dtypes"):
        return _columns_space(*frame_columns(source), request)
    if hasattr(source, "dtype") and len(source.shape) == 1 and not any(map(np.ndim, source[:1])):
        return _columns_space(["run", "state"], [np.zeros(len(source)), source], request)
    if isinstance(source, Mapping):
        if "nodes" in source and ("links" in source or "edges" in source):
            from statecodes.spaces.files.graph_files import graph_file_space

            return graph_file_space(source, "node_link", request)
        return table_space(source, request)
    if isinstance(source, list):
        return _list_space(source, request, from_json)
    if isinstance(source, tuple) and len(source) == 2:
        return _array_space(source[0], request, rewards=source[1])
    if hasattr(source, "dtype") and hasattr(source, "ndim"):
        return _array_space(source, request)
    raise InputError(
        "A file, a networkx graph, a matrix, a data frame, a Gymnasium environment or its P table "
        f"is needed, not a {type(source).__name__}."
    )


def _array(nested: Any) -> np.ndarray:
    try:
        return np.ma.array(nested, float)
    except (OverflowError, TypeError, ValueError):
        return np.empty(0)


def _list_space(source: list[Any], request: Request, from_json: bool) -> Space:
    """A list is a P table, a maze, a matrix or records, by how deeply it is nested."""
    first = source[0] if source else None
    if hasattr(first, "toarray"):
        return _array_space(source, request)
    if are_records(source):
        return _columns_space(*record_columns(source), request)
    if isinstance(first, str | int | np.integer):
        return tabular_space(runs_grid([source], request), request)
    are_runs = first is not None and all(getattr(each, "ndim", 0) == 1 for each in source)
    are_runs = are_runs and {len(run) for run in source} != {len(source)}
    if are_runs or (request.format == "visits" and not request.columns and isinstance(first, list)):
        return tabular_space(runs_grid(source, request), request)
    array = _array(source)
    if array.size and array.ndim in (2, 3) and not (from_json and _is_maze(array, request)):
        return _array_space(array, request)
    is_row = isinstance(first, list | tuple) and len(first) > 0
    if is_row and not any(isinstance(cell, list | tuple | dict) for cell in source[0]):
        return grid_space(maze_map(source, request), request, "d4rl")
    return table_space(source, request)


def _is_maze(array: np.ndarray, request: Request) -> bool:
    """In JSON, rows of whole numbers are a maze, unless they could be a graph's adjacency."""
    if array.ndim != 2 or request.format:
        return array.ndim == 2 and request.format == "d4rl"
    is_adjacency = array.shape[0] == array.shape[1] > 2 and not array.trace() and array.any()
    if is_adjacency and np.isin(array, (0, 1)).all():
        raise ambiguous(request, "d4rl", "matrix")
    return np.array_equal(array, array.round())


def _array_space(array: Any, request: Request, rewards: Any = None) -> Space:
    from statecodes.spaces.files.matrices import matrix_space

    is_table = isinstance(array, np.ndarray) and array.ndim == 2 and array.dtype.kind in "biuf"
    if is_table and rewards is None:
        array = array if np.ma.is_masked(array) else np.asarray(array)
        if request.format == "d4rl":
            return grid_space(maze_map(array, request), request, "d4rl")
        if request.format == "visits" and not request.columns and array.shape[1] > 5:
            return tabular_space(runs_grid(list(array), request), request)
        if request.columns or request.format in ROW_FORMATS or array.shape[1] == 2 < len(array):
            return _columns_space([""] * array.shape[1], list(array.T), request)
        walled = len(array) > 2 and np.isin(array, (0, 1)).all() and array[[0, -1]].all()
        if walled and not array.all() and not request.format:
            raise ambiguous(request, "d4rl", "matrix")
    return matrix_space(array, request, rewards=rewards)
