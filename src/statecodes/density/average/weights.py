"""The default model: candidate densities, averaged with weights chosen on held-out rows."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from statecodes.density.average.candidates import Candidate, Candidates
from statecodes.density.average.model import FittedDensity
from statecodes.density.kernels import Array
from statecodes.density.mixture import Mixture
from statecodes.density.outputs import choose_stretch

_SMALLEST_WEIGHT = 0.01


def average(
    source: Candidates, candidates: Sequence[Candidate]
) -> tuple[FittedDensity, dict[str, float]]:
    """Return the weighted average of the candidates, and the weight of each kind."""
    training = source.training
    log_likelihoods = [source.log_likelihoods(candidate.held_out) for candidate in candidates]
    weights = stacking_weights(np.column_stack(log_likelihoods))
    weights[weights < _SMALLEST_WEIGHT] = 0
    # The last candidate is broad. It stays, for the surprise that no training row has shown.
    weights[-1] = max(weights[-1], min(1 / len(log_likelihoods[0]), _SMALLEST_WEIGHT))
    weights /= weights.sum()
    chosen = [pair for pair in zip(candidates, weights.tolist(), strict=True) if pair[1]]

    members, shares = [], dict[str, float]()
    for candidate, weight in chosen:
        members.append(replace(candidate.fit(), weight=weight))
        shares[candidate.name] = shares.get(candidate.name, 0.0) + weight
    held_out = []
    for fold, rows in enumerate(source.held_rows):
        parts = [part.weighted(w) for candidate, w in chosen for part in candidate.held_out[fold]]
        held_out.append((Mixture(parts), training.lower[rows], training.upper[rows]))
    # Narrowing would undercut a floor that binds, so those outputs are left as they are.
    stretch = choose_stretch(held_out, ~training.strict_floor)
    model = FittedDensity(
        training.inputs, training.outputs, members, source.trend, stretch, training.supports
    )
    return model, shares


def stacking_weights(log_pdfs: Array, n_steps: int = 200) -> Array:
    """Return the mixture of the columns that makes the rows most likely, by EM."""
    likelihoods = np.exp(np.maximum(log_pdfs - log_pdfs.max(axis=1, keepdims=True), -100.0))
    weights = np.full(log_pdfs.shape[1], 1 / log_pdfs.shape[1])
    for _ in range(n_steps):
        weights *= (1 / (likelihoods @ weights)) @ likelihoods / len(likelihoods)
    return weights
