import csv
import errno
import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import statecodes
from statecodes.errors import InputError
from statecodes.seeds import derive_seed
from statecodes.spaces.space import Space
from statecodes.storage import Copied, atomic_path, load_arrays, save_arrays, unguarded, write_csv
from statecodes.tables.text import read_text


def test_a_full_disk_keeps_the_old_file_and_is_reported_under_its_name(tmp_path):
    path = tmp_path / "table.csv"
    path.write_text("old")
    with pytest.raises(OSError, match=r"No space left.*table\.csv"), atomic_path(path) as scratch:
        scratch.write_text("half of the n")
        raise OSError(errno.ENOSPC, "No space left on device")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_arrays_and_metadata_come_back(tmp_path):
    save_arrays(tmp_path / "a.npz", "table", 1, {"x": [[1.5, -np.inf]]}, {"name": "é"})
    arrays, metadata = load_arrays(tmp_path / "a.npz", "table", 1)
    assert arrays["x"].tolist() == [[1.5, -np.inf]]
    assert metadata == {"name": "é"}


def test_a_file_cut_short_anywhere_is_refused(tmp_path):
    path = tmp_path / "a.npz"
    save_arrays(path, "table", 1, {"x": np.arange(50)})
    whole = path.read_bytes()
    for length in range(len(whole)):
        path.write_bytes(whole[:length])
        with pytest.raises(InputError, match=r"a\.npz: .*damaged"):
            load_arrays(path, "table", 1)


@pytest.mark.parametrize(
    ("kind", "version", "cause"), [("chains", 1, "holds 'chains'"), ("table", 2, "version 2")]
)
def test_another_kind_or_version_is_refused(tmp_path, kind, version, cause):
    save_arrays(tmp_path / "a.npz", kind, version, {})
    with pytest.raises(InputError, match=cause):
        load_arrays(tmp_path / "a.npz", "table", 1)


def test_csv_cells_cannot_run_as_formulas(tmp_path):
    write_csv(tmp_path / "a.csv", ["=a", "b"], [["@SUM(1)", "-1.5"], [-2, float("nan")]])
    with (tmp_path / "a.csv").open() as file:
        assert list(csv.reader(file)) == [["'=a", "b"], ["'@SUM(1)", "-1.5"], ["-2", ""]]


@given(st.lists(st.text("'=+-@1,. a(", min_size=1, max_size=5), min_size=1, max_size=30))
def test_the_guard_can_be_undone(tmp_path_factory, texts):
    path = tmp_path_factory.getbasetemp() / "guarded.csv"
    write_csv(path, texts, [])
    (cells,) = csv.reader(path.read_text().splitlines())
    assert list(map(unguarded, cells)) == texts
    assert not any(re.match(r"[=@]|[-+].*[a(=]", cell) for cell in cells)


def test_numbers_and_harmless_copies_are_not_guarded(tmp_path):
    texts = ["-1,0", "-1.5, -2e3", "+7", *map(Copied, ["+44 20-79", "-", "@ann", "-a"])]
    write_csv(tmp_path / "a.csv", texts, [map(Copied, ["=a", "-f(1)"])])
    rows = list(csv.reader((tmp_path / "a.csv").read_text().splitlines()))
    assert rows == [texts, ["'=a", "'-f(1)"]]


@pytest.mark.parametrize("name", ["a.csv.gz", "a.csv.bz2", "a.csv.xz"])
def test_a_table_is_compressed_as_its_name_says(tmp_path, name):
    write_csv(tmp_path / name, ["é"], [[1]])
    assert pd.read_csv(tmp_path / name).to_dict("list") == {"é": [1]}


def test_the_loss_of_any_member_is_noticed(tmp_path):
    path = tmp_path / "a.npz"
    save_arrays(path, "table", 1, {"x": [1], "y": [2]}, {"name": "a"})
    whole = dict(np.load(path))
    header = json.loads(str(whole["__header__"])) | {"metadata": {}}
    damaged = {lost: {name: whole[name] for name in whole if name != lost} for lost in whole}
    for lost, members in (damaged | {"name": whole | {"__header__": json.dumps(header)}}).items():
        np.savez(path, **members)
        with pytest.raises(InputError, match=rf"a\.npz: damaged.*lacks '{lost}'"):
            load_arrays(path, "table", 1)


@pytest.mark.parametrize(
    ("file", "lost", "load"),
    [
        ("stored_version_1/cluster_folder/space.npz", "indices", Space.load),
        ("density/transition_model_version_1.npz", None, statecodes.TransitionModel.load),
    ],
)
def test_an_older_file_that_lacks_a_member_is_refused(tmp_path, file, lost, load):
    members = dict(np.load(Path(__file__).parent / file))
    del members[lost or list(members)[-1]]
    np.savez(tmp_path / "a.npz", **members)
    with pytest.raises(InputError, match=r"a\.npz: .*damaged"):
        load(tmp_path / "a.npz")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_text_reads_the_same_however_it_was_saved(tmp_path, encoding, line_end):
    (tmp_path / "a.txt").write_bytes(f"café{line_end}€".encode(encoding))
    assert read_text(tmp_path / "a.txt")[0] == "café\n€"


def test_seeds_differ_wherever_the_names_do():
    names = [(0, "a", 1), (0, "a1"), (1, "a", 1), (0, "a", 2), (0, 1, "a")]
    assert len({derive_seed(*name) for name in names}) == len(names)


@pytest.mark.parametrize("name", statecodes.__all__)
def test_every_public_name_loads(name):
    found = getattr(statecodes, name)
    assert isinstance(found, str) if name == "__version__" else found.__name__ == name
