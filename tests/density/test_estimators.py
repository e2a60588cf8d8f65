import json
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

from statecodes import LSCDE, EpsilonKDE, InputError, ReducedDensity, SCEReducer, SMIReducer
from statecodes.density.average.weights import stacking_weights
from statecodes.density.base import DensityWarning
from statecodes.density.grassmann import orthonormal, subspace_error
from statecodes.storage import load_arrays, save_arrays

pytestmark = pytest.mark.filterwarnings("ignore::statecodes.density.base.DensityWarning")

UNITS = np.array([1.0, 100.0, 0.01, 1.0])
DIRECTION = orthonormal(np.array([[1.0, 1.0, 0.0, 0.0]]) / UNITS)
NOISE = 15.0


def true_mean(X):
    return 1000 + 50 * np.sin((X / UNITS)[:, :2].sum(axis=1))


def rows(n, seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, 4)) * UNITS
    return X, true_mean(X) + NOISE * rng.normal(size=n)


X, y = rows(200, 0)
X_NEW, Y_NEW = rows(300, 1)
DENSITIES = {
    "lscde": LSCDE(),
    "ekde": EpsilonKDE(),
    "averaged": ReducedDensity(n_folds=3),
    "fixed": ReducedDensity(1, reducer="smi", n_folds=2),
    "unreduced": ReducedDensity(None, trend=False, n_folds=2),
    "published": ReducedDensity(preset="published", n_folds=2),
}


@pytest.fixture(scope="module")
def fitted():
    return {name: clone(e).set_params(random_state=0).fit(X, y) for name, e in DENSITIES.items()}


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize(
    "estimator",
    [
        LSCDE(n_folds=2, n_centres=20),
        EpsilonKDE(n_folds=2, radius=[0.5, 2.0]),
        SCEReducer(1, n_folds=2, n_starts=1, max_iterations=2),
        SMIReducer(1, n_folds=2, n_starts=1, max_iterations=2),
        ReducedDensity(n_folds=2),  # the default model, with fewer folds to spare time
    ],
    ids=lambda estimator: type(estimator).__name__,
)
def test_scikit_learn_checks(estimator):
    assert sum(result["status"] == "passed" for result in check_estimator(estimator)) > 35


@pytest.mark.parametrize("name", DENSITIES)
def test_density_agrees_with_quadrature_in_the_users_units(fitted, name):
    model, x = fitted[name], X_NEW[:1]
    values, step = np.linspace(0, 2000, 4001, retstep=True)
    mass = model.pdf(np.repeat(x, len(values), axis=0), values) * step
    mean = mass @ values
    assert mass.sum() == pytest.approx(1)
    assert model.predict(x) == pytest.approx([mean], abs=0.01)
    assert model.covariance(x)[0, 0] == pytest.approx([mass @ (values - mean) ** 2], rel=1e-3)
    assert model.cdf(x, [1000.25]) == pytest.approx([mass[values <= 1000].sum()], abs=1e-3)
    assert model.cdf(x, model.quantile(x, 0.3)) == pytest.approx([0.3])
    loss = mass @ mass / step / 2 - model.pdf(x, [990.0])[0]
    assert model.squared_loss(x, [990.0]) == pytest.approx(loss, rel=1e-3)
    assert model.sample(x, 4000, random_state=0).mean() == pytest.approx(mean, abs=3)
    assert model.squared_loss(X_NEW, Y_NEW) < model.baseline_loss(X_NEW, Y_NEW)


@pytest.mark.parametrize("name", DENSITIES)
@pytest.mark.parametrize("far", [1e6, -1e30, 1e200])
def test_log_density_is_finite_far_from_the_data(fitted, name, far):
    inputs, outputs = np.vstack([X[0] * far, X[0], X[0] * far]), [y[0], far, far]
    assert np.isfinite(fitted[name].log_pdf(inputs, outputs)).all()


def test_defaults_come_near_the_true_density(fitted):
    model = fitted["averaged"]
    assert model.score(X_NEW, Y_NEW) > norm(true_mean(X_NEW), NOISE).logpdf(Y_NEW).mean() - 0.12
    assert model.dimension_ == 1 == min(model.dimension_losses_, key=model.dimension_losses_.get)
    assert model.loadings_[0] == pytest.approx([0.707, 0.707, 0, 0], abs=0.1)
    assert sum(model.weights_.values()) == pytest.approx(1)


def test_intervals_cover_what_they_claim(fitted):
    # The coverage of one fit to 200 rows has a standard deviation of two points.
    others = [clone(fitted["averaged"]).fit(*rows(200, seed)) for seed in (2, 3, 4)]
    inputs, outputs = rows(1000, 1)
    low, high = np.transpose(
        [m.quantile(inputs, [0.05, 0.95]) for m in [fitted["averaged"], *others]]
    )
    assert np.mean((outputs > low.T) & (outputs < high.T)) == pytest.approx(0.9, abs=0.03)


