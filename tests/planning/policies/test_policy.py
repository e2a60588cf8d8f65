import networkx as nx
import numpy as np
import pytest
from decision_problems import (
    chain,
    every_policy,
    policy_values,
    random_table,
    table_space,
    value_iteration,
)
from hypothesis import given, settings
from hypothesis import strategies as st

from statecodes import InputError, solve
from statecodes.spaces.building import build_space
from statecodes.spaces.space import as_space

pytestmark = pytest.mark.filterwarnings("ignore:.*(of the .* states|Every reward)")
generators = st.integers(0, 2**32).map(np.random.default_rng)


@settings(max_examples=80)
@given(generators, st.sampled_from([0.3, 0.9, 0.99, 0.99999]), st.sampled_from([0, 0.2]))
def test_values_are_the_best_of_all_policies(rng, discount, ending):
    rewards = [[-3, -1, 0, 2], [0, 0, 1], [-1, -100]][rng.integers(3)]
    table = random_table(rng, rng.integers(1, 6), rewards, ending)
    best = np.max([policy_values(table, each, discount) for each in every_policy(table)], axis=0)
    policy = solve(table_space(table), discount=discount)
    close = pytest.approx(best, rel=1e-9, abs=1e-8)
    assert policy.values == close
    assert policy_values(table, policy.actions, discount) == close
    assert np.nanmax(policy.action_values, axis=1) == close


@settings(max_examples=150)
@given(generators, st.sampled_from([[0, 0, 0, 1], [0, 0, -1], [-2.1, -1.3, 0, 0.7]]))
def test_undiscounted_values_are_the_limit_of_discounted_ones(rng, rewards):
    table = random_table(rng, rng.integers(1, 6), rewards, rng.choice([0.1, 0.4]), 2)
    near, nearer = (
        np.max([policy_values(table, each, discount) for each in every_policy(table)], axis=0)
        for discount in (1 - 1e-8, 1 - 1e-9)
    )
    limit = np.where(np.abs(nearer - near) > 10, np.copysign(np.inf, nearer - near), nearer)
    policy = solve(table_space(table), discount=1)
    known, finite = ~np.isnan(policy.values), np.isfinite(policy.values)
    assert policy.values[known] == pytest.approx(limit[known], rel=1e-4, abs=1e-4)
    assert policy_values(table, policy.actions, 1 - 1e-9)[finite] == pytest.approx(
        limit[finite], rel=1e-4, abs=1e-4
    )
    assert finite.all() or "Use a discount below 1" in policy.cautions[-1]


def for_goal(table, reward):
    """Return the table in which state 0 is the goal, with `reward(arrives, cost)`."""
    return {
        state: {
            action: [(p, t, reward(t == 0, c), end or t == 0) for p, t, c, end in rows if state]
            for action, rows in actions.items()
        }
        for state, actions in table.items()
    }


def chances_and_costs(table, actions):
    """Return the chance of reaching state 0, and the mean cost of the episodes that do."""
    arriving = for_goal(table, lambda hit, _: hit)
    chance = policy_values(arriving, actions, 1 - 1e-13)
    paid = np.zeros(len(table))
    for state, action in enumerate(actions):
        for p, following, cost, ends in table[state].get(action, ()) if state else ():
            paid[state] += p * cost * (1 if following == 0 else chance[following] * (not ends))
    total = np.linalg.solve(np.eye(len(table)) - (1 - 1e-13) * chain(arriving, actions)[0], paid)
    return chance[1:], np.where(chance > 1e-9, total / chance.clip(1e-9), np.inf)[1:]


@settings(max_examples=100)
@given(generators)
def test_by_default_a_goal_is_made_likely_first_and_cheap_second(rng):
    table = random_table(rng, rng.integers(2, 6), [0, 1, 2, 7], rng.choice([0, 0.1]))
    chances, costs = np.array(
        [chances_and_costs(table, each) for each in every_policy(table)]
    ).transpose(1, 0, 2)
    safest = (chances > chances.max(axis=0) - 1e-8).all(axis=1)
    best = pytest.approx(np.array([chances.max(axis=0), costs[safest].min(axis=0)]), abs=1e-6)
    policy = solve(table_space(table, "cost"), [0])
    assert np.array([policy.chances[1:], policy.values[1:]]) == best
    assert np.array(chances_and_costs(table, policy.actions)) == best
    assert (policy(0), policy.value(0), policy.discount) == (None, 0, 1)


