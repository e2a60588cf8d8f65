import numpy as np
import pandas as pd
import pytest

from statecodes.commands.modelling.columns import training_data
from statecodes.errors import InputError
from statecodes.tables.table import read_table

N = 40
rng = np.random.default_rng(0)
PLAIN = pd.DataFrame({"x": rng.normal(size=N), "y": rng.normal(size=N)})


@pytest.fixture
def prepare(tmp_path):
    def prepare(frame, targets=("y",), **options):
        frame.to_csv(tmp_path / "table.csv", index=False)
        return training_data(read_table(tmp_path / "table.csv"), targets, **options)

    return prepare


@pytest.mark.parametrize(
    ("name", "values", "why"),
    [
        ("when", pd.date_range("2024-01-01", periods=N), "dates"),
        ("start date", 45000 + 2 * np.arange(N), "named as a date"),
        ("k", rng.permutation(N) + 1, "counts the rows"),
        ("patientId", rng.integers(1000, 9000, N), "identifier"),
        ("sample_id", [*range(100, 99 + N), "17b"], "40 different texts"),
        ("name", [f"car {row}" for row in range(N)], "40 different texts"),
        ("batch", 7, "constant"),
        ("site", "north", "constant"),
        ("spare", None, "empty"),
        ("rare", [1.5, 2.5] + [None] * (N - 2), "missing in 38 of 40"),
    ],
)
def test_a_useless_column_changes_nothing_and_is_reported(prepare, name, values, why):
    data = prepare(PLAIN.assign(**{name: values}))
    np.testing.assert_array_equal(np.hstack([data.X, data.Y]), PLAIN)
    assert why in data.left_out[name] and repr(name) in data.notes[0]


def test_columns_that_only_resemble_identifiers_stay(prepare):
    frame = PLAIN.assign(year=1980 + np.arange(N), acid=rng.integers(0, 9, N), k=np.arange(N))
    assert [column.name for column in prepare(frame).inputs] == ["x", "year", "acid"]
    assert [column.name for column in prepare(frame, inputs=["k"]).inputs] == ["k"]
    assert [column.name for column in prepare(frame[["k", "y"]]).inputs] == ["k"]


def test_categories_get_one_spelling(prepare):
    frame = PLAIN.assign(on=["yes", "No"] * 20, oil=["B", "a", None, "b"] * 10, gear=[3, 4] * 20)
    data = prepare(frame, ignore=["x"], categorical=["gear"])
    assert data.X[:3].to_numpy().tolist() == [["yes", "b", "3"], ["no", "a", "4"], ["yes", "", "3"]]
    assert sum("Encoded" in note for note in data.notes) == 3


def test_only_rows_without_their_target_are_left_out(prepare):
    frame = PLAIN.copy()
    frame.loc[3, "x"] = frame.loc[8, "y"] = np.nan
    data = prepare(frame)
    np.testing.assert_array_equal(np.hstack([data.X, data.Y]), frame.drop(8))
    assert "1 of 40 rows" in data.notes[0] and "line 10" in data.notes[0]
    assert "Kept the 1 rows in which 'x'" in data.notes[1]


def test_a_repeated_identifier_calls_for_groups(prepare):
    frame = PLAIN.assign(subject_id=np.arange(N) // 4 + 7)
    assert "--group subject_id" in prepare(frame).warnings[0]
    data = prepare(frame, group="subject_id")
    assert not data.warnings and list(data.X) == ["x"] and len(set(data.groups)) == 10


@pytest.mark.parametrize("form", ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%y", "%d %b %Y", "%d.%m.%Y %H:%M"])
def test_times_are_put_in_order(prepare, form):
    days = np.random.default_rng(1).permutation(N)
    dates = pd.Timestamp("2023-11-01") + pd.to_timedelta(5 * days, "D")
    times = prepare(PLAIN.assign(day=dates.strftime(form)), time="day").times
    assert times.argsort().tolist() == days.argsort().tolist()


def test_unclear_times_are_refused(prepare):
    days = [f"{1 + k % 8}/{1 + k // 8}/2024" for k in np.random.default_rng(0).permutation(N)]
    with pytest.raises(InputError, match="day or the month"):
        prepare(PLAIN.assign(day=days), time="day")
    with pytest.raises(InputError, match=r"line 41.*'soon'"):
        prepare(PLAIN.assign(day=[*days[1:], "soon"]), time="day")


def test_warns_of_a_code_for_missing(prepare):
    assert prepare(PLAIN).warnings == []
    (warning,) = prepare(PLAIN.assign(x=[-999, *PLAIN.x[1:]])).warnings
    assert "'x'" in warning and "line 2" in warning


@pytest.mark.parametrize(
    ("frame", "options", "message"),
    [
        (PLAIN[:19], {}, "too few rows. It has 19"),
        (PLAIN, {"targets": ["yy"]}, "Did you mean 'y'"),
        (PLAIN, {"targets": ["x", "y"]}, "no column to predict from"),
        (PLAIN, {"inputs": ["y"]}, "is a target"),
        (PLAIN.assign(y=2), {}, "'y' is constant"),
        (PLAIN.assign(y=["a", "b"] * 20), {}, "'y' holds text"),
        (PLAIN.assign(x=[*PLAIN.x[:-1], "oops"]), {}, "line 41, column 'x'.*--ignore"),
        (PLAIN.join(pd.DataFrame(rng.normal(size=(N, 200))).add_prefix("v")), {}, "limit is 200"),
    ],
)
def test_refuses_with_the_cause(prepare, frame, options, message):
    with pytest.raises(InputError, match=message):
        prepare(frame, **options)
