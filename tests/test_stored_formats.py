"""A file of each format version. Never regenerate them: every later release must open them."""

import json
import pkgutil
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from interface import PUBLIC

from statecodes import OptionSet, load, solve
from statecodes.commands.cluster_picture import draw_folder
from statecodes.commands.control.description import describe_controller
from statecodes.commands.modelling.pictures import draw_fit
from statecodes.papers.gecrp.stored import ChainBlock
from statecodes.paths.weights import PathTable
from statecodes.spaces.space import Space
from statecodes.storage import _HEADER, load_json, stored_kind

FOLDER = Path(__file__).with_name("stored_version_1")
SECOND = FOLDER.with_name("stored_version_2")


def marks(file):
    """The kind and the version that a stored file states."""
    with np.load(file) as archive:
        header = json.loads(str(archive[_HEADER]))
    return header["kind"], header["version"]


def test_the_newest_format_of_each_stored_class_has_a_sample():
    tests = FOLDER.parent
    samples = {marks(file) for file in tests.rglob("*.npz") if stored_kind(file)}
    public = (pkgutil.resolve_name(f"statecodes.{name}") for name in PUBLIC)
    formats = {thing._format for thing in public if hasattr(thing, "_format")}
    assert len(formats) > 8
    assert not formats - samples


def test_a_path_table_opens_whole():
    table = PathTable.load(FOLDER / "path_table.npz")
    assert (list(table.states), table.method) == (list(range(1, 28)), "exact")
    assert np.exp(table.log_weight).sum() == pytest.approx(46.5343382958, rel=1e-11)


def test_chains_open_whole():
    block = ChainBlock.load(FOLDER / "chains.npz")
    assert [field.shape for field in block] == [(16,), (16,), (16,), (16, 27), (16, 20), (27,)]
    assert block.chain.tolist() == np.repeat(range(8), 2).tolist()


def test_a_space_opens_whole():
    space = Space.load(FOLDER / "cluster_folder/space.npz")
    assert (len(space), len(space.moves()), space.shape) == (13, 32, (5, 7))
    assert [space.names[state] for state in (space.start, *space.goals)] == ["1,1", "3,5"]


def test_a_cluster_folder_is_drawn_and_planned_with(tmp_path, cli):
    folder = shutil.copytree(FOLDER / "cluster_folder", tmp_path / "clusters")
    assert draw_folder(folder).stat().st_size > 0
    (tmp_path / "map.txt").write_text("#######\n#S.#..#\n#.....#\n#..#.G#\n#######\n")
    partition = ["--partition", folder / "partition.csv"]
    status, output = cli("plan", tmp_path / "map.txt", *partition, "--out", tmp_path / "route")
    assert status == 0
    assert "length 6" in output


def test_a_space_and_a_cluster_folder_of_version_2_open_whole(tmp_path):
    folder = shutil.copytree(
        FOLDER.with_name("stored_version_2") / "cluster_folder", tmp_path / "c"
    )
    space = Space.load(folder / "space.npz")
    assert (space.states, space.actions) == (["home", "shop", "ditch", "road"], ("dash", "walk"))
    assert (space.costs.tolist(), space.ending.tolist()) == (
        [1, 1, 2, 2],
        [True, True, False, True],
    )
    assert solve(space, discount=0.5).value("home") == pytest.approx(-1 - 2 + 0.5 * (10 - 2))
    assert draw_folder(folder).stat().st_size > 0
    assert (folder / "matrix.png").exists()


def test_a_space_of_version_3_keeps_its_place_in_the_world():
    space = Space.load(FOLDER.with_name("stored_version_3") / "space.npz")
    assert (space.frame, space.costs.tolist()) == ((0.25, -1, 2, 0), [0.25] * 10)
    assert space.state_at(-0.3, 2.4) == "0,2"


def test_a_space_of_version_3_keeps_the_counts_of_its_log():
    space = Space.load(FOLDER.with_name("stored_version_3") / "logged_space.npz")
    assert solve(space).action_counts[0].tolist() == [100, 20]
    assert (space.tries.first.sum(), space.tries.reward.min()) == (120, -3)


def test_a_policy_and_its_summary_of_version_2_keep_their_estimate():
    policy = load(SECOND / "policy.npz")
    summary = load_json(SECOND / "logged_solve_summary.json", "solve summary", 2)
    assert (policy("home"), policy.value("home"), policy.counts[0]) == (
        "walk",
        pytest.approx(9),
        20,
    )
    assert policy.estimate["logger"] == summary["estimate"]["logger"] == pytest.approx(-5 / 6)


