"""A file as people save it gives the same table as a clean one, or asks."""

import csv
import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from analytics import InputError, read_table
from analytics.reading.options import Unclear

CLEAN = {"name": ["Zoë", "Señor García", "Françoise"], "pay": [1.5, 0.23, -1234.5], "n": [1, 2, 3]}
TEXT = "name,pay,n\nZoë,1.5,1\nSeñor García,0.23,2\nFrançoise,-1234.5,3\n"


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("text") / "table.csv"

    def read(content, **options):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(path, **options)

    return read


def cells(data):
    return {
        name: [None if pd.isna(cell) else cell for cell in column]
        for name, column in data.frame.items()
    }


def column(read, *values, **options):
    data = read("x,n\n" + "".join(f'"{cell}",1\n' for cell in values), **options)
    return cells(data)["x"]


SAVED = {
    "decimal commas": "name;pay;n\nZoë;1,5;1\nSeñor García;,23;2\nFrançoise;-1.234,5;3\n",
    "tabs": TEXT.replace(",", "\t"),
    "bars": TEXT.replace(",", "|"),
    "runs of spaces": '  name   pay  n\nZoë  1.5 1\n"Señor García" 0.23\t2 \nFrançoise -1234.5   3',
    "padding": TEXT.replace(",", "  , "),
    "space before quotes": 'name, pay, n\nZoë, 1.5, 1\nSeñor García, ".23", 2\nFrançoise, "-1,234.5", 3',
    "BOM": TEXT.encode("utf-8-sig"),
    "UTF-16": TEXT.encode("utf-16"),
    "Windows": TEXT.replace("\n", "\r\n").encode("cp1252"),
    "old Mac lines": TEXT.replace("\n", "\r"),
    "title": "Pay, by person\nExported 1 May\n\n" + TEXT,
    "padded title": "Pay,,\n,,\n" + TEXT,
    "separator line": "sep=,\n" + TEXT,
    "empty rows": "\n" + TEXT.replace("\n", "\n\n,,\n"),
    "empty columns": "".join(f",{line},,\n" for line in TEXT.splitlines()),
    "trailing separators": TEXT.replace("1\n", "1,,\n"),
    "units": TEXT.replace("n\n", "n\n,euros,people\n", 1),
    "one unit": TEXT.replace("n\n", "n\n,$,\n", 1),
    "total and footnote": TEXT + "Total,-1232.77,6\n\nSource: made up\n",
    "header repeated": TEXT.replace("2\n", "2\nname,pay,n\n"),
    "currency": 'name,pay,n\nZoë,$1.50,1\nSeñor García,$.23,2\nFrançoise,"($1,234.50)",3\n',
}


@pytest.mark.parametrize("habit", SAVED)
def test_the_same_table_however_it_was_saved(read, habit):
    assert cells(read(SAVED[habit])) == CLEAN


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ([" 67,311,748 ", "1,200"], [67_311_748, 1200]),
        (["45%", "0.5 %", "0"], [45, 0.5, 0]),
        (["1 234,5 €", "−3 €"], [1234.5, -3]),
        (["1'234.5", "12,34,567"], [1234.5, 1_234_567]),
        (["1", "NA", ".", "?", "#N/A", "$null$", "None"], [1, *[None] * 6]),
        (["NA", "EU", "None", "$null$"], ["NA", "EU", "None", None]),
        (["001", "23", "NA"], ["001", "23", "NA"]),
        (["12345678901234567891", "1"], ["12345678901234567891", "1"]),
        (["$5", "€5"], ["$5", "€5"]),
        (["50%", "0.5"], ["50%", "0.5"]),
        (["1.2.10", "1.3.11"], ["1.2.10", "1.3.11"]),
        (["'=1+1", "x"], ["=1+1", "x"]),
    ],
)
def test_values(read, written, meant):
    assert column(read, *written) == meant


@pytest.mark.parametrize(
    "written",
    [
        ["2024-02-01", "2024-12-13"],
        ["01/02/2024", "13/12/2024"],
        ["2/1/24", "12/13/24"],
        ["01.02.2024", "13.12.2024"],
        ["1 Feb 2024", "December 13, 2024"],
        ["2/1/2024 12:00 AM", "2024-12-13T00:00:00Z"],
    ],
)
def test_dates(read, written):
    written = [*written, "12/13/2024"] if "AM" in written[0] else written
    assert column(read, *written)[:2] == [pd.Timestamp("2024-02-01"), pd.Timestamp("2024-12-13")]


def test_day_and_month_are_never_guessed(read):
    with pytest.raises(Unclear, match=r"“01/02/2024” in x .* date order"):
        column(read, "01/02/2024", "03/04/2024")
    assert column(read, "01/02/2024", date_order="mdy") == [pd.Timestamp("2024-01-02")]
    assert column(read, "13/01/2024", "01/13/2024") == ["13/01/2024", "01/13/2024"]
    assert column(read, "13/01/2024 1:00 pm", date_order="mdy") == ["13/01/2024 1:00 pm"]
    settled = read("a,b\n01/02/2024,13/02/2024\n")
    assert settled.frame.a[0].month == 2
    assert settled.notes == ("a and b: dates read day first.",)


