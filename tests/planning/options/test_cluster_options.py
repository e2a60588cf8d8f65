import gymnasium
import networkx as nx
import numpy as np
import pytest
from decision_problems import policy_values, random_table, value_iteration
from gymnasium.utils.env_checker import check_env
from hypothesis import given
from hypothesis import strategies as st
from tutorials import run_tutorial

from statecodes import InputError, OptionSet, OptionWrapper, find_options


@given(st.integers(2, 9), st.integers(0, 9999))
def test_each_option_is_optimal_for_its_own_small_problem(size, seed):
    rng = np.random.default_rng(seed)
    table, labels = random_table(rng, size, [0]), rng.integers(3, size=size).tolist()
    options = find_options(table, labels, discount=0.9)
    exits = {
        (labels[state], labels[following])
        for state in table
        for outcomes in table[state].values()
        for _, following, _, ends in outcomes
        if not ends and labels[following] != labels[state]
    }
    assert sorted((o.source, o.target) for o in options[: len(exits)]) == sorted(exits)
    assert all(o.source == o.target and len(o.ending) == 1 for o in options[len(exits) :])
    for option in options:
        aims = {state for state in table if labels[state] == option.target}
        aims = option.ending if option.source == option.target else aims
        own = {
            state: {
                action: [
                    (
                        p,
                        t,
                        float(t in aims and not ends),
                        ends or t in aims or labels[t] != option.source,
                    )
                    for p, t, _, ends in outcomes
                ]
                for action, outcomes in table[state].items()
            }
            for state in table
        }
        inside = np.equal(labels, option.source) & ~np.isin(range(size), list(aims))
        best = value_iteration(own, 0.9)
        reached = policy_values(own, [option.policy.get(state, 0) for state in own], 0.9)
        assert reached[inside] == pytest.approx(best[inside], abs=1e-8)
        assert option.initiation == set(np.flatnonzero(inside & (best > 0)))
        assert all(labels[state] == option.target and option.ends(state) for state in option.ending)


def test_the_targets_inside_a_room_lie_far_from_its_door_and_from_each_other():
    graph = nx.grid_2d_graph(5, 5)
    graph.add_edge((0, 0), "hall")
    options = find_options(graph, [0] * 25 + [1], n_inside=3)
    assert [set(option.ending) for option in options[2:]] == [{(4, 4)}, {(0, 4)}, {(2, 2)}]
    assert len(find_options(graph, [0] * 25 + [1], n_inside=0)) == 2


def test_no_option_makes_for_a_hole():
    lake = gymnasium.make("FrozenLake-v1")
    ends = set().union(*(option.ending for option in find_options(lake, [0] * 16, n_inside=16)))
    assert ends == set(np.flatnonzero(np.isin(lake.unwrapped.desc.ravel(), [b"S", b"F"])))


def test_options_survive_json(tmp_path):
    options = find_options(nx.grid_2d_graph(2, 4), [*"aabb"] * 2)
    options.save(tmp_path / "options.json")
    assert list(OptionSet.load(tmp_path / "options.json")) == list(options)
    (tmp_path / "options.json").write_text('{"format_version": 1, "options": [{}]}')
    with pytest.raises(InputError, match="damaged"):
        OptionSet.load(tmp_path / "options.json")


def test_the_wrapper_runs_an_option_to_its_end():
    cliff = gymnasium.make(
        max(key for key in gymnasium.registry if key.startswith("CliffWalking-"))
    )
    options = find_options(cliff, [state % 12 // 6 for state in range(48)])
    env = OptionWrapper(cliff, options, discount=0.5)
    _, info = env.reset(seed=0)
    assert (
        info["action_mask"].tolist()
        == [1, 1, 1, 1, 1, 0] + [36 not in o.ending for o in options[2:6]] + [0] * 4
    )
    state, reward, terminated, _, info = env.step(4)
    assert (state, terminated, info["duration"]) == (2 * 12 + 6, False, 7)
    assert reward == pytest.approx(-sum(0.5**step for step in range(7)))
    assert env.step(4)[4]["unavailable"]
    with pytest.raises(InputError, match="unknown"):
        env.step(4 + len(options))
    with pytest.warns(UserWarning, match="unwrapped"):
        check_env(env, skip_render_check=True)  # drawing needs pygame
    again = env.spec.make()
    again.reset(seed=0)
    assert again.step(4)[:2] == (state, reward)
    with pytest.raises(InputError, match="unknown to"):
        OptionWrapper(cliff, find_options(nx.path_graph(4), [0, 0, 1, 1]))


def test_the_tutorial_runs_and_options_help_wherever_the_goal_is(tmp_path, cli):
    _, names = run_tutorial("tutorials/options.md", tmp_path, cli)
    graph = names["graph"]
    with_options, without = (
        sum(sum(names["learn"](graph, offered, goal, goal, 30)) for goal in list(graph)[::4])
        for offered in (names["options"], [])
    )
    assert with_options < without / 2
