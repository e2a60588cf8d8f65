"""The slice of the config, and of the published results, that each clustering job is given."""

from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

from statecodes.commands.config_file import read_yaml
from statecodes.errors import InputError, suggestion
from statecodes.papers.gecrp.readings import EquationReading
from statecodes.papers.gecrp.schemes import describe, is_power_of_ten, parse_scheme
from statecodes.papers.scenarios import count_moves
from statecodes.pipeline.blocks import blocks
from statecodes.pipeline.config.clustering import ClusteringConfig
from statecodes.pipeline.sources import locate

PUBLISHED = "data/published/clustering.yaml"


@dataclass(frozen=True)
class Experiments:
    """The experiments of a config, by name."""

    config: ClusteringConfig
    seed: int

    @cached_property
    def _paper(self) -> dict[str, Any]:
        return read_yaml(locate(PUBLISHED))

    @cached_property
    def judged(self) -> list[str]:
        """The selected experiments that pose the same problem as one of the paper's."""
        return [name for name in self.config.selected if self._is_comparable(name)]

    def figures(self) -> dict[int, str]:
        """The experiment behind each of the paper's figures, where the config has it."""
        published = self._paper["experiments"].items()
        return {one["figure"]: name for name, one in published if name in self.config.experiments}

    def tables(self) -> dict[int, str]:
        """The scenario behind each of the paper's tables, where an experiment uses it."""
        used = {one.scenario for one in self.config.experiments.values()}
        return {n: name for n, name in enumerate(self._paper["scenarios"], 1) if name in used}

    def published(self, name: str) -> dict[str, Any] | None:
        """What the paper says about the experiment of this name."""
        return self._paper["experiments"].get(name)

    def scenario(self, name: str) -> str:
        """The scenario of an experiment."""
        if name not in self.config.experiments:
            hint = suggestion(name, self.config.experiments)
            raise InputError(f"The config has no experiment {name!r}.{hint}")
        return self.config.experiments[name].scenario

    def repeats(self, name: str) -> int:
        """Only a verdict needs more than one master seed."""
        return self.config.repeats if self._is_comparable(name) else 1

    def blocks(self, name: str) -> list[list[int]]:
        """The numbers of the chains in each job."""
        return blocks(self.config.chains * self.repeats(name), self.config.chains_per_job)

    def block(self, name: str, number: int) -> dict[str, Any]:
        """The settings of one job's chains."""
        # The repeat varies fastest, so that more chains leave the earlier blocks as they were.
        repeats, rows = self.repeats(name), self.blocks(name)[number]
        places = [(row % repeats, row // repeats) for row in rows]
        return {"experiment": self.experiment(name), "places": places}

    def scan(self, name: str) -> dict[str, Any]:
        """Leaves out the experiment's own λ, whose change must not repeat the scan."""
        experiment = self.experiment(name)
        experiment["scale"] = None
        setup = self._paper["experiments"][name]["setup"]
        printed = {"scheme": setup["scheme"], "alpha": setup["alpha"], "scale": setup["lambda"]}
        if parse_scheme(experiment["scheme"]).kernel == "P":
            experiment["scheme"] = setup["scheme"]
        return {
            "experiment": experiment,
            "scales": self.config.scan.scales(),
            "scan_repeats": self.config.scan.repeats,
            "printed": printed if printed["scale"] else None,
            "repeats": self.config.repeats,
            "chains": self.config.chains,
        }

    def null(self, name: str) -> dict[str, Any]:
        """The arguments of `run_null`. It may choose its λ where the experiment's was chosen."""
        is_free = self._is_calibrated(name) and self.config.experiments[name].scale is not None
        return {
            "experiment": self.experiment(name),
            "repeats": self.config.repeats,
            "chains": self.config.chains,
            "other_scales": list(filter(is_power_of_ten, self.config.scan.scales())) * is_free,
            "scan_repeats": self.config.scan.repeats,
        }

    def trial(self, name: str) -> dict[str, Any]:
        """What it takes to run and score an experiment under any reading."""
        experiment = {
            key: value for key, value in self.experiment(name).items() if key != "reading"
        }
        posed = {"published": self.published(name), "task": self.task(name)}
        return {"experiment": experiment, "scenario": self.scenario(name), **posed}

    def label(self, name: str) -> dict[str, Any]:
        """What figures and tables say about an experiment."""
        one = self.config.experiments[name]
        names, task = self.config.spaces[one.scenario].names, self.config.tasks[name]
        calibrated, text = self._is_calibrated(name), describe(one.scheme, one.alpha, one.scale)
        if calibrated:
            text += " (calibrated)" if one.scale else " (calibrated: P-kernel in place of Eq. 16)"
        if self.config.chosen_reading != EquationReading():
            text += f", under the reading {self.config.reading}"
        return {
            "name": name,
            "scenario": one.scenario,
            "scheme": one.scheme,
            "alpha": one.alpha,
            "scale": one.scale,
            "calibrated": calibrated,
            "text": text,
            "start_name": None if task["start"] is None else names[task["start"]],
            "goal_names": [names[goal] for goal in task["goals"]],
            **task,
        }

    def entry(self, name: str) -> dict[str, Any]:
        """The label, with what the paper says about the experiment of that name."""
        paper = {"published": self.published(name), "judged": self._is_comparable(name)}
        return self.label(name) | paper

    def task(self, name: str) -> dict[str, Any]:
        """The fields of the `Task` that an experiment's checks look at."""
        space, ends = self.config.spaces[self.scenario(name)], self.config.tasks[name]
        starts = [] if ends["start"] is None else [ends["start"]]
        return {
            "goals": ends["goals"],
            "from_goals": count_moves(space, ends["goals"]).tolist(),
            "from_start": count_moves(space, starts).tolist(),
            "moves": space.moves().tolist(),
        }

    def entries(self, scenario: str | None = None) -> list[dict[str, Any]]:
        """Those of the selected experiments. A scenario that has none of them gets all its own."""
        if scenario is None:
            return list(map(self.entry, self.config.selected))
        names = [name for name in self.config.experiments if self.scenario(name) == scenario]
        return list(map(self.entry, [n for n in names if n in self.config.selected] or names))

    def calibrated(self) -> dict[str, bool]:
        """Whether each selected experiment departs from the printed set-up."""
        return {name: self._is_calibrated(name) for name in self.config.selected}

    def experiment(self, name: str) -> dict[str, Any]:
        """The fields of an `Experiment`."""
        settings = self.config.experiments[name].model_dump(include={"scheme", "alpha", "scale"})
        shared: dict[str, Any] = {"name": name, "seed": self.seed, "sweeps": self.config.sweeps}
        direction = {"directed": self.config.spaces[self.scenario(name)].directed}
        shared["reading"] = asdict(self.config.chosen_reading)
        return shared | settings | self.config.tasks[name] | direction

    def _is_comparable(self, name: str) -> bool:
        if not (published := self.published(name)):
            return False
        setup, one = published["setup"], self.config.experiments[name]
        space, task = self.config.spaces[one.scenario], self.config.tasks[name]
        start = None if task["start"] is None else space.states[task["start"]]
        return (
            self._paper["scenarios"][setup["scenario"]]
            == {"states": len(space), "edges": len(space.indices) // 2}
            and not space.directed
            and space.weights is None
            and space.states == list(range(1, len(space) + 1))
            and parse_scheme(setup["scheme"]).model == parse_scheme(one.scheme).model
            and setup.get("start") == start
            and set(setup.get("goals", ())) == {space.states[goal] for goal in task["goals"]}
        )

    def _is_calibrated(self, name: str) -> bool:
        """Any kernel, α or λ but the printed ones counts, so the mark cannot be forgotten."""
        if not self._is_comparable(name):
            return False
        one, setup = self.config.experiments[name], self._paper["experiments"][name]["setup"]
        printed = setup["scheme"], setup["alpha"], setup["lambda"]
        return (one.scheme, one.alpha, one.scale) != printed
