"""Cross-validating a model's cards beside scikit-learn, and what sealing adds to a fit."""

import tempfile
from collections.abc import Iterator
from functools import partial
from itertools import count
from pathlib import Path

import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_validate
from sklearn.tree import DecisionTreeClassifier

from analytics.compose.run import Run
from analytics.jobs.jobs import Job
from analytics.storage.records import Entry, SavedData
from analytics.workspace.user import User
from analytics.workspace.workspace import Workspace
from benchmarks.harness import SIZES, Result, as_classes, mixed, once

REPEATS = 3
PEERS = {
    "cart": ({"prune": False}, DecisionTreeClassifier(max_depth=5)),
    "logistic": ({}, LogisticRegression(C=float("inf"))),
}
SCORING = ["accuracy", "roc_auc", "recall", "precision", "f1", "neg_log_loss"]
SEEDS = count()  # so that no fit is found in the cache


def theirs(peer: BaseEstimator, training: pd.DataFrame) -> None:
    x = pd.get_dummies(training.drop(columns="y"), drop_first=True)
    cross_validate(peer, x, training.y == "yes", scoring=SCORING)


def timings(user: User, data: SavedData, method: str) -> dict[str, float]:
    board, job = user.board, Job(user.owner, user.workspace.pool)

    def fit() -> Entry:
        options = PEERS[method][0]
        run = Run(source=data.source, method=method, target="y", options=options, seed=next(SEEDS))
        return board.fit(job, data.id, run)

    board.seals.switch(False)
    taken = {
        "fit": once(fit),
        "folds": once(partial(board.cross_validate, job, board.all()[-1].id)),
    }
    board.seals.switch(True)
    taken["sealed"] = once(fit)
    board.seals.open(data.source.data)
    taken["open"] = once(partial(board.rejudge, job, board.all()[-1].id))
    return taken


def run() -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as folder:
        workspace = Workspace(Path(folder), workers=1)
        user = User(workspace, "benchmark")
        for size, rows in SIZES.items():
            frame = as_classes(mixed(rows))
            data = user.datasets.add(Job(user.owner, workspace.pool), size, frame.copy)
            for method, (_, peer) in PEERS.items():
                best = pd.DataFrame([timings(user, data, method) for _ in range(REPEATS)]).min()
                training = frame.head(int(0.7 * rows))
                peer_time = min(once(partial(theirs, peer, training)) for _ in range(REPEATS))
                remark = (
                    f"a fit {best['fit']:.2g} s, sealed {best['sealed']:.2g} s, "
                    f"opening it {best['open']:.2g} s"
                )
                work = f"Cross-validate the cards, {method}, {size}"
                yield Result(work, best["folds"], {"scikit-learn": peer_time}, remark=remark)
        workspace.close()
