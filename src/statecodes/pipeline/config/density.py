"""The `data`, `density` and `compare` sections of config.yaml."""

from dataclasses import asdict
from typing import Annotated, Any, Literal, Self

from pydantic import (
    Field,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    TypeAdapter,
    model_validator,
)

from statecodes.datasets.catalogue import ROBOT_JOINTS, UCI_SETS, WINES
from statecodes.density.settings import Protocol
from statecodes.papers.comparison.methods import METHOD_TITLES
from statecodes.pipeline.config.base import Section, known_keys, require_known

# A standard error needs two runs, and cross-validation a few rows in each fold.
RunCount = Annotated[int, Field(ge=2)]
RowCount = Annotated[int, Field(ge=20)]


ProtocolChanges = Annotated[dict[str, Any], known_keys(Protocol)]
WineTarget = Literal["fixed_acidity", "quality"]
_PROTOCOLS = TypeAdapter(Protocol)  # slow to make, and used hundreds of times in each run


def changed(protocol: Protocol, changes: dict[str, Any]) -> Protocol:
    """Return the protocol with these changes, which are checked as the config's own are."""
    return _PROTOCOLS.validate_python(asdict(protocol) | changes)


class DataConfig(Section):
    mirror: str | None = None
    if_missing: Literal["skip", "error"] = "skip"
    timeout: PositiveFloat = 60.0
    retries: NonNegativeInt = 2


class ArtificialConfig(Section):
    runs: RunCount
    training_rows: Annotated[list[RowCount], Field(min_length=1)]
    test_rows: PositiveInt
    illustration_rows: RowCount
    protocol: ProtocolChanges = Field(default_factory=lambda: {"n_search_centres": 100})


class DensityConfig(Section):
    only: list[str] | None = None
    runs: RunCount
    runs_per_job: PositiveInt
    training_rows: dict[str, RowCount]
    robot_rows: RowCount
    artificial: ArtificialConfig
    wine_target: WineTarget = "fixed_acidity"
    protocol: Annotated[Protocol, known_keys(Protocol)] = Protocol()
    robot_protocol: ProtocolChanges = Field(
        default_factory=lambda: {"n_search_centres": 100, "patience": 2}
    )

    @model_validator(mode="after")
    def _known_datasets(self) -> Self:
        require_known("training_rows", self.training_rows, [*UCI_SETS, *ROBOT_JOINTS])
        require_known("only", self.only or (), self.training_rows)
        for name in self.selected:
            rows = UCI_SETS[name].rows if name in UCI_SETS else self.robot_rows
            if self.training_rows[name] >= rows:
                raise ValueError(f"training_rows.{name}: leaves none of its {rows} rows to test.")
        changed(self.protocol, self.robot_protocol)
        changed(self.protocol, self.artificial.protocol)
        return self

    def benchmark(self, name: str) -> dict[str, Any]:
        """The settings of one row of Table 11.1, without those that do not bear on it."""
        changes = self.robot_protocol if name in ROBOT_JOINTS else {}
        return {
            "n_train": self.training_rows[name],
            "protocol": asdict(changed(self.protocol, changes)),
            "first_input_as_target": name in WINES and self.wine_target == "fixed_acidity",
        }

    @property
    def artificial_protocol(self) -> Protocol:
        return changed(self.protocol, self.artificial.protocol)

    @property
    def selected(self) -> list[str]:
        return [name for name in self.training_rows if self.only is None or name in self.only]


class CompareConfig(Section):
    runs: RunCount
    methods: Annotated[list[str], Field(min_length=1)]

    @model_validator(mode="after")
    def _known_methods(self) -> Self:
        require_known("methods", self.methods, METHOD_TITLES)
        return self
