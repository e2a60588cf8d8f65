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
from statecodes.notes import kinds_of, with_kinds
from statecodes.planning.policies import cautions, logged
from statecodes.planning.policies.choices import NONE, Choices
from statecodes.planning.policies.objectives import (
    Solution,
    most_reward,
    outcome_table,
    reach_goals,
)
from statecodes.planning.sources import goal_indices, space_from
from statecodes.spaces.outcomes import Outcomes
from statecodes.spaces.space import Space

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_REWARD_DISCOUNT = 0.99


class Policy(Stored):
    """The best action in each state, and its value. `solve` makes one.

    Attributes
    ----------
    states
        The states, in the order of every array here.
    values
        Each state's expected discounted return. For goals, it is the expected cost of the episodes
        that arrive, and infinite if none does.
    objective
        "reward" or "goals", whichever was solved for.
    goals
        The goals that were given, or else those that the space marks.
    discount
        The discount that was used.
    estimate
        None, unless the source is a log. Then a dictionary with the start's `value`, its 90%
        `interval`, the `logger`'s value, the `gain_interval`, and `gain_shown`. For goals,
        `goal_chance` holds the same for the chance of arriving.
    notes
        What was assumed, in sentences.
    cautions
        Where a goal cannot be reached or a value is unbounded, in sentences.

    Examples
    --------
    >>> import networkx as nx
    >>> policy = solve(nx.path_graph("abc"), goals=["c"])
    >>> policy("a"), policy.value("a")
    ('b', 2.0)
    """

    _format = ("policy", 2)

    def __init__(self, space: Space, goals: list[int] | None, discount: float | None) -> None:
        table = outcome_table(space)
        reward = None if goals else _net_reward(space, table)
        is_hasty = discount is None and reward is not None and bool(space.goals)
        if discount is None:
            discount = 1.0 if reward is None else _REWARD_DISCOUNT
        self._pose(space, table, goals or list(space.goals), float(discount))
        self.objective = "goals" if reward is None else "reward"
        self.notes = cautions.assumptions(space, table, self.objective)
        self.estimate: dict[str, Any] | None = None
        if reward is None:
            self._solve_for_goals()
        else:
            self._solve_for_reward(reward)
        self.values = self._solution.values + 0.0  # which turns -0 into 0
        self.cautions += cautions.log_cautions(space, table)
        if is_hasty:
            self.notes += cautions.haste(space, self.chances)
        if "time_limit" in space.facts:
            self._mind_the_time_limit(reward)

    def _solve_for_goals(self) -> None:
        space, is_goal = self._space, self._is_goal
        if space.tries is None:
            self._solution = reach_goals(self._table, is_goal, self.discount)
        else:
            self._solution, self.estimate = logged.for_goals(space, is_goal, self.discount)
        self.cautions = cautions.goal_cautions(space, self._solution, is_goal, self.discount == 1)

    def _solve_for_reward(self, reward: np.ndarray) -> None:
        space, table, unfinished = self._space, self._table, logged.unfinished(self._space)
        if space.tries is None:
            self._solution = most_reward(table, len(space), reward, self.discount)
        else:
            self._solution, self.estimate = logged.for_reward(space, reward, self.discount)
        self.cautions = cautions.reward_cautions(space, table, self._solution, reward, unfinished)

    def _mind_the_time_limit(self, reward: np.ndarray | None) -> None:
        space, table, policy = self._space, self._table, self._solution.policy
        if self.goals:
            arrives = self._is_goal[table.next_state]
            chain = Choices.of(table, len(space), arrives, ~arrives & ~table.terminated)
            what = "its chance of a goal"
            self.cautions += cautions.time_limit_cautions(space, policy, self.chances, what, chain)
        if reward is not None:
            chain = Choices.of(table, len(space), reward, self.discount * ~table.terminated)
            what = "its value"
            self.cautions += cautions.time_limit_cautions(space, policy, self.values, what, chain)

    def _pose(self, space: Space, table: Outcomes, goals: list[int], discount: float) -> None:
        self._space, self._table = space, table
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
        if self.goals:
            arrays |= {"chances": self.chances, "costs": self.costs}
        return arrays, {
            "estimate": self.estimate,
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
        self._pose(space, outcome_table(space), arrays["goals"].tolist(), metadata["discount"])
        self._solution = Solution(arrays["values"], arrays["choices"], arrays["choice_values"])
        self.objective, self.values = metadata["objective"], arrays["values"]
        if "chances" in arrays:  # Version 1 has neither these nor an estimate.
            self._arrival = arrays["chances"], arrays["costs"]
        self.estimate = metadata.get("estimate")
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
        """Return the expected discounted return. For goals, return the expected cost."""
        return float(self.values[self._space.index(state)])

    @cached_property
    def actions(self) -> list[Any]:
        """Each state's best action."""
        labels = [*(self._space.actions or self.states), None]
        chosen = np.append(self._table.action[self._table.choice_rows[:-1]], NONE)
        return [labels[action] for action in chosen[self._solution.policy].tolist()]

    @cached_property
    def action_values(self) -> np.ndarray:
        """The value of each action and then the policy, as states × named actions, or NaN."""
        return self._by_action(self._solution.choice_values, np.nan)

    @cached_property
    def action_counts(self) -> np.ndarray | None:
        """How often a log tried each action, as states × named actions. None without a log."""
        return None if self._space.tries is None else self._by_action(self._choice_counts, 0)

    @cached_property
    def counts(self) -> np.ndarray | None:
        """How often a log tried each state's best action. None without a log."""
        if self._space.tries is None:
            return None
        return np.append(self._choice_counts, 0)[self._solution.policy]

    @cached_property
    def _choice_counts(self) -> np.ndarray:
        tries = self._space.tries
        assert tries is not None
        return np.bincount(self._table.choice[tries.outcome], tries.count).astype(np.int64)

    def _by_action(self, of_choices: np.ndarray, lacking: float) -> np.ndarray:
        if not self._space.actions:
            raise InputError(f"{self._space.name} names no actions. Use the next state's value.")
        rows = self._table.choice_rows[:-1]
        values = np.full((len(self.states), len(self._space.actions)), lacking)
        values[self._table.state[rows], self._table.action[rows]] = of_choices
        return values

    @cached_property
    def next_indices(self) -> np.ndarray:
        """The index of the likeliest other state that each state's action leads to, or -1."""
        table = self._table
        taken = self._solution.policy[table.state] == table.choice
        rows = np.flatnonzero(taken & (table.state != table.next_state))
        merit = self.values if self.objective == "reward" else -np.abs(self.values)
        rows = rows[np.lexsort((merit[table.next_state[rows]], table.probability[rows]))]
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
        found = self._solution
        if found.chances is None:
            table = self._table
            taken = table.select(found.policy[table.state] == table.choice)
            found = reach_goals(taken if found.chain is None else found.chain, self._is_goal, 1)
        assert found.chances is not None
        return found.chances, np.where(np.isfinite(found.values), found.values + 0.0, np.nan)


def solve(
    source: Any, goals: Iterable[Hashable] | None = None, discount: float | None = None
) -> Policy:
    """Return the optimal policy, for the source's rewards or for reaching any one of `goals`.

    From a log, the policy leaves the logger's favourite action only where the counts support that,
    and is valued on episodes that had no part in the choice: see its `estimate`.
    Each of the policy's `cautions` is also given as a warning.

    Parameters
    ----------
    source
        Whatever `read_space` takes, such as a Gymnasium environment, or what it returns.
    goals
        Reach one of these states as surely as possible, and then at the least cost. Left out, the
        rewards are maximised, and a source without any is solved for the goals that it marks.
    discount
        Above 0 and at most 1. Left out, it is 0.99 for rewards and 1 for goals, where a lower one
        applies to each unit of cost, and trades safety for speed.

    Examples
    --------
    >>> P = {0: {"wait": [(1.0, 0, 1.0, False)], "leave": [(1.0, 1, 5.0, True)]}, 1: {}}
    >>> solve(P, discount=0.5)(0), solve(P, discount=0.9)(0)
    ('leave', 'wait')
    >>> round(solve(P, discount=0.9).value(0), 6)
    10.0

    References
    ----------
    Laroche, Trichelair and Tachet des Combes (2019), "Safe policy improvement with baseline
    bootstrapping", also keep to the logger where counts are low.
    """
    if discount is not None:
        check_discount(discount)
    space = space_from(source)
    policy = Policy(space, None if goals is None else goal_indices(space, goals), discount)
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
