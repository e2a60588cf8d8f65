"""From a table of moves or of visits to a `Space`."""

import re
from dataclasses import replace
from typing import Any

import numpy as np

from statecodes.errors import InputError
from statecodes.logs.endings import find_ending_flags
from statecodes.logs.order import find_clock, order_rows
from statecodes.logs.roles import EPISODE_ROLES, Roles, called, find_roles, free_columns
from statecodes.logs.states import as_states, negative_mark, state_labels, unknown_visits
from statecodes.logs.steps import Steps, read_steps
from statecodes.spaces.files.plain_columns import ARROWS
from statecodes.spaces.request import Request
from statecodes.spaces.space import CELL_NAME, Space, check_size
from statecodes.spaces.ways import BOTH, ODD, UNSTATED, open_ways, stated_ways
from statecodes.tables.cells import PLAIN_NUMBER, is_missing
from statecodes.tables.delimited import is_marked
from statecodes.tables.table import Table

_REPEATS = 1.2  # rows for each distinct move, from which an edge list is taken for a log
_FRACTION = re.compile(r"\d[.]\d*[1-9]|\de-\d|^-?\d+,\d{4,}$")
_AMOUNTS = ("count", "probability", "cost", "reverse_cost", "reward")
_DIRECTIONS = {"type", "oneway", "reverse_cost"}


def moves_space(table: Table, format: str, roles: Roles, request: Request) -> Space:
    """`roles` has the columns `from` and `to`, or `state`."""
    ends = [roles[role] for role in ("from", "to", "state") if role in roles]
    _drop_comments(table, ends)
    labels, codes = state_labels(table, ends)
    roles = _other_roles(table, format, roles, codes, request)
    is_log = format == "visits" or (format != "edges" and not {"count", "probability"} & {*roles})
    is_log |= bool(roles.keys() & {"episode", "time"})
    unknown = _unknown_states(table, format, ends, labels, codes)
    states, numbers = as_states(table, ends, labels, codes[~unknown])
    now, *later = np.hsplit(np.where(unknown, np.nan, numbers[codes]), len(ends))
    if is_log:
        find_clock(table, roles, None)
    if format == "visits" and not roles.keys() & {"episode", "parallel"}:
        _check_one_run(table, roles, codes[:, 0], request)
    elif format == "visits":
        find_ending_flags(table, roles, order_rows(table, roles, now, None, True))
    steps = read_steps(table, roles, now, later[0] if later else None, True, is_log)
    if not steps.known.any():
        cause = "no episode has two visits in a row. Name the column that tells episodes apart "
        raise request.fault("no row has a next state." if later else f"{cause}with --episode.")
    origin, target = (each[:, 0].astype(np.int64) for each in (steps.before, steps.after))
    _check_discrete(table, states, origin[steps.known], target[steps.known], format != "edges")
    action, actions = _actions(table, roles, steps)

    rows: dict[str, Any] = {"action": action, "cost": steps.costs, "reward": steps.rewards}
    rows |= {k: table.numbers(roles[k][0])[steps.rows] for k in {"count", "probability"} & {*roles}}
    rows["terminated"] = steps.terminated if roles.keys() & {"terminated", "done"} else None
    if not roles.keys() & {"count", "probability"}:
        distinct = len(np.unique(origin * len(states) + target))
        if format != "edges" or len(origin) >= _REPEATS * distinct or request.min_count:
            rows["count"] = np.ones(len(origin))
            rows["episode"] = steps.episodes if is_log else None
            if format == "edges" and not request.unweighted:
                table.note("used", "Used the number of rows that list a move as its count.")
    taken, flipped = _directions(table, roles, steps.rows, np.column_stack([origin, target]))
    rows = {role: values[taken] for role, values in rows.items() if values is not None}
    if "reverse_cost" in roles and _forward_cost(table, roles) == roles["cost"][0]:
        back = table.numbers(roles["reverse_cost"][0])[steps.rows[taken]]
        rows["cost"] = np.where(flipped & ~np.isnan(back), back, rows["cost"])
    is_directed = bool(roles.keys() & {"probability", *_DIRECTIONS})
    unused = [name for name in free_columns(table, roles) if name != table.row_labels]
    if unused and not table.has_header:
        request.note_bare_weight("what follows the states in each row", "3")
    elif (bare := called(unused, "weight")) and len(table.coded(bare[0])[0]) > 1:
        request.note_bare_weight()
    notes = [x for x in table.notes if getattr(x, "kind", "") not in ("comments", "no_header")]
    request.notes[:0] = notes
    space = request.build(
        format,
        states,
        np.where(flipped, target[taken], origin[taken]),
        np.where(flipped, origin[taken], target[taken]),
        one_way=format != "edges" or is_directed,
        columns=roles,
        unused=unused,
        actions=actions,
        place=lambda row: f"{request.name}, {table.place(table.lines[steps.rows[taken[row]]])}",
        positions=_positions(states, ends[0][0]),
        **rows,
    )
    steps = replace(steps, before=origin, after=target, actions=action, notes=tuple(notes))
    is_whole = is_log and not roles.keys() & {"count", "probability"}
    return replace(space, steps=steps) if is_whole else space


