"""A pickled model predicts as it did, and holds no training rows that it does not need."""

import copy
import io
import pickle
from multiprocessing.reduction import ForkingPickler

import joblib
import numpy as np
import pandas as pd
import pytest
from joblib.externals.loky.backend.reduction import dumps as sent_by_joblib

from analytics import InputError, Partition, fit
from analytics.base.method import ForecastMethod
from analytics.compose.example import INPUTS, example_arguments, example_frame
from analytics.compose.fitting import as_run
from analytics.compose.registry import method_class, method_keys
from analytics.jobs.tasks import fit_and_assess

pytestmark = pytest.mark.filterwarnings("ignore::analytics.ScoringWarning")

FORECASTS = {key for key in method_keys() if issubclass(method_class(key), ForecastMethod)}
# They predict from the rows themselves: neighbours, support vectors, a cluster's members, the past.
NEED_ROWS = {"knn", "svm", "hierarchical", "divisive", *FORECASTS}
# So that a model of more rows has no more parameters.
SMALL = {
    "auto": {"methods": ["naive_bayes"], "folds": 2},
    "ensemble": {"members": ["logistic", "naive_bayes"]},
    "gradient_boosting": {
        "trees": 5,
        "max_depth": 2,
        "stop_early": False,
        "bins": 63,
    },  # FEW fills these
    "random_forest": {"trees": 5, "max_depth": 2},
    "kmeans": {"clusters": 3},
    "mlp": {"units": 3, "max_cycles": 5},
    "rbf_network": {"units": 3},
    "decision_list": {"max_segments": 2},
    "association": {"max_items": 2},
    "chaid": {"max_depth": 1, "bins": 3},
} | {key: {"max_depth": 2} for key in ("cart", "quest", "c50")}
LEFT, SPEND = ({"target": name, "inputs": INPUTS} for name in ("left", "spend"))


def steps(*recipe):
    return {"target": "left", "recipe": list(recipe), "inputs": None}


CASES = [
    *((key, next(example_arguments(method_class(key)))) for key in method_keys()),
    *((key, SPEND) for key in ("cart", "knn", "mlp", "random_forest", "gradient_boosting")),
    ("logistic", LEFT | {"penalty": "lasso", "strength": 0.01}),
    ("logistic", LEFT | {"inputs": ["age"], "selection": "stepwise", "split": "member"}),
    ("linear", SPEND | {"penalty": "ridge"}),
    ("linear", SPEND | {"auto_prepare": True}),
    ("linear", SPEND | {"committee": "bagging", "members": 2}),
    ("cart", LEFT | {"committee": "boosting", "members": 2}),
    ("c50", LEFT | {"output": "rules"}),
    ("ensemble", LEFT | {"approach": "stacking"}),
    ("cox", {"target": "left", "inputs": ["age"], "time": "months", "strata": "member"}),
    ("cart", steps({"step": "impute"}, {"step": "outliers"}, {"step": "balance"})),
    ("cart", steps({"step": "words", "fields": ["note"]}, {"step": "bin", "fields": ["age"]})),
    ("cart", steps({"step": "kmeans", "clusters": 2}, {"step": "anomaly"})),
    ("cart", steps({"step": "factor_scores", "fields": ["age", "spend", "visits"]})),
]


def table(rows):
    frame = example_frame(rows)
    return frame.assign(
        months=frame.months.clip(upper=12),  # Cox's baseline has a step for each time
        name=[f"Person {row}" for row in range(rows)],
        note=[f"Person {row} said that the {plan} plan was dear" for row, plan in enumerate(frame.plan)],
    )  # fmt: skip


def fitted(key, arguments, frame):
    arguments = arguments | SMALL.get(key, {})
    return fit(key, frame, partition=Partition(group="name"), **arguments)


def answers(model, key):
    return model.forecast(3) if key in FORECASTS else model.predict(NEW)


FEW, MANY = table(150), table(1500)
NEW = example_frame(30, seed=5).assign(note="The top plan was dear", region=["NORTH", "x"] * 15)


@pytest.mark.parametrize(("key", "arguments"), CASES, ids=[key for key, _ in CASES])
def test_a_saved_model_predicts_alike_and_holds_no_rows(key, arguments):
    model = fitted(key, arguments, FEW)
    fresh = pickle.dumps(model)
    # Whatever the model has worked out and cached must stay behind too.
    assert model.summary().startswith(model.results.name(model))
    assert list(model.metrics.index) == [score.name for score in model.full_report.scores]
    assert "<iframe" in model._repr_html_()
    assert len(repr(model)) < 120
    expected, content = answers(model, key), pickle.dumps(model)

    for own in (fresh, content, pickle.dumps(pickle.loads(content))):
        saved = pickle.loads(own)
        pd.testing.assert_frame_equal(answers(saved, key), expected, check_exact=True)
    assert "saved" in repr(saved)
    for ask in (lambda: saved.tables, lambda: saved.metrics, saved.summary):
        with pytest.raises(InputError, match="saved without its training rows"):
            ask()
    with pytest.raises(InputError, match=r"saved without its training rows|can be explained"):
        saved.explain(NEW)

    assert pickle.loads(ForkingPickler.dumps(model)).metrics.equals(model.metrics)

    assert b"Person" not in content
    if key not in NEED_ROWS:
        # A field's range, a threshold or a bin's edge may be some row's value. A row has them all.
        found = FEW[["age", "income"]].map(
            lambda value: any(np.array(value, kind).tobytes() in content for kind in ("<f8", ">f8"))
        )
        assert found.dropna().age.sum() < 30
        assert found[FEW.income.notna()].all(axis=1).sum() <= 3
        larger = fitted(key, arguments, MANY)
        larger.summary()
        # Even one byte for each further training row would be 945.
        assert len(pickle.dumps(larger)) - len(content) < 900 + 0.1 * len(content)


def test_the_search_for_rows_finds_them_in_a_whole_model():
    model = fitted("linear", SPEND, FEW)
    model.saves_rows = True
    content = pickle.dumps(model)
    assert all(np.float64(age).tobytes() in content for age in FEW.age)
    assert b"Person" in content


def through_joblib(model):
    joblib.dump(model, file := io.BytesIO())
    return file.getvalue()


def test_joblib_saves_for_scoring_too():
    model = fitted("linear", SPEND, MANY)
    assert len(content := through_joblib(model)) < 15_000
    assert joblib.load(io.BytesIO(content)).predict(NEW).equals(model.predict(NEW))


def with_its_rows(model):
    model.saves_rows = True
    return pickle.loads(pickle.dumps(model))


@pytest.mark.parametrize(
    "copied",
    [
        copy.copy,
        copy.deepcopy,
        with_its_rows,
        lambda model: pickle.loads(ForkingPickler.dumps(model)),
        lambda model: pickle.loads(sent_by_joblib(model)),
    ],
)
def test_a_copy_or_a_parallel_fits_model_is_whole(copied):
    model = fitted("logistic", LEFT, FEW)
    other = copied(model)
    assert other is not model
    assert other.summary() == model.summary()
    assert other.explain(NEW).equals(model.explain(NEW))


def test_the_apps_cache_keeps_a_whole_model_and_not_the_table():
    run, rows = as_run("logistic", FEW, "left", INPUTS)
    model = pickle.loads(fit_and_assess(rows, run).model)
    assert model.results is None
    assert model.explain(NEW).equals(fit("logistic", FEW, **LEFT).explain(NEW))