@pytest.mark.parametrize("text", ['a,b\n"1,234",1\n', "a;b\n1.234;1\n", "a\tb\n1,234\t1\n"])
def test_a_mark_before_three_digits_is_never_guessed(read, text):
    with pytest.raises(Unclear, match="decimal mark"):
        read(text)
    assert {read(text, decimal=mark).frame.a[0] for mark in ".,"} == {1.234, 1234}


def test_another_field_settles_the_mark(read):
    assert cells(read("a;b\n1.234;0,5\n")) == {"a": [1234], "b": [0.5]}


def test_blank_and_repeated_names_are_renamed_and_reported(read):
    data = read(",a,a,a (2)\n1,2,3,4\n")
    assert list(data.fields) == ["Field 1", "a", "a (3)", "a (2)"]
    assert "“Field 1” and “a (3)”" in data.notes[0]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("1,x\n2,y\n", ["Field 1", "Field 2"]),
        ("land,2019,2020\nA,1,2\nB,3,4\n", ["land", "2019", "2020"]),
        ("Full name\nAnn Lee\nBo Li\n", ["Full name"]),
        ("x\n1,5\n2,5\n", ["x"]),
        ('"a" "b"\n"1" 5 6\n"2" 7 8\n', ["Field 1", "a", "b"]),
    ],
)
def test_headers(read, text, names):
    data = read(text)
    assert (list(data.fields), len(data)) == (names, 2)


def test_options_override_what_is_found(read):
    data = read("1;2\n-99.0;x\n5;?\n", header=1, separator=";", missing=["-99", "?"])
    assert cells(data) == {"1": [None, 5], "2": ["x", None]}
    assert cells(read("a,b\nя,1".encode("cp1251"), encoding="cp1251"))["a"] == ["я"]


def test_a_late_accent_is_still_utf8(read):
    assert read("a,b\n" + "word,1\n" * 40_000 + "é,2\n").frame.a.iloc[-1] == "é"


def test_a_stray_word_among_numbers_is_named(read):
    assert "“twelve”" in read("a,b\n" + "1,2\n" * 9 + "twelve,2\n").notes[0]


def test_spellings_are_flagged_and_merge_on_request(read):
    text = "a,b\nYes,1\nyes ,2\nYES,3\nYes,4\nNo,5\n"
    assert "“Yes”, “YES” and “yes”" in read(text).notes[0]
    merged = read(text, merge=["a"])
    assert (cells(merged)["a"], merged.fields["a"].level) == (["Yes"] * 4 + ["No"], "flag")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a,b\n1,2\n3,4,5\n6,7\n", "Row 3 has 3 cells"),
        ('a,b\n1,2\n3,"x\n4,5\n', "Row 3 opens a quotation mark"),
        ("a b c\n1 2 3\n4 5\n6 7 8\n", "Row 3 has 2 cells"),
        ("a,b\n", "no rows"),
        (" \n\n", "no table"),
        (b"PK\x03\x04" + bytes(range(256)), "does not hold text"),
    ],
)
def test_broken_files_name_the_cause(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


WORDS = st.text("bcxé ,;\"'\n\t|", max_size=8).map(lambda cell: f"w{cell}w")
FIGURES = st.floats(-1e12, 1e12) | st.none()


@given(
    st.lists(st.tuples(WORDS, FIGURES, st.integers(-(10**9), 10**9)), min_size=1, max_size=12),
    st.sampled_from(",;\t|"),
    st.sampled_from(".,"),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.booleans(),
)
def test_any_table_survives_any_dialect(read, rows, separator, mark, encoding, quoting, titled):
    rows = [("word", 0.5, 1), *rows]
    file = io.StringIO()
    writer = csv.writer(file, delimiter=separator, quoting=quoting)
    writer.writerows([["A title"], []] * titled + [["word", "real", "whole"]])
    writer.writerows([a, "" if b is None else repr(b).replace(".", mark), c] for a, b, c in rows)
    found = cells(read(file.getvalue().encode(encoding)))
    assert list(found) == ["word", "real", "whole"]
    assert list(zip(*found.values(), strict=True)) == rows


@given(
    st.lists(st.text('a1 0.,;"\n\t/-%$é', max_size=12), max_size=12).map("\n".join) | st.binary()
)
def test_any_bytes_give_a_table_or_a_message(read, content):
    try:
        data = read(content)
    except InputError as error:
        assert str(error).endswith(".")
    else:
        assert len(data) and list(data.frame) == list(data.fields)


@given(st.lists(st.dates(pd.Timestamp("1900").date(), pd.Timestamp("2100").date()), min_size=1))
def test_a_date_is_right_or_asked_about(read, days):
    for pattern in ("%d/%m/%Y", "%m/%d/%Y"):
        try:
            found = column(read, *(day.strftime(pattern) for day in days))
        except Unclear:
            assert max(day.day for day in days) <= 12
        else:
            np.testing.assert_array_equal([cell.date() for cell in found], days)
