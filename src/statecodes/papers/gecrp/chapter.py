"""The tables and the report's chapter on the clustering experiments.

An entry describes one experiment, as `statecodes.pipeline.experiments.Experiments.entry` makes it.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from statecodes.papers.chapter import Chapter, Exhibit
from statecodes.papers.gecrp.diagnostics import RHAT_LIMIT, mixing_warning
from statecodes.papers.gecrp.judgement import Judgement
from statecodes.papers.gecrp.published_partition import compare_partition
from statecodes.papers.gecrp.schemes import departure, format_scale
from statecodes.papers.gecrp.stored import Summary
from statecodes.papers.gecrp.verdicts import not_comparable
from statecodes.papers.tables import Table
from statecodes.papers.verdict import Claim

Entry = dict[str, Any]

_TABLE_NUMBERS = {"open_space": 1, "grid_world": 2, "hanoi": 3}
_INTRODUCTION = (
    "The experiments of Maisto, Donnarumma and Pezzulo (Entropy 18(2):61, 2016). A figure shows "
    "the best partition that most master seeds found, and a verdict is the median over all. An "
    "experiment is marked calibrated setting if its α or λ is not the printed one: a match then "
    "shows that the method can give the published result, not that the printed settings do. It is "
    "marked changed equation if its kernel is not the printed one: a match then shows only that a "
    "related method can. Each is run again with a null model, which counts hops in place of the "
    "paper's sums over paths. Where that passes too, the published result does not test the sums."
)


def parameter_table(entries: list[Entry]) -> Table:
    """Tables 1-3, for the entries of one scenario."""
    scenario = entries[0]["scenario"]
    number = _TABLE_NUMBERS.get(scenario)
    rows = [
        [
            entry["name"],
            entry["scheme"],
            f"{entry['alpha']:g}",
            _scale(entry["scale"], "none"),
            entry["start_name"] or "",
            " ".join(entry["goal_names"]),
            "yes" if entry["calibrated"] else "no",
            _printed_scale(entry),
            _departure(entry),
        ]
        for entry in entries
    ]
    return Table(
        f"Table {number}" if number else "Settings",
        f"The experiments in the scenario {scenario}.",
        ["Test", "Scheme", "α", "λ", "Start", "Goals", "Calibrated", "Printed λ", "Departure"],
        rows,
    )


@dataclass(frozen=True)
class Results:
    entries: list[Entry]
    summaries: dict[str, Summary]
    judgements: dict[str, Judgement]

    def claims(self) -> list[Claim]:
        return [
            self.judgements[entry["name"]].claim
            if entry["judged"]
            else not_comparable(entry["name"], entry["published"])
            for entry in self.entries
            if entry["published"]
        ]

    def calibration_table(self) -> Table:
        rows = []
        for entry in (entry for entry in self.entries if entry["judged"]):
            judgement = self.judgements[entry["name"]]
            rows.append(
                [
                    entry["name"],
                    _printed_scale(entry),
                    judgement.printed_result or "",
                    "Eq. 16 " * (entry["scale"] is None) + judgement.holds,
                    format_scale(judgement.best_scale),
                    _scale(entry["scale"], "P-kernel")
                    + f" ({judgement.claim.departure})" * judgement.claim.calibrated,
                    judgement.result,
                    judgement.claim.verdict,
                    judgement.claim.control,
                ]
            )
        header = [
            "Test",
            "Printed λ",
            "Result as printed",
            "Holds in the scan",
            "Best λ of the scan",
        ]
        return Table(
            "Calibration of λ",
            "The scan runs on seeds that the results do not use. Its best λ is the middle of the "
            "longest run that agrees best with the paper. For the structure model it scans Eq. 16.",
            [*header, "λ used", "Result", "Verdict", "Hops"],
            rows,
        )

    def diagnostics_table(self) -> Table:
        rows = []
        for entry in self.entries:
            summary = self.summaries[entry["name"]]
            rows.append(
                [
                    entry["name"],
                    "yes" if entry["calibrated"] else "no",
                    f"{np.median([one.n_clusters for one in summary.outcomes]):g}",
                    _number(np.median([one.agreement for one in summary.outcomes])),
                    _number(summary.rhat),
                    "no" if mixing_warning(summary.rhat) else "yes",
                    summary.found_by,
                ]
            )
        header = ["Test", "Calibrated", "Clusters", "Agreement of chains", "R-hat", "Mixed"]
        return Table(
            "Chain diagnostics",
            "Fleiss' κ is 1 if all chains end in one partition. The chains count as mixed if the "
            f"split R-hat of their log-likelihoods is at most {RHAT_LIMIT}. Mixed chains with a "
            "low κ mean that many partitions are probable.",
            [*header, "Partition shown found by"],
            rows,
        )

    def chapter(self) -> Chapter:
        if not self.entries:
            return Chapter("State-space clustering", "The config selects no experiment.", [])
        scenarios = dict.fromkeys(entry["scenario"] for entry in self.entries)
        by_scenario = [[e for e in self.entries if e["scenario"] == name] for name in scenarios]
        overview = Exhibit(
            "Figure 3: the scenarios",
            "States are numbered row by row, and each can move to those next to it.",
            ["figures/scenarios.png"],
        )
        warnings = {name: mixing_warning(one.rhat) for name, one in self.summaries.items()}
        calibration = [self.calibration_table()] if self.judgements else []
        return Chapter(
            "State-space clustering",
            _INTRODUCTION,
            [overview, *map(self._exhibit, self.entries)],
            [*map(parameter_table, by_scenario), *calibration, self.diagnostics_table()],
            [f"{name}: {warning}" for name, warning in warnings.items() if warning],
        )

    def _exhibit(self, entry: Entry) -> Exhibit:
        name, judged = entry["name"], entry["judged"]
        summary = self.summaries[name]
        sentences = [
            f"{entry['text']}, in the scenario {entry['scenario']}.",
            f"(a) How often two states share a cluster in {len(summary.traces)} chains.",
            f"(b) The best partition of {summary.found_by}, darker where it is more probable.",
            _beside_published(entry, summary),
            mixing_warning(summary.rhat),
        ]
        folders = ["scans", "traces"] if judged else ["traces"]
        return Exhibit(
            f"Figure {entry['published']['figure']}: {name}" if judged else name,
            " ".join(filter(None, sentences)),
            [f"figures/clustering/{name}.png"],
            [name] if entry["published"] else [],
            [f"figures/clustering/{folder}/{name}.png" for folder in folders],
        )


def _beside_published(entry: Entry, summary: Summary) -> str | None:
    published = entry["judged"] and compare_partition(entry["published"], summary.shown.partition)
    if not published:
        return None
    states = ", ".join(str(state + 1) for state in published.differing)
    return "(c) The published partition, which " + (
        f"differs in the states {states}." if states else "has the same clusters."
    )


def _departure(entry: Entry) -> str:
    if not entry["judged"]:
        return ""
    return departure(entry["scheme"], entry["alpha"], entry["scale"], entry["published"]["setup"])


def _printed_scale(entry: Entry) -> str:
    return _scale(entry["published"]["setup"]["lambda"], "illegible") if entry["judged"] else ""


def _scale(scale: float | None, otherwise: str) -> str:
    return otherwise if scale is None else format_scale(scale)


def _number(value: float) -> str:
    return "" if np.isnan(value) else f"{value:.2f}"
