"""Maximising a function of a subspace, which is given as a matrix W with orthonormal rows."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.linalg import qr

from statecodes.density.kernels import Array
from statecodes.density.subspace import ValueAndGradient, minimise


class Ascent(NamedTuple):
    W: Array
    value: float
    evaluations: int
    stopped_because: str
    """One of "converged", "iteration limit" and "no ascent found"."""


def orthonormal(rows: Array) -> Array:
    """Return the orthonormal rows nearest to `rows`, which span the same subspace."""
    left, _, right = np.linalg.svd(rows, full_matrices=False)
    return left @ right


def nearest_to_axes(W: Array) -> Array:
    """Return the basis of the same subspace that lies nearest to its dominant columns."""
    dominant = np.sort(qr(W, mode="r", pivoting=True)[1][: len(W)])
    return orthonormal(W[:, dominant].T) @ W


def subspace_error(W: Array, true_W: Array) -> float:
    """Return the slides' Error_DR = ‖WᵀW - W*ᵀW*‖, in the Frobenius norm.

    Parameters
    ----------
    W, true_W
        Two bases, each with an orthonormal row for each direction.

    References
    ----------
    Tangkaratt, Xie and Sugiyama, Neural Computation 27(1), 2015, as presented in Y. Xu's 2022
    slides, "Dimensionality Reduction for Transition Model Estimation".

    Examples
    --------
    >>> round(subspace_error(np.array([[1.0, 0]]), np.array([[0, 1.0]])), 3)
    1.414
    """
    return float(np.linalg.norm(W.T @ W - true_W.T @ true_W))


def natural_gradient(W: Array, gradient: Array) -> Array:
    """Return (∂S/∂W) W⊥ᵀ W⊥, using W⊥ᵀ W⊥ = I - WᵀW."""
    return gradient - gradient @ W.T @ W


def geodesic(W: Array, direction: Array) -> Callable[[float], Array]:
    """Return t ↦ W_t, the geodesic that leaves W with velocity `direction`.

    This is the slides' matrix exponential in closed form (Edelman et al., 1998), with +t for
    their -t: as printed, the path leads downhill.
    """
    left, speeds, right = np.linalg.svd(direction, full_matrices=False)
    along = left.T @ W
    return lambda t: (
        left @ (np.cos(t * speeds)[:, None] * along + np.sin(t * speeds)[:, None] * right)
    )


def ascend_geodesics(
    objective: ValueAndGradient, W: Array, max_iterations: int, tolerance: float = 1e-4
) -> Ascent:
    """The slides' optimiser: a line search along the geodesic of the natural gradient, repeated."""
    from scipy.optimize import minimize_scalar

    value, gradient = objective(W)
    evaluations, reach = 1, 0.5
    for _ in range(max_iterations):
        direction = natural_gradient(W, gradient)
        slope = np.linalg.norm(direction)
        if slope <= tolerance * abs(value):
            return Ascent(W, value, evaluations, "converged")
        path = geodesic(W, direction / slope)
        while True:
            line = minimize_scalar(
                lambda t, path=path: -objective(path(t))[0],
                bounds=(0, reach),
                options={"xatol": reach / 20},
            )
            evaluations += line.nfev
            if -line.fun > value:
                break
            reach /= 10
            if reach < 1e-7:
                return Ascent(W, value, evaluations, "no ascent found")
        W, reach, previous = orthonormal(path(line.x)), min(4 * line.x, np.pi / 2), value
        value, gradient = objective(W)
        evaluations += 1
        if value - previous <= tolerance * abs(value):
            return Ascent(W, value, evaluations, "converged")
    return Ascent(W, value, evaluations, "iteration limit")


def ascend_lbfgs(
    objective: ValueAndGradient, W: Array, max_iterations: int, tolerance: float = 1e-4
) -> Ascent:
    """Run L-BFGS on the logarithm of a positive objective, over the span of a free matrix."""
    from statecodes.density.subspace.search_loops import gram_schmidt, pull_back

    values: list[float] = []

    def descent(flat: Array) -> tuple[float, Array]:
        basis, transform = gram_schmidt(flat.reshape(W.shape))
        value, gradient = objective(basis)
        values.append(value)
        return -math.log(value / values[0]), pull_back(gradient, basis, transform, -1 / value)

    # L-BFGS first tries a step of length 1. On rows of length 10 that turns them by 0.1 radians.
    found = minimise(descent, 10.0 * W.ravel(), max_iterations, tolerance)
    basis, value = orthonormal(found.point.reshape(W.shape)), values[0] * math.exp(-found.value)
    return Ascent(basis, value, len(values), found.stopped_because)


OPTIMISERS = {"lbfgs": ascend_lbfgs, "geodesic": ascend_geodesics}
