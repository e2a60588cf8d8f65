"""Boosted trees for a trend, and forests whose leaves weight a kernel density.

Trees follow the steps and interactions that smooth models miss. They are plain arrays, so a model
that holds them is stored without pickles.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from statecodes.density.kernels import Array, row_blocks
from statecodes.density.mixture import Part, kernel_part

N_TREES = 120
_BOOSTING_RATE = 0.08
_MAX_ROUNDS = 400
_PATIENCE = 25


@dataclass(frozen=True)
class Trees:
    """Called on rows, it returns the sum over the trees of their leaves' `values`."""

    roots: np.ndarray
    links: np.ndarray
    cuts: Array
    values: Array

    def leaves(self, X: Array) -> np.ndarray:
        from statecodes.density.learners.tree_loops import find_leaves

        leaves = np.empty((len(self.roots), len(X)), np.int32)
        find_leaves(_single(X), self.roots, self.links, self.cuts, leaves)
        return leaves

    def __call__(self, X: Array) -> Array:
        blocks = row_blocks(len(X), len(self.roots))
        return np.vstack([self.values[self.leaves(X[rows])].sum(axis=0) for rows in blocks])


@dataclass(frozen=True)
class LeafDensity:
    """Kernels on training outputs, weighted by shared leaves (Meinshausen, 2006).

    A leaf's start and stop point into `members`, which are indices of `output_centres`.
    """

    trees: Trees
    members: np.ndarray
    output_centres: Array
    covariance: Array

    def given(self, X: Array, used: np.ndarray | None = None) -> Part:
        """`used` marks the trees that count for each row."""
        from statecodes.density.learners.tree_loops import add_leaf_shares

        leaves = self.trees.leaves(X)
        shares = np.full((len(X), len(self.output_centres)), 1e-30)
        used = np.ones(leaves.shape, bool) if used is None else np.ascontiguousarray(used)
        add_leaf_shares(leaves, used, self.trees.links, self.members, shares)
        return kernel_part(np.log(shares), self.output_centres, self.covariance)


class Forest:
    """Each tree sees a random part of the `units`, so a row's unit can be left out as a whole.

    The trees are cut to predict `guides`, and their leaves hold the mean of `Y`.
    """

    def __init__(
        self,
        X: Array,
        guides: Array,
        Y: Array,
        units: np.ndarray,
        min_leaf: int,
        rng: np.random.Generator,
    ) -> None:
        columns, guides = _single(X.T), _single(guides.T)
        units = np.unique(units, return_inverse=True)[1]
        n_units, trees, members = units.max() + 1, [], list[np.ndarray]()
        n_parts = min(3, n_units)
        self.unseen = np.empty((N_TREES, len(X)), bool)
        for number in range(N_TREES):
            # Three trees in turn leave out three thirds, so every row is left out equally often.
            if number % n_parts == 0:
                third = rng.permutation(n_units)[units] % n_parts
            self.unseen[number] = third == number % n_parts
            rows = rng.permutation(np.flatnonzero(~self.unseen[number]))
            tree = _grow(columns, guides, Y, rows, 60, min_leaf, _tries(X.shape[1]), rng)
            tree.links[:, 2:] += sum(len(earlier) for earlier in members)
            trees.append(tree)
            members.append(rows)
        self.trees, self.rows = _joined(trees, 1 / N_TREES), np.concatenate(members)

    def left_out(self, X: Array) -> Array:
        """Return each row's mean from the trees that did not see it. X starts with their rows."""
        n_seen = self.unseen.shape[1]
        values = self.trees.values[self.trees.leaves(X[:n_seen])]
        means = np.einsum("tr,tro->ro", self.unseen / self.unseen.mean(axis=0), values)
        return np.vstack([means, self.trees(X[n_seen:])]) if len(X) > n_seen else means

    def density(self, Y: Array, step: Array) -> LeafDensity:
        """Return the density of Y with kernels of width 1. Rows within `step` share a kernel."""
        centres, index = np.unique(np.round(Y / step), axis=0, return_inverse=True)
        members = index.ravel()[self.rows].astype(np.int32)
        trees = replace(self.trees, values=np.empty((0, 0)))
        return LeafDensity(trees, members, centres * step, np.eye(Y.shape[1]))


