"""The plants of `control.py`, beyond those of the `control` target."""

import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from statecodes.papers.control.rigs import RIGS, Lag, Pendulum, Rig, Servo, proportional_integral


def shared_log(name: str) -> Path:
    return Path(os.environ["STATECODES_TEST_DATA"], "logs", name)


class CartPole(Rig):
    """The equations of Gymnasium's CartPole-v1."""

    steps = 500

    def draw(self, n, rng):
        return rng.integers(2, size=(n, 1))

    def reset(self, n, rng):
        self.state = rng.uniform(-0.05, 0.05, (n, 4))
        return self.state

    def step(self, actions, time, rng):
        _, speed, angle, turn = self.state.T
        push = (20 * actions[:, 0] - 10 + 0.05 * turn**2 * np.sin(angle)) / 1.1
        tip = 2 * (9.8 * np.sin(angle) - np.cos(angle) * push) / (4 / 3 - np.cos(angle) ** 2 / 11)
        rates = np.column_stack([speed, push - 0.05 * tip * np.cos(angle) / 1.1, turn, tip])
        self.state = (self.state + 0.02 * rates).clip(-50, 50)
        ends = (np.abs(self.state[:, 0]) > 2.4) | (np.abs(self.state[:, 2]) > np.pi / 15)
        return self.state, np.ones(len(ends)), ends


class ExpertCartPole(CartPole):
    """Roll-outs of PPO from HumanCompatibleAI/imitation. A seed changes only the fit."""

    def record(self, n_steps, seed):
        data = np.load(shared_log("cartpole_expert.npz"))
        lengths = np.diff([0, *data["indices"], len(data["acts"])])
        episodes = np.repeat(np.arange(len(lengths)), lengths)
        rows, is_last = np.arange(len(episodes)) + episodes, np.diff(episodes, append=-1) != 0
        return {
            "observations": data["obs"][rows],
            "actions": data["acts"],
            "rewards": data["rews"],
            "next_observations": data["obs"][rows + 1],
            "episodes": episodes,
            "terminated": is_last & (lengths[episodes] < 500),
        }

    def logger_score(self):
        log = self.record(0, 0)
        return len(log["rewards"]) / (log["episodes"][-1] + 1)


class MountainCar(Rig):
    """The equations of Gymnasium's MountainCarContinuous-v0, under very sticky random pushes."""

    steps = 999

    def reset(self, n, rng):
        self.state = rng.uniform((-0.6, 0), (-0.4, 0), (n, 2))
        return self.state

    def step(self, actions, time, rng):
        (place, speed), push = self.state.T, actions[:, 0].clip(-1, 1)
        speed = np.clip(speed + 0.0015 * push - 0.0025 * np.cos(3 * place), -0.07, 0.07)
        place = np.clip(place + speed, -1.2, 0.6)
        self.state = np.column_stack([place, np.where((place <= -1.2) & (speed < 0), 0, speed)])
        ends = (place >= 0.45) & (speed >= 0)
        return self.state, 100 * ends - 0.1 * push**2, ends

    def logger(self, rng):
        return self.random(rng, 0.95)


class Simulated(Rig):
    """One of Gymnasium's MuJoCo environments, under random actions."""

    def __init__(self, name, steps):
        import gymnasium as gym

        self.make, self.steps = lambda: gym.make(name).unwrapped, steps
        self.envs = [self.make()]
        self.bounds = self.envs[0].action_space.low, self.envs[0].action_space.high

    def reset(self, n, rng):
        self.envs += [self.make() for _ in range(n - len(self.envs))]
        self.ended = np.zeros(n, dtype=bool)
        self.seen = np.array([env.reset(seed=int(rng.integers(2**31)))[0] for env in self.envs[:n]])
        return self.seen

    def step(self, actions, time, rng):
        self.seen, rewards = self.seen.copy(), np.zeros(len(actions))
        for run in np.flatnonzero(~self.ended):
            self.seen[run], rewards[run], self.ended[run], *_ = self.envs[run].step(actions[run])
        return self.seen, rewards, self.ended.copy()

    def record(self, n_steps, seed):
        logs, policy = [], self.logger(np.random.default_rng([seed, 1]))
        while sum(len(log["rewards"]) for log in logs) < n_steps:
            logs.append(self.run(policy, 20, 1_000 * seed + len(logs)))
            logs[-1]["episodes"] += 20 * (len(logs) - 1)
        return {name: np.concatenate([log[name] for log in logs]) for name in logs[0]}


