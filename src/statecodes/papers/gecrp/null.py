"""An experiment run again with hops in place of the paper's sums over paths."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from statecodes.papers.gecrp.experiments import Experiment
from statecodes.papers.gecrp.partition_checks import Task
from statecodes.papers.gecrp.path_tables import table_under
from statecodes.papers.gecrp.readings import HOPS
from statecodes.papers.gecrp.verdicts import Null, Score, score
from statecodes.spaces.space import Space


def run_null(
    experiment: Experiment,
    space: Space,
    published: Mapping[str, Any],
    task: Task,
    repeats: int,
    chains: int,
    other_scales: Sequence[float] = (),
    scan_repeats: int = 1,
) -> Null:
    """Score the null with the experiment's own settings and seeds.

    Where the experiment's λ was chosen to match the paper, give the null that freedom too, as
    `other_scales`. It then takes the one that does best on the scan's seeds, if its own fails.
    """
    embedding = experiment.embed(table_under(HOPS, space).log_weight)

    def scored(scale: float | None, count: int, purpose: str) -> Score:
        trial = replace(experiment, scale=scale)
        return score(published, trial.outcomes(embedding, count, chains, purpose), task)

    own = Null(scored(experiment.scale, repeats, "result"), experiment.scale)
    if all(own.score.passed) or not other_scales:
        return own
    best = max(other_scales, key=lambda scale: scored(scale, scan_repeats, "scan").standing)
    tuned = Null(scored(best, repeats, "result"), best)
    return max(own, tuned, key=lambda null: null.score.standing)
