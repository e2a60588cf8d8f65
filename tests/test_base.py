"""All that is fitted keeps one contract."""

import copy
import subprocess
import sys
import warnings
from dataclasses import fields
from functools import cache
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

import statecodes as sc
from statecodes.density import stored
from statecodes.spaces.generators import four_rooms, open_space

TESTS = Path(__file__).parent
RNG = np.random.default_rng(0)
X = RNG.uniform(-1, 1, (400, 2))
PUSH = RNG.choice([-0.1, 0.1], 400)
AFTER = (X + PUSH[:, None] * [1, 0]).clip(-1, 1)
TABLE = X[:28], X[:28, 0].round()

# The estimator, the arguments of its fit, and what a user asks of it afterwards.
CASES = {
    "ladder": (sc.GeCRP(n_chains=2), [open_space(5)], lambda m: m.partitions_),
    "gibbs": (
        sc.GeCRP("multig", goals=[[1, 1], "11,11"], n_chains=2),
        [four_rooms()],
        lambda m: [m.labels_, m.nearest_goal_, m.certainty_, m.subgoal_log_probability_],
    ),
    "LSCDE": (sc.LSCDE(ridge=[0.1, 1], random_state=1), TABLE, lambda m: m.log_pdf(*TABLE)),
    "EpsilonKDE": (sc.EpsilonKDE(), TABLE, lambda m: m.predict(X)),
    "SCEReducer": (sc.SCEReducer(1), TABLE, lambda m: m.transform(X)),
    "SMIReducer": (sc.SMIReducer(1), TABLE, lambda m: m.transform(X)),
    "ReducedDensity": (sc.ReducedDensity(support="real"), TABLE, lambda m: m.log_pdf(*TABLE)),
    "TransitionModel": (
        sc.TransitionModel(1, trend=False),
        [X[:28], PUSH[:28], AFTER[:28].round()],
        lambda m: m.predict(X, PUSH),
    ),
    "Controller": (
        sc.Controller(reduce=False, random_state=3),
        [X, PUSH, -(X[:, 0] ** 2), AFTER],
        lambda m: m.value(X),
    ),
}
each_case = pytest.mark.parametrize("case", CASES)


@cache
def fitted(case):
    """Return the fit, the progress that it reported, and the warnings that it gave."""
    reports = []
    with warnings.catch_warnings(record=True, action="always") as caught:
        model = clone(CASES[case][0]).fit(*CASES[case][1], progress=lambda *a: reports.append(a))
    return model, reports, [each.message.args[0] for each in caught]


def described(notes):
    return [(note.kind, str(note)) for note in notes]


@each_case
def test_a_clone_has_the_parameters_and_no_fit(case, tmp_path):
    model = fitted(case)[0]
    twin = clone(model)
    assert twin.get_params() == eval(repr(model), {type(model).__name__: type(model)}).get_params()
    assert "random_state=7" in repr(twin.set_params(random_state=7))
    with pytest.raises(sc.InputError, match="Did you mean 'random_state'"):
        twin.set_params(randomstate=1)
    with pytest.raises(NotFittedError):
        twin.save(tmp_path / "model.npz")


@each_case
def test_a_fit_reports_its_progress_and_keeps_its_warnings(case):
    model, reports, given = fitted(case)
    assert all(isinstance(stage, str) and 0 <= done <= total for stage, done, total in reports)
    assert len(reports) > 1
    assert [note.kind for note in model.warnings_] == [note.kind for note in given]
    assert bool(given) == (case not in ("gibbs", "SCEReducer", "SMIReducer"))


@each_case
def test_what_was_saved_loads_whole(case, tmp_path):
    model, use = fitted(case)[0], CASES[case][2]
    model.save(tmp_path / "model")
    loaded = sc.load(tmp_path / "model")
    assert type(loaded) is type(model)
    np.testing.assert_array_equal(use(loaded), use(model))
    assert described(loaded.warnings_) == described(model.warnings_)
    assert vars(loaded).keys() == vars(model).keys()
    names = [name for name in model.get_params() if name != "goals"]
    assert [getattr(loaded, name) for name in names] == [getattr(model, name) for name in names]


