"""The compiled Gibbs sampler of the distance-dependent Chinese restaurant process (Eq. 22-25).

Each state links to one state, and the clusters are the connected parts of the links. Cutting the
link of a state frees its *branch*: the states whose links lead to it. Only the branch and its
neighbours in the kernel enter the ratio of Eq. 23, so nothing else is recomputed.
"""

import math
from typing import NamedTuple

import numpy as np

from statecodes.compiling import compiled, inlined

_NONE = -1
# Eq. 23 is kept as a product, which spares a logarithm a state, until it grows past this.
_LARGEST_PRODUCT = 1e100


class SparseRows(NamedTuple):
    """A CSR matrix with no diagonal and no stored zeros."""

    start: np.ndarray
    state: np.ndarray
    value: np.ndarray


class _Seats(NamedTuple):
    """The state of a chain."""

    link: np.ndarray
    first_child: np.ndarray  # With next_sibling, lists the states that link to each state.
    next_sibling: np.ndarray
    cluster: np.ndarray  # A cut branch is in the spare cluster, whose number is the state count.
    size: np.ndarray
    unused: np.ndarray  # a stack of the numbers that no cluster has
    support: np.ndarray  # the sum in Eq. 25: each state's similarity to the rest of its cluster
    log_denominator: np.ndarray  # of Eq. 25, for a cluster of each size


class _Move(NamedTuple):
    """Working space for one move."""

    branch: np.ndarray
    candidates: np.ndarray  # the clusters that the state can link to
    touched: np.ndarray  # the states that are similar to some member of the branch
    from_branch: np.ndarray  # by state: its similarity to the branch; 0 between moves
    to_cluster: np.ndarray  # by cluster: one member's similarity to it
    prior: np.ndarray  # by cluster: the prior weight of linking to it; 0 between moves
    ratio: np.ndarray  # by cluster: Eq. 23 is ratio × exp(log_ratio)
    log_ratio: np.ndarray


@compiled(nogil=True, error_model="numpy")
def run_chain_block(
    rows: SparseRows,
    columns: SparseRows,
    alpha: float,
    seeds: np.ndarray,
    labels: np.ndarray,
    traces: np.ndarray,
) -> None:
    """Run a chain for each seed, and fill its row of `labels` and `traces`."""
    n = labels.shape[1]
    # Indices into other arrays are unsigned where they can be, which spares a test of their sign.
    signed, unsigned = np.zeros((6, n), np.int64), np.zeros((4, n + 1), np.uint32)
    real, order = np.zeros((7, n + 1)), signed[5]
    seats = _Seats(
        signed[0], signed[1], signed[2], unsigned[0], signed[3], signed[4], real[0], real[1]
    )
    move = _Move(unsigned[1], unsigned[2], unsigned[3], real[2], real[3], real[4], real[5], real[6])
    for size in range(n + 1):
        seats.log_denominator[size] = size * math.log(size + n)

    for chain in range(len(seeds)):
        # Numba keeps one generator for each thread, apart from NumPy's global one.
        np.random.seed(seeds[chain])  # noqa: NPY002
        for state in range(n):
            seats.link[state] = seats.cluster[state] = order[state] = state
            seats.first_child[state], seats.size[state], seats.support[state] = _NONE, 1, 0.0
            other = int(np.random.random() * (state + 1))  # noqa: NPY002
            order[state], order[other] = order[other], order[state]
        n_unused = np.int64(0)  # a bare 0 would compile the last step twice
        for sweep in range(traces.shape[1]):
            for state in order:
                home = seats.cluster[state]
                n_branch = _cut_branch(seats, move, state)
                n_candidates = _list_candidates(rows, seats, move, state, alpha, n_branch)
                _weigh_branch(rows, seats, move, n_branch, n_candidates)
                n_touched = _weigh_others(columns, seats, move, n_branch, home)
                uniform = np.random.random()  # noqa: NPY002
                _draw_link(rows, seats, move, state, n_candidates, uniform)
                n_unused = _seat_branch(rows, seats, move, home, n_branch, n_touched, n_unused)
            traces[chain, sweep] = _log_likelihood(rows, seats)
        for state in range(n):
            labels[chain, state] = seats.cluster[state]


@inlined
def _cut_branch(seats: _Seats, move: _Move, state: int) -> int:
    """Remove the state's link, move its branch to the spare cluster, and return its size."""
    parent, home = seats.link[state], seats.cluster[state]
    if parent != state:
        child = seats.first_child[parent]
        if child == state:
            seats.first_child[parent] = seats.next_sibling[state]
        else:
            while seats.next_sibling[child] != state:
                child = seats.next_sibling[child]
            seats.next_sibling[child] = seats.next_sibling[state]
    move.branch[0], n_branch, visited = state, 1, 0
    while visited < n_branch:
        seats.cluster[move.branch[visited]] = len(seats.link)
        child = seats.first_child[move.branch[visited]]
        while child != _NONE:
            move.branch[n_branch] = child
            n_branch += 1
            child = seats.next_sibling[child]
        visited += 1
    seats.size[home] -= n_branch
    return n_branch


