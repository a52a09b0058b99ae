"""The pictures of the lesson on clusters show what its words say."""

import numpy as np
import pytest
from scipy.cluster import hierarchy
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score, silhouette_score

from analytics.teaching.plays.discover.clusters.customers import territories
from analytics.teaching.plays.discover.clusters.joining import JoinHistory
from analytics.teaching.stage.marks import Polyline
from analytics.teaching.textbook.discover.agglomerative import joins
from tests.teaching.playing import figure, frames, step_play
from tests.teaching.tasks import reaches

LINKAGES = ("single", "average", "complete", "ward")


def spreads(play):
    return [figure(picture, "Within-cluster sum of squares") for picture in frames(play)]


def colours_when_cut(play):
    film = play.show()
    return film.frame(film.length - 1).panels[0].marks[-1].colour


def in_core(play):
    return np.hypot(play.cloud.x, play.cloud.y) < 1.4


def test_the_steps_only_lower_the_spread_and_end_where_scikit_learn_does():
    play = step_play("clusters", "Place the centres")
    xy, left = play.cloud.xy, spreads(play)
    theirs = KMeans(4, init=play.all_starts[:4], n_init=1, tol=0).fit(xy)
    assert left == sorted(left, reverse=True)
    assert play.stages[-1].centres == pytest.approx(theirs.cluster_centers_)
    assert left[-1] == pytest.approx(
        100 * theirs.inertia_ / xy.var(axis=0).sum() / len(xy), abs=0.05
    )


def test_territories_share_out_the_plane_by_the_nearest_centre():
    centres, area = np.random.default_rng(0).uniform(-3, 3, (6, 2)), 0
    for own, polygon in enumerate(territories(centres)[::2]):
        x, y = polygon.x, polygon.y
        distances = np.hypot(x[:, None] - centres[:, 0], y[:, None] - centres[:, 1])
        assert distances[:, own] == pytest.approx(distances.min(axis=1))
        area += (x[:-1] @ y[1:] - x[1:] @ y[:-1]) / 2
    assert area == pytest.approx(36)


@pytest.mark.parametrize("sample", [1, 2, 3])
def test_a_bad_start_leaves_two_centres_in_one_group(sample):
    play = step_play("clusters", "A bad start", sample=sample)
    assert (play.stages[-1].centres[:2] < -0.5).all()
    assert spreads(play)[-1] > 3 * spreads(step_play("clusters", "Place the centres"))[-1]


def test_only_real_groups_have_an_elbow_and_a_high_silhouette():
    plays = [step_play("clusters", "Choose k", k=k) for k in range(2, 9)]
    pictures = [frames(play)[0] for play in plays]
    real, even = (-np.diff(m.y) for m in pictures[-1].panels[1].marks if isinstance(m, Polyline))
    assert min(*real, *even) > 0
    assert real[2] > 10 * real[3]
    assert even[2] < 3 * even[3]
    silhouettes = [figure(picture, "Silhouette of the points") for picture in pictures]
    four, xy = pictures[2], plays[2].cloud.xy
    theirs = silhouette_score(xy, KMeans(4, n_init=5, random_state=0).fit_predict(xy))
    assert max(silhouettes) == silhouettes[2] == pytest.approx(theirs, abs=0.005)
    assert figure(four, "Silhouette of even scatter") < 0.5
    assert len(set(four.panels[2].marks[-1].colour)) == 4


@pytest.mark.parametrize("starts", [[[0, 0], [2.3, 0]], [[-0.2, 0], [0.2, 0]], [[-3, 3], [3, 3]]])
def test_no_start_parts_the_ring_from_its_core(starts):
    play = step_play("clusters", "Awkward shapes", starts=starts)
    assert adjusted_rand_score(in_core(play), play.stages[-1].clusters) < 0.2


@pytest.mark.parametrize("linkage", LINKAGES)
def test_the_joins_and_the_cut_are_scipys(linkage):
    play = step_play("clusters", "Join and cut", linkage=linkage, cut=0.45)
    theirs = hierarchy.linkage(play.cloud.xy, linkage)
    assert [distance for *_, distance in joins(play.cloud.xy, linkage)] == pytest.approx(
        theirs[:, 2]
    )
    clusters = hierarchy.fcluster(theirs, 0.45 * theirs[-1, 2], "distance")
    assert adjusted_rand_score(clusters, list(map(str, colours_when_cut(play)))) == 1


def test_four_groups_show_as_four_long_lines():
    play = step_play("clusters", "Join and cut", cut=0.4)
    heights = JoinHistory(play.cloud.xy, play.linkage).heights
    assert np.diff(heights).argmax() == len(heights) - 4
    pictures = frames(play)
    assert [figure(picture, "Clusters") for picture in pictures] == [*range(32, 0, -1), 4]


@pytest.mark.parametrize("sample", [1, 2, 3])
@pytest.mark.parametrize("linkage", LINKAGES)
def test_only_single_linkage_finds_the_ring(linkage, sample):
    play = step_play("clusters", "Linkage", linkage=linkage, sample=sample)
    agreement = adjusted_rand_score(in_core(play), colours_when_cut(play))
    assert agreement == 1 if linkage == "single" else agreement < 0.5


def test_a_few_stray_points_join_the_ring_to_its_core():
    points = step_play("clusters", "Linkage").cloud.points()
    bridge = [(x, 0, 0) for x in np.linspace(0.5, 2.2, 7)]
    play = step_play("clusters", "Linkage", linkage="single", points=points + bridge)
    assert adjusted_rand_score(in_core(play), list(map(str, colours_when_cut(play)))) < 0.5


def test_the_goal_needs_five_clusters_and_a_suitable_linkage():
    five = {"distance": "manhattan", "clusters": 5}
    assert reaches("clusters/goal", options=five | {"linkage": "complete"})
    assert not reaches("clusters/goal", options=five)
    assert not reaches("clusters/goal")
