"""Heat maps of the claims against the readings, and of the experiments against λ and α."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.patches import Patch

from statecodes.papers.gecrp.schemes import format_scale
from statecodes.plots.style import figure

# From dark to light, so that they stay apart in grey.
_SHADES = {"reproduced": "#0072B2", "partly": "#F0C36B", "not reproduced": "#F4F4F4"}
_NOTHING = "Nothing was measured."


def plot_claims(paths: Sequence[Path], claims: pd.DataFrame, title: str) -> None:
    """Colour each claim by its verdict under each reading, and write its `detail` on it."""
    claims = claims[claims.verdict.isin(list(_SHADES))]
    claims = claims.assign(level=claims.verdict.map(list(_SHADES).index))
    levels, details = (_grid(claims, "claim", "reading", value) for value in ("level", "detail"))
    size = max(6.5, 2.2 + 0.72 * levels.shape[1]), 2 + 0.26 * len(levels)
    with figure(*paths, size=size) as drawing:
        drawing.suptitle(title if len(claims) else _NOTHING, wrap=True)
        if not len(claims):
            return
        axes = drawing.subplots()
        look = {"cmap": list(_SHADES.values()), "vmin": -0.5, "vmax": 2.5, "cbar": False}
        _draw(axes, levels, details.fillna(""), **look)
        axes.set_xticks(axes.get_xticks(), levels.columns, rotation=35, ha="right")
        key = [Patch(fc=shade, ec="0.6", label=verdict) for verdict, shade in _SHADES.items()]
        drawing.legend(handles=key, loc="outside lower center", ncols=len(key))


def plot_sweeps(paths: Sequence[Path], trials: pd.DataFrame, reading: str) -> None:
    """Shade each experiment by its agreement with the paper, along each sweep of one reading."""
    trials = trials[trials.reading == reading]
    trials = trials.assign(mark=(trials.verdict == "reproduced").map({True: "•", False: ""}))
    sweeps = [
        (name, letter, swept.sort_values(name, kind="stable"))
        for name, letter in (("lambda", "λ"), ("alpha", "α"))
        if len(swept := trials[trials.setting == f"sweep of {name}"])
    ]
    widths = [2 + swept[name].nunique() for name, _, swept in sweeps]
    size = max(6.5, 1.5 + 0.45 * sum(widths)), 1.5 + 0.26 * trials.experiment.nunique()
    with figure(*paths, size=size) as drawing:
        heading = f"Agreement with the paper under the reading {reading}; a dot passes every check"
        drawing.suptitle(heading if sweeps else _NOTHING, wrap=True)
        if not sweeps:
            return
        panels = drawing.subplots(1, len(sweeps), squeeze=False, width_ratios=widths)[0]
        for axes, (name, letter, swept) in zip(panels, sweeps, strict=True):
            agreement, marks = (
                _grid(swept, "experiment", name, value).rename(columns=format_scale)
                for value in ("agreement", "mark")
            )
            bar = {"cbar": axes is panels[-1], "cbar_kws": {"label": "ARI, or worst check / mark"}}
            _draw(axes, agreement, marks, cmap="Blues", vmin=0, vmax=1, **bar)
            axes.set_xlabel(letter)


def _grid(tidy: pd.DataFrame, rows: str, columns: str, values: str) -> pd.DataFrame:
    grid = tidy.pivot(index=rows, columns=columns, values=values)
    return grid.reindex(index=tidy[rows].unique(), columns=tidy[columns].unique())


def _draw(axes: Axes, values: pd.DataFrame, texts: pd.DataFrame, **look: object) -> None:
    labels = {"xticklabels": True, "yticklabels": True, "annot_kws": {"size": "small"}}
    sns.heatmap(values, annot=texts, fmt="", linewidths=1, ax=axes, **labels, **look)
    axes.set(xlabel="", ylabel="")
    axes.tick_params(length=0)
    axes.tick_params(axis="y", rotation=0)
