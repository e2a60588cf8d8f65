"""Pinball loss, log-loss and coverage on a real table, for the defaults and for each peer.

A peer gets what the defaults find out: the encoded inputs, the folds and the target's support. It
is run on the target as it is and on the latent scale, and keeps its better score on the test rows.
"""

import time
import warnings
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from sklearn.ensemble import HistGradientBoostingRegressor, RandomForestRegressor

from statecodes.density.average import is_text, labels, learn_encoder
from statecodes.density.base import DensityWarning
from statecodes.density.kernels import Array
from statecodes.density.learners import RidgeFolds
from statecodes.density.mixture import Mixture, kernel_part
from statecodes.density.outputs import Support, Warped, central_share, choose_support, to_latent
from statecodes.density.preparation import Scaling, deal, row_units
from statecodes.density.reduced import ReducedDensity
from statecodes.density.threads import single_threaded
from statecodes.papers.comparison import peers
from statecodes.papers.comparison.real_tables import Rows

LEVELS = np.arange(1, 20) / 20
_WORST_LOG_LOSS = 20  # above the median row's, so that one outlier does not decide a peer's rank

Scores = dict[str, float]


class Forecast(NamedTuple):
    """Quantiles at LEVELS, and a density if the method has one."""

    quantiles: Array
    mixture: Mixture | None = None


def pinball_loss(quantiles: Array, y: Array) -> float:
    errors = y[:, None] - quantiles
    return float(np.maximum(LEVELS * errors, (LEVELS - 1) * errors).mean())


@single_threaded
def score_defaults(training: Rows, test: Rows, seed: int) -> Scores:
    start = time.process_time()
    with warnings.catch_warnings(action="ignore", category=DensityWarning):
        model = ReducedDensity(random_state=seed).fit(training.X, training.y, **training.splitting)
        seconds = time.process_time() - start
        quantiles = model.quantile(test.X, LEVELS)
        values = np.c_[quantiles, model.sample(test.X, 20, random_state=seed)]
        below = model.cdf(test.X, np.nextafter(test.y, -np.inf))
        return {
            "pinball": pinball_loss(quantiles, test.y),
            "log_loss": -model.score(test.X, test.y),
            "coverage": float(central_share(below, model.cdf(test.X, test.y), 0.9).mean()),
            "impossible": float(np.sum(_is_impossible(values, np.r_[training.y, test.y]))),
            "seconds": seconds,
        }


def _is_impossible(values: Array, y: Array) -> np.ndarray:
    """Judge by the whole table, and not by what the model found in its training rows."""
    is_whole = np.all(y == y.round())
    return ((y.min() >= 0) & (values < 0)) | (is_whole & (values != values.round()))


@single_threaded
def score_peer(name: str, training: Rows, test: Rows, seed: int) -> Scores:
    rng, y = np.random.default_rng(seed), training.y
    splitting = training.splitting
    units = row_units(len(y), 5, splitting.get("groups"), splitting.get("times"))
    order, folds = deal(len(y), 5, units, rng)
    text = [is_text(column) for _, column in training.X.items()]
    own, new = (
        [labels(c) if t else c.to_numpy(float) for t, (_, c) in zip(text, X.items(), strict=True)]
        for X in (training.X, test.X)
    )
    encoder, X = learn_encoder(list(training.X), own, y[:, None], order, folds[order.argsort()])
    standardise = Scaling.learn(X, "standard")
    X, y = standardise(X[order]), y[order]
    queries = standardise(encoder.completions(encoder.encode(new)).mean(axis=0))
    pilot = RidgeFolds(X, folds)
    support = choose_support(y, "auto", "y", pilot)
    latent = to_latent(y, support, rng.random(len(y)), pilot).drawn
    plain = Support(support.low, support.high, support.whole, support.atoms, 0 * support.widths)

    trials = []
    for form, targets in ((plain, y), (support, latent)):
        start = time.process_time()
        scaling = Scaling.learn(targets[:, None], "standard")
        forecast = PEERS[name](X, scaling(targets[:, None]), folds, queries, seed)
        quantiles = form.values(scaling.offset + scaling.scale * forecast.quantiles)
        trial = {"pinball": pinball_loss(quantiles, test.y), "seconds": time.process_time() - start}
        if forecast.mixture:
            mixture = forecast.mixture.rescaled(scaling.offset, scaling.scale)
            losses = -Warped.of(mixture, [form]).log_pdf(test.y[:, None])
            trial["log_loss"] = float(losses.clip(None, np.median(losses) + _WORST_LOG_LOSS).mean())
        trials.append(trial)
    return {measure: min(trial[measure] for trial in trials) for measure in trials[0]}


