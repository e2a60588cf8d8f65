"""Compare one experiment, its scan of λ and its null model with what the paper reports."""

from pathlib import Path
from typing import Any

from statecodes.papers.gecrp.experiments import Experiment
from statecodes.papers.gecrp.null import run_null
from statecodes.papers.gecrp.partition_checks import Task
from statecodes.papers.gecrp.stored import Scan, Summary
from statecodes.papers.gecrp.verdicts import judge_experiment
from statecodes.pipeline.script import run
from statecodes.spaces.space import Space


def main(
    entry: dict[str, Any],
    task: dict[str, Any],
    null: dict[str, Any],
    space: Path,
    summary: Path,
    scan: Path,
    judgement: Path,
) -> None:
    experiment, posed = Experiment(**null.pop("experiment")), Task(**task)
    control = run_null(experiment, Space.load(space), entry["published"], posed, **null)
    outcomes = Summary.load(summary).outcomes
    judge_experiment(entry, posed, outcomes, Scan.load(scan), control).save(judgement)


if __name__ == "__main__":
    run(main)
