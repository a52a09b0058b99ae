"""`compare`, and the examples that document these parts of the Python interface."""

import doctest
import re
from pathlib import Path

import pytest
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.metrics import accuracy_score, roc_auc_score, root_mean_squared_error

from analytics import InputError, Partition, compare, fit
from analytics.base.report import Chart
from analytics.compose import fitting
from analytics.compose.example import INPUTS, example_frame
from analytics.compose.results import comparing
from analytics.sklearn import estimators
from components.report.report import report_html

DATA, HELD_OUT = example_frame(), Partition(test=30)


def fitted(method, data=DATA, target="left", inputs=INPUTS, partition=HELD_OUT, **options):
    return fit(method, data, target, inputs, partition=partition, **options)


def drawn(report):
    charts = (block for block in report.blocks if isinstance(block, Chart))
    return {series.name for series in next(charts).series if not series.guide}


def test_the_table_agrees_with_scikit_learns_metrics():
    models = {"<b>Tree</b>": fitted("cart"), "Theirs": fitted(LogisticRegression())}
    report = compare(models)
    for name, model in models.items():
        test = DATA.iloc[model.test.ids]
        scored = model.predict(test)
        expected = (
            accuracy_score(test.left, scored.prediction),
            roc_auc_score(test.left, scored.p_yes),
        )
        assert report.table.loc[name, ["Accuracy", "AUC"]].tolist() == pytest.approx(expected)
        assert report.metrics.loc[name].equals(model.metrics)
    assert not report.notices
    assert "Same rows" not in report.table
    assert len(drawn(report)) == 2
    assert report.readings[0].startswith("AUC on the test rows: “Theirs”")
    assert report.readings[0] in repr(report)
    assert "<b>Tree" not in str(report_html(report))


def test_regressors_and_clusterings_are_compared_too():
    models = [fitted(key, target="spend") for key in ("linear", "knn")]
    test = DATA.iloc[models[1].test.ids]
    expected = root_mean_squared_error(test.spend, models[1].predict(test).prediction)
    assert compare(models).table["RMSE"].iloc[1] == pytest.approx(expected)
    clusterings = [fit("kmeans", DATA, inputs=["age", "sales"], clusters=k) for k in (2, 3)]
    table = compare(clusterings).table
    assert table["Silhouette"].tolist() == [
        model.metrics.loc["Silhouette", "train"] for model in clusterings
    ]


def test_a_list_gets_distinct_names_and_the_settings_that_differ():
    models = [fitted(LogisticRegression(C=C), inputs=None) for C in (1.0, 1.0, 0.1)]
    report = compare(models)
    names = ["LogisticRegression", "LogisticRegression (2)", "LogisticRegression(C=0.1)"]
    assert report.table.index.tolist() == names
    assert report.tables["Settings that differ"].loc["C"].tolist() == ["1.0", "1.0", "0.1"]


@pytest.mark.parametrize(
    "other",
    [
        {"partition": Partition(test=30, seed=9)},
        {"target": "member", "inputs": ["age"]},
        {"data": DATA.assign(age=DATA.age[::-1].to_numpy())},
    ],
    ids=["partition", "target", "data"],
)
def test_a_model_of_other_rows_is_named_and_left_out_of_the_charts(other):
    report = compare({"odd": fitted("cart", **other), "a": fitted("cart"), "b": fitted("c50")})
    assert report.table["Same rows"].tolist() == [False, True, True]
    assert "leave out “odd”" in report.notices[0].text
    assert len(drawn(report)) == 2


def test_an_added_column_leaves_the_rows_the_same():
    wider = fitted("logistic", DATA.assign(square=DATA.age**2), inputs=[*INPUTS, "square"])
    assert not compare([wider, fitted("logistic")]).notices


def test_every_model_is_measured_for_the_first_ones_positive_class():
    table = compare([fitted("logistic"), fitted("logistic", positive="no")]).table
    assert table["Sensitivity"].nunique() == 1


def test_a_model_without_probabilities_is_pointed_out():
    report = compare({"Ridge": fitted(RidgeClassifier()), "Tree": fitted("cart")})
    assert "“Ridge” gives no probabilities" in report.notices[0].text


@pytest.mark.parametrize("models", [[], {}, "cart", None, [LogisticRegression()]])
def test_anything_but_fitted_models_is_refused(models):
    with pytest.raises(InputError, match="takes a list of models"):
        compare(models)


@pytest.mark.parametrize("module", [fitting, comparing, estimators])
def test_the_docstrings_examples_run(module):
    failed, attempted = doctest.testmod(module)
    assert attempted and not failed


@pytest.mark.filterwarnings("error")
def test_the_page_of_the_docs_runs():
    text, names = (Path(__file__).parents[2] / "docs/scikit-learn.md").read_text("utf-8"), {}
    for block in re.findall(r"```python\n(.*?)```", text, re.S):
        exec(block, names)
    assert names["search"].best_score_ > names["y"].value_counts(normalize=True).max()
    assert names["board"].table.index.tolist() == ["Forest", "CHAID"]
