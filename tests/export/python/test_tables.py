"""The pandas that is written for a combined table gives that table."""

import numpy as np
import pandas as pd
import pytest

from analytics.dataset.dataset import as_dataset
from analytics.export.python.tables import of_table
from analytics.tables.appending import Append
from analytics.tables.derivation import Derivation, RawTable, make
from analytics.tables.joining import Join
from analytics.tables.measures import MEASURES
from analytics.tables.preparing import ApplyRecipe
from analytics.tables.reshaping import Pivot, Unpivot
from analytics.tables.summarising import Summarise
from tests.export.python.awkward import CODE, assert_same_table, awkward_table
from tests.export.python.running import run_script

TABLE = awkward_table()
PICKS = ["count", "distinct", "first", "last", "commonest"]


def checked(build, *tables, has_code=True):
    """`build` is an operation, or makes a Derivation of the tables."""
    sources = {str(place): as_dataset(table) for place, table in enumerate(tables)}
    raw = [
        RawTable(id=id, name=f"../{CODE}", fields=tuple(own.fields)) for id, own in sources.items()
    ]
    derivation = build(*raw) if callable(build) else Derivation.of(build, *raw)
    script = run_script(of_table(derivation, sources))
    assert has_code in (None, "has no code here" not in script.text), script.text
    found = getattr(script, f"table_{len(derivation.steps)}")
    assert_same_table(found, make(derivation, sources), script.text)
    return script


SUMMARIES = [
    {
        "by": ["region"],
        "measures": {"income": MEASURES, "comment": PICKS, "member": ["sum", "mean"]},
    },
    {"by": ["size", "member"], "measures": {"size": ["min"], CODE: ["sd"]}, "count": True},
    {"by": ["region"], "exact_keys": True, "measures": {"size": ["max", "commonest"]}},
    {"by": ["rating"], "date": "day", "measures": {"region": PICKS, "day": ["min", "first"]}},
    {
        "by": ["age"],
        "date": "moment",
        "as_of": "2024-04-01 12:00",
        "measures": {"income": ["last", "sum"]},
    },
    {"by": ["age"], "date": "day", "rfm": True, "amount": "income", "next_days": 30},
    {
        "by": ["region", "size"],
        "date": "day",
        "as_of": "2024-03-01",
        "next_days": 9,
        "outcome": "active",
    },
    {
        "by": ["count"],
        "date": "day",
        "as_of": "2025-01-01",
        "next_days": 9,
        "rfm": True,
        "count": True,
    },
]


@pytest.mark.parametrize("options", SUMMARIES)
@pytest.mark.parametrize("weighted", [False, True])
def test_a_summary(options, weighted):
    checked(Summarise.parse(options), TABLE.edit("count", role="weight") if weighted else TABLE)


DAYS = pd.to_datetime(["2024-01-01", "2024-01-02", None, "2024-01-05"])
KEYS = {
    "numbers": ([1, 2, None, 7], [7, None, 1, 9]),
    "007 and 7": (["007", " 1", None, "x"], [7, None, 1, 9]),
    "7 and 007": ([7, 1, None, 3], ["007", None, "01", "9"]),
    "both tell them apart": (["007", "7", None, "x "], ["7", None, "007", "x"]),
    "repeats": (["a", "b", None, "a"], ["a", None, "a", CODE]),
    "days and times": (DAYS, DAYS[::-1] + pd.Timedelta(hours=30)),
    "long numbers": ([2**60 + n for n in range(4)], [2**60 + n for n in range(2, 6)]),
}


@pytest.mark.parametrize("keys", KEYS)
@pytest.mark.parametrize("how", ["left", "inner", "full", "anti"])
def test_a_join(keys, how):
    left = pd.DataFrame({"a": [1, 2, 3, 4], CODE: KEYS[keys][0], "both": list("wxyz")})
    right = pd.DataFrame({"id": KEYS[keys][1], "both": [True, False] * 2, CODE: [2**60 + 1] * 4})
    checked(Join(on=CODE, right_on="id", how=how, multiply=True), left, right)


@pytest.mark.parametrize("how", ["left", "inner", "full", "anti"])
def test_a_join_on_several_keys(how):
    other = awkward_table(12, seed=1).select(["region", "rating", "income"])
    checked(Join(on=["region", "rating"], how=how, multiply=True), TABLE, other)


@pytest.mark.parametrize("options", [{}, {"source": "id", "drop_repeats": True}])
def test_tables_that_are_written_differently_are_appended(options):
    first = pd.DataFrame(
        {
            "id": ["007", "x", None],
            "Town": ["Leeds", CODE, "York"],
            "n": [1, 2, 3],
            "day": DAYS[:3],
            "note": np.nan,
        }
    )
    second = pd.DataFrame(
        {
            "town": ["LEEDS", "Hull"],
            "ID": [7, 8],
            "n": ["1", "2"],
            "day": ["2024-01-01", None],
            "note": [None, "a"],
        }
    )
    third = pd.DataFrame({"n": [1.5, None], "day": np.nan, "extra": [True, False]})
    checked(Append(**options), first, second, third, first)


@pytest.mark.parametrize(
    "options",
    [
        {"by": ["region"], "names": "size"},
        {"by": ["size", "member"], "names": "rating", "values": "income", "measure": "sum"},
        {"by": ["age"], "names": "region", "values": "size", "measure": "max"},
        {"by": ["serial"], "names": "day", "values": "comment"},
    ],
)
def test_a_pivot(options):
    checked(Pivot.parse(options), TABLE)


@pytest.mark.parametrize(
    "names", [["1990", "1991", "1992"], ["X1990", "y_1991", "1992"], ["a", CODE, "c"]]
)
@pytest.mark.parametrize("values", [[1.5, None], ["a", None]])
def test_an_unpivot(names, values):
    wide = pd.DataFrame(
        {"name": ["p", "q"], names[0]: values, names[1]: np.nan, names[2]: values[::-1]}
    )
    checked(Unpivot(fields=names, drop_missing=names[0] == "a"), wide)


def test_a_tree_of_operations_with_a_recipe():
    recipe = ApplyRecipe(
        recipe=(
            {"step": "select_rows", "condition": "age > 25"},
            {"step": "remove_duplicates"},
            {"step": "derive", "name": "large", "formula": "income > 20"},
            {"step": "lag", "fields": ["income"], "order": "serial"},
        )
    )
    summary = Summarise(by="region", measures={"large": "mean", "income_lag1": "max"})

    def build(raw):
        return Derivation.of(
            Join(on="region"), raw, Derivation.of(summary, Derivation.of(recipe, raw))
        )

    assert "large_mean" in checked(build, TABLE).table_4


def test_a_file_holds_what_pandas_cannot_make_and_the_code_goes_on():
    def build(raw):
        summary = Summarise(by="id", date="day", as_of="2024-02-01")
        return Derivation.of(Join(on="id"), raw, Derivation.of(summary, raw))

    orders = pd.DataFrame({"id": [1, 1, 2], "day": ["31 Jan 2024", "2 Feb 2024", "1 Feb 2024"]})
    assert "merge" in checked(build, orders, has_code=False).text
