"""Where episodes end that no column names, and which endings are only time-outs or resets.

States come as a column of their numbers, and observations as a matrix, with NaN where unknown.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from statecodes.logs.order import Order
from statecodes.logs.roles import Roles, called, free_columns
from statecodes.tables.table import Table

if TYPE_CHECKING:
    from statecodes.logs.steps import Steps

STOPS = ("terminated", "truncated", "done")

_FEWEST_STEPS = 50


def flags(table: Table, roles: Roles, role: str) -> np.ndarray:
    return np.any([np.zeros(len(table), bool), *map(table.flags, roles.get(role, ()))], axis=0)


def find_ending_flags(table: Table, roles: Roles, order: Order) -> None:
    """A flag that is true only on the last or first rows of episodes marks them, by any name."""
    last = ~order.goes_on | np.any([flags(table, roles, role) for role in STOPS], 0)[order.rows]
    is_mixed = not roles.keys() & {"terminated", "done"}
    for name in filter(table.is_flag, free_columns(table, roles)):
        true = table.flags(name)[order.rows]
        role = "done" if last[true].all() else "first" if np.roll(last, 1)[true].all() else None
        if role and true.sum() > 1 and last.mean() < 0.5:
            roles[role] = [*roles.get(role, ()), name]
            if role == "done" and is_mixed:
                said = f"{name!r} is true only on the last rows of episodes, so it is taken to end"
                table.note("flag", f"{said} them. Name it with --terminated or --truncated.")


def _sizes(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """Return each change's squared size, where the usual changes have about 1 in each direction."""
    changes = np.nan_to_num((after - before) / np.nanstd(before, axis=0).clip(1e-300))
    usual = np.ones(len(changes), dtype=bool)
    for _ in range(4):
        covariance = changes[usual].T @ changes[usual] / usual.sum()
        # The floor keeps a rare change of a tenth of a column's spread from counting.
        precision = np.linalg.inv(covariance + 1e-3 * np.eye(len(covariance)))
        sizes = np.einsum("ij,ij->i", changes @ precision, changes)
        usual = sizes <= np.quantile(sizes, 0.9)
    return sizes


def jumps(X: np.ndarray) -> np.ndarray:
    """Mark the rows after which the observations change far more than they otherwise do.

    A column that mostly stands still, such as a switch or a set point, has no say.
    """
    X = X[:, np.mean(np.diff(X, axis=0) != 0, axis=0) > 0.1] if len(X) > _FEWEST_STEPS else X[:, :0]
    if not X.size:
        return np.zeros(len(X), dtype=bool)
    sizes = _sizes(X[:-1], X[1:])
    return np.append(sizes > 100 + 5 * np.median(sizes), False)


def _moves(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    return np.nan_to_num(before[:, 0] * 2**26 + after[:, 0], nan=-1)


def are_resets(before: np.ndarray, after: np.ndarray, is_discrete: bool, rows: np.ndarray) -> bool:
    """Whether the steps in `rows` are unlike the others, as leaps to a new start are."""
    if rows.sum() < 3 or rows.mean() > 0.4:
        return False
    if not is_discrete:
        sizes = _sizes(before, after)
        return bool(np.median(sizes[rows]) > 3 * np.quantile(sizes[~rows], 0.75) + 1)
    moves = _moves(before, after)
    return before[0, 0] in after[rows] and np.isin(moves[rows], moves[~rows]).mean() < 0.5


def true_endings(
    table: Table,
    roles: Roles,
    flags: dict[str, np.ndarray],
    steps: Steps,
    is_discrete: bool,
    is_log: bool,
) -> np.ndarray:
    """A flag such as `done` may mark time-outs too, and so may one that is misnamed."""
    ended = flags["terminated" if "terminated" in roles else "done"]
    if "terminated" not in roles or called(roles["terminated"], "done"):
        ended = ended & ~flags["truncated"]
    if not ended.any():
        return ended
    # A clock must have set the flag if many episodes end at one length, and none later.
    lengths = np.bincount(steps.episodes)
    longest = lengths == lengths.max()
    doubtful = ended & longest[steps.episodes] & is_log & (lengths.max() > 3)
    doubtful &= doubtful.sum() == longest.sum() >= max(5, len(lengths) / 10)
    why = "at exactly the longest length"
    if is_discrete:
        # A time-out falls on any move, and a true ending on every row of its move.
        doubtful &= np.isin(steps.after, steps.before[~ended])[:, 0]
        if not roles.keys() & {"terminated", "truncated"}:
            moves, why = _moves(steps.before, steps.after), f"{why} or on a move that ends no other"
            doubtful |= ended & steps.known & np.isin(moves, moves[~ended & steps.known])
    if doubtful.any():
        table.note(
            "time_outs",
            f"{doubtful.sum():,} episodes are flagged as ended {why}, so they are taken for "
            "time-outs. Flag only true endings as terminated.",
        )
    return ended & ~doubtful
