"""How much each state and move of a space is used."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from statecodes.checks import check_count
from statecodes.errors import InputError
from statecodes.spaces.building import build_space
from statecodes.spaces.space import Space

THIN = 4.0  # times the visits of a mean state, under which a group of states is thinly visited

_MOST_FACTORED = 3_000  # states; the factors of a larger tangled chain take too long
_SETTLING_STEPS = 50
_RAREST = 1e-30  # of the visits to the busiest state; no move may vanish


@dataclass(frozen=True, eq=False)
class Traffic:
    """The steps that are taken along each move, and in place at each state."""

    space: Space
    moves: np.ndarray
    stays: np.ndarray

    @classmethod
    def of(cls, space: Space) -> "Traffic":
        """Counts are traffic as they stand, and in a plain graph every move counts once.

        A Markov chain has the traffic of its long run. Where there are actions to choose from, no
        run is given, and every state is visited alike.
        """
        stays = np.zeros(len(space))
        if space.weights is None:
            return cls(space, np.ones(len(space.indices)), stays)
        if space.stays is not None:
            stays = np.where(space.terminal, 0, space.stays)
        if space.counted:
            return cls(space, space.weights.astype(float), stays)
        leaving = np.bincount(space.origins, space.weights, len(space))
        if len(space.actions) > 1:
            return cls(space, space.weights, stays)
        departures = _long_run_departures(space)
        visits = np.divide(departures, leaving, out=np.zeros(len(space)), where=leaving > 0)
        return cls(space, visits[space.origins] * space.weights, visits * stays)

    @cached_property
    def visits(self) -> np.ndarray:
        """The mean of the steps out of each state and into it."""
        ends = self.space.origins, self.space.indices
        return self.stays + sum(np.bincount(end, self.moves, len(self.space)) for end in ends) / 2

    @property
    def is_sample(self) -> bool:
        """Whether the traffic is a whole number of observed steps."""
        return self.space.counted and np.array_equal(self.moves, self.moves.round())

    def matrix(self) -> sparse.csr_array:
        """Return states x states, with the stays on the diagonal."""
        return sparse.csr_array(_on_moves(self.space, self.moves) + sparse.diags_array(self.stays))


def check_lag(space: Space, lag: int) -> None:
    """Refuse a lag that the space cannot give."""
    check_count("lag", lag)
    if lag == 1:
        return
    if space.steps is None:
        raise InputError(
            f"{space.name}: a lag needs a log of visits in their order, and this holds only moves. "
            "Give the log itself, or leave out the lag."
        )
    if (longest := int(np.bincount(_visits(space)[1]).max())) <= lag:
        raise InputError(
            f"{space.name}: the longest unbroken run has {longest:,} visits, so the lag must be "
            f"less than that, not {lag:,}."
        )


def at_lag(space: Space, lag: int) -> Space:
    """Return the space whose moves lead from each visit of a log to the one `lag` steps later."""
    if lag == 1:
        return space
    lagged = replace(space, facts={**space.facts, "lag": lag})
    return _of_steps(lagged, *logged_moves(lagged))


def as_logged(space: Space) -> Space:
    """Return the space of every move of a log at its lag, even those too rare to trust.

    The crossings between basins are rare moves, so rates that left them out would be too low.
    """
    is_altered = space.facts.get("dropped_moves") or "lag" in space.facts
    if space.steps is None or not space.counted or not is_altered:
        return space
    ended = None if "lag" in space.facts else space.steps.terminated[space.steps.known]
    return _of_steps(space, *logged_moves(space), ended)


def for_clustering(space: Space) -> Space:
    """Tie together the states of a log that would be apart only by the way it was counted.

    Dropping rare moves cuts off thinly visited states, so their steps are put back. At an even
    lag, a walk on a grid never changes its colour, so the moves one step shorter count too.
    """
    steps = space.steps
    if steps is not None and "lag" in space.facts:
        return _of_steps(space, *logged_moves(space, with_shorter=True))
    if steps is None or not space.facts.get("dropped_moves") or not space.counted:
        return space
    part = connected_components(space.adjacency(), directed=False)[1]
    visits = Traffic.of(space).visits
    is_stray = (np.bincount(part, visits) < THIN * visits.mean())[part]
    origin, target = logged_moves(space)
    is_tie = (is_stray[origin] | is_stray[target]) & (part[origin] != part[target])
    if not is_tie.any():
        return space
    kept = is_tie | (origin == target) | (space.find_moves(origin, target) >= 0)
    return _of_steps(space, origin[kept], target[kept], steps.terminated[steps.known][kept])


def logged_moves(space: Space, with_shorter: bool = False) -> tuple[np.ndarray, np.ndarray]:
    """Return where each move of a log began and where it led, at the space's lag, in order."""
    visits, run = _visits(space)
    lag = space.facts.get("lag", 1)
    first = np.flatnonzero(run[:-lag] == run[lag:])
    lags = [lag, lag - 1] if with_shorter and lag > 1 else [lag]
    return visits[first].repeat(len(lags)), visits[np.add.outer(first, lags).ravel()]


