"""Nearest neighbours beside scikit-learn's brute force and k-d tree, and SciPy's k-d tree."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
from scipy.spatial import KDTree
from sklearn.metrics import root_mean_squared_error
from sklearn.neighbors import KNeighborsRegressor

from analytics import fit
from benchmarks.harness import SIZES, Result, coded, timed, widths

K, UNSEEN_ROWS = 15, 5_000
MOST_FOR_A_TREE = 10  # inputs; with more, a tree is far slower than brute force


def ours(frame: pd.DataFrame, unseen: pd.DataFrame) -> np.ndarray:
    return fit("knn", frame, "y", k=K, most_rows=len(frame)).predict(unseen).prediction.to_numpy()


def scikit_learn(frame: pd.DataFrame, unseen: pd.DataFrame, algorithm: str) -> np.ndarray:
    model = KNeighborsRegressor(K, algorithm=algorithm).fit(coded(frame), frame.y)
    return model.predict(coded(unseen))


def scipy(frame: pd.DataFrame, unseen: pd.DataFrame) -> np.ndarray:
    _, rows = KDTree(coded(frame), balanced_tree=False).query(coded(unseen), K)
    return frame.y.to_numpy()[rows].mean(axis=1)


def run() -> Iterator[Result]:
    for size, rows in SIZES.items():
        for (width, frame), (_, unseen) in zip(widths(rows), widths(UNSEEN_ROWS, 1), strict=True):
            peers = {"scikit-learn": partial(scikit_learn, algorithm="brute")}
            if frame.shape[1] <= MOST_FOR_A_TREE:
                peers["its k-d tree"] = partial(scikit_learn, algorithm="kd_tree")
                peers["SciPy's k-d tree"] = partial(scipy)
            taken, predicted = timed(partial(ours, frame, unseen))
            theirs = {name: timed(partial(peer, frame, unseen)) for name, peer in peers.items()}
            rmse = partial(root_mean_squared_error, unseen.y)
            yield Result(
                f"{K} neighbours of {UNSEEN_ROWS:,} rows, {size}, {width}",
                taken,
                {name: seconds for name, (seconds, _) in theirs.items()},
                2,
                f"RMSE {rmse(predicted):.3f} against {rmse(theirs['scikit-learn'][1]):.3f}",
            )
