"""Nothing that a recipe does may flatter a test score."""

import numpy as np
import pandas as pd
import pytest

from analytics import InputError, Partition, fit
from analytics.base.partition import TEST, TRAIN
from analytics.compose.example import INPUTS, example_frame
from analytics.compose.fitting import fit_run
from analytics.compose.preparation.prepared import prepare
from analytics.compose.run import FieldSetting, Run, Source, StepSpec
from analytics.dataset.dataset import as_dataset

FRAME = example_frame()[[*INPUTS, "left", "spend"]]
BIG = {"step": "derive", "name": "big", "formula": "spend > 100"}


def accuracy(model, cases):
    return np.mean(model.decide(model.estimate(cases.x)) == cases.y)


def test_selecting_from_pure_noise_gives_chance_on_test_rows(cook):
    honest, peeking, top = [], [], {"step": "select_features", "rule": "top", "top": 15}
    for seed in range(16):
        random = np.random.default_rng(seed)
        noise = as_dataset(
            pd.DataFrame(random.normal(size=(160, 200))).add_prefix("x").assign(y=["a", "b"] * 80)
        )
        half = Partition(test=50, seed=seed)
        model = fit("logistic", noise, "y", recipe=[top], partition=half)
        assert len(model.inputs) == 15
        assert accuracy(model, model.training) > 0.75
        honest.append(accuracy(model, model.test))
        model = fit(
            "logistic", noise, "y", cook(noise, [top], "y").data.with_role("input"), partition=half
        )
        peeking.append(accuracy(model, model.test))
    assert np.mean(honest) == pytest.approx(0.5, abs=0.04)  # three standard errors of 1,280 rows
    assert np.mean(peeking) > 0.6  # what choosing on all rows would have claimed


def test_a_derived_target_bars_its_sources_and_their_offspring():
    recipe = [
        {"step": "impute", "method": "tree"},
        {"step": "transform", "fields": ["spend", "age"]},
        {"step": "derive", "name": "each", "formula": "spend_log / (visits + 1)"},
        {"step": "derive", "name": "big", "formula": "each > 1"},
        {"step": "bin", "fields": ["spend"]},
        {"step": "kmeans", "fields": ["spend", "income"], "clusters": 2},
    ]
    model = fit("logistic", FRAME, "big", recipe=recipe)
    assert set(model.training.names) == {"age_log", "income", "region", "member", "left"}
    [tree] = model.recipe.steps[0].imputer.trees.values()
    assert not {"spend", "visits"} & set(tree.training.names)
    assert len(model.predict(FRAME.drop(columns=["spend", "visits"]))) == len(FRAME)


@pytest.mark.parametrize(
    ("step", "target", "barred"),
    [
        ({"step": "dummies", "fields": ["region", "member"]}, "region_east", "region"),
        ({"step": "mark_missing"}, "income_missing", "income"),
        ({"step": "impute", "indicators": True}, "income_missing", "income"),
        ({"step": "bin", "fields": ["age"], "keep": True}, "age_bin", "age"),
        (BIG, "spend", "big"),
    ],
)
def test_no_step_hands_the_target_to_the_model(cook, step, target, barred):
    inputs = cook(FRAME, [step], target).train.with_role("input")
    assert not [name for name in inputs if name.startswith(barred)]
    assert [name for name in inputs if name.startswith("member")]


def test_a_saved_role_cannot_bring_back_a_field_made_from_the_target():
    source = Source(
        fields={"big": FieldSetting(level="flag", role="input")},
        recipe=(StepSpec(step="derive", options={"name": "big", "formula": "spend > 100"}),),
    )
    assert prepare(source, as_dataset(FRAME), "spend").train.field("big").role == "none"


def test_the_target_and_its_sources_are_never_repaired(cook):
    gappy = FRAME.assign(spend=FRAME.spend.where(FRAME.index % 10 > 0))
    repairs = [{"step": step, "fields": ["spend"]} for step in ("impute", "outliers")]
    repairs[1]["reach"] = 1
    for target in ("spend", "big"):
        pd.testing.assert_series_equal(
            cook(gappy, [*repairs, BIG], target).data.column("spend"), gappy.spend
        )


def test_balancing_happens_inside_each_fold():
    boost = StepSpec(step="balance", options={"method": "boost"})
    run = Run(
        source=Source(recipe=(boost,)), method="logistic", target="left", inputs=tuple(INPUTS[:1])
    )
    for fold in range(3):
        held = FRAME.index % 3 == fold
        model = fit_run(run, as_dataset(FRAME), parts=np.where(held, TEST, TRAIN)).model
        assert set(model.training.ids) == set(FRAME.index[~held])
        assert list(model.test.ids) == list(FRAME.index[held])
        assert np.ptp(np.bincount(model.training.y)) == 0
    inner = pd.Series(model.training.folds(5)).groupby(model.training.ids).nunique()
    assert inner.max() == 1  # copies of a row stay together when a method cross-validates


@pytest.mark.parametrize(
    "step", [{"step": "outliers", "reach": 1}, {"step": "anomaly", "percent": 10}]
)
def test_dropping_touches_training_rows_only(cook, step):
    plain = cook(FRAME, [], "left", Partition())
    dropped = cook(FRAME, [step | {"action": "drop"}], "left", Partition())
    assert len(dropped.train) < 0.95 * len(plain.train)
    assert list(dropped.part(TEST).frame.index) == list(plain.part(TEST).frame.index)


def test_no_duplicate_both_trains_and_tests(cook):
    prepared = cook(pd.concat([FRAME, FRAME]), "remove_duplicates", "left", Partition())
    assert len(prepared.train) + len(prepared.part(TEST)) == len(prepared.data) == len(FRAME)


def test_a_broken_step_is_named():
    with pytest.raises(InputError, match=r"Step 2 of the recipe \(Derive a field\).*“spend”"):
        fit("logistic", FRAME, "left", recipe=[{"step": "drop_fields", "fields": ["spend"]}, BIG])
