"""Run the paper's experiments under one reading of its equations, over the sweeps of λ and α."""

from pathlib import Path
from typing import Any

from statecodes.papers.gecrp.experiments import Experiment
from statecodes.papers.gecrp.partition_checks import Task
from statecodes.papers.gecrp.path_tables import table_under
from statecodes.papers.gecrp.readings import EquationReading
from statecodes.papers.sensitivity.trials import try_settings
from statecodes.pipeline.script import run
from statecodes.spaces.space import Space
from statecodes.storage import save_json


def main(
    name: str,
    reading: dict[str, Any],
    experiments: list[dict[str, Any]],
    sweeps: dict[str, Any],
    spaces: list[Path],
    trials: Path,
) -> None:
    tables = {
        path.stem: table_under(EquationReading(**reading), Space.load(path)) for path in spaces
    }
    rows = [
        {"reading": name, **row}
        for one in experiments
        for row in try_settings(
            Experiment(**one["experiment"], reading=reading),
            tables[one["scenario"]].log_weight,
            one["published"],
            Task(**one["task"]),
            **sweeps,
        )
    ]
    save_json(trials, "trials", 1, {"rows": rows})


if __name__ == "__main__":
    run(main)
