import numpy as np
import pandas as pd
import pytest
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import cdist, pdist
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score, silhouette_samples

from analytics import InputError, Partition, fit
from analytics.methods.clusters import hierarchical
from analytics.methods.clusters.distances import pairwise_squares
from analytics.methods.clusters.kmeans import kmeans_plus_plus, lloyd
from analytics.methods.clusters.space import Silhouettes, label_of_nearest
from analytics.teaching.textbook.discover import kmeans as textbook
from data.catalogue import samples

SHOPPERS = samples()["shoppers"].load()
POINTS = np.random.default_rng(0).normal(size=(300, 4))
WEIGHTS = 1.0 + np.arange(300) % 3
LINKAGES = ("ward", "average", "complete", "single")


def test_lloyd_ends_where_scikit_learn_does():
    centres = POINTS[:6].copy()
    expected = KMeans(6, init=centres.copy(), tol=0).fit(POINTS, sample_weight=WEIGHTS)
    assert lloyd(POINTS, WEIGHTS, centres, 300)
    assert np.allclose(centres, expected.cluster_centers_, atol=1e-10)


@pytest.mark.parametrize("seed", range(4))
def test_kmeans_takes_the_textbooks_steps(seed):
    x = np.random.default_rng(seed).normal(size=(400, 3))
    model = fit("kmeans", pd.DataFrame(x), clusters=5, starts=1, seed=seed)
    x, weights = (x - x.mean(axis=0)) / x.std(axis=0), np.ones(len(x))
    start = kmeans_plus_plus(x, weights, 5, np.random.default_rng([seed, 5]))
    steps = list(textbook.kmeans(x, start))
    for iterations, (_, expected, _) in enumerate(steps, 1):
        lloyd(x, weights, centres := start.copy(), iterations)
        assert centres == pytest.approx(expected, abs=1e-12)
    clusters, centres, within = steps[-1]
    assert model.centres[model.labels] == pytest.approx(centres[clusters], abs=1e-12)
    explained = next(score for score in model.report.scores if score.name == "Spread explained")
    assert explained.values["train"] == pytest.approx(1 - within / x.size)


# Single precision cannot tell these points apart, or cannot hold their squares.
BEYOND_SINGLES = [POINTS, 1_000 + POINTS / 100, POINTS * 1e-25, POINTS * 1e19, POINTS * 1e60]


@pytest.mark.parametrize("points", BEYOND_SINGLES)
def test_single_precision_never_changes_a_label(points):
    *_, (_, expected, _) = textbook.kmeans(points, points[:6])
    centres = points[:6].copy()
    assert lloyd(points, np.ones(len(points)), centres, 300)
    np.testing.assert_allclose(centres, expected, rtol=1e-10)
    labels = np.arange(100) % 7 * 2
    nearest = cdist(points, points[:100]).argmin(axis=1)
    assert (label_of_nearest(points, points[:100], labels) == labels[nearest]).all()


@pytest.mark.parametrize("shape", [(1, 3), (2, 1), (256, 4), (600, 7)])
def test_squared_distances_are_scipys(shape):
    points = np.random.default_rng(0).normal(size=shape)
    np.testing.assert_allclose(pairwise_squares(points), pdist(points, "sqeuclidean"), rtol=1e-15)


def test_silhouettes_agree_with_scikit_learn():
    labels = np.append(np.arange(299) % 3, 3)
    assert np.allclose(
        Silhouettes(POINTS, np.ones(300), 0).of(labels), silhouette_samples(POINTS, labels)
    )


@pytest.mark.parametrize("method", LINKAGES)
def test_trees_agree_with_scipy_on_repeated_rows(method):
    tree = hierarchical.Dendrogram.grow(POINTS, WEIGHTS, method)
    expected = linkage(POINTS.repeat(WEIGHTS.astype(int), axis=0), method)
    assert np.allclose(tree.heights, expected[-299:, 2])
    assert (
        adjusted_rand_score(
            tree.cut(5).repeat(WEIGHTS.astype(int)), fcluster(expected, 5, "maxclust")
        )
        == 1
    )