class Disk(Rig):
    """A real unbalanced disk's log (MaartenSchoukens/gym-unbalanced-disk), and its equation."""

    bounds = (-3.0,), (3.0,)

    def record(self, n_steps, seed):
        volts, angle = np.loadtxt(shared_log("disk.csv.gz"), delimiter=",").T
        return {"observations": angle[:, None], "actions": volts, "track": {0: 0.5}}

    def reset(self, n, rng):
        self.angle, self.speed = rng.uniform(-0.1, 0.1, n), np.zeros(n)
        return self.angle[:, None]

    def step(self, actions, time, rng):
        rewards = -np.abs(self.angle - 0.5)
        for _ in range(25):
            friction = 1.333 * self.speed + 6.063 * np.tanh(self.speed / 0.02)
            pull = 28.14 * actions[:, 0].clip(-3, 3) - 11.34**2 * np.sin(self.angle)
            self.speed = self.speed + 0.001 * (pull - friction)
            self.angle = self.angle + 0.001 * self.speed
        return self.angle[:, None], rewards, False

    def logger_score(self):
        """The log pursues no task, so the rival is the best constant voltage."""
        volts = np.repeat(np.linspace(1.5, 3, 61), 10)[:, None]
        log = self.run(lambda seen: volts, len(volts), 0)
        return log["rewards"].reshape(61, -1).sum(axis=1).max() / 10


@dataclass
class Wall(Rig):
    """A point in a unit square must pass the end of a wall. The return is the share of successes.

    A cell is about 0.016 wide. A move into the wall slides along it, or stops dead.
    """

    cells: float
    slides: bool
    steps, bounds = 100, ((-0.04, -0.04), (0.04, 0.04))

    def reset(self, n, rng):
        self.place = rng.uniform((0.05, 0.05), (0.35, 0.5), (n, 2))
        if self.is_logging:
            self.place = rng.uniform(0, 1, (n, 2))
            self.place[:, 0] += 0.14 * self._meets(self.place, self.place)
        return self.place

    def _meets(self, start, end):
        path = start + np.linspace(0, 1, 9)[:, None, None] * (end - start)
        left, right = (pick(path[1:, :, 0], path[:-1, :, 0]) for pick in (np.minimum, np.maximum))
        half = 0.008 * self.cells
        return ((left <= 0.5 + half) & (right >= 0.5 - half) & (path[1:, :, 1] < 0.7)).any(axis=0)

    def step(self, actions, time, rng):
        start, end = self.place, (self.place + actions.clip(*self.bounds)).clip(0, 1)
        slid = np.column_stack([start[:, 0], end[:, 1]]) if self.slides else start
        slid = np.where(self._meets(start, slid)[:, None], start, slid)
        self.place = np.where(self._meets(start, end)[:, None], slid, end)
        ends = np.linalg.norm(self.place - (0.8, 0.2), axis=1) < 0.08
        return self.place, 1.0 * ends, ends

    is_logging = False

    def record(self, n_steps, seed):
        self.is_logging = True
        log = super().record(n_steps, seed)
        self.is_logging = False
        return log

    def logger(self, rng):
        return self.random(rng, 0.7)


@dataclass
class Informed(Rig):
    """A tank whose logger sees the outflow, which the log does not hold, and cancels a share."""

    share: float
    noise: float
    persistence: float = 0.95
    has_set_point: bool = True
    bounds = (-3.0,), (3.0,)

    def reset(self, n, rng):
        self.level, self.goal = rng.uniform(-1, 1, (2, n)) * [[1], [self.has_set_point]]
        self.outflow = 0.6 * rng.normal(size=n)
        return np.column_stack([self.level, self.goal])

    def step(self, actions, time, rng):
        n, rewards = len(actions), -np.abs(self.level - self.goal)
        inflow = actions[:, 0].clip(-3, 3) - self.outflow
        self.level = 0.9 * self.level + 0.2 * inflow + 0.01 * rng.normal(size=n)
        gust = 0.6 * np.sqrt(1 - self.persistence**2) * rng.normal(size=n)
        self.outflow = self.persistence * self.outflow + gust
        if time % 50 == 49:
            self.goal = rng.uniform(-1, 1, n) * self.has_set_point
        return np.column_stack([self.level, self.goal]), rewards, False

    def logger(self, rng):
        def policy(seen):
            known = self.share * self.outflow + self.noise * rng.normal(size=len(seen))
            return np.clip(seen @ (-1.5, 2) + known, -3, 3)

        return policy


