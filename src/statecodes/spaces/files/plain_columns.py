"""Tables whose names do not say which columns hold states: read if plain, and else refused."""

import re
from collections import Counter
from itertools import pairwise

from statecodes.errors import InputError
from statecodes.logs.roles import called, is_known_name, visited_columns
from statecodes.spaces.request import Request
from statecodes.tables.cells import PLAIN_NUMBER, is_date, is_missing, is_word
from statecodes.tables.grid import Line
from statecodes.tables.table import Table

# A format, and the places of the state, or of a move's two ends and then its arrow or action.
Layout = tuple[str, tuple[list[int], ...]]

ARROWS = {"->": "directed", "-->": "directed", "→": "directed"}
ARROWS |= dict.fromkeys(["--", "-", "<->", "↔", "–"], "undirected")
MAZE_HINT = " If it is a map of 1 (wall) and 0 (free), give --format d4rl."


def unrecognised(request: Request, why: str, line: int | None = None) -> InputError:
    return request.fault(
        f"{why} The forms that are read are maps, pictures, graph files (GraphML, GEXF, GML, "
        "Pajek, DIMACS, node-link JSON), P tables, matrices, and tables headed source,target or "
        "state,action,next_state or episode,step,state. In any other table, name the columns: "
        "--from and --to for a move a row, or --state and --episode for a visit a row.",
        line,
    )


def plain_columns(table: Table, data: list[Line], request: Request) -> Layout:
    """Without a pair of known names, accept only what can be nothing but columns of states."""
    first = int(table.row_labels is not None)
    names, body = table.names[first:] * table.has_header, [row[first:] for _, row in data]
    width = Counter(map(len, body)).most_common(1)[0][0]
    line = table.header_line or data[0][0]
    # A long list of few whole numbers is a discrete trajectory, unless it is a map of 0 and 1.
    labels = {row[0] for row in body if row}
    is_maze = all(re.fullmatch("[01]{3,}", label) for label in labels)
    are_whole = all(re.fullmatch(r"-?\d+", label) for label in labels)
    is_walk = are_whole and not is_maze and len(body) > max(100, 2 * len(labels))
    if width == 1 and (request.format == "visits" or (is_walk and not request.format)):
        return "visits", ([first],)
    if width < 2 or request.format == "visits":
        visits = [row[0] for row in body if len(row) == 1 and re.fullmatch(r"\w[\w ,.-]*", row[0])]
        hint = " If each line is a visit to a state, in order, give --format visits."
        hint *= len(set(visits)) < len(visits) == len(body)
        hint = MAZE_HINT if is_maze else hint
        begins = ", ".join(names or data[0][1])[:40]
        raise unrecognised(request, f"not a map or a list of edges; it begins {begins!r}.{hint}")
    if len(names) == 3 and names[1].lower() == "action" and not is_known_name(names[2]):
        return "transitions", ([first], [first + 2])
    if any(map(is_known_name, names[:2])) or (visited_columns(names)[1:] and not request.format):
        raise unrecognised(request, "no column says where a move leads.", line)
    if width == 3 and all(len(row) > 1 and row[1] in ARROWS for row in body):
        return "edges", ([first], [first + 2], [first + 1])
    has_number = any(called(names[2:3], k) for k in ("weight", "count", "probability", "cost"))
    format = request.format or _format_of_columns(body, 2 if has_number else width, request)
    to = 2 if format == "transitions" and width > 2 else 1
    origins, targets = zip(*((row[0], row[to]) for row in body if len(row) > to), strict=True)
    if doubt := _doubt(origins, targets, stated=request.format is not None):
        raise unrecognised(request, f"its columns do not look like a move's two states: {doubt}.")
    if not names:
        _check_rest(data, request, to)
    return format, ([first], [first + 1]) if to == 1 else ([first], [first + 2], [first + 1])


