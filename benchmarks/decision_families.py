"""Decision problems whose truth is known, and logs of them."""

from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import gymnasium
import numpy as np

from statecodes.spaces.building import build_space


def _space(n, state, action, following, **rows):
    share = 1 / np.bincount(state * 9 + action)[state * 9 + action]
    actions = range(action.max() + 1)
    rows.setdefault("probability", share)
    return build_space(range(n), state, following, action=action, actions=actions, **rows)


def slippery_grid(side, seed, holes=0.05):
    """Each action goes astray to either side a third of the time. The last cell is the goal."""
    n, rng = side * side, np.random.default_rng(seed)
    ends = rng.random(n) < holes
    ends[0], ends[-1] = False, True
    state, action, slip = np.indices((n, 4, 3)).reshape(3, -1)
    steps = np.array([(0, -1), (1, 0), (0, 1), (-1, 0)])[(action + slip - 1) % 4]
    following = (np.column_stack(np.divmod(state, side)) + steps).clip(0, side - 1) @ (side, 1)
    following = np.where(ends[state], state, following)
    reward = (following == n - 1) * 1.0 * ~ends[state] - 0.001 * ~ends[state]
    return _space(n, state, action, following, reward=reward, terminated=ends[following])


def random_sparse(n, seed, n_actions=3, n_outcomes=3):
    """Each action leads to a few random states at a random cost. State 0 is the goal."""
    rng = np.random.default_rng(seed)
    state, action, _ = np.indices((n, n_actions, n_outcomes)).reshape(3, -1)
    chance = rng.dirichlet(np.ones(n_outcomes), n * n_actions).ravel()
    following, cost = rng.integers(n, size=len(state)), rng.uniform(1, 2, len(state))
    return _space(n, state, action, following, probability=chance, cost=cost, goals=(0,))