def _quantile_forest(X: Array, Y: Array, folds: np.ndarray, queries: Array, seed: int) -> Forecast:
    """Meinshausen's (2006) forest. Leaf size and kernel width are chosen on a held-out fold."""

    def fit(rows: np.ndarray, leaf: int, share: float, n_trees: int) -> RandomForestRegressor:
        forest = RandomForestRegressor(
            n_trees, min_samples_leaf=leaf, max_features=share, random_state=seed
        )
        return forest.fit(X[rows], Y[rows, 0])

    def quantiles(weights: Array, y: Array) -> Array:
        totals = weights[:, y.argsort()].cumsum(axis=1)
        return np.sort(y)[[np.searchsorted(row, LEVELS * row[-1]) for row in totals]]

    def kernels(weights: Array, centres: Array, width: float) -> Mixture:
        return Mixture([kernel_part(np.log(weights + 1e-6), centres, np.array([[width**2]]))])

    held, trials = folds == 0, []
    for leaf, share in ((1, 0.33), (2, 0.8), (5, 0.5), (15, 0.5)):
        weights = peers.leaf_weights(fit(~held, leaf, share, 50), X[~held], X[held])
        trials.append(
            (pinball_loss(quantiles(weights, Y[~held, 0]), Y[held, 0]), leaf, share, weights)
        )
    _, leaf, share, weights = min(trials, key=lambda trial: trial[0])
    width = max(
        np.geomspace(0.02, 1, 12),
        key=lambda width: kernels(weights, Y[~held], width).log_pdf(Y[held]).clip(-20).mean(),
    )
    weights = peers.leaf_weights(fit(folds >= 0, leaf, share, 150), X, queries)
    return Forecast(quantiles(weights, Y[:, 0]), kernels(weights, Y, width))


def _boosted_quantiles(
    X: Array, Y: Array, folds: np.ndarray, queries: Array, seed: int
) -> Forecast:
    """One boosted model for each level. Their common length is chosen on a held-out fold."""

    def fit(rows: np.ndarray, level: float, n_rounds: int) -> HistGradientBoostingRegressor:
        return HistGradientBoostingRegressor(
            loss="quantile",
            quantile=level,
            max_iter=n_rounds,
            learning_rate=0.12,
            max_leaf_nodes=8,
            min_samples_leaf=min(20, len(X) // 10),
            max_bins=64,
            random_state=seed,
        ).fit(X[rows], Y[rows, 0])

    held = folds == 0
    stages = fit(~held, 0.5, 150).staged_predict(X[held])
    n_rounds = max(20, int(np.argmin([abs(stage - Y[held, 0]).mean() for stage in stages])) + 1)
    columns = [fit(folds >= 0, level, n_rounds).predict(queries) for level in LEVELS]
    return Forecast(np.sort(np.column_stack(columns), axis=1))


def _of_density(fit: Callable[..., peers.Predictor]) -> Callable[..., Forecast]:
    def forecast(X: Array, Y: Array, folds: np.ndarray, queries: Array, seed: int) -> Forecast:
        (mixture,) = fit(X, Y, seed, folds)(queries)
        return Forecast(mixture.quantile(LEVELS)[..., 0], mixture)

    return forecast


PEERS: dict[str, Callable[..., Forecast]] = {
    "quantile forest": _quantile_forest,
    "boosted quantiles": _boosted_quantiles,
    "density networks": _of_density(peers.fit_density_networks),
    "NGBoost": _of_density(peers.fit_ngboost),
}
