import json

import pandas as pd
import pytest
from control_logs import cart_table
from workflow_project import Project


def test_the_control_target_and_an_own_log(tmp_path):
    pytest.importorskip("gymnasium")
    project = Project.small(tmp_path)
    cart_table(n_episodes=12).to_csv(project / "cart.csv", index=False)
    entry = {"file": "cart.csv", "action": "push", "track": {"x": 1}, "ignore": "gain"}
    control = {"systems": ["Servo"], "steps": 2000, "methods": ["ours", "logger"]}
    project.configure(control=control, own_logs={"cart": entry})
    project.run("control", "figures/controllers/cart/controller.png")

    scores = pd.read_csv(project / "figures/tables/control.csv", index_col="Method")["Servo"]
    assert scores["Controller"] > scores["The logger"] > -50
    assert (project / "figures/control.png").exists()
    summary = json.loads((project / "figures/controllers/cart/summary.json").read_bytes())
    assert summary["columns"] == ["x", "v", "drift", "hiss"]
    assert summary["reward_range"] == pytest.approx([-3, 0], abs=0.1)