class Tanks(Rig):
    """Two tanks that drain by a square root, in one long run under PI. Only the lower is read."""

    steps, bounds = 400, ((0.0,), (10.0,))

    def reset(self, n, rng):
        self.upper = self.lower = rng.uniform(2, 6, n)
        self.goal = rng.uniform(2, 7, n)
        return np.column_stack([self.lower, self.goal])

    def step(self, actions, time, rng):
        rewards, n = -((self.lower - self.goal) ** 2), len(actions)
        down, out = 0.2 * np.sqrt(self.upper), 0.2 * np.sqrt(self.lower)
        inflow = 0.08 * actions[:, 0].clip(0, 10) + 0.01 * rng.normal(size=n)
        self.upper = (self.upper + inflow - down).clip(0, 10)
        self.lower = (self.lower + down - out).clip(0, 10)
        self.goal = rng.uniform(2, 7, n) if time % 100 == 99 else self.goal
        return np.column_stack([self.lower + 0.01 * rng.normal(size=n), self.goal]), rewards, False

    def logger(self, rng):
        return proportional_integral(self, lambda x: x[:, 1:] - x[:, :1], 1, 0.03, 0.1, rng)

    def record(self, n_steps, seed):
        rig = Tanks()
        rig.steps = n_steps
        return Rig.record(rig, n_steps, seed)


class Room(Rig):
    """A room under an on-off thermostat that sometimes errs. The outdoors is measured."""

    def draw(self, n, rng):
        return rng.integers(2, size=(n, 1))

    def reset(self, n, rng):
        self.air, self.radiator, self.outdoors = rng.uniform((17, 20, 0), (24, 40, 12), (n, 3)).T
        return np.column_stack([self.air, self.outdoors])

    def step(self, actions, time, rng):
        rewards, n = -np.abs(self.air - 21) - 0.05 * actions[:, 0], len(actions)
        self.air = self.air + 0.02 * (self.radiator - self.air + self.outdoors - self.air)
        self.radiator = self.radiator + 0.1 * (self.air + 35 * actions[:, 0] - self.radiator)
        self.outdoors = 6 + 0.995 * (self.outdoors - 6) + 0.3 * rng.normal(size=n)
        return (
            np.column_stack([self.air + 0.02 * rng.normal(size=n), self.outdoors]),
            rewards,
            False,
        )

    def logger(self, rng):
        is_on = False

        def policy(seen):
            nonlocal is_on
            is_on = seen[:, 0] < np.where(is_on, 21.5, 20.5)
            return 1 * (is_on ^ (rng.random(len(seen)) < 0.03))

        return policy


class Ship(Rig):
    """A ship holds a course of 0°. Its compass wraps at 360°, and its rudder is two steps late."""

    steps, bounds = 150, ((-30.0,), (30.0,))

    def reset(self, n, rng):
        self.heading, self.turn, self.queue = rng.uniform(-120, 120, n), np.zeros(n), [0, 0]
        return self.heading[:, None] % 360

    def step(self, actions, time, rng):
        self.queue.append(actions[:, 0].clip(-30, 30))
        rewards = -np.abs((self.heading + 180) % 360 - 180) - 0.002 * self.queue[-1] ** 2
        waves = 0.05 * rng.normal(size=len(actions))
        self.turn = self.turn + 0.1 * (0.2 * self.queue.pop(0) - self.turn) + waves
        self.heading = self.heading + self.turn
        return self.heading[:, None] % 360, rewards, False

    def logger(self, rng):
        def policy(seen):
            return np.clip(
                -0.4 * ((seen + 180) % 360 - 180) + rng.normal(0, 3, seen.shape), -30, 30
            )

        return policy


