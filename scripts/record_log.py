"""Log one system under its own controller, or under random actions."""

from pathlib import Path

import numpy as np

from statecodes.papers.control.names import LOG_FORMAT, check_installed
from statecodes.pipeline.script import run
from statecodes.seeds import derive_seed
from statecodes.storage import save_arrays


def main(name: str, number: int, seed: int, n_steps: int | None, steps: Path) -> None:
    check_installed(name)
    from statecodes.papers.control.rigs import RIGS
    from statecodes.papers.control.systems import SYSTEMS, record

    own_seed = derive_seed(seed, name, "log", number)
    if name in RIGS:
        log = RIGS[name]().record(n_steps or 20_000, own_seed)
    else:
        system = SYSTEMS[name]
        log = record(system, n_steps or system.log_steps, np.random.default_rng(own_seed))
    save_arrays(steps, *LOG_FORMAT, log)


if __name__ == "__main__":
    run(main)
