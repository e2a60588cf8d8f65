"""The Gymnasium systems of the experiment, and random logs of them."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

import gymnasium as gym
import numpy as np

U_MAZE = ("#####", "#G..#", "###.#", "#...#", "#####")
MEDIUM_MAZE = (
    "########",
    "#..##..#",
    "#..#...#",
    "##...###",
    "#..#...#",
    "#.#..#.#",
    "#...#.G#",
    "########",
)
# The digits name the rooms, and a dot is a door.
FOUR_ROOMS = (
    "#############",
    "#00000#11111#",
    "#00000#11111#",
    "#00000.11111#",
    "#00000#11111#",
    "#00000#11111#",
    "##.####11111#",
    "#22222###.###",
    "#22222#33333#",
    "#22222#33G33#",
    "#22222.33333#",
    "#22222#33333#",
    "#############",
)
TORQUES = np.linspace(-2, 2, 5)[:, None]
PUSHES = np.array(list(product((-1.0, 0.0, 1.0), repeat=2)))


class Heated(gym.Wrapper):
    """Adds three temperatures that the torque drives, and that neither matter nor act back."""

    COOLING = np.array([0.02, 0.05, 0.1])

    def reset(self, **options: Any) -> tuple[np.ndarray, dict[str, Any]]:
        observation, info = self.env.reset(**options)
        self.heat = self.np_random.normal(size=3)
        return np.append(observation, self.heat), info

    def step(self, action: np.ndarray) -> tuple[Any, ...]:
        observation, *outcome = self.env.step(action)
        drive = np.array([action[0], action[0] ** 2 - 2, abs(action[0]) - 1.2])
        self.heat = (1 - self.COOLING) * self.heat + 0.1 * drive
        return np.append(observation, self.heat), *outcome


class Windy(gym.Wrapper):
    """Adds a measured, drifting torque on a pendulum, which the action does not affect."""

    STRENGTH, PERSISTENCE = 1.0, 0.98

    def reset(self, **options: Any) -> tuple[np.ndarray, dict[str, Any]]:
        observation, info = self.env.reset(**options)
        self.wind = self.np_random.normal()
        return np.append(observation, self.wind), info

    def step(self, action: np.ndarray) -> tuple[Any, ...]:
        pendulum: Any = self.unwrapped
        # The pendulum's own step would clip a torque added to the action.
        speed = 3 * self.STRENGTH * self.wind * pendulum.dt
        pendulum.state = np.add(pendulum.state, (0, speed))
        observation, *outcome = self.env.step(action)
        gust = np.sqrt(1 - self.PERSISTENCE**2) * self.np_random.normal()
        self.wind = self.PERSISTENCE * self.wind + gust
        return np.append(observation, self.wind), *outcome


def _maze(layout: tuple[str, ...], max_steps: int) -> gym.Env:
    import gymnasium_robotics

    gym.register_envs(gymnasium_robotics)
    cells = [[{"#": 1, "G": "g"}.get(mark, 0) for mark in row] for row in layout]
    env = gym.make(
        "PointMaze_UMaze-v3", maze_map=cells, continuing_task=False, max_episode_steps=max_steps
    )
    maze: Any = env.unwrapped
    Path(maze.tmp_xml_file_path).unlink()
    maze.position_noise_range = 0  # the goal is not observed, so it must stay in one place
    return gym.wrappers.TransformObservation(env, lambda parts: parts["observation"], None)


def _place_car(env: Any, rng: np.random.Generator) -> np.ndarray:
    env.unwrapped.state = rng.uniform((-1.2, -0.07), (0.5, 0.07))
    return env.unwrapped.state


def _place_pendulum(env: Any, rng: np.random.Generator) -> np.ndarray:
    env.unwrapped.state = rng.uniform((-np.pi, -8), (np.pi, 8))
    return env.unwrapped._get_obs()


def _place_acrobot(env: Any, rng: np.random.Generator) -> np.ndarray:
    while True:
        env.unwrapped.state = rng.uniform(-1, 1, 4) * (np.pi, np.pi, 4, 8)
        if not env.unwrapped._terminal():
            return env.unwrapped._get_ob()


def _place_ball(env: Any, rng: np.random.Generator) -> np.ndarray:
    maze = env.unwrapped
    state = np.append(maze.reset_pos + rng.uniform(-0.4, 0.4, 2), rng.uniform(-2, 2, 2))
    maze.point_env.set_state(state[:2], state[2:])
    return state


@dataclass(frozen=True)
class System:
    """An environment, and how it is logged. Its first `dimension` readings are what matters."""

    make: Callable[[], gym.Env]
    place: Callable[[Any, np.random.Generator], np.ndarray]  # anywhere in the state space
    actions: np.ndarray
    dimension: int
    horizon: int  # of a scored episode
    is_maze: bool = False

    @property
    def stickiness(self) -> float:
        return 0.9 if self.is_maze else 0.8

    @property
    def log_steps(self) -> int:
        return 50_000 if self.is_maze else 20_000


def _pendulum() -> gym.Env:
    return gym.make("Pendulum-v1")


def _maze_system(layout: tuple[str, ...], horizon: int) -> System:
    return System(lambda: _maze(layout, horizon), _place_ball, PUSHES, 4, horizon, is_maze=True)


SYSTEMS = {
    "MountainCar": System(lambda: gym.make("MountainCar-v0"), _place_car, np.arange(3), 2, 200),
    "Pendulum": System(_pendulum, _place_pendulum, TORQUES, 3, 200),
    "Acrobot": System(lambda: gym.make("Acrobot-v1"), _place_acrobot, np.arange(3), 6, 500),
    "UMaze": _maze_system(U_MAZE, 300),
    "Medium": _maze_system(MEDIUM_MAZE, 600),
    "FourRooms": _maze_system(FOUR_ROOMS, 800),
    "HeatedPendulum": System(lambda: Heated(_pendulum()), _place_pendulum, TORQUES, 3, 200),
    "WindyPendulum": System(lambda: Windy(_pendulum()), _place_pendulum, TORQUES, 4, 200),
}


def record(system: System, n_steps: int, rng: np.random.Generator) -> dict[str, np.ndarray]:
    """Log short episodes of sticky random actions, by the argument names of `Controller.fit`."""
    length, stickiness = 100 if system.is_maze else 50, system.stickiness
    env, episode = system.make(), 0
    rows: list[tuple[Any, ...]] = []
    while len(rows) < n_steps:
        readings, _ = env.reset(seed=int(rng.integers(2**31)))
        placed = system.place(env, rng)
        readings = np.append(placed, readings[len(placed) :])
        for step in range(min(length, n_steps - len(rows))):
            if step == 0 or rng.random() > stickiness:
                action = system.actions[rng.integers(len(system.actions))]
            following, reward, terminated, _, _ = env.step(action)
            rows.append((readings, action, reward, following, episode, terminated))
            readings = following
            if terminated:
                break
        episode += 1
    env.close()
    names = ("observations", "actions", "rewards", "next_observations", "episodes", "terminated")
    return dict(zip(names, map(np.array, zip(*rows, strict=True)), strict=True))


def random_policy(system: System, rng: np.random.Generator) -> Callable[[np.ndarray], np.ndarray]:
    """Return the policy of `record`, for runs side by side."""
    held = np.zeros(0, dtype=int)

    def policy(observations: np.ndarray) -> np.ndarray:
        nonlocal held
        new = rng.integers(len(system.actions), size=len(observations))
        held = np.where(rng.random(len(new)) > system.stickiness, new, held) if held.size else new
        return system.actions[held]

    return policy


def true_rooms(positions: np.ndarray) -> np.ndarray:
    """Return the room of each (x, y) in the four rooms, or -1 in a door."""
    rooms = np.array([["0123".find(mark) for mark in row.replace("G", "3")] for row in FOUR_ROOMS])
    half = len(rooms) / 2
    return rooms[(half - positions[:, 1]).astype(int), (half + positions[:, 0]).astype(int)]
