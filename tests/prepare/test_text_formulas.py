"""The text and calendar functions of formulas, against pandas."""

import pandas as pd
import pytest

from analytics import InputError
from analytics.dataset.dataset import as_dataset

TEXT = pd.Series([" Ann.Lee@Shop.com ", "b@x", "ÉCOLE a.*b", None, "ab"])
DAYS = pd.Series(
    pd.to_datetime(
        ["2024-12-29", "2024-12-30", "1969-06-30 23:00", None, "2024-04-01"], format="ISO8601"
    )
)
ROWS = pd.DataFrame(
    {"t": TEXT, "day": DAYS, "zip": [10115, 20095, 501, None, 7], "length": range(5)}
)


def values(column):
    return [None if pd.isna(value) or value == "" else value for value in column]


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ('contains(t, "SHOP")', [1, 0, 0, None, 0]),
        ('contains(t, ".*")', [0, 0, 1, None, 0]),
        ("length(t) + length", TEXT.str.len() + ROWS.length),
        ("lower(trim(t))", TEXT.str.strip().str.lower()),
        ("part(t, 3, 4)", TEXT.str[2:6]),
        ("part(t, -3, 2)", TEXT.str[-3:].str[:2]),
        ('part(t, "@", 2)', TEXT.str.split("@").str[1]),
        ('part(t, ".", -1)', TEXT.str.split(".").str[-1]),
        ('replace(t, ".", "\\1")', TEXT.str.replace(".", "\\1", regex=False)),
        ('missing(replace(t, "ab", ""))', [0, 0, 0, 1, 1]),
        ("part(zip, 1, 2)", ["10", "20", "50", None, "7"]),
        ("part(zip, 1, 2) + 1", [11, 21, 51, None, 8]),
        ('lower(t) in ("ab", "école a.*b")', [0, 0, 1, None, 1]),
        ("part(day, 1, 7)", DAYS.dt.strftime("%Y-%m")),
        ("weekday(day)", DAYS.dt.isocalendar().day),
        ("quarter(day)", DAYS.dt.quarter),
    ],
)
def test_functions(cook, formula, expected):
    assert values(cook(ROWS, "derive", formula=formula).data.column("derived")) == values(expected)


def test_a_labelled_field_is_read_by_its_labels(cook):
    data = as_dataset(ROWS).edit("length", value_labels={0: "None at all", 1: "Some"})
    made = cook(data, "derive", formula="length(length)").data
    assert made.column("derived").tolist() == [11, 4, 1, 1, 1]


@pytest.mark.parametrize(
    "formula",
    [
        "contains(t)",
        "contains(t, t)",
        "part(t, 0, 1)",
        "part(t, 1.5, 1)",
        'replace(t, "", "a")',
        "lower(t, 1)",
    ],
)
def test_a_wrong_call_shows_a_right_one(cook, formula):
    with pytest.raises(InputError, match=r"Write \w+\(\) as in"):
        cook(ROWS, "derive", formula=formula)


def test_text_cannot_grow_without_limit(cook):
    formula = "replace(" * 9 + "t" + f', "b", "{"b" * 99}")' * 9
    with pytest.raises(InputError, match="would add over"):
        cook(ROWS, "derive", formula=formula)
