"""Policies from logs, judged by the problem that made the log."""

import json

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from decision_problems import logged, policy_values, random_table, value_iteration

from statecodes import load, load_space, read_space, solve

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
COLUMNS = ["state", "action", "next_state", "reward", "terminated"]


def earns(table, policy, discount=0.99):
    actions = [policy(state) if state in policy.states else 0 for state in table]
    return policy_values(table, actions, discount)[0]


def bandits(rng, means, shares, n_episodes, n_states=1):
    state = rng.integers(n_states, size=n_episodes)
    action = rng.choice(len(means), n_episodes, p=shares)
    reward = rng.normal(np.array(means)[action])
    rows = dict(zip(COLUMNS, (state, action, n_states, reward, True), strict=True))
    return pd.DataFrame(rows | {"episode": np.arange(n_episodes)})


def test_where_no_action_is_better_no_gain_is_claimed():
    rng = np.random.default_rng(0)
    logs = [bandits(rng, [0] * 8, [1 / 8] * 8, 800, 20) for _ in range(20)]
    estimates = [solve(log).estimate for log in logs]
    assert logs[0].groupby(["state", "action"]).reward.mean().groupby("state").max().mean() > 0.5
    assert abs(np.mean([each["value"] for each in estimates])) < 0.08
    assert sum(low <= 0 <= high for low, high in (each["interval"] for each in estimates)) >= 16
    assert sum(each["gain_shown"] for each in estimates) <= 2


def test_the_loggers_favourite_is_left_only_on_evidence():
    rng, shares = np.random.default_rng(0), [0.85, 0.05, 0.05, 0.05]
    assert solve(bandits(rng, [0, 0, 0, 0], shares, 3000, 50)).actions.count(0) >= 45
    log = bandits(rng, [0, 0, 1, 0], shares, 3000, 3)
    policy = solve(log)
    assert policy.actions[:3] == [2, 2, 2]
    assert policy.estimate["gain_shown"]
    assert policy.estimate["logged_return"] == pytest.approx(log.reward.mean())
    assert policy.estimate["logger"] == pytest.approx(log.reward.mean())
    assert (policy.action_counts[:3] == pd.crosstab(log.state, log.action).to_numpy()).all()


def test_a_few_lucky_tries_do_not_beat_many():
    rows = [("a", "usual", "won", 1, True, 140), ("a", "usual", "lost", 0, True, 60)]
    rows.append(("a", "rare", "won", 1, True, 3))
    policy = solve(pd.DataFrame(rows, columns=[*COLUMNS, "count"]))
    assert (policy("a"), policy.value("a")) == ("usual", pytest.approx(0.7, abs=0.01))


def test_intervals_hold_what_policies_earn_in_random_problems():
    held, gains = [], []
    for seed in range(20):
        rng = np.random.default_rng(seed)
        table = random_table(rng, 6, [-2, 0, 1, 3], 0.3)
        log = logged(rng, table, 150)
        policy = solve(log)
        (low, high), earned = policy.estimate["interval"], earns(table, policy)
        held.append(low - 1e-9 <= earned <= high + 1e-9)
        gains.append(earned - policy.estimate["logger"])
    assert sum(held) >= 16
    assert np.mean(gains) > 1


@pytest.mark.parametrize("seed", range(4))
def test_a_deterministic_log_is_exact(seed):
    rng = np.random.default_rng(seed)
    table = {
        s: {a: [(1, int(rng.integers(6)), rng.integers(-3, 3), rng.random() < 0.2)] for a in (0, 1)}
        for s in range(6)
    }
    rows = [(s, a, *table[s][a][0][1:]) for s in table for a in (0, 1) for _ in range(1 + 30 * a)]
    assert solve(pd.DataFrame(rows, columns=COLUMNS)).values == pytest.approx(
        value_iteration(table, 0.99)
    )


