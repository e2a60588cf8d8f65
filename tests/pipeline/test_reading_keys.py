"""The config takes the options for reading that the commands take."""

import pandas as pd

from statecodes import load_space
from statecodes.pipeline.config.own import OwnLog, OwnSpace
from statecodes.pipeline.config.scenario import Scenario


def test_both_kinds_of_space_take_a_terrain(tmp_path):
    (file := tmp_path / "marsh.txt").write_text("S~\n..\n")
    for section in (OwnSpace, Scenario):
        entry = section(file=file, terrain={"~": 9})
        assert load_space(file, **entry.reading()).costs.max() == 9


def test_a_log_takes_a_clock_and_several_columns_of_episodes(tmp_path):
    log = pd.DataFrame({"rig": 1, "day": 2, "k": [2, 1, 0], "x": [4, 1, 9], "u": 0, "reward": 1})
    log.to_csv(file := tmp_path / "log.csv", index=False)
    entry = OwnLog(file=file, action="u", episode=["rig", "day"], time="k")
    assert entry.reading() == {"episode": ["rig", "day"], "time": ["k"]}
