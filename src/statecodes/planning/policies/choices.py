"""A decision problem as a sparse matrix, and what follows from which outcomes are possible."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from heapq import heappop, heappush

import numpy as np
from scipy.sparse import csr_array, vstack

from statecodes.compiling import compiled
from statecodes.spaces.outcomes import Outcomes

NONE = -1  # in a policy, where a state has no choice


@dataclass(frozen=True, eq=False)
class Choices:
    """One row a choice, sorted by state. Its value is `reward + weights @ values`.

    A state without choices has the value 0. A policy holds a row for each state.
    """

    state: np.ndarray
    reward: np.ndarray
    weights: csr_array  # the chance of going on to each state, times any discount
    number: np.ndarray  # each row's choice in the table of outcomes

    @classmethod
    def of(cls, table: Outcomes, n_states: int, reward: np.ndarray, weight: np.ndarray) -> Choices:
        """Sum a reward and a weight for each outcome, both before its probability is applied."""
        state = table.state[table.choice_rows[:-1]]
        has_choice = np.bincount(state, minlength=n_states) > 0
        weight = table.probability * weight * has_choice[table.next_state]
        weights = csr_array(
            (weight, table.next_state.astype(np.int32), table.choice_rows.astype(np.int32)),
            shape=(len(state), n_states),
        )
        weights.eliminate_zeros()
        expected = np.bincount(table.choice, table.probability * reward, len(state))
        return cls(state, expected.astype(float), weights, np.arange(len(state)))

    @property
    def n_states(self) -> int:
        return self.weights.shape[1]

    @cached_property
    def first(self) -> np.ndarray:
        """State s has the rows from `first[s]` up to `first[s + 1]`."""
        return np.searchsorted(self.state, np.arange(self.n_states + 1))

    @cached_property
    def going_on(self) -> np.ndarray:
        return self.weights @ np.ones(self.n_states)

    @cached_property
    def ends(self) -> np.ndarray:
        """Whether a choice may end the episode. A discount is a chance that it does."""
        return self.going_on < 1 - 1e-12

    @cached_property
    def _leading_to(self) -> tuple[np.ndarray, np.ndarray]:
        columns = self.weights.tocsc()
        return columns.indptr, columns.indices

    @cached_property
    def width(self) -> int:
        """The most states that a search finds at one depth."""
        return _width(self.weights.indptr[self.first], self.weights.indices)

    @property
    def is_narrow(self) -> bool:
        """Whether the space is cut in two by as few states as a map is."""
        return self.width**2 <= 25 * self.n_states

    def upstream(self, sources: np.ndarray) -> np.ndarray:
        """Return the states that may lead to the first source, nearest first, then to the next."""
        return _upstream(*self._leading_to, self.state, sources)

    def select(self, rows: np.ndarray) -> Choices:
        if rows.dtype == bool and rows.all():
            return self
        return Choices(self.state[rows], self.reward[rows], self.weights[rows], self.number[rows])

    def with_stops(self, policy: np.ndarray) -> Choices:
        """Add a way to stop with no reward, under the number of each choice of `policy`."""
        rows = policy[policy != NONE]
        state = np.append(self.state[rows], self.state)
        return Choices(
            state,
            np.append(np.zeros(len(rows)), self.reward),
            vstack([csr_array((len(rows), self.n_states)), self.weights], format="csr"),
            np.append(self.number[rows], self.number),
        ).select(np.argsort(state, kind="stable"))

    def numbers(self, policy: np.ndarray) -> np.ndarray:
        """Turn a policy's rows into choices of the table of outcomes."""
        return np.append(self.number, NONE)[policy]

    def may_enter(self, states: np.ndarray) -> np.ndarray:
        return self.weights @ states.astype(float) > 0

    def approach(
        self, wanted: np.ndarray, lengths: np.ndarray | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return a policy that may come to a `wanted` choice, and its states from the nearest.

        The policy is NONE where nothing leads to one. Where moves are certain, it is the shortest.
        """
        lengths = np.ones(len(self.state)) if lengths is None else lengths
        distance, order = _distances(*self._leading_to, self.state, wanted, lengths)
        rank = np.full(self.n_states, self.n_states)
        rank[order] = np.arange(len(order))
        distance[rank == self.n_states] = 2 * distance[order].max(initial=0) + 1
        ahead = lengths + self.weights @ distance
        structure = self.weights.indptr, self.weights.indices
        return _nearest_progress(*structure, self.state, wanted, rank, ahead), order

    def staying(self, allowed: np.ndarray) -> np.ndarray:
        """Return the `allowed` choices after which an allowed choice is always left."""
        return self._pruned(allowed, allowed, 0)

    def sure(self, wanted: np.ndarray, allowed: np.ndarray) -> np.ndarray:
        """Return the `allowed` choices that keep it certain that a `wanted` one can be made."""
        reach = 16
        while True:
            allowed = self._pruned(allowed, wanted, reach)
            hopeful = np.zeros(self.n_states, dtype=bool)
            hopeful[self.select(allowed).upstream(self.state[wanted & allowed])] = True
            if hopeful[self.state[allowed]].all():
                return allowed
            allowed, reach = allowed & hopeful[self.state], min(2 * reach, 4096)

    def _pruned(self, allowed: np.ndarray, wanted: np.ndarray, reach: int) -> np.ndarray:
        ahead = self.first, self.weights.indptr, self.weights.indices
        return _pruned(*self._leading_to, *ahead, self.state, allowed.copy(), wanted, reach)

    def any_of(self, chosen: np.ndarray) -> np.ndarray:
        """Return the policy that takes one of the `chosen` rows wherever there is one."""
        policy = np.full(self.n_states, NONE)
        policy[self.state[chosen]] = np.flatnonzero(chosen)
        return policy


@compiled
def _distances(
    indptr: np.ndarray, rows: np.ndarray, state: np.ndarray, wanted: np.ndarray, lengths: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Dijkstra's search backwards, as if each choice had its luckiest outcome."""
    distance = np.full(len(indptr) - 1, np.inf)
    order, count = np.empty(len(distance), np.int64), 0
    frontier = [(0.0, 0)][:0]
    for row in range(len(state)):
        if wanted[row] and lengths[row] < distance[state[row]]:
            distance[state[row]] = lengths[row]
            heappush(frontier, (lengths[row], state[row]))
    while frontier:
        so_far, later = heappop(frontier)
        if so_far > distance[later]:
            continue
        order[count] = later
        count += 1
        for row in rows[indptr[later] : indptr[later + 1]]:
            if so_far + lengths[row] < distance[state[row]]:
                distance[state[row]] = so_far + lengths[row]
                heappush(frontier, (so_far + lengths[row], state[row]))
    return distance, order[:count]


@compiled
def _nearest_progress(
    indptr: np.ndarray,
    following: np.ndarray,
    state: np.ndarray,
    wanted: np.ndarray,
    rank: np.ndarray,
    ahead: np.ndarray,
) -> np.ndarray:
    policy = np.full(len(rank), NONE)
    for row, here in enumerate(state):
        progress = wanted[row]
        for other in following[indptr[row] : indptr[row + 1]]:
            progress |= rank[other] < rank[here]
        if progress and (policy[here] == NONE or ahead[row] < ahead[policy[here]]):
            policy[here] = row
    return policy


@compiled
def _pruned(
    indptr: np.ndarray,
    rows: np.ndarray,
    first: np.ndarray,
    entries: np.ndarray,
    following: np.ndarray,
    state: np.ndarray,
    allowed: np.ndarray,
    wanted: np.ndarray,
    reach: int,
) -> np.ndarray:
    """Forbid the choices that may lead to a lost state, which is one without a choice.

    A state that loses a choice is lost too if that shuts it in, among at most `reach` states and
    with no `wanted` choice. A search of the whole space would find such traps one at a time.
    """
    left = np.zeros(len(indptr) - 1, np.int64)
    for row, here in enumerate(state):
        left[here] += allowed[row]
    lost, suspects = [here for here in range(len(left)) if left[here] == 0], [0][:0]
    seen, trap, search = np.zeros(len(left), np.int64), np.empty(len(left), np.int64), 0
    while lost or suspects:
        if lost:
            later = lost.pop()
            for row in rows[indptr[later] : indptr[later + 1]]:
                if allowed[row]:
                    allowed[row] = False
                    left[state[row]] -= 1
                    if left[state[row]] == 0:
                        lost.append(state[row])
                    elif reach:
                        suspects.append(state[row])
            continue
        search += 1
        trap[0], size, done, is_open = suspects.pop(), 1, 0, False
        seen[trap[0]] = search
        while done < size and not is_open:
            for row in range(first[trap[done]], first[trap[done] + 1]):
                if allowed[row]:
                    is_open |= wanted[row]
                    for other in following[entries[row] : entries[row + 1]]:
                        if seen[other] != search:
                            seen[other], trap[size] = search, other
                            size += 1
            done += 1
            is_open |= size > reach
        for here in trap[: 0 if is_open else size]:
            if left[here]:
                allowed[first[here] : first[here + 1]], left[here] = False, 0
                lost.append(here)
    return allowed


@compiled
def _upstream(
    indptr: np.ndarray, rows: np.ndarray, state: np.ndarray, sources: np.ndarray
) -> np.ndarray:
    seen, order = np.zeros(len(indptr) - 1, np.bool_), np.empty(len(indptr) - 1, np.int64)
    size = done = 0
    for source in sources:
        if not seen[source]:
            seen[source], order[size] = True, source
            size += 1
        while done < size:
            for row in rows[indptr[order[done]] : indptr[order[done] + 1]]:
                if not seen[state[row]]:
                    seen[state[row]], order[size] = True, state[row]
                    size += 1
            done += 1
    return order[:size]


@compiled
def _width(indptr: np.ndarray, following: np.ndarray) -> int:
    seen, queue = np.zeros(len(indptr) - 1, np.bool_), np.empty(len(indptr) - 1, np.int64)
    size = done = width = 0
    for source in range(len(seen)):
        if not seen[source]:
            seen[source], queue[size] = True, source
            size += 1
        while done < size:
            level, done = queue[done:size], size
            width = max(width, len(level))
            for here in level:
                for other in following[indptr[here] : indptr[here + 1]]:
                    if not seen[other]:
                        seen[other], queue[size] = True, other
                        size += 1
    return width
