"""A `Space` to a networkx graph and back, with its weights, costs and actions.

Everything about a move stands on its edge, so the graph can be cut or relabelled in between. Where
the two ways of an undirected edge differ, `each_way` holds both: first the way from the state with
the lower `number`. An outcome that is no move stands on its state, and one that is too rare to be a
move names the `number` of the state that it leads `to`.
"""

from collections.abc import Hashable, Iterator
from dataclasses import replace
from numbers import Real
from typing import Any

import networkx as nx
import numpy as np

from statecodes.errors import InputError, suggestion
from statecodes.notes import Note
from statecodes.spaces.building import build_space
from statecodes.spaces.frame import Frame
from statecodes.spaces.graph_steps import packed_steps, with_steps
from statecodes.spaces.outcomes import Outcomes, merge_outcomes
from statecodes.spaces.space import DOOR, Space, check_moves, check_size, state_name
from statecodes.spaces.tries import Tries
from statecodes.spaces.ways import ODD, open_ways, stated_ways

Attributes = dict[str, Any]
Edge = tuple[int, int, Attributes]

# The graph attribute that marks a graph made here, and holds what belongs to no edge.
_OWN = "statecodes"
# Marks a file's undirected edge in a directed graph, which keeps the order of its ends.
TWO_WAY = "statecodes_two_way"
WAYS = {"oneway", "reverse_cost"}
_BOOKKEEPING = {"id", "key", "networkx_key", "each_way", "outcomes", TWO_WAY}  # of edges
_OF_STATES = {
    "pos",
    "x",
    "y",
    "row",
    "col",
    "room",
    "door",
    "stays",
    "number",
    "outcomes",
    "viz",
    "graphics",
}
_PLAIN_NAMES = {
    "count": ("count",),
    "probability": ("probability",),
    "cost": ("cost", "length", "distance"),
    "reward": ("reward",),
}


def space_to_graph(space: Space) -> nx.Graph:
    """Return a graph that is directed if some move has no way back, or none at the same cost."""
    nodes, edges = _node_attributes(space), _move_attributes(space)
    if space.outcomes is not None:
        table = space.outcomes
        moves = space.find_moves(table.state, table.next_state).tolist()
        columns = {k: v.tolist() for k, v in table.arrays().items() if not k.endswith("state")}
        for row, (state, move) in enumerate(zip(table.state.tolist(), moves, strict=True)):
            outcome = {key: column[row] for key, column in columns.items()}
            action = outcome.pop("action")
            if space.actions:
                outcome["action"] = space.actions[action]
            if space.tries is not None:
                outcome["row"] = row
            if move < 0 and (following := int(table.next_state[row])) != state:
                outcome["to"] = nodes[following]["number"] = following
            holder = nodes[state] if move < 0 else edges[move]
            holder.setdefault("outcomes", []).append(outcome)
    pairs = list(zip(space.origins.tolist(), space.indices.tolist(), edges, strict=True))
    directed = space.directed
    if not directed:
        back = space.find_moves(space.indices, space.origins)
        directed = space.costs is not None and not np.array_equal(space.costs, space.costs[back])
    if not directed:
        ways = zip(pairs, back.tolist(), strict=True)
        pairs = [(i, j, _both_ways(edge, edges[b])) for (i, j, edge), b in ways if i < j]
    if space.steps or any("each_way" in edge for *_, edge in pairs):
        nodes = [{**node, "number": number} for number, node in enumerate(nodes)]

    graph = nx.DiGraph() if directed else nx.Graph()
    graph.graph.update(
        name=space.name,
        start=None if space.start is None else space.states[space.start],
        goals=[space.states[goal] for goal in space.goals],
    )
    if space.shape:
        graph.graph["shape"] = space.shape
    if space.frame:
        graph.graph["frame"] = space.frame
    if space.notes or space.facts or space.outcomes is not None or space.steps or any(edges):
        graph.graph[_OWN] = {"actions": space.actions, "notes": space.notes, "facts": space.facts}
    if space.tries is not None:
        graph.graph[_OWN]["tries"] = {k: v.tolist() for k, v in space.tries.arrays().items()}
    if space.steps:
        graph.graph[_OWN]["steps"] = packed_steps(space)
    graph.add_nodes_from(zip(space.states, nodes, strict=True))
    graph.add_edges_from((space.states[i], space.states[j], edge) for i, j, edge in pairs)
    return graph


