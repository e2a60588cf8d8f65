"""Tables as people save them, read into named, typed columns. What is not plain gets a note."""

import re
import shlex
from collections import Counter
from collections.abc import Callable, Collection
from functools import partial, wraps
from pathlib import Path
from typing import Any, Literal, TypeVar, cast

import numpy as np

from statecodes.checks import check_choice
from statecodes.errors import InputError, suggestion
from statecodes.notes import Note
from statecodes.storage import Copied
from statecodes.tables.body import read_body
from statecodes.tables.cells import (
    Cell,
    as_text,
    is_date,
    is_missing,
    is_number,
    name_key,
    read_number,
)
from statecodes.tables.codes import suspected_code
from statecodes.tables.columns import Column
from statecodes.tables.grid import Grid, read_grid
from statecodes.tables.header import LabelRule, find_header, header_key
from statecodes.tables.numbers import (
    DECIMAL_MARKS,
    LIST,
    TRUTH,
    proven_mark,
    read_lists,
    read_numbers,
)
from statecodes.tables.text import read_bytes
from statecodes.tables.times import read_times

Kind = Literal["number", "list", "text", "date", "empty"]
Method = TypeVar("Method", bound=Callable[..., Any])
MAX_BYTES = 500_000_000


def read_table(
    path: str | Path,
    *,
    expected: Collection[str] = (),
    sheet: str | None = None,
    decimal: str | None = None,
    missing: Collection[str] = (),
) -> "Table":
    """Read delimited text, JSON records, ARFF, Parquet, a workbook or arrays, compressed or not.

    `expected` names some columns, which helps to find the header. `sheet` and `decimal` ("point"
    or "comma") are needed only where the file is ambiguous, and the error then says so.
    `missing` lists codes that stand for a missing value, each as CODE or as COLUMN=CODE.
    """
    if Path(path).exists() and not Path(path).is_file():
        raise InputError(f"{path}: is a folder or a pipe, not a saved table.")
    grid = read_grid(read_bytes(path, MAX_BYTES), str(path), sheet)
    return Table(grid, expected, decimal, missing)


def _remembered(method: Method) -> Method:
    """Several rules may ask the same of a long column. They must not change the answer."""

    @wraps(method)
    def remembering(self: "Table", *given: Any, **named: Any) -> Any:
        if (key := (method, *given, *named.values())) not in self._known:
            self._known[key] = method(self, *given, **named)
        return self._known[key]

    return cast(Method, remembering)


