"""Gaussian mixtures, one for each row of inputs, and their closed forms."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from scipy.special import ndtr, ndtri

from statecodes.density.kernels import Array, squared_distances

if TYPE_CHECKING:
    from statecodes.density.outputs import Lattice

_QUANTILE_STEPS = 100
_RAREST_TABULATED = 1e-3
_SLICES = 400
_SAFE_EXPONENT = 300.0


def log_sum_exp(values: Array) -> Array:
    """Return ln Σ exp over the last axis. SciPy's general version is several times slower."""
    peak = values.max(axis=-1, keepdims=True)
    return peak[..., 0] + np.log(np.exp(np.maximum(values - peak, -100.0)).sum(axis=-1))


@dataclass(frozen=True)
class Part:
    """Gaussians with one covariance. In row i, the k-th has mean centres[k] + shift[i].

    With a `scale`, row i's centres and kernels are first multiplied by scale[i].
    """

    log_weights: Array
    centres: Array
    covariance: Array
    shift: Array
    scale: Array | None = None

    @cached_property
    def weights(self) -> Array:
        return np.exp(np.maximum(self.log_weights, -100.0))

    @property
    def row_scale(self) -> Array:
        return np.ones(self.shift.shape) if self.scale is None else self.scale

    def weighted(self, weight: float) -> "Part":
        return replace(self, log_weights=self.log_weights + np.log(weight))

    def log_pdf(self, Y: Array) -> Array:
        return log_sum_exp(self.log_weights + self._log_kernels(Y, np.arange(Y.shape[1])))

    def log_likelihood(self, lower: Array, upper: Array) -> Array:
        """Return the log-density where `lower` equals `upper`, and else the interval's mass.

        The kernels must not correlate an output that has any interval with another output.
        """
        spans = lower < upper
        points = np.flatnonzero(~spans.any(axis=0))
        terms = self.log_weights + (self._log_kernels(lower, points) if len(points) else 0)
        for output in np.flatnonzero(spans.any(axis=0)):
            rows, width = spans[:, output], np.sqrt(self.covariance[output, output])
            shift, scale = self.shift[:, [output]], self.row_scale[:, [output]] * width
            centres = self.centres[:, output] / width
            below = ((lower[:, [output]] - shift) / scale).clip(-1e150, 1e150) - centres
            terms[~rows] -= below[~rows] ** 2 / 2 + np.log(np.sqrt(2 * np.pi) * scale[~rows])
            above = (upper[:, [output]] - shift)[rows] / scale[rows] - centres
            # In the upper tail, both probabilities would round to 1.
            side = np.where(below[rows] > 0, -1.0, 1.0)
            terms[rows] += np.log(abs(ndtr(side * above) - ndtr(side * below[rows])) + 1e-300)
        return log_sum_exp(terms)

    def _log_kernels(self, Y: Array, outputs: np.ndarray) -> Array:
        whiten, log_peak = _whitening(self.covariance[np.ix_(outputs, outputs)])
        scale = self.row_scale[:, outputs]
        points = np.clip((Y - self.shift)[:, outputs], -1e150, 1e150) / scale
        points = np.clip(points @ whiten, -1e150, 1e150)
        distances = squared_distances(points, self.centres[:, outputs] @ whiten)
        return (log_peak - np.log(scale).sum(axis=1, keepdims=True)) - distances / 2

    def overlap(self, other: "Part") -> Array:
        """Return the integral over y of this part times `other`, for each row.

        It is Σ w_k w'_l N(v_k - v'_l + δ; 0, Σ + Σ'), with δ the difference of the shifts. The
        Gaussian splits into factors in (k, l), (k, δ) and (l, δ), so one matrix serves all rows.
        """
        whiten, log_peak = _whitening(self.covariance + other.covariance)
        own_origin, other_origin = self.centres.mean(axis=0), other.centres.mean(axis=0)
        own, others = (self.centres - own_origin) @ whiten, (other.centres - other_origin) @ whiten
        if np.array_equal(self.shift, other.shift):
            kernel = _kernel(own + (own_origin - other_origin) @ whiten, others)
            return np.exp(log_peak) * np.sum(self.weights @ kernel * other.weights, axis=1)

        gaps = (self.shift + own_origin - other.shift - other_origin) @ whiten
        halves = np.sum(gaps**2, axis=1, keepdims=True) / 4
        left, right = -gaps @ own.T - halves, gaps @ others.T - halves
        safe = np.maximum(abs(left).max(axis=1), abs(right).max(axis=1)) < _SAFE_EXPONENT
        result = np.empty(len(gaps))
        left, right = np.exp(left[safe]), np.exp(right[safe])
        products = (self.weights[safe] * left) @ _kernel(own, others) * right
        result[safe] = np.sum(products * other.weights[safe], axis=1)
        for row in np.flatnonzero(~safe):
            result[row] = self.weights[row] @ _kernel(own + gaps[row], others) @ other.weights[row]
        return np.exp(log_peak) * result


