"""Distances and divisive clustering. R's figures are from `daisy`, `diana` and `agnes` of cluster."""

import numpy as np
import pandas as pd
import pytest
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import cdist, pdist
from sklearn.metrics import adjusted_rand_score, silhouette_score

from analytics import InputError, fit
from analytics.dataset.dataset import as_dataset
from analytics.methods.clusters import hierarchical
from analytics.methods.clusters.distances import pairwise
from analytics.methods.clusters.divisive import Divisive, divide
from analytics.methods.clusters.space import Silhouettes, within_ss

NUMBERS = pd.DataFrame(np.random.default_rng(1).gamma(2, size=(150, 3)), columns=[*"abc"])
IN_R = {  # the highest heights, each row's cluster of four, and their mean silhouette
    Divisive: (
        [0.9084666, 0.72444116, 0.59402116, 0.48524309, 0.4445915, 0.41033422],
        "1232211331322441442111123134421422441114",
        0.39000919,
    ),
    hierarchical.Hierarchical: (
        [0.44367187, 0.41886399, 0.39014948, 0.29680825, 0.29359344, 0.23362344],
        "1213211111122331334111121113321322333113",
        0.43101102,
    ),
}


def mixed():
    random = np.random.default_rng(5)
    frame = pd.DataFrame({"age": random.normal(40, 12, 40), "spend": random.lognormal(3, 1, 40)})
    frame = frame.assign(plan=random.choice([*"abc"], 40), size=random.integers(1, 5, 40))
    age, plan = frame.age.mask(frame.index % 7 == 0), frame.plan.mask(frame.index % 11 == 3)
    return as_dataset(frame.assign(age=age, plan=plan)).edit("size", level="ordinal")


def score(model, name):
    return next(own for own in model.report.scores if own.name == name).values["train"]


@pytest.mark.parametrize("method", IN_R)
def test_gower_trees_agree_with_r(method):
    data, (heights, clusters, silhouette) = mixed(), IN_R[method]
    model = fit(method.key, data, inputs=list(data.fields), distance="gower", clusters=4)
    points = model.space.points(model.training.x)
    distances = pairwise(points, "gower")
    assert distances[:3] == pytest.approx([0.7015185, 0.42486674, 0.58495062])
    assert distances.sum() == pytest.approx(280.6341641)
    tree = method(distance="gower").grow(points, np.ones(40))
    assert tree.heights[::-1][:6] == pytest.approx(heights)
    assert adjusted_rand_score(list(clusters), model.predict(data).prediction) == 1
    assert score(model, "Silhouette") == pytest.approx(silhouette)


@pytest.mark.parametrize("scaling", ["standardise", "range", "none"])
@pytest.mark.parametrize(("distance", "metric"), [("manhattan", "cityblock"), ("cosine", "cosine")])
def test_one_distance_clusters_judges_and_assigns(distance, metric, scaling):
    old, new = NUMBERS[:100], NUMBERS[100:]
    zero, unit = {
        "standardise": (old.mean(), old.std(ddof=0)),
        "range": (old.min(), old.max() - old.min()),
        "none": (0, 1),
    }[scaling]
    points, others = (old - zero) / unit, (new - zero) / unit
    model = fit("hierarchical", old, distance=distance, scaling=scaling, clusters=4)
    labels = model.predict(old).prediction.to_numpy()
    expected = fcluster(linkage(pdist(points, metric), "average"), 4, "maxclust")
    assert adjusted_rand_score(labels, expected) == 1
    assert score(model, "Silhouette") == pytest.approx(
        silhouette_score(points, labels, metric=metric)
    )
    scored = model.predict(new)
    assert list(scored.prediction) == list(labels[cdist(others, points, metric).argmin(axis=1)])
    largest = points[labels == 1]
    medoid = largest.iloc[[cdist(largest, largest, metric).sum(axis=1).argmin()]]
    own = scored.prediction == 1
    assert np.allclose(scored.distance[own], cdist(others[own], medoid, metric).ravel())


def test_the_spread_from_distances_is_the_sum_of_squares():
    points, weights, labels = NUMBERS.to_numpy(), 1.0 + np.arange(150) % 3, np.arange(150) % 4
    from_distances = Silhouettes(points, weights, 0).within_ss(labels)
    assert from_distances == pytest.approx(within_ss(points, weights, labels))


def test_divisive_weights_count_as_repeated_rows():
    points, copies = NUMBERS.to_numpy(), 1 + np.arange(150) % 3
    weighted = divide(pdist(points), copies.astype(float))
    repeated = divide(pdist(points.repeat(copies, axis=0)), np.ones(copies.sum()))
    assert adjusted_rand_score(weighted.cut(6).repeat(copies), repeated.cut(6)) == 1


@pytest.mark.parametrize("distance", ["euclidean", "manhattan", "cosine", "gower"])
def test_rows_of_zeros_gaps_and_far_values_are_all_scored(distance):
    frame = NUMBERS.mul(NUMBERS.index % 10 > 0, axis=0)
    model = fit("divisive", frame, distance=distance, scaling="none", clusters=3)
    odd = as_dataset(pd.DataFrame({"a": [0, np.nan, 1e300], "b": [0, np.nan, 1], "c": np.nan}))
    assert np.isfinite(model.tabulate(odd).distance).all()
    assert model.predict(frame).prediction[::10].nunique() == 1


def test_past_its_limit_the_divisive_tree_says_that_it_samples(monkeypatch):
    monkeypatch.setattr(hierarchical, "MAX_ROWS", 60)
    model = fit("divisive", NUMBERS, clusters=3)
    assert "random 60 of the 150 rows" in model.notices[-1].text
    assert model.tables["Clusters in words"].Rows.sum() == 150


@pytest.mark.parametrize(
    ("method", "options", "words"),
    [
        ("kmeans", {"distance": "gower"}, "K-means needs Euclidean"),
        ("hierarchical", {"distance": "cosine", "linkage": "ward"}, "Ward's linkage needs"),
        ("divisive", {"distance": "cosine", "inputs": ["a"]}, "two inputs or more"),
    ],
)
def test_an_unsuitable_distance_is_refused(method, options, words):
    with pytest.raises(InputError, match=words):
        fit(method, NUMBERS, **options)
