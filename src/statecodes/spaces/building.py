"""Build a `Space` from rows of transitions, which is what every reader ends with."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from statecodes.checks import check_count
from statecodes.errors import InputError
from statecodes.notes import Note
from statecodes.numbering import numbered
from statecodes.spaces.noise import believed_steps, trusted_moves
from statecodes.spaces.outcomes import Outcomes, merge_outcomes
from statecodes.spaces.space import Space, check_moves, check_size, state_name
from statecodes.spaces.tries import Tries, count_tries

ONLY_ACTION = "go on"  # of a Markov chain with rewards, which leaves nothing to choose

_SUM_TOLERANCE = 1e-6
_MOST_ROUNDING = 0.03
_LARGEST = 1e100  # sums and squares of such numbers stay finite


@dataclass(frozen=True)
class _Rows:
    origin: np.ndarray
    target: np.ndarray
    weight: np.ndarray | None
    cost: np.ndarray | None
    action: np.ndarray | None
    reward: np.ndarray | None
    terminated: np.ndarray | None
    episode: np.ndarray | None = None

    def select(self, rows: np.ndarray) -> "_Rows":
        if rows.dtype == bool and rows.all():
            return self
        return replace(self, **{k: v[rows] for k, v in vars(self).items() if v is not None})

    def keys(self, n_states: int) -> np.ndarray:
        return self.origin * n_states + self.target


def build_space(
    states: Sequence[Any],
    origin: ArrayLike,
    target: ArrayLike,
    *,
    count: ArrayLike | None = None,
    probability: ArrayLike | None = None,
    cost: ArrayLike | None = None,
    action: ArrayLike | None = None,
    actions: Sequence[Any] = (),
    reward: ArrayLike | None = None,
    terminated: ArrayLike | None = None,
    episode: ArrayLike | None = None,
    two_way: bool = False,
    min_count: int | None = None,
    unweighted: bool = False,
    place: Callable[[int], str] | None = None,
    name: str = "the graph",
    notes: Sequence[str] = (),
    **details: Any,
) -> Space:
    """Return the space in which row i leads from `states[origin[i]]` to `states[target[i]]`.

    Rows may repeat, and may stay in place.

    Parameters
    ----------
    count : how often each row was seen, or any other strength. A log gives ones, with its rows in
        the order in which they happened. Rows of 0 are left out.
    probability : each row's chance, summing to 1 for each state and action. `count` goes first.
    cost : at least 0. Repeats of a counted row have their mean cost, and other repeats the least.
    action, actions : each row's index into the list of the actions' labels.
    reward, terminated : as in Gymnasium.
    episode : of each row of a log.
    two_way : whether every move can also be made backwards.
    min_count : drop the moves that were counted less often. None chooses from the data.
    unweighted : make all moves alike in weight and cost, and drop none unless `min_count` asks.
    place : names a row in an error, such as "log.csv, line 7".
    details : other fields of `Space`, such as `cells`, `start`, `goals` and `facts`.

    Examples
    --------
    >>> build_space("abc", [0, 0, 0, 1], [0, 1, 2, 0], count=[9, 3, 1, 2]).step_probabilities
    array([0.75, 0.25, 1.  ])
    """
    check_size(len(states), name)
    place = place or (lambda row: f"{name}, row {row} (from 0)")
    said, facts, counted = list(notes), dict(details.pop("facts", {})), count is not None
    kind, weight = ("count", count) if counted else ("probability", probability)
    rows = _Rows(
        _indices(origin, len(states), "state", place),
        _indices(target, len(states), "next state", place),
        _numbers(weight, kind, place, 0, _LARGEST if counted else 1 + _SUM_TOLERANCE),
        None if unweighted else _numbers(cost, "cost", place, 0, _LARGEST),
        None if action is None else _indices(action, len(actions), "action", place),
        _numbers(reward, "reward", place, -_LARGEST, _LARGEST),
        None if terminated is None else np.asarray(terminated, dtype=bool),
        None if episode is None else np.asarray(episode),
    )
    if rows.weight is not None:
        if not counted and not unweighted:
            said += _check_sums(rows, states, actions, place)
        rows = rows.select(rows.weight > 0)
    if min_count is not None:
        check_count("min_count", min_count)
        if min_count > 1 and not counted:
            raise InputError(f"{name}: has no counts, so a least count cannot be applied.")
    believed = None
    if counted and min_count != 1 and not (unweighted and min_count is None):
        trusted, dropped = _trusted_rows(rows, len(states), min_count, two_way, facts)
        said += dropped
        if dropped and min_count is None and rows.action is not None:
            believed, note = _believed_rows(rows, trusted)
            said += note
        rows = rows.select(trusted)

    if rows.action is None and rows.reward is not None and weight is not None and not counted:
        rows, actions = replace(rows, action=np.zeros_like(rows.origin)), [ONLY_ACTION]
    outcomes, tries = _outcomes(believed or rows, len(states), two_way, counted)
    if rows.action is not None and not counted:
        assert outcomes is not None
        rows = _mean_over_actions(outcomes, len(states))
    if unweighted:
        rows = replace(rows, weight=None)
    moves = _moves(rows.select(rows.origin != rows.target), len(states), counted, two_way)
    check_moves(len(moves.origin), name)
    weights = moves.weight if len(moves.origin) else None
    if weights is not None and not counted and np.allclose(weights, weights[:1], 1e-12, 0):
        weights = None
    stays, is_stay = None, rows.origin == rows.target
    if weights is not None and rows.weight is not None and is_stay.any():
        # A two-way space counts each move in both directions, and so each stay twice.
        stays = np.bincount(rows.origin[is_stay], rows.weight[is_stay], len(states)) * (1 + two_way)
    backward = np.sort(moves.target * len(states) + moves.origin)
    return Space(
        states=list(states),
        indptr=np.append(0, np.cumsum(np.bincount(moves.origin, minlength=len(states)))),
        indices=moves.target,
        directed=not np.array_equal(backward, moves.keys(len(states))),
        name=name,
        weights=weights,
        counted=counted and weights is not None,
        stays=stays,
        costs=None if moves.cost is None or (moves.cost == 1).all() else moves.cost,
        ending=moves.terminated if np.any(moves.terminated) else None,  # type: ignore[arg-type]
        outcomes=outcomes,
        tries=tries,
        actions=tuple(actions) if rows.action is not None else (),
        notes=tuple(said),
        facts=facts,
        **details,
    )


def _indices(given: ArrayLike, size: int, what: str, place: Callable[[int], str]) -> np.ndarray:
    indices = np.asarray(given, dtype=np.int64)
    if len(bad := np.flatnonzero((indices < 0) | (indices >= size))):
        raise InputError(f"{place(int(bad[0]))}: the {what} is unknown.")
    return indices


def _numbers(
    given: ArrayLike | None, what: str, place: Callable[[int], str], low: float, high: float
) -> np.ndarray | None:
    if given is None:
        return None
    numbers = np.asarray(given, dtype=float)
    if len(bad := np.flatnonzero(~((numbers >= low) & (numbers <= high)))):
        value = numbers[bad[0]]
        if np.isnan(value):
            fault = f"the {what} is missing, or not a number"
        elif what == "probability":
            fault = f"{value:g} is not a probability"
        else:
            fault = f"the {what} {value:g} is {'negative' if value < low == 0 else 'too large'}"
        raise InputError(f"{place(int(bad[0]))}: {fault}.")
    return numbers


def _check_sums(
    rows: _Rows, states: Sequence[Any], actions: Sequence[Any], place: Callable[[int], str]
) -> list[str]:
    """Refuse probabilities that miss 1 by more than their rounding explains. Return any note."""
    assert rows.weight is not None
    choice = rows.origin
    if rows.action is not None:
        choice = np.unique(choice * len(actions) + rows.action, return_inverse=True)[1]
    total = np.bincount(choice, rows.weight)[choice]
    gap = np.where(total > 0, np.abs(total - 1), 0)
    if not (gap > _SUM_TOLERANCE).any():
        return []
    exact = (d for d in range(2, 7) if np.allclose(rows.weight, rows.weight.round(d), 0, 1e-9))
    rounding = np.bincount(choice, rows.weight > 0)[choice] * 0.499 * 10.0 ** -next(exact, 7)
    if len(bad := np.flatnonzero(gap > np.clip(rounding, _SUM_TOLERANCE, _MOST_ROUNDING))):
        row = int(bad[0])
        whose = f"state {state_name(states[rows.origin[row]])!r}"
        if rows.action is not None:
            whose = f"action {state_name(actions[rows.action[row]])!r} in {whose}"
        raise InputError(
            f"{place(row)}: the probabilities of {whose} sum to {total[row]:.7g}, not 1."
        )
    said = f"Rounded probabilities missed 1 by up to {gap.max():.2g}, and were scaled to sum to 1."
    return [Note("rounded", said)]


def _trusted_rows(
    rows: _Rows, n_states: int, min_count: int | None, two_way: bool, facts: dict[str, Any]
) -> tuple[np.ndarray, list[str]]:
    """Return which rows' moves are trusted and a note on the rest, and add to `facts`."""
    keys = rows.keys(n_states)
    if two_way and min_count is not None:
        keys = np.minimum(keys, rows.target * n_states + rows.origin)
    keys, row_moves = numbered(keys)
    origin, target = np.divmod(keys, n_states)
    count = np.bincount(row_moves, rows.weight, len(keys))
    if min_count is None:
        keep = trusted_moves(n_states, origin, target, count, row_moves)
    else:
        keep = (count >= min_count) | (origin == target)
    if keep.all():
        return keep[row_moves], []
    moving = origin != target
    dropped, share = int((~keep).sum()), count[~keep].sum() / count.sum()
    alone = len(
        np.setdiff1d(
            [origin[moving], target[moving]], [origin[keep & moving], target[keep & moving]]
        )
    )
    facts.update(dropped_moves=dropped, dropped_share=float(share), states_cut_off=alone)
    why = f"counted fewer than {min_count} times"
    if min_count is None:
        why = f"too rare to trust, each counted at most {count[~keep].max():g} times"
    note = f"Dropped {dropped:,} of {moving.sum():,} moves ({share:.2%} of all counts) as {why}."
    if alone:
        note += f" That leaves {alone:,} of the states without any move."
    if min_count is None:
        note += " --min-count N sets the least count, and 1 keeps every move."
    return keep[row_moves], [Note("dropped_moves", note)]


