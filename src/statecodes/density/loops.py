"""The compiled inner loops over matrices of kernels.

At about a hundred centres, NumPy spends more time on calls and temporary arrays than on sums.
Importing numba is slow and predictions do not need it, so import this module where it is used.
Points are columns here, which makes the innermost loops long enough to be vectorised.
"""

import math
from typing import Any

import numpy as np
from numba.extending import overload

from statecodes.compiling import vectorised

# Products of two smaller kernels would underflow in single precision. exp(-40) is under 1e-17.
SMALLEST_EXPONENT = -40.0
_LOG2_E = 1 / math.log(2)
# Taylor's series of 2^x, highest power first, to full precision for |x| <= 1/2.
_SERIES_DOUBLE = tuple(math.log(2) ** k / math.factorial(k) for k in range(12, -1, -1))
_SERIES_SINGLE = tuple(np.float32(term) for term in _SERIES_DOUBLE[-7:])


@vectorised
def exp_single(values: np.ndarray, factor: float, out: np.ndarray) -> None:
    """Fill `out` with exp(factor × values), the exponent clipped to [SMALLEST_EXPONENT, 0]."""
    scale, lowest = np.float32(factor * _LOG2_E), np.float32(SMALLEST_EXPONENT * _LOG2_E)
    for i in range(len(values)):
        power = values[i] * scale
        power = lowest if power < lowest else np.float32(0) if power > 0 else power
        whole, series = np.rint(power), np.float32(0)
        for term in _SERIES_SINGLE:
            series = series * (power - whole) + term
        out[i] = series * np.int32((np.int32(whole) + 127) << 23).view(np.float32)


@vectorised
def exp_double(values: np.ndarray, factor: float, out: np.ndarray) -> None:
    """The same in double precision. The last factor is 2^whole, made from its bits."""
    scale, lowest = factor * _LOG2_E, SMALLEST_EXPONENT * _LOG2_E
    for i in range(len(values)):
        power = values[i] * scale
        power = lowest if power < lowest else 0.0 if power > 0 else power
        whole, series = np.rint(power), 0.0
        for term in _SERIES_DOUBLE:
            series = series * (power - whole) + term
        out[i] = series * np.int64((np.int32(whole) + 1023) << 52).view(np.float64)


def _exp(values: np.ndarray, factor: float, out: np.ndarray) -> None:
    """In compiled code, this stands for the one of the two that suits `values`."""


@overload(_exp)
def _choose_exp(values: Any, factor: Any, out: Any) -> Any:
    exp = exp_single if values.dtype.bitwidth == 32 else exp_double

    def call(values: Any, factor: Any, out: Any) -> None:
        exp(values, factor, out)

    return call


@vectorised
def _as_gaussians(distances: np.ndarray, width: float) -> np.ndarray:
    kernels = np.empty(distances.shape, distances.dtype)
    _exp(distances.ravel(), -0.5 / width**2, kernels.ravel())
    return kernels


