"""Chalkfit's methods as scikit-learn estimators."""

import pickle
import re
import subprocess
import sys
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from joblib import parallel_config
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.inspection import permutation_importance
from sklearn.linear_model import LinearRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import (
    check_dataframe_column_names_consistency,
    check_estimator,
    check_sample_weight_equivalence_on_dense_data,
)

from analytics import InputError, ScoringWarning, fit
from analytics.compose.example import INPUTS, TARGETS, example_frame
from analytics.compose.registry import method_class, method_keys
from analytics.sklearn import Classifier, Regressor

pytestmark = pytest.mark.filterwarnings("error")
ROOT = Path(__file__).parents[2]
DATA, LATER = example_frame(), example_frame(40, seed=1).assign(region=["east", "moon"] * 20)
X = DATA[INPUTS]
PREDICTORS = [
    (key, kind)
    for key in method_keys()
    for kind in method_class(key).targets
    if method_class(key).purpose == "predict"
]


@pytest.mark.parametrize(("key", "kind"), PREDICTORS)
def test_it_predicts_exactly_as_fit_does(key, kind):
    target, options = TARGETS[kind], method_class(key).example | {"seed": 3}
    weights = 1 + np.arange(len(DATA)) % 3 if kind != "classes" else None
    table, weight = DATA.assign(times=weights), None if weights is None else "times"
    with warnings.catch_warnings(action="ignore", category=ScoringWarning):  # only `fit` may warn
        expected = fit(key, table, target, INPUTS, weight=weight, **options).predict(LATER)
    estimator = (Regressor if kind == "number" else Classifier)(key, **options)
    estimator.fit(X, DATA[target], sample_weight=weights)
    assert estimator.predict(LATER[INPUTS]).tolist() == expected.pop("prediction").tolist()
    if kind != "number":
        columns = [f"p_{code}" for code in estimator.classes_]
        assert np.array_equal(estimator.predict_proba(LATER[INPUTS]), expected[columns])


def documented_failures(key):
    """The checks that the table in the docs names for a method."""
    text = (ROOT / "docs/scikit-learn.md").read_text("utf-8")
    rows = re.findall(r"^\| `(check_\w+)` \| (.+?) \|", text, re.M)
    return {check for check, methods in rows if f"`{key}`" in methods}


@pytest.mark.parametrize(
    "estimator",
    [Classifier("chaid"), Classifier("quest"), Classifier("decision_list"), Regressor("linear")],
    ids=repr,
)
def test_only_the_documented_estimator_checks_fail(estimator):
    results = check_estimator(estimator, on_fail=None, on_skip=None)
    failed = {result["check_name"] for result in results if result["status"] == "failed"}
    assert len(results) > 50
    assert failed == documented_failures(estimator.method)
    check_dataframe_column_names_consistency(type(estimator).__name__, estimator)


@pytest.mark.parametrize(
    "estimator",
    [
        Classifier("cart", prune=False),
        Classifier("quest", prune=False),
        Regressor("knn", k=3),
        Classifier("logistic", penalty="ridge", strength=0.1),
    ],
    ids=repr,
)
def test_a_weight_is_a_repeated_row_where_nothing_is_drawn_at_random(estimator):
    check_sample_weight_equivalence_on_dense_data(type(estimator).__name__, estimator)


def test_weighted_least_squares_on_arrays_agrees_with_scikit_learn():
    x, y, weights = DATA[["age", "visits"]].to_numpy(), DATA.spend.to_numpy(), DATA.months
    ours, theirs = (own.fit(x, y, weights) for own in (Regressor("linear"), LinearRegression()))
    assert ours.predict(x) == pytest.approx(theirs.predict(x), rel=1e-10)
    assert ours.n_features_in_ == 2
    assert not hasattr(ours, "feature_names_in_")


def test_every_column_is_an_input_at_the_level_of_its_type():
    size = pd.Categorical(["small", "medium", "large"] * 80, ["small", "medium", "large"], True)
    table = pd.DataFrame(
        {
            "id": range(240),
            "name": [f"person {row}" for row in range(240)],
            "size": size,
            "code": pd.Categorical([3, 1, 2] * 80),
            "two": [0, 1] * 120,
            "sparse": pd.Series([1.5, None, None, 4] * 60, dtype=object),
            "left": DATA.age,  # the target's own name
        }
    )
    before = table.copy()
    estimator = Classifier("chaid").fit(table, DATA.left)
    inputs = {variable.name: variable for variable in estimator.model_.inputs}
    assert sorted(inputs) == sorted(estimator.feature_names_in_) == sorted(table)
    assert (inputs["size"].categories, inputs["size"].ordered) == (tuple(size.categories), True)
    assert (inputs["code"].categories, inputs["code"].ordered) == ((1, 2, 3), False)
    assert {name for name, own in inputs.items() if own.is_category} == {"name", "size", "code"}
    pd.testing.assert_frame_equal(table, before)


def test_rows_are_matched_by_position_and_not_by_index():
    shuffled = DATA.left.set_axis(DATA.index[::-1])
    first, second = (Classifier("c50").fit(X, y).predict_proba(X) for y in (DATA.left, shuffled))
    assert np.array_equal(first, second)


def test_probabilities_follow_the_sorted_classes_whatever_the_targets_own_order():
    y = pd.Categorical(DATA.plan.replace("plus", "NA"), ["top", "NA", "basic", "unused"], True)
    estimator = Classifier("naive_bayes").fit(X, y)
    assert estimator.classes_.tolist() == ["NA", "basic", "top"]
    expected = estimator.model_.predict(X)
    assert np.array_equal(estimator.predict_proba(X), expected[["p_NA", "p_basic", "p_top"]])
    assert estimator.predict(X).tolist() == expected.prediction.tolist()