class Table:
    """Named columns. A column is interpreted only when asked for, so an unused one never fails."""

    def __init__(
        self,
        grid: Grid,
        expected: Collection[str] = (),
        decimal: str | None = None,
        missing: Collection[str] = (),
        rule: LabelRule | None = None,
    ) -> None:
        check_choice("The decimal mark", decimal or "point", DECIMAL_MARKS)
        self.is_typed = bool(grid.columns)
        if not grid.rows and not any(len(column.codes) for column in grid.columns):
            raise InputError(f"{grid.source}: is empty.")
        found, start = find_header(grid, expected, rule)
        if found and self.is_typed:
            header, columns = found.cells, grid.columns
            self.lines = np.arange(len(columns[0].codes)) + 1
        else:
            header, columns, self.lines = read_body(grid, found, start, rule is not None)
        self.file_name, self.format = Path(grid.source).name, grid.format
        self.source, self.place, self.notes = grid.source, grid.place, grid.notes
        self.empty_lines, self.has_header = grid.empty_lines, any(name != "" for name in header)
        self.header_line = found.line if found else 0
        self._usual_mark, self._decimal = grid.usual_mark(), decimal

        self.width = len(header)  # with the empty columns, which `names` leaves out
        self.places = [
            place
            for place, (name, column) in enumerate(zip(header, columns, strict=True))
            if name != "" or column.is_numeric or (column.values != "").any()
        ]
        given = [" ".join(as_text(header[place]).split()) for place in self.places]
        if not given:
            raise InputError(f"{grid.source}: is empty.")
        self.names = self._name_columns(given)
        named = dict(zip(self.places, self.names, strict=True))
        self._columns = {name: columns[place] for place, name in named.items()}
        self._unblanked: dict[str, Column] = {}
        self.categories = {name for place, name in named.items() if place in grid.categories}
        # R's row names and pandas' index.
        is_index = self.has_header and re.fullmatch(r"(Unnamed: 0|\.\.\.1|rownames)?", given[0])
        self.row_labels = self.names[0] if is_index and given[1:] else None
        self.codes: dict[str, list[str]] = {}  # what stands for a missing value in each column
        self._known: dict[tuple, Any] = {}  # what the `_remembered` methods have returned
        for entry in missing:
            column, _, code = entry.rpartition("=")
            for name in [self.find(column)] if column else self.names:
                self.blank(name, code.strip())

    def __len__(self) -> int:
        return len(self.lines)

    def keep(self, rows: np.ndarray) -> None:
        """Drop the other rows."""
        self.lines, self._known = self.lines[rows], {}
        self._columns = {name: column.take(rows) for name, column in self._columns.items()}
        self._unblanked = {name: column.take(rows) for name, column in self._unblanked.items()}

    def blank(self, name: str, code: str) -> None:
        """Empty the cells of a column that hold a code. 99 matches 99.0 too."""
        cells, codes = column = self._columns[name].as_cells()
        value = read_number(code).either
        same = [as_text(x) == code or read_number(x).either == value is not None for x in cells]
        self.codes.setdefault(name, []).append(code)
        if count := np.sum((same & (cells != ""))[codes]):
            self._unblanked.setdefault(name, column)
            self._columns[name] = Column(np.where(same, "", cells), codes)
            self._known = {}
            self.note("missing_code", f"Took {code} as missing in {count:,} rows of {name!r}.")

    def _name_columns(self, header: list[str]) -> list[str]:
        if not self.has_header:
            said = f"Found no header, so the columns are column_1 to column_{len(header)}."
            self.note("no_header", said)
        names = [name or f"column_{place}" for place, name in enumerate(header, start=1)]
        self._repeats: dict[str, list[str]] = {}
        for name in [name for name, count in Counter(names).items() if count > 1]:
            renamed = self._repeats[name_key(name)] = []
            for place in [place for place, other in enumerate(names) if other == name]:
                names[place] = f"{name}_{len(renamed) + 1}"
                while names.count(names[place]) > 1:
                    names[place] += "_"
                renamed.append(names[place])
            self.note("renamed", f"Renamed the columns that are all called {name!r} to {renamed}.")
        return names

    def matches(self, name: str) -> list[str]:
        """Return the columns called `name`: exactly, or else apart from case and spacing."""
        if name in self.names:
            return [name]
        alike = [other for other in self.names if header_key(other) == header_key(name)]
        return alike or self._repeats.get(name_key(name), [])

    def find(self, name: str) -> str:
        """Return the one column that a user means by a name, or by a position from 1."""
        found = self.matches(name)
        if not found and name.isdecimal() and 1 <= int(name) <= len(self.names):
            found = [self.names[int(name) - 1]]
        if len(found) > 1:
            raise InputError(f"{self.source}: {name!r} could be any of {found}. Name one of them.")
        if not found:
            shown = ", ".join(map(repr, self.names[:20])) + ", ..." * (len(self.names) > 20)
            hint = suggestion(name, self.names) or f" Its columns are {shown}."
            raise InputError(f"{self.source}: has no column {name!r}.{hint}")
        return found[0]

    @_remembered
    def kind(self, name: str) -> Kind:
        """Say what most of a column's cells hold, judging by up to 1,000 of them."""
        values, codes = self._columns[name]
        present = codes[~self.absent(name)]
        sample = values[present[:: len(present) // 1000 + 1]]
        if not len(sample):
            return "empty"
        if not values.dtype.hasobject:
            return "list" if values.ndim > 1 else "number"
        if 2 * sum(map(is_date, sample)) > len(sample):
            return "date"
        if 2 * sum(map(is_number, sample)) >= len(sample):
            return "number"
        is_list = LIST.fullmatch(first := str(sample[0])) and re.search(r"[(\[] *[-+.\d]", first)
        return "list" if is_list else "text"

    def declares_numbers(self, name: str) -> bool:
        """Whether the source gives a column as numbers, and not as text that spells them."""
        column = self._columns[name]
        is_text = not column.is_numeric and any(x and isinstance(x, str) for x in column.values)
        return self.is_typed and not is_text

    @_remembered
    def absent(self, name: str, among_words: bool = False) -> np.ndarray:
        """Return whether each row's value is missing."""
        values, codes = self._columns[name]
        if not values.dtype.hasobject:
            return np.isnan(values).reshape(len(values), -1).all(axis=1)[codes]
        return np.array([is_missing(cell, among_words) for cell in values], bool)[codes]

    @_remembered
    def coded(self, name: str) -> tuple[list[str], np.ndarray]:
        """Return a column's texts as they were written, and each row's index among them."""
        values, codes = self._columns[name].as_cells()
        return list(map(as_text, values)), codes

    def texts(self, name: str) -> list[str]:
        texts, codes = self.coded(name)
        return np.array(texts, dtype=object)[codes].tolist()

    def copies(self, name: str) -> list[Copied]:
        """Return a column for an output: with every digit, and with its codes for missing."""
        values, codes = self._unblanked.get(name, self._columns[name]).as_cells()
        texts = [str(x) if isinstance(x, float) and x % 1 else as_text(x) for x in values]
        return [Copied(texts[code]) for code in codes.tolist()]

    def labels(self, name: str) -> list[str]:
        """Return the cells as categories: one spelling for each, and "" where missing."""
        texts, codes = self.coded(name)
        return np.array(list(map(_label, texts)), dtype=object)[codes].tolist()

    @_remembered
    def numbers(self, name: str) -> np.ndarray:
        """Return the cells as floats, with NaN where missing, or say which cell is no number."""
        values, codes = self._columns[name]
        if values.dtype.hasobject or values.ndim > 1:
            values, codes = self._columns[name].as_cells()
            fault = partial(self._cell_fault, name)
            values, notes = read_numbers(
                values.tolist(), name, self._decimal, self.mark_of_file, fault
            )
            self.notes += [note for note in notes if note not in self.notes]
        return self._within_limit(name, values.astype(float)[codes])

    def vectors(self, name: str) -> np.ndarray:
        """Return rows × values, with NaN where missing. A cell may be a list, or true or false."""
        values, codes = self._columns[name]
        if self.kind(name) == "list":
            if values.dtype.hasobject:
                values = read_lists(values.tolist(), partial(self._cell_fault, name))
            return self._within_limit(name, values.astype(float)[codes])
        if self.is_flag(name):
            return np.where(self.absent(name), np.nan, self.flags(name))[:, None]
        return self.numbers(name)[:, None]

    def is_flag(self, name: str) -> bool:
        values = self._columns[name].values
        if not values.dtype.hasobject:
            return values.ndim == 1 and bool(np.isin(np.nan_to_num(values), (0, 1)).all())
        return all(is_missing(cell) or _label(cell) in TRUTH for cell in values)

    def flags(self, name: str) -> np.ndarray:
        """Return whether each cell is true. A missing one is not."""
        texts, codes = self.coded(name)
        truth = [0 if is_missing(x) else TRUTH.get(_label(x), read_number(x).either) for x in texts]
        if wrong := [text for text, each in zip(texts, truth, strict=True) if each not in (0, 1)]:
            raise self._cell_fault(name, wrong[0], "is not 0, 1, true or false.")
        return np.array(truth, dtype=bool)[codes]

    @_remembered
    def times(self, name: str) -> np.ndarray:
        """Return numbers as they are and dates or times as seconds, with NaN where missing."""
        if self.kind(name) in ("number", "empty"):
            return self.numbers(name)
        texts, codes = self.coded(name)
        known = [code for code, text in enumerate(texts) if not is_missing(text)]
        readings = read_times([texts[code] for code in known])
        if np.isnan(readings[0]).any():
            cause = "is not a time in the form of the others. Write dates as 2024-01-31."
            raise self._cell_fault(name, texts[known[np.isnan(readings[0]).argmax()]], cause)
        if len({each.argsort().tobytes() for each in readings}) > 1:
            # Most logs are written in order, and then only one reading leaves them so.
            signs = (1, -1) if len(known) > 9 else (1,)
            readings = [x for x in readings if any((np.diff(x) * s > 0).all() for s in signs)]
            if not readings:
                cause = "could begin with the day or the month. Write dates as 2024-01-31."
                raise self._cell_fault(name, texts[known[0]], cause)
            self.note("dates", f"Told days from months in {name!r} by the order of the rows.")
        seconds = np.full(len(texts), np.nan)
        seconds[known] = min(readings, key=np.ptp)
        return seconds[codes]

    def code_warning(self, name: str) -> str | None:
        """Warn if a number such as 99 or -9999 seems to stand for missing values in a column."""
        values = self.numbers(name)
        values, lines = values[~np.isnan(values)], self.lines[~np.isnan(values)]
        code = suspected_code(values)
        if code is None:
            return None
        return (
            f"{name!r} is {code:g} in {(values == code).sum():,} of {len(values):,} rows, first in "
            f"{self.place(lines[values == code][0])}, which looks like a code for a missing value. "
            "It was used as a number. If it is a code, give "
            f"--missing {shlex.quote(f'{name}={code:g}')}."
        )

    def note(self, kind: str, message: str) -> None:
        if message not in self.notes:
            self.notes.append(Note(kind, message))

    def fault(self, row: int, name: str, cause: str) -> InputError:
        return InputError(f"{self.source}, {self.place(self.lines[row])}, column {name!r}: {cause}")

    def require(self, name: str, absent: np.ndarray) -> None:
        """Refuse a column that lacks a value in the rows that are marked as `absent`."""
        if count := absent.sum():
            more = f", as it is in {count - 1:,} more row(s)" if count > 1 else ""
            raise self.fault(int(absent.argmax()), name, f"the value is missing{more}. Fill it in.")

    def _cell_fault(self, name: str, cell: Cell, cause: str) -> InputError:
        text = as_text(cell)
        return self.fault(self.texts(name).index(text), name, f"{text[:60]!r} {cause}")

    def _within_limit(self, name: str, values: np.ndarray) -> np.ndarray:
        if len(rows := np.nonzero(np.abs(values) > 1e100)[0]):
            raise self._cell_fault(name, self.texts(name)[rows[0]], "is beyond the limit of 1e100.")
        return values

    def mark_of_file(self) -> str | None:
        """Return the decimal mark that the columns prove, "likely point", or None if in doubt."""
        marks = {
            proven_mark(read_number(cell))
            for name, column in self._columns.items()
            if not column.is_numeric and name not in self.categories and self.kind(name) == "number"
            for cell in column.values[:1000]
        } - {None}
        return marks.pop() if len(marks) == 1 else self._usual_mark


def _label(cell: Cell) -> str:
    key = name_key(cell)
    if is_missing(cell) and key != "none":  # "none" is a common category
        return ""
    whole, point, zeros = key.partition(".")
    return whole if point and whole.isdecimal() and not zeros.strip("0") else key
