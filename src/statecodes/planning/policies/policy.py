"""`solve`: the optimal policy and values of a decision problem."""

from __future__ import annotations

import warnings
from collections.abc import Hashable, Iterable, Mapping
from functools import cached_property
from numbers import Real
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from statecodes.base import Arrays, Packed, Stored, nested, part
from statecodes.errors import InputError
from statecodes.notes import Note, kinds_of, with_kinds
from statecodes.planning.policies.choices import NONE
from statecodes.planning.policies.objectives import (
    Solution,
    arrival,
    most_reward,
    outcome_table,
    reach_goals,
)
from statecodes.planning.sources import goal_indices, space_from
from statecodes.spaces.outcomes import Outcomes
from statecodes.spaces.space import Space

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_NO_REWARD = Note("no_reward", "Every reward is 0, so no action is better than another.")


class Policy(Stored):
    """The best action in each state, and its value. `solve` makes one.

    Attributes
    ----------
    states : the states, in the order of every array here.
    values : each state's expected discounted return.
    objective : "reward" or "goals", whichever was solved for.
    goals : the goals that were given, or else those that the space marks.
    discount : the discount.
    notes : what was assumed, in sentences.
    cautions : where a goal cannot be reached or a value is unbounded, in sentences.
    """

    _format = ("policy", 1)

    def __init__(self, space: Space, goals: list[int] | None, discount: float) -> None:
        self._pose(space, goals or list(space.goals), discount)
        reward = None if goals else _net_reward(space, self._table)
        self.objective = "goals" if reward is None else "reward"
        self.notes = _assumptions(space, self._table, self.objective)
        if reward is None:
            self._solution = reach_goals(self._table, self._is_goal, discount)
            self.cautions = _goal_cautions(space, self._solution, self._is_goal)
        else:
            self._solution = most_reward(self._table, len(space), reward, discount)
            self.cautions = _reward_cautions(space, self._table, self._solution, reward)
        self.values = self._solution.values + 0.0  # which turns -0 into 0

    def _pose(self, space: Space, goals: list[int], discount: float) -> None:
        self._space, self._table = space, outcome_table(space)
        self._is_goal = np.zeros(len(space), dtype=bool)
        self._is_goal[goals] = True
        self.states, self.discount = space.states, discount
        self.goals = [space.states[goal] for goal in np.flatnonzero(self._is_goal)]

    def to_arrays(self) -> Packed:
        """Return what `save` stores, as plain arrays and JSON metadata."""
        of_space, space = self._space.to_arrays()
        arrays = nested("space", of_space) | {
            "values": self.values,
            "choices": self._solution.policy,
            "choice_values": self._solution.choice_values,
            "goals": np.flatnonzero(self._is_goal),
        }
        return arrays, {
            "space": space,
            "objective": self.objective,
            "discount": self.discount,
            "notes": [self.notes, kinds_of(self.notes)],
            "cautions": [self.cautions, kinds_of(self.cautions)],
        }

    @classmethod
    def from_arrays(cls, arrays: Arrays, metadata: Mapping[str, Any]) -> Self:
        """Return what `to_arrays` described."""
        self = cls.__new__(cls)  # The stored solution stands, whatever a later solver would find.
        space = Space.from_arrays(part("space", arrays), metadata["space"])
        self._pose(space, arrays["goals"].tolist(), metadata["discount"])
        self._solution = Solution(arrays["values"], arrays["choices"], arrays["choice_values"])
        self.objective, self.values = metadata["objective"], arrays["values"]
        self.notes = with_kinds(*metadata["notes"])
        self.cautions = with_kinds(*metadata["cautions"])
        return self

    def __repr__(self) -> str:
        return (
            f"<Policy for the {self.objective} of {self._space.name!r}: {len(self.states)} states>"
        )

    def __call__(self, state: Hashable) -> Any:
        """Return the best action, which in a space without named actions is the next state.

        It is None where no action is best: at a goal, where none can be reached, in a state
        without actions, and where the total reward is unbounded.
        """
        return self.actions[self._space.index(state)]

    def value(self, state: Hashable) -> float:
        """Return the expected discounted return. For goals, that is minus the discounted cost."""
        return float(self.values[self._space.index(state)])

    @cached_property
    def actions(self) -> list[Any]:
        """Each state's best action."""
        labels = [*(self._space.actions or self.states), None]
        chosen = np.append(self._table.action[self._table.choice_rows[:-1]], NONE)
        return [labels[action] for action in chosen[self._solution.policy].tolist()]

    @cached_property
    def action_values(self) -> np.ndarray:
        """Q as states × named actions, with NaN where a state lacks an action."""
        if not self._space.actions:
            raise InputError(f"{self._space.name} names no actions. Use the next state's value.")
        rows = self._table.choice_rows[:-1]
        values = np.full((len(self.states), len(self._space.actions)), np.nan)
        values[self._table.state[rows], self._table.action[rows]] = self._solution.choice_values
        return values

    @cached_property
    def next_indices(self) -> np.ndarray:
        """The index of the likeliest other state that each state's action leads to, or -1."""
        table = self._table
        taken = self._solution.policy[table.state] == table.choice
        rows = np.flatnonzero(taken & (table.state != table.next_state))
        rows = rows[np.lexsort((self.values[table.next_state[rows]], table.probability[rows]))]
        following = np.full(len(self.states), NONE)
        following[table.state[rows]] = table.next_state[rows]
        return following

    @property
    def chances(self) -> np.ndarray:
        """The chance that the policy ever reaches one of the `goals`, from each state."""
        return self._arrival[0]

    @property
    def costs(self) -> np.ndarray:
        """The expected undiscounted cost of the episodes that reach a goal. NaN if none does."""
        return self._arrival[1]

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the values, arrows, holes, start and goals, on `ax` or the current axes."""
        from statecodes.plots.policy import draw_policy
        from statecodes.plots.style import own_or_current

        ax = own_or_current(ax)
        draw_policy(ax, self._space, self)
        return ax

    @cached_property
    def _arrival(self) -> tuple[np.ndarray, np.ndarray]:
        return arrival(self._table, self._solution.policy, self._is_goal)


def solve(source: Any, goals: Iterable[Hashable] | None = None, discount: float = 0.99) -> Policy:
    """Return the optimal policy, for the source's rewards or for reaching any one of `goals`.

    Parameters
    ----------
    source : whatever `read_space` takes, such as a Gymnasium environment, or what it returns.
    goals : reach one of these states at the least cost, whatever the rewards. Left out, the rewards
        are maximised, and a source without rewards is solved for the goals that it marks.
    discount : above 0 and at most 1.

    Each of the policy's `cautions` is also given as a warning.

    Examples
    --------
    >>> P = {0: {"wait": [(1.0, 0, 1.0, False)], "leave": [(1.0, 1, 5.0, True)]}, 1: {}}
    >>> solve(P, discount=0.5)(0), solve(P, discount=0.9)(0)
    ('leave', 'wait')
    >>> round(solve(P, discount=0.9).value(0), 6)
    10.0
    """
    check_discount(discount)
    space = space_from(source)
    policy = Policy(space, None if goals is None else goal_indices(space, goals), float(discount))
    for caution in policy.cautions:
        warnings.warn(caution, stacklevel=2)
    return policy


def check_discount(discount: object) -> None:
    if isinstance(discount, bool) or not isinstance(discount, Real) or not 0 < float(discount) <= 1:
        raise InputError(f"The discount must be above 0 and at most 1, not {discount!r}.")


def _net_reward(space: Space, table: Outcomes) -> np.ndarray | None:
    """Return each outcome's reward less its cost, or None if the marked goals are to be reached."""
    if table.reward is not None and (table.reward.any() or not space.goals):
        return table.reward if table.cost is None else table.reward - table.cost
    if space.goals:
        return None
    if table.cost is not None and space.actions:
        return -table.cost
    raise InputError(
        f"{space.name} has no rewards and marks no goal. Give --goal STATE (in Python, goals=)."
    )


