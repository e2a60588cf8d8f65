"""What went into an output: the scripts, libraries and source files in the recipes behind it."""

import json
import subprocess
from contextlib import suppress
from dataclasses import dataclass, field
from importlib import metadata
from pathlib import Path
from typing import Any

from statecodes.commands.bundle import WORKFLOW_ROOT
from statecodes.pipeline.digest import code_digest
from statecodes.pipeline.records import read_record
from statecodes.pipeline.sources import source_checksums


@dataclass(frozen=True)
class Provenance:
    """The graph's edges run from a script to one that reads its outputs."""

    rule_graph: set[tuple[str, str]] = field(default_factory=set)
    versions: dict[str, str] = field(default_factory=dict)
    checksums: dict[str, str] = field(default_factory=dict)
    code: dict[str, dict[str, Any]] = field(default_factory=dict)


def trace(last: dict[str, Any]) -> Provenance:
    """Follow the records back from the recipe `last`."""
    found = Provenance()
    pending, seen = [last], set()
    while pending:
        recipe = pending.pop()
        found.versions.update(recipe["libraries"])
        found.code[recipe["script"]] = {key: recipe[key] for key in ("code", "libraries")}
        for record in filter(None, map(read_record, recipe["inputs"])):
            earlier = json.loads(record)
            found.rule_graph.add((Path(earlier["script"]).stem, Path(recipe["script"]).stem))
            if record not in seen:
                seen.add(record)
                found.checksums.update(source_checksums(record))
                pending.append(earlier)
    return found


def is_current(output: str, **values: Any) -> bool:
    """Whether `output` was made with these values, and by the code that is installed now."""
    if (record := read_record(output)) is None:
        return False
    recipe = json.loads(record)
    scripts = {WORKFLOW_ROOT / script: code for script, code in trace(recipe).code.items()}
    return values.items() <= recipe["values"].items() and all(
        script.is_file() and code_digest(script) == code for script, code in scripts.items()
    )


def commit() -> str:
    """Return the commit of the checkout, or the one that the package was installed from."""
    if (WORKFLOW_ROOT / ".git").exists():
        command = ["git", "describe", "--always", "--abbrev=40", "--exclude=*", "--dirty=, edited"]
        with suppress(OSError, subprocess.CalledProcessError):
            return subprocess.check_output(command, cwd=WORKFLOW_ROOT, text=True).strip()
    origin = json.loads(metadata.distribution("statecodes").read_text("direct_url.json") or "{}")
    return origin.get("vcs_info", {}).get("commit_id", "unknown, since this is no git checkout")
