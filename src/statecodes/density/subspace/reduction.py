"""The subspace of a user's rows: its dimension and directions, and how stable they are."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from statecodes.base import Progress
from statecodes.density.grassmann import nearest_to_axes
from statecodes.density.kernels import Array
from statecodes.density.learners import Forest
from statecodes.density.lscde import Grid
from statecodes.density.objectives import Sample
from statecodes.density.preparation import RIDGES, TrainingSet, width_grid
from statecodes.density.subspace.directions import (
    cosines,
    held_out_errors,
    outer_product_of_gradients,
    polished,
    ranks,
)
from statecodes.density.subspace.search import Search, has_stalled, mean_subspace

# The outputs count by rank, or a long tail would squeeze most rows under one kernel.
RANK_GRID = Grid(width_grid(0.12, 0.5), RIDGES, width_grid(0.04, 10.0, 1.5))
_ROWS, _FINAL_ROWS = 2000, 20_000
_PRICE = 0.01  # the share of the loss that each step up in dimension must save


class Reduction(NamedTuple):
    """`subspaces` has each fold's W for every dimension tried, the best dimension first."""

    W: Array
    subspaces: Sequence[Sequence[Array]]
    dimension_losses: dict[int, float]
    stability: float
    stopped_because: str


def reduce(
    training: TrainingSet,
    dimensions: Sequence[int],
    search: Search | None,
    progress: Progress,
    labels: Sequence[np.ndarray] = (),
) -> Reduction:
    """Try each dimension until the held-out score stops improving.

    A `search` starts from the outer product of gradients, and its result replaces that start where
    held-out rows clearly favour it. Each of `labels` has the columns of one input of categories.
    """
    rows = training.folds.drawn()[:_FINAL_ROWS]
    span = _span(training, labels, dimensions[0], 100 if search else 40)
    all_X, all_Y, rows = training.X[rows] @ span.T, training.middle[rows], rows[:_ROWS]
    X, Y, of_row = all_X[:_ROWS], ranks(all_Y[:_ROWS]), training.folds.of_row[rows]
    targets, folds = cosines(Y), training.folds_of(X, Y, of_row) if search else []
    starts: list[Array] = [np.zeros((0, len(span)))] * (of_row.max() + 1)
    levels, losses, scores = list[tuple](), {}, list[float]()
    dimensions = sorted({min(d, len(span)) for d in dimensions})
    climb = search.climb(folds, dimensions, lambda: starts) if search else None
    for dimension in dimensions:
        progress("Directions", len(levels), len(dimensions))
        starts = [
            _start(X[of_row != k], Y[of_row != k], W, dimension) for k, W in enumerate(starts)
        ]
        level, errors = None, held_out_errors(X, targets, of_row, starts)
        if climb:
            others = held_out_errors(X, targets, of_row, (found := next(climb)).subspaces)
            gains = (errors - others) @ (1 / (errors.mean(axis=0) + 1e-6))
            if gains.mean() > 2 * gains.std() / np.sqrt(len(gains)):
                level, errors, starts = found, others, found.subspaces
        levels.append((starts, level))
        losses[dimension] = float(errors.mean(axis=0).sum() / Y.shape[1])
        # The first terms count alike, or a direction that changes only the spread would be missed.
        logs = np.log(errors.mean(axis=0)[: 3 * Y.shape[1]] + 1e-6)
        scores.append(logs.mean() + _PRICE * len(scores))
        if has_stalled(scores, 2 if search else 1):
            break
    progress("Directions", len(dimensions), len(dimensions))
    levels = [levels[k] for k in np.argsort(scores, stable=True)]
    if search and levels[0][1]:
        W, _, _, reason = search.conclude(Sample(X, Y, training.n_search_centres), levels[0][1])
    else:
        W, reason = polished(all_X, all_Y, mean_subspace(levels[0][0])), "no gain on its start"
    halves = [_start(X[of_row % 2 == k], Y[of_row % 2 == k], W[:0], len(W)) for k in (0, 1)]
    first, second = (np.linalg.qr((X - X.mean(axis=0)) @ each.T)[0] for each in halves)
    stability = float(np.sum((first.T @ second) ** 2) / len(W))
    subspaces = [[each @ span for each in level] for level, _ in levels]
    return Reduction(W @ span, subspaces, losses, stability, reason)


def _start(X: Array, Y: Array, below: Array, dimension: int) -> Array:
    if dimension == X.shape[1]:
        return np.eye(dimension)
    return outer_product_of_gradients(X, Y, below, dimension)


def _span(training: TrainingSet, labels: Sequence[np.ndarray], fewest: int, most: int) -> Array:
    """Return the directions to search among: those in which the columns that matter vary.

    Categories matter if shuffling them harms a forest's held-out predictions. Of more than `most`
    columns, those that the forest cuts most are kept.
    """
    X, targets, rng = training.X[:_ROWS], cosines(training.middle[:_ROWS], 2), training.rng
    columns = np.arange(X.shape[1])
    if fewest < len(columns) and (labels or len(columns) > most):
        forest = Forest(X, targets, training.folds[:_ROWS], 3, rng)
        errors, links = (forest.left_out(targets) - targets) ** 2, forest.means(targets).links
        uses = np.bincount(links[:, 0] + 1, links[:, 3] - links[:, 2], len(columns) + 1)[1:] + 1
        for own in labels:
            shuffled = X.copy()
            shuffled[:, own] = rng.permutation(X[:, own])
            harm = np.sum((forest.left_out(targets, shuffled) - targets) ** 2 - errors, axis=1)
            uses[own] *= harm.mean() > 3 * harm.std() / np.sqrt(len(harm))
        columns = np.sort(np.argsort(-uses)[: max(fewest, min(most, np.count_nonzero(uses)))])
    axes = np.eye(X.shape[1])[columns]
    _, sizes, directions = np.linalg.svd(X[:, columns], full_matrices=False)
    rank = int(np.sum(sizes > 1e-7 * np.sqrt(len(X))))
    return nearest_to_axes(directions[:rank]) @ axes if fewest <= rank < len(axes) else axes
