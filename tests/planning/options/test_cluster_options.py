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
    assert sorted((option.source, option.target) for option in options) == sorted(exits)
    for option in options:
        own = {
            state: {
                action: [
                    (
                        p,
                        t,
                        float(labels[t] == option.target and not ends),
                        ends or labels[t] != option.source,
                    )
                    for p, t, _, ends in outcomes
                ]
                for action, outcomes in table[state].items()
            }
            for state in table
        }
        inside = np.equal(labels, option.source)
        best = value_iteration(own, 0.9)
        reached = policy_values(own, [option.policy.get(state, 0) for state in own], 0.9)
        assert reached[inside] == pytest.approx(best[inside], abs=1e-8)
        assert option.initiation == set(np.flatnonzero(inside & (best > 0)))
        assert all(labels[state] == option.target and option.ends(state) for state in option.ending)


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
    assert info["action_mask"].tolist() == [1, 1, 1, 1, 1, 0]
    state, reward, terminated, _, info = env.step(4)
    assert (state, terminated, info["duration"]) == (2 * 12 + 6, False, 7)
    assert reward == pytest.approx(-sum(0.5**step for step in range(7)))
    assert env.step(4)[4]["unavailable"]
    with pytest.raises(InputError, match="unknown"):
        env.step(6)
    with pytest.warns(UserWarning, match="unwrapped"):
        check_env(env, skip_render_check=True, skip_close_check=True)
    with pytest.raises(InputError, match="unknown to"):
        OptionWrapper(cliff, find_options(nx.path_graph(4), [0, 0, 1, 1]))


def test_the_tutorial_runs_and_options_help_at_a_door(tmp_path, cli):
    _, names = run_tutorial("options.md", tmp_path, cli)
    with_options, without = (
        sum(
            sum(names["learn"](names["graph"], offered, names["door"], seed, 20))
            for seed in range(5)
        )
        for offered in (names["options"], [])
    )
    assert with_options < without / 2
