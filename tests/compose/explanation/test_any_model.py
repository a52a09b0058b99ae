"""What `explain` promises for every model: original fields, and values that add up."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.special import logit

from analytics import InputError, Partition, fit
from analytics.compose.example import INPUTS, example_arguments, example_frame
from analytics.compose.registry import method_class, method_keys
from analytics.dataset.dataset import as_dataset
from analytics.teaching.textbook.judge.shapley import by_background, shapley_values

pytestmark = pytest.mark.filterwarnings("ignore::analytics.ScoringWarning")
FRAME = example_frame()
ROWS = FRAME.iloc[[5, 3, 3, 9]].assign(region=["north", "abroad", None, "east"])
PREDICTORS = [key for key in method_keys() if method_class(key).purpose == "predict"]


def reloaded(model):
    model.saves_rows = True
    return pickle.loads(pickle.dumps(model))


def assert_adds_up(model, rows=ROWS, **settings):
    found, predicted = model.explain(rows, **settings), model.predict(rows)
    scale = found.attrs["scale"]
    expected = predicted["prediction" if scale == "prediction" else f"p_{found.attrs['class']}"]
    if scale == "log odds":
        expected = logit(expected)
    elif scale == "class score":
        expected = np.log(expected) - np.log(predicted.filter(like="p_")).mean(axis=1)
    # Networks, the SVM and nearest neighbours work in single precision.
    single = found.attrs["method"] == "sampled"
    assert_allclose(found.sum(axis=1), expected, rtol=1e-6 * single, atol=1e-6 if single else 1e-9)
    assert found.index.equals(rows.index)
    assert found[found.attrs["base"]].nunique() == 1
    return found


@pytest.mark.parametrize("key", PREDICTORS)
def test_every_method_adds_up_whatever_is_explained_with_a_row(key):
    every = list(example_arguments(method_class(key)))
    for arguments in every[:1] if key == "auto" else every:
        model = fit(key, FRAME, **arguments)
        found = assert_adds_up(model)
        assert list(found) == [*sorted(model.fields_used), "base"]
        alone = reloaded(model).explain(ROWS.tail(1))
        assert_allclose(alone, found.tail(1), rtol=0, atol=1e-12)
        assert model.explain(ROWS.head(0)).shape == (0, found.shape[1])


@pytest.mark.parametrize(
    ("method", "target", "options", "working"),
    [
        ("glm", "visits", {"family": "poisson"}, "sampled"),
        ("discriminant", "plan", {"covariance": "separate"}, "sampled"),
        ("mlp", "left", {"committee": "bagging", "members": 2}, "sampled"),
        ("c50", "left", {"committee": "boosting", "members": 3}, "sampled"),
        ("cart", "spend", {"committee": "bagging", "members": 3}, "exact"),
        ("cart", "plan", {"split": "member"}, "sampled"),
        ("logistic", "left", {"cutoff": 0.2}, "exact"),
        ("linear", "spend", {"selection": "stepwise", "p_enter": 1e-300}, "exact"),
        ("cart", "left", {"min_parent": 1000}, "exact"),
    ],
)
def test_options_that_change_how_a_model_is_explained(method, target, options, working):
    model = fit(method, FRAME, target, [name for name in INPUTS if name != target], **options)
    assert assert_adds_up(model).attrs["method"] == working


def test_sampled_values_are_near_the_true_ones():
    inputs = [*INPUTS, "months", "sales"]
    model = fit("mlp", FRAME, "left", inputs)
    found = model.explain(FRAME.head(3)).drop(columns="base").to_numpy()
    predict = lambda x: model.estimate(x)[:, 1]  # noqa: E731
    rows = model.encode(as_dataset(FRAME.head(3)))
    true = [shapley_values(by_background(predict, row, model.training.x), 7) for row in rows]
    assert np.abs(true).max() > 0.1
    assert_allclose(found, true, atol=0.02)
    reordered = fit("mlp", FRAME.iloc[:, ::-1], "left", inputs[::-1])
    assert reordered.explain(FRAME.head(3)).equals(model.explain(FRAME.head(3)))


def test_a_class_and_a_scale_can_be_chosen():
    model = fit("logistic", FRAME, "left", INPUTS)
    assert_allclose(model.explain(ROWS, "no"), -model.explain(ROWS))
    assert assert_adds_up(model, scale="prediction").attrs["scale"] == "probability"
    forest = fit("random_forest", FRAME, "plan", INPUTS, trees=5)
    each = [assert_adds_up(forest, of_class=name) for name in ("basic", "plus", "top")]
    assert_allclose(sum(each), [[0] * 5 + [1]] * len(ROWS), atol=1e-12)


def test_wrong_requests_are_refused_by_name():
    model = fit("cart", FRAME, "left", INPUTS)
    for settings, words in [
        ({"of_class": "maybe"}, "no category “maybe”"),
        ({"scale": "odds"}, "no scale “odds”"),
        ({"scale": "link"}, "no link scale"),
    ]:
        with pytest.raises(InputError, match=words):
            model.explain(ROWS, **settings)
    for lacking in (model, fit("cart", FRAME, "left", INPUTS, split="member")):
        with pytest.raises(InputError, match="age"):
            lacking.explain(ROWS.drop(columns="age"))
    with pytest.raises(InputError, match="Only a classifier's or a regressor's"):
        fit("kmeans", FRAME, inputs=INPUTS).explain(ROWS)


def test_a_file_is_read_as_predict_reads_it(tmp_path):
    frame = FRAME.rename(columns={"age": "base", "visits": "base_"})
    model = fit("linear", frame, "spend", ["base", "base_", "region"])
    frame.head().rename(columns={"region": "REGION"}).to_csv(
        path := tmp_path / "new.csv", index=False
    )
    found = model.explain(path)
    assert list(found) == ["base", "base_", "region", found.attrs["base"]]
    assert_allclose(found, assert_adds_up(model, frame.head()))


def test_what_is_made_from_one_field_is_credited_to_it():
    notes = np.where(FRAME.left == "yes", "too dear and slow", "quick and kind")
    frame = FRAME[[*INPUTS, "spend"]].assign(note=notes)
    recipe = [
        {"step": "impute", "indicators": True},
        {"step": "bin", "fields": ["age"], "keep": True},
        {"step": "transform", "fields": ["income"], "function": "log"},
        {"step": "dummies", "fields": ["region"]},
        {"step": "words", "fields": ["note"]},
        {"step": "rename", "names": {"visits": "calls"}},
    ]
    forest = fit("random_forest", frame, "spend", recipe=recipe, trees=5)
    found = assert_adds_up(forest, frame.head())
    assert list(found) == [*sorted([*INPUTS, "note"]), "base"]
    assert found.attrs["method"] == "exact"

    model = fit("linear", frame, "spend", recipe=recipe)
    for name in ("age", "region", "note"):  # a sum of terms moves by the whole of a field's effect
        mixed = frame.assign(**{name: frame[name][0]})
        effect = model.predict(mixed).prediction.mean() - model.predict(frame).prediction.mean()
        assert model.explain(frame.head(1))[name].item() == pytest.approx(effect)


@pytest.mark.parametrize("formulas", [["age * visits"], ["age * visits", "both * 2"]])
def test_a_field_made_from_several_is_shared_among_them(formulas):
    recipe = [{"step": "derive", "name": "both", "formula": formula} for formula in formulas]
    model = reloaded(fit("linear", FRAME, "spend", ["both"], recipe=recipe))
    found = assert_adds_up(model)
    assert list(found) == ["age", "visits", "base"]
    raw = FRAME[["age", "visits"]].to_numpy(float)
    predict = lambda x: model.predict(pd.DataFrame(x, columns=["age", "visits"])).prediction  # noqa: E731
    assert_allclose(found.iloc[0, :2], shapley_values(by_background(predict, raw[5], raw), 2))


def test_components_are_explained_by_the_fields_behind_them():
    recipe = [{"step": "factor_scores", "fields": ["age", "months", "visits"]}]
    frame = FRAME[["age", "months", "visits", "region", "left"]]
    found = assert_adds_up(fit("logistic", frame, "left", recipe=recipe))
    assert list(found) == ["age", "months", "region", "visits", "base"]


@pytest.mark.parametrize("method", ["linear", "ensemble"])
def test_a_lag_is_a_field_of_its_own(method):
    frame = FRAME[["sales", "age"]].assign(month=range(len(FRAME)))
    recipe = [{"step": "lag", "fields": ["sales"], "order": "month"}]
    partition = Partition(date="month")
    model = fit(method, frame, "sales", ["age", "sales_lag1"], recipe=recipe, partition=partition)
    found = assert_adds_up(reloaded(model), frame.iloc[100:104])
    assert list(found) == ["age", "sales_lag1", "base"]
    assert found.base.iloc[0] == pytest.approx(frame.sales[model.training.ids].mean(), rel=0.02)


@pytest.mark.parametrize(
    ("method", "target", "working"),
    [
        ("logistic", "rare", "exact"),
        ("gradient_boosting", "plan", "exact"),
        ("cart", "rare", "exact"),
        ("random_forest", "rare", "rescaled"),
        ("c50", "plan", "rescaled"),
        ("naive_bayes", "rare", "sampled"),
    ],
)
def test_after_balancing_they_add_up_to_the_corrected_probability(method, target, working):
    frame = FRAME.assign(rare=np.where(FRAME.spend > FRAME.spend.quantile(0.85), "yes", "no"))
    model = fit(method, frame, target, INPUTS, recipe=[{"step": "balance"}])
    found = assert_adds_up(model)
    assert found.attrs["method"] == working
    if target == "rare" and found.attrs["scale"] == "probability":
        assert found.base.iloc[0] == pytest.approx(0.15, abs=0.03)
