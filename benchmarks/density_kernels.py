"""Speed of LSCDE and of the optimisers. See docs/guides/densities.md.

    python benchmarks/density_kernels.py [--cde FOLDER]

Times are CPU seconds on one thread.
"""

import argparse
import sys
import warnings
from importlib import import_module
from pathlib import Path
from types import ModuleType

import numpy as np
from markdown import timed
from threadpoolctl import threadpool_limits

from statecodes import LSCDE
from statecodes.density.grassmann import OPTIMISERS, orthonormal
from statecodes.density.objectives import Objective, Sample, Tuning
from statecodes.density.settings import Protocol


def two_directions(n_rows, n_inputs=13):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n_rows, n_inputs))
    return X, np.sin(X[:, 0] + X[:, 1]) + X[:, 2] ** 2 / 2 + rng.normal(0, 0.25, n_rows)


def load_cde(folder):
    """Import cde's LSCDE alone: its package's __init__ would import torch."""
    sys.path.insert(0, str(folder))
    package = ModuleType("cde.density_estimator")
    package.__path__ = [str(folder / "cde" / "density_estimator")]
    sys.modules[package.__name__] = package
    return import_module("cde.density_estimator.LSCDE").LSConditionalDensityEstimation


def against_cde(folder):
    peer = load_cde(folder)
    widths, ridges = Protocol().widths, Protocol().ridges
    ours = LSCDE(input_width="same", output_width=widths, ridge=ridges, n_centres=100)
    for n_rows in (100, 500):
        X, y = two_directions(n_rows)
        seconds = np.median([timed(ours.fit, X, y)[1] for _ in range(5)])
        # Its default, k-means centres, is slower still.
        theirs = peer(center_sampling_method="random", n_centers=100, keep_edges=False)
        grid = {"bandwidth": widths, "regularization": ridges}
        _, peer_seconds = timed(theirs.fit_by_cv, X, y, 5, grid, verbose=False, n_jobs=1)
        print(
            f"LSCDE, 81 cells, 5 folds, {n_rows} rows: {seconds:.3f} s; "
            f"cde {peer_seconds:.1f} s; ratio {peer_seconds / seconds:.0f}"
        )


def optimisers():
    X, y = two_directions(400)
    objective = Objective(Sample(X, y[:, None], 100), "sce", Tuning(0.6, 0.4, 0.01))
    rng = np.random.default_rng(0)
    starts = [orthonormal(rng.normal(size=(2, X.shape[1]))) for _ in range(10)]
    for name, ascend in OPTIMISERS.items():
        ascents = [ascend(objective, W, 200) for W in starts]
        print(
            f"{name}: median {np.median([ascent.evaluations for ascent in ascents]):.0f} "
            f"evaluations; best S of 10 starts {max(ascent.value for ascent in ascents):.4f}"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cde", type=Path, help="a folder in which cde is installed")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    with threadpool_limits(1):
        optimisers()
        if options.cde:
            against_cde(options.cde)


if __name__ == "__main__":
    main()
