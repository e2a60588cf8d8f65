"""The controller on true plants. Needs the `control` extra.

python benchmarks/control.py plants                     # every group of control_plants.py
python benchmarks/control.py plants --systems walls Servo --seeds 5000
python benchmarks/control.py returns --methods ours truth   # Gymnasium's, among nuisance columns
python benchmarks/control.py coordinates --nuisance 100

The disk and the expert's CartPole read their logs from the folder logs/ of STATECODES_TEST_DATA.
"""

import argparse
import json
import resource
import time
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from control_plants import GROUPS, PLANTS

from statecodes import Controller, ControlWarning
from statecodes.control.history.state import find_state
from statecodes.control.log import array_steps, check_log
from statecodes.papers.control.systems import SYSTEMS, record
from statecodes.papers.control.trials import hide, recovered, run_trial
from statecodes.seeds import derive_seed

Row = dict[str, Any]


def timed(work: Callable[..., Any], *arguments: Any, **options: Any) -> tuple[Any, float]:
    before = time.process_time()
    return work(*arguments, **options), time.process_time() - before


def true_log(name: str, seed: int, given: argparse.Namespace) -> dict[str, np.ndarray]:
    steps = given.steps or SYSTEMS[name].log_steps
    path = given.cache and given.cache / f"{name}_{seed}_{steps}.npz"
    if path and path.exists():
        return dict(np.load(path))
    log = record(SYSTEMS[name], steps, np.random.default_rng(derive_seed(seed, "log", name)))
    if path:
        np.savez(path, **log)
    return log


def returns(name: str, seed: int, given: argparse.Namespace) -> Iterator[Row]:
    log = true_log(name, seed, given)
    for method in given.methods:
        row = run_trial(name, method, log, seed, given.nuisance, given.episodes, given.bent)
        yield row | {"warned": bool(row.get("warnings"))}


def coordinates(name: str, seed: int, given: argparse.Namespace) -> Iterator[Row]:
    true, dimension = true_log(name, seed, given), SYSTEMS[name].dimension
    log = check_log(array_steps(**hide(true, given.nuisance, seed)[0])).log
    state, seconds = timed(find_state, log, True, np.random.default_rng(seed))
    found = state.log.before @ state.W[:, : len(state.history.W)].T
    r2 = recovered(found, true["observations"][:, :dimension])
    yield {"exact": len(state.W) == dimension, "r2": r2, "cpu_seconds": seconds}


def plants(name: str, seed: int, given: argparse.Namespace) -> Iterator[Row]:
    """Score the controller, each candidate, the logger and random actions on the same starts."""
    rig, rng = PLANTS[name](), np.random.default_rng(seed)
    log = rig.record(given.steps or 20_000, seed)
    controller, seconds = timed(Controller(random_state=seed).fit, **log)
    report = controller.report_

    def score(policy: Any) -> float:
        return rig.score(policy, given.episodes, derive_seed(seed, "episodes"))

    kinds = [report["controller"]] if name in GROUPS["walls"] else controller._rivals
    scores = {kind: score(controller._with(kind).start()) for kind in kinds}
    run = controller.start()
    run(log["observations"][0])  # which loads the compiled code
    yield {
        "verdict": report["verdict"],
        "controller": report["controller"],
        "ours": scores[report["controller"]],
        "logger": rig.logger_score() if hasattr(rig, "logger_score") else score(rig.logger(rng)),
        "random": score(rig.random(rng)),
        **scores,
        "best": max(scores.values()),
        "cpu_seconds": seconds,
        "step_ms": 1e3 * np.mean([timed(run, row)[1] for row in log["observations"][:200]]),
        "peak_mb": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024,
    }


