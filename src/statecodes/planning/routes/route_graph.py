"""A space as the planners see it, and their routes in the space's own terms."""

from functools import cached_property
from itertools import pairwise

import numpy as np

from statecodes.planning.routes.cheapest import Moves
from statecodes.planning.routes.search import Route
from statecodes.spaces.space import Space


class RouteGraph:
    """The space's states and moves, with no way on from the end of an episode.

    A state that some move enters as it ends the episode gets a second node, its `finish`. Such
    moves lead there, and so does a free one from the state itself.
    """

    def __init__(self, space: Space) -> None:
        self.space = space
        ending = np.zeros(len(space.indices), bool) if space.ending is None else space.ending
        ended = np.unique(space.indices[ending])
        self.state = np.append(np.arange(len(space)), ended)  # of each node
        self.finish = np.arange(len(space))
        self.finish[ended] = len(space) + np.arange(len(ended))
        self.has_costs = space.costs is not None or len(ended) > 0
        self._costs = np.ones(len(ending)) if space.costs is None else space.costs
        self.moves = Moves.of(
            len(self.state),
            np.append(space.origins, ended),
            np.append(
                np.where(ending, self.finish[space.indices], space.indices), self.finish[ended]
            ),
            np.append(self._costs, np.zeros(len(ended))),
        )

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
        if space.costs is None and not space.actions:
            return Route(states, expanded)
        moves = space.find_moves(passed[:-1], passed[1:])
        cost = float(self._costs[moves].sum())
        if not space.actions:
            return Route(states, expanded, cost)
        actions, chances = (each[moves] for each in self._likeliest)
        return Route(states, expanded, cost, [space.actions[a] for a in actions], chances.tolist())