def test_a_class_with_no_weight_keeps_its_column():
    estimator = Classifier("naive_bayes").fit(X, DATA.plan, sample_weight=DATA.plan != "plus")
    assert estimator.classes_.tolist() == ["basic", "plus", "top"]
    assert (estimator.predict_proba(X).max(axis=0) > 0).tolist() == [True, False, True]


def test_a_cut_off_is_for_the_positive_class():
    estimator = Classifier("logistic", positive=0, cutoff=0.8).fit(X, (DATA.left == "yes") * 1)
    assert np.array_equal(estimator.predict(X) == 0, estimator.predict_proba(X)[:, 0] >= 0.8)


def test_categories_of_a_column_that_was_empty_in_training_count_as_gaps():
    empty = X.assign(note=pd.Series([None] * len(X), dtype="str"))
    estimator = Classifier("chaid").fit(empty, DATA.left)
    assert np.array_equal(estimator.predict(X.assign(note="late")), estimator.predict(empty))


def test_every_option_is_a_parameter():
    estimator = Classifier("chaid", max_depth=2)
    assert set(estimator.get_params()) == {"method", "seed", *method_class("chaid").model_fields}
    assert repr(estimator) == "Classifier(max_depth=2, method='chaid')"
    copy = clone(estimator).set_params(alpha_split=0.01, seed=4)
    copy.max_depth = 1
    assert (copy.get_params()["max_depth"], copy.alpha_split, copy.seed) == (1, 0.01, 4)
    assert (estimator.max_depth, estimator.alpha_split, estimator.seed) == (2, 0.05, 0)
    with pytest.raises(InputError, match="Invalid parameter “depth”"):
        estimator.set_params(depth=3)


def test_an_option_does_not_hide_a_function_of_the_same_name():
    estimator = Regressor("existing_score", score="spend").fit(DATA[["spend"]], DATA.spend)
    assert estimator.score(DATA[["spend"]], DATA.spend) == 1


def test_cross_validation_scores_what_fit_would():
    folds, expected = StratifiedKFold(3), []
    for train, test in folds.split(X, DATA.left):
        chances = fit("c50", DATA.iloc[train], "left", INPUTS).predict(X.iloc[test]).p_yes
        expected.append(roc_auc_score(DATA.left.iloc[test], chances))
    found = cross_val_score(Classifier("c50"), X, DATA.left, cv=folds, scoring="roc_auc")
    assert found.tolist() == expected


def test_a_search_over_a_pipeline_can_change_the_method_and_its_options():
    scaling = make_column_transformer((StandardScaler(), ["age"]), remainder="passthrough")
    pipeline = make_pipeline(scaling.set_output(transform="pandas"), Classifier("chaid"))
    grid = [
        {"classifier__max_depth": np.arange(1, 3)},
        {"classifier__method": ["knn"], "classifier__k": np.array([1, 15])},
    ]
    search = GridSearchCV(pipeline, grid, cv=3, error_score="raise", n_jobs=2)
    with parallel_config("threading"):
        search.fit(X, DATA.left)
    tried = [Classifier("chaid", max_depth=depth) for depth in (1, 2)]
    tried += [Classifier("knn", k=k) for k in (1, 15)]
    expected = [cross_val_score(make_pipeline(scaling, own), X, DATA.left, cv=3) for own in tried]
    assert search.cv_results_["mean_test_score"] == pytest.approx(np.mean(expected, axis=1))
    saved = pickle.loads(pickle.dumps(search))
    assert np.array_equal(saved.predict_proba(X), search.predict_proba(X))


def test_permutation_importance_finds_the_inputs_that_made_the_target():
    estimator = Regressor("linear").fit(X, DATA.spend)
    found = permutation_importance(estimator, X, DATA.spend, n_repeats=2, random_state=0)
    assert set(X.columns[found.importances_mean > 0.05]) == {"age", "income", "region"}


def test_the_model_has_its_figures():
    estimator = Classifier("chaid").fit(X, DATA.left)
    accuracy = estimator.model_.metrics.loc["Accuracy", "train"]
    assert accuracy == pytest.approx(estimator.score(X, DATA.left))


@pytest.mark.parametrize(
    ("estimator", "arguments", "message"),
    [
        (Classifier("linear"), (X, DATA.left), "cannot use the method “linear”.*chaid"),
        (Regressor("kmeans"), (X, DATA.spend), "cannot use the method “kmeans”"),
        (Classifier(depth=2), (X, DATA.left), "no option “depth”"),
        (Classifier(seed=-1), (X, DATA.left), "The seed"),
        (Classifier(), (X, DATA.spend), "Use a Regressor"),
        (Regressor(), (X, DATA.left), "y must hold numbers"),
        (Classifier(), (X, DATA.left.where(DATA.age > 30)), "contains NaN"),
        (Classifier(), (X, DATA.left[:5]), "240 rows, but y has 5"),
        (Classifier(), (X, DATA.left, -DATA.months), "negative"),
        (Classifier(), (DATA[["age", "age"]], DATA.left), "Two fields are called “age”"),
        (Classifier(), (X.rename(columns={"age": 0}), DATA.left), "Make them all text"),
    ],
)
def test_bad_input_is_named(estimator, arguments, message):
    with pytest.raises(InputError, match=message):
        estimator.fit(*arguments)


def test_the_python_interface_does_not_import_scikit_learn():
    script = (
        "import sys, analytics; from analytics.compose.registry import method_keys; method_keys();"
        "sys.exit('sklearn' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], cwd=ROOT).returncode == 0
