"""From a table's columns to the matrices X and Y: what is used, what is left out, and why."""

import re
import shlex
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from statecodes.density.average import FEW_LEVELS
from statecodes.density.preparation import wild_values
from statecodes.errors import InputError
from statecodes.notes import Note
from statecodes.tables.table import Table

MIN_ROWS = 20
MAX_TARGETS = 30
MAX_INPUTS = 200
FAR = 15  # times the span of the central 90% of a column
MAX_LEVELS = 30  # or one for every five rows, unless the column is asked for by name

_IDENTIFIER = re.compile(r"(?i:(.*[ _.-])?id|index|row|no\.?|nr\.?|#|unnamed: 0)|.*[a-z]I[dD]")
_DATE = re.compile(r"(.*[ _.-])?(date|datetime|timestamp)", re.IGNORECASE)


@dataclass(frozen=True)
class Input:
    """An input column: categories if it has `levels`, else numbers seen from `low` to `high`."""

    name: str
    levels: Sequence[str] | None = None
    low: float | None = None
    high: float | None = None

    def encode(self, values: np.ndarray) -> np.ndarray:
        """Return the columns that a model of format version 1 takes. An unknown label gives NaN."""
        if self.levels is None:
            return values[:, None]
        indicators = values[:, None] == np.array(self.levels[1:], dtype=object)
        known = [value in self.levels for value in values]
        return np.where(np.array(known)[:, None], indicators, np.nan)


@dataclass(frozen=True)
class TrainingData:
    inputs: list[Input]
    targets: list[str]
    X: pd.DataFrame
    Y: np.ndarray
    groups: np.ndarray | None
    times: np.ndarray | None
    weights: np.ndarray | None
    left_out: dict[str, Note]
    notes: list[str]
    warnings: list[str]


def column_values(table: Table, name: str, categorical: bool) -> np.ndarray:
    return np.array(table.labels(name), dtype=object) if categorical else table.numbers(name)


def training_data(
    table: Table,
    targets: Sequence[str],
    inputs: Sequence[str] = (),
    ignore: Sequence[str] = (),
    categorical: Sequence[str] = (),
    group: str | None = None,
    time: str | None = None,
    weight: str | None = None,
) -> TrainingData:
    """Choose the columns, and keep the rows that have their targets, group, time and weight."""
    targets, inputs, ignore, categorical = (
        list(dict.fromkeys(map(table.find, names)))
        for names in (targets, inputs, ignore, categorical)
    )
    outputs = _read_targets(table, targets, [*inputs, *ignore, *categorical])
    named = {*inputs, *categorical}
    group, time, weight = (name and table.find(name) for name in (group, time, weight))
    if weight in (*targets, *named):
        raise InputError(f"{weight!r} is the --weight, so it cannot be a target or an input.")
    if group in (*targets, *named) or time in targets:
        raise InputError("A target cannot be --group or --time, and --group cannot be an input.")
    groups = None if group is None else _group_labels(table, group)
    times = None if time is None else table.times(time)
    weights = None if weight is None else _read_weights(table, weight)
    roles = (group, groups), (time, times), (weight, weights)
    needed = outputs | {name: each for name, each in roles if name and each is not None}
    candidates = [
        name
        for name in table.names
        if name not in (*targets, *ignore, group, weight) and (name in named or not inputs)
    ]
    values, left_out = _read_inputs(table, candidates, named, categorical)
    complete, notes = _complete_rows(table, needed)
    if weights is not None and (zero := complete & (weights == 0)).any():
        notes.append(f"Left out {zero.sum()} rows whose weight is 0.")
        if (complete := complete & ~zero).sum() < MIN_ROWS:
            raise InputError(f"{table.source}: fewer than {MIN_ROWS} rows have any {weight!r}.")
    warnings = []
    for name, column in outputs.items():
        if len(wild := np.flatnonzero(complete)[wild_values(column[complete])]):
            complete[wild] = False
            warnings.append(
                f"Left out {table.place(*table.lines[wild])} as mistaken: {name!r} is "
                f"{column[wild[0]]:.10g} there, while its other values run from "
                f"{column[complete].min():.10g} to {column[complete].max():.10g}."
            )

    chosen = []
    for name, column in values.items():
        counts = Counter(column[complete & pd.notna(column)])
        distinct = sorted(counts)
        if len(distinct) <= 1:
            left_out[name] = Note("constant", "is constant")
        elif column.dtype == object:
            levels = sorted(distinct, key=counts.__getitem__, reverse=True)
            chosen.append(Input(name, levels=levels))
            shown = ", ".join(level or "(missing)" for level in levels[:FEW_LEVELS])
            shown += ", ..." * (len(levels) > FEW_LEVELS)
            notes.append(f"Encoded {name!r} as {len(distinct)} categories: {shown}.")
        else:
            chosen.append(Input(name, low=float(distinct[0]), high=float(distinct[-1])))
            if gaps := np.isnan(column[complete]).sum():
                notes.append(f"Kept the {gaps} rows in which {name!r} is missing.")
    notes = [f"Left out {name!r}, which {why}." for name, why in left_out.items()] + notes
    if not chosen:
        raise InputError(
            f"{table.source}: has no column to predict from. {' '.join(notes)}".strip()
        )
    if len(chosen) > MAX_INPUTS:
        raise InputError(
            f"{table.source}: gives {len(chosen)} inputs, and the limit is {MAX_INPUTS}. "
            "Choose some with --input or --ignore."
        )
    for name, column in outputs.items():
        if np.ptp(column[complete]) == 0:
            raise InputError(f"{table.source}: the target {name!r} is constant, so has no density.")
    X = pd.DataFrame({column.name: values[column.name][complete] for column in chosen})
    Y = np.column_stack([column[complete] for column in outputs.values()])
    numbers = outputs | {each.name: values[each.name] for each in chosen if each.levels is None}
    warnings += _odd_values(table, {k: np.where(complete, v, np.nan) for k, v in numbers.items()})
    if group is None and time is None:
        warnings += _signs_of_dependence(table, left_out)
    groups, times, weights = (None if each is None else each[complete] for _, each in roles)
    return TrainingData(chosen, targets, X, Y, groups, times, weights, left_out, notes, warnings)


