"""Finding each output's support from its values, and its warp from held-out rows."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri, stdtr
from scipy.stats import t as student

from statecodes.checks import check_choice
from statecodes.density.kernels import Array
from statecodes.density.learners import RidgeFolds
from statecodes.density.outputs.support import Support, Warp
from statecodes.errors import InputError

KINDS = ("auto", "real", "positive", "unit", "count", "integer")
_STATED = {
    "positive": (0.0, math.inf, False),
    "unit": (0.0, 1.0, False),
    "count": (0.0, math.inf, True),
    "integer": (-math.inf, math.inf, True),
}
_LARGEST_WHOLE = 1e9  # beyond it, a step of 1 is lost in rounding on the latent scale
_CLIFF = 5  # rows that should lie beyond a bound, were it none
_FREEDOM = 8  # of the pilot's Student-t errors, so that no outlier picks the warp


class Latent(NamedTuple):
    """Training outputs on the latent scale: each row's cell, a draw from it, and its middle."""

    lower: Array
    upper: Array
    drawn: Array
    middle: Array


def support_kinds(support: str | Sequence[str], n_outputs: int) -> list[str]:
    """Return one kind for each output. "LOW:HIGH" states bounds, of which one may be left out."""
    kinds = list(support) if isinstance(support, list | tuple | np.ndarray) else [support]
    if len(kinds) not in (1, n_outputs):
        raise InputError(f"support has {len(kinds)} kinds for {n_outputs} output(s).")
    for kind in kinds:
        if not (isinstance(kind, str) and ":" in kind):
            check_choice("support, unless it is bounds such as 0:100,", kind, KINDS)
    return [str(kind) for kind in kinds] * (n_outputs // len(kinds))


def check_support(y: Array, kind: str, name: str) -> None:
    """Refuse values that a stated kind rules out."""
    if kind not in ("auto", "real"):
        _stated_outline(y, kind, name)


def choose_support(y: Array, kind: str, name: str, pilot: RidgeFolds) -> Support:
    """Return the support whose warp makes held-out rows most likely under a simple regression."""
    outlines = _found_outlines(y, pilot) if kind == "auto" else [_stated_outline(y, kind, name)]
    best, best_score = outlines[0], -np.inf
    for outline in outlines:
        # The first outline and its first warp are the plainest, so others must be clearly better.
        for warp in _warps(y, outline):
            support = _with_widths(y, replace(outline, warp=warp))
            scores = _held_out_log_likelihoods(y, support, pilot)
            if best_score == -np.inf:
                best, best_score, first_scores = support, scores.mean(), scores
            margin = 0.005 + np.std(scores - first_scores) / math.sqrt(len(y))
            if scores.mean() - margin > best_score:
                best, best_score = support, scores.mean() - margin
    return best


def to_latent(y: Array, support: Support, uniforms: Array, pilot: RidgeFolds | None) -> Latent:
    """Spread the rows of each point mass over its cell, so that a density can be fitted to them.

    Beyond a bound they go where the pilot expects them, as in a Tobit model.
    """
    lower, upper = support.cell(y)
    start, stop = support.finite_cell(y)
    drawn, middle = start + uniforms * (stop - start), (start + stop) / 2
    ends = np.isinf(lower) | np.isinf(upper)
    if not ends.any():
        return Latent(lower, upper, drawn, middle)
    centre, spread = np.full(len(y), drawn.mean()), drawn.std()
    for step in range(12):
        below, above = (lower[ends] - centre[ends]) / spread, (upper[ends] - centre[ends]) / spread
        # Mirrored, every such cell runs from minus infinity to `edge`.
        side = np.where(np.isinf(below), 1, -1)
        edge = np.clip(np.where(side > 0, above, -below), -8, 8)
        offset = np.where(side > 0, upper[ends], lower[ends]) - side * spread * edge
        drawn[ends] = offset + side * spread * ndtri(uniforms[ends] * ndtr(edge))
        mills = np.exp(-(edge**2) / 2) / math.sqrt(2 * math.pi) / ndtr(edge)
        middle[ends] = offset - side * spread * mills
        centre = pilot.held_out(middle) if pilot and step > 7 else np.full(len(y), middle.mean())
        spread = float(np.sqrt(np.mean((drawn - centre) ** 2)))
    return Latent(lower, upper, drawn, middle)


def _stated_outline(y: Array, kind: str, name: str) -> Support:
    if kind in _STATED:
        low, high, whole = _STATED[kind]
    else:
        first, _, second = kind.partition(":")
        try:
            low, high, whole = float(first or "-inf"), float(second or "inf"), _is_whole(y)
        except ValueError:
            low = high = math.nan
        if not low < high:
            raise InputError(f"support {kind!r} must be two rising numbers, as 0:100 is.")
        if whole:
            low, high = float(np.ceil(low)), float(np.floor(high))
    wrong = (y < low) | (y > high) | (whole & (y != np.round(y)))
    if wrong.any():
        raise InputError(
            f"The output {name!r} is {y[wrong][0]:g} in one of {wrong.sum()} rows that the "
            f"support {kind!r} rules out."
        )
    return Support(low, high, whole, _atoms(y, low, high, whole), stated=True)


def _found_outlines(y: Array, pilot: RidgeFolds) -> list[Support]:
    """Return the bounds and masses that the rows prove, then any with a bound that they may favour.

    Only zero is a special number, so multiplying y by a constant adds or removes no bound.
    """
    whole, centres = _is_whole(y), pilot.held_out(y)
    low, high = _proven_low(y, centres), -_proven_low(-y, -centres) + 0.0
    bounds = [(low, high)]
    if y.min() > 0 and low < 0:
        bounds.append((0.0, high))
    elif y.max() < 0 and high > 0:
        bounds.append((low, 0.0))
    return [Support(low, high, whole, _atoms(y, low, high, whole)) for low, high in bounds]


def _proven_low(y: Array, centres: Array) -> float:
    """Return a bound beyond which the pilot's errors would have carried rows, or minus infinity.

    It is the least value if rows pile up on it, or else zero, or else an edge that they crowd.
    """
    values, counts = np.unique(y, return_counts=True)
    spread = np.std(y - centres) + 1e-300

    def expected_below(value: float) -> float:
        return ndtr((value - centres) / spread).sum()

    # As many rows would have the next value down, if their numbers fell off as a Gaussian's do.
    fall, before = np.minimum(1, counts[:2] / np.r_[counts, counts[-1]][1:3])
    missing = counts[0] * fall * min(1, fall / max(before, 0.6))
    is_cliff = missing >= _CLIFF and expected_below(values[0] - np.diff(values).min() / 2) >= 3
    if is_cliff or (len(values) == 2 and len(y) >= 30):
        return float(values[0])
    if values[0] >= 0:
        return 0.0 if expected_below(0) >= 0.5 else -math.inf
    margin = values[min(10, len(values) - 1)] - values[0]
    nearby = np.std((y - centres)[centres <= np.quantile(centres, 0.2)])
    if _is_whole(y) or margin > 0.3 * nearby or expected_below(values[0] - margin) < _CLIFF:
        return -math.inf
    return max(values[0] - 2 * margin, -(10 ** np.ceil(np.log10(-values[0]))))  # as for percentages


def _is_whole(y: Array) -> bool:
    return bool(np.all(y == np.round(y)) and abs(y).max() < _LARGEST_WHOLE)


def _atoms(y: Array, low: float, high: float, whole: bool) -> Array:
    """Return the bounds that rows lie on, and the values that tower over their neighbours."""
    values, counts = np.unique(y, return_counts=True)
    atoms = [] if whole else [value for value in (low, high) if value in values]
    for place in np.flatnonzero(counts >= max(8, 0.05 * len(y))):
        around = np.r_[counts[max(place - 4, 0) : place], counts[place + 1 : place + 5]]
        if low < values[place] < high and len(values) > 10 and counts[place] > 4 * around.max():
            atoms.append(values[place])
    return np.sort(np.array(atoms, dtype=float))


def _warps(y: Array, outline: Support) -> Iterator[Warp]:
    """Yield the warps that keep the output within its bounds, the straightest first."""
    low, high = outline.low, outline.high
    open_low, open_high = (math.isfinite(b) and not outline.reaches(b) for b in (low, high))
    if open_low and open_high:
        yield Warp("logit", low, high - low)
    elif open_low or open_high:
        pole, sign = (low, 1) if open_low else (high, -1)
        gaps = abs(y - pole)
        for knee in (np.quantile(gaps, 0.02) / 3, np.median(gaps), gaps.max()):
            yield Warp("log", pole, sign * float(knee))
    else:
        yield Warp()
        centre = float(np.median(y))
        scale = float(np.median(abs(y - centre)[y != centre]))
        if math.isfinite(low) or math.isfinite(high):
            bound, sign = (low, 1) if math.isfinite(low) else (high, -1)
            gaps = abs(y - bound)
            for offset in np.median(gaps[gaps > 0]) * np.array([2, 0.5, 0.15, 0.04]):
                offset = max(offset, float(outline.whole))
                yield Warp("log", float(bound - sign * offset), sign * float(gaps.max() + offset))
        elif (reach := float(abs(y - centre).max() / scale)) > 8:
            yield from (Warp("asinh", centre, k * scale, reach / k) for k in (3, 1))


def _with_widths(y: Array, support: Support) -> Support:
    """Give each atom between the bounds the width at which it is as dense as its surroundings."""
    rest = np.sort(support.warp(y[~np.isin(y, support.atoms)]))
    widths = np.zeros(len(support.atoms))
    for index, atom in enumerate(support.atoms):
        if support.low < atom < support.high:
            place, reach = np.searchsorted(rest, support.warp(atom)), max(len(rest) // 5, 2)
            near = rest[max(place - reach, 0) : place + reach]
            usual = np.ptp(near) / len(near) * np.sum(y == atom)
            widths[index] = np.clip(usual, 0.1 * rest.std(), 4 * rest.std())
    return replace(support, widths=widths)


def _held_out_log_likelihoods(y: Array, support: Support, pilot: RidgeFolds) -> Array:
    uniforms = (np.arange(len(y)) * 0.6180339887 + 0.5) % 1
    latent = to_latent(y, support, uniforms.clip(1e-6), None)
    centre = pilot.held_out(latent.middle)
    spread = 1.2 * np.mean(abs(latent.drawn - centre)) + 1e-9 * latent.drawn.std()
    lower, upper = (latent.lower - centre) / spread, (latent.upper - centre) / spread
    flip = np.where(lower > 0, -1, 1)
    mass = abs(stdtr(_FREEDOM, flip * upper) - stdtr(_FREEDOM, flip * lower))
    density = student.logpdf(lower, _FREEDOM) - np.log(spread) + support.warp.log_slope(y)
    return np.where(latent.lower < latent.upper, np.log(mass + 1e-300), density)
