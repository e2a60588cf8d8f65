"""A state space as plain arrays, for compiled code and for jobs that need no networkx."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from statecodes.base import Arrays, Packed, Stored, nested, part
from statecodes.errors import InputError, LimitError, suggestion
from statecodes.notes import kinds_of, with_kinds
from statecodes.spaces.frame import Frame
from statecodes.spaces.outcomes import Outcomes
from statecodes.spaces.tries import Tries

if TYPE_CHECKING:
    import networkx as nx
    from scipy.sparse import csr_array

    from statecodes.logs.steps import Steps

MAX_STATES = 2_000_000
MAX_MOVES = 20_000_000
DOOR = -1  # the `room` of a cell between two rooms

_OF_STATES = ("positions", "cells", "rooms", "stays")
_ARRAYS = ("indptr", "indices", *_OF_STATES, "weights", "costs", "ending")
_FACTS = ("directed", "name", "shape", "start", "goals", "counted", "notes", "facts", "frame")
_TABLES = {"outcomes": ("outcome_", Outcomes), "tries": ("tries_", Tries)}
_MOST_SUGGESTIONS = 50_000  # a search of more names for a near one takes seconds
CELL_NAME = re.compile(r"[(\[]?\s*(-?\d{1,9})\s*,\s*(-?\d{1,9})\s*[)\]]?")


def check_size(count: int, name: str) -> None:
    """Refuse a space that is empty or past the limit."""
    if count == 0:
        raise InputError(f"{name}: has no states.")
    if count > MAX_STATES:
        raise LimitError(
            f"{name}: has more than {MAX_STATES:,} states, which is the limit. "
            "Use a part of it, or a coarser grid."
        )


def check_moves(count: int, name: str) -> None:
    """Refuse a space with more moves than the limit. A two-way edge is two moves."""
    if count > MAX_MOVES:
        raise LimitError(
            f"{name}: has more than {MAX_MOVES:,} moves, which is the limit. Use a part of it."
        )


def state_name(state: Hashable) -> str:
    """Return a state as users write it: (3, 4) is "3,4"."""
    if isinstance(state, tuple):
        return ",".join(map(state_name, state))
    return unicodedata.normalize("NFC", str(state))


def label_to_json(state: Any) -> Any:
    """Numbers, text and tuples of them are stored as they are, and other labels by name."""
    if isinstance(state, tuple):
        return [label_to_json(part) for part in state]
    if isinstance(state, np.generic):
        state = state.item()
    return state if isinstance(state, str | int | float) else state_name(state)


def label_from_json(stored: Any) -> Hashable:
    return tuple(map(label_from_json, stored)) if isinstance(stored, list) else stored


@dataclass(frozen=True, eq=False, repr=False)
class Space(Stored):
    """States and moves as arrays. `load_space` and `as_space` make one.

    Everything but `states` refers to a state by its index in that list. A move leads to another
    state, and each state's moves are sorted by where they lead.

    Attributes
    ----------
    states
        The labels of the states.
    indptr, indices
        The moves from state i lead to `indices[indptr[i] : indptr[i + 1]]`.
    directed
        Whether some move has no way back.
    weights, costs, ending
        For each move, its count or probability, its cost, and whether it always ends the episode.
        Each is None where all moves are alike.
    cells, shape
        On a map, each state's (row, col), and the map's (rows, cols).
    positions
        Each state's (x, y) for drawing, y upwards.
    start, goals
        The states that the source marks.
    actions
        The labels of the actions.
    notes
        What was dropped or assumed, in sentences.

    Examples
    --------
    >>> import networkx as nx
    >>> space = as_space(nx.path_graph("abc"))
    >>> space.successors(space.index("b")).tolist()
    [0, 2]
    """

    _format = ("state space", 3)

    states: list[Any]
    indptr: np.ndarray  # the moves from state i lead to indices[indptr[i] : indptr[i + 1]]
    indices: np.ndarray
    directed: bool = False  # whether some move has no way back
    name: str = "the graph"
    positions: np.ndarray | None = None  # (x, y) for drawing, y upwards
    cells: np.ndarray | None = None  # (row, col) on a map
    shape: tuple[int, int] | None = None
    rooms: np.ndarray | None = None
    start: int | None = None
    goals: tuple[int, ...] = ()
    weights: np.ndarray | None = None  # counts or probabilities; None if all moves are alike
    counted: bool = False  # whether the weights are counts
    stays: np.ndarray | None = None  # each state's weight of staying in place; None if none has any
    costs: np.ndarray | None = None  # None if every move costs 1
    ending: np.ndarray | None = None  # whether a move always ends the episode; None if none does
    outcomes: Outcomes | None = None  # None without actions or rewards
    tries: Tries | None = None  # the counts behind the outcomes, if they were counted
    actions: tuple[Any, ...] = ()  # the actions' labels
    notes: tuple[str, ...] = ()  # what was dropped or assumed, in sentences for the user
    facts: dict[str, Any] = field(default_factory=dict)  # how it was read, fit for JSON
    steps: Steps | None = None  # the log that it was read from
    frame: Frame | None = None  # where a ROS map lies in the world

    def __len__(self) -> int:
        return len(self.states)

    def __repr__(self) -> str:
        return f"<Space {self.name!r}: {len(self)} states, {len(self.indices)} moves>"

    @cached_property
    def names(self) -> list[str]:
        """Each state as users write it, such as "3,4" for (3, 4)."""
        return [state_name(state) for state in self.states]

    @cached_property
    def degree(self) -> np.ndarray:
        """The number of other states that each state can move to."""
        return np.diff(self.indptr)

    @cached_property
    def origins(self) -> np.ndarray:
        """The state that each move starts from."""
        return np.repeat(np.arange(len(self)), self.degree)

    @cached_property
    def step_probabilities(self) -> np.ndarray:
        """The chance of each move, given that its state is left for another."""
        if self.weights is None:
            return 1 / self.degree[self.origins]
        return self.weights / np.bincount(self.origins, self.weights)[self.origins]

    @cached_property
    def terminal(self) -> np.ndarray:
        """Whether each state can be entered, but no episode goes on after that."""
        entered = np.bincount(self.indices, minlength=len(self)) > 0
        going_on = self.indices if self.ending is None else self.indices[~self.ending]
        return entered & ((self.degree == 0) | (np.bincount(going_on, minlength=len(self)) == 0))

    def find_moves(self, origins: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """Return the place in `indices` of each of these moves, or -1 where there is none."""
        wanted = np.asarray(origins, dtype=np.int64) * len(self) + targets
        found = np.searchsorted(self._move_keys, wanted)
        return np.where(self._move_keys[found] == wanted, found, -1)

    @cached_property
    def _move_keys(self) -> np.ndarray:
        return np.append(self.origins * len(self) + self.indices, len(self) ** 2)

    def successors(self, index: int) -> np.ndarray:
        """Return the states that one move reaches from this one."""
        return self.indices[self.indptr[index] : self.indptr[index + 1]]

    def moves(self) -> np.ndarray:
        """Return every move as a row (from, to)."""
        return np.column_stack([self.origins, self.indices])

    def adjacency(self) -> csr_array:
        """Return a sparse matrix with a 1 for each move."""
        from scipy.sparse import csr_array

        # scipy's graph routines take 32-bit indices only.
        structure = self.indices.astype(np.int32), self.indptr.astype(np.int32)
        return csr_array((np.ones(len(self.indices)), *structure), shape=(len(self), len(self)))

    @cached_property
    def _index_by_label(self) -> dict[Hashable, int]:
        by_name: dict[Hashable, int] = {name: index for index, name in enumerate(self.names)}
        return by_name | {state: index for index, state in enumerate(self.states)}

    def index(self, state: Any) -> int:
        """Find a state by its label, by the label's text, or on a map by "row,col"."""
        if isinstance(state, list | np.ndarray):
            state = label_from_json(np.asarray(state, dtype=object).tolist())
        text = state_name(state).strip()
        cell = CELL_NAME.fullmatch(text)
        for key in (state, text, ",".join(cell.groups()) if cell else text):
            if key in self._index_by_label:
                return self._index_by_label[key]
        if self.cells is None or self.shape is None:
            near = suggestion(text, self.names[:_MOST_SUGGESTIONS])
            hint = near or f" Its states are named like {self.names[0]!r}."
            raise InputError(f"{self.name}: has no state {text!r}.{hint}")
        if not cell:
            raise InputError(
                f"{self.name}: has no state {text!r}. Name a cell as row,col, counted from 0, "
                f"such as {self.cells[0, 0]},{self.cells[0, 1]}."
            )
        row, col = map(int, cell.groups())
        if not (0 <= row < self.shape[0] and 0 <= col < self.shape[1]):
            raise InputError(
                f"{self.name}: cell {row},{col} is outside the map, which has rows 0 to "
                f"{self.shape[0] - 1} and columns 0 to {self.shape[1] - 1}."
            )
        distance = np.abs(self.cells - (row, col)).sum(axis=1)
        nearest = int(distance.argmin())
        if distance[nearest]:
            raise InputError(
                f"{self.name}: cell {row},{col} is a wall. The nearest free cell is "
                f"{self.cells[nearest, 0]},{self.cells[nearest, 1]} (row,col, counted from 0)."
            )
        return nearest

    def state_at(self, x: float, y: float) -> Any:
        """Return the state at a point of a map.

        On a ROS map the point is in metres. On any other, x is the column and y the row.
        """
        if self.cells is None or self.shape is None:
            raise InputError(f"{self.name}: is not a map, so it has no points. Name the state.")
        if not np.abs([x, y]).max() < 1e100:
            raise InputError(f"The point {x:g},{y:g} must be two finite numbers.")
        frame, n_rows = self.frame, self.shape[0]
        cell = frame.cell(x, y, n_rows) if frame else np.floor([y, x])
        if (found := np.flatnonzero((self.cells == cell).all(axis=1))).size:
            return self.states[found[0]]
        points = frame.points(self.cells, n_rows) if frame else self.cells[:, ::-1]
        near_x, near_y = points[np.hypot(*(points - (x, y)).T).argmin()]
        inside = 0 <= cell[0] < n_rows and 0 <= cell[1] < self.shape[1]
        raise InputError(
            f"{self.name}: the point {x:.10g},{y:.10g} is "
            f"{'not on free ground' if inside else 'outside the map'}. The nearest free cell is at "
            f"{near_x:.10g},{near_y:.10g} ({'x,y in metres' if frame else 'column,row'})."
        )

    def to_graph(self) -> nx.Graph:
        """Return the networkx graph that `as_space` turns into this space."""
        from statecodes.spaces.graphs import space_to_graph

        return space_to_graph(self)

    def to_arrays(self) -> Packed:
        arrays = {key: getattr(self, key) for key in _ARRAYS if getattr(self, key) is not None}
        for name, (prefix, _) in _TABLES.items():
            if (table := getattr(self, name)) is not None:
                arrays |= {prefix + key: array for key, array in table.arrays().items()}
        if self.steps is not None:
            arrays |= nested("steps", self.steps.arrays())
        facts = {key: getattr(self, key) for key in _FACTS}
        facts["states"] = [label_to_json(state) for state in self.states]
        facts["actions"] = label_to_json(self.actions)
        facts["note_kinds"] = kinds_of(self.notes)
        return arrays, facts

    @classmethod
    def from_arrays(cls, arrays: Arrays, metadata: Mapping[str, Any]) -> Space:
        arrays, facts = dict(arrays), dict(metadata)
        facts["states"] = [label_from_json(state) for state in facts["states"]]
        facts["shape"] = facts["shape"] and tuple(facts["shape"])
        facts["frame"] = Frame(*facts["frame"]) if facts.get("frame") else None  # from version 3
        facts["notes"] = tuple(with_kinds(facts.get("notes", ()), facts.pop("note_kinds", ())))
        for key in ("goals", "actions"):  # version 1 has only the goals
            facts[key] = label_from_json(facts.get(key, []))
        for name, (prefix, table) in _TABLES.items():
            if stored := [key for key in arrays if key.startswith(prefix)]:
                facts[name] = table(**{key.removeprefix(prefix): arrays.pop(key) for key in stored})
        if stored := list(part("steps", arrays)):
            from statecodes.logs.steps import Steps

            steps: dict[str, Any] = {key: arrays.pop(f"steps.{key}") for key in stored}
            facts["steps"] = Steps(**steps)
        facts.update(arrays)
        return cls(**facts)


