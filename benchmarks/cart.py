"""CART beside LightGBM's single tree, scikit-learn and R's rpart."""

from collections.abc import Callable, Iterator
from functools import partial

import lightgbm
import pandas as pd
from sklearn.tree import DecisionTreeClassifier

from analytics import fit
from analytics.base.model import Model
from benchmarks.harness import SIZES, Result, as_classes, mixed, r_seconds, seconds
from benchmarks.peers.r_trees import r_accuracy

UNPRUNED = {"prune": False, "surrogates": 0, "minimum_as": "rows", "min_gain": 0}
RPART = "rpart(y ~ ., d, cp = -1, xval = 0, maxsurrogate = 0, maxcompete = 0, maxdepth = {})"
ONE_TREE = {
    "objective": "binary",
    "max_depth": 5,
    "num_leaves": 32,
    "num_threads": 1,
    "verbose": -1,
}


def one_lightgbm_tree(frame: pd.DataFrame) -> object:
    inputs = frame.drop(columns="y")
    inputs = inputs.astype(dict.fromkeys(inputs.select_dtypes("str"), "category"))
    return lightgbm.train(ONE_TREE, lightgbm.Dataset(inputs, frame.y == "yes"), 1)


def scikit_learn_tree(frame: pd.DataFrame, depth: int | None) -> DecisionTreeClassifier:
    tree = DecisionTreeClassifier(max_depth=depth, min_samples_split=20, min_samples_leaf=7)
    return tree.fit(pd.get_dummies(frame.drop(columns="y")), frame.y == "yes")


def accuracies(ours: Callable[..., Model], frame: pd.DataFrame, depth: int | None) -> str:
    """scikit-learn splits off one category at a time, which overfits less, so ours does that too."""
    unseen = as_classes(mixed(50_000, seed=1))
    coded, unseen_coded = (pd.get_dummies(rows.drop(columns="y")) for rows in (frame, unseen))
    grouping = ours(frame, "y", max_depth=depth).predict(unseen).prediction
    singly = ours(coded.assign(y=frame.y), "y", max_depth=depth).predict(unseen_coded).prediction
    theirs = scikit_learn_tree(frame, depth).score(unseen_coded, unseen.y == "yes")
    rpart = r_accuracy("rpart", RPART.format(depth or 30), frame, unseen)
    return (
        f"holdout accuracy {(grouping == unseen.y).mean():.3f}, rpart {rpart:.3f}; "
        f"on dummies {(singly == unseen.y).mean():.3f}, scikit-learn {theirs:.3f}"
    )


def run() -> Iterator[Result]:
    for size, rows in SIZES.items():
        frame = as_classes(mixed(rows))
        ours = partial(fit, "cart", min_parent=20, min_child=7, **UNPRUNED)
        peers = {
            "LightGBM": seconds(partial(one_lightgbm_tree, frame)),
            "scikit-learn": seconds(partial(scikit_learn_tree, frame, 5)),
        }
        yield Result(
            f"CART, depth 5, {size}",
            seconds(partial(ours, frame, "y", max_depth=5)),
            peers,
            2,
            accuracies(ours, frame, 5),
        )
        peers = {
            "rpart": r_seconds("rpart", RPART.format(30), frame),
            "scikit-learn": seconds(partial(scikit_learn_tree, frame, None)),
        }
        yield Result(
            f"CART, full depth, {size}",
            seconds(partial(ours, frame, "y", max_depth=None)),
            peers,
            2.5,
            accuracies(ours, frame, None),
        )
