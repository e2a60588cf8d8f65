import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from tutorials import run_tutorial

from statecodes.commands.fit import fit_table
from statecodes.storage import load_arrays, save_arrays

VERSION_1 = Path(__file__).parent / "model_version_1"
NOISE = 0.3


def measurements(n_rows, seed):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame({"heat": rng.uniform(-2, 2, n_rows), "noise": rng.normal(size=n_rows)})
    frame["clay"] = rng.choice(["red", "white"], n_rows)
    return frame.assign(size=true_mean(frame) + rng.normal(0, NOISE, n_rows)).round(4)


def true_mean(frame):
    return 100 + 2 * frame.heat + (frame.clay == "red")


@pytest.fixture(scope="module")
def fitted(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fitted")
    measurements(200, seed=0).to_csv(folder / "table.csv", index=False)
    fit_table(folder / "table.csv", folder / "model", ["size"])
    return folder


@pytest.fixture
def predict(fitted, cli, tmp_path):
    def predict(frame, *options, model=fitted / "model", header=True):
        frame.to_csv(tmp_path / "new.csv", index=False, header=header)
        out = tmp_path / "out.csv"
        status, output = cli("predict", model, tmp_path / "new.csv", "--out", out, *options)
        return (pd.read_csv(out) if status == 0 else None), output

    return predict


def test_the_summary_is_near_the_truth(fitted):
    summary = json.loads((fitted / "model" / "summary.json").read_text())
    assert (summary["rows"], summary["inputs"], summary["held_out_rows"]) == (200, 3, 40)
    # The true density's expected squared loss is -1 / (4 √π σ).
    assert summary["held_out_loss"] == pytest.approx(-1 / (4 * np.pi**0.5 * NOISE), abs=0.15)
    assert summary["baseline_loss"] > -0.1
    assert next(iter(summary["directions"][0])) == "heat"


def test_predictions_are_near_the_truth(predict):
    new = measurements(300, seed=1)
    result, _ = predict(new, "--density", "--samples", 2, "--quantile", 0.1, 0.9, "--keep", "clay")
    assert result.clay.equals(new.clay)
    assert np.abs(result.size_mean - true_mean(new)).mean() < 0.1
    assert result.size_sd.mean() == pytest.approx(NOISE, rel=0.3)
    assert 0.7 < new["size"].between(result["size_q0.1"], result["size_q0.9"]).mean() < 0.92
    assert (result.size_sample_1 - result.size_sample_2).std() == pytest.approx(0.42, rel=0.3)
    truth = stats.norm.logpdf(new["size"], true_mean(new), NOISE)
    assert result.log_density.mean() == pytest.approx(truth.mean(), abs=0.2)


def test_columns_are_matched_by_name(predict):
    new = measurements(5, seed=1)
    shuffled = new[["clay", "noise", "heat"]].rename(columns=str.upper).assign(other="text")
    pd.testing.assert_frame_equal(predict(shuffled)[0], predict(new)[0])
    assert "Did you mean 'heet'" in predict(new.rename(columns={"heat": "heet"}))[1]
    assert "lacks 'size'" in predict(shuffled, "--density")[1]


def test_every_row_gets_a_row(predict):
    new = measurements(6, seed=1)
    clean, _ = predict(new)
    new.loc[1, "heat"], new.loc[2, "clay"], new.loc[3], new.loc[4, "heat"] = None, "=1+1", None, 9
    result, output = predict(new, "--keep", "clay")
    np.testing.assert_allclose(result.size_mean[[0, 5]], clean.size_mean[[0, 5]])
    assert result.size_mean.isna().tolist() == [False, False, False, True, False, False]
    # Without its heat, a row's size is as uncertain as the heat makes it.
    assert result.size_sd[1] > 3 * clean.size_sd[1]
    for row, words in enumerate(["missing", "new category", "empty", "outside"], start=1):
        assert words in result.note[row]
    assert result.clay[2] == "'=1+1" and "lines 3, 4, 6" in output


def test_a_messy_table_gives_the_clean_tables_model(cli, tmp_path):
    frame = measurements(30, seed=2)[["heat", "size"]].assign(other=lambda f: f.heat.abs())
    frame.to_csv(tmp_path / "clean.csv", index=False)
    clean = fit_table(tmp_path / "clean.csv", tmp_path / "clean", ["size", "other"], seed=3)
    messy = frame.assign(day="1.2.2024", lot=4).rename(columns={"other": "$x^$ é"})
    (tmp_path / "messy.csv").write_text("Kiln log\n" + messy.to_csv(sep=";", decimal=","), "cp1252")
    out = tmp_path / "my résults"
    arguments = ["--target", "size", "$x^$ é", "--seed", 3, "--out", out]
    status, output = cli("fit", tmp_path / "messy.csv", *arguments)
    assert status == 0, output
    summary = json.loads((out / "summary.json").read_text("utf-8"))
    assert summary["held_out_loss"] == clean["held_out_loss"]
    assert all(word in output for word in ("'day'", "'lot'", "'column_1'", "Only 6 rows"))
    assert (out / "density.png").exists() and (out / "calibration.png").exists()


def test_without_a_header_leaving_out_the_target_shifts_nothing(predict, tmp_path):
    frame = measurements(30, seed=2)[["size", "heat", "noise"]]
    frame.to_csv(tmp_path / "bare.csv", index=False, header=False)
    fit_table(tmp_path / "bare.csv", tmp_path / "bare", ["1"])
    options = {"model": tmp_path / "bare", "header": False}
    whole, _ = predict(frame, **options)
    pd.testing.assert_frame_equal(predict(frame[["heat", "noise"]], **options)[0], whole)
    assert "no header and 1 columns" in predict(frame[["heat"]], **options)[1]


def test_targets_whose_density_would_overflow_are_refused(cli, tmp_path):
    frame = measurements(25, seed=1).assign(
        a=lambda f: f.heat * 1e-150, b=lambda f: f.noise * 1e-150
    )
    frame.to_csv(tmp_path / "tiny.csv", index=False)
    status, output = cli(
        "fit", tmp_path / "tiny.csv", "--target", "a", "b", "--out", tmp_path / "m"
    )
    assert status and "Rescale" in output and not (tmp_path / "m").exists()


def test_inputs_are_never_overwritten(fitted, cli, tmp_path):
    new, model = tmp_path / "summary.json", fitted / "model"
    measurements(25, seed=1).to_csv(new, index=False)
    (tmp_path / "link.csv").symlink_to(new)
    for out in (new, tmp_path / "link.csv", fitted / "table.csv", model / "model.npz"):
        before = out.read_bytes()
        status, output = cli("predict", model, new, "--out", out)
        assert status and "would be overwritten" in output and out.read_bytes() == before
    assert "overwritten" in cli("fit", new, "--target", "size", "--out", tmp_path)[1]
    assert "is a file" in cli("fit", new, "--target", "size", "--out", new)[1]


@pytest.mark.parametrize(
    ("option", "value", "message"),
    [("--quantile", 95, "between 0 and 1"), ("--samples", 10**9, "0 to 5,000,000")],
)
def test_impossible_requests_are_refused(predict, option, value, message):
    result, output = predict(measurements(2, seed=1), option, value)
    assert result is None and message in output


@pytest.mark.parametrize("fault", ["absent", "cut", "array", "column", "version"])
def test_a_damaged_model_gets_one_line(fitted, predict, tmp_path, fault):
    path = shutil.copytree(fitted / "model", tmp_path / "model") / "model.npz"
    arrays, metadata = load_arrays(path, "table model", 3)
    if fault == "array":
        arrays.popitem()
    if fault == "column":
        metadata["inputs"].pop()
    save_arrays(path, "table model", 99 if fault == "version" else 3, arrays, metadata)
    if fault == "cut":
        path.write_bytes(path.read_bytes()[:-200])
    if fault == "absent":
        path.unlink()
    result, output = predict(measurements(2, seed=1), model=path.parent)
    assert result is None and "model.npz" in output and "\n" not in output


def test_a_model_of_format_version_1_still_predicts_the_same(predict):
    """Never regenerate these files: they stand for the models that users have stored."""
    stored = pd.read_csv(VERSION_1 / "predictions.csv")
    result, _ = predict(pd.read_csv(VERSION_1 / "rows.csv"), "--density", model=VERSION_1)
    pd.testing.assert_frame_equal(result[stored.columns], stored, rtol=1e-6)


def test_a_model_of_format_version_2_still_predicts_the_same(predict):
    folder = VERSION_1.with_name("model_version_2")
    stored = pd.read_csv(folder / "predictions.csv")
    result, _ = predict(pd.read_csv(folder / "rows.csv"), "--density", model=folder)
    pd.testing.assert_frame_equal(result[stored.columns], stored, rtol=1e-5)


def test_the_tutorial_runs(cli, tmp_path):
    output, names = run_tutorial("tutorials/table.md", tmp_path, cli)
    summary = json.loads((tmp_path / "diabetes" / "summary.json").read_text())
    assert summary["held_out_loss"] < summary["baseline_loss"] and "training rows" in output
    assert set(list(summary["directions"][0])[:4]) >= {"bmi", "s5"}
    means = pd.read_csv(tmp_path / "predictions.csv").progression_mean
    assert names["risks"][means.argmax()] > 0.3 > 0.1 > names["risks"][means.argmin()]


def test_the_guide_runs(cli, tmp_path):
    model = run_tutorial("guides/densities.md", tmp_path, cli)[1]["model"]
    assert str(model.support_[0]).startswith("a whole number, at least 0")
    assert model.shares_[0] > 0.8 and model.loadings_[0, 0] > 0.95


def test_copies_are_held_out_together_and_a_wrong_cell_is_named(tmp_path):
    frame = measurements(40, seed=0)
    frame = pd.concat([frame, frame, frame[:1].assign(size=1e5)])
    frame.to_csv(tmp_path / "table.csv", index=False)
    summary = fit_table(tmp_path / "table.csv", tmp_path / "model", ["size"])
    assert (summary["rows"], summary["held_out_rows"]) == (80, 80)
    assert NOISE * 0.7 < summary["rmse"]["size"] < 2 * NOISE
    assert "line 82" in summary["warnings"][0] and "100000" in summary["warnings"][0]


def test_weights_count_in_the_model_and_are_no_input(cli, predict, tmp_path):
    frame = measurements(120, seed=0).assign(w=[1, 0.001, 0] * 40)
    frame["size"] += 5 * (frame.w < 1)
    frame.to_csv(tmp_path / "table.csv", index=False)
    summary = fit_table(tmp_path / "table.csv", tmp_path / "model", ["size"], weight="w")
    assert (summary["rows"], summary["inputs"]) == (80, 3) and summary["rmse"]["size"] < 0.7
    result, _ = predict(new := measurements(50, seed=1), model=tmp_path / "model")
    assert np.abs(result.size_mean - true_mean(new)).mean() < 0.3
    frame.assign(w=-frame.w).to_csv(tmp_path / "table.csv", index=False)
    options = ["--target", "size", "--weight", "w", "--out", tmp_path / "other"]
    assert "line 2: the weight 'w' is -1" in cli("fit", tmp_path / "table.csv", *options)[1]
