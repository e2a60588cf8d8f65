"""What one cell of a table can mean: a number in either notation, a date, or nothing."""

import re
from datetime import timedelta
from functools import cache
from typing import NamedTuple
from unicodedata import normalize

# What a source declares to be a number is one. Everything else is text, without surrounding spaces.
Cell = str | float | int

_ALSO_LABELS = {".", "-", "--", "---", "–", "—", "..", "...", "none", "missing", "nat"}
_MISSING = {
    *_ALSO_LABELS,
    *("", "?", "\\n", "na", "n/a", "n.a.", "<na>", "nan", "-nan", "null"),
    *("#n/a", "#na", "#div/0!", "#value!", "#num!", "#ref!", "#name?", "#null!"),
}
_DAY = r"\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](\d\d){1,2}|\d{4}-\d\d"
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_SPELT_DAY = rf"(\w+, )?(\d\d?\.?[- ])?{_MONTH}[- ](\d\d?,? )?\d{{2,4}}"
_TIME = r"\d\d?:\d\d(:\d\d([.,]\d+)?)?( ?[ap]m)?( ?(z|utc|[-+]\d\d:?\d\d))?"
_DATE = re.compile(rf"(?i)({_DAY}|{_SPELT_DAY})(,?[ t]{_TIME})?|(\d+ days?,? )?{_TIME}")

PLAIN_NUMBER = re.compile(r"[-+]?(\d+(\.\d*)?|\.\d+)([eE][-+]?\d+)?")
SPREADSHEET_ERROR = re.compile(r"#N/A|#[A-Z/0]+[!?]")
_LONGEST_NUMBER = 200
_DIGIT = re.compile(r"\d")
_RAISED = re.compile("[¹²³⁰-₉]")  # normalising would turn 10² into 102
_UNIT = re.compile(r"^[-+]?([$€£¥])\s*|\s*([%$€£¥])$")
_SPELLING = str.maketrans({"−": "-", "–": "-", "’": "'"})


class Row(NamedTuple):
    line: int
    cells: list[Cell]


class Number(NamedTuple):
    """A cell's value if the decimal mark is a point and if it is a comma; None if it has none."""

    point: float | None
    comma: float | None
    unit: str = ""

    @property
    def either(self) -> float | None:
        return self.comma if self.point is None else self.point


def is_missing(cell: Cell, among_words: bool = False) -> bool:
    """Among words, such as the names of actions, "-" and "none" are words too."""
    mark = cell.lower() if isinstance(cell, str) else None
    return mark in _MISSING and not (among_words and mark in _ALSO_LABELS)


def is_date(cell: Cell) -> bool:
    return isinstance(cell, str) and _DATE.fullmatch(cell) is not None


def is_number(cell: Cell) -> bool:
    return read_number(cell).either is not None


def is_word(cell: Cell) -> bool:
    return not (is_missing(cell) or is_number(cell))


def are_units(row: Row) -> bool:
    """Recognise a row that is mostly units, such as m/s or (kg)."""
    unit = r"[(\[].*[)\]]|.*[/%°^].*|[-=]+|deg\w*|[kcm]?[mgs]|sec|h?Pa|#?yr|K|C"
    return 2 * sum(bool(re.fullmatch(unit, str(cell))) for cell in row.cells) > len(row.cells)


def as_text(cell: Cell) -> str:
    if not isinstance(cell, float):
        return str(cell)
    # An id keeps every digit that the cell holds. A fraction loses the noise of its last ones.
    return f"{cell:.0f}" if cell.is_integer() and abs(cell) < 1e20 else f"{cell:.15g}"


def as_cell(value: object) -> Cell:
    """Turn a value from a workbook, a data frame or JSON into a cell. A duration is in seconds."""
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, timedelta):
        return value.total_seconds()
    if hasattr(value, "tolist"):  # NumPy would print an array with fewer digits
        value = value.tolist()
    if isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < 1e308:
        return value
    return "" if str(value) in ("None", "nan", "<NA>", "NaT") else str(value)


def name_key(name: Cell) -> str:
    """Return what two spellings of a name or a category must share to be the same."""
    return " ".join(normalize("NFKC", as_text(name)).casefold().split())


def read_number(cell: Cell) -> Number:
    """Read 1,234.5, 1.234,5, 1 234, −3, (3), 3-, $3 or 3%. As in a spreadsheet, 3% is 0.03."""
    if not isinstance(cell, str):
        return Number(cell, cell)
    if len(cell) > _LONGEST_NUMBER or not _DIGIT.search(cell) or _RAISED.search(cell):
        return Number(None, None)
    text, unit = normalize("NFKC", cell).translate(_SPELLING).removeprefix("'"), ""
    if text.startswith("(") and text.endswith(")"):
        text = "-" + text[1:-1]
    elif text.endswith("-"):
        text = "-" + text[:-1]
    if found := _UNIT.search(text):
        unit = found[1] or found[2]
        text = re.sub(rf"\s*{re.escape(unit)}\s*", "", text, count=1)
    return Number(_value(text, ".", unit), _value(text, ",", unit), unit)


def _value(text: str, decimal: str, unit: str) -> float | None:
    found = _number_pattern(decimal).fullmatch(text)
    if not found:
        return None
    whole = re.sub(r"\D", "", found["whole"] or "")
    # Shifting the exponent makes 7.3% exactly the float 0.073, which dividing would not.
    exponent = int(found["exponent"] or 0) - 2 * (unit == "%")
    return float(f"{found['sign']}{whole}.{found['fraction'] or ''}e{exponent}")


@cache
def _number_pattern(decimal: str) -> re.Pattern[str]:
    mark, other = (r"\.", ",") if decimal == "." else (",", ".")
    thousands = rf"[1-9]\d{{0,2}}(?P<gap>[{other} '])\d{{3}}(?:(?P=gap)\d{{3}})*"
    lakhs = r"|[1-9]\d?(?:,\d\d)+,\d{3}" if decimal == "." else ""
    return re.compile(
        rf"(?P<sign>[-+]?)(?={mark}?\d)(?P<whole>\d+|{thousands}{lakhs})?"
        rf"(?:{mark}(?P<fraction>\d*))?(?:[eE](?P<exponent>[-+]?\d{{1,4}}))?"
    )
