"""Small mixture density networks (Bishop, 1994), one for each fold, trained side by side."""

from collections.abc import Sequence

import numpy as np

from statecodes.density.kernels import Array
from statecodes.density.learners import Networks, NormalScores

N_COMPONENTS = 3
_HIDDEN = 32
_BATCH = 128
_RATE = 0.01
_DECAY = 0.3
_CHECK_EVERY = 20
_PATIENCE = 6
_MAX_STEPS = 1000
_NARROWEST = 0.02  # in standard deviations of the output


def fit_networks(X: Array, Y: Array, rng: np.random.Generator) -> Networks:
    """Train by AdamW. All stop at the step where the held-out rows are most likely on average."""
    fold_of_row, normal_scores = np.arange(len(X)) % 5, NormalScores.learn(X)
    offset, scale = Y.mean(axis=0), Y.std(axis=0)
    inputs, outputs = normal_scores(X).astype("f4"), ((Y - offset) / scale).astype("f4")
    folds = range(fold_of_row.max() + 1)
    kept = [np.flatnonzero(fold_of_row != fold) for fold in folds]
    held = [np.flatnonzero(fold_of_row == fold)[:800] for fold in folds]
    checked = np.array([np.resize(rows, max(map(len, held))) for rows in held])

    n_heads = N_COMPONENTS * (1 + 2 * Y.shape[1])
    shapes = []
    for n_out, n_in in ((_HIDDEN, X.shape[1]), (_HIDDEN, _HIDDEN), (n_heads, _HIDDEN)):
        shapes += [(len(kept), n_out, n_in), (len(kept), n_out, 1)]
    start = [rng.normal(0, 0.7 / np.sqrt(s[2]) if s[2] > 1 else 0.3, s) for s in shapes]
    start[4] *= 0.1
    weights = np.concatenate([layer.ravel() for layer in start]).astype("f4")
    # The saved networks are a running mean of the weights, which has less of the batches' noise.
    smoothed, first, second = weights.copy(), np.zeros_like(weights), np.zeros_like(weights)
    layers, best, best_loss, waited = _views(weights, shapes), smoothed.copy(), np.inf, 0
    decay = 1 - _RATE * _DECAY * min(1, 1000 / len(X))

    for check in range(_MAX_STEPS * (1 if len(X) < 3000 else 3) // _CHECK_EVERY):
        size = _CHECK_EVERY, min(_BATCH, len(X))
        batches = np.stack([rng.choice(rows, size) for rows in kept], axis=1)
        for step, rows in enumerate(batches, start=check * _CHECK_EVERY + 1):
            gradients = loss_gradients(layers, inputs[rows].mT, outputs[rows].mT)
            gradient = np.concatenate([layer.ravel() for layer in gradients])
            first += 0.1 * (gradient - first)
            second += 0.01 * (gradient * gradient - second)
            rate = _RATE * (1 - 0.99**step) ** 0.5 / (1 - 0.9**step)
            weights *= decay
            weights -= rate * first / (np.sqrt(second) + 1e-6)
            smoothed += max(0.03, 3 / (step + 2)) * (weights - smoothed)
        top = _forward(_views(smoothed, shapes), inputs[checked].mT)[-1]
        loss = -np.maximum(log_likelihoods(top, outputs[checked].mT), -10 * Y.shape[1]).mean()
        waited += 1
        if loss < best_loss - 1e-3:
            best, best_loss, waited = smoothed.copy(), loss, 0
        if waited >= _PATIENCE:
            break
    return Networks(normal_scores, _views(best.astype(float), shapes), offset, scale)


def log_likelihoods(top: Array, outputs: Array) -> Array:
    """Return ln p(y|x), up to a constant, as networks × rows, from the last layer's values."""
    return np.logaddexp.reduce(_joint(*_heads(top), outputs)[0], axis=1)


def loss_gradients(layers: Sequence[Array], inputs: Array, outputs: Array) -> list[Array]:
    """Return the gradient of each network's mean log-loss. Rows are the last axis."""
    values = _forward(layers, inputs)
    log_weights, means, widths = _heads(values[-1])
    joint, scores = _joint(log_weights, means, widths, outputs)
    shares = np.exp(np.maximum(joint - joint.max(axis=1, keepdims=True), -30))
    shares /= shares.sum(axis=1, keepdims=True)
    pulls = shares[:, :, None] / widths
    heads = (
        np.exp(log_weights) - shares,
        -pulls * scores,
        pulls * (1 - scores**2) * (widths - _NARROWEST),
    )
    n_nets, n_rows = len(joint), joint.shape[-1]
    error = np.hstack([head.reshape(n_nets, -1, n_rows) for head in heads]) / n_rows
    gradients: list[Array] = []
    for depth in (2, 1, 0):
        gradients[:0] = error @ values[depth].mT, error.sum(axis=2, keepdims=True)
        if depth:
            error = layers[2 * depth].mT @ error
            error *= 1 - values[depth] ** 2
    return gradients


def _views(weights: Array, shapes: Sequence[tuple[int, ...]]) -> list[Array]:
    pieces = np.split(weights, np.cumsum([np.prod(shape) for shape in shapes[:-1]]))
    return [piece.reshape(shape) for piece, shape in zip(pieces, shapes, strict=True)]


def _forward(layers: Sequence[Array], inputs: Array) -> list[Array]:
    values = [inputs]
    for depth in range(3):
        sums = layers[2 * depth] @ values[-1]
        sums += layers[2 * depth + 1]
        values.append(np.tanh(sums, out=sums) if depth < 2 else sums)
    return values


def _heads(top: Array) -> tuple[Array, Array, Array]:
    """Split the last layer. Means and widths are networks × components × outputs × rows."""
    logits = top[:, :N_COMPONENTS].clip(-20, 20)
    rest = top[:, N_COMPONENTS:].reshape(len(top), 2, N_COMPONENTS, -1, top.shape[-1])
    log_weights = logits - np.log(np.exp(logits).sum(axis=1, keepdims=True))
    return log_weights, rest[:, 0], _NARROWEST + np.exp(rest[:, 1].clip(-15, 3))


def _joint(log_weights: Array, means: Array, widths: Array, outputs: Array) -> tuple[Array, Array]:
    scores = (outputs[:, None] - means) / widths
    return log_weights - np.sum(scores**2 / 2 + np.log(widths), axis=2), scores
