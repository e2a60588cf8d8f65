"""Any source of a table as numbered rows of cells, or as the columns that it declares."""

import io
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from statecodes.errors import InputError
from statecodes.notes import Note
from statecodes.tables.arrays import array_columns, array_format, read_arrays
from statecodes.tables.cells import Row, as_text, is_number
from statecodes.tables.columns import Column, frame_columns, is_category, typed_column
from statecodes.tables.delimited import find_delimiter, is_marked, split, text_lines
from statecodes.tables.records import JSON_OPENING, are_records, parse_json, record_columns
from statecodes.tables.text import ZIP_MARK, decode

Line = tuple[int, list[str]]  # a row's line, and its cells as text

MAX_CELLS = 50_000_000
HEAD_ROWS = 20_000

_DELIMITERS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars", " ": "spaces"}
_ATTRIBUTE = re.compile(r"""(?i)\s*@attribute\s+(?:'([^']*)'|"([^"]*)"|([^\s{]+))\s*(\{?)""")
_COMMENT = re.compile(r" *[#%]+( |$)")


@dataclass
class Grid:
    """The first `rows` that hold something and the `rest`, or else `columns` under a `header`."""

    source: str
    format: str
    delimiter: str | None = None  # only text has one
    rows: list[Row] = field(default_factory=list)
    rest: Iterator[Row] = field(default_factory=lambda: iter(()))
    empty_lines: list[int] = field(default_factory=list)
    comments: dict[int, str] = field(default_factory=dict)  # by line, without their marks
    header: list[str] | None = None  # if the format declares it
    columns: list[Column] = field(default_factory=list)
    categories: list[int] = field(default_factory=list)  # the places of columns declared so
    notes: list[str] = field(default_factory=list)

    def place(self, *lines: int) -> str:
        """Name some lines of the file, such as "lines 3, 8, 9 and 4 more"."""
        word = "line" if self.delimiter else "row"
        more = f" and {len(lines) - 5} more" if len(lines) > 5 else ""
        return f"{word}{'s' * (len(lines) > 1)} {', '.join(map(str, lines[:5]))}{more}"

    def usual_mark(self) -> str | None:
        """Semicolons part the cells where commas are decimal marks, and so leave those in doubt."""
        return None if self.delimiter == ";" else "likely point"

    def fill(self, rows: Iterable[Row]) -> "Grid":
        def filled() -> Iterator[Row]:
            for row in rows:
                if row.cells.count("") < len(row.cells):
                    yield row
                elif row.cells:
                    self.empty_lines.append(row.line)

        self.rest = filled()
        self.rows = list(islice(self.rest, HEAD_ROWS))
        return self


def as_lines(rows: Iterable[Row]) -> Iterator[Line]:
    """Yield the rows as text, without their empty last cells."""
    for line, cells in rows:
        fields = list(map(as_text, cells))
        while fields and not fields[-1]:
            fields.pop()
        if fields:
            yield line, fields


def column_grid(source: str, format: str, names: list[str], values: Sequence[Any]) -> Grid:
    columns = list(map(typed_column, values))
    categories = [place for place, each in enumerate(values) if is_category(each)]
    return Grid(source, format, header=names, columns=columns, categories=categories)


def binary_grid(content: bytes, name: str, sheet: str | None) -> Grid | None:
    """Read a workbook or Parquet, which can hold nothing but tables."""
    if content.startswith((ZIP_MARK, b"\xd0\xcf\x11\xe0")) and not array_format(content):
        return _workbook_grid(content, name, sheet)
    if sheet is not None:
        raise InputError(f"{name}: is not a workbook, so it has no sheet {sheet!r}.")
    if content.startswith(b"PAR1") and (content.endswith(b"PAR1") or b"\0" in content):
        return column_grid(name, "Parquet", *frame_columns(_read_parquet(content, name)))
    return None


def read_grid(content: bytes, name: str, sheet: str | None = None) -> Grid:
    """Read a file by what it holds, whatever its name ends in."""
    notes: list[str] = []
    if grid := binary_grid(content, name, sheet):
        return grid
    if format := array_format(content):
        columns = array_columns(read_arrays(content, name, notes), name, notes)
        grid = column_grid(name, format, *columns)
    elif re.match(JSON_OPENING, text := decoded(content, name, notes)):
        if not are_records(records := parse_json(text, name, notes)):
            raise InputError(f"{name}: is JSON, but neither a list of records nor one a line.")
        grid = column_grid(name, "JSON records", *record_columns(records))
    elif re.match(r"(?i)\s*<[!?a-z]", text):
        raise InputError(f"{name}: is HTML or XML, not a table. Save it as CSV or xlsx.")
    else:
        grid = text_grid(text, name)
    grid.notes += notes
    return grid