def _format_of_columns(body: list[list[str]], width: int, request: Request) -> str:
    """Of the second and third columns, the one that shares labels with the first holds states."""
    if width == 2:
        return "edges"
    first, second, third, fourth = ({row[k] for row in body if len(row) > k} for k in range(4))
    if any(map(is_word, second & fourth)):
        raise request.fault(
            "its labels seem to hold spaces. Quote them, or part columns by commas."
        )
    if not third & (first | second) and (first & second or all(f[:1] == "{" for f in third)):
        return "edges"
    if first & third and not second & (first | third):
        return "transitions"
    hint = " Give --format edges or --format transitions if they are source,target,weight or "
    hint += "state,action,next_state."
    could_be = width == 3 and first & (second | third) and {*map(len, body)} == {3}
    raise unrecognised(
        request, f"nothing says what its {width} columns hold.{hint * bool(could_be)}"
    )


def _doubt(origins: tuple[str, ...], targets: tuple[str, ...], stated: bool) -> str | None:
    """Say why two columns without known names are unlikely to be the two ends of moves."""
    columns = [
        [label for label in column if not is_missing(label)] for column in (origins, targets)
    ]
    numbers = [sum(bool(PLAIN_NUMBER.fullmatch(label)) for label in column) for column in columns]
    if any(column and all(map(is_date, column)) for column in columns):
        return "one holds dates or times"
    if stated:
        return None
    if sorted(numbers) == [0, len(origins)] and len(origins) > 2:
        return "one holds numbers and the other text"
    # "3,4" is a cell of a map if it stands in both columns, and otherwise has a decimal comma.
    shared = 2 * len(set(origins) & set(targets)) >= len(set(origins))
    fraction = re.compile(rf"-?\d+[.{'' if shared else ','}]\d*[1-9]\d*(e.*)?")
    if any(4 < len(each) < 2 * sum(bool(fraction.fullmatch(x)) for x in each) for each in columns):
        return "they hold measurements"
    if len(origins) < 10 or not all(map(str.isdecimal, origins + targets)):
        return None
    rows = [(int(origin), int(target)) for origin, target in zip(origins, targets, strict=True)]
    falls = sum(a[1] > b[1] for a, b in pairwise(rows))
    if (
        all(b[0] == a[0] + 1 for a, b in pairwise(rows))
        and falls > 2
        and 3 * len(set(targets)) < len(rows)
    ):
        return "the first counts the rows"
    in_runs = all(a[0] <= b[0] for a, b in pairwise(rows))
    if in_runs and falls > len(set(origins)) and len(rows) > 1.2 * len(set(rows)):
        return "the first seems to number episodes"
    return None


def _check_rest(data: list[Line], request: Request, to: int) -> None:
    """Refuse a first line of sizes, and lists of neighbours, which resemble a list of edges."""
    (line, sizes), rest = data[0], [fields for _, fields in data[1:]]
    labels = {field for fields in rest for field in fields[:2]}
    if (
        len(sizes) == 2
        and sizes[1] == str(len(rest))
        and all(map(str.isdecimal, [*labels, sizes[0]]))
    ):
        fits = labels and int(sizes[0]) - max(map(int, labels)) in (0, 1)
        if fits and len(rest) > 2 and not (request.format and labels >= set(sizes)):
            raise request.fault(
                "may give the numbers of states and edges. If so, give --format counted. If it is "
                "an edge, put the header source,target above it.",
                line,
            )
    if len({len(fields) for _, fields in data}) > 1 and to == 1:
        for line, fields in data:
            extra = fields[2:]
            if extra and not all(
                re.fullmatch(r"-?\d*[.,]\d+(e.*)?|\{.*", field) for field in extra
            ):
                other = next(row for row in data if len(row[1]) != len(fields))
                raise request.fault(
                    f"has {len(fields)} fields, where line {other[0]} has {len(other[1])}. Put "
                    "quotation marks around a label that holds the separator. If each line lists a "
                    "state and its neighbours, give --format adjlist.",
                    line,
                )
