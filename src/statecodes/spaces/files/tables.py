"""Read a table, from a file or from memory: a matrix, moves, visits, or a run on each line."""

import ast
import re
from dataclasses import replace
from functools import lru_cache
from itertools import chain

import numpy as np

from statecodes.errors import InputError
from statecodes.logs.roles import is_known_name, named_pairs
from statecodes.logs.states import whole_label
from statecodes.spaces.files.moves import moves_space
from statecodes.spaces.files.plain_columns import MAZE_HINT, unrecognised
from statecodes.spaces.files.state_columns import StateHeader, state_columns
from statecodes.spaces.formats import ROW_FORMATS
from statecodes.spaces.request import Request
from statecodes.spaces.space import Space
from statecodes.tables.body import TOTAL
from statecodes.tables.cells import PLAIN_NUMBER, Cell, Row, is_number, read_number
from statecodes.tables.delimited import is_marked
from statecodes.tables.grid import HEAD_ROWS, Grid, Line, as_lines, column_grid
from statecodes.tables.numbers import read_numbers
from statecodes.tables.table import Table

_WITHOUT_DIGITS = {"": 0.0, "inf": np.inf, "Inf": np.inf, "NA": np.nan, "nan": np.nan}


def tabular_space(grid: Grid, request: Request) -> Space:
    data = [row for row in as_lines(grid.rows) if not is_marked(row[1][0])]
    if grid.header and grid.columns and len(grid.columns[0].codes) <= 2 * len(grid.columns):
        data = [(0, grid.header)] * any(grid.header) + _sample(Table(grid))
    if data and not request.columns:
        if request.format == "visits" and not grid.columns and _are_runs(data):
            grid = runs_grid([row.cells for row in chain(grid.rows, grid.rest)], request)
        elif request.format != "visits" and (space := _matrix(data, grid, request)):
            return space
    if request.format not in (None, *ROW_FORMATS):
        raise request.fault(f"is not in the format {request.format}.")
    if grid.rows and data and all(len(row) == 3 and row[2].startswith("{") for _, row in data):
        keys = list(dict.fromkeys(key for _, row in data for key in _attributes(row[2])))
        grid.header = ["source", "target", *keys]
        grid.fill(_spread(row, keys) for row in chain(grid.rows, grid.rest))
    expected = [*chain(*request.columns.values()), *filter(None, (request.weight, request.cost))]
    table = Table(grid, expected, request.decimal, request.missing, StateHeader(request))
    return moves_space(table, *state_columns(table, _sample(table), request), request)


def _sample(table: Table) -> list[Line]:
    columns = [
        [texts[k] for k in codes[:HEAD_ROWS]] for texts, codes in map(table.coded, table.names)
    ]
    rows = list(as_lines(map(Row, table.lines.tolist(), map(list, zip(*columns, strict=True)))))
    return [row for row in rows if not is_marked(row[1][0])] or rows


def _are_runs(data: list[Line]) -> bool:
    """A few columns without a header might as well be an episode, a step and a state."""
    widths = {len(fields) for _, fields in data}
    is_header = any(map(is_known_name, data[0][1])) and len(data[0][1]) >= max(widths)
    if is_header and not set(data[0][1]) & {field for _, fields in data[1:] for field in fields}:
        return False
    return max(widths) > 1 and (len(widths) > 1 or max(widths) > 5 or len(data) == 1)


def runs_grid(runs: list, request: Request) -> Grid:
    """Return sequences of states as a log of visits."""
    are_arrays = all(isinstance(run, np.ndarray) for run in runs)
    states = np.concatenate(runs) if are_arrays else list(chain(*runs))
    episodes = np.repeat(np.arange(len(runs)), list(map(len, runs)))
    return column_grid(request.name, "sequences", ["run", "state"], [episodes, states])


@lru_cache(maxsize=10_000)
def _attributes(text: str) -> dict[str, str]:
    """Read the dictionary that networkx writes after an edge."""
    try:
        found = ast.literal_eval(re.sub(r"np\.\w+\(([^()]*)\)", r"\1", text))
        return {str(key): str(value) for key, value in found.items()}
    except (AttributeError, MemoryError, RecursionError, SyntaxError, TypeError, ValueError):
        return {}


def _spread(row: Row, keys: list[str]) -> Row:
    found = _attributes(str(row.cells[-1]))
    return Row(row.line, [*row.cells[:2], *(found.get(key, "") for key in keys)])


