"""The weighted blend, the dropping of hopeless models, and ranking on a sample."""

import pickle
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize

from analytics import InputError, Partition, fit
from analytics.compose.auto.blending import NAME, blend_weights
from analytics.compose.auto.racing import Dropped, Leaders
from analytics.compose.composite import serially
from analytics.compose.example import INPUTS, example_frame
from analytics.compose.trials import TrialResult
from analytics.evaluate.predictions import Predictions
from analytics.storage.records import leaderboard_rows
from benchmarks.harness import as_classes, mixed

CURVED = mixed(2_000, numbers=9, categories=2)
CURVED["y"] = CURVED.y / 4 + np.sin(2 * CURVED.x0) * 2 + 2 * (CURVED.x1 > 0.5) * CURVED.x2


@cache
def compared(is_class):
    """A comparison, and its trials' results."""
    frame, results = as_classes(CURVED) if is_class else CURVED, []

    def runner(tasks, data):
        for result in serially(tasks, data):
            results.append(result)
            yield result

    partition = Partition(test=5)
    return fit("auto", frame, "y", folds=3, partition=partition, runner=runner), results, frame


def numbers(actual, predicted):
    rows = np.arange(len(actual))
    return Predictions(
        "y", (), 0, rows, rows * 0, np.ones(len(rows)), actual, predicted, np.empty((len(rows), 0))
    )


def test_the_weights_are_near_the_best_that_scipy_finds():
    random = np.random.default_rng(0)
    y = random.normal(size=4_000)
    each = y + random.normal(size=(4, 4_000)) * np.array([[1], [1.5], [2], [30]])
    weights = blend_weights([[numbers(y, own) for own in each]])
    best = minimize(
        lambda w: np.mean((w @ each - y) ** 2), np.full(4, 0.25), bounds=[(0, 1)] * 4,
        constraints={"type": "eq", "fun": lambda w: w.sum() - 1},
    )  # fmt: skip
    np.testing.assert_allclose(weights, best.x, atol=0.05)
    assert weights[3] == 0


@pytest.mark.parametrize("is_class", [False, True])
def test_the_blend_wins_and_is_the_model_that_its_row_describes(is_class):
    model, _, frame = compared(is_class)
    assert model.tables["Ranking"].index[0] == NAME
    weights = model.tables["Weights in the blend"].Weight
    assert weights.sum() == pytest.approx(1)
    column, rows = "p_yes" if is_class else "prediction", frame.head(50)
    members = model.winner.members
    by_hand = sum(weight * members[name].predict(rows)[column] for name, weight in weights.items())
    np.testing.assert_allclose(model.predict(rows)[column], by_hand)
    metric = "AUC" if is_class else "RMSE"
    on_test = model.tables["On the test rows"][metric][NAME]
    assert model.metrics.test[metric] == pytest.approx(on_test)
    saved = pickle.loads(pickle.dumps(model))
    pd.testing.assert_frame_equal(saved.predict(rows), model.predict(rows))
    explained = model.explain(rows.head(2)).sum(axis=1)
    np.testing.assert_allclose(explained, model.predict(rows.head(2))[column])


def test_each_fold_is_blended_by_the_weights_of_the_others():
    model, results, _ = compared(False)
    by_fold = list(zip(*(r.groups for r in results if isinstance(r, TrialResult)), strict=True))
    errors = []
    for fold, own in enumerate(by_fold):
        weights = blend_weights(by_fold[:fold] + by_fold[fold + 1 :])
        blended = weights @ [rows.predicted for rows in own]
        errors.append(np.sqrt(np.mean((blended - own[0].actual) ** 2)))
    assert model.tables["Ranking"].RMSE[NAME] == pytest.approx(np.mean(errors))


def test_hopeless_models_are_dropped_and_the_result_says_so():
    model, results, _ = compared(False)
    remarks = model.tables["Ranking"].Remark
    assert remarks["Linear regression, penalty ridge"].startswith("Dropped after 1 fold, where its")
    assert remarks["Linear regression"] == ""  # it goes first, and is never dropped
    dropped = sum(isinstance(result, Dropped) for result in results)
    texts = [notice.text for notice in model.notices]
    assert any(text.startswith(f"{dropped} models fell clearly behind") for text in texts)
    assert not any(notice.warning for notice in model.notices)
    assert model.complete