def gamblers_ruin(n):
    """Bet 1 on a fair coin, or wait. State 0 is ruin, and the last state is the goal."""
    state, kind = np.indices((n - 2, 3)).reshape(2, -1)
    following = state + 1 + np.array([-1, 1, 0])[kind]
    return _space(n, state + 1, kind // 2, following, terminated=following == 0, goals=(n - 1,))


def idle_ring(n, seed):
    """Go round for nothing. One state has a way out, which pays 1."""
    ring = np.random.default_rng(seed).permutation(n)
    state, following = np.append(ring, 0), np.append(np.roll(ring, -1), 0)
    out = np.arange(n + 1) == n
    return _space(n, state, 1 * out, following, reward=1.0 * out, terminated=out)


class Plant(NamedTuple):
    """Dense arrays [state, action, next state], with the policy that is logged."""

    chances: np.ndarray
    rewards: np.ndarray
    ends: np.ndarray  # for each state
    starts: np.ndarray
    logger: np.ndarray
    noise: float = 0.0  # of the rewards
    limit: int = 200

    def values(self, shares, discount=0.99):
        chain = np.einsum("sa,sat->st", shares, self.chances) * ~self.ends
        reward = np.einsum("sa,sat,sat->s", shares, self.chances, self.rewards)
        return np.linalg.solve(np.eye(len(chain)) - discount * chain, reward)

    def earns(self, policy=None):
        """Return the true value of the starts. Where a policy has no action, the logger acts."""
        shares = self.logger.copy()
        for state, action in zip(policy.states, policy.actions, strict=True) if policy else ():
            if action is not None:
                shares[state] = np.arange(shares.shape[1]) == action
        return self.starts @ self.values(shares)

    def best(self):
        shares, reward = self.logger, np.einsum("sat,sat->sa", self.chances, self.rewards)
        for _ in range(12):
            later = self.chances @ (0.99 * self.values(shares) * ~self.ends)
            shares = np.eye(shares.shape[1])[(reward + later).argmax(axis=1)]
        return shares

    def log(self, n_episodes, seed):
        """Return the columns of a log."""
        rng, steps = np.random.default_rng(seed), []

        def draw(chances):
            return (chances.cumsum(axis=1) < rng.random((len(chances), 1)) * (1 - 1e-9)).sum(axis=1)

        episode = np.arange(n_episodes)
        state = rng.choice(len(self.starts), n_episodes, p=self.starts)
        while len(episode) and len(steps) < self.limit:
            action = draw(self.logger[state])
            later = draw(self.chances[state, action])
            reward = self.rewards[state, action, later] + self.noise * rng.normal(size=len(state))
            steps.append((episode, state, action, later, reward, self.ends[later]))
            episode, state = episode[~self.ends[later]], later[~self.ends[later]]
        columns = [np.concatenate(column) for column in zip(*steps, strict=True)]
        order = np.argsort(columns[0], kind="stable")
        names = "episode", "state", "action", "next_state", "reward", "terminated"
        return {name: column[order] for name, column in zip(names, columns, strict=True)}

    def logged_by(self, shares, exploring):
        return self._replace(logger=(1 - exploring) * shares + exploring / shares.shape[1])


def sepsis():
    """ICU-Sepsis (Choudhary et al. 2024), logged by its clinicians' policy."""
    folder = Path(find_spec("icu_sepsis").origin).parent
    with np.load(folder / "envs/assets/dynamics.npz") as model:
        ends, logger = np.arange(716) >= 713, model["expert_policy"]
        logger[ends] = 1 / 25
        return Plant(model["tx_mat"], model["r_mat"], ends, model["d_0"], logger)


def lake(name, exploring):
    """Gymnasium's slippery lake, logged by the best policy with some random actions."""
    env = gymnasium.make("FrozenLake-v1", map_name=name).unwrapped
    n, ends = len(env.P), np.isin(env.desc.ravel(), [b"H", b"G"])
    chances, rewards = np.zeros((2, n, 4, n))
    for state, action in np.ndindex(n, 4):
        for chance, later, reward, _ in env.P[state][action]:
            chances[state, action, later] += chance
            rewards[state, action, later] = reward
    plant = Plant(chances, rewards, ends, env.initial_state_distrib, np.full((n, 4), 0.25))
    return plant.logged_by(plant.best(), exploring)


def random_plant(seed, exploring=None, n=50, n_actions=4):
    """Few outcomes and noisy rewards. The logger is near the best, or has habits of its own."""
    rng = np.random.default_rng(seed)
    chances = np.zeros((n + 1, n_actions, n + 1))
    for state, action in np.ndindex(n + 1, n_actions):
        chances[state, action, rng.choice(n, 4, replace=False)] = 0.9 * rng.dirichlet(np.ones(4))
    chances[:, :, n] = 0.1
    rewards = 0.3 * rng.normal(size=(n + 1, n_actions, 1)) + np.zeros(n + 1)
    habits, place = rng.dirichlet(np.ones(n_actions), n + 1), np.arange(n + 1)
    plant = Plant(chances, rewards, place == n, 1.0 * (place == 0), habits, noise=1.0)
    return plant if exploring is None else plant.logged_by(plant.best(), exploring)


def disaster_corridor(seed, length=60, n_tries=1000):
    """Return a log. "safe" pays -2, and "fast" -1 but once in 200 times -1,000 and a throw back."""
    rng = np.random.default_rng(seed)
    state, fast, _ = np.indices((length - 1, 2, n_tries)).reshape(3, -1)
    thrown = (fast == 1) & (rng.random(len(state)) < 1 / 200)
    following = np.where(thrown, rng.integers(state + 1), state + 1)
    return {
        "state": state,
        "action": np.array(["safe", "fast"])[fast],
        "next_state": following,
        "reward": np.where(thrown, -1000, fast - 2),
        "terminated": following == length - 1,
    }


def taxi_and_bus(seed, length=3000):
    """Return a table. A taxi costs 100 and a bus 1 or 1,001, beside a corridor of cheap steps."""
    rows = [
        ("home", "taxi", "work", 1, 100),
        ("home", "bus", "work", 0.5, 1),
        ("home", "bus", "jam", 0.5, 1),
        ("jam", "wait", "work", 1, 1000),
        *((f"c{i}", "walk", f"c{i - 1}" if i else "work", 1, 0.1) for i in range(length)),
    ]
    rows = [rows[i] for i in np.random.default_rng(seed).permutation(len(rows))]
    names = "state", "action", "next_state", "probability", "cost"
    return dict(zip(names, zip(*rows, strict=True), strict=True))
