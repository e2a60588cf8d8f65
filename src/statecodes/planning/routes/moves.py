"""A graph of costs, as the three arrays that compiled searches take."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array


class Moves(NamedTuple):
    """The moves from node i lead to indices[indptr[i] : indptr[i + 1]], each at its cost."""

    indptr: np.ndarray
    indices: np.ndarray
    costs: np.ndarray

    @classmethod
    def of(cls, size: int, origin: np.ndarray, target: np.ndarray, costs: np.ndarray) -> "Moves":
        order = np.argsort(origin, kind="stable")
        indptr = np.searchsorted(origin[order], np.arange(size + 1))
        return cls(indptr, target[order].astype(np.int64), costs[order].astype(float))

    @property
    def size(self) -> int:
        return len(self.indptr) - 1

    def origins(self) -> np.ndarray:
        return np.repeat(np.arange(self.size), np.diff(self.indptr))

    def matrix(self) -> csr_array:
        """A free move is an explicit zero, which SciPy's searches take for a move."""
        structure = self.indices.astype(np.int32), self.indptr.astype(np.int32)
        return csr_array((self.costs, *structure), shape=(self.size, self.size))