def targets(runs: pd.DataFrame) -> list[str]:
    """Put the runs of `plants` beside what a controller must achieve."""
    runs = runs.set_index("system")
    groups = {name: runs[runs.index.isin(list(group))] for name, group in GROUPS.items()}
    logs = pd.concat([groups[name] for name in ("table", "others", "unseen")])
    better = runs[runs["verdict"] == "better"]
    allowed = 0.05 * (logs["logger"] - logs["random"]).clip(lower=0)
    regrets = (logs["best"] - logs["ours"]) / logs["best"].abs()
    seen = runs[runs.index == "Pendulum"].set_index("seed")["ours"]
    partly = runs[runs.index.isin(["BlindPendulum", "LatePendulum", "WrappedPendulum"])]
    losses = (partly["ours"] / partly["seed"].map(seen) - 1).groupby("system").mean()
    lowest, steps = runs.groupby("system")["ours"].min(), runs.groupby("controller")["step_ms"]
    return [
        "Over 5% of the way from the logger down to random actions (never): "
        f"{(logs['ours'] < logs['logger'] - allowed).sum()} of {len(logs)} runs",
        f"Below the best candidate (median up to 5%): median {regrets.median():.1%}, "
        f"most {regrets.max():.1%}",
        f"Lowest balance (475, 475 and 285): {lowest.filter(regex='Cart|Inverted').to_dict()}",
        f"Loss to the fully seen pendulum (up to 15%): {losses.round(3).to_dict()}",
        "The disk beats the best constant voltage in "
        f"{(groups['disk']['ours'] > groups['disk']['logger']).sum()} of {len(groups['disk'])}",
        f"'Better' is wrong (up to 5%) in {(better['ours'] <= better['logger']).sum()} of "
        f"{len(better)} runs",
        f"Lowest success at a wall (90%): {groups['walls']['ours'].min():.0%}",
        f"A fit (25 s, 1 GB): median {runs['cpu_seconds'].median():.1f} s, most "
        f"{runs['cpu_seconds'].max():.1f} s and {runs['peak_mb'].max():.0f} MB",
        f"Slowest step in ms (1, or 20 for mpc): {steps.max().round(2).to_dict()}",
    ]


def main() -> None:
    measures = {each.__name__: each for each in (plants, returns, coordinates)}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("measure", choices=measures)
    parser.add_argument("--systems", nargs="+", choices=[*GROUPS, *{**PLANTS, **SYSTEMS}])
    parser.add_argument("--methods", nargs="+", default=["ours"])
    parser.add_argument("--seeds", nargs="*", type=int, default=range(5000, 5005))
    parser.add_argument("--steps", type=int, help="of the log")
    parser.add_argument("--nuisance", type=int, default=20)
    parser.add_argument("--episodes", type=int, default=30, help="that are scored")
    parser.add_argument("--bent", action="store_true", help="pass every sensor through tanh")
    parser.add_argument("--cache", type=Path, help="a folder in which to keep Gymnasium's logs")
    parser.add_argument("--earlier", type=Path, help="rows that this script printed, to go on from")
    given = parser.parse_args()
    warnings.simplefilter("ignore", ControlWarning)
    names = given.systems or (GROUPS if given.measure == "plants" else SYSTEMS)
    lines = given.earlier.read_text().splitlines() if given.earlier else []
    rows = [json.loads(line) for line in lines if line.startswith("{")]
    done = {(row["system"], row["seed"]) for row in rows}
    for seed in given.seeds:
        for name in (name for group in names for name in GROUPS.get(group, [group])):
            for row in () if (name, seed) in done else measures[given.measure](name, seed, given):
                rows.append({"system": name, "method": "ours", "seed": seed} | row)
                print(json.dumps(rows[-1]), flush=True)
    runs = pd.DataFrame(rows)
    groups = runs.drop(columns="seed").groupby(["system", "method"], sort=False)
    for statistic in ("mean", "min"):
        print(f"\n{statistic}\n{groups.agg(statistic, numeric_only=True).round(2).to_string()}")
    if given.measure == "plants":
        print("", *targets(runs), sep="\n")


if __name__ == "__main__":
    main()