def as_space(graph: nx.Graph | Space) -> Space:
    """Return any networkx graph as a `Space`.

    A policy picks another state to move to, so self-loops are no moves, and repeated edges are one.

    Parameters
    ----------
    graph
        The graph. Its states keep the order of `list(graph)`.

    Notes
    -----
    The readers and generators set these attributes, and they are used wherever a graph has them.

    - A move may have a `count`, `probability`, `cost`, `length`, `distance`, `reward`, `action` and
      `terminated`. `outcomes` holds a decision problem's actions and rewards. A bare `weight` could
      be a strength or a cost, and is left out.
    - A state may have a `row` and a `col` on a map, and a `pos`, which is (x, y) with y upwards.
    - The graph may have a `start` and a list of `goals`. A map has a `shape`, in which a cell that
      is no state is a wall. A ROS map's `frame` holds its `resolution`, and the `x`, `y` and `yaw`
      of its origin. A log's graph keeps the order of its steps until you change its moves.

    Examples
    --------
    >>> import networkx as nx
    >>> as_space(nx.DiGraph([("a", "b", {"cost": 2.5})])).costs.tolist()
    [2.5]
    """
    if isinstance(graph, Space):
        return graph
    if not hasattr(graph, "adj"):
        raise InputError(
            f"A networkx graph is needed, not a {type(graph).__name__}. "
            "read_space() makes one from a file."
        )
    from statecodes.spaces.graphs import graph_to_space

    return graph_to_space(graph)
