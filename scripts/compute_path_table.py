"""Compute the path table of one scenario (Eq. 6-8)."""

from pathlib import Path
from typing import Any

from statecodes.papers.gecrp.path_tables import table_under
from statecodes.papers.gecrp.readings import EquationReading
from statecodes.pipeline.script import run
from statecodes.spaces.space import Space


def main(method: str, reading: dict[str, Any], space: Path, table: Path) -> None:
    table_under(EquationReading(**reading), Space.load(space), method).save(table)


if __name__ == "__main__":
    run(main)
