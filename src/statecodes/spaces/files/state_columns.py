"""Which row heads a table of moves or visits, and which of its columns hold the states."""

import re
from collections import Counter
from typing import NamedTuple

from statecodes.logs.roles import (
    EPISODE_ROLES,
    Roles,
    called,
    is_known_name,
    name_keys,
    named_pairs,
    visited_columns,
)
from statecodes.spaces.files.plain_columns import Layout, plain_columns
from statecodes.spaces.request import Request
from statecodes.tables.cells import PLAIN_NUMBER, Row, is_date
from statecodes.tables.grid import Line, as_lines
from statecodes.tables.table import Table

_DEFAULT_NAME = re.compile(r"(?i)(v|x|n|var|col|column|field|c|id)[_ ]?\d+")


class StateHeader(NamedTuple):
    """The `LabelRule` for tables of states."""

    request: Request

    def is_named(self, row: Row, others: list[Row]) -> bool:
        fields = list(map(str, row.cells))
        if not (named_pairs(fields) or visited_columns(fields)):
            return False
        later = [x for line, x in as_lines(others) if line > row.line and x != fields]
        if not (found := _named(fields, later, self.request)):
            return False
        names = {fields[column] for columns in found[0][1] for column in columns}
        earlier = {x for line, each in as_lines(others[:100]) if line < row.line for x in each if x}
        labels = {field for other in later for field in other}
        # Both "u v" and the rows above it may be edges like any other.
        is_certain = called(list(names), "nextstate|target|to")
        return not ((names & labels and not is_certain) or earlier & (names | labels))

    def is_unlike(self, first: Row, later: list[Row]) -> bool:
        """Tell names that are not known from a first edge, by how unlike the rest they are."""
        names, *body = (fields for _, fields in as_lines([first, *later]))
        uses = Counter(field for fields in body for field in fields)
        if body and len(names) > 2 and not names[0] and all(fields[0] for fields in body):
            return True  # over an index
        if not body or any(
            name and (name in uses or PLAIN_NUMBER.fullmatch(name)) for name in names
        ):
            return False
        columns = zip(*(fields for fields in body if len(fields) == len(names)), strict=True)
        if (
            any(map(is_known_name, names))
            or (
                all(map(_DEFAULT_NAME.fullmatch, names))
                and not any(map(_DEFAULT_NAME.fullmatch, uses))
            )
            or any(all(map(PLAIN_NUMBER.fullmatch, column)) for column in columns)
        ):
            return True
        if len(names) < 2:
            return False
        if len(stem := names[0][:3]) == 3 and names[1].startswith(stem):  # as in town_a,town_b
            return not any(field.startswith(stem) for field in uses)
        islands = any(all(uses[field] == 1 for field in fields) for fields in body)
        if len(body) > 2 and not islands and min(map(len, names)) > 2:
            raise self.request.fault(
                f"{', '.join(names)[:40]!r} may be a header or a lone edge. "
                "Begin the file with the header source,target or state,action,next_state.",
                first.line,
            )
        return False


def _named(names: list[str], rows: list[list[str]], request: Request) -> list[Layout]:
    """Return each format that the names allow, with the places of its columns of states."""
    rows = [row for row in rows[:9] if len(row) == len(names)]
    # Columns called start and end often hold times.
    pairs: list[Layout] = [*named_pairs(names)]
    found = [pair for pair in pairs if not any(is_date(row[pair[1][0][0]]) for row in rows)]
    is_ordered = request.columns.keys() & {"episode", "time"} or any(
        called(names, role) for role in ("time", ".*time.*", *EPISODE_ROLES)
    )
    is_alone = len(names) == 1 and rows
    if (visited := visited_columns(names)) and (
        is_ordered or is_alone or request.format == "visits"
    ):
        is_weak = not found or name_keys(names)[found[0][1][0][0]] in ("i", "u", "start")
        return [("visits", (visited,))] if is_weak else found
    return found


def state_columns(table: Table, sample: list[Line], request: Request) -> tuple[str, Roles]:
    """Return the format, and the columns `state`, or `from` and `to`. `sample` has some rows."""
    names, stated = table.names, request.columns
    ends = (role for role in ("from", "to", "state") if role in stated)
    roles: Roles = {role: list(map(table.find, stated[role])) for role in ends}
    if roles and (
        roles.keys() not in ({"state"}, {"from", "to"}) or len({*map(len, roles.values())}) > 1
    ):
        raise request.fault("give --state alone, or as many columns in --to as in --from.")
    found = _named(names, [row for _, row in sample], request) if table.has_header else []
    if "state" in roles:
        format = "visits"
    elif roles:
        places = tuple([names.index(name) for name in each] for each in roles.values())
        format = "transitions" if ("transitions", places) in found else "edges"
    elif found[1:]:
        pairs = (f"--from {names[ends[0][0]]} --to {names[ends[1][0]]}" for _, ends in found)
        cause = f"has several pairs of columns. Give {' or '.join(pairs)}."
        raise request.fault(cause, table.header_line or None)
    else:
        format, places = found[0] if found else plain_columns(table, sample, request)
        keys = (
            ("state",)
            if format == "visits"
            else ("from", "to", "type" if format == "edges" else "action")
        )
        roles = {key: [names[k] for k in each] for key, each in zip(keys, places, strict=False)}
    if format == "edges" and ("action" in stated or called(names, "action|actions")):
        format = "transitions"
    if ((request.format or format) == "visits") != (format == "visits"):
        held = "one state a row" if format == "visits" else "a move a row"
        raise request.fault(f"has {held}, so it is not in the format {request.format}.")
    return request.format or format, roles
