"""The lasso with five-fold cross-validation, beside R's `cv.glmnet` and scikit-learn."""

import tracemalloc
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.linear_model import LassoCV, LogisticRegressionCV
from sklearn.metrics import log_loss, mean_squared_error
from sklearn.preprocessing import scale

from analytics import fit
from benchmarks.harness import SIZES, Result, as_classes, mixed, once, r_seconds, run_r, seconds

FAMILIES = {"linear": "gaussian", "logistic": "binomial"}
TARGETS = {"linear": 2, "logistic": 1}
UNSEEN = 50_000  # rows on which both sides are judged
TURNS = 3  # each side is timed in turn, so that a busy moment does not fall on one alone


def call(method: str) -> str:
    return (
        f'cv.glmnet(model.matrix(y ~ ., d)[, -1], d$y, family = "{FAMILIES[method]}", nfolds = 5)'
    )


def error(y: pd.Series, predicted: Any) -> float:
    return float((mean_squared_error if y.dtype.kind == "f" else log_loss)(y, predicted))


def by_glmnet(method: str, frame: pd.DataFrame, unseen: pd.DataFrame) -> tuple[int, float]:
    """The length of its path, and its error at the strength of least cross-validated error."""
    code = f"""
        suppressMessages(library(glmnet)); set.seed(0); rows <- 1:{len(frame)}
        x <- model.matrix(y ~ ., d)[-rows, -1]; d <- d[rows, ]; model <- {call(method)}
        cat(length(model$lambda), predict(model, x, s = "lambda.min", type = "response"))
    """
    length, *predicted = map(float, run_r(code, pd.concat([frame, unseen])).split())
    return int(length), error(unseen.y, predicted)


def by_scikit_learn(method: str, frame: pd.DataFrame, strengths: np.ndarray) -> None:
    """At the same strengths. liblinear is the quicker of its two solvers for a logistic lasso."""
    x = scale(pd.get_dummies(frame.drop(columns="y"), dtype=float))
    if method == "linear":
        LassoCV(alphas=strengths, cv=5).fit(x, frame.y)
        return
    settings = {"solver": "liblinear", "scoring": "neg_log_loss", "use_legacy_attributes": False}
    costs = 1 / (0.8 * len(frame) * strengths)
    LogisticRegressionCV(Cs=costs, l1_ratios=[1], cv=5, **settings).fit(x, frame.y)


def lasso(size: str, method: str, frame: pd.DataFrame, unseen: pd.DataFrame) -> Iterator[Result]:
    work = partial(fit, method, frame, "y", penalty="lasso")
    turns = [(seconds(work), r_seconds("glmnet", call(method), frame)) for _ in range(TURNS)]
    ours, theirs = np.min(turns, axis=0)
    model, (length, their_error) = work(), by_glmnet(method, frame, unseen)
    strengths = model.tables["Path"]["Strength"].to_numpy()
    remark = (
        f"{len(strengths)} strengths, glmnet {length}; unseen error "
        f"{error(unseen.y, model.predict(unseen).iloc[:, -1]):.5f}, glmnet {their_error:.5f}"
    )
    yield Result(f"Lasso, {method}, {size}", ours, {"cv.glmnet": theirs}, TARGETS[method], remark)
    if method == "linear" or size == "small":  # liblinear takes minutes on the large table
        peer = {"scikit-learn": seconds(partial(by_scikit_learn, method, frame, strengths))}
        yield Result(f"Lasso, {method}, {size}, beside scikit-learn", ours, peer)


def wide(method: str, penalty: str, frame: pd.DataFrame) -> Result:
    def work() -> Any:
        return fit(method, frame, "y", penalty=penalty).report

    taken = once(work)
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    remark = f"with its report; {peak / 1e6:.0f} MB at most"
    return Result(f"200 rows by 5,000 inputs, {method}, {penalty}", taken, {}, None, remark)


def run() -> Iterator[Result]:
    unseen = mixed(UNSEEN, seed=1)
    for size, rows in SIZES.items():
        yield from lasso(size, "linear", mixed(rows), unseen)
        yield from lasso(size, "logistic", as_classes(mixed(rows)), as_classes(unseen))
    frame = mixed(200, numbers=4_995)
    for penalty in ("lasso", "elastic_net", "ridge"):
        yield wide("linear", penalty, frame)
        yield wide("logistic", penalty, as_classes(frame))