@dataclass(frozen=True)
class Mixture:
    """A density over outputs for each of n rows. Over all parts, a row's weights sum to 1.

    Parameters
    ----------
    parts
        Sets of Gaussian kernels, such as the result of a fitted density's `given(X)`.

    Examples
    --------
    >>> two_peaks = kernel_part(np.zeros((1, 2)), np.array([[-1.0], [3.0]]), np.eye(1))
    >>> Mixture([two_peaks]).mean().round(6).tolist()
    [[1.0]]
    """

    parts: Sequence[Part]

    def log_pdf(self, Y: Array) -> Array:
        """Return the logarithm of each row's density at its row of Y."""
        return log_sum_exp(np.column_stack([part.log_pdf(Y) for part in self.parts]))

    def log_likelihood(self, lower: Array, upper: Array) -> Array:
        """Return what `Part.log_likelihood` does, for the whole mixture."""
        return log_sum_exp(np.column_stack([p.log_likelihood(lower, upper) for p in self.parts]))

    def squared_loss(self, Y: Array) -> Array:
        """Return ½ ∫ p(y|x)² dy - p(Y|x) for each row. Its mean is the slides' Error_CDE."""
        loss = -np.exp(self.log_pdf(Y))
        if any(part.scale is not None for part in self.parts):
            return loss + self._integral_of_square() / 2
        for index, part in enumerate(self.parts):
            loss += part.overlap(part) / 2
            for other in self.parts[:index]:
                loss += part.overlap(other)
        return loss

    def _integral_of_square(self) -> Array:
        """Where widths vary by row, the closed form would cost every pair of kernels in each."""
        from statecodes.density.outputs import Lattice

        if self.parts[0].shift.shape[1] > 1:
            draws = self.even_draws(64).transpose(1, 0, 2)
            return np.mean([np.exp(self.log_pdf(draw)) for draw in draws], axis=0)
        edges = slice_edges(lattice := Lattice(self.parts, 0))
        return np.sum(np.diff(lattice.cdf(edges)) ** 2 / (np.diff(edges) + 1e-300), axis=1)

    def mean(self) -> Array:
        """Return the means, as rows × outputs."""
        return np.sum(
            [
                part.weights @ part.centres * part.row_scale
                + part.weights.sum(axis=1, keepdims=True) * part.shift
                for part in self.parts
            ],
            axis=0,
        )

    def covariance(self) -> Array:
        """Return the covariances, as rows × outputs × outputs."""
        mean = self.mean()
        n_rows, n_outputs = mean.shape
        total = np.zeros((n_rows, n_outputs, n_outputs))
        for part in self.parts:
            origin = part.centres.mean(axis=0)
            scale, centres = part.row_scale, part.centres - origin
            offset = part.shift + origin * scale - mean
            mass = part.weights.sum(axis=1)[:, None, None]
            spread = np.tensordot(part.weights, _outer(centres, centres), axes=1)
            total += (spread + mass * part.covariance) * _outer(scale, scale)
            cross = _outer(part.weights @ centres * scale, offset)
            total += cross + cross.transpose(0, 2, 1) + mass * _outer(offset, offset)
        return total

    def marginal(self, output: int) -> "Mixture":
        """Return the density of one output."""
        keep = slice(output, output + 1)
        return Mixture(
            [
                Part(
                    p.log_weights,
                    p.centres[:, keep],
                    p.covariance[keep, keep],
                    p.shift[:, keep],
                    None if p.scale is None else p.scale[:, keep],
                )
                for p in self.parts
            ]
        )

    def pdf_grid(self, values: Array) -> Array:
        """Return each row's density of a single output at each of `values`."""
        shape = self.parts[0].shift.shape
        return np.exp(np.column_stack([self.log_pdf(np.full(shape, value)) for value in values]))

    def cdf(self, Y: Array) -> Array:
        """Return each output's own distribution function at Y."""
        columns = []
        for output, values in enumerate(Y.T):
            weights, means, widths = self._components(output)
            columns.append(np.sum(weights * ndtr((values[:, None] - means) / widths), axis=1))
        return np.clip(np.column_stack(columns), 0, 1)

    def quantile(self, levels: Array) -> Array:
        """Return each output's quantiles, as rows × levels × outputs."""
        from statecodes.density.outputs import Lattice, is_worthwhile

        n_rows, n_outputs = self.parts[0].shift.shape
        result = np.empty((n_rows, len(levels), n_outputs))
        levels = np.asarray(levels, float)
        for output in range(n_outputs):
            common = np.minimum(levels, 1 - levels) >= _RAREST_TABULATED
            common &= is_worthwhile(self.parts, output)
            if common.any():
                result[:, common, output] = Lattice(self.parts, output).quantile(levels[common])
            for index in np.flatnonzero(~common):
                result[:, index, output] = _quantile(*self._components(output), levels[index])
        return result

    def sample(self, n_samples: int, rng: np.random.Generator) -> Array:
        """Return draws, as rows × samples × outputs."""
        n_rows, n_outputs = self.parts[0].shift.shape
        uniforms = rng.random((n_rows, n_samples))
        return self._draws(uniforms, rng.standard_normal((n_rows, n_samples, n_outputs)))

    def even_draws(self, n_samples: int) -> Array:
        """Return draws for integrating: evenly spread, and the same whatever the other rows are."""
        n_rows, n_outputs = self.parts[0].shift.shape
        points = even_points(n_samples, 1 + n_outputs)
        return self._draws(points[:, 0], np.tile(ndtri(points[:, 1:]), (n_rows, 1, 1)))

    def _draws(self, uniforms: Array, draws: Array) -> Array:
        """Choose kernels by `uniforms`, and turn the standard normal `draws` into theirs."""
        n_rows = len(draws)
        cumulative = np.hstack([part.weights for part in self.parts]).cumsum(axis=1)
        # Adding the row number makes one sorted array, so one search serves all rows.
        rows = np.arange(n_rows)[:, None]
        ladder = (cumulative / cumulative[:, -1:] + rows).ravel()
        found = np.searchsorted(ladder, uniforms + rows, side="right")
        chosen = np.minimum(found - rows * cumulative.shape[1], cumulative.shape[1] - 1)
        for part in self.parts:
            row, draw = np.nonzero((chosen >= 0) & (chosen < len(part.centres)))
            noise = draws[row, draw] @ np.linalg.cholesky(part.covariance).T
            draws[row, draw] = (part.centres[chosen[row, draw]] + noise) * part.row_scale[row]
            draws[row, draw] += part.shift[row]
            chosen -= len(part.centres)
        return draws

    def rescaled(self, offset: Array, scale: Array) -> "Mixture":
        """Return the density of offset + scale × y."""
        return Mixture(
            [
                replace(
                    part,
                    centres=part.centres * scale,
                    covariance=part.covariance * np.outer(scale, scale),
                    shift=part.shift * scale + offset,
                )
                for part in self.parts
            ]
        )

    def stretched(self, factors: Array) -> "Mixture":
        """Return the density with each output's distances from its mean multiplied by a factor."""
        if factors.ndim == 1:
            return self.rescaled((1 - factors) * self.mean(), factors)
        offset = (1 - factors) * self.mean()  # each row has factors of its own
        moved = ((p, offset + factors * p.shift, factors * p.row_scale) for p in self.parts)
        return Mixture([replace(p, shift=shift, scale=scale) for p, shift, scale in moved])

    def _components(self, output: int) -> tuple[Array, Array, Array]:
        weights = np.hstack([part.weights for part in self.parts])
        means, widths = [], []
        for part in self.parts:
            scale = part.row_scale[:, [output]]
            means.append(part.centres[:, output] * scale + part.shift[:, [output]])
            width = scale * np.sqrt(part.covariance[output, output])
            widths.append(np.broadcast_to(width, means[-1].shape))
        return weights, np.hstack(means), np.hstack(widths)


