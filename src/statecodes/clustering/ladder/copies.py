"""Resampled and rewired copies of a network, against which a level is tried."""

import numpy as np
from scipy.sparse import csr_array

from statecodes.clustering.ladder.network import as_matrix, as_network, origins
from statecodes.clustering.ladder.potts import Network

_DRAWS_OF_A_LINK = 2.0  # with one, the copies doubt planted groups that are found without fault
_SWAP_ROUNDS = 8
_BALANCING_ROUNDS = 10


def resampled(network: Network, step: float | None, rng: np.random.Generator) -> Network:
    """Return a Bayesian bootstrap of the steps, each of which weighs `step`.

    Without a `step`, nothing says how well a link is known, and it counts as a few observations.
    """
    source = origins(network)
    is_upper = source < network.indices
    weight = network.weight[is_upper].astype(float)
    draws = np.full(len(weight), _DRAWS_OF_A_LINK) if step is None else np.maximum(weight / step, 1)
    weight *= rng.standard_gamma(draws) / draws
    return _from_links(network, source[is_upper], network.indices[is_upper], weight)


def rewired(network: Network, rng: np.random.Generator) -> Network:
    """Return a copy with its links swapped at random, and their weights dealt out again.

    Each state keeps its number of links, and very nearly its traffic.
    """
    source, count = origins(network).astype(np.int64), len(network.size)
    is_upper = source < network.indices
    ends = np.stack([source[is_upper], network.indices[is_upper]])
    half = ends.shape[1] // 2

    def keys(pairs: np.ndarray) -> np.ndarray:
        return pairs.min(axis=0) * count + pairs.max(axis=0)

    for _ in range(_SWAP_ROUNDS):
        ends = ends[:, rng.permutation(ends.shape[1])]
        ends = np.where(rng.random(ends.shape[1]) < 0.5, ends, ends[::-1])
        new = np.stack([ends[0, : 2 * half], np.roll(ends[1, : 2 * half], half)])
        both = np.append(keys(new), keys(ends))
        _, key, repeats = np.unique(both, return_inverse=True, return_counts=True)
        is_free = (repeats[key[: 2 * half]] == 1) & (new[0] != new[1])
        swapped = np.flatnonzero(is_free & np.roll(is_free, half))
        ends[:, swapped] = new[:, swapped]

    weight = rng.permutation(network.weight[is_upper]).astype(float)
    if len(weight) and np.ptp(weight):
        wanted = np.bincount(source, network.weight, count)
        for _ in range(_BALANCING_ROUNDS):
            present = np.bincount(ends.ravel(), np.tile(weight, 2), count)
            weight *= np.sqrt((wanted[ends] / present[ends]).prod(axis=0))
    return _from_links(network, ends[0], ends[1], weight)


def _from_links(old: Network, one: np.ndarray, other: np.ndarray, weight: np.ndarray) -> Network:
    """Return the states of `old` with new links. What stayed in place still does."""
    ends = one.astype(np.int32), other.astype(np.int32)
    links = csr_array((weight, ends), shape=(len(old.size),) * 2)
    links = links + links.T
    stays = np.maximum(old.size - as_matrix(old).sum(axis=1) / 2, 0)
    return as_network(links, stays + links.sum(axis=1) / 2)
