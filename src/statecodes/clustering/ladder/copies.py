"""Resampled and rewired copies of a network, against which a level is tried."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.sparse import csr_array, diags_array

from statecodes.clustering.ladder.network import as_matrix, as_network, origins
from statecodes.clustering.ladder.potts import Network

_DRAWS_OF_A_LINK = 2.0  # with one, the copies doubt planted groups that are found without fault
_STRETCHES = 20
_TINY = 1e-9
_SWAP_ROUNDS = 8
_BALANCING_ROUNDS = 10


def by_stretch(count: int, origin: np.ndarray, target: np.ndarray) -> list[csr_array]:
    """Cut a log's moves into stretches, and count those of each from the lower state up."""
    ends = np.sort([origin, target], axis=0).astype(np.int32)
    return [
        csr_array((np.ones(each.shape[1]), tuple(each)), shape=(count, count))
        for each in np.array_split(ends, _STRETCHES, axis=1)
    ]


def resampled(
    network: Network,
    step: float | None,
    rng: np.random.Generator,
    stretches: Sequence[csr_array] = (),
) -> Network:
    """Return a Bayesian bootstrap of the steps, each of which weighs `step`.

    Without a `step`, nothing says how well a link is known, and it counts as a few observations.
    The steps of a log depend on those before, so its `stretches` are drawn in their place.
    """
    source = origins(network)
    is_upper = source < network.indices
    weight = network.weight[is_upper].astype(float)
    ends = source[is_upper], network.indices[is_upper]
    if stretches and len(weight):
        drawn: Any = sum(each * rng.standard_exponential() for each in stretches)
        seen: Any = sum(stretches)
        weight *= (drawn[ends] + _TINY) / (seen[ends] + _TINY)
    else:
        draws = np.full(len(weight), _DRAWS_OF_A_LINK) if step is None else weight / step
        weight *= rng.standard_gamma(draws.clip(1)) / draws.clip(1)
    return _from_links(network, *ends, weight)


def halved(
    network: Network, stretches: Sequence[csr_array], rng: np.random.Generator
) -> list[Network]:
    """Deal a log's stretches into two networks, each with as much traffic as the whole."""
    halves = []
    for dealt in np.split(rng.permutation(len(stretches)), 2):
        steps: Any = sum(stretches[each] for each in dealt)
        steps = (steps + steps.T) * (network.size.sum() / max(steps.sum(), 1))
        links = csr_array(steps - diags_array(steps.diagonal()))
        links.eliminate_zeros()
        halves.append(as_network(links, steps.sum(axis=1) / 2))
    return halves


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
