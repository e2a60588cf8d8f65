import numpy as np
import pytest
from scipy.optimize import approx_fprime
from scipy.stats import sem

from statecodes.density.ekde import NeighbourDensity, NeighbourTuner, width_ignoring_inputs
from statecodes.density.grassmann import orthonormal
from statecodes.density.learners.trend import Prior, exact_trend, negative_log_posterior
from statecodes.density.lscde import Grid, fit_lscde, tune
from statecodes.density.mixture import Mixture
from statecodes.density.objectives import CRITERIA, Objective, Sample, Tuning, split_folds
from statecodes.density.scoring import density_errors

rng = np.random.default_rng(0)
X = rng.normal(size=(30, 4))
Y = np.column_stack([np.sin(X[:, 0]), X[:, 1] ** 2]) + 0.2 * rng.normal(size=(30, 2))
W = orthonormal(rng.normal(size=(2, 4)))
TUNING = Tuning(0.8, 0.6, 0.01)
B = 12


def kernel(points, centres, width):
    return np.exp(-((points[:, None] - centres) ** 2).sum(axis=2) / (2 * width**2))


def slow_system(criterion, Z, Y, centres_z, centres_y, tuning=TUNING):
    """U and v from their definitions: y is integrated on a grid, or over every row's output."""
    Kz = kernel(Z, centres_z, tuning.input_width)
    axis, step = np.linspace(-6, 12, 61, retstep=True)
    grid = np.stack(np.meshgrid(axis, axis), axis=-1).reshape(-1, 2)
    points, weight = (grid, step**2) if criterion == "sce" else (Y, 1 / len(Y))
    Ky = kernel(points, centres_y, tuning.output_width)
    U = np.mean([weight * (row * Ky).T @ (row * Ky) for row in Kz], axis=0)
    return U, np.mean(Kz * kernel(Y, centres_y, tuning.output_width), axis=0)


def slow_alpha(criterion, X, Y):
    U, v = slow_system(criterion, X @ W.T, Y, X[:B] @ W.T, Y[:B])
    return np.linalg.solve(U + TUNING.ridge * np.eye(B), v), v


@pytest.mark.parametrize("criterion", CRITERIA)
def test_value_matches_the_definition(criterion):
    alpha, v = slow_alpha(criterion, X, Y)
    assert Objective(Sample(X, Y, B), criterion, TUNING).value(W) == pytest.approx(alpha @ v, 1e-5)


@pytest.mark.parametrize("criterion", CRITERIA)
def test_gradient_matches_finite_differences(criterion):
    objective = Objective(Sample(X, Y, B, np.float64), criterion, TUNING)
    numeric = approx_fprime(W.ravel(), lambda flat: objective.value(flat.reshape(W.shape)), 1e-7)
    assert objective(W)[1].ravel() == pytest.approx(numeric, abs=1e-5)
    single = Objective(Sample(X, Y, B), criterion, TUNING)
    assert single(W)[1].ravel() == pytest.approx(numeric, abs=1e-4)


def test_attraction_is_the_gain_from_a_short_new_row():
    objective = Objective(Sample(X, Y, B, np.float64), "sce", TUNING)
    gain = objective.value(np.vstack([W[:1], 1e-4 * W[1:]])) - objective.value(W[:1])
    assert gain / 1e-8 == pytest.approx(W[1] @ objective.attraction(W[:1]) @ W[1] / 2, rel=1e-3)


def test_lscde_is_the_normalised_model_with_clipped_coefficients():
    alpha = slow_alpha("sce", X, Y)[0]
    assert alpha.min() < 0
    weights = np.maximum(alpha, 0) * kernel(X @ W.T, X[:B] @ W.T, TUNING.input_width)
    expected = np.sum(weights * kernel(Y, Y[:B], TUNING.output_width), axis=1)
    expected /= weights.sum(axis=1) * 2 * np.pi * TUNING.output_width**2
    assert np.exp(fit_lscde(X, Y, W, TUNING, B).given(X).log_pdf(Y)) == pytest.approx(expected)


def refitted_loss(folds, fit):
    losses = []
    for fold in folds:
        held = fold.held_out
        losses += [*Mixture([fit(X[~held], Y[~held]).given(X[held])]).squared_loss(Y[held])]
    return np.mean(losses)