@given(generators)
def test_a_discount_settles_the_risk_and_values_stay_costs(rng):
    table = random_table(rng, rng.integers(2, 6), [1])
    arriving = for_goal(table, lambda hit, _: hit)
    hasty = max(every_policy(table), key=lambda each: policy_values(arriving, each, 0.6).sum())
    chance, cost = chances_and_costs(table, hasty)
    policy = solve(table_space(table, "cost"), [0], 0.6)
    assert policy.chances[1:] == pytest.approx(chance, abs=1e-6)
    assert policy.values[1:] == pytest.approx(chances_and_costs(table, policy.actions)[1])
    assert (policy.values[1:] <= cost + 1e-6).all()


@pytest.mark.parametrize("discount", [None, 0.99])
@pytest.mark.parametrize("elsewhere", [0, 300])
def test_a_sure_fare_beats_a_gamble_whatever_else_the_file_holds(discount, elsewhere):
    table = {
        0: {},
        1: {0: [(1, 0, 100, False)], 1: [(0.5, 0, 1, False), (0.5, 2, 1, False)]},
        2: {0: [(1, 0, 1000, False)]},
    } | {state: {0: [(1, state - 1, 0.1, False)]} for state in range(3, 3 + elsewhere)}
    policy = solve(table_space(table, "cost"), [0], discount)
    assert (policy(1), policy.value(1), policy.chances[1]) == (0, 100, 1)
    assert policy.action_values[1] == pytest.approx([100, 501])


def test_gamblers_ruin_has_its_closed_form_though_one_may_wait_or_pace():
    n = 2000
    table = {0: {}, n: {}}
    for i in range(1, n):
        bet = [(0.5, i - 1, 1, i == 1), (0.5, i + 1, 1, False)]
        table[i] = {0: [(1, i, 1, False)], 1: [(1, n + i, 1, False)], 2: bet}
        table[n + i] = {0: [(1, i, 1, False)]}
    policy, i = solve(table_space(dict(sorted(table.items())), "cost"), [n]), np.arange(1, n)
    assert policy.chances[i] == pytest.approx(i / n)
    assert policy.values[i] == pytest.approx((n**2 - i**2) / 3)


def test_a_far_prize_is_played_for_though_one_may_wait(monkeypatch):
    monkeypatch.setattr("statecodes.planning.policies.iteration._MOST_ROUNDS", 3)
    n, table = 8000, {0: {}}
    for i in range(1, n):
        bet = [(0.5, i - 1, 0, i == 1), (0.5, i + 1, i + 1 == n, i + 1 == n)]
        table[i] = {0: [(1, i, 0, False)], 1: bet}
    values = solve(table_space(table | {n: {}}), discount=1).values
    assert values[:n] == pytest.approx(np.arange(n) / n)


def test_the_best_way_out_of_a_long_idle_ring_is_found_from_everywhere():
    rng, n = np.random.default_rng(0), 60_000
    ring, pay = rng.permutation(n), rng.random(n)
    state, out = np.tile(ring, 2), np.repeat([0, 1], n)
    details = {
        "action": out,
        "actions": ["on", "out"],
        "terminated": out,
        "probability": 0 * out + 1,
    }
    space = build_space(range(n), state, np.roll(state, 1), reward=out * pay[state], **details)
    policy = solve(space, discount=1)
    assert np.allclose(policy.values, pay.max(), rtol=1e-11)
    assert policy.actions.count("out") == 1


def test_a_random_graph_is_solved_without_elimination(monkeypatch):
    monkeypatch.setattr("scipy.sparse.linalg.splu", None)
    rng, n = np.random.default_rng(0), 4000
    state, action, _ = np.indices((n, 2, 3)).reshape(3, -1)
    following = np.where(state == 1, 0, rng.integers(n, size=6 * n))
    details = {"probability": np.full(6 * n, 1 / 3), "action": action, "actions": "ab"}
    values = solve(build_space(range(n), state, following, **details), [0]).values
    backed_up = 1 + values[following].reshape(n, 2, 3).mean(axis=2).min(axis=1)
    assert values[1:] == pytest.approx(backed_up[1:], rel=1e-10)


