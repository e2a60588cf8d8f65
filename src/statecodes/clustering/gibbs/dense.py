"""The chains of `sparse`, drawn faster where a kernel is small and has few zeros, as in the paper.

A table holds each state's similarity to each cluster, so Eq. 23 needs no pass over the kernel's
rows. The products in it are not guarded against overflow, so ask `suits` first.
"""

import math
from typing import NamedTuple

import numpy as np

from statecodes.compiling import compiled, inlined

# With no entry above 1, a product of Eq. 23 stays under 129^128, which a float holds.
_MOST_STATES = 128
_LEAST_DENSITY = 0.2


class _Seats(NamedTuple):
    """The state of a chain. Clusters are numbered with no gaps, and a cut branch is in number n."""

    link: np.ndarray
    children: np.ndarray  # a row for each state: the `n_children` states that link to it
    n_children: np.ndarray
    cluster: np.ndarray
    size: np.ndarray
    to_cluster: np.ndarray  # clusters x states: the state's similarity to the cluster
    branch: np.ndarray
    to_branch: np.ndarray  # by state: its similarity to the branch


def suits(n_states: int, entries: np.ndarray) -> bool:
    """Return whether this sampler is safe and the faster, given a kernel's positive entries."""
    is_dense = len(entries) >= _LEAST_DENSITY * n_states**2
    return n_states <= _MOST_STATES and is_dense and bool(entries.max() <= 1)


def size_ratios(n_states: int) -> np.ndarray:
    """Return the denominators' part in Eq. 23, for each size of a branch and of a cluster."""
    sizes = np.arange(n_states + 1)
    joined = sizes[:, None] + sizes
    apart = sizes * np.log(sizes + n_states)
    return np.exp(apart[:, None] + apart - joined * np.log(joined + n_states))


@compiled(nogil=True, error_model="numpy")
def run_chain_block(
    kernel: np.ndarray,
    columns: np.ndarray,
    size_ratio: np.ndarray,
    alpha: float,
    seeds: np.ndarray,
    labels: np.ndarray,
    traces: np.ndarray,
) -> None:
    """Run a chain for each seed. `columns` is the kernel's transpose, and the diagonal is 0."""
    n = len(kernel)
    whole, real = np.zeros((n + 6, n + 1), np.uint64), np.zeros((n + 4, n + 1))
    seats = _Seats(whole[0], whole[6:], whole[1], whole[2], whole[3], real[3:], whole[4], real[0])
    order, ratio, running = whole[5, :n], real[1], real[2]
    for chain in range(len(seeds)):
        np.random.seed(seeds[chain])  # noqa: NPY002
        for state in range(n):
            seats.link[state] = seats.cluster[state] = order[state] = state
            seats.n_children[state], seats.size[state] = 0, 1
            other = int(np.random.random() * (state + 1))  # noqa: NPY002
            order[state], order[other] = order[other], order[state]
        n_clusters = n
        _fill_table(columns, seats, n_clusters)
        for sweep in range(traces.shape[1]):
            for state in order:
                home = seats.cluster[state]
                n_branch = _cut_branch(columns, seats, state)
                _weigh_clusters(size_ratio, seats, n_branch, n_clusters, ratio)
                uniform = np.random.random()  # noqa: NPY002
                _draw_link(kernel, seats, state, alpha, ratio, running, uniform)
                n_clusters = _seat_branch(seats, home, n_branch, n_clusters)
            # Filling the table afresh keeps rounding errors from building up.
            _fill_table(columns, seats, n_clusters)
            traces[chain, sweep] = _log_likelihood(seats, n)
        for state in range(n):
            labels[chain, state] = seats.cluster[state]


