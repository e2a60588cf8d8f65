"""The path weights W of Eq. 6-8, and the questions that the models ask of them.

    W[i, j] = sum over simple paths from i to j of
              the product, over the path's moves, of half the chance of the move

and W[i, i] = 1. Weights fall up to eightfold a step on a grid, so all are kept as logarithms.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from statecodes.errors import InputError
from statecodes.spaces.space import label_from_json, label_to_json
from statecodes.storage import load_arrays, save_arrays

MAX_TABLE_STATES = 10_000  # 800 MB
MOST_FOR_ALL_ROWS = 2_500  # states; in a larger space, neighbourhoods are found locally

_KIND, _VERSION = "path table", 1
_BATCH_ENTRIES = 2**20
_TIE_DECIMALS = 9


def check_table_size(count: int) -> None:
    if count > MAX_TABLE_STATES:
        raise InputError(
            f"A full path table of {count:,} states needs {8e-9 * count**2:.1f} GB, and the limit "
            f"is {MAX_TABLE_STATES:,} states. GeCRP and statecodes.paths.table.path_weights "
            "work without one."
        )


class Neighbourhoods(NamedTuple):
    """The strongest entries of ln((W + Wᵀ) / 2), as a symmetric CSR matrix without a diagonal."""

    indptr: np.ndarray
    indices: np.ndarray
    log_weight: np.ndarray


class Partners(NamedTuple):
    """Pairs of states, with ln W from the first to the second and back."""

    state: np.ndarray
    partner: np.ndarray
    leaving: np.ndarray
    reaching: np.ndarray


class PathWeights(ABC):
    """Rows, columns and sums of ln W. States are given by their index in `states`."""

    states: list[Any]
    method: str  # "exact" or "approximate"

    @abstractmethod
    def _lines(self, indices: np.ndarray, reverse: bool) -> np.ndarray:
        """Return these rows of ln W, or with `reverse` of its transpose."""

    def _rows_and_columns(self, indices: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return self._lines(indices, False), self._lines(indices, True)

    def leaving(self, indices: ArrayLike) -> np.ndarray:
        """Return ln W[i, :] for each i in `indices`: the paths from these states."""
        return self._lines(self._checked(indices), False)

    def reaching(self, indices: ArrayLike) -> np.ndarray:
        """Return ln W[:, j] as a row for each j in `indices`: the paths into these states."""
        return self._lines(self._checked(indices), True)

    def log_column_sums(self) -> np.ndarray:
        """Return ln Σ_i W[i, s] for each state s: Eq. 7 before it is normalised."""
        sums = [np.exp(self._lines(batch, True)).sum(axis=1) for batch in self._batches()]
        return np.log(np.concatenate(sums))

    def log_total(self) -> float:
        """Return ln ΣW, which turns W into the joint distribution J."""
        return float(np.log(np.exp(self.log_column_sums()).sum()))

    def neighbourhoods(
        self, size: int = 128, progress: Callable[[int, int], object] | None = None
    ) -> Neighbourhoods:
        """Keep the pairs in which one state is among the other's `size` strongest partners.

        Partners are ranked by the larger of W[i, j] and W[j, i]. Of two that tie, the earlier
        state is kept.
        """
        if size < 1:
            raise InputError(f"A neighbourhood needs at least 1 state, not {size}.")
        count = len(self.states)
        found = self._partners(size, progress or (lambda done, total: None))
        state, partner, leaving, reaching = map(np.concatenate, zip(*found, strict=True))
        pairs = np.minimum(state, partner) * count + np.maximum(state, partner)
        upper, first = np.unique(pairs, return_index=True)
        values = np.logaddexp(leaving[first], reaching[first]) - np.log(2)
        both = np.concatenate([upper, upper % count * count + upper // count])
        order = np.argsort(both, stable=True)
        both = both[order]
        indptr = np.searchsorted(both, np.arange(count + 1) * count)
        return Neighbourhoods(indptr, both % count, np.tile(values, 2)[order])

    def _partners(self, size: int, progress: Callable[[int, int], object]) -> Iterator[Partners]:
        for batch in self._batches():
            leaving, reaching = self._rows_and_columns(batch)
            strength = np.maximum(leaving, reaching)
            strength[np.arange(len(batch)), batch] = -np.inf
            row, partner = largest_in_rows(strength, min(size, len(self.states)))
            yield Partners(batch[row], partner, leaving[row, partner], reaching[row, partner])
            progress(int(batch[-1]) + 1, len(self.states))

    def table(self) -> PathTable:
        """Return all pairs."""
        count = len(self.states)
        check_table_size(count)
        log_weight = np.empty((count, count))
        for batch in self._batches():
            log_weight[batch] = self._lines(batch, False)
        return PathTable(self.states, log_weight, self.method)

    def _checked(self, indices: ArrayLike) -> np.ndarray:
        chosen = np.atleast_1d(indices)
        return np.arange(len(self.states))[chosen if chosen.size else []]

    def _batches(self, row_length: int | None = None) -> Iterator[np.ndarray]:
        count = len(self.states)
        step = max(1, _BATCH_ENTRIES // (row_length or count))
        return (np.arange(first, min(first + step, count)) for first in range(0, count, step))


def largest_in_rows(values: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the places of each row's `size` largest finite values, the leftmost among equals."""
    values = values.round(_TIE_DECIMALS)
    cutoff = np.partition(values, -size, axis=1)[:, [-size]]
    row, column = np.nonzero(values >= np.maximum(cutoff, np.finfo(float).min))
    order = np.lexsort((-values[row, column], row))
    kept = order[np.arange(len(row)) - np.searchsorted(row, row) < size]
    return row[kept], column[kept]


class PathTable(PathWeights):
    """The path weights of all pairs of states. `path_table` makes one.

    Parameters
    ----------
    states
        The states, in the order of the rows and columns.
    log_weight
        ln W from each row's state to each column's, and -inf where there is no path.
    method
        "exact" or "approximate", whichever gave the weights.

    Examples
    --------
    >>> table = PathTable(["a", "b"], np.log([[1, 0.5], [0.5, 1]]), "exact")
    >>> round(float(np.exp(table.log_total())), 6)
    3.0
    """

    def __init__(self, states: list[Any], log_weight: np.ndarray, method: str) -> None:
        self.states, self.log_weight, self.method = states, log_weight, method

    def __repr__(self) -> str:
        return f"<PathTable: {len(self.states)} states, {self.method}>"

    def _lines(self, indices: np.ndarray, reverse: bool) -> np.ndarray:
        return (self.log_weight.T if reverse else self.log_weight)[indices]

    def table(self) -> PathTable:
        """Return this table."""
        return self

    def save(self, path: str | Path) -> None:
        """Store it in one .npz file. `statecodes.load` opens it."""
        facts = {"states": [label_to_json(state) for state in self.states], "method": self.method}
        save_arrays(path, _KIND, _VERSION, {"log_weight": self.log_weight}, facts)

    @classmethod
    def load(cls, path: str | Path) -> PathTable:
        """Return what `save` stored."""
        arrays, facts = load_arrays(path, _KIND, _VERSION)
        states = [label_from_json(state) for state in facts["states"]]
        return cls(states, arrays["log_weight"], facts["method"])
