"""Outputs joined by a copula, against multivariate normal distributions."""

import numpy as np
import pytest
from scipy import stats

from statecodes import ReducedDensity
from statecodes.density import reduced
from statecodes.density.average import FittedDensity, JointDensity, Member
from statecodes.density.lscde import unconditional
from statecodes.density.mixture import Mixture, kernel_part
from statecodes.density.outputs import Coupled, Dependence, Support, Warped
from statecodes.density.preparation import Scaling

CORRELATION = np.array([[1, 0.8], [0.8, 1]])
TRUTH = stats.multivariate_normal([1, -2], CORRELATION * np.outer([2, 3], [2, 3]))


def normal(mean, covariance):
    return Mixture([kernel_part(np.zeros((1, 1)), np.array([mean], float), np.array(covariance))])


# The copula's own location and scale must not matter.
LATENT = Coupled([normal([1], [[4.0]]), normal([-2], [[9.0]])], normal([5, 1], 4 * CORRELATION))


def test_normal_outputs_with_a_normal_copula_are_jointly_normal():
    law, y = Warped.of(LATENT, [Support()] * 2), np.array([[2.0, 1.5]])
    assert law.log_pdf(y) == pytest.approx(TRUTH.logpdf(y), abs=1e-5)
    assert law.covariance()[0] == pytest.approx(TRUTH.cov, rel=0.02)
    draws = law.sample(20_000, np.random.default_rng(0))[0]
    assert np.cov(draws.T) == pytest.approx(TRUTH.cov, rel=0.04)


def test_whole_numbers_get_the_mass_of_their_rectangle():
    law, y = Warped.of(LATENT, [Support(0, whole=True), Support(whole=True)]), np.array([0.0, -3])
    mass = TRUTH.cdf(y + 0.5, lower_limit=[-50, -3.5])
    assert np.exp(law.log_pdf(y[None])) == pytest.approx(mass, rel=0.03)


def test_a_correlation_that_switches_with_x_is_drawn_so():
    rng = np.random.default_rng(0)
    X, noise = rng.normal(size=(4600, 2)), rng.normal(size=(2, 4600))
    Y = np.c_[noise[0], 0.95 * np.sign(X[:, 0]) * noise[0] + 0.312 * noise[1]]
    Y[:, 1] = np.round(Y[:, 1] + 1).clip(0)
    model = ReducedDensity(None, n_folds=2, random_state=0).fit(X[:600], Y[:600])
    draws = model.sample(X, random_state=0)
    for rows in (X[:, 0] > 0.3, X[:, 0] < -0.3):
        truth = np.corrcoef(Y[rows].T)[0, 1]
        assert np.corrcoef(draws[rows].T)[0, 1] == pytest.approx(truth, abs=0.05)


def test_a_copula_that_is_too_loose_is_tightened_and_a_right_one_is_not():
    unit = Scaling(np.zeros(1), np.ones(1))
    kernel = unconditional(np.zeros((1, 1)), np.eye(1), 1)
    standard = FittedDensity(unit, unit, [Member([kernel])], supports=[Support()])
    rng, X = np.random.default_rng(0), np.zeros((2000, 1))
    Y = rng.multivariate_normal([0, 0], CORRELATION, 2000)
    for start, is_kept in ((0.73, False), (0.81, True)):
        matrix = np.array([[[1, start], [start, 1]]])
        copula = Dependence(np.zeros((1, 2)), matrix, np.ones(1), np.eye(1))
        model = JointDensity([standard] * 2, copula).matched(X, Y, rng)
        assert (model.dependence is copula) == is_kept
        assert model.given(X[:1]).covariance()[0] == pytest.approx(CORRELATION, abs=0.03)


def test_a_fit_tightens_its_copula(monkeypatch):
    loose = Dependence(np.zeros((1, 2)), np.array([[[1, 0.6], [0.6, 1]]]), np.ones(1), np.eye(1))
    monkeypatch.setattr(reduced, "fit_dependence", lambda *given: loose)
    rng = np.random.default_rng(0)
    X, Y = rng.normal(size=(600, 1)), rng.multivariate_normal([0, 0], CORRELATION, 600)
    model = ReducedDensity(None, n_folds=2, random_state=0).fit(X, np.sinh(Y))
    assert model.model_.dependence.covariances[0, 0, 1] > 0.7


def test_closely_tied_targets_agree_on_where_their_tails_are_long():
    """With forests of their own, each target would find other long tails by chance."""
    rng = np.random.default_rng(0)
    X, noise = rng.normal(size=(900, 4)), rng.normal(size=(600, 3))
    delay = np.exp(X[:600, 0] * X[:600, 1] / 2 + noise[:, 0])
    Y = np.c_[delay, delay + noise[:, 1] / 10, noise[:, 2]]
    model = ReducedDensity(None, support="real", n_folds=2, random_state=0).fit(X[:600], Y)
    upper = model.quantile(X[600:], 0.9)
    assert np.median(abs(np.log(upper[:, 0] / upper[:, 1]))) < 0.02
    assert np.mean(upper[:, 2]) == pytest.approx(stats.norm.ppf(0.9), abs=0.2)
