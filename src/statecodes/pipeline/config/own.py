"""The entries of config.yaml for the user's own spaces, tables and logs."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AliasChoices, Field, field_validator

from statecodes.pipeline.cache import remembered, source_state
from statecodes.pipeline.config.base import OneOrMore, Section
from statecodes.pipeline.config.reading import LogKeys, SpaceKeys, TableKeys
from statecodes.pipeline.sources import locate

_FIT_SETTINGS = {"model", "start", "goals", "resolution", "paths", "level", "method"}
_FIT_SETTINGS |= {"n_clusters", "lag"}


class _OwnFile(Section):
    file: Path

    def check(self) -> None:
        """Refuse an entry that does not fit its file."""
        remembered(self._check, repr(self), source_state(locate(self.file)))

    def _check(self) -> None:
        raise NotImplementedError


class OwnSpace(_OwnFile, SpaceKeys):
    """The arguments of `cluster_file`."""

    model: str | None = None
    start: str | None = None
    goals: OneOrMore | None = None
    resolution: Annotated[float, Field(ge=0.1, le=10)] = 1.0
    paths: Literal["auto", "exact", "approximate"] = "auto"
    level: Annotated[int, Field(ge=0)] | None = None
    method: Literal["auto", "ladder", "gibbs"] = "auto"
    n_clusters: Annotated[
        int | None, Field(ge=1, validation_alias=AliasChoices("clusters", "n_clusters"))
    ] = None
    lag: Annotated[int, Field(ge=1)] = 1

    def _check(self) -> None:
        from statecodes.clustering.clusterer import Clusterer
        from statecodes.spaces.readers import load_space

        space = load_space(locate(self.file), **self.reading())
        Clusterer(**self.model_dump(include=_FIT_SETTINGS))._resolve(space)


class OwnTable(_OwnFile, TableKeys):
    """The arguments of `fit_table`."""

    targets: Annotated[OneOrMore, Field(min_length=1)]
    inputs: OneOrMore = Field(default_factory=list)
    ignore: OneOrMore = Field(default_factory=list)
    categorical: OneOrMore = Field(default_factory=list)
    group: str | None = None
    time: str | None = None
    weight: str | None = None
    support: OneOrMore = Field(default_factory=list)

    def _check(self) -> None:
        from statecodes.commands.modelling.columns import target_kinds, training_data
        from statecodes.tables.table import read_table

        expected = [*self.targets, *self.inputs]
        table = read_table(locate(self.file), expected=expected, **self.reading())
        columns = self.targets, self.inputs, self.ignore, self.categorical
        data = training_data(table, *columns, self.group, self.time, self.weight)
        target_kinds(table, data, self.support)


class OwnLog(_OwnFile, LogKeys):
    """The arguments of `learn_log`."""

    action: Annotated[OneOrMore, Field(min_length=1)]
    track: OneOrMore = Field(default_factory=list)
    discount: Annotated[float, Field(gt=0, lt=1)] = 0.99
    reduce: bool = True

    @field_validator("track", mode="before")
    @classmethod
    def _as_flags(cls, given: Any) -> Any:
        return [f"{k}={v}" for k, v in given.items()] if isinstance(given, dict) else given

    def _check(self) -> None:
        from statecodes.commands.control.task import read_task

        read_task(locate(self.file), self.action, self.track, **self.reading())
