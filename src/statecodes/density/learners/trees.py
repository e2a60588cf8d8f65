"""Boosted trees for a trend, and forests whose leaves weight a kernel density.

Trees follow the steps and interactions that smooth models miss. They are plain arrays, so a model
that holds them is stored without pickles, and predicts without LightGBM.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from statecodes.density.kernels import Array, row_blocks
from statecodes.density.mixture import Part, kernel_part
from statecodes.density.preparation.folds import Folds

LARGE = 3000
"""From this many rows, boosting sees every row, and forests favour the inputs that matter."""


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
        total = np.empty((len(X), self.values.shape[1]))
        for rows in row_blocks(len(X), len(self.roots)):
            total[rows] = self.values[self.leaves(X[rows])].sum(axis=0)
        return total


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
    """Trees that are cut to predict `guides`, with a `pool` of columns to try.

    Each sees only a part of the units, so a row's unit can be left out as a whole. If the folds run
    forward, each sees only the past of one fold, and `final` is the forest for all rows.
    """

    def __init__(
        self,
        X: Array,
        guides: Array,
        folds: Folds,
        min_leaf: int,
        rng: np.random.Generator,
        pool: np.ndarray | None = None,
    ) -> None:
        from statecodes.density.learners.tree_loops import grow

        self._X, columns, targets = X, _single(X.T), _single(guides.T)
        n_tries, n_parts = (np.clip(X.shape[1], 8, 60), 3) if pool is None else (20, 5)
        pool = np.arange(X.shape[1]) if pool is None else pool
        units, splits = np.unique(folds.units, return_inverse=True)[1], list(folds)
        n_parts, trees, members = min(n_parts, units.max() + 1), [], list[np.ndarray]()
        self.unseen = np.empty((120 if len(X) < LARGE else 60, len(X)), bool)
        for number, unseen in enumerate(self.unseen):
            # The trees leave out the parts in turn, so every row is left out equally often.
            if number % n_parts == 0:
                part = rng.permutation(units.max() + 1)[units] % n_parts
            unseen[:] = part == number % n_parts
            seen, rows = ~unseen, folds.drawn(rng.random())
            if folds.forward:
                past, unseen[:] = splits[number // n_parts % len(splits)]
                seen = past & seen if np.any(past & seen) else past
            rows = rng.permutation(rows[seen[rows]] if seen[rows].any() else np.flatnonzero(seen))
            links = np.empty((2 * len(rows) // min_leaf + 1, 4), np.int32)
            cuts, seed = np.empty(len(links)), int(rng.integers(2**31))
            size = grow(columns, targets, rows, pool, min_leaf, n_tries, seed, links, cuts)
            links[:, 2:] += sum(map(len, members))
            trees.append(Trees(np.zeros(1), links[:size].copy(), cuts[:size].copy(), cuts[:0]))
            members.append(rows.astype(np.int32))
        self._trees, self._members, self.final = _joined(trees), members, self
        if folds.forward:
            self.final = Forest(X, guides, replace(folds, forward=False), min_leaf, rng, pool)

    def means(self, Y: Array) -> Trees:
        """Return the regression whose leaves hold the means of Y."""
        sums = np.vstack([0 * Y[0], *(Y[rows] for rows in self._members)]).cumsum(axis=0)
        starts, stops = self._trees.links[:, 2:].T
        sizes = (stops - starts)[:, None] * len(self._members)
        return replace(self._trees, values=(sums[stops] - sums[starts]) / sizes)

    def left_out(self, Y: Array, X: Array | None = None) -> Array:
        """Return each row's mean of Y from the trees that did not see it, or that of X's row."""
        leaves = self._unseen_leaves if X is None else self._trees.leaves(X)[self.unseen]
        values, rows = self.means(Y).values, np.nonzero(self.unseen)[1]
        totals = np.column_stack([np.bincount(rows, column[leaves]) for column in values.T])
        return totals / self.unseen.mean(axis=0)[:, None]

    @cached_property
    def _unseen_leaves(self) -> np.ndarray:
        X, pairs = _single(self._X), zip(self._trees.roots[:, None], self.unseen, strict=True)
        return np.hstack([replace(self._trees, roots=at).leaves(X[rows])[0] for at, rows in pairs])

    def density(self, Y: Array, step: Array, covariance: Array) -> LeafDensity:
        """Return the density of Y. Rows within `step` share a kernel."""
        centres, index = np.unique(np.round(Y / step), axis=0, return_inverse=True)
        members = index.ravel().astype(np.int32)[np.concatenate(self._members)]
        return LeafDensity(self._trees, members, centres * step, covariance)


def boost(X: Array, y: Array, folds: Folds, seed: int) -> tuple[Trees, Array, Array]:
    """Return the mean of the folds' boosters, their held-out predictions, and each input's gain.

    All folds stop at the same round, so that none is tuned to its own few held-out rows.
    """
    import lightgbm

    X, large = _single(X), len(X) >= LARGE
    settings = {
        "objective": "l2",
        "learning_rate": 0.1,
        "num_leaves": int(np.clip(len(X) // 400, 8, 255)),
        "min_data_in_leaf": int(np.clip(len(X) // 200, 2, 20)),
        "feature_fraction": 0.8 if large else 0.6,
        "bagging_fraction": 0.67,
        "bagging_freq": int(not large),
        "seed": seed,
    } | {"num_threads": 1, "force_row_wise": True, "min_data_in_bin": 1, "verbose": -1}
    data = lightgbm.Dataset(X, y, weight=folds.weights, params={"feature_pre_filter": False})
    splits = [(np.flatnonzero(kept), np.flatnonzero(held)) for kept, held in folds]
    stop = lightgbm.early_stopping(25, verbose=False, min_delta=2e-5 * y.var())
    found: Any = lightgbm.cv(settings, data, 600, splits, callbacks=[stop], return_cvbooster=True)
    n_rounds, boosters, predicted = len(found["valid l2-mean"]), found["cvbooster"].boosters, 0 * y
    models = [_from_text(each.model_to_string(n_rounds)) for each in boosters]
    for model, (_, held) in zip(models, splits, strict=True):
        predicted[held] = model(X[held])[:, 0]
    if folds.forward:
        models = [_from_text(lightgbm.train(settings, data, n_rounds).model_to_string())]
    mean = _joined([replace(model, values=model.values / len(models)) for model in models])
    return mean, predicted[:, None], boosters[-1].feature_importance("gain", n_rounds)


def _from_text(text: str) -> Trees:
    """Read LightGBM's model. The children of its k-th cut become nodes 2k + 1 and 2k + 2."""
    trees = []
    for block in text.partition("end of trees")[0].split("\nTree=")[1:]:
        fields = dict(line.split("=") for line in block.splitlines() if "=" in line)
        names = "split_feature", "threshold", "left_child", "right_child", "leaf_value"
        inputs, cuts, left, right, values = (np.array(fields[n].split(), float) for n in names)
        # A negative number is a leaf, counted from -1.
        nodes = np.r_[0 if len(cuts) else -1, np.c_[left, right].ravel()].astype(int)
        links = np.zeros((len(nodes), 4), np.int32)
        links[:, 0], links[:, 1] = np.r_[inputs, 0 * values - 1][nodes], 2 * nodes + 1
        cuts, values = np.r_[cuts, 0 * values][nodes], np.r_[0 * cuts, values[::-1]][nodes]
        trees.append(Trees(np.zeros(1), links, cuts, values[:, None]))
    return _joined(trees)


def _single(values: Array) -> Array:
    return np.ascontiguousarray(values if values.dtype == "f4" else values.clip(-1e30, 1e30), "f4")


def _joined(trees: Sequence[Trees]) -> Trees:
    starts = np.cumsum([0, *(len(each.cuts) for each in trees)])
    roots = np.concatenate([each.roots + at for each, at in zip(trees, starts, strict=False)])
    parts = zip(*((each.links, each.cuts, each.values) for each in trees), strict=True)
    return Trees(roots.astype(np.int32), *map(np.concatenate, parts))