def test_lscde_tuning_finds_the_cell_that_refitting_finds():
    folds, grid = split_folds(X, Y, 4, B), Grid([0.3, 0.6, 1.2], [0.001, 0.1, 10])
    slow = {
        tuning: refitted_loss(folds, lambda X, Y, t=tuning: fit_lscde(X, Y, W, t, B))
        for tuning in (Tuning(w, w, r) for w in grid.output_widths for r in grid.ridges)
    }
    choice = tune(folds, [W] * 4, grid)
    assert choice.tuning == min(slow, key=slow.get)
    assert choice.loss == pytest.approx(min(slow.values()), rel=1e-4)


def test_held_out_smi_loss_matches_the_definition():
    fold = split_folds(X, Y, 3, B)[0]
    held, kept = fold.held_out, ~fold.held_out
    alpha = slow_alpha("smi", X[kept], Y[kept])[0]
    U, v = slow_system("smi", X[held] @ W.T, Y[held], X[kept][:B] @ W.T, Y[kept][:B])
    loss = fold.losses("smi", W, TUNING.input_width, TUNING.output_width, [TUNING.ridge])
    assert loss == pytest.approx([alpha @ U @ alpha / 2 - alpha @ v], rel=1e-4)


def test_ekde_tuning_finds_the_cell_that_refitting_finds():
    folds, radii, widths = split_folds(X, Y, 4, B), [0.2, 1.0, 2.0, 50.0, 99.0], [0.2, 0.5, 1.5]
    slow = {
        cell: refitted_loss(folds, lambda X, Y, cell=cell: NeighbourDensity(X, Y, W, *cell))
        for cell in ((radius, width) for radius in radii for width in widths)
    }
    radius, width, loss = NeighbourTuner(folds, widths).tune([W] * 4, radii)
    assert (radius, width) == min(slow, key=slow.get)
    assert loss == pytest.approx(min(slow.values()), rel=1e-4)


@pytest.mark.parametrize("seed", range(6))
def test_ekde_tuning_with_any_number_of_outputs_scores_as_refitting_does(seed):
    rng = np.random.default_rng(seed)
    outputs = np.sin(X @ W.T @ rng.normal(size=(2, 1 + seed))) + 0.1 * rng.normal(size=(30, 1))
    folds = split_folds(X, outputs, 3, B)
    radii, widths = [0.01, 0.4, 0.8, 1.5, 9.0], [0.03, 0.1, 0.3, 1.0, 3.0]
    slow = {}
    for cell in ((radius, width) for radius in radii for width in widths):
        losses = np.empty(30)
        for held in (fold.held_out for fold in folds):
            part = NeighbourDensity(X[~held], outputs[~held], W, *cell).given(X[held])
            losses[held] = Mixture([part]).squared_loss(outputs[held])
        if losses.mean() + 2 * sem(losses) < 0:
            slow[cell] = losses.mean()
    choice = NeighbourTuner(folds, widths).tune([W] * 3, radii)
    assert choice.loss == pytest.approx(min(slow.values()), rel=1e-4)
    assert choice.loss == pytest.approx(slow[choice.radius, choice.width], rel=1e-4)


def test_one_lucky_pair_of_rows_does_not_choose_ekdes_width():
    inputs, (outputs, fresh) = np.zeros((100, 1)), np.random.default_rng(0).random((2, 100, 12))
    outputs[1] = outputs[0] + 0.01
    tuner = NeighbourTuner(split_folds(inputs, outputs, 5, B), [0.03, 0.1, 0.3, 1.0])
    radius, width, _ = tuner.tune([np.eye(1)] * 5, [1.0])
    part = NeighbourDensity(inputs, outputs, np.eye(1), radius, width).given(inputs)
    assert Mixture([part]).squared_loss(fresh).mean() < 0


def test_one_lucky_pair_of_rows_does_not_choose_the_width_of_a_floored_lscde():
    inputs, outputs = np.random.default_rng(0).random((2, 60, 12))
    inputs[1], outputs[1] = inputs[0] + 0.01, outputs[0] + 0.01
    folds = split_folds(inputs, outputs, 5, 60, normaliser_floor=2.2e-16)
    choice = tune(folds, [np.eye(12)] * 5, Grid([0.03, 0.3], [0.01]))
    assert choice.tuning.output_width == 0.3


