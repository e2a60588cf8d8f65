"""Run the published protocol on a block of splits of one data set (Tables 11.1 and 11.2)."""

from pathlib import Path
from typing import Any

import numpy as np

from statecodes.density.protocol import benchmark_run
from statecodes.density.settings import Protocol
from statecodes.papers.sce.runs import Record, run_on_dataset, save_runs
from statecodes.pipeline.script import run
from statecodes.seeds import derive_seed


def main(
    name: str,
    seed: int,
    settings: dict[str, Any],
    runs: list[int],
    dataset: Path,
    results: Path,
) -> None:
    n_train, protocol = settings["n_train"], Protocol(**settings["protocol"])

    def measure(inputs: np.ndarray, outputs: np.ndarray, number: int) -> list[Record]:
        if settings["first_input_as_target"]:
            inputs, outputs = np.hstack([inputs[:, 1:], outputs]), inputs[:, :1]
        run_seed = derive_seed(seed, name, "run", number)
        return benchmark_run(inputs, outputs, n_train, run_seed, protocol)

    save_runs(results, run_on_dataset(name, dataset, n_train, runs, measure))


if __name__ == "__main__":
    run(main)
