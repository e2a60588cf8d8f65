"""Scoring a stored controller in a Gymnasium environment."""

import warnings
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

import numpy as np

from statecodes.checks import check_count
from statecodes.commands.control.folder import load_controller
from statecodes.control.evaluation import run_episodes
from statecodes.control.warning_rules import ControlWarning
from statecodes.errors import InputError

MAX_STEPS = 1_000  # where the environment sets no limit of its own
_AT_ONCE = 25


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

        def policy(observations: np.ndarray) -> list[Any]:
            outside.append(controller.outside(observations))
            return [as_action(action, space, env) for action in controller.act(observations)]

        stack.enter_context(warnings.catch_warnings(action="ignore", category=ControlWarning))
        seeds = range(seed, seed + episodes)
        batches = [seeds[start : start + _AT_ONCE] for start in range(0, episodes, _AT_ONCE)]
        runs = [
            run_episodes(envs[: len(batch)], policy, batch, limit, report["discount"])
            for batch in batches
        ]
    returns, discounted, lengths, terminated, starts = map(np.concatenate, zip(*runs, strict=True))
    lines = [
        f"Read the controller in {folder}. Its {width} observation column(s) are taken to be those "
        f"of {env}, in Gymnasium's order unless they are named after its keys.",
        f"Mean return over {episodes:,} episode(s) of at most {limit:,} steps: {_mean(returns)}.",
        f"{terminated.mean():.0%} ended as terminated. The mean length is {lengths.mean():.1f}.",
        f"Mean discounted return: {_mean(discounted)}. From the same starts, and with no limit of "
        f"steps, the controller expected {controller.value(starts).mean():.4g}.",
        *(f"Warning: When it was learnt: {warning}" for warning in report["warnings"]),
    ]
    if (share := np.concatenate(outside).mean()) >= 0.005:
        lines.append(
            f"Warning: {share:.0%} of the observations lay outside the log, where the action is a "
            "guess. Check the order and the units of the columns, or log more widely."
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
        raise InputError("evaluate needs Gymnasium: pip install 'statecodes[gymnasium]'") from None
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
