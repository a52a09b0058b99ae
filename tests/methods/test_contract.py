"""What every registered method promises, on good data and bad."""

import pickle
import re

import numpy as np
import pandas as pd
import pytest

from analytics import InputError, Partition, fit
from analytics.base.complete_rows import CompleteRows
from analytics.base.report import Report
from analytics.compose.assessment import assess
from analytics.compose.composite import Composite
from analytics.compose.example import example_arguments, example_frame
from analytics.compose.fitting import fit_run
from analytics.compose.registry import method_class, method_keys, probes_for
from analytics.compose.run import Run, Source
from analytics.dataset.dataset import as_dataset
from components.report.report import blocks_html, report_html

FRAME = example_frame()
MARKUP = '=1+1 "a.b" <img src=x> 😀'


def cases(*purposes):
    return pytest.mark.parametrize(
        ("key", "arguments"),
        [
            pytest.param(key, arguments, id=f"{key}-{arguments['target']}")
            for key in method_keys()
            if not purposes or method_class(key).purpose in purposes
            for arguments in example_arguments(method_class(key))
        ],
    )


def outputs(model, key, frame=FRAME):
    return model.forecast(6) if method_class(key).purpose == "forecast" else model.predict(frame)


def as_run(key, arguments):
    options = {name: value for name, value in arguments.items() if name not in ("target", "inputs")}
    source = Source(partition=Partition())
    return Run(
        source=source,
        method=key,
        target=arguments["target"],
        inputs=arguments["inputs"],
        options=options,
    )


@pytest.mark.parametrize("key", method_keys())
def test_is_documented(key):
    method = method_class(key)
    assert method.key == key
    assert method.title
    assert method.__doc__
    assert all(option.title and option.description for option in method.model_fields.values())


@cases()
def test_refits_pickles_and_ignores_column_order(key, arguments):
    model = fit(key, FRAME, **arguments)
    expected = outputs(model, key)
    pd.testing.assert_frame_equal(
        outputs(fit(key, FRAME, **arguments), key), expected, check_exact=True
    )
    pd.testing.assert_frame_equal(outputs(pickle.loads(pickle.dumps(model)), key), expected)
    assert all(isinstance(table, pd.DataFrame) for table in model.tables.values())
    reordered = arguments | {"inputs": (arguments["inputs"] or [])[::-1]}
    pd.testing.assert_frame_equal(
        outputs(fit(key, FRAME.iloc[:, ::-1], **reordered), key), expected, atol=1e-6
    )


@cases()
def test_report_is_saved_and_drawn_with_users_text_as_text(key, arguments):
    frame = FRAME.rename(columns={"age": MARKUP}).replace({"north": MARKUP, "top": MARKUP})
    inputs = [MARKUP if name == "age" else name for name in arguments["inputs"] or []]
    named = {option: MARKUP for option, value in arguments.items() if value == "age"}
    run, data = as_run(key, arguments | named | {"inputs": inputs}), as_dataset(frame)
    fitted = fit_run(run, data)
    model, outcome = fitted.model, assess(fitted)
    report = Report.model_validate_json(outcome.report.model_dump_json())
    assert report.readings
    assert isinstance(outcome.name, str)
    assert "<img" not in str(report_html(report))
    for probe in probes_for(run.build(), outcome.kind).values():
        assert "<img" not in str(blocks_html(probe().answer(model, data)))


@cases("predict")
def test_scores_every_row_and_beats_the_baseline(key, arguments):
    run, data = as_run(key, arguments), as_dataset(FRAME)
    fitted = fit_run(run, data)
    model = fitted.model
    scores = {score.name: score for score in assess(fitted).report.scores}
    lead = scores.get("AUC") or scores["R-squared"]
    assert lead.values["test"] > lead.baseline + 0.1

    awkward = FRAME.head(4).drop(columns=arguments["target"]).set_axis(list("wxyz"))
    awkward["age"] = [np.nan, np.inf, 1e6, 40]
    awkward["region"] = ["unseen", None, "north", " "]
    predicted = model.predict(awkward)
    assert list(predicted.index) == list("wxyz")
    assert predicted.notna().all().all()
    if model.target.is_category:
        assert np.allclose(predicted.filter(like="p_").sum(axis=1), 1)
        assert set(predicted["prediction"]) <= set(FRAME[arguments["target"]])
    assert model.predict(awkward.head(0)).empty
    with pytest.raises(InputError, match="age"):
        model.predict(awkward.drop(columns="age"))


