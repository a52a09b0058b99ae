"""K-means and hierarchical clustering beside scikit-learn's and SciPy's.

On a large table the peers get our shortcuts: starts are compared, or the tree is built, on a sample.
"""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial import KDTree
from sklearn.cluster import AgglomerativeClustering, KMeans
from sklearn.metrics import pairwise_distances_argmin

from analytics import fit
from analytics.methods.clusters.hierarchical import MAX_ROWS
from analytics.methods.clusters.kmeans import SEARCH_ROWS
from analytics.methods.clusters.space import within_ss
from analytics.methods.sampling import sample_rows
from benchmarks.harness import SIZES, Result, mixed, timed, widths

K = 8
MOST_FOR_A_TREE = 10  # columns; with more, a k-d tree is far slower than brute force
Clusterer = Callable[[pd.DataFrame], np.ndarray]


def points_of(frame: pd.DataFrame) -> np.ndarray:
    """As we measure: numbers in standard units, and two categories 1 apart."""
    table = pd.get_dummies(frame)
    points, is_dummy = table.to_numpy(np.float64), (table.dtypes == "bool").to_numpy()
    return np.divide(points, np.where(is_dummy, 2**0.5, points.std(axis=0)), order="C")


def kmeans(frame: pd.DataFrame, algorithm: str) -> np.ndarray:
    points, make = points_of(frame), partial(KMeans, K, algorithm=algorithm, random_state=0)
    best = make(n_init=10).fit(points[sample_rows(len(points), SEARCH_ROWS, 0)])
    if len(points) > SEARCH_ROWS:
        best = make(init=best.cluster_centers_).fit(points)
    return best.labels_


def hierarchical(frame: pd.DataFrame, method: str, by_scipy: bool) -> np.ndarray:
    points = points_of(frame)
    sample = points[sample_rows(len(points), MAX_ROWS, 0)]
    if by_scipy:
        labels = fcluster(linkage(sample, method), K, "maxclust") - 1
    else:
        labels = AgglomerativeClustering(K, linkage=method).fit_predict(sample)
    if len(sample) == len(points):
        return labels
    if points.shape[1] <= MOST_FOR_A_TREE:
        return labels[KDTree(sample).query(points)[1]]
    return labels[pairwise_distances_argmin(points, sample)]


def compared(
    work: str, frame: pd.DataFrame, peers: dict[str, Clusterer], method: str, **options: str
) -> Result:
    frame = frame.drop(columns="y")
    taken, model = timed(partial(fit, method, frame, clusters=K, **options))
    theirs = {name: timed(partial(peer, frame)) for name, peer in peers.items()}
    spread = partial(within_ss, points_of(frame), np.ones(len(frame)))
    ratio = spread(model.labels) / min(spread(labels) for _, labels in theirs.values())
    seconds = {name: own for name, (own, _) in theirs.items()}
    return Result(work, taken, seconds, 2, f"sum of squares {ratio:.4f} times the best peer's")


def tree_compared(shape: str, frame: pd.DataFrame, method: str) -> Result:
    peers: dict[str, Clusterer] = {"SciPy": partial(hierarchical, method=method, by_scipy=True)}
    if method == "single":  # for the others, scikit-learn calls SciPy
        peers["scikit-learn"] = partial(hierarchical, method=method, by_scipy=False)
    work = f"Hierarchical, {method}, {shape}"
    return compared(work, frame, peers, "hierarchical", linkage=method)


def run() -> Iterator[Result]:
    peers: dict[str, Clusterer] = {
        f"scikit-learn's {name}": partial(kmeans, algorithm=name) for name in ("lloyd", "elkan")
    }
    for size, rows in SIZES.items():
        for width, frame in widths(rows):
            yield compared(f"K-means, {size}, {width}", frame, peers, "kmeans")
            yield tree_compared(f"{size}, {width}", frame, "ward")
    for method in ("average", "complete", "single"):
        yield tree_compared("small, 20 inputs", mixed(SIZES["small"]), method)
