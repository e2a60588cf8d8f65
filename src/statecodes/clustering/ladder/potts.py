"""Eq. 26 as a Potts objective, and its maximisation by the moves of the Leiden algorithm.

To first order in the links that a partition cuts, the logarithm of Eq. 26 is a constant plus

    Q = - Σ over cut pairs K[i, j] / (1 + Σ_k K[i, k])  -  Σ over clusters size² / N

Here N is any scale, where the paper has the number of states. The cost of cutting a link is its
traffic, and so is the size of a state.

The moves are those of V. A. Traag, L. Waltman and N. J. van Eck, "From Louvain to Leiden:
guaranteeing well-connected communities", Scientific Reports 9:5233, 2019, with a greedy refinement.
"""

from typing import NamedTuple

import numpy as np

from statecodes.compiling import compiled

# Nodes are shuffled in blocks, so that those visited together lie together in memory.
_BLOCK = 512
_MOST_VISITS = 12  # of a node on average, in one round of moves
_TIE_BREAK = 1e-7


class Network(NamedTuple):
    """Symmetric CSR links with no diagonal. A node is a state or a group, and has a `size`."""

    indptr: np.ndarray  # uint32, like the indices and all labels, which spares a test of the sign
    indices: np.ndarray
    weight: np.ndarray  # float32: what cutting the link costs
    size: np.ndarray


def singletons(count: int) -> np.ndarray:
    return np.arange(count, dtype=np.uint32)


def maximise(
    network: Network, scale: float, rng: np.random.Generator, start: np.ndarray | None = None
) -> tuple[np.ndarray, Network]:
    """Run one pass of Leiden's moves, from the labels `start` or from every node alone.

    Returns connected clusters, numbered from 0, and the network whose nodes they are.
    """
    node = singletons(len(network.size))
    labels = node.copy() if start is None else start.astype(np.uint32)
    while True:
        count = len(network.size)
        order, seed = singletons(count), int(rng.integers(2**32))
        _shuffle(order, seed)
        _move_nodes(*network, 2 / scale, order, labels, seed)
        parts = singletons(count)
        n_parts = _refine(*network, 2 / scale, order, labels, parts)
        if n_parts == count:
            return node, network
        network = contract(network, parts, n_parts)
        inherited = np.empty(n_parts, np.uint32)
        inherited[parts] = labels
        _renumber(inherited, np.zeros(count, np.uint32))
        node, labels = parts[node], inherited


def contract(network: Network, labels: np.ndarray, count: int) -> Network:
    """Return the network of the `count` groups that `labels` names."""
    indptr, size = np.zeros(count + 1, np.uint32), np.zeros(count)
    indices, weight = np.empty_like(network.indices), np.empty_like(network.weight)
    _contract(*network, labels, indptr, indices, weight, size)
    return Network(indptr, indices[: indptr[-1]], weight[: indptr[-1]], size)


@compiled(nogil=True)
def _next_random(seed: int) -> int:
    """Step a linear congruential generator of 32 bits, of which the high ones are good."""
    return (seed * 1664525 + 1013904223) & 0xFFFFFFFF