@cases("predict", "survival", "describe")
def test_learns_nothing_from_test_rows(key, arguments):
    frame = FRAME.assign(part=np.where(np.arange(len(FRAME)) % 4, "train", "test"))
    spoiled = frame.copy()
    spoiled.loc[frame.part == "test", ["age", "spend", "months"]] *= 7
    spoiled.loc[frame.part == "test", ["region", "left", "plan"]] = ["moon", "yes", "top"]
    partition = Partition(mode="field", field="part")
    first, second = (fit(key, rows, partition=partition, **arguments) for rows in (frame, spoiled))
    pd.testing.assert_frame_equal(first.predict(FRAME), second.predict(FRAME))


def _target(frame, arguments, change):
    name = arguments["target"]
    return frame.assign(**{name: change(frame[name])}) if name else frame


HARMLESS_DATA = {
    "constant field": lambda frame: frame.assign(age=3.0, member="yes"),
    "duplicated field": lambda frame: frame.assign(visits=frame.age),
    "huge and tiny": lambda frame: frame.assign(
        age=frame.age * 1e298, visits=frame.visits * 1e-300
    ),
    "zero weights": lambda frame: frame.assign(w=frame.index % 3),
}
BAD_DATA = {
    "one row": lambda frame, _: frame.head(1),
    "more fields than rows": lambda frame, _: frame.head(4),
    "one class": lambda frame, given: _target(frame, given, lambda y: y[0]),
    "a class of one": lambda frame, given: _target(
        frame, given, lambda y: y.where(y.index == 9, y[y != y[9]].iloc[0])
    ),
    "no target values": lambda frame, given: _target(frame, given, lambda _: np.nan),
    "target as text": lambda frame, given: _target(frame, given, lambda y: y.astype(str)),
    "empty field": lambda frame, _: frame.assign(age=np.nan, member=None),
    "infinity": lambda frame, _: frame.assign(age=frame.age.where(frame.index != 5, np.inf)),
    "huge target": lambda frame, _: frame.assign(spend=frame.spend * 1e297),
    "huge weights": lambda frame, _: frame.assign(w=1e300),
    "negative weights": lambda frame, _: frame.assign(w=frame.index % 3 - 1),
}


@cases()
@pytest.mark.parametrize("oddity", HARMLESS_DATA)
def test_harmless_data_gives_a_result(key, arguments, oddity):
    frame = HARMLESS_DATA[oddity](FRAME.head(120))
    assert_usable(fit(key, frame, weight="w" if "w" in frame else None, **arguments), key, frame)


@cases()
@pytest.mark.parametrize("fault", BAD_DATA)
def test_bad_data_gives_a_result_or_an_input_error(key, arguments, fault):
    frame = BAD_DATA[fault](FRAME.head(120), arguments)
    try:
        model = fit(key, frame, weight="w" if "w" in frame else None, **arguments)
    except InputError as error:
        # A method that fills in missing inputs, or routes them, can do without an empty field.
        method = method_class(key)
        needs_values = issubclass(method, CompleteRows | Composite) or not method.takes_inputs
        assert fault != "empty field" or needs_values
        assert str(error).endswith((".", "?"))
        # Too few rows are the fault of no one field.
        assert len(frame) < 5 or set(re.findall(r"\w+", str(error))) & set(frame.columns)
        return
    assert fault not in ("negative weights", "huge weights")
    assert_usable(model, key, frame)


def assert_usable(model, key, frame):
    assert model.report.sections
    sentences = [*model.report.readings, *(notice.text for notice in model.report.notices)]
    assert not re.search(r"\b(nan|inf)\b", " ".join(sentences))
    if method_class(key).purpose in ("predict", "forecast"):
        assert outputs(model, key, frame).notna().all().all()
