"""A derived target's partition, and fields added from a model that was shown."""

import pickle

import numpy as np
import pandas as pd
import pytest

from analytics import InputError, Partition, fit
from analytics.base.partition import TEST, TRAIN
from analytics.base.report import Report
from analytics.compose.example import INPUTS, example_frame
from analytics.compose.fitting import fit_run
from analytics.compose.folds import folds_of, scores_by_fold
from analytics.compose.preparation.origins import Origin
from analytics.compose.preparation.overview import partition_table
from analytics.compose.preparation.prepared import prepare
from analytics.compose.run import FieldSetting, Run, Source, StepSpec
from analytics.compose.steps import add_predictions
from analytics.dataset.dataset import as_dataset
from analytics.storage.old_defaults import Upgrade

FRAME = example_frame(400)[[*INPUTS, "left", "spend"]]
DATA = as_dataset(FRAME)
LEFT = {"left": FieldSetting(level="flag", role="target")}
IMPUTE = StepSpec(step="impute")
SOURCE = Source(fields=LEFT, recipe=(IMPUTE,), partition=Partition())
NUMBERS = ("age", "income", "visits")


def step(key, **options):
    return StepSpec(step=key, options=options)


def with_step(run, key, **options):
    source = run.source.but(partition=run.partition)
    origin = Origin(source=source, target=run.target, seed=run.seed).stored()
    if key == "predictions":
        options["run"] = run.model_dump(mode="json", exclude={"source"})
    else:
        options |= run.options | {"fields": list(run.inputs)}
        options.pop("every_row", None)
    return run.source.but(recipe=(*run.source.recipe, step(key, **options, origin=origin)))


@pytest.mark.parametrize("name", ["big", "spend"])
def test_a_derived_target_is_stratified_in_parts_and_folds(name):
    limit = FRAME.spend.quantile(0.9)
    is_big, recipe = FRAME.spend > limit, (step("derive", name=name, formula=f"spend > {limit}"),)
    for seed in range(5):
        source = Source(recipe=recipe, partition=Partition(seed=seed))
        assert is_big[prepare(source, DATA, name).parts == TEST].sum() == 12  # 30 % of 40
    folds = folds_of(Run(source=source, method="cart", target=name), DATA, 4)
    assert np.bincount(folds[is_big & (folds >= 0)]).tolist() == [7] * 4


def test_a_saved_run_with_a_derived_target_keeps_its_rows():
    source = Source(
        recipe=(step("derive", name="big", formula="spend > 100"),), partition=Partition()
    )
    run = Upgrade(lambda: DATA).run(Run(source=source, method="cart", target="big"), Report())
    unstratified = np.random.default_rng(1).permutation(400)[280:]
    assert set(fit_run(run, DATA).model.test.ids) == set(unstratified)


def test_the_partition_table_counts_the_models_rows():
    recipe = (
        step("select_rows", condition="age > 35"),
        step("derive", name="rich", formula="income > 55"),  # missing where income is
    )
    source = Source(recipe=recipe, partition=Partition())
    model = fit_run(Run(source=source, method="cart", target="rich"), DATA).model
    table = partition_table(DATA, source, "rich")
    assert [row[1] for row in table.rows] == [len(model.training), len(model.test)]
    assert sum(row[1] for row in table.rows) == ((FRAME.age > 35) & FRAME.income.notna()).sum()
    assert table.columns[-1].startswith("rich = ")


@pytest.mark.parametrize(
    ("method", "options", "key", "output", "field"),
    [
        ("kmeans", {"clusters": 4}, "kmeans", "prediction", "cluster"),
        ("hierarchical", {"clusters": 3}, "hierarchical", "prediction", "cluster"),
        ("anomaly", {"percent": 10}, "anomaly", "prediction", "anomaly"),
        ("pca", {"components": 2}, "factor_scores", "Component 1", "score_1"),
    ],
)
def test_a_field_keeps_the_values_shown(method, options, key, output, field):
    run = Run(source=SOURCE, method=method, options=options, inputs=NUMBERS)
    shown, source = fit_run(run, DATA).model.tabulate(DATA)[output], with_step(run, key)
    for partition in (Partition(), Partition(seed=7, test=50), Partition(mode="all")):
        for target in ("left", "spend", field):
            found = prepare(source.but(partition=partition), DATA, target).data.column(field)
            np.testing.assert_allclose(found, shown.astype(float), atol=1e-12)
    model = fit_run(
        Run(source=source.but(partition=Partition(seed=7)), method="cart", target=field), DATA
    ).model
    np.testing.assert_allclose(
        model.recipe.transform(DATA).column(field), shown.astype(float), atol=1e-12
    )
    copy = pickle.loads(pickle.dumps(model))
    assert copy.predict(FRAME[5:9]).equals(model.predict(FRAME)[5:9])


