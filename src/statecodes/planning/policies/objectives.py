"""The two things that a policy can be asked for: the most reward, or a goal at the least cost."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from statecodes.planning.policies.choices import NONE, Choices
from statecodes.planning.policies.iteration import SMALLEST, looping_states, optimise, paying_loops
from statecodes.spaces.outcomes import Outcomes
from statecodes.spaces.space import Space

_SAME_CHANCE = 1e-11  # relative differences that may be rounding


class Solution(NamedTuple):
    """Each state's value and choice in the table of outcomes, and each choice's value."""

    values: np.ndarray
    policy: np.ndarray
    choice_values: np.ndarray
    chances: np.ndarray | None = None  # of reaching a goal, where that was the objective
    too_far: int = 0  # states at which the discount leaves nothing of the goal
    chain: Outcomes | None = None  # from a log: the outcomes on which the values rest


def outcome_table(space: Space) -> Outcomes:
    """Return the space's outcomes. Without any, each move is a choice that always succeeds."""
    if space.outcomes is not None:
        return space.outcomes
    ending = np.zeros(len(space.indices), dtype=bool) if space.ending is None else space.ending
    certain = np.ones(len(space.indices))
    return Outcomes(space.origins, space.indices, space.indices, certain, ending, None, space.costs)


def outcome_costs(table: Outcomes) -> np.ndarray:
    return np.ones(len(table)) if table.cost is None else table.cost


def most_reward(table: Outcomes, n_states: int, reward: np.ndarray, discount: float) -> Solution:
    """Maximise the expected discounted sum of `reward`, which has an entry for each outcome."""
    choices = Choices.of(table, n_states, reward, discount * ~table.terminated)
    if discount == 1:
        values, policy = best_of(choices)
    else:
        # Values spread from the best rewards, or else from the endings, so sweeps start there.
        plain = Choices.of(table, n_states, reward, ~table.terminated)
        wanted = choices.reward > 0 if (choices.reward > 0).any() else plain.ends
        policy, order = plain.approach(wanted)
        rest = np.flatnonzero((policy == NONE) & (np.diff(choices.first) > 0))
        policy[rest] = choices.first[rest]
        for_ever = np.full(n_states, -np.inf)
        np.maximum.at(for_ever, choices.state, choices.reward / (1 - choices.going_on))
        start = np.where(policy == NONE, 0.0, for_ever[choices.state].min(initial=0))
        values, policy = optimise(choices, policy, np.append(order, rest), start)
    with np.errstate(invalid="ignore"):
        return Solution(values, policy, choices.reward + choices.weights @ values)


def best_of(choices: Choices) -> tuple[np.ndarray, np.ndarray]:
    """Return the optimal values and policy. States without a finite total get no choice."""
    paying = gaining = np.zeros(choices.n_states, dtype=bool)
    while (found := paying_loops(choices.select(~gaining[choices.state]))).any():
        paying = paying | found
        gaining = choices.approach(paying[choices.state])[0] != NONE
    # Going on for ever without reward is as good as an end.
    idle = choices.staying(choices.reward == 0)
    full = choices.with_stops(choices.any_of(idle | paying[choices.state]))
    safe = full.select(full.sure(full.ends, np.ones(len(full.state), dtype=bool)))
    finite = safe.select(~gaining[safe.state])
    values, policy = optimise(finite, *_first_policy(finite))
    values[(policy == NONE) & (np.diff(choices.first) > 0)] = -np.inf
    values[gaining] = np.nan  # unless the gain can be had without the risk of an endless loss
    values[safe.approach(paying[safe.state])[0] != NONE] = np.inf
    return values, finite.numbers(policy)


def _first_policy(choices: Choices) -> tuple[np.ndarray, np.ndarray]:
    """Head for a reward where that is free, since news of it fades. Elsewhere, for an end."""
    ending, order = choices.approach(choices.ends)
    free = np.flatnonzero(choices.reward >= 0)
    heading = choices.select(free).approach(choices.reward[free] > 0)[0]
    policy = np.where(heading == NONE, ending, np.append(free, NONE)[heading])
    return np.where(looping_states(choices, policy), ending, policy), order


