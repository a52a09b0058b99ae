"""scikit-learn's estimators as methods."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.cluster import KMeans
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier, VotingClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge, RidgeClassifier
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import FixedThresholdClassifier, GridSearchCV, KFold
from sklearn.naive_bayes import MultinomialNB
from sklearn.neighbors import KNeighborsRegressor, RadiusNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier

from analytics import InputError, Partition, best_cutoff, fit, learning_curve, try_range
from analytics.compose.example import INPUTS, example_frame
from analytics.compose.fitting import as_run
from analytics.compose.folds import fold_predictions
from analytics.compose.registry import method_class, method_keys
from analytics.compose.run import Run
from analytics.methods.estimators.method import EstimatorMethod
from analytics.sklearn import Classifier

DATA, HELD_OUT = example_frame(), Partition(test=30)
COMPLETE = ["age", "visits", "region"]


def coded(estimator):
    """Our coding, as scikit-learn would write it."""
    numbers = make_pipeline(SimpleImputer(), StandardScaler())
    coding = make_column_transformer(
        (numbers, ["age", "income", "visits"]), (OneHotEncoder(), ["region", "member"])
    )
    return make_pipeline(coding, estimator)


def said(model):
    return " ".join(notice.text for notice in model.notices)


@pytest.mark.parametrize("target", ["left", "plan"])
def test_it_learns_from_the_training_rows_as_a_pipeline_would(target):
    estimator = LogisticRegression(tol=1e-10)
    model = fit(estimator, DATA, target, INPUTS, partition=HELD_OUT)
    train, test = DATA.iloc[model.training.ids], DATA.iloc[model.test.ids]
    assert not hasattr(estimator, "coef_")
    # Ours standardises by the spread of the values present, which only differs where there are gaps.
    numbers = make_pipeline(StandardScaler(), SimpleImputer())
    theirs = (
        coded(estimator).set_params(columntransformer__pipeline=numbers).fit(train, train[target])
    )
    scored, expected = model.predict(test), theirs.predict_proba(test)
    assert scored.pop("prediction").tolist() == theirs.predict(test).tolist()
    assert scored.to_numpy() == pytest.approx(expected, abs=1e-6)
    chances = expected[:, 1] if target == "left" else expected
    auc = roc_auc_score(test[target], chances, multi_class="ovr")
    assert model.metrics.loc["AUC", "test"] == pytest.approx(auc)
    coefficients = model.tables["Coefficients"].loc["age"]
    assert coefficients.to_numpy() == pytest.approx(estimator.coef_[:, 0], abs=1e-5)


def test_a_pipeline_that_codes_its_own_columns_is_given_them_as_they_are():
    model = fit(coded(Ridge()), DATA, "spend", INPUTS)
    expected = coded(Ridge()).fit(DATA[INPUTS], DATA.spend)
    assert model.predict(DATA).prediction.to_numpy() == pytest.approx(expected.predict(DATA))
    coefficient = model.tables["Coefficients"].loc["onehotencoder__region_north", "Coefficient"]
    assert coefficient == pytest.approx(expected[-1].coef_[4])


@pytest.mark.parametrize(
    ("estimator", "coding"),
    [
        (GridSearchCV(RandomForestClassifier(2), {"max_depth": [1]}, cv=2), "standardised"),
        (GridSearchCV(coded(LogisticRegression()), {}, cv=2), "none"),
        (VotingClassifier([("a", LogisticRegression()), ("b", MultinomialNB())]), "unscaled"),
    ],
)
def test_an_estimator_of_estimators_gets_what_they_need(estimator, coding):
    assert fit(estimator, DATA, "left", INPUTS).coding.name == coding


def test_columns_that_a_pipeline_picks_by_place_are_in_the_order_of_the_inputs():
    first = make_pipeline(make_column_transformer(("passthrough", [0])), LinearRegression())
    model = fit(first, DATA, "spend", ["visits", "age"])
    assert model.estimator[-1].coef_[0] == pytest.approx(np.polyfit(DATA.visits, DATA.spend, 1)[0])


def test_our_own_estimator_comes_back_unchanged():
    there_and_back, direct = (fit(own, DATA, "plan", INPUTS) for own in (Classifier("c50"), "c50"))
    pd.testing.assert_frame_equal(there_and_back.predict(DATA), direct.predict(DATA))


def test_counts_stay_counts_for_an_estimator_that_takes_no_negatives():
    model = fit(MultinomialNB(), DATA, "left", ["months", "visits"])
    expected = MultinomialNB().fit(DATA[["months", "visits"]], DATA.left)
    assert model.estimator.feature_count_ == pytest.approx(expected.feature_count_)


def test_the_seed_settles_what_the_user_left_unset():
    def chances(seed, inputs=INPUTS, **own):
        forest = make_pipeline(StandardScaler(), RandomForestClassifier(3, **own))
        model = fit(forest, DATA, "left", inputs, seed=seed)
        assert forest[-1].random_state == own.get("random_state")
        return model.predict(DATA).p_yes.tolist()

    assert chances(1) == chances(1, INPUTS[::-1]) == chances(2, random_state=1) != chances(2**40)


def test_the_seed_reaches_a_searchs_own_folds():
    search = GridSearchCV(Ridge(), {"alpha": [1, 10]}, cv=KFold(2, shuffle=True))
    first, second = (fit(search, DATA, "spend", INPUTS).estimator.best_score_ for _ in range(2))
    assert first == second
    assert search.cv.random_state is None


def test_a_recipe_a_split_and_a_pickle_work():
    recipe = [{"step": "derive", "name": "older", "formula": "age * age"}]
    settings = {"inputs": ["age", "older"], "recipe": recipe, "split": "member"}
    theirs, ours = (fit(own, DATA, "spend", **settings) for own in (LinearRegression(), "linear"))
    saved = pickle.loads(pickle.dumps(theirs))
    pd.testing.assert_frame_equal(saved.predict(DATA), ours.predict(DATA))


def test_explanations_are_by_field_and_add_up():
    model, rows = fit(LinearRegression(), DATA, "spend", COMPLETE), DATA.head(3)
    values = model.explain(rows)
    assert set(values) > set(COMPLETE)
    assert values.sum(axis=1).tolist() == pytest.approx(model.predict(rows).prediction.tolist())
    slope = model.tables["Coefficients"].loc["age", "Coefficient"] / DATA.age.std(ddof=0)
    assert np.diff(values.age) == pytest.approx(slope * np.diff(rows.age))


def test_a_cut_off_decides_and_can_be_chosen():
    unpenalised = LogisticRegression(C=np.inf, tol=1e-10)
    cutoff = best_cutoff(unpenalised, DATA, "left", COMPLETE)
    assert cutoff == best_cutoff("logistic", DATA, "left", COMPLETE)
    scored = fit(unpenalised, DATA, "left", COMPLETE, cutoff=0.2).predict(DATA)
    assert (scored.prediction == "yes").equals(scored.p_yes >= 0.2)


def test_an_estimators_own_threshold_stands_in_folds_too():
    eager = FixedThresholdClassifier(LogisticRegression(), threshold=0.2, pos_label="yes")
    scored = fit(eager, DATA, "left", INPUTS).predict(DATA)
    assert (scored.prediction == "yes").equals(scored.p_yes >= 0.2)
    fold = next(fold_predictions(*as_run(eager, DATA, "left", INPUTS)))
    assert np.array_equal(fold.predicted == 1, fold.probabilities[:, 1] >= 0.2)


def test_classes_keep_their_codes_and_their_own_order():
    data = DATA.assign(plan=pd.Categorical(DATA.plan, ["top", "basic", "plus"]))
    tree = DecisionTreeClassifier(max_depth=2, class_weight={"top": 5, "basic": 1, "plus": 1})
    ordered, plain = (fit(tree, own, "plan", INPUTS).predict(DATA) for own in (data, DATA))
    assert list(ordered) == ["prediction", "p_top", "p_basic", "p_plus"]
    pd.testing.assert_frame_equal(ordered, plain, check_like=True)
    halves = fit(LogisticRegression(), DATA.assign(y=(DATA.left == "yes") + 0.5), "y", INPUTS)
    assert set(halves.predict(DATA).prediction) == {0.5, 1.5}


def test_a_classifier_without_probabilities_says_so_and_takes_no_cut_off():
    model = fit(RidgeClassifier(), DATA, "left", INPUTS)
    scored = model.predict(DATA)
    assert scored.p_yes.tolist() == (scored.prediction == "yes").tolist()
    assert "RidgeClassifier gives no probabilities" in said(model)
    with pytest.raises(InputError, match="need probabilities"):
        fit(RidgeClassifier(), DATA, "left", INPUTS, cutoff=0.3)
    with pytest.raises(InputError, match="needs probabilities"):
        best_cutoff(RidgeClassifier(), DATA, "left", INPUTS)


@pytest.mark.parametrize(
    ("estimator", "notice"),
    [
        (Ridge(50), ""),
        (make_pipeline(SimpleImputer(), Ridge(50)), "reach the pipeline's last step"),
        (GridSearchCV(Ridge(), {"alpha": [50]}, cv=2), ""),
        (KNeighborsRegressor(), "each row was repeated"),
    ],
)
def test_weights_count_as_repeated_rows(estimator, notice):
    data = DATA.assign(times=1 + DATA.index % 3)
    weighted = fit(estimator, data, "spend", COMPLETE, weight="times")
    repeated = fit(estimator, data.loc[data.index.repeat(data.times)], "spend", COMPLETE)
    pd.testing.assert_frame_equal(weighted.predict(DATA), repeated.predict(DATA))
    assert notice in said(weighted) if notice else not said(weighted)


def test_its_warnings_become_notices(recwarn):
    model = fit(LogisticRegression(max_iter=1), DATA, "left", INPUTS)
    assert "failed to converge" in said(model)
    assert not recwarn.list


def test_it_is_cross_validated_on_the_folds_of_our_own_methods():
    theirs, ours = (
        learning_curve(own, DATA, "spend", ["age", "visits"], cv=3).table
        for own in (LinearRegression(), "linear")
    )
    pd.testing.assert_frame_equal(theirs, ours)
    theirs, ours = (
        try_range(own, DATA, "left", COMPLETE, vary={"cutoff": [0.2, 0.5]}, cv=3).table
        for own in (LogisticRegression(C=np.inf, tol=1e-10), "logistic")
    )
    pd.testing.assert_frame_equal(theirs, ours)
    with pytest.raises(InputError, match="GridSearchCV"):
        try_range(Ridge(), DATA, "spend", vary={"alpha": [1, 2]})


@pytest.mark.parametrize(
    ("estimator", "settings", "message"),
    [
        (Ridge, {}, r"is a class.*Ridge\(\)"),
        (KMeans(), {}, "which KMeans is not"),
        (None, {}, "which NoneType is not"),
        (LogisticRegression(), {}, "spend holds numbers"),
        (Ridge(), {"alpha": 2}, "Set it on the estimator"),
        (Ridge(-1), {}, "could not be fitted: The 'alpha' parameter"),
        (Ridge(), {"coding": "none"}, "could not be fitted.*`coding`"),
        (KNeighborsRegressor(), {"weight": "sales"}, "takes no weights"),
    ],
)
def test_bad_input_is_named(estimator, settings, message):
    with pytest.raises(InputError, match=message):
        fit(estimator, DATA, "spend", INPUTS, **settings)


@pytest.mark.filterwarnings("ignore:One or more samples")
def test_a_row_that_it_cannot_score_is_not_passed_off_as_scored():
    with pytest.raises(InputError, match="gave no number for 1 row"):
        fit(RadiusNeighborsRegressor(), DATA, "spend", ["age"]).predict(
            DATA.head(1).assign(age=1e3)
        )
    with pytest.raises(InputError, match="could not score these rows"):
        fit(coded(Ridge()), DATA, "spend", INPUTS).predict(DATA.assign(region=None))


def test_no_key_or_stored_run_reaches_an_estimator():
    assert not any(issubclass(method_class(key), EstimatorMethod) for key in method_keys())
    run, _ = as_run(Ridge(), DATA, "spend", None)
    stored = run.model_dump(mode="json")
    assert "estimator" not in stored
    for fields in (stored, stored | {"estimator": Ridge()}, stored | {"method": ""}):
        with pytest.raises(InputError, match="There is no method"):
            Run.parse(fields).build()
    with pytest.raises(InputError):
        fit("ensemble", DATA, "spend", members=[Ridge(), "linear"])
