"""Tables 11.1 and 11.2, and the tidy tables behind them."""

import math
from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np
from scipy.special import stdtr

from statecodes.datasets.catalogue import UCI_SETS, title
from statecodes.papers.sce.runs import Runs, mean_and_stderr
from statecodes.papers.tables import Table

Method = tuple[str, str]
Tidy = tuple[list[str], list[list[Any]]]

REDUCED_METHODS = list(product(("sce", "smi"), ("lscde", "ekde")))
PUBLISHED_METHODS = [*REDUCED_METHODS, ("none", "lscde"), ("none", "ekde")]
ALL_METHODS = [*PUBLISHED_METHODS, ("ignore_x", "kde")]

SIGNIFICANCE = 0.05
_CALIBRATED = (
    " The protocol is calibrated: its scaling, grids and rules of tuning, and the wines' target, "
    "are inferred from Table 11.1."
)


def method_title(method: Method) -> str:
    reducer, estimator = method
    if reducer == "ignore_x":
        return "Ignoring x"
    name = {"lscde": "LSCDE", "ekde": "εKDE"}[estimator]
    return name if reducer == "none" else f"{reducer.upper()} + {name}"


def values_of(runs: Runs, measure: str, method: Method) -> np.ndarray:
    return runs.values(measure, reducer=method[0], estimator=method[1])


def tidy_benchmarks(results: Sequence[Runs], measure: str, methods: Sequence[Method]) -> Tidy:
    rows = []
    for runs, method in product(results, methods):
        values = values_of(runs, measure, method)
        note = runs.missing or ("calibrated protocol" if runs.dataset in UCI_SETS else "stand-in")
        rows.append([runs.dataset, *method, *mean_and_stderr(values), len(values), note])
    return ["dataset", "reducer", "estimator", "mean", "stderr", "runs", "note"], rows


def tidy_artificial(results: Sequence[Runs]) -> Tidy:
    rows = []
    keys = ["n_train", "reducer", "estimator"]
    for runs, measure in product(results, ("subspace_error", "error")):
        for levels in product(*map(runs.levels, keys)):
            values = runs.values(measure, **dict(zip(keys, levels, strict=True)))
            if not np.isnan(values).all():
                rows.append([runs.dataset, measure, *levels, *mean_and_stderr(values), len(values)])
    return ["dataset", "measure", *keys, "mean", "stderr", "runs"], rows


def comparable_to_best(errors: Sequence[np.ndarray]) -> list[bool]:
    """Mark the method with the lowest mean, and those a paired t-test cannot tell from it."""
    best = min(errors, key=np.mean)
    marks = []
    for other in errors:
        gap, stderr = mean_and_stderr(other - best)
        p_value = 2 * stdtr(len(best) - 1, -gap / stderr) if stderr > 0 else float(gap == 0)
        marks.append(bool(p_value >= SIGNIFICANCE))
    return marks


def format_cell(mean: float, stderr: float) -> str:
    return f"{mean:.2f} ({stderr:.2f})"


def error_table(results: Sequence[Runs]) -> Table:
    header = ["Data set", "(dx, dy)", "n", *map(method_title, ALL_METHODS), "Scale"]
    rows, bold = [], []
    for i, runs in enumerate(results):
        if runs.missing:
            rows.append(_missing_row(runs, header))
            continue
        errors = [values_of(runs, "error", method) for method in ALL_METHODS]
        size = abs(min(values.mean() for values in errors))
        power = math.floor(math.log10(size)) if size >= 20 else 0
        cells = [format_cell(*mean_and_stderr(values / 10**power)) for values in errors]
        scale = f"×{10**power}" if power < 4 else f"×1e{power}"
        rows.append([*_identity(runs), str(runs.n_train), *cells, scale])
        bold += [(i, 3 + j) for j, best in enumerate(comparable_to_best(errors)) if best]
    caption = (
        "Mean (standard error) of the conditional density estimation error on held-out rows; lower "
        "is better, and Scale multiplies the row. Bold marks the lowest mean and those that a "
        "paired t-test at 5% cannot tell from it."
    )
    return Table("Table 11.1", caption + _CALIBRATED + notes(results), header, rows, bold)


def dimension_table(results: Sequence[Runs]) -> Table:
    header = ["Data set", "(dx, dy)", *map(method_title, REDUCED_METHODS)]
    rows = []
    for runs in results:
        if runs.missing:
            rows.append(_missing_row(runs, header))
            continue
        chosen = [values_of(runs, "dimension", method) for method in REDUCED_METHODS]
        rows.append([*_identity(runs), *(format_cell(*mean_and_stderr(d)) for d in chosen)])
    caption = "Mean (standard error) of the subspace dimension chosen by cross-validation."
    return Table("Table 11.2", caption + _CALIBRATED + notes(results), header, rows)


def _identity(runs: Runs) -> list[str]:
    return [title(runs.dataset), f"({runs.n_inputs}, {runs.n_outputs})"]


def _missing_row(runs: Runs, header: list[str]) -> list[str]:
    return [title(runs.dataset), "missing", *[""] * (len(header) - 2)]


def notes(results: Sequence[Runs]) -> str:
    counts = [f" Over {len(runs.levels('run'))} runs." for runs in results if not runs.missing]
    return "".join(counts[:1] + [f" {runs.missing}" for runs in results if runs.missing])