def _assumptions(space: Space, table: Outcomes, objective: str) -> list[Note]:
    notes = []
    if not space.actions and space.weights is not None:
        notes.append(
            Note(
                "free_moves",
                "The source names no actions, so each move is taken to be a free choice that "
                "always succeeds, however rare it is.",
            )
        )
    if objective == "goals" and table.reward is not None and table.reward.any():
        notes.append(
            Note("rewards_left_out", "The rewards are left out, because goals were given.")
        )
    if objective == "reward" and table.cost is not None:
        notes.append(Note("cost_as_reward", "Each move's cost counts as a negative reward."))
    return notes


def _goal_cautions(space: Space, solution: Solution, is_goal: np.ndarray) -> list[Note]:
    acting = solution.policy != NONE
    # A hole is plainly the end, and needs no caution.
    cautions = _about(
        space, ~acting & ~is_goal & ~space.terminal, "no_route", "No goal can be reached from {}."
    )
    cautions += _about(
        space,
        acting & np.isinf(solution.values),
        "unsure_goal",
        "No policy is sure to reach a goal from {}, so without a discount the cost is unbounded. "
        "There the policy makes the chance of a goal as high as it can be.",
    )
    if solution.too_far and space.actions:
        cautions.append(
            Note(
                "far_goal",
                f"The discount leaves nothing of the goal at {solution.too_far:,} far states, "
                "whose actions follow the shortest route and may not be the best. Use a discount "
                "nearer 1.",
            )
        )
    return cautions


def _reward_cautions(
    space: Space, table: Outcomes, solution: Solution, reward: np.ndarray
) -> list[Note]:
    values, advice = solution.values, " No action is best there. Use a discount below 1."
    entered = np.bincount(table.next_state[~table.terminated], minlength=len(space)) > 0
    unknown = entered & (np.bincount(table.state, minlength=len(space)) == 0)
    unknown[list(space.goals)] = False
    return [
        *([] if reward.any() else [_NO_REWARD]),
        *_about(
            space,
            values == np.inf,
            "endless_gain",
            "The value is unbounded at {}: a loop pays." + advice,
        ),
        *_about(
            space,
            values == -np.inf,
            "endless_loss",
            "The value is unbounded below, or has no limit, at {}: losses may never end." + advice,
        ),
        *_about(
            space,
            np.isnan(values),
            "undefined_value",
            "The value is undefined at {}: an endless gain risks an endless loss." + advice,
        ),
        *_about(
            space,
            unknown,
            "dead_end",
            "No action is known at {}, though no move there is marked as terminated. "
            "Episodes are taken to end there, with the value 0.",
        ),
    ]


def _about(space: Space, chosen: np.ndarray, kind: str, sentence: str) -> list[Note]:
    """Return the sentence about the chosen states, or nothing if there are none."""
    if not chosen.any():
        return []
    states = np.flatnonzero(chosen)
    names = ", ".join(repr(space.names[state]) for state in states[:3])
    names += ", ..." * (len(states) > 3)
    return [Note(kind, sentence.format(f"{len(states):,} of the {len(space):,} states ({names})"))]
