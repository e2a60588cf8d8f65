"""What the user has said about a source, and what its reader has to tell them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from numpy.typing import ArrayLike

from statecodes.errors import InputError
from statecodes.notes import Note
from statecodes.spaces.building import build_space
from statecodes.spaces.formats import MAP_FORMATS, ROW_FORMATS
from statecodes.spaces.options import SpaceOptions
from statecodes.spaces.space import Space

_WITHOUT_NUMBERS = (*MAP_FORMATS, "gymnasium", "counted", "adjlist", "sif")


@dataclass(frozen=True)
class Request(SpaceOptions):
    """The arguments of `read_space`. `name` is the source as errors call it."""

    name: str
    notes: list[str] = field(default_factory=list)
    graphs: list[Any] = field(default_factory=list)  # the networkx graph that was read, if any

    def fault(self, cause: str, line: int | None = None) -> InputError:
        return InputError(f"{self.name}{'' if line is None else f', line {line}'}: {cause}")

    def note(self, kind: str, message: str) -> None:
        self.notes.append(Note(kind, message))

    def check_fits(self, format: str) -> None:
        """Refuse a stated format that the source is not, and options that would have no effect."""
        if self.format not in (None, format):
            raise self.fault(f"is in the format {format}, not {self.format}. Leave out --format.")
        if format not in MAP_FORMATS and (self.neighbours != 4 or self.terrain):
            option = "terrain" if self.terrain else "neighbours"
            raise self.fault(f"lists its own moves, and {option} applies only to maps.")
        if self.axes and format != "matrix":
            raise self.fault(f"is in the format {format}, and axes applies only to arrays.")
        if format not in ROW_FORMATS and self.columns:
            raise self.fault(f"is in the format {format}, which has no columns to name.")
        if format in _WITHOUT_NUMBERS and (self.weight or self.cost):
            hint = " On a map, --terrain gives costs." * (format in MAP_FORMATS)
            raise self.fault(f"is in the format {format}, which has no columns to name.{hint}")

    def build(
        self,
        format: str,
        states: Sequence[Any],
        origin: ArrayLike,
        target: ArrayLike,
        *,
        one_way: bool = True,
        columns: Mapping[str, list[str]] | None = None,
        unused: Sequence[str] = (),
        **rows: Any,
    ) -> Space:
        """Call `build_space`. `one_way` is what the format means, unless the user overrules it."""
        self.check_fits(format)
        if self.min_count is not None:
            rows["min_count"] = self.min_count
        return build_space(
            states,
            origin,
            target,
            two_way=not (one_way if self.directed is None else self.directed),
            unweighted=self.unweighted,
            name=self.name,
            notes=self.notes,
            facts={"format": format, "columns": dict(columns or {})}
            | ({"unused": list(unused)} if unused else {}),
            **rows,
        )

    def note_bare_weight(self, what: str = "the column 'weight'", name: str = "weight") -> None:
        if not self.unweighted:
            said = (
                f"Left out {what}, which could be a strength or a cost. Use it with "
                f"--weight {name} or --cost {name} (in Python, read_space's weight= or cost=)."
            )
            self.note("bare_weight", said)