def _believed_rows(rows: _Rows, trusted: np.ndarray) -> tuple[_Rows, list[str]]:
    """Return the rows that count as the outcomes of actions, and a note on the doubtful ones."""
    mended, keep, n_mended = believed_steps(_as_outcomes(rows), trusted)
    rows = replace(rows, origin=mended.state, target=mended.next_state).select(keep)
    notes: list[str] = []
    if n_mended:
        said = f"For policies, {n_mended:,} misrecorded states were mended from the steps around."
        notes.append(Note("mended_states", said))
    if n_kept := int((keep & ~trusted).sum()) - 2 * n_mended:
        said = f"Policies still count {n_kept:,} rows of the dropped moves, as rare outcomes."
        notes.append(Note("rare_outcomes", said))
    return rows, notes


def _outcomes(
    rows: _Rows, n_states: int, two_way: bool, counted: bool
) -> tuple[Outcomes | None, Tries | None]:
    if rows.action is None and rows.reward is None:
        return None, None
    if rows.action is None and two_way:
        lacking = ~np.isin(rows.target * n_states + rows.origin, rows.keys(n_states))
        rows, counted = _with_ways_back(rows, lacking), False
    each = _as_outcomes(rows)
    table = merge_outcomes(each)
    return table, count_tries(table, each, rows.episode) if counted else None


