"""The entries of config.yaml for the user's own spaces, tables and logs.

Each is checked against its file here, because Snakemake deletes a job's old results before the job
can fail.
"""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from statecodes.pipeline.cache import file_state, remembered
from statecodes.pipeline.config.base import Neighbours, OneOrMore, Section, SourceFile, as_list
from statecodes.pipeline.sources import locate

_FIT_SETTINGS = {"model", "start", "goals", "resolution", "paths", "level", "method"}


class _OwnFile(Section):
    file: SourceFile

    @model_validator(mode="after")
    def _fits_its_file(self) -> Self:
        remembered(self._check, repr(self), file_state(locate(self.file)))
        return self

    def _check(self) -> None:
        raise NotImplementedError


class OwnSpace(_OwnFile):
    """The arguments of `cluster_file`."""

    model: str | None = None
    start: str | None = None
    goals: OneOrMore | None = None
    resolution: Annotated[float, Field(ge=0.1, le=10)] = 1.0
    format: str | None = None
    neighbours: Neighbours = 4
    directed: bool | None = None
    paths: Literal["auto", "exact", "approximate"] = "auto"
    level: Annotated[int, Field(ge=0)] | None = None
    method: Literal["auto", "ladder", "gibbs"] = "auto"
    weight: str | None = None
    cost: str | None = None
    min_count: Annotated[int, Field(ge=1)] | None = None
    unweighted: bool = False
    columns: dict[str, OneOrMore] | None = None
    sheet: str | None = None
    axes: str | None = None

    def _check(self) -> None:
        from statecodes.clustering.clusterer import Clusterer
        from statecodes.spaces.readers import load_space

        reading = self.model_dump(exclude=_FIT_SETTINGS | {"file"})
        space = load_space(locate(self.file), **reading)
        Clusterer(**self.model_dump(include=_FIT_SETTINGS))._resolve(space)


class OwnTable(_OwnFile):
    """The arguments of `fit_table`."""

    targets: Annotated[OneOrMore, Field(min_length=1)]
    inputs: OneOrMore = Field(default_factory=list)
    ignore: OneOrMore = Field(default_factory=list)
    categorical: OneOrMore = Field(default_factory=list)
    group: str | None = None
    time: str | None = None
    support: OneOrMore = Field(default_factory=list)
    missing: OneOrMore = Field(default_factory=list)
    sheet: str | None = None
    decimal: Literal["point", "comma"] | None = None

    def _check(self) -> None:
        from statecodes.commands.modelling.columns import target_kinds, training_data
        from statecodes.tables.table import read_table

        reading = self.model_dump(include={"sheet", "decimal", "missing"})
        table = read_table(locate(self.file), expected=[*self.targets, *self.inputs], **reading)
        columns = self.targets, self.inputs, self.ignore, self.categorical
        target_kinds(table, training_data(table, *columns, self.group, self.time), self.support)


class OwnLog(_OwnFile):
    """The arguments of `learn_log`."""

    action: Annotated[OneOrMore, Field(min_length=1)]
    reward: str | None = None
    terminated: str | None = None
    truncated: str | None = None
    episode: str | None = None
    observation: OneOrMore = Field(default_factory=list)
    next: OneOrMore = Field(default_factory=list)
    ignore: OneOrMore = Field(default_factory=list)
    discount: Annotated[float, Field(gt=0, lt=1)] = 0.99
    reduce: bool = True
    missing: OneOrMore = Field(default_factory=list)
    sheet: str | None = None
    decimal: Literal["point", "comma"] | None = None

    def _check(self) -> None:
        from statecodes.commands.control.log_file import ROLES, read_log_file
        from statecodes.tables.table import read_table

        given = {role: as_list(getattr(self, role) or []) for role in ROLES}
        reading = self.model_dump(include={"sheet", "decimal", "missing"})
        expected = [name for names in given.values() for name in names]
        read_log_file(read_table(locate(self.file), expected=expected, **reading), given)
