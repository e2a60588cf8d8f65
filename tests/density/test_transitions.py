from pathlib import Path

import numpy as np
import pytest
from scipy import stats
from sklearn.exceptions import NotFittedError
from tutorials import run_tutorial

from statecodes.density.transitions import TransitionModel
from statecodes.errors import InputError

DECAY, NOISE = 0.8, 0.2


@pytest.fixture(scope="module")
def model():
    """s' = 0.8 s + a + noise, for which trajectories have a known mean and variance."""
    rng = np.random.default_rng(0)
    states, actions = rng.uniform(-3, 3, 150), rng.uniform(-1, 1, 150)
    next_states = DECAY * states + actions + rng.normal(0, NOISE, 150)
    return TransitionModel(n_components=1, random_state=0).fit(states, actions, next_states)


def test_one_step_is_the_true_gaussian(model):
    assert model.predict([1.0], [0.5]) == pytest.approx(1.3, abs=0.06)
    truth = stats.norm.logpdf(1.4, 1.3, NOISE)
    assert model.log_pdf([1.0], [0.5], [1.4]) == pytest.approx(truth, abs=0.3)


def test_noise_accumulates_along_a_plan(model):
    plan = [0.5, -1.0, 0.0, 0.3]
    paths = model.rollout([1.0], plan, n_trajectories=500, random_state=0)
    assert paths.shape == (500, 5, 1) and np.all(paths[:, 0] == 1)
    mean, variance = 1.0, 0.0
    for step, action in enumerate(plan, start=1):
        mean, variance = DECAY * mean + action, DECAY**2 * variance + NOISE**2
        assert paths[:, step].mean() == pytest.approx(mean, abs=0.1)
        assert paths[:, step].std() == pytest.approx(variance**0.5, rel=0.2)


def test_a_policy_sees_each_trajectorys_own_state(model):
    options = {"n_steps": 4, "n_trajectories": 300, "random_state": 0}
    paths = model.rollout([1.0], lambda states: -DECAY * states, **options)
    assert paths[:, -1].std() == pytest.approx(NOISE, rel=0.2)
    np.testing.assert_array_equal(paths, model.rollout([1.0], lambda s: -DECAY * s, **options))


def test_a_system_without_actions():
    rng = np.random.default_rng(0)
    states = rng.uniform(-3, 3, 60)
    model = TransitionModel(None, random_state=0)
    model.fit(states, None, -states + rng.normal(0, 0.05, 60))
    path = model.rollout(2.0, n_steps=2, random_state=0)
    np.testing.assert_allclose(path.ravel(), [2, -2, 2], atol=0.4)


def test_a_batch_of_plans(model):
    plans = np.array([[0.5, 0.5], [-1.0, 0.0], [0.0, 1.0]])[:, :, None]
    paths = model.rollout([1.0], plans, n_trajectories=200, random_state=0)
    assert paths.shape == (3, 200, 3, 1)
    assert paths[:, :, 2, 0].mean(axis=1) == pytest.approx(0.64 + plans[..., 0] @ [0.8, 1], abs=0.1)


def test_labelled_actions_survive_storing(tmp_path):
    rng = np.random.default_rng(0)
    states, actions = rng.uniform(-3, 3, 60), rng.choice(["left", "right"], 60)
    following = states + np.where(actions == "left", -1, 1) + rng.normal(0, 0.05, 60)
    TransitionModel(None, random_state=0).fit(states, actions, following).save(tmp_path / "m.npz")
    model = TransitionModel.load(tmp_path / "m.npz")
    paths = model.rollout([0.0], ["right", "right", "left"], n_trajectories=20, random_state=0)
    assert paths.mean(axis=0).ravel() == pytest.approx([0, 1, 2, 1], abs=0.2)
    with pytest.raises(InputError, match="'up' was never logged"):
        model.predict([0.0], ["up"])


def test_a_stored_model_of_format_version_1_still_predicts():
    """Never regenerate the file. It was fitted to s' = s ± 1, for "right" and "left"."""
    model = TransitionModel.load(Path(__file__).with_name("transition_model_version_1.npz"))
    assert model.predict([0.0, 1.0], ["left", "right"]).ravel() == pytest.approx([-1, 2], abs=0.1)


def test_wrong_shapes_are_named(model):
    with pytest.raises(InputError, match="next_states has 19 rows, where 20"):
        TransitionModel().fit(np.ones(20), None, np.ones(19))
    with pytest.raises(InputError, match="actions has 2 columns, where 1"):
        model.rollout([0.0], np.zeros((3, 2)))
    with pytest.raises(InputError, match="states has a missing or infinite value in row 1"):
        model.predict([0, np.nan], [0, 0])
    with pytest.raises(InputError, match="n_steps"):
        model.rollout([0.0], np.negative)
    with pytest.raises(NotFittedError):
        TransitionModel().rollout([0.0], [0.0])


def test_the_guide_runs(cli, tmp_path):
    _, names = run_tutorial("guides/transition-models.md", tmp_path, cli)
    states, actions, following = names["new"]
    design = np.c_[names["states"], names["actions"], np.ones(200)]
    slopes = np.linalg.lstsq(design, names["next_states"])[0]
    linear = stats.multivariate_normal(cov=np.cov((names["next_states"] - design @ slopes).T))
    residuals = following - np.c_[states, actions, np.ones(len(states))] @ slopes
    assert names["errors"].std() < 1.1 * residuals.std()
    assert names["score"] > linear.logpdf(residuals).mean() + 1
    assert names["planned"].shape == names["held"].shape == (100, 6, 4)


def test_past_steps_reveal_a_velocity_that_is_not_logged(tmp_path):
    rng = np.random.default_rng(0)
    path, pushes = np.zeros((12, 18)), rng.normal(size=(12, 18))
    for t in range(1, 17):
        path[:, t + 1] = 1.5 * path[:, t] - 0.8 * path[:, t - 1] + pushes[:, t]
        path[:, t + 1] += rng.normal(0, 0.05, 12)
    steps = path[:, 1:-1].ravel(), pushes[:, 1:-1].ravel(), path[:, 2:].ravel()
    TransitionModel(None, history=1, random_state=0).fit(*steps).save(tmp_path / "m.npz")
    model = TransitionModel.load(tmp_path / "m.npz")
    errors = model.predict(*steps[:2], groups=np.arange(192) // 16)[:, 0] - steps[2]
    assert errors.std() < 0.07
    paths = model.rollout([0.0], [1, 0, 0], n_trajectories=50, random_state=0)
    assert paths.mean(axis=0).ravel() == pytest.approx([0, 1, 1.5, 1.45], abs=0.1)
    with pytest.raises(InputError, match="where the one before ended"):
        model.fit(*(each[::-1] for each in steps))
