"""The distribution of outputs that have a support: a latent mixture, seen in the user's units."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from statecodes.density.kernels import Array
from statecodes.density.mixture import Mixture, slice_edges
from statecodes.density.outputs.copula import Coupled
from statecodes.density.outputs.support import Support


@dataclass(frozen=True)
class Warped:
    """It has the methods of `Mixture`. At a point mass, the "density" is the probability.

    The outputs are `offset` + `scale` × the values of their `supports`.
    """

    latent: Mixture | Coupled
    supports: Sequence[Support]
    offset: Array
    scale: Array

    @classmethod
    def of(cls, latent: Mixture | Coupled, supports: Sequence[Support]) -> "Warped":
        return cls(latent, supports, np.zeros((1, len(supports))), np.ones(len(supports)))

    def log_pdf(self, Y: Array) -> Array:
        """A fraction counts as the nearest whole number, unless the support was stated."""
        cells, total = [], np.zeros(len(Y))
        for support, y, scale in zip(self.supports, self._own(Y).T, self.scale, strict=True):
            y = np.round(y) if support.whole and not support.stated else y
            lower, upper = support.cell(y)
            cells.append((lower, upper))
            total += np.where(lower < upper, 0, support.warp.log_slope(y) - np.log(scale))
            total[~support.holds(y)] = -np.inf
        return total + self.latent.log_likelihood(*np.transpose(cells, (1, 2, 0)))

    def pdf_grid(self, values: Array) -> Array:
        """Return each row's density of a single output at each of `values`."""
        shape = self.latent.marginal(0).parts[0].shift.shape
        return np.exp(np.column_stack([self.log_pdf(np.full(shape, value)) for value in values]))

    def cdf(self, Y: Array) -> Array:
        columns = []
        for support, y in zip(self.supports, self._own(Y).T, strict=True):
            y = np.floor(y) if support.whole else y
            beyond = np.where(y <= support.low, -np.inf, np.inf)
            columns.append(np.where(support.is_within_bounds(y), support.cell(y)[1], beyond))
        return self.latent.cdf(np.column_stack(columns))

    def quantile(self, levels: Array) -> Array:
        return self._values(self.latent.quantile(levels))

    def sample(self, n_samples: int, rng: np.random.Generator) -> Array:
        return self._values(self.latent.sample(n_samples, rng))

    def mean(self) -> Array:
        return self.offset + self.scale * self._moments()[0]

    def covariance(self) -> Array:
        """The variances are integrals. The correlations come from a fixed set of draws."""
        spreads = np.sqrt(self._moments()[1]) * self.scale
        if len(self.supports) == 1:
            return spreads[:, :, None] ** 2
        draws = self._values(self.latent.even_draws(512))
        draws -= draws.mean(axis=1, keepdims=True)
        draws /= np.linalg.norm(draws, axis=1, keepdims=True) + 1e-300
        correlations = draws.mT @ draws
        correlations[:, np.eye(len(self.supports), dtype=bool)] = 1
        return correlations * spreads[:, :, None] * spreads[:, None, :]

    def squared_loss(self, Y: Array) -> Array:
        """Return ½ ∫ p² - p(Y), with a sum in place of the integral over point masses."""
        if len(self.supports) == 1:
            masses, _, sizes = self._slices(0)
            squares = np.sum(masses**2 / sizes, axis=1)
        else:
            draws = self._values(self.latent.even_draws(64)).transpose(1, 0, 2)
            squares = np.mean([np.exp(self.log_pdf(draw)) for draw in draws], axis=0)
        return squares / 2 - np.exp(self.log_pdf(Y))

    def marginal(self, output: int) -> "Warped":
        keep = slice(output, output + 1)
        latent = self.latent.marginal(output)
        return Warped(latent, self.supports[keep], self.offset[:, keep], self.scale[keep])

    def rescaled(self, offset: Array, scale: Array) -> "Warped":
        """Return the distribution of offset + scale × y, for a positive scale."""
        return replace(self, offset=offset + scale * self.offset, scale=scale * self.scale)

    def stretched(self, factors: Array) -> "Warped":
        return self.rescaled((1 - factors) * self.mean(), factors)

    def _moments(self) -> Array:
        """Return the means and the variances of the supports' values, as 2 × rows × outputs."""
        moments = []
        for output, support in enumerate(self.supports):
            if support.is_plain:
                own = self.latent.marginal(output)
                moments.append([own.mean()[:, 0], own.covariance()[:, 0, 0]])
            else:
                masses, values, _ = self._slices(output)
                mean = np.vecdot(masses, values)
                moments.append([mean, np.vecdot(masses, (values - mean[:, None]) ** 2)])
        return np.transpose(moments, (1, 2, 0))

    def _own(self, Y: Array) -> Array:
        return (Y - self.offset) / self.scale

    def _values(self, latent: Array) -> Array:
        """Map rows × points × outputs from the latent scale."""
        values = [support.values(latent[..., k]) for k, support in enumerate(self.supports)]
        return self.offset[:, None] + self.scale * np.stack(values, axis=-1)

    def _slices(self, output: int) -> tuple[Array, Array, Array]:
        """Cut each row's distribution into thin slices. Return their masses, middles and sizes.

        No slice splits a point mass or mixes one with its surroundings. Its size is then 1.
        """
        from statecodes.density.outputs.lattice import Lattice

        support, lattice = self.supports[output], Lattice(self.latent.marginal(output).parts, 0)
        edges = slice_edges(lattice)
        if support.whole:
            tops = support.values(edges)
            levels = lattice.cdf(support.cell(tops)[1])
            sizes = np.diff(tops, prepend=tops[:, :1] - 1)
            middles = tops - (sizes - 1) / 2
            return np.diff(levels, prepend=0) / levels[:, -1:], middles, np.maximum(sizes, 1)
        starts, stops = support.cell(support.atoms)
        for start, stop in zip(starts, stops, strict=True):
            edges = np.where((start < edges) & (edges < stop), np.clip(start, -1e300, None), edges)
        ends = np.tile(np.r_[starts, stops].clip(-1e300, 1e300), (len(edges), 1))
        edges = np.sort(np.hstack([edges, ends]), axis=1)
        masses = np.diff(lattice.cdf(edges))
        centres = support.values((edges[:, 1:] / 2 + edges[:, :-1] / 2).clip(-1e150, 1e150))
        sizes = np.diff(support.values(edges.clip(-1e150, 1e150))) * self.scale[output]
        sizes[np.isin(centres, support.atoms) | (sizes <= 0)] = 1
        return masses / masses.sum(axis=1, keepdims=True), centres, sizes