def _node_attributes(space: Space) -> list[Attributes]:
    columns: dict[str, Any] = {}
    if space.positions is not None:
        columns["pos"] = list(map(tuple, space.positions.tolist()))
    if space.cells is not None:
        columns["row"], columns["col"] = space.cells.T.tolist()
    if space.stays is not None:
        columns["stays"] = space.stays.tolist()
    if space.rooms is not None:
        columns.update(room=space.rooms.tolist(), door=(space.rooms == DOOR).tolist())
    return [{key: column[i] for key, column in columns.items()} for i in range(len(space))]


def _move_attributes(space: Space) -> list[Attributes]:
    arrays = {
        "count" if space.counted else "probability": space.weights,
        "cost": space.costs,
        "terminated": space.ending,
    }
    columns = {key: array.tolist() for key, array in arrays.items() if array is not None}
    return [{key: column[i] for key, column in columns.items()} for i in range(len(space.indices))]


def _both_ways(there: Attributes, back: Attributes) -> Attributes:
    shared = {key: value for key, value in there.items() if back.get(key) == value}
    if shared == there == back:
        return shared
    own = [{key: way[key] for key in way if key not in shared} for way in (there, back)]
    return {**shared, "each_way": tuple(own)}


def graph_to_space(
    graph: nx.Graph,
    *,
    weight: str | None = None,
    cost: str | None = None,
    min_count: int | None = None,
    unweighted: bool = False,
    two_way: bool = False,
    name: str | None = None,
) -> Space:
    """Return any networkx graph as a `Space`.

    The edge attributes `count`, `probability`, `cost`, `length`, `distance`, `reward`, `action` and
    `terminated` are used. `weight` names another to use as counts, and `cost` another as costs.
    So are `oneway` and `reverse_cost`, if the graph is directed and its edges are not actions.
    A note names the other attributes of the edges, and `facts["unused"]` those of the nodes.
    """
    name = name or str(graph.graph.get("name") or "the graph")
    check_size(len(graph), name)
    check_moves(graph.number_of_edges(), name)
    states, own = list(graph), graph.graph.get(_OWN)
    own = own if isinstance(own, dict) else None
    index = {state: number for number, state in enumerate(states)}
    notes = list(own["notes"]) if own else []
    edges = _moves(graph, index, cost, notes)
    two_way &= graph.is_directed() and not all(TWO_WAY in edge for *_, edge in edges)

    def place(row: int) -> str:
        ends = (state_name(states[end]) for end in edges[row][:2])
        return "{}, edge from {!r} to {!r}".format(name, *ends)

    present = set().union(*(edge for *_, edge in edges))
    used = _attributes_to_use(edges, present, {"count": weight, "cost": cost}, name)
    if unweighted and min_count is None and "action" not in present:
        used = {role: key for role, key in used.items() if role == "reward"}
    columns: dict[str, Any] = {}
    for role, key in used.items():
        columns[role] = values = np.array([_number(edge.get(key)) for *_, edge in edges])
        if own and (added := np.array([key not in edge for *_, edge in edges])).any():
            values[added] = 1 if role == "cost" else values[~added].mean()
            notes.append(Note("assumed", f"Moves without a {key} were given {values[added][0]:g}."))
        elif not own:
            notes.append(Note("used", f"Used the edge attribute {key!r} as each move's {role}."))
    if "terminated" in present:
        flags = (edge.get("terminated") for *_, edge in edges)
        columns["terminated"] = [str(flag).lower() in ("true", "1", "1.0") for flag in flags]
    if edges and all(
        isinstance(edge.get("action") or 0, Hashable) and "action" in edge for *_, edge in edges
    ):
        labels: dict[Hashable, int] = {}
        columns["action"] = [labels.setdefault(edge["action"], len(labels)) for *_, edge in edges]
        columns["actions"] = list(labels)
    if not unweighted:
        notes += _left_out(present - {*used.values(), *_BOOKKEEPING, *columns.keys() - used})
    # The probabilities of a graph made here leave out staying in place, and need not sum to 1.
    shares = (
        bool(own)
        and "probability" in columns
        and "count" not in columns
        and not (min_count or 1) > 1
    )
    if shares:
        columns["count"] = columns.pop("probability")
    space = build_space(
        states,
        [edge[0] for edge in edges],
        [edge[1] for edge in edges],
        **columns,
        two_way=two_way,
        min_count=1 if own and min_count is None else min_count,
        unweighted=unweighted,
        place=place,
        name=name,
        notes=notes,
        facts=own["facts"] if own else _unused_of_nodes(graph),
        **_details(graph, index),
    )
    if shares:
        space = replace(space, counted=False)
    if own and "steps" in own:
        numbers = _node_numbers(graph, ("number",), np.int64, 1)
        space = space if numbers is None else with_steps(space, numbers[:, 0], own["steps"])
    if own and space.weights is not None and weight is None:
        stays = _node_numbers(graph, ("stays",), np.float64, 1)
        space = space if stays is None else replace(space, stays=stays[:, 0])
    return _with_outcomes(space, graph, edges, own) if own else space


