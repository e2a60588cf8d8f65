"""The regressions and densities inside the default model, against slow and obvious versions."""

import lightgbm
import numpy as np
import pytest

from statecodes.density.learners import RidgeFolds, trees, trend
from statecodes.density.learners.blending import blend
from statecodes.density.learners.trees import Forest, boost
from statecodes.density.preparation.folds import deal
from statecodes.density.subspace.directions import order_directions

rng = np.random.default_rng(0)
X = rng.normal(size=(300, 3))
STEP = np.sign(X[:, :1] * X[:, 1:2])
FOLDS = deal(300, 3, rng)


def test_lightgbms_trees_predict_as_arrays_what_they_did():
    data = lightgbm.Dataset(X.astype("f4"), STEP[:, 0])
    for least in (5, 300):  # the second makes no cut at all
        booster = lightgbm.train({"min_data_in_leaf": least, "verbose": -1}, data, 20)
        found = trees._from_text(booster.model_to_string())(X)[:, 0]
        assert found == pytest.approx(booster.predict(X.astype("f4")))


def test_boosting_learns_an_interaction_and_not_noise():
    model, held_out, gains = boost(X, STEP[:, 0], FOLDS, 0)
    assert np.mean((model(X) - STEP) ** 2) < np.mean((held_out - STEP) ** 2) < 0.35
    assert gains.argmin() == 2
    noise = np.random.default_rng(1).normal(size=300)
    assert np.mean((boost(X, noise, FOLDS, 0)[1][:, 0] - noise) ** 2) > 0.95 * noise.var()


def test_a_forests_weights_give_its_mean_and_left_out_groups_stay_out():
    folds = deal(300, 3, rng := np.random.default_rng(0), np.arange(300) // 10)
    inputs, Y = X[folds.units], rng.normal(size=(30, 1))[folds.units]
    forest = Forest(inputs, Y, folds, 1, rng)
    part = forest.density(Y, np.array([1e-9]), np.eye(1)).given(X)
    assert part.weights @ part.centres == pytest.approx(forest.means(Y)(X), abs=1e-6)
    assert np.mean((forest.left_out(Y) - Y) ** 2) > 0.7 * Y.var()


def test_forwards_in_time_no_learner_sees_the_future():
    folds = deal(300, 5, rng := np.random.default_rng(0), times=np.arange(300))
    time, scored = folds.order[:, None].astype(float), folds.scored > 0
    starts = np.array([time[held].min() for _, held in folds])[folds.of_row, None]
    forest, (model, boosted, _) = (
        Forest(time, time, folds, 1, rng),
        boost(time, time[:, 0], folds, 0),
    )
    assert scored.sum() == 180 and np.all((forest.left_out(time) < starts)[scored])
    assert np.all((boosted < starts + 5)[scored])
    assert min(forest.final.means(time)(time).max(), model(time).max()) > 285


def test_weighted_trends_are_those_of_repeated_rows():
    folds = deal(40, 2, rng := np.random.default_rng(0), weights=np.tile([1.0, 3], 20))
    inputs, Y = X[:40], np.sin(X[:40, :2]) + rng.normal(0, 0.1, (40, 2))
    prior = trend.Prior.of(np.log([0.5, 0.7, 0.3, 1, 0.2, 0.1]), np.eye(3))
    rows = np.arange(40).repeat(np.round(2 * folds.weights).astype(int))
    repeated = trend.exact_trend(inputs[rows], Y[rows], np.full(80, 0.5), prior)[0]
    *others, whole = trend.approximate_trends(inputs, Y, folds, prior)
    for each in (whole, trend.exact_trend(inputs, Y, folds.weights, prior)[0]):
        assert each(X) == pytest.approx(repeated(X), abs=2e-3)
    for own, (kept, held) in zip(others, folds, strict=True):
        refit = trend.exact_trend(inputs[kept], Y[kept], folds.weights[kept], prior)[0]
        assert own(inputs[held]) == pytest.approx(refit(inputs[held]), abs=2e-3)


def test_a_blend_weights_independent_errors_by_their_precision():
    rng = np.random.default_rng(0)
    Y = 30 * rng.normal(size=(5000, 1))
    fits = [(np.sin, Y + size * rng.normal(size=Y.shape)) for size in (1, 2)]
    assert blend(fits, Y, np.ones(5000))[0].weights.ravel() == pytest.approx([0.8, 0.2], abs=0.02)


def test_directions_come_in_order_of_effect():
    y = X[:, [2]] + 0.3 * X[:, [0]] ** 2
    loadings, shares = order_directions(X, y, np.eye(3))
    assert abs(loadings).argmax(axis=1).tolist() == [2, 0, 1]
    assert shares[0] > 0.6 and shares[2] < 0.05 and shares.sum() == pytest.approx(1)


def test_no_group_or_moment_is_split_between_folds():
    labels = np.random.default_rng(0).integers(0, 40, 300)
    for role in ("groups", "times"):
        folds = deal(300, 5, np.random.default_rng(0), **{role: labels})
        assert len(set(zip(labels[folds.order], folds.of_row, strict=True))) == 40
        assert len(set(folds.of_row)) == 5
    assert np.all(np.diff(folds.of_row[labels[folds.order].argsort()]) >= 0)


def test_every_learner_heeds_the_weights():
    """Whatever x is, y is 1 with a weight of 9, or 0 with a weight of 1."""
    rng = np.random.default_rng(0)
    folds = deal(300, 3, rng, weights=np.tile([1.0, 9], 150))
    y = (folds.order % 2).astype(float)
    forest = Forest(X, y[:, None], folds, 20, rng).means(y[:, None])
    for model in (boost(X, y, folds, 0)[0], RidgeFolds(X, folds).fit(y)[0], forest):
        assert model(X).mean() == pytest.approx(0.9, abs=0.03)
