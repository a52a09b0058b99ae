"""Shapley values beside LightGBM's and the shap package's: their speed, and how far they agree."""

import time
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from analytics import fit
from analytics.compose.explanation.exact import MAX_ROUTED_ROWS
from analytics.compose.explanation.reasons import top_reasons
from analytics.dataset.dataset import as_dataset
from analytics.methods.forests.growth import LEAF
from analytics.methods.forests.routing import leaves_of
from analytics.methods.shapley.quadrature import add_values
from analytics.methods.shapley.trees import played_tree
from benchmarks.harness import SIZES, Result, as_classes, growth, mixed, seconds

ROWS = mixed(2_000, seed=1).drop(columns="y")
BOOSTING = {"trees": 200, "max_depth": 6, "stop_early": False, "row_share": 1, "input_share": 1}
LIGHTGBM = {"max_depth": 6, "num_leaves": 64, "min_data_in_leaf": 10, "verbose": -1}


def with_categories(frame: pd.DataFrame) -> pd.DataFrame:
    return frame.astype(dict.fromkeys(frame.filter(like="c"), "category"))


def our_values_of(booster: Any, rows: pd.DataFrame) -> np.ndarray:
    """Our kernel on LightGBM's own trees, for rows with no missing value."""
    x = rows.apply(lambda c: c.cat.codes if c.dtype == "category" else c).to_numpy(float)
    totals = np.zeros((x.shape[1] + 1, len(x)))
    for tree in booster.dump_model()["tree_info"]:
        nodes, first_child, branches = [tree["tree_structure"]], [], []
        for node in nodes:
            first_child.append(len(nodes))
            if "split_feature" in node:
                nodes += [node["left_child"], node["right_child"]]
                column, cut = x[:, node["split_feature"]], node["threshold"]
                if node["decision_type"] == "==":
                    branches.append(~np.isin(column, [*map(int, cut.split("||"))]))
                else:
                    branches.append(column > cut)
        fields = np.array([node.get("split_feature", -1) for node in nodes])
        sizes = np.array(
            [node.get("internal_count", node.get("leaf_count")) for node in nodes], float
        )
        played = played_tree(np.array(first_child), 2 * (fields >= 0), fields, sizes)
        values = np.array([node.get("leaf_value", 0.0) for node in nodes])
        add_values(played, values, np.array(branches, np.int64), totals)
    return totals[:-1].T


def boosting() -> Iterator[Result]:
    import lightgbm

    for size, n in SIZES.items():
        frame = mixed(n)
        model = fit("gradient_boosting", frame, target="y", **BOOSTING)
        table = lightgbm.Dataset(with_categories(frame.drop(columns="y")), frame.y)
        booster = lightgbm.train(LIGHTGBM | {"num_threads": 1}, table, 200)

        def peer(booster: Any = booster) -> np.ndarray:
            return booster.predict(with_categories(ROWS), pred_contrib=True, num_threads=1)

        gap = np.abs(our_values_of(booster, with_categories(ROWS)) - peer()[:, :-1]).max()
        leaves = sum((tree.field == LEAF).sum() for (tree,) in model.rounds)
        theirs = sum(tree["num_leaves"] for tree in booster.dump_model()["tree_info"])
        yield Result(
            f"Shapley values, 2,000 rows of 200 trees of depth 6, {size}",
            seconds(partial(model.explain, ROWS)),
            {"LightGBM": seconds(peer)},
            2,
            f"{leaves:,} leaves; {theirs:,}. On its trees, the largest difference is {gap:.0e}",
        )
    many = mixed(20_000, seed=2)
    yield growth(
        "Shapley values", *(seconds(partial(model.explain, rows)) for rows in (ROWS, many))
    )
    taken = seconds(partial(top_reasons, model, as_dataset(many)))
    yield Result("Three reasons for 20,000 rows, by those trees", taken, {})


def as_shap_trees(model: Any) -> dict[str, Any]:
    """Our forest of numeric inputs, as the shap package takes a model. It splits on the bins."""
    binned, trees = model.bins.of(model.training.x), []
    for tree in model.trees:
        is_leaf, size = tree.field == LEAF, len(tree.field)
        leaves = leaves_of(tree, binned)
        weight = np.bincount(leaves, minlength=size).astype(float)
        for node in np.flatnonzero(~is_leaf)[::-1]:
            weight[node] = weight[tree.child[node] : tree.child[node] + 2].sum()
        left = np.where(is_leaf, -1, tree.child)
        trees.append(
            {
                "children_left": left,
                "children_right": np.where(is_leaf, -1, left + 1),
                "children_default": left,
                "features": np.where(is_leaf, -2, tree.field),
                "thresholds": np.bitwise_count(tree.left_bins[:, 0] & (2**63 - 1)) - 0.5,
                "values": model.from_votes(tree.values)[:, None] / len(model.trees),
                "node_sample_weight": weight,
            }
        )
    return {"trees": trees}


def forests() -> Iterator[Result]:
    import shap

    rows = mixed(200, seed=1, numbers=20).filter(like="x")
    for n in (SIZES["small"], MAX_ROUTED_ROWS):  # shap needs a routed row in every leaf
        model = fit("random_forest", mixed(n, numbers=20), target="y", inputs=list(rows))
        explainer = shap.TreeExplainer(as_shap_trees(model))
        binned = model.bins.of(model.encode(as_dataset(rows))).T.astype(float)
        start = time.perf_counter()
        found = explainer.shap_values(binned)  # too slow to time more than once
        theirs = time.perf_counter() - start
        gap = np.abs(model.explain(rows)[model.training.names].to_numpy() - found).max()
        yield Result(
            f"Shapley values, 200 rows of a forest of 100 full trees, from {n:,} rows",
            seconds(partial(model.explain, rows)),
            {"shap": theirs},
            2,
            f"The same trees; the largest difference is {gap:.0e}",
        )


def sampled() -> Iterator[Result]:
    """The truth is shap's exact values, against all the training rows."""
    import shap

    frame = as_classes(mixed(1_000, numbers=8, categories=2))
    model, rows = fit("mlp", frame, target="y"), frame.head(30)
    x, training = model.encode(as_dataset(rows)), model.training.x

    def predict(x: np.ndarray) -> np.ndarray:
        return model.estimate(x)[:, model.training.positive]

    exact = shap.ExactExplainer(predict, shap.maskers.Independent(training, len(training)))
    truth = exact(x, silent=True).values
    peer = shap.PermutationExplainer(predict, shap.maskers.Independent(training, 256), seed=0)
    theirs = partial(peer, x, max_evals=2 * x.shape[1] + 1, silent=True)
    errors = [
        np.sqrt(np.mean((found - truth) ** 2))
        for found in (model.explain(rows)[model.training.names].to_numpy(), theirs().values)
    ]
    remark = "RMS error {:.4f}; {:.4f}, in values of RMS size {:.3f}"
    yield Result(
        "Sampled Shapley values, 30 rows of a network of 10 inputs",
        seconds(partial(model.explain, rows)),
        {"shap": seconds(theirs)},
        remark=remark.format(*errors, np.sqrt(np.mean(truth**2))),
    )
    frame = as_classes(mixed(SIZES["small"]))
    for method in ("mlp", "bayes_net", "svm", "knn", "ensemble"):
        model = fit(method, frame, target="y")
        taken = seconds(partial(model.explain, ROWS.head(20))) / 20
        yield Result(f"Sampled Shapley values of one row, {method}, small", taken, {})


def run() -> Iterator[Result]:
    yield from boosting()
    yield from forests()
    yield from sampled()
