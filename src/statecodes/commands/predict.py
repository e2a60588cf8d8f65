"""From a stored model and a table to a CSV file with one row of predictions for each row."""

import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from statecodes.commands.modelling import files
from statecodes.commands.modelling.columns import Input
from statecodes.commands.modelling.matching import match_columns
from statecodes.commands.modelling.model_file import TableModel, input_values
from statecodes.commands.outputs import table_output
from statecodes.commands.reading import table_line, table_reading
from statecodes.density.base import DensityWarning
from statecodes.errors import InputError
from statecodes.seeds import derive_seed
from statecodes.storage import checksum, write_csv
from statecodes.tables.table import Table, read_table

QUANTILES = (0.05, 0.5, 0.95)
MAX_DRAWS = 10_000_000  # rows × targets × samples
RANGE_MARGIN = 0.1  # of an input's fitted range; beyond it, a row is marked as extrapolated
_BLOCK_ROWS = 2000


def predict_table(
    folder: str | Path,
    table: str | Path,
    out: str | Path,
    *,
    quantiles: Sequence[float] = QUANTILES,
    density: bool = False,
    samples: int = 0,
    keep: Sequence[str] = (),
    missing: Sequence[str] = (),
    sheet: str | None = None,
    decimal: str | None = None,
    seed: int = 0,
    force: bool = False,
    announce: Callable[[str], object] | None = None,
) -> list[str]:
    """Write the predictions to `out`, in the table's order, and return a report for the user.

    A row that cannot be predicted has empty cells, and its `note` says why. The codes for
    missing values that `fit` was given hold here too. `announce` is told what was read.
    """
    path, out = Path(table), Path(out)
    if not all(0 < level < 1 for level in quantiles):
        raise InputError("A quantile's level lies between 0 and 1, as 0.95 does.")
    model_path = _model_path(Path(folder))
    model = TableModel.load(model_path)
    sources = [path, model_path, *(model_path.with_name(name) for name in files.OUTPUTS)]
    if out.is_file() and checksum(out) == model.table_sha256:
        sources.append(out)  # the table that the model was fitted on
    outputs = table_output(out, "predict", sources=sources, force=force, say=announce)
    expected = [*(column.name for column in model.inputs), *model.targets]
    source = read_table(path, expected=expected, sheet=sheet, decimal=decimal, missing=missing)
    if not 0 <= samples <= (most := MAX_DRAWS // (len(source) * len(model.targets))):
        raise InputError(f"For this table --samples must be 0 to {most:,}, not {samples}.")

    kept = {name: source.copies(name) for name in map(source.find, keep)}
    found = match_columns(source, model, with_targets=density)
    if announce:
        announce(table_line(table_reading(source, [*found.values(), *kept])))
    remarks: list[list[str]] = [[] for _ in source.lines]
    values, gaps = zip(
        *(_read(source, found[each.name], each, remarks) for each in model.inputs), strict=True
    )
    X = model.rows(list(values))
    usable = ~np.all(gaps, axis=0) if model.takes_gaps else ~np.any(gaps, axis=0)
    if not usable.any():
        raise InputError(
            f"{source.source}: no row can be predicted. In {source.place(source.lines[0])}, "
            f"{'; '.join(remarks[0])}."
        )

    with warnings.catch_warnings(action="ignore", category=DensityWarning):  # the notes have them
        columns: dict[str, Any] = _predictions(model, X, usable, list(quantiles), samples, seed)
        for row in np.flatnonzero(usable)[model.density.is_remote(X[usable])]:
            remarks[row] = remarks[row] or ["no fitted row is near, so the intervals are widened"]
        if density:
            Y = _targets(source, found, model, remarks)
            known = usable & ~np.isnan(Y).any(axis=1)
            log_density = np.full(len(X), np.nan)
            if known.any():
                log_density[known] = model.density.log_pdf(X[known], Y[known])
            columns |= {"density": np.exp(log_density), "log_density": log_density}
    columns["note"] = ["; ".join(row) for row in remarks]
    header = [*(f"input_{name}" if name in columns else name for name in kept), *columns]

    rows = dict(zip(source.lines, zip(*kept.values(), *columns.values(), strict=True), strict=True))
    empty_row = (*[""] * (len(header) - 1), "the row is empty")
    rows |= dict.fromkeys(source.empty_lines, empty_row)
    with outputs.writing():
        write_csv(out, header, (rows[line] for line in sorted(rows)))
    return [*_report(source, usable, remarks), f"Wrote {len(rows)} rows to {out}"]


def _model_path(folder: Path) -> Path:
    path = folder if folder.suffix == ".npz" and folder.is_file() else folder / files.MODEL
    if not path.is_file():
        raise InputError(
            f"{folder}: holds no {files.MODEL}. Give the folder that `statecodes fit` wrote first, "
            "and the table second."
        )
    return path


def _targets(
    table: Table, found: dict[str, str | None], model: TableModel, remarks: list[list[str]]
) -> np.ndarray:
    columns = [_read(table, found[name], Input(name), remarks)[0] for name in model.targets]
    for name, y, support in zip(model.targets, columns, model.density.support_, strict=True):
        for row in np.flatnonzero(~support.holds(y) & ~np.isnan(y)):
            remarks[row].append(f"{name} is {y[row]:g}, but was taken to be {support}")
    return np.column_stack(columns)


def _read(
    table: Table, name: str | None, column: Input, remarks: list[list[str]]
) -> tuple[np.ndarray, np.ndarray]:
    """Return a column's values and its gaps, and add what is wrong with a row to its remarks."""
    values, name = input_values(table, name, column), name or column.name
    gaps = np.isnan(values) if column.levels is None else ~pd.Index(values).isin(column.levels)
    for row in np.flatnonzero(gaps):
        is_new = column.levels is not None and values[row]
        remarks[row].append(
            f"{name} has the new category {values[row]!r}" if is_new else f"{name} is missing"
        )
    if column.low is not None and column.high is not None:
        margin = RANGE_MARGIN * (column.high - column.low)
        for row in np.flatnonzero((values < column.low - margin) | (values > column.high + margin)):
            remarks[row].append(
                f"{name} is outside the fitted range, {column.low:g} to {column.high:g}"
            )
    return values, gaps


def _predictions(
    model: TableModel,
    X: np.ndarray | pd.DataFrame,
    usable: np.ndarray,
    quantiles: list[float],
    samples: int,
    seed: int,
) -> dict[str, np.ndarray]:
    measures = ["mean", "sd", *(f"q{level:.10g}" for level in quantiles)]
    measures += [f"sample_{number}" for number in range(1, samples + 1)]
    values = np.full((len(X), len(measures), len(model.targets)), np.nan)
    rng = np.random.default_rng(derive_seed(seed, "samples"))
    rows = np.flatnonzero(usable)
    for block in np.array_split(rows, -(-len(rows) // _BLOCK_ROWS)):
        inputs, density = X.take(block, axis=0), model.density
        parts = [density.predict(inputs)[:, None], density.std(inputs)[:, None]]
        if quantiles:
            parts.append(density.quantile(inputs, quantiles))
        if samples:
            parts.append(density.sample(inputs, n_samples=samples, random_state=rng))
        values[block] = np.concatenate(parts, axis=1)
    return {
        f"{target}_{measure}": values[:, measure_index, target_index]
        for target_index, target in enumerate(model.targets)
        for measure_index, measure in enumerate(measures)
    }


def _report(table: Table, usable: np.ndarray, remarks: list[list[str]]) -> list[str]:
    lines = [f"Note: {note}" for note in table.notes]
    remarked = np.array([bool(row) for row in remarks])
    for rows, what in ((~usable, "No prediction for"), (usable & remarked, "See the note for")):
        if rows.any():
            first = "; ".join(remarks[rows.argmax()])
            lines.append(
                f"Warning: {what} {table.place(*table.lines[rows])}. In the first, {first}."
            )
    return lines
