import json

import pandas as pd
import pytest
from tutorials import run_tutorial

RISK = (
    "state,action,next_state,probability,reward,terminated\n"
    "home,dash,shop,0.8,10,true\nhome,dash,ditch,0.2,-50,true\n"
    "home,walk,road,1,-1,false\nroad,walk,shop,1,10,true\n"
)


@pytest.fixture
def solve(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "risk.csv").write_text(RISK)
    return lambda *arguments: cli("solve", "risk.csv", "--out", "out", *arguments)


def test_the_rewards_are_maximised(solve):
    status, output = solve("--discount", "0.9", "--start", "home")
    assert status == 0
    assert output.startswith("Read risk.csv as transitions (")
    assert "From the start home, the value is 8." in output
    policy = pd.read_csv("out/policy.csv", index_col="state")
    assert policy.action.dropna().to_dict() == {"home": "walk", "road": "walk"}


def test_a_goal_that_cannot_be_reached_is_named(solve, tmp_path):
    assert "No goal can be reached from 1 of the 4 states ('road')" in solve("--goal", "ditch")[1]
    assert pd.read_csv("out/policy.csv", index_col="state").goal_chance["home"] == 0.2
    assert json.loads((tmp_path / "out/summary.json").read_text())["read"]["states"] == 4


def test_a_route_is_valued_at_its_cost(solve):
    output = solve("--goal", "shop", "--start", "home")[1]
    assert "a goal is reached with a chance of 1, at an expected cost of 2." in output
    assert "chance of 0.8," in solve("--goal", "shop", "--start", "home", "--discount", "0.5")[1]


def test_a_log_is_compared_with_its_logger(solve, tmp_path):
    trip = "home,dash,shop,10,true\n" * 4 + "home,dash,ditch,-50,true\n"
    trip += "home,walk,road,-1,false\nroad,walk,shop,10,true\n"
    (tmp_path / "risk.csv").write_text("state,action,next_state,reward,terminated\n" + trip * 100)
    output = solve("--discount", "1")[1]
    assert "From the start home, the value is 9 (90% interval" in output
    assert "the logger's is -0.1667" in output
    assert "A gain over the logger is shown" in output
    home = pd.read_csv("out/policy.csv", index_col="state").loc["home"]
    assert home[["action", "count", "count_dash"]].tolist() == ["walk", 100, 500]
    assert json.loads((tmp_path / "out/summary.json").read_text())["estimate"]["episodes"] == 600
    assert "the chance of a goal is 1 (90%" in solve("--goal", "shop")[1]


def test_plan_warns_of_an_uncertain_route_and_lists_its_actions(solve, cli):
    output = cli("plan", "risk.csv", "--start", "home", "--goal", "shop", "--out", "trip")[1]
    assert "chance of only 0.8. `solve`" in output
    assert pd.read_csv("trip/route.csv").action[0] == "dash"


def test_the_tutorial_runs_as_printed(tmp_path, cli):
    output, names = run_tutorial("guides/policies.md", tmp_path, cli)
    assert "From the start home, the value is 8.9." in output
    assert names["policy"].value(0) == pytest.approx(0.4146, abs=1e-4)
