"""Files as other programs and people lay them out give the table that was meant, or ask."""

import gzip
import io
import zipfile
from datetime import date

import numpy as np
import pandas as pd
import pyreadstat
import pytest
import xlsxwriter
from scipy.io import arff

from analytics import InputError, read_table
from analytics.reading import limits
from analytics.reading.options import Reading, Unclear
from analytics.reading.peek import peek
from analytics.reading.remedies import applied, remedy_for
from components.forms.form import _typed


@pytest.fixture
def read(tmp_path):
    def read(content, name="table.csv", **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(tmp_path / name, **options)

    return read


def cells(data):
    return {
        name: [None if pd.isna(value) else value for value in column]
        for name, column in data.frame.items()
    }


def remedied(data):
    """The options after pressing every button beside the notes."""
    return applied(filter(None, (remedy_for(note, data.fields) for note in data.notes)), {})


def answers(read, content):
    with pytest.raises(Unclear) as asked:
        read(content)
    assert all(option in str(asked.value) for option in asked.value.choices[0].options)
    return [read(content, **choice.options) for choice in asked.value.choices]


@pytest.mark.parametrize(
    ("file", "shape"),
    {
        "worldbank.csv": (6, 7),
        "surveymonkey.csv": (24, 3),
        "orange_header.tab": (12, 3),
        "headerless_words.data": (20, 4),
        "title_line.data": (8, 3),
        "eurostat.tsv": (4, 3),
        "single_quotes.csv": (8, 3),
        "tiny.arff": (2, 2),
        "train.csv.zip": (2, 2),
        "german_total_row.csv": (40, 4),
        "first_row_of_words.csv": (41, 4),
    }.items(),
)
def test_awkward_files(shared, file, shape):
    assert read_table(shared / "awkward" / file).frame.shape == shape


@pytest.mark.parametrize(
    "periods", ["2019,2020", "2020,2019", "2020-01,2020-02", "1/22/20,1/23/20"]
)
@pytest.mark.parametrize(
    "above", ["", "About,,Values,,\n", "Source,Bank,\n\nUpdated,2025-01-28,\n\n"]
)
def test_fields_named_after_periods(read, above, periods):
    data = read(f"{above}land,code,{periods},\nA,a,1.5,2,\nB,b,,4,\n")
    assert list(data.fields) == ["land", "code", *periods.split(",")]
    assert list(cells(data).values())[2:] == [[1.5, None], [2, 4]]


def test_one_year_above_other_numbers_is_asked_about(read):
    assert list(map(len, answers(read, "land,2020\nA,5\nB,7\n"))) == [2, 3]
    assert len(read("Ann,1950,2000\nBo,1960,2010\n")) == 2


def test_survey_exports(read):
    monkey = read("Respondent ID,Age?,Pets?,,\n,Response,Cat,Dog,Eel\n7,20,Cat,,\n8,30,,Dog,Eel\n")
    assert list(monkey.fields) == [
        "Respondent ID",
        "Age?",
        "Pets?: Cat",
        "Pets?: Dog",
        "Pets?: Eel",
    ]
    assert cells(monkey)["Age?"] == [20, 30]
    ids = '"{""ImportId"":""QID1""}","{""ImportId"":""QID2""}"'
    qualtrics = read(f"Q1,Q2\nYour age?,Again?\n{ids}\n20,yes\n30,no\n")
    assert (cells(qualtrics)["Q1"], qualtrics.fields["Q2"].label) == ([20, 30], "Again?")


@pytest.mark.parametrize(
    "header",
    [
        "kind\tzone\tsize\twho\nd\tdiscrete\tc\tstring\nclass\t\t\tmeta\n",
        "kind\tzone\tsize\twho\nx y\t1 2 3\tcontinuous\ts\nc\t\t\tm\n",
        "cD#kind\tD#zone\tC#size\tmS#who\n",
    ],
)
def test_orange_declares_levels_and_roles(read, header):
    data = read(header + "x\t1\t1.125\tAnn\ny\t2\t2.375\tBo\n?\t3\t?\tCy\n", "table.tab")
    assert {name: (field.level, field.role) for name, field in data.fields.items()} == {
        "kind": ("flag", "target"),
        "zone": ("nominal", "input"),
        "size": ("continuous", "none"),  # a third of it is missing
        "who": ("text", "none"),
    }
    assert (cells(data)["kind"], cells(data)["size"]) == (["x", "y", None], [1.125, 2.375, None])


def test_a_table_of_words_may_have_no_header(read):
    rows = np.random.default_rng(0).choice(list("cdsm"), (40, 4))
    body = "".join(",".join(row) + "\n" for row in rows)
    assert read(body).frame.to_numpy().tolist() == rows.tolist()
    assert read("w,x,y,z\n" + body).frame.to_numpy().tolist() == rows.tolist()
    ticked = read("tea,jam\n" + "tea,\n,jam\n" * 5)
    assert (list(ticked.fields), len(ticked)) == (["tea", "jam"], 10)
    assert list(map(len, answers(read, "yes\nno\nyes\nno\nno\n"))) == [4, 5]


def test_eurostat_flags_are_dropped_but_units_are_not(read):
    data = read("unit,geo\\time\t2021 \t2020 \nPC,A\t1.125 bp\t: c\nPC,B\t: \t-2 e\n", "t.tsv")
    assert list(cells(data).values())[1:] == [[1.125, None], [None, -2]]
    assert cells(read("a\tb\nx\t5 m\ny\t3 d\n"))["b"] == ["5 m", "3 d"]


def test_single_quotes(read):
    data = read("'a','b c'\n'-1','x, y'\n'1',\"it's\"\n'2','O''Hara'\n")
    assert cells(data) == {"a": [-1, 1, 2], "b c": ["x, y", "it's", "O'Hara"]}
    assert cells(read("a,b\n'Tis,dogs'\n'90s,x\n")) == {"a": ["'Tis", "'90s"], "b": ["dogs'", "x"]}


BODY = "A;1.2.24;1,5;10\nB;9.11.24;2,25;20\nC;3.4.24;4;40\n"
EXTRA_ROWS = {
    "titles": "Report;;;\nshop;Datum;sold;n\n" + BODY,
    "subheadings": "shop;Datum;sold;n\n;;euros;items\n" + BODY,
    "repeats": "shop;Datum;sold;n\n" + BODY + "shop;Datum;sold;n\n",
    "totals": "shop;Datum;sold;n\n" + BODY + "Summe;;7,75;70\n",
    "footnotes": "shop;Datum;sold;n\n" + BODY + "\nSource: made up\n",
}


@pytest.mark.parametrize("kind", EXTRA_ROWS)
def test_a_row_that_is_left_out_can_be_kept(read, kind):
    data = read(EXTRA_ROWS[kind])
    assert (cells(data)["sold"], data.frame.Datum[1]) == (
        [1.5, 2.25, 4],
        pd.Timestamp("2024-11-09"),
    )
    assert remedied(data) == {"keep": [kind]}
    assert len(read(EXTRA_ROWS[kind], keep=[kind])) == 4


@pytest.mark.parametrize(
    ("last", "rows"),
    [
        (";;7,75;70", 3),
        ("Alle Filialen;;7,75;70", 3),
        (";Итого;7,75;70", 3),
        ("Total sales;;7,75;70\nAverage;;2,58;23,3", 3),
        ("D;;7,5;60", 4),
        ("Allianz;5.5.24;3;7", 4),
        ("Average;5.5.24;3;7", 4),
    ],
)
def test_a_total_is_known_by_its_label_or_its_sums(read, last, rows):
    assert len(read(f"shop;Datum;sold;n\n{BODY}{last}\n")) == rows


def test_a_first_case_with_words_for_numbers_is_kept(read):
    rest = "Bo,170,60,a\nCy,180,70,b\nDi,160,50,a\nEd,150,55,b\n"
    assert cells(read("n,h,w,g\nAnn,unknown,refused,c\n" + rest))["h"] == [None, 170, 180, 160, 150]
    odd = read(text := "n,h,w,g\nAnn,tall,light,a\n" + rest)
    assert cells(read(text, **remedied(odd)))["w"] == [None, 60, 70, 50, 55]


def test_one_typed_comma_never_multiplies_a_decimal(read, tmp_path):
    assert cells(read('a,b\n3.125,1\n"4,5",2\n'))["a"] == [3.125, 4.5]
    assert cells(read('a,b\n3.125,1\n2.375,"4,5"\n'))["a"] == [3.125, 2.375]
    assert cells(read("a;b\n3.125;1\n2.5;2\n1.25;3\n0.5;4\n4,5;5\n"))["a"] == [
        3.125,
        2.5,
        1.25,
        0.5,
        4.5,
    ]
    point, comma = answers(read, "a;b\n3.125;1\n4,5;2\n2.375;3\n")
    assert (cells(point)["a"], cells(comma)["a"]) == ([3.125, 4.5, 2.375], [3125, 4.5, 2375])
    assert cells(answers(read, "a;b\n3,125;1\n2,375;4.5\n")[1]) == {
        "a": [3.125, 2.375],
        "b": [1, 4.5],
    }
    assert cells(answers(read, 'a,b\n3.125,"1,2"\n2.375,"2,3"\n')[0])["b"] == ["1,2", "2,3"]
    with xlsxwriter.Workbook(path := tmp_path / "typed.xlsx") as book:
        book.add_worksheet().write_column("A1", ["a", 3.125, "4,5"])
    assert cells(read_table(path))["a"] == [3.125, 4.5]


def test_a_missing_code_may_have_a_decimal_comma(read):
    typed = _typed("-99,0, -98,unknown", (tuple[str, ...],), Reading.hint("missing").separator)
    assert typed == ["-99,0", "-98", "unknown"]
    data = read("a;b\n-99,0;0\n-99,00;-99\n0,0;99\n", missing=typed)
    assert (cells(data), data.notes) == ({"a": [None, None, 0], "b": [0, None, 99]}, ())
    assert "No field has “98,99”" in read("a,b\n98,99\n", missing=["98,99"]).notes[0]


def years(read, name, pattern, meant, **options):
    days = [date(year, 3, 25) for year in meant]
    text = f"{name},n\n" + "".join(f"{day.strftime(pattern)},1\n" for day in days)
    return read(text, **options).frame[name].dt.year.tolist()


@pytest.mark.parametrize("pattern", ["%d/%m/%y", "%m/%d/%y", "%d-%b-%y", "%d.%m.%y 10:30"])
def test_two_digit_years(read, pattern):
    today = date.today().year
    for name, meant in [
        ("DateOfBirth", [today - 92, 1965, 2001]),
        ("dob", list(range(today - 105, today - 60))),
        ("day", list(range(1931, 2005))),
        ("due", [1965, 2024, 2035]),
    ]:
        assert years(read, name, pattern, meant) == meant
    with pytest.raises(Unclear, match=r"1925 to 1945, or from 2025 to 2045.*last_year") as asked:
        years(read, "due", pattern, meant := list(range(2025, 2046)))
    assert years(read, "due", pattern, meant, **asked.value.choices[1].options) == meant


def test_na_among_words_is_kept_until_chosen(read, tmp_path):
    text = "land,pool,n\n" + "NA,NA,1\n" + "ZA,None,2\nZA,big,3\n" * 3
    data = read(text)
    assert data.notes[0] == "land: “NA”, in 1 row, kept as a category."
    assert remedied(data) == {"na_missing": ["land", "pool"]}
    data = read(text, na_missing=["pool"])
    assert (cells(data)["land"][0], cells(data)["pool"][:2]) == ("NA", [None, "None"])
    assert (data.fields["pool"].level, data.fields["pool"].missing_codes) == (
        "flag",
        (("NA", "NA"),),
    )

    frame, labels = (
        pd.DataFrame({"a": ["NA", "x"], "b": [1.0, 2]}),
        {"a": {"NA": "Namibia"}, "b": {1: "N/A"}},
    )
    pyreadstat.write_sav(frame, path := tmp_path / "labelled.sav", variable_value_labels=labels)
    assert read_table(path, na_missing=["a", "b"]).frame.notna().all(axis=None)
    assert not read_table(path).notes


ARFF = """% Simulated
@RELATION pets
@ATTRIBUTE 'body mass' REAL
@attribute legs\t{0, 2,4}
@attribute kind {'big cat',NA,bird}

@DATA
1.125, 4, 'big cat'
% a comment
?,2,bird
3e2,0,NA
"""


def test_arff_agrees_with_scipy(read):
    data, (theirs, _) = read(ARFF, "pets.arff"), arff.loadarff(io.StringIO(ARFF.replace(", ", ",")))
    np.testing.assert_array_equal(data.frame["body mass"], theirs["body mass"])
    for name in ("legs", "kind"):
        assert data.frame[name].astype(str).tolist() == theirs[name].astype(str).tolist()
    assert [field.level for field in data.fields.values()] == ["continuous", "nominal", "nominal"]


def test_arff_with_strings_dates_and_sparse_rows(read):
    head = '@attribute s string\n@attribute d date "dd/MM/yyyy"\n@attribute x numeric\n'
    body = "@attribute y {no,yes}\n@data\n'5\\'s, 10%',01/02/2024,1,yes % why\n{0 \"007\"}\n{2 5, 3 yes}\n"
    assert cells(read(head + body, "t.arff")) == {
        "s": ["5's, 10%", "007", None],
        "d": [pd.Timestamp("2024-02-01"), None, None],
        "x": [1, 0, 5],
        "y": ["yes", "no", "yes"],
    }


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a,b\n1,2\n", "not ARFF"),
        ("@attribute bag relational\n@data\n", "“bag” is declared as “relational”"),
        ("@attribute x real\n@data\n1,2\n", "Line 3 has 2 values"),
        ("@attribute x real\n@data\n{4 1}\n", "Line 3 is not pairs"),
        ("@attribute x real\n@data\nten\n", "x is declared numeric.*ten"),
        ("@attribute x real\n@data\n", "no rows"),
    ],
)
def test_broken_arff_names_the_cause(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content, "t.arff")