def test_a_log_too_thin_to_repeat_itself_is_not_taken_for_deterministic():
    rows = [
        (run, f"{run}-{step}" if step else "start", run, f"{run}-{step + 1}", 0, step == 9)
        for run in range(8)
        for step in range(10)
    ]
    log = pd.DataFrame(rows, columns=["episode", *COLUMNS])
    log["reward"] = 1.0 * (log.terminated & (log.episode < 3))
    estimate = solve(log, discount=1).estimate
    assert estimate["value"] < 0.6
    assert not estimate["gain_shown"]


def corridor(rng, dangerous, length=30, n_tries=400):
    state, fast, _ = np.indices((length, 2, n_tries)).reshape(3, -1)
    thrown = (fast == 1) & (rng.random(len(state)) < dangerous(state))
    following = np.where(thrown, rng.integers(state + 1), state + 1)
    rows = state, fast, following, np.where(thrown, -1000, fast - 2), following == length
    return pd.DataFrame(dict(zip(COLUMNS, rows, strict=True)))


def test_a_rare_disaster_is_counted_even_in_the_states_that_it_spared():
    log = corridor(np.random.default_rng(0), lambda state: 1 / 200)
    assert log[log.reward < -2].state.nunique() < 30
    policy = solve(log)
    assert policy.actions[:30] == [0] * 30
    assert policy.value(0) == pytest.approx(-200 * (1 - 0.99**30))
    assert policy.action_counts.sum() == len(log)


def test_a_disaster_that_keeps_to_some_states_is_not_feared_in_the_others():
    policy = solve(corridor(np.random.default_rng(0), lambda state: (state % 10 == 5) / 20))
    assert policy.actions[:30] == [int(state % 10 != 5) for state in range(30)]


def test_a_favourite_that_would_never_get_out_is_not_kept():
    rows = [("a", "wait", "a", 0, False, 5000), ("a", "go", "won", 1, True, 1)]
    rows.append(("a", "go", "lost", 0, True, 1))
    assert solve(pd.DataFrame(rows, columns=[*COLUMNS, "count"]), discount=1)("a") == "go"


def test_where_a_log_breaks_off_is_no_place_of_rest():
    rows = [(0, 0, 1, -1, False), (1, 0, 2, -1, False), (2, 0, 3, -1, True)] * 2
    rows.append((0, 1, 4, -1, False))
    policy = solve(pd.DataFrame(rows, columns=COLUMNS), discount=1)
    assert (policy(0), policy.value(0)) == (0, -3)


