"""The tidy tables of the `sensitivity` target, and the short ones that sum them up."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, get_args

import pandas as pd

from statecodes.papers.gecrp.schemes import format_scale
from statecodes.papers.sce import verdicts
from statecodes.papers.sce.runs import Runs
from statecodes.papers.tables import Table
from statecodes.papers.verdict import Verdict

TRIAL_COLUMNS = ["reading", "experiment", "setting", "scheme", "alpha", "lambda", "clusters"]
TRIAL_COLUMNS += ["agreement", "result", "verdict"]
CLAIM_COLUMNS = ["paper", "reading", "claim", "verdict", "detail"]
AS_PRINTED = "as printed"


class Variant(NamedTuple):
    """Table 11.1 under one master seed, with the config's protocol or with one choice `undone`."""

    name: str
    seed: int
    undone: bool
    results: Sequence[Runs]


def cell_table(variants: Sequence[Variant], published: verdicts.Published) -> pd.DataFrame:
    """Return a row for each cell of Tables 11.1 and 11.2 in each variant."""
    rows = [
        [
            *(variant.name, variant.seed, measure, cell.dataset, *cell.method),
            *(*cell.measured, *cell.published, str(cell.agrees).lower()),
        ]
        for variant in variants
        for measure, cells in (("error", published.errors), ("dimension", published.dimensions))
        for cell in verdicts.compare_cells(variant.results, cells, measure)
    ]
    columns = ["variant", "seed", "measure", "dataset", "reducer", "estimator", "mean", "stderr"]
    return pd.DataFrame(rows, columns=[*columns, "published", "published_stderr", "agrees"])


def claim_table(
    trials: pd.DataFrame, variants: Sequence[Variant], published: verdicts.Published
) -> pd.DataFrame:
    """Return each claim's verdict under each reading or variant. An experiment gets its best λ."""
    rows = [
        ["geCRP", reading, experiment, *_best_of(found)]
        for (reading, experiment), found in trials.groupby(["reading", "experiment"], sort=False)
    ]
    for variant in variants:
        measured = verdicts.measured_uci(variant.results)
        judged = [
            (
                verdicts.judge_errors(runs, published.errors[runs.dataset]),
                _agreeing(verdicts.compare_cells([runs], published.errors)),
            )
            for runs in measured
        ]
        dimensions = _agreeing(verdicts.compare_cells(measured, published.dimensions, "dimension"))
        helped = sum(verdicts.beats(runs, verdicts.UNREDUCED) for runs in measured)
        judged.append((verdicts.judge_dimensions(measured, published.dimensions), dimensions))
        judged.append((verdicts.judge_reduction(measured, published.errors), helped))
        rows += [["SCE", variant.name, c.claim, c.verdict, str(count)] for c, count in judged]
    return pd.DataFrame(rows, columns=CLAIM_COLUMNS)


def _agreeing(cells: Sequence[verdicts.ComparedCell]) -> int:
    return sum(cell.agrees for cell in cells)


def _best_of(trials: pd.DataFrame) -> tuple[str, str]:
    if (trials[trials.setting == "printed"].verdict == "reproduced").any():
        return "reproduced", AS_PRINTED
    swept = trials[trials.setting.isin(["printed", "sweep of lambda"])]
    verdict = min(swept.verdict, key=get_args(Verdict).index, default="not measured")
    scales = sorted(swept["lambda"][swept.verdict == "reproduced"])
    return verdict, format_scale(scales[-1]) if scales else ""


def reading_table(claims: pd.DataFrame) -> Table:
    """Count the experiments that pass under each reading."""
    rows = []
    for reading, found in claims[claims.paper == "geCRP"].groupby("reading", sort=False):
        passing = found[found.verdict == "reproduced"]
        as_printed = (passing.detail == AS_PRINTED).sum()
        rows.append([str(reading), str(len(passing)), str(as_printed), " ".join(passing.claim)])
    return Table(
        "The experiments under each reading",
        "Each experiment has the printed kernel and α, and may take any λ of the sweep. A pass at "
        "another λ than the printed one is calibrated.",
        ["Reading", "Pass", "As printed", "Which"],
        rows,
    )


def protocol_table(variants: Sequence[Variant], published: verdicts.Published) -> Table:
    """Count the agreeing cells and rows of each variant, and take the median over the seeds."""

    def counts(variant: Variant) -> dict[str, Any]:
        errors = verdicts.compare_cells(variant.results, published.errors)
        dimensions = verdicts.compare_cells(variant.results, published.dimensions, "dimension")
        headlines = [cell for cell in errors if cell.method == verdicts.HEADLINE]
        groups = {"Cells of 11.1": errors, "Rows of 11.1": headlines, "Cells of 11.2": dimensions}
        return {f"{name}, of {len(cells)}": _agreeing(cells) for name, cells in groups.items()}

    def row(name: str, counted: Mapping[Any, float]) -> list[str]:
        return [name, *(f"{count:g}" for count in counted.values())]

    by_seed = {variant.name: counts(variant) for variant in variants if not variant.undone}
    median = pd.DataFrame(by_seed).median(axis=1).to_dict()
    rows = [row(name, counted) for name, counted in by_seed.items()]
    rows.append(row("median", median))
    rows += [row(variant.name, counts(variant)) for variant in variants if variant.undone]
    return Table(
        "Tables 11.1 and 11.2 under other seeds and protocols",
        "How many cells agree with the published ones. The protocol is calibrated. Below the "
        "median, each line undoes one calibrated choice, under the first seed.",
        ["Variant", *median],
        rows,
        [(len(by_seed), column) for column in range(4)],
    )
