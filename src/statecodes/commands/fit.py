"""From a user's table to a folder with the model, its summary and the data behind its plots."""

import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from statecodes.base import Progress
from statecodes.commands.modelling import files
from statecodes.commands.modelling.assessment import (
    diagnostics,
    directions,
    doubts,
    held_out_scores,
    mean_scores,
    rows_held,
)
from statecodes.commands.modelling.columns import TrainingData, target_kinds, training_data
from statecodes.commands.modelling.holding_out import splits
from statecodes.commands.modelling.model_file import TableModel
from statecodes.commands.outputs import Outputs
from statecodes.commands.reading import table_line, table_reading
from statecodes.density.base import DensityWarning
from statecodes.density.reduced import ReducedDensity
from statecodes.errors import InputError
from statecodes.seeds import derive_seed
from statecodes.storage import checksum, write_json
from statecodes.tables.table import read_table

_DRAWS = 4000


def fit_table(
    table: str | Path,
    out: str | Path,
    targets: Sequence[str],
    *,
    inputs: Sequence[str] = (),
    ignore: Sequence[str] = (),
    categorical: Sequence[str] = (),
    group: str | None = None,
    time: str | None = None,
    weight: str | None = None,
    support: Sequence[str] = (),
    missing: Sequence[str] = (),
    sheet: str | None = None,
    decimal: str | None = None,
    seed: int = 0,
    force: bool = False,
    announce: Callable[[str], object] | None = None,
    progress: Progress | None = None,
) -> dict[str, Any]:
    """Fit the density of `targets`, write it to the folder `out`, and return the summary.

    The scores come from a model that never saw the held-out rows. The stored model is then fitted
    on all rows, unless the held-out ones are too small a share to matter. `announce` is told what
    was read, before the long part.

    With `group` or `time`, whole groups or the latest rows are held out, in the tuning too.
    Rows count in proportion to the column `weight`, in the fit and in the scores.
    `support` has a kind for all targets, or entries TARGET=KIND.
    """
    path, out = Path(table), Path(out)
    outputs = Outputs(out, "fit", files.OUTPUTS, sources=[path], force=force)
    expected = [*targets, *inputs]
    source = read_table(path, expected=expected, sheet=sheet, decimal=decimal, missing=missing)
    data = training_data(source, targets, inputs, ignore, categorical, group, time, weight)
    holding_out = map(source.find, filter(None, (group, time, weight)))
    reading = table_reading(source, [*data.targets, *data.X.columns, *holding_out])
    if announce:
        announce(table_line(reading))
    X, Y, kinds = data.X, data.Y, target_kinds(source, data, support)

    rng = np.random.default_rng(derive_seed(seed, "held-out rows"))
    turns, held_out_as = splits(source.source, data, rng)
    rest = [np.delete(np.arange(len(Y)), held) for held in turns]
    for training in rest:
        _check_targets(source.source, data.targets, Y[training])
    out.mkdir(parents=True, exist_ok=True)  # so that a read-only place fails before the long part
    with warnings.catch_warnings(action="ignore", category=DensityWarning):  # the summary has them
        found = []
        for held, training in zip(turns, rest, strict=True):
            final, rows = _fit(data, training, kinds, seed, progress), _by_weight(data, held, rng)
            unseen = X.iloc[rows][final.feature_names_in_], Y[rows]
            found.append(
                held_out_scores(final, *unseen, data.targets) | {"held_out_rows": len(held)}
            )
        scores, plot_data = mean_scores(found), diagnostics(final, *unseen)
        if data.times is not None or len(Y) < 20_000 or len(held) >= 0.1 * len(Y):
            final = _fit(data, np.arange(len(Y)), kinds, seed, progress)
    summary = {
        "reading": reading,
        "rows": len(X),
        "inputs": len(data.inputs),
        "encoded_inputs": len(final.encoded_names_),
        "dimension": int(final.dimension_),
        **scores,
        "held_out_as": held_out_as,
        "targets": data.targets,
        "support": dict(zip(data.targets, map(str, final.support_), strict=True)),
        "input_columns": [column.name for column in data.inputs],
        "left_out_columns": data.left_out,
        "directions": directions(final),
        "direction_shares": final.shares_.round(4).tolist(),
        "directions_explain": round(final.explained_, 4),
        "directions_stability": round(final.stability_, 4),
        "training_rows_held": rows_held(final, len(X)),
        "mixture": {part: round(float(share), 4) for part, share in final.weights_.items()},
        "seed": seed,
        "notes": source.notes + data.notes,
        "warnings": [*data.warnings, *final.warnings_, *doubts(scores)],
    }
    name_at = dict(zip(source.places, source.names, strict=True))
    positions = [] if source.has_header else [name_at.get(k, "") for k in range(source.width)]

    model = TableModel(final, data.inputs, data.targets, positions, checksum(path), source.codes)
    with outputs.writing():
        model.save(out / files.MODEL)
        files.save_diagnostics(out, plot_data, data.targets)
        write_json(out / files.SUMMARY, summary)
    return summary


def _check_targets(source: str, targets: list[str], Y: np.ndarray) -> None:
    for name, column in zip(targets, Y.T, strict=True):
        if np.ptp(column) == 0:
            raise InputError(f"{source}: the target {name!r} is constant in nearly all rows.")
    if abs(np.log10(np.ptp(Y, axis=0)).sum()) > 200:
        raise InputError(
            f"{source}: in these units the targets' joint density is too large or too small "
            "to represent. Rescale the targets."
        )


def _by_weight(data: TrainingData, rows: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Repeat rows in proportion to their weights, so that plain means are weighted ones."""
    if data.weights is None:
        return rows
    totals = data.weights[rows].cumsum() / data.weights[rows].sum()
    return rng.permutation(rows[totals.searchsorted((np.arange(_DRAWS) + 0.5) / _DRAWS)])


def _fit(
    data: TrainingData, rows: np.ndarray, kinds: list[str], seed: int, progress: Progress | None
) -> ReducedDensity:
    roles = data.groups, data.times, data.weights
    groups, times, weights = (None if each is None else each[rows] for each in roles)
    X, Y = data.X.iloc[rows], pd.DataFrame(data.Y[rows], columns=data.targets)
    model = ReducedDensity(support=kinds, random_state=derive_seed(seed, "fit"))
    # A column may have been recorded only in the rows that are held out.
    X = X.dropna(axis=1, how="all")
    return model.fit(X, Y, sample_weight=weights, groups=groups, times=times, progress=progress)