def zipped(files):
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, member in files.items():
            archive.writestr(name, member)
    return content.getvalue()


def test_packed_files_of_any_format(read, tmp_path):
    frame = pd.DataFrame({"a": [1.5, 2.5]})
    pyreadstat.write_sav(frame, tmp_path / "a.sav")
    for suffix, content in {
        ".csv": frame.to_csv(index=False).encode(),
        ".SAV": (tmp_path / "a.sav").read_bytes(),
    }.items():
        beside = {"__MACOSX/._t.csv": "", "data/": "", "README.md": "Hello"}
        archive = zipped({f"data/t{suffix}": content, **beside})
        assert cells(read(archive, "archive.zip")) == {"a": [1.5, 2.5]}
        assert cells(read(gzip.compress(content), f"t{suffix}.gz")) == {"a": [1.5, 2.5]}
    assert peek(tmp_path / "t.csv.gz", Reading()).lines[:2] == ["a", "1.5"]
    assert peek(tmp_path / "archive.zip", Reading()).options == {"encoding", "missing"}


def test_packed_files_that_cannot_be_read(read, monkeypatch):
    several = zipped({"train.csv": "a\n1\n", "test.csv": "a\n2\n"})
    assert cells(read(several, "t.zip", member="test.csv")) == {"a": [2]}
    monkeypatch.setattr(limits, "MAX_BYTES", 10_000)
    large = b"a\n" + b"1\n" * 10_000
    for name, content, message in [
        ("t.zip", several, "“train.csv” and “test.csv”.*member"),
        ("t.zip", zipped({"t.pdf": "x"}), "no kind of file"),
        ("t.zip", zipped({"t.csv": ""}), "unpacked file is empty"),
        ("t.zip", zipped({"t.csv": large}), "unpacked file is over the limit"),
        ("t.csv.gz", gzip.compress(large), "unpacked file is over the limit"),
        ("t.csv.gz", gzip.compress(b"a\n1\n")[:-9], "damaged"),
        ("t.zip", b"a\n1\n", "not packed at all"),
        ("t.tar.gz", b"x", "not a kind of file"),
    ]:
        with pytest.raises(InputError, match=message):
            read(content, name)