@inlined
def _list_candidates(
    rows: SparseRows, seats: _Seats, move: _Move, state: int, alpha: float, n_branch: int
) -> int:
    """Find each candidate's prior weight (Eq. 4), and the denominators' part in its Eq. 23."""
    n_candidates = 0
    move.prior[len(seats.link)] = alpha
    for entry in range(rows.start[state], rows.start[state + 1]):
        near = seats.cluster[rows.state[entry]]
        move.candidates[n_candidates] = near
        n_candidates += move.prior[near] == 0.0
        move.prior[near] += rows.value[entry]
    for slot in range(n_candidates):
        near = move.candidates[slot]
        apart = seats.log_denominator[n_branch] + seats.log_denominator[seats.size[near]]
        move.log_ratio[near] = apart - seats.log_denominator[n_branch + seats.size[near]]
        move.ratio[near] = 1.0
    return n_candidates


@inlined
def _weigh_branch(
    rows: SparseRows, seats: _Seats, move: _Move, n_branch: int, n_candidates: int
) -> None:
    """Eq. 23 and 25: what each member of the branch gains from joining each candidate."""
    spare = len(seats.link)
    for position in range(n_branch if n_candidates else 0):
        member = move.branch[position]
        move.to_cluster[spare] = 1.0
        for slot in range(n_candidates):
            move.to_cluster[move.candidates[slot]] = 0.0
        for entry in range(rows.start[member], rows.start[member + 1]):
            move.to_cluster[seats.cluster[rows.state[entry]]] += rows.value[entry]
        for slot in range(n_candidates):
            near = move.candidates[slot]
            _multiply(move, near, 1.0 + move.to_cluster[near] / move.to_cluster[spare])


@inlined
def _weigh_others(columns: SparseRows, seats: _Seats, move: _Move, n_branch: int, home: int) -> int:
    """Eq. 23 and 25: what the members of each candidate gain from the branch.

    The states that the branch left behind at `home` first lose its support.
    """
    n_touched = 0
    for position in range(n_branch):
        member = move.branch[position]
        for entry in range(columns.start[member], columns.start[member + 1]):
            other = columns.state[entry]
            move.touched[n_touched] = other
            n_touched += move.from_branch[other] == 0.0
            move.from_branch[other] += columns.value[entry]
    for slot in range(n_touched):
        other = move.touched[slot]
        near = seats.cluster[other]
        if near == home:
            seats.support[other] = max(seats.support[other] - move.from_branch[other], 0.0)
        if near != len(seats.link) and move.prior[near] > 0.0:
            _multiply(move, near, 1.0 + move.from_branch[other] / (1.0 + seats.support[other]))
    return n_touched


@inlined
def _multiply(move: _Move, cluster: int, factor: float) -> None:
    move.ratio[cluster] *= factor
    if move.ratio[cluster] > _LARGEST_PRODUCT:
        move.log_ratio[cluster] += math.log(move.ratio[cluster])
        move.ratio[cluster] = 1.0


@inlined
def _draw_link(
    rows: SparseRows, seats: _Seats, move: _Move, state: int, n_candidates: int, uniform: float
) -> None:
    """Eq. 22: draw the new link, with the prior weight times the ratio of the cluster it joins."""
    spare, shift = len(seats.link), 0.0
    for slot in range(n_candidates):
        shift = max(shift, move.log_ratio[move.candidates[slot]])
    move.ratio[spare] = math.exp(-shift) if shift else 1.0
    total = move.prior[spare] * move.ratio[spare]
    for slot in range(n_candidates):
        near = move.candidates[slot]
        move.ratio[near] *= math.exp(move.log_ratio[near] - shift)
        total += move.prior[near] * move.ratio[near]
        move.prior[near] = 0.0
    remaining, seats.link[state] = uniform * total, state
    for entry in range(rows.start[state], rows.start[state + 1]):
        parent = rows.state[entry]
        remaining -= rows.value[entry] * move.ratio[seats.cluster[parent]]
        if remaining < 0.0:
            seats.link[state], seats.next_sibling[state] = parent, seats.first_child[parent]
            seats.first_child[parent] = state
            break


@inlined
def _seat_branch(
    rows: SparseRows,
    seats: _Seats,
    move: _Move,
    home: int,
    n_branch: int,
    n_touched: int,
    n_unused: int,
) -> int:
    """Put the branch in the cluster that it now links to, and return the new `n_unused`."""
    target = seats.cluster[seats.link[move.branch[0]]]
    if seats.size[home] == 0:
        seats.unused[n_unused] = home
        n_unused += 1
    if target == len(seats.link):
        n_unused -= 1
        target = np.uint32(seats.unused[n_unused])
    for slot in range(n_touched):
        other = move.touched[slot]
        if seats.cluster[other] == target:
            seats.support[other] += move.from_branch[other]
        move.from_branch[other] = 0.0
    seats.size[target] += n_branch
    for position in range(n_branch):
        seats.cluster[move.branch[position]] = target
    for position in range(n_branch if target != home else 0):
        _sum_support(rows, seats, np.int64(move.branch[position]))
    return n_unused


@inlined
def _sum_support(rows: SparseRows, seats: _Seats, state: int) -> None:
    total, own = 0.0, seats.cluster[state]
    for entry in range(rows.start[state], rows.start[state + 1]):
        total += rows.value[entry] * (seats.cluster[rows.state[entry]] == own)
    seats.support[state] = total


@inlined
def _log_likelihood(rows: SparseRows, seats: _Seats) -> float:
    """Eq. 26. Summing the supports afresh also keeps rounding errors from building up."""
    n, total = len(seats.link), 0.0
    for state in range(n):
        _sum_support(rows, seats, state)
        total += math.log((1.0 + seats.support[state]) / (seats.size[seats.cluster[state]] + n))
    return total
