"""A table's rows as runs, for a controller that needs their history."""

import numpy as np

from statecodes.control.controller import Controller
from statecodes.logs.endings import jumps
from statecodes.logs.order import order_rows
from statecodes.logs.roles import Roles
from statecodes.tables.table import Table

_BREAKS = ("terminated", "truncated", "done")


def follow_runs(
    controller: Controller, table: Table, X: np.ndarray
) -> tuple[np.ndarray, np.ndarray, list[str]]:
    """Return each row's action and coordinates, and the further columns that were used."""
    roles = _roles_in(table, controller.report_.get("input", {}))
    rows, _, linked = order_rows(table, roles, X, None, False)
    for name in (name for role in _BREAKS for name in roles.get(role, ())):
        linked = linked & ~table.flags(name)[rows]
    if "episode" not in roles:
        linked = linked & ~jumps(X[rows])
    ends = np.flatnonzero(~linked) + 1
    lengths = np.diff(ends, prepend=0)
    done, is_given = _actions_in(table, roles.get("action", []), controller)
    whose = "are taken to have been carried out" if done is None else "give way to the table's"
    table.note(
        "history",
        f"The controller needs a history, so the rows are taken for {len(ends):,} run(s), each of "
        f"which begins at rest. Its earlier actions {whose}.",
    )

    choices = controller._parts.frame.actions.choices
    actions = np.zeros((len(X), *choices.shape[1:]), dtype=choices.dtype)
    points = np.zeros((len(X), controller.dimension_))
    is_beside = controller.report_["history"]["action_beside_effect"]
    sizes = np.log2(lengths).astype(int)
    for size in np.unique(sizes):  # runs of about one length go side by side
        firsts, own = (ends - lengths)[sizes == size], lengths[sizes == size]
        run, last = controller.start(), None
        for step in range(own.max()):
            here, goes_on = rows[firsts + np.minimum(step, own - 1)], step < own
            chosen = run(X[here], last)
            actions[here[goes_on]], points[here[goes_on]] = chosen[goes_on], run.points[goes_on]
            if done is not None:
                held = rows[firsts + np.minimum(step + is_beside, own - 1)]
                last = np.where(is_given[held, None], done[held], chosen.reshape(len(here), -1))
    return actions, points, [name for names in roles.values() for name in names]


def _roles_in(table: Table, log: dict) -> Roles:
    """Return the roles that shape the log's runs, as far as this table has their columns."""
    logged = log.get("columns", [])
    if table.has_header:
        own = {name: table.find(name) for name in logged if table.matches(name)}
    else:
        own = dict(zip(logged, table.names, strict=True)) if len(logged) == len(table.names) else {}
    return {
        role: [own[name] for name in names]
        for role, names in log.get("roles", {}).items()
        if role in ("parallel", "episode", "time", "action", *_BREAKS) and set(names) <= set(own)
    }


def _actions_in(
    table: Table, names: list[str], controller: Controller
) -> tuple[np.ndarray | None, np.ndarray]:
    """Return the table's own actions, and which rows hold one that the controller knows."""
    choices = controller._parts.frame.actions.choices
    if not names:
        return None, np.zeros(len(table), dtype=bool)
    if choices.dtype.kind in "iuf":
        done = np.hstack([table.vectors(name) for name in names])
        return done, np.isfinite(done).all(axis=1)
    done = np.column_stack([np.array(texts)[codes] for texts, codes in map(table.coded, names)])
    return done, (done[:, None] == choices.reshape(len(choices), -1)).all(axis=2).any(axis=1)
