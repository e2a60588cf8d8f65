"""A log as steps: what was seen, what was done, and what came of it, episode by episode."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from statecodes.logs import endings
from statecodes.logs.order import Order, are_same, as_written, order_rows
from statecodes.logs.roles import Roles
from statecodes.notes import Note
from statecodes.tables.table import Table

# The kinds of note that are reasons to look at the log again.
WARNINGS = {"time_outs", "resets", "lost_rewards", "flag", "falling", "text_column", "odd_code"}


@dataclass(frozen=True, eq=False)
class Steps:
    """A step a row. Each episode's steps stand together, in the order in which they happened.

    `before` and `after` are indices of states, or matrices of observations. Then `actions` are
    indices into the space's actions, or a matrix of the numbers or labels that were logged.
    """

    before: np.ndarray
    after: np.ndarray  # equal to `before` where it is not `known`
    known: np.ndarray  # False for a terminated step whose outcome was not logged
    terminated: np.ndarray  # a true ending. An episode that stops without one has timed out.
    episodes: np.ndarray  # 0, 1, ..., never decreasing
    follows: np.ndarray  # whether the step starts where the one above ended, in its episode
    rows: np.ndarray  # the table's row that holds each step's action
    actions: np.ndarray | None = None
    rewards: np.ndarray | None = None
    costs: np.ndarray | None = None
    names: tuple[str, ...] = ()  # of the observations' columns
    notes: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.before)

    def arrays(self) -> dict[str, np.ndarray]:
        return {name: each for name, each in vars(self).items() if isinstance(each, np.ndarray)}

    def take(self, steps: np.ndarray) -> "Steps":
        """Return the steps of a mask or of increasing indices, with their episodes renumbered."""
        steps = np.flatnonzero(steps) if steps.dtype == bool else steps
        parts: dict[str, Any] = {name: each[steps] for name, each in self.arrays().items()}
        parts["follows"] &= np.diff(steps, prepend=-2) == 1
        parts["episodes"] = np.cumsum(np.diff(parts["episodes"], prepend=-1) > 0) - 1
        return replace(self, **parts)

    def trajectories(self) -> list[np.ndarray]:
        """Return the visits of each unbroken stretch of steps, in order. A gap ends a stretch."""
        starts = np.flatnonzero(~self.follows)
        return [
            np.concatenate([self.before[start:end], self.after[end - 1 : end - 1 + known]])
            for start, end in zip(starts, [*starts[1:], len(self)], strict=False)
            for known in [int(self.known[end - 1])]
        ]


def is_warning(note: str) -> bool:
    return isinstance(note, Note) and note.kind in WARNINGS


def read_steps(
    table: Table,
    roles: Roles,
    now: np.ndarray,
    later: np.ndarray | None,
    is_discrete: bool,
    is_log: bool = True,
) -> Steps:
    """Pair each row's state `now` with its own `later` one, or else with that of the next row.

    Both are matrices, with NaN where unknown; a state is its number. The rows of a table that is
    no log, such as a list of edges, keep their order. The table gets notes on what was assumed.
    """
    order = order_rows(table, roles, now, later, is_discrete) if is_log else as_written(table, {})
    log = _Rows(table, roles, order, now, later, is_discrete)
    if later is None:
        log.move_to_departures()
    if is_log and (later is not None or log.stops.any()):
        log.find_resets(is_paired=later is not None)
    if later is None:
        log.link_visits()
    else:
        log.goes_on &= ~log.stops & (log.joined | ("episode" in roles))
        log.linked = log.goes_on & log.joined
    return log.steps(is_log)


class _Rows:
    """A log's rows in order, on their way to being steps."""

    def __init__(
        self,
        table: Table,
        roles: Roles,
        order: Order,
        now: np.ndarray,
        later: np.ndarray | None,
        is_discrete: bool,
    ) -> None:
        self.table, self.roles, self.is_discrete = table, roles, is_discrete
        self.rows, self.linked = order.rows, order.linked
        self.goes_on = order.goes_on & ~_next(endings.flags(table, roles, "first")[self.rows])
        self.before = now[self.rows]
        self.after = _next(self.before) if later is None else later[self.rows]
        self.known = np.isfinite(self.after).all(axis=1)
        self.joined = are_same(self.after, _next(self.before), is_discrete)
        self.flags = {k: endings.flags(table, roles, k)[self.rows] for k in endings.STOPS}
        amounts = [role for role in ("reward", "cost") if role in roles]
        self.amounts = {role: table.vectors(roles[role][0])[self.rows, 0] for role in amounts}
        self.is_final = np.zeros(len(table), dtype=bool)  # holds an episode's last state, no step
        self.idle = self.is_final.copy()  # has no action
        for name in roles.get("action", ()):
            # "-" and "none" are actions, unless they mark the ends of episodes or gaps in numbers.
            blank, marked = (table.absent(name, words)[self.rows] for words in (True, False))
            last = ~self.goes_on
            at_ends = np.array_equal(marked, last) or np.array_equal(_next(marked), last)
            is_gap = marked.mean() < 0.1 and table.kind(name) == "number"
            self.idle |= marked if at_ends or is_gap else blank

    @property
    def stops(self) -> np.ndarray:
        return np.any(list(self.flags.values()), axis=0)

    def move_to_departures(self) -> None:
        """What is empty in each episode's first row belongs to the step into its row."""
        last, first = ~self.goes_on, np.roll(~self.goes_on, 1)
        leads_in = self.idle[first].all() and not self.idle[last].all()
        moved = ["action"] if leads_in else []
        for role, blank in [(role, np.isnan(each)) for role, each in self.amounts.items()]:
            if not blank[last].all() and (leads_in or np.array_equal(blank, first)):
                self.amounts[role], moved = _next(self.amounts[role]), [*moved, role]
        if leads_in:
            self.flags = {role: _next(each & ~self.idle) for role, each in self.flags.items()}
            self.rows, self.idle = _next(self.rows), _next(self.idle)
        if moved:
            said = f"Took each row's {' and '.join(moved)} as that of the step into its state."
            self.table.note("arrivals", said)
        parts_episodes = "episode" not in self.roles and self.idle[last].all()
        self.is_final = self.idle & (last | parts_episodes)

    def find_resets(self, is_paired: bool) -> None:
        """An environment that resets itself logs that as a step, or as the last step's outcome."""
        ends = self.stops if self.stops.any() else ~self.goes_on
        if not ends[:-1].any() or self.joined[ends].mean() <= 0.6:
            return
        following = np.append(False, (ends & self.joined)[:-1]) & ~self.idle
        earns = np.nan_to_num(self.amounts.get("reward", np.zeros(len(ends)))) != 0
        are_resets = partial(endings.are_resets, self.before, self.after, self.is_discrete)
        # A reset earns nothing, which proves it where nearly every true step earns something.
        is_proven = is_paired and following.sum() > 4 and earns[~following].mean() > 0.9
        if not earns[following].any() and (is_proven or are_resets(following)):
            self.is_final |= following
            said = f"Left out {following.sum():,} rows after an episode's end, which log its reset."
            self.table.note("resets", said)
        elif is_paired and are_resets(ends & self.joined):
            self.known &= ~ends
            said = f"The last steps of {ends.sum():,} episodes lead to the state after a reset"
            self.table.note("resets", f"{said}, so where they truly led is unknown.")

    def link_visits(self) -> None:
        """A flag may stand on the last step, above the final state, or beside that state."""
        early = self.stops & self.goes_on
        if "episode" in self.roles and early.any() and not _next(self.goes_on)[early].any():
            self.is_final |= np.roll(early, 1)
        self.goes_on &= ~self.is_final & (~self.stops | _next(self.is_final))
        if not self.is_discrete and "episode" not in self.roles:
            leaps = endings.jumps(self.before) & self.goes_on & self.linked
            self.goes_on &= ~leaps
            if leaps.any():
                said = f"No episodes are given, so {leaps.sum():,} jumps of the observations are"
                self.table.note("jumps", f"{said} taken for the starts of new ones.")
        self.linked = self.linked & self.goes_on
        self.known &= self.linked
        arrives = self.is_final if "action" in self.roles else ~self.goes_on
        for role, flag in self.flags.items():
            self.flags[role] = (flag & ~arrives) | (_next(flag & arrives) & self.linked)

    def steps(self, is_log: bool) -> Steps:
        table, known, is_step = self.table, self.known, ~self.is_final
        rewards = self.amounts.get("reward", np.zeros(len(table)))
        gaps = ~np.isfinite(self.before).all(axis=1)
        if not self.is_discrete:
            gaps |= (self.idle | np.isnan(rewards)) & is_step & known
        elif (lacking := self.idle & is_step & known & ~gaps).any():
            cause = "the action is missing. --unweighted reads only the moves."
            raise table.fault(self.rows[lacking].min(), self.roles["action"][0], cause)
        if (gaps | self.idle).mean() > 0.6 and len(gaps) > 5 and not self.is_discrete:
            names = [x for k in ("observation", "action", "reward") for x in self.roles.get(k, ())]
            worst = max(names, key=lambda name: table.absent(name).sum())
            table.require(worst, table.absent(worst))
        if gaps.any():
            places = table.place(*np.sort(table.lines[self.rows[gaps]]))
            said = f"Left out the steps that need a value which {gaps.sum():,} of the rows lack"
            table.note("missing_values", f"{said}: {places}.")

        episodes = np.cumsum(~self.goes_on) - ~self.goes_on
        after = np.where(known[:, None], self.after, self.before)
        steps = Steps(
            self.before, after, known, is_step, episodes, np.roll(self.linked, 1), self.rows
        )
        flags = {role: each[is_step] for role, each in self.flags.items()}
        ended = np.zeros(len(table), dtype=bool)
        ended[is_step] = endings.true_endings(
            table, self.roles, flags, steps.take(is_step), self.is_discrete, is_log
        )
        kept = (known | (ended & ~np.isnan(rewards))) & is_step & ~gaps & ~self.idle
        unused = ~kept & ~gaps & (self.is_discrete | self.is_final)
        if lost := np.count_nonzero(np.nan_to_num(rewards[unused])):
            table.note(
                "lost_rewards",
                f"Left out the rewards of {lost:,} rows from which no step leads. If they count, "
                "move them to the steps that earned them, or flag those rows as terminated.",
            )
        amounts: dict[str, Any] = {f"{role}s": each for role, each in self.amounts.items()}
        return replace(steps, terminated=ended, **amounts).take(kept)


def _next(values: np.ndarray) -> np.ndarray:
    return np.roll(values, -1, axis=0)
