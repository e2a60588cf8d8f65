"""The linear equations of a Markov chain's values or visits: x = reward + weights @ x.

Elimination is quick in a narrow space, such as a map, and fills the memory in a wide one, such as
a random graph. There states mix well, which makes iteration quick.
"""

import numpy as np
from scipy.sparse import csr_array, eye_array

from statecodes.compiling import compiled

_PRECISION = 1e-14
_MOST_BOUTS = 30
_BOUT = 40  # iterations


def solve_chain(
    weights: csr_array, reward: np.ndarray, guess: np.ndarray, floor: float, is_narrow: bool
) -> tuple[np.ndarray, bool]:
    """Return x, and whether it took elimination. Sizes below `floor` need no relative precision.

    It is quickest if states mostly lead to earlier ones.
    """
    from scipy.sparse.linalg import splu

    system = csr_array(eye_array(len(reward)) - weights)
    system.sum_duplicates()
    with np.errstate(all="ignore"):
        found = _iterate(system, reward, guess, floor, 0 if is_narrow else _MOST_BOUTS)
    if found is not None:
        return found, False
    # Without pivoting, the elimination keeps the relative precision of small values.
    factors = splu(system.tocsc(), diag_pivot_thresh=0, options={"SymmetricMode": True})
    return factors.solve(reward), True


def _iterate(
    system: csr_array, reward: np.ndarray, guess: np.ndarray, floor: float, n_bouts: int
) -> np.ndarray | None:
    """Restart BiCGSTAB from the true residual, from which its own drifts."""
    from scipy.sparse.linalg import LinearOperator, bicgstab

    structure = system.indptr, system.indices
    factors = _incomplete_factors(*structure, system.data.copy())
    found = guess + _substitute(*structure, *factors, reward - system @ guess)
    for bout in range(n_bouts + 1):
        residual = reward - system @ found
        size = np.abs(found) + np.abs(reward) + floor
        if not np.isfinite(size).all():
            return None
        if (np.abs(residual) <= _PRECISION * size).all():
            return found
        if bout == n_bouts:
            break
        size += np.abs(residual)
        scaled, inverse = (
            LinearOperator(system.shape, each, dtype=float)
            for each in (
                lambda x, size=size: system @ (x * size) / size,
                lambda x, size=size: _substitute(*structure, *factors, x * size) / size,
            )
        )
        # At unit length, as SciPy takes any tiny product for a breakdown.
        length = np.linalg.norm(residual / size)
        wanted = max(0.1 * _PRECISION / np.abs(residual / size).max(), 1e-9)
        step = bicgstab(scaled, residual / size / length, rtol=wanted, maxiter=_BOUT, M=inverse)[0]
        found = found + step * length * size
    is_close = n_bouts and np.abs(residual).max() <= _PRECISION * size.max()
    return found if is_close else None


@compiled(error_model="numpy")
def _incomplete_factors(
    indptr: np.ndarray, columns: np.ndarray, entries: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """ILU(0): elimination that makes no new entries. Also returns where the diagonal stands."""
    diagonal, place = indptr[:-1].copy(), np.full(len(indptr) - 1, -1)
    for row in range(len(diagonal)):
        for entry in range(indptr[row], indptr[row + 1]):
            place[columns[entry]] = entry
        for entry in range(indptr[row], indptr[row + 1]):
            earlier = columns[entry]
            if earlier >= row:
                diagonal[row] = entry
                break
            entries[entry] /= entries[diagonal[earlier]]
            for other in range(diagonal[earlier] + 1, indptr[earlier + 1]):
                if place[columns[other]] >= indptr[row]:
                    entries[place[columns[other]]] -= entries[entry] * entries[other]
    return entries, diagonal


@compiled(error_model="numpy")
def _substitute(
    indptr: np.ndarray,
    columns: np.ndarray,
    entries: np.ndarray,
    diagonal: np.ndarray,
    side: np.ndarray,
) -> np.ndarray:
    found = side.copy()
    for row in range(len(found)):
        for entry in range(indptr[row], diagonal[row]):
            found[row] -= entries[entry] * found[columns[entry]]
    for row in range(len(found) - 1, -1, -1):
        for entry in range(diagonal[row] + 1, indptr[row + 1]):
            found[row] -= entries[entry] * found[columns[entry]]
        found[row] /= entries[diagonal[row]]
    return found