def boost(
    X: Array, Y: Array, fold_of_row: np.ndarray, depth: int, rng: np.random.Generator
) -> tuple[Trees, Array]:
    """Boost in every fold, and return the mean of the folds and the held-out predictions.

    All folds stop at the same round, so that none is tuned to its own few held-out rows.
    """
    X, columns = _single(X), _single(X.T)
    held = fold_of_row == np.arange(fold_of_row.max() + 1)[:, None]
    kept, everyone = [np.flatnonzero(~rows) for rows in held], np.arange(len(X))
    fitted = np.array([np.tile(Y[rows].mean(axis=0), (len(X), 1)) for rows in kept])
    leaf = np.array([[-1, 0, 0, 0]], np.int32)
    trees = [Trees(np.zeros(1, np.int32), leaf, np.zeros(1), fold[:1].copy()) for fold in fitted]
    best_error, n_best, predicted = np.inf, 0, fitted[fold_of_row, everyone]
    n_tries, min_leaf = _tries(X.shape[1]), int(np.clip(len(X) // 100, 2, 20))
    for _ in range(_MAX_ROUNDS):
        if (error := np.mean((fitted[fold_of_row, everyone] - Y) ** 2)) < 0.9995 * best_error:
            best_error, n_best, predicted = error, len(trees), fitted[fold_of_row, everyone]
        elif len(trees) - n_best > _PATIENCE * len(kept):
            break
        for fold, rows in enumerate(kept):
            steps = _BOOSTING_RATE * (Y - fitted[fold])
            chosen = rng.permutation(rows)[: min(-(-len(rows) * 2 // 3), 3000)]
            tree = _grow(columns, _single(steps.T), steps, chosen, depth, min_leaf, n_tries, rng)
            fitted[fold] += tree.values[tree.leaves(X)[0]]
            trees.append(tree)
    return _joined(trees[:n_best], 1 / len(kept)), predicted


def _tries(n_inputs: int) -> int:
    return int(np.clip(n_inputs, 8, 60))


def _single(values: Array) -> Array:
    return np.ascontiguousarray(values if values.dtype == "f4" else values.clip(-1e30, 1e30), "f4")


def _grow(
    columns: Array,
    guides: Array,
    Y: Array,
    rows: np.ndarray,
    depth: int,
    min_leaf: int,
    n_tries: int,
    rng: np.random.Generator,
) -> Trees:
    from statecodes.density.learners.tree_loops import grow

    most = min(2 ** (depth + 1), 2 * len(rows) // min_leaf + 1)
    links, cuts = np.empty((most, 4), np.int32), np.empty(most)
    seed = int(rng.integers(2**31))
    size = grow(columns, guides, rows, depth, min_leaf, n_tries, seed, links, cuts)
    sums = np.zeros((len(rows) + 1, Y.shape[1]))
    Y[rows].cumsum(axis=0, out=sums[1:])
    starts, stops = links[:size, 2], links[:size, 3]
    means = (sums[stops] - sums[starts]) / (stops - starts)[:, None]
    return Trees(np.zeros(1, np.int32), links[:size], cuts[:size], means)


def _joined(trees: Sequence[Trees], weight: float) -> Trees:
    sizes = [len(tree.cuts) for tree in trees]
    return Trees(
        np.cumsum([0, *sizes[:-1]], dtype=np.int32),
        np.vstack([tree.links for tree in trees]),
        np.concatenate([tree.cuts for tree in trees]),
        weight * np.vstack([tree.values for tree in trees]),
    )
