import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import PredefinedSplit, cross_val_score

from analytics import InputError, Partition, fit
from analytics.compose.auto.entries import MORE_SETTINGS
from analytics.compose.composite import Failure, serially
from analytics.compose.example import INPUTS, example_frame
from analytics.compose.folds import folds_of, parts_of, scores_by_fold
from analytics.compose.run import Run, Source
from analytics.compose.trials import predictors
from analytics.dataset.dataset import as_dataset

FRAME = example_frame(400)
FEW = ["cart", "logistic", "naive_bayes"]


def auto(target="left", frame=FRAME, **options):
    return fit("auto", frame, target, INPUTS, **{"methods": FEW} | options)


def test_scores_by_fold_agree_with_scikit_learn_and_leave_test_rows_out():
    inputs, data = ["age", "visits"], as_dataset(FRAME)
    run = Run(source=Source(partition=Partition()), method="linear", target="spend", inputs=inputs)
    folds = folds_of(run, data, 5)
    assert np.array_equal(folds >= 0, parts_of(run, data) == 0)
    assert np.array_equal(folds, folds_of(run.but(method="cart", seed=9), data, 5))
    train, split = FRAME[folds >= 0], PredefinedSplit(folds[folds >= 0])
    theirs = cross_val_score(LinearRegression(), train[inputs], train.spend, cv=split)
    assert np.allclose(scores_by_fold(run, data)["R-squared"], theirs)


@pytest.mark.parametrize(("target", "kind"), [("plan", "classes"), ("spend", "number")])
def test_by_default_every_method_runs_and_the_winner_predicts(target, kind):
    model = fit("auto", FRAME.head(200), target, INPUTS, folds=2)
    ranking = model.tables["Ranking"]
    regression = "Linear regression" if kind == "number" else "Logistic regression"
    assert set(ranking.index[:-2]) == {
        method.title for method in predictors(kind).values() if method.auto_by_default
    } | {f"{regression}, penalty {name}" for name in ("ridge", "lasso", "elastic net")} | {
        *MORE_SETTINGS,
        "Weighted blend",
    }
    lead = ranking.iloc[:-2, 0].drop("Weighted blend")
    assert lead.is_monotonic_increasing if kind == "number" else lead.is_monotonic_decreasing
    alone = fit(model.run.method, FRAME.head(200), target, INPUTS, **model.run.options)
    pd.testing.assert_frame_equal(model.predict(FRAME), alone.predict(FRAME))


def test_on_noise_the_winner_and_the_stack_score_at_chance():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(4_500, 10))).add_prefix("x")
    frame["y"] = random.choice(["no", "yes"], len(frame))
    train, test = frame[:500], frame[500:]
    winner = fit("auto", train, "y")
    stack = fit(
        "ensemble", train, "y", approach="stacking", members=["random_forest", "knn", "svm"]
    )
    for model in (winner, stack):  # the standard error is 0.009
        assert roc_auc_score(test.y, model.predict(test).p_yes) == pytest.approx(0.5, abs=0.025)
    assert "no clear gain on the baseline" in winner.report.readings[1]
    assert (stack.predict(test).p_yes - 0.5).abs().mean() < 0.05  # it has learned not to trust them


def test_test_rows_never_choose_and_validation_rows_may():
    frame = FRAME.assign(part=np.resize(["train", "train", "validation", "test"], len(FRAME)))

    def ranking(flipped, **options):
        changed = frame.assign(
            left=frame.left.mask(frame.part == flipped, frame.left[::-1].to_numpy())
        )
        partition = Partition(mode="field", field="part")
        return auto(frame=changed, partition=partition, **options).tables["Ranking"]

    assert ranking("test").equals(ranking(None))
    assert not ranking("validation").equals(ranking(None))
    assert ranking("test", use_validation=False).equals(ranking(None, use_validation=False))


def test_variants_criteria_and_discard_rules():
    variants = {"cart": {"max_depth": "1, 3", "prune": [True, False]}}
    ranking = auto(variants=variants, rank_by="fields").tables["Ranking"]
    assert len(ranking) == 4 + 2 + 2
    assert ranking.index[0].startswith("CART, maximum depth 1")
    assert ranking["Fields used"].iloc[0] == 1
    model = auto(variants=variants, max_fields=1)
    assert model.run.options["max_depth"] == 1
    assert "Fields used is over 1" in model.tables["Ranking"].Remark["Logistic regression"]
    for title, key in [("Lift", "lift"), ("Profit a row", "profit"), ("Accuracy", "accuracy")]:
        assert auto(rank_by=key).tables["Ranking"][title][:3].is_monotonic_decreasing


def test_costs_reach_the_methods_that_take_them():
    costs = {"yes": {"no": 8}}
    model = auto(costs=costs, rank_by="cost")
    assert model.run.method == "cart"
    assert model.tables["Ranking"]["Cost a row"]["No model"] == pytest.approx(
        min((FRAME.left == "yes").mean() * 8, 8), rel=0.02
    )


def test_the_ensemble_row_is_the_ensemble_that_opens():
    model = auto(partition=Partition())
    row = model.report.blocks[0].data["rows"][-2]
    team = fit("ensemble", FRAME, "left", INPUTS, partition=Partition(), **row["run"]["options"])
    assert team.tables["The ensemble and its members"].AUC["The ensemble"] == pytest.approx(
        row["test"]
    )


def test_a_failure_is_a_row_and_a_stop_keeps_what_is_done():
    def stopping(tasks, data):
        return [*serially(tasks[:-1], data), Failure("Stopped.", repeatable=False)]

    model = auto(methods=["linear", *FEW], runner=stopping)
    remarks = model.tables["Ranking"].Remark
    assert "predicts numbers" in remarks["Linear regression"]
    assert remarks["Naive Bayes"] == "Stopped."
    assert not model.complete


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"rank_by": "rmse"}, "RMSE does not suit left"),
        ({"methods": ["auto"]}, "cannot take part"),
        ({"variants": {"cart": {"max_depth": list(range(1, 200))}}}, "past the limit"),
        ({"variants": {"cart": {"max_depth": "deep"}}}, "variants of CART"),
        ({"min_auc": 1}, "No model is left"),
        ({"seconds_each": 1e-9}, "ran past the limit"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(InputError, match=message):
        auto(**options)
