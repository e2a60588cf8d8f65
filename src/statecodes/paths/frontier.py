"""Exact sums over the simple paths of one graph, by frontier dynamic programming.

The edges are decided one at a time. Two sets of decisions have the same futures if they look
alike on the frontier, the states that have both decided and undecided edges, so their weights
can be added. This is Knuth's Simpath with the path's two ends left open: a state becomes an end
when it leaves the frontier with one edge. The cost is exponential only in the frontier's width.

A *pattern* is that look, packed in 64 bits: five for each slot of the frontier, and above them
the number of path ends fixed so far. Sorted patterns are therefore grouped by that number.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from statecodes.compiling import compiled
from statecodes.numbering import numbered

MAX_WIDTH = 12

_UNUSED, _INSIDE = 0, 1  # a slot's state has no edge yet, or two
_ANCHORED = 2  # it ends a fragment whose other end is an end of the path
_MATE = 3  # _MATE + k: it ends a fragment whose other end is in slot k
_HEAD = 16  # added where the fragment arrives, if direction matters
_ENDS_SHIFT = 5 * MAX_WIDTH
_ONE_END, _TWO_ENDS = 1 << _ENDS_SHIFT, 2 << _ENDS_SHIFT
_COMPLETE = _TWO_ENDS  # both ends fixed and nothing left on the frontier
_REJECTED = -1

STEP_WORK = 1_000  # a step's fixed cost, in transitions
_CARRIED_ENTRIES = 2**22


class Edge(NamedTuple):
    """Decide on the edge between two slots, which may be open in one direction only."""

    slot: int
    other: int
    states: tuple[int, int]
    forward: float | None  # ln of the move's weight, or None if there is no such move
    backward: float | None


class Exit(NamedTuple):
    """A state has no undecided edges left, and gives up its slot."""

    slot: int
    state: int


@compiled
def _code(pattern: int, slot: int) -> int:
    return (pattern >> 5 * slot) & 31


@compiled
def _with_code(pattern: int, slot: int, code: int) -> int:
    return pattern & ~(31 << 5 * slot) | code << 5 * slot


@compiled
def _complete(pattern: int) -> int:
    """The two ends are joined, which is a path only if no other fragment is left."""
    for slot in range(MAX_WIDTH):
        if _code(pattern, slot) > _INSIDE:
            return _REJECTED
    return _COMPLETE


@compiled
def _take_edge(patterns: np.ndarray, tail: int, head: int, head_mark: int) -> np.ndarray:
    """Return each pattern with the move from slot `tail` to slot `head` added to the path."""
    results = np.empty_like(patterns)
    for number, pattern in enumerate(patterns):
        results[number] = _REJECTED
        before, after = _code(pattern, tail), _code(pattern, head)
        if pattern == _COMPLETE or before == _INSIDE or after == _INSIDE:
            continue
        if (before and before & _HEAD != head_mark) or after & _HEAD:
            continue
        # Where the joined fragment begins and ends. A negative slot is an end of the path.
        first = (before & 15) - _MATE if before else tail
        last = (after & 15) - _MATE if after else head
        if first == head:
            continue  # a cycle
        pattern = _with_code(_with_code(pattern, tail, _INSIDE), head, _INSIDE)
        if first >= 0:
            pattern = _with_code(pattern, first, _MATE + last)
        if last >= 0:
            pattern = _with_code(pattern, last, _MATE + first + head_mark)
        results[number] = _complete(pattern) if first < 0 and last < 0 else pattern
    return results


@compiled
def _vacate(patterns: np.ndarray, slot: int, head_mark: int) -> np.ndarray:
    """Return each pattern after the state in `slot` has left, as a path end if it has one edge."""
    results = np.empty_like(patterns)
    for number, pattern in enumerate(patterns):
        code = _code(pattern, slot)
        pattern = _with_code(pattern, slot, _UNUSED)
        if code <= _INSIDE:
            results[number] = pattern
        elif pattern >= _TWO_ENDS:
            results[number] = _REJECTED
        elif code & 15 == _ANCHORED:
            results[number] = _complete(pattern)
        else:
            anchor = _ANCHORED + head_mark - (code & _HEAD)
            results[number] = _with_code(pattern, (code & 15) - _MATE, anchor) + _ONE_END
            for other in range(MAX_WIDTH):
                if head_mark and _code(pattern, other) == anchor:
                    results[number] = _REJECTED  # two first states, or two last
    return results


@compiled(nogil=True)
def _add_along(
    totals: np.ndarray, to: np.ndarray, values: np.ndarray, origin: np.ndarray, factor: np.ndarray
) -> None:
    """In logarithms, totals[to[t], :] += values[origin[t], :] * factor[t] for every t."""
    for t in range(len(to)):
        for column in range(totals.shape[1]):
            term, total = values[origin[t], column] + factor[t], totals[to[t], column]
            larger, smaller = max(term, total), min(term, total)
            if smaller > larger - 40:
                larger += np.log1p(np.exp(smaller - larger))
            totals[to[t], column] = larger


class _Links(NamedTuple):
    """Weighted transitions from the patterns before a step to those after it."""

    before: np.ndarray
    after: np.ndarray
    log_factor: np.ndarray

    def spread(self, values: np.ndarray, size: int, backwards: bool = False) -> np.ndarray:
        origin, to = (self.after, self.before) if backwards else (self.before, self.after)
        totals = np.full((size, values.shape[1]), -np.inf)
        _add_along(totals, to, values, origin, self.log_factor)
        return totals


class _Ends(NamedTuple):
    """The ways for a state to be a path's end, each beside a pattern that has one end."""

    pattern: np.ndarray
    log_weight: np.ndarray  # of all that lies on the far side: before an opening, after a closing
    is_last: np.ndarray

    def of_role(self, is_last: bool, directed: bool) -> tuple[np.ndarray, np.ndarray]:
        chosen = self.is_last == is_last if directed else slice(None)
        return self.pattern[chosen], self.log_weight[chosen]


