"""What a policy from a log is worth, by cross-fitting, and how sure that is.

The policy is chosen again without each fold. A fold's steps count only where they took the action
that was chosen without them, and those steps of all folds make up one chain. The error of its value
is a sum of the steps' surprises, each weighed by the visits to its state.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from statecodes.planning.policies.choices import NONE, Choices
from statecodes.planning.policies.choosing import beliefs, taken
from statecodes.planning.policies.iteration import chain_values, chain_visits
from statecodes.planning.policies.sample import Sample, ratio
from statecodes.spaces.outcomes import Outcomes
from statecodes.spaces.tries import N_FOLDS

_Z = 1.645  # standard errors on either side of a 90% interval
_FEW = 10  # steps, or rewards


class Chain(NamedTuple):
    """A way of acting, as the share of its state's row that each step of the log has."""

    weight: np.ndarray
    doubt: np.ndarray  # for each state, the variance that no step shows, in that of one step
    folds: tuple[Choices, ...] = ()  # where the policy that was chosen without each fold leads

    def outcomes(self, sample: Sample) -> Outcomes:
        """Return the chain as a table with one choice in each state, and the sample's rewards."""
        table, outcome, share = sample.table, sample.tries.outcome, self.weight * sample.count
        chance = np.bincount(outcome, share, len(table))

        def mean(of_steps: np.ndarray) -> np.ndarray:
            return ratio(np.bincount(outcome, share * of_steps, len(table)), chance)

        cost, reward = table.cost, mean(sample.reward)
        if cost is not None and sample.tries.cost is not None:
            cost = (cost + mean(sample.tries.cost)).clip(0)
        rows = replace(table, action=0 * table.action, probability=chance, reward=reward, cost=cost)
        return rows.select(chance > 0)


def counted_chain(sample: Sample, shares: np.ndarray) -> Chain:
    """Return the chain of a way of acting that was not chosen for its luck."""
    return Chain(ratio(shares, sample.choice_counts)[sample.choice], np.zeros(sample.n_states))


def held_out_chain(
    sample: Sample, policy: np.ndarray, choose_from: Callable[[np.ndarray], np.ndarray]
) -> Chain:
    """Weigh the steps that had no part in the choice of their own action."""
    agrees, unstable = np.zeros(len(sample.count), dtype=bool), np.zeros(sample.n_states)
    folds = []
    for fold in range(N_FOLDS):
        others = sample.tries.fold != fold
        chosen, known = choose_from(others), sample.only(others)
        unstable += (chosen != policy) / N_FOLDS
        # In a state that only this fold saw, there is nothing to go by but the logger.
        as_chosen = (chosen[sample.state] == sample.choice) | (chosen[sample.state] == NONE)
        agrees |= ~others & as_chosen
        folds.append(known.chain(_with_leaks(known, chosen)))
    weight = ratio(1.0 * agrees, sample.choice_counts[sample.choice])
    covered = np.bincount(sample.state, weight * sample.count, sample.n_states)
    # The logger's steps stand in for those that are lacking, as far as the action hardly matters,
    # and where the held-out ones by chance show no way out.
    held = sample.only(agrees)
    chosen = taken(sample, policy)
    trust = beliefs(sample, sample.values(_with_leaks(sample, policy))).trust
    lacking = np.where(covered < 1 - 1e-9, 1 - covered, 0)
    stand_in = lacking * (1 - sample.by_state(chosen * trust) * (covered > 0))
    doubted = (held.state_counts < _FEW) | ~sample.trapped(chosen)
    stand_in = stand_in.clip((held.trapped(held.shares) & doubted) * _leak(held.state_counts))
    weight *= ratio(1 - stand_in, covered)[sample.state]
    weight += ratio(stand_in, sample.state_counts)[sample.state]
    # One more step might have differed, and a choice that is unstable errs in every fold at once.
    per_step = np.bincount(sample.state, weight**2 * sample.count, sample.n_states)
    return Chain(weight, per_step * (per_step + 3 * unstable + stand_in**2), tuple(folds))


def _with_leaks(sample: Sample, policy: np.ndarray) -> np.ndarray:
    """Give each chosen action one step of the logger's, so that a few tries make no closed loop."""
    return sample.filled(taken(sample, policy) * (1 - _leak(sample.choice_counts)))


def _leak(counts: np.ndarray) -> np.ndarray:
    return 1 / (counts + 1)


