"""Files that a job reads and no job makes: the user's own, and those of the workflow."""

import json
from pathlib import Path
from typing import Any

from statecodes.commands.bundle import WORKFLOW_ROOT
from statecodes.errors import InputError


def locate(path: str | Path) -> Path:
    """Find `path` from the working directory, or else among the workflow's own files."""
    for candidate in (Path(path).expanduser(), WORKFLOW_ROOT / path):
        if candidate.is_file():
            return candidate
    raise InputError(f"{path}: no such file.")


def is_source(entry: dict[str, Any]) -> bool:
    """Whether this object of a recipe stands for such a file."""
    return entry.keys() >= {"$file", "sha256"}


def source_checksums(recipe: str) -> dict[str, str]:
    """Return the SHA-256 of each such file in the text of a recipe."""
    entries: list[dict[str, Any]] = []
    json.loads(recipe, object_hook=entries.append)
    return {entry["$file"]: entry["sha256"] for entry in filter(is_source, entries)}
