"""Renaming fields, and recoding from a table."""

import numpy as np
import pandas as pd
import pytest

from analytics import InputError, Partition, apply_recipe, fit
from analytics.compose.example import INPUTS, example_frame
from analytics.compose.run import Run, Source, StepSpec
from analytics.dataset.dataset import as_dataset
from analytics.export.scoring import score
from analytics.export.script import ScriptSource, script
from analytics.prepare.lookup.pairs import MAX_PAIRS, read_pairs
from components.forms.controls import pairs_text

FRAME = example_frame(200)[[*INPUTS, "left"]]
RENAME = {"step": "rename", "names": {"left": "gone", "age": "years", "n": "copies"}}
SIDES = {"east": "side", "west": "side", "north": "top"}


@pytest.mark.parametrize("target", ["left", "gone"])
def test_renaming_changes_no_model(target):
    rows = FRAME.assign(left=FRAME.left.mask(FRAME.index < 9, "NA"), n=1 + FRAME.index % 3)
    settings = {"partition": Partition(), "weight": "n"}
    plain = fit("logistic", rows, "left", recipe=[{"step": "balance"}], **settings)
    model = fit("logistic", rows, target, recipe=[{"step": "balance"}, RENAME], **settings)
    assert model.target.name == "gone" and "years" in model.training.names
    np.testing.assert_array_equal(model.test.ids, plain.test.ids)
    later = FRAME.drop(columns="left").assign(years=0)
    pd.testing.assert_frame_equal(model.predict(later), plain.predict(later))
    data = as_dataset(FRAME)
    judged, expected = (score(own, data, data, judge=True)[1][-1].text for own in (model, plain))
    assert judged == expected.replace("left", "gone")
    with pytest.raises(InputError, match="“age”"):
        score(model, data, data.select(INPUTS[1:]))


def test_a_new_name_does_not_hide_a_leak(cook):
    recipe = [
        {"step": "derive", "name": "twin", "formula": "age * 2"},
        {"step": "rename", "names": {"age": "years"}},
        {"step": "derive", "name": "old", "formula": "years > 50"},
        {"step": "rename", "names": {"years": "a", "twin": "b", "old": "senior"}},
    ]
    data = cook(FRAME, recipe, "senior").data
    assert data.with_role("input") == [*INPUTS[1:], "left"]
    assert data.with_role("target") == ["senior"]


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        ({"age": "income"}, "already a field called “income”"),
        ({"age": "x", "income": "x"}, "already a field called “x”"),
        ({"agee": "x"}, "no field called “agee”"),
        ({"age": " "}, "Give a field a new name"),
    ],
)
def test_bad_names_are_refused(cook, names, cause):
    with pytest.raises(InputError, match=cause):
        cook(FRAME, "rename", names=names)


@pytest.mark.parametrize(
    "table",
    [
        SIDES,
        pd.Series(SIDES),
        pd.DataFrame(SIDES.items()),
        as_dataset(pd.DataFrame(SIDES.items())),
        list(SIDES.items()),
        "east, side\n\n west ,side\nnorth,top",
        "east\tside\r\nwest\tside\r\nnorth\ttop\r\n",
    ],
)
def test_a_table_in_any_form_is_stored_as_pairs(table):
    step = {"step": "recode_table", "field": "region", "table": table}
    assert StepSpec.of(step).options == {"field": "region", "table": SIDES}
    data = apply_recipe(FRAME, [step, {"step": "rename", "names": {"region": "zone"}}])
    assert data.column("zone").tolist() == FRAME.region.replace(SIDES).tolist()


def test_pairs_survive_the_forms_box():
    for pairs in ({"a, b": 'say "hi"', "c": "", "": "x=1"}, {"a=b": "c\nd", "e": "f"}):
        assert read_pairs(pairs_text(pairs)) == pairs


@pytest.mark.parametrize(
    ("values", "table", "unlisted", "expected"),
    [
        ([7, 8, 9, None], {"007": "a", "8.0": "b"}, "keep", ["a", "b", "9", None]),
        (["007", "7", " x "], {"007": "a", "7": "b", "x": "c"}, "keep", ["a", "b", "c"]),
        (["a", "b", "c", None], "code,price\na,1.5\nb,2", "missing", [1.5, 2, None, None]),
        (["a", "b", "c", None], {"a": 1, "b": None, None: 3}, "other", ["1", None, "Other", "3"]),
        (["a", "b"], {"a": 1}, "keep", ["1", "b"]),
        (["a", "b"], {"a": "01", "b": "02"}, "keep", ["01", "02"]),
        ([1, 2, 99], {99: None}, "keep", [1, 2, None]),
    ],
)
def test_values_match_as_people_mean_them(cook, values, table, unlisted, expected):
    rows = pd.DataFrame({"x": values})
    data = cook(rows, "recode_table", field="x", table=table, unlisted=unlisted).data
    assert [None if pd.isna(value) else value for value in data.column("x")] == expected


def test_labels_match_and_an_identifier_can_become_an_input(cook):
    rows = as_dataset(pd.DataFrame({"town": [f"t{k}" for k in range(30)], "sex": [1, 2, 3] * 10}))
    rows = rows.edit("sex", level="nominal", value_labels={1: "Man", 2: "Woman", 3: "Not said"})
    counties = {f"t{k}": "ab"[k % 2] for k in range(30)}
    recipe = [
        {"step": "recode_table", "field": "town", "table": counties},
        {"step": "recode_table", "field": "sex", "name": "s", "table": {"Man": "M", 2: "F"}},
    ]
    data = cook(rows, recipe).data
    assert data.with_role("input") == ["town", "s"]
    assert data.column("s")[:3].tolist() == ["M", "F", "Not said"]


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("a,1\na,2", "“a” becomes both “1” and “2”"),
        ("a,1\nb", "line 2 needs an old value and a new one"),
        (FRAME, "needs two fields"),
        (5, "give a mapping"),
        ({"a": [1, 2]}, "not a single value"),
        (dict.fromkeys(range(MAX_PAIRS + 1), 1), "Join the two tables"),
    ],
)
def test_a_bad_table_is_refused(table, cause):
    with pytest.raises(InputError, match=cause):
        apply_recipe(FRAME, [{"step": "recode_table", "field": "region", "table": table}])


def test_an_exported_script_repeats_the_steps():
    recipe = [
        {"step": "recode_table", "field": "region", "table": pd.DataFrame(SIDES.items())},
        {"step": "rename", "names": {"would_recommend": "it's"}},
        {"step": "words", "max_words": 5},
    ]
    run = Run(
        source=Source(recipe=tuple(map(StepSpec.of, recipe))), method="logistic", target="it's"
    )
    exec(script(run, ScriptSource(sample="shop_customers")), names := {})
    expected = fit("logistic", names["data"], "would_recommend", recipe=recipe)
    pd.testing.assert_frame_equal(names["predictions"], expected.predict(names["data"]))
