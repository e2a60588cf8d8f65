"""A space's traffic as the links and sizes of a `Network`, and what a partition makes of them."""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components
from scipy.special import entr, rel_entr

from statecodes.clustering.ladder.potts import Network, contract
from statecodes.clustering.traffic import Traffic
from statecodes.compiling import compiled

_LEAST = 1e-12  # of the mean traffic; the moves of `maximise` take a weight of 0 for no link


def traffic_network(traffic: Traffic) -> tuple[Network, float]:
    """Return the network, and the weight in it of one step.

    A link weighs the steps along it either way and a state's size is its visits, both over the
    mean visits. No path passes through a state that ends the episode, so a row of holes must not
    tie its two banks together. Such a state keeps only its busiest way in.
    """
    space, steps = traffic.space, traffic.moves
    origin, target = space.origins, space.indices
    if space.terminal.any():
        kept = ~space.terminal[origin] & ~space.terminal[target]
        last = np.flatnonzero(~space.terminal[origin] & space.terminal[target])
        last = last[np.argsort(-steps[last], kind="stable")]
        kept[last[np.unique(target[last], return_index=True)[1]]] = True
        steps = steps * kept
    structure = target.astype(np.int32), space.indptr.astype(np.int32)
    links = csr_array((steps, *structure), shape=(len(space),) * 2)
    links = links + links.T
    visits = links.sum(axis=1) / 2 + traffic.stays
    step = 1 / (visits.mean() or 1)
    return as_network(links * step, visits * step), step


def as_network(links: csr_array, size: np.ndarray) -> Network:
    """Return the network of a symmetric matrix that has no diagonal."""
    structure = links.indptr.astype(np.uint32), links.indices.astype(np.uint32)
    weight = np.maximum(links.data, _LEAST).astype(np.float32)
    return Network(*structure, weight, np.maximum(size, _LEAST * (np.diff(links.indptr) + 1)))


def as_matrix(network: Network) -> csr_array:
    structure = network.indices.astype(np.int32), network.indptr.astype(np.int32)
    return csr_array((network.weight, *structure), shape=(len(network.size),) * 2)


def origins(network: Network) -> np.ndarray:
    return np.repeat(np.arange(len(network.size), dtype=np.uint32), np.diff(network.indptr))


def leaving_share(network: Network, labels: np.ndarray) -> float:
    """Return the share of all steps that lead from one cluster to another."""
    cut = _cut(*network[:3], labels.astype(np.uint32, copy=False))
    return float(cut / 2 / network.size.sum())


@compiled(nogil=True)
def _cut(indptr: np.ndarray, indices: np.ndarray, weight: np.ndarray, labels: np.ndarray) -> float:
    cut = 0.0
    for state in range(len(labels)):
        for link in range(indptr[state], indptr[state + 1]):
            if labels[indices[link]] != labels[state]:
                cut += weight[link]
    return cut


def concentration(network: Network, labels: np.ndarray) -> float:
    """Return the chance that two visits, drawn at random, are to the same cluster."""
    return float(np.square(np.bincount(labels, network.size) / network.size.sum()).sum())


def modularity(network: Network, labels: np.ndarray) -> float:
    """Return the share of steps that stay in their cluster, less that of steps to anywhere."""
    return 1 - leaving_share(network, labels) - concentration(network, labels)


def objective(network: Network, labels: np.ndarray, scale: float) -> float:
    """Return Q over the total size."""
    crowding = network.size.sum() / scale
    return -leaving_share(network, labels) - crowding * concentration(network, labels)


def description_length(network: Network, labels: np.ndarray, n_steps: float) -> float:
    """Return the nats that the clusters take to state, less those that they save on `n_steps`.

    This is a block model with a rate for each pair of clusters that touch.
    """
    count, total = int(labels.max()) + 1, network.size.sum()
    groups = contract(network, labels, count)
    source, share, between = origins(groups), groups.size / total, groups.weight / (2 * total)
    inside = np.maximum(share - np.bincount(source, between, count), 0)
    information = rel_entr(inside, share**2).sum()
    information += rel_entr(between, share[source] * share[groups.indices]).sum()
    naming = len(labels) * entr(np.bincount(labels) / len(labels)).sum()
    rates = (count + len(source) / 2) * np.log(max(n_steps, 1)) / 2
    return float(naming + rates - n_steps * information)


def within(network: Network, labels: np.ndarray) -> Network:
    """Return the network without the links between clusters."""
    kept = np.repeat(labels, np.diff(network.indptr)) == labels[network.indices]
    indptr = np.append(0, np.cumsum(kept))[network.indptr].astype(np.uint32)
    return Network(indptr, network.indices[kept], network.weight[kept], network.size)


def pieces(network: Network, labels: np.ndarray | None = None) -> np.ndarray:
    """Number the connected pieces of the clusters, or of the whole, by their first states."""
    links = as_matrix(network if labels is None else within(network, labels))
    return connected_components(links, directed=False)[1].astype(np.uint32)
