"""The C5.0-style tree beside R's C50, and CHAID beside the CHAID package."""

from collections.abc import Iterator
from functools import partial

import CHAID
import numpy as np
import pandas as pd

from analytics import fit
from analytics.base.model import Model
from benchmarks.harness import SIZES, Result, as_classes, mixed, r_seconds, seconds
from benchmarks.peers.r_trees import r_accuracy

CHAID_DEPTH = 5


def package_chaid(frame: pd.DataFrame) -> CHAID.Tree:
    """It bins nothing itself, so the binning that it needs is counted here."""
    numbers = frame.select_dtypes("number").columns
    binned = frame.assign(**{name: pd.qcut(frame[name], 10, labels=False) for name in numbers})
    kinds = {name: "ordinal" if name in numbers else "nominal" for name in frame.columns.drop("y")}
    sizes = {"min_parent_node_size": len(frame) // 50, "min_child_node_size": 0}
    tree = CHAID.Tree.from_pandas_df(binned, kinds, "y", max_depth=CHAID_DEPTH, **sizes)
    tree.build_tree()
    return tree


def accuracy(model: Model, frame: pd.DataFrame) -> float:
    return float(np.mean(model.predict(frame).prediction == frame.y))


def run() -> Iterator[Result]:
    unseen = as_classes(mixed(50_000, seed=1))
    for size, rows in SIZES.items():
        frame = as_classes(mixed(rows))
        # C50 groups categories by default, so ours does here.
        ours = partial(fit, "c50", frame, "y", group_categories=True)
        call = "C5.0(d[names(d) != 'y'], d$y)"
        theirs = r_accuracy("C50", call, frame, unseen)
        remark = f"holdout accuracy {accuracy(ours(), unseen):.3f}, C50 {theirs:.3f}"
        peers = {"R C50": r_seconds("C50", call, frame)}
        yield Result(f"C5.0-style, {size}", seconds(ours), peers, 5, remark)

        # The package makes no Bonferroni adjustment, and grows branches below its smallest size
        # when given one, so neither side has either.
        ours = partial(
            fit, "chaid", frame, "y", max_depth=CHAID_DEPTH, bonferroni=False, min_child=0
        )
        model, tree = ours(), package_chaid(frame)
        remark = (
            f"training accuracy {accuracy(model, frame):.3f} with {len(model.values)} nodes, "
            f"the package {tree.accuracy():.3f} with {len(tree.tree_store)}"
        )
        peers = {"PyPI CHAID": seconds(partial(package_chaid, frame))}
        yield Result(f"CHAID, {size}", seconds(ours), peers, 10, remark)
