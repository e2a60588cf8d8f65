import sys

import numpy as np
import pytest
from sklearn.ensemble import RandomForestRegressor

from statecodes.density.grassmann import orthonormal, subspace_error
from statecodes.density.mixture import Mixture, kernel_part
from statecodes.errors import InputError
from statecodes.papers.comparison import peers
from statecodes.papers.comparison.methods import FLOORED, METHOD_TITLES
from statecodes.papers.comparison.scoring import METHODS, score_method, scores

rng = np.random.default_rng(0)
X = rng.normal(size=(200, 2))
Y = X[:, :1] + 0.3 * rng.normal(size=(200, 1))


def test_scores_of_the_true_normal_are_the_textbook_values():
    outputs = rng.normal(size=(20_000, 1))
    mixture = Mixture([kernel_part(np.zeros((20_000, 1)), np.zeros((1, 1)), np.eye(1))])
    expected = {
        "squared_loss": -1 / (4 * np.sqrt(np.pi)),
        "log_loss": np.log(2 * np.pi * np.e) / 2,
        "coverage": 0.9,
    }
    assert scores([mixture], outputs) == pytest.approx(expected, rel=0.015)


@pytest.mark.parametrize("method", METHODS)
def test_every_method_beats_ignoring_the_inputs(method):
    if method in ("ngboost", "statsmodels"):
        pytest.importorskip(method)
    result = score_method(X, Y, 40, 0, method)
    best_without_inputs = -np.ptp(Y) / (4 * np.sqrt(np.pi) * Y.std())
    assert result["squared_loss"] < 1.3 * best_without_inputs
    assert 0.6 < result["coverage"] <= 1


def test_every_method_has_a_title():
    assert list(METHODS) == list(METHOD_TITLES)
    assert set(FLOORED) < set(METHODS)


def test_forest_weights_give_the_forests_own_predictions():
    forest = RandomForestRegressor(30, min_samples_leaf=3, oob_score=True, random_state=0)
    forest.fit(X[:80], Y[:80, 0])
    for queries, expected in ((X[80:], forest.predict(X[80:])), (None, forest.oob_prediction_)):
        weights = peers.leaf_weights(forest, X[:80], queries)
        assert weights @ Y[:80, 0] / weights.sum(axis=1) == pytest.approx(expected)


def test_sir_finds_a_linear_direction():
    mixed = X @ np.array([[1.0, 0.0], [1.0, 3.0]])
    found = orthonormal(peers.sir_directions(mixed, Y, 0)[:1])
    assert subspace_error(found, orthonormal(np.array([[3.0, -1.0]]))) < 0.1


@pytest.mark.filterwarnings("ignore::FutureWarning")
def test_statsmodels_mixture_is_its_own_density():
    library = pytest.importorskip("statsmodels.nonparametric.kernel_density")
    widths = np.array([0.3, 0.4, 0.9])
    own = library.KDEMultivariateConditional(Y[:30], X[:30], "c", "cc", bw=widths)
    expected = own.loo_likelihood(widths, np.log)
    assert peers.loo_log_loss(X[:30], Y[:30], widths) == pytest.approx(expected)
    (mixture,) = peers.fit_statsmodels(X[:30, :1], Y[:30], 0)(X[30:40, :1])
    tuned = library.KDEMultivariateConditional(Y[:30], X[:30, :1], "c", "c", bw="cv_ml")
    assert np.exp(mixture.log_pdf(Y[30:40])) == pytest.approx(tuned.pdf(Y[30:40], X[30:40, :1]))


def test_a_missing_peer_says_how_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "ngboost", None)
    with pytest.raises(InputError, match="pip install ngboost"):
        score_method(X, Y, 40, 0, "ngboost")
