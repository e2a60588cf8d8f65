"""Several outputs, each with a density of its own, joined by a copula that varies with x.

The copula is that of a Gaussian mixture of the outputs' normal scores. A forest gives each row its
weights. Whatever the copula is, it leaves each output's own distribution as it was.
"""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import log_softmax, ndtr, ndtri
from scipy.stats import rankdata
from sklearn.cluster import KMeans

from statecodes.density.kernels import Array
from statecodes.density.learners import Forest, Trees
from statecodes.density.mixture import Mixture, Part, even_points, log_sum_exp
from statecodes.density.preparation.folds import Folds

_RAREST = 1e-9
_SIZES = (2, 4, 7, 11)
_PRICE_OF_GATE = 0.004  # in log-density a row, for each component


@dataclass(frozen=True)
class Coupled:
    """It has the methods of `Mixture` that `Warped` needs. `scores` is the copula's mixture."""

    marginals: Sequence[Mixture]
    scores: Mixture

    def marginal(self, output: int) -> Mixture:
        return self.marginals[output]

    def cdf(self, Y: Array) -> Array:
        return np.hstack([each.cdf(Y[:, [k]]) for k, each in enumerate(self.marginals)])

    def quantile(self, levels: Array) -> Array:
        return np.dstack([each.quantile(levels) for each in self.marginals])

    def sample(self, n_samples: int, rng: np.random.Generator) -> Array:
        return self._carried(self.scores.sample(n_samples, rng), to_scores=False)

    def even_draws(self, n_samples: int) -> Array:
        return self._carried(self.scores.even_draws(n_samples), to_scores=False)

    def log_likelihood(self, lower: Array, upper: Array) -> Array:
        ends = self._carried(np.stack([lower, upper], axis=1), to_scores=True)
        low, high = ends[:, 0], np.where(lower < upper, ends.max(axis=1), ends[:, 0])
        uniforms = even_points(64 if np.any(low < high) else 1, low.shape[1])[:, None]
        terms = [
            part.log_weights + _in_cells(part.centres[0], part.covariance, low, high, uniforms)[0].T
            for part in self.scores.parts
        ]
        total = log_sum_exp(np.hstack(terms)) - np.log(len(uniforms))
        for k, own in enumerate(self.marginals):
            total += own.log_likelihood(lower[:, [k]], upper[:, [k]])
            total -= self.scores.marginal(k).log_likelihood(low[:, [k]], high[:, [k]])
        return total

    def _carried(self, points: Array, to_scores: bool) -> Array:
        """Move rows × points × outputs to the same quantiles of the scores, or back."""
        columns = []
        for column, pair in zip(points.transpose(2, 0, 1), self._tables, strict=True):
            source, target = pair if to_scores else pair[::-1]
            columns.append(target.quantile(source.cdf(column).clip(_RAREST, 1 - _RAREST)))
        return np.dstack(columns)

    @cached_property
    def _tables(self) -> list[tuple]:
        from statecodes.density.outputs.lattice import Lattice

        pairs = enumerate(self.marginals)
        return [(Lattice(own.parts, 0), Lattice(self.scores.parts, k)) for k, own in pairs]


@dataclass(frozen=True)
class Dependence:
    """The components' `shares` hold in every row, unless a `gate` on `view` @ x gives them."""

    means: Array
    covariances: Array
    shares: Array
    view: Array
    gate: Trees | None = None
    power: float = 1.0

    def given(self, versions: Array) -> Mixture:
        """A faint component has no dependence, so that no combination of outputs is impossible."""
        shares = np.tile(self.shares, (versions.shape[1], 1))
        if self.gate:
            shares = np.mean([self.gate(X @ self.view.T) for X in versions], axis=0)
        logs = np.log(0.999) + _log_shares(shares, self.power).T[..., None]
        logs = np.vstack([logs, np.full_like(logs[:1], np.log(0.001))])
        shift = np.zeros((len(shares), self.means.shape[1]))
        means, covariances = [*self.means, shift[0]], [*self.covariances, np.eye(shift.shape[1])]
        parts = zip(logs, means, covariances, strict=True)
        return Mixture([Part(log, mean[None], each, shift) for log, mean, each in parts])

    def tightened(self, power: float) -> "Dependence":
        """Raise each component's matrix of correlations to a `power`, and keep its variances."""
        spreads = np.sqrt(self.covariances.diagonal(axis1=1, axis2=2))[..., None]
        sizes, axes = np.linalg.eigh(self.covariances / spreads / spreads.mT)
        factors = axes * (sizes[:, None].clip(0) ** power).clip(1e-7) ** 0.5
        factors *= spreads / np.linalg.norm(factors, axis=2, keepdims=True)
        return replace(self, covariances=factors @ factors.mT)


