"""The labels in a table's columns as the states of a log or of a list of moves."""

import re
from typing import Any
from unicodedata import normalize

import numpy as np

from statecodes.tables.cells import PLAIN_NUMBER, is_missing, name_key
from statecodes.tables.table import Table

_WHOLE = re.compile(r"(-?\d{1,18})(\.0+)?")


def _plain(label: str) -> str:
    return normalize("NFC", label).replace("\xa0", " ")


def whole_label(label: str) -> str:
    """Return "3" for a whole number that was saved as 3.0, and any other label as it is."""
    found = _WHOLE.fullmatch(label) if "." in label or not label.isascii() else None
    return str(int(found[1])) if found else _plain(label)


def state_labels(table: Table, ends: list[list[str]]) -> tuple[list[str], np.ndarray]:
    """Return the labels, and each row's index among them for each group of columns in `ends`.

    A state of several columns is named as a map names a cell, and is "" if one of them is missing.
    """
    index: dict[str, int] = {}
    found = []
    for names in ends:
        table.categories.update(names)
        labels, codes = table.coded(names[0])
        if all(not x or re.fullmatch(r"-?\d+,0", x) for x in labels) and _has_commas(table, ends):
            labels = [label.removesuffix(",0") for label in labels]
        for name in names[1:]:
            texts, more = table.coded(name)
            pairs, codes = np.unique(codes * np.int64(len(texts)) + more, return_inverse=True)
            parts = ((labels[a], texts[b]) for a, b in zip(*divmod(pairs, len(texts)), strict=True))
            labels = [
                "" if any(is_missing(x, True) for x in each) else ",".join(map(whole_label, each))
                for each in parts
            ]
        numbers = [index.setdefault(_plain(label), len(index)) for label in labels]
        found.append(np.array(numbers)[codes])
    return list(index), np.column_stack(found)


def _has_commas(table: Table, ends: list[list[str]]) -> bool:
    """Whether 3,0 is a whole number with a decimal comma, and not a cell of a map."""
    is_plain = any("," not in "".join(table.coded(names[0])[0]) for names in ends)
    return is_plain or table.mark_of_file() == "comma"


def unknown_visits(table: Table, labels: list[str]) -> np.ndarray:
    """Mark the labels that stand for no state in a log of visits."""
    others = [label for label in labels if not is_missing(label)]
    are_words = not any(map(PLAIN_NUMBER.fullmatch, others))
    marks = [label for label in labels if is_missing(label, among_words=are_words)]
    if not table.codes and (mark := negative_mark(others)):
        marks.append(mark)
    if said := [label for label in marks if label]:
        keeping = " If -1 is a state, give --missing NA." * (not is_missing(said[-1]))
        table.note("no_state", f"Took {' and '.join(map(repr, said))} to mean no state.{keeping}")
    return np.isin(np.arange(len(labels)), [labels.index(label) for label in marks])


def negative_mark(labels: list[str]) -> str | None:
    """Return "-1" if it is the only negative one among numbered states, as for "unassigned"."""
    others = {whole_label(label) for label in labels} - {"-1"}
    if len(others) > 2 and all(map(str.isdecimal, others)):
        return next((label for label in labels if whole_label(label) == "-1"), None)
    return None


def as_states(
    table: Table, ends: list[list[str]], labels: list[str], visits: np.ndarray
) -> tuple[list[Any], np.ndarray]:
    """Return the states that the labels' indices `visits` use, and each label's state.

    Numbers are sorted, and stay numbers if the source declares them so. Other states come in the
    order of their first visits.
    """
    used, first = np.unique(visits, return_index=True)
    used = used[first.argsort()]
    names: list[Any] = [labels[code] for code in used.tolist()]
    are_numbers = all(map(PLAIN_NUMBER.fullmatch, names))
    if are_numbers and all(float(name).is_integer() for name in names):
        # Whole numbers that were saved as decimals: 3.0 and 3e+00 are state 3.
        is_exact = [name.lstrip("-").isdigit() or abs(float(name)) >= 2**53 for name in names]
        names = [
            x if exact else str(int(float(x))) for x, exact in zip(names, is_exact, strict=True)
        ]
        if all(table.declares_numbers(name) for columns in ends for name in columns):
            names = [int(name) if name.lstrip("-").isdigit() else name for name in names]
    states = list(dict.fromkeys(names))
    if are_numbers:
        states.sort(key=lambda state: (float(state), str(state)))
    else:
        _note_lookalikes(table, states)
    number = {state: index for index, state in enumerate(states)}
    numbers = np.full(len(labels), -1)
    numbers[used] = [number[name] for name in names]
    return states, numbers


def _note_lookalikes(table: Table, states: list[str]) -> None:
    seen: dict[str, str] = {}
    for state in states:
        if (other := seen.setdefault(name_key(state).rstrip("."), state)) != state and state[1:]:
            said = f"Took {other!r} and {state!r} as different states, though they look alike."
            return table.note("lookalikes", said)
