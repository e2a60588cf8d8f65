"""Choosing actions from a log: policy iteration on what the counts support, by empirical Bayes.

In each state, an action's advantage is measured in the spread of all tries there. Before its own
tries are seen, it is expected to fare as the same action and as equally favoured ones do elsewhere.
How far actions really differ from that is estimated over all states, which sets how many tries it
takes to be believed.
"""

from typing import NamedTuple

import numpy as np

from statecodes.compiling import compiled
from statecodes.planning.policies.choices import NONE
from statecodes.planning.policies.objectives import best_of
from statecodes.planning.policies.sample import Sample, ratio

_HURDLE = 0.4  # standard deviations, for each factor of e by which the favourite was tried more
_ROUNDS, _SWEEPS = 8, 20
_FEW, _SOME = 2, 10  # tries at which an action has half a say in a spread, and in a variance
_USUAL_SIGNAL = 0.1  # the share of a try's variance that is due to its action, before any data
_PRIOR = 0.3  # the weight of that share, in well-tried actions
_POOLING = 5  # likewise, the weight of all states in one state's share
_DISASTER = 3  # standard deviations below an action's mean


class Beliefs(NamedTuple):
    """About each choice's value."""

    mean: np.ndarray
    variance: np.ndarray
    trust: np.ndarray  # the weight of the choice's own tries in the mean


def choose(sample: Sample) -> np.ndarray:
    """Return a choice for each state that has any tries."""
    counts, owner = sample.choice_counts, sample.owner
    policy = favourite = _best(sample, sample.shares)
    rarity = np.log(ratio(counts[favourite[owner]], counts).clip(1))
    values = logger = sample.values(sample.shares)
    for round_number in range(_ROUNDS):
        mean, variance, trust = beliefs(sample, values)
        hurdle = _HURDLE * rarity * np.sqrt(variance + variance[favourite[owner]])
        before, policy = policy, _best(sample, mean - hurdle)
        if round_number and np.array_equal(before, policy):
            break
        # As far as an action's tries are not believed, it leads where the logger's steps led.
        earlier, values = values, sample.values(sample.filled(trust * taken(sample, policy)))
        _look_further(sample, earlier, values, mean - hurdle, trust)
    return _without_traps(sample, policy, np.maximum(logger, values))


def _look_further(
    sample: Sample, earlier: np.ndarray, values: np.ndarray, score: np.ndarray, trust: np.ndarray
) -> None:
    """Improve `values` in place. A round alone would carry good news back by only one step."""
    choices, weights = sample.choices, sample.choices.weights
    own = choices.reward + weights @ earlier
    centre = sample.by_state(sample.shares * own)[sample.owner]
    bonus = np.where(sample.shares > 0, score - centre - trust * (own - centre), -np.inf)
    order = choices.upstream(np.argsort(-values, kind="stable"))
    table = choices.first, weights.indptr, weights.indices, weights.data, choices.reward
    _sweeps(*table, order[sample.state_counts[order] > 0], sample.shares, trust, bonus, values)


@compiled
def _sweeps(
    first: np.ndarray,
    indptr: np.ndarray,
    following: np.ndarray,
    weight: np.ndarray,
    reward: np.ndarray,
    order: np.ndarray,
    shares: np.ndarray,
    trust: np.ndarray,
    bonus: np.ndarray,
    values: np.ndarray,
) -> None:
    own = np.empty(len(reward))
    for _ in range(_SWEEPS):
        for state in order:
            centre, best, gain = 0.0, -np.inf, 0.0
            for row in range(first[state], first[state + 1]):
                own[row] = reward[row]
                for entry in range(indptr[row], indptr[row + 1]):
                    own[row] += weight[entry] * values[following[entry]]
                centre += shares[row] * own[row]
            for row in range(first[state], first[state + 1]):
                believed = trust[row] * (own[row] - centre)
                if believed + bonus[row] > best:
                    best, gain = believed + bonus[row], believed
            values[state] = centre + gain


def choose_for_goals(arriving: Sample, worth: Sample, paying: Sample) -> np.ndarray:
    """Choose for `worth`, and then for the least cost among the actions that are just as safe."""
    counts, owner = arriving.choice_counts, arriving.owner
    if not (arriving.count * (arriving.onward == 0) * (arriving.reward == 0)).any():
        return choose(paying)
    policy = choose(worth)
    chance = arriving.values(taken(arriving, policy))
    is_tied = np.abs(arriving.means(arriving.worth(chance)) - chance[owner]) <= 1e-6 * chance[owner]
    is_tied &= (counts >= counts[policy[owner]].clip(max=_SOME)) & (chance[owner] > 0)
    is_tied[policy[policy != NONE]] = True
    return choose(paying.only(is_tied[paying.choice]))


def taken(sample: Sample, policy: np.ndarray) -> np.ndarray:
    """Return 1 for the policy's choices, and 0 for the others."""
    return 1.0 * (policy[sample.owner] == np.arange(len(sample.owner)))


