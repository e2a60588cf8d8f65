"""A space as the planners see it, and their routes in the space's own terms."""

from collections.abc import Hashable, Iterable
from dataclasses import replace
from functools import cached_property
from itertools import pairwise
from math import prod

import numpy as np

from statecodes.checks import check_positive
from statecodes.errors import InputError
from statecodes.notes import Note
from statecodes.planning.routes.moves import Moves
from statecodes.planning.routes.search import NoRouteError, Route
from statecodes.planning.sources import goal_indices
from statecodes.spaces.space import Space


class RouteGraph:
    """The space's states and moves, with no way on from the end of an episode.

    A state that some move enters as it ends the episode gets a second node, its `finish`. Such
    moves lead there, and so does a free one from the state itself. With a `radius`, only the moves
    that keep so far from the walls are left.
    """

    def __init__(self, space: Space, radius: float = 0) -> None:
        self.space, self.radius = space, radius
        self._fits, kept = _clear_of_walls(space, radius)
        ending = np.zeros(len(space.indices), bool) if space.ending is None else space.ending
        ended = np.unique(space.indices[ending])
        self.state = np.append(np.arange(len(space)), ended)  # of each node
        self.finish = np.arange(len(space))
        self.finish[ended] = len(space) + np.arange(len(ended))
        self.has_costs = space.costs is not None or len(ended) > 0
        self._costs = np.ones(len(ending)) if space.costs is None else space.costs
        targets = np.where(ending, self.finish[space.indices], space.indices)
        self.moves = Moves.of(
            len(self.state),
            np.append(space.origins[kept], ended),
            np.append(targets[kept], self.finish[ended]),
            np.append(self._costs[kept], np.zeros(len(ended))),
        )

    def ends(self, start: Hashable, goals: Iterable[Hashable]) -> tuple[int, list[int]]:
        """Return the nodes of a start and its goals, each of which must have room for the robot."""
        space = self.space
        origin, targets = space.index(start), goal_indices(space, goals, required=False)
        for role, node in [("start", origin), *(("goal", target) for target in targets)]:
            if not self._fits[node]:
                assert space.cells is not None
                roomy = np.flatnonzero(self._fits)
                nearest = roomy[np.hypot(*(space.cells[roomy] - space.cells[node]).T).argmin()]
                raise NoRouteError(
                    f"The {role} {self._name(node)} is nearer to a wall than the radius of "
                    f"{self.radius:g}. The nearest cell with room is {self._name(nearest)}."
                )
        return origin, targets

    def no_route(self, source: int, target: int, both: bool = False) -> NoRouteError:
        """Say that the start does not lead to a goal or, with `both`, that two goals conflict."""
        one, other = self._name(source), self._name(target)
        terms = " before the episode ends" * (self.space.ending is not None)
        terms += f" with a radius of {self.radius:g}" * bool(self.radius)
        if both:
            return NoRouteError(
                f"No route visits both {one} and {other}: neither leads to the other{terms}."
            )
        return NoRouteError(f"No route leads from {one} to {other}{terms}.")

    def _name(self, node: int) -> str:
        name, points = repr(self.space.names[self.state[node]]), self._points(self.state[[node]])
        return name + (" (at {:.10g},{:.10g} m)".format(*points[0]) if points else "")

    def _points(self, states: np.ndarray) -> list[tuple[float, float]] | None:
        space = self.space
        if space.frame is None or space.cells is None or space.shape is None:
            return None
        return [(x, y) for x, y in space.frame.points(space.cells[states], space.shape[0]).tolist()]

    @cached_property
    def successors(self) -> list[list[int]]:
        targets = self.moves.indices.tolist()
        return [targets[first:stop] for first, stop in pairwise(self.moves.indptr.tolist())]

    @cached_property
    def _likeliest(self) -> tuple[np.ndarray, np.ndarray]:
        """For each move, the action that makes it most surely, and the chance that it does."""
        table = self.space.outcomes
        assert table is not None
        move = self.space.find_moves(table.state, table.next_state)
        # Going on and ending in the same state are two rows of one outcome.
        outcome = np.unique(table.choice * len(self.space) + table.next_state, return_inverse=True)[
            1
        ]
        chance = np.bincount(outcome, table.probability)[outcome]
        cost = np.zeros(len(table)) if table.cost is None else table.cost
        rows = np.lexsort((-table.action, -cost, chance.round(9), ~table.terminated))
        actions, chances = np.zeros(len(self._costs) + 1, int), np.ones(len(self._costs) + 1)
        actions[move[rows]], chances[move[rows]] = table.action[rows], chance[rows]
        return actions, chances

    def route(self, nodes: list[int], expanded: int) -> Route:
        space, passed = self.space, self.state[nodes]
        passed = passed[np.append(True, np.diff(passed) != 0)]
        states = [space.states[state] for state in passed.tolist()]
        route = Route(states, expanded, points=self._points(passed))
        if space.costs is None and not space.actions:
            return route
        moves = space.find_moves(passed[:-1], passed[1:])
        route = replace(route, cost=float(self._costs[moves].sum()))
        if not space.actions:
            return route
        numbers, chances = (each[moves].tolist() for each in self._likeliest)
        actions = [space.actions[number] for number in numbers]
        return replace(route, actions=actions, chances=chances, warnings=_uncertainty(chances))


def _clear_of_walls(space: Space, radius: float) -> tuple[np.ndarray, np.ndarray]:
    """Return which states and moves have room for a radius, in metres or else in cells."""
    if radius == 0:
        return np.ones(len(space), bool), np.ones(len(space.indices), bool)
    check_positive("The radius", radius)
    if space.cells is None:
        raise InputError(f"{space.name}: is not a map, so it has no walls to keep a radius from.")
    from statecodes.planning.walls import Walls

    side, unit = (space.frame.resolution, "m") if space.frame else (1, "cells")
    fits, kept = np.zeros((2, 0), bool)
    if 2 * radius / side <= np.ptp(space.cells, axis=0).min() + 1.5:
        walls = Walls(space.cells)
        fits, kept = walls.room_for(radius / side, space.cells, space.origins, space.indices)
    if not fits.any():
        raise NoRouteError(f"{space.name}: no cell is {radius:g} {unit} clear of the walls.")
    return fits, kept


def _uncertainty(chances: list[float]) -> tuple[Note, ...]:
    """Say how unlikely a route's actions are to produce it, unless they are sure to."""
    if not (unsure := [chance for chance in chances if chance < 1 - 1e-9]):
        return ()
    said = (
        f"{len(unsure):,} of the route's {len(chances):,} moves are uncertain, and its actions "
        f"follow it with a chance of only {prod(unsure):.3g}. `solve` gives the best action in "
        "every state."
    )
    return (Note("uncertain_moves", said),)
