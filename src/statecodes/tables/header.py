"""Finding a grid's header: by its names, by the numbers below it, or by being unlike the labels."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import pairwise
from typing import Protocol

from statecodes.tables.cells import (
    Cell,
    Row,
    are_units,
    as_text,
    is_missing,
    is_number,
    is_word,
    name_key,
    read_number,
)
from statecodes.tables.delimited import is_marked, split_line
from statecodes.tables.grid import Grid

_HEAD_ROWS = 100
_TITLE_ROWS = 10


class LabelRule(Protocol):
    """What tells the header of a table whose cells are labels, where numbers prove nothing."""

    def is_named(self, row: Row, others: list[Row]) -> bool: ...

    def is_unlike(self, first: Row, later: list[Row]) -> bool: ...


def header_key(name: Cell) -> str:
    """A header that is a comment has a mark before its first name."""
    return name_key(name).lstrip("#% ") or name_key(name)


def find_header(
    grid: Grid, expected: Collection[str], rule: LabelRule | None
) -> tuple[Row | None, int]:
    """Return the header, if there is one, and the first line that may hold data."""
    if grid.header is not None:
        return Row(0, [*grid.header]), 0
    head = grid.rows[:_HEAD_ROWS]
    data = [row for row in grid.rows if not is_marked(row.cells[0])] or grid.rows
    commented = _commented_headers(grid, data[0])
    keys = {header_key(name) for name in expected if not is_number(name)} - {""}
    widths = sorted(map(n_filled, head))
    width = widths[len(widths) * 3 // 4]

    def fit(row: Row) -> tuple[int, int]:
        return len(keys & set(map(header_key, row.cells))), -abs(n_filled(row) - width)

    full = [row for row in head if 2 * n_filled(row) >= width]
    header: Row | None
    if fit(likeliest := max(commented + full, key=fit))[0]:
        header = likeliest
    elif rule:
        named = (row for row in commented + data[:_TITLE_ROWS] if rule.is_named(row, data))
        header = next(named, None) or (data[0] if rule.is_unlike(data[0], data[1:]) else None)
    else:
        first, is_header = _find_start(head, width)
        adjoins = commented and commented[0].line + 1 == first.line
        if is_header:
            header = first
        elif adjoins and len(commented[0].cells) == len(first.cells):
            header = commented[len(commented) > 1 and are_units(commented[0])]
        else:
            return None, first.line
    if header and re.match(r"#\w", name := str(header.cells[0])):
        header = Row(header.line, [name[1:], *header.cells[1:]])
    return header, header.line + 1 if header else 0


def _commented_headers(grid: Grid, first: Row) -> list[Row]:
    """Return the comments above the first row that have a name for each column, nearest first."""
    marked = {
        line: (grid.delimiter or ",").join(map(str, cells))
        for line, cells in grid.rows[:_HEAD_ROWS]
    }
    above, found = grid.comments | marked, []
    for line in sorted((line for line in above if line < first.line), reverse=True)[:_TITLE_ROWS]:
        text = above[line].replace('"', "").lstrip("#%")
        for mark in dict.fromkeys([grid.delimiter or ",", ",", " "]):
            cells = split_line(text.strip(), mark)
            # Infomap's "# source target weight" may stand over rows that have no weight.
            fits = cells[len(first.cells) :] in ([], ["weight"]) and len(cells) >= len(first.cells)
            if fits and not all(map(is_number, cells)):
                found.append(Row(line, cells))
                break
    return found


def n_filled(row: Row) -> int:
    return len(row.cells) - row.cells.count("")


def cells_at(row: Row, columns: Sequence[int]) -> list[Cell]:
    return [row.cells[column] for column in columns if column < len(row.cells)]


def numeric_columns(head: list[Row]) -> list[int]:
    """Return the columns that hold more numbers than words, judging by the later rows."""
    balance: Counter[int] = Counter()
    for row in head[len(head) // 2 :]:
        for column, cell in enumerate(row.cells):
            if not is_missing(cell):
                balance[column] += 1 if is_number(cell) else -1
    return sorted(column for column, excess in balance.items() if excess > 0)


def _find_start(head: list[Row], width: int) -> tuple[Row, bool]:
    """Return the table's first row, and whether it is a header."""
    for index, row in enumerate(head[:-2][:_TITLE_ROWS]):
        if len(row.cells) >= width and _is_header_of_numbers(row, head[index + 1 :]):
            return row, True

    def misfit(row: Row) -> int:
        return abs(n_filled(row) - width)

    numeric, full = numeric_columns(head), []
    for index, row in enumerate(head):
        if 2 * n_filled(row) < width:
            continue
        has_numbers = 2 * sum(map(is_number, cells_at(row, numeric))) > len(numeric)
        # "Rows: 20" above the header of a narrow table is not yet the data.
        if has_numbers and not _is_heading(head, index + 1, numeric):
            break
        full.append(row)
    else:
        return min(full, key=misfit), True
    if above := [x for x in full if any(map(is_word, x.cells)) and _names_columns(x, width)]:
        plain = [x for x in above if not _is_bracketed(x)] or above
        return min(reversed([x for x in plain if not are_units(x)] or plain), key=misfit), True
    if width == 1 and index:
        return head[index - 1], True
    return row, any(map(is_word, cells_at(row, numeric)))


