"""Inputs as they come, with text and gaps, turned into a matrix of numbers."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import chdtrc
from scipy.stats import rankdata

from statecodes.density.kernels import Array, row_blocks
from statecodes.density.preparation import Folds, Scaling
from statecodes.errors import InputError
from statecodes.notes import Note

N_DONORS = 8
FEW_LEVELS = 8
_MOST_INDICATORS = 30
_RAREST_INDICATED = 5  # rows, in a column of more than FEW_LEVELS
_FEWEST_GAPS = 10  # from which the model can learn what a gap means
_STORED_DONORS = {True: 500, False: 100}  # by whether the training rows have gaps
_PRIOR_ROWS = 3


@dataclass(frozen=True)
class EncodedColumn:
    """Numbers, or categories if it has `levels`, the commonest first. "" is a missing category.

    The `n_indicators` levels after the first get a column of zeros and ones. One for the first
    too would make their sum constant, and that sum would pass for a direction. A column of many
    levels also gets their `effects`. Numbers get one indicator if they are often missing.
    """

    name: str
    levels: Sequence[str] | None = None
    n_indicators: int = 0
    effects: Array | None = None

    @property
    def features(self) -> list[str]:
        if self.levels is None:
            return [self.name, f"{self.name}=(missing)"][: 1 + self.n_indicators]
        shown = [level or "(missing)" for level in self.levels[1 : 1 + self.n_indicators]]
        if self.effects is not None:
            shown += [f"(effect {k + 1})" for k in range(self.effects.shape[1])]
        return [f"{self.name}={label}" for label in shown]

    def encode(self, values: np.ndarray) -> Array:
        """A missing number and an unknown label give NaN."""
        if self.levels is None:
            return np.column_stack([values, np.isnan(values)][: 1 + self.n_indicators])
        codes = pd.Index(self.levels).get_indexer(values)
        encoded = codes[:, None] == np.arange(1, 1 + self.n_indicators)
        if self.effects is not None:
            encoded = np.hstack([encoded, self.effects[codes]])
        return np.where(codes[:, None] < 0, np.nan, encoded)


@dataclass(frozen=True)
class Encoder:
    """`donors` are encoded training rows. A gap is filled from those that are most like its row."""

    columns: Sequence[EncodedColumn]
    donors: Array

    @property
    def features(self) -> list[str]:
        return [feature for column in self.columns for feature in column.features]

    @property
    def categories(self) -> list[np.ndarray]:
        """For each input of categories, the places of its features."""
        owners = np.repeat(range(len(self.columns)), [len(c.features) for c in self.columns])
        return [np.flatnonzero(owners == k) for k, c in enumerate(self.columns) if c.levels]

    def encode(self, values: Sequence[np.ndarray]) -> Array:
        """Return the matrix. NaN stays where the model has not learnt what a gap means."""
        X = np.hstack([c.encode(each) for c, each in zip(self.columns, values, strict=True)])
        flagged = [c.levels is None and c.n_indicators > 0 for c in self.columns]
        learnt = np.repeat(flagged, [len(column.features) for column in self.columns])
        rows = np.isnan(X[:, learnt]).any(axis=1)
        if rows.any():
            X[rows] = np.where(learnt, self.completions(X[rows]).mean(axis=0), X[rows])
        return X

    def completions(self, X: Array) -> Array:
        """Return N_DONORS copies of X, with the gaps of each filled from another similar row."""
        return _completions(X, self.donors)


def learn_encoder(
    names: Sequence[str],
    values: Sequence[np.ndarray],
    Y: Array,
    folds: Folds,
) -> tuple[Encoder, Array]:
    """Return the encoder and the training matrix. The rows are in the order of `folds`."""
    ranks = rankdata(Y, axis=0) / len(Y)
    ranks -= ranks.mean(axis=0)
    columns, blocks = [], []
    for name, column in zip(names, values, strict=True):
        if column.dtype != object:
            if (gaps := np.isnan(column)).all():
                raise InputError(f"The input {name!r} is missing in every row.")
            columns.append(EncodedColumn(name, None, int(gaps.sum() >= _FEWEST_GAPS)))
            blocks.append(columns[-1].encode(column))
        else:
            learnt, block = _learn_categories(name, column, ranks, folds)
            columns.append(learnt)
            blocks.append(block)
    X = np.hstack(blocks)
    if not X.shape[1]:
        raise InputError("Every input has a single category, so there is nothing to predict from.")
    # The fullest rows donate, and their own gaps are filled with the columns' medians.
    donors = X[
        np.argsort(np.isnan(X).sum(axis=1), stable=True)[: _STORED_DONORS[bool(np.isnan(X).any())]]
    ]
    donors = np.where(np.isnan(donors), np.nanmedian(X, axis=0), donors)
    if (rows := np.isnan(X).any(axis=1)).any():
        X[rows] = np.where(np.isnan(X[rows]), _completions(X[rows], donors).mean(axis=0), X[rows])
    return Encoder(columns, donors), X


def is_text(column: Any) -> bool:
    """Is this column of a data frame one of categories?"""
    if column.dtype.kind in "mM":
        raise InputError(
            f"The input {column.name!r} holds dates or durations. Turn it into numbers, such as "
            "the month, or pass it as `times`."
        )
    if isinstance(column.dtype, pd.CategoricalDtype):
        return True
    return column.dtype.kind in "OSU" and any(isinstance(value, str) for value in column)


def text_warnings(encoder: Encoder, n_rows: int) -> list[Note]:
    """Point out the columns of text that are unlikely to be meant as categories."""
    found = []
    for column in encoder.columns:
        levels = column.levels or ()
        numbers = pd.to_numeric(pd.Series(levels, dtype=object), errors="coerce").notna().sum()
        if len(levels) > max(FEW_LEVELS, n_rows / 2) or _MOST_INDICATORS < numbers < len(levels) - (
            "" in levels
        ):
            message = (
                f"The input {column.name!r} is text, and was taken as {len(levels)} categories. "
                "If it holds numbers, convert it. If it names the rows, leave it out."
            )
            found.append(Note("text_as_categories", message))
    return found


def labels(column: Any) -> np.ndarray:
    """Return categories as text, with "" for a gap. 4 and 4.0 are one category."""
    codes, distinct = pd.factorize(np.asarray(column, dtype=object))
    spelt = [
        f"{float(value):.17g}"
        if isinstance(value, Real) and not isinstance(value, bool)
        else str(value)
        for value in distinct
    ]
    return np.array([*spelt, ""], dtype=object)[codes]


def _learn_categories(
    name: str, column: np.ndarray, ranks: Array, folds: Folds
) -> tuple[EncodedColumn, Array]:
    counts = Counter(column)
    levels = sorted(sorted(counts), key=counts.__getitem__, reverse=True)
    if len(levels) <= FEW_LEVELS:
        learnt = EncodedColumn(name, levels, len(levels) - 1)
        return learnt, learnt.encode(column)
    codes = pd.Index(levels).get_indexer(column)

    # Were the labels random, this sum of squares would be χ². They then get no effect.
    sums = np.column_stack([np.bincount(codes, rank) for rank in ranks.T])
    squares = (1 / np.bincount(codes)) @ sums**2 / ranks.var(axis=0)
    ranks = ranks[:, chdtrc(len(levels) - 1, squares) < 0.01]

    def effects(rows: np.ndarray) -> Array:
        weights = folds.weights * rows
        sums = np.array([np.bincount(codes, weights * rank) for rank in ranks.T])
        return (sums / (np.bincount(codes, weights) + _PRIOR_ROWS)).T

    # A training row's effect comes from the other folds, or it would give its own output away.
    held_out = np.empty(ranks.shape)
    for kept, held in folds if ranks.size else ():
        held_out[held] = effects(kept)[codes[held]]
    common = sum(counts[level] >= _RAREST_INDICATED for level in levels[1 : 1 + _MOST_INDICATORS])
    indicators = EncodedColumn(name, levels, common)
    if not held_out.any():
        return indicators, indicators.encode(column)
    learnt = EncodedColumn(name, levels, common, effects(np.ones(len(codes), bool)))
    return learnt, np.hstack([indicators.encode(column), held_out])


def _completions(X: Array, donors: Array) -> Array:
    """A row's distance from a donor counts each input as far as it is related to the gaps."""
    standardise = Scaling.learn(donors, "standard")
    pool, result = standardise(donors), np.empty((N_DONORS, *X.shape))
    related = (pool.T @ pool / len(pool)) ** 2
    for rows in row_blocks(len(X), len(pool) + N_DONORS * X.shape[1]):
        gaps = np.isnan(X[rows])
        known = np.where(gaps, 0, standardise(X[rows])).clip(-1e6, 1e6)
        weights = gaps @ related * ~gaps
        distances = weights @ pool.T**2 - 2 * (weights * known) @ pool.T
        nearest = np.argsort(distances, axis=1, stable=True)[:, np.arange(N_DONORS) % len(pool)]
        result[:, rows] = np.where(gaps, donors[nearest.T], X[rows])
    return result
