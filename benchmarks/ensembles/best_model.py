"""Automatic comparison beside CatBoost at its defaults: error on test rows, and time on one thread."""

import time
import warnings
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import catboost
import numpy as np
import pandas as pd
from sklearn.metrics import log_loss, root_mean_squared_error

from analytics import ScoringWarning, fit
from benchmarks.ensembles.public_sets import DEVELOPMENT, UNSEEN, PublicSet
from benchmarks.harness import Result

TARGETS = {"RMSE": 1.0, "log loss": 0.98}


class Attempt(NamedTuple):
    seconds: float
    error: float
    remark: str = ""


def error_of(table: PublicSet, test: pd.DataFrame, predicted: np.ndarray) -> float:
    return (root_mean_squared_error if table.is_number else log_loss)(test.y, predicted)


def chalkfit(table: PublicSet, seed: int = 0) -> Attempt:
    train, test = table.split(seed)
    start, reports = time.process_time(), []
    model = fit("auto", train, "y", progress=lambda _: reports.append(time.process_time()))
    seconds = time.process_time() - start
    with warnings.catch_warnings(category=ScoringWarning, action="ignore"):
        predicted = model.predict(test)["prediction" if table.is_number else "p_1"]
    remark = f"{model.name}; the first row after {reports[0] - start:.2f} s"
    return Attempt(seconds, error_of(table, test, predicted), remark)


def peer(table: PublicSet, seed: int = 0) -> Attempt:
    train, test = table.split(seed)
    texts = list(train.select_dtypes(exclude=["number", "bool"]))

    def inputs_of(frame: pd.DataFrame) -> pd.DataFrame:
        return frame.drop(columns="y").fillna(dict.fromkeys(texts, ""))

    kind = catboost.CatBoostRegressor if table.is_number else catboost.CatBoostClassifier
    model, start = kind(thread_count=1, verbose=0, allow_writing_files=False), time.process_time()
    model.fit(inputs_of(train), train.y, cat_features=texts)
    seconds, rows = time.process_time() - start, inputs_of(test)
    predicted = model.predict(rows) if table.is_number else model.predict_proba(rows)[:, 1]
    return Attempt(seconds, error_of(table, test, predicted))


def compare(title: str, tables: Sequence[PublicSet]) -> Iterator[Result]:
    ratios: dict[str, list[float]] = {measure: [] for measure in TARGETS}
    totals = np.zeros(2)
    for table in tables:
        ours, theirs = chalkfit(table), peer(table)
        measure, ratio = "RMSE" if table.is_number else "log loss", ours.error / theirs.error
        ratios[measure].append(ratio)
        totals += ours.seconds, theirs.seconds
        remark = f"{measure} {ratio:.3f} of CatBoost's. {ours.remark}"
        yield Result(
            f"Best model, {table.name}", ours.seconds, {"CatBoost": theirs.seconds}, None, remark
        )
    remark = "; ".join(
        f"{measure} {np.exp(np.log(own).mean()):.3f} of CatBoost's (target {TARGETS[measure]})"
        for measure, own in ratios.items()
    )
    yield Result(f"Best model, all {title}", totals[0], {"CatBoost": totals[1]}, 1, remark)


def run() -> Iterator[Result]:
    for table in (DEVELOPMENT[0], DEVELOPMENT[7]):  # so that every kernel is loaded
        chalkfit(table)
    yield from compare("development sets", DEVELOPMENT)
    yield from compare("unseen sets", UNSEEN)