def cross_fitted(
    sample: Sample, chain: Chain, values: np.ndarray, chances: np.ndarray | None = None
) -> np.ndarray:
    """Correct the chain's `values`, in which one fold's choices lead to another fold's luck.

    As in a doubly robust estimate, each fold's surprises are weighed by the visits of its own
    policy, which it had no part in. `chances` are as for `measure`.
    """
    surprise = chain.weight * sample.count * _surprises(sample, values, chances)
    correction = np.zeros(len(values))
    for fold, way in enumerate(chain.folds):
        own = np.bincount(sample.state, surprise * (sample.tries.fold == fold), len(values))
        correction += chain_values(replace(way, reward=own[way.state]))
    corrected = values + (correction if chances is None else ratio(correction, chances))
    # The correction is linear, and must not leave what the rewards allow.
    ends = (0 if sample.reward.min() >= 0 else None), (0 if sample.reward.max() <= 0 else None)
    return np.clip(corrected, *ends)


def _surprises(sample: Sample, values: np.ndarray, chances: np.ndarray | None) -> np.ndarray:
    is_finite = np.isfinite(values)
    values = np.where(is_finite, values, 0)
    surprise = (sample.worth(values) - values[sample.state]) * is_finite[sample.state]
    surprise *= is_finite[sample.next_state] | (sample.onward == 0)
    surprise[np.abs(surprise) <= 1e-9 * np.abs(values[sample.state])] = 0
    if chances is None:
        return surprise
    is_last = sample.state_counts[sample.next_state] == 0
    return surprise * chances[sample.next_state] * ((sample.onward > 0) | is_last)


class Figure(NamedTuple):
    """A mean over the starts, and the parts of its error."""

    value: float
    of_steps: np.ndarray
    of_starts: np.ndarray
    unseen: float = 0.0  # a variance


def measure(
    sample: Sample,
    chain: Chain,
    starts: np.ndarray,
    values: np.ndarray,
    chances: np.ndarray | None = None,
) -> Figure:
    """With `chances` of arriving, the `values` are those of the episodes that do."""
    counting = np.ones(len(values)) if chances is None else chances
    mass, matters = starts @ counting, starts * counting > 0
    with np.errstate(invalid="ignore"):
        value = (starts * counting)[matters] @ values[matters] / mass if mass else np.inf
    if not np.isfinite(value):
        return Figure(float(value), np.zeros(len(sample.count)), np.zeros(len(values)))
    weighted = replace(sample, count=sample.count * chain.weight)
    visits = chain_visits(weighted.chain(weighted.shares), starts / mass)
    surprise = _surprises(sample, values, chances)
    squares = np.bincount(sample.state, sample.count * surprise**2, sample.n_states)
    # A state whose few steps were all alike is not taken to be certain.
    variance = (squares + squares.sum() / sample.count.sum()) / (sample.state_counts + 1)
    return Figure(
        float(value),
        visits[sample.state] * chain.weight * surprise,
        counting * (np.where(matters, values, value) - value) / mass,
        float(visits**2 @ (chain.doubt * variance)),
    )


def headroom(sample: Sample, policy: np.ndarray, starts: np.ndarray, ours: Figure) -> float:
    """Return how far above the held-out value the truth may lie, beyond its error.

    The folds' policies had less to learn from, so the upper end moves towards what the policy makes
    of the whole log. It moves all the way if there are so few successes that a fold can either
    choose with them or be judged by them.
    """
    size = np.abs(sample.reward - np.median(sample.reward))
    if not np.isfinite(ours.value):
        return 0.0
    gap = max(starts @ sample.values(taken(sample, policy)) / starts.sum() - ours.value, 0)
    rarity = _FEW * (sample.count @ size**2) / (sample.count @ size) ** 2 if size.any() else 0
    margin = _Z * np.sqrt(sample.count @ ours.of_steps**2 + ours.unseen)
    return float(max(gap * min(rarity, 1), min(gap / 3, margin)))


def compare(
    ours: Figure,
    logger: Figure,
    count: np.ndarray,
    starts: np.ndarray,
    above: float = 0.0,
    better: int = 1,
) -> dict[str, Any]:
    """Return the value and the gain over the logger, with their 90% intervals."""

    def interval(middle: float, of_steps: np.ndarray, of_starts: np.ndarray) -> list[float]:
        margin = _Z * np.sqrt(count @ of_steps**2 + starts @ of_starts**2 + ours.unseen)
        return [float(middle - margin), float(middle + np.hypot(margin, above))]

    gain = interval(
        better * (ours.value - logger.value),
        ours.of_steps - logger.of_steps,
        ours.of_starts - logger.of_starts,
    )
    return {
        "value": ours.value,
        "interval": interval(ours.value, ours.of_steps, ours.of_starts),
        "logger": logger.value,
        "gain_interval": gain,
        "gain_shown": bool(gain[0] > 1e-6 * abs(ours.value)),
    }
