from collections import Counter
from unittest import mock

import numpy as np
import pytest
from gibbs_reference import exact_posterior, log_likelihood, reference_chain
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse, stats

from statecodes import InputError, sample_partitions
from statecodes.clustering.gibbs import chains as sampler
from statecodes.clustering.gibbs import dense as dense_gibbs
from statecodes.clustering.gibbs.chains import run_chains


def random_kernel(n, seed, density=1.0, symmetric=True):
    random = np.random.default_rng(seed)
    kernel = random.random((n, n)) ** 3 * (random.random((n, n)) < density)
    return np.maximum(kernel, kernel.T) if symmetric else kernel


@pytest.mark.parametrize(("symmetric", "density"), [(True, 1.0), (False, 0.7)])
def test_partition_frequencies_match_the_enumerated_posterior(symmetric, density):
    kernel, n_chains = random_kernel(5, 1, density, symmetric), 40_000
    posterior = exact_posterior(kernel, alpha=0.6)
    counts = Counter(map(tuple, run_chains(kernel, range(n_chains), 0.6, 15).labels.tolist()))
    possible = [labels for labels, probability in posterior.items() if probability > 0]
    assert len(posterior) == 52
    assert set(counts) <= set(possible)
    expected = [n_chains * posterior[labels] for labels in possible]
    assert stats.chisquare([counts[labels] for labels in possible], expected).pvalue > 0.001


def run_with(dense, *arguments):
    with mock.patch.object(dense_gibbs, "suits", return_value=dense):
        return run_chains(*arguments)


@given(
    dense=st.booleans(),
    n=st.integers(1, 12),
    seed=st.integers(0, 2**32 - 1),
    density=st.sampled_from([0.15, 0.4, 1.0]),
    symmetric=st.booleans(),
    alpha=st.sampled_from([0.008, 0.5]),
)
def test_a_chain_equals_the_plain_reference(dense, n, seed, density, symmetric, alpha):
    kernel = random_kernel(n, seed, density, symmetric)
    chains = run_with(dense, kernel, [seed], alpha, 5)
    assert chains.labels[0].tolist() == reference_chain(kernel, alpha, 5, seed).tolist()
    assert chains.log_likelihood[0, -1] == pytest.approx(log_likelihood(kernel, chains.labels[0]))


@pytest.mark.parametrize("scale", [1e-3, 0.03, 1e3])
@pytest.mark.parametrize("n", [27, 128])
def test_both_samplers_draw_the_same_long_chains(n, scale):
    values = np.random.default_rng(n).random(n)
    kernel = np.exp(-abs(values[:, None] - values) / scale)
    assert dense_gibbs.suits(n, kernel[kernel > 0])
    table, rows = (run_with(dense, kernel, range(4), 0.008, 50) for dense in (True, False))
    assert np.array_equal(table.labels, rows.labels)
    assert table.log_likelihood == pytest.approx(rows.log_likelihood, rel=1e-12)


def test_a_dense_kernel_with_huge_entries_keeps_its_small_ones():
    kernel = random_kernel(8, 0) * np.where(random_kernel(8, 1) > 0.5, 1e18, 1)
    for seed in range(20):
        labels = run_chains(kernel, [seed], 0.5, 3).labels[0]
        assert labels.tolist() == reference_chain(kernel, 0.5, 3, seed).tolist()


def test_ratios_past_the_range_of_floats_do_not_overflow():
    # Joining the hub's cluster multiplies the likelihood by about 1e10 for each of 40 states.
    kernel = np.zeros((42, 42))
    kernel[:, 0], kernel[0, 1] = 1e10, 1e-300
    kernel[:2, 2:] = 1e-3
    for seed in range(5):
        labels = run_chains(kernel, [seed], 0.08, 2).labels[0]
        assert labels.tolist() == reference_chain(kernel, 0.08, 2, seed).tolist()


def test_a_chain_depends_on_its_own_seed_only(monkeypatch):
    kernel = random_kernel(30, 0, density=0.1)
    together = run_chains(kernel, range(8), n_sweeps=10)
    monkeypatch.setattr(sampler, "thread_count", lambda: 3)
    monkeypatch.setattr(sampler, "_WORK_PER_BLOCK", 1)
    reports = []
    apart = run_chains(kernel, range(8)[::-1], n_sweeps=10, progress=lambda *at: reports.append(at))
    assert np.array_equal(together.labels, apart.labels[::-1])
    assert np.array_equal(together.log_likelihood, apart.log_likelihood[::-1])
    assert len(np.unique(together.labels, axis=0)) > 1
    assert reports == [(done, 8) for done in range(1, 9)]


@pytest.mark.parametrize("form", [sparse.csr_array, sparse.csc_matrix, sparse.coo_array])
def test_sparse_and_dense_kernels_give_the_same_chains(form):
    kernel = random_kernel(20, 2, density=0.2, symmetric=False)
    assert np.array_equal(sample_partitions(form(kernel)), sample_partitions(kernel))


@pytest.mark.parametrize("variable", ["OMP_NUM_THREADS", "NUMBA_NUM_THREADS"])
def test_thread_limits_are_respected(monkeypatch, variable):
    monkeypatch.setattr(sampler.numba.config, "NUMBA_NUM_THREADS", 8)
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    monkeypatch.delenv("NUMBA_NUM_THREADS", raising=False)
    assert sampler.thread_count() == 8
    monkeypatch.setenv(variable, "3")
    assert sampler.thread_count() == 3


@pytest.mark.parametrize(
    ("kernel", "options", "message"),
    [
        (np.ones((2, 3)), {}, r"shape \(2, 3\)"),
        (np.ones((0, 0)), {}, "square"),
        ([[1, 2], [3]], {}, "matrix of numbers"),
        ([[0, -1], [1, 0]], {}, r"kernel\[0, 1\] is -1"),
        ([[0, 1], [np.nan, 0]], {}, r"kernel\[1, 0\] is nan"),
        (np.ones((2, 2)), {"alpha": 0}, "alpha"),
        (np.ones((2, 2)), {"n_chains": 0}, "n_chains"),
        (np.ones((2, 2)), {"n_sweeps": 2.5}, "n_sweeps"),
        (np.ones((2, 2)), {"random_state": "a"}, "random_state"),
    ],
)
def test_bad_arguments_are_named(kernel, options, message):
    with pytest.raises(InputError, match=message):
        sample_partitions(kernel, **options)
