"""What the names in a header say that its columns hold."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from statecodes.errors import InputError
from statecodes.tables.table import Table

Roles = dict[str, list[str]]  # the names of each role's columns
Ends = tuple[list[int], list[int]]  # the places of the columns in which a move begins and ends

EPISODE_ROLES = ("parallel", "episode", "first", "terminated", "truncated", "done")

_STATE = "states?|s|obs|observations?"
_NOUN = "(node|state|vertex)?(id|name|label)?"
_COORDINATE = "(state|s|obs|observation|pos|cell)?(x|y|z|row|col|column|r|c|i|j|\\d+)"
_NOT_STATES = (
    ".*(time|date|stamp)(s|utc)?|ts?|at|day|year|frame|step|lat|lon|lng|latitude|longitude|type"
    "|a|act|action|reward|done|terminated|value|q|prob|probability|episode"
)
# Marks for a move's two ends, before or after a shared rest. The earlier pair goes first.
_STEP_MARKS = [
    *((now, later) for now in ("", "current", "cur", "curr", "old") for later in ("next", "new")),
    *(("", later) for later in ("prime", "'", "′", "p")),
    *(("t", later) for later in ("t1", "tp1", "next")),
    *((before, "") for before in ("prev", "previous", "last")),
]
_EDGE_MARKS = [
    ("source", "target"),
    ("from", "to"),
    *((a, b) for a in ("source", "src", "origin") for b in ("dst", "dest", "destination", "tgt")),
    ("parent", "child"),
    ("start", "end"),
]
_LONE_PAIRS = (
    "(source|src|from|origin|start|parent)(node|state|vertex)?(id)?|(node|state)(from|1|a)|u|i",
    "(target|tgt|dst|dest|destination|to|end|child)(node|state|vertex)?(id)?"
    "|(node|state)(to|2|b)|v|j",
)
_VISITED = (
    "states?|s",
    "obs|observations?",
    "location|loc|room|place|node|page|cell|position|pos|zone|area|station|screen",
)
_ID = "(id|no|nr|num|number|idx|index)?"
_TASK = f"(episode|ep|eps|trial|traj|trajectory|rollout)s?{_ID}"
# Of several columns that fit a role, the one whose name comes first here is taken.
_USUAL = {
    "parallel": f"(env|environment|worker|actor){_ID}",
    "episode": f"{_TASK}|(run|session|track|trip|walk|sequence|path|subject|participant|user"
    f"|customer|visitor|agent|animal|patient|person){_ID}",
    "time": "step|steps|timestep|stepid|stepindex|stepno|t|tick|frame|timestamp|datetime|time|date",
    "action": "action|actions|act|acts|a|at",
    "reward": "reward|rewards|rew|rews",
    "terminated": "terminated|terminals?|terminations?|isterminal|isterminated",
    "truncated": "truncated|truncations?|timeouts?|timedout|istruncated|timelimittruncated",
    "done": "dones?|isdone|episodeterminals?|episodeends?|islast",
    "first": "isfirst|episodestarts?|newepisode",
    "count": "count|counts",
    "probability": "probability|prob",
    "cost": "cost|length|distance",
    "reverse_cost": "reversecost",
    "oneway": "oneway|isoneway",
    "weight": "weight",
    "type": "type",
}
_NEXT = r"next(.+)|new(.+)|(.+?)(?:next|prime|tp1|'|′)(\d*)"
_OTHER = "cluster|community|group|class|label|value|id|index|name"


def name_keys(names: Iterable[object]) -> list[str]:
    """Return the names in lower case and without punctuation."""
    return [re.sub(r"[^\w'′]|_", "", str(name).casefold()) for name in names]


def _matching(keys: list[str], pattern: str) -> list[int]:
    return [column for column, key in enumerate(keys) if re.fullmatch(pattern, key)]


def called(names: Sequence[str], pattern: str) -> list[str]:
    """Return the names that fit a role or a pattern, in the order of its alternatives."""
    pattern, keys = _USUAL.get(pattern, pattern), name_keys(names)
    order = {key: rank for rank, key in enumerate(pattern.split("|"))}
    found = sorted(_matching(keys, pattern), key=lambda k: order.get(keys[k], len(order)))
    return [names[column] for column in found]


def find_roles(table: Table, given: Mapping[str, Sequence[str]], usual: Sequence[str]) -> Roles:
    """Return the columns that were `given`, and those of the `usual` roles by their names."""
    roles = {role: [table.find(name) for name in names] for role, names in given.items() if names}
    for name, count in Counter(name for names in roles.values() for name in names).items():
        if count > 1:
            both = " and ".join(f"--{role}" for role, names in roles.items() if name in names)
            raise InputError(f"{table.source}: the column {name!r} is given twice ({both}).")
    if roles.get("reward", [])[1:]:
        raise InputError("--reward takes one column.")
    for role in (role for role in usual if role not in roles):
        found = called(free_columns(table, roles), role)
        if role in ("episode", "parallel"):
            found = [name for name in found if _tells_runs_apart(table, name)]
        elif role in ("truncated", "done", "first"):
            found = list(filter(table.is_flag, found))
        if found:
            roles[role] = found if role in ("episode", "done") else found[:1]
    return roles


def _tells_runs_apart(table: Table, name: str) -> bool:
    """A column called track or run may also be a measurement, or a switch."""
    if called([name], _TASK):
        return True
    texts, codes = table.coded(name)
    switches = (codes[1:] != codes[:-1]).sum()
    is_switch = table.is_flag(name) and 1 < switches < len(codes) / 3
    return not is_switch and not any(re.fullmatch(r"-?\d+[.,]\d*[1-9]\d*", x) for x in texts[:99])


def free_columns(table: Table, roles: Roles) -> list[str]:
    taken = {name for names in roles.values() for name in names}
    return [name for name in table.names if name not in taken]


def next_columns(names: Sequence[str]) -> dict[str, str]:
    """Map each column to that of its next value, such as x to next_x, x_next or x′."""
    by_key = dict(zip(name_keys(names), names, strict=True))
    matches = {name: re.fullmatch(_NEXT, key) for key, name in by_key.items()}
    stems = {name: "".join(filter(None, each.groups())) for name, each in matches.items() if each}
    return {by_key[stem]: name for name, stem in stems.items() if stem in by_key}


def is_known_name(name: str) -> bool:
    """Whether a name says that its column is not one of two columns of states."""
    return len(name) > 1 and bool(called([name], "|".join([*_USUAL.values(), _STATE, _OTHER])))


def named_pairs(fields: Iterable[object]) -> list[tuple[str, Ends]]:
    """Return the format and the columns of a move. More than one answer is an ambiguity."""
    keys = name_keys(fields)
    found = {"transitions": _pairs(keys, _STEP_MARKS), "edges": _pairs(keys, _EDGE_MARKS)}
    found["transitions"] = [
        pair
        for pair in found["transitions"]
        if pair[0] and (keys[pair[2]] != pair[0] + "p" or pair[0] == "s")
    ]
    for format, rests in [
        ("transitions", "state|s"),
        ("transitions", "obs|observation"),
        ("edges", _NOUN),
        ("transitions", _COORDINATE),
        ("edges", _COORDINATE),
    ]:
        if pairs := [pair for pair in found[format] if re.fullmatch(rests, pair[0])]:
            if format == "transitions" and rests == _COORDINATE:
                pairs = found[format]  # x and v, say
            return [(format, _ends(pairs if rests == _COORDINATE else pairs[:1]))]
    if found["transitions"]:
        return [("transitions", _ends(found["transitions"]))]
    if found["edges"]:
        return [("edges", _ends([pair])) for pair in found["edges"]]
    if len(corners := _pairs(keys, [("1", "2"), ("0", "1")])) > 1 and all(
        re.fullmatch(_COORDINATE, pair[0]) for pair in corners
    ):
        return [("edges", _ends(corners))]
    later = _matching(
        keys, f"(next|new)({_STATE})|({_STATE})(next|prime|'|′|t1|tp1|2)|next|successor"
    )
    now = _matching(keys, f"(current|cur)?({_STATE})t?|current")
    for format, (origin, to) in [
        ("transitions", (now, later)),
        ("transitions", (_matching(keys, "prev|previous"), _matching(keys, "curr?|current"))),
        ("edges", (_matching(keys, "state|node|room"), _matching(keys, "neighbou?r"))),
        ("edges", [_matching(keys, pattern) for pattern in _LONE_PAIRS]),
    ]:
        if origin and to:
            return [(format, ([a], [b])) for a in origin for b in to]
    return []


def _pairs(keys: list[str], marks: list[tuple[str, str]]) -> list[tuple[str, int, int]]:
    """Return (shared rest, first column, second column), in the order of the marks."""
    column_of = {key: column for column, key in reversed(list(enumerate(keys)))}
    pairs: dict[int, tuple[str, int, int]] = {}
    for first, second in marks:
        for column, key in enumerate(keys):
            for rest in {key.removeprefix(first), key.removesuffix(first)}:
                if (first and rest == key) or re.fullmatch(_NOT_STATES, rest):
                    continue
                for other in (second + rest, rest + second):
                    if column_of.get(other, column) != column:
                        pairs.setdefault(column, (rest, column, column_of[other]))
    return list(pairs.values())


def _ends(pairs: list[tuple[str, int, int]]) -> Ends:
    pairs = sorted(pairs, key=lambda pair: pair[1])
    return [pair[1] for pair in pairs], [pair[2] for pair in pairs]


def visited_columns(fields: Iterable[object]) -> list[int]:
    """Return the columns that name the state in a log of visits, if the header says which."""
    keys = name_keys(fields)
    for pattern in _VISITED:
        if found := _matching(keys, f"({pattern})(id|name|label)?"):
            return found if len(found) == 1 else []
    for axes in (["row", "col"], ["row", "column"], ["x", "y", "z"], ["x", "y"]):
        if set(axes) <= set(keys):
            return [keys.index(axis) for axis in axes]
    return []