def fit_dependence(
    X: Array, Y: Array, view: Array, levels: Array, folds: Folds, rng: np.random.Generator
) -> Dependence:
    """`levels` are P(Y < y) and P(Y ≤ y) of held-out rows, as 2 × rows × outputs.

    Where x explains little, those are little more than the ranks of Y with noise added, which
    loosens close ties. So the ranks are tried too, and must make up for what x explains.
    """
    (n_rows, n_outputs), weights = Y.shape, folds.weights
    own = ndtri(levels.clip(0.1 / n_rows, 1 - 0.1 / n_rows))
    plain = ndtri(np.array([rankdata(Y, end, axis=0) - 0.5 for end in ("min", "max")]) / n_rows)
    kept = np.corrcoef(own.mean(axis=0).T, plain.mean(axis=0).T).diagonal(n_outputs)
    forms = [(own, 0.0), (plain, np.log(kept.clip(1e-9)).sum())][: 1 + int(kept.min() > 0.8)]
    best, gate = _fit_mixture(own, np.zeros(n_rows, int), weights, None, rng), None
    for cells, handicap in forms:
        scores, (first, second) = cells.mean(axis=0), np.triu_indices(n_outputs, 1)
        guides = np.tanh(scores[:, first[:300]] * scores[:, second[:300]])
        guides = guides @ np.linalg.svd(guides - guides.mean(axis=0), False)[2][:4].T
        starts: list[tuple[Array, Forest | None]] = [(scores, None)]
        if n_rows >= 100:
            guides = np.c_[guides, scores / 2] if handicap else guides
            forest = Forest(X @ view.T, guides, folds, int(np.sqrt(n_rows) / 2), rng)
            starts.append((forest.left_out(guides)[:, :1], forest))
            starts += [(scores, forest)] * bool(handicap)
        for key, trees in starts:
            last = -np.inf
            for size in (size for size in _SIZES if 10 * size * n_outputs < n_rows):
                with warnings.catch_warnings(action="ignore"):  # of fewer distinct rows than that
                    labels = KMeans(size, n_init=2, random_state=0).fit_predict(key)
                fit = _fit_mixture(cells, labels, weights, trees, rng)
                if fit.score + handicap > best.score:
                    best = fit._replace(score=fit.score + handicap)
                    gate = trees.final.means(fit.shares) if trees else None
                if last >= (last := fit.score):
                    break
    shares = np.average(best.shares, 0, weights)
    return Dependence(best.means, best.covariances, shares, view, gate, best.power)


class _Fit(NamedTuple):
    means: Array
    covariances: Array
    shares: Array
    power: float
    score: float