def _as_outcomes(rows: _Rows) -> Outcomes:
    return Outcomes(
        rows.origin,
        rows.target if rows.action is None else rows.action,
        rows.target,
        np.ones(len(rows.origin)) if rows.weight is None else rows.weight,
        np.zeros(len(rows.origin), bool) if rows.terminated is None else rows.terminated,
        rows.reward,
        rows.cost,
    )


def _mean_over_actions(outcomes: Outcomes, n_states: int) -> _Rows:
    """Return the rows of an agent that picks among each state's actions at random."""
    n_actions = np.bincount(outcomes.state[outcomes.choice_rows[:-1]], minlength=n_states)
    weight = outcomes.probability / n_actions[outcomes.state]
    ends = outcomes.state, outcomes.next_state
    return _Rows(*ends, weight, outcomes.cost, outcomes.action, None, outcomes.terminated)


def _with_ways_back(rows: _Rows, chosen: np.ndarray) -> _Rows:
    """Append the reverse of the chosen rows. No reverse ends an episode."""
    both = rows.select(np.append(np.arange(len(chosen)), np.flatnonzero(chosen)))
    both.origin[len(chosen) :], both.target[len(chosen) :] = (
        rows.target[chosen],
        rows.origin[chosen],
    )
    if both.terminated is not None:
        both.terminated[len(chosen) :] = False
    return both


def _moves(rows: _Rows, n_states: int, counted: bool, two_way: bool) -> _Rows:
    """Return one row a move, in order. A move ends the episode if all its rows do."""
    keys = rows.keys(n_states)
    moves = replace(rows, action=None, reward=None, episode=None)
    if (np.diff(keys) <= 0).any():
        order = np.argsort(keys, kind="stable")
        rows = moves.select(order)
        starts = np.flatnonzero(np.diff(keys[order], prepend=-1))
        moves = rows.select(starts)
        if rows.weight is not None:
            moves = replace(moves, weight=np.add.reduceat(rows.weight, starts))
        if rows.cost is not None:
            cost = np.minimum.reduceat(rows.cost, starts)
            if counted and rows.weight is not None:
                excess = rows.cost - np.repeat(cost, np.diff(starts, append=len(keys)))
                cost += np.add.reduceat(rows.weight * excess, starts) / moves.weight
            moves = replace(moves, cost=cost)
        if rows.terminated is not None:
            moves = replace(moves, terminated=np.logical_and.reduceat(rows.terminated, starts))
    if not two_way or not len(keys):
        return moves
    # A way back that is listed keeps its own cost, and the two ways share their weights.
    keys, backward = moves.keys(n_states), moves.target * n_states + moves.origin
    back = np.searchsorted(keys, backward).clip(max=len(keys) - 1)
    listed = keys[back] == backward
    if moves.weight is not None:
        moves = replace(moves, weight=moves.weight + np.where(listed, moves.weight[back], 0))
    moves = _with_ways_back(moves, ~listed)
    return moves.select(np.argsort(moves.keys(n_states), kind="stable"))