@given(generators, st.sampled_from([0.5, 0.99, 1]), st.sampled_from([1e-6, 1, 1e6]))
def test_certain_moves_give_the_cheapest_route_at_any_discount_and_in_any_unit(rng, discount, unit):
    graph = nx.gnm_random_graph(20, 50, int(rng.integers(99)), directed=True)
    nx.set_edge_attributes(graph, {e: unit * rng.choice([0, 1, 9]) for e in graph.edges}, "cost")
    least = nx.single_source_dijkstra_path_length(graph.reverse(), 0, weight="cost")
    policy = solve(as_space(graph), [0], discount)
    assert policy.costs == pytest.approx([least.get(s, np.nan) for s in graph], nan_ok=True)
    assert [s for s in graph if policy(s) is not None] == sorted(least)[1:]


def test_a_goal_too_far_for_the_discount_is_still_walked_to():
    policy = solve(as_space(nx.path_graph(3000)), [0], 0.5)
    assert policy.actions[1:] == list(range(2999))


@pytest.mark.parametrize("mixing", [True, False])
def test_a_large_problem_with_a_long_horizon_meets_bellmans_equation(mixing):
    rng, n = np.random.default_rng(0), 1500
    state, action = np.repeat(np.arange(n), 6), np.tile([0, 0, 0, 1, 1, 1], n)
    following = rng.integers(n, size=6 * n) if mixing else (state + rng.integers(-3, 4, 6 * n)) % n
    reward = rng.normal(size=6 * n)
    details = {"probability": np.full(6 * n, 1 / 3), "action": action, "actions": "ab"}
    space = build_space(range(n), state, following, reward=reward, **details)
    values = solve(space, discount=0.9999).values
    backed_up = (reward + 0.9999 * values[following]).reshape(n, 2, 3).mean(axis=2).max(axis=1)
    assert np.abs(backed_up - values).max() / (1 - 0.9999) < 1e-5


@pytest.mark.parametrize(
    ("name", "settings"),
    [("FrozenLake-v1", {"map_name": "8x8"}), ("CliffWalking-v1", {"is_slippery": True})],
)
def test_the_real_environment_returns_what_the_values_promise(name, settings):
    env = pytest.importorskip("gymnasium").make(name, **settings).unwrapped
    policy = solve(table_space(env.P))
    assert policy.values == pytest.approx(value_iteration(env.P, 0.99), abs=1e-8)
    returns = np.zeros(200)
    for episode in range(len(returns)):
        (state, _), factor, done = env.reset(seed=episode), 1, False
        promised = policy.value(state)
        while not done:
            state, reward, done, *_ = env.step(policy(state))
            returns[episode] += factor * reward
            factor *= 0.99
    assert abs(returns.mean() - promised) < 4 * returns.std() / np.sqrt(len(returns))


def test_the_chance_of_a_goal_is_that_of_the_policys_chain():
    table = pytest.importorskip("gymnasium").make("FrozenLake-v1", map_name="8x8").unwrapped.P
    policy = solve(table_space(table, goals=(63,)))
    matrix, reward = chain(table, policy.actions)
    assert policy.chances[:63] == pytest.approx(np.linalg.solve(np.eye(64) - matrix, reward)[:63])


@pytest.mark.parametrize(
    ("table", "goals", "message"),
    [
        ({0: {0: [(1, 0, 1, False)]}}, None, r"unbounded at 1 of the 1 states \('0'\)"),
        ({0: {0: [(1, 0, -1, False)]}}, None, "unbounded below"),
        ({0: {0: [(1, 1, -1, False)]}, 1: {}}, None, "No action is known at 1 of the 2"),
        ({0: {0: [(1, 0, 1, False)]}, 1: {}}, [1], "No goal can be reached from 1 of the 2"),
        ({0: {0: [(0.5, 1, 1, True), (0.5, 0, 1, True)]}, 1: {}}, [1], "No policy is sure"),
    ],
)
def test_what_has_no_answer_is_said(table, goals, message):
    with pytest.warns(UserWarning, match=message):
        solve(table_space(table), goals, 1)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "no rewards and marks no goal"),
        ({"goals": "b"}, "a list of states"),
        ({"goals": []}, "goals is empty"),
        ({"goals": ["c"]}, "has no state 'c'"),
        *(({"goals": ["b"], "discount": d}, "above 0 and at most 1") for d in (0, 1.1, np.nan)),
    ],
)
def test_bad_arguments_are_named(arguments, message):
    with pytest.raises(InputError, match=message):
        solve(nx.path_graph("ab"), **arguments)
