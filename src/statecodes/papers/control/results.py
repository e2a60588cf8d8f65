"""The stored trials of the experiment, and its table and figure."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from statecodes.papers.control.names import MAZES, METHOD_TITLES, TRIAL_FORMAT
from statecodes.papers.tables import Table
from statecodes.plots.style import COLOURS, figure
from statecodes.storage import load_json

_PANELS_A_ROW = 4


def load_trials(paths: Sequence[Path]) -> pd.DataFrame:
    return pd.DataFrame([load_json(path, *TRIAL_FORMAT) for path in paths])


def score_table(trials: pd.DataFrame) -> Table:
    systems, methods = trials["system"].unique(), trials["method"].unique()
    scores = trials.groupby(["method", "system"])["score"]
    means, errors = scores.mean(), scores.sem()

    def cell(method: str, system: str) -> str:
        if (method, system) not in means:
            return ""
        scale, unit = (100, "%") if system in MAZES else (1, "")
        mean, error = scale * means[method, system], scale * errors[method, system]
        digits = int(abs(mean) < 50 and not unit)
        return f"{mean:.{digits}f}{unit}" + ("" if pd.isna(error) else f" ({error:.{digits}f})")

    caption = (
        f"Mean return in the real environment, or in a maze the share of successes, over "
        f"{scores.size().max()} log(s), with the standard error in brackets. PCA, TICA and SCE are "
        "told the dimension, and fitted Q iteration is given the controller's coordinates."
    )
    rows = [[METHOD_TITLES[each], *(cell(each, system) for system in systems)] for each in methods]
    return Table("Control from logs", caption, ["Method", *systems], rows)


def plot_scores(trials: pd.DataFrame, paths: Sequence[Path]) -> None:
    """Draw a panel for each system, with a dot for each log and a stroke at their mean."""
    systems, methods = trials.groupby("system", sort=False), list(trials["method"].unique())
    n_columns = min(len(systems), _PANELS_A_ROW)
    n_rows = -(-len(systems) // n_columns)
    size = 1.3 + 2.2 * n_columns, (0.9 + 0.22 * len(methods)) * n_rows
    with figure(*paths, size=size) as drawing:
        panels = drawing.subplots(n_rows, n_columns, sharey=True, squeeze=False).ravel()
        for axes, (system, own) in zip(panels, systems, strict=False):
            for row, method in enumerate(methods):
                scores = own.loc[own["method"] == method, "score"] * (100 if system in MAZES else 1)
                colour = COLOURS[1 if method == "ours" else 0]
                axes.plot(scores, [row] * len(scores), "o", color=colour, alpha=0.5, markersize=5)
                axes.plot(scores.mean(), row, "|", color="black", markersize=12)
            axes.set(title=system, xlabel="successes, %" if system in MAZES else "mean return")
            axes.grid(axis="y", color="0.9")
            if system in MAZES:
                axes.set_xlim(-5, 105)
        panels[0].set_yticks(range(len(methods)), [METHOD_TITLES[method] for method in methods])
        panels[0].set_ylim(len(methods) - 0.5, -0.5)
        for axes in panels[len(systems) :]:
            axes.set_axis_off()