def test_a_hopeless_model_that_was_finished_before_is_dropped_all_the_same():
    """So the result does not depend on what the cache holds."""
    model, results, frame = compared(False)
    earlier = iter(results)

    def runner(tasks, data):
        for task in tasks:
            result = next(earlier)
            yield replace(task, judge=None)(data) if isinstance(result, Dropped) else result

    again = fit("auto", frame, "y", folds=3, partition=Partition(test=5), runner=runner)
    pd.testing.assert_frame_equal(again.tables["Ranking"], model.tables["Ranking"])


@pytest.mark.parametrize(
    "options",
    [
        {"drop_hopeless": False},
        {"max_fields": 3},
        {"rank_by": "fields"},
        {"rank_by": "mae"},
        {"methods": ["svm", "cart"]},
    ],
)
def test_nothing_is_dropped_where_a_less_accurate_model_may_be_wanted(options):
    class Listed(Exception):
        pass

    def runner(tasks, data):
        raise Listed([task.run.method for task in tasks])

    with pytest.raises(Listed, match="svm"):  # in the first batch
        fit("auto", CURVED, "y", runner=runner, **options)


def test_rows_appear_as_they_finish():
    seen = []
    fit(
        "auto",
        example_frame(200),
        "left",
        INPUTS,
        methods=["cart", "logistic", "knn"],
        progress=seen.append,
    )
    assert [len(progress.preview[0].rows) for progress in seen if progress.preview] == [1, 2, 3]


def test_a_sample_ranks_and_the_winner_learns_from_every_row():
    parts = Partition(test=20)
    model = fit("auto", CURVED, "y", methods=["linear", "cart"], max_rows=400, partition=parts)
    alone = fit(model.run.method, CURVED, "y", partition=parts, **model.run.options)
    pd.testing.assert_frame_equal(model.predict(CURVED), alone.predict(CURVED))
    assert "a sample of about 25.0% of the rows" in model.notices[-1].text
    assert all(row["test"] is None for row in leaderboard_rows(model.report))
    whole = fit("auto", CURVED, "y", methods=["linear", "cart"], partition=parts)
    assert model.tables["Ranking"].RMSE["CART"] > whole.tables["Ranking"].RMSE["CART"]


def test_an_ensemble_takes_weights():
    frame, members = example_frame(200), ["linear", "cart"]
    team = fit("ensemble", frame, "spend", INPUTS, members=members, weights=[3, 1])
    linear, cart = (own.predict(frame).prediction for own in team.members.values())
    np.testing.assert_allclose(team.predict(frame).prediction, 0.75 * linear + 0.25 * cart)
    for options, message in [
        ({"weights": [1]}, "one weight for each of the 2 members"),
        ({"weights": [1, -1]}, "None may be negative"),
        ({"weights": [1, 1], "rule": "median"}, "Only the mean"),
    ]:
        with pytest.raises(InputError, match=message):
            fit("ensemble", frame, "spend", INPUTS, members=members, **options)


def test_only_rows_that_train_count_towards_a_sample():
    sparse = CURVED.assign(y=CURVED.y.where(CURVED.index < 300))
    for options in ({"max_rows": 400}, {"max_rows": 100, "max_fields": 20}):
        model = fit("auto", sparse, "y", methods=["linear", "cart"], **options)
        assert not any("sample" in notice.text for notice in model.notices)


def test_a_blend_that_costs_more_does_not_come_first():
    frame, costs = example_frame(300), {"yes": {"no": 2}}
    model = fit("auto", frame, "left", INPUTS, costs=costs, rank_by="cost", folds=3)
    assert model.tables["Ranking"]["Cost a row"].iloc[:-2].is_monotonic_increasing


@pytest.mark.parametrize("scale", [1e-200, 1e200])
def test_the_target_s_unit_changes_no_weight_and_no_verdict(scale):
    _, results, _ = compared(False)
    models = {str(place): own.groups for place, own in enumerate(results[:5])}

    def judged(scale):
        scaled = {
            name: [
                own.but(actual=own.actual * scale, predicted=own.predicted * scale) for own in folds
            ]
            for name, folds in models.items()
        }
        leaders = Leaders.of(scaled)
        weights = blend_weights(list(zip(*scaled.values(), strict=True)))
        return weights.tolist(), [leaders.verdict(folds) for folds in scaled.values()]

    assert judged(scale) == judged(1)
    assert any(judged(1)[1])
