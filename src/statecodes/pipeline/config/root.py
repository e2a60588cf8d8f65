"""The top level of config.yaml."""

from typing import Any, Self

from pydantic import Field, NonNegativeInt, field_validator, model_validator

from statecodes.pipeline.config.base import Named, Section, require_known
from statecodes.pipeline.config.clustering import ClusteringConfig
from statecodes.pipeline.config.control import ControlConfig
from statecodes.pipeline.config.density import CompareConfig, DataConfig, DensityConfig
from statecodes.pipeline.config.figures import FiguresConfig
from statecodes.pipeline.config.own import OwnLog, OwnSpace, OwnTable
from statecodes.pipeline.config.planning import PlanningConfig
from statecodes.pipeline.config.sensitivity import SensitivityConfig


class Config(Section):
    """The whole config."""

    seed: NonNegativeInt = 0
    note: str = ""
    own_spaces: Named[OwnSpace] = Field(default_factory=dict)
    own_tables: Named[OwnTable] = Field(default_factory=dict)
    own_logs: Named[OwnLog] = Field(default_factory=dict)
    figures: FiguresConfig = FiguresConfig()
    clustering: ClusteringConfig
    planning: PlanningConfig
    data: DataConfig = DataConfig()
    density: DensityConfig
    sensitivity: SensitivityConfig = SensitivityConfig()
    compare: CompareConfig
    control: ControlConfig = ControlConfig()

    @field_validator("note", mode="before")
    @classmethod
    def _none_is_empty(cls, given: Any) -> Any:
        return "" if given is None else given

    @model_validator(mode="after")
    def _sensitivity_fits_the_rest(self) -> Self:
        require_known("sensitivity.readings", self.tried_readings, self.clustering.readings)
        for name, changes in self.sensitivity.undone.items():
            if name.startswith("seed "):
                raise ValueError(f"sensitivity.undone: {name!r} is kept for a seed. Rename it.")
            if changes:
                changes.applied_to(self.density)
        return self

    @property
    def tried_readings(self) -> list[str]:
        """The readings of the `sensitivity` target. The one that the experiments follow leads."""
        named = self.sensitivity.readings
        others = self.clustering.readings if named is None else named
        return list(dict.fromkeys([self.clustering.reading, *others]))