def decoded(content: bytes, name: str, notes: list[str]) -> str:
    text, encoding = decode(content, name)
    if encoding == "cp1252":
        notes.append(Note("encoding", "The file is not UTF-8, and was read as Windows-1252."))
    return text


def text_grid(text: str, name: str) -> Grid:
    lines, stated = text_lines(text)
    if next((x for x in lines if x and x[0] != "%"), "").lower().startswith("@relation"):
        return _arff_grid(lines, name)
    plain = list(islice((line for line in lines if line and not is_marked(line.lstrip())), 100))
    delimiter, comments = stated or find_delimiter(plain or lines), {}
    for index, line in enumerate(lines):
        if ("#" in line or "%" in line) and is_marked(line.lstrip()):
            is_name = line[0] == "%" and delimiter != " " and delimiter in line  # as "% change" is
            if (_COMMENT.match(line) and not is_name) or line.count('"') % 2:
                comments[index + 1], lines[index] = line.lstrip("#% "), ""
    form = f"text separated by {_DELIMITERS.get(delimiter, repr(delimiter))}"
    grid = Grid(name, form, delimiter, comments=comments).fill(split(lines, delimiter, name))
    if grid.rows and all(len(row.cells) == 1 for row in grid.rows):
        # With one column, a blank line is a row whose cell is empty.
        last = max(number for number, line in enumerate(lines, start=1) if line)
        grid.empty_lines += [k for k in range(1, last) if not lines[k - 1] and k not in comments]
    return grid


def _read_parquet(content: bytes, name: str) -> Any:
    try:
        from pyarrow import ArrowException, parquet
    except ImportError:
        raise InputError(f"{name}: is a Parquet file, which needs: pip install pyarrow") from None
    try:
        file = parquet.ParquetFile(io.BytesIO(content))
        if file.metadata.num_rows * file.metadata.num_columns > MAX_CELLS:
            raise InputError(f"{name}: has more than the limit of {MAX_CELLS:,} cells.")
        return file.read(use_threads=False).to_pandas(integer_object_nulls=True)
    except (ArrowException, OSError) as error:
        raise InputError(f"{name}: is a damaged Parquet file ({error}).") from None


def _arff_grid(lines: list[str], name: str) -> Grid:
    """Read Weka's format, whose data section is CSV with either kind of quotation mark."""
    data = next((k for k, line in enumerate(lines) if line.strip().lower() == "@data"), None)
    if data is None:
        raise InputError(f"{name}: is an ARFF file without the line @data.")
    declared = [found.groups("") for line in lines[:data] if (found := _ATTRIBUTE.match(line))]
    grid = Grid(name, "ARFF", ",", header=["".join(each[:3]) for each in declared])
    grid.categories = [place for place, each in enumerate(declared) if each[3]]
    body = ["" if k <= data or line[:1] == "%" else line for k, line in enumerate(lines)]
    if sparse := next((k for k, line in enumerate(body, start=1) if line[:1] == "{"), 0):
        raise InputError(f"{name}, line {sparse}: sparse ARFF is not read. Save it as CSV.")
    body = [re.sub(r"""(?<![^, ])'((?:[^'"\\]|\\')*)'""", r'"\1"', line) for line in body]
    return grid.fill(split(body, ",", name))


def _workbook_grid(content: bytes, name: str, wanted: str | None) -> Grid:
    """Return the `wanted` sheet, or else the only one that holds a table."""
    from statecodes.tables.workbooks import read_sheets

    grids = {
        title: Grid(f"{name}, sheet {title!r}", "a workbook").fill(rows)
        for title, rows in read_sheets(content, name, wanted).items()
    }
    filled = [title for title in grids if grids[title].rows]
    tables = [title for title in filled if _holds_table(grids[title])] or filled
    if not tables:
        raise InputError(f"{name}: is empty.")
    if len(tables) > 1:
        raise InputError(f"{name}: has several sheets, {tables}. Choose one with --sheet.")
    grid = grids[tables[0]]
    if others := [title for title in filled if title != tables[0]]:
        why = f"Read sheet {tables[0]!r}, since there is no table in {others}."
        grid.notes.append(Note("sheet", why))
    return grid


def _holds_table(grid: Grid) -> bool:
    """Tell data from a cover page or a sheet of notes."""
    rows = grid.rows[:100]
    numbers = sum(any(map(is_number, row.cells)) for row in rows)
    return numbers >= 3 or sum(len(row.cells) - row.cells.count("") > 1 for row in rows) >= 10
