"""Verdicts on the slides' claims: Tables 11.1 and 11.2, and their two conclusions."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import yaml

from statecodes.datasets.artificial import true_subspace
from statecodes.datasets.catalogue import UCI_SETS, title
from statecodes.papers.sce.error_tables import Method, format_cell, values_of
from statecodes.papers.sce.runs import Runs, mean_and_stderr
from statecodes.papers.verdict import CONTROL_OF, Claim, Verdict

Cell = tuple[float, float]
Cells = dict[str, dict[Method, Cell]]

HEADLINE: Method = ("sce", "lscde")
UNREDUCED: Method = ("none", "lscde")
IGNORING_X: Method = ("ignore_x", "kde")

REDUCTION_HELPS = "Reduction helps"
SCE_BEATS_SMI = "SCE beats SMI on skewed output"
_SKEWED_SETS = {"a": "under the protocol's scaling", "a_standardised": "standardised"}


@dataclass(frozen=True)
class Published:
    """(mean, standard error) by data set and method, with the tables' scale multiplied in."""

    errors: Cells
    dimensions: Cells


@dataclass(frozen=True)
class ComparedCell:
    dataset: str
    method: Method
    measured: Cell
    published: Cell

    @property
    def agrees(self) -> bool:
        return agrees(self.measured, self.published)


def read_published(path: Path) -> Published:
    def cells(table: dict) -> Cells:
        methods = [tuple(column.split()) for column in table["columns"]]
        return {
            name: {
                method: (mean * table["scale"].get(name, 1), stderr * table["scale"].get(name, 1))
                for method, (mean, stderr) in zip(methods, row, strict=True)
            }
            for name, row in table["rows"].items()
        }

    content = yaml.safe_load(path.read_bytes())
    return Published(cells(content["density_error"]), cells(content["subspace_dimension"]))


def judge_density(
    benchmarks: Sequence[Runs], artificial: Sequence[Runs], published: Published
) -> list[Claim]:
    uci = [runs for runs in benchmarks if runs.dataset in UCI_SETS]
    on_uci = [
        *(judge_errors(runs, published.errors[runs.dataset]) for runs in uci),
        judge_dimensions(measured_uci(benchmarks), published.dimensions),
        judge_reduction(measured_uci(benchmarks), published.errors),
    ]
    return [
        # The slides give no protocol, and ours was chosen by its match with Table 11.1.
        *(replace(claim, calibrated=True) for claim in on_uci),
        _judge_skew([runs for runs in artificial if runs.dataset in _SKEWED_SETS]),
    ]


def measured_uci(benchmarks: Sequence[Runs]) -> list[Runs]:
    return [runs for runs in benchmarks if runs.dataset in UCI_SETS and not runs.missing]


def summary(runs: Runs, measure: str, method: Method) -> Cell:
    return mean_and_stderr(values_of(runs, measure, method))


def agrees(measured: Cell, published: Cell) -> bool:
    """Whether two means are within two standard errors of their difference."""
    return abs(measured[0] - published[0]) <= 2 * math.hypot(measured[1], published[1])


def compare_cells(
    benchmarks: Sequence[Runs], published: Cells, measure: str = "error"
) -> list[ComparedCell]:
    """Return each cell of a table that was measured here on the same data, row by row."""
    return [
        ComparedCell(runs.dataset, method, summary(runs, measure, method), cell)
        for runs in measured_uci(benchmarks)
        for method, cell in published[runs.dataset].items()
    ]


def beats(runs: Runs, rival: Method, method: Method = HEADLINE) -> bool:
    return summary(runs, "error", method)[0] < summary(runs, "error", rival)[0]


def judge_errors(runs: Runs, row: dict[Method, Cell]) -> Claim:
    """Judge a row of Table 11.1. In the null, every method ignores x."""
    name = f"Table 11.1: {title(runs.dataset)}"
    claimed = f"SCE + LSCDE reaches {format_cell(*row[HEADLINE])}"
    rule = (
        "Reproduced if the mean error of SCE + LSCDE is level with the published one: within two "
        "standard errors of the difference. Partly if it is off by at most a fifth, either way, "
        "and some cell of the row agrees."
    )
    if runs.missing:
        return Claim(name, claimed, runs.missing, "not measured", rule)
    verdict, measured = _row_verdict({one: summary(runs, "error", one) for one in row}, row)
    blind = summary(runs, "error", IGNORING_X)
    null, null_measured = _row_verdict(dict.fromkeys(row, blind), row)
    beaten = null != "reproduced" and blind[0] < row[HEADLINE][0]
    return Claim(
        name,
        claimed,
        f"It reaches {measured}",
        verdict,
        rule,
        caveat="The estimate that ignores x beats the published value." * beaten,
        control=CONTROL_OF[null],
        control_result=f"Ignoring x gives {null_measured}",
    )