def _left_out(keys: set[Any]) -> list[Note]:
    if not keys:
        return []
    names = sorted(map(str, keys))
    example = "weight" if "weight" in names else "NAME"
    text = (
        f"Left out the edge attribute{'s' * (len(names) > 1)} {', '.join(map(repr, names))}. For "
        f"strengths or costs, give --weight {example} or --cost {example} (in Python, "
        "read_space's weight= or cost=)."
    )
    return [Note("unused", text)]


def _unused_of_nodes(graph: nx.Graph) -> dict[str, list[str]]:
    """An attribute that only repeats the state's name is not lost."""
    keys = {
        str(key)
        for state, node in graph.nodes.items()
        for key, value in node.items()
        if key not in _OF_STATES and value is not None and str(value) != str(state)
    }
    return {"unused": sorted(keys)} if keys else {}


def _moves(
    graph: nx.Graph, index: dict[Hashable, int], cost: str | None, notes: list[str]
) -> list[Edge]:
    """Return an edge for each way that the graph's edges can be taken."""
    edges = [(index[state], index[other], edge) for state, other, edge in graph.edges(data=True)]
    present = set().union(*(edge for *_, edge in edges))
    if graph.is_directed() and present & WAYS and not present & {"action", "outcomes"}:
        return _by_stated_ways(edges, present, cost, notes)
    return list(_directed_edges(graph, edges))


def _by_stated_ways(
    edges: list[Edge], present: set[Any], cost: str | None, notes: list[str]
) -> list[Edge]:
    """Return the moves that `oneway` and `reverse_cost` leave open, without those attributes."""
    names = "cost", cost or "cost", *_PLAIN_NAMES["cost"]
    forward = next((key for key in names if key in present), "")
    used = present & (WAYS if forward else {"oneway"})
    costs, reverse_costs = (
        np.array([_number(edge.get(key)) if forward else np.nan for *_, edge in edges])
        for key in (forward, "reverse_cost")
    )
    stated = stated_ways(edge.get("oneway") for *_, edge in edges)
    is_two_way = np.array([TWO_WAY in edge for *_, edge in edges])
    taken, flipped = open_ways(
        np.array([edge[:2] for edge in edges]), is_two_way, stated, costs, reverse_costs
    )
    for key in sorted(used):
        notes.append(Note("used", f"Used the edge attribute {key!r} for the ways of each edge."))
    if count := np.sum(stated == ODD):
        said = f"{count:,} edge(s) keep their declared direction, since their 'oneway' is not yes,"
        notes.append(Note("odd_oneway", f"{said} no or -1."))
    moves = []
    for row, is_back in zip(taken.tolist(), flipped.tolist(), strict=True):
        i, j, edge = edges[row]
        edge = {key: value for key, value in edge.items() if key not in used and key != TWO_WAY}
        if is_back and not np.isnan(reverse_costs[row]):
            edge[forward] = reverse_costs[row]
        moves.append((j, i, edge) if is_back else (i, j, edge))
    return moves


def _directed_edges(graph: nx.Graph, edges: list[Edge]) -> Iterator[Edge]:
    numbers = [node.get("number") for node in graph.nodes.values()]
    for i, j, edge in edges:
        is_two_way = i != j and (TWO_WAY in edge or not graph.is_directed())
        for a, b in [(i, j), (j, i)] if is_two_way else [(i, j)]:
            if "each_way" not in edge:
                yield a, b, edge
            elif numbers[a] is None or numbers[b] is None:
                raise InputError("A graph with 'each_way' on its edges needs its nodes' 'number'.")
            else:
                yield a, b, {**edge["each_way"][numbers[a] > numbers[b]], **edge}


def _attributes_to_use(
    edges: list[Edge], present: set[Any], named: dict[str, str | None], name: str
) -> dict[str, str]:
    """Return the attribute for each role. A plain name without numbers means something else."""
    used = {}
    for role, plain_names in _PLAIN_NAMES.items():
        if (key := named.get(role)) is not None:
            if key not in present:
                raise InputError(
                    f"{name}: no edge has the attribute {key!r}.{suggestion(key, present)}"
                )
            used[role] = key
            continue
        for key in plain_names:
            free = key in present and key not in named.values()
            if free and any(not np.isnan(_number(edge.get(key))) for *_, edge in edges):
                used.setdefault(role, key)
    if "count" in used:
        used.pop("probability", None)
    return used


