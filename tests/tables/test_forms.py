"""Containers, unusual headers and codes for missing values."""

import bz2
import gzip
import io
import lzma
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest

from statecodes.errors import InputError
from statecodes.tables.codes import suspected_code
from statecodes.tables.table import read_table

FRAME = pd.DataFrame(
    {"wind": [5.5, 2.25, 3.5, 7.0], "air": [8.5, 8.0, 4.25, 1.5], "tide": [3, 1, 4, 1]}
)
CSV = FRAME.to_csv(index=False).encode()
BODY = FRAME.to_csv(index=False, header=False, sep=" ")


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        (tmp_path / "table").write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(tmp_path / "table", **options)

    return read


def zipped(*names):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name in names:
            archive.writestr(name, CSV)
    return buffer.getvalue()


def saved(book):
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


ARFF = (
    "% a pier\n@RELATION p\n@attribute 'wind' real\n@attribute air real\n@attribute tide {1,3,4}\n"
)
FORMS = {
    "gzip": gzip.compress(CSV),
    "bzip2": bz2.compress(CSV),
    "xz": lzma.compress(CSV),
    "zip": zipped("a.csv", "__MACOSX/._a.csv"),
    "ARFF": ARFF + "@data\n" + BODY.replace(" ", ","),
    "JSON Lines under a comment": "# A pier\n" + FRAME.to_json(orient="records", lines=True),
    "JSON in a fence": f"```json\n{FRAME.to_json(orient='records')}\n```\n",
    "savetxt": "# wind air tide\n" + BODY,
    "comment over units": "# A pier\n# wind air tide\n# m/s degC m\n" + BODY,
    "marked header over units": "#wind air tide\n#m/s degC m\n" + BODY,
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_table(read, form):
    table = read(FORMS[form])
    assert {name: table.numbers(name).tolist() for name in table.names} == FRAME.to_dict("list")


def test_parquet_keeps_gaps_and_names_that_are_numbers(read):
    pytest.importorskip("pyarrow")
    table = read(pd.DataFrame({"1": [1.5, None, 3.0], "2": ["a", None, "b"]}).to_parquet())
    assert (table.format, table.labels("2"), table.empty_lines) == ("Parquet", ["a", "", "b"], [])
    np.testing.assert_array_equal(table.numbers("1"), [1.5, np.nan, 3])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (gzip.compress(CSV)[:-12], "damaged"),
        (zipped("a.csv", "b.csv"), "archive of 2 files"),
        (ARFF, "without the line @data"),
        (ARFF + "@data\n{0 1.5}\n", "line 7: sparse"),
    ],
)
def test_a_broken_container_is_named(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


def test_years_are_a_header_unless_the_rows_hold_years_too(read):
    assert read("land,2001,2002\na,1.5,2\nb,3,4\nc,5,6\n").names == ["land", "2001", "2002"]
    assert not read("2001,2002\n1990,1999\n1985,2011\n1970,1971\n").has_header


def test_a_merged_cell_holds_for_its_range_and_a_long_id_keeps_its_digits(read):
    book = openpyxl.Workbook()
    rows = [["red", 1234567890123456], [None, 1234567890123457], ["white", 3], [None, 4]]
    for row in [["clay", "id"], *rows]:
        book.active.append(row)
    book.active.merge_cells("A2:A3")
    table = read(saved(book))
    assert table.labels("clay") == ["red", "red", "white", ""]
    assert table.texts("id")[:2] == ["1234567890123456", "1234567890123457"]
    book.active["CQ1048576"] = "stray"
    with pytest.raises(InputError, match="column CQ and row 1048576"):
        read(saved(book))


def test_codes_are_blanked_everywhere_or_in_one_column(read):
    content = "a,b\n99.0,99\nMM,2\n3,4\n"
    table = read(content, missing=["MM", "A=99"])
    np.testing.assert_array_equal(table.numbers("a"), [np.nan, np.nan, 3])
    assert table.numbers("b").tolist() == [99, 2, 4]
    with pytest.raises(InputError, match="has no column 'c'"):
        read(content, missing=["c=99"])


def test_codes_are_told_from_values():
    days = np.random.default_rng(0).integers(0, 31, 300).astype(float)
    assert suspected_code(np.r_[days, [-1] * 200]) == -1
    assert suspected_code(np.r_[days, -9999]) == -9999
    assert suspected_code(days - 1) is None and suspected_code(days + 69) is None


@pytest.mark.parametrize("first", ["", "Unnamed: 0", "rownames"])
def test_an_index_is_marked(read, first):
    assert read(f"{first},a\n7,1.5\n3,2\n").row_labels == (first or "column_1")
    assert read("k,a\n7,1.5\n3,2\n").row_labels is None


def test_empty_columns_and_rows_keep_their_places(read):
    table = read("1.5,,3\n4,,6\n")
    assert (table.width, table.places) == (3, [0, 2])
    assert read('x\n1.5\n\n2\n""\n\n').empty_lines == [3, 5]


def test_agencies_files(published_data):
    bank, buoy, air = (
        read_table(published_data / "tables" / name)
        for name in ("worldbank_fertility.csv", "ndbc_46097h201908qc.txt", "co2_mm_mlo.txt")
    )
    assert (len(bank), bank.numbers("1960")[0]) == (264, 4.82)
    assert (len(buoy), buoy.names[0], buoy.numbers("WSPD")[0]) == (4464, "YY", 1.6)
    assert "WVHT=99" in buoy.code_warning("WVHT") and not buoy.code_warning("WDIR")
    assert (len(air), air.numbers("column_4")[0]) == (763, 315.7)
    assert all(air.code_warning(f"column_{place}") for place in (6, 7, 8))
