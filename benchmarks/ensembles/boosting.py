"""Gradient boosting beside LightGBM, XGBoost and scikit-learn: the same trees, with no sampling."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import lightgbm
import numpy as np
import pandas as pd
import xgboost
from sklearn import ensemble
from sklearn.metrics import log_loss, root_mean_squared_error

from analytics import fit
from benchmarks.harness import SIZES, Result, as_classes, mixed, seconds

TREES, DEPTH, RATE, MIN_LEAF = 200, 6, 0.05, 20
UNSEEN_ROWS = 50_000


def peers(is_number: bool) -> dict[str, Callable[[], Any]]:
    kind = "Regressor" if is_number else "Classifier"
    alike = {"learning_rate": RATE, "max_depth": DEPTH}
    return {
        "LightGBM": partial(
            getattr(lightgbm, f"LGBM{kind}"), **alike, n_estimators=TREES, num_leaves=2**DEPTH,
            min_child_samples=MIN_LEAF, reg_lambda=1, n_jobs=1, verbose=-1,
        ),
        "XGBoost": partial(
            getattr(xgboost, f"XGB{kind}"), **alike, n_estimators=TREES, enable_categorical=True,
            min_child_weight=MIN_LEAF / (1 if is_number else 5), n_jobs=1,
        ),
        "scikit-learn": partial(
            getattr(ensemble, f"HistGradientBoosting{kind}"), **alike, max_iter=TREES,
            max_leaf_nodes=None, min_samples_leaf=MIN_LEAF, l2_regularization=1, early_stopping=False,
        ),
    }  # fmt: skip


def inputs_of(frame: pd.DataFrame) -> pd.DataFrame:
    inputs = frame.drop(columns="y")
    return inputs.astype(dict.fromkeys(inputs.select_dtypes("str"), "category"))


def compare(work: str, frame: pd.DataFrame) -> Result:
    is_number = frame.y.dtype.kind == "f"
    frame = frame if is_number else frame.assign(y=(frame.y == "yes").astype(int))
    train, test = frame[:-UNSEEN_ROWS], frame[-UNSEEN_ROWS:]
    error = partial(root_mean_squared_error if is_number else log_loss, test.y)
    ours = partial(
        fit, "gradient_boosting", train, "y", trees=TREES, max_depth=DEPTH, rate=RATE,
        min_leaf=MIN_LEAF, stop_early=False, row_share=1, input_share=1,
    )  # fmt: skip
    errors = {"Chalkfit": error(ours().predict(test)["prediction" if is_number else "p_1"])}
    times = {}
    for name, make in peers(is_number).items():
        model = make()
        times[name] = seconds(lambda model=model: model.fit(inputs_of(train), train.y))
        predict = model.predict if is_number else model.predict_proba
        errors[name] = error(np.asarray(predict(inputs_of(test))))
    remark = ", ".join(f"{name} {value:.4f}" for name, value in errors.items())
    measure = "RMSE" if is_number else "Log loss"
    return Result(f"Gradient boosting, {work}", seconds(ours), times, 2, f"{measure}: {remark}")


def run() -> Iterator[Result]:
    for size, rows in SIZES.items():
        frame = mixed(rows + UNSEEN_ROWS)
        yield compare(f"{size}, a number", frame)
        yield compare(f"{size}, two classes", as_classes(frame))
    wide = mixed(2_000 + UNSEEN_ROWS, seed=1, numbers=180, categories=20)
    yield compare("2,000 rows of 200 fields", as_classes(wide))
    frame = mixed(20_000 + UNSEEN_ROWS, seed=1)
    gaps = np.random.default_rng(1).random(frame.shape) < 0.2
    yield compare("20,000 rows, 20 % missing", frame.mask(gaps).assign(y=frame.y).round(1))
