"""What a command read: as a dictionary for summary.json, and as the lines that it begins with."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from statecodes.spaces.space import Space
    from statecodes.tables.table import Table


def space_reading(space: Space) -> dict[str, Any]:
    """Return the format, the columns by their roles, the size, the direction and any notes."""
    return {
        "source": space.name,
        "format": space.facts.get("format"),
        "columns": space.facts.get("columns", {}),
        "unused": space.facts.get("unused", []),
        "states": len(space),
        "moves": len(space.indices),
        "directed": space.directed,
        "dropped_moves": space.facts.get("dropped_moves", 0),
        "notes": list(space.notes),
    }


def space_lines(reading: Mapping[str, Any]) -> list[str]:
    """Put the result of `space_reading` into words."""
    form = f" as {reading['format']}" if reading["format"] else ""
    roles = [f"{role}: {', '.join(names)}" for role, names in reading["columns"].items()]
    direction = "some one-way" if reading["directed"] else "all two-way"
    unused = f" Not used: {', '.join(reading['unused'])}." if reading.get("unused") else ""
    return [
        f"Read {reading['source']}{form}{' (' + '; '.join(roles) + ')' if roles else ''}: "
        f"{_counted(reading['states'], 'state')} and {_counted(reading['moves'], 'move')}, "
        f"{direction}.{unused}",
        *(f"Note: {note}" for note in reading["notes"]),
    ]


def table_reading(table: Table, used: Collection[str | None]) -> dict[str, Any]:
    """Return the format, the columns and the number of rows. The notes are in `table.notes`."""
    return {
        "source": table.file_name,
        "format": table.format,
        "columns": table.names,
        "unused": [name for name in table.names if name not in used],
        "rows": len(table),
    }


def table_line(reading: Mapping[str, Any]) -> str:
    """Put the result of `table_reading` into words."""
    names = reading["columns"]
    shown = ", ".join(names if len(names) <= 12 else [*names[:10], "...", names[-1]])
    unused = f" Not used: {', '.join(reading['unused'])}." if reading.get("unused") else ""
    return (
        f"Read {reading['source']} as {reading['format']}: {_counted(reading['rows'], 'row')} and "
        f"{_counted(len(names), 'column')} ({shown}).{unused}"
    )


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
