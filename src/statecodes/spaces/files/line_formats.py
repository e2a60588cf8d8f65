"""Readers of graphs that are written a line an edge: counted lists, Pajek, DIMACS, neighbours.

networkx has no DIMACS reader, and its Pajek reader loses edges of files that have several sections.
"""

import re
from collections.abc import Callable
from itertools import takewhile
from typing import Any

import numpy as np

from statecodes.spaces.grids import Line, map_lines
from statecodes.spaces.request import Request
from statecodes.spaces.space import Space, check_moves, check_size

NUMBER_PAIR = re.compile(r"\s*(\d{1,9})\s+(\d{1,9})")

_WORD = re.compile(r'"([^"]*)"|(\S+)')


def filled_lines(text: str, comment_marks: tuple[str, ...] = ()) -> list[Line]:
    return [
        line
        for line in map_lines(text)
        if line[1] and not line[1].lstrip().startswith(comment_marks)
    ]


def _counted(text: str, request: Request) -> Space:
    """Read a title, "N M", and M edges between N numbered states. Later blocks are ignored."""
    lines = filled_lines(text)
    if not NUMBER_PAIR.fullmatch(lines[0][1]):
        lines = lines[1:]
    if not lines:
        raise request.fault("expected a title line, then the numbers of states and edges.")
    count, edges = _number_pair(lines[0], request, "the numbers of states and edges")
    check_size(count, request.name)
    more = len(lines) > edges + 1 and NUMBER_PAIR.fullmatch(lines[edges + 1][1])
    if len(lines) <= edges or more:
        found = "more" if more else len(lines) - 1
        raise request.fault(f"announces {edges} edges, but {found} follow.", lines[0][0])
    pairs = [
        _number_pair(line, request, "an edge as two state numbers") for line in lines[1 : edges + 1]
    ]
    first = 0 if any(0 in pair for pair in pairs) else 1
    for (number, _), pair in zip(lines[1:], pairs, strict=False):
        if max(pair) >= count + first:
            raise request.fault(f"states are numbered from {first} to {count + first - 1}.", number)
    if lines[edges + 1 :]:
        text = f"Left out what follows the edges, from line {lines[edges + 1][0]}."
        request.note("unused", text)
    origin, target = np.reshape(pairs, (-1, 2)).T - first
    return request.build("counted", range(first, count + first), origin, target, one_way=False)


def _number_pair(line: Line, request: Request, meaning: str) -> tuple[int, int]:
    pair = NUMBER_PAIR.fullmatch(line[1])
    if not pair:
        raise request.fault(f"expected {meaning}, not {line[1][:40]!r}.", line[0])
    return int(pair[1]), int(pair[2])


class _Edges:
    """Edges between the states 1 to `size`, each with a number that is 1 if it is left out."""

    def __init__(self, request: Request, size: int) -> None:
        check_size(size, request.name)
        self.request, self.size = request, size
        self.rows: list[tuple[float, ...]] = []

    def add(self, line: int, origin: str, target: str, value: str, one_way: bool) -> None:
        try:
            row = line, int(origin) - 1, int(target) - 1, float(value), one_way
        except ValueError:
            raise self.request.fault("expected two state numbers and a number.", line) from None
        if not (0 <= row[1] < self.size and 0 <= row[2] < self.size):
            raise self.request.fault(f"states are numbered from 1 to {self.size}.", line)
        self.rows.append(row)

    def space(self, format: str, states: Any, called: str, **details: Any) -> Space:
        """`called` is the name of the edges' numbers, of which only "length" explains itself."""
        request, table = self.request, np.reshape(self.rows, (-1, 5))
        one_way = bool(table[:, 4].any())
        if one_way or request.directed:
            table = np.vstack([table, table[table[:, 4] == 0][:, [0, 2, 1, 3, 4]]])
        line, origin, target, value, _ = table.T
        for name in filter(None, (request.weight, request.cost)):
            if name != called:
                raise request.fault(f"the numbers on its edges are called {called}, not {name!r}.")
        if request.weight:
            details["count"] = value
        if request.cost or (called == "length" and not request.weight):
            details["cost"] = value
        elif not request.weight and (value != 1).any():
            request.note_bare_weight("the number on each edge")
        columns: dict[str, list[str]] = {
            role: [called] for role in ("count", "cost") if role in details
        }
        return request.build(
            format,
            states,
            origin,
            target,
            one_way=one_way,
            columns={} if request.unweighted else columns,
            place=lambda row: f"{request.name}, line {line[row]:.0f}",
            **details,
        )


