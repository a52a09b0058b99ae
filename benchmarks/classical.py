"""Regression, discriminant analysis and PCA beside statsmodels, scikit-learn and R's `step`."""

from collections.abc import Callable, Iterator
from functools import partial
from time import perf_counter
from typing import Any

import numpy as np
import pandas as pd
import statsmodels.api as sm
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.preprocessing import StandardScaler

from analytics import fit
from benchmarks.harness import SIZES, Result, as_classes, mixed, r_seconds, seconds

WITHIN = 1 / 1.25  # a single fit may take a quarter longer than the library's


def dummies(frame: pd.DataFrame) -> pd.DataFrame:
    return pd.get_dummies(frame.drop(columns="y"), drop_first=True, dtype=float)


def outcome(frame: pd.DataFrame) -> np.ndarray:
    return np.asarray(frame.y if frame.y.dtype.kind == "f" else frame.y == "yes", float)


def by_statsmodels(x: np.ndarray, y: np.ndarray, is_logistic: bool) -> Any:
    x = np.column_stack([np.ones(len(x)), x])
    return sm.Logit(y, x).fit(disp=0) if is_logistic else sm.OLS(y, x, hasconst=True).fit()


def stepwise_loop(frame: pd.DataFrame, is_logistic: bool) -> float:
    """Stepwise as it is usually written: refit for each field in or out. Gives the AIC."""
    coded, y = dummies(frame), outcome(frame)
    x, owners = coded.to_numpy(), np.array([name.split("_")[0] for name in coded])

    def aic(names: set[str]) -> float:
        return float(by_statsmodels(x[:, np.isin(owners, list(names))], y, is_logistic).aic)

    chosen: set[str] = set()
    best = aic(chosen)
    while True:
        value, name = min((aic(chosen ^ {name}), name) for name in set(owners))
        if value >= best:
            return best
        chosen, best = chosen ^ {name}, value


def stepwise(size: str, frame: pd.DataFrame, method: str, target: float) -> Result:
    is_logistic = method == "logistic"
    ours = partial(fit, method, frame, "y", selection="stepwise", criterion="aic")
    start, theirs = perf_counter(), stepwise_loop(frame, is_logistic)
    peers = {"statsmodels loop": perf_counter() - start}  # once is enough for the large table
    if size == "small":
        peers["statsmodels loop"] = seconds(partial(stepwise_loop, frame, is_logistic), budget=1)
        start_from = "glm(y ~ 1, binomial, d)" if is_logistic else "lm(y ~ 1, d)"
        call = f'step({start_from}, reformulate(setdiff(names(d), "y")), trace = 0)'
        peers["R step"] = r_seconds("stats", call, frame)
    aic = ours().tables["Selection steps"]["AIC"].iloc[-1]
    aic += 0 if is_logistic else len(frame) * (1 + np.log(2 * np.pi))  # a constant that SPSS omits
    remark = f"AIC {aic:.2f}, loop {theirs:.2f}"
    return Result(f"Stepwise {method}, {size}", seconds(ours, 1), peers, target, remark)


def single(size: str, frame: pd.DataFrame, method: str, make: Callable[[], Any]) -> Result:
    def scikit_learn() -> Any:
        return make().fit(dummies(frame), outcome(frame))

    def statsmodels() -> Any:
        return by_statsmodels(dummies(frame).to_numpy(), outcome(frame), method == "logistic")

    ours = partial(
        fit, method, frame, "y", **({"priors": "sizes"} if method == "discriminant" else {})
    )
    peers = {"scikit-learn": seconds(scikit_learn, 0.5)}
    if method != "discriminant":
        peers["statsmodels"] = seconds(statsmodels, 0.5)
    peer, x = scikit_learn(), dummies(frame)
    theirs = peer.predict(x) if method == "linear" else peer.predict_proba(x)[:, 1]
    remark = f"predictions within {np.abs(ours().predict(frame).iloc[:, -1] - theirs).max():.0e}"
    return Result(f"One {method} fit, {size}", seconds(ours, 0.5), peers, WITHIN, remark)


def components(size: str, frame: pd.DataFrame) -> Result:
    def scikit_learn() -> PCA:
        return PCA().fit(StandardScaler().fit_transform(dummies(frame)))

    ours = partial(fit, "pca", frame, inputs=frame.columns.drop("y"))
    numbers = frame.select_dtypes("number").drop(columns="y")
    theirs = PCA().fit(numbers / numbers.std()).explained_variance_
    remark = f"eigenvalues within {np.abs(fit('pca', numbers).eigenvalues - theirs).max():.0e}"
    peers = {"scikit-learn": seconds(scikit_learn, 0.5)}
    return Result(f"One PCA fit, {size}", seconds(ours, 0.5), peers, WITHIN, remark)


def run() -> Iterator[Result]:
    for size, rows in SIZES.items():
        numeric = mixed(rows)
        classes = as_classes(numeric)
        yield stepwise(size, numeric, "linear", 20)
        yield stepwise(size, classes, "logistic", 15)
        yield single(size, numeric, "linear", LinearRegression)
        yield single(size, classes, "logistic", partial(LogisticRegression, C=np.inf))
        yield single(size, classes, "discriminant", LinearDiscriminantAnalysis)
        yield components(size, numeric)