def test_a_given_dimension_is_all_that_the_density_depends_on(fitted):
    model = fitted["fixed"]
    step = UNITS - UNITS @ model.components_.T @ model.components_
    assert model.log_pdf(X_NEW + step, Y_NEW) == pytest.approx(model.log_pdf(X_NEW, Y_NEW))
    assert model.transform(X_NEW + step) == pytest.approx(model.transform(X_NEW))


@pytest.mark.parametrize("kind", [SCEReducer, SMIReducer])
def test_components_are_in_the_users_units(kind):
    units = np.array([1.0, 3.0, 1.0, 1.0])
    reducer = kind(1, n_folds=2, random_state=0).fit(X / UNITS * units, y)
    assert subspace_error(reducer.components_, orthonormal(DIRECTION * UNITS / units)) < 0.2
    assert reducer.stopped_because_ in ("converged", "no gain on its start")


def test_grid_search_over_a_pipeline_prefers_the_true_dimension():
    reducer = SCEReducer(n_folds=2, n_starts=1, random_state=0)
    pipeline = make_pipeline(reducer, LSCDE(n_folds=2, random_state=0))
    search = GridSearchCV(pipeline, {"scereducer__n_components": [4, 1]}, cv=2).fit(X, y)
    assert search.best_params_ == {"scereducer__n_components": 1}


@pytest.fixture(scope="module")
def transitions():
    """Twelve outputs that are nearly linear in the inputs, with correlated noise."""
    rng = np.random.default_rng(0)
    inputs = pd.DataFrame(rng.normal(size=(300, 8))).add_prefix("x")
    noise = 0.01 * (rng.normal(size=(300, 12)) + 2 * rng.normal(size=(300, 1)))
    outputs = (inputs @ rng.normal(size=(8, 12)) + noise).add_prefix("y")
    model = ReducedDensity(n_folds=2, random_state=0).fit(inputs[:150], outputs[:150])
    return model, inputs[150:], outputs[150:]


def test_nearly_linear_outputs_get_their_own_small_noise(transitions):
    model, inputs, outputs = transitions
    assert (model.predict(inputs) - outputs).std().max() < 0.03
    assert model.covariance(inputs).mean(axis=0) == pytest.approx(1e-4 * (np.eye(12) + 4), abs=3e-4)
    assert model.squared_loss(inputs, outputs) < model.baseline_loss(inputs, outputs)
    assert model.quantile(inputs, [0.1, 0.9]).shape == (150, 2, 12)
    assert model.sample(inputs).shape == model.cdf(inputs, outputs).shape == (150, 12)


def test_outputs_are_matched_by_name(transitions):
    model, inputs, outputs = transitions
    assert model.score(inputs, outputs.iloc[:, ::-1]) == model.score(inputs, outputs)
    with pytest.raises(InputError, match="shape"):
        model.log_pdf(inputs, outputs.iloc[:, :3])


def test_stored_model_gives_identical_results(transitions, fitted, tmp_path):
    for model, inputs, outputs in (transitions, (fitted["published"], X_NEW, Y_NEW)):
        save_arrays(tmp_path / "model.npz", "model", 1, *model.to_arrays())
        loaded = ReducedDensity.from_arrays(*load_arrays(tmp_path / "model.npz", "model", 1))
        assert np.array_equal(loaded.log_pdf(inputs, outputs), model.log_pdf(inputs, outputs))
        assert np.array_equal(loaded.predict(inputs), model.predict(inputs))
        assert np.array_equal(loaded.transform(inputs), model.transform(inputs))
        assert loaded.baseline_loss(inputs, outputs) == model.baseline_loss(inputs, outputs)
        assert loaded.get_params() == model.get_params()
        assert loaded.dimension_losses_ == model.dimension_losses_


def test_every_kind_of_damage_is_reported(fitted):
    arrays, metadata = fitted["averaged"].to_arrays()
    name = "density.attributes.loadings_"
    edited = json.loads(json.dumps(metadata).replace('"_flat": true', '"_flat": false'))
    for damaged in [
        ({key: value for key, value in arrays.items() if key != name}, metadata),
        ({**arrays, name: arrays[name] + 1e-9}, metadata),
        ({**arrays, name: arrays[name].T}, metadata),
        ({**arrays, name: np.array(["text"])}, metadata),
        (arrays, edited),
        (arrays, {}),
        (arrays, None),
    ]:
        with pytest.raises(InputError, match="damaged"):
            ReducedDensity.from_arrays(*damaged)
    with pytest.raises(InputError, match="format 9"):
        ReducedDensity.from_arrays(arrays, {**metadata, "format": 9})


