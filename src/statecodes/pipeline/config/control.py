"""The `control:` section of config.yaml."""

from typing import Annotated, Self

from pydantic import Field, NonNegativeInt, PositiveInt, model_validator

from statecodes.papers.control.names import METHOD_TITLES, SYSTEM_NAMES, applies
from statecodes.pipeline.config.base import OneOrMore, Section, require_known


class ControlConfig(Section):
    systems: Annotated[OneOrMore, Field(min_length=1)] = Field(default=list(SYSTEM_NAMES))
    methods: Annotated[OneOrMore, Field(min_length=1)] = Field(default=list(METHOD_TITLES))
    runs: PositiveInt = 3
    steps: Annotated[int, Field(ge=500)] | None = None
    nuisance: Annotated[NonNegativeInt, Field(le=500)] = 20
    episodes: PositiveInt = 30

    @model_validator(mode="after")
    def _known_names(self) -> Self:
        require_known("systems", self.systems, SYSTEM_NAMES)
        require_known("methods", self.methods, METHOD_TITLES)
        if not self.trials:
            raise ValueError("none of these methods applies to a rig. Add ours.")
        return self

    @property
    def trials(self) -> list[tuple[str, str]]:
        return [(x, method) for x in self.systems for method in self.methods if applies(method, x)]