def target_kinds(table: Table, data: TrainingData, given: Sequence[str]) -> list[str]:
    """Return each target's kind of support, given entries KIND or TARGET=KIND."""
    from statecodes.density.outputs import check_support, support_kinds

    pairs = [entry.rpartition("=")[::2] for entry in ([given] if isinstance(given, str) else given)]
    general = [kind for name, kind in pairs if not name] or ["auto"]
    kinds = dict(zip(data.targets, support_kinds(general, len(data.targets)), strict=True))
    for name, kind in pairs:
        if name and table.find(name) not in kinds:
            raise InputError(f"--support names {name!r}, which is not a target.")
        if name:
            (kinds[table.find(name)],) = support_kinds(kind, 1)
    for (name, kind), y in zip(kinds.items(), data.Y.T, strict=True):
        try:
            check_support(y, kind, name)
        except InputError as error:
            raise InputError(f"{table.source}: {error}") from None
    return list(kinds.values())


def _read_targets(table: Table, targets: list[str], others: list[str]) -> dict[str, np.ndarray]:
    if not 1 <= len(targets) <= MAX_TARGETS:
        raise InputError(f"Name 1 to {MAX_TARGETS} targets, not {len(targets)}.")
    for name in targets:
        if name in others:
            raise InputError(
                f"{name!r} is a target, so it cannot also be in --input, --ignore or --categorical."
            )
        if (kind := table.kind(name)) != "number":
            holds = {"text": "text", "list": "lists", "date": "dates", "empty": "nothing"}[kind]
            hint = " If a word stands for a missing value, name it with --missing."
            raise InputError(
                f"{table.source}: the target {name!r} holds {holds}, not numbers."
                + hint * (kind == "text")
            )
    return {name: table.numbers(name) for name in targets}


def _group_labels(table: Table, name: str) -> np.ndarray:
    """Return a number for each row's group, or NaN if it has none."""
    labels = np.array(table.labels(name))
    return np.where(labels == "", np.nan, np.unique(labels, return_inverse=True)[1])


def _read_weights(table: Table, name: str) -> np.ndarray:
    if (negative := (weights := table.numbers(name)) < 0).any():
        raise InputError(
            f"{table.source}, {table.place(table.lines[negative][0])}: the weight {name!r} is "
            f"{weights[negative][0]:g}, and cannot be negative."
        )
    return weights


