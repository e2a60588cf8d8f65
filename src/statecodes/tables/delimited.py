"""Numbered rows from text that is separated by tabs, semicolons, bars, commas or spaces."""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from statecodes.errors import InputError
from statecodes.tables.cells import SPREADSHEET_ERROR, Cell, Row, is_number

WHITESPACE = " "
COMMENT_MARKS = ("#", "%")

# A label may be a tuple, and networkx writes an edge's attributes in braces.
_BRACKETED = r"\([^()]*\)|\[[^\[\]]*\]|\{.*\}"
_SPACED_CELL = re.compile(rf'"((?:[^"]|"")*)"(?=\s|$)|((?:{_BRACKETED})(?=\s|$)|[^ \t]+)')
_TUPLE = re.compile(r"(?<![^,]) *(\([^(),]*(,[^(),]*)+\)|\[[^\[\]]*\]|\{.*\})(?= *(,|$))")
# Signs that tabs are not all that parts the columns: another mark, or numbers aligned by spaces.
_OTHER_COLUMNS = re.compile(r"[,;|]\t|\d\.? {2,}-?\d")
_OPENING = re.compile(r"[(\[{]")
_NEEDS_PATTERN = re.compile(r'["(\[{]|[^\t -~]')


def text_lines(text: str) -> tuple[list[str], str | None]:
    """Return the lines, and the delimiter if Excel's first line "sep=;" states it."""
    text = text.removesuffix("\x1a").replace("\ufeff", "")
    lines = [line if line.strip(" ") else "" for line in text.split("\n")]
    if stated := re.fullmatch(r'"?sep=(.)"?', lines[0]):
        return ["", *lines[1:]], stated[1]
    return lines, None


def find_delimiter(lines: Iterable[str]) -> str:
    """Return the delimiter that leaves the most digits in whole numbers.

    Counting columns would not do: "1,5;2,5" has more of them when split at its decimal commas.
    """
    filled = islice(filter(str.strip, lines), 100)
    sample = [re.sub(_BRACKETED, "x", line[:10_000]) for line in filled]
    digits: dict[str, tuple[bool, int]] = {}
    for delimiter in ("\t", ";", "|", ",", WHITESPACE):
        rows = [split_line(line, delimiter) for line in sample]
        numbers = [str(cell) for row in rows for cell in row[:50] if is_number(cell)]
        # Beside another delimiter, spaces are mostly part of the text, as in "model 3".
        is_text = digits.get("\t", (0, 0))[1] or 2 * len(numbers) <= sum(
            len(row[:50]) for row in rows
        )
        if delimiter == WHITESPACE and digits and is_text:
            continue
        if 2 * sum(len(row) > 1 for row in rows) > len(rows):
            # A mark that is missing from some line, such as the header, is part of the labels.
            even = len(set(map(len, rows))) == 1
            if even and delimiter == "\t" and not _OTHER_COLUMNS.search("\n".join(sample)):
                return delimiter
            digits[delimiter] = even, sum(map(str.isdigit, "".join(numbers)))
    return max(digits, key=digits.__getitem__, default=",")


def split(lines: Iterable[str], delimiter: str, name: str) -> Iterator[Row]:
    """Yield each row, without blanks around its cells. "(1, 2)" is one cell."""
    if delimiter == WHITESPACE:
        for number, line in enumerate(lines, start=1):
            line = line.partition(" # ")[0]
            if _NEEDS_PATTERN.search(line):
                yield Row(number, [quoted or bare for quoted, bare in _SPACED_CELL.findall(line)])
            else:
                yield Row(number, [*line.split()])
        return
    if delimiter == ",":
        lines = (
            _TUPLE.sub(r'"\1"', line) if _OPENING.search(line) and '"' not in line else line
            for line in lines
        )
    # A quotation mark that never closes swallows every later line, and this mark with them.
    end = "\0"
    ended = (f"{line}\n" for line in chain(lines, [end]))
    reader, number = csv.reader(ended, delimiter=delimiter, skipinitialspace=True), 1
    try:
        for cells in reader:
            if cells == [end]:
                return
            if cells and end in cells[-1]:
                break
            yield Row(number, [*map(str.strip, cells)])
            number = reader.line_num + 1
    except csv.Error:
        pass
    raise InputError(
        f"{name}, line {number}: a quotation mark is never closed, or a cell is far too long."
    )


def split_line(line: str, delimiter: str) -> list[Cell]:
    try:
        return next(split([line], delimiter, ""))[1]
    except InputError:
        return [*line.split(delimiter)]


def is_marked(cell: Cell) -> bool:
    """Whether a row that begins so may be a comment. It may also hold a label such as #7."""
    return str(cell).startswith(COMMENT_MARKS) and not SPREADSHEET_ERROR.match(str(cell))
