"""Random decision problems, and slow, obvious solvers to check against."""

from itertools import product

import numpy as np
import pandas as pd

from statecodes.spaces.building import build_space


def random_table(rng, n_states, rewards, ending=0.15, most_actions=3):
    """Return P[state][action] = [(probability, next state, reward, terminated)]."""

    def outcomes():
        chances = rng.dirichlet(np.ones(rng.integers(1, 4)) * 3)
        return [
            (p, int(rng.integers(n_states)), float(rng.choice(rewards)), rng.random() < ending)
            for p in chances
        ]

    return {
        state: {action: outcomes() for action in range(rng.integers(1, most_actions + 1))}
        for state in range(n_states)
    }


def table_space(table, third="reward", **details):
    rows = [(s, a, *outcome) for s in table for a in table[s] for outcome in table[s][a]]
    state, action, probability, following, number, terminated = zip(*rows, strict=True)
    return build_space(
        list(table),
        state,
        following,
        probability=probability,
        action=action,
        actions=range(max(action) + 1),
        terminated=terminated,
        **{third: number},
        **details,
    )


def chain(table, actions):
    """Return the matrix of going on, and the expected rewards, under an action for each state."""
    matrix, reward = np.zeros((len(table), len(table))), np.zeros(len(table))
    for state, action in enumerate(actions):
        for p, following, r, terminated in table[state].get(action, ()):
            reward[state] += p * r
            matrix[state, following] += p * (not terminated)
    return matrix, reward


def policy_values(table, actions, discount):
    matrix, reward = chain(table, actions)
    return np.linalg.solve(np.eye(len(table)) - discount * matrix, reward)


def every_policy(table):
    return product(*(table[state] for state in table))


def value_iteration(table, discount):
    n_actions = max(map(len, table.values()))
    chains = [chain(table, [action] * len(table)) for action in range(n_actions)]
    matrices, rewards = map(np.array, zip(*chains, strict=True))
    values, before = np.zeros(len(table)), np.inf
    while np.abs(values - before).max() > 1e-12:
        values, before = (rewards + discount * matrices @ values).max(axis=0), values
    return values


def logged(rng, table, n_episodes, limit=100):
    """Return a log of random actions from state 0."""
    rows = []
    for episode in range(n_episodes):
        state = 0
        for _ in range(limit):
            action = int(rng.integers(len(table[state])))
            chances = np.cumsum([outcome[0] for outcome in table[state][action]])
            _, *outcome = table[state][action][np.searchsorted(chances[:-1], rng.random())]
            rows.append((episode, state, action, *outcome))
            state = outcome[0]
            if outcome[2]:
                break
    names = "episode", "state", "action", "next_state", "reward", "terminated"
    return pd.DataFrame(rows, columns=names)