@vectorised
def project(W: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Return W @ points, in the precision of `points`."""
    Z = np.zeros((len(W), points.shape[1]), points.dtype)
    for axis in range(len(W)):
        for column in range(len(points)):
            weight = points.dtype.type(W[axis, column])
            for i in range(points.shape[1]):
                Z[axis, i] += weight * points[column, i]
    return Z


@vectorised
def distances(centres: np.ndarray, n_centres: int, points: np.ndarray) -> np.ndarray:
    """Return |centres[:, k] - points[:, i]|² at [k, i], for the first `n_centres`."""
    squares = np.zeros((n_centres, points.shape[1]), points.dtype)
    for k in range(n_centres):
        for axis in range(len(points)):
            centre = centres[axis, k]
            for i in range(points.shape[1]):
                gap = points[axis, i] - centre
                squares[k, i] += gap * gap
    return squares


@vectorised
def input_kernels(
    W: np.ndarray, X: np.ndarray, centres: np.ndarray, width: float, Ky: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return Z = W X, Kz, and v: the mean of Kz ∘ Ky over the points. `centres` may be X."""
    Z, v = project(W, X), np.empty(len(Ky))
    gaps = distances(Z if centres is X else project(W, centres), len(Ky), Z)
    Kz = _as_gaussians(gaps, width)
    for k in range(len(Kz)):
        total = Kz.dtype.type(0)
        for i in range(Kz.shape[1]):
            total += Kz[k, i] * Ky[k, i]
        v[k] = total / Kz.shape[1]
    return Z, Kz, v


@vectorised
def _weighted_product(left: np.ndarray, weights: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Return left diag(weights) right."""
    weighted = np.empty(left.shape, left.dtype)
    for row in range(len(left)):
        for k in range(len(weights)):
            weighted[row, k] = left[row, k] * left.dtype.type(weights[k])
    return np.dot(weighted, right, np.empty((len(left), right.shape[1]), left.dtype))


@vectorised
def sum_pulls(
    Kz: np.ndarray,
    Ky: np.ndarray,
    H: np.ndarray,
    alpha: np.ndarray,
    volume: float,
    Z: np.ndarray,
    X: np.ndarray,
    scale: float,
) -> np.ndarray:
    """Return scale × Σ_ki M[k, i] (z_i - z_k)(x_i - x_k)ᵀ, without forming the pairs.

    M = diag(α) Kz ∘ (Ky - volume × H diag(α) Kz). If `H` has too few rows, it is F, with FᵀF = H.
    """
    weights = np.empty(len(alpha))
    for k in range(len(alpha)):
        weights[k] = volume * alpha[k]
    M, pulls = _weighted_product(H, weights, Kz), np.zeros(Z.shape, Z.dtype)
    if len(H) < len(Kz):
        M = np.dot(H.T, M, np.empty(Kz.shape, Kz.dtype))
    for k in range(len(Kz)):
        coefficient = Kz.dtype.type(alpha[k])
        for i in range(Kz.shape[1]):
            M[k, i] = coefficient * Kz[k, i] * (Ky[k, i] - M[k, i])
        for axis in range(len(Z)):
            centre, total = Z[axis, k], Z.dtype.type(0)
            for i in range(Kz.shape[1]):
                pull = M[k, i] * (Z[axis, i] - centre)
                pulls[axis, i] += pull
                total += pull
            pulls[axis, k] -= total
    sums = np.empty((len(Z), len(X)))
    for axis in range(len(Z)):
        for column in range(len(X)):
            total = Z.dtype.type(0)
            for i in range(X.shape[1]):
                total += pulls[axis, i] * X[column, i]
            sums[axis, column] = scale * total
    return sums


@vectorised
def mixture_terms(
    alphas: np.ndarray,
    gaps: np.ndarray,
    width: float,
    Ky: np.ndarray,
    factor: np.ndarray,
    log_floor: float,
) -> tuple[np.ndarray, np.ndarray]:
    """Return the sums of |F w|² and of wᵀKy over the points, for each row of `alphas`.

    A point's weights are w = α̂ ∘ Kz / max(α̂ᵀKz, floor), with α̂ = max(0, α̃). `gaps` holds the
    squared distances behind Kz, and is overwritten.
    """
    (n_centres, n_points), rank = gaps.shape, len(factor)
    # Normalising cancels any factor in a column of Kz or in α, so both are scaled to peak at 1.
    nearest = gaps[0].copy()
    for k in range(n_centres):
        for i in range(n_points):
            nearest[i] = gaps[k, i] if gaps[k, i] < nearest[i] else nearest[i]
    for k in range(n_centres):
        for i in range(n_points):
            gaps[k, i] -= nearest[i]
    Kz, floors = _as_gaussians(gaps, width), np.empty(n_points)
    for i in range(n_points):
        floors[i] = math.exp(log_floor + nearest[i] / (2 * width**2))

    squares, fits = np.zeros(len(alphas)), np.zeros(len(alphas))
    kept = np.empty(n_centres)
    for r in range(len(alphas)):
        largest, sums = 0.0, np.zeros((3, n_points), Kz.dtype)
        total, fit, square = sums[0], sums[1], sums[2]
        for k in range(n_centres):
            largest = max(largest, alphas[r, k])
        for k in range(n_centres):
            kept[k] = max(alphas[r, k], 0.0) / largest
            weight = Kz.dtype.type(kept[k])
            for i in range(n_points if weight else 0):
                total[i] += weight * Kz[k, i]
                fit[i] += weight * Kz[k, i] * Ky[k, i]
        parts = _weighted_product(factor, kept, Kz)
        for row in range(rank):
            for i in range(n_points):
                square[i] += (parts[row, i] / total[i]) ** 2
        for i in range(n_points):
            normaliser = max(total[i], floors[i] / largest)
            squares[r] += square[i] * (total[i] / normaliser) ** 2
            fits[r] += fit[i] / normaliser
    return squares, fits


@vectorised
def sum_within_rings(rings: np.ndarray, n_radii: int, values: np.ndarray) -> np.ndarray:
    """Return at [i, r] the sum of values[i, j] wherever rings[i, j] ≤ r, or else of them all.

    values[0] may serve every i.
    """
    n_columns = values.shape[2]
    sums = np.zeros((len(rings), n_radii + 1, n_columns), values.dtype)
    for i in range(len(rings)):
        row, first = i if len(values) > 1 else 0, n_radii
        for j in range(rings.shape[1]):
            ring = rings[i, j]
            first = min(first, ring)
            for column in range(n_columns):
                sums[i, ring, column] += values[row, j, column]
        for r in range(first, n_radii):
            inner, outer = sums[i, r], sums[i, r + 1]
            for column in range(n_columns):
                outer[column] += inner[column]
        for r in range(first):
            for column in range(n_columns):
                sums[i, r, column] = sums[i, n_radii, column]
    return sums[:, :n_radii]
