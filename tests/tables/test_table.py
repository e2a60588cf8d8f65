import csv
import datetime
import io

import numpy as np
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from statecodes.errors import InputError
from statecodes.tables.cells import is_date, read_number
from statecodes.tables.table import read_table

HEADER = ["site", "température", "mass", "gain"]
ROWS = [
    ["north end", -1.5, 1200, 0.125],
    ["zürich", 2.25, 950, 0.5],
    ["north end", None, 31000, 0.75],
    ["south", 10.0, 4500, 0.0625],
    ["zürich", 0.5, 1234567, 1.0],
    ["south", 7.125, 12, 0.25],
]
EXPECTED = dict(zip(HEADER, map(list, zip(*ROWS, strict=True)), strict=True))
GERMAN = str.maketrans(".,", ",.")


def text(delimiter=",", number=str, missing="", header=HEADER, **options):
    def written(cell):
        return missing if cell is None else cell if isinstance(cell, str) else number(cell)

    buffer = io.StringIO()
    writer = csv.writer(buffer, delimiter=delimiter, lineterminator="\n", **options)
    writer.writerows([header] * bool(header) + [list(map(written, row)) for row in ROWS])
    return buffer.getvalue()


def each_line(content, template):
    return "".join(template.format(line) + "\n" for line in content.splitlines())


def contents(table):
    return {
        name: table.labels(name)
        if table.kind(name) == "text"
        else [None if np.isnan(value) else value for value in table.numbers(name)]
        for name in table.names
    }


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        path = tmp_path / "table.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(path, **options)

    return read


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    buffer = io.BytesIO()
    book.save(buffer)
    return buffer.getvalue()


CLEAN = text()
FIRST_LINE, BODY = CLEAN.split("\n", 1)
# Each way to save the table, and words that its notes must hold.
SAVED = {
    "clean": (CLEAN, ""),
    "tabs": (text("\t"), ""),
    "pipes": (text("|"), ""),
    "spaces": (each_line(text(" ", missing="?"), "  {} "), ""),
    "all quoted": (text(quoting=csv.QUOTE_ALL, missing="NA"), ""),
    "padded": (CLEAN.replace(",", " , "), ""),
    "case of labels": (CLEAN.replace("south", "South ", 1), ""),
    "decimal commas": (text(";", lambda x: f"{x}".translate(GERMAN)), "commas as decimal"),
    "quoted commas": (text(",", lambda x: f"{x}".translate(GERMAN)), "commas as decimal"),
    "spaced commas": (text(" ", lambda x: f"{x}".translate(GERMAN), "NA"), "commas as decimal"),
    "thousands": (text(number="{:,}".format), "commas in 'mass' as thousands"),
    "German thousands": (text(";", lambda x: f"{x:,}".translate(GERMAN)), "points as thousands"),
    "spaced thousands": (text("\t", lambda x: f"{x:,}".replace(",", "\u202f")), ""),
    "exponents": (text(number="{:.8E}".format, missing="#N/A"), ""),
    "currency": (text(number="{} €".format), "without its sign €"),
    "stated separator": ("sep=;\n" + text(";"), ""),
    "BOM and CRLF": (CLEAN.replace("\n", "\r\n").encode("utf-8-sig"), ""),
    "UTF-16": (text("\t").encode("utf-16"), ""),
    "Windows": (CLEAN.encode("cp1252"), "Windows-1252"),
    "title": ("Trial 7; spring\nOperator:,Kim,,\n\n" + CLEAN, "lines 1, 2, above"),
    "blanks": (each_line("\n" + CLEAN, ",{},,\n,,,"), ""),
    "units": (f"{FIRST_LINE}\n,°C,kg,V\n{BODY}", "line 2, under the header"),
    "groups": ("where,measured,,\n" + CLEAN, "line 1, above"),
    "header again": (CLEAN.replace("\nsouth", f"\n{FIRST_LINE}\nsouth", 1), "line 5, where"),
    "footer": (CLEAN + "Total,18.375,1272229,2.6875\n\nSource: us\n", "lines 8, 10, below"),
    "comments": (f"# made by us\n# {CLEAN}# the end\n", "comments in lines 1, 9"),
    "workbook": (
        workbook(data=[["Trial"], [], [None, *HEADER], *([None, *r] for r in ROWS)]),
        "row 1",
    ),
    "cover sheet": (workbook(about=[["Read me"]], data=[HEADER, *ROWS], spare=[]), "sheet 'data'"),
}