@pytest.mark.parametrize(
    "settings",
    [
        {"method": "logistic", "split": "member"},
        {"method": "gradient_boosting", "seed": 3},
        {"method": "ensemble"},
    ],
)
def test_predictions_are_those_of_the_model_shown(settings):
    source = SOURCE.but(recipe=(IMPUTE, step("balance")), partition=Partition(validation=20))
    run = Run(source=source, target="left", inputs=tuple(INPUTS), **settings)
    moved = with_step(run, "predictions").but(partition=Partition(seed=5))
    found = prepare(moved, DATA, "member").data.column("model_p_yes")
    np.testing.assert_allclose(found, fit_run(run, DATA).model.tabulate(DATA)["p_yes"], atol=1e-12)


def test_a_model_that_memorised_the_test_rows_cannot_flatter_a_score():
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(600, 3)), columns=[*"abc"])
    data = as_dataset(noise.assign(y=["no", "yes"] * 300))
    run = Run(method="knn", options={"k": 1}, target="y", inputs=tuple("abc"))
    source = with_step(run, "predictions").but(partition=Partition(test=50))
    assert prepare(source, data, "y").data.column("model_correct").all()
    stacked = Run(source=source, method="cart", target="y", inputs=("model_prediction",))
    model = fit_run(stacked, data).model
    assert np.mean(model.decide(model.estimate(model.test.x)) == model.test.y) < 0.6
    assert any("learned model_prediction again" in notice.text for notice in model.notices)
    assert scores_by_fold(stacked, data)["Accuracy"].mean() < 0.6

    with pytest.raises(InputError, match="answers went into model_correct"):
        fit_run(stacked.but(inputs=("model_prediction", "model_correct")), data)
    sure = source.but(
        recipe=(*source.recipe, step("select_rows", condition="model_confidence > 0"))
    )
    with pytest.raises(InputError, match="answers went into model_prediction"):
        fit_run(stacked.but(source=sure), data)


def test_clusters_are_inputs_as_shown_until_test_rows_or_the_target_went_into_them():
    run = Run(source=SOURCE, method="kmeans", options={"clusters": 4}, inputs=NUMBERS)
    assert prepare(with_step(run, "kmeans"), DATA, "left", for_fit=True).relearned == ("cluster",)
    run = run.but(options={"clusters": 4, "every_row": False})
    source = with_step(run, "kmeans")
    assert not prepare(source, DATA, "left", for_fit=True).relearned
    moved = source.but(partition=Partition(seed=2))
    plain = moved.but(recipe=(IMPUTE, step("kmeans", clusters=4, fields=NUMBERS)))
    honest = prepare(moved, DATA, "left", for_fit=True)
    assert honest.data.column("cluster").equals(prepare(plain, DATA, "left").data.column("cluster"))
    assert prepare(source, DATA, "age").data.field("cluster").role == "none"

    chosen = moved.but(recipe=(*moved.recipe, step("select_rows", condition="cluster = 2")))
    model = fit_run(Run(source=chosen, method="cart", target="left"), DATA).model
    shown = fit_run(run, DATA).model.tabulate(DATA)["prediction"]
    assert {*model.training.ids, *model.test.ids} == set(np.flatnonzero(shown == 2))


def test_many_added_models_are_each_fitted_once(monkeypatch):
    fits, source = [], SOURCE
    monkeypatch.setattr(
        add_predictions, "fit_run", lambda *given: fits.append(1) or fit_run(*given)
    )
    for number in range(6):
        run = Run(source=source, method="logistic", target="left", inputs=NUMBERS)
        source = with_step(run, "predictions", prefix=f"m{number}")
    assert "m5_prediction" in prepare(source, as_dataset(FRAME), "left").part(TRAIN).fields
    assert len(fits) == 6


@pytest.mark.parametrize("method", ["kmeans", "hierarchical", "anomaly"])
def test_clustering_again_leaves_out_the_old_clusters(method):
    model = fit(method, FRAME[list(NUMBERS)], recipe=[{"step": "kmeans"}])
    assert model.training.names == list(NUMBERS)
    saved = Run(source=Source(recipe=(step("kmeans"),)), method=method)
    assert "cluster" in Upgrade(lambda: DATA).run(saved, Report()).inputs