def _other_roles(
    table: Table, format: str, roles: Roles, codes: np.ndarray, request: Request
) -> Roles:
    stated: dict[str, Any] = {**request.columns, "count": [request.weight], "cost": [request.cost]}
    given = {role: [name for name in names if name] for role, names in stated.items()}
    usual = ["terminated", "truncated", "done", "action", *_AMOUNTS]
    usual += ["oneway", "type"] if format == "edges" else []
    is_listed = request.weight or any(called(table.names, k) for k in ("count", "probability"))
    usual += EPISODE_ROLES if format == "visits" or not (format == "edges" or is_listed) else ()
    roles = find_roles(table, {k: v for k, v in given.items() if v} | roles, usual)
    counts = called(free_columns(table, roles), "n|freq|frequency")
    if counts and format != "visits" and len(np.unique(codes, axis=0)) == len(codes):
        roles.setdefault("count", counts[:1])
    kinds = table.coded(roles["type"][0])[0] if "type" in roles else []
    actions = table.coded(roles["action"][0])[0] if "action" in roles else ["none"]
    useless = {
        "probability": "count" in roles,
        "type": not any(ARROWS.get(kind, kind.lower()) == "directed" for kind in kinds),
        "cost": format == "visits"
        and not request.cost
        and called(roles.get("cost", []), "distance"),
        "reverse_cost": format != "edges" or "cost" not in roles,
        "action": not any(actions)
        or (len(actions) > max(20, len(table) / 2) and _FRACTION.search(actions[-1])),
    }
    if useless["action"] and any(actions):
        said = "Left out the actions, which are continuous. `statecodes learn` puts them on a grid."
        table.note("continuous_actions", said)
    for role in list(roles):
        is_empty = role in _AMOUNTS and table.kind(roles[role][0]) != "number"
        if useless.get(role) or (is_empty and not given.get(role)):
            del roles[role]
    if request.unweighted:  # beside a reverse cost, the costs say which ways are closed
        unwanted = {"action", "reward"} if "reverse_cost" in roles else {"action", "reward", "cost"}
        return {role: names for role, names in roles.items() if role not in unwanted}
    return roles


def _drop_comments(table: Table, ends: list[list[str]]) -> None:
    """A row that begins with # is data if the file uses such labels, such as hashtags."""
    texts, first = table.coded(table.names[0])
    marked = np.array([text[:1] in "#%" and is_marked(text) for text in texts])[first]
    if table.is_typed or not marked.any() or marked.all():
        return
    labels, codes = state_labels(table, ends)
    known = {labels[code] for code in np.unique(codes[~marked])}
    are_numbers = all(map(PLAIN_NUMBER.fullmatch, known))
    for label, other in ((labels[row[0]], labels[row[-1]]) for row in codes[marked]):
        is_struck_out = label[1:] in known or (are_numbers and PLAIN_NUMBER.fullmatch(label[1:]))
        if is_marked(label) and (label in known or (other in known and not is_struck_out)):
            return table.note("marked_labels", f"Took labels such as {label!r} as states.")
    table.note("struck_out", f"Skipped {table.place(*table.lines[marked])} as comments.")
    table.keep(~marked)


def _unknown_states(
    table: Table, format: str, ends: list[list[str]], labels: list[str], codes: np.ndarray
) -> np.ndarray:
    """Mark the cells that hold no state. Only a log may have any, and not where a move begins."""
    if format == "visits":
        unknown = unknown_visits(table, labels)[codes]
        table.require(ends[0][0], unknown[:, 0] & unknown.all())
        return unknown
    marks = np.array(list(map(is_missing, labels)))
    unknown = np.zeros(codes.shape, dtype=bool)
    if not marks.any() and "-1" not in labels:
        return unknown
    is_origin = np.bincount(codes[:, 0], minlength=len(labels)) > 0
    unknown[:, 1] = (marks & ~is_origin)[codes[:, 1]] & (format != "edges")
    are_numbers = all(PLAIN_NUMBER.fullmatch(x) for x in labels if not is_missing(x))
    wrong = np.array([not x or (are_numbers and is_missing(x)) for x in labels])[codes] & ~unknown
    if wrong.any() and not marks.all():
        row, end = np.argwhere(wrong)[0]
        label, cause = labels[codes[row, end]], "stands where a state's number should."
        cause = f"{label!r} {cause}" if label else "needs two states, and this one is missing."
        raise table.fault(row, ends[end][0], f"{cause} Fill it in, or remove the row.")
    used = [labels[code] for code in np.unique(codes[~unknown])]
    if doubtful := [x for x in used if is_missing(x)] or [*filter(None, [negative_mark(used)])]:
        said = f"Took {doubtful[0]!r} as a state. If it means that there is none, remove its rows."
        table.note("doubtful_state", said)
    return unknown