def test_only_named_fields_are_stored_and_every_field_is_named(tmp_path):
    for owner, names in stored.PARTS.values():
        assert set(names.values()) == {field.name for field in fields(owner)}
    model = copy.copy(fitted("LSCDE")[0])
    model.scratch = object()
    model.save(tmp_path / "model.npz")
    assert not hasattr(sc.load(tmp_path / "model.npz"), "scratch")


@pytest.mark.parametrize("case", list(CASES)[2:-1])
def test_a_further_argument_is_not_taken_for_groups(case):
    with pytest.raises(TypeError, match="positional"):
        clone(CASES[case][0]).fit(*CASES[case][1], np.ones(28))


def test_a_warning_quotes_a_value_that_the_output_takes():
    # Its neighbours are common too, so 0.3 is no point mass.
    y = np.r_[np.full(24, 0.3), np.full(8, 0.25), np.geomspace(0.01, 50, 48)]
    with pytest.warns(sc.DensityWarning, match="equals 0.3 in 24 of 80 rows"):
        model = sc.ReducedDensity(None, trend=False, support="positive").fit(X[:80], y)
    assert model.support_[0].warp.kind == "log"


def test_a_policy_loads_whole(tmp_path):
    P = {"a": {"wait": [(1.0, "a", 1.0, False)], "go": [(1.0, "b", 5.0, False)]}, "b": {}}
    with pytest.warns(UserWarning, match="No action is known"):
        policy = sc.solve(P, discount=0.5)
    policy.save(tmp_path / "policy.npz")
    loaded = sc.load(tmp_path / "policy.npz")
    assert (loaded.actions, loaded.values.tolist()) == (["go", None], [5, 0])
    np.testing.assert_array_equal(loaded.action_values, policy.action_values)
    assert described(loaded.cautions) == [("dead_end", policy.cautions[0])]


def test_plots_take_and_return_axes(tmp_path):
    controller = fitted("Controller")[0]
    for thing in (fitted("gibbs")[0], controller, sc.solve(nx.path_graph(3), goals=[2])):
        axes = Figure().subplots()
        assert thing.plot(ax=axes) is axes
        assert axes.has_data()
    assert all(axes.has_data() for axes in controller.plot(Figure().subplots(1, 3)))
    with pytest.raises(sc.InputError, match="one axes or on three"):
        controller.plot(Figure().subplots(1, 2))


def test_load_opens_the_other_stored_things_and_refuses_the_rest(tmp_path):
    folder = TESTS / "stored_version_1"
    names = "options.json", "path_table.npz", "cluster_folder/space.npz"
    opened = [type(sc.load(folder / name)).__name__ for name in names]
    assert opened == ["OptionSet", "PathTable", "Space"]
    (tmp_path / "cut.npz").write_bytes((folder / "policy.npz").read_bytes()[:500])
    for path, cause in [
        (tmp_path / "absent", "no such file"),
        (tmp_path / "cut.npz", "damaged"),
        (tmp_path, "holds no model.npz"),
        (folder / "chains.npz", "holds 'chains'"),
        (folder / "learn_folder/summary.json", "holds 'controller summary'"),
        (folder / "learn_folder/cells.csv", "load_space"),
    ]:
        with pytest.raises(sc.InputError, match=cause):
            sc.load(path)


def test_a_loaded_model_answers_for_every_row_of_a_frame():
    model = sc.load(TESTS / "stored_version_2/fit_folder")
    rows = pd.DataFrame({"site": ["north", None], "WIND": [0.1, None], "Load": [0.5, None]})
    rows["y"] = [1.4, None]
    assert np.isfinite(model.predict(rows)).tolist() == [True, True]
    assert np.isfinite(model.log_pdf(rows)).tolist() == [True, False]
    assert model.sample(rows, 3).shape == (2, 3)
    with pytest.raises(sc.InputError, match="lacks 'Load'"):
        model.predict(rows.drop(columns="Load"))


def test_the_version_needs_no_heavy_library():
    program = "import sys, statecodes; print(statecodes.__version__, 'numpy' in sys.modules)"
    version, is_heavy = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert f'version = "{version}"' in (TESTS.parent / "pyproject.toml").read_text()
    assert is_heavy == "False"