def test_for_goals_a_log_gives_the_safest_and_then_the_cheapest():
    table = {
        0: {
            0: [(0.7, 2, 1, True), (0.3, 3, 1, True)],
            1: [(0.5, 1, 2, False), (0.5, 0, 2, False)],
            2: [(1, 1, 9, False)],
        },
        1: {0: [(0.9, 2, 1, True), (0.1, 3, 1, True)]},
    }
    log = logged(np.random.default_rng(0), table, 2000).rename(columns={"reward": "cost"})
    policy = solve(log, [2])
    assert policy(0) == 1
    safety = policy.estimate["goal_chance"]
    assert (policy.value(0), safety["value"]) == pytest.approx((5, 0.9), rel=0.04)
    assert np.ptp(safety["interval"]) == pytest.approx(3.29 * (0.09 / 1200) ** 0.5, rel=0.3)
    assert np.ptp(policy.estimate["interval"]) == pytest.approx(3.29 * (16 / 800) ** 0.5, rel=0.4)
    assert policy.estimate["gain_shown"]
    assert solve(log, [2], 0.8)(0) == 0


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("discount", [0.9, 1])
def test_a_tiny_log_gives_logged_actions_and_values_within_reason(seed, discount):
    rng = np.random.default_rng(seed)
    table = random_table(rng, 4, [[0, 1], [-1, -5], [-1, 2]][seed % 3], [0, 0.3][seed % 2])
    log = logged(rng, table, 1 + seed // 2, limit=8)
    with np.errstate(all="raise", under="ignore"):
        policy = solve(log, discount=discount)
        homing = solve(log, [log.next_state.iloc[-1]], discount)
    for each in (policy, homing):
        assert all(each.counts[[action is not None for action in each.actions]] > 0)
    assert discount == 1 or np.abs(policy.values).max() <= 50 + 1e-6
    assert ((homing.chances >= 0) & (homing.chances <= 1) & (homing.values >= 0)).all()


def test_a_graph_a_stored_space_and_a_stored_policy_keep_what_the_log_told(tmp_path):
    log = corridor(np.random.default_rng(1), lambda state: 1 / 200)
    log["reward"] += np.random.default_rng(1).normal(size=len(log))
    policy, graph = solve(log), read_space(log)
    assert load_space(log).facts["dropped_moves"]
    load_space(log).save(tmp_path / "space.npz")
    policy.save(tmp_path / "policy.npz")
    renamed = nx.relabel_nodes(graph, {state: f"s{state}" for state in graph})
    json.dumps(nx.node_link_data(graph, edges="edges"))
    for other in (
        *map(solve, (renamed, load(tmp_path / "space.npz"))),
        load(tmp_path / "policy.npz"),
    ):
        assert other.actions == policy.actions
        assert other.values == pytest.approx(policy.values)
        assert other.estimate["interval"] == pytest.approx(policy.estimate["interval"])
    graph.remove_node(0)
    assert solve(graph).value(20) == pytest.approx(policy.value(20), abs=1)


def test_a_long_way_is_found_though_the_logger_mostly_went_the_other_way():
    rows = []
    for state in range(60):
        on, back = state + 1, max(state - 1, 0)
        rows += [(state, "on", on, -1, on == 60, 19), (state, "on", state, -1, False, 1)]
        rows += [(state, "back", back, -1, False, 38), (state, "back", state, -1, False, 2)]
    policy = solve(pd.DataFrame(rows, columns=[*COLUMNS, "count"]))
    assert policy.actions[:60] == ["on"] * 60


def test_a_choice_that_leads_to_a_lucky_state_earns_no_credit_for_it():
    """Every way is worth 0, but some of the states that the first action leads to look better."""
    table = {0: {a: [(0.8, 1 + a, 0, False), (0.2, 1 + (a + 1) % 10, 0, False)] for a in range(10)}}
    table |= {state: {0: [(0.5, 11, 1, True), (0.5, 11, -1, True)]} for state in range(1, 11)}
    logs = (logged(np.random.default_rng(seed), table, 200) for seed in range(40))
    assert abs(np.mean([solve(log).estimate["value"] for log in logs])) < 0.12


def test_the_interval_reaches_what_a_few_successes_taught():
    """Only one of 27 ways opens the lock, so a fold has the successes to choose or to judge by."""
    wrong = {0: [(1, 3, 0, True)], 2: [(1, 3, 0, True)]}
    table = {
        state: wrong | {1: [(0.9, state + 1, 1.0 * (state == 2), state == 2), (0.1, 3, 0, True)]}
        for state in range(3)
    }
    table = {state: dict(sorted(actions.items())) for state, actions in table.items()}
    table[3] = {0: [(1, 3, 0, True)]}
    policies = [solve(logged(np.random.default_rng(seed), table, 60)) for seed in range(40)]
    reached = [p.estimate["interval"][1] >= earns(table, p) - 1e-9 for p in policies if p.estimate]
    assert np.mean(reached) >= 0.85


def test_the_interval_allows_for_the_luck_of_the_starts():
    log = bandits(np.random.default_rng(0), [0], [1], 400, n_states=10)
    log["reward"] = log.state + log.reward / 100
    width = np.ptp(solve(log).estimate["interval"])
    assert width == pytest.approx(3.29 * log.reward.sem(), rel=0.05)
