"""One method's held-out scores on one split: the same split and units for every method."""

import time
import warnings
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from statecodes.checks import check_choice
from statecodes.density.base import DensityWarning
from statecodes.density.kernels import Array
from statecodes.density.mixture import Mixture
from statecodes.density.outputs import Warped
from statecodes.density.protocol import SplitFitter, draw_split
from statecodes.density.reduced import ReducedDensity
from statecodes.density.settings import FOR_USERS, WIDTH_FLOOR, Protocol
from statecodes.density.subspace import dimension_ladder
from statecodes.density.threads import single_threaded
from statecodes.papers.comparison import peers
from statecodes.papers.comparison.peers import Predictor

MAX_TEST_ROWS = 1000


def _fit_defaults(X: Array, Y: Array, seed: int, **options: Any) -> Predictor:
    """The support is real, as the peers' is: a probability and a density cannot be compared."""
    with warnings.catch_warnings(action="ignore", category=DensityWarning):
        model = ReducedDensity(support="real", random_state=seed, **options).fit(X, Y)
    return lambda queries: [model.density(queries)]


def _fit_published(X: Array, Y: Array, seed: int) -> Predictor:
    fitter = SplitFitter(X, Y, seed, FOR_USERS)
    fit = fitter.reduce("sce", dimension_ladder(X.shape[1]), ["lscde"])["lscde"]
    return lambda queries: [Mixture([fit.density.given(queries)])]


_floored = partial(_fit_defaults, min_width=WIDTH_FLOOR)
METHODS: dict[str, Callable[[Array, Array, int], Predictor]] = {
    "defaults": _fit_defaults,
    "defaults_floored": _floored,
    "no_trend": partial(_floored, trend=False),
    "published": _fit_published,
    "forest_kde": peers.fit_forest_kde,
    "sir": peers.fit_sir,
    "forest_unfloored": partial(peers.fit_forest_kde, floored=False),
    "networks": peers.fit_density_networks,
    "statsmodels": peers.fit_statsmodels,
    "ngboost": peers.fit_ngboost,
}


@single_threaded
def score_method(X: Array, Y: Array, n_train: int, seed: int, method: str) -> dict[str, float]:
    """Return the squared loss, log-loss, coverage of 90% intervals and CPU seconds of the fit.

    Outputs are measured with their whole range as 1, as in Table 11.1.
    """
    check_choice("method", method, tuple(METHODS))
    split = draw_split(X, Y, n_train, seed, Protocol(max_test_rows=MAX_TEST_ROWS))
    start = time.process_time()
    predict = METHODS[method](split.X_train, split.Y_train, seed)
    seconds = time.process_time() - start
    return {**scores(predict(split.X_test), split.Y_test), "seconds": seconds}


def scores(mixtures: Sequence[Mixture | Warped], Y: Array) -> dict[str, float]:
    """Score equal blocks of rows. Coverage is of each output's central interval."""
    pairs = list(zip(mixtures, np.split(Y, len(mixtures)), strict=True))
    levels = np.concatenate([mixture.cdf(rows) for mixture, rows in pairs])
    return {
        "squared_loss": float(np.mean([mixture.squared_loss(rows) for mixture, rows in pairs])),
        "log_loss": -float(np.mean([mixture.log_pdf(rows) for mixture, rows in pairs])),
        "coverage": float(np.mean(abs(levels - 0.5) <= 0.45)),
    }
