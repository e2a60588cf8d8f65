"""Verdicts on the geCRP paper's 17 experiments, and the choice of λ where its own fails."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import compress, groupby
from typing import Any, NamedTuple, get_args

import numpy as np

from statecodes.papers.gecrp.judgement import Judgement
from statecodes.papers.gecrp.outcomes import Outcome, most_found
from statecodes.papers.gecrp.partition_checks import Check, Task, build_checks, printed_clusters
from statecodes.papers.gecrp.schemes import (
    departure,
    describe,
    format_scale,
    is_power_of_ten,
    parse_scheme,
)
from statecodes.papers.gecrp.stored import Scan
from statecodes.papers.verdict import CONTROL_OF, Claim, Verdict

# A match whose λ cannot vary by this factor is called a spike.
_PLATEAU_WIDTH = 4

_CONFIRMATION = (
    " As the set-up is not the printed one, the printed kernel must also pass in the scan, which "
    "has seeds of its own, at a power of ten: every λ in the paper is one. If it does not, the "
    "verdict is at most partly."
)
_ONLY_WITH_ANOTHER_KERNEL = "It passes only with a kernel that the paper does not use."
_AT_NO_POWER_OF_TEN = "It passes at the λ that was chosen for it, but at no power of ten."
_ONLY_NEAREST_GOAL = (
    "Each cluster is all the states of one goal, so this tests only the assignment to the nearest "
    "goal (Eq. 12), which is made before any clustering."
)


@dataclass(frozen=True)
class Score:
    """The median of each check over the master seeds."""

    checks: list[Check]
    values: list[float]

    @property
    def is_ari(self) -> bool:
        """Whether a partition is published. Its check comes first."""
        return self.checks[0].label == "ARI"

    @property
    def passed(self) -> list[bool]:
        return list(map(Check.holds, self.checks, self.values))

    @property
    def agreement(self) -> float:
        """The ARI where a partition is published, or else how close the worst check comes."""
        if self.is_ari:
            return self.values[0]
        return min(map(Check.closeness, self.checks, self.values))

    @property
    def verdict(self) -> Verdict:
        if all(self.passed):
            return "reproduced"
        share = self.values[0] if self.is_ari else np.mean(self.passed)
        return "partly" if share > 0.5 else "not reproduced"

    @property
    def standing(self) -> tuple[int, float]:
        """What sorts scores from the worst to the best."""
        return -get_args(Verdict).index(self.verdict), round(self.agreement, 6)

    def __str__(self) -> str:
        return ", ".join(
            f"{check.label} {value:{'g' if check.label == 'clusters' else '.2f'}}"
            + ("" if passed or check.label == "ARI" else " (fails)")
            for check, value, passed in zip(self.checks, self.values, self.passed, strict=True)
        )


class Null(NamedTuple):
    """How the null model scores, and at which λ."""

    score: Score
    scale: float | None


def score(published: Mapping[str, Any], outcomes: Sequence[Outcome], task: Task) -> Score:
    """Score outcomes against an entry of data/published/clustering.yaml."""
    checks = build_checks(published["checks"])
    medians = [np.median([check.measure(one, task) for one in outcomes]) for check in checks]
    return Score(checks, list(map(float, medians)))


def judge_experiment(
    entry: Mapping[str, Any], task: Task, outcomes: Sequence[Outcome], scan: Scan, null: Null
) -> Judgement:
    """Give the verdict on `outcomes`. A calibrated one has the printed settings' result beside it.

    `entry` is as `statecodes.pipeline.experiments.Experiments.entry` makes it.
    """
    published, setup = entry["published"], entry["published"]["setup"]
    departs = departure(entry["scheme"], entry["alpha"], entry["scale"], setup)
    calibrated, changed = departs != "none", departs == "changed equation"
    result = score(published, outcomes, task)
    printed = str(score(published, scan.printed, task)) if scan.printed else None
    measured = f"{result}, with {entry['text']}."
    if calibrated and printed:
        as_printed = describe(setup["scheme"], setup["alpha"], setup["lambda"])
        measured += f" As printed ({as_printed}): {printed}."
    elif calibrated:
        measured += " The printed λ is illegible."
    scanned = [score(published, run, task) for run in scan.outcomes]
    agreement = [one.agreement for one in scanned]
    passes = [all(one.passed) for one in scanned]
    holds = describe_range(longest_run(scan.scales, passes))
    confirmed = any(map(is_power_of_ten, compress(scan.scales, passes)))
    measured += f" In the scan, {'the printed kernel gives it' if changed else 'it holds'} {holds}."

    verdict, caveats = result.verdict, []
    if verdict == "reproduced" and calibrated and not confirmed:
        verdict = "partly"
        caveats.append(_ONLY_WITH_ANOTHER_KERNEL if changed else _AT_NO_POWER_OF_TEN)
    if _only_assigns_goals(entry["scheme"], outcomes[most_found(outcomes)], task):
        caveats.append(_ONLY_NEAREST_GOAL)
    rule = _rule(result, len(outcomes)) + _CONFIRMATION * calibrated
    name, caveat = entry["name"], " ".join(caveats)
    claim = Claim(name, statement(published), measured, verdict, rule, calibrated, changed, caveat)
    at = "" if null.scale is None else f" at λ = {format_scale(null.scale)}"
    control = f"Hops in place of the path sums give {null.score}{at}."
    return Judgement(
        replace(claim, control=CONTROL_OF[null.score.verdict], control_result=control),
        result=str(result),
        printed_result=printed,
        result_agreement=result.agreement,
        is_ari=result.is_ari,
        scales=scan.scales,
        agreement=agreement,
        clusters=[float(np.median([one.n_clusters for one in run])) for run in scan.outcomes],
        holds=holds,
        best_scale=best_scale(scan.scales, agreement),
    )


def _only_assigns_goals(scheme: str, outcome: Outcome, task: Task) -> bool:
    """States of different goals never share a cluster, so one cluster a goal is the assignment."""
    return parse_scheme(scheme).model == "multig" and outcome.n_clusters == len(task.goals)


def _rule(result: Score, n_seeds: int) -> str:
    return (
        f"Reproduced if, in the median over {n_seeds} master seed{'s' * (n_seeds > 1)}, "
        + "; and ".join(check.rule for check in result.checks)
        + (". Partly if the ARI is above 0.5." if result.is_ari else ".")
        + (" Partly if more than half of these hold." if len(result.checks) > 2 else "")
    )


def not_comparable(name: str, published: Mapping[str, Any]) -> Claim:
    reason = "The config gives this experiment another space, model, start or goal than the paper."
    return Claim(name, statement(published), reason, "not measured", "No rule applies.")


def statement(published: Mapping[str, Any]) -> str:
    clusters = printed_clusters(published)
    return " ".join(
        [published["result"]]
        + ([f"Clusters: {clusters}."] if clusters else [])
        + ([f"(Inferred: {published['inferred']})"] if "inferred" in published else [])
    )


def best_scale(scales: Sequence[float], agreements: Sequence[float]) -> float:
    """The rule of calibration: the middle of the longest run of λ with the highest agreement."""
    rounded = np.round(agreements, 2)
    run = longest_run(scales, rounded == rounded.max())
    off_centre = np.abs(np.log(np.square(run) / (run[0] * run[-1]))).round(6)
    return run[np.flatnonzero(off_centre == off_centre.min())[-1]]


def longest_run(scales: Sequence[float], chosen: Iterable[bool]) -> list[float]:
    runs = groupby(zip(scales, chosen, strict=True), key=lambda point: point[1])
    kept = [[scale for scale, _ in run] for is_chosen, run in runs if is_chosen]
    return max(kept, key=lambda run: run[-1] / run[0], default=[])


def describe_range(run: Sequence[float]) -> str:
    if not run:
        return "at none of its λ"
    low, high = format_scale(run[0]), format_scale(run[-1])
    span = f"at λ = {low} alone" if low == high else f"from λ = {low} to {high}"
    return f"{span} ({'a plateau' if run[-1] >= _PLATEAU_WIDTH * run[0] else 'a narrow spike'})"
