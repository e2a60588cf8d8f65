"""The two things that a policy can be asked for: the most reward, or a goal at the least cost."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from statecodes.planning.policies.choices import NONE, Choices
from statecodes.planning.policies.iteration import SMALLEST, optimise, paying_loops
from statecodes.spaces.outcomes import Outcomes
from statecodes.spaces.space import Space


class Solution(NamedTuple):
    """Each state's value and choice in the table of outcomes, and each choice's value."""

    values: np.ndarray
    policy: np.ndarray
    choice_values: np.ndarray
    too_far: int = 0  # states at which the discount leaves nothing of the goal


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
        values, policy = _undiscounted(choices)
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


def _undiscounted(choices: Choices) -> tuple[np.ndarray, np.ndarray]:
    """Set apart the states without a finite total, which get no choice, and solve the others."""
    paying = gaining = np.zeros(choices.n_states, dtype=bool)
    while (found := paying_loops(choices.select(~gaining[choices.state]))).any():
        paying = paying | found
        gaining = choices.approach(paying[choices.state])[0] != NONE
    # Going on for ever without reward is as good as an end.
    idle = choices.staying(choices.reward == 0)
    full = choices.with_stops(choices.any_of(idle | paying[choices.state]))
    safe = full.select(full.sure(full.ends, np.ones(len(full.state), dtype=bool)))
    finite = safe.select(~gaining[safe.state])
    policy, order = finite.approach(finite.ends)
    values, policy = optimise(finite, policy, order)
    values[(policy == NONE) & (np.diff(choices.first) > 0)] = -np.inf
    values[gaining] = np.nan  # unless the gain can be had without the risk of an endless loss
    values[safe.approach(paying[safe.state])[0] != NONE] = np.inf
    return values, finite.numbers(policy)


def reach_goals(table: Outcomes, is_goal: np.ndarray, discount: float) -> Solution:
    """Minimise the discounted cost until a goal. Who can reach none any more pays for ever.

    A move takes a time of its cost over the mean cost. So the value is a rising function of
    E[discount ^ time to a goal], which is what is maximised: it stays precise far from the goal,
    and where moves are certain it gives the cheapest route at any discount.
    """
    cost, arrives = outcome_costs(table), is_goal[table.next_state]
    going_on = ~arrives & ~table.terminated
    plain = Choices.of(table, len(is_goal), arrives, going_on)
    lengths = np.bincount(table.choice, table.probability * cost, len(plain.state))
    if discount == 1:
        fails = plain.reward + plain.going_on < 1 - 1e-12
        return _least_cost(plain, lengths, fails, is_goal)
    unit = float(cost.mean()) if cost.any() else 1.0
    factor = discount ** (cost / unit)
    choices = Choices.of(table, len(is_goal), factor * arrives, factor * going_on)
    worth, policy = _most_worth(choices, plain, lengths, ~is_goal[plain.state])
    too_far = int(np.sum((policy != NONE) & (worth < SMALLEST)))
    scale, choice_worth = unit / (1 - discount), choices.reward + choices.weights @ worth
    values = scale * (np.where(is_goal, 1, worth) - 1)
    return Solution(values, policy, scale * (choice_worth - 1), too_far)


def _most_worth(
    choices: Choices, plain: Choices, lengths: np.ndarray, allowed: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Solve `choices`, whose rewards are for arriving. `plain` is the same with no discount."""
    plain = plain.select(allowed)
    policy, order = plain.approach(plain.reward > 0, lengths[allowed])
    worth, policy = optimise(choices.select(allowed), policy, order, np.zeros(len(policy)))
    return worth, plain.numbers(policy)


def _least_cost(
    plain: Choices, lengths: np.ndarray, fails: np.ndarray, is_goal: np.ndarray
) -> Solution:
    """Minimise the cost where a goal can be made certain, and elsewhere maximise its chance."""
    sure = plain.sure(plain.reward > 0, ~fails & ~is_goal[plain.state])
    safe = replace(plain, reward=-lengths).select(sure)
    policy, order = safe.approach(safe.ends, lengths[sure])
    values, policy = optimise(safe, policy, order)
    certain = policy != NONE
    risky = replace(plain, reward=plain.reward + plain.weights @ certain.astype(float))
    risky = replace(risky, weights=plain.weights.multiply(~certain).tocsr())
    risky.weights.eliminate_zeros()
    _, gamble = _most_worth(risky, risky, lengths, ~(certain | is_goal)[plain.state])
    values[~certain & ~is_goal] = -np.inf
    choice_values = np.where(fails, -np.inf, plain.weights @ values - lengths)
    return Solution(values, np.where(certain, safe.numbers(policy), gamble), choice_values)


def arrival(
    table: Outcomes, policy: np.ndarray, is_goal: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the chance that `policy` reaches a goal, and the expected cost given that it does."""
    taken = table.select((policy[table.state] == table.choice) & ~is_goal[table.state])
    arrives, n_states = is_goal[taken.next_state], len(is_goal)
    going_on = ~arrives & ~taken.terminated
    chain = Choices.of(taken, n_states, arrives, going_on)
    rows, order = chain.approach(chain.reward > 0)
    chance = np.zeros(n_states)
    chance[chain.state[chain.staying(chain.reward + chain.going_on > 1 - 1e-12)]] = 1
    chance[rows == NONE] = 0
    if not chance[order].all():
        chance = optimise(chain, rows, order, np.zeros(n_states))[0].clip(max=1)
    paid = outcome_costs(taken) * (arrives + going_on * chance[taken.next_state])
    chain = Choices.of(taken, n_states, paid, going_on)
    total = optimise(chain, rows, order, np.zeros(n_states))[0]
    chance[is_goal] = 1
    return chance, np.divide(total, chance, out=np.full(n_states, np.nan), where=chance > SMALLEST)
