"""The record of the default run, and the manual's figures that come from it."""

import json
import runpy
import shutil

import pytest
from tutorials import DOCS

from statecodes.pipeline import closing, expected

WRITER = runpy.run_path(DOCS / "write_results.py")
DEFAULTS = WRITER["default_settings"]()


def test_the_record_is_of_the_shipped_config():
    assert json.loads(expected.SETTINGS.read_bytes()) == DEFAULTS, "Run `make record`."
    assert {path.stem for path in expected.RECORD.glob("*.csv")} == set(expected.TABLES)


@pytest.mark.parametrize("name", expected.TABLES)
def test_the_first_columns_name_each_row(name):
    path = expected.RECORD / f"{name}.csv"
    assert len(expected.read_rows(path)) == len(path.read_bytes().splitlines()) - 1


def test_the_manual_quotes_the_record():
    for page in WRITER["PAGES"]:
        assert page.read_text("utf-8") == WRITER["filled"](page), "Run docs/write_results.py."
    assert "<!-- recorded: headline -->" in (DOCS.parent / "README.md").read_text("utf-8")


@pytest.fixture
def tables(tmp_path):
    return list(shutil.copytree(expected.RECORD, tmp_path / "figures/tables").glob("*.csv"))


def test_a_run_says_that_it_matches_or_names_the_cell_and_the_setting(tables):
    assert "match the record, in every cell" in closing.against_record(tables, DEFAULTS)[0]
    (table,) = (path for path in tables if path.stem == "best_partitions")
    header, first, _, *rest = table.read_text().splitlines(keepends=True)
    table.write_text("".join([header, first, *rest]))
    assert "but for 1 rows not run" in closing.against_record(tables, DEFAULTS)[0]
    table.write_text("".join([header, "OS1,1,9,false\n", *rest]))
    assert closing.against_record(tables, DEFAULTS | {"seed": 7})[:3] == [
        "The tables differ from the record in 1 cell:",
        "  best_partitions.csv, OS1 1, cluster: 9 for 5",
        "These settings are not those of the record: seed.",
    ]


def test_a_processor_that_cannot_be_pinned_is_said_to_be(tables, monkeypatch):
    monkeypatch.setattr(
        "statecodes.pipeline.processor.get_host_cpu_features", lambda: {"avx": True}
    )
    assert "unpinned" in closing.against_record(tables, DEFAULTS)[-1]
