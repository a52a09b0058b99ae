"""Random forests beside R's ranger, LightGBM's forest mode and scikit-learn's.

All draw as many inputs at a split as ours does, and stop at leaves of the same size.
"""

from collections.abc import Iterator
from functools import partial
from typing import Any

import lightgbm
import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.metrics import roc_auc_score, root_mean_squared_error

from analytics import fit
from benchmarks.harness import SIZES, Result, as_classes, coded, mixed, run_r, timed

TREES = {"small": 100, "large": 20}  # fewer on the large table, for which the peers take minutes
LEAVES = {"small": 5, "large": 20}  # rows, as ours are by default
DISTINCT = 1 - np.exp(-1)  # of a bootstrap sample's rows. LightGBM draws without replacement
UNSEEN = mixed(5_000, seed=1)


def is_number(frame: pd.DataFrame) -> bool:
    return frame.y.dtype.kind == "f"


def target_of(frame: pd.DataFrame) -> pd.Series:
    return frame.y if is_number(frame) else frame.y == "yes"


def with_categories(frame: pd.DataFrame) -> pd.DataFrame:
    inputs = frame.drop(columns="y")
    return inputs.astype(dict.fromkeys(inputs.select_dtypes(exclude="number"), "category"))


def by_lightgbm(frame: pd.DataFrame, trees: int, leaf: int, share: float) -> lightgbm.Booster:
    settings = {
        "boosting": "rf",
        "objective": "l2",  # for two classes, this is Gini's rule
        "bagging_freq": 1,
        "bagging_fraction": DISTINCT,
        "feature_fraction_bynode": share,
        "min_data_in_leaf": round(DISTINCT * leaf),
        "num_leaves": len(frame) // leaf,
        "max_bin": 63,
        "num_threads": 1,
        "verbose": -1,
    }
    return lightgbm.train(
        settings, lightgbm.Dataset(with_categories(frame), target_of(frame)), trees
    )


def by_scikit_learn(frame: pd.DataFrame, trees: int, leaf: int, share: float) -> Any:
    kind = RandomForestRegressor if is_number(frame) else RandomForestClassifier
    forest = kind(
        trees, max_features=share, min_weight_fraction_leaf=leaf / len(frame), random_state=0
    )
    return forest.fit(coded(frame), target_of(frame))


def by_ranger(frame: pd.DataFrame, trees: int, leaf: int, inputs: int) -> tuple[float, np.ndarray]:
    """Its seconds for one fit, and its predictions of the unseen rows."""
    code = f"""
        library(ranger); start <- Sys.time()
        d[] <- lapply(d, function(v) if (is.character(v)) factor(v) else v)
        forest <- ranger(y ~ ., d[1:{len(frame)}, ], num.trees = {trees}, mtry = {inputs},
            min.bucket = {leaf}, min.node.size = {2 * leaf}, probability = is.factor(d$y),
            oob.error = FALSE, num.threads = 1, seed = 1, verbose = FALSE)
        seconds <- as.numeric(Sys.time() - start, units = "secs")
        found <- predict(forest, d[-(1:{len(frame)}), ], num.threads = 1)$predictions
        cat(seconds, if (is.factor(d$y)) found[, "yes"] else found)
    """
    unseen = UNSEEN if is_number(frame) else as_classes(UNSEEN)
    seconds, *predicted = map(float, run_r(code, pd.concat([frame, unseen])).split())
    return seconds, np.array(predicted)


def compared(size: str, frame: pd.DataFrame) -> Result:
    trees, leaf, number = TREES[size], LEAVES[size], is_number(frame)
    inputs = 7 if number else 4  # of 20, as ours are by default
    ours, model = timed(partial(fit, "random_forest", frame, "y", trees=trees))
    predicted = {"ours": model.predict(UNSEEN)["prediction" if number else "p_yes"]}
    peers = {}
    peers["ranger"], predicted["ranger"] = by_ranger(frame, trees, leaf, inputs)
    peers["LightGBM"], booster = timed(partial(by_lightgbm, frame, trees, leaf, inputs / 20))
    predicted["LightGBM"] = booster.predict(with_categories(UNSEEN))
    peers["scikit-learn"], forest = timed(partial(by_scikit_learn, frame, trees, leaf, inputs / 20))
    predicted["scikit-learn"] = (
        forest.predict(coded(UNSEEN)) if number else forest.predict_proba(coded(UNSEEN))[:, 1]
    )
    if number:
        measure, score = "RMSE", partial(root_mean_squared_error, UNSEEN.y)
    else:
        measure, score = "AUC", partial(roc_auc_score, target_of(as_classes(UNSEEN)))
    scores = ", ".join(f"{name} {score(own):.3f}" for name, own in predicted.items())
    work = f"Random forest of {'a number' if number else 'classes'}, {trees} trees, {size}"
    return Result(work, ours, peers, 2, f"{measure}: {scores}")


def run() -> Iterator[Result]:
    for size, rows in SIZES.items():
        yield compared(size, as_classes(mixed(rows)))
        yield compared(size, mixed(rows))