@pytest.mark.parametrize("expected", [(), ["gain"]])
@pytest.mark.parametrize("form", list(SAVED))
def test_gives_the_clean_table_and_says_what_it_did(read, form, expected):
    content, note = SAVED[form]
    table = read(content, expected=expected)
    assert contents(table) == EXPECTED
    assert note in " ".join(table.notes) and bool(note) == bool(table.notes)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("a,b\n", "header but no rows"),
        (CLEAN.replace("950", "broken"), "line 3, column 'mass': 'broken' is not a number"),
        (CLEAN.replace("1200", "9O0"), "line 2, column 'mass': '9O0' is not a number"),
        (CLEAN.replace("950", "inf"), "line 3, column 'mass': 'inf'"),
        (CLEAN.replace("950", "1e999"), "line 3, column 'mass': '1e999' is beyond"),
        (CLEAN.replace("2.25", '"2,25"'), "line 3.*'2,25' is not a number with a decimal point"),
        (CLEAN.replace("2.25", "2,25"), "line 3: has 5 cells, where the header has 4"),
        (CLEAN.replace("0.75", "75%"), "line 4.*'75%' is not in the unit of '0.125'"),
        (CLEAN.replace("zürich", '"zürich', 1), "line 3: a quotation mark is never closed"),
        ("a,b\n1,2.5\n3,4\n5,oops\n", "line 4, column 'b': 'oops'"),
        ("a b c\n1 2 3\n4 5\n6 7 8\n", "line 3: has 2 cells.*write NA"),
        ("a;b\n1,234;5\n2,500;6\n", "line 2, column 'a'.*--decimal"),
        ("a;b\n1.234;5\n2.500;6\n", "line 2, column 'a'.*--decimal"),
        ("<html><body>Sign in", "is HTML"),
        (b"\x89PNG\0\0", "not text"),
        (workbook(data=[HEADER, *ROWS])[:900], "is damaged"),
        (workbook(a=[HEADER, *ROWS], b=[HEADER, *ROWS]), "several sheets.*--sheet"),
        ("1," * 1001, "limit of 1,000 columns"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "bytes",
)
def test_names_the_cause_and_the_place(read, content, message):
    with pytest.raises(InputError, match=rf"table\.csv.*{message}"):
        contents(read(content))


def test_refuses_what_is_not_a_small_file(read, tmp_path, monkeypatch):
    with pytest.raises(InputError, match="is a folder"):
        read_table(tmp_path)
    with pytest.raises(InputError, match="no such file"):
        read_table(tmp_path / "absent.csv")
    monkeypatch.setattr("statecodes.tables.table.MAX_BYTES", 10)
    with pytest.raises(InputError, match="larger than the limit"):
        read(CLEAN)


def test_options_settle_what_is_ambiguous(read):
    content = "a;b\n1,234;5\n2,500;6\n"
    assert read(content, decimal="comma").numbers("a").tolist() == [1.234, 2.5]
    assert read(content, decimal="point").numbers("a").tolist() == [1234, 2500]
    book = workbook(first=[["x", "y"], *[[1, 2]] * 3], second=[HEADER, *ROWS])
    assert contents(read(book, sheet="second")) == EXPECTED
    with pytest.raises(InputError, match="Did you mean 'second'"):
        read(book, sheet="secnd")


def test_other_columns_show_what_a_separator_means(read):
    assert read("a;b\n1.234;0,5\n2.500;6\n").numbers("a").tolist() == [1234, 2500]
    assert read("a;b\n1.234;0.5\n2.500;6\n").numbers("a").tolist() == [1.234, 2.5]


def test_without_a_header_columns_have_positions(read):
    table = read(text(header=None))
    assert list(contents(table).values()) == list(EXPECTED.values())
    assert not table.has_header and table.find("4") == table.find("column_4") == "column_4"


