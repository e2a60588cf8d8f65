"""A column's distinct cells as numbers: in the notation that they prove, or as lists or flags."""

import re
from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np

from statecodes.errors import InputError
from statecodes.notes import Note
from statecodes.tables.cells import PLAIN_NUMBER, Cell, Number, as_text, is_missing, read_number

Fault = Callable[[Cell, str], InputError]

DECIMAL_MARKS = ("point", "comma")
TRUTH = dict.fromkeys(("true", "t", "yes", "y", "1"), 1.0)
TRUTH |= dict.fromkeys(("false", "f", "no", "n", "0"), 0.0)
LIST = re.compile(r"(?:array\()?[\[(]([^\[\]]*)[\])](?:, dtype=\w+)?\)?")

_BOUND = re.compile(r"[<>≤≥]=? *[-+]?[.,]?\d.*")


def read_numbers(
    cells: Sequence[Cell],
    name: str,
    decimal: str | None,
    mark_of_file: Callable[[], str | None],
    fault: Fault,
) -> tuple[np.ndarray, list[Note]]:
    """Return floats, with NaN where missing, and notes on the notation."""
    texts = [cell for cell in cells if isinstance(cell, str) and not is_missing(cell)]
    is_plain = decimal != "comma" and all(map(PLAIN_NUMBER.fullmatch, texts))
    proofs = (proven_mark(read_number(text)) for text in texts if "." in text)
    if is_plain and (any(proofs) or not any("." in text for text in texts)):  # which is fast
        return np.array([np.nan if is_missing(cell) else float(cell) for cell in cells]), []
    found = {cell: read_number(cell) for cell in cells if not is_missing(cell)}
    mark = decimal or _decimal_mark(found, name, mark_of_file, fault)
    for cell, number in found.items():
        if getattr(number, mark) is not None:
            continue
        cause = "is not a number. Correct it, or leave it empty."
        if number.either is not None:
            raise fault(cell, f"is not a number with a decimal {mark}.")
        if _BOUND.fullmatch(str(cell)):
            raise fault(
                cell,
                "is a bound, such as a limit of detection. Censored values are not modelled, and "
                "leaving them out would bias the result. Write the limit itself in their place, "
                "which is then fitted as a point mass.",
            )
        raise fault(cell, f"{cause} If it stands for a missing value, name it with --missing.")
    said = _unit_notes(found, name, fault)
    if mark == "comma" and any(each.point != each.comma for each in found.values()):
        said.append("Read commas as decimal marks, and any points as thousands separators.")
    elif any("," in text for text in texts):
        said.append(f"Read the commas in {name!r} as thousands separators.")
    values = [getattr(found[cell], mark) if cell in found else np.nan for cell in cells]
    return np.array(values, dtype=float), [Note("notation", each) for each in said]


def proven_mark(number: Number) -> str | None:
    """Return the decimal mark that a number proves, as 1,5 does and 1,500 does not."""
    if (number.point is None) == (number.comma is None):
        return None
    return "point" if number.comma is None else "comma"


def _decimal_mark(
    found: dict[Cell, Number], name: str, mark_of_file: Callable[[], str | None], fault: Fault
) -> str:
    """Decide whether 1,234 is about one or a thousand: by the column, else by the file."""
    if votes := Counter(filter(None, map(proven_mark, found.values()))):
        return votes.most_common(1)[0][0]
    unclear = [str(cell) for cell, number in found.items() if number.point != number.comma]
    commas = [cell for cell in unclear if "," in cell]
    if not unclear or name.lower() in ("count", "counts"):  # which are whole
        return "point" if commas or not unclear else "comma"
    mark = mark_of_file()
    if mark in DECIMAL_MARKS or (mark == "likely point" and not commas):
        return str(mark).removeprefix("likely ")
    raise fault(
        (commas or unclear)[0],
        "could have a decimal mark or a thousands separator. "
        "Give --decimal point or --decimal comma.",
    )


def _unit_notes(found: dict[Cell, Number], name: str, fault: Fault) -> list[str]:
    example = {each.unit: cell for cell, each in reversed(found.items()) if each.point != 0}
    units = [unit for unit in example if unit]
    if len(units) > 1 or ("%" in example and "" in example):
        first, second, *_ = sorted(example.values(), key=list(found).index)
        raise fault(second, f"is not in the unit of {as_text(first)!r}.")
    if units == ["%"]:
        return [f"Read the percentages in {name!r} as fractions: 5% is 0.05."]
    return [f"Read {name!r} without its sign {unit}." for unit in units]


def read_lists(cells: Sequence[Cell], fault: Fault) -> np.ndarray:
    """Read cells such as "[0.1 2]", as pandas writes an array."""
    rows: dict[int, list[float]] = {}
    for row, cell in enumerate(cells):
        if is_missing(cell):
            continue
        match = LIST.fullmatch(str(cell))
        parts = (match[1] if match else "").replace(",", " ").replace("None", "nan").split()
        try:
            rows[row] = list(map(float, parts))
        except ValueError:
            rows[row] = []
        if not rows[row] or len(rows[row]) != (width := len(next(iter(rows.values())))):
            raise fault(cell, f"is not a list of {f'{width} ' if len(rows) > 1 else ''}numbers.")
    values = np.full((len(cells), width), np.nan)
    values[list(rows)] = list(rows.values())
    return values
