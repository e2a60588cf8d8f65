"""Supports and the warped mixture, against closed forms, quadrature and draws."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from statecodes.density.learners.ridge import RidgeFolds
from statecodes.density.mixture import Mixture, Part
from statecodes.density.outputs.forms import choose_support
from statecodes.density.outputs.support import Support, Warp
from statecodes.density.outputs.warped import Warped
from statecodes.density.preparation import deal
from statecodes.errors import InputError

SUPPORTS = {
    "positive": Support(0, warp=Warp("log", 0, 2)),
    "negative": Support(high=0, warp=Warp("log", 0, -2)),
    "unit": Support(0, 1, warp=Warp("logit")),
    "tails": Support(warp=Warp("asinh", 1, 2, 3)),
    "count": Support(0, whole=True, warp=Warp("log", -1, 9)),
    "clipped": Support(0, 2, atoms=np.array([0.0, 2]), widths=np.zeros(2)),
    "heaped": Support(atoms=np.array([0.5]), widths=np.array([0.7])),
    "heaped count": Support(0, math.inf, True, np.array([1.0]), np.array([0.7])),
}


def latent(rng, n_rows=1, n_outputs=1):
    weights = np.log(rng.dirichlet(np.ones(6), n_rows))
    shifts = rng.normal(0.3, 0.3, (2, n_rows, n_outputs))
    centres, unit = rng.normal(size=(2, 3, n_outputs)), np.eye(n_outputs)
    scale = rng.uniform(0.5, 1.5, (n_rows, n_outputs))
    return Mixture(
        [
            Part(weights[:, :3], centres[0], 0.3 * unit, shifts[0]),
            Part(weights[:, 3:], centres[1], 0.05 * unit, shifts[1], scale),
        ]
    )


@pytest.mark.parametrize("name", SUPPORTS)
def test_all_methods_describe_one_distribution(name):
    support, rng = SUPPORTS[name], np.random.default_rng(0)
    law = Warped.of(latent(rng), [support])
    draws = law.sample(100_000, rng).ravel()
    assert support.holds(draws).all()
    low, high = law.quantile(np.array([1e-8, 1 - 1e-8])).ravel()
    if support.whole:
        values, sizes = np.arange(low, high + 1), 1.0
    else:
        edges = np.linspace(low, high, 801)
        values = np.r_[(edges[1:] + edges[:-1]) / 2, support.atoms]
        sizes = np.r_[np.diff(edges), np.ones(len(support.atoms))]
    heights = law.pdf_grid(values)[0]
    masses = heights * sizes
    mean = masses @ values
    assert masses.sum() == pytest.approx(1, abs=1e-3)
    assert law.mean().item() == pytest.approx(mean, abs=2e-3)
    assert draws.mean() == pytest.approx(mean, abs=0.02 * draws.std())
    assert law.covariance().item() == pytest.approx(masses @ (values - mean) ** 2, rel=5e-3)
    loss = masses @ heights / 2 - heights[1]
    assert law.squared_loss(values[[1], None]).item() == pytest.approx(loss, abs=2e-3)
    for level, y in zip((0.1, 0.5, 0.9), law.quantile(np.array([0.1, 0.5, 0.9]))[0], strict=True):
        assert law.cdf(y[None]).item() == pytest.approx(np.mean(draws <= y), abs=0.006)
        assert law.cdf(y[None] - 1e-9).item() - 1e-6 <= level <= law.cdf(y[None]).item() + 1e-6


def test_a_clipped_normal_is_a_tobit_model():
    normal = Mixture([Part(np.zeros((3, 1)), np.ones((1, 1)), 4 * np.eye(1), np.zeros((3, 1)))])
    law = Warped.of(normal, [Support(0, atoms=np.zeros(1), widths=np.zeros(1))])
    truth = stats.norm(1, 2)
    y = np.array([[0], [1.5], [-1]])
    assert np.exp(law.log_pdf(y)) == pytest.approx([truth.cdf(0), truth.pdf(1.5), 0])
    assert law.mean()[0] == pytest.approx(truth.sf(0) + 4 * truth.pdf(0), rel=1e-4)


def test_summing_out_a_count_leaves_the_other_outputs_density():
    law = Warped.of(
        latent(np.random.default_rng(1), 1, 2), [SUPPORTS["count"], SUPPORTS["positive"]]
    )
    total = sum(np.exp(law.log_pdf(np.array([[k, 1.2]]))) for k in range(80))
    assert total == pytest.approx(np.exp(law.marginal(1).log_pdf(np.array([[1.2]]))))
    draws = law.sample(100_000, np.random.default_rng(0))[0]
    assert law.covariance()[0] == pytest.approx(np.cov(draws.T), rel=0.05, abs=0.03)


@given(st.integers(0, 10**6), st.sampled_from([1, 30, 1e4]))
def test_tabulated_quantiles_invert_the_exact_distribution_function(seed, gap):
    rng = np.random.default_rng(seed)
    mixture = latent(rng, 4)
    mixture.parts[0].centres[0] *= gap
    levels = np.r_[rng.random(5), 1e-4, 1e-8]
    for level, values in zip(levels, mixture.quantile(levels).transpose(1, 0, 2), strict=True):
        assert mixture.cdf(values) == pytest.approx(level, abs=2e-7, rel=1e-6)


def test_needles_have_their_quantiles_without_a_huge_table():
    centres = np.arange(2001.0)[:, None]
    needles = Part(np.full((1, 2001), -np.log(2001)), centres, 1e-12 * np.eye(1), np.zeros((1, 1)))
    assert Mixture([needles]).quantile(np.array([0.25])).item() == pytest.approx(500)


rng = np.random.default_rng(0)
X = rng.normal(size=(400, 2))
Z = X[:, 0] + rng.normal(0, 0.5, 400)
PILOT = RidgeFolds(X, deal(400, 5, rng))


@pytest.mark.parametrize(
    ("y", "words"),
    [
        (Z, "a real number"),
        (np.exp(Z), "a real number, above 0, modelled on a softened log scale"),
        (stats.norm.cdf(Z), "a real number, above 0 and below 1, modelled on the logit scale"),
        (Z.clip(0), "a real number, at least 0, with a point mass at 0"),
        (Z.clip(None, 1), "a real number, at most 1, with a point mass at 1"),
        (np.where(abs(Z) < 0.3, 0, Z), "a real number, with a point mass at 0"),
        (np.round(1.3 * Z).clip(-2, 2) + 3, "a whole number, at least 1 and at most 5"),
        (np.round(4 * Z), "a whole number"),
        (np.sinh(2 * Z), "a real number, modelled on an asinh scale"),
    ],
)
def test_the_form_is_found(y, words):
    assert str(choose_support(y, "auto", "y", PILOT)) == words


def bounds(y, pilot=PILOT):
    support = choose_support(y, "auto", "y", pilot)
    return np.array([support.low, support.high])


@pytest.mark.parametrize("unit", [1, 100, 3.7, -0.01])
def test_a_line_that_stops_short_of_a_round_number_has_no_bound(unit):
    line = 0.5 + 0.35 * X[:, 0] / abs(X[:, 0]).max() + 0.02 * (Z - X[:, 0])
    assert np.isinf(bounds(unit * line)).all()


@pytest.mark.parametrize(
    "y", [np.exp(Z), stats.norm.cdf(Z), Z.clip(0), np.round(Z).clip(-2, 2) + 3, np.round(4 * Z)]
)
def test_units_neither_add_nor_remove_a_bound(y):
    for unit in (100, 0.37):
        # An edge keeps a small margin, unless that would pass a power of ten such as 100%.
        assert bounds(unit * y) / unit == pytest.approx(bounds(y), abs=0.05)


def test_the_rarest_counts_are_seldom_taken_for_a_bound():
    rng, false = np.random.default_rng(0), 0
    for n_rows in [50, 100, 300] * 10:
        pilot = RidgeFolds(X[:n_rows], deal(n_rows, 5, rng))
        for mean in (0.5, 3):
            low, high = bounds(rng.poisson(mean, n_rows).astype(float), pilot)
            false += low > 0 or high < np.inf
        false += np.isfinite(bounds(rng.normal(size=n_rows).round(), pilot)).any()
    assert false <= 2


@pytest.mark.parametrize("kind", ["positive", "count", "integer", "unit", ":0", "3:1", "a:b"])
def test_a_false_statement_is_refused(kind):
    with pytest.raises(InputError, match=r"rules out|rising"):
        choose_support(Z, kind, "y", PILOT)