def _fit_mixture(
    cells: Array, labels: np.ndarray, weights: Array, gate: Forest | None, rng: np.random.Generator
) -> _Fit:
    """Run EM from `labels`. The score is the mean log-likelihood, less a price for its freedom.

    The scores of a point mass are known only to lie in its cell, so each step draws them anew.
    """
    (lower, upper), size, (n_rows, n_outputs) = cells, labels.max() + 1, cells.shape[1:]
    n_draws, power = 2 if np.mean(upper - lower) > 0.2 else 1, 1.0
    points = np.tile((lower + upper) / 2, (size, n_draws, 1, 1))
    belief = np.repeat(np.eye(size)[labels].T[:, None], n_draws, axis=1) / n_draws
    shrinkage = min(1, 10 * (n_outputs / n_rows) ** 3) + 1e-6
    for step in range(20 * n_draws, -1, -1):
        mass = (belief * weights + 1e-12).reshape(size, -1, 1)
        sizes, flat = mass.sum(axis=1, keepdims=True), points.reshape(size, -1, n_outputs)
        means = np.sum(mass * flat, axis=1, keepdims=True) / sizes
        scatter = (mass * (flat - means)).mT @ (flat - means)
        # A little of the pooled covariance keeps a small component from collapsing.
        scatter += (rows := n_outputs**2 / 8) * scatter.sum(axis=0) / sizes.sum()
        covariances = (1 - shrinkage) * scatter / (sizes + rows) + shrinkage * np.eye(n_outputs)
        if step % 4 == 0:
            source = belief.sum(axis=1).T
            shares = gate.left_out(source) if gate else sizes[:, 0].T / sizes.sum()
        uniforms = rng.random((n_draws, n_rows, n_outputs))
        pairs = zip(means[:, 0], covariances, strict=True)
        drawn = [_in_cells(*pair, lower, upper, uniforms) for pair in pairs]
        logs, points = (np.array(each) for each in zip(*drawn, strict=True))
        # A forest blurs a sudden change, and a power of its shares sharpens it again.
        powers = (1.0, 1.5, 2.5) if gate and step == 0 else (1.0,)
        trials = [logs + _log_shares(shares, each).T[:, None] for each in powers]
        totals = np.array([log_sum_exp(each.reshape(-1, n_rows).T) for each in trials])
        best = int(np.argmax(totals @ weights))
        belief, power = np.exp(trials[best] - totals[best]), powers[best]
    # Each output's own share of the likelihood is no part of its dependence.
    alone = _in_cells(np.zeros(n_outputs), np.eye(n_outputs), lower, upper, uniforms[:1])[0][0]
    n_parameters = size * (n_outputs + 1) * (n_outputs + 2) / 2
    price = 1.2 * n_parameters / n_rows + _PRICE_OF_GATE * size * bool(gate) + np.log(n_draws)
    score = np.average(totals[best] - alone, 0, weights) - price
    return _Fit(means[:, 0], covariances, source, power, score)


def _log_shares(shares: Array, power: float) -> Array:
    return log_softmax(power * np.log(shares.clip(1e-6)), axis=1)


def _in_cells(
    mean: Array, covariance: Array, lower: Array, upper: Array, uniforms: Array
) -> tuple[Array, Array]:
    """Draw points of a Gaussian within each row's cell, an output at a time (the GHK simulator).

    Return their log-weights, whose exponentials average to the cell's likelihood, and the points.
    """
    order = np.argsort((lower < upper).any(axis=0), stable=True)
    factor = np.linalg.cholesky(covariance[np.ix_(order, order)])
    noise, total = np.zeros((len(uniforms), *lower.shape)), np.zeros((len(uniforms), len(lower)))
    for place, output in enumerate(order):
        centre, width = mean[output] + noise @ factor[place], factor[place, place]
        low, high = (lower[:, output] - centre) / width, (upper[:, output] - centre) / width
        noise[..., place], terms = low, -(low**2) / 2 - np.log(np.sqrt(2 * np.pi) * width)
        if (spans := lower[:, output] < upper[:, output]).any():
            side = np.where(low > 0, -1, 1)  # in the upper tail, both levels would round to 1
            mass = ndtr(side * high) - (start := ndtr(side * low))
            noise[..., place] = (side * ndtri(start + uniforms[..., output] * mass)).clip(low, high)
            terms = np.where(spans, np.log(abs(mass) + 1e-300), terms)
        total += terms
    return total, mean + (noise @ factor.T)[..., np.argsort(order)]
