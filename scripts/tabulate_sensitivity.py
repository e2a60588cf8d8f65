"""Write the tables of the `sensitivity` target, and its chapter of the report."""

from pathlib import Path
from typing import Any

import pandas as pd

from statecodes.papers.chapter import Chapter, Exhibit, save_chapter
from statecodes.papers.sce.runs import load_runs
from statecodes.papers.sce.verdicts import read_published
from statecodes.papers.sensitivity import summaries
from statecodes.papers.tables import write_table
from statecodes.pipeline.script import run
from statecodes.storage import load_json, save_json, write_csv

TITLE = "How much the verdicts depend on our choices"
INTRODUCTION = (
    "The paper leaves its equations open to several readings, and the slides give no protocol. "
    "Here every experiment is run under each reading, on seeds of its own, and Tables 11.1 and "
    "11.2 under several master seeds and with each calibrated choice undone in turn."
)
CAPTIONS = {
    "The experiments against the readings": (
        "Each cell has the best verdict over the sweep of λ, with the printed kernel. It names the "
        "largest λ that passes, which is calibrated unless it is as printed."
    ),
    "The experiments against λ and α": "The structure model has Eq. 16 in the sweep of λ.",
    "Tables 11.1 and 11.2 against the protocol": (
        "The numbers count the cells that agree, and in the last line the sets where reduction "
        "helps. The protocol is calibrated."
    ),
}


def main(
    published: Path,
    variants: list[dict[str, Any]],
    images: list[str],
    settings: dict[str, Any],
    trials: list[Path],
    tidy: list[Path],
    readings: list[Path],
    protocols: list[Path],
    drawn: Path,
    chapter: Path,
) -> None:
    """`settings` only goes into the job's record, where the report sees what the chapter is of."""
    cells = read_published(published)
    rows = [row for path in trials for row in load_json(path, "trials", 1)["rows"]]
    tried = pd.DataFrame(rows, columns=summaries.TRIAL_COLUMNS)
    varied = [
        summaries.Variant(v["name"], v["seed"], v["undone"], load_runs(map(Path, v["files"])))
        for v in variants
    ]
    claims = summaries.claim_table(tried, varied, cells)
    for path, table in zip(tidy, [tried, summaries.cell_table(varied, cells), claims], strict=True):
        write_csv(path, list(table), table.to_numpy().tolist())
    save_json(drawn, "sensitivity", 1, {"trials": rows, "claims": claims.to_dict("records")})

    tables = [summaries.reading_table(claims), summaries.protocol_table(varied, cells)]
    write_table(tables[0], readings)
    write_table(tables[1], protocols)
    exhibits = [Exhibit(*text, [file]) for text, file in zip(CAPTIONS.items(), images, strict=True)]
    save_chapter(chapter, Chapter(TITLE, INTRODUCTION, exhibits, tables))


if __name__ == "__main__":
    run(main)
