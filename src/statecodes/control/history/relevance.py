"""Which directions the task needs: outside causes are added, and mere side effects are dropped.

Every log here has observations of unit covariance, and every W has orthonormal rows.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import eigh, null_space

from statecodes.control.log import Log
from statecodes.control.regression import (
    Features,
    fit_ridge,
    jacobians,
    outer,
    robust_weights,
    scatter,
    whitener,
)
from statecodes.density.grassmann import OPTIMISERS, orthonormal
from statecodes.density.objectives import Objective, Sample, Tuning

_ROWS = 8_000
_MIN_EVENTS = 30  # episodes with a rare event, below which chance would pass for a cause


@dataclass(frozen=True)
class Problem:
    """Rows on which to predict the changes of the coordinates, or the task."""

    log: Log
    weights: np.ndarray
    task: np.ndarray | None = None  # the reward and the terminal flag, whitened

    def targets(self, W: np.ndarray) -> np.ndarray:
        return (self.log.after - self.log.before) @ W.T if self.task is None else self.task

    def design(self, W: np.ndarray, features: Features) -> np.ndarray:
        return features(self.log.before @ W.T, self.log.codes)

    def residuals(self, design: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """Return what a fit to the episodes that are not held out leaves of `targets`."""
        return targets - design @ fit_ridge(
            design, targets, self.weights * ~self.log.held_out, 1e-5
        )


def _motion(log: Log) -> Problem:
    steps = log.take(np.flatnonzero(log.known)).thinned(_ROWS, run=1)
    return Problem(steps, np.ones(len(steps)))


def _task(log: Log, rng: np.random.Generator) -> Problem:
    """Rare events, such as reaching a goal, get half of the weight."""
    events, others = np.flatnonzero(log.events), np.flatnonzero(~log.events)
    rows = np.append(rng.permutation(events)[: _ROWS // 4], rng.permutation(others)[:_ROWS])
    is_event = log.events[rows := np.sort(rows)]
    weights = np.where(is_event, max(1, (~is_event).sum() / max(is_event.sum(), 1)), 1.0)
    task = np.column_stack([log.rewards[rows], log.terminated[rows]])
    task = task[:, np.ptp(task, axis=0) > 0]
    task = (task - np.average(task, axis=0, weights=weights)) / task.std(axis=0)
    return Problem(log.take(rows), weights, task @ whitener(scatter(task, weights), 1e-6).T)


def _has_few_events(log: Log) -> bool:
    return 0 < len(np.unique(log.episodes[log.events])) < _MIN_EVENTS


def _features(W: np.ndarray, rng: np.random.Generator) -> Features:
    return Features.draw(len(W), 96, 0, rng)


def _gain(
    problem: Problem,
    W: np.ndarray,
    wider: np.ndarray,
    share: float,
    rng: np.random.Generator,
    errors: float = 3,
) -> float:
    """Return how much better `wider` predicts held-out rows than W, where 1 is just enough.

    Enough is `share` of what W leaves unexplained in some direction, or of what it explains if that
    is less; a twenty-fifth as much of the total; and `errors` standard errors.
    """
    targets = problem.targets(W)
    if not targets.shape[1] or not problem.log.held_out.any():
        return 0.0
    targets = targets - np.average(targets, axis=0, weights=problem.weights)
    design = problem.design(W, _features(W, rng))
    # Both models get the same further features, but for W what is new in them is shuffled.
    z, features = problem.log.before @ wider.T, Features.draw(len(wider), 48, 0, rng)
    new = problem.residuals(design, z)
    narrow, wide = (
        problem.residuals(np.hstack([design, features(each, problem.log.codes)]), targets)
        for each in (z - new + rng.permutation(new), z)
    )
    train, test = (problem.weights * (problem.log.held_out == side) for side in (False, True))
    total = scatter(targets, train) + 1e-8 * np.eye(targets.shape[1])
    left = scatter(narrow, train)
    axes = eigh(left - scatter(wide, train), left + total / 25)[1]
    total, left, wide = ((part @ axes) ** 2 for part in (targets, narrow, wide))
    # One episode in which a model extrapolates wildly would otherwise drown any gain.
    left, wide = (each.clip(max=total.max(axis=0)) for each in (left, wide))
    weights = test / test.sum()
    gain, total, unexplained = weights @ (left - wide), weights @ total, weights @ left
    by_episode = [
        np.bincount(problem.log.episodes, weights * each) for each in (left - wide - gain).T
    ]
    enough = share * (np.minimum(unexplained, np.abs(total - unexplained + gain)) + total / 25)
    chance = errors * np.linalg.norm(by_episode, axis=1)
    return float(np.max(gain / np.maximum(enough, chance + 1e-12)))


def add_causes(log: Log, W: np.ndarray, most: int, rng: np.random.Generator) -> np.ndarray:
    """Add directions, such as a wind or a set point, that bear on the changes of W or the task."""
    motion = _motion(log)
    usual = log.take(np.flatnonzero(~log.events)) if _has_few_events(log) else log
    problems = (
        [motion, _task(usual, rng)] if len(usual) and not _has_few_events(usual) else [motion]
    )
    is_sharp = not len(W)
    while len(W) < min(most, W.shape[1]):
        for problem in problems:
            if not problem.targets(W).shape[1]:
                continue
            wider = np.vstack([W, _likeliest_cause(problem, W, rng)])
            gain = _gain(problem, W, wider, 0.05, rng)
            if problem is motion and gain > 0.3 and not is_sharp:
                # A sensor that has leaked into W would pass for a cause.
                W, is_sharp = refine([motion], W, rng), True
                break
            if gain > 1:
                W, is_sharp = refine(problems, wider, rng), True
                break
        else:
            break
    return W


def _likeliest_cause(problem: Problem, W: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Return the direction outside W that the residuals follow most, alone or times z or a."""
    log, train = problem.log, problem.weights * ~problem.log.held_out
    design, rest = problem.design(W, _features(W, rng)), null_space(W).T
    targets = problem.targets(W)
    residuals, others = np.split(
        problem.residuals(design, np.hstack([targets, log.before @ rest.T])), [targets.shape[1]], 1
    )
    floor = scatter(targets, train) / 25 + 1e-8 * np.eye(targets.shape[1])
    residuals = residuals @ whitener(scatter(residuals, train) + floor).T
    slopes = fit_ridge(others, residuals, train)
    residuals -= others @ slopes
    codes = log.codes @ whitener(scatter(log.codes)).T
    mixed = outer(residuals, np.hstack([log.before @ W.T, codes])) * (train / train.sum())[:, None]
    effects = np.vstack([slopes.T, mixed.T @ others])
    return eigh(effects.T @ effects)[1][:, -1] @ rest


