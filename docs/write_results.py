"""Keep the record of the default run, and the figures that the manual quotes from it.

`make record` runs this with --from-run, which first takes the tables and pictures from figures/.
Between `<!-- recorded: NAME -->` and `<!-- end -->`, a page holds what the function NAME returns.
"""

import json
import re
import shutil
import sys
import textwrap
from collections import Counter
from pathlib import Path

import yaml

from statecodes.datasets.catalogue import UCI_SETS, title
from statecodes.papers.planning.results import MODEL_OF_TASK, TITLES, Estimate, Key, overall
from statecodes.pipeline import expected
from statecodes.pipeline.config.load import validate
from statecodes.pipeline.config.root import Config

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"(<!-- recorded: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)


def default_settings():
    config = validate(Config, yaml.safe_load((ROOT / "config.yaml").read_bytes()))
    return config.model_dump(mode="json", by_alias=True, include=set(expected.RECORDED_SECTIONS))


def rows(name):
    return list(expected.read_rows(expected.RECORD / f"{name}.csv").values())


def claims(pattern=""):
    return [claim for claim in rows("claims") if re.match(pattern, claim["claim"])]


def table(header, lines):
    lines = [header, ["---"] * len(header), *lines]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


def paragraph(text):
    return textwrap.fill(text, 100, break_long_words=False, break_on_hyphens=False)


def reproduced(found):
    return [claim for claim in found if claim["verdict"] == "reproduced"]


def earned(found):
    return [claim for claim in reproduced(found) if claim["control"] != "passes"]


def names(found):
    *others, last = [claim["claim"] for claim in found] or ["none"]
    return f"{', '.join(others)} and {last}" if others else last


def verdict_counts(found):
    counts = Counter(claim["verdict"] for claim in found)
    return [counts[verdict] for verdict in ("reproduced", "partly", "not reproduced")]


def agreeing_cells():
    counts = [re.search(r"(\d+) of the row", claim["measured"]) for claim in claims("Table 11.1")]
    return [int(count[1]) for count in counts]


def headline():
    every = claims()
    passed, partly, failed = verdict_counts(every)
    calibrated = sum(claim["calibrated"] == "true" for claim in reproduced(every))
    median = next(row for row in rows("sensitivity_protocols") if row["Variant"] == "median")
    _, cells, whole_rows, _ = median.values()
    slides = "docs/papers/dimension-reduction.md#results"
    groups = {
        "[The 17 clustering experiments](docs/papers/gecrp.md#results)": "OS|GW|ToH",
        f"[The 11 UCI rows of Table 11.1]({slides})": "Table 11.1",
        f"[Table 11.2, and two conclusions]({slides})": "Table 11.2|Reduction|SCE",
        "[Each clustering suits its own task](docs/papers/gecrp-planning.md#results)": "planning",
    }
    lines = [
        [name, *verdict_counts(claims(pattern)), len(earned(claims(pattern)))]
        for name, pattern in groups.items()
    ]
    text = (
        f"**Of {len(every)} published claims, {passed} are reproduced, {partly} partly and "
        f"{failed} not.** Each is also put to a null model, and **{len(earned(every))} are "
        f"earned**: the method passes and the null does not. Of the {passed}, {calibrated} rest on "
        "a *calibrated* setting, which was chosen to match the paper because its own is illegible, "
        f"missing or does not work. In Table 11.1, {sum(agreeing_cells())} of the 66 cells agree. "
        f"Over five seeds, the median is {cells} cells and {whole_rows} of the 11 rows."
    )
    header = ["Claims", "Reproduced", "Partly", "Not", "Earned"]
    return f"{paragraph(text)}\n\n{table(header, lines)}"


def clustering():
    found = claims("OS|GW|ToH")
    passed, partly, failed = verdict_counts(found)
    printed = [claim for claim in reproduced(found) if claim["calibrated"] == "false"]
    nulls = [claim for claim in found if claim["control"] == "passes"]
    text = (
        f"**Of the 17, {passed} are reproduced, {partly} partly and {failed} not.** Those that are "
        f"reproduced at the printed settings are {names(printed)}. The null model passes the "
        f"checks of {names(nulls)}, so **the paper's sums over paths earn only "
        f"{names(earned(found))}**."
    )
    columns = ["Test", "λ used", "Result", "Verdict", "Hops", "Holds in the scan"]
    lines = [
        [number, *(row[column].replace("calibrated setting", "calibrated") for column in columns)]
        for number, row in enumerate(rows("calibration"), start=4)
    ]
    return f"{paragraph(text)}\n\n{table(['Figure', *columns], lines)}"


