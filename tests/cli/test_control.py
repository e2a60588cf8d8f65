import json
import shutil

import pandas as pd
import pytest
from control_logs import cart_table
from tutorials import run_tutorial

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


def test_the_manual_swings_the_pendulum_up(tmp_path, cli):
    pytest.importorskip("gymnasium")
    output, names = run_tutorial("control.md", tmp_path, cli)
    assert names["controller"].report_["kept_columns"] == ["cos", "sin", "speed"]
    mean_return = float(output.split("at most 200 steps: ")[1].split()[0])
    assert mean_return > -250  # random torques give about -1,200
    wrong = cli("evaluate", tmp_path / "pendulum", "--env", "MountainCarContinuous-v0")
    assert wrong[0] == 1
