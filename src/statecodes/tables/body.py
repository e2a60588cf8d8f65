"""The rows under a header as columns, without the clutter around and among them."""

import re
from collections import Counter
from itertools import islice

import numpy as np

from statecodes.errors import InputError
from statecodes.notes import Note
from statecodes.tables.cells import Cell, Row, are_units, as_text, is_number, is_word
from statecodes.tables.columns import Coder, Column
from statecodes.tables.delimited import WHITESPACE, is_marked
from statecodes.tables.grid import Grid
from statecodes.tables.header import cells_at, is_units_row, n_filled, numeric_columns

MAX_COLUMNS = 1_000

_BLOCK = 5_000  # rows; more would only keep the garbage collector busy
TOTAL = re.compile(r"(?i)((grand |sub-?)?totals?|sum):?")
_AVERAGE = re.compile(r"(?i)(mean|average):?")
_HINTS = {
    ",": "Quote any value that holds a comma, such as 1,5.",
    WHITESPACE: "Quote text that holds a space, and write NA for an empty cell.",
}


def read_body(
    grid: Grid, header: Row | None, start: int, of_labels: bool
) -> tuple[list[Cell], list[Column], np.ndarray]:
    """Return the names, the columns and the rows' lines. The grid gets notes on what is skipped."""
    names, numeric = header.cells if header else [], numeric_columns(grid.rows[:100])
    grid.comments.pop(start - 1, None) if header else None
    block = [row for row in grid.rows if row.line >= start]
    above = [row.line for row in grid.rows if row.line < (header.line if header else start)]
    units: list[int] = []
    while start and block and (first := block[0]).cells != names:
        is_rule = len(first.cells) > 1 and set(first.cells) <= {"", "-"}
        if not (is_rule or (is_units_row(first, numeric) and (are_units(first) or not of_labels))):
            break
        units.append(block.pop(0).line)
    if not block:
        raise InputError(f"{grid.source}: has a header but no rows.")

    plain = [row for row in block if not is_marked(row.cells[0])] or block
    ((usual, _),) = Counter(len(row.cells) for row in plain).most_common(1)
    if names and len(names) == usual - 1 and _has_row_names(plain, grid.delimiter):
        names = ["", *names]
    elif names[:1] in (["#"], ["%"]) and len(names) == usual + 1:
        names = names[1:]
    width = len(names) or (max(len(row.cells) for row in plain) if of_labels else usual)
    if max(map(n_filled, plain)) > MAX_COLUMNS:
        raise InputError(f"{grid.source}: has more than the limit of {MAX_COLUMNS:,} columns.")
    coders, lines = [Coder() for _ in range(width)], []
    repeats: list[int] = []
    footer: list[int] = []
    short: list[int] = []

    def add(rows: list[Row]) -> None:
        kept = []
        for row in rows:
            size = len(row.cells)
            if header and row.cells == header.cells:
                repeats.append(row.line)
            elif size == width:
                kept.append(row)
            elif is_marked(row.cells[0]):
                grid.comments[row.line] = ""
            elif any(cell != "" for cell in row.cells[width:]) or (
                size < width and grid.delimiter == WHITESPACE and not of_labels
            ):
                raise InputError(
                    f"{grid.source}, {grid.place(row.line)}: has {size} cells, where "
                    f"{'the header has' if names else 'other lines have'} {width}. "
                    + _HINTS.get(str(grid.delimiter), "Quote any value that holds the separator.")
                )
            else:
                short.extend([row.line] * (size < min(width, usual)))
                kept.append(Row(row.line, row.cells[:width] + [""] * (width - size)))
        lines.append(np.array([row.line for row in kept], dtype=int))
        columns = zip(*(row.cells for row in kept), strict=True) if kept else [()] * width
        for coder, cells in zip(coders, columns, strict=True):
            coder.add(cells)

    while more := list(islice(grid.rest, _BLOCK)):
        add(block[:-1000])
        block = block[-1000:] + more
    while len(block) > 1 and _is_footer(block, numeric, grid.delimiter):
        footer.insert(0, block.pop().line)
    add(block)
    if not len(found := np.concatenate(lines)):
        raise InputError(f"{grid.source}: has a header but no rows.")
    # Empty cells after the last row are rows too, unless they only set off a footer.
    top, last = max([start, *units]), found[-1] if footer else np.inf
    grid.empty_lines = sorted(line for line in grid.empty_lines if top <= line < last)
    for kind, said, places in [
        ("comments", "Skipped the comments in {}.", sorted(grid.comments)),
        ("title", "Skipped {}, above the table.", above),
        ("units", "Skipped {}, under the header, where there is no number.", units),
        ("repeated_header", "Skipped {}, where the header is repeated.", repeats),
        ("footer", "Skipped {}, below the table.", footer),
        ("short_rows", "Took the cells absent from the end of {} as missing.", short),
    ]:
        grid.notes += [Note(kind, said.format(grid.place(*places)))] * bool(places)
    return names or [""] * width, [coder.column() for coder in coders], found


def _is_footer(body: list[Row], numeric: list[int], delimiter: str | None) -> bool:
    """Is the last row a remark, or a summary such as a total?"""
    last = body[-1]
    column, first = next((index, cell) for index, cell in enumerate(last.cells) if cell != "")
    if not is_word(first) or any(first in row.cells for row in body[:-1]):
        return False
    text = as_text(first)
    # In a few rows, "average" may well be a category that occurs only once.
    if TOTAL.fullmatch(text) or (_AVERAGE.fullmatch(text) and len(body) > 10):
        return True
    unlike = len(last.cells) != len(body[0].cells) or column in numeric
    if n_filled(last) == 1:  # a remark, unless it could be a category whose numbers are missing
        is_prose = ":" in text or text.count(" ") > 2 or last.line > body[-2].line + 1
        return n_filled(body[0]) > 1 and (unlike or is_prose)
    return (
        unlike
        and (delimiter == WHITESPACE or not any(map(is_number, last.cells)))
        and (2 * sum(map(is_number, cells_at(last, numeric))) < len(numeric))
        and not any(is_word(last.cells[1]) and last.cells[1] in row.cells for row in body[:-1])
    )


def _has_row_names(body: list[Row], delimiter: str | None) -> bool:
    """Recognise the row names that R writes with no header cell: distinct words or integers."""
    names = [as_text(row.cells[0]) for row in body]
    if len(set(names)) < len(names) or all(row.cells[-1] == "" for row in body):
        return False
    if all(map(str.isdecimal, names)):
        # Beside commas, a number too many may be the first half of 12,5.
        return delimiter != "," or names == sorted(names, key=int)
    return all(map(is_word, names))
