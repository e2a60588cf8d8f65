"""The controller in Gymnasium's systems, hidden among nuisance columns. Needs the `control` extra.

python benchmarks/control.py returns --methods ours truth
python benchmarks/control.py returns --systems Medium --steps 5000
python benchmarks/control.py coordinates --nuisance 100
python benchmarks/control.py speed --steps 50000
python benchmarks/control.py transition-model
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

from statecodes import Controller, ControlWarning
from statecodes.control.coordinates import find_coordinates
from statecodes.control.log import array_steps, check_log
from statecodes.control.model import StepModel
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
    log = hide(true, given.nuisance, seed)[0]
    steps = check_log(array_steps(**log)).log
    found, seconds = timed(find_coordinates, steps, np.random.default_rng(seed))
    r2 = recovered(log["observations"] @ found.W.T, true["observations"][:, :dimension])
    yield {"exact": len(found.W) == dimension, "r2": r2, "cpu_seconds": seconds}


def speed(name: str, seed: int, given: argparse.Namespace) -> Iterator[Row]:
    log = hide(true_log(name, seed, given), given.nuisance, seed)[0]
    Controller().fit(**{key: column[:2_000] for key, column in log.items()})  # loads compiled code
    controller, seconds = timed(Controller(random_state=seed).fit, **log)
    acts = [timed(controller.act, row)[1] for row in log["observations"][:1_000]]
    yield {
        "cpu_seconds": seconds,
        "peak_mb": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024,
        "act_ms": 1e3 * np.mean(acts),
        "act_ms_99": 1e3 * np.quantile(acts, 0.99),
    }


def transition_model(name: str, seed: int, given: argparse.Namespace) -> Iterator[Row]:
    """The controller's regression against `TransitionModel`, on the true readings."""
    from statecodes import TransitionModel

    true = true_log(name, seed, given)
    log = check_log(array_steps(**true)).log
    train, test = log.take(np.flatnonzero(~log.held_out)), log.take(np.flatnonzero(log.held_out))
    actions = true["actions"][~log.held_out], true["actions"][log.held_out]
    ours, our_fit = timed(StepModel, train, 1.0, np.random.default_rng(seed))
    theirs, their_fit = timed(
        TransitionModel(random_state=seed).fit, train.before, actions[0], train.after
    )
    for method, fit, (guess, seconds) in (
        ("regression", our_fit, timed(lambda: ours.step(test.before, test.codes).landings)),
        ("TransitionModel", their_fit, timed(theirs.predict, test.before, actions[1])),
    ):
        error = np.mean((guess - test.after).std(axis=0) / (test.after - test.before).std(axis=0))
        yield {"method": method, "error": error, "fit": fit, "step_us": 1e6 * seconds / len(test)}


def main() -> None:
    measures = {
        each.__name__.replace("_", "-"): each
        for each in (returns, coordinates, speed, transition_model)
    }
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("measure", choices=measures)
    parser.add_argument("--systems", nargs="+", choices=SYSTEMS, default=list(SYSTEMS))
    parser.add_argument("--methods", nargs="+", default=["ours"])
    parser.add_argument("--seeds", nargs="+", type=int, default=range(3000, 3010))
    parser.add_argument("--steps", type=int, help="of the log")
    parser.add_argument("--nuisance", type=int, default=20)
    parser.add_argument("--episodes", type=int, default=30, help="that are scored")
    parser.add_argument("--bent", action="store_true", help="pass every sensor through tanh")
    parser.add_argument("--cache", type=Path, help="a folder in which to keep the logs")
    given, rows = parser.parse_args(), []
    warnings.simplefilter("ignore", ControlWarning)
    for name in given.systems:
        for seed in given.seeds:
            for row in measures[given.measure](name, seed, given):
                rows.append({"system": name, "method": "ours", "seed": seed} | row)
                print(json.dumps(rows[-1]), flush=True)
    groups = pd.DataFrame(rows).drop(columns="seed").groupby(["system", "method"], sort=False)
    for statistic in ("mean", "sem", "min"):
        print(f"\n{statistic}\n{groups.agg(statistic, numeric_only=True).round(4).to_string()}")


if __name__ == "__main__":
    main()
