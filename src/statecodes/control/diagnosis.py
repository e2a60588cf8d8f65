"""How far a controller can be trusted, judged from the log alone."""

from typing import Any

import numpy as np
from scipy.linalg import eigh
from scipy.spatial import KDTree

from statecodes.control.cells import Cells
from statecodes.control.coordinates import all_directions
from statecodes.control.log import Log
from statecodes.control.lookahead import Lookahead
from statecodes.control.model import StepModel
from statecodes.control.regression import fit_ridge, robust_weights, scatter

N_ROLLOUTS = 64
MAX_ROLLOUT_STEPS = 200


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
    floor = 1e-8 * np.eye(changes.shape[1])
    shares = eigh(scatter(misses, weights), scatter(changes, weights) + floor, eigvals_only=True)
    return {
        "change_r2": explained[:-1].tolist(),
        "usual_change_r2": (1 - shares).tolist(),
        "reward_r2": float(explained[-1]) if varies[-1] else None,
        "action_effect": float(effects.max(initial=0)),
    }


def action_predictability(raw: Log, reduced: Log) -> float:
    """Return the held-out R² of the logged action, given the columns or given the coordinates."""
    raw, reduced = raw.thinned(20_000), reduced.thinned(20_000)
    train, test = ~raw.held_out, raw.held_out
    total = np.sum((raw.codes[test] - raw.codes[train].mean(axis=0)) ** 2)
    if total < 1e-9:
        return 1.0
    whole = all_directions(raw)
    design = np.hstack([np.ones((len(raw), 1)), (raw.before - whole.origin) @ whole.W.T])
    linear = design[test] @ fit_ridge(design, raw.codes, train)
    near = KDTree(reduced.before[train]).query(reduced.before[test], 5, eps=1)[1]
    local = raw.codes[train][near.clip(max=train.sum() - 1)].mean(axis=1)
    return float(
        1 - min(np.sum((raw.codes[test] - guess) ** 2) for guess in (linear, local)) / total
    )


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


def rollouts(
    log: Log,
    model: StepModel,
    lookahead: Lookahead,
    codes: np.ndarray,
    settings: tuple[int, float, float],
    rng: np.random.Generator,
) -> dict[str, float]:
    """Run the controller in the learnt model, with its errors, from the log's first observations.

    `settings` are the steps for which an action is held, the discount, and the distance beyond
    which a point is outside the log. What remains at the end is taken from the cells' values.
    """
    (hold, discount, radius), cells = settings, lookahead.cells
    firsts = np.flatnonzero(np.diff(log.episodes, prepend=-1))
    points = log.before[np.resize(rng.permutation(firsts), N_ROLLOUTS)]
    promised = lookahead(points)[0].max(axis=1)
    returns, alive, outside, steps = np.zeros(N_ROLLOUTS), np.ones(N_ROLLOUTS), 0.0, 0.0
    for step in range(MAX_ROLLOUT_STEPS):
        if step % max(hold // 2, 1) == 0:
            values, gaps = lookahead(points)
            chosen, is_outside = codes[values.argmax(axis=1)], gaps > radius
            # Outside the log the model says anything, so the run goes on from the nearest cell.
            points[is_outside] = cells.centres[cells.locate(points[is_outside])]
            outside, steps = outside + float(alive @ is_outside), steps + alive.sum()
        points, rewards, endings = model.step(points, chosen, rng)
        returns += discount**step * alive * rewards
        alive *= 1 - endings
        if alive.max() < 1e-3:
            break
    returns += discount ** (step + 1) * alive * lookahead(points)[0].max(axis=1)
    return {
        "discounted_return": float(returns.mean()),
        "standard_error": float(returns.std(ddof=1) / np.sqrt(N_ROLLOUTS)),
        "promised_by_cells": float(promised.mean()),
        "spread_of_values": float(np.ptp(np.quantile(lookahead.values, [0.05, 0.95]))),
        "terminated": float(1 - alive.mean()),
        "outside": float(outside / steps),
    }
