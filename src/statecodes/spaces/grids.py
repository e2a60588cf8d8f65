"""Maps: rows of symbols, and the moves between their cells."""

from collections.abc import Mapping, Sequence
from enum import IntEnum
from statistics import mode
from typing import NamedTuple

import numpy as np

from statecodes.checks import check_choice, check_positive
from statecodes.errors import InputError
from statecodes.spaces.frame import Frame
from statecodes.spaces.request import Request
from statecodes.spaces.space import Space, check_size


class Cell(IntEnum):
    WALL = 0
    FREE = 1
    START = 2
    GOAL = 3
    TRAP = 4  # can be entered and not left
    WATER = 5  # joined only to water
    BLANK = 6  # free, unless it lies outside the walls


class Map(NamedTuple):
    cells: np.ndarray
    costs: np.ndarray | None = None  # of entering each cell
    frame: Frame | None = None


ASCII = {"#": Cell.WALL, ".": Cell.FREE, " ": Cell.BLANK, "S": Cell.START, "G": Cell.GOAL}

Line = tuple[int, str]  # a line's number in its file, and its text


def map_lines(text: str) -> list[Line]:
    """Return the numbered lines without trailing blanks, from the first to the last with text."""
    lines = [(number, line.rstrip()) for number, line in enumerate(text.split("\n"), start=1)]
    filled = [number for number, line in lines if line]
    return lines[filled[0] - 1 : filled[-1]] if filled else []


def ascii_lines(text: str) -> list[Line]:
    """Spaces at the end of a row count as cells only if the rows would be ragged without them."""
    lines, raw = map_lines(text), text.split("\n")
    lengths = {len(line) for _, line in lines}
    raw_lengths = {len(raw[number - 1]) for number, _ in lines}
    if len(lengths) > 1 and min(raw_lengths) >= max(lengths):
        width = max(lengths) if "." in text else min(raw_lengths)
        lines = [(number, line.ljust(width)) for number, line in lines]
    return lines


def parse_map(
    lines: Sequence[Line], legend: Mapping[str, Cell], request: Request, width: int | None = None
) -> Map:
    """Translate symbols, all of one length. Without `width`, most rows are taken to be right."""
    span = len(next(iter(legend)))
    legend = dict(legend)
    for symbol, cost in request.terrain.items():
        check_positive(f"The cost of the terrain {symbol!r}", cost)
        if not any(symbol in line for _, line in lines) or len(symbol) != span:
            raise request.fault(f"has no cell {symbol!r}, which --terrain names.")
        if legend.get(symbol, Cell.WALL) in (Cell.WALL, Cell.WATER):
            legend[symbol] = Cell.FREE
    if width is None:
        width = mode([len(line) // span for _, line in lines] or [0])
    number_of = {symbol: number for number, symbol in enumerate(legend)}
    kinds = np.array(list(legend.values()), dtype=np.int8)
    rows, free = [], 0
    for number, line in lines:
        symbols = line if span == 1 else [line[k : k + span] for k in range(0, len(line), span)]
        if unknown := set(symbols) - legend.keys():
            place = min(map(symbols.index, unknown))
            known = f" This format has {', '.join(map(repr, legend))}, and --terrain adds more."
            raise InputError(
                f"{request.name}, line {number}, column {place * span + 1}: "
                f"unknown symbol {symbols[place]!r}.{known * (span == 1)}"
            )
        if len(symbols) != width:
            raise request.fault(
                f"the row has {len(symbols)} cells, where the map is {width} wide.", number
            )
        rows.append(np.fromiter(map(number_of.__getitem__, symbols), np.int16, width))
        if free := free + int(np.count_nonzero(kinds[rows[-1]])):
            check_size(free, request.name)
    numbers = np.array(rows, dtype=np.int16).reshape(len(rows), width)
    costs = np.array([request.terrain.get(symbol, 1.0) for symbol in legend])
    return Map(kinds[numbers], costs[numbers] if request.terrain else None)


def without_outside(cells: np.ndarray, request: Request) -> np.ndarray:
    """Wall off the blank areas at the border, if the walls enclose the map's real cells."""
    border = np.ones(cells.shape, dtype=bool)
    border[1:-1, 1:-1] = False
    if not (cells[border] == Cell.BLANK).any():
        return cells
    from scipy.ndimage import label

    parts = label(cells != Cell.WALL)[0]
    outer = np.setdiff1d(parts[border], 0)
    if len(outer) == parts.max():
        return cells
    outside = np.isin(parts, np.setdiff1d(outer, parts[cells != Cell.BLANK]))
    if outside.any():
        request.note(
            "outside", f"Left out {outside.sum():,} blank cells that lie outside the walls."
        )
    return np.where(outside, Cell.WALL, cells)


def grid_space(plan: Map, request: Request, format: str, numbered: bool = False) -> Space:
    """Return the moves on a map. States are "row,col", or if `numbered` 1, 2, ... row by row.

    A diagonal move costs √2, and needs both cells beside it to be open, so that it cuts no corner.
    """
    check_choice("neighbours", request.neighbours, (4, 8))
    check_size(int(np.count_nonzero(plan.cells)), request.name)
    cells = np.argwhere(plan.cells)
    padded = np.pad(plan.cells, 1).ravel()
    stride, places = plan.cells.shape[1] + 2, np.flatnonzero(padded)
    kinds = padded[places]
    number = np.cumsum(padded != Cell.WALL, dtype=np.int32) - 1

    def is_open(offset: int) -> np.ndarray:
        other = padded[places + offset]
        return (other != Cell.WALL) & ((other == Cell.WATER) == (kinds == Cell.WATER))

    steps = [
        (down, right)
        for down in (-1, 0, 1)
        for right in (-1, 0, 1)
        if (down or right) and (request.neighbours == 8 or not (down and right))
    ]
    allowed = np.column_stack(
        [is_open(d * stride + r) & is_open(d * stride) & is_open(r) for d, r in steps]
    )
    origin, step = np.nonzero(allowed & (kinds != Cell.TRAP)[:, None])
    target = number[places[origin] + (np.array(steps) @ (stride, 1))[step]]
    cost = np.hypot(*np.array(steps).T)[step] if request.neighbours == 8 else None
    if plan.costs is not None:
        cost = plan.costs[plan.cells != Cell.WALL][target] * (1 if cost is None else cost)
    if plan.frame:
        cost = plan.frame.resolution * (np.ones(len(step)) if cost is None else cost)
    starts = np.flatnonzero(kinds == Cell.START)
    names = range(1, len(cells) + 1) if numbered else [f"{r},{c}" for r, c in cells.tolist()]
    return request.build(
        format,
        names,
        origin,
        target,
        cost=cost,
        cells=cells,
        shape=plan.cells.shape,
        frame=plan.frame,
        positions=(cells[:, ::-1] * (1, -1)).astype(float),
        start=int(starts[0]) if len(starts) == 1 else None,
        goals=tuple(np.flatnonzero(kinds == Cell.GOAL).tolist()),
    )