def _row_verdict(ours: Mapping[Method, Cell], row: Mapping[Method, Cell]) -> tuple[Verdict, str]:
    excess = (ours[HEADLINE][0] - row[HEADLINE][0]) / abs(row[HEADLINE][0])
    agreeing = sum(agrees(ours[method], row[method]) for method in row)
    verdict: Verdict = "partly" if abs(excess) <= 0.2 and agreeing else "not reproduced"
    standing = f"{abs(excess):.0%} {'worse' if excess > 0 else 'better'}"
    if agrees(ours[HEADLINE], row[HEADLINE]):
        verdict, standing = "reproduced", "level"
    return verdict, (
        f"{format_cell(*ours[HEADLINE])}: {standing}. "
        f"{agreeing} of the row's {len(row)} cells agree within two standard errors."
    )


def judge_dimensions(results: Sequence[Runs], published: Cells) -> Claim:
    """Judge Table 11.2. The null tosses a coin between 1 and 2 in each run."""
    matches = [cell.agrees for cell in compare_cells(results, published, "dimension")]
    guesses = [
        agrees((1.5, 0.5 / math.sqrt(len(runs.levels("run")))), cell)
        for runs in results
        for cell in published[runs.dataset].values()
    ]
    return Claim(
        "Table 11.2",
        "The mean dimension chosen for each UCI set and method",
        f"{sum(matches)} of {len(matches)} cells agree",
        _by_share(matches),
        "A cell agrees if it is within two standard errors of the difference. Reproduced if at "
        "least 80% do, partly if at least half do.",
        control=CONTROL_OF[_by_share(guesses)],
        control_result=f"Guessing 1 or 2 at random agrees with {sum(guesses)} cells.",
    )


def judge_reduction(results: Sequence[Runs], published: Cells) -> Claim:
    """Judge whether reduction helps. The null reduces to no dimension at all."""
    wins = [beats(runs, UNREDUCED) for runs in results]
    blind_wins = [beats(runs, UNREDUCED, IGNORING_X) for runs in results]
    claimed = sum(published[name][HEADLINE][0] < published[name][UNREDUCED][0] for name in UCI_SETS)
    return Claim(
        REDUCTION_HELPS,
        f"SCE lowers LSCDE's mean error on {claimed} of {len(UCI_SETS)} UCI sets",
        f"On {sum(wins)} of {len(wins)}",
        _by_share(wins),
        "Reproduced if it does so on at least 80% of the sets, partly if on at least half.",
        control=CONTROL_OF[_by_share(blind_wins)],
        control_result=f"Ignoring x lowers it on {sum(blind_wins)}.",
    )


def _judge_skew(scalings: Sequence[Runs]) -> Claim:
    dimension, n_inputs = true_subspace("a").shape
    by_chance = math.sqrt(2 * dimension * (1 - dimension / n_inputs))  # the root mean square
    wins, chance_wins, sentences = [], [], []
    for runs in scalings:
        figures = []
        for size in runs.levels("n_train"):
            sce, smi = (
                runs.values("subspace_error", n_train=size, reducer=name, estimator="lscde").mean()
                for name in ("sce", "smi")
            )
            wins.append(bool(sce < smi))
            chance_wins.append(bool(by_chance < smi))
            figures.append(f"{sce:.3f} / {smi:.3f} at n = {size}")
        sentences.append(f"{_SKEWED_SETS[runs.dataset]}: {', '.join(figures)}")
    return Claim(
        SCE_BEATS_SMI,
        "SCE is expected to do better than SMI, whose ratio divides by p(y)",
        f"Subspace error of SCE / SMI on (a), {'; '.join(sentences)}",
        _by_share(wins),
        "The artificial set (a) has an output with a sharp peak and long tails. Over its sizes and "
        "two scalings: reproduced if SCE's mean subspace error is the lower in 80% of the cases or "
        "more, partly if in at least half.",
        control=CONTROL_OF[_by_share(chance_wins)],
        control_result=f"A random direction has an error of {by_chance:.2f}.",
    )


def _by_share(successes: Sequence[bool]) -> Verdict:
    if not successes:
        return "not measured"
    share = sum(successes) / len(successes)
    return "reproduced" if share >= 0.8 else "partly" if share >= 0.5 else "not reproduced"
