"""Policies from logs and from models, and the filter for noise, as Markdown tables.

    uv pip install --group benchmarks
    python benchmarks/policies.py [PART ...]

The defaults were chosen on seeds below 1000, and these runs begin at 1000.
"""

import resource
import warnings

import gymnasium
import numpy as np
import pandas as pd
from decision_families import (
    disaster_corridor,
    gamblers_ruin,
    idle_ring,
    lake,
    random_plant,
    random_sparse,
    sepsis,
    slippery_grid,
    taxi_and_bus,
)
from families import classic_rooms, rooms
from markdown import header, row, run_parts, timed
from scipy.sparse.csgraph import dijkstra
from sklearn.metrics import adjusted_rand_score

from statecodes import GeCRP, NoRouteError, Planner, load_space, solve
from statecodes.planning.policies.choices import Choices
from statecodes.planning.policies.iteration import optimise


def seeds(given):
    return range(given.seed, given.seed + 5)


def logs(given):
    """Solve logs of known problems, and compare each claim with what the policy truly earns."""
    names = "Problem", "Episodes", "Logger", "Earns (least gain)", "Claims (largest error)"
    header(*names, "Interval holds", "Half its width", "Gain shown", "CPU s")
    ward, guided, blind = sepsis(), lake("8x8", 0.3), lake("4x4", 1)
    for name, make in (
        ("ICU-Sepsis", lambda _: ward),
        ("FrozenLake8x8, 30% random actions", lambda _: guided),
        ("FrozenLake, all random", lambda _: blind),
        ("Random problems, a logger with habits", random_plant),
        ("Random problems, 5% random actions", lambda seed: random_plant(seed, 0.05)),
    ):
        for n_episodes in (100, 1000, 17_000):
            runs = []
            for seed in seeds(given):
                plant = make(seed)
                space = load_space(pd.DataFrame(plant.log(n_episodes, seed + 5000)))
                policy, seconds = timed(solve, space)
                said = policy.estimate
                claims = said["value"], *said["interval"], said["gain_shown"]
                runs.append((plant.earns(), plant.earns(policy), *claims, seconds))
            logger, earns, claims, low, high, shown, seconds = np.array(runs).T
            row(
                name,
                f"{n_episodes:,}",
                f"{logger.mean():.3f}",
                f"{earns.mean():.3f} ({(earns - logger).min():+.3f})",
                f"{claims.mean():.3f} ({np.abs(claims - earns).max():.3f})",
                f"{np.sum((low <= earns) & (earns <= high))} of 5"
                + f", {np.isinf(high).sum()} without bounds" * bool(np.isinf(high).any()),
                f"{np.median(high - low) / 2:.3f}",
                f"{shown.sum():.0f} of 5",
                f"{seconds.mean():.1f}",
            )


def traps(given):
    """Solve the problems in which a rare disaster or a gamble tempts."""
    header("Seed", "Corridor: states with the best action", "Value (true: -89.5)", "Taxi or bus")
    for seed in seeds(given):
        policy = solve(pd.DataFrame(disaster_corridor(seed)))
        ride = solve(pd.DataFrame(taxi_and_bus(seed)), ["work"])
        best = f"{policy.actions.count('safe')} of 59"
        row(seed, best, f"{policy.value(0):.1f}", f"{ride('home')}, {ride.value('home'):g}")


def undiscounted(given, n=200_000):
    """Time three kinds of problem at discount 1, and check them."""
    header("Problem", "CPU s, most", "Largest relative error")
    solve(random_sparse(2000, 0))  # loads the compiled code
    solve(idle_ring(50, 0), discount=1)

    def bellman(space, policy):
        table = space.outcomes
        later = table.probability * (table.cost + policy.values[table.next_state])
        return np.bincount(table.choice, later).reshape(n, -1).min(axis=1)[1:] / policy.values[1:]

    def closed_form(_, policy):
        return policy.values[1:-1] / (((n - 1) ** 2 - np.arange(1, n - 1) ** 2) / 3)

    for name, make, over_truth in (
        ("Random and sparse, with a goal", lambda seed: random_sparse(n, seed), bellman),
        ("Gambler's ruin, with waiting", lambda _: gamblers_ruin(n), closed_form),
        ("A ring without reward", lambda seed: idle_ring(n, seed), lambda _, found: found.values),
    ):
        runs = []
        for space in map(make, seeds(given)):
            policy, seconds = timed(solve, space, discount=1)
            runs.append((seconds, np.abs(over_truth(space, policy) - 1).max()))
        row(name, *map(format, np.max(runs, axis=0), (".1f", ".0e")))