def even_points(n_points: int, dimension: int) -> Array:
    from scipy.stats.qmc import Sobol

    return Sobol(dimension, seed=0).random(n_points).clip(1e-9, 1 - 1e-9)


def slice_edges(lattice: "Lattice") -> Array:
    """Return edges that cut each row's distribution thinly, and most thinly near its median."""
    first, low, middle, high, last = lattice.quantile(np.array([1e-9, 0.3, 0.5, 0.7, 1 - 1e-9])).T
    unit = np.minimum(middle - low, high - middle) + 1e-6 * (last - first) + 1e-300
    steps = np.linspace(
        np.arcsinh((first - middle) / unit), np.arcsinh((last - middle) / unit), _SLICES
    )
    return (middle + unit * np.sinh(steps)).T


def kernel_part(log_weights: Array, centres: Array, covariance: Array) -> Part:
    """Return the unshifted part whose weights are proportional to exp(log_weights) in each row."""
    log_weights = log_weights - log_weights.max(axis=1, keepdims=True)
    log_weights -= log_sum_exp(log_weights)[:, None]
    return Part(log_weights, centres, covariance, np.zeros((len(log_weights), centres.shape[1])))


def _quantile(weights: Array, means: Array, widths: Array, level: float) -> Array:
    """Solve F(y) = level by Newton's method, with bisection where a step leaves the bracket."""
    own_quantiles = means + widths * ndtri(level)
    low, high = own_quantiles.min(axis=1), own_quantiles.max(axis=1)
    value = np.sum(weights * own_quantiles, axis=1)
    rows = np.arange(len(value))
    for _ in range(_QUANTILE_STEPS):
        scores = (value[rows, None] - means[rows]) / widths[rows]
        excess = np.sum(weights[rows] * ndtr(scores), axis=1) - level
        slope = np.vecdot(weights[rows] / widths[rows], np.exp(-np.minimum(scores**2, 200) / 2))
        low[rows] = np.where(excess < 0, value[rows], low[rows])
        high[rows] = np.where(excess < 0, high[rows], value[rows])
        step = value[rows] - excess * np.sqrt(2 * np.pi) / slope
        inside = (low[rows] < step) & (step < high[rows])
        step = np.where(inside, step, (low[rows] + high[rows]) / 2)
        unsettled = (abs(excess) > 1e-9 * min(level, 1 - level)) & (step != value[rows])
        rows = rows[unsettled]
        value[rows] = step[unsettled]
        if not len(rows):
            break
    return value


def _whitening(covariance: Array) -> tuple[Array, float]:
    """Return A such that y @ A has unit covariance, and ln N(0; 0, covariance)."""
    factor = np.linalg.cholesky(covariance)
    log_peak = -np.log(np.sqrt(2 * np.pi) * np.diag(factor)).sum()
    return np.linalg.inv(factor).T, float(log_peak)


def _kernel(points: Array, centres: Array) -> Array:
    return np.exp(-np.minimum(squared_distances(points, centres), 1400.0) / 2)


def _outer(left: Array, right: Array) -> Array:
    return left[:, :, None] * right[:, None, :]