def test_a_space_of_version_3_keeps_the_steps_of_its_log():
    space = Space.load(FOLDER.with_name("stored_version_3") / "space_with_steps.npz")
    runs = ["".join(space.states[state] for state in run) for run in space.steps.trajectories()]
    assert (runs, space.steps.rewards.tolist()) == (["abc", "bac"], [0, 5, -1, 2])
    assert [space.actions[action] for action in space.steps.actions] == ["on", "on", "back", "skip"]
    assert (space.steps.terminated.tolist(), space.tries.count.sum()) == ([0, 1, 0, 1], 4)


def test_options_open_whole():
    option = OptionSet.load(FOLDER / "options.json")[0]
    assert (option.source, option.target, option.ending) == ("west", "east", {(0, 2)})
    assert option.policy == {(0, 0): (0, 1), (0, 1): (0, 2)}


@pytest.mark.parametrize(
    "file", sorted(FOLDER.parent.glob("stored_version_*/estimators/*.npz")), ids=lambda f: f.stem
)
def test_the_other_estimators_give_what_they_gave(file):
    folder, kind = file.parent, file.stem
    model, rows = load(file), pd.DataFrame({"a": [0.5, -0.3], "b": [-1.0, 0.2]})
    found = model.predict(rows) if hasattr(model, "predict") else model.transform(rows)
    expected = json.loads((folder / "expected.json").read_bytes())[kind]
    assert found == pytest.approx(np.array(expected))
    assert repr(model) == f"{kind}(random_state=0)"
    assert all((note.kind == "unknown") == (folder.parent == SECOND) for note in model.warnings_)


@pytest.mark.filterwarnings("ignore:Took -999")
@pytest.mark.parametrize("as_frame", [False, True])
def test_a_folder_of_fit_predicts_with_its_codes_and_spellings(as_frame, tmp_path):
    folder = SECOND / "fit_folder"
    rows = pd.read_csv(folder / "rows.csv") if as_frame else folder / "rows.csv"
    expected = pd.read_csv(folder / "predictions.csv")
    load(folder).save(tmp_path / "again.npz")
    for model in (load(folder), load(tmp_path / "again.npz")):
        assert model.predict(rows) == pytest.approx(expected["y_mean"])
        assert model.quantile(rows, [0.05, 0.95]) == pytest.approx(
            expected[["y_q0.05", "y_q0.95"]].to_numpy()
        )


def test_a_model_of_version_1_predicts_and_is_saved_again(tmp_path):
    folder = FOLDER.with_name("cli") / "model_version_1"
    load(folder).save(tmp_path / "again.npz")
    model, expected = load(tmp_path / "again.npz"), pd.read_csv(folder / "predictions.csv")
    means = expected[[f"{name}_mean" for name in model.targets]].dropna()
    rows = pd.read_csv(folder / "rows.csv").loc[means.index]
    assert model.predict(rows).ravel() == pytest.approx(means.to_numpy().ravel())


@pytest.mark.parametrize("version", [FOLDER, SECOND])
def test_the_diagnostics_of_a_fit_are_drawn(tmp_path, version):
    folder = shutil.copytree(version / "fit_folder", tmp_path / "fit")
    draw_fit(folder)
    assert {path.name for path in folder.glob("*.png")} == {"density.png", "calibration.png"}


@pytest.mark.parametrize("as_frame", [False, True])
def test_a_folder_of_learn_acts_on_its_column_of_lists(as_frame):
    folder = FOLDER / "learn_folder"
    rows = pd.read_csv(folder / "observations.csv") if as_frame else folder / "observations.csv"
    controller, expected = load(folder), pd.read_csv(folder / "actions.csv")
    assert controller.act(rows).tolist() == expected["push"].tolist() == ["left", "right"]
    assert controller.value(rows) == pytest.approx(expected["value"])
    assert controller.act([0.7, 0.0]) == "left"
    assert controller.report_ == load_json(folder / "summary.json", "controller summary", 1)
    assert len(load(folder / "space.npz")) >= len(controller.centres_)


