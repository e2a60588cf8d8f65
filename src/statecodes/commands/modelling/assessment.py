"""What a fitted density has learnt, and how well it does on rows that it never saw."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import binomtest

from statecodes.density.outputs import central_share
from statecodes.density.reduced import ReducedDensity

INTERVAL = (0.05, 0.95)
_PLOTTED_ROWS = 500
_GRID_POINTS = 200
_EXAMPLE_SHARES = (0.1, 0.5, 0.9)


def held_out_scores(
    model: ReducedDensity, X: pd.DataFrame, Y: np.ndarray, targets: list[str]
) -> dict[str, Any]:
    """Return the slides' Error_CDE in the targets' own units, and plainer measures beside it."""
    covered = central_share(*_levels(model, X, Y), INTERVAL[1] - INTERVAL[0])
    errors = np.sqrt(np.mean((model.predict(X) - Y) ** 2, axis=0))
    return {
        "held_out_rows": len(X),
        "held_out_loss": float(model.squared_loss(X, Y)),
        "baseline_loss": float(model.baseline_loss(X, Y)),
        "log_loss": -float(model.log_pdf(X, Y).mean()),
        "rmse": dict(zip(targets, errors.tolist(), strict=True)),
        "coverage": dict(zip(targets, covered.mean(axis=0).tolist(), strict=True)),
    }


def mean_scores(turns: list[dict[str, Any]]) -> dict[str, Any]:
    """Pool the scores of several sets of held-out rows."""
    sizes, pooled = [turn["held_out_rows"] for turn in turns], dict[str, Any]()
    for key, first in turns[0].items():
        values, power = pd.DataFrame([turn[key] for turn in turns]), 2 if key == "rmse" else 1
        means = (np.average(values**power, 0, sizes) ** (1 / power)).tolist()
        pooled[key] = dict(zip(first, means, strict=True)) if isinstance(first, dict) else means[0]
    return pooled | {"held_out_rows": sum(sizes)}


def rows_held(model: ReducedDensity, n_rows: int) -> int:
    """Return the most training rows whose inputs any one part of the stored model gives away."""
    parts = ".donors", ".centres", ".cells", ".input_centres"
    arrays = model.to_arrays()[0].items()
    return min(
        n_rows, max(len(each) for name, each in arrays if name.endswith(parts) and each.size)
    )


def directions(model: ReducedDensity) -> list[dict[str, float]]:
    """Return each direction's weights on the standardised inputs, the largest first."""
    return [
        {
            model.encoded_names_[index]: round(float(row[index]), 4)
            for index in np.argsort(-abs(row), stable=True)
        }
        for row in model.loadings_
    ]


def doubts(scores: dict[str, Any]) -> list[str]:
    """Return the reasons to distrust the model or its scores."""
    found = []
    n_held_out = scores["held_out_rows"]
    if scores["held_out_loss"] >= scores["baseline_loss"]:
        found.append("On the held-out rows, the model is no better than ignoring the inputs.")
    if n_held_out < 30:
        found.append(f"Only {n_held_out} rows were held out, so the scores are rough.")
    for name, share in scores["coverage"].items():
        test = binomtest(round(share * n_held_out), n_held_out, 0.9, alternative="less")
        if share < 0.85 and test.pvalue < 0.01:
            found.append(f"The 90% intervals of {name!r} hold only {share:.0%} of held-out rows.")
    return found


def diagnostics(model: ReducedDensity, X: pd.DataFrame, Y: np.ndarray) -> dict[str, np.ndarray]:
    """Return what the plots show of the held-out rows. Every array's first axis is the target."""
    below, through = _levels(model, X, Y)
    # A value on a point mass gets a random one of the levels that it spans.
    levels = below + np.random.default_rng(0).random(below.shape) * (through - below)
    X, Y = X.iloc[:_PLOTTED_ROWS], Y[:_PLOTTED_ROWS]
    means, intervals = model.predict(X), model.quantile(X, INTERVAL)
    ranks = np.round(np.array(_EXAMPLE_SHARES) * (len(X) - 1)).astype(int)
    examples = np.argsort(means, axis=0, stable=True)[ranks].T
    grids, curves, masses = [], [], []
    for target, (rows, support) in enumerate(zip(examples, model.support_, strict=True)):
        tails = model.quantile(X.iloc[rows], [0.002, 0.99])[:, :, target]
        grid = np.linspace(tails[:, 0], tails[:, 1], _GRID_POINTS, axis=1)
        grid = grid.round() if support.whole else grid
        marginal = model.density(X.iloc[rows.repeat(_GRID_POINTS)]).marginal(target)
        curve = np.exp(marginal.log_pdf(grid.reshape(-1, 1))).reshape(grid.shape)
        atoms = support.atoms[: 0 if support.whole else None]
        at_atoms = model.density(X.iloc[rows]).marginal(target).pdf_grid(np.r_[atoms, 0])
        grids.append(grid)
        curves.append(np.where(np.isin(grid, atoms), np.nan, curve))
        masses.append(at_atoms[:, :-1].sum(axis=1))
    return {
        "observed": Y.T,
        "means": means.T,
        "intervals": intervals.transpose(2, 1, 0),
        "levels": levels.T,
        "examples": examples,
        "example_grids": np.array(grids),
        "example_densities": np.array(curves),
        "example_masses": np.array(masses),
        "whole": np.array([support.whole for support in model.support_]),
    }


def _levels(model: ReducedDensity, X: pd.DataFrame, Y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return P(Y < y) and P(Y ≤ y) for each row and target."""
    return model.cdf(X, np.nextafter(Y, -np.inf)), model.cdf(X, Y)
