"""Model a table that the user named in the config."""

from pathlib import Path
from typing import Any

from statecodes.commands.fit import fit_table
from statecodes.pipeline.script import run


def main(seed: int, entry: dict[str, Any], summary: Path) -> None:
    # The folder is the workflow's own, and Snakemake has deleted all but the old pictures.
    fit_table(Path(entry.pop("file")), summary.parent, seed=seed, force=True, **entry)


if __name__ == "__main__":
    run(main)
