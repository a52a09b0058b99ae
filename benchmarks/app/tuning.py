"""Ranges and learning curves beside scikit-learn's on the same folds, and a range in the browser."""

import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from playwright.sync_api import sync_playwright
from sklearn import model_selection
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from analytics import learning_curve, try_range
from analytics.base.partition import TEST, TRAIN
from analytics.compose.fitting import as_run
from analytics.compose.folds import fold_parts
from analytics.compose.tuning.learning import SHARES
from benchmarks.harness import SIZES, Result, as_classes, mixed, once
from tests.browser.driving import Server, Student, launch

TARGET = 2
DEPTHS, KS, LEAVES = [1, 2, 3, 4, 5, 6, 8, 10], [1, 5, 25, 101], [5, 20, 100]
C, GAMMA = [0.3, 3], [0.01, 0.05]
# Our method, range and other options; the twin and its range; the sizes of table.
RANGES: list[tuple[str, dict[str, Any], dict[str, Any], Any, dict[str, Any], list[str]]] = [
    ("cart", {"max_depth": DEPTHS}, {"prune": False},
     DecisionTreeClassifier(min_samples_leaf=0.01), {"max_depth": DEPTHS}, list(SIZES)),
    ("random_forest", {"min_leaf": LEAVES}, {"trees": 30},
     RandomForestClassifier(30), {"min_samples_leaf": LEAVES}, ["small"]),
    ("knn", {"k": KS}, {}, KNeighborsClassifier(), {"n_neighbors": KS}, ["small"]),
    ("svm", {"c": C, "gamma": GAMMA}, {}, SVC(), {"C": C, "gamma": GAMMA}, ["small"]),
]  # fmt: skip


def folds_of(frame: pd.DataFrame) -> dict[str, Any]:
    """The peer is spared learning a coding in each fold: its dummies are made once."""
    every = fold_parts(*as_run("cart", frame, "y", None), 5)
    splits = [(np.flatnonzero(parts == TRAIN), np.flatnonzero(parts == TEST)) for parts in every]
    return {"cv": splits, "scoring": "roc_auc"}


def coded(frame: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    return pd.get_dummies(frame.drop(columns="y")).to_numpy(float), (frame.y == "yes").to_numpy()


def our_range(method: str, frame: pd.DataFrame, **settings: Any) -> float:
    return float(try_range(method, frame, "y", **settings).measured.means.max())


def grid_search(
    twin: Any, grid: dict[str, Any], frame: pd.DataFrame, folds: dict[str, Any]
) -> float:
    search = model_selection.GridSearchCV(twin, grid, refit=False, return_train_score=True, **folds)
    return float(search.fit(*coded(frame)).best_score_)


def our_curve(frame: pd.DataFrame) -> float:
    return float(learning_curve("logistic", frame, "y").measured.means[-1])


def their_curve(frame: pd.DataFrame, folds: dict[str, Any]) -> float:
    twin = LogisticRegression(C=np.inf)
    scores = model_selection.learning_curve(twin, *coded(frame), train_sizes=SHARES, **folds)
    return float(scores[2][-1].mean())


def compare(work: str, ours: Callable[[], float], peer: str, theirs: Callable[[], float]) -> Result:
    """The least of two runs each. The first of ours may include compiling."""
    scores: dict[Any, float] = {}
    times = [
        min(once(lambda side=side: scores.update({side: side()})) for _ in range(2))  # type: ignore[misc]
        for side in (ours, theirs)
    ]
    remark = f"AUC {scores[ours]:.3f} against {scores[theirs]:.3f}"
    return Result(work, times[0], {peer: times[1]}, TARGET, remark)


def in_python() -> Iterator[Result]:
    for size, rows in SIZES.items():
        frame = as_classes(mixed(rows))
        folds = folds_of(frame)
        for method, vary, options, twin, grid, sizes in RANGES:
            if size in sizes:
                ours = partial(our_range, method, frame, vary=vary, **options)
                theirs = partial(grid_search, twin, grid, frame, folds)
                work = f"Range of {' and '.join(vary)}, {method}, {size}"
                yield compare(work, ours, "GridSearchCV", theirs)
        curves = partial(our_curve, frame), partial(their_curve, frame, folds)
        yield compare(f"Learning curve, logistic, {size}", curves[0], "scikit-learn", curves[1])


def in_the_browser() -> Iterator[Result]:
    """From the click to the drawn curve of 40 pruned trees, with two workers."""
    frame = as_classes(mixed(SIZES["small"]))
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        frame.to_csv(table := Path(folder, "small.csv"), index=False)
        with Server(Path(folder, "home"), "--workers", "2") as server:
            student = Student(launch(playwright), server.url)
            student.upload(table)
            page = student.open("/trees")

            def click(seed: int) -> float:
                student.set("Seed", seed)
                start = time.perf_counter()
                page.get_by_role("button", name="Try a range of Maximum depth").click()
                page.locator("#tuning-answer chalk-chart[data-drawn]").wait_for()
                taken = time.perf_counter() - start
                page.locator("#tuning-close").click()
                return taken

            new, cached = (min(map(click, range(1, 5))) for _ in range(2))
    search = partial(our_range, "cart", frame, vary="max_depth", partition={"test": 30})
    alone = {"the same in Python, on one core": min(once(search) for _ in range(3))}
    yield Result("Click to a drawn range of depths, small", new, alone)
    yield Result("Click to a drawn range of depths, cached", cached, {})


def run() -> Iterator[Result]:
    yield from in_python()
    yield from in_the_browser()