def test_a_known_name_marks_a_header_of_numbers(read):
    table = read("400,410,420,protein\n1,2,3,4\n5,6,7,8\n", expected=["protein"])
    assert table.names == ["400", "410", "420", "protein"] and len(table) == 2


def test_row_names_without_a_header_cell_do_not_shift_the_columns(read):
    assert contents(read('"a" "b"\n"1" 5 6\n"2" 7 8\n'))["b"] == [6, 8]
    with pytest.raises(InputError, match="line 2: has 3 cells"):
        read("a,b\n7,1,5\n3,2,5\n")


def test_sparse_rows_at_either_end_are_still_rows(read):
    table = read("grade,x\n,\ngood,1\npoor,2\naverage,3\nnew,\n")
    assert table.labels("grade") == ["good", "poor", "average", "new"] and table.empty_lines == [2]


def test_a_short_line_is_reported(read):
    table = read("a,b\n1,2\n3\n4,5\n")
    assert contents(table)["b"] == [2, None, 5] and "line 3" in table.notes[0]


def test_names_are_matched_loosely_but_never_guessed(read):
    table = read("Fuel  Use,x,x,x_1\n1,2,3,4\n5,6,7,8\n")
    assert table.find("fuel use") == "Fuel Use"
    assert [table.numbers(name)[0] for name in table.names] == [1, 2, 3, 4]
    with pytest.raises(InputError, match="could be any of"):
        table.find("x")
    with pytest.raises(InputError, match=r"no column 'fule use'\. Did you mean 'Fuel Use'"):
        table.find("fule use")


def test_kinds_of_column_in_a_workbook(read):
    rows = [[datetime.date(2024, 1, day), day > 1, str(day), None] for day in (1, 2, 3)]
    table = read(workbook(data=[["when", "flag", "typed", "spare"], *rows]))
    assert list(map(table.kind, table.names)) == ["date", "text", "number", "empty"]


@pytest.mark.parametrize(
    ("cell", "point", "comma"),
    [
        ("1,500", 1500, 1.5),
        ("0,500", None, 0.5),
        ("1.234,5", None, 1234.5),
        ("1'234.5", 1234.5, None),
        ("12,34,567", 1234567, None),
        ("−7.3%", -0.073, None),
        ("($12)", -12, -12),
        ("3-", -3, -3),
        ("10²", None, None),
        ("1_000", None, None),
        ("1,2,3", None, None),
        ("--3", None, None),
    ],
)
def test_notations(cell, point, comma):
    assert read_number(cell)[:2] == (point, comma)


def test_dates_are_told_from_numbers_and_month_names():
    assert all(map(is_date, ["2024-01-05T10:00:00Z", "5.1.2024", "1/5/24 3:04 PM", "5-Jan-09"]))
    assert not any(map(is_date, ["jan", "2024", "1.234.567", "1.5"]))


@given(
    st.lists(st.tuples(*[st.floats(-1e9, 1e9)] * 3), min_size=1, max_size=8),
    st.sampled_from([(",", "."), ("\t", "."), (" ", "."), (";", ","), ("\t", ","), (" ", ",")]),
    st.booleans(),
)
def test_any_numbers_come_back_exactly(tmp_path_factory, rows, marks, has_header):
    delimiter, decimal = marks
    lines = [["a", "b", "c"]] * has_header + [[f"{x:.17e}" for x in row] for row in rows]
    path = tmp_path_factory.getbasetemp() / "numbers.txt"
    path.write_text("\n".join(map(delimiter.join, lines)).replace(".", decimal))
    assert list(zip(*contents(read_table(path)).values(), strict=True)) == rows


@given(st.lists(st.text('01,.; \t"a#-%', max_size=9), max_size=6))
def test_any_text_gives_a_table_or_a_message(tmp_path_factory, lines):
    path = tmp_path_factory.getbasetemp() / "noise.txt"
    path.write_text("\n".join(lines))
    try:
        table = read_table(path)
        assert {len(column) for column in contents(table).values()} == {len(table)}
    except InputError as error:
        assert str(error).startswith(str(path)) and "\n" not in str(error)