def density():
    errors = {
        (row["dataset"], row["reducer"], row["estimator"]): row for row in rows("density_error")
    }

    def cell(*key):
        return f"{float(errors[key]['mean']):.2f} ({float(errors[key]['stderr']):.2f})"

    lines = [
        [
            *(title(name), claim["published"].partition("reaches ")[2]),
            *(cell(name, "sce", "lscde"), cell(name, "ignore_x", "kde")),
            *(agreeing, claim["verdict"], claim["control"]),
        ]
        for name, claim, agreeing in zip(
            UCI_SETS, claims("Table 11.1"), agreeing_cells(), strict=True
        )
    ]
    header = ["Set", "Published", "Ours", "Ignoring x", "Cells of 6 that agree", "Verdict", "Null"]
    dimensions, reduction, skew = claims("Table 11.2|Reduction|SCE")
    text = (
        f"In all, {sum(agreeing_cells())} of the 66 cells agree. In Table 11.2, "
        f"{dimensions['measured']}, and the verdict is *{dimensions['verdict']}*. "
        f"{dimensions['control_result']} Reduction lowers LSCDE's error "
        f"{reduction['measured'].lower()} sets (*{reduction['verdict']}*). "
        f"{reduction['control_result']} The verdict on whether SCE beats SMI on a skewed output is "
        f"*{skew['verdict']}*."
    )
    return f"{table(header, lines)}\n\n{paragraph(text)}"


def planning():
    lines = [
        [
            f"`{claim['claim'].split()[1]}`",
            claim["verdict"],
            *re.match(r"Helps on (\d+).*?models on (\d+)", claim["measured"]).groups(),
            claim["control"],
        ]
        for claim in claims("planning")
    ]
    return table(["Model", "Verdict", "Helps on", "And is best on", "Random clusters"], lines)


def planning_results():
    found = rows("planning")
    return {Key(*list(row.values())[:4]): Estimate(float(row["mean"]), 0) for row in found}


def speedups():
    results = planning_results()

    def cell(task, method):
        speedup, length = (overall(results, task, method, m) for m in ("speedup", "length_ratio"))
        if speedup is None:
            return ""
        mark = "**" * (MODEL_OF_TASK[task] == method)
        return f"{mark}{speedup:.2f}{mark}" + (f" ({length:.2f})" if length else "")

    lines = [[name, *(cell(task, key) for task in MODEL_OF_TASK)] for key, name in TITLES.items()]
    return table(["Method", *(f"`{task}`" for task in MODEL_OF_TASK)], lines)


def repaid():
    results = planning_results()
    queries = (
        results[Key("rooms", task, method, "break_even_queries")].mean
        for task, method in [
            ("two_level", "struc"),
            ("two_level", "louvain"),
            ("climb", "goal"),
            ("climb", "distance_table"),
        ]
    )
    text = (
        "On the map of rooms, `struc` repays its build after {} queries, and Louvain after {}. "
        "`goal` does so after {}, and a distance table after {}. For a handful of queries, no "
        "clustering pays."
    )
    return paragraph(text.format(*(f"{float(f'{count:.2g}'):,.0f}" for count in queries)))


def whole(found):
    return table(list(found[0]), [row.values() for row in found])


def readings():
    return whole(rows("sensitivity_readings"))


def protocols():
    return whole(rows("sensitivity_protocols"))


def filled(page):
    """Return the page's text, with each recorded block as the record has it."""
    text = page.read_text("utf-8")
    return BLOCK.sub(lambda block: f"{block[1]}{globals()[block[2]]()}\n{block[3]}", text)


if __name__ == "__main__":
    if "--from-run" in sys.argv:
        expected.SETTINGS.write_text(json.dumps(default_settings(), indent=1) + "\n", "utf-8")
        for name in expected.TABLES:
            if (made := ROOT / f"figures/tables/{name}.csv").exists():
                shutil.copyfile(made, expected.RECORD / made.name)
        for figure in ("clustering/ToH3.png", "density/figure_11_1.png"):
            shutil.copy(ROOT / "figures" / figure, ROOT / "docs/images")
    for page in PAGES:
        page.write_text(filled(page), "utf-8")
