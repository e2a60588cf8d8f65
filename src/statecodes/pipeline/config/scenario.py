"""A state space as the config describes it, for an experiment or for planning."""

from contextlib import suppress
from typing import Annotated, Any, Literal, Self

from pydantic import Field, NonNegativeInt, PositiveInt, model_validator

from statecodes.errors import InputError
from statecodes.papers.scenarios import build_scenario
from statecodes.pipeline.cache import cache_path, is_kept, source_state
from statecodes.pipeline.config.base import SourceFile
from statecodes.pipeline.config.reading import SpaceKeys
from statecodes.pipeline.sources import locate
from statecodes.spaces.space import Space
from statecodes.tables.text import read_text

# The keys that each kind of scenario needs, and those that it also allows.
_KEYS_BY_KIND: dict[str, tuple[list[str], list[str]]] = {
    "file": (["file"], list(SpaceKeys.model_fields)),
    "open": (["rows"], ["cols"]),
    "grid": ([], ["file", "map"]),
    "hanoi": (["disks"], []),
    "four_rooms": ([], []),
    "rooms": (["rows", "cols"], ["seed", "sides", "extra_doors"]),
    "maze": (["rows", "cols"], ["seed", "loops"]),
}

Share = Annotated[float, Field(ge=0, le=1)]


class Scenario(SpaceKeys):
    """A generator with its arguments, or any file that `read_space` reads."""

    kind: Literal["file", "open", "grid", "hanoi", "four_rooms", "rooms", "maze"] = "file"
    rows: PositiveInt | None = None
    cols: PositiveInt | None = None
    disks: PositiveInt | None = None
    file: SourceFile | None = None
    map: str | None = None
    seed: NonNegativeInt | None = None
    sides: tuple[PositiveInt, PositiveInt] | None = None
    extra_doors: Share | None = None
    loops: Share | None = None
    paths: Literal["auto", "exact", "approximate"] = "auto"

    @model_validator(mode="after")
    def _keys_suit_the_kind(self) -> Self:
        needed, allowed = _KEYS_BY_KIND[self.kind]
        given = self.model_dump(exclude={"kind", "paths"}, exclude_defaults=True)
        if strays := [key for key in given if key not in needed + allowed]:
            other = "" if "kind" in self.model_fields_set else " Give another kind."
            raise ValueError(f"the kind {self.kind} takes no {' or '.join(strays)}.{other}")
        if missing := [key for key in needed if key not in given]:
            raise ValueError(f"the kind {self.kind} needs {' and '.join(missing)}.")
        if self.kind == "grid" and len(given) != 1:
            raise ValueError("the kind grid needs either file or map, and not both.")
        return self

    def description(self) -> dict[str, Any]:
        """The arguments of `build_scenario`, all but the name."""
        given = {"kind": self.kind} | self.model_dump(exclude={"paths"}, exclude_defaults=True)
        if self.kind == "grid" and self.file:
            given["map"] = read_text(locate(given.pop("file")))[0]
        return given

    def build(self, name: str, section: str) -> Space:
        """Return the space, from the cache if possible. An error names it as `section.name`."""
        arguments, state = self.description(), None
        if "file" in arguments:
            arguments["file"] = locate(arguments["file"])
            state = source_state(arguments["file"])
        kept = cache_path(".npz", name, arguments, state)
        with suppress(InputError):
            return Space.load(kept)
        try:
            space = build_scenario(name, **arguments)
        except InputError as error:
            hint = " For another form than # and ., leave out `kind`." * bool(
                self.file and not state
            )
            raise InputError(f"{section}.{name}: {error}{hint}") from None
        if is_kept():
            space.save(kept)
        return space
