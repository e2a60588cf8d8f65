"""A good order of many goals: nearest neighbours, improved by iterated local search.

The changes are 2-opt (Croes 1958) and Or-opt (Or 1976). Costs may differ by direction.
"""

import numpy as np

from statecodes.compiling import compiled

_MOST_KICKS = 2_000
_EFFORT = 20_000_000  # kicks times the square of the number of stops


def good_order(legs: np.ndarray, last_legs: np.ndarray) -> list[int]:
    """As `best_order`. It finds an order whenever one is possible."""
    endings = np.flatnonzero((legs != last_legs)[:, 1:].any(axis=0)) + 1
    best, last = np.inf, 0
    for candidate in [0, *endings]:
        costs = _ending_at(candidate, legs, last_legs)
        if (total := _total(costs, _nearest_first(costs))) < best:
            best, last = total, candidate
    if best == np.inf:
        return []
    costs = _ending_at(last, legs, last_legs)
    order, size = _nearest_first(costs), len(costs)
    # Any order with a leg that costs more than the first order is worse, so that stands for "none".
    # A further stop, which is free to reach, closes the order.
    costs = np.pad(costs.clip(max=2 * best + 1), (0, 1))
    order, rng = np.append(order, size), np.random.default_rng(0)
    _descend(costs, order, 1e-9 * (best or 1))
    for _ in range(min(_MOST_KICKS, _EFFORT // size**2)):
        i, j, k = np.sort(rng.choice(size, 3, replace=False)) + 1
        trial = np.concatenate([order[:i], order[j:k], order[i:j], order[k:]])
        _descend(costs, trial, 1e-9 * (best or 1))
        if _total(costs, trial) <= _total(costs, order):
            order = trial
    return order[1:-1].tolist()


def _ending_at(last: int, legs: np.ndarray, last_legs: np.ndarray) -> np.ndarray:
    """Return the costs if the episode may end at stop `last`, or for 0 at none."""
    costs = legs.copy()
    costs[1:, 0] = np.inf
    if last:
        costs[:, last], costs[last] = last_legs[:, last], np.inf
    return costs


def _total(costs: np.ndarray, order: np.ndarray) -> float:
    return float(costs[order[:-1], order[1:]].sum())


def _nearest_first(costs: np.ndarray) -> np.ndarray:
    """Go to the nearest of the stops that lead to most others, which strands none."""
    reach, order = np.isfinite(costs).sum(axis=1), [0]
    for _ in range(len(costs) - 1):
        reach[order[-1]] = -1
        open_now = np.flatnonzero(reach == reach.max())
        order.append(open_now[costs[order[-1], open_now].argmin()])
    return np.array(order)


@compiled(nogil=True)
def _descend(costs: np.ndarray, order: np.ndarray, least_gain: float) -> None:
    """Change `order` between its two ends until no reversal or shift of a stretch gains."""
    end, improved = len(order) - 1, True
    while improved:
        improved = False
        for first in range(1, end):
            head, before, turning = order[first], order[first - 1], 0.0
            for last in range(first, end):
                tail, after = order[last], order[last + 1]
                if last > first:  # what the stretch costs more when it is walked backwards
                    turning += costs[tail, order[last - 1]] - costs[order[last - 1], tail]
                joints = costs[before, head] + costs[tail, after]
                change = costs[before, tail] + turning + costs[head, after] - joints
                behind, turned = first - 1, True
                for place in range(end if last - first < 3 else 0):
                    if first - 1 <= place <= last:
                        continue
                    a, b = order[place], order[place + 1]
                    ahead = costs[a, head] + costs[tail, b]
                    back = costs[a, tail] + turning + costs[head, b]
                    shift = costs[before, after] - joints - costs[a, b] + min(ahead, back)
                    if shift < change:
                        change, behind, turned = shift, place, back < ahead
                if change < -least_gain:
                    if turned:
                        _reverse(order, first, last)
                    if behind != first - 1:  # three reversals swap two stretches
                        low, high = min(first, behind + 1), max(last, behind)
                        cut = last if behind > last else first - 1
                        _reverse(order, low, cut)
                        _reverse(order, cut + 1, high)
                        _reverse(order, low, high)
                    improved = True
                    break


@compiled(nogil=True)
def _reverse(order: np.ndarray, first: int, last: int) -> None:
    while first < last:
        order[first], order[last] = order[last], order[first]
        first, last = first + 1, last - 1
