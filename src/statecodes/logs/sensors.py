"""A log of measurements as steps: which of its columns are sensors, and what they read."""

from collections.abc import Mapping, Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

import numpy as np

from statecodes.errors import InputError
from statecodes.logs.endings import find_ending_flags, jumps
from statecodes.logs.order import as_written, find_clock, find_parallel, order_rows
from statecodes.logs.roles import (
    EPISODE_ROLES,
    Roles,
    called,
    find_roles,
    free_columns,
    next_columns,
)
from statecodes.logs.steps import Steps, read_steps
from statecodes.tables.cells import is_number
from statecodes.tables.options import TableOptions
from statecodes.tables.table import Table, read_table

_OBSERVATIONS = "obs|observations?|states?"


def read_sensor_log(
    path: str | Path, action: Sequence[str], has_task: bool = False, **options: Any
) -> tuple[Steps, Roles, Table]:
    """Read a log's file, given any of the `LogOptions`. With `has_task` it needs no reward."""
    form = {each.name: options.pop(each.name, None) for each in fields(TableOptions)}
    given = {role: [x] if isinstance(x, str) else x or [] for role, x in options.items()}
    given = {"action": action} | given
    expected = [name for names in given.values() for name in names]
    table = read_table(path, expected=expected, **{k: v for k, v in form.items() if v})
    return *sensor_steps(table, given, has_task), table


def sensor_steps(
    table: Table, given: Mapping[str, Sequence[str]], has_task: bool = False
) -> tuple[Steps, Roles]:
    """Return the steps, and each role's columns. `given` names some, as `learn`'s flags do."""
    roles = find_roles(table, given, ("reward", *EPISODE_ROLES))
    following = next_columns(table.names)
    following = {now: x for now, x in following.items() if x in free_columns(table, roles)}
    if "next" in roles and len(roles["next"]) != len(roles.get("observation", ())):
        raise InputError("--next needs one column for each of --observation, in the same order.")
    names = roles.get("observation") or _possible_sensors(table, roles, following)
    values = {name: table.vectors(name) for name in names}
    find_parallel(table, roles, values)
    find_clock(table, roles, [name for name in names if name in free_columns(table, roles)])
    if moving := [
        values[x] for x in roles.get("observation") or free_columns(table, roles) if x in values
    ]:
        now, is_paired = np.hstack(moving), "next" in roles or following.keys() & values.keys()
        order = (
            as_written(table, roles) if is_paired else order_rows(table, roles, now, None, False)
        )
        leaps = jumps(now[order.rows]) & ("episode" not in roles)
        find_ending_flags(table, roles, order._replace(goes_on=order.goes_on & ~leaps))
    names = roles.get("observation") or [x for x in names if x in free_columns(table, roles)]
    if not names:
        raise InputError(f"{table.source}: has no column of numbers to use as an observation.")
    if not has_task and not roles.keys() & {"reward", "terminated", "done"}:
        raise InputError(
            f"{table.source}: needs a task. Name a column with --reward, a column and its set "
            "point with --track, or the flag of the goal with --terminated."
        )
    roles["observation"] = names
    if "next" not in roles and following.keys() & set(names):
        if lone := [name for name in names if name not in following]:
            raise InputError(
                f"{table.source}: has next values, such as {next(iter(following.values()))!r}, but "
                f"none for {', '.join(map(repr, lone[:5]))}. Leave either out with --ignore, or "
                "pair the columns with --observation and --next."
            )
        roles["next"] = [following[name] for name in names]

    now = np.hstack([values[name] for name in names])
    later = np.hstack(list(map(table.vectors, roles["next"]))) if "next" in roles else None
    if later is not None and later.shape != now.shape:
        raise InputError(f"{table.source}: the next observations are not as long as the others.")
    steps = read_steps(table, roles, now, later, is_discrete=False)
    for name in (*names, *roles.get("reward", ())):
        if table.kind(name) == "number" and (warning := table.code_warning(name)):
            table.note("odd_code", warning)
    for name in free_columns(table, roles) if not given.get("observation") else ():
        if table.kind(name) == "text" and name != table.row_labels:
            said = f"Left out {name!r}, which holds text. If it matters, give it as numbers."
            table.note("text_column", said)
    parts = [
        f"{name}[{index}]" if table.kind(name) == "list" else name
        for name in names
        for index in range(values[name].shape[1])
    ]
    actions = _actions(table, roles["action"], steps.rows)
    return replace(steps, actions=actions, names=tuple(parts), notes=tuple(table.notes)), roles


def _possible_sensors(table: Table, roles: Roles, following: dict[str, str]) -> list[str]:
    """Return the free columns of numbers or flags. A column of whole observations stands alone."""
    found = [
        name
        for name in free_columns(table, roles)
        if name != table.row_labels and name not in following.values()
        if table.kind(name) in ("number", "list") or table.is_flag(name)
        if table.absent(name).mean() <= 0.5
    ]
    whole = [x for x in found if called([x.partition("/")[0]], _OBSERVATIONS) and "/" in x]
    whole += [x for x in called(found, _OBSERVATIONS) if table.kind(x) == "list"][:1]
    return whole or [name for name in found if not name.startswith(("info/", "infos/"))]


def _actions(table: Table, names: list[str], rows: np.ndarray) -> np.ndarray:
    """Whole numbers stay whole. Beside a column of labels, numbers are labels too."""
    parts = []
    for name in names:
        if table.kind(name) in ("number", "list") and not _has_signs(table, name, rows):
            part = table.vectors(name)[rows]
            table.require(name, np.isin(np.arange(len(table)), rows[np.isnan(part).any(axis=1)]))
            is_whole = (part == part.round().clip(-1e15, 1e15)).all()
            parts.append(part.astype(int) if is_whole else part)
        else:
            texts, codes = table.coded(name)
            parts.append(np.array(texts)[codes[rows], None])
    return np.hstack(parts)


def _has_signs(table: Table, name: str, rows: np.ndarray) -> bool:
    """Whether a few labels, such as + or none, stand among the numbers of an action."""
    if table.kind(name) == "list" or len(texts := table.coded(name)[0]) > 27:
        return False
    return not all(is_number(texts[code]) for code in np.unique(table.coded(name)[1][rows]))
