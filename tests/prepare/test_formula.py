import math
import operator

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from analytics import InputError
from analytics.dataset.dataset import as_dataset
from analytics.prepare.formula.evaluator import FormulaEvaluator
from analytics.prepare.formula.parser import FormulaNode, parse, quoted

FRAME = pd.DataFrame(
    {
        "a": [1.5, -2.0, 4.0],
        "b": [2.0, 3.0, -1.0],
        "gap": [1.0, np.nan, 0.0],
        "No of calls": [0, 1, 2],
        "plan": ["top", None, "it's"],
        "code": [1, 2, 1],
        "day": pd.to_datetime(["2024-01-31", None, "2023-06-01"]),
    }
)
DATA = as_dataset(FRAME).edit("code", value_labels={1: "Yes", 2: "No"})
NAN = np.nan


def worked(formula):
    return list(FormulaEvaluator(DATA).value(parse(formula)))


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("-2 ^ 2 + 2 ^ 3 ^ 2 - 10 - 3", [495] * 3),
        ("2 ** -1 + 7 mod 4", [3.5] * 3),
        ("a / [No of calls]", [NAN, -2, 2]),
        ("log(gap)", [0, NAN, NAN]),
        ("not a > 0 or b = 2 and gap = 1", [1, 1, 0]),
        ("gap > 0 and a > 0", [1, 0, 0]),
        ("gap > 0 or a > 0", [1, NAN, 1]),
        ("missing(plan) + missing(gap)", [0, 2, 0]),
        ("plan in ('top', \"other\")", [1, NAN, 0]),
        ("plan = 'it''s'", [0, NAN, 1]),
        ("code = 'Yes' and code = 1 and code != '2'", [1, 0, 1]),
        ("IF a > 2 THEN 'high' ELSEIF a > 0 THEN plan ELSE 'low' ENDIF", ["top", "low", "high"]),
        ("if gap = 1 then missing else 5", [NAN, NAN, 5]),
        ("if a > 0 then 'x' else missing", ["x", NAN, "x"]),
        ("round(a + 1) + max(a, b, 2.5)", [5.5, 2, 9]),
        ("b - median(b)", [0, 1, -3]),
        ("day - date('2024-01-01') + 1000 * month(day)", [1030, NAN, 5786]),
    ],
)
def test_worked_examples(formula, expected):
    assert worked(formula) == pytest.approx(expected, nan_ok=True)


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("", "Type a formula"),
        ("a +", "ends where"),
        ("(a", "needs “\\)”"),
        ("No of calls", "brackets"),
        ("plan = 'top", "never closed"),
        ("1 < a < 3", "Join two comparisons"),
        ("A", "Did you mean “a”"),
        ("plan + 1", "plan is used as a number"),
        ("log(a, b)", "takes one value"),
        ("gap = missing", "write missing"),
        ("__import__('os')", "no function"),
        ("a.__class__", "no field"),
        ("(" * 100 + "a" + ")" * 100, "nested"),
        ("a" + " + a" * 1000, "over 400 parts"),
    ],
)
def test_mistakes_are_explained(formula, message):
    with pytest.raises(InputError, match=message):
        worked(formula)


def test_the_longest_formula_works():
    assert worked("b" + " + b" * 199) == [400, 600, -200]


# An expression is its text, how tightly that binds, and its value in plain Python for one row.
SIGNS = {
    "or": (1, lambda a, b: bool(a) or bool(b)),
    "and": (2, lambda a, b: bool(a) and bool(b)),
    "<": (4, operator.lt),
    "=": (4, operator.eq),
    ">=": (4, operator.ge),
    "+": (5, operator.add),
    "-": (5, operator.sub),
    "*": (6, operator.mul),
}


def joined(sign, left, right):
    """With only the brackets that precedence needs."""
    binding, function = SIGNS[sign]
    first = left[0] if left[1] >= binding + (binding == 4) else f"({left[0]})"
    second = right[0] if right[1] > binding else f"({right[0]})"
    return (
        f"{first} {sign} {second}",
        binding,
        lambda row: float(function(left[2](row), right[2](row))),
    )


def choice(test, then, otherwise):
    text = f"if {test[0]} then {then[0]} else {otherwise[0]}"
    return text, 0, lambda row: then[2](row) if test[2](row) else otherwise[2](row)


def negated(inner):
    return f"-{inner[0]}" if inner[1] >= 7 else f"-({inner[0]})", 7, lambda row: -inner[2](row)


expressions = st.recursive(
    st.floats(0, 100).map(lambda value: (repr(abs(value)), 9, lambda _: value))
    | st.sampled_from(["a", "b", "No of calls"]).map(
        lambda name: (quoted(name), 9, lambda row: row[name])
    ),
    lambda inner: (
        st.builds(joined, st.sampled_from(list(SIGNS)), inner, inner)
        | st.builds(choice, inner, inner, inner)
        | st.builds(negated, inner)
    ),
    max_leaves=12,
)


@settings(max_examples=150)
@given(expressions)
def test_agrees_with_plain_python(expression):
    text, _, value = expression
    assert worked(text) == [value(row) for row in FRAME.to_dict("records")]


@given(st.text(min_size=1))
def test_any_field_name_can_be_written(name):
    assert parse(f"{quoted(name)} + 1").operands[0] == FormulaNode("field", name)


PIECES = """a gap plan day 'x' 0 1e999 ( ) , + - / ^ mod = < in and not if then else missing
    log( max( mean( year( date( [ ' ;"""


@settings(max_examples=300)
@given(st.lists(st.sampled_from(PIECES.split()), max_size=7).map(" ".join) | st.text())
def test_any_text_gives_a_column_or_an_explanation(text):
    try:
        values = worked(text)
    except InputError as error:
        assert str(error).endswith((".", "?"))
    else:
        assert len(values) == len(FRAME)
        assert math.inf not in values