def _visits(space: Space) -> tuple[np.ndarray, np.ndarray]:
    """Return the visits of a log in their order, and the unbroken run that each belongs to."""
    assert space.steps is not None
    steps = space.steps
    run = np.cumsum(~steps.follows)
    last = np.flatnonzero(np.append(~steps.follows[1:], True) & steps.known)
    return np.insert(steps.before, last + 1, steps.after[last]), np.insert(run, last + 1, run[last])


def _of_steps(
    space: Space, origin: np.ndarray, target: np.ndarray, terminated: np.ndarray | None = None
) -> Space:
    kept = ("name", "positions", "cells", "shape", "frame", "rooms", "start", "goals", "steps")
    return build_space(
        space.states,
        origin,
        target,
        count=np.ones(len(origin)),
        terminated=terminated,
        min_count=1,
        notes=space.notes,
        facts=space.facts,
        **{name: getattr(space, name) for name in kept},
    )


def _on_moves(space: Space, values: np.ndarray) -> sparse.csr_array:
    structure = space.indices.astype(np.int32), space.indptr.astype(np.int32)
    return sparse.csr_array((values, *structure), shape=(len(space),) * 2)


def _long_run_departures(space: Space) -> np.ndarray:
    """Return how often each state is left, in a walk that keeps to its strongly connected part.

    Each such part has as many departures as states, so that a trap does not take them all.
    """
    part = connected_components(space.adjacency(), connection="strong")[1]
    chance = space.step_probabilities * (part[space.origins] == part[space.indices])
    chance /= np.maximum(np.bincount(space.origins, chance), 1e-300)[space.origins]
    arrivals = _on_moves(space, chance).T.tocsr()
    departures = np.ones(len(space))
    if len(space) <= _MOST_FACTORED:
        from scipy.sparse.linalg import splu

        # Inverse iteration: a solve is a walk of about 10¹² steps.
        factors = splu((sparse.eye_array(len(space)) * (1 + 1e-12) - arrivals).tocsc())
        departures = np.abs(factors.solve(factors.solve(departures)))
    else:
        departures = _solved_departures(arrivals, part)
    departures = np.maximum(departures, 1e-300)
    departures *= (np.bincount(part) / np.bincount(part, departures))[part]
    return np.maximum(departures, _RAREST * departures.max())


def _solved_departures(arrivals: sparse.csr_array, part: np.ndarray) -> np.ndarray:
    """Hold a busy state of each part fixed, and solve for the rest.

    A walk alone would not do, as it needs as long to settle as it stays in a basin.
    """
    from statecodes.paths.equations import solve_chain

    guess = np.ones(len(part))
    for _ in range(_SETTLING_STEPS):
        guess += (arrivals @ guess - guess) * (np.diff(arrivals.indptr) > 0) / 2
    busy_first = np.argsort(-guess, kind="stable")
    is_held = np.zeros(len(part), dtype=bool)
    is_held[busy_first[np.unique(part[busy_first], return_index=True)[1]]] = True
    weights = sparse.csr_array(sparse.diags_array(~is_held * (1 - 1e-15)) @ arrivals)
    return np.abs(solve_chain(weights, guess * is_held, guess, _RAREST, is_narrow=False)[0])
