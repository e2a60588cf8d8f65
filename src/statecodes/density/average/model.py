"""A fitted conditional density in the user's units: a weighted average of kernel densities."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array

from statecodes.density.ekde import NeighbourDensity
from statecodes.density.kernels import Array, row_blocks
from statecodes.density.learners import Blend, LeafDensity, Networks, Remoteness, Spread, Trend
from statecodes.density.lscde import KernelDensity
from statecodes.density.mixture import Mixture, Part
from statecodes.density.outputs import Coupled, Dependence, Support, Warped
from statecodes.density.preparation import Scaling

# Scaled inputs are cut off here, so that their squares stay finite.
_FARTHEST = 1e100
_SURPRISE = 1e-9
_TIGHTER = (1.1, 1.2, 1.35)  # more would cost too much log-density


@dataclass(frozen=True)
class Member:
    """The mean of densities that share a covariance, with its weight in the model.

    The densities are conditioned on the scaled inputs followed by the trend, if there is one.
    """

    densities: Sequence[KernelDensity | NeighbourDensity | LeafDensity | Networks]
    weight: float = 1.0
    of_residual: bool = False
    """Whether the densities are of y minus the trend."""
    spread: Spread | None = None
    """What that difference was divided by, if anything."""

    def given(self, features: Array) -> list[Part]:
        parts = []
        for density in self.densities:
            if isinstance(density, Networks):
                return [part.weighted(self.weight) for part in density.parts(features)]
            parts.append(density.given(features))
        part = self.placed(parts[0] if len(parts) == 1 else _mean_of(parts), features)
        scale = self.spread(features) if self.spread else None
        return [replace(part, scale=scale).weighted(self.weight)]

    def placed(self, part: Part, features: Array) -> Part:
        return (
            replace(part, shift=features[:, -part.shift.shape[1] :]) if self.of_residual else part
        )


@dataclass(frozen=True)
class FittedDensity:
    inputs: Scaling
    outputs: Scaling
    members: Sequence[Member]
    trend: Trend | Blend | None = None
    stretch: Array | None = None
    """For each output, the factor by which the average is widened about its mean."""
    supports: Sequence[Support] = ()
    """If there are any, the members model the outputs on these supports' latent scales."""
    remoteness: Remoteness | None = None

    @property
    def n_centres(self) -> int:
        densities = [density for member in self.members for density in member.densities]
        return sum(100 if isinstance(d, Networks) else len(d.output_centres) for d in densities)

    @property
    def marginals(self) -> list["FittedDensity"]:
        return [self]

    def weight_at_width(self, width: float) -> float:
        """Return the total weight of the members whose kernels, scaled, have this width."""
        kernel = width**2 * np.eye(len(self.outputs.scale))
        kernels = [(m.weight, getattr(m.densities[0], "covariance", 0)) for m in self.members]
        return sum(w for w, own in kernels if np.allclose(own, kernel, atol=1e-6 * width**2))

    def given(self, X: Array) -> Mixture | Warped:
        """X is rows × inputs, or several equally likely versions of that."""
        mixture = self.latent(X)
        if all(support.is_plain for support in self.supports):
            return mixture
        return Warped.of(mixture, self.supports)

    def latent(self, X: Array) -> Mixture:
        if X.ndim == 3:
            return Mixture([p.weighted(1 / len(X)) for each in X for p in self.latent(each).parts])
        features = self.features(X)
        mixture = Mixture([part for member in self.members for part in member.given(features)])
        if self.stretch is not None:
            mixture = mixture.stretched(self.stretch)
        if self.remoteness and (added := self.remoteness(features)[0]).any():
            mixture = mixture.stretched(np.sqrt(1 + added[:, None] / mixture.covariance()[:, 0]))
        return mixture.rescaled(self.outputs.offset, self.outputs.scale)

    def features(self, X: Array) -> Array:
        scaled = np.clip(self.inputs(X), -_FARTHEST, _FARTHEST)
        return scaled if self.trend is None else np.hstack([scaled, self.trend(scaled)])


@dataclass(frozen=True)
class JointDensity:
    """A model of each output alone, and how the outputs depend on each other."""

    marginals: Sequence[FittedDensity]
    dependence: Dependence

    @property
    def supports(self) -> list[Support]:
        return [each.supports[0] for each in self.marginals]

    @property
    def n_centres(self) -> int:
        return sum(each.n_centres for each in self.marginals)

    def given(self, X: Array) -> Warped:
        scores = self.dependence.given(self.marginals[0].inputs(X.reshape(-1, *X.shape[-2:])))
        return Warped.of(Coupled([m.latent(X) for m in self.marginals], scores), self.supports)

    def matched(self, X: Array, Y: Array, rng: np.random.Generator) -> "JointDensity":
        """Tighten the copula if draws correlate clearly less than the rows' own outputs do.

        Each output's model has errors of its own, which loosen the ties between their draws.
        """
        X, Y = (each[: min(5000, 10_000 // Y.shape[1])] for each in (X, Y))
        pairs, model = np.triu_indices(Y.shape[1], 1), self
        ties = _correlations(Y)[pairs]
        allowed, weights = 0.005 + (1 - ties**2) / np.sqrt(len(Y)), ties**2 * (abs(ties) > 0.3)
        for power in _TIGHTER if weights.any() else ():
            laws = (model.given(X[rows]) for rows in row_blocks(len(X), 5 * self.n_centres))
            draws = np.vstack([law.sample(20_000 // len(X), rng) for law in laws])
            drawn = _correlations(draws.reshape(-1, Y.shape[1]))[pairs]
            if weights @ (np.sign(ties) * (ties - drawn) - allowed) <= 0:
                break
            model = replace(self, dependence=self.dependence.tightened(power))
        return model


def _correlations(Y: Array) -> Array:
    standard = Scaling.learn(Y, "standard")(Y)
    return standard.T @ standard / len(Y)


def with_surprise(model: FittedDensity | JointDensity, log_pdf: Array, Y: Array) -> Array:
    """Add a Cauchy density so faint that only far outliers and impossible values feel it.

    It does not reach beyond a support that the user stated.
    """
    if not model.supports:
        return log_pdf
    surprise = np.full(len(Y), np.log(_SURPRISE))
    middles, spans = np.hstack([[m.outputs.offset, m.outputs.scale] for m in model.marginals])
    for support, y, middle, span in zip(model.supports, Y.T, middles, spans, strict=True):
        low, centre, high = support.values(middle + span * np.array([-0.5, 0, 0.5]))
        surprise += np.log((high - low) / np.pi) - 2 * np.log(np.hypot(high - low, y - centre))
        surprise[support.stated & ~support.holds(y)] = -np.inf
    return np.logaddexp(log_pdf, surprise)


def _mean_of(parts: Sequence[Part]) -> Part:
    """Average parts that differ only in weights and centres, joining the centres they share."""
    centres, joined = np.unique(np.vstack([p.centres for p in parts]), axis=0, return_inverse=True)
    shares = np.full(len(joined), 1 / len(parts))
    join = csr_array((shares, (np.arange(len(joined)), joined.ravel())))
    weights = np.hstack([part.weights for part in parts]) @ join
    return replace(parts[0], log_weights=np.log(weights), centres=centres)