def _read_inputs(
    table: Table, candidates: list[str], named: set[str], categorical: list[str]
) -> tuple[dict[str, np.ndarray], dict[str, Note]]:
    """Return the usable columns, and why the others are not. Naming a column overrules a guess."""
    values, left_out = {}, {}
    for name in candidates:
        if name == table.row_labels and name not in named:
            left_out[name] = Note("index", "labels the rows (--input overrules this)")
            continue
        kind = table.kind(name)
        is_declared = name in table.categories and kind != "empty"
        kind = "text" if name in categorical or is_declared or kind == "list" else kind
        if kind in ("date", "empty"):
            why = "holds dates or times" if kind == "date" else "is empty"
            if name in named:
                raise InputError(f"{table.source}: the input {name!r} {why}.")
            left_out[name] = Note(kind, why)
            continue
        try:
            column = column_values(table, name, kind == "text")
        except InputError as error:
            if not _IDENTIFIER.fullmatch(name):
                raise InputError(
                    f"{error} Or name the column in --categorical or --ignore."
                ) from None
            column = column_values(table, name, categorical=True)
        if name not in named and (doubt := _doubt(name, column, alone=len(candidates) == 1)):
            flag = "--categorical" if column.dtype == object else "--input"
            left_out[name] = Note(doubt.kind, f"{doubt} ({flag} overrules this)")
        else:
            values[name] = column
    return values, left_out


def _doubt(name: str, column: np.ndarray, alone: bool) -> Note | None:
    """Say why a column is unlikely to be meant as an input."""
    if column.dtype == object:
        n_levels = len(set(column))
        if n_levels > max(min(MAX_LEVELS, len(column) // 2), len(column) // 5, 1):
            example = max(column[:5], key=len)[:30]
            why = f"has {n_levels} different texts, such as {example!r}, too many for categories"
            return Note("many_texts", why)
        is_identifier = _IDENTIFIER.fullmatch(name) and n_levels > MAX_LEVELS and not alone
        return Note("identifier", "is named as an identifier") if is_identifier else None
    present = column[~np.isnan(column)]
    if 2 * len(present) < len(column):
        return Note("sparse", f"is missing in {len(column) - len(present)} of {len(column)} rows")
    if alone:
        return None
    if _DATE.fullmatch(name):
        return Note("date", "is named as a date")
    if _IDENTIFIER.fullmatch(name) and np.all(present == present.round()):
        return Note("identifier", "is named as an identifier")
    if present.min() in (0, 1) and np.all(np.diff(np.sort(present)) == 1):
        return Note("index", "only counts the rows")
    return None


def _complete_rows(table: Table, columns: dict[str, np.ndarray]) -> tuple[np.ndarray, list[str]]:
    missing = {name: np.isnan(each) for name, each in columns.items()}
    complete = ~np.any(list(missing.values()), axis=0)
    notes = []
    if not complete.all():
        counts = [f"{gaps.sum()} in {name!r}" for name, gaps in missing.items() if gaps.any()]
        notes.append(
            f"Left out {(~complete).sum()} of {len(table)} rows for missing values "
            f"({', '.join(counts)}): {table.place(*table.lines[~complete])}."
        )
    if complete.sum() < MIN_ROWS:
        raise InputError(
            f"{table.source}: too few rows. It has {complete.sum()} complete ones, and a fit "
            f"needs at least {MIN_ROWS}. {' '.join(notes)}".strip()
        )
    return complete, notes


def _signs_of_dependence(table: Table, left_out: dict[str, Note]) -> list[str]:
    found = []
    for name, why in left_out.items():
        if why.kind == "identifier" and len(set(table.labels(name))) <= len(table) / 2:
            found.append(
                f"Many rows share their {name!r}. The scores are too good for a new one, unless "
                f"you give --group {shlex.quote(name)}."
            )
        elif why.kind == "date":
            found.append(
                f"The rows were held out at random. "
                f"To score the model on later rows, give --time {shlex.quote(name)}."
            )
    return found


def _odd_values(table: Table, columns: dict[str, np.ndarray]) -> list[str]:
    """Point out what may be a code such as -999, a typing error, or an unlabelled total."""
    found = []
    for name, column in columns.items():
        if warning := table.code_warning(name):
            found.append(warning)
            continue
        low, median, high = np.nanquantile(column, [0.05, 0.5, 0.95], method="nearest")
        far = np.abs(column - median) > FAR * (high - low)
        if high > low and far.any():
            found.append(
                f"{name!r} is far from its other values in {table.place(*table.lines[far])} "
                f"(first {column[far][0]:g}). If that means missing, name it with --missing."
            )
    return found