def refine(problems: list[Problem], W: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Turn W, by Gauss-Newton steps, until it best predicts its own changes and the task."""
    if len(W) == W.shape[1]:
        return W
    features = _features(W, rng)
    changes = problems[0].log.after - problems[0].log.before
    metric = scatter(changes) + 1e-4 * np.eye(W.shape[1])
    for _ in range(6):
        # Mixing in these directions cannot make the changes smaller, only better predicted.
        rest = null_space(W @ metric).T
        systems = [_normal_equations(problem, W, rest, features) for problem in problems]
        gram, moments = (np.sum(parts, axis=0) for parts in zip(*systems, strict=True))
        step = np.linalg.solve(gram + 1e-3 * np.eye(len(gram)), moments).reshape(len(W), -1)
        W = orthonormal(W + step @ rest / max(1, 2 * np.linalg.norm(step, 2)))
        if np.linalg.norm(step, 2) < 0.005:
            break
    return W


def _normal_equations(
    problem: Problem, W: np.ndarray, rest: np.ndarray, features: Features
) -> tuple[np.ndarray, np.ndarray]:
    """Linearise the residuals in δ, for the coordinates W + δ rest."""
    log, targets, design = problem.log, problem.targets(W), problem.design(W, features)
    size = len(W) * len(rest)
    if not targets.shape[1]:
        return np.zeros((size, size)), np.zeros(size)
    weights = problem.weights
    if problem.task is None:
        residuals = targets - design @ fit_ridge(design, targets, weights)
        weights = robust_weights(residuals, weights)
    stacked = np.hstack([targets, log.before @ rest.T, (log.after - log.before) @ rest.T])
    coefficients = fit_ridge(design, stacked, weights)
    cuts = np.cumsum([targets.shape[1], len(rest)])
    residuals, others, other_changes = np.split(stacked - design @ coefficients, cuts, axis=1)
    own = coefficients[:, : cuts[0]]
    slopes = jacobians(lambda z: features.predict(z, log.codes, own), log.before @ W.T)
    floor = 1e-4 * scatter(targets) + 1e-8 * np.eye(targets.shape[1])
    root = np.sqrt(weights / weights.sum())
    gram, moments = np.zeros((size, size)), np.zeros(size)
    for output in whitener(scatter(residuals, weights) + floor):
        derivative = outer(output @ slopes, others)
        if problem.task is None:
            derivative -= outer(np.broadcast_to(output, (len(log), len(W))), other_changes)
        derivative *= root[:, None]
        gram += derivative.T @ derivative
        moments += derivative.T @ (root * (residuals @ output))
    return gram, moments


def drop_irrelevant(log: Log, rng: np.random.Generator) -> np.ndarray:
    """Return the fewest directions that predict the task, and their own changes, as all do.

    This drops what the action moves but the reward ignores, such as a motor's heat. Where the task
    is too rare or too poorly predicted to tell, nothing is dropped.
    """
    whole = np.eye(log.before.shape[1])
    motion, task = _motion(log), _task(log, rng)
    if len(whole) == 1 or _has_few_events(log) or _gain(task, whole[:0], whole, 0.05, rng) <= 1:
        return whole
    influence, axes = eigh(_influence(motion, _task_directions(task, rng), rng))
    counts = range(1, len(whole))
    # Each trial is costly, so they begin where the rest have little influence.
    least = next((n for n in counts if influence[:-n].sum() <= 0.3 * influence[-n]), len(whole))
    W = axes.T[-least:]
    while len(W) < len(whole):
        W = refine([motion, task], W, rng)
        # A rare goal gives little evidence, so a loss on the task counts even if it is unproven.
        trials = ((motion, 2), (task, 0))
        lacking = (each for each, errors in trials if _gain(each, W, whole, 0.02, rng, errors) > 1)
        short = next(lacking, None)
        if short is None:
            return W
        # The remaining axes all have little influence, so their order says nothing.
        W = np.vstack([W, _likeliest_cause(short, W, rng)])
    return whole


def _task_directions(task: Problem, rng: np.random.Generator) -> np.ndarray:
    """Return the fewest directions, found by SCE, that tell nearly all about the task."""
    log, whole = task.log, np.eye(task.log.before.shape[1])
    targets = task.residuals(task.design(whole[:0], _features(whole[:0], rng)), task.targets(whole))
    rows = rng.choice(len(log), 1000, p=task.weights / task.weights.sum())
    sample = Sample(log.before[rows], targets[rows], 100)
    objective = Objective(sample, "sce", Tuning(input_width=0.5, output_width=0.3, ridge=0.01))

    def unexplained(W: np.ndarray) -> float:
        design = task.design(W, _features(W, rng))
        return np.trace(scatter(task.residuals(design, targets), task.weights * log.held_out))

    W, least, most = whole[:0], unexplained(whole), unexplained(whole[:0])
    while len(W) < len(whole) - 1:
        rest = null_space(W).T
        likeliest = eigh(rest @ objective.attraction(W) @ rest.T)[1][:, -1] @ rest
        starts = [np.vstack([W, likeliest]), sample.linear_directions[: len(W) + 1]]
        ascents = [OPTIMISERS["lbfgs"](objective, start, 20) for start in starts]
        # The kernels find the subspace, and least squares on all rows sharpens it.
        W = refine([task], max(ascents, key=lambda ascent: ascent.value).W, rng)
        if unexplained(W) - least < 0.02 * (most - least):
            return W
    return whole


def _influence(motion: Problem, W: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Return G, where vᵀGv is how much a push along v moves W z, now or through the dynamics."""
    whole = np.eye(W.shape[1])
    features, changes = _features(whole, rng), motion.targets(whole)
    design = motion.design(whole, features)
    residuals = changes - design @ fit_ridge(design, changes, motion.weights)
    own = fit_ridge(design, changes, robust_weights(residuals, motion.weights))
    few = motion.log.thinned(1000, run=1)
    slopes = jacobians(lambda z: features.predict(z, few.codes, own), few.before)
    influence = reached = W.T @ W / np.trace(W.T @ W)
    for _ in range(len(whole) - 1):
        reached = np.einsum("nij,nik->jk", slopes, reached @ slopes)
        reached = reached / (np.trace(reached) + 1e-300)
        influence = influence + reached
    return influence
