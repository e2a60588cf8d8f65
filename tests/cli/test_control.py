import json
import shutil
import warnings

import numpy as np
import pandas as pd
import pytest
from control_logs import cart_table, oven_error, oven_logger, oven_step
from tutorials import run_tutorial

from statecodes import load
from statecodes.commands.control.learn import learn_log


@pytest.fixture(scope="module")
def learnt(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cart")
    cart_table(n_episodes=80).rename(columns={"hiss": "=$hiss$"}).to_csv(folder / "log.csv")
    learn_log(folder / "log.csv", folder / "out", ["push"], reward="gain", episode="run")
    return folder / "out"


def test_learn_explains_itself_and_hands_its_space_on(learnt, cli, tmp_path):
    summary = json.loads((learnt / "summary.json").read_text())
    assert summary["columns"] == ["x", "v", "drift", "=$hiss$"]
    assert (summary["kept_columns"], summary["warnings"]) == (["x", "v"], [])
    cells, space = pd.read_csv(learnt / "cells.csv"), learnt / "space.npz"
    discount = 0.99 ** summary["hold"]
    assert cli("solve", space, "--discount", discount, "--out", tmp_path / "solved")[0] == 0
    solved = pd.read_csv(tmp_path / "solved" / "policy.csv")
    assert solved["value"].to_numpy() == pytest.approx(cells["value"], rel=1e-4)
    assert cli("cluster", space, "--out", tmp_path / "clusters")[0] == 0
    ends = "--start", cells["value"].idxmin(), "--goal", cells["value"].idxmax()
    assert cli("plan", space, *ends, "--out", tmp_path / "route")[0] == 0


def test_act_gives_the_logged_labels_and_marks_what_is_outside(learnt, cli, tmp_path):
    rows, out = tmp_path / "rows.csv", tmp_path / "actions.csv"
    rows.write_text("id,=$hiss$,drift,V,x\n=a,0,0,0,-1\nb,0,0,0,1.8\nc,0,0,0,30\n")
    status, output = cli("act", learnt, rows, "--keep", "id", "--out", out)
    assert status == 0
    assert "1 of the 3 rows lie outside the log" in output
    table = pd.read_csv(out, keep_default_na=False)
    assert table["push"][:2].tolist() == ["right", "left"]
    assert (table["id"][0], table["note"].tolist()) == ("'=a", ["", "", "outside the log"])
    rows.write_text("drift,v,x\n0,0,1\n")
    assert "has no column '=$hiss$'" in cli("act", learnt, rows, "--out", out)[1]


def test_no_file_of_the_users_is_replaced(learnt, cli, tmp_path):
    log, mine = learnt.parent / "log.csv", tmp_path / "cells.csv"
    mine.write_text("mine\n")
    assert "--force" in cli("learn", log, "--action", "push", "--out", tmp_path)[1]
    assert "--force" in cli("act", learnt, log, "--out", mine)[1]
    assert mine.read_text() == "mine\n"
    copy = shutil.copy(log, tmp_path)
    for out in (copy, tmp_path / "new" / ".." / "log.csv"):
        assert "would be overwritten" in cli("act", learnt, copy, "--out", out, "--force")[1]
    assert "as CSV" in cli("act", learnt, copy, "--out", tmp_path / "a.csv.zip")[1]
    packed = tmp_path / "a.csv.gz"
    assert [cli("act", learnt, copy, "--out", packed)[0] for _ in range(2)] == [0, 0]
    pd.read_csv(packed).assign(note="checked").to_csv(packed, index=False)
    assert "changed since" in cli("act", learnt, copy, "--out", packed)[1]


def test_evaluate_refuses_an_environment_that_does_not_fit(learnt, cli):
    pytest.importorskip("gymnasium")
    assert "'coast'] is not among those of" in cli("evaluate", learnt, "--env", "CartPole-v1")[1]
    assert "Error: --env Nowhere-v0" in cli("evaluate", learnt, "--env", "Nowhere-v0")[1]
    assert "holds no controller.npz" in cli("evaluate", learnt.parent, "--env", "CartPole-v1")[1]


def test_the_manual_improves_the_oven_and_act_follows_its_runs(tmp_path, cli):
    output, names = run_tutorial("tutorials/control.md", tmp_path, cli)
    assert "Verdict: better" in output and "4 step(s) late" in output
    controller = load(tmp_path / "oven")
    with warnings.catch_warnings(action="ignore"):
        assert oven_error(controller.start()) < 0.8 * oven_error(oven_logger(0))
        log, run = pd.read_csv(tmp_path / "log.csv")[:60], controller.start()
        steps = zip(log[["shown", "wanted"]].to_numpy(), log["power"].shift(), strict=True)
        powers = [run(seen, last) for seen, last in steps]
    assert names["power"] > 55
    assert pd.read_csv(tmp_path / "actions.csv")["power"][:60].tolist() == pytest.approx(powers)

    log[::-1].to_csv(tmp_path / "newest_first.csv", index=False)
    cli("act", tmp_path / "oven", tmp_path / "newest_first.csv", "--out", tmp_path / "again.csv")
    assert pd.read_csv(tmp_path / "again.csv")["power"][::-1].tolist() == pytest.approx(powers)

    gym = pytest.importorskip("gymnasium")

    class Oven(gym.Env):
        observation_space, action_space = gym.spaces.Box(0, 999, (2,)), gym.spaces.Box(0, 100)

        def __init__(self, strength):
            self.strength = strength

        def reset(self, seed=None, options=None):
            self.heat, self.shown, self.queue = 120, 120, [50] * 3
            return np.float32([120, 135]), {}

        def step(self, action):
            self.queue.append(self.strength * float(action[0]))
            self.heat, self.shown = oven_step(self.heat, self.shown, self.queue.pop(0))
            return np.float32([self.shown, 135]), -abs(self.shown - 135), False, False, {}

    for name, strength in (("Oven-v0", 1), ("BrokenOven-v0", 0.3)):
        gym.register(name, Oven, max_episode_steps=60, kwargs={"strength": strength})
        status, output = cli("evaluate", tmp_path / "oven", "--env", name, "--episodes", 2)
        assert (status, "far below the estimate" in output) == (0, strength < 1)


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--track", "x"], "takes COLUMN=SETPOINT"),
        (["--track", "x=9"], "outside the log"),
        (["--track", "x=drfit"], "Did you mean 'drift'"),
        (["--track", "x=1", "x=0"], "two set points"),
        (["--track", "x=v", "--observation", "x"], "needs 'v' to be an observation"),
        (["--track", "x=1", "--reward", "gain"], "not both"),
    ],
)
def test_a_faulty_set_point_is_refused(learnt, cli, tmp_path, flags, words):
    log = learnt.parent / "log.csv"
    status, output = cli("learn", log, "--action", "push", *flags, "--out", tmp_path / "out")
    assert status == 1 and words in " ".join(output.split())
