"""From a log's columns to its readings, its state, and the coordinates of its map."""

from dataclasses import dataclass, replace

import numpy as np

from statecodes.control.history import timing
from statecodes.control.history.alignment import is_beside_effect, moved_up
from statecodes.control.history.columns import find_circles, find_held, find_periods, lift
from statecodes.control.history.coordinates import (
    all_directions,
    find_coordinates,
    logger_directions,
    needed,
)
from statecodes.control.history.lags import with_lags
from statecodes.control.history.memory import History
from statecodes.control.log import Log
from statecodes.control.regression import scatter, whitener

MAX_PLAIN = 12  # columns that are read as they are


@dataclass(frozen=True, eq=False)
class State:
    history: History
    log: Log  # of readings, with each action in the step in which it was chosen
    W: np.ndarray  # the coordinates are W (state - origin), and have unit covariance
    origin: np.ndarray
    n_moved: int  # directions that the action moves
    n_dropped: int  # directions dropped because the task ignores them
    was_beside_effect: bool


def find_state(log: Log, reduce: bool, rng: np.random.Generator) -> State:
    periods = find_periods(log)
    log = replace(log, before=lift(log.before, periods), after=lift(log.after, periods))
    history = _plain(log, periods)
    readings = log.projected(history.W, history.origin)
    if is_beside := is_beside_effect(readings, history):
        log, readings = moved_up(log), moved_up(readings)
    history = replace(history, delay=timing.find_delay(readings, history))

    wide = None
    if reduce and len(history.W) > MAX_PLAIN:
        wide = find_coordinates(for_planning(readings, history), rng, may_drop=False)
        history = _narrowed(history, readings, np.vstack([wide.W, logger_directions(readings)]))
        readings = log.projected(history.W, history.origin)
    history = with_lags(readings, history, rng)

    states = for_planning(readings, history)
    if not reduce:
        found = all_directions(states)
    elif wide is None:
        found = find_coordinates(states, rng)
    else:
        found = needed(states, replace(all_directions(states), n_moved=wide.n_moved), rng)
    counts = found.n_moved, found.n_dropped
    return State(history, readings, found.W, found.origin, *counts, is_beside)


def for_planning(log: Log, history: History) -> Log:
    """Return a log of states, each with the action that acts in it. Set points stay as they are."""
    before, after = log.before, np.where(history.is_held, log.before, log.after)
    if not len(history.hidden):
        return timing.delayed(replace(log, after=after), history.delay)
    parts = []
    for rows in np.array_split(np.arange(len(log)), len(log) // 20_000 + 1):
        window = history.logged(log, rows)
        later = window.then(log.levels[rows], after[rows])
        parts.append((history.state(window), history.state(later)))
    before, after = map(np.vstack, zip(*parts, strict=True))
    states = timing.delayed(replace(log, before=before, after=after), history.delay)
    return states.take(np.flatnonzero(states.ages >= history.lags))


def _plain(log: Log, periods: np.ndarray) -> History:
    """Return a history without a past, whose readings are the columns that vary, standardised."""
    origin, spread = log.before.mean(axis=0), log.before.std(axis=0)
    kept = np.flatnonzero(spread > 1e-12 * np.abs(origin))
    circles = find_circles(log.before[:, kept])
    origin[kept[circles]], spread[kept[circles]] = 0, 1
    W = np.eye(len(origin))[kept] / spread[kept, None]
    rest = log.levels.mean(axis=0)
    return History(periods, origin, W, circles, find_held(log)[kept], rest, np.zeros((0, 0)))


def _narrowed(history: History, log: Log, directions: np.ndarray) -> History:
    """Read only these directions. Set points and circles that count stay readings of their own."""
    counts = np.linalg.norm(directions, axis=0) > 0.1
    circles = history.circles[counts[history.circles].any(axis=1)]
    own = np.append(circles, np.flatnonzero(history.is_held & counts))
    mixed = np.where(history.is_held, 0, directions)
    mixed[:, own] = 0
    mixed = whitener(scatter(log.before @ mixed.T), 1e-2) @ mixed if mixed.any() else mixed[:0]
    W = np.vstack([np.eye(len(counts))[own], mixed]) @ history.W
    is_held = np.append(history.is_held[own], np.zeros(len(mixed), dtype=bool))
    return replace(history, W=W, is_held=is_held, circles=np.arange(circles.size).reshape(-1, 2))
