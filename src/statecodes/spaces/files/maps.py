"""Readers of maps that are written as text."""

import re
from collections.abc import Callable

import numpy as np

from statecodes.errors import InputError
from statecodes.spaces.grids import (
    ASCII,
    Cell,
    Line,
    Map,
    ascii_lines,
    map_lines,
    parse_map,
    without_outside,
)
from statecodes.spaces.request import Request
from statecodes.tables.records import parse_json

WALL, FREE, START, GOAL, TRAP = Cell.WALL, Cell.FREE, Cell.START, Cell.GOAL, Cell.TRAP

# One symbol a cell. S, G and W mean different things from one format to the next.
LEGENDS = {
    "ascii": ASCII,
    "mdp": {"X": WALL, ".": FREE, "S": START, "G": GOAL},
    "simple_rl": {"w": WALL, "-": FREE, "a": START, "g": GOAL, "l": FREE},
    "frozenlake": {"S": START, "F": FREE, "H": TRAP, "G": GOAL},
}
_MOVINGAI = {**dict.fromkeys(".GS", FREE), **dict.fromkeys("@OT", WALL), "W": Cell.WATER}
_D4RL = {"1": WALL, "0": FREE, "r": START, "g": GOAL, "c": FREE}

# An object and its colour: walls, locked doors, goals, lava, then floor, doors, keys, balls, boxes.
_MINIGRID_OBJECTS = {"W": WALL, "L": WALL, "G": GOAL, "V": TRAP, **dict.fromkeys("FDKAB", FREE)}
_MINIGRID = {
    **{kind + colour: cell for kind, cell in _MINIGRID_OBJECTS.items() for colour in "RGBPY"},
    "  ": Cell.BLANK,
    "__": FREE,
    **dict.fromkeys([">>", "VV", "<<", "^^"], START),
}

MDP_SIZE = re.compile(r"\s*(\d{1,9})\s*,\s*(\d{1,9})")


def unspaced(lines: list[Line]) -> list[Line] | None:
    """Return the rows of a map that has a separator between all its symbols, without them."""
    indent = min((len(line) - len(line.lstrip(" ")) for _, line in lines if line), default=0)
    rows = [line[indent:] for _, line in lines]
    if max(map(len, rows), default=0) < 3:
        return None
    if not any(row[1::2].strip(" ") for row in rows):
        return [(number, row[::2]) for (number, _), row in zip(lines, rows, strict=True)]
    for gap in (r"[ ]*[\t,;][ ]*", "  ", "   "):
        if all(re.fullmatch(rf"[^\s,;]({gap}[^\s,;])+[,;]?", row.strip()) for row in rows):
            return [(number, re.sub(r"[\s,;]", "", line)) for number, line in lines]
    return None


def _typed(lines: list[Line], request: Request) -> list[Line]:
    if tight := unspaced(lines):
        request.note("assumed", "Took the gaps between the map's symbols as separators, not cells.")
    return tight or lines


def _ascii(text: str, request: Request) -> Map:
    lines = map_lines(text)
    plan = parse_map(
        _typed(lines, request) if unspaced(lines) else ascii_lines(text), ASCII, request
    )
    return plan._replace(cells=without_outside(plan.cells, request))


def _plain(format: str) -> Callable[[str, Request], Map]:
    return lambda text, request: parse_map(
        _typed(map_lines(text), request), LEGENDS[format], request
    )


def _movingai(text: str, request: Request) -> Map:
    lines = map_lines(text)
    header: dict[str, int] = {}
    for count, (number, line) in enumerate(lines, start=1):
        key, *value = line.lower().split() or [""]
        if key == "map":
            if header.keys() != {"height", "width"}:
                raise request.fault("'height' and 'width' must precede 'map'.", number)
            _check_height(lines[count:], header["height"], request)
            return parse_map(lines[count:], _MOVINGAI, request, header["width"])
        if key in ("height", "width") and re.fullmatch(r"\d{1,9}", " ".join(value)):
            header[key] = int(value[0])
        elif key not in ("type", ""):
            raise request.fault(
                f"expected 'type octile', 'height N', 'width N' or 'map', not {line[:40]!r}.",
                number,
            )
    raise request.fault("the file ends before the line 'map'.", lines[-1][0])