def reach_goals(table: Outcomes, is_goal: np.ndarray, discount: float) -> Solution:
    """Settle the chance of a goal first, and then the cost of the episodes that arrive.

    Without a discount, the chance is the highest. With one, it is that of the policy with the
    highest E[discount ^ cost], where failing is an endless cost. Values are costs.
    """
    cost, arrives = outcome_costs(table), is_goal[table.next_state]
    going_on, n_states = ~arrives & ~table.terminated, len(is_goal)
    plain = Choices.of(table, n_states, arrives, going_on)
    lengths = np.bincount(table.choice, table.probability * cost, len(plain.state))
    allowed, too_far = ~is_goal[plain.state], 0
    if discount == 1:
        chance, policy, allowed = _safest(plain, lengths, allowed)
    else:
        worth, policy = _soonest(table, is_goal, discount**cost)
        too_far = int(np.sum((policy != NONE) & (worth < SMALLEST)))
        chance = _chance(plain, policy)

    # Weigh each outcome by its chance of arriving, to get the problem as the arrivals see it.
    arriving = arrives + going_on * chance[table.next_state]
    after = plain.reward + plain.weights @ chance
    share = arriving / np.maximum(after, SMALLEST)[table.choice]
    given = Choices.of(table, n_states, -cost * share, going_on * share)
    known, before = chance > SMALLEST, chance[plain.state]
    allowed &= known[plain.state] & (np.abs(after - before) <= _SAME_CHANCE * before)
    allowed[policy[known]] = True
    tied = given.select(allowed)
    first, order = tied.approach(plain.reward[allowed] > 0, lengths[allowed])
    values, cheapest = optimise(tied, first, order)
    policy = np.where(cheapest != NONE, tied.numbers(cheapest), policy)
    choice_values = np.where(after > SMALLEST, -given.reward - given.weights @ values, np.inf)
    values = np.where(known | is_goal, -values, np.where(policy == NONE, np.inf, np.nan))
    return Solution(values, policy, choice_values, np.where(is_goal, 1, chance), too_far)


def _soonest(
    table: Outcomes, is_goal: np.ndarray, factor: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Maximise the expected product of each outcome's `factor` until a goal, where failing is 0.

    Returns the products, which stay precise far from the goal, and the policy.
    """
    arrives, n_states = is_goal[table.next_state], len(is_goal)
    going_on = ~arrives & ~table.terminated
    plain = Choices.of(table, n_states, arrives, going_on)
    lengths = np.bincount(table.choice, table.probability * outcome_costs(table), len(plain.state))
    choices = Choices.of(table, n_states, factor * arrives, factor * going_on)
    return _most_worth(choices, plain, lengths, ~is_goal[plain.state])


def option_policy(table: Outcomes, is_goal: np.ndarray, discount: float) -> np.ndarray:
    """Return the best policy for a learner, which discounts each step of the usual cost."""
    if discount == 1:
        return reach_goals(table, is_goal, 1).policy
    cost = outcome_costs(table)
    return _soonest(table, is_goal, discount ** (cost / (cost.mean() if cost.any() else 1)))[1]


def _most_worth(
    choices: Choices, plain: Choices, lengths: np.ndarray, allowed: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Solve `choices`, whose rewards are for arriving. `plain` is the same with no discount."""
    plain = plain.select(allowed)
    policy, order = plain.approach(plain.reward > 0, lengths[allowed])
    worth, policy = optimise(choices.select(allowed), policy, order, np.zeros(len(policy)))
    return worth, plain.numbers(policy)


def _safest(
    plain: Choices, lengths: np.ndarray, allowed: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the highest chances, a policy that has them, and the choices that may be as safe."""
    fails = plain.reward + plain.going_on < 1 - 1e-12
    sure = plain.sure(plain.reward > 0, allowed & ~fails)
    policy = plain.any_of(sure)
    certain = policy != NONE
    risky, unsure = _ending_at(plain, certain), allowed & ~certain[plain.state]
    chance, gamble = _most_worth(risky, risky, lengths, unsure)
    return (
        np.where(certain, 1, chance.clip(max=1)),
        np.where(certain, policy, gamble),
        sure | unsure,
    )


def _ending_at(plain: Choices, certain: np.ndarray) -> Choices:
    """Count entering a state from which a goal is `certain` as arriving."""
    weights = plain.weights.multiply(~certain).tocsr()
    weights.eliminate_zeros()
    return replace(plain, reward=plain.reward + plain.weights @ (1.0 * certain), weights=weights)


def _chance(plain: Choices, policy: np.ndarray) -> np.ndarray:
    chain = plain.select(policy[policy != NONE])
    sure = chain.sure(chain.reward > 0, chain.reward + chain.going_on > 1 - 1e-12)
    certain = chain.any_of(sure) != NONE
    risky = _ending_at(chain, certain)
    chance = _most_worth(risky, risky, np.ones(len(sure)), ~sure)[0]
    return np.where(certain, 1, chance.clip(max=1))