def test_a_folder_of_learn_of_version_2_keeps_its_verdict_and_follows_a_run(tmp_path, cli):
    folder, out = SECOND / "learn_folder", tmp_path / "actions.csv"
    summary = load_json(folder / "summary.json", "controller summary", 2)
    assert load(folder).report_ == summary
    assert (summary["verdict"], summary["history"]["dead_time"]) == ("better", 4)
    assert "Verdict: better. The controller is the linear" in "".join(describe_controller(summary))
    assert cli("act", folder, folder / "observations.csv", "--out", out)[0] == 0
    pd.testing.assert_frame_equal(pd.read_csv(out), pd.read_csv(folder / "actions.csv"))


def test_clusters_of_both_methods_open_whole():
    ladder, gibbs = load(FOLDER / "gecrp_ladder.npz"), load(FOLDER / "gecrp_gibbs.npz")
    assert (ladder.labels_.tolist(), ladder.bottlenecks_) == ([0] * 6 + [1] * 6, [5, 6])
    assert ladder.partitions_.shape == (2, 12)
    assert repr(gibbs) == "GeCRP(goals=['3,5'], model='goal', n_chains=2)"
    assert gibbs.labels_.tolist() == [5, 5, 4, 3, 5, 4, 4, 2, 1, 5, 5, 1, 0]
    assert gibbs.coclustering_.shape == (13, 13)


def test_clusters_of_a_log_open_with_their_lag_and_stays(tmp_path):
    fit = load(SECOND / "gecrp_ladder.npz")
    assert (fit.lag, fit.n_clusters, fit.labels_.tolist()) == (2, 2, [0, 0, 1, 1])
    assert fit.dwell_times_ == pytest.approx([13.56521739, 13.61904762])
    third = FOLDER.with_name("stored_version_3")
    folder = shutil.copytree(third / "cluster_folder", tmp_path / "c")
    assert Space.load(folder / "space.npz").stays.tolist() == [26, 21, 15, 22]
    assert draw_folder(folder).stat().st_size > 0


def test_a_policy_opens_whole():
    policy = load(FOLDER / "policy.npz")
    assert policy.value("1,1") == pytest.approx(-sum(0.5**step for step in range(6)))
    assert (policy("2,2"), policy.costs[0]) == (policy.states[6], pytest.approx(6))


@pytest.mark.parametrize("command", ["plan", "solve"])
def test_a_summary_keeps_the_entries_of_its_version(command, tmp_path, cli):
    (tmp_path / "map.txt").write_text("#######\n#S.#..#\n#.....#\n#..#.G#\n#######\n")
    assert cli(command, tmp_path / "map.txt", "--out", tmp_path / "out")[0] == 0
    now = json.loads((tmp_path / "out/summary.json").read_bytes())
    for file in FOLDER.parent.glob(f"stored_version_*/{command}_summary.json"):
        then = json.loads(file.read_bytes())
        assert load_json(file, now["kind"], now["format_version"])["read"]["states"] == 13
        assert now["format_version"] > then["format_version"] or then.keys() <= now.keys()


def test_a_model_of_version_3_with_two_targets_predicts_what_it_did():
    folder = FOLDER.with_name("stored_version_3")
    model, expected = load(folder / "model.npz"), pd.read_csv(folder / "predictions.csv")
    rows = folder / "rows.csv"
    assert model.predict(rows) == pytest.approx(expected[["y_mean", "n_mean"]].to_numpy())
    assert model.quantile(rows, 0.95) == pytest.approx(expected[["y_q0.95", "n_q0.95"]].to_numpy())
    assert model.log_pdf(rows) == pytest.approx(expected["log_density"], abs=0.01)
    assert model.density.is_remote(model.encode(rows)).tolist() == expected["note"].notna().tolist()


def test_a_transition_model_of_version_2_keeps_its_history():
    """It was fitted to s' = s - 0.5 × the state before + a."""
    model = load(FOLDER.with_name("stored_version_3") / "transition_model.npz")
    assert model.history == 1
    assert model.predict([1.0, 0.0], [0.0, 1.0]).ravel() == pytest.approx([0.5, 0.5], abs=0.05)


def test_a_record_of_written_files_still_tells_results_from_edits(tmp_path, cli):
    kept, edited = (shutil.copytree(FOLDER / "written_folder", tmp_path / name) for name in "ab")
    (edited / "route.csv").write_text("mine\n")
    (tmp_path / "map.txt").write_text("S.G\n")
    assert cli("plan", tmp_path / "map.txt", "--out", kept)[0] == 0
    assert "changed since" in cli("plan", tmp_path / "map.txt", "--out", edited)[1]