@pytest.mark.parametrize("key", ["kmeans", "hierarchical"])
def test_finds_the_four_kinds_of_shopper(key):
    model = fit(key, SHOPPERS, partition=Partition())
    found = model.predict(SHOPPERS)["prediction"]
    assert model.clusters == 4
    assert adjusted_rand_score(found, SHOPPERS.column("true_kind")) > 0.97
    assert "well separated" in model.report.readings[0]
    assert any("high basket" in words for words in model.tables["Clusters in words"].iloc[:, -1])
    rescaled = SHOPPERS.assign("basket", SHOPPERS.column("basket") * 1e6)
    assert fit(key, rescaled, partition=Partition()).predict(rescaled)["prediction"].equals(found)
    as_step = fit("cart", SHOPPERS, partition=Partition(), recipe=[{"step": key}])
    assert list(as_step.recipe.transform(SHOPPERS).column("cluster")) == list(found)


def test_profiles_are_the_means_of_the_known_values():
    frame = SHOPPERS.frame[["age", "basket"]].assign(
        age=lambda rows: rows.age.mask(rows.index % 7 == 0)
    )
    model = fit("kmeans", frame, clusters=3)
    expected = frame.groupby(model.predict(frame)["prediction"]).mean().T
    assert np.allclose(model.tables["Cluster means"].iloc[:, :3], expected)


def test_noise_is_not_called_natural_groups():
    assert "overlap" in fit("kmeans", pd.DataFrame(POINTS)).report.readings[0]
    assert len(fit("anomaly", pd.DataFrame(POINTS)).peers.sizes) == 1


@pytest.mark.parametrize("key", ["kmeans", "hierarchical"])
def test_more_clusters_than_distinct_rows_is_refused(key):
    with pytest.raises(InputError, match="only 3 distinct values"):
        fit(key, pd.DataFrame({"x": [1, 2, 5] * 10}), clusters=4)


def test_past_its_limit_the_tree_is_built_on_a_sample_and_says_so(monkeypatch):
    monkeypatch.setattr(hierarchical, "MAX_ROWS", 200)
    model = fit("hierarchical", SHOPPERS, clusters=4)
    assert "random 200 of the 600 rows" in model.notices[-1].text
    assert (
        adjusted_rand_score(model.predict(SHOPPERS)["prediction"], SHOPPERS.column("true_kind"))
        > 0.97
    )


def test_anomalies_are_odd_for_their_peers_though_not_overall():
    frame = SHOPPERS.frame.drop(columns=["shopper_id", "true_kind"])
    kinds = SHOPPERS.column("true_kind")
    planted = [kinds.index[kinds == kind][0] for kind in ("Bargain", "Family")]
    frame.loc[planted[0], "basket"] = 200
    frame.loc[planted[1], "visits_a_month"] = 16
    frame.loc[7, "age"] = 400
    model = fit("anomaly", frame)
    scored = model.predict(frame)
    assert scored["prediction"].sum() == 6
    assert scored["prediction"][[*planted, 7]].all()
    assert list(scored["reason_1"][[*planted, 7]]) == ["basket", "visits_a_month", "age"]
    assert np.allclose(scored.groupby("peer_group")["anomaly_index"].mean(), 1)
    assert adjusted_rand_score(scored["peer_group"], kinds) > 0.9
    rows = model.coding.rows(model.training.x)
    assert np.allclose(
        model.peers.deviations(rows, model.labels).sum(axis=1),
        model.peers.distances(rows).min(axis=1),
    )


def test_the_rarest_of_very_many_categories_count_as_one():
    shop = np.where(np.arange(900) % 3, np.arange(900) % 3, np.arange(900) + 3)
    frame = pd.DataFrame({"shop": [f"s{code}" for code in shop]})
    model = fit("kmeans", frame, inputs=["shop"], clusters=3, starts=3)
    assert len(model.space.design.columns) == 100
    assert "rarest categories of shop" in model.notices[-1].text
    assert model.tables["Cluster means"]["All rows"]["shop = s3"] == pytest.approx(1 / 900)


@pytest.mark.parametrize("distance", [np.nan, np.inf])
def test_merging_ends_even_if_no_distance_is_finite(distance):
    source, _, _ = hierarchical.agglomerate(np.full(10, distance), np.ones(5), hierarchical.WARD)
    assert len(set(source)) == 4
