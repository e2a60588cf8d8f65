"""A log as checked arrays: a step a row, with each episode's steps together and in order."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from statecodes.control.actions import Actions, encode_actions
from statecodes.errors import InputError
from statecodes.logs.steps import Steps, is_warning, read_steps
from statecodes.notes import Note
from statecodes.tables.grid import column_grid
from statecodes.tables.table import Table

MIN_STEPS = 50
MAX_COLUMNS = 1_000
MAX_REWARD = 1e18  # whose square single precision still holds
N_FOLDS = 4
N_BLOCKS = 40

_ROLES = {name: name[:-1] for name in ("observations", "actions", "rewards", "episodes")}
_ROLES["next_observations"] = "next"


@dataclass(frozen=True, eq=False)
class Log:
    before: np.ndarray  # steps × columns
    after: np.ndarray  # equal to `before` where it is not `known`
    known: np.ndarray  # False for a terminal step whose outcome was not logged
    levels: np.ndarray  # of the actions
    codes: np.ndarray
    rewards: np.ndarray
    terminated: np.ndarray
    episodes: np.ndarray  # 0, 1, ..., never decreasing
    follows: np.ndarray  # whether the step starts where the row above ended

    def __len__(self) -> int:
        return len(self.before)

    @cached_property
    def folds(self) -> np.ndarray:
        return self.episodes % min(N_FOLDS, self.episodes[-1] + 1)

    @cached_property
    def held_out(self) -> np.ndarray:
        """Every fourth episode."""
        return self.folds == 1

    @cached_property
    def events(self) -> np.ndarray:
        """The terminal steps, and those that depart from a nearly constant reward."""
        unusual = self.rewards != np.median(self.rewards)
        return self.terminated | (unusual & (unusual.mean() < 0.2))

    @cached_property
    def ages(self) -> np.ndarray:
        """How many steps lead up to each one without a break."""
        rows = np.arange(len(self))
        return rows - np.maximum.accumulate(np.where(self.follows, 0, rows))

    @cached_property
    def remaining(self) -> np.ndarray:
        """How many steps there are from each one to the next break, itself included."""
        stretches = np.cumsum(self.ages == 0) - 1
        return np.bincount(stretches)[stretches] - self.ages

    def with_history(self, before: int, after: int = 1, most: int = 20_000) -> np.ndarray:
        """Return up to `most` rows with that many steps behind them, and known steps ahead."""
        rows = np.flatnonzero((self.ages >= before) & (self.remaining >= after))
        rows = rows[self.known[rows + after - 1]]
        return np.sort(np.random.default_rng(0).permutation(rows)[:most])

    def projected(self, W: np.ndarray, origin: np.ndarray | float = 0.0) -> Log:
        """Return the log in the coordinates W (x - origin)."""
        shift = W @ np.broadcast_to(origin, W.shape[1])
        return replace(self, before=self.before @ W.T - shift, after=self.after @ W.T - shift)

    def take(self, rows: np.ndarray) -> Log:
        """Return the steps with the increasing indices `rows`."""
        parts = {name: getattr(self, name)[rows] for name in self.__dataclass_fields__}
        parts["follows"] = parts["follows"] & (np.diff(rows, prepend=-2) == 1)
        parts["episodes"] = np.unique(parts["episodes"], return_inverse=True)[1]
        return Log(**parts)

    def thinned(self, most: int, run: int = 10) -> Log:
        """Return about `most` steps, in short runs from all over the log."""
        if len(self) <= most:
            return self
        lots = np.random.default_rng(0).random(len(self) // run + 1)
        return self.take(np.flatnonzero(lots[np.arange(len(self)) // run] < most / len(self)))


@dataclass(frozen=True)
class CheckedLog:
    """A log, with its actions and what was assumed in reading it."""

    log: Log
    actions: Actions
    choice_codes: np.ndarray
    n_episodes: int  # before long ones were cut
    notes: list[str]
    warnings: list[str]


def as_matrix(
    name: str, values: Any, columns: list[str] | None = None, allows_gaps: bool = False
) -> np.ndarray:
    """Return finite numbers with a step to a row. A flat array is one column."""
    try:
        matrix = np.asarray(values, dtype=float)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must hold only numbers ({error}).") from None
    if matrix.ndim not in (1, 2) or not matrix.size:
        raise InputError(f"{name} must have a step to a row, but has shape {matrix.shape}.")
    matrix = matrix.reshape(len(matrix), -1)
    if (wrong := np.isinf(matrix) if allows_gaps else ~np.isfinite(matrix)).any():
        row, column = np.argwhere(wrong)[0]
        place = f", column {columns[column]!r}" if columns else f", column {column}"
        raise InputError(
            f"{name} has a missing or infinite value in row {row}{place * (matrix.shape[1] > 1)} "
            "(counted from 0). Fill it in, or leave the row out."
        )
    return matrix


def array_steps(
    observations: Any,
    actions: ArrayLike,
    rewards: ArrayLike | None = None,
    next_observations: Any = None,
    episodes: ArrayLike | None = None,
    terminated: ArrayLike | None = None,
    truncated: ArrayLike | None = None,
) -> Steps:
    """Read the arguments of `Controller.fit` as the table that they would make."""
    given = {name: each for name, each in locals().items() if each is not None}
    columns: dict[str, np.ndarray] = {}
    roles = {}
    for name, values in given.items():
        array, role = np.asarray(values), _ROLES.get(name, name)
        if array.ndim not in (1, 2) or not array.size:
            raise InputError(f"{name} must have a step to a row, but has shape {array.shape}.")
        if len(array) != len(observations):
            rows = f"{len(array):,} rows, and observations has {len(observations):,}"
            raise InputError(f"{name} has {rows}.")
        if role in ("observation", "next"):
            parts = {name: as_matrix(name, array, allows_gaps=True)}
        elif array.size == len(array) or role in ("action", "episode"):
            split = array.reshape(len(array), -1).T
            parts = {f"{name}[{k}]" if len(split) > 1 else name: x for k, x in enumerate(split)}
        else:
            raise InputError(f"{name} must be one column, but has shape {array.shape}.")
        columns, roles[role] = columns | parts, list(parts)
    now, later = columns["observations"], columns.get("next_observations")
    if later is not None and later.shape != now.shape:
        raise InputError(
            f"next_observations has shape {later.shape}, and observations {now.shape}."
        )
    table = Table(column_grid("The log", "arrays", list(columns), list(columns.values())))
    steps = read_steps(table, roles, now, later, is_discrete=False)
    taken = np.asarray(actions)[steps.rows]
    taken = np.array(taken.tolist()) if taken.dtype.hasobject else taken
    taken = taken.astype(str) if taken.dtype.hasobject else taken
    return replace(steps, actions=taken, notes=tuple(table.notes))


def check_log(steps: Steps) -> CheckedLog:
    """Refuse a log from which nothing can be learnt, and encode its actions."""
    X, known = steps.before, steps.known
    if X.shape[1] > MAX_COLUMNS:
        raise InputError(f"The log has {X.shape[1]:,} columns, and the limit is {MAX_COLUMNS:,}.")
    if known.sum() < MIN_STEPS:
        raise InputError(
            f"The log has {known.sum()} steps whose next observation is known. At least "
            f"{MIN_STEPS} are needed, and a useful controller takes thousands."
        )
    if not np.ptp(X, axis=0).any() or (steps.after == X).all():
        raise InputError(
            "The observations never change within an episode, so nothing can be learnt."
        )
    notes, rewards = [note for note in steps.notes if not is_warning(note)], steps.rewards
    if rewards is None:
        said = "No reward is given, so the task is to reach a terminated step soon."
        notes, rewards = [*notes, Note("no_reward", said)], steps.terminated.astype(float)
    if abs(largest := rewards[np.abs(rewards).argmax()]) > MAX_REWARD:
        raise InputError(
            f"A reward is {largest:.3g}, and the limit is {MAX_REWARD:.0e} either way. If the "
            "plant ran away there, or that is a code for 'missing', leave those episodes out."
        )
    coded = encode_actions(np.asarray(steps.actions))
    ends = steps.terminated, _blocks(steps.episodes), steps.follows
    log = Log(X, steps.after, known, coded.levels, coded.codes, rewards, *ends)
    warnings = [*filter(is_warning, steps.notes)]
    notes, n_episodes = notes + coded.notes, int(steps.episodes[-1] + 1)
    return CheckedLog(log, coded.actions, coded.choice_codes, n_episodes, notes, warnings)


def _blocks(episodes: np.ndarray) -> np.ndarray:
    """Cut long episodes into equal blocks, so that even one run has parts to hold out."""
    lengths = np.bincount(episodes)
    counts = np.maximum(lengths // max(len(episodes) // N_BLOCKS, MIN_STEPS // 4), 1)
    places = np.arange(len(episodes)) - (np.cumsum(lengths) - lengths)[episodes]
    return (np.cumsum(counts) - counts)[episodes] + places * counts[episodes] // lengths[episodes]