def _mdp(text: str, request: Request) -> Map:
    lines = map_lines(text)
    size = MDP_SIZE.fullmatch(lines[0][1])
    if not size:
        return _plain("mdp")(text, request)
    rows = [line for line in lines[1:] if line[1]]
    _check_height(rows, int(size[1]), request)
    return parse_map(_typed(rows, request), LEGENDS["mdp"], request, int(size[2]))


def _check_height(rows: list[Line], height: int, request: Request) -> None:
    if len(rows) != height or not rows:
        line = rows[min(height, len(rows) - 1)][0] if rows else None
        raise request.fault(f"the map has {len(rows)} rows, where its header says {height}.", line)


def _minigrid(text: str, request: Request) -> Map:
    """Blank rows at the top count as rows only if they are as wide as the map."""
    lines, raw = map_lines(text), text.split("\n")
    width = max(len(line) for _, line in lines)
    while lines[0][0] > 1 and len(raw[lines[0][0] - 2]) >= width:
        lines.insert(0, (lines[0][0] - 1, ""))
    padded = [(number, line.ljust(width + len(line) % 2 - width % 2)) for number, line in lines]
    plan = parse_map(padded, _MINIGRID, request)
    cells = without_outside(plan.cells, request)
    for row, (number, line) in enumerate(lines):
        if cells[row, len(line) // 2 :].any():
            raise request.fault("the row ends before its wall.", number)
    doors = [
        f"{row},{col}"
        for row, (_, line) in enumerate(lines)
        for col, symbol in enumerate(line[::2])
        if symbol == "L" and cells[row, col] == WALL
    ]
    if doors:
        said = f"Took the locked door at {' and '.join(doors)} as closed"
        request.note("assumed", f"{said}, since keys are not modelled.")
    return plan._replace(cells=cells)


def _d4rl(text: str, request: Request) -> Map:
    """A JSON list of rows, or the same 1 and 0 as lines of text."""
    if not text.lstrip().startswith("["):
        lines = [(k, re.sub(r"\.0*(e\+00)?|[\s,;]", "", line)) for k, line in map_lines(text)]
        return parse_map(lines, _D4RL, request)
    return maze_map(parse_json(text, request.name, request.notes), request)


def maze_map(rows: object, request: Request) -> Map:
    name = request.name
    if isinstance(rows, np.ndarray):
        rows = rows.astype(float).tolist()
    if not isinstance(rows, list) or not rows or not all(isinstance(row, list) for row in rows):
        raise InputError(f"{name}: a D4RL maze is a list of rows, each a list of cells.")
    lines = []
    for number, row in enumerate(rows):
        if len(row) != len(rows[0]):
            raise InputError(
                f"{name}, row {number} (from 0): has {len(row)} cells, where row 0 has "
                f"{len(rows[0])}."
            )
        symbols = [str(value).removesuffix(".0") for value in row]
        if unknown := set(symbols) - _D4RL.keys() - request.terrain.keys():
            col = min(map(symbols.index, unknown))
            raise InputError(
                f"{name}, cell {number},{col}: unknown symbol {symbols[col][:40]!r}. "
                f"This format has {', '.join(_D4RL)}."
            )
        lines.append((number + 1, "".join(symbols)))
    return parse_map(lines, _D4RL, request)


MAP_READERS: dict[str, Callable[[str, Request], Map]] = {
    "movingai": _movingai,
    "ascii": _ascii,
    "mdp": _mdp,
    "simple_rl": _plain("simple_rl"),
    "frozenlake": _plain("frozenlake"),
    "minigrid": _minigrid,
    "d4rl": _d4rl,
}
