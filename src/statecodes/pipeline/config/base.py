"""The types that the sections of the config share."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict

from statecodes.errors import suggestion
from statecodes.pipeline.sources import locate


class Section(BaseModel):
    """A part of the config, in which an unknown key is an error."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True
    )


def _usable_as_file_name(name: str) -> str:
    if (
        not 0 < len(name.encode()) <= 80
        or name != name.strip()
        or name.startswith(".")
        or any(letter in "/\\{}" or unicodedata.category(letter) == "Cc" for letter in name)
    ):
        raise ValueError(
            "a name becomes a file name, so it has 1 to 80 bytes, no slash, brace or control "
            "character, no dot at its start and no space at either end"
        )
    if variable := re.search("<[a-z][a-z0-9_]*>", name):
        raise ValueError(f"Snakemake would take {variable[0]} in a file name for a variable")
    return name


def _existing(path: Path) -> Path:
    locate(path)
    return path


def _distinct_on_any_disk(entries: dict[str, Any]) -> dict[str, Any]:
    seen: dict[str, str] = {}
    for name in entries:
        first = seen.setdefault(unicodedata.normalize("NFC", name).casefold(), name)
        if first != name:
            raise ValueError(f"{first!r} and {name!r} are one file name on some disks. Rename one.")
    return entries


def as_list(given: Any) -> Any:
    """For validators: let one value stand for a list of it."""
    return [given] if isinstance(given, int | float | str) else given


Entry = TypeVar("Entry")
Name = Annotated[str, AfterValidator(_usable_as_file_name)]
Named = Annotated[
    dict[Name, Entry],
    BeforeValidator(lambda given: {} if given is None else given),
    AfterValidator(_distinct_on_any_disk),
]
SourceFile = Annotated[Path, AfterValidator(_existing)]
# Inside the braces of --config, a number arrives as text.
Neighbours = Annotated[Literal[4, 8], BeforeValidator(lambda n: {"4": 4, "8": 8}.get(str(n), n))]
OneOrMore = Annotated[list[str], BeforeValidator(as_list)]


def require_known(key: str, names: Iterable[str], known: Collection[str]) -> None:
    """For validators: refuse any of `names`, the value of `key`, that is not in `known`."""
    for name in names:
        if name not in known:
            hint = suggestion(name, known) or f" Choose from {', '.join(known)}."
            raise ValueError(f"{key}: {name!r} is unknown.{hint}")


def known_keys(settings: Any) -> BeforeValidator:
    """For a field that holds those of the dataclass `settings`: refuse any other, with a hint."""

    def check(given: Any) -> Any:
        if isinstance(given, dict):
            require_known("key", map(str, given), list(settings.__dataclass_fields__))
        return {} if given is None else given

    return BeforeValidator(check)
