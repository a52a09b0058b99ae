"""Every recipe step, the audit and the clustering methods, beside a library that does the same."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import pandas as pd
from scipy.cluster.hierarchy import linkage
from sklearn.cluster import KMeans
from sklearn.feature_selection import chi2, f_classif
from sklearn.impute import SimpleImputer
from sklearn.preprocessing import KBinsDiscretizer, StandardScaler

from analytics import fit
from analytics.compose.preparing import prepare
from analytics.compose.run import Source, StepSpec
from analytics.dataset.dataset import as_dataset
from analytics.prepare.auditing import audit
from analytics.prepare.registry import steps
from benchmarks.harness import SIZES, Result, as_classes, mixed, seconds

BUDGET = 0.2  # seconds for each, as there are many
NUMBERS = [f"x{i}" for i in range(15)]
CATEGORIES = [f"c{i}" for i in range(5)]
OPTIONS: dict[str, dict[str, Any]] = {
    "bin": {"fields": NUMBERS},
    "transform": {"fields": NUMBERS, "function": "z"},
    "derive": {"formula": "if c0 = 'level 1' then log(abs(x0) + 1) else x1 * x2 - mean(x3)"},
    "select_rows": {"condition": "x0 > -1 and c0 != 'level 1'"},
    "drop_fields": {"fields": ["x0"]},
    "make_missing": {"fields": NUMBERS, "above": 3},
    "recode": {"field": "c1", "names": {"level 0": "level 1"}},
    "dummies": {"fields": CATEGORIES},
    "kmeans": {"clusters": 5},
    "hierarchical": {"clusters": 5, "fields": NUMBERS},
}
VARIANTS = [("impute", {"method": "tree"}), ("bin", {"fields": NUMBERS, "method": "supervised"})]
PEERS: dict[str, tuple[str, Callable[[pd.DataFrame], object]]] = {
    "impute": (
        "scikit-learn",
        lambda it: (
            SimpleImputer().fit_transform(it[NUMBERS]),
            SimpleImputer(strategy="most_frequent").fit_transform(it[CATEGORIES]),
        ),
    ),
    "bin": (
        "scikit-learn",
        lambda it: KBinsDiscretizer(encode="ordinal").fit_transform(it[NUMBERS].fillna(0)),
    ),
    "transform": ("scikit-learn", lambda it: StandardScaler().fit_transform(it[NUMBERS])),
    "select_features": (
        "scikit-learn",
        lambda it: (
            f_classif(it[NUMBERS].fillna(0), it.y),
            chi2(pd.get_dummies(it[CATEGORIES]), it.y),
        ),
    ),
    "remove_duplicates": ("pandas", lambda it: it.drop_duplicates()),
    "dummies": ("pandas", lambda it: pd.get_dummies(it, columns=CATEGORIES)),
}


def gappy(rows: int, numbers: int = 15) -> pd.DataFrame:
    frame = as_classes(mixed(rows, numbers=numbers))
    return frame.assign(x5=frame.x5.mask(frame.index % 20 == 0))


def one_step(frame: pd.DataFrame, key: str, options: dict[str, Any]) -> object:
    return prepare(Source(recipe=(StepSpec(step=key, options=options),)), as_dataset(frame), "y")


def one_audit(frame: pd.DataFrame) -> object:
    return audit(as_dataset(frame).edit("y", role="target"))


def points(frame: pd.DataFrame) -> Any:
    return StandardScaler().fit_transform(frame[NUMBERS])


def clustering(size: str, frame: pd.DataFrame) -> Iterator[Result]:
    ours = partial(fit, "kmeans", frame, inputs=NUMBERS, clusters=5)
    theirs = KMeans(5, n_init=10, random_state=0)
    peers = {"scikit-learn": seconds(lambda: theirs.fit(points(frame)), BUDGET)}
    left = (ours().predict(frame)["distance"] ** 2).sum()
    remark = f"sum of squares {left:,.0f} against {theirs.inertia_:,.0f}"
    yield Result(f"K-means, 10 starts, {size}", seconds(ours, BUDGET), peers, remark=remark)
    if size == "small":
        ward = partial(fit, "hierarchical", frame, inputs=NUMBERS, clusters=5)
        peers = {"scipy": seconds(lambda: linkage(points(frame), "ward"), BUDGET)}
        yield Result(f"Ward's tree, {size}", seconds(ward, BUDGET), peers)


def run() -> Iterator[Result]:
    for size, rows in SIZES.items():
        frame = gappy(rows)
        for key, step in steps().items():
            options = OPTIONS.get(key, {})
            name, peer = PEERS.get(key, ("", None))
            peers = {name: seconds(partial(peer, frame), BUDGET)} if peer else {}
            ours = seconds(partial(one_step, frame, key, options), BUDGET)
            yield Result(f"Step: {step.title}, {size}", ours, peers)
        for key, options in VARIANTS:
            ours = seconds(partial(one_step, frame, key, options), BUDGET)
            yield Result(f"Step: {steps()[key].title} ({options['method']}), {size}", ours, {})
        yield Result(f"Audit, {size}", seconds(partial(one_audit, frame), BUDGET), {})
        yield from clustering(size, mixed(rows))
    huge = partial(one_audit, gappy(1_000_000, numbers=24))
    yield Result("Audit, a million rows by 30 fields", seconds(huge, BUDGET), {})
