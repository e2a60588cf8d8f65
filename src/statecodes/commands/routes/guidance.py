"""Where the clusters of `statecodes plan` come from: a file, or a fit."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from statecodes.base import Progress
from statecodes.commands.routes.request import Request
from statecodes.errors import InputError
from statecodes.planning.registry import PLANNERS
from statecodes.spaces.space import Space


@dataclass(frozen=True)
class Guidance:
    partition: Path | None
    model: str | None
    by_probability: bool | None
    resolution: float
    paths: str
    seed: int
    progress: Progress

    def __post_init__(self) -> None:
        if self.partition and self._sets_fit:
            raise InputError(
                "--partition gives the clusters: leave out --model, --resolution, --paths."
            )
        if self.partition and not self.partition.exists():
            raise InputError(f"{self.partition}: no such file.")

    @property
    def _sets_fit(self) -> bool:
        return bool(self.model or self.resolution != 1 or self.paths != "auto")

    @property
    def asked(self) -> bool:
        """Whether the user gave clusters, or said how to find them."""
        return bool(self.partition) or self._sets_fit

    def levels(self, space: Space, request: Request) -> tuple[np.ndarray, np.ndarray | None]:
        """Return nested partitions, and the values that rank their clusters, if any do."""
        # The default route needs none of these, and they take longer to import than it to find.
        from statecodes.clustering.clusterer import Clusterer
        from statecodes.clustering.models import find_model
        from statecodes.commands.partition_file import read_partition

        if self.partition:
            labels, values = read_partition(self.partition, space, bool(self.by_probability))
            return labels[None], values
        own = PLANNERS.get(request.planner, "struc")
        model = self.model or own
        fit = Clusterer(model, resolution=self.resolution, paths=self.paths, random_state=self.seed)
        fit.start = request.start if find_model(model).takes_start else None
        fit.goals = request.goals if find_model(model).goals else None
        fit.fit(space, progress=self.progress)
        by_value = model == own != "struc" if self.by_probability is None else self.by_probability
        return fit.levels_[fit.level_ :], fit.log_probability_ if by_value else None
