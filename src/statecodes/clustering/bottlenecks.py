"""The states through which one cluster is left for another."""

from typing import NamedTuple

import numpy as np

from statecodes.clustering.summaries import rank_descending
from statecodes.clustering.traffic import Traffic


class Bottlenecks(NamedTuple):
    """Border states, those of the coarsest level first, and within a level the narrowest."""

    state: np.ndarray
    level: np.ndarray  # the coarsest at which the state is on a border
    beyond: np.ndarray  # the cluster of that level on the other side
    narrowness: np.ndarray  # its share of that border's traffic, times that share of its own


def find_bottlenecks(traffic: Traffic, levels: np.ndarray) -> Bottlenecks:
    """Rank the states on the borders of nested `levels`, which are listed finest first.

    A move into a hole, or any other that ends the episode, leads nowhere and crosses no border.
    """
    space = traffic.space
    passes = ~space.terminal[space.origins] & ~space.terminal[space.indices]
    if space.ending is not None:
        passes &= ~space.ending
    ends = space.origins[passes], space.indices[passes]
    state, other = np.concatenate(ends), np.concatenate(ends[::-1])
    flow = np.tile(traffic.moves[passes], 2)
    own_steps = np.bincount(state, flow, len(space))
    is_listed = np.zeros(len(space), dtype=bool)
    none = np.zeros(0, dtype=int)
    found = [Bottlenecks(none, none, none, np.zeros(0))]
    for level, labels in reversed(list(enumerate(levels))):
        crosses = labels[state] != labels[other]
        keys, key = np.unique(
            state[crosses] * len(space) + labels[other[crosses]], return_inverse=True
        )
        (gate, beyond), steps = np.divmod(keys, len(space)), np.bincount(key, flow[crosses])
        border = np.unique(labels[gate] * len(space) + beyond, return_inverse=True)[1]
        narrowness = steps / np.bincount(border, steps)[border] * (steps / own_steps[gate])
        order = rank_descending(narrowness)
        order = order[np.sort(np.unique(gate[order], return_index=True)[1])]
        order = order[~is_listed[gate[order]]]
        is_listed[gate] = True
        found.append(
            Bottlenecks(gate[order], np.full(len(order), level), beyond[order], narrowness[order])
        )
    return Bottlenecks(*map(np.concatenate, zip(*found, strict=True)))
