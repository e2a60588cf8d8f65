"""Finding a model's columns in a new table: by name, or by place if neither has a header."""

from __future__ import annotations

from typing import TYPE_CHECKING

from statecodes.errors import InputError, suggestion
from statecodes.tables.table import Table

if TYPE_CHECKING:
    from statecodes.commands.modelling.model_file import TableModel


def match_columns(table: Table, model: TableModel, with_targets: bool) -> dict[str, str | None]:
    """Return the table's name for each column that the model needs, or None if it is empty.

    The model's codes for missing values are blanked in those columns.
    """
    found = _find(table, model, with_targets)
    for name, own_name in found.items():
        if own_name:
            for code in model.codes.get(name, []):
                table.blank(own_name, code)
    return found


def _find(table: Table, model: TableModel, with_targets: bool) -> dict[str, str | None]:
    needed = [column.name for column in model.inputs] + model.targets * with_targets
    if model.positions and not table.has_header:
        return _by_place(table, model, needed, with_targets)
    if absent := [name for name in needed if not table.matches(name)]:
        hint = suggestion(absent[0], [name for name in table.names if name not in needed])
        raise InputError(
            f"{table.source}: lacks {', '.join(map(repr, absent))}, which the model needs."
            + (hint if table.has_header else " The table has no header.")
        )
    return {name: table.find(name) for name in needed}


def _by_place(
    table: Table, model: TableModel, needed: list[str], with_targets: bool
) -> dict[str, str | None]:
    """Try every layout that could be meant, and go on only if those that fit agree."""
    name_at = dict(zip(table.places, table.names, strict=True))
    whole = [name_at.get(place) for place in range(table.width)]
    layouts = [model.positions]
    if not with_targets:
        layouts.append([name for name in model.positions if name not in model.targets])
    # An empty column at either end may be a margin. One in between is a column.
    trials = [(layout, whole) for layout in layouts]
    trials += [(_trimmed(layout), _trimmed(whole)) for layout in layouts]
    if len(table.names) == len(filled := list(filter(None, model.positions))):
        trials = [(filled, [*table.names])]
    pairings = [dict(zip(*pair, strict=True)) for pair in trials if len(pair[0]) == len(pair[1])]
    readings = {tuple(pairing[name] for name in needed) for pairing in pairings}
    if not readings:
        raise InputError(
            f"{table.source}: has no header and {table.width} columns. It needs the "
            f"{len(model.positions)} columns of the fitted table"
            + ("." if with_targets else ", with or without the targets.")
        )
    if len(readings) > 1:
        raise InputError(
            f"{table.source}: has no header and an empty column, so it is unclear which column is "
            f"which. Write NA in the empty one, or add a header that names {', '.join(needed)}."
        )
    return dict(zip(needed, readings.pop(), strict=True))


def _trimmed(names: list) -> list:
    filled = [place for place, name in enumerate(names) if name]
    return names[filled[0] : filled[-1] + 1]
