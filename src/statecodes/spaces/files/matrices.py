"""Transition and adjacency matrices, and the files that hold arrays."""

import io
import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse

from statecodes.spaces.files.decision_arrays import ENTRIES, ROUNDING, decision_space, stated_axes
from statecodes.spaces.request import Request
from statecodes.spaces.space import Space, check_moves, check_size


def chosen_arrays(arrays: dict[str, Any], content: bytes, request: Request) -> Any:
    """Return the only array of a file, or else its transitions T or P, with any rewards R.

    None means that the arrays may be the columns of a table.
    """
    if {"format", "shape"} <= arrays.keys():
        try:
            return sparse.load_npz(io.BytesIO(content))
        except (KeyError, NotImplementedError, ValueError) as error:
            raise request.fault(f"cannot be read as SciPy's sparse matrix ({error}).") from None
    names = list(arrays) if len(arrays) == 1 else [name for name in "TP" if name in arrays]
    if not names or (len(arrays) > 1 and np.ndim(arrays[names[0]]) == 1 and "R" not in arrays):
        return None
    if len(names) != 1:
        raise request.fault(
            f"holds the arrays {', '.join(arrays)}. Save one matrix alone, or the arrays T and R."
        )
    if others := [name for name in arrays if name not in (*names, "R")]:
        request.note("unused", f"Left out the arrays {', '.join(others)}.")
    return (arrays[names[0]], arrays["R"]) if "R" in arrays.keys() - names else arrays[names[0]]


def matrix_market(text: str, request: Request) -> Space:
    from scipy.io import mmread

    text = "\n".join(filter(None, map(str.strip, text.split("\n")))) + "\n"
    if size := re.search(r"(?m)^(\d{1,18})\s+(\d{1,18})\s*(\d{0,18})$", text):
        check_size(max(int(size[1]), int(size[2])), request.name)
        check_moves(int(size[3] or int(size[1]) * int(size[2])), request.name)
    try:
        # Some collections begin with one % where the standard has two.
        matrix = mmread(io.BytesIO(("%%" + text.lstrip("%")).encode()))
    except (IndexError, OverflowError, RuntimeError, ValueError) as error:
        raise request.fault(f"not valid Matrix Market ({error}).") from None
    return matrix_space(matrix, request, range(1, matrix.shape[0] + 1))


def sums_to_one(matrix: Any, axis: int = 1) -> np.ndarray:
    """Return, for each row that has any entry, whether it sums to 1 but for rounding."""
    totals = np.asarray(matrix.sum(axis=axis), dtype=float).ravel()
    return np.abs(totals[totals != 0] - 1) <= ROUNDING


def matrix_space(
    matrix: Any, request: Request, states: Sequence[Any] | None = None, rewards: Any = None
) -> Space:
    """Rows that sum to 1 are probabilities. Other entries are strengths, or costs if so stated."""
    if rewards is not None or np.dtype(getattr(matrix, "dtype", object)).kind == "O":
        return decision_space(matrix, rewards, request)
    if matrix.dtype.kind not in "biuf":
        raise request.fault(f"holds values of type {matrix.dtype}, where numbers are needed.")
    if matrix.ndim == 3:
        return decision_space(matrix, None, request)
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
        raise request.fault(
            f"has the shape {matrix.shape}. A matrix of moves is square, and T[state, action, next "
            "state] has three axes. For a map of 1 (wall) and 0 (free), give --format d4rl."
        )
    for name in filter(None, (request.weight, request.cost)):
        if name != ENTRIES:
            raise request.fault(f"is a matrix, whose numbers are called {ENTRIES}, not {name!r}.")
    check_size(matrix.shape[0], request.name)
    states = range(matrix.shape[0]) if states is None else states
    if axes := stated_axes(request, 2):
        matrix = matrix if axes[0] == "state" else matrix.T
    # As in SciPy's graphs, a mask says which moves there are, so that one may cost 0.
    is_masked = bool(np.ma.is_masked(matrix))
    if sparse.issparse(matrix):
        matrix = sparse.csr_array(matrix)
        present = sparse.coo_array(matrix != 0)
    else:
        is_move = ~matrix.mask if is_masked and request.cost else np.ma.filled(matrix != 0, False)
        matrix, present = np.asarray(matrix), sparse.coo_array(is_move)
    check_moves(present.nnz, request.name)
    origin, target = present.coords
    values = np.asarray(matrix[origin, target] if present.nnz else [], float)
    entries = sparse.coo_array((values, present.coords), matrix.shape)
    numbers: dict[str, Any] = {}
    by_row, by_column = sums_to_one(entries), sums_to_one(entries, axis=0)
    if request.cost:
        finite = values != np.inf
        origin, target, numbers["cost"] = origin[finite], target[finite], values[finite]
        absent = "a masked entry" if is_masked else "0"
        said = f"Used the entries as costs, and {absent} or inf as no move."
        request.note("used", said)
    elif (values == 1).all():
        pass
    elif not (request.weight or axes) and by_column.all() and not by_row.all():
        raise request.fault(
            "its columns sum to 1 and its rows do not. Transpose it, so that row i holds the moves "
            "from state i, or give --axes next_state,state."
        )
    elif not request.weight and values.max() <= 1 + ROUNDING and by_row.mean() > 0.5:
        numbers["probability"] = values
        said = "Used the entries as probabilities, from a row's state to a column's."
        request.note("used", said)
    else:
        numbers["count"] = values
        if not (request.weight or request.unweighted):
            request.note(
                "assumed",
                "Took the entries as counts or strengths, since the rows do not sum to 1. If they "
                f"are distances, give --cost {ENTRIES}.",
            )
    return request.build(
        "matrix",
        states,
        origin,
        target,
        place=lambda k: f"{request.name}, row {states[origin[k]]!r}, column {states[target[k]]!r}",
        **numbers,
    )