def _number(value: Any) -> float:
    """Some programs write every GraphML attribute as text."""
    try:
        return float(value) if isinstance(value, Real | str) else np.nan
    except (OverflowError, ValueError):
        return np.nan


def _with_outcomes(space: Space, graph: nx.Graph, edges: list[Edge], own: Attributes) -> Space:
    """Gather the outcomes that `space_to_graph` spread over edges and nodes."""
    holders = [*edges, *((i, i, node) for i, node in enumerate(graph.nodes.values()))]
    numbered = {node.get("number"): i for i, node in enumerate(graph.nodes.values())}
    found = [
        (i, numbered[row["to"]] if "to" in row else j, row)
        for i, j, holder in holders
        for row in holder.get("outcomes", ())
        if "to" not in row or row["to"] in numbered
    ]
    if not found:
        return space
    state, following = np.array([ends for *ends, _ in found]).T
    columns = {key: [row[key] for *_, row in found] for key in found[0][2] if key != "to"}
    actions, old_rows = own["actions"], columns.pop("row", None)
    number = {action: index for index, action in enumerate(actions)}
    action = np.array([number[label] for label in columns.pop("action")]) if actions else following
    table = Outcomes(state, action, following, **{k: np.array(v) for k, v in columns.items()})
    if space.costs is not None:
        # A cost that was set on an edge afterwards holds for its outcomes too.
        move = space.find_moves(state, following)
        least = np.full(len(space.costs) + 1, np.inf)
        old = np.ones(len(table)) if table.cost is None else table.cost
        np.minimum.at(least, move, old)
        changed = (
            (move >= 0)
            & (not space.counted or table.cost is None)
            & (least[move] != space.costs[move])
        )
        table = replace(table, cost=np.where(changed, space.costs[move], old))
    kept = (state == following) | (space.find_moves(state, following) >= 0)
    kept |= np.array(["to" in row for *_, row in found])
    table = Outcomes(**{key: array[kept] for key, array in table.arrays().items()})
    merged, tries = merge_outcomes(table), None
    if old_rows is not None and "tries" in own and kept.any():
        tries = Tries(**{key: np.array(column) for key, column in own["tries"].items()})
        new_rows = np.full(max(tries.outcome.max(), *old_rows) + 1, -1)
        new_rows[np.array(old_rows)[kept]] = merged.find(table)
        tries = tries.renumbered(new_rows)
    return replace(space, outcomes=merged, tries=tries, actions=tuple(actions))


def _details(graph: nx.Graph, index: dict[Hashable, int]) -> Attributes:
    """Return the fields of `Space` that describe states."""
    cells = _node_numbers(graph, ("row", "col"), np.int64, 2)
    positions = _node_numbers(graph, ("pos",), np.float64, 2)
    shape = None
    if cells is not None and cells.min() >= 0 and len(np.unique(cells, axis=0)) == len(cells):
        stated = graph.graph.get("shape")
        size = np.maximum(cells.max(axis=0) + 1, stated if np.shape(stated) == (2,) else 0)
        shape = int(size[0]), int(size[1])
        positions = np.column_stack([cells[:, 1], -cells[:, 0]]).astype(float)
    rooms = _node_numbers(graph, ("room",), np.int64, 1)
    start, goals = graph.graph.get("start"), graph.graph.get("goals")
    goals = goals if isinstance(goals, list | tuple) else ()
    frame = graph.graph.get("frame")
    return {
        "frame": frame if shape and isinstance(frame, Frame) else None,
        "positions": positions,
        "cells": cells if shape else None,
        "shape": shape,
        "rooms": None if rooms is None else rooms[:, 0],
        "start": index[start] if start in graph else None,
        "goals": tuple(index[goal] for goal in goals if goal in graph),
    }


def _node_numbers(
    graph: nx.Graph, keys: tuple[str, ...], dtype: type, width: int
) -> np.ndarray | None:
    """Return node attributes as an array, or None unless every node has them as numbers."""
    try:
        rows = [[node[key] for key in keys] for node in graph.nodes.values()]
        numbers: np.ndarray = np.array(rows, dtype=dtype).reshape(len(graph), width)
    except (KeyError, OverflowError, TypeError, ValueError):
        return None
    return numbers if np.isfinite(numbers).all() else None
