"""What each action may lead to: the transition table of a decision problem, as flat arrays."""

from __future__ import annotations

from dataclasses import dataclass, fields, replace
from functools import cached_property

import numpy as np


@dataclass(frozen=True, eq=False)
class Outcomes:
    """One row an outcome, sorted by state and then by action. Staying in place is an outcome too.

    `action` indexes `Space.actions`. In a space without named actions the agent picks its next
    state, and `action` is that state. A choice is one action in one state.
    """

    state: np.ndarray
    action: np.ndarray
    next_state: np.ndarray
    probability: np.ndarray  # sums to 1 over the rows of a choice
    terminated: np.ndarray
    reward: np.ndarray | None = None
    cost: np.ndarray | None = None

    def __len__(self) -> int:
        return len(self.state)

    @cached_property
    def choice_rows(self) -> np.ndarray:
        """Choice c has the rows from `choice_rows[c]` up to `choice_rows[c + 1]`."""
        first = np.ones(len(self), dtype=bool)
        first[1:] = (np.diff(self.state) != 0) | (np.diff(self.action) != 0)
        return np.append(np.flatnonzero(first), len(self))

    @cached_property
    def choice(self) -> np.ndarray:
        """The number of each row's choice."""
        return np.repeat(np.arange(len(self.choice_rows) - 1), np.diff(self.choice_rows))

    def find(self, rows: Outcomes) -> np.ndarray:
        """Return the row of this merged table into which each of `rows` was merged."""
        n_actions, n_results = self.action.max() + 1, 2 * self.next_state.max() + 2
        choices = (self.state * n_actions + self.action)[self.choice_rows[:-1]]
        choice = np.searchsorted(choices, rows.state * n_actions + rows.action)
        return np.searchsorted(
            self.choice * n_results + 2 * self.next_state + self.terminated,
            choice * n_results + 2 * rows.next_state + rows.terminated,
        )

    def arrays(self) -> dict[str, np.ndarray]:
        found = {field.name: getattr(self, field.name) for field in fields(self)}
        return {key: array for key, array in found.items() if array is not None}

    def select(self, rows: np.ndarray) -> Outcomes:
        """Return these rows, with the probabilities of each choice scaled to sum to 1."""
        part = Outcomes(**{key: array[rows] for key, array in self.arrays().items()})
        totals = np.bincount(part.choice, part.probability)
        return replace(part, probability=part.probability / totals[part.choice])


def merge_outcomes(rows: Outcomes) -> Outcomes:
    """Sort rows whose `probability` is any positive weight, merge repeats, and scale to sum to 1.

    Repeats get their weighted mean reward and cost, which leaves every expected return as it is.
    """
    if not len(rows):
        return rows
    choice = rows.state * (rows.action.max() + 1) + rows.action
    result = 2 * rows.next_state + rows.terminated
    order = np.lexsort((result, choice))
    first = np.append(True, (np.diff(choice[order]) != 0) | (np.diff(result[order]) != 0))
    starts, weight = np.flatnonzero(first), rows.probability[order]
    merged = {key: array[order[starts]] for key, array in rows.arrays().items()}
    merged["probability"] = np.add.reduceat(weight, starts)
    for key in merged.keys() & {"reward", "cost"}:
        # Measured from the first of the repeats, so that equal numbers keep their exact value.
        excess = getattr(rows, key)[order] - merged[key][np.cumsum(first) - 1]
        merged[key] += np.add.reduceat(weight * excess, starts) / merged["probability"]
    return Outcomes(**merged).select(np.arange(len(starts)))
