"""A compiled solver for ridge systems. Import it where it is used, as `loops`."""

import math

import numpy as np

from statecodes.compiling import vectorised


@vectorised
def solve_together(
    U: np.ndarray, scale: float, v: np.ndarray, ridges: np.ndarray
) -> np.ndarray | None:
    """Return (scale × U + λI)⁻¹ v as a row for each λ, or None if a system is indefinite.

    Lanczos's process makes U tridiagonal in the span of v, Uv, U²v, ..., and so U + λI for every λ
    at once (Paige and Saunders, 1975). Kernel matrices need few steps.
    """
    size, n_ridges = len(v), len(ridges)
    tolerance = 1e-5 if U.itemsize == 4 else 1e-14
    basis = np.empty((size + 1, size), U.dtype)
    # For each step and ridge, T + λI = L D Lᵀ: D's entry, and the right side after solving with L.
    pivots, sides = np.empty((size, n_ridges)), np.empty((size, n_ridges))
    lengths = np.empty(size + 1)
    for i in range(size):
        basis[0, i] = v[i]
    lengths[0] = residual = _normalise(basis[0])
    n_steps = 0
    while n_steps < size and residual > tolerance * lengths[0]:
        step, length = n_steps, lengths[n_steps]
        n_steps += 1
        np.dot(U, basis[step], basis[n_steps])
        # Two rows would be enough in exact arithmetic. Rounding calls for a second pass over all.
        diagonal = 0.0
        for first in (max(step - 1, 0), 0):
            diagonal += _take_out(basis, n_steps, first)
        lengths[n_steps], residual = _normalise(basis[n_steps]), 0.0
        for r in range(n_ridges):
            ratio = length / pivots[step - 1, r] if step else 0.0
            pivots[step, r] = diagonal + ridges[r] / scale - ratio * length
            sides[step, r] = -ratio * sides[step - 1, r] if step else length
            if not pivots[step, r] > 0:
                return None
            residual = max(residual, abs(lengths[n_steps] * sides[step, r] / pivots[step, r]))
    alphas = np.zeros((n_ridges, size))
    for r in range(n_ridges):
        weight = 0.0
        for step in range(n_steps - 1, -1, -1):
            weight = (sides[step, r] - lengths[step + 1] * weight) / pivots[step, r]
            for i in range(size):
                alphas[r, i] += weight / scale * basis[step, i]
    return alphas if n_steps else None


@vectorised
def _take_out(basis: np.ndarray, row: int, first: int) -> float:
    """Make `row` orthogonal to those from `first` up to it. Return its overlap with the last."""
    overlap, new = basis.dtype.type(0), basis[row]
    for earlier in range(first, row):
        overlap, old = basis.dtype.type(0), basis[earlier]
        for i in range(len(new)):
            overlap += new[i] * old[i]
        for i in range(len(new)):
            new[i] -= overlap * old[i]
    return overlap


@vectorised
def _normalise(vector: np.ndarray) -> float:
    """Scale `vector` to length 1, and return the length that it had."""
    square = 0.0
    for i in range(len(vector)):
        square += np.float64(vector[i]) ** 2
    length = math.sqrt(square)
    shrink = 1 / length
    for i in range(len(vector)):
        vector[i] *= shrink
    return length