def _check_one_run(table: Table, roles: Roles, codes: np.ndarray, request: Request) -> None:
    """Refuse to join all rows into one run, if a column of unknown name may tell runs apart."""
    stating = f"If the rows are one run, give --state {' '.join(roles['state'])}."
    for name in () if "state" in request.columns else free_columns(table, roles):
        texts, values = table.coded(name)
        n_pairs = len(np.unique(codes * np.int64(len(texts)) + values))
        if n_pairs > len(np.unique(codes)) and 1 < len(texts) <= len(table) / 2:
            cause = f"the column {name!r} may tell episodes apart. If so, give --episode {name}."
            raise request.fault(f"{cause} {stating}")
    if "time" in roles and "state" not in request.columns:
        ties = np.diff(table.times(roles["time"][-1])) == 0
        if ties.any() and ties.mean() > 0.2:
            cause = (
                f"many rows have the same {roles['time'][-1]!r}, and no column names their runs."
            )
            raise request.fault(f"{cause} {stating}")
    if table.has_header and not roles.keys() & {"first", "terminated", "truncated", "done"}:
        table.note("one_run", "Took the rows as one run, since no column names an episode.")


def _check_discrete(
    table: Table, states: list[Any], origin: np.ndarray, target: np.ndarray, is_log: bool
) -> None:
    once = min(len(np.unique(origin)), len(np.unique(target))) >= 0.8 * len(origin)
    sample = list(map(str, states[:1000]))
    fractions = 2 * sum(bool(_FRACTION.search(state)) for state in sample) > len(sample)
    if once and fractions and len(origin) >= (3 if is_log else 12):
        raise InputError(
            f"{table.source}: its states are continuous, such as {sample[0][:40]!r}, and nearly "
            "every one occurs once. `statecodes learn` turns such a log into a state space."
        )
    check_size(len(states), table.source)
    if once and is_log and len(origin) >= 100:
        said = "Nearly every state is left only once. If they are measurements, `statecodes learn`"
        table.note("continuous_states", f"{said} can group them.")


def _actions(table: Table, roles: Roles, steps: Steps) -> tuple[np.ndarray | None, list[Any]]:
    """Return each step's action, and the actions' labels, which are sorted."""
    if "action" not in roles:
        return None, []
    texts, codes = state_labels(table, [roles["action"]])
    used, codes = np.unique(codes[steps.rows, 0], return_inverse=True)
    labels: list[Any] = [texts[code] for code in used]
    if all(re.fullmatch(r"-?\d{1,9}(\.0*)?", label) for label in labels):
        labels = [int(float(label)) for label in labels]
    actions, order = np.unique(labels, return_inverse=True)
    return order[codes], actions.tolist()


def _directions(
    table: Table, roles: Roles, rows: np.ndarray, ends: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the step behind each move, and whether the move is its way back.

    A row may say which ways its edge can be taken: as Gephi, OpenStreetMap or pgRouting does.
    """
    is_two_way, stated = np.zeros(len(rows), dtype=bool), np.full(len(rows), UNSTATED)
    if not roles.keys() & _DIRECTIONS:
        return np.arange(len(rows)), is_two_way
    for name in roles.get("type", ()):
        texts, codes = table.coded(name)
        kinds = [ARROWS.get(text, text.lower()) for text in texts]
        is_two_way = np.isin(kinds, ("undirected", "mutual", "both"))[codes[rows]]
    for name in roles.get("oneway", ()):
        texts, codes = table.coded(name)
        if ODD in (stated := stated_ways(texts)[codes[rows]]):
            row = rows[np.argmax(stated == ODD)]
            raise table.fault(row, name, f"{texts[codes[row]]!r} is not yes, no or -1.")
        stated[(stated == UNSTATED) & ("type" not in roles)] = BOTH
    cost = reverse_cost = np.full(len(rows), np.nan)
    for name in roles.get("reverse_cost", ()):
        cost, reverse_cost = (table.numbers(x)[rows] for x in (_forward_cost(table, roles), name))
    return open_ways(ends, is_two_way, stated, cost, reverse_cost)


def _forward_cost(table: Table, roles: Roles) -> str:
    """Return the column that a reverse cost mirrors, though --cost may have chosen another."""
    return (table.matches("cost") or roles["cost"])[0]


def _positions(states: list[Any], first: str) -> np.ndarray | None:
    """States that are named like the cells of a map are drawn there."""
    if not all(CELL_NAME.fullmatch(str(state)) for state in states):
        return None
    cells = np.array([CELL_NAME.findall(state)[0] for state in states], dtype=float)
    return cells if re.search(r"(?i)(\b|_)x", first) else cells[:, ::-1] * (1, -1)
