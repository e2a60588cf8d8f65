"""A policy from a log, its values on held-out episodes, and how it compares with the logger."""

from dataclasses import replace
from typing import Any

import numpy as np

from statecodes.planning.policies import judging
from statecodes.planning.policies.choices import NONE
from statecodes.planning.policies.choosing import beliefs, choose, choose_for_goals, taken
from statecodes.planning.policies.objectives import (
    Solution,
    most_reward,
    outcome_costs,
    reach_goals,
)
from statecodes.planning.policies.sample import Sample, ratio
from statecodes.spaces.space import Space

_NEARLY_ONE = 1 - 1e-10  # a discount under which even endless loops have a value
_LONG = 50  # steps
_REPEATS = 10

Estimate = dict[str, Any]


def for_reward(
    space: Space, reward: np.ndarray, discount: float
) -> tuple[Solution, Estimate | None]:
    """`reward` is the mean of each outcome, less its cost."""
    table, tries, n_states = space.outcomes, space.tries, len(space)
    assert table is not None and tries is not None
    going_on, excess = ~table.terminated, _or_zero(tries.reward) - _or_zero(tries.cost)
    onward = min(discount, _NEARLY_ONE) * going_on[tries.outcome]
    sample = Sample(
        table, n_states, tries, reward[tries.outcome] + excess, onward, 1.0 * tries.count
    )
    if (unknown := unfinished(space)).any():
        worst = sample.values(sample.shares).min(initial=0)
        reward = reward + discount * worst * (going_on & unknown[table.next_state])
        sample = replace(sample, reward=reward[tries.outcome] + excess)

    def values_of(chain: judging.Chain) -> np.ndarray:
        rows = chain.outcomes(sample)
        assert rows.reward is not None
        return most_reward(rows, n_states, rows.reward, discount).values

    if _is_certain(sample) and not np.any(excess):
        solution = most_reward(table, n_states, reward, discount)
        if not _has_repeats(sample):
            return solution, None
        chain = judging.counted_chain(sample, taken(sample, solution.policy))
    else:
        policy = choose(sample)
        chain = judging.held_out_chain(sample, policy, lambda rows: choose(sample.only(rows)))
        values = judging.cross_fitted(sample, chain, values_of(chain))
        believed = beliefs(sample, np.where(np.isfinite(values), values, 0)).mean
        believed[policy[policy != NONE]] = values[policy != NONE]
        believed[~np.isfinite(values[sample.owner])] = np.nan
        policy[~np.isfinite(values)] = NONE
        solution = Solution(values, policy, believed, chain=chain.outcomes(sample))

    starts, logger = _starts(space, sample), judging.counted_chain(sample, sample.shares)
    ours = judging.measure(sample, chain, starts, solution.values)
    theirs = judging.measure(sample, logger, starts, values_of(logger))
    above = judging.headroom(sample, solution.policy, starts, ours) if chain.folds else 0
    estimate = judging.compare(ours, theirs, sample.count, starts, above)
    if chain.folds and not sample.reward.any():  # Nothing tells what the unseen rewards are.
        estimate |= {"interval": [-np.inf, np.inf], "gain_interval": [-np.inf, np.inf]}
    elif sample.reward.min() >= 0:
        estimate["interval"][0] = max(estimate["interval"][0], 0.0)
    return solution, _described(space, starts, estimate) | _logged_return(space, starts, discount)


def for_goals(
    space: Space, is_goal: np.ndarray, discount: float
) -> tuple[Solution, Estimate | None]:
    table, tries = space.outcomes, space.tries
    assert table is not None and tries is not None
    cost = outcome_costs(table)[tries.outcome] + _or_zero(tries.cost)
    arrives = is_goal[table.next_state][tries.outcome]
    onward = _NEARLY_ONE * (~arrives & ~table.terminated[tries.outcome])
    everything = Sample(table, len(space), tries, 1.0 * arrives, onward, 1.0 * tries.count)
    # An episode has failed once the log knows no way from its state to a goal.
    useful = everything.only(~is_goal[everything.state])
    hopeful = useful.choices.approach(useful.choices.reward > 0)[0] != NONE
    onward = onward * hopeful[useful.next_state]
    arriving = replace(useful, onward=onward).only(hopeful[useful.state])
    paying = replace(arriving, reward=cost)
    if not hopeful.any():
        return reach_goals(table, is_goal, discount), None

    def solved(chain: judging.Chain) -> Solution:
        return reach_goals(chain.outcomes(arriving), is_goal, 1)

    if _is_certain(arriving) and tries.cost is None:
        solution = reach_goals(table, is_goal, discount)
        if not _has_repeats(arriving):
            return solution, None
        chain = judging.counted_chain(arriving, taken(arriving, solution.policy))
    else:
        worth = replace(arriving, reward=arrives * discount**cost, onward=onward * discount**cost)
        samples = arriving, worth, replace(arriving, reward=-cost)
        policy = choose_for_goals(*samples)
        chain = judging.held_out_chain(
            arriving, policy, lambda rows: choose_for_goals(*(each.only(rows) for each in samples))
        )
        found = solved(chain)
        assert found.chances is not None
        values = judging.cross_fitted(paying, chain, found.values, found.chances)
        chance = judging.cross_fitted(arriving, chain, found.chances * ~is_goal).clip(max=1)
        chance = np.where(np.isin(found.chances, (0, 1)), found.chances, chance)
        costs = _choice_costs(arriving, cost, found)
        costs[policy[policy != NONE]] = values[policy != NONE]
        solution = Solution(values, policy, costs, chance)

    starts, logger = _starts(space, everything), judging.counted_chain(arriving, arriving.shares)
    safety, paid = [], []
    for way, found in ((chain, solution), (logger, solved(logger))):
        assert found.chances is not None
        figure = judging.measure(arriving, way, starts, found.chances * ~is_goal)
        safety.append(figure._replace(value=float(starts @ found.chances / starts.sum())))
        paid.append(judging.measure(paying, way, starts, found.values, found.chances))
    above = judging.headroom(arriving, solution.policy, starts, safety[0])
    arrival = judging.compare(safety[0], safety[1], arriving.count, starts, above)
    arrival["interval"] = np.clip(arrival["interval"], 0, 1).tolist()
    estimate = judging.compare(paid[0], paid[1], arriving.count, starts, better=-1)
    estimate["interval"][0] = max(estimate["interval"][0], 0.0)
    as_safe = arrival["value"] >= arrival["logger"] - 1e-9
    estimate["gain_shown"] = arrival["gain_shown"] or (as_safe and estimate["gain_shown"])
    return solution, _described(space, starts, estimate) | {"goal_chance": arrival}


