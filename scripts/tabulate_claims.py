"""Gather every branch's verdicts in one table."""

from pathlib import Path

from statecodes.papers.verdict import load_claims
from statecodes.pipeline.script import run
from statecodes.storage import write_csv

COLUMNS = ["claim", "published", "measured", "verdict", "calibrated", "rule", "departure", "caveat"]
COLUMNS += ["control", "control_result"]


def main(claims: list[Path], table: Path) -> None:
    rows = [
        [_text(getattr(claim, column)) for column in COLUMNS]
        for path in claims
        for claim in load_claims(path)
    ]
    write_csv(table, COLUMNS, rows)


def _text(value: str | bool) -> str:
    return str(value).lower() if isinstance(value, bool) else value


if __name__ == "__main__":
    run(main)
