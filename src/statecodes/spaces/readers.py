"""Read a state space from a file or from an object in memory."""

from __future__ import annotations

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from statecodes.checks import check_choice
from statecodes.notes import Note, kinds_of
from statecodes.spaces.files.sources import file_space, object_space
from statecodes.spaces.formats import FORMATS
from statecodes.spaces.options import ROLES
from statecodes.spaces.request import Request
from statecodes.spaces.space import Space

if TYPE_CHECKING:
    import networkx as nx


def read_space(
    source: Any,
    format: str | None = None,
    neighbours: int = 4,
    directed: bool | None = None,
    *,
    weight: str | None = None,
    cost: str | None = None,
    min_count: int | None = None,
    unweighted: bool = False,
    columns: Mapping[str, str | Sequence[str]] | None = None,
    terrain: Mapping[str, float] | None = None,
    sheet: str | None = None,
    axes: str | None = None,
    decimal: str | None = None,
    missing: Sequence[str] | None = None,
) -> nx.Graph:
    """Return a state space as a networkx graph, with counts, costs and actions on its edges.

    The graph is directed only if some move has no way back, or none at the same cost. Whatever was
    dropped or assumed is said in a warning.

    Parameters
    ----------
    source
        A file, a networkx graph, a matrix, `T[s, a, s']`, a pair `(T, R)`, a data frame of pandas
        or polars, sequences of states, a Gymnasium environment, or its P table.
    format
        The file's format, if it is not to be recognised.
    neighbours
        On a map, 4, or 8 for diagonal moves too. A cell is named "row,col".
    directed
        True makes the edges of an edge list one-way. False makes every move two-way.
    weight, cost
        The column or attribute that holds counts or strengths, and the one for costs. Those called
        `count`, `probability`, `cost`, `length`, `distance` and `reward` need not be named.
    min_count
        Drop the moves that were counted less often. None chooses from the data.
    unweighted
        Keep only which moves are possible.
    columns
        A table's columns by their roles, which are `from` and `to`, or `state`, `episode` and
        `time`, and `action`, `reward` and `terminated`.
    terrain
        On a map, the cost of entering a cell, by its symbol.
    sheet
        The sheet of a workbook.
    axes
        The order of an array's axes, such as "action,state,next_state".
    decimal
        A table's decimal mark, "point" or "comma", if it leaves that unclear.
    missing
        The codes that stand for a missing value in a table, as "99" or "state=99".

    Examples
    --------
    >>> read_space({0: {0: [(1.0, 1, 0.0, False)]}, 1: {0: [(1.0, 1, 0.0, True)]}}).edges
    OutEdgeView([(0, 1)])
    """
    options = dict(locals())
    space, originals = _read(options.pop("source"), **options)
    warn_of_notes(space, source)
    kept = {key: space.facts[key] for key in space.facts.keys() & {"time_limit", "dropped_moves"}}
    graph = replace(space, facts=kept).to_graph()
    for original in originals:
        own = graph.graph.get("statecodes")
        graph.graph.update({**original.graph, "name": space.name, "statecodes": own})
        if own is None:
            del graph.graph["statecodes"]
        for state, node in original.nodes.items():
            stale = ("outcomes", "number") if "statecodes" in original.graph else ()
            graph.nodes[state].update({key: node[key] for key in node if key not in stale})
    return graph


def load_space(source: Any, **options: Any) -> Space:
    """Return any source of `read_space`, with any of its options, as a `Space`.

    `GeCRP`, `Planner` and `solve` take it in place of a graph, and a large space is read many times
    faster without networkx. What was dropped or assumed is in its `notes`.

    Parameters
    ----------
    source
        Whatever `read_space` takes.
    **options
        The options of `read_space`, by name.

    Examples
    --------
    >>> load_space({0: {0: [(1.0, 1, 0.0, False)]}, 1: {0: [(1.0, 0, 0.0, False)]}})
    <Space 'the P table': 2 states, 2 moves>
    """
    return _read(source, **options)[0]


def warn_of_notes(space: Space, source: Any) -> list[str]:
    """Warn of what a reading dropped or assumed, unless an earlier reading has said it."""
    said = getattr(source, "graph", None)
    earlier = said.get("statecodes", {}).get("notes", ()) if isinstance(said, dict) else ()
    notes, new = list(space.notes), []
    if space.facts.get("columns") and (unused := space.facts.get("unused")):
        notes.append(Note("unused", f"Did not use the columns {', '.join(unused)}."))
    for note, kind in () if space is source else zip(notes, kinds_of(notes), strict=True):
        if note not in earlier and kind != "used":
            warnings.warn(f"{space.name}: {note}", stacklevel=3)
            new.append(note)
    return new


def _read(source: Any, **options: Any) -> tuple[Space, list[nx.Graph]]:
    options = {name: value for name, value in options.items() if value is not None}
    if "format" in options:
        check_choice("The format", options["format"], FORMATS)
    columns = {}
    for role, names in options.pop("columns", {}).items():
        check_choice("A column's role", role, ROLES)
        columns[role] = [str(names)] if isinstance(names, str | int) else list(map(str, names))
    request = Request(_name(source), columns=columns, **options)
    if isinstance(source, str | PathLike):
        space = replace(file_space(Path(source), request), name=Path(source).name)
    else:
        space = object_space(source, request)
    if options.get("unweighted"):
        plain: dict[str, Any] = dict.fromkeys(
            ["weights", "stays", "costs", "ending", "outcomes", "tries"]
        )
        space = replace(space, counted=False, actions=(), **plain)
    return space, request.graphs


def _name(source: Any) -> str:
    if isinstance(source, str | PathLike):
        return str(source)
    if isinstance(source, Space) or hasattr(source, "is_directed"):
        return str(source.name or "the graph")
    if hasattr(source, "unwrapped"):
        return getattr(getattr(source, "spec", None), "id", "the environment")
    if hasattr(source, "columns"):
        return "the data frame"
    if isinstance(source, list):
        return "the list"
    return "the P table" if isinstance(source, Mapping) else "the array"
