"""From a stored controller and a table of observations to a CSV file of actions."""

import re
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from statecodes.commands.control import folder as files
from statecodes.commands.control.runs import follow_runs
from statecodes.commands.outputs import table_output
from statecodes.commands.reading import table_line, table_reading
from statecodes.control.controller import Controller
from statecodes.control.warning_rules import ControlWarning
from statecodes.errors import InputError
from statecodes.storage import write_csv
from statecodes.tables.table import Table, read_table

_OUTSIDE = "outside the log"


def act_on_table(
    folder: str | Path,
    observations: str | Path,
    out: str | Path,
    *,
    keep: Sequence[str] = (),
    missing: Sequence[str] = (),
    sheet: str | None = None,
    decimal: str | None = None,
    force: bool = False,
    announce: Callable[[str], object] = lambda line: None,
) -> list[str]:
    """Write each row's action, value and region to `out`, and return a report for the user."""
    path, out, stored = Path(observations), Path(out), files.controller_path(Path(folder))
    sources = [path, stored, *(stored.with_name(name) for name in files.OUTPUTS)]
    outputs = table_output(out, "act", sources=sources, force=force, say=announce)
    controller = Controller.load(stored)
    report = controller.report_
    names = files.observed_columns(report)
    table = read_table(path, expected=names, sheet=sheet, decimal=decimal, missing=missing)
    kept = {name: table.copies(name) for name in map(table.find, keep)}
    X, used = observations_in(table, names, report)
    parts = controller._parts
    with warnings.catch_warnings(action="ignore", category=ControlWarning):  # rows get notes
        if parts.acting.remembers(parts.frame) or len(parts.frame.history.hidden):
            actions, points, more = follow_runs(controller, table, X)
        else:
            actions, points, more = controller.act(X), controller.transform(X), []
    announce(table_line(table_reading(table, [*used, *more, *kept])))

    lookahead, outside = parts.frame.lookahead, parts.are_outside(points)
    columns = _action_columns(actions, report)
    columns += [
        ("value", lookahead(points)[0].max(axis=1).tolist()),
        ("region", controller.regions_[lookahead.cells.locate(points)].tolist()),
        ("note", np.where(outside, _OUTSIDE, "").tolist()),
    ]
    own = dict(columns)
    columns[:0] = [(f"input_{name}" if name in own else name, kept[name]) for name in kept]
    header, values = zip(*columns, strict=True)
    rows = dict(zip(table.lines, zip(*values, strict=True), strict=True))
    rows |= dict.fromkeys(table.empty_lines, (*[""] * (len(header) - 1), "the row is empty"))
    with outputs.writing():
        write_csv(out, header, (rows[line] for line in sorted(rows)))

    lines = [f"Note: {note}" for note in table.notes]
    lines += [f"Warning: When it was learnt: {warning}" for warning in report["warnings"]]
    if outside.any():
        first = table.place(table.lines[outside.argmax()])
        lines.append(
            f"Warning: {outside.sum():,} of the {len(X):,} rows lie {_OUTSIDE}, where the action "
            f"is a guess. The first is in {first}, and the column 'note' marks them all."
        )
    return [*lines, f"Wrote {len(rows):,} rows to {out}"]


def observations_in(
    table: Table, names: list[str], report: dict[str, Any]
) -> tuple[np.ndarray, list[str]]:
    """Find the columns by name, or by place where the log or this table has no names."""
    width, logged = len(report["column_weights"]), report.get("input", {}).get("columns", [])
    is_named = not all(re.fullmatch(r"column_\d+", name) for name in names)
    if is_named and table.has_header:
        for name in names:
            if name.isdecimal() and not table.matches(name):  # which `find` would take for a place
                raise InputError(f"{table.source}: has no column {name!r}.")
        names = [table.find(name) for name in names]
    elif not table.has_header and len(table.names) == len(logged):
        names = [table.names[logged.index(name)] for name in names]
        table.note("by_place", "The columns are taken to be those of the log, in its order.")
    else:
        names = [name for name in table.names if name != table.row_labels]
        table.note("by_place", "The columns are taken in the order of the log's observations.")
    parts = list(map(table.vectors, names))
    if (found := sum(part.shape[1] for part in parts)) != width:
        raise InputError(
            f"{table.source}: has {found} values in a row, and the controller observes {width}."
        )
    for name, part in zip(names, parts, strict=True):
        table.require(name, np.isnan(part).any(axis=1))
    return np.hstack(parts), names


def _action_columns(actions: np.ndarray, report: dict[str, Any]) -> list[tuple[str, list[Any]]]:
    """Return the actions under the log's names, as lists where the log had lists."""
    table = actions.reshape(len(actions), -1)
    if "input" in report:
        names, widths = report["input"]["roles"]["action"], report["input"]["action_widths"]
    else:
        widths = [0] * table.shape[1]
        names = [f"action_{k + 1}" for k in range(len(widths))] if widths[1:] else ["action"]
    parts = np.hsplit(table, np.cumsum(np.maximum(widths, 1))[:-1])
    return [
        (name, [f"[{', '.join(map(str, row))}]" if width else row[0] for row in part.tolist()])
        for name, width, part in zip(names, widths, parts, strict=True)
    ]
