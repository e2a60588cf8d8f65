"""The regressions and densities inside the default model, against slow and obvious versions."""

import numpy as np
import pytest

from statecodes.density.learners import network, trend
from statecodes.density.learners.blending import Fitted, blend
from statecodes.density.learners.trees import Forest, boost
from statecodes.density.preparation.folds import deal, row_units
from statecodes.density.subspace.directions import order_directions

rng = np.random.default_rng(0)
X = rng.normal(size=(300, 3))
STEP = np.sign(X[:, :1] * X[:, 1:2])
FOLDS = np.arange(300) % 3


def test_the_networks_gradient_is_that_of_its_likelihood():
    rng = np.random.default_rng(0)
    shapes = [(4, 3), (4, 1), (4, 4), (4, 1), (15, 4), (15, 1)]
    layers = [rng.normal(0, 0.5, (1, *shape)) for shape in shapes]
    inputs, outputs = rng.normal(size=(1, 3, 7)), rng.normal(size=(1, 2, 7))
    steps = [1e-6 * rng.normal(size=layer.shape) for layer in layers]

    def loss(sign):
        moved = [layer + sign * step for layer, step in zip(layers, steps, strict=True)]
        return -network.log_likelihoods(network._forward(moved, inputs)[-1], outputs).mean()

    gradients = network.loss_gradients(layers, inputs, outputs)
    assert sum(map(np.vdot, gradients, steps)) == pytest.approx((loss(1) - loss(-1)) / 2, rel=1e-5)


def test_boosting_learns_an_interaction_and_not_noise():
    model, held_out = boost(X, STEP, FOLDS, 4, np.random.default_rng(0))
    assert np.mean((model(X) - STEP) ** 2) < np.mean((held_out - STEP) ** 2) < 0.35
    noise = np.random.default_rng(1).normal(size=(300, 1))
    assert (
        np.mean((boost(X, noise, FOLDS, 4, np.random.default_rng(0))[1] - noise) ** 2)
        > 0.95 * noise.var()
    )


def test_a_forests_weights_give_its_mean_and_left_out_groups_stay_out():
    groups = np.arange(300) // 10
    inputs, Y = X[groups], np.random.default_rng(1).normal(size=(30, 1))[groups]
    forest = Forest(inputs, Y, Y, groups, 1, np.random.default_rng(0))
    part = forest.density(Y, np.array([1e-9])).given(X)
    assert part.weights @ part.centres == pytest.approx(forest.trees(X), abs=1e-6)
    assert np.mean((forest.left_out(inputs) - Y) ** 2) > 0.7 * Y.var()


@pytest.mark.parametrize("kind", [trend.ExactPosterior, trend.Posterior])
def test_leaving_rows_out_is_refitting_without_them(kind):
    inputs, Y, parameters = X[:40], np.sin(X[:40, :2]), np.log([0.5, 0.7, 0.3, 1, 0.2, 0.1])
    whole = kind(inputs, Y, np.eye(3), parameters)
    for rows, method in ((np.arange(40) == 3, whole.left_out), (FOLDS[:40] == 0, whole.without)):
        refit = trend.ExactPosterior(inputs[~rows], Y[~rows], np.eye(3), parameters).trend()
        assert method(rows) == pytest.approx(refit(inputs[rows]), abs=2e-3)


def test_a_blend_weights_independent_errors_by_their_precision():
    rng = np.random.default_rng(0)
    Y = 30 * rng.normal(size=(5000, 1))
    fits = [Fitted(np.sin, Y + size * rng.normal(size=Y.shape)) for size in (1, 2)]
    assert blend(fits, Y)[0].weights.ravel() == pytest.approx([0.8, 0.2], abs=0.02)


def test_directions_come_in_order_of_effect():
    y = X[:, [2]] + 0.3 * X[:, [0]] ** 2
    loadings, shares = order_directions(X, y, np.eye(3))
    assert abs(loadings).argmax(axis=1).tolist() == [2, 0, 1]
    assert shares[0] > 0.6 and shares[2] < 0.05 and shares.sum() == pytest.approx(1)


def test_no_group_or_moment_is_split_between_folds():
    labels = np.random.default_rng(0).integers(0, 40, 300)
    for units in (row_units(300, 5, labels, None), row_units(300, 5, None, labels)):
        order, folds = deal(300, 5, units, np.random.default_rng(0))
        assert len(set(zip(labels[order], folds, strict=True))) == 40 and len(set(folds)) == 5
    assert np.all(np.diff(units[labels.argsort()]) >= 0)