def _names_columns(row: Row, width: int) -> bool:
    """One cell alone is a title, unless it names the one column beside an index."""
    return n_filled(row) > 1 or (width == len(row.cells) == 2 and row.cells[0] == "")


def _is_header_of_numbers(row: Row, later: list[Row]) -> bool:
    """Recognise names that are years, wavelengths or 0, 1, 2: evenly spaced, as no later row is."""

    def steps(cells: list[Cell]) -> set[float]:
        numbers = [read_number(cell).point for cell in cells if is_number(cell)]
        known = [number for number in numbers if number is not None]
        return {round(b - a, 9) for a, b in pairwise(known)}

    def are_years(cells: list[Cell]) -> bool:
        return all(re.fullmatch(r"(1[6-9]|2[01])\d\d", as_text(cell)) for cell in cells)

    places = [place for place, cell in enumerate(row.cells) if is_number(cell)]
    if len(places) < 2 or places[-1] - places[0] >= len(places):
        return False
    names, below = cells_at(row, places), [cells_at(other, places) for other in later]
    spacing = steps(names)
    if are_years(names) and min(spacing, default=0) > 0:
        return not any(cells and are_years(cells) for cells in below)
    if len(places) < 3 or len(spacing) != 1 or min(spacing) <= 0:
        return False
    # A first row of data may be 0, 1, 2 too, but then the later ones are whole numbers as well.
    texts = [as_text(cell).lstrip("-") for cells in below for cell in cells if is_number(cell)]
    whole = all(as_text(cell).isdigit() for cell in names)
    unlike = (whole and 2 * sum(map(str.isdigit, texts)) < len(texts)) or len(places) > 5
    return unlike and not any(len(cells) > 2 and len(steps(cells)) == 1 for cells in below)


def _is_heading(head: list[Row], index: int, numeric: list[int]) -> bool:
    cells = cells_at(head[index], numeric) if index < len(head) else []
    return len(cells) == len(numeric) and all(map(is_word, cells))


def _is_bracketed(row: Row) -> bool:
    """Recognise a row of units, such as "(kg)", or the rule under a header."""
    return all(re.fullmatch(r"[(\[].*[)\]]|[-=:]*", as_text(cell)) for cell in row.cells)


def is_units_row(row: Row, numeric: list[int]) -> bool:
    words = sum(map(is_word, cells_at(row, numeric)))
    return not any(map(is_number, row.cells)) and (words > 1 or (words > 0 and _is_bracketed(row)))
