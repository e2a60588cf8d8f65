"""Options that lead to sub-goals by shortest paths, and what an agent gains from them."""

import sys
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse.csgraph import shortest_path

from statecodes.compiling import compiled
from statecodes.planning.routes.hierarchy import adjacency_matrix
from statecodes.planning.routes.search import Adjacency


class Options:
    """One option a sub-goal (Sutton, Precup and Singh 1999), defined wherever it can succeed.

    `walk` searches for an option's path when it takes it, so its memory is linear in the space.
    The paper's two measures take every option many times, and keep tables of sub-goals x states.
    """

    def __init__(self, successors: Adjacency, subgoals: Sequence[int]) -> None:
        self.matrix = adjacency_matrix(successors)
        self.subgoals = np.array(subgoals, dtype=np.int64)

    @cached_property
    def _tables(self) -> tuple[np.ndarray, np.ndarray]:
        """The moves to each sub-goal, and the next state on the way, which is negative if none."""
        moves, policy = shortest_path(
            self.matrix.T, unweighted=True, indices=self.subgoals, return_predecessors=True
        )
        return np.ascontiguousarray(moves), np.ascontiguousarray(policy, dtype=np.int32)

    def walk(
        self,
        start: int,
        targets: Iterable[int],
        allowed: Iterable[int],
        seed: int,
        max_moves: int,
    ) -> np.ndarray:
        """Walk at random until every target has been passed, or for `max_moves`. Returns the trail.

        At a sub-goal the agent has one more action than its moves: the option to a random other
        sub-goal. It stays among the `allowed` states, from each of which all targets are reachable.
        """
        trail = np.empty(max_moves + 1, dtype=np.int32)
        wanted, open_to = (_mask(self.matrix.shape[0], states) for states in (targets, allowed))
        return trail[: self._run(start, wanted, open_to, seed, max_moves, trail, False) + 1]

    def cover_time(self, start: int, seed: int) -> int:
        """Return the moves that `walk` takes to pass every state of a strongly connected space."""
        wanted, allowed = np.ones((2, self.matrix.shape[0]), dtype=bool)
        return self._run(start, wanted, allowed, seed, sys.maxsize, np.empty(1, np.int32), True)

    def _run(
        self,
        start: int,
        wanted: np.ndarray,
        allowed: np.ndarray,
        seed: int,
        max_moves: int,
        trail: np.ndarray,
        tabled: bool,
    ) -> int:
        # Unsigned numbers spare each look-up a test of their sign.
        return _walk(
            self.matrix.indptr.astype(np.uint32),
            self.matrix.indices.astype(np.uint32),
            self.subgoals,
            self._tables[1] if tabled else np.empty((1, len(wanted)), np.int32),
            tabled,
            self._into.indptr,
            self._into.indices,
            allowed,
            wanted,
            np.uint32(start),
            np.random.default_rng(seed),
            max_moves,
            trail,
        )

    def sweeps(self, goal: int) -> int:
        """Return the sweeps that synchronous value iteration needs to find every state's cost.

        Each move costs 1, all costs but the goal's start infinite, and an option backs up the cost
        of its sub-goal in one sweep.
        """
        into = self._into
        return _sweeps(into.indptr, into.indices, self.subgoals, self._tables[0], goal)

    @cached_property
    def _into(self) -> Any:
        return self.matrix.T.tocsr()


@compiled(nogil=True)
def _sweeps(
    offsets: np.ndarray,
    predecessors: np.ndarray,
    subgoals: np.ndarray,
    moves: np.ndarray,
    goal: int,
) -> int:
    n_states = len(offsets) - 1
    cost, updated = np.empty(n_states), np.empty(n_states)
    fallen, option_to = np.empty(n_states, np.int64), np.empty(n_states, np.int64)
    for state in range(n_states):
        cost[state], updated[state] = np.inf, 0 if state == goal else np.inf
        option_to[state] = -1
    for option in range(len(subgoals)):
        option_to[subgoals[option]] = option
    n_sweeps = -1
    while True:
        # Only a state whose cost has just fallen can lower another's.
        n_fallen = 0
        for state in range(n_states):
            fallen[n_fallen] = state
            n_fallen += updated[state] < cost[state]
            cost[state] = updated[state]
        if not n_fallen:
            return n_sweeps
        n_sweeps += 1
        for state in fallen[:n_fallen]:
            for entry in range(offsets[state], offsets[state + 1]):
                updated[predecessors[entry]] = min(updated[predecessors[entry]], cost[state] + 1)
            option, own = option_to[state], cost[state]
            for other in range(n_states if option >= 0 else 0):
                updated[other] = min(updated[other], moves[option, other] + own)


def _mask(size: int, members: Iterable[int]) -> np.ndarray:
    mask = np.zeros(size, dtype=bool)
    mask[list(members)] = True
    return mask


@compiled(nogil=True)
def _search_back(
    offsets: np.ndarray, predecessors: np.ndarray, subgoal: int, state: int, toward: np.ndarray
) -> None:
    """Fill in the next state on the way to `subgoal`, breadth-first, as far out as `state`."""
    toward[:] = -1
    queue, done, size = np.empty(len(toward), np.int32), 0, 1
    queue[0] = subgoal
    while done < size and toward[state] < 0 and state != subgoal:
        node, done = queue[done], done + 1
        for entry in range(offsets[node], offsets[node + 1]):
            other = predecessors[entry]
            if toward[other] < 0 and other != subgoal:
                toward[other], queue[size] = node, other
                size += 1


@compiled(nogil=True)
def _walk(
    offsets: np.ndarray,
    successors: np.ndarray,
    subgoals: np.ndarray,
    policy: np.ndarray,
    tabled: bool,
    back_offsets: np.ndarray,
    predecessors: np.ndarray,
    allowed: np.ndarray,
    wanted: np.ndarray,
    state: np.uint32,
    rng: np.random.Generator,
    max_moves: int,
    trail: np.ndarray,
) -> int:
    n_actions = np.empty(len(wanted))
    for node in range(len(wanted)):
        n_actions[node] = offsets[node + 1] - offsets[node]
    for subgoal in subgoals:
        n_actions[subgoal] = offsets[subgoal + 1] - offsets[subgoal] + 1
    trail[0] = state
    wanted[state] = False
    n_wanted = 0
    for flag in wanted:
        n_wanted += flag
    n_moves, option = 0, -1
    while n_wanted > 0 and n_moves < max_moves:
        if option >= 0:
            following = np.uint32(policy[option if tabled else 0, state])
            if following == subgoals[option]:
                option = -1
        else:
            move = offsets[state] + np.uint32(rng.random() * n_actions[state])
            if move == offsets[state + 1]:
                drawn = int(rng.random() * len(subgoals))
                if allowed[subgoals[drawn]] and not tabled:
                    _search_back(back_offsets, predecessors, subgoals[drawn], state, policy[0])
                if allowed[subgoals[drawn]] and policy[drawn if tabled else 0, state] >= 0:
                    option = drawn
                continue
            following = successors[move]
            if not allowed[following]:
                continue
        state = following
        n_moves += 1
        if n_moves < len(trail):
            trail[n_moves] = state
        if wanted[state]:
            wanted[state] = False
            n_wanted -= 1
    return n_moves
