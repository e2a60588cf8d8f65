"""The keys that say how a file of states is read."""

from typing import Any

from pydantic import PositiveInt

from statecodes.pipeline.config.base import Neighbours, OneOrMore, Section


class Reading(Section):
    """The options of `load_space`."""

    format: str | None = None
    neighbours: Neighbours = 4
    directed: bool | None = None
    weight: str | None = None
    cost: str | None = None
    min_count: PositiveInt | None = None
    unweighted: bool = False
    columns: dict[str, OneOrMore] | None = None
    sheet: str | None = None
    axes: str | None = None

    def reading(self) -> dict[str, Any]:
        """Return those that are not at their defaults."""
        return self.model_dump(include=set(Reading.model_fields), exclude_defaults=True)