def beliefs(sample: Sample, values: np.ndarray) -> Beliefs:
    """Return what to expect of each choice, if `values` follow it."""
    counts, owner, shares = sample.choice_counts, sample.owner, sample.shares
    worth = sample.worth(values)
    mean = sample.means(worth)
    surprise = worth - mean[sample.choice]
    within = sample.means(surprise**2)
    mean = mean + _shared_disasters(sample, surprise, within + (1e-9 * mean) ** 2)
    centre = sample.by_state(shares * mean)[owner]
    # The favourite may be the one steady action, so it has no more say in the spread than others.
    say = counts / (counts + _FEW)
    spread = ratio(sample.by_state(say * (within + (mean - centre) ** 2)), sample.by_state(say))
    spread = np.sqrt(spread)[owner]
    spread[spread <= 1e-12 * np.abs(centre)] = 0
    advantage = ratio(mean - centre, spread)
    noise = np.where(counts > 1, ratio(within * counts, spread**2 * (counts - 1)), 1)

    telling = (spread > 0) & (counts > 0) & (shares < 1)
    signal = _signal(sample, advantage, noise, telling)
    expected = _expected(sample, advantage, telling * ratio(counts, counts * signal + 1 - signal))
    signal = _signal(sample, advantage - expected, noise, telling)
    trust = counts * signal / (counts * signal + 1 - signal)
    believed = centre + spread * (expected + trust * (advantage - expected))
    return Beliefs(believed, spread**2 * signal * (1 - trust), trust)


def _signal(
    sample: Sample, advantage: np.ndarray, noise: np.ndarray, telling: np.ndarray
) -> np.ndarray:
    """Return the share of a try's variance that is due to its action, by the method of moments."""
    counts, shares, owner = sample.choice_counts, sample.shares, sample.owner

    def about_centre(variance: np.ndarray) -> np.ndarray:
        return (1 - 2 * shares) * variance + sample.by_state(shares**2 * variance)[owner]

    weight = telling * (counts > 1) * (counts / (counts + _SOME)) ** 2
    real = sample.by_state(weight * (advantage**2 - about_centre(ratio(noise, counts))))
    weight *= about_centre(np.ones(len(counts)))
    by_chance, total = sample.by_state(weight * noise), sample.by_state(weight)
    usual_real = max(real.sum() + _PRIOR * _USUAL_SIGNAL, 0) / (total.sum() + _PRIOR)
    usual_chance = (by_chance.sum() + _PRIOR) / (total.sum() + _PRIOR)
    real = np.maximum(real + _POOLING * usual_real, (total + _POOLING) * usual_real / 2)
    return np.clip(real / (real + by_chance + _POOLING * usual_chance), 0.003, 0.999)[owner]


def _expected(sample: Sample, advantage: np.ndarray, precision: np.ndarray) -> np.ndarray:
    """Regress the advantages on the logger's favour, and then on the action."""
    shares, owner = sample.shares, sample.owner
    favour = shares - sample.by_state(shares**2)[owner]
    expected = favour * (precision @ (favour * advantage)) / (precision @ favour**2 + 10)
    action = sample.table.action[sample.table.choice_rows[:-1]]
    weight = np.bincount(action, precision)
    total = np.bincount(action, precision * (advantage - expected))
    effect = ratio(total, weight)
    # The effects vary by chance too, and only what is beyond that is believed.
    real = max(effect @ total - 2 * np.count_nonzero(weight), 0) / max(weight.sum(), 1)
    expected += (total * real / (1 + weight * real))[action]
    return expected - sample.by_state(shares * expected)[owner]


def _shared_disasters(sample: Sample, surprise: np.ndarray, within: np.ndarray) -> np.ndarray:
    """Return what each mean gains if rare losses are counted over all states of its action.

    Where an action's disasters fall on the states as if by chance, a state that was spared is no
    safer. Where they keep to a few states, the others are. The rates have a gamma distribution.
    """
    action = sample.table.action[sample.table.choice_rows[:-1]]
    is_disaster = surprise < -_DISASTER * np.sqrt(within)[sample.choice]
    counts = sample.choice_counts * (sample.choice_counts > _DISASTER**2 + 1)
    seen, lost = counts * sample.means(is_disaster), counts * sample.means(is_disaster * surprise)
    n_seen = np.bincount(action, seen)
    rate = ratio(n_seen, np.bincount(action, counts))[action]
    # Uneven sizes count as unevenness too, so that one state's stakes are not laid on the others.
    size = ratio(np.bincount(action, lost), n_seen)[action]
    hits, due = ratio(-lost, -size), rate * counts
    beyond_chance = np.bincount(action, (hits - due) ** 2 - due)
    unevenness = ratio(beyond_chance, np.bincount(action, due**2)).clip(0)[action]
    pooled = (1 - 1 / n_seen.clip(1))[action] / (1 + unevenness * due)
    return pooled * size * ratio(due - hits, counts)


def _best(sample: Sample, score: np.ndarray) -> np.ndarray:
    """Of equally good choices, take the most often tried."""
    counts, policy = sample.choice_counts, np.full(sample.n_states, NONE)
    best = np.full(sample.n_states, -np.inf)
    np.maximum.at(best, sample.owner[counts > 0], score[counts > 0])
    rows = np.flatnonzero((score >= best[sample.owner]) & (counts > 0))
    rows = rows[np.argsort(counts[rows], kind="stable")]
    policy[sample.owner[rows]] = rows
    return policy


def _without_traps(sample: Sample, policy: np.ndarray, varied: np.ndarray) -> np.ndarray:
    """Choose again where the policy would loop for ever, and `varied` actions are worth more."""
    chosen = taken(sample, policy)
    trapped = sample.trapped(chosen)
    if trapped.any():
        trapped &= sample.values(chosen) < varied - 1e-9 * np.abs(varied)
    if not trapped.any():
        return policy
    free = (chosen > 0) | (trapped[sample.owner] & (sample.choice_counts > 0))
    freed = best_of(sample.choices.select(free))[1]
    return np.where(freed == NONE, policy, freed)
