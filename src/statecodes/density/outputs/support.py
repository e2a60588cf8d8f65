"""What values an output can take, and how they map to the latent scale on which it is modelled.

The output is a rising function of a latent number that has an ordinary density. Where that
function is flat, a whole stretch of the latent scale gives one value: a whole number, a bound that
is reached, or another point mass. So one Gaussian mixture serves every kind of output.
"""

import math
from dataclasses import dataclass, field

import numpy as np
from scipy.special import expit

from statecodes.density.kernels import Array

_TINY = 1e-300


@dataclass(frozen=True)
class Warp:
    """A smooth, rising map from an output to the whole line, with u = (y - origin) / scale.

    "log" is ln(eᵘ - 1), and a negative scale mirrors it. "asinh" draws in both tails as far as
    |u| = `reach`. Both are straight beyond that, since an exponential would let the latent tails
    swamp the mean. "logit" is for 0 < u < 1.
    """

    kind: str = "linear"
    origin: float = 0.0
    scale: float = 1.0
    reach: float = 0.0

    def __call__(self, y: Array) -> Array:
        u = self._unit(y)
        if self.kind == "log":
            return np.sign(self.scale) * (u + np.log(-np.expm1(-u)))
        if self.kind == "logit":
            return np.log(u) - np.log1p(-u)
        if self.kind == "asinh":
            inner = np.clip(u, -self.reach, self.reach)
            return np.arcsinh(inner) + (u - inner) / math.hypot(1, self.reach)
        return u

    def inverse(self, t: Array) -> Array:
        if self.kind == "log":
            t = np.logaddexp(0, np.sign(self.scale) * t)
        elif self.kind == "logit":
            t = expit(t)
        elif self.kind == "asinh":
            inner = np.clip(t, -math.asinh(self.reach), math.asinh(self.reach))
            t = np.sinh(inner) + (t - inner) * math.hypot(1, self.reach)
        return self.origin + self.scale * t

    def log_slope(self, y: Array) -> Array:
        u = self._unit(y)
        if self.kind == "log":
            run = -np.expm1(-u)
        elif self.kind == "logit":
            run = u * (1 - u)
        else:
            run = np.hypot(1, np.clip(u, -self.reach, self.reach))
        return -np.log(run) - math.log(abs(self.scale))

    def _unit(self, y: Array) -> Array:
        u = (np.clip(y, -1e150, 1e150) - self.origin) / self.scale
        if self.kind in ("log", "logit"):
            return np.clip(u, _TINY, 1 - 2**-53 if self.kind == "logit" else None)
        return u


@dataclass(frozen=True)
class Support:
    """One output's values: from `low` to `high`, perhaps `whole`, with point masses at `atoms`.

    A bound is reached if the output is whole or the bound is an atom. An atom between the bounds
    takes its entry of `widths` on the latent scale. `stated` is whether the user vouched for it.
    """

    low: float = -math.inf
    high: float = math.inf
    whole: bool = False
    atoms: Array = field(default_factory=lambda: np.empty(0))
    widths: Array = field(default_factory=lambda: np.empty(0))
    warp: Warp = Warp()
    stated: bool = False

    @property
    def has_masses(self) -> bool:
        return self.whole or len(self.atoms) > 0

    @property
    def is_plain(self) -> bool:
        unbounded = (self.low, self.high) == (-math.inf, math.inf)
        return unbounded and not self.has_masses and self.warp == Warp()

    def reaches(self, bound: float) -> bool:
        return math.isfinite(bound) and (self.whole or bound in self.atoms)

    def holds(self, y: Array) -> np.ndarray:
        """Mark the values that are possible."""
        inside = self.is_within_bounds(y)
        return inside & (y == np.round(y)) if self.whole else inside

    def is_within_bounds(self, y: Array) -> np.ndarray:
        above = y >= self.low if self.reaches(self.low) else y > self.low
        return above & (y <= self.high if self.reaches(self.high) else y < self.high)

    def cell(self, y: Array) -> tuple[Array, Array]:
        """Return the ends of the latent stretch that gives y. They meet where y has no mass."""
        lower, upper = self.finite_cell(y)
        if self.reaches(self.low):
            lower = np.where(y <= self.low, -np.inf, lower)
        if self.reaches(self.high):
            upper = np.where(y >= self.high, np.inf, upper)
        return lower, upper

    def finite_cell(self, y: Array) -> tuple[Array, Array]:
        """The same, without the endless stretch beyond a bound."""
        half, passed = self.whole / 2, np.r_[0, self.widths.cumsum()]
        return (
            self.warp(y - half) + passed[np.searchsorted(self.atoms, y, "left")],
            self.warp(y + half) + passed[np.searchsorted(self.atoms, y, "right")],
        )

    def values(self, t: Array) -> Array:
        """Return the output that each latent number gives."""
        starts, stops = self.finite_cell(self.atoms)
        y = self.warp.inverse(t - np.r_[0, self.widths.cumsum()][np.searchsorted(stops, t)])
        if self.whole:
            y = np.round(y) + 0.0  # never -0
        for atom, start, stop in zip(self.atoms, starts, stops, strict=True):
            y = np.where((start <= t) & (t <= stop), atom, y)
        # Rounding must not put a value on a bound that is never reached.
        low = self.low if self.reaches(self.low) else np.nextafter(self.low, np.inf)
        high = self.high if self.reaches(self.high) else np.nextafter(self.high, -np.inf)
        return np.clip(y, low, high)

    def __str__(self) -> str:
        limits = []
        if math.isfinite(self.low):
            limits.append(f"{'at least' if self.reaches(self.low) else 'above'} {self.low:.10g}")
        if math.isfinite(self.high):
            limits.append(f"{'at most' if self.reaches(self.high) else 'below'} {self.high:.10g}")
        words = ["a whole number" if self.whole else "a real number", " and ".join(limits)]
        if len(self.atoms) and not self.whole:
            words.append(f"with a point mass at {' and '.join(f'{a:.10g}' for a in self.atoms)}")
        if self.warp.kind != "linear":
            scale = {"log": "a softened log", "logit": "the logit", "asinh": "an asinh"}
            words.append(f"modelled on {scale[self.warp.kind]} scale")
        return ", ".join(filter(None, words))
