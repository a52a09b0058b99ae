"""What every registered step promises, on good data and bad."""

import pickle
from typing import Literal, get_args, get_origin

import numpy as np
import pandas as pd
import pytest

from analytics import InputError, Partition, fit
from analytics.base.report import Report
from analytics.compose import steps as model_steps
from analytics.compose.example import INPUTS, example_frame
from analytics.compose.preparation.previews import Audit, Explore, audited, effect, explored
from analytics.compose.registry import step_class
from analytics.compose.run import Source, StepSpec
from analytics.dataset.dataset import as_dataset
from analytics.prepare.formula.parser import quoted
from analytics.prepare.registry import steps
from components.report.report import blocks_html, report_html

FRAME = example_frame(120)[[*INPUTS, "left"]]
MARKUP = '=1+1 "a.b" <img src=x> 😀'
BY_FIELD = Partition(mode="field", field="part")
BAD_DATA = {
    "one row": FRAME.head(1),
    "more fields than rows": FRAME.head(4),
    "one class": FRAME.assign(left="no"),
    "a class of one": FRAME.assign(left=np.where(FRAME.index == 9, "yes", "no")),
    "no target values": FRAME.assign(left=np.nan),
    "target as text": FRAME.assign(left=(FRAME.visits * 1.5).astype(str)),
    "constant field": FRAME.assign(age=3.0, visits=0, member="yes"),
    "empty field": FRAME.assign(age=np.nan, income=np.nan, region=None),
    "duplicated field": FRAME.assign(visits=FRAME.age),
    "infinity": FRAME.assign(
        age=FRAME.age.where(FRAME.index != 5, np.inf), income=FRAME.income.fillna(-np.inf)
    ),
    "huge and tiny": FRAME.assign(
        age=FRAME.age * 1e298, income=FRAME.income * -1e298, visits=FRAME.visits * 1e-300
    ),
    "zero weights": FRAME.assign(w=FRAME.index % 3),
    "negative weights": FRAME.assign(w=FRAME.index % 3 - 1),
}


def variants(key):
    """The step's example, and that with each other choice of each of its options."""
    step = step_class(key)
    yield step.example
    for name, option in step.model_fields.items():
        if get_origin(option.annotation) is Literal and not step.hint(name).expert:
            others = set(get_args(option.annotation)) - {step.example.get(name, option.default)}
            yield from (step.example | {name: choice} for choice in sorted(others))


def table_of(frame):
    data = as_dataset(frame).edit("left", role="target")
    return data.edit("w", role="weight") if "w" in frame else data


BAD_TABLES = {fault: table_of(frame) for fault, frame in BAD_DATA.items()}
WHOLE_ROWS = {
    fault: data.frame.replace([np.inf, -np.inf], np.nan).notna().all(axis=1)
    for fault, data in BAD_TABLES.items()
}
every_step = pytest.mark.parametrize("key", [*steps(), *model_steps.STEPS])


@every_step
def test_is_documented(key):
    step = step_class(key)
    assert step.title and step.__doc__
    assert all(option.title and option.description for option in step.model_fields.values())


@every_step
def test_learns_nothing_from_test_rows(key, cook):
    frame = FRAME.assign(part=np.where(FRAME.index % 4, "train", "test"))
    if key == "lag":  # a row's past may be in any part, so here the test rows come last
        frame["part"] = np.where(frame.age < 55, "train", "test")
    spoiled = frame.copy()
    spoiled.loc[frame.part == "test", ["age", "income", "visits"]] *= 7
    spoiled.loc[frame.part == "test", ["region", "left"]] = ["moon", "yes"]
    for options in variants(key):
        first, second = (
            cook(table, key, "left", BY_FIELD, **options) for table in (frame, spoiled)
        )
        assert first.train.fields == second.train.fields
        assert set(first.train.frame["part"]) == {"train"}
        pd.testing.assert_frame_equal(
            first.train.frame.astype(object), second.train.frame.astype(object)
        )


@every_step
@pytest.mark.filterwarnings("ignore::analytics.ScoringWarning")
def test_scores_each_row_alone_without_the_target(key):
    recipe = [{"step": key, **step_class(key).example}]
    model = pickle.loads(pickle.dumps(fit("logistic", FRAME, "left", recipe=recipe)))
    rows = FRAME.drop(columns="left")
    expected = fit("logistic", FRAME.iloc[:, ::-1], "left", recipe=recipe).predict(FRAME)
    pd.testing.assert_frame_equal(model.predict(rows), expected, atol=1e-6)
    pd.testing.assert_frame_equal(model.predict(rows[7:8]), expected[7:8], atol=1e-6)
    assert model.predict(rows.head(0)).empty
    awkward = rows.head(3).assign(
        age=[np.nan, np.inf, -1e6], income=np.nan, region=["unseen", None, " "]
    )
    assert model.predict(awkward).notna().all().all()
    with pytest.raises(InputError, match="age"):
        model.predict(rows.drop(columns=["age", "visits"]).assign(visits=1))


@every_step
@pytest.mark.parametrize("fault", BAD_DATA)
def test_bad_data_gives_a_result_or_an_input_error(key, fault, cook):
    data = BAD_TABLES[fault]
    for options in variants(key):
        source = Source(recipe=(StepSpec(step=key, options=options),))
        try:
            report = effect(data, source, "left", 0)
        except InputError as error:
            assert str(error).endswith((".", "?"))
            continue
        assert "nan" not in " ".join(report.readings).split()
        made = cook(data, key, "left", **options).data
        known = WHOLE_ROWS[fault].loc[made.frame.index]
        if key not in ("make_missing", "lag") and "missing" not in options.values():
            assert made.frame.loc[known, made.with_role("input")].notna().all().all()


@every_step
def test_users_text_stays_text(key):
    def renamed(value):
        if isinstance(value, list):
            return [renamed(item) for item in value]
        if not isinstance(value, str):
            return value
        return MARKUP if value == "age" else value.replace("age", quoted(MARKUP))

    frame = FRAME.rename(columns={"age": MARKUP}).replace({"north": MARKUP, "yes": f"{MARKUP}!"})
    options = {name: renamed(value) for name, value in step_class(key).example.items()}
    report = effect(
        table_of(frame), Source(recipe=(StepSpec(step=key, options=options),)), "left", 0
    )
    assert report.readings
    assert "<img" not in str(report_html(Report.model_validate_json(report.model_dump_json())))


@pytest.mark.parametrize("fault", BAD_DATA)
def test_audit_and_explore_cope_with_bad_data(fault):
    data = table_of(BAD_DATA[fault].rename(columns={"member": MARKUP}))
    if fault == "negative weights":
        with pytest.raises(InputError, match="weight w"):
            audited(data, Source(), "left", Audit())
        return
    assert "<img" not in str(report_html(audited(data, Source(), "left", Audit())))
    for picture in ("distribution", "scatter", "crosstab", "correlations", "table"):
        for field in ("age", "region"):
            asked = Explore(
                picture=picture, field=field, against="visits", overlay=MARKUP, normalise=True
            )
            try:
                assert "<img" not in str(blocks_html(explored(data, Source(), "left", asked)))
            except InputError as error:
                assert picture in ("scatter", "correlations"), error
