"""The default model: candidate densities, averaged with weights chosen on held-out rows."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from statecodes.density.average.candidates import Candidate, Candidates
from statecodes.density.average.model import FittedDensity
from statecodes.density.kernels import Array
from statecodes.density.mixture import Mixture
from statecodes.density.outputs import calibrate, drift
from statecodes.notes import Note

_SMALLEST_WEIGHT = 0.01
_DRIFT = (
    "The output {!r} drifts: forecasts from earlier rows were off for long spans of time. "
    "The intervals allow for about as much drift again."
)


def average(
    source: Candidates, candidates: Sequence[Candidate]
) -> tuple[FittedDensity, dict[str, float], Array]:
    """Return the weighted average of the candidates, and the weight of each kind.

    Last come P(Y < y) and P(Y ≤ y) of the first rows when held out, as 2 × rows × outputs.
    """
    training, rows = source.training, np.concatenate(source.held_rows)
    log_likelihoods = [source.log_likelihoods(each.held_out) + each.bonus for each in candidates]
    weights = stacking_weights(np.column_stack(log_likelihoods), training.folds.scored[rows])
    weights[weights < _SMALLEST_WEIGHT] = 0
    # The last candidate is broad. It stays, for the surprise that no training row has shown.
    weights[-1] = max(weights[-1], min(0.5 / len(training.Y), _SMALLEST_WEIGHT))
    weights /= weights.sum()
    chosen = [pair for pair in zip(candidates, weights.tolist(), strict=True) if pair[1]]

    members, shares = [], dict[str, float]()
    for candidate, weight in chosen:
        members.append(replace(candidate.fit(), weight=weight))
        shares[candidate.name] = shares.get(candidate.name, 0.0) + weight
    held_out = []
    for fold, own in enumerate(source.held_rows):
        parts = [candidate.held_out[fold].weighted(weight) for candidate, weight in chosen]
        held_out.append((Mixture(parts), training.lower[own], training.upper[own]))
    # Narrowing would undercut a floor that binds, so those outputs are left as they are.
    stretch, levels = calibrate(held_out, ~training.strict_floor, training.folds.scored[rows])
    for output, name in enumerate(training.names if training.folds.forward else ()):
        factor, drifts = drift(source.residuals[:, output], training.folds)
        stretch[output] *= factor
        source.notes += [Note("drift", _DRIFT.format(name))] * drifts
    scalings, rest = (training.inputs, training.outputs), (training.supports, source.remoteness)
    model = FittedDensity(*scalings, members, source.trend, stretch, *rest)
    return model, shares, levels[:, rows.argsort()]


def stacking_weights(log_pdfs: Array, row_weights: Array, n_steps: int = 200) -> Array:
    """Return the mixture of the columns that makes the rows most likely, by EM."""
    likelihoods = np.exp(np.maximum(log_pdfs - log_pdfs.max(axis=1, keepdims=True), -100.0))
    weights = np.full(log_pdfs.shape[1], 1 / log_pdfs.shape[1])
    for _ in range(n_steps):
        weights *= (row_weights / (likelihoods @ weights)) @ likelihoods / row_weights.sum()
    return weights
