"""Kernels that take their scale from the space, so that one setting serves every size.

The paper's kernels compare probabilities, which fall up to eightfold with each step, and need a λ
found by hand for each scenario. These work on logarithms, and are sparse.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import sparse

from statecodes.clustering.kernels import laplacian_kernel, value_distance
from statecodes.clustering.models import Embedding
from statecodes.paths.weights import PathWeights
from statecodes.spaces.space import Space

PAPER_ALPHA = 0.08

_POWER_AT_SIZE = {30: 1.0, 100: 0.6}
_PARTNERS, _MOST_PARTNERS = 12, 48
_MOST_LEVELS, _FEWEST_LEVELS_IN_GROUP, _STEPS_IN_RANGE = 256, 4, 1024
_SPACING_WINDOW = 8
_NEGLIGIBLE = 1e-3


class SamplerInput(NamedTuple):
    """A problem for the sampler, whose customers are states or levels of probability."""

    kernel: sparse.csr_array | np.ndarray
    alpha: float
    customer: np.ndarray  # for each state; -1 if it takes no part
    neighbours: np.ndarray  # the pairs of customers through which a cluster must be connected


def structure_sampler_input(
    space: Space,
    weights: PathWeights,
    resolution: float,
    progress: Callable[[int, int], None] | None = None,
) -> SamplerInput:
    """Return the P-kernel of Eq. 8 between near states, scaled locally and raised to a power.

    K[i, j] = (S[i, j] / √(max S[i] × max S[j])) ^ (power × resolution). The power is the paper's
    1 up to 30 states, and falls to 0.6 at 100, which holds large rooms together. The local scale
    keeps a dead end or a hub from setting the scale of the whole space.
    """
    partners = min(_MOST_PARTNERS, round(_PARTNERS / min(resolution, 1)))
    starts, column, log_joint = weights.neighbourhoods(partners, progress)
    row = np.repeat(np.arange(len(space)), np.diff(starts))
    strongest = np.full(len(space), -np.inf)
    np.maximum.at(strongest, row, log_joint)
    relative = log_joint - (strongest[row] + strongest[column]) / 2
    power = resolution * np.interp(len(space), list(_POWER_AT_SIZE), list(_POWER_AT_SIZE.values()))
    kernel = sparse.csr_array((np.exp(power * relative), column, starts), shape=(len(space),) * 2)
    return SamplerInput(kernel, PAPER_ALPHA * resolution**2, np.arange(len(space)), space.moves())


def level_sampler_input(embedding: Embedding, resolution: float) -> SamplerInput:
    """Return the Laplacian kernel of Eq. 15 and 17 between levels of log-probability.

    These models give each state one number, so about 256 levels at its quantiles stand for any
    number of states, and each state goes with the nearest level. States that tie never part. With
    M levels, λ is √M / (10 × resolution) times their usual spacing. Where there are groups, M is
    the geometric mean of a group's levels and of all levels.
    """
    values = embedding.log_probability
    group = np.zeros(len(values)) if embedding.group is None else embedding.group
    seated = np.isfinite(values)
    customer, levels, n_levels = np.full(len(values), -1), [], 0
    for label in np.unique(group[seated]):
        members = seated & (group == label)
        share = round(_MOST_LEVELS * members.sum() / seated.sum())
        own = _levels(values[members], max(share, _FEWEST_LEVELS_IN_GROUP))
        # Midpoints are nudged so that a state halfway between two levels is not left to rounding.
        borders = own[:-1] + 0.499 * np.diff(own)
        customer[members] = n_levels + np.searchsorted(borders, values[members])
        levels.append(own)
        n_levels += len(own)

    widths = [
        (len(own) * min(n_levels, _MOST_LEVELS)) ** 0.25 / (10 * resolution) for own in levels
    ]
    kernel = sparse.block_diag(list(map(_level_kernel, levels, widths)), "csr")
    consecutive = np.column_stack([np.arange(n_levels - 1), np.arange(1, n_levels)])
    return SamplerInput(kernel, PAPER_ALPHA, customer, consecutive)


def _levels(values: np.ndarray, count: int) -> np.ndarray:
    """Return up to `count` of the values, at even quantiles, less those too close to matter."""
    ranked = np.sort(values)
    if len(ranked) > count:
        ranked = ranked[np.arange(count) * (len(ranked) - 1) // (count - 1)]
    step = np.rint((ranked - ranked[0]) / (np.ptp(ranked) or 1) * _STEPS_IN_RANGE)
    return ranked[np.unique(step, return_index=True)[1]]


def _level_kernel(levels: np.ndarray, width: float) -> sparse.coo_array:
    # Levels clump, so their spacing is measured over a few at a time.
    window = min(_SPACING_WINDOW, len(levels) - 1)
    spacing = np.median(levels[window:] - levels[:-window]) / window if window else 1.0
    kernel = laplacian_kernel(value_distance(levels), width * spacing)
    return sparse.coo_array(kernel * (kernel > _NEGLIGIBLE))
