"""The routes that come back to a state on their way, and end there. Each is listed in turn."""

import numpy as np

from statecodes.compiling import compiled
from statecodes.errors import InputError
from statecodes.paths.steps import Steps

# The paper's open space takes ten million.
MOST_MOVES_TRIED = 10**9


def returning_weights(name: str, steps: Steps) -> np.ndarray:
    """Return at [i, j] the weight of the routes from i that repeat no state but their last, j."""
    factors = steps.matrix()
    weights = np.zeros(factors.shape)
    if not _add_routes(factors.indptr, factors.indices, factors.data, MOST_MOVES_TRIED, weights):
        raise InputError(
            f"{name}: has too many routes to list, which a reading with returning_routes needs. "
            "It suits spaces of the paper's size."
        )
    return weights


@compiled
def _add_routes(
    first: np.ndarray, target: np.ndarray, factor: np.ndarray, budget: int, weights: np.ndarray
) -> bool:
    count = len(weights)
    route, next_move = np.zeros(count, np.int64), np.zeros(count, np.int64)
    so_far, is_on_route = np.ones(count), np.zeros(count, np.bool_)
    for start in range(count):
        depth, route[0], next_move[0], is_on_route[start] = 0, start, first[start], True
        while depth >= 0:
            move = next_move[depth]
            if move == first[route[depth] + 1]:
                is_on_route[route[depth]] = False
                depth -= 1
                continue
            budget -= 1
            if budget < 0:
                return False
            next_move[depth] += 1
            state, weight = target[move], so_far[depth] * factor[move]
            if is_on_route[state]:
                weights[start, state] += weight
            else:
                depth += 1
                route[depth], next_move[depth], so_far[depth] = state, first[state], weight
                is_on_route[state] = True
    return True
