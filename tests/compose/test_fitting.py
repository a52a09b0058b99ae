import numpy as np
import pandas as pd
import pytest

from analytics import InputError, Partition, fit
from analytics.compose.assessment import assess
from analytics.compose.example import example_frame
from analytics.compose.fitting import fit_run
from analytics.compose.registry import step_class
from analytics.compose.run import Run, Source, StepSpec
from analytics.dataset.dataset import as_dataset

FRAME = example_frame()


@pytest.mark.parametrize(
    ("key", "arguments", "message"),
    [
        ("forest", {"target": "left"}, "no method “forest”"),
        ("cart", {}, "needs a target"),
        ("cart", {"target": "Left"}, "Did you mean “left”"),
        ("cart", {"target": "left", "inputs": ["left"]}, "cannot be an input"),
        ("cart", {"target": "left", "inputs": []}, "no inputs"),
        ("cart", {"target": "left", "max_depth": 0}, "Maximum depth"),
        ("cart", {"target": "left", "depth": 3}, "no option “depth”"),
        ("cart", {"target": "left", "positive": "maybe"}, "no category “maybe”"),
        ("linear", {"target": "left"}, "left holds two classes"),
    ],
)
def test_a_wrong_setting_is_named(key, arguments, message):
    with pytest.raises(InputError, match=message):
        fit(key, FRAME, **arguments)


def test_identifiers_constants_and_gappy_fields_are_not_inputs():
    frame = FRAME[["age", "left"]].assign(
        customer_id=np.arange(len(FRAME)) * 3,
        same=1,
        gappy=FRAME.income.where(FRAME.index % 2 == 0),
    )
    model = fit("cart", frame, "left")
    assert [variable.name for variable in model.inputs] == ["age"]
    assert "customer_id looks like an identifier" in model.notices[0].text


def test_a_label_outranks_a_code_as_the_positive_class():
    data = as_dataset(FRAME.assign(left=np.where(FRAME.left == "yes", 2.0, 1.0)))
    model = fit("cart", data.edit("left", value_labels={1.0: "No", 2.0: "Yes"}), "left")
    assert model.target.labels[model.training.positive] == "Yes"
    assert list(model.predict(data).columns) == ["prediction", "p_1", "p_2"]


def test_the_callers_frame_is_untouched():
    frame = FRAME.copy()
    fit("cart", frame, "left").predict(frame)
    pd.testing.assert_frame_equal(frame, FRAME)


def test_numbers_stored_as_text_are_not_taken_for_classes():
    frame = example_frame(90).astype({"spend": str})
    with pytest.raises(InputError, match="spend holds text"):
        fit("cart", frame, "spend")
    settings = {"spend": {"level": "continuous", "role": "target"}}
    assert fit("cart", frame, "spend", field_settings=settings).predict(frame).shape == (90, 1)


def test_comparison_refuses_folds_too_small_to_score():
    with pytest.raises(InputError, match="Relative error cannot be measured: spend"):
        fit("auto", example_frame(3), "spend", ["age"], methods=["cart"], folds=3)


def test_an_incomplete_field_setting_names_the_field():
    with pytest.raises(InputError, match="setting of age needs"):
        fit("cart", FRAME, "left", field_settings={"age": {"level": "ordinal"}})


def test_validation_rows_may_be_the_only_ones_held_out():
    model = fit("cart", FRAME, "left", partition={"test": 0, "validation": 50})
    assert (len(model.training), len(model.training.validation), model.test) == (
        pytest.approx(120, abs=1),
        pytest.approx(120, abs=1),
        None,
    )


@pytest.mark.parametrize("key", ["cart", "auto"])
def test_a_fit_and_its_assessment_learn_the_recipe_once(key, monkeypatch):
    sizes, learn = [], step_class("impute").learn

    def counting(step, train, seed):
        sizes.append(len(train))
        return learn(step, train, seed)

    monkeypatch.setattr(step_class("impute"), "learn", counting)
    source = Source(recipe=[StepSpec(step="impute")], partition=Partition(test=25))
    options = {"methods": ["cart"], "folds": 2} if key == "auto" else {}
    run = Run(source=source, method=key, target="left", options=options)
    assert assess(fit_run(run, as_dataset(example_frame(200)))).predictions
    # A comparison's one trial is a task of its own, with its two folds.
    assert sizes == ([150, 75, 75, 150] if key == "auto" else [150])


def test_progress_is_called_with_the_share_done_and_a_text():
    seen = []
    fit("auto", example_frame(), "left", methods=["cart", "knn"], folds=2, progress=seen.append)
    assert [(progress.done, progress.text) for progress in seen[:2]] == [
        (0.5, "1 of 2 fits done"),
        (1, "2 of 2 fits done"),
    ]
