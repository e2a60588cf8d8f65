import json

import numpy as np
import pandas as pd
import pytest
from matplotlib.image import imread
from tutorials import DOCS, run_tutorial

from statecodes.cli.progress import progress_bar
from statecodes.commands.cluster import FILES, cluster_file

TWO_ROOMS = "#########\n#...#...#\n#.......#\n#...#...#\n#########\n"


@pytest.fixture
def two_rooms(tmp_path):
    (tmp_path / "rooms.txt").write_text(TWO_ROOMS)
    return tmp_path / "rooms.txt"


def test_the_tutorial_runs_and_says_what_happens(tmp_path, cli):
    output, names = run_tutorial("tutorials/clusters.md", tmp_path, cli)
    said = (DOCS / "tutorials/clusters.md").read_text("utf-8").split("```text\n")[1].split("```")[0]
    assert said in output
    assert set(names["doors"]) == {"3,6", "6,2", "7,9", "10,6"}
    picture = imread(tmp_path / "rooms" / "clusters.png")
    assert min(picture.shape[:2]) > 600
    assert picture[..., :3].std() > 0.1
    assert len(names["fit"].abstract_graph_) == 4


def test_the_guide_runs(tmp_path, cli):
    output, names = run_tutorial("guides/clusters.md", tmp_path, cli)
    assert "Clusters: 2." in output
    assert "of the slowest time scale" in output
    share_right = np.mean(np.array(names["visits"]) >= 24)
    assert names["wells"].populations_.max() == pytest.approx(
        max(share_right, 1 - share_right), abs=0.02
    )
    assert [labels.max() + 1 for labels in names["tower"].levels_] == [27, 9, 3]


def test_the_workflow_declares_the_files_that_are_always_written():
    rules = (DOCS.parent / "workflow/rules/own.smk").read_text("utf-8")
    declared = rules.split("rule cluster_own_space:")[1].split("log:")[0]
    assert [name for name in FILES if f'{name}"' not in declared] == []


def test_the_tables_agree_with_each_other(two_rooms, tmp_path):
    summary = cluster_file(two_rooms, tmp_path / "out")
    written = {file.name for file in (tmp_path / "out").glob("[!.]*")}
    assert written == {*FILES, "rooms.png", "doors.csv"}
    assert json.loads((tmp_path / "out/summary.json").read_text()) == summary
    partition, clusters, subgoals, edges = (pd.read_csv(tmp_path / "out" / n) for n in FILES[:4])
    assert list(partition) == ["state", "cluster", "log_probability", "row", "col", "certainty"]
    assert partition.state.tolist() == [f"{r},{c}" for r, c in partition[["row", "col"]].values]
    assert np.exp(partition.log_probability).sum() == pytest.approx(1)
    sides = partition[partition.col != 4].groupby(partition.col > 4).cluster
    assert sorted(map(list, sides.unique())) == [[0], [1]]
    assert clusters["size"].tolist() == partition.groupby("cluster").size().tolist()
    assert subgoals.state[:2].tolist() == ["2,3", "2,5"]
    assert subgoals.log_probability.is_monotonic_decreasing
    assert subgoals.on_border.sum() == 2
    assert edges.values.tolist() == [[0, 1, 1]]


def test_a_file_saved_on_windows_gives_the_same_tables(two_rooms, tmp_path):
    cluster_file(two_rooms, tmp_path / "clean", goals=["1,1"])
    two_rooms.write_bytes(TWO_ROOMS.replace("\n", "\r\n").encode("utf-8-sig"))
    cluster_file(two_rooms, tmp_path / "windows", goals=["1,1"])
    for name in FILES:
        assert (tmp_path / "clean" / name).read_bytes() == (
            tmp_path / "windows" / name
        ).read_bytes()


def test_awkward_labels_stay_text(tmp_path, cli):
    edges = tmp_path / "[red]$x{0}$.csv"
    edges.write_text(
        "source,target\ncafé,=1+1\n=1+1,$\\bad{$\n$\\bad{$,家\nx,y\n", encoding="utf-8"
    )
    status, output = cli("cluster", edges, "--goal", "café", "--goal", "家", "--out", tmp_path)
    assert status == 0, output
    partition = pd.read_csv(tmp_path / "partition.csv", keep_default_na=False)
    assert partition.state.tolist() == ["café", "'=1+1", "$\\bad{$", "家", "x", "y"]
    assert partition.goal.tolist() == ["café", "café", "家", "家", "", ""]
    assert partition.log_probability[partition.cluster == -1].tolist() == [-np.inf] * 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--goal", "0,0"], "rooms.txt: cell 0,0 is a wall"),
        (["--goal", "9,9"], "outside the map"),
        (["--goal", "kitchen"], "no state 'kitchen'"),
        (["--model", "goal"], "Give --goal"),
        (["--start", "1,1"], "Give --goal"),
        (["--model", "rooms"], "The model must be one of"),
        (["--resolution", "nan"], "resolution"),
        (["--chains", "0"], "chains"),
        (["--neighbours", "6"], "6"),
    ],
)
def test_a_mistake_gets_one_line_and_writes_nothing(two_rooms, tmp_path, cli, options, message):
    status, output = cli("cluster", two_rooms, *options, "--out", tmp_path / "out")
    assert status == 1
    assert message in output
    assert len(output.splitlines()) == 1
    assert not (tmp_path / "out").exists()


def test_a_space_past_the_limit_is_refused(tmp_path, cli):
    (tmp_path / "huge.txt").write_text(("." * 1500 + "\n") * 1500)
    status, output = cli("cluster", tmp_path / "huge.txt", "--out", tmp_path / "out")
    assert status == 1
    assert "2,000,000 states" in output


def test_the_input_is_never_overwritten(tmp_path, cli):
    source = tmp_path / "abstract_graph.csv"
    source.write_text("a,b\nb,c\n")
    assert "would be overwritten" in cli("cluster", source, "--out", tmp_path)[1]
    assert "is a file" in cli("cluster", source, "--out", source / "inside")[1]
    assert source.read_text() == "a,b\nb,c\n"


def test_the_progress_bar_shows_on_a_terminal_only(monkeypatch, capsys):
    for is_terminal in ("0", "1"):
        monkeypatch.setenv("TTY_COMPATIBLE", is_terminal)
        monkeypatch.setenv("TERM", "xterm")
        with progress_bar() as progress:
            progress("Sampling", 1, 4)
        assert ("25%" in capsys.readouterr().err) == (is_terminal == "1")


def test_every_published_space_clusters(published_maps, tmp_path):
    files = [
        file
        for file in sorted(published_maps.iterdir())
        if file.suffix in (".map", ".txt", ".json") and file.stem not in ("32room_000", "den520d")
    ]
    assert files
    for file in files:
        summary = cluster_file(file, tmp_path, paths="approximate", n_chains=3, n_sweeps=10)
        assert 1 < summary["clusters"] < summary["states"] / 4, file.name
