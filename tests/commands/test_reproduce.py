import sys

import pytest

from statecodes.commands.reproduce import run_workflow, writable_homes
from statecodes.errors import InputError


def test_only_a_cache_that_cannot_be_written_moves(tmp_path, monkeypatch):
    (tmp_path / "home").touch()  # Not even the administrator can make a folder in a file.
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.delenv("XDG_CACHE_HOME", raising=False)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "settings"))
    assert writable_homes(tmp_path) == {"XDG_CACHE_HOME": str(tmp_path / ".snakemake/.cache")}


def test_a_config_file_is_checked_before_snakemake_reads_it(tmp_path, statecodes_command):
    (tmp_path / "mine.yaml").write_text("data: &a {mirror: *a}\n", encoding="utf-16")
    done = statecodes_command("reproduce", "--dry-run", "--configfile=mine.yaml", cwd=tmp_path)
    assert done.stderr == "Error: mine.yaml, line 1: the alias *a is inside its own value.\n"


@pytest.mark.parametrize(("profile", "overrides"), [("quick", True), ("slurm", False)])
def test_a_profile_that_sets_the_cores_keeps_them(profile, overrides, tmp_path, monkeypatch):
    commands = []
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("os.execve", lambda _, command, __: commands.append(command))
    run_workflow(tmp_path, [f"--profile={profile}"])
    assert ("--cores=8" in commands[0]) == overrides


def test_windows_is_refused_before_anything_is_written(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    with pytest.raises(InputError, match="WSL"):
        run_workflow(tmp_path / "new", [])
    assert not (tmp_path / "new").exists()
