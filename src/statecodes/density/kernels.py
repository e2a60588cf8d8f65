"""Distances and Gaussian kernels, in the precision of their arguments."""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.floating]


def squared_distances(points: Array, centres: Array) -> Array:
    """Return |points[i] - centres[k]|² for all i and k."""
    points, centres = points - centres[0], centres - centres[0]
    # |p|² - 2 p·c + |c|², as one product of matrices.
    left = np.ones((points.shape[1] + 2, len(points)), points.dtype)
    right = np.ones((points.shape[1] + 2, len(centres)), points.dtype)
    left[2:], right[2:] = points.T, -2 * centres.T
    left[0] = np.einsum("ij,ij->i", points, points)
    right[1] = np.einsum("ij,ij->i", centres, centres)
    distances = left.T @ right
    return np.maximum(distances, 0, out=distances)


def clipped_exp(values: Array, factor: float = 1.0) -> Array:
    """Return exp(factor × values), kept between e⁻⁴⁰ and 1."""
    from statecodes.density import loops

    out = np.empty(values.shape, values.dtype)
    exp = loops.exp_single if values.dtype == np.float32 else loops.exp_double
    exp(values.ravel(), factor, out.ravel())
    return out


def gaussian(distances: Array, width: float) -> Array:
    """Return exp(-distances / 2 width²), given squared distances."""
    return clipped_exp(distances, float(-0.5 / width**2))


def gaussian_overlap(distances: Array, width: float) -> Array:
    """Return the integral of the product of two kernels, up to the factor (√π width)^dy."""
    return gaussian(distances, math.sqrt(2) * width)


def low_rank_factor(matrix: Array, tolerance: float) -> Array:
    """Return F, with few rows, such that no entry of FᵀF is off by over `tolerance` × the largest.

    `matrix` is positive semi-definite. Gaussians of one output seldom need over forty rows.
    """
    from scipy.linalg.lapack import dpstrf

    triangle, pivots, rank, _ = dpstrf(matrix.T, tol=tolerance * float(matrix.diagonal().max()))
    factor = np.empty((rank, len(matrix)), matrix.dtype)
    factor[:, pivots - 1] = np.triu(triangle[:rank])
    return factor


def row_blocks(n_rows: int, n_columns: int, n_entries: int = 2_000_000) -> Iterator[slice]:
    """Split rows so that a block's matrix of kernels has at most about `n_entries`."""
    step = max(1, n_entries // max(n_columns, 1))
    return (slice(start, start + step) for start in range(0, n_rows, step))