class Magnet(Rig):
    """A ball hangs unstably under a magnet, with a well-tuned PD logger. Losing it ends the run."""

    bounds = (0.0,), (2.5,)

    def reset(self, n, rng):
        self.state = rng.uniform((0.8, -0.3), (1.2, 0.3), (n, 2))
        return self.state

    def step(self, actions, time, rng):
        (gap, speed), current = self.state.T, actions[:, 0].clip(0, 2.5)
        rewards = 1 - 5 * np.abs(gap - 1)
        speed = speed + 0.2 * (1 - (current / gap) ** 2) + 0.02 * rng.normal(size=len(gap))
        self.state = np.column_stack([(gap + 0.02 * speed).clip(0.3, 2), speed.clip(-9, 9)])
        return self.state, rewards, np.abs(self.state[:, 0] - 1) > 0.5

    def logger(self, rng):
        return lambda x: np.clip(x @ (6, 0.8) - 5 + 0.05 * rng.normal(size=len(x)), 0, 2.5)


class Cruise(Rig):
    """A car holds a speed under PI. The slope is measured, and the engine's lagging pull is not."""

    steps, bounds = 250, ((-0.5,), (1.0,))

    def reset(self, n, rng):
        self.speed, self.goal = rng.uniform(15, 30, (2, n))
        self.pull, self.slope = np.full(n, 0.25), 0.02 * rng.normal(size=n)
        return np.column_stack([self.speed, self.goal, self.slope])

    def step(self, actions, time, rng):
        pedal, n = actions[:, 0].clip(-0.5, 1), len(actions)
        rewards = -np.abs(self.speed - self.goal) - 0.2 * pedal**2
        self.speed = self.speed + 0.4 * (3 * self.pull - 0.0013 * self.speed**2 - 9.8 * self.slope)
        self.pull = self.pull + 0.35 * (pedal - self.pull)
        self.slope = 0.98 * self.slope + 0.004 * rng.normal(size=n)
        self.goal = rng.uniform(15, 30, n) if time % 80 == 79 else self.goal
        shown = self.speed + 0.03 * rng.normal(size=n)
        return np.column_stack([shown, self.goal, self.slope]), rewards, False

    def logger(self, rng):
        return proportional_integral(self, lambda x: x[:, 1:2] - x[:, :1], 0.1, 0.005, 0.08, rng)


class Beam(Rig):
    """A ball on a tilting beam, under PD. Only its place is read, and it can roll off."""

    bounds = (-0.2,), (0.2,)

    def reset(self, n, rng):
        self.place, self.goal = rng.uniform(-0.3, 0.3, (2, n))
        self.speed = self.tilt = np.zeros(n)
        return np.column_stack([self.place, self.goal])

    def step(self, actions, time, rng):
        rewards, n = 1 - 10 * (self.place - self.goal) ** 2, len(actions)
        self.tilt = self.tilt + 0.5 * (actions[:, 0].clip(-0.2, 0.2) - self.tilt)
        self.speed = self.speed + 0.35 * np.sin(self.tilt) + 0.002 * rng.normal(size=n)
        self.place = (self.place + 0.05 * self.speed).clip(-1, 1)
        self.goal = rng.uniform(-0.3, 0.3, n) if time % 70 == 69 else self.goal
        return np.column_stack([self.place, self.goal]), rewards, np.abs(self.place) > 0.5

    def logger(self, rng):
        last = None

        def policy(seen):
            nonlocal last
            change, last = seen[:, 0] - (seen[:, 0] if last is None else last), seen[:, 0]
            tilt = 0.4 * (seen[:, 1] - seen[:, 0]) - 6 * change
            return np.clip(tilt + 0.02 * rng.normal(size=len(seen)), -0.2, 0.2)

        return policy


