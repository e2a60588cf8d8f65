"""How a rule runs a script, so that Snakemake reruns exactly what has changed.

A job's *recipe* holds its settings, the names of its inputs and outputs, the checksums of the
source files that it reads, and the digest of its code. The job gets the recipe in a file that is
named after its content, so no other command can change it. A job that succeeds leaves the recipe
as the record of its outputs, and is due again when the two differ.
"""

import dataclasses
import hashlib
import json
import shlex
from collections.abc import Callable, Iterator, Mapping
from functools import cache
from os.path import relpath
from pathlib import Path
from typing import Any

from statecodes.commands.bundle import WORKFLOW_ROOT
from statecodes.errors import InputError
from statecodes.pipeline.digest import code_digest
from statecodes.pipeline.records import read_record
from statecodes.pipeline.sources import locate
from statecodes.spaces.files.companions import files_read
from statecodes.storage import checksum, write_text

_HANDED_OUT = Path(".snakemake/recipes")
_MOST_CHANGES_NAMED = 4


@dataclasses.dataclass(frozen=True)
class Recipe:
    """A job's recipe, as JSON `text`."""

    text: str
    outputs: tuple[str, ...]

    @property
    def path(self) -> Path:
        """The file from which the job reads it."""
        return _HANDED_OUT / f"{hashlib.sha256(self.text.encode()).hexdigest()[:20]}.json"

    def hand_out(self) -> None:
        """Write that file."""
        write_text(self.path, self.text)

    def changes(self) -> str:
        """Say how the outputs' records differ from this recipe, or return "" if they do not."""
        for output in self.outputs:
            record = read_record(output)
            if record is None:
                return "no record"
            if record != self.text:
                places = list(_differences(json.loads(record), json.loads(self.text)))
                more = ["..."] * (len(places) > _MOST_CHANGES_NAMED)
                return "new " + ", ".join(places[:_MOST_CHANGES_NAMED] + more)
        return ""


class Script:
    """A value for `params:` that starts `path`, a script of the workflow, with `values`.

    `python` is the command that starts the interpreter. Each of `values` reaches the script's
    `main` by its name, and is JSON data or a function of the wildcards that returns such data.
    A `Path` anywhere in them is a file that no job makes, which is judged by its content.
    """

    def __init__(self, python: list[str], path: str, /, **values: Any) -> None:
        self._python, self._path, self._values = python, path, values
        self._recipes: dict[tuple[tuple[str, ...], ...], Recipe] = {}

    # Snakemake does not compare a param that takes `input` or `output` with its last value. That
    # suits this one, which changes with the place of installation.
    def __call__(self, wildcards: Any, input: Any, output: Any) -> str:
        launch = [*self._python, "-P", "-m", "statecodes.pipeline.launch"]
        recipe = self.recipe(wildcards, input, output)
        return shlex.join([*launch, str(recipe.path), str(WORKFLOW_ROOT / self._path)])

    def recipe(self, wildcards: Any, input: Any, output: Any) -> Recipe:
        """A job keeps its first recipe, even if a source file is edited during the run."""
        inputs, outputs = key = tuple(map(str, input)), tuple(map(str, output))
        if key not in self._recipes:
            values = {
                name: value(wildcards) if callable(value) else value
                for name, value in self._values.items()
            }
            content = {"script": self._path, "values": values, "inputs": inputs, "outputs": outputs}
            text = json.dumps(content | _script_digest(self._path), indent=1, default=_plain)
            self._recipes[key] = Recipe(text + "\n", outputs)
        return self._recipes[key]


@cache
def _script_digest(path: str) -> dict[str, dict[str, str]]:
    if not (WORKFLOW_ROOT / path).is_file():
        raise InputError(f"{WORKFLOW_ROOT / path}: no such script.")
    return code_digest(WORKFLOW_ROOT / path)


_checksum: Callable[[Path], str] = cache(checksum)


def _source(path: Path) -> dict[str, Any]:
    return {"$file": path.as_posix(), "sha256": _checksum(locate(path))}


def _plain(value: Any) -> Mapping[str, Any]:
    if isinstance(value, Path):
        file, *others = filter(Path.is_file, files_read(locate(value)))
        # Named from the first, so that the recipe holds no place of installation.
        beside = [_source(value.parent / relpath(other, file.parent)) for other in others]
        return _source(value) | ({"beside": beside} if beside else {})
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return dataclasses.asdict(value)
    if hasattr(value, "model_dump"):
        return value.model_dump()
    raise InputError(f"A script's values must be JSON data or paths, and {value!r} is neither.")


def _differences(old: Any, new: Any, place: str = "") -> Iterator[str]:
    if isinstance(old, dict) and isinstance(new, dict) and list(old) == list(new):
        for key in new:
            yield from _differences(old[key], new[key], f"{place}.{key}" if place else key)
    elif json.dumps(old) != json.dumps(new):
        yield place.removeprefix("values.") or "recipe"
