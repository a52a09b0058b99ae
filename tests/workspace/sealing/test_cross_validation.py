"""The cross-validated figures on a model's cards."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import PredefinedSplit, cross_validate
from sklearn.pipeline import make_pipeline

from analytics import InputError
from analytics.compose.example import example_frame
from analytics.compose.folds import folds_of
from analytics.compose.run import StepSpec
from analytics.dataset.dataset import as_dataset
from analytics.evaluate.comparison import MetricsQuestion
from analytics.evaluate.significance import difference
from analytics.workspace.comparisons.questions import ComparisonScope, ask_board
from components.report.document import document
from tests.workspace.sealing.working import add, by_name, fit, job_of

NUMBERS = ["age", "income", "visits"]
CLASSIFIER = {
    "Accuracy": "accuracy",
    "AUC": "roc_auc",
    "Sensitivity": "recall",
    "Precision": "precision",
    "Log loss": "neg_log_loss",
}
REGRESSOR = {
    "R-squared": "r2",
    "RMSE": "neg_root_mean_squared_error",
    "MAE": "neg_mean_absolute_error",
}


def cross_validated(user, *arguments, **settings):
    return user.board.cross_validate(job_of(user), fit(user, *arguments, **settings).id)


def training_folds(entry, frame):
    folds = folds_of(entry.run, as_dataset(frame), 5)
    return frame[folds >= 0], folds[folds >= 0]


@pytest.mark.parametrize(
    ("method", "target", "peer", "scoring"),
    [
        (
            "logistic",
            "left",
            LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-10),
            CLASSIFIER,
        ),
        ("linear", "spend", LinearRegression(), REGRESSOR),
    ],
)
def test_figures_are_scikit_learns_on_the_same_folds(user, method, target, peer, scoring):
    frame = example_frame(400)
    data = add(user, frame)
    step = StepSpec(step="impute", options={"fields": ["income"]})
    data = data.but(source=data.source.but(recipe=(step,)))
    entry = cross_validated(user, data, method, target, NUMBERS)
    rows, folds = training_folds(entry, frame)
    y = rows[target] == "yes" if target == "left" else rows[target]
    pipeline = make_pipeline(SimpleImputer(), peer)  # which learns its mean in each fold too
    theirs = cross_validate(pipeline, rows[NUMBERS], y, cv=PredefinedSplit(folds), scoring=scoring)
    for name in scoring:
        score, expected = by_name(entry)[name], np.abs(theirs[f"test_{name}"])
        assert list(score.values) == ["train", "cv", "test"]
        assert score.folds == pytest.approx(expected, rel=1e-6)
        assert score.values["cv"] == pytest.approx(expected.mean(), rel=1e-6)
        # Nadeau and Bengio: the variance times 1/k plus the ratio of judged to training rows.
        assert score.error == pytest.approx(stats.sem(expected) * np.sqrt(1 + 5 / 4), rel=1e-4)


def test_cox_concordance_is_that_of_statsmodels_fits_on_the_same_folds(user):
    from statsmodels.duration.hazard_regression import PHReg

    frame = example_frame(300)
    entry = cross_validated(user, add(user, frame), "cox", "left", ["age", "visits"], time="months")
    rows, folds = training_folds(entry, frame)
    x, time, event = (
        rows[["age", "visits"]].to_numpy(),
        rows.months.to_numpy(),
        rows.left.eq("yes").to_numpy(),
    )
    expected = []
    for fold in range(5):
        own = folds == fold
        risk = x[own] @ PHReg(time[~own], x[~own], event[~own]).fit().params
        t, e = time[own], event[own]
        pairs = e[:, None] & ((t[:, None] < t) | ((t[:, None] == t) & ~e))
        expected.append((risk[:, None] > risk)[pairs].mean())
    assert by_name(entry)["Concordance"].folds == pytest.approx(expected)
    assert "cv" not in by_name(entry)["Events"].values


def test_figures_are_saved_and_reach_the_board_and_the_document(user):
    data = add(user)
    before = fit(user, data)
    tree = user.board.cross_validate(job_of(user), before.id)
    assert (tree.id, tree.judged_on) == (before.id, before.judged_on)
    assert fit(user, data) == tree == user.board.cross_validate(job_of(user), tree.id)
    report, auc = user.board.report(tree.id), by_name(tree)["AUC"]
    assert auc.values["test"] == by_name(before)["AUC"].values["test"]
    assert report.tables["Cross-validation, fold by fold"].loc["AUC", "Standard error"] == auc.error
    assert len({block.title for block in report.blocks}) == len(report.blocks)
    assert f"± {auc.error:.3f}" in document(user.board.contenders([tree.id]), None).decode()

    other = fit(user, data, "logistic")  # the board cross-validates it, when asked for those rows
    scope = ComparisonScope(rows="cv")
    answer = ask_board(job_of(user), user, [tree.id, other.id], MetricsQuestion(), scope)
    shown = [model["scores"][1] for model in answer.blocks[0].data["models"]]
    theirs = by_name(user.board.get(other.id))["AUC"]
    assert [score["values"]["cv"] for score in shown] == [auc.values["cv"], theirs.values["cv"]]
    assert f"({auc.values['cv']:.3f})" in answer.readings[0]

    gap = difference("AUC", *(user.board.predictions(own.id).part("cv") for own in (tree, other)))
    t = stats.ttest_rel(auc.folds, theirs.folds).statistic / 1.5
    assert gap.p == pytest.approx(2 * stats.t.sf(abs(t), 4))


def test_payoffs_are_judged_on_the_folds_too(user):
    data, payoffs = add(user, mode="all"), {"yes": {"yes": 5}, "no": {"yes": -1}}
    entry = cross_validated(user, data, payoffs=payoffs)
    rows, report = user.board.predictions(entry.id).part("cv"), user.board.report(entry.id)
    earned = np.mean((rows.predicted == 1) * np.where(rows.actual == 1, 5, -1))
    assert report.tables["Payoff a row"].loc["Cross-validated", "This model"] == pytest.approx(
        earned
    )
    assert sum("its decisions earn" in reading for reading in report.readings) == 1


def test_with_no_rows_held_out_the_folds_lead(user):
    entry = cross_validated(user, add(user, mode="all"))
    report = user.board.report(entry.id)
    assert list(entry.scores[0].values) == ["train", "cv"]
    assert report.readings[0].startswith("In cross-validation the model")
    assert "No rows were held out" not in report.model_dump_json()


@pytest.mark.parametrize(
    "settings",
    [
        {"method": "logistic", "split": "member"},
        {"method": "ensemble", "members": ["cart", "logistic"], "approach": "stacking"},
    ],
)
def test_a_model_of_models_is_fitted_again_in_each_fold(user, settings):
    frame = example_frame()
    entry = cross_validated(user, add(user, frame), **settings)
    rows, folds = training_folds(entry, frame)
    judged = user.board.predictions(entry.id).folds()
    assert [list(fold.rows) for fold in judged] == [list(rows.index[folds == k]) for k in range(5)]
    assert 0.75 < by_name(entry)["AUC"].values["cv"] < by_name(entry)["AUC"].values["train"]


def test_a_comparison_on_noise_is_not_flattered_by_its_own_choice(user):
    leads = []
    for seed in range(6):
        random = np.random.default_rng(seed)
        frame = pd.DataFrame(random.normal(size=(120, 4)), columns=list("abcd"))
        data = add(user, frame.assign(y=random.choice(["no", "yes"], 120)))
        variants = {"cart": {"max_depth": [1, 2, 3, 6]}, "knn": {"k": [1, 3, 9, 27]}}
        entry = cross_validated(
            user, data, "auto", "y", None, methods=["cart", "knn"], variants=variants, rank_by="auc"
        )
        winner = user.board.report(entry.id).tables["Ranking"]["AUC"].iloc[0]
        leads.append((winner, by_name(entry)["AUC"].values["cv"]))
    flattered, honest = np.mean(leads, axis=0)
    assert flattered > 0.54
    assert abs(honest - 0.5) < 0.04


def test_a_fold_that_cannot_be_fitted_says_why(user):
    frame = example_frame(40).assign(left=["yes"] + ["no"] * 39)
    with pytest.raises(InputError, match=r"failed in one of the folds\. left is always “no”"):
        cross_validated(user, add(user, frame))
