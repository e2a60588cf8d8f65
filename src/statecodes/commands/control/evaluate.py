"""Scoring a stored controller in a Gymnasium environment."""

import warnings
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

import numpy as np

from statecodes.checks import check_count
from statecodes.commands.control.folder import load_controller
from statecodes.control.controller import Controller
from statecodes.control.evaluation import run_episodes
from statecodes.control.warning_rules import ControlWarning
from statecodes.errors import InputError

MAX_STEPS = 1_000  # where the environment sets no limit of its own
_AT_ONCE = 25
_MANY_OUTSIDE = 0.1
_FAR = 0.25  # of the estimate


def evaluate_controller(
    folder: str | Path, env: str, *, episodes: int = 50, max_steps: int | None = None, seed: int = 0
) -> list[str]:
    """Run the controller in the environment called `env`, and return a report for the user."""
    check_count("--episodes", episodes)
    check_count("--seed", seed, smallest=0)
    if max_steps is not None:
        check_count("--max-steps", max_steps)
    controller = load_controller(Path(folder))
    report = controller.report_
    discount = report["discount"]
    outside: list[np.ndarray] = []
    with ExitStack() as stack:
        width = len(report["column_weights"])
        envs = [
            stack.enter_context(_make(env, max_steps, width, report["columns"] or []))
            for _ in range(min(episodes, _AT_ONCE))
        ]
        from statecodes.control.flattening import as_action  # needs Gymnasium, which _make found

        space, limit = envs[0].action_space, envs[0].spec.max_episode_steps or MAX_STEPS
        for action in report["actions"]:
            as_action(action, space, env)

        def started() -> Callable[[np.ndarray], list[Any]]:
            run = controller.start()

            def policy(observations: np.ndarray) -> list[Any]:
                actions = [as_action(action, space, env) for action in run(observations)]
                outside.append(run.outside)
                return actions

            return policy

        stack.enter_context(warnings.catch_warnings(action="ignore", category=ControlWarning))
        seeds = range(seed, seed + episodes)
        batches = [seeds[start : start + _AT_ONCE] for start in range(0, episodes, _AT_ONCE)]
        runs, n_outside = [], 0
        for batch in batches:
            outside.clear()
            runs.append(run_episodes(envs[: len(batch)], started(), batch, limit, discount))
            n_outside += np.sum(outside & (np.arange(len(outside))[:, None] < runs[-1].lengths))
    returns, discounted, lengths, terminated, _ = map(np.concatenate, zip(*runs, strict=True))
    lines = [
        f"Read the controller in {folder}. Its {width} observation column(s) are taken to be those "
        f"of {env}, in Gymnasium's order unless they are named after its keys.",
        f"Mean return over {episodes:,} episode(s) of at most {limit:,} steps: {_mean(returns)}.",
        f"{terminated.mean():.0%} ended as terminated. The mean length is {lengths.mean():.1f}.",
        f"Mean discounted return: {_mean(discounted)}.",
        *_beside_estimate(controller, discounted, np.where(terminated, np.inf, lengths)),
        *(f"Warning: When it was learnt: {warning}" for warning in report["warnings"]),
    ]
    if (share := n_outside / lengths.sum()) >= _MANY_OUTSIDE:
        lines.append(
            f"Warning: {share:.0%} of the observations lay outside the log, where the action is a "
            "guess. Check the order and the units of the columns, or log more widely."
        )
    return lines


def _beside_estimate(controller: Controller, real: np.ndarray, cut_at: np.ndarray) -> list[str]:
    """Compare the discounted returns with the judge's, over no more steps than these runs had."""
    report, earned = controller.report_, controller._parts.replay.earned[1]
    if not (estimate := report["estimate"]):
        return []
    expected = estimate["discounted_return"]
    if (steps := cut_at.min()) <= len(earned):
        expected = earned[: int(steps)] @ report["discount"] ** np.arange(steps)
    lines = [f"From the log's starts, the estimate was {expected:.4g}."]
    error = np.hypot(real.std() / np.sqrt(len(real)), estimate["standard_error"])
    if expected - real.mean() > _FAR * abs(expected) + 2 * error:
        lines.append(
            "Warning: The real return is far below the estimate, so do not rely on the estimate or "
            "the verdict. The environment may differ from the logged system, or start elsewhere."
        )
    return lines


def _mean(values: np.ndarray) -> str:
    error = f" ± {values.std(ddof=1) / np.sqrt(len(values)):.2g}" if len(values) > 1 else ""
    return f"{values.mean():.4g}{error}"


def _make(name: str, max_steps: int | None, width: int, columns: list[str]) -> Any:
    """Return the environment, with observations that are flat rows of `width` numbers."""
    try:
        import gymnasium as gym
    except ImportError:
        raise InputError("evaluate needs Gymnasium: pip install gymnasium") from None
    if ":" not in name and name not in gym.registry:
        with suppress(ImportError):
            import gymnasium_robotics

            gym.register_envs(gymnasium_robotics)
    try:
        env = gym.make(name, max_episode_steps=max_steps)
    except (gym.error.Error, ImportError, ValueError) as error:
        raise InputError(f"--env {name}: {error}") from None

    from statecodes.control.flattening import observation_flattener

    flat = observation_flattener(env.observation_space, width, columns, name)
    return gym.wrappers.TransformObservation(env, flat, None)
