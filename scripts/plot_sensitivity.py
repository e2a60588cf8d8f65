"""Draw the heat maps of the `sensitivity` target."""

from pathlib import Path
from typing import Any

import pandas as pd

from statecodes.papers.sensitivity.heat_maps import plot_claims, plot_sweeps
from statecodes.papers.sensitivity.summaries import CLAIM_COLUMNS, TRIAL_COLUMNS
from statecodes.pipeline.script import run
from statecodes.plots.style import styled
from statecodes.storage import load_json


def main(
    reading: str,
    style: dict[str, Any],
    drawn: Path,
    readings: list[Path],
    sweeps: list[Path],
    protocols: list[Path],
) -> None:
    found = load_json(drawn, "sensitivity", 1)
    claims = pd.DataFrame(found["claims"], columns=CLAIM_COLUMNS)
    with styled(**style):
        title = "The best verdict under each reading, and the largest λ that passes (calibrated)"
        plot_claims(readings, claims[claims.paper == "geCRP"], title)
        plot_sweeps(sweeps, pd.DataFrame(found["trials"], columns=TRIAL_COLUMNS), reading)
        title = "Verdicts and agreeing cells under each seed, and with a calibrated choice undone"
        plot_claims(protocols, claims[claims.paper == "SCE"], title)


if __name__ == "__main__":
    run(main)
