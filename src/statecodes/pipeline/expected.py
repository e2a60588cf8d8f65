"""The record of the default run: its settings and tables. No computation reads it."""

import csv
import json
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from statecodes.commands.bundle import WORKFLOW_ROOT

RECORD = WORKFLOW_ROOT / "data/expected"
SETTINGS = RECORD / "settings.json"
RECORDED_SECTIONS = ("seed", "figures", "clustering", "planning", "density", "sensitivity")
# Each recorded table, and how many of its first columns name a row.
TABLES = {
    "claims": 1,
    "best_partitions": 2,
    "calibration": 1,
    "chain_diagnostics": 1,
    "parameters_open_space": 1,
    "parameters_grid_world": 1,
    "parameters_hanoi": 1,
    "table_11_1": 1,
    "table_11_2": 1,
    "density_error": 3,
    "subspace_dimension": 3,
    "artificial_error": 5,
    "planning": 4,
    "sensitivity_readings": 1,
    "sensitivity_protocols": 1,
}
_LONGEST_QUOTED = 24


class Comparison(NamedTuple):
    """`cells` names each that differs. The rows are those that only one side has."""

    n_tables: int
    cells: list[str]
    rows_not_run: int
    new_rows: int


def result_settings(config: Mapping[str, Any], *left_out: str) -> dict[str, Any]:
    """Return the settings on which the tables depend, each under its dotted name."""
    sections = {name: config[name] for name in RECORDED_SECTIONS}
    return {
        name: value
        for name, value in _flat(sections)
        if not name.startswith(("figures", *left_out)) and not name.endswith("_per_job")
    }


def changed_settings(config: Mapping[str, Any]) -> dict[str, tuple[Any, Any]]:
    """Return the value and the default of each setting that is not that of the recorded run."""
    defaults = dict(_flat(json.loads(SETTINGS.read_bytes())))
    now = dict(_flat({name: config[name] for name in RECORDED_SECTIONS}))
    pairs = {name: (now.get(name), defaults.get(name)) for name in now | defaults}
    return {name: pair for name, pair in pairs.items() if pair[0] != pair[1]}


def _flat(settings: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in settings.items():
        if isinstance(value, Mapping):
            yield from _flat(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def compare_with_record(outputs: Iterable[Path], record: Path = RECORD) -> Comparison:
    """Compare those of a run's `outputs` that are recorded tables, cell by cell and as text."""
    tables = [
        path
        for path in outputs
        if path.match("figures/tables/*.csv") and (record / path.name).is_file()
    ]
    cells, not_run, new = [], 0, 0
    for path in tables:
        found, expected = read_rows(path), read_rows(record / path.name)
        not_run += len(expected.keys() - found.keys())
        new += len(found.keys() - expected.keys())
        for key in filter(expected.__contains__, found):
            for column in found[key] | expected[key]:
                value, recorded = found[key].get(column, ""), expected[key].get(column, "")
                if value != recorded:
                    is_short = max(len(value), len(recorded)) <= _LONGEST_QUOTED
                    values = f": {value or 'blank'} for {recorded or 'blank'}" * is_short
                    cells.append(f"{path.name}, {' '.join(key)}, {column}{values}")
    return Comparison(len(tables), cells, not_run, new)


def read_rows(path: Path) -> dict[tuple[str, ...], dict[str, str]]:
    """Return the rows of a recorded table, each under the cells that name it."""
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = csv.DictReader(file, restval="")
        return {tuple(row.values())[: TABLES[path.stem]]: row for row in rows}