def unfinished(space: Space) -> np.ndarray:
    """Return the states at which a log only breaks off. An unflagged ending is none of them."""
    table, tries = space.outcomes, space.tries
    if table is None or tries is None:
        return np.zeros(len(space), dtype=bool)
    going_on = tries.count * ~table.terminated[tries.outcome]
    entered = np.bincount(table.next_state[tries.outcome], going_on, len(space))
    found = (entered > 0) & (np.bincount(table.state, minlength=len(space)) == 0)
    found[[*space.goals, *table.next_state[table.terminated]]] = False
    n_episodes = tries.count @ tries.first
    if not n_episodes or tries.count.sum() == len(table):  # a table of counts, or of moves
        return found & False
    if table.terminated.any():
        return found
    is_long = tries.count.sum() >= _LONG * n_episodes
    return found & is_long & (entered <= 2) & (entered[found].sum() < max(n_episodes / 2, 2))


def _or_zero(excess: np.ndarray | None) -> Any:
    return 0.0 if excess is None else excess


def _is_certain(sample: Sample) -> bool:
    """Whether each action always led to the same place, and not just for want of a second try."""
    if (sample.table.probability[sample.tries.outcome[sample.count > 0]] < 1).any():
        return False
    n_steps, n_episodes = sample.count.sum(), sample.count @ sample.tries.first
    return _has_repeats(sample) or n_steps < _LONG or not 3 <= n_episodes <= n_steps / 3


def _has_repeats(sample: Sample) -> bool:
    """Without them, rows whose actions are certain are a list of moves, and have no logger."""
    return bool(sample.count.sum() - np.count_nonzero(sample.choice_counts) >= _REPEATS)


def _choice_costs(arriving: Sample, cost: np.ndarray, solution: Solution) -> np.ndarray:
    assert solution.chances is not None
    chance = arriving.worth(solution.chances)
    later = np.where(np.isfinite(solution.values), solution.values, 0)[arriving.next_state]
    paid, chance = arriving.means(chance * (cost + later)), arriving.means(chance)
    return np.where(chance > 0, ratio(paid, chance), np.inf)


def _starts(space: Space, sample: Sample) -> np.ndarray:
    """Count the episodes that start in each state. A stated start stands for all."""
    if space.start is not None:
        return 1.0 * (np.arange(len(space)) == space.start)
    starts = np.bincount(sample.state, sample.count * sample.tries.first, len(space))
    if 0 < starts.sum() <= sample.count.sum() / 2:
        return starts
    # Rows in no order show the starts as the states that are left more often than entered.
    entered = np.bincount(sample.next_state, sample.count * (sample.onward > 0), len(space))
    starts = (sample.state_counts - entered).clip(0)
    return starts if starts.any() else sample.state_counts


def _described(space: Space, starts: np.ndarray, estimate: Estimate) -> Estimate:
    states = np.flatnonzero(starts)
    return {"start": space.names[states[0]] if len(states) == 1 else None, **estimate}


def _logged_return(space: Space, starts: np.ndarray, discount: float) -> Estimate:
    """Return the plain mean over the episodes from these starts, which rests on no model."""
    steps = space.steps
    if steps is None or np.mean(steps.follows | steps.terminated) < 0.5:
        return {}
    first = np.flatnonzero(np.diff(steps.episodes, prepend=-1))
    age = np.arange(len(steps)) - first[steps.episodes]
    earned = discount**age * (_or_zero(steps.rewards) - _or_zero(steps.costs))
    returns = np.bincount(steps.episodes, earned)[starts[steps.before[first]] > 0]
    return (
        {"episodes": len(returns), "logged_return": float(returns.mean())} if len(returns) else {}
    )
