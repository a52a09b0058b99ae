"""The pictures of the lesson on nearest neighbours show what its words say."""

import numpy as np
import pytest
from sklearn.neighbors import KNeighborsClassifier

from analytics.teaching.catalogue import exercises
from analytics.teaching.plays.predict.neighbours.distances import ASKED, KNOWN
from analytics.teaching.stage.play import play_class
from analytics.teaching.stage.point_plays import accuracy
from tests.teaching.playing import figure, frames, step_play
from tests.teaching.tasks import reaches


def wrong(title, **settings):
    return figure(frames(step_play("neighbours", title, **settings))[-1], "Wrong on new rows")


def test_five_distant_rows_vote_in_an_empty_corner():
    play = step_play("neighbours", "Take a vote", query_x=-3, query_y=3)
    theirs = KNeighborsClassifier(5).fit(play.cloud.xy, play.cloud.labels)
    [distances], [rows] = theirs.kneighbors(play.query[None])
    assert play.neighbours(play.query[None]).tolist() == [rows.tolist()]
    assert distances.min() > 1
    assert frames(play)[0].caption.endswith("with 5 of 5 votes.")


def test_one_neighbour_is_right_on_every_training_row_but_not_on_new_ones():
    first, *_, last = frames(step_play("neighbours", "Map the votes"))
    assert not first.panels[0].marks[0].values.any()
    assert figure(last, "Wrong on training rows") == 0
    assert figure(last, "Wrong on new rows") > 10


def test_the_error_curves_are_scikit_learns():
    play = step_play("neighbours", "Change k", k=31)
    for k in (1, 7, 31):
        theirs = KNeighborsClassifier(k).fit(play.cloud.xy, play.cloud.labels)
        expected = [1 - theirs.score(own.xy, own.labels) for own in (play.cloud, play.new)]
        assert play.errors[:, k // 2] == pytest.approx(expected)


@pytest.mark.parametrize("sample", range(1, 6))
def test_errors_on_new_rows_fall_and_then_rise_with_k(sample):
    _, new = step_play("neighbours", "Change k", k=99, sample=sample).errors
    assert new.min() + 0.02 < new[0]
    assert new.min() + 0.2 < new[-1]


def test_pence_drown_the_ages():
    play = step_play("neighbours", "Change the units", times=100)
    by_bill = KNeighborsClassifier(5).fit(play.cloud.xy[:, 1:], play.cloud.labels)
    assert np.mean((play.shares(play.new.xy) > 0.5) == by_bill.predict(play.new.xy[:, 1:])) > 0.9
    assert wrong("Change the units", times=100) > wrong("Change the units") + 10


@pytest.mark.parametrize("times", [1, 100])
def test_standardised_fields_give_builds_errors_in_any_units(times):
    play = step_play("neighbours", "Change the units")
    expected = 100 - 100 * accuracy(play.fit("knn", k=5), play.new)
    found = wrong("Change the units", times=times, standardised=True)
    assert found == pytest.approx(expected, abs=0.05)


def test_useless_inputs_raise_the_errors_as_they_do_in_scikit_learn():
    play = step_play("neighbours", "Useless inputs")
    spread = np.sqrt(play.cloud.xy.var(axis=0).mean())
    known = np.hstack([play.cloud.xy / spread, KNOWN[: len(play.cloud)]])
    asked = np.hstack([play.new.xy / spread, ASKED[1:]])
    right = KNeighborsClassifier(5).fit(known, play.cloud.labels).score(asked, play.new.labels)
    assert wrong("Useless inputs", useless=20) == pytest.approx(100 - 100 * right, abs=0.05)
    assert wrong("Useless inputs", useless=20) > wrong("Useless inputs") + 15


def test_the_flawed_model_is_wrong_on_both_kinds_of_row_until_k_is_small():
    scene = exercises()["neighbours/diagnose"].shows
    errors = play_class(scene.play).parse(scene.settings).errors
    assert errors[:, -1].min() > 0.25
    assert errors[:, 0].max() < 0.05


def test_the_goal_needs_the_weak_inputs_left_out():
    assert reaches("neighbours/goal", without=["sepal length (cm)", "sepal width (cm)"])
    assert not reaches("neighbours/goal")