@compiled(nogil=True)
def _shuffle(order: np.ndarray, seed: int) -> None:
    for place in range(len(order)):
        seed = _next_random(seed)
        other = place - (seed * (place % _BLOCK + 1) >> 32)
        order[place], order[other] = order[other], order[place]
    for block in range(len(order) // _BLOCK):
        seed = _next_random(seed)
        shift = _BLOCK * (seed * (block + 1) >> 32)
        for place in range(block * _BLOCK, (block + 1) * _BLOCK):
            order[place], order[place - shift] = order[place - shift], order[place]


@compiled(nogil=True)
def _move_nodes(
    indptr: np.ndarray,
    indices: np.ndarray,
    weight: np.ndarray,
    size: np.ndarray,
    crowding: float,
    order: np.ndarray,
    labels: np.ndarray,
    seed: int,
) -> None:
    """Move each node to its best cluster, and look again at the neighbours that it left."""
    count = len(size)
    total, pull = np.zeros(count), np.zeros(count)
    members, near = np.zeros(count, np.uint32), np.zeros(count + 1, np.uint32)
    unused, queue = np.zeros(count, np.uint32), np.zeros(count, np.uint32)
    is_settled = np.zeros(count, np.bool_)
    n_unused, head, n_waiting = 0, 0, count
    for node in range(count):
        total[labels[node]] += size[node]
        members[labels[node]] += 1
        queue[node] = order[node]
    for cluster in range(count):
        unused[n_unused] = cluster
        n_unused += members[cluster] == 0

    for _ in range(_MOST_VISITS * count):
        if not n_waiting:
            break
        node = queue[head]
        head, n_waiting = head + 1 if head + 1 < count else 0, n_waiting - 1
        is_settled[node] = True
        n_near = 0
        for link in range(indptr[node], indptr[node + 1]):
            cluster = labels[indices[link]]
            near[n_near] = cluster
            n_near += pull[cluster] == 0.0
            pull[cluster] += weight[link]
        home, price = labels[node], crowding * size[node]
        total[home] -= size[node]
        best, gain = home, pull[home] * (1 + _TIE_BREAK) - price * total[home]
        if gain < 0.0 and members[home] > 1:
            best, gain = unused[n_unused - 1], 0.0
        for slot in range(n_near):
            cluster, seed = near[slot], _next_random(seed)
            offer = pull[cluster] * (1 + seed * (_TIE_BREAK / 2**33)) - price * total[cluster]
            pull[cluster] = 0.0
            if offer > gain:
                best, gain = cluster, offer
        total[best] += size[node]
        if best == home:
            continue
        labels[node] = best
        n_unused -= members[best] == 0
        members[best] += 1
        members[home] -= 1
        if members[home] == 0:
            unused[n_unused] = home
            n_unused += 1
        for link in range(indptr[node], indptr[node + 1]):
            other = indices[link]
            if is_settled[other] and labels[other] != best:
                is_settled[other] = False
                tail = head + n_waiting
                queue[tail if tail < count else tail - count] = other
                n_waiting += 1


@compiled(nogil=True)
def _refine(
    indptr: np.ndarray,
    indices: np.ndarray,
    weight: np.ndarray,
    size: np.ndarray,
    crowding: float,
    order: np.ndarray,
    labels: np.ndarray,
    parts: np.ndarray,
) -> int:
    """Let each node that is still alone join a part of its own cluster. Returns the part count."""
    count = len(size)
    total, pull, near = size.copy(), np.zeros(count), np.zeros(count + 1, np.uint32)
    has_company = np.zeros(count, np.bool_)
    for node in order:
        if has_company[node]:
            continue
        n_near = 0
        for link in range(indptr[node], indptr[node + 1]):
            if labels[indices[link]] == labels[node]:
                part = parts[indices[link]]
                near[n_near] = part
                n_near += pull[part] == 0.0
                pull[part] += weight[link]
        best, gain = node, 0.0
        for slot in range(n_near):
            part = near[slot]
            offer = pull[part] - crowding * size[node] * total[part]
            pull[part] = 0.0
            if offer > gain:
                best, gain = part, offer
        if best != node:
            parts[node], has_company[best] = best, True
            total[best] += size[node]
    return _renumber(parts, np.zeros(count, np.uint32))


@compiled(nogil=True)
def _renumber(labels: np.ndarray, zeros: np.ndarray) -> int:
    """Number the labels from 0 in the order of their first nodes, and return how many there are."""
    count = 0
    for node in range(len(labels)):
        if zeros[labels[node]] == 0:
            count += 1
            zeros[labels[node]] = count
        labels[node] = zeros[labels[node]] - 1
    return count


@compiled(nogil=True)
def _contract(
    indptr: np.ndarray,
    indices: np.ndarray,
    weight: np.ndarray,
    size: np.ndarray,
    labels: np.ndarray,
    new_indptr: np.ndarray,
    new_indices: np.ndarray,
    new_weight: np.ndarray,
    new_size: np.ndarray,
) -> None:
    count = len(new_size)
    # The members of each group as a linked list, in which a node is its number plus 1.
    first, following = np.zeros(count, np.uint32), np.zeros(len(size), np.uint32)
    for node in range(len(size)):
        following[node], first[labels[node]] = first[labels[node]], node + 1
        new_size[labels[node]] += size[node]
    pull, near, filled = np.zeros(count), np.zeros(count + 1, np.uint32), 0
    for group in range(count):
        member, n_near = first[group], 0
        while member:
            for link in range(indptr[member - 1], indptr[member]):
                other = labels[indices[link]]
                near[n_near] = other
                n_near += pull[other] == 0.0
                pull[other] += weight[link]
            member = following[member - 1]
        for slot in range(n_near):
            other = near[slot]
            if other != group:
                new_indices[filled], new_weight[filled] = other, pull[other]
                filled += 1
            pull[other] = 0.0
        new_indptr[group + 1] = filled
