"""Run the workflow from wherever the package is installed."""

import os
import sys
from itertools import pairwise
from pathlib import Path

from statecodes.commands.bundle import WORKFLOW_ROOT
from statecodes.commands.config_file import in_utf8, read_yaml
from statecodes.errors import InputError
from statecodes.storage import check_destination, write_text

# Snakemake, Numba and Matplotlib keep files in these folders, and Snakemake stops if it cannot.
_HOME_FOLDERS = {"XDG_CACHE_HOME": ".cache", "XDG_CONFIG_HOME": ".config"}
_CONFIG_FILES = ("--configfile", "--configfiles")
_FILE_OPTIONS = ("--profile", *_CONFIG_FILES)


def run_workflow(directory: Path, words: list[str]) -> None:
    """Become Snakemake, working in `directory`, with `words` as its further arguments."""
    if sys.platform == "win32":
        raise InputError("The workflow needs a POSIX shell, which Windows lacks. Run it under WSL.")
    check_destination(directory, [], [])
    if not (directory / "config.yaml").exists():
        write_text(directory / "config.yaml", (WORKFLOW_ROOT / "config.yaml").read_text("utf-8"))
    arguments = [part for word in words for part in _split_option(word)]
    option = ""
    for place, word in enumerate(arguments):
        shipped = WORKFLOW_ROOT / "profiles" / Path(word).name
        if word.startswith("-"):
            option = word
        elif option in _CONFIG_FILES and Path(word).is_file():
            arguments[place] = str(in_utf8(Path(word), directory))
        elif arguments[place - 1] == "--profile" and not Path(word).exists() and shipped.is_dir():
            arguments[place] = str(shipped)
    cores = [] if _profile_sets_cores(arguments) else ["--cores=8"]
    snakemake = [sys.executable, "-m", "snakemake", *cores, f"--directory={directory}"]
    command = [*snakemake, f"--snakefile={WORKFLOW_ROOT / 'Snakefile'}", *arguments]
    os.execve(sys.executable, command, os.environ | writable_homes(directory))


def writable_homes(directory: Path) -> dict[str, str]:
    """Return the variables that move any cache folder that cannot be written into `directory`."""
    moved = {}
    for variable, name in _HOME_FOLDERS.items():
        try:
            folder = Path(os.environ.get(variable) or Path.home() / name)
            check_destination(folder, [], [])
        except (OSError, RuntimeError, ValueError):
            moved[variable] = str(directory.absolute() / ".snakemake" / name)
    return moved


def _profile_sets_cores(arguments: list[str]) -> bool:
    from snakemake.cli import get_profile_dir

    names = [name for option, name in pairwise(arguments) if option == "--profile"]
    found = map(get_profile_dir, filter(None, names or [os.environ.get("SNAKEMAKE_PROFILE", "")]))
    return any("cores" in read_yaml(Path(profile[1])) for profile in found if profile)


def _split_option(word: str) -> list[str]:
    return word.split("=", 1) if word.partition("=")[0] in _FILE_OPTIONS else [word]
