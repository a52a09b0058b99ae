"""Selection against R (reference/reference.R), and what all the classical methods promise."""

import numpy as np
import pandas as pd
import pytest

from analytics import Partition, fit

EVERY = ["a", "b", "c", "d", "e", "f", "region", "sex"]
TARGETS = {"linear": "y", "glm": "amount", "logistic": "class", "discriminant": "class"}


@pytest.mark.parametrize("criterion", ["aic", "bic"])
@pytest.mark.parametrize("way", ["forward", "backward"])
@pytest.mark.parametrize(("method", "target"), [("linear", "y"), ("logistic", "flag")])
def test_takes_the_steps_that_r_takes(rows, agrees, method, target, way, criterion):
    model = fit(method, rows, target, EVERY, selection=way, criterion=criterion)
    agrees(f"{method}_{way}_{criterion}", model.tables["Selection steps"][criterion.upper()])


def test_a_scaled_models_tests_to_enter_agree_with_r(rows, agrees):
    model = fit("glm", rows, "y", EVERY, selection="forward", max_effects=2)
    assert model.terms.names[1:] == ["a", "e"]
    agrees("add", model.tables["Excluded fields"][["F", "p"]])


def test_best_subsets_keeps_the_size_with_the_best_criterion(rows):
    model = fit("linear", rows, "y", EVERY, selection="best_subsets", criterion="aic")
    assert len(model.terms.effects) == model.tables["Best subsets"]["AIC"].idxmin()


@pytest.mark.parametrize("method", TARGETS)
def test_stepwise_removes_a_stand_in_and_moves_dummies_together(rows, method):
    random = np.random.default_rng(3)
    signal = rows.b / 3 + rows.e + 1.2 * (rows.region == "north")
    noisy = signal + random.normal(0, 0.5, len(rows))
    frame = rows.assign(
        proxy=signal + random.normal(0, 0.8, len(rows)),
        target=noisy > 0 if TARGETS[method] == "class" else noisy,
    )
    model = fit(method, frame, "target", ["b", "e", "region", "proxy"], selection="stepwise")
    steps = model.tables["Selection steps"]
    assert list(steps.loc[steps["Effect"] == "proxy", "Action"]) == ["Entered", "Removed"]
    assert list(steps.loc[steps["Effect"] == "region", "df"]) == [3]
    entered = fit(method, frame, "target", ["b", "e", "region"])
    pd.testing.assert_frame_equal(model.predict(frame), entered.predict(frame))


@pytest.mark.parametrize("method", TARGETS)
def test_may_choose_nothing(rows, method):
    model = fit(method, rows, TARGETS[method], ["w"], selection="forward", p_enter=1e-6)
    assert "Selection kept none of 1 effect." in model.report.readings
    predicted = model.predict(rows).drop_duplicates()
    assert len(predicted) == 1
    if model.target.is_category:
        wrong = (rows["class"] != predicted.prediction[0]).mean()
        assert model.tables["Selection steps"]["Training misclassification"][0] == pytest.approx(
            wrong
        )


def test_a_total_can_enter_in_place_of_its_parts(rows):
    frame = rows.assign(total=rows.b + rows.e, y=rows.b + rows.e + rows.w / 10)
    model = fit("linear", frame, "y", ["b", "e", "total"], selection="stepwise")
    assert model.terms.names == ["Constant", "total"]


def test_a_product_waits_for_its_parents_unless_freed(rows):
    frame = rows.assign(y=rows.b * rows.e + rows.w / 10)
    options = {"selection": "forward", "expand": "polynomial", "max_effects": 1}
    assert "b × e" not in fit("linear", frame, "y", ["b", "e"], **options).terms.names
    assert (
        "b × e" in fit("linear", frame, "y", ["b", "e"], hierarchical=False, **options).terms.names
    )


@pytest.mark.parametrize("criterion", ["validation_error", "misclassification"])
def test_validation_criteria_judge_on_the_validation_rows(rows, criterion):
    frame = rows.assign(part=np.where(rows.index % 3, "train", "validation"))
    options = {"selection": "forward", "criterion": criterion, "p_enter": 1}
    model = fit(
        "logistic", frame, "flag", EVERY, partition=Partition(mode="field", field="part"), **options
    )
    held = frame[frame.part == "validation"]
    misses = model.predict(held).p_yes - (held.flag == "yes")
    column, value = {
        "validation_error": ("Validation error", (misses**2).mean()),
        "misclassification": ("Validation misclassification", (misses.abs() > 0.5).mean()),
    }[criterion]
    assert model.tables["Selection steps"][column].min() == pytest.approx(value, rel=1e-4)
    alone = fit("logistic", rows, "flag", EVERY, **options)
    assert any("set aside" in notice.text for notice in alone.notices)
    assert alone.tables["Model fit"]["Rows"][0] == len(rows)


@pytest.mark.parametrize("method", [*TARGETS, "pca"])
def test_frequency_weights_equal_repeated_rows(rows, method):
    arguments = {"target": TARGETS.get(method), "inputs": EVERY}
    arguments |= {"rotation": "varimax"} if method == "pca" else {"selection": "stepwise"}
    weighted = fit(method, rows, weight="w", **arguments).tables
    repeated = fit(method, rows.loc[rows.index.repeat(rows.w)], **arguments).tables
    for title, table in weighted.items():
        if table.index.name not in ("Row", "Iteration"):
            pd.testing.assert_frame_equal(
                table, repeated[title], check_dtype=False, rtol=1e-4, atol=1e-7, obj=title
            )
