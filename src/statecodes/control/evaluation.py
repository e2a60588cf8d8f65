"""Scoring a policy in Gymnasium environments, which are stepped side by side."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np


class Episodes(NamedTuple):
    """One entry an episode."""

    returns: np.ndarray
    discounted: np.ndarray
    lengths: np.ndarray
    terminated: np.ndarray
    starts: np.ndarray  # the first observations


def run_episodes(
    envs: Sequence[Any],
    policy: Callable[[np.ndarray], Any],
    seeds: Sequence[int],
    max_steps: int,
    discount: float = 1.0,
) -> Episodes:
    """Run one episode in each environment. `policy` turns rows of observations into actions.

    It gets a row for every environment at every step, so that it can remember each one's history.
    """
    starts = np.array([env.reset(seed=seed)[0] for env, seed in zip(envs, seeds, strict=True)])
    seen = starts.astype(float)
    (returns, discounted), lengths = np.zeros((2, len(envs))), np.zeros(len(envs), int)
    terminated, truncated = np.zeros((2, len(envs)), bool)
    for step in range(max_steps):
        running = np.flatnonzero(~(terminated | truncated))
        if not len(running):
            break
        actions = policy(seen)
        for index in running.tolist():
            action = actions[index]
            seen[index], reward, terminated[index], truncated[index], _ = envs[index].step(action)
            returns[index] += reward
            discounted[index] += discount**step * reward
        lengths[running] += 1
    return Episodes(returns, discounted, lengths, terminated, starts)