@dataclass
class _Layer:
    """One step, as the patterns with one fixed end see it."""

    sizes: tuple[int, int]  # how many there are before and after
    links: _Links
    state: int = -1  # the one that leaves, if any
    openings: _Ends | None = None  # it is the end that is fixed first
    closings: _Ends | None = None


class TooMuchWork(Exception):
    """The exact method would pass its budget."""


class PathDiagram:
    """All simple paths of a graph, as layers of patterns."""

    def __init__(
        self, steps: list[Edge | Exit], log_steps: np.ndarray, directed: bool, max_work: float
    ) -> None:
        self._log_steps, self._directed = log_steps, directed
        self._layers: list[_Layer] = []
        self.work = 0  # the transitions made

        patterns = np.zeros(1, dtype=np.int64)
        bounds = np.array([0, 1, 1, 1])  # where the patterns with 0, 1 and 2 ends begin
        unopened = np.zeros((1, 1))  # the weight that leads to each pattern without ends
        closed_links = []
        for done, step in enumerate(steps):
            origin, results, factor = self._transitions(patterns, step)
            previous = patterns
            self.work += len(origin) + STEP_WORK
            if self.work + STEP_WORK * (len(steps) - done) > max_work:
                raise TooMuchWork
            patterns, target = numbered(results)
            earlier, bounds = bounds, np.searchsorted(patterns, np.arange(4) << _ENDS_SHIFT)
            ends_before = (origin >= earlier[1]).view(np.int8) + (origin >= earlier[2])
            ends_after = results >> _ENDS_SHIFT
            before = (origin - earlier[ends_before]).astype(np.int32)
            after = (target - bounds[ends_after]).astype(np.int32)
            kind = ends_before + ends_after
            none, opening, one, closing, two = (
                _Links(before[chosen], after[chosen], factor[chosen])
                for chosen in (np.flatnonzero(kind == k) for k in range(5))
            )
            layer = _Layer((earlier[2] - earlier[1], bounds[2] - bounds[1]), one)
            if isinstance(step, Exit):
                is_last = (previous[origin] >> 5 * step.slot) & _HEAD > 0
                log_weight = unopened[opening.before, 0]
                layer.state = step.state
                layer.openings = _Ends(opening.after, log_weight, is_last[kind == 1])
                layer.closings = _Ends(closing.before, closing.log_factor, is_last[kind == 3])
            unopened = none.spread(unopened, bounds[1])
            closed_links.append((closing.after, two, earlier[3] - earlier[2]))
            self._layers.append(layer)

        # Backwards, the weight of all the ways to complete each pattern that has both ends.
        completions = np.zeros((bounds[3] - bounds[2], 1))
        for layer in reversed(self._layers):
            closed, two, size = closed_links.pop()
            if layer.closings:
                layer.closings.log_weight[:] += completions[closed, 0]
            completions = two.spread(completions, size, backwards=True)

    @property
    def row_work(self) -> int:
        """The transitions that one row of the table passes through."""
        return sum(len(layer.links.before) for layer in self._layers)

    def _transitions(
        self, patterns: np.ndarray, step: Edge | Exit
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return each transition's origin, result and log factor.

        An edge takes half the log factor of each of its states, whichever way it is walked, and
        the weight of the move. `lines` makes up the difference at the path's two ends.
        """
        head_mark = _HEAD if self._directed else 0
        if isinstance(step, Exit):
            results = _vacate(patterns, step.slot, head_mark)
            kept = np.flatnonzero(results != _REJECTED)
            return kept, results[kept], np.zeros(len(kept))
        choices, factors = [patterns], [0.0]
        halves = self._log_steps[list(step.states)].mean()
        if step.forward is not None:
            choices.append(_take_edge(patterns, step.slot, step.other, head_mark))
            factors.append(halves + step.forward)
        if step.backward is not None and self._directed:
            choices.append(_take_edge(patterns, step.other, step.slot, head_mark))
            factors.append(halves + step.backward)
        results = np.concatenate(choices)
        kept = np.flatnonzero(results != _REJECTED)
        return kept % len(patterns), results[kept], np.take(factors, kept // len(patterns))

    def lines(self, states: np.ndarray, reverse: bool) -> np.ndarray:
        """Return these rows of ln W, or with `reverse` of its transpose."""
        lines = np.full((len(states), len(self._log_steps)), -np.inf)
        batch = max(1, _CARRIED_ENTRIES // max(1, *(layer.sizes[1] for layer in self._layers)))
        for first in range(0, len(states), batch):
            for backwards in (False, True):
                part = slice(first, first + batch)
                self._sweep(states[part], lines[part], reverse, backwards)
        lines += (self._log_steps[states, None] - self._log_steps) / (-2 if reverse else 2)
        lines[np.arange(len(states)), states] = 0
        return lines

    def _sweep(self, states: np.ndarray, lines: np.ndarray, reverse: bool, backwards: bool) -> None:
        """Fill in the paths between `states` and the states that the sweep meets after them.

        Each pattern with one end carries a vector: its weight for each choice of that end.
        """
        row_of = {state: row for row, state in enumerate(states.tolist())}
        rows: list[int] = []
        carried = np.empty((0, 0))
        for layer in reversed(self._layers) if backwards else self._layers:
            size = layer.sizes[0 if backwards else 1]
            near, far = layer.openings, layer.closings
            if backwards:
                near, far = far, near
            if rows and far:
                pattern, log_weight = far.of_role(not reverse, self._directed)
                arrivals = _Links(pattern, np.zeros_like(pattern), log_weight)
                lines[rows, layer.state] = arrivals.spread(carried, 1)[0]
            if rows:
                carried = layer.links.spread(carried, size, backwards)
            if near and layer.state in row_of:
                pattern, log_weight = near.of_role(reverse, self._directed)
                departures = _Links(np.zeros_like(pattern), pattern, log_weight)
                column = departures.spread(np.zeros((1, 1)), size)
                carried = np.hstack([carried, column]) if rows else column
                rows.append(row_of[layer.state])
