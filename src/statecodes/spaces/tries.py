"""The counts behind a table of outcomes, kept in folds so that some can judge the others."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from statecodes.spaces.outcomes import Outcomes

N_FOLDS = 5

_FEWEST_BLOCKS = 20  # in a log of few episodes, which are then cut into stretches
_MOST_COUNTED = 1e15


@dataclass(frozen=True, eq=False)
class Tries:
    """One row for steps that were alike. An episode's steps share their fold."""

    outcome: np.ndarray  # the row in the table of outcomes
    fold: np.ndarray
    count: np.ndarray
    first: np.ndarray  # whether they began their episodes
    reward: np.ndarray | None = None  # above the outcome's mean; None if that is always 0
    cost: np.ndarray | None = None  # likewise

    def arrays(self) -> dict[str, np.ndarray]:
        return {key: array for key, array in vars(self).items() if array is not None}

    def select(self, rows: np.ndarray) -> Tries:
        return Tries(**{key: array[rows] for key, array in self.arrays().items()})

    def renumbered(self, outcome: np.ndarray) -> Tries:
        """Give each outcome a new number, or -1 to leave it out."""
        return replace(self, outcome=outcome[self.outcome]).select(outcome[self.outcome] >= 0)


def count_tries(table: Outcomes, rows: Outcomes, episode: np.ndarray | None) -> Tries | None:
    """`table` was merged from `rows`, whose `probability` is a count. None unless counts are whole.

    Rows without an `episode` are taken to go on in one for as long as each starts where the last
    ended. Rows that were counted more than once have lost their episodes, and are dealt at random.
    """
    count, rng = rows.probability, np.random.default_rng(0)
    if not len(rows) or (count != count.round()).any() or count.max() > _MOST_COUNTED:
        return None
    outcome = table.find(rows)
    excess = {}
    for key in rows.arrays().keys() & {"reward", "cost"}:
        if (above := getattr(rows, key) - getattr(table, key)[outcome]).any():
            excess[key] = above
    if (count > 1).any():
        dealt = rng.multinomial(count.astype(np.int64), np.full(N_FOLDS, 1 / N_FOLDS))
        row, fold = np.nonzero(dealt)
        excess = {key: above[row] for key, above in excess.items()}
        return Tries(outcome[row], fold, dealt[row, fold], np.zeros(len(row), bool), **excess)

    if episode is None:
        breaks = rows.terminated[:-1] | (rows.next_state[:-1] != rows.state[1:])
    else:
        breaks = np.diff(episode) != 0
    first, step = np.append(True, breaks), np.arange(len(rows))
    since = step - np.maximum.accumulate(step * first)
    longest = len(rows) if first.sum() >= _FEWEST_BLOCKS else len(rows) // (5 * _FEWEST_BLOCKS) + 1
    block = np.cumsum(since % longest == 0) - 1
    fold = rng.permutation(block[-1] + 1)[block] % N_FOLDS
    if excess:
        return Tries(outcome, fold, count.astype(np.int64), first, **excess)
    keys, count = np.unique((outcome * N_FOLDS + fold) * 2 + first, return_counts=True)
    return Tries(keys // (2 * N_FOLDS), keys // 2 % N_FOLDS, count, keys % 2 == 1)
