"""The default model where held-out rows would mislead it: copies, gaps, drift and wrong cells."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from statecodes import LSCDE, DensityWarning, EpsilonKDE, InputError, ReducedDensity
from statecodes.density import reduced
from statecodes.density.average import candidates, weights
from statecodes.density.preparation import copies, wild_values

pytestmark = pytest.mark.filterwarnings("ignore::statecodes.DensityWarning")


def fit(X, y, counts=None, **splitting):
    model = ReducedDensity(None, n_folds=3, random_state=0)
    return model.fit(X, y, sample_weight=counts, **splitting)


def coverage(model, X, y):
    return np.mean(abs(model.cdf(X, y) - 0.5) < 0.45)


def rows(n_rows, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n_rows, 4))
    return X, X[:, 0] + rng.normal(size=n_rows)


@pytest.mark.parametrize("jitter", [0, 0.01])
def test_repeated_rows_do_not_narrow_the_intervals(jitter):
    rng = np.random.default_rng(0)
    table = np.column_stack(rows(400)).repeat(rng.integers(1, 6, 400), axis=0)
    table += jitter * rng.normal(size=table.shape)
    assert 0.85 < coverage(fit(table[:, :4], table[:, 4]), *rows(1000, 1)) < 0.95


def test_the_plain_estimators_hold_copies_out_together_too():
    X, y = (each.repeat(5, axis=0) for each in rows(60))
    for kind in (LSCDE, EpsilonKDE):
        assert kind(random_state=0).fit(X, y).score(*rows(500, 1)) > -2.2  # the truth has -1.42


@given(st.integers(0, 10**6), st.integers(2, 5), st.booleans())
@settings(max_examples=20, deadline=None)
def test_copies_are_found_even_if_one_column_differs(seed, times, numbered):
    X, y = (each.repeat(times, axis=0) for each in rows(60, seed))
    same = copies([*X.T, np.arange(len(y)) * numbered], y[:, None]).reshape(60, times)
    assert np.all(same == same[:, :1]) and len(np.unique(same)) > 55


def test_rows_that_repeat_by_chance_are_not_copies():
    rng = np.random.default_rng(0)
    X = rng.integers(0, 3, (2, 500))
    assert copies(list(X), rng.poisson(1 + X[0])[:, None]) is None


@pytest.mark.parametrize("noise", [0, 0.01, 0.1])
def test_neighbours_along_a_curve_are_not_copies(noise):
    x, errors = np.random.default_rng(0).normal(size=(2, 300))
    assert len(np.unique(copies([x, x**2, np.sin(x)], (x + noise * errors)[:, None]))) == 300


def test_intervals_widen_in_a_gap_and_past_the_ends():
    rng = np.random.default_rng(0)
    X = rng.uniform(-3, 3, (400, 2))
    y, gap = np.sin(2 * X[:, 0]) + rng.normal(0, 0.1, 400), abs(X[:, 0]) < 1
    model = fit(X[~gap], y[~gap])
    assert coverage(model, X[gap], y[gap]) > 0.7
    queries = [[2.0, 0], [0, 0], [4, 0]]
    assert model.is_remote(queries).tolist() == [False, True, True]
    among, *away = model.std(queries)
    assert among < 0.15 and min(away) > 2 * among
    assert model.is_remote(X[~gap]).mean() < 0.02


def test_a_random_walk_is_forecast_with_the_errors_of_forecasts():
    covered, spreads, kinds, time = [], [], [], np.arange(200.0)[:, None]
    for seed in range(3):
        y = np.random.default_rng(seed).normal(size=200).cumsum()
        model = fit(time[:160], y[:160], times=time[:160, 0])
        covered.append(coverage(model, time[160:], y[160:]))
        spreads.append(model.std(time[160:161]))
        kinds += [note.kind for note in model.warnings_]
    assert np.mean(covered) > 0.75 and kinds.count("drift") >= 2
    assert np.mean(spreads) > 1.5  # among its neighbours, a row is off by under 1
    assert fit(*rows(200), times=np.arange(200)).warnings_ == []


def test_the_allowance_for_drift_reaches_the_model(monkeypatch):
    (X, y), spreads = rows(40), []
    for factor in (1.0, 1.5):
        monkeypatch.setattr(weights, "drift", lambda *_, factor=factor: (factor, False))
        model = fit(X, y, times=np.arange(40))
        spreads.append(model.std(X))
    assert np.median(spreads[1] / spreads[0]) == pytest.approx(1.5)


def test_the_calibration_reaches_the_model(monkeypatch):
    """Every candidate but one is taken away, and that one is a third too narrow."""

    def only_a_narrow_one(self):
        yield self._blind("narrow", lambda *given: self._gaussian(0.65, *given), True)

    monkeypatch.setattr(candidates.Candidates, "others", only_a_narrow_one)
    assert coverage(fit(*rows(600)), *rows(2000, 1)) == pytest.approx(0.9, abs=0.04)


def test_one_wrong_cell_is_named_and_moves_no_mean():
    X, y = rows(100)
    wrong = np.where(np.arange(100) == 17, 12345.0, y)
    with pytest.warns(DensityWarning, match="12345 in row 17"):
        model = fit(X, wrong)
    assert model.outliers_.tolist() == [17]
    assert model.predict(X) == pytest.approx(fit(np.delete(X, 17, 0), np.delete(y, 17)).predict(X))


@pytest.mark.parametrize("law", ["standard_cauchy", "lognormal", "exponential"])
def test_a_heavy_tail_is_no_mistake(law):
    samples = getattr(np.random.default_rng(0), law)(size=(200, 300))
    assert np.mean([wild_values(y).any() for y in samples]) < 0.02


def test_weights_set_the_shares_of_a_mixture():
    rng = np.random.default_rng(0)
    X, high = rng.normal(size=(400, 1)), np.arange(400) % 2
    model = fit(X, 10 * high + rng.normal(size=400), np.where(high, 0.2, 0.8))
    assert model.cdf(X, np.full(400, 5)).mean() == pytest.approx(0.8, abs=0.04)
    with pytest.raises(InputError, match="0 or more"):
        fit(X, high, -high)


def test_the_candidates_are_weighed_on_weighted_rows(monkeypatch):
    """One candidate suits the light rows, and the other the heavy ones."""

    def narrow_and_wide(self):
        for name, width in (("narrow", 0.03), ("wide", 2.0)):
            yield self._blind(name, partial(self._gaussian, width), False)

    monkeypatch.setattr(candidates.Candidates, "others", narrow_and_wide)
    monkeypatch.setattr(reduced, "_FEW_ROWS", 0)
    (X, y), light = rows(100), np.arange(100) < 50
    y = np.r_[y[:50] / 100, y[50:75], -y[50:75]]
    model = ReducedDensity(None, support="real", n_folds=2, random_state=0)
    model.fit(X, y, sample_weight=np.where(light, 1, 9))
    assert model.weights_["narrow"] == pytest.approx(0.1, abs=0.06)


def test_a_table_of_counts_is_the_table_spelt_out():
    x, y = np.indices((3, 4)).reshape(2, -1, 1)
    counts = np.array([60, 30, 9, 1, 25, 25, 25, 25, 1, 9, 30, 60])
    assert fit(x, y, counts).pdf(x, y) == pytest.approx(counts / 100, abs=0.06)


def test_random_labels_get_no_weight_and_real_ones_do():
    (X, y), rng = rows(300), np.random.default_rng(1)
    codes = rng.integers(0, [20, 20, 2], (300, 3))
    frame = pd.DataFrame(codes.astype(str), columns=["a", "b", "real"]).assign(x=X[:, 0])
    model = ReducedDensity(n_folds=2, random_state=0).fit(frame, y + 2 * codes[:, 2])
    used = np.array(model.encoded_names_)[model.loadings_.any(axis=0)]
    assert [name.partition("=")[0] for name in used] == ["real", "x"]
    assert model.explained_ > 0.85 and model.stability_ > 0.9


def test_without_openmp_the_fit_goes_on_and_says_so(monkeypatch):
    def unloadable(*arguments):
        raise OSError("libomp")

    monkeypatch.setattr(candidates, "boost", unloadable)
    assert [note.kind for note in fit(*rows(40)).warnings_] == ["no_boosting"]
