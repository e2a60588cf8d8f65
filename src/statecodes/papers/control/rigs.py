"""Simulated rigs, logged as real ones are: under a controller, with a delay or too few sensors."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

Rng = np.random.Generator
Array = np.ndarray
Policy = Callable[[Array], Any]


class Rig:
    """Many copies of a plant, stepped side by side. Actions have a run to a row."""

    steps = 200  # of an episode
    bounds: tuple[Any, Any] = (-1.0,), (1.0,)  # of the actions

    def reset(self, n: int, rng: Rng) -> Array:
        """Start `n` runs, and return their observations."""
        raise NotImplementedError

    def step(self, actions: Array, time: int, rng: Rng) -> tuple[Array, Array, Any]:
        """Return the observations, the rewards, and which runs end."""
        raise NotImplementedError

    def random(self, rng: Rng, stickiness: float = 0.0) -> Policy:
        held = np.zeros(0)

        def policy(seen: Array) -> Array:
            nonlocal held
            new = self.draw(len(seen), rng)
            keeps = rng.random((len(seen), 1)) < stickiness
            held = np.where(keeps, held, new) if held.size else new
            return held

        return policy

    def draw(self, n: int, rng: Rng) -> Array:
        return rng.uniform(*self.bounds, (n, len(self.bounds[0])))

    def logger(self, rng: Rng) -> Policy:
        return self.random(rng)

    def run(self, policy: Policy, n: int, seed: int) -> dict[str, Array]:
        """Return the log of `n` episodes, by the argument names of `Controller.fit`."""
        rng = np.random.default_rng(seed)
        seen, alive, rows = self.reset(n, rng), np.ones(n, dtype=bool), []
        for time in range(self.steps):
            actions = np.reshape(policy(seen), (n, -1))
            after, rewards, ends = self.step(actions, time, rng)
            rows.append((seen, actions, rewards, after, np.arange(n), alive & ends, alive))
            alive = alive & np.logical_not(ends)
            seen = np.where(alive[:, None], after, seen)
            if not alive.any():
                break
        *columns, happened = (np.stack(each, axis=1) for each in zip(*rows, strict=True))
        names = [
            "observations",
            "actions",
            "rewards",
            "next_observations",
            "episodes",
            "terminated",
        ]
        return {name: each[happened] for name, each in zip(names, columns, strict=True)}

    def record(self, n_steps: int, seed: int) -> dict[str, Array]:
        """Return about `n_steps` steps of the logger."""
        n = -(-n_steps // self.steps)
        while True:
            log = self.run(self.logger(np.random.default_rng([seed, 1])), n, seed)
            if len(log["rewards"]) > 0.9 * n_steps:
                return log
            n = n * n_steps // len(log["rewards"]) + 1  # some episodes ended early

    def score(self, policy: Policy, n: int, seed: int) -> float:
        """Return the mean return. One seed gives every policy the same starts and disturbances."""
        return float(self.run(policy, n, seed)["rewards"].sum() / n)


def proportional_integral(
    rig: Rig, error: Callable[[Array], Array], gain: float, rate: float, noise: float, rng: Rng
) -> Policy:
    """A PI controller whose integral stays within the bounds. `noise` is of half their range."""
    low, high = map(np.array, rig.bounds)
    integral: Any = (low + high) / 2

    def policy(seen: Array) -> Array:
        nonlocal integral
        now = error(seen)
        integral = np.clip(integral + rate * now, low, high)
        dither = noise * (high - low) / 2 * rng.normal(size=now.shape)
        return np.clip(gain * now + integral + dither, low, high)

    return policy


@dataclass
class Servo(Rig):
    """A damped spring that follows a set point, under a PD controller with some noise."""

    noise: float = 0.2

    def reset(self, n: int, rng: Rng) -> Array:
        self.state = rng.uniform(-1, 1, (n, 3)) * (1, 0, 1)
        return self.state

    def step(self, actions: Array, time: int, rng: Rng) -> tuple[Array, Array, Any]:
        (place, speed, goal), push = self.state.T, actions[:, 0].clip(-1, 1)
        rewards = -np.abs(place - goal) - 0.01 * push**2
        speed = speed + 0.05 * (8 * push - 2 * speed - 2 * place)
        goal = rng.uniform(-1, 1, len(goal)) if time % 50 == 49 else goal
        self.state = np.column_stack([place + 0.05 * speed, speed, goal])
        return self.state, rewards, False

    def logger(self, rng: Rng) -> Policy:
        return lambda seen: np.clip(
            seen @ (-3, -0.7, 3.25) + self.noise * rng.normal(size=len(seen)), -1, 1
        )


@dataclass
class Lag(Rig):
    """A first-order lag whose action arrives four steps late."""

    is_under_pi: bool = True
    steps, bounds = 200, ((0.0,), (1.0,))

    def reset(self, n: int, rng: Rng) -> Array:
        self.state = rng.uniform(0.2, 0.8, (n, 2))
        self.queue = [self.state[:, 0]] * 4
        return self.state

    def step(self, actions: Array, time: int, rng: Rng) -> tuple[Array, Array, Any]:
        level, goal = self.state.T
        self.queue.append(actions[:, 0].clip(0, 1))
        rewards, level = -np.abs(level - goal), level + 0.1 * (self.queue.pop(0) - level)
        goal = rng.uniform(0.2, 0.8, len(goal)) if time % 50 == 49 else goal
        self.state = np.column_stack([level, goal])
        return self.state, rewards, False

    def logger(self, rng: Rng) -> Policy:
        if not self.is_under_pi:
            return self.random(rng, 0.8)
        return proportional_integral(self, lambda x: x[:, 1:] - x[:, :1], 1.0, 0.1, 0.1, rng)


class Heaters(Rig):
    """Two heaters that warm each other, read by slow and noisy sensors, under two PI loops."""

    steps, bounds = 300, ((0.0, 0.0), (100.0, 100.0))

    def reset(self, n: int, rng: Rng) -> Array:
        self.hot = self.read = rng.uniform(25, 45, (n, 2))
        self.goals = rng.uniform(32, 52, (n, 2))
        return np.hstack([self.read, self.goals])

    def step(self, actions: Array, time: int, rng: Rng) -> tuple[Array, Array, Any]:
        rewards, excess = -np.abs(self.read - self.goals).sum(axis=1), self.hot - 21
        flows = actions.clip(0, 100) * (0.7, 0.5) - excess + 0.3 * (excess[:, ::-1] - excess)
        self.read = self.read + 0.2 * (self.hot - self.read)
        self.hot = self.hot + 0.03 * (flows - 0.003 * excess**2)
        if time % 100 == 99:
            self.goals = rng.uniform(32, 52, self.goals.shape)
        noise = 0.05 * rng.normal(size=self.read.shape)
        return np.hstack([self.read + noise, self.goals]), rewards, False

    def logger(self, rng: Rng) -> Policy:
        return proportional_integral(self, lambda x: x[:, 2:] - x[:, :2], 5, 0.15, 0.1, rng)


@dataclass
class Pendulum(Rig):
    """The equations of Gymnasium's pendulum under sticky random torques, with other sensors."""

    sensors: tuple[str, ...] = ("cos", "sin", "speed")
    delay: int = 0
    bounds = (-2.0,), (2.0,)

    def reset(self, n: int, rng: Rng) -> Array:
        self.angle, self.speed = rng.uniform(-1, 1, (2, n)) * [[np.pi], [1]]
        self.queue = [np.zeros(n)] * self.delay
        return self._seen()

    def step(self, actions: Array, time: int, rng: Rng) -> tuple[Array, Array, Any]:
        self.queue.append(actions[:, 0].clip(-2, 2))
        torque = self.queue.pop(0)
        costs = self.angle**2 + 0.1 * self.speed**2 + 0.001 * torque**2
        self.speed = np.clip(self.speed + 0.05 * (15 * np.sin(self.angle) + 3 * torque), -8, 8)
        self.angle = (self.angle + 0.05 * self.speed + np.pi) % (2 * np.pi) - np.pi
        return self._seen(), -costs, False

    def _seen(self) -> Array:
        values = {"cos": np.cos(self.angle), "sin": np.sin(self.angle)} | vars(self)
        return np.column_stack([values[name] for name in self.sensors])

    def logger(self, rng: Rng) -> Policy:
        return self.random(rng, 0.8)


RIGS: dict[str, Callable[[], Rig]] = {
    "Servo": Servo,
    "Heaters": Heaters,
    "DeadTime": Lag,
    "BlindPendulum": lambda: Pendulum(("cos", "sin")),
}
