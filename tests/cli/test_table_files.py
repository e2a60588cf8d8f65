"""What `fit` and `predict` do with users' files: codes, places, and what they may replace."""

import json

import numpy as np
import pandas as pd
import pytest

from statecodes.commands.fit import fit_table
from statecodes.commands.modelling.holding_out import hold_out
from statecodes.errors import InputError

rng = np.random.default_rng(0)
FRAME = pd.DataFrame({"a": rng.normal(size=40), "b": rng.normal(size=40)}).round(3)
FRAME.insert(0, "y", (3 * FRAME.a + rng.normal(0, 0.1, 40)).round(3))


def fitted(folder, frame, target, header=True, **options):
    frame.to_csv(folder / "table.csv", index=False, header=header)
    fit_table(folder / "table.csv", folder / "model", [target], **options)
    return folder / "model"


@pytest.fixture(scope="module")
def named(tmp_path_factory):
    return fitted(tmp_path_factory.mktemp("named"), FRAME[["y", "a"]], "y", missing=["a=-99"])


@pytest.fixture(scope="module")
def bare(tmp_path_factory):
    return fitted(tmp_path_factory.mktemp("bare"), FRAME, "1", header=False)


@pytest.fixture
def predict(cli, tmp_path):
    def predict(model, content, *options):
        (tmp_path / "new.csv").write_text(content)
        out = tmp_path / "out.csv"
        status, output = cli("predict", model, tmp_path / "new.csv", "--out", out, *options)
        return (None if status else pd.read_csv(out)), output

    return predict


def test_fit_says_what_it_read_and_heeds_codes(cli, tmp_path):
    coded = FRAME.copy()
    coded.loc[:4, "y"], coded.loc[5:9, "b"] = -999, 9999
    coded.sample(frac=0.9, random_state=0).to_csv(tmp_path / "t.csv")
    arguments = ["fit", tmp_path / "t.csv", "--target", "y", "--out", tmp_path / "m"]
    _, output = cli(*arguments, "--missing", "MM", "-999")
    assert output.startswith("Read t.csv as text separated by commas: 36 rows and 4 columns")
    summary = json.loads((tmp_path / "m" / "summary.json").read_text())
    assert summary["reading"]["rows"] == 36 and summary["rmse"]["y"] < 1
    assert summary["input_columns"] == ["a", "b"] and "--missing b=9999" in summary["warnings"][0]
    assert "no column 'c'" in cli(*arguments, "--missing", "c=1")[1]


def test_the_model_remembers_its_codes_and_rows_keep_their_places(named, predict):
    result, output = predict(named, 'a\n1.0\n\n-99\n-1\n""\n')
    assert output.startswith("Read new.csv") and len(result) == 5
    assert result.y_mean[[0, 3]].tolist() == pytest.approx([3, -3], abs=0.3)
    assert "empty" in result.note[1] and "missing" in result.note[2]


def test_an_empty_column_shifts_nothing(bare, predict):
    result, _ = predict(bare, ",1.0,0.5\n,-1.0,0.2\n")
    assert result.column_1_mean.tolist() == pytest.approx([3, -3], abs=0.3)
    result, output = predict(bare, "3.0,,0.5\n-3.0,,0.2\n")
    assert "column_2 is missing" in output
    assert "unclear which column" in predict(bare, "1.0,0.5,\n-1.0,0.2,\n")[1]


def test_predict_replaces_only_predictions(named, predict, tmp_path):
    (tmp_path / "out.csv").write_text("my,own\n1,2\n")
    result, output = predict(named, "a\n1.0\n")
    assert result is None and "--force" in output
    assert (tmp_path / "out.csv").read_text() == "my,own\n1,2\n"
    assert len(predict(named, "a\n1.0\n", "--force", "--keep", "a")[0]) == 1
    assert len(predict(named, "a\n1.0\n2.0\n")[0]) == 2


def test_kept_text_is_copied_exactly(named, cli, tmp_path):
    ids = ["007", "1.50", "-1,0", "two  gaps", "+44 20", "@ann", "-", "99", "NA", "'=a", "a\nb"]
    rows, out = pd.DataFrame({"id": ids, "a": 0.5, "x": 0.1 + 0.2}), tmp_path / "out.csv"
    rows.to_csv(tmp_path / "rows.csv", index=False)
    rows.to_parquet(tmp_path / "rows.parquet")
    for file in ("rows.csv", "rows.parquet"):
        cli("predict", named, tmp_path / file, "--keep", "id", "x", "--missing", 99, "--out", out)
        copied = pd.read_csv(out, dtype=str, keep_default_na=False)
        assert copied["id"].tolist() == ids and set(copied["x"]) == {"0.30000000000000004"}
        out.unlink()


@pytest.mark.parametrize("name", ["summary.json", "model.npz", "density.png"])
def test_fit_spares_files_that_it_did_not_write(named, cli, tmp_path, name):
    (tmp_path / name).write_text('{"states": 3}')
    status, output = cli("fit", named.parent / "table.csv", "--target", "y", "--out", tmp_path)
    assert status and "--force" in output and (tmp_path / name).read_text() == '{"states": 3}'


def test_fit_replaces_its_own_files_and_others_by_force(named, tmp_path):
    (tmp_path / "summary.json").write_text("{}")
    for seed in (1, 2):
        fit_table(named.parent / "table.csv", tmp_path, ["y"], force=seed == 1, seed=seed)
        assert json.loads((tmp_path / "summary.json").read_text())["seed"] == seed


def test_the_latest_rows_are_held_out_and_a_support_is_heeded(cli, tmp_path):
    late = np.arange(40) >= 32
    frame = FRAME.assign(day=pd.date_range("2024-01-01", periods=40), y=abs(FRAME.y) + 100 * late)
    frame.sample(frac=1, random_state=0).to_csv(tmp_path / "t.csv", index=False)
    arguments = [
        "fit",
        tmp_path / "t.csv",
        "--target",
        "y",
        "--time",
        "day",
        "--out",
        tmp_path / "m",
    ]
    _, output = cli(*arguments, "--support", "y=0:500")
    assert "above 0 and below 500" in output and "Held out 8 rows: the latest" in output
    assert "hold only 0%" in output
    assert "rules out" in cli(*arguments, "--support", "count")[1]
    assert "not a target" in cli(*arguments, "--support", "a=real")[1]


def test_whole_groups_are_held_out():
    groups = np.arange(100) % 10
    held, words = hold_out("t", 100, groups, None, np.random.default_rng(0))
    rest = np.delete(np.arange(100), held)
    assert len(held) == 20 and not set(groups[held]) & set(groups[rest]) and "2 of the 10" in words
    with pytest.raises(InputError, match="has 2 groups"):
        hold_out("t", 100, groups % 2, None, np.random.default_rng(0))