def test_held_out_loss_under_a_floored_normaliser_matches_the_definition():
    floor, fold = 0.3, split_folds(X, Y, 3, B, normaliser_floor=0.3)[0]
    held, kept = fold.held_out, ~fold.held_out
    alpha = np.maximum(slow_alpha("sce", X[kept], Y[kept])[0], 0)
    weights = alpha * kernel(X[held] @ W.T, X[kept][:B] @ W.T, TUNING.input_width)
    normalisers = weights.sum(axis=1) * 2 * np.pi * TUNING.output_width**2
    assert normalisers.min() < floor < normalisers.max()
    weights /= np.maximum(normalisers, floor)[:, None]
    axis, step = np.linspace(-6, 12, 61, retstep=True)
    grid = np.stack(np.meshgrid(axis, axis), axis=-1).reshape(-1, 2)
    squares = np.sum((weights @ kernel(Y[kept][:B], grid, TUNING.output_width)) ** 2, axis=1)
    fits = np.sum(weights * kernel(Y[held], Y[kept][:B], TUNING.output_width), axis=1)
    loss = fold.losses("sce", W, TUNING.input_width, TUNING.output_width, [TUNING.ridge])
    assert loss == pytest.approx([np.mean(squares * step**2 / 2 - fits)], rel=1e-4)
    errors = density_errors(fit_lscde(X[kept], Y[kept], W, TUNING, B), X[held], Y[held], floor)
    assert errors == pytest.approx(squares * step**2 / 2 - fits)


@pytest.mark.parametrize("width", [0.03, 0.3, 30])
@pytest.mark.parametrize("n_outputs", [1, 2, 18])
def test_errors_on_test_rows_are_those_of_the_general_mixture(n_outputs, width):
    rng = np.random.default_rng(n_outputs)
    inputs, outputs = rng.normal(size=(3000, 4)), rng.random((3000, n_outputs))
    inputs[-1] *= 1e3
    train, test = (inputs[:40], outputs[:40], W), (inputs[40:], outputs[40:])
    lscde = fit_lscde(*train, Tuning(0.5, width, 0.01), 40)
    for density in (lscde, NeighbourDensity(*train, 0.4, width)):
        slow = Mixture([density.given(test[0])]).squared_loss(test[1])
        assert density_errors(density, *test, 0) == pytest.approx(slow, abs=1e-9 * abs(slow).max())
    assert density_errors(lscde, *test, 2.2e-16)[-1] == pytest.approx(0)


@pytest.mark.parametrize("n_rows", [9, 30])
def test_ignoring_inputs_is_ekde_with_an_infinite_radius(n_rows):
    widths = np.geomspace(0.05, 3, 40).tolist()
    tuner = NeighbourTuner(split_folds(X[:n_rows], Y[:n_rows], 4, B), widths)
    assert width_ignoring_inputs(Y[:n_rows], widths, 4) == tuner.tune([W] * 4, [np.inf]).width


def test_ignoring_inputs_keeps_to_the_folds_that_it_is_given():
    twice, widths = np.repeat(Y, 2, axis=0), [0.01, 0.5]
    assert width_ignoring_inputs(twice, widths, 4) == 0.01
    assert width_ignoring_inputs(twice, widths, 4, np.repeat(np.arange(30) % 4 * 7, 2)) == 0.5


def test_ekde_weighs_neighbours_equally_and_falls_back_on_all_rows():
    inputs = np.array([[0.0], [0.5], [3.0]])
    part = NeighbourDensity(inputs, Y[:3], np.eye(1), 1.0, 0.1).given(np.array([[0.1], [9.0]]))
    assert part.weights == pytest.approx(np.array([[0.5, 0.5, 0], [1 / 3] * 3]))


PARAMETERS = np.log([0.5, 1.0, 0.2, 0.3, 1.5, 0.1, 0.05])


def test_trend_gradient_matches_finite_differences():
    numeric = approx_fprime(PARAMETERS, lambda p: negative_log_posterior(p, X, Y)[0], 1e-7)
    assert negative_log_posterior(PARAMETERS, X, Y)[1] == pytest.approx(numeric, abs=1e-5)


def test_trend_is_the_gaussian_process_mean_and_leaves_rows_out():
    rates, (smooth, linear, noise) = np.exp(PARAMETERS[:4]), np.exp(PARAMETERS[4:])
    level = Y.mean(axis=0)
    r = np.sqrt(5) * np.linalg.norm((X[:, None] - X) * rates, axis=2)
    K = smooth * (1 + r + r**2 / 3) * np.exp(-r) + linear * X @ X.T + 1e3
    prior = Prior.of(PARAMETERS, np.eye(4))
    trend, left_out = exact_trend(X, Y, np.ones(30), prior, np.arange(30) == 0)
    mean = level + K @ np.linalg.solve(K + noise * np.eye(30), Y - level)
    assert trend(X) == pytest.approx(mean, abs=1e-5)
    without_first = K[0, 1:] @ np.linalg.solve(K[1:, 1:] + noise * np.eye(29), Y[1:] - level)
    assert left_out[0] == pytest.approx(level + without_first, abs=1e-5)
