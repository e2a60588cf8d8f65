"""The `sensitivity:` section of config.yaml."""

from typing import Annotated

from pydantic import AfterValidator, Field, PositiveFloat, PositiveInt

from statecodes.pipeline.config.base import Name, Named, Section
from statecodes.pipeline.config.density import DensityConfig, ProtocolChanges, WineTarget, changed

Sweep = Annotated[list[PositiveFloat], AfterValidator(lambda values: sorted(set(values)))]


class Undone(Section):
    """Changes to the `density` section that undo a calibrated choice."""

    wine_target: WineTarget | None = None
    protocol: ProtocolChanges = Field(default_factory=dict)

    def applied_to(self, density: DensityConfig) -> DensityConfig:
        protocol = changed(density.protocol, self.protocol)
        target = self.wine_target or density.wine_target
        return density.model_copy(update={"protocol": protocol, "wine_target": target})


class SensitivityConfig(Section):
    """The section. An entry of `undone` that is null is left out."""

    readings: list[Name] | None = None
    lambdas: Sweep = Field(default_factory=lambda: [10.0**power for power in range(-10, 1)])
    alphas: Sweep = Field(default_factory=list)
    repeats: PositiveInt = 3
    master_seeds: PositiveInt = 5
    undone: Named[Undone | None] = Field(default_factory=dict)
