"""The compiled steps of the search for a subspace. Import them where they are used, as `loops`."""

import math

import numpy as np

from statecodes.compiling import vectorised


@vectorised
def gram_schmidt(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return orthonormal rows with the same span, and the matrix that turns `rows` into them."""
    n_rows, n_columns = rows.shape
    basis, transform = rows.copy(), np.zeros((n_rows, n_rows))
    for row in range(n_rows):
        transform[row, row] = 1
        for earlier in range(row + 1):
            overlap = 0.0
            for i in range(n_columns):
                overlap += basis[row, i] * basis[earlier, i]
            # The last operation takes a multiple of the row from itself, to leave it of length 1.
            share = overlap if earlier < row else 1 - 1 / math.sqrt(overlap)
            for i in range(n_columns):
                basis[row, i] -= share * basis[earlier, i]
            for i in range(n_rows):
                transform[row, i] -= share * transform[earlier, i]
    return basis, transform


@vectorised
def pull_back(
    gradient: np.ndarray, basis: np.ndarray, transform: np.ndarray, factor: float
) -> np.ndarray:
    """Turn a gradient at `gram_schmidt`'s basis into one at its rows, flat and times `factor`."""
    n_rows, n_columns = basis.shape
    across, pulled = gradient.copy(), np.zeros(basis.size)
    for row in range(n_rows):
        for other in range(n_rows):
            overlap = 0.0
            for i in range(n_columns):
                overlap += gradient[row, i] * basis[other, i]
            for i in range(n_columns):
                across[row, i] -= overlap * basis[other, i]
        for other in range(row + 1):
            for i in range(n_columns):
                pulled[other * n_columns + i] += factor * transform[row, other] * across[row, i]
    return pulled


@vectorised
def remember(
    history: np.ndarray, length: float, direction: np.ndarray, before: np.ndarray, after: np.ndarray
) -> None:
    """Put a step and its change of the gradient last in `history`, which forgets its first."""
    for i in range(len(direction)):
        for k in range(1, history.shape[1]):
            history[0, k - 1, i], history[1, k - 1, i] = history[0, k, i], history[1, k, i]
        history[0, -1, i], history[1, -1, i] = length * direction[i], after[i] - before[i]


@vectorised
def descent_direction(
    history: np.ndarray, oldest: int, gradient: np.ndarray
) -> tuple[np.ndarray, float, float]:
    """Return the direction, the slope along it, and the gradient's largest entry by size.

    These are L-BFGS's two loops (Nocedal, 1980), over the history from `oldest` on.
    """
    steps, changes, vector = history[0, oldest:], history[1, oldest:], np.empty(len(gradient))
    count, slope, steepest = len(steps), 0.0, 0.0
    for i in range(len(vector)):
        vector[i], steepest = -gradient[i], max(steepest, abs(gradient[i]))
    shares, curvatures = np.empty(count), np.empty(count)
    for k in range(count - 1, -1, -1):
        along = curvature = 0.0
        for i in range(len(vector)):
            along += steps[k, i] * vector[i]
            curvature += steps[k, i] * changes[k, i]
        shares[k], curvatures[k] = along / curvature, curvature
        for i in range(len(vector)):
            vector[i] -= shares[k] * changes[k, i]
    if count:
        square = 0.0
        for i in range(len(vector)):
            square += changes[count - 1, i] * changes[count - 1, i]
        for i in range(len(vector)):
            vector[i] *= curvatures[count - 1] / square
    for k in range(count):
        along = 0.0
        for i in range(len(vector)):
            along += changes[k, i] * vector[i]
        for i in range(len(vector)):
            vector[i] += (shares[k] - along / curvatures[k]) * steps[k, i]
    for i in range(len(vector)):
        slope += gradient[i] * vector[i]
    return vector, slope, steepest
