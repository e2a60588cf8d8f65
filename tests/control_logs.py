"""Small systems whose truth is known, and random logs of them."""

import warnings

import numpy as np
import pandas as pd

PUSHES = {"left": -1.0, "coast": 0.0, "right": 1.0}


def cart_step(state, push):
    """A cart with friction between walls at ±2. Rows are (position, speed)."""
    speed = 0.9 * state[:, 1] + 0.03 * push
    return np.column_stack([np.clip(state[:, 0] + speed, -2, 2), speed])


def cart_log(n_episodes=100, length=30, n_noise=2, seed=0, choose=None):
    """Return the arguments of `fit`. The reward is highest at position 1.

    Columns 0 and 1 are the cart's. Of the others, every second one drifts and the rest are white.
    """
    rng = np.random.default_rng(seed)
    kept = np.resize([0.99, 0], n_noise)
    seen = rng.normal(size=(n_episodes, 2 + n_noise))
    seen[:, :2] = rng.uniform((-2, -0.25), (2, 0.25), (n_episodes, 2))
    push, steps = rng.choice([-1.0, 0, 1], n_episodes), []
    for _ in range(length):
        push = np.where(rng.random(n_episodes) < 0.3, rng.choice([-1, 0, 1], n_episodes), push)
        push = choose(seen, rng) if choose else push
        noise = kept * seen[:, 2:] + np.sqrt(1 - kept**2) * rng.normal(size=(n_episodes, n_noise))
        after = np.hstack([cart_step(seen, push), noise])
        steps.append((seen, push, -((seen[:, 0] - 1) ** 2), after, np.arange(n_episodes)))
        seen = after
    names = ("observations", "actions", "rewards", "next_observations", "episodes")
    columns = (np.stack(column, axis=1) for column in zip(*steps, strict=True))
    return {
        name: column.reshape(-1, *column.shape[2:])
        for name, column in zip(names, columns, strict=True)
    }


def drive(policy, n_noise=2, n_steps=80):
    """Return the last positions and the discounted returns of carts that start at rest."""
    rng = np.random.default_rng(5)
    state, returns = np.column_stack([np.linspace(-1.8, 1.8, 10), np.zeros(10)]), 0
    for step in range(n_steps):
        returns -= 0.99**step * (state[:, 0] - 1) ** 2
        with warnings.catch_warnings(action="ignore"):  # at top speed it is outside the log
            state = cart_step(state, policy(np.hstack([state, rng.normal(size=(10, n_noise))])))
    return state[:, 0], returns


def cart_table(**options):
    """Return a log as a user's table, with labelled actions and no next values."""
    log = cart_log(**options)
    table = pd.DataFrame(log["observations"], columns=["x", "v", "drift", "hiss"]).round(5)
    table.insert(0, "run", log["episodes"])
    table["push"] = np.array(list(PUSHES))[log["actions"].astype(int) + 1]
    table["gain"] = log["rewards"].round(5)
    return table


def in_wall(place):
    """Two unit rooms lie side by side. The wall is about a step wide, with a door at the top."""
    return (np.abs(place[:, 0] - 1) < 0.035) & (place[:, 1] < 0.85)


def rooms_step(place, move):
    after = np.clip(place + move, 0, (2, 1))
    return np.where(in_wall(after)[:, None], place, after)


def at_rooms_goal(place):
    return (place[:, 0] > 1.2) & (place[:, 0] < 1.5) & (place[:, 1] < 0.2)


def rooms_log(n_steps=12_000):
    """Single steps from anywhere, with continuous moves and a goal flag."""
    rng = np.random.default_rng(0)
    place = rng.uniform(0, (2, 1), (n_steps, 2))
    place = place[~in_wall(place)]
    move = rng.uniform(-0.06, 0.06, place.shape)
    after = rooms_step(place, move)
    return {
        "observations": place,
        "actions": move,
        "next_observations": after,
        "terminated": at_rooms_goal(after),
    }


def oven_step(heat, shown, power):
    """The sensor lags behind the element, whose heat is not logged."""
    return heat + 0.15 * (20 + 2 * power - heat), shown + 0.25 * (heat - shown)


def run_oven(policy, n_steps, seed=0):
    """Return one run as a table. The power, from 0 to 100, arrives three steps late."""
    rng, heat, shown, queue, rows = np.random.default_rng(seed), 120, 120, [50.0] * 3, []
    for step in range(n_steps):
        if step % 40 == 0:
            wanted = rng.uniform(80, 160)
        queue.append(float(np.ravel(policy([shown, wanted]))[0]))
        rows.append((step, shown, wanted, queue[-1]))
        heat, shown = oven_step(heat, shown, queue.pop(0))
        heat += 0.1 * rng.normal()
    return pd.DataFrame(rows, columns=["time", "shown", "wanted", "power"])


def oven_logger(noise=3.0):
    rng, integral = np.random.default_rng(1), [50.0]

    def policy(seen):
        integral[0] += 0.025 * (seen[1] - seen[0])
        return np.clip(0.25 * (seen[1] - seen[0]) + integral[0] + noise * rng.normal(), 0, 100)

    return policy


def oven_error(policy):
    run = run_oven(policy, 400, seed=9)
    return (run["shown"] - run["wanted"]).abs().mean()


def readings_of(**log):
    """Return the checked log of these arguments of `fit`."""
    from statecodes.control.log import array_steps, check_log

    return check_log(array_steps(**log))


def framed(log, n_steps=500):
    """Return the frame of a controller of the first few steps, and all steps as its readings."""
    from statecodes import Controller

    few = {name: each[:n_steps] for name, each in log.items()}
    with warnings.catch_warnings(action="ignore"):
        frame = Controller(reduce=False).fit(**few)._parts.frame
    return frame, readings_of(**log).log.projected(frame.history.W, frame.history.origin)
