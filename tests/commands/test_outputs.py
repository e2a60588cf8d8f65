"""No command replaces a file that it did not write."""

import errno
import itertools
import json
import shutil
from pathlib import Path

import pytest
from matplotlib.figure import Figure
from PIL import Image

COMMANDS = {
    "cluster": ["partition.csv", "clusters.csv", "levels.csv", "summary.json", "clusters.png"],
    "plan": ["route.csv", "route.png"],
    "solve": ["policy.csv", "summary.json"],
}


@pytest.fixture
def run(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("map.txt").write_text("S..#...\n.......\n...#..G\n")
    Path("out").mkdir()
    return lambda command, *more: cli(command, "map.txt", "--out", "out", *more)


@pytest.mark.parametrize("command", COMMANDS)
def test_the_users_files_need_force_and_our_own_do_not(run, command):
    for name in COMMANDS[command]:
        Path("out", name).write_text("state,cluster\nmine,1\n")
        status, output = run(command)
        assert (status, name in output, "--force" in output) == (1, True, True)
        assert [file.read_text() for file in Path("out").iterdir()] == ["state,cluster\nmine,1\n"]
        Path("out", name).unlink()
    Path("out", COMMANDS[command][0]).write_text("mine")
    assert run(command, "--force")[0] == 0
    assert run(command)[0] == 0


def contents():
    return {file.name: file.read_bytes() for file in Path("out").iterdir()}


@pytest.mark.parametrize("command", COMMANDS)
def test_a_rerun_keeps_edits_modes_and_links(run, command):
    assert run(command)[0] == 0
    first, *others = (Path("out", name) for name in COMMANDS[command])
    first.symlink_to(first.rename("elsewhere.csv").absolute())
    for file in others:
        file.chmod(0o640)
    assert run(command)[0] == 0
    assert first.is_symlink() and {file.stat().st_mode & 0o777 for file in others} == {0o640}
    for file in (first, *others):
        file.write_bytes(file.read_bytes() + b"\n")
    edited = contents()
    status, output = run(command)
    assert status == 1 and all(name in output for name in COMMANDS[command])
    assert "changed since" in output and contents() == edited


@pytest.mark.parametrize("command", ["plan", "solve"])
def test_a_full_disk_leaves_the_earlier_run_whole(run, command, monkeypatch):
    def fill(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    for goal in ("0,1", "1,1"):
        before = contents()
        with monkeypatch.context() as patch:
            patch.setattr(Path, "write_text", fill)  # the summary, which comes last
            assert "No space left" in run(command, "--goal", goal)[1]
        assert contents() == before
        assert run(command, "--goal", goal)[0] == 0


def test_a_full_disk_under_the_pictures_needs_no_force(run, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(Figure, "savefig", lambda *_, **__: Path("no/such").touch())
        assert run("cluster")[0] == 1
    assert run("cluster")[0] == 0


@pytest.mark.parametrize(
    ("command", "name"), [("plan", "route.png"), ("solve", "policy.png"), ("cluster", "levels.png")]
)
def test_force_never_replaces_an_input(run, cli, command, name):
    Image.new("L", (3, 3), 255).save(f"out/{name}")
    Path("map.yaml").write_text(f"image: out/{name}\nresolution: 1\n")
    before = contents()
    for source, out in (("map.yaml", "out"), (f"out/{name}", "new/../out")):
        output = cli(command, source, "--start", "0,0", "--goal", "2,2", "--out", out, "--force")[1]
        assert "is an input" in output and contents() == before


def test_a_folder_without_a_record_needs_force_once(run):
    old = Path(__file__).parents[1] / "stored_version_1" / "cluster_folder"
    shutil.copytree(old, "out", dirs_exist_ok=True)
    assert [run("cluster", *more)[0] for more in ([], ["--force"], [])] == [1, 0, 0]


def test_the_first_format_of_the_record_is_read(run):
    empty = "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"
    Path("out/policy.csv").touch()
    Path("out/.statecodes.json").write_text(
        '{"kind": "written files", "format_version": 1, "files": '
        f'{{"policy.csv": {{"command": "solve", "sha256": "{empty}"}}}}}}'
    )
    assert run("solve")[0] == 0


def test_numbers_are_written_as_they_are_and_other_guards_are_told(run, cli):
    Path("moves.tsv").write_text("source\ttarget\n-1,0\t=b\n=b\t+2\n")
    output = cli("solve", "moves.tsv", "--goal", "=b", "--out", "out")[1]
    assert "apostrophe before '=b', which" in output
    assert '\n"-1,0",' in (policy := Path("out/policy.csv").read_text()) and "\n'=b," in policy


def test_a_route_and_its_clusters_share_a_folder_in_either_order(run):
    assert [run(command)[0] for command in ("plan", "cluster", "plan")] == [0, 0, 0]
    assert run("plan", "--force")[0] == 0
    assert "clusters" in json.loads(Path("out/summary.json").read_text())
    assert json.loads(Path("out/plan_summary.json").read_text())["length"] == 8


def test_pictures_of_an_earlier_run_go_and_the_users_stay(run):
    assert run("cluster", "--picture", "svg", "--matrix")[0] == 0
    assert Path("out/clusters.svg").read_text().startswith("<?xml")
    Path("out/clusters.pdf").write_text("mine")
    assert run("cluster", "--picture", "pdf")[0] == 1
    Path("out/clusters.svg").write_text("retouched")
    assert "Left out/clusters.svg as it is" in run("cluster", "--force")[1]
    left = {file.name: file.read_text() for file in Path("out").glob("*.[ps][dv][fg]")}
    assert left == {"clusters.pdf": "mine", "clusters.svg": "retouched"}


def test_whatever_cluster_writes_plan_reads(run, cli):
    labels = ["a|1", "b;2", "c,3", 'd"4', "=e", "#f", "(g, h)", "i j", "Total", "[1, 2]", "007"]
    rows = [f"{a}\t{b}" for a, b in itertools.pairwise(labels)]
    Path("odd.tsv").write_text("\n".join(["source\ttarget", *rows]))
    assert cli("cluster", "odd.tsv", "--out", "out")[0] == 0
    ends = ["--start", "a|1", "--goal", "007"]
    output = cli("plan", "odd.tsv", *ends, "--partition", "out/partition.csv", "--out", "trip")[1]
    assert "shortest: length 10" in output