class Mixer(Rig):
    """A hot and a cold valve, three steps late, set a flow and its warmth under two PI loops."""

    bounds = (0.1, 0.1), (1.0, 1.0)

    def reset(self, n, rng):
        self.goals, self.state = rng.uniform((0.8, 30), (1.3, 42), (2, n, 2))
        self.queue = [np.full((n, 2), 0.55)] * 3
        return np.hstack([self.state, self.goals])

    def step(self, actions, time, rng):
        rewards = -np.abs(self.state - self.goals) @ (10, 1)
        self.queue.append(actions.clip(0.1, 1))
        hot, cold = self.queue.pop(0).T
        mixed = np.column_stack([hot + cold, (60 * hot + 12 * cold) / (hot + cold)])
        noise = rng.normal(size=mixed.shape) * (0.003, 0.05)
        self.state = self.state + (0.4, 0.15) * (mixed - self.state) + noise
        if time % 70 == 69:
            self.goals = rng.uniform((0.8, 30), (1.3, 42), self.goals.shape)
        return np.hstack([self.state, self.goals]), rewards, False

    def logger(self, rng):
        def errors(seen):
            return (seen[:, 2:] - seen[:, :2]) @ [[0.5, 0.5], [0.022, -0.022]]

        return proportional_integral(self, errors, 0.3, 0.07, 0.08, rng)


class Crane(Rig):
    """An operator with three buttons brings a swinging load to a mark, and ignores the swing."""

    def draw(self, n, rng):
        return rng.integers(-1, 2, size=(n, 1))

    def reset(self, n, rng):
        self.state = rng.uniform(-1, 1, (n, 4)) * (3, 0, 0.1, 0)
        return self.state

    def step(self, actions, time, rng):
        place, speed, angle, turn = self.state.T
        rewards, push = -np.abs(place + 3 * np.sin(angle)), 0.8 * actions[:, 0] - speed
        turn = turn - 0.15 * ((9.8 * np.sin(angle) + push * np.cos(angle)) / 3 + 0.03 * turn)
        turn, speed = turn + 0.002 * rng.normal(size=len(turn)), speed + 0.15 * push
        self.state = np.column_stack([place + 0.15 * speed, speed, angle + 0.15 * turn, turn])
        return self.state, rewards, False

    def logger(self, rng):
        def policy(seen):
            gap = seen[:, :1] + seen[:, 1:2]
            button = np.where(np.abs(gap) > 0.15, -np.sign(gap), 0).astype(int)
            return np.where(rng.random(gap.shape) < 0.1, self.draw(len(gap), rng), button)

        return policy


TABLE = {
    "CartPoleExpert": ExpertCartPole,
    "Servo": Servo,
    "QuietServo": lambda: Servo(0.05),
    "Heaters": RIGS["Heaters"],
    "CartPole": CartPole,
    "InvertedPendulum": lambda: Simulated("InvertedPendulum-v5", 300),
    "Pendulum": Pendulum,
    "BlindPendulum": RIGS["BlindPendulum"],
    "LatePendulum": lambda: Pendulum(delay=3),
    "WrappedPendulum": lambda: Pendulum(("angle", "speed")),
    "RandomDeadTime": lambda: Lag(is_under_pi=False),
    "DeadTime": Lag,
    "Reacher": lambda: Simulated("Reacher-v5", 50),
    "MountainCar": MountainCar,
}
WALLS = {
    f"{'Slide' if slides else 'Stop'}{cells}": lambda cells=cells, slides=slides: Wall(
        cells, slides
    )
    for cells in (0, 1, 2, 4, 8)
    for slides in (True, False)
}
INFORMED = {
    "Cancels": lambda: Informed(1, 0.05),
    "CancelsNoisily": lambda: Informed(1, 0.3),
    "CancelsHalf": lambda: Informed(0.5, 0.1),
    "CancelsGusts": lambda: Informed(1, 0.3, persistence=0.3),
    "CancelsGustsAtRest": lambda: Informed(1, 0.3, persistence=0.3, has_set_point=False),
    "CancelsAtRest": lambda: Informed(1, 0.2, has_set_point=False),
}
OTHERS = {"Tanks": Tanks, "Room": Room, "Ship": Ship, "Magnet": Magnet}
# These had no part in setting the defaults. Move one to OTHERS once it leads to a change.
UNSEEN = {"Cruise": Cruise, "Beam": Beam, "Mixer": Mixer, "Crane": Crane}
GROUPS = {
    "table": TABLE,
    "others": OTHERS,
    "unseen": UNSEEN,
    "disk": {"Disk": Disk},
    "informed": INFORMED,
    "walls": WALLS,
}
PLANTS = {name: make for group in GROUPS.values() for name, make in group.items()}
