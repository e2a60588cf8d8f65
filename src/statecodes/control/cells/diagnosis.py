"""How well the map fits the log: its predictions, and its coverage."""

from typing import Any

import numpy as np

from statecodes.control.cells.cover import Cells
from statecodes.control.cells.model import StepModel
from statecodes.control.log import Log
from statecodes.control.regression import robust_weights, scatter, whitener


def prediction(model: StepModel) -> dict[str, Any]:
    """Return R² in held-out episodes, and how much of it is lost with the wrong action."""
    targets, errors, swapped = model.held_out
    targets = targets - targets.mean(axis=0)
    total, left, wrong = (np.mean(part**2, axis=0) for part in (targets, errors, swapped))
    varies = np.ptp(targets, axis=0) > 1e-9 * (1 + np.abs(targets).max())
    explained = np.where(varies, 1 - left / np.where(varies, total, 1), 1)
    gains = (swapped**2 - errors**2)[:, varies]
    is_clear = gains.mean(axis=0) > 4 * gains.std(axis=0) / np.sqrt(len(gains))
    effects = ((wrong - left)[varies] / total[varies])[is_clear]

    # Collisions are rare and hard to predict, and say little about the usual step.
    changes, misses = targets[:, :-1], errors[:, :-1]
    weights = robust_weights(misses, np.ones(len(misses)))
    moving = whitener(scatter(changes, weights), 1e-8)  # which a set point is not
    shares = np.linalg.eigvalsh(scatter(misses @ moving.T, weights))
    return {
        "change_r2": explained[:-1].tolist(),
        "usual_change_r2": (1 - shares).tolist(),
        "reward_r2": float(explained[-1]) if varies[-1] else None,
        "action_effect": float(effects.max(initial=0)),
    }


def coverage(log: Log, cells: Cells) -> tuple[float, float]:
    """Return how much the log covers, and the distance beyond which a point is outside it.

    By Good and Turing's argument, the share of steps in cells that another episode visits too is
    the share of a new episode that would be on known ground.
    """
    log = log.thinned(100_000)
    gaps, cell = cells.tree.query(log.before)
    visits = np.unique(cell * len(log) + log.episodes) // len(log)
    is_shared = np.bincount(visits, minlength=len(cells)) > 1
    radius = max(2 * np.quantile(gaps, 0.995), 2 * cells.spacing, 0.5)
    return float(is_shared[cell].mean()), float(radius)
