"""The workflow's CPU time, as a ratio to that of another checkout, such as an earlier release.

python benchmarks/workflow.py OTHER_CHECKOUT [cluster] [figure] [first] [full] [--cores=N]

`first` is `full` with nothing compiled yet. Each checkout needs its own .venv. The runs take place
in scratch folders.
"""

import csv
import os
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
ROUNDS = 9
# A shared machine's speed drifts by a third within minutes, so the two checkouts take short turns.
TURN_SECONDS = 1.5


def take_turns(commands, folders, environments=({}, {})):
    """Return the CPU seconds of each command with all its jobs. One is paused while one runs."""
    processes, seconds = {}, {}
    try:
        while len(seconds) < len(commands):
            for side in sorted(set(range(len(commands))) - seconds.keys()):
                if side not in processes:
                    processes[side] = start(commands[side], folders[side], environments[side])
                os.killpg(processes[side].pid, signal.SIGCONT)
                if (used := finish_within(processes[side], TURN_SECONDS)) is None:
                    os.killpg(processes[side].pid, signal.SIGSTOP)
                elif processes[side].returncode:
                    sys.exit(Path(folders[side], "printed.txt").read_text(encoding="utf-8"))
                else:
                    seconds[side] = used
    finally:
        for process in processes.values():
            if process.returncode is None:
                os.killpg(process.pid, signal.SIGKILL)
    return [seconds[side] for side in sorted(seconds)]


def start(command, folder, environment):
    with Path(folder, "printed.txt").open("wb") as printed:
        streams = {"stdout": printed, "stderr": printed}
        return subprocess.Popen(
            command, env=os.environ | environment, start_new_session=True, **streams
        )


def finish_within(process, seconds):
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        ended, status, usage = os.wait4(process.pid, os.WNOHANG)
        if ended:
            process.returncode = os.waitstatus_to_exitcode(status)
            return usage.ru_utime + usage.ru_stime
        time.sleep(0.02)
    return None


def snakemake(checkouts, folders, *arguments):
    cores = next((word for word in sys.argv if word.startswith("--cores=")), "--cores=8")
    return [
        [
            *(checkout / ".venv/bin/snakemake", cores, f"--snakefile={checkout}/Snakefile"),
            *(f"--directory={folder}", *arguments),
        ]
        for checkout, folder in zip(checkouts, folders, strict=True)
    ]


def cluster(checkouts, folders):
    rooms = ROOT / "data/scenarios/four_rooms.txt"
    rounds = []
    for step in range(ROUNDS + 1):
        commands = [
            [checkout / ".venv/bin/statecodes", "cluster", rooms, f"--out={folder}/{step}"]
            for checkout, folder in zip(checkouts, folders, strict=True)
        ]
        rounds.append(take_turns(commands, folders))
    print_medians("statecodes cluster on four-rooms", rounds)


def figure(checkouts, folders):
    """Change one λ and remake its figure."""
    for name in ("ToH3", "GW4"):
        rounds = []
        for step in range(ROUNDS + 1):
            commands = snakemake(checkouts, folders, *new_lambda(name, step))
            rounds.append(take_turns(commands, folders))
        print_medians(f"A new λ for {name}", rounds)


def new_lambda(name, step):
    change = f"clustering={{experiments: {{{name}: {{lambda: 1.{step}e-7}}}}}}"
    return [f"figures/clustering/{name}.png", "--config", change]


def full(checkouts, folders, compiled=True):
    """Run everything, and list the cells of Table 11.1 that moved by over a standard error."""
    caches = [{} if compiled else {"NUMBA_CACHE_DIR": f"{folder}/numba"} for folder in folders]
    seconds = take_turns(snakemake(checkouts, folders), folders, caches)
    print_ratio("The whole run" if compiled else "The first whole run", *seconds)
    lines = (Path(folder, "printed.txt").read_bytes().count(b"\n") for folder in folders)
    print("Lines printed: {} against {}".format(*lines))
    new, old = map(error_cells, folders)
    for cell in sorted(new.keys() & old.keys()):
        if abs(new[cell][0] - old[cell][0]) > max(new[cell][1], old[cell][1]):
            print("Moved:", *cell, "from", old[cell], "to", new[cell])


def error_cells(folder):
    with Path(folder, "figures/tables/density_error.csv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if row["mean"]]
    return {
        (row["dataset"], row["reducer"], row["estimator"]): (
            float(row["mean"]),
            float(row["stderr"]),
        )
        for row in rows
    }


def print_medians(case, rounds):
    """The first round is left out: it also compiles, and makes the path table."""
    print_ratio(case, *map(statistics.median, zip(*rounds[1:], strict=True)))


def print_ratio(case, ours, theirs):
    print(f"{case}: {ours:.1f} against {theirs:.1f} CPU-seconds, ratio {ours / theirs:.2f}")


if __name__ == "__main__":
    parts = {"cluster": cluster, "figure": figure, "first": partial(full, compiled=False)}
    parts["full"] = full
    words = [word for word in sys.argv[1:] if not word.startswith("--cores=")]
    if not words or not set(words[1:]) <= set(parts):
        sys.exit(__doc__)
    for part in words[1:] or parts:
        with tempfile.TemporaryDirectory() as ours, tempfile.TemporaryDirectory() as theirs:
            parts[part]([ROOT, Path(words[0]).resolve()], [ours, theirs])
