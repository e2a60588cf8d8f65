"""The compiled inner loops: interpolation weights, hops along the log's moves, and walls."""

import numpy as np

from statecodes.compiling import compiled

SLACK = 0.05  # how far the weighted mean of the centres may stay from its point
N_TILTS = 2
DOUBT = 0.25  # how far beyond a wall a point may seem to be, and still be before it


@compiled(nogil=True)
def tilted_weights(
    centres: np.ndarray, points: np.ndarray, near: np.ndarray, allowed: np.ndarray
) -> np.ndarray:
    """Share each point among the `allowed` centres `near` it, so that their mean is close to it.

    Gaussian weights are tilted by Newton steps towards that mean. Untilted, they would pull each
    point towards its nearest centre, and a planner would take the pull for a real move.
    """
    n, k = near.shape
    d = points.shape[1]
    weights, offsets, scores = np.empty((n, k)), np.empty((k, d)), np.empty(k)
    tilt, mean, system = np.empty(d), np.empty(d), np.empty((d, d + 1))
    for row in range(n):
        scale = 1e-300
        for i in range(k):
            scores[i] = 0
            for a in range(d):
                offsets[i, a] = centres[near[row, i], a] - points[row, a]
                scores[i] += offsets[i, a] ** 2
            scale += scores[i] / k
        for i in range(k):
            scores[i] = -2 * scores[i] / scale if allowed[row, i] else -np.inf
            for a in range(d):
                offsets[i, a] /= np.sqrt(scale)
        tilt[:] = 0
        for _ in range(N_TILTS):
            _softmax(scores, offsets, tilt, weights[row])
            mean[:], system[:] = 0, 0
            for i in range(k):
                for a in range(d):
                    mean[a] += weights[row, i] * offsets[i, a]
                    for b in range(d):
                        system[a, b] += weights[row, i] * offsets[i, a] * offsets[i, b]
            for a in range(d):
                for b in range(d):
                    system[a, b] -= mean[a] * mean[b]
                system[a, a] += SLACK
                system[a, d] = mean[a] - SLACK * tilt[a]
            _add_solution(system, tilt)
        _softmax(scores, offsets, tilt, weights[row])
    return weights


@compiled(nogil=True)
def _softmax(scores: np.ndarray, offsets: np.ndarray, tilt: np.ndarray, out: np.ndarray) -> None:
    highest, total = -np.inf, 0.0
    for i in range(len(out)):
        out[i] = scores[i]
        for a in range(len(tilt)):
            out[i] -= offsets[i, a] * tilt[a]
        highest = max(highest, out[i])
    for i in range(len(out)):
        out[i] = np.exp(out[i] - highest)
        total += out[i]
    for i in range(len(out)):
        out[i] /= total


@compiled(nogil=True)
def _add_solution(system: np.ndarray, total: np.ndarray) -> None:
    """Solve [A | b] by Gauss-Jordan elimination. A is positive definite, so it needs no pivots."""
    d = len(system)
    for a in range(d):
        for other in range(d):
            if other != a:
                factor = system[other, a] / system[a, a]
                for b in range(a, d + 1):
                    system[other, b] -= factor * system[a, b]
    for a in range(d):
        total[a] += system[a, d] / system[a, a]


@compiled(nogil=True)
def hop(reached: np.ndarray, indptr: np.ndarray, indices: np.ndarray) -> np.ndarray:
    """Return each cell's row of bits, joined with the rows of its neighbours."""
    wider = reached.copy()
    for cell in range(len(reached)):
        for link in range(indptr[cell], indptr[cell + 1]):
            for word in range(reached.shape[1]):
                wider[cell, word] |= reached[indices[link], word]
    return wider


@compiled(nogil=True)
def first_crossed(
    starts: np.ndarray,
    ends: np.ndarray,
    centres: np.ndarray,
    normals: np.ndarray,
    radii: np.ndarray,
) -> np.ndarray:
    """Return the first disc that each move crosses along the disc's normal, or -1.

    The discs are in the order of their first coordinate, so that only the near ones are tried.
    """
    n, d = starts.shape
    found, places, widest = np.full(n, -1), centres[:, 0].copy(), radii.max()
    for row in range(n):
        length, earliest = 0.0, np.inf
        for a in range(d):
            length += (ends[row, a] - starts[row, a]) ** 2
        length = np.sqrt(length)
        low, high = min(starts[row, 0], ends[row, 0]), max(starts[row, 0], ends[row, 0])
        for disc in range(np.searchsorted(places, low - widest), len(radii)):
            if places[disc] > high + widest:
                break
            if abs(starts[row, d - 1] - centres[disc, d - 1]) > length + radii[disc]:
                continue
            before, after = 0.0, 0.0
            for a in range(d):
                before += (starts[row, a] - centres[disc, a]) * normals[disc, a]
                after += (ends[row, a] - centres[disc, a]) * normals[disc, a]
            if before >= DOUBT or after <= 0 or after - before <= 0.05 * length:
                continue
            share, gap = max(-before / (after - before), 0.0), 0.0
            for a in range(d):
                place = starts[row, a] + share * (ends[row, a] - starts[row, a])
                gap += (place - centres[disc, a]) ** 2
            if gap < radii[disc] ** 2 and share + 1e-3 * gap < earliest:
                found[row], earliest = disc, share + 1e-3 * gap
    return found
