"""Cluster a space that the user named in the config."""

from pathlib import Path
from typing import Any

from statecodes.commands.cluster import cluster_file
from statecodes.pipeline.script import run


def main(seed: int, entry: dict[str, Any], summary: Path) -> None:
    cluster_file(
        Path(entry.pop("file")),
        summary.parent,
        seed=seed,
        pictures=["png"],
        force=True,
        say=print,
        **entry,
    )


if __name__ == "__main__":
    run(main)