def test_discrete_output_warns_and_keeps_its_floor():
    counts = pd.Series(np.arange(200) % 3, name="count")
    with pytest.warns(DensityWarning) as caught:
        model = ReducedDensity(None, support="real", n_folds=2, random_state=0).fit(X, counts)
    assert [str(warning.message) for warning in caught] == model.warnings_
    assert "'count' is discrete" in model.warnings_[0]
    assert "floor" in model.warnings_[1]
    assert model.pdf(X, counts).max() <= norm(0, 2 * 10**-1.5).pdf(0)


def test_smooth_output_gives_no_warning(fitted):
    assert fitted["averaged"].warnings_ == []


def test_min_width_binds_every_kernel():
    outputs = np.column_stack([X[:, 0], 10 * X[:, 3]])
    model = ReducedDensity(None, min_width=[0.2, 5], n_folds=2, random_state=0).fit(X, outputs)
    for part in model.density(X[:1]).parts:
        assert np.all(np.diag(part.covariance) > 0.999 * np.array([0.2, 5]) ** 2)


def test_awkward_columns_are_harmless():
    inputs = np.column_stack([X[:12], np.full(12, 0.1), X[:12, 0], np.eye(12, 20)])
    outputs = np.column_stack([y[:12], 2 * y[:12]])
    model = ReducedDensity(random_state=0).fit(inputs, outputs)
    assert np.isfinite(model.log_pdf(inputs + 0.1, outputs)).all()
    blind = ReducedDensity(n_folds=2, random_state=0).fit(np.ones((40, 2)), y[:40])
    assert blind.predict(np.ones((1, 2))) == pytest.approx([y[:40].mean()], abs=10)


def test_more_inputs_than_rows_does_not_make_it_overconfident():
    noise = np.random.default_rng(0).normal(size=(230, 61))
    model = ReducedDensity(None, n_folds=2, random_state=0).fit(noise[:30, 1:], noise[:30, 0])
    assert np.mean(abs(model.cdf(noise[30:, 1:], noise[30:, 0]) - 0.5) < 0.45) > 0.75


def test_directions_avoid_what_collinear_inputs_cannot_vary():
    inputs = np.column_stack([X[:60, 2:], X[:60, 3], np.ones(60)])
    reducer = SCEReducer(2, n_folds=2, n_starts=1, random_state=0).fit(inputs, y[:60])
    assert reducer.loadings_ @ [[0, 0], [1, 0], [-1, 0], [0, 1]] == pytest.approx(np.zeros((2, 2)))


@pytest.mark.parametrize(
    ("estimator", "inputs", "outputs", "message"),
    [
        (ReducedDensity(), X[:9], y[:9], "minimum of 10"),
        (ReducedDensity(), X, np.ones(200), "constant"),
        (ReducedDensity(), X, np.where(y > 1000, np.nan, y), "NaN"),
        (ReducedDensity(), X * 1e200, y, "beyond 1e100"),
        (ReducedDensity(), X, y * 1e-200, "Rescale"),
        (LSCDE(input_width=1e-20), X, y, "between"),
        (ReducedDensity(5), X, y, "n_components=5"),
        (ReducedDensity("best"), X, y, "n_components"),
        (ReducedDensity(reducer="pca"), X, y, "reducer"),
        (ReducedDensity(min_width=[1, 2]), X, y, "2 values for 1"),
        (ReducedDensity(min_width=1, preset="published"), X, y, "own floor"),
        (LSCDE(ridge=-1), X, y, "ridge"),
        (EpsilonKDE(radius="wide"), X, y, "radius"),
        (SCEReducer(optimiser="adam"), X, y, "optimiser"),
    ],
)
def test_bad_input_is_named(estimator, inputs, outputs, message):
    with pytest.raises(InputError, match=message):
        estimator.fit(inputs, outputs)


def test_bad_levels_are_refused(fitted):
    with pytest.raises(InputError, match="between 0 and 1"):
        fitted["lscde"].quantile(X, [5, 95])


def test_prediction_needs_no_more_memory_for_more_rows(fitted):
    peaks = []
    for n_rows in (15_000, 45_000):
        inputs = rows(n_rows, 0)[0]
        tracemalloc.start()
        fitted["lscde"].predict(inputs)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.5 * peaks[0]


def test_stacking_recovers_the_mixing_weights():
    rng = np.random.default_rng(0)
    values = rng.normal(4 * (rng.random(2000) < 0.3))
    weights = stacking_weights(norm([0, 4, 9]).logpdf(values[:, None]), np.ones(2000))
    assert weights == pytest.approx([0.7, 0.3, 0], abs=0.03)