def noise(given):
    """Log 100,000 random steps, misrecord some states, and cluster and plan with the defaults."""
    header(
        "Map",
        "Misrecorded",
        "Median ARI (lowest)",
        "Routes with an impossible move",
        "Pairs without a route",
        "Starts from which the policy walks the shortest way",
    )
    for name, make in (
        ("Four-rooms", classic_rooms),
        ("16 rooms", lambda seed: rooms(4, 4, (3, 9), seed)),
    ):
        for share in (0, 0.005, 0.02):
            scores, impossible, shortest = [], [], []
            for seed in range(given.seed, given.seed + 5):
                rng, (moves, truth) = np.random.default_rng(seed), make(seed)
                neighbours, walk = moves.tolil().rows, [0]
                actions = rng.integers(4, size=100_000)
                for action in actions.tolist():
                    walk.append([*neighbours[walk[-1]], *[walk[-1]] * 4][action])
                wrong = rng.integers(len(truth), size=len(walk))
                walk = np.where(rng.random(len(walk)) < share, wrong, walk)
                # Every step carries a reward, so the filter may drop none of the outcomes.
                log = {"state": walk[:-1], "action": actions, "next_state": walk[1:], "reward": -1}
                space = load_space(pd.DataFrame(log))
                seen = np.array(space.states)
                labels, scored = GeCRP().fit(space).labels_, truth[seen] >= 0
                scores.append(adjusted_rand_score(truth[seen][scored], labels[scored]))
                shortest.append(walks_shortest(solve(space, [int(rng.choice(seen))]), moves))
                planner = Planner(space, labels)
                for _ in range(200):
                    try:
                        route = planner.two_level(
                            *rng.choice(seen, 2, replace=False).tolist()
                        ).states
                        impossible.append(not moves[route[:-1], route[1:]].all())
                    except NoRouteError:
                        impossible.append(np.nan)
            routes = f"{np.nanmean(impossible):.1%}", f"{np.isnan(impossible).mean():.1%}"
            routes += (f"{np.mean(shortest):.1%}",)
            row(name, f"{share:.1%}", f"{np.median(scores):.2f} ({min(scores):.2f})", *routes)


def walks_shortest(policy, moves):
    """Return the share of starts from which the policy takes a shortest way on the true map."""
    distance, neighbours = dijkstra(moves, indices=policy.goals[0]), moves.tolil().rows
    good = {policy.goals[0]}
    for state in sorted(policy.states, key=distance.__getitem__)[1:]:
        later = [*neighbours[state], *[state] * 4][policy(state) or 0]
        if later in good and distance[later] < distance[state]:
            good.add(state)
    return len(good) / len(policy.states)


def peer_values(space, discount):
    """Return mdpsolver's values, and the CPU seconds of its solving alone."""
    import mdpsolver

    table, n = space.outcomes, len(space)
    shape = range(n + 1), range(len(space.actions))
    rewards = np.zeros((n + 1, len(space.actions)))
    np.add.at(rewards, (table.state, table.action), table.probability * table.reward)
    chances = [[{} if state < n else {n: 1.0} for _ in shape[1]] for state in shape[0]]
    following = np.where(table.terminated, n, table.next_state).tolist()
    for s, a, t, p in zip(
        table.state.tolist(),
        table.action.tolist(),
        following,
        table.probability.tolist(),
        strict=True,
    ):
        chances[s][a][t] = chances[s][a].get(t, 0) + p
    model = mdpsolver.model()
    model.mdp(
        discount=discount,
        rewards=rewards.tolist(),
        tranMatProbs=[[list(each.values()) for each in state] for state in chances],
        tranMatColumns=[[list(each) for each in state] for state in chances],
    )
    seconds = timed(model.solve, tolerance=1e-8, parallel=False)[1]
    return np.array(model.getValueVector()[:n]), seconds


def models(given):
    """Solve a slippery grid and Gymnasium's problems beside mdpsolver, and run the policies."""
    solve(slippery_grid(5, 0))  # loads the compiled code
    space = slippery_grid(317, given.seed)
    policy, seconds = timed(solve, space)
    memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    values, peer = peer_values(space, 0.99)
    header("States", "`solve`, CPU s", "Peak GB", "mdpsolver, CPU s", "Largest difference")
    gap = np.abs(values - policy.values).max()
    row(f"{len(space):,}", f"{seconds:.1f}", f"{memory:.2f}", f"{peer:.1f}", f"{gap:.0e}")

    labels, clustering = timed(lambda: GeCRP().fit(space).labels_)
    table = space.outcomes
    choices = Choices.of(table, len(space), table.reward, 0.99 * ~table.terminated)
    first, order = Choices.of(table, len(space), table.reward, ~table.terminated).approach(
        choices.reward > 0
    )
    order = np.append(order, np.setdiff1d(np.arange(len(space)), order))
    first = np.where(first < 0, choices.first[:-1], first)
    nearest = np.full(labels.max() + 1, len(space))
    np.minimum.at(nearest, labels[order], np.arange(len(order)))
    by_cluster = order[np.argsort(nearest[labels[order]], kind="stable")]
    header("Order of the sweeps", "Solving, CPU s", "Clustering, CPU s")
    for name, states, extra in (
        ("from the goal", order, 0),
        ("cluster by cluster", by_cluster, clustering),
    ):
        spent = timed(optimise, choices, first.copy(), states, np.full(len(space), -0.1))[1]
        row(name, f"{spent:.1f}", f"{extra:.1f}")

    header("Environment", "Largest difference", "Value", "Mean discounted return, 2,000 episodes")
    for name, settings in (
        ("FrozenLake8x8", {}),
        ("CliffWalking", {"is_slippery": True}),
        ("Taxi", {}),
    ):
        version = max(key for key in gymnasium.registry if key.startswith(f"{name}-v"))
        env = gymnasium.make(version, **settings).unwrapped
        policy, returns = solve(env), []
        for episode in range(2000):
            state, total, weight, done = env.reset(seed=given.seed + episode)[0], 0.0, 1.0, False
            while not done and weight > 1e-6:
                state, reward, done, *_ = env.step(policy.actions[state])
                total, weight = total + weight * reward, weight * 0.99
            returns.append(total)
        gap = np.abs(peer_values(load_space(env), 0.99)[0] - policy.values).max()
        mean = f"{np.mean(returns):.3f} ± {np.std(returns) / 2000**0.5:.3f}"
        row(version, f"{gap:.0e}", f"{env.initial_state_distrib @ policy.values:.3f}", mean)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    run_parts(__doc__, logs, traps, undiscounted, noise, models)