@inlined
def _cut_branch(columns: np.ndarray, seats: _Seats, state: int) -> int:
    """Remove the state's link, take its branch out of its cluster, and return the branch's size."""
    n, parent, home = len(columns), seats.link[state], seats.cluster[state]
    if parent != state:
        place = 0
        while seats.children[parent, place] != state:
            place += 1
        seats.n_children[parent] -= np.uint64(1)
        seats.children[parent, place] = seats.children[parent, seats.n_children[parent]]
    for other in range(n):
        seats.to_branch[other] = 0.0
    seats.branch[0], n_branch, visited = state, 1, 0
    while visited < n_branch:
        member = seats.branch[visited]
        seats.cluster[member], visited = n, visited + 1
        for place in range(seats.n_children[member]):
            seats.branch[n_branch], n_branch = seats.children[member, place], n_branch + 1
        for other in range(n):
            seats.to_branch[other] += columns[member, other]
    seats.size[home] -= np.uint64(n_branch)
    for other in range(n):
        seats.to_cluster[home, other] -= min(seats.to_branch[other], seats.to_cluster[home, other])
    return n_branch


@inlined
def _weigh_clusters(
    size_ratio: np.ndarray, seats: _Seats, n_branch: int, n_clusters: int, ratio: np.ndarray
) -> None:
    """Eq. 23 and 25: what the branch's members gain from each cluster, and its members from it."""
    n = len(seats.children)
    for near in range(n_clusters):
        ratio[near] = size_ratio[n_branch, seats.size[near]]
    for place in range(n_branch):
        member = seats.branch[place]
        share = 1 / (1 + seats.to_branch[member])
        for near in range(n_clusters):
            ratio[near] *= 1 + seats.to_cluster[near, member] * share
    for other in range(n):
        own = seats.cluster[other]
        ratio[own] *= 1 + seats.to_branch[other] / (1 + seats.to_cluster[own, other])
    ratio[n] = 1.0


@inlined
def _draw_link(
    kernel: np.ndarray,
    seats: _Seats,
    state: int,
    alpha: float,
    ratio: np.ndarray,
    running: np.ndarray,
    uniform: float,
) -> None:
    """Eq. 22: draw the new link, with the prior weight times the ratio of the cluster it joins."""
    total, parent = 0.0, 0
    for other in range(len(kernel)):
        total += kernel[state, other] * ratio[seats.cluster[other]]
        running[other] = total
    for other in range(len(kernel)):
        parent += running[other] <= uniform * (total + alpha)
    seats.link[state] = state
    if parent < len(kernel):
        seats.link[state], seats.children[parent, seats.n_children[parent]] = parent, state
        seats.n_children[parent] += np.uint64(1)


@inlined
def _seat_branch(seats: _Seats, home: int, n_branch: int, n_clusters: int) -> int:
    """Put the branch in the cluster that it now links to, and return the number of clusters."""
    n, target = len(seats.children), seats.cluster[seats.link[seats.branch[0]]]
    if target == n and seats.size[home] == 0:
        target = home
    elif target == n:
        target, n_clusters = np.uint64(n_clusters), n_clusters + 1
        seats.size[target] = 0
        for other in range(n):
            seats.to_cluster[target, other] = 0.0
    seats.size[target] += np.uint64(n_branch)
    for place in range(n_branch):
        seats.cluster[seats.branch[place]] = target
    for other in range(n):
        seats.to_cluster[target, other] += seats.to_branch[other]
    if seats.size[home] == 0:  # The last cluster takes its number.
        n_clusters -= 1
        seats.size[home] = seats.size[n_clusters]
        for other in range(n):
            seats.to_cluster[home, other] = seats.to_cluster[n_clusters, other]
            if seats.cluster[other] == np.uint64(n_clusters):
                seats.cluster[other] = home
    return n_clusters


@inlined
def _fill_table(columns: np.ndarray, seats: _Seats, n_clusters: int) -> None:
    for near in range(n_clusters):
        for state in range(len(columns)):
            seats.to_cluster[near, state] = 0.0
    for member in range(len(columns)):
        own = seats.cluster[member]
        for state in range(len(columns)):
            seats.to_cluster[own, state] += columns[member, state]


@inlined
def _log_likelihood(seats: _Seats, n: int) -> float:
    """Eq. 26."""
    total = 0.0
    for state in range(n):
        own = seats.cluster[state]
        total += math.log((1.0 + seats.to_cluster[own, state]) / (seats.size[own] + n))
    return total
