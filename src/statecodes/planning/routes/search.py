"""The searches that every planner is made of. Each counts the nodes that it expands."""

from collections.abc import Callable, Container, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from heapq import heappop, heappush
from typing import TYPE_CHECKING, Any

from statecodes.errors import InputError
from statecodes.notes import Note

if TYPE_CHECKING:
    import networkx as nx

Adjacency = Sequence[Sequence[int]]


class NoRouteError(InputError):
    """The space holds no route that does what was asked."""


class RouteWarning(UserWarning):
    """Gives one of a route's `warnings`."""


@dataclass(frozen=True)
class Route:
    """A route, and what it took to find.

    Attributes
    ----------
    states
        The states passed, the start included.
    expanded
        The nodes of all levels that were expanded to find them.
    cost
        The sum of the moves' costs, which is the length where each costs 1.
    actions
        For each move, the action that is likeliest to make it. None if the space names none.
    chances
        For each of those actions, the chance that it makes its move.
    points
        On a ROS map, the (x, y) of each state in metres.
    warnings
        Says if its actions may fail, or if the order of its goals is a heuristic's.

    Examples
    --------
    >>> Route(["a", "b"], expanded=1).then(Route(["b", "c"], expanded=1)).length
    2
    """

    states: list[Any]
    expanded: int
    cost: float = -1
    actions: list[Any] | None = None
    chances: list[float] | None = None
    points: list[tuple[float, float]] | None = None
    warnings: tuple[Note, ...] = ()

    def __post_init__(self) -> None:
        if self.cost < 0:
            object.__setattr__(self, "cost", self.length)

    @property
    def length(self) -> int:
        """The number of moves."""
        return len(self.states) - 1

    def then(self, leg: "Route") -> "Route":
        """Return this route followed by `leg`, which starts where this one ends."""
        actions, chances = (
            None if first is None or second is None else first + second
            for first, second in ((self.actions, leg.actions), (self.chances, leg.chances))
        )
        points = self.points and leg.points and self.points + leg.points[1:]
        states = self.states + leg.states[1:]
        expanded, cost = self.expanded + leg.expanded, self.cost + leg.cost
        return Route(states, expanded, cost, actions, chances, points, self.warnings + leg.warnings)


def best_first(
    successors: Adjacency,
    start: int,
    goals: Container[int],
    priority: Callable[[int, float], float | None],
    start_priority: float = 0,
) -> Route:
    """Expand states by lowest priority, and breadth-first among equals, until a goal is in sight.

    `priority(state, priority of its parent)` is None for a state that must not be entered.
    The caller makes sure that a goal can be reached.
    """
    parent = {start: start}
    frontier = [(start_priority, 0, start)]
    expanded = 0
    found = start if start in goals else None
    while found is None:
        level, depth, state = heappop(frontier)
        expanded += 1
        for successor in successors[state]:
            if successor in parent:
                continue
            parent[successor] = state
            if successor in goals:
                found = successor
                break
            if (rank := priority(successor, level)) is not None:
                heappush(frontier, (rank, depth + 1, successor))
    states = [found]
    while states[-1] != start:
        states.append(parent[states[-1]])
    return Route(states[::-1], expanded)


def cheapest_route(
    graph: "nx.Graph",
    start: Hashable,
    goal: Hashable,
    cost: str | None = None,
    heuristic: Callable[[Any, Any], float] | None = None,
) -> Route:
    """Run A*, which is Dijkstra's search when there is no heuristic. `cost` names an edge key."""
    import networkx as nx  # slow to import, and `plan` on a map has no need of it

    expanded = set()

    def counted_cost(node: Hashable, _: Hashable, edge: dict[str, float]) -> float:
        expanded.add(node)
        return edge[cost] if cost else 1

    return Route(nx.astar_path(graph, start, goal, heuristic, counted_cost), len(expanded))


def layers(adjacency: Adjacency, sources: Iterable[int]) -> Iterator[list[int]]:
    """Yield the nodes that lie 0, 1, 2, ... moves from the sources, expanding only on demand."""
    layer = sorted(set(sources))
    seen = set(layer)
    while layer:
        yield layer
        following = []
        for node in layer:
            for neighbour in adjacency[node]:
                if neighbour not in seen:
                    seen.add(neighbour)
                    following.append(neighbour)
        layer = following


def distances(adjacency: Adjacency, sources: Iterable[int]) -> dict[int, int]:
    """Return the moves from the nearest source to each node that one reaches, nearest first."""
    return {node: moves for moves, layer in enumerate(layers(adjacency, sources)) for node in layer}


def reversed_adjacency(adjacency: Adjacency) -> list[list[int]]:
    predecessors: list[list[int]] = [[] for _ in adjacency]
    for node, successors in enumerate(adjacency):
        for successor in successors:
            predecessors[successor].append(node)
    return predecessors
