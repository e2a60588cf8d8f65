"""Which ways an edge can be taken, as OpenStreetMap's `oneway` and pgRouting's costs state it."""

from collections.abc import Iterable

import numpy as np

from statecodes.tables.cells import is_missing
from statecodes.tables.numbers import TRUTH

FORTH, BACK, BOTH, UNSTATED, ODD = range(5)

_WORDS = {word: FORTH if is_true else BOTH for word, is_true in TRUTH.items()}
_WORDS |= {"-1": BACK, "reverse": BACK, "reversed": BACK, "b": BOTH, "both": BOTH}
_WORDS |= {"unknown": UNSTATED}  # as osm2pgrouting writes


def stated_ways(oneway: Iterable[object]) -> np.ndarray:
    """Return what each value of `oneway` means."""
    words = (str(value).lower().removesuffix(".0") for value in oneway)
    return np.array([_WORDS.get(x, UNSTATED if is_missing(x) else ODD) for x in words], dtype=int)


def open_ways(
    ends: np.ndarray,
    is_two_way: np.ndarray,
    stated: np.ndarray,
    cost: np.ndarray,
    reverse_cost: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Return the edge behind each move, and whether the move is its way back.

    `ends` has a row (from, to) for each edge. `is_two_way` is what the source declares, and holds
    unless a way is `stated` or there is a `reverse_cost`. Costs are NaN where there are none.
    """
    has_reverse = ~np.isnan(reverse_cost)
    forth = (stated != BACK) & ~(has_reverse & (cost < 0))
    # OSMnx lists a two-way street once in each direction, so that its way back is there already.
    is_listed = np.isin(ends @ (1, 2**32), (ends @ (2**32, 1))[forth & (stated != FORTH)])
    back = is_two_way | (stated == BACK) | ((stated == BOTH) & ~is_listed)
    back = np.where(has_reverse, reverse_cost >= 0, back) & (stated != FORTH)
    back &= ~forth | (ends[:, 0] != ends[:, 1])  # a loop has only one way
    edges = np.append(np.flatnonzero(forth), np.flatnonzero(back))
    return edges, np.arange(len(edges)) >= forth.sum()
