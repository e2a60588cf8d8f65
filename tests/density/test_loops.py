"""Each fast kernel of the density core, against a slow and obvious version."""

import numpy as np
import pytest
from scipy.optimize import approx_fprime, minimize, rosen, rosen_der

from statecodes.density import loops
from statecodes.density.kernels import clipped_exp, gaussian, low_rank_factor, squared_distances
from statecodes.density.objectives import solve_ridges
from statecodes.density.subspace import search_loops
from statecodes.density.subspace.lbfgs import minimise

PRECISIONS = [(np.float32, 5e-6), (np.float64, 1e-13)]


def kernel_matrix(seed, width, dtype=np.float64):
    points = np.random.default_rng(seed).random((60, 1 + seed % 3))
    return gaussian(squared_distances(points, points), width).astype(dtype)


@pytest.mark.parametrize(("dtype", "tolerance"), PRECISIONS)
def test_exp_is_numpys_within_its_range(dtype, tolerance):
    values = np.append(np.linspace(-5, 100, 997), [np.inf, -np.inf, np.nan]).astype(dtype)
    values = values.reshape(10, -1).T
    found = clipped_exp(values, -0.5)
    assert found.dtype == dtype
    expected = np.exp(np.clip(-0.5 * values.astype(float), -40, 0))
    np.testing.assert_allclose(found, expected, rtol=tolerance)


def test_distances_are_the_sums_of_squares():
    centres, points = np.random.default_rng(0).normal(size=(2, 3, 11))
    slow = ((centres.T[:7, None] - points.T) ** 2).sum(axis=2)
    assert loops.distances(centres, 7, points) == pytest.approx(slow)
    assert squared_distances(1e6 + centres.T[:7], 1e6 + points.T) == pytest.approx(slow)


@pytest.mark.parametrize("factored", [False, True])
def test_pulls_are_the_sums_over_pairs(factored):
    rng = np.random.default_rng(0)
    (Kz, Ky), alpha, Z = rng.random((2, 4, 9)), rng.normal(size=4), rng.normal(size=(2, 9))
    X, slow = rng.normal(size=(5, 9)), np.zeros((2, 5))
    F = rng.random((2, 4))
    fitted = 0.7 * F.T @ F @ np.diag(alpha) @ Kz
    for k, i in np.ndindex(4, 9):
        pull = alpha[k] * Kz[k, i] * (Ky[k, i] - fitted[k, i]) * (Z[:, i] - Z[:, k])
        slow += np.outer(pull, X[:, i] - X[:, k])
    H = F if factored else F.T @ F
    assert loops.sum_pulls(Kz, Ky, H, alpha, 0.7, Z, X, 3.0) == pytest.approx(3 * slow)


@pytest.mark.parametrize(("dtype", "tolerance"), [(np.float32, 2e-3), (np.float64, 1e-9)])
@pytest.mark.parametrize("width", [0.003, 0.03, 0.3, 30])
def test_ridges_solved_together_are_those_solved_apart(dtype, tolerance, width):
    ridges = np.array([0.01, 0.3, 100])
    for seed in range(6):
        U, v = kernel_matrix(seed, width, dtype), np.random.default_rng(seed).random(60)
        for ridge, alpha in zip(ridges, solve_ridges(U / 4, 4.0, v, ridges), strict=True):
            slow = np.linalg.solve(U + ridge * np.eye(60), v)
            assert np.linalg.norm(alpha - slow) < tolerance * np.linalg.norm(slow)


def test_a_system_that_rounding_made_indefinite_gets_a_heavier_ridge():
    U, v = np.diag([1.0, -1e-4]), np.ones(2)
    light, heavy = solve_ridges(U / 4, 4.0, v, np.array([2e-5, 1.0]))
    assert light == pytest.approx(1 / (np.diag(U) + 2e-4))
    assert heavy == pytest.approx(1 / (np.diag(U) + 1))


@pytest.mark.parametrize("width", [0.003, 0.3, 30])
def test_low_rank_factor_gives_the_matrix_back(width):
    matrix = kernel_matrix(0, width)
    factor = low_rank_factor(matrix, 1e-7)
    assert abs(factor.T @ factor - matrix).max() <= 1e-7
    assert width < 0.1 or len(factor) < 15


def test_gram_schmidt_is_a_qr_factorisation():
    rows = np.random.default_rng(0).normal(size=(3, 6))
    basis, transform = search_loops.gram_schmidt(rows)
    q, r = np.linalg.qr(rows.T)
    assert basis == pytest.approx((q * np.sign(np.diag(r))).T)
    assert transform @ rows == pytest.approx(basis)


def test_a_pulled_back_gradient_matches_finite_differences():
    rng = np.random.default_rng(0)
    rows, spread = rng.normal(size=(3, 6)), np.diag(rng.random(6))

    def captured(flat):
        basis = search_loops.gram_schmidt(flat.reshape(3, 6))[0]
        return np.trace(basis @ spread @ basis.T)

    basis, transform = search_loops.gram_schmidt(rows)
    found = search_loops.pull_back(basis @ spread, basis, transform, 2.0)
    assert found == pytest.approx(approx_fprime(rows.ravel(), captured), abs=1e-6)


@pytest.mark.parametrize("seed", range(8))
def test_lbfgs_takes_scipys_steps(seed):
    def function(point):
        return rosen(point), rosen_der(point)

    start, n_steps = np.random.default_rng(seed).normal(size=5), 15
    options = {"maxiter": n_steps, "ftol": 1e-9, "gtol": 1e-11, "maxls": 8}
    slow = minimize(function, start, jac=True, method="L-BFGS-B", options=options)
    assert minimise(function, start, n_steps, 1e-9).point == pytest.approx(slow.x, abs=1e-5)
    assert minimise(function, start, 10**12, 1e-9).stopped_because == "converged"