MARKS = "pupil,test,essay\nAnn,4,10\nBo,7,13\nCy,9,11\nDi,5,17\n"


def test_a_block_of_statistics_under_a_mark_book_is_left_out(read):
    block = "Average,6.25,12.75\nMax,9,17\nMin,4,10\nMedian,6,12\nSt. dev.,2.22,3.1\nCount,4,4\n"
    assert read(MARKS + block).frame.pupil.tolist() == ["Ann", "Bo", "Cy", "Di"]
    assert len(read(MARKS + block, keep=["totals"])) == 10


@pytest.mark.parametrize("last", ["Max,9,17\n", "Max,8,12\nMin,6,15\n"])
def test_pupils_called_max_and_min_are_kept(read, last):
    assert len(read(MARKS + last)) == 4 + last.count("\n")


def test_a_source_line_needs_no_empty_row_above_it(read):
    data = read("year,pupils\n2021,40\n2022,44\n2023,39\nSource: school office,\n")
    assert data.frame.year.tolist() == [2021, 2022, 2023]


def test_a_colon_does_not_make_units_into_eurostats_flags(read):
    data = read("face\tlength\tmark\na\t5 m\t:\nb\t7 cm\t!\nc\t9 m\t;\n", "marks.tsv")
    assert data.frame.length.tolist() == ["5 m", "7 cm", "9 m"]
