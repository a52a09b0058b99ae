"""Every recipe step, the audit and the clustering methods, beside a library that does the same."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import linkage
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.feature_selection import chi2, f_classif
from sklearn.impute import SimpleImputer
from sklearn.preprocessing import KBinsDiscretizer, StandardScaler

from analytics import InputError, fit
from analytics.compose.preparation.prepared import prepare
from analytics.compose.run import Source, StepSpec
from analytics.compose.steps import STEPS
from analytics.dataset.dataset import Dataset, as_dataset
from analytics.prepare.columns import is_too_incomplete
from analytics.prepare.explore.audit import audit
from analytics.prepare.registry import steps
from analytics.prepare.text import counting
from benchmarks.harness import (
    SIZES,
    Result,
    as_classes,
    awkward_shapes,
    growth,
    mixed,
    once,
    seconds,
    yardstick,
)

BUDGET = 0.2  # seconds for each, as there are many
SLOW = 3.0  # seconds; a longer job on the largest table is run only once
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
    "recode_table": {"field": "c1", "table": {"level 0": "level 1"}},
    "rename": {"names": {"x0": "first"}},
    "words": {"fields": ["c1"]},
    "dummies": {"fields": CATEGORIES},
    # A small model, so that it is the step that is timed.
    "predictions": {"run": {"method": "logistic", "target": "y", "inputs": ["x0", "x1"]}},
    "kmeans": {"clusters": 5},
    "hierarchical": {"clusters": 5, "fields": NUMBERS},
}
VARIANTS = [
    ("impute", {"method": "tree"}),
    ("impute", {"method": "median"}),
    ("bin", {"method": "supervised"}),
    ("bin", {"method": "rank"}),
    ("transform", {"function": "best"}),
    ("balance", {"method": "boost"}),
    ("recode", {"field": "c0", "rare": 1}),
]
PEERS: dict[str, tuple[str, Callable[[pd.DataFrame], object]]] = {
    "impute": (
        "scikit-learn",
        lambda rows: (
            SimpleImputer().fit_transform(rows[NUMBERS]),
            SimpleImputer(strategy="most_frequent").fit_transform(rows[CATEGORIES]),
        ),
    ),
    "bin": (
        "scikit-learn",
        lambda rows: KBinsDiscretizer(encode="ordinal").fit_transform(
            rows[NUMBERS].ffill().bfill()
        ),
    ),
    "transform": ("scikit-learn", lambda rows: StandardScaler().fit_transform(rows[NUMBERS])),
    "select_features": (
        "scikit-learn",
        lambda rows: (
            f_classif(rows[NUMBERS].fillna(0), rows.y),
            chi2(pd.get_dummies(rows[CATEGORIES]), rows.y),
        ),
    ),
    "remove_duplicates": ("pandas", lambda rows: rows.drop_duplicates()),
    "dummies": ("pandas", lambda rows: pd.get_dummies(rows, columns=CATEGORIES)),
}


def with_missing(frame: pd.DataFrame) -> pd.DataFrame:
    """With classes for a target, and gaps in one field at least."""
    return as_classes(frame).assign(x5=frame.x5.mask(frame.index % 20 == 0))


def table_of(frame: pd.DataFrame) -> Dataset:
    """Fields with many missing values are made inputs, or most steps would have nothing to do."""
    data = as_dataset(frame)
    for name in [field.name for field in data.fields.values() if is_too_incomplete(field)]:
        data = data.edit(name, role="input")
    return data


def one_step(frame: pd.DataFrame, key: str, options: dict[str, Any]) -> object:
    return prepare(Source(recipe=(StepSpec(step=key, options=options),)), table_of(frame), "y")


def one_audit(frame: pd.DataFrame) -> object:
    return audit(table_of(frame).edit("y", role="target"))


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


def words(size: str, n_rows: int) -> Iterator[Result]:
    """Simulated comments of 25 words each, drawn from 30,000 by Zipf's law."""
    random, ranks = np.random.default_rng(0), np.arange(1, 30_001)
    drawn = random.choice(ranks, (n_rows, 25), p=1 / ranks / (1 / ranks).sum())
    texts = [" ".join(f"word{rank}" for rank in row) for row in drawn.tolist()]
    frame = pd.DataFrame({"comment": texts, "y": random.choice(["no", "yes"], n_rows)})

    def ours(pairs: bool) -> object:
        counting._count.cache_clear()
        return one_step(
            frame, "words", {"fields": ["comment"], "weighting": "tfidf", "pairs": pairs}
        )

    for pairs in (False, True):
        peer = TfidfVectorizer(stop_words="english", max_features=100, ngram_range=(1, 1 + pairs))
        peers = {"scikit-learn": seconds(partial(peer.fit_transform, texts), BUDGET)}
        name = f"TF-IDF of {'words and pairs' if pairs else 'words'}, {size}"
        yield Result(name, seconds(partial(ours, pairs), BUDGET), peers)


def jobs() -> Iterator[tuple[str, Callable[[pd.DataFrame], object]]]:
    for key, variant in [*((key, {}) for key in (*steps(), *STEPS)), *VARIANTS]:
        name = f"{key} ({', '.join(map(str, variant.values()))})" if variant else key
        yield name, partial(one_step, key=key, options=OPTIONS.get(key, {}) | variant)
    yield "audit", one_audit


def timed(shape: str, frame: pd.DataFrame) -> Iterator[Result]:
    least = yardstick(frame)

    def clock(work: Callable[[pd.DataFrame], object]) -> float:
        job = partial(work, frame)
        first = once(job) if len(frame) > SIZES["large"] else 0
        return first if first > SLOW else seconds(job, BUDGET)

    for name, work in jobs():
        library, peer = PEERS.get(name, ("", None))
        try:
            ours = clock(work)
        except InputError as error:
            yield Result(f"{name}, {shape}", 0, {}, remark=f"refused: {error}")
        else:
            yield Result(f"{name}, {shape}", ours, {library: clock(peer)} if peer else least)


def run() -> Iterator[Result]:
    usual = [(size, mixed(rows)) for size, rows in SIZES.items()]
    taken = {}
    for shape, frame in chain(usual, awkward_shapes()):
        for result in timed(shape, with_missing(frame)):
            taken[result.work] = result.ours
            yield result
    for name, _ in jobs():
        if tenfold := taken[f"{name}, a million rows"]:
            yield growth(name, taken[f"{name}, large"], tenfold)
    for size, frame in usual:
        yield from clustering(size, frame)
        yield from words(size, len(frame))
