"""Partitions drawn from the geCRP posterior of any kernel (Eq. 19-25)."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, NamedTuple

import numba
import numpy as np

from statecodes.checks import check_count, check_positive
from statecodes.clustering.gibbs import dense, sparse
from statecodes.clustering.gibbs.sparse import SparseRows
from statecodes.clustering.summaries import canonical_rows
from statecodes.errors import InputError
from statecodes.seeds import RandomState, derive_seed, master_seed

# Kernel entries times sweeps in one compiled call: enough to hide the cost of the call, and few
# enough for the progress bar and Ctrl-C to respond.
_WORK_PER_BLOCK = 2_000_000
_LARGEST_WEIGHT = 1e50


class Chains(NamedTuple):
    """The outcome of independent chains."""

    labels: np.ndarray
    """Chains x states: the last partition, with clusters numbered from 0 by their first state."""
    log_likelihood: np.ndarray
    """Chains x sweeps: Eq. 26 after each sweep."""


def sample_partitions(
    kernel: Any,
    alpha: float = 0.08,
    n_chains: int = 25,
    n_sweeps: int = 50,
    random_state: RandomState = 0,
) -> np.ndarray:
    """Draw one partition from each of several Gibbs chains, as chains × states.

    Parameters
    ----------
    kernel
        The prior weight of a link from each row's state to each column's. It is a non-negative
        array or SciPy sparse matrix. It need not be symmetric, and its diagonal is ignored.
    alpha
        The weight of a link from a state to itself.
    n_chains, n_sweeps
        The number of chains, and the length of each.
    random_state
        The seed.

    References
    ----------
    Maisto, Donnarumma and Pezzulo, "Nonparametric Problem-Space Clustering", Entropy 18(2):61,
    2016, Section 2.

    Examples
    --------
    >>> pairs = np.kron(np.eye(2), np.ones((2, 2)))
    >>> sample_partitions(pairs, alpha=1e-6, n_chains=1).tolist()
    [[0, 0, 1, 1]]
    """
    return run_chains(kernel, chain_seeds(random_state, n_chains), alpha, n_sweeps).labels


def chain_seeds(random_state: RandomState, n_chains: int) -> list[int]:
    """Return a seed for each chain. More chains leave the seeds of the first ones as they were."""
    check_count("n_chains", n_chains)
    master = master_seed(random_state)
    return [derive_seed(master, "chain", chain) for chain in range(n_chains)]


def run_chains(
    kernel: Any,
    seeds: Sequence[int] | np.ndarray,
    alpha: float = 0.08,
    n_sweeps: int = 50,
    *,
    progress: Callable[[int, int], None] | None = None,
) -> Chains:
    """Run one chain for each 32-bit seed. A chain depends on its own seed and on no other.

    A chain starts with each state alone, and visits the states in a random order of its own.
    `progress` is called with the number of chains done and the number in all.
    """
    check_positive("alpha", alpha)
    check_count("n_sweeps", n_sweeps)
    rows, columns = _sparse_rows_and_columns(kernel)
    seed_array = np.array(seeds, dtype=np.uint32)
    n_chains, n_states = len(seed_array), len(rows.start) - 1
    chains = Chains(np.empty((n_chains, n_states), np.int32), np.empty((n_chains, n_sweeps)))
    block_size = max(1, _WORK_PER_BLOCK // ((len(rows.value) + n_states) * n_sweeps))
    sample = _sampler(rows, columns)

    def run_block(first: int) -> int:
        block = slice(first, first + block_size)
        labels, traces = chains.labels[block], chains.log_likelihood[block]
        sample(float(alpha), seed_array[block], labels, traces)
        labels[:] = canonical_rows(labels)
        return first + len(labels)

    pool = ThreadPoolExecutor(thread_count())
    try:
        for done in pool.map(run_block, range(0, n_chains, block_size)):
            if progress:
                progress(done, n_chains)
    finally:
        pool.shutdown(cancel_futures=True)
    return chains


def _sampler(rows: SparseRows, columns: SparseRows) -> Callable[..., None]:
    """Return the faster of two samplers that draw the same chains."""
    n_states = len(rows.start) - 1
    if not dense.suits(n_states, rows.value):
        return partial(sparse.run_chain_block, rows, columns)
    kernel = np.zeros((n_states, n_states))
    kernel[np.arange(n_states).repeat(np.diff(rows.start).astype(int)), rows.state] = rows.value
    tables = kernel, kernel.T.copy(), dense.size_ratios(n_states)
    return partial(dense.run_chain_block, *tables)


def thread_count() -> int:
    """Return the cores available, or NUMBA_NUM_THREADS or OMP_NUM_THREADS if either is lower."""
    limits = [os.environ.get(name, "") for name in ("NUMBA_NUM_THREADS", "OMP_NUM_THREADS")]
    cores = numba.config.NUMBA_NUM_THREADS  # type: ignore[attr-defined]
    return max(1, min([cores, *(int(limit) for limit in limits if limit.isdecimal())]))


def _sparse_rows_and_columns(kernel: Any) -> tuple[SparseRows, SparseRows]:
    """Check a kernel, and return it and its transpose in the form that the sampler reads."""
    is_sparse = hasattr(kernel, "tocoo")
    if not is_sparse:
        try:
            kernel = np.asarray(kernel, dtype=float)
        except (TypeError, ValueError):
            raise InputError("The kernel must be a square matrix of numbers.") from None
    if kernel.ndim != 2 or kernel.shape[0] != kernel.shape[1] or kernel.shape[0] == 0:
        raise InputError(f"The kernel must be a square matrix, not one of shape {kernel.shape}.")
    if is_sparse:
        entries = kernel.tocsr().astype(float)
        entries.sum_duplicates()
        entries = entries.tocoo()
        row, column, value = entries.row, entries.col, entries.data
    else:
        row, column = np.nonzero(kernel)
        value = kernel[row, column]
    kept = (row != column) & (value != 0)
    row, column, value = row[kept], column[kept], value[kept]
    for bad in np.flatnonzero(~((value > 0) & (value <= _LARGEST_WEIGHT)))[:1]:
        raise InputError(
            f"kernel[{row[bad]}, {column[bad]}] is {value[bad]}. "
            f"Entries must be between 0 and {_LARGEST_WEIGHT:g}."
        )

    def compress(major: np.ndarray, minor: np.ndarray) -> SparseRows:
        order = np.argsort(major, kind="stable")
        starts = np.searchsorted(major[order], np.arange(kernel.shape[0] + 1))
        return SparseRows(starts.astype(np.uint64), minor[order].astype(np.uint32), value[order])

    rows, columns = compress(row, column), compress(column, row)
    # A symmetric kernel is held once, which halves what must fit in the processor's cache.
    return rows, rows if all(map(np.array_equal, rows, columns)) else columns