def _dimacs(text: str, request: Request) -> Space:
    lines = filled_lines(text, ("c",))
    problem = re.fullmatch(r"\s*p\s+(\w+)\s+(\d{1,18})\s+(\d{1,18})", lines[0][1] if lines else "")
    if not problem:
        raise request.fault("expected the line 'p sp STATES MOVES' after the comments.")
    edges = _Edges(request, int(problem[2]))
    check_moves(int(problem[3]), request.name)
    for number, line in lines[1:]:
        kind, *fields = line.split()
        if kind in ("a", "e") and len(fields) in (2, 3):
            edges.add(number, fields[0], fields[1], (fields[2:] or ["1"])[0], kind == "a")
        elif kind != "n":
            raise request.fault(f"expected 'a FROM TO LENGTH', not {line[:40]!r}.", number)
    # Some colouring benchmarks count each edge in both directions.
    if int(problem[3]) not in (len(edges.rows), len(edges.rows) * (2 if problem[1] != "sp" else 1)):
        found = len(edges.rows)
        raise request.fault(f"announces {problem[3]} edges, but {found} follow.", lines[0][0])
    called = "length" if problem[1] == "sp" else "weight"
    return edges.space("dimacs", range(1, edges.size + 1), called)


def _pajek(text: str, request: Request) -> Space:
    edges, section, row, first_mode = None, "", 0, 0
    described = False
    labels: dict[int, str] = {}
    places: dict[int, list[float]] = {}
    lines = filled_lines(text, ("%", "#"))
    for position, (number, line) in enumerate(lines):
        words = [quoted or bare for quoted, bare in _WORD.findall(line)]
        if line.lstrip().startswith("*"):
            section, row = words[0][1:].lower(), 0
            if section == "vertices" and not edges:
                sizes = [int(word[:18]) for word in takewhile(str.isdecimal, words[1:3])]
                # Infomap leaves the count out. A second one is that of a two-mode network's rows.
                listed = takewhile(lambda x: x[1].lstrip()[0] != "*", lines[position + 1 :])
                edges = _Edges(request, sizes[0] if sizes else len(list(listed)))
                first_mode = sum(sizes[1:])
            elif not re.fullmatch("network|(edges|arcs|links)(list)?|matrix", section):
                raise request.fault(f"the section {line[:40]!r} is not read.", number)
        elif edges is None:
            raise request.fault("expected '*Vertices N' first.", number)
        elif section == "vertices":
            if not words[0].isdecimal() or not 1 <= int(words[0][:19]) <= edges.size:
                raise request.fault(f"states are numbered from 1 to {edges.size}.", number)
            labels[int(words[0])] = (words[1:] or words)[0]
            if len(words) > 3 and all(re.fullmatch(r"-?\d*\.?\d+", word) for word in words[2:4]):
                places[int(words[0])] = [float(words[2]), -float(words[3])]
        elif section == "matrix":
            row += 1
            for col, value in enumerate(words, start=first_mode + 1):
                if value.strip("0."):
                    edges.add(number, str(row), str(col), value, not first_mode)
        elif section.endswith("list"):
            for other in words[1:]:
                edges.add(number, words[0], other, "1", section == "arcslist")
        else:
            value = words[2] if words[2:] and not words[2].isalpha() else "1"
            edges.add(number, words[0], "".join(words[1:2]), value, section == "arcs")
            described = described or any(map(str.isalpha, words[2:]))
    if edges is None:
        raise request.fault("expected '*Vertices N' first.")
    if described:
        request.note("unused", "Left out the edges' labels and styles.")
    numbers = range(1, edges.size + 1)
    states = [labels.get(number, str(number)) for number in numbers]
    if len(set(states)) < len(states):
        request.note("assumed", "Took the vertices' numbers as names, since their labels repeat.")
        states = list(map(str, numbers))
    placed = len(places) == edges.size and len({*map(tuple, places.values())}) > 1
    positions = np.array([places[number] for number in numbers]) if placed else None
    return edges.space("pajek", states, "weight", positions=positions)


def _neighbours(format: str) -> Callable[[str, Request], Space]:
    """A state and its neighbours on each line. In SIF the kind of edge stands between them."""

    def read(text: str, request: Request) -> Space:
        states: dict[str, int] = {}
        pairs = []
        gap = "\t" if format == "sif" and "\t" in text else r"[\s,;]+"
        for _, line in filled_lines(text, ("#",)):
            state, *others = re.split(gap, line.strip())
            origin = states.setdefault(state.removesuffix(":"), len(states))
            for other in filter(None, others[format == "sif" :]):
                pairs.append((origin, states.setdefault(other, len(states))))
        return request.build(format, list(states), *np.reshape(pairs, (-1, 2)).T, one_way=False)

    return read


LINE_READERS: dict[str, Callable[[str, Request], Space]] = {
    "counted": _counted,
    "dimacs": _dimacs,
    "pajek": _pajek,
    "adjlist": _neighbours("adjlist"),
    "sif": _neighbours("sif"),
}
