"""The `clustering:` section of config.yaml."""

import math
from collections.abc import Callable
from functools import cached_property
from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    Field,
    PositiveFloat,
    PositiveInt,
    model_validator,
)

from statecodes.clustering.kernels import check_kernel
from statecodes.clustering.models import check_task, find_model
from statecodes.errors import InputError
from statecodes.papers.gecrp.readings import EquationReading
from statecodes.papers.gecrp.schemes import parse_scheme
from statecodes.papers.scenarios import count_moves
from statecodes.pipeline.config.base import (
    Name,
    Named,
    OneOrMore,
    Section,
    known_keys,
    require_known,
)
from statecodes.pipeline.config.scenario import Scenario
from statecodes.spaces.space import Space

# An experiment holds several dense matrices of all pairs of states.
MAX_EXPERIMENT_STATES = 5_000


class ExperimentEntry(Section):
    """One experiment. `scale` is λ."""

    scenario: Name
    scheme: Annotated[str, AfterValidator(lambda name: str(parse_scheme(name)))]
    alpha: PositiveFloat
    scale: PositiveFloat | None = Field(None, alias="lambda")
    start: str | None = None
    goals: OneOrMore = Field(default_factory=list)

    def task(self, space: Space) -> dict[str, Any]:
        """The start and goals as table positions. Those marked on a map are the defaults."""
        model, kernel = parse_scheme(self.scheme)
        start = None if self.start is None else space.index(self.start)
        goals = [space.index(goal) for goal in self.goals]
        if start is None and find_model(model).takes_start:
            start = space.start
        if not goals and find_model(model).goals:
            goals = list(space.goals)
        check_task(model, start is not None, len(goals))
        check_kernel(model, kernel, self.scale)
        if kernel == "P" and self.scale is not None:
            raise InputError("The P kernel has no λ. Remove lambda, or set it to null.")
        if len({start, *goals}) <= len(goals):
            raise InputError("A state is given twice among the start and the goals.")
        ends = goals if start is None else [start, *goals]
        # Among one-way moves, the goals of allg need not reach one another.
        must_join = model == "path" or (model == "allg" and not space.directed)
        if must_join and math.inf in count_moves(space, ends[:1])[0, ends]:
            raise InputError(f"The {model} model needs its states joined, and walls part them.")
        return {"start": start, "goals": goals}


class ScaleScan(Section):
    """The range of λ over which the paper's experiments are also run."""

    lowest: PositiveFloat = 1e-10
    highest: PositiveFloat = 1.0
    per_decade: Annotated[int, Field(ge=1, le=20)] = 5
    repeats: PositiveInt = 3

    @model_validator(mode="after")
    def _is_a_range(self) -> Self:
        if self.highest <= self.lowest:
            raise ValueError("highest must be above lowest.")
        return self

    def scales(self) -> list[float]:
        """Return the values of λ, to two digits."""
        ends = (round(math.log10(end) * self.per_decade) for end in (self.lowest, self.highest))
        steps = range(next(ends), next(ends) + 1)
        return [float(f"{10 ** (step / self.per_decade):.2g}") for step in steps]


class ClusteringConfig(Section):
    """The section. An experiment that `only` leaves out is checked when a target asks for it."""

    only: list[Name] | None = None
    chains: PositiveInt = 25
    sweeps: PositiveInt = 50
    repeats: PositiveInt = 10
    chains_per_job: PositiveInt = 250
    scan: ScaleScan = ScaleScan()
    reading: Name = "ours"
    readings: Named[Annotated[EquationReading, known_keys(EquationReading)]] = Field(
        default_factory=lambda: {"ours": EquationReading()}
    )
    scenarios: Named[Scenario] = Field(default_factory=dict)
    experiments: Named[ExperimentEntry] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _entries_fit_together(self) -> Self:
        require_known("only", self.only or (), self.experiments)
        require_known("reading", [self.reading], self.readings)
        for name, experiment in self.experiments.items():
            require_known(f"experiments.{name}.scenario", [experiment.scenario], self.scenarios)
        for name in self.selected:
            _ = self.tasks[name]
        return self

    @property
    def chosen_reading(self) -> EquationReading:
        """The reading of the equations that the experiments follow."""
        return self.readings[self.reading]

    @cached_property
    def selected(self) -> dict[str, ExperimentEntry]:
        """The experiments that `only` names, or all."""
        wanted = self.experiments if self.only is None else self.only
        return {name: one for name, one in self.experiments.items() if name in wanted}

    @cached_property
    def used_scenarios(self) -> list[str]:
        """The scenarios of the selected experiments."""
        used = [experiment.scenario for experiment in self.selected.values()]
        return [name for name in self.scenarios if name in used]

    @cached_property
    def spaces(self) -> dict[str, Space]:
        """Each scenario's space, built when it is first looked up."""
        return _OnDemand(self._space)

    @cached_property
    def tasks(self) -> dict[str, dict[str, Any]]:
        """Each experiment's start and goals, checked when they are first looked up."""
        return _OnDemand(self._task)

    def _task(self, name: str) -> dict[str, Any]:
        space = self.spaces[self.experiments[name].scenario]
        try:
            return self.experiments[name].task(space)
        except InputError as error:
            raise InputError(f"experiments.{name}: {error}") from None

    def _space(self, name: str) -> Space:
        space = self.scenarios[name].build(name, "scenarios")
        if len(space) > MAX_EXPERIMENT_STATES:
            raise InputError(
                f"scenarios.{name}: has {len(space):,} states, and the limit for an experiment is "
                f"{MAX_EXPERIMENT_STATES:,}. `statecodes cluster` takes larger spaces."
            )
        return space


class _OnDemand(dict[str, Any]):
    def __init__(self, make: Callable[[str], Any]) -> None:
        self._make = make

    def __missing__(self, name: str) -> Any:
        return self.setdefault(name, self._make(name))