def _matrix(data: list[Line], grid: Grid, request: Request) -> Space | None:
    """Return the space if the rows are a matrix, with or without labels."""
    request = replace(request, notes=[*request.notes, *grid.notes])  # a copy, in case they are not
    width = max(len(fields) for _, fields in data)
    while len(data) > 2 and len(data[0][1]) == 1 < width and not is_number(data[0][1][0]):
        data = data[1:]  # a title
    header, body = data[0][1], data[1:]
    if named_pairs(header) and not set(header) & {fields[0] for _, fields in body}:
        return None
    columns = header[len(header) == width :]
    while body and (last := body[-1][1])[0] not in columns and width > 2:
        if len(last) > 1 and not TOTAL.fullmatch(last[0]):
            break
        body = body[:-1]  # a remark, which is said below
    names = [fields[0] for _, fields in body]
    if not set(names) & set(columns):
        spelling = {name.casefold(): name for name in names}
        columns = [spelling.get(name.casefold(), name) for name in columns]
    shared = set(map(whole_label, names)) & set(map(whole_label, columns))
    is_labelled = (
        len(columns) > 1
        and (len(header) < width or not is_number(header[0]))
        and len(set(names)) == len(names)
        and len(set(columns)) == len(columns)
        and 2 * len(shared) >= max(len(names), len(columns))
    )
    if is_labelled and (entries := _entries(body, 1, len(columns), grid, request)) is not None:
        states = list(dict.fromkeys(map(whole_label, [*names, *columns])))
        if len(body) + 1 < len(data):
            said = f"Skipped the remarks or totals from line {data[len(body) + 1][0]}."
            request.note("footer", said)
        if alone := [state for state in states if state not in shared]:
            said = f"Took {alone[0]!r} as a state, though it lacks a row or a column."
            request.note("lone_state", said)
        matrix = np.zeros((len(states), len(states)))
        matrix[: len(names), [states.index(whole_label(name)) for name in columns]] = entries
        are_whole = grid.columns and all(re.fullmatch(r"0|-?[1-9]\d*", state) for state in states)
        return _checked(matrix, [*map(int, states)] if are_whole else states, request, True)
    has_names = len(body) == width and (
        not any(map(is_number, header)) or header == [*map(str, range(width))]
    )
    rows = body if has_names else data
    if width < 2 or any(len(row) != width for _, row in rows):
        return None
    if len(rows) == width and (entries := _entries(rows, 0, width, grid, request)) is not None:
        states = header if has_names else [*map(str, range(width))]
        return _checked(entries, states, request, certain=False)
    cells = (cell for _, fields in rows for cell in set(fields) if cell)
    if width > 3 and all(read_number(cell).either in (0, 1) for cell in cells):
        raise request.fault(f"holds a matrix of 0 and 1 that is not square.{MAZE_HINT}")
    return None


def _entries(
    rows: list[Line], first: int, width: int, grid: Grid, request: Request
) -> np.ndarray | None:
    """Return the numbers, with 0 for an empty cell, or None if any cell is something else."""
    distinct = dict.fromkeys(chain.from_iterable(fields[first:] for _, fields in rows))
    cells = [cell for cell in distinct if cell not in _WITHOUT_DIGITS]
    if not all(PLAIN_NUMBER.fullmatch(cell) or is_number(cell) for cell in cells):
        return None

    def fault(cell: Cell, cause: str) -> InputError:
        return request.fault(f"{cell!r} {cause}", next(line for line, x in rows if cell in x))

    numbers, notes = read_numbers(cells, "entries", request.decimal, grid.usual_mark, fault)
    request.notes.extend(notes)
    values = _WITHOUT_DIGITS | dict(zip(cells, numbers.tolist(), strict=True))
    entries = np.zeros((len(rows), width))
    for row, (_, fields) in zip(entries, rows, strict=True):
        row[: len(fields) - first] = [values[cell] for cell in fields[first:]]
    return entries


def _checked(matrix: np.ndarray, states: list, request: Request, certain: bool) -> Space | None:
    """Without labels, a square of numbers is a matrix only if it has the form of one."""
    from statecodes.spaces.files.matrices import matrix_space, sums_to_one

    whole = np.array_equal(matrix, matrix.round())
    stochastic = matrix.max() <= 1 and any(sums_to_one(matrix, axis).all() for axis in (0, 1))
    symmetric = np.array_equal(matrix, matrix.T) and not matrix.diagonal().any()
    if not (certain or request.format == "matrix"):
        if len(matrix) == 2 and whole:
            return None  # two edges
        if not (stochastic or symmetric):
            if len(matrix) < 4:
                return None
            raise unrecognised(
                request,
                "is a square of numbers without labels. If it is a matrix of moves, give --format "
                f"matrix.{MAZE_HINT * bool(np.isin(matrix, (0, 1)).all())}",
            )
    return matrix_space(matrix, request, states)
