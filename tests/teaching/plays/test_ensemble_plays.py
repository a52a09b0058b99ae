"""The pictures of the lesson on ensembles show what its words say."""

import numpy as np
import pytest
from scipy.stats import binom
from sklearn.ensemble import BaggingClassifier, GradientBoostingRegressor

from analytics.teaching.answers import Needs
from analytics.teaching.catalogue import exercises
from analytics.teaching.plays.judge.ensembles.residuals import BoostTooLong
from analytics.teaching.textbook.judge.bagging import average
from tests.teaching.playing import figure, frames, step_play
from tests.teaching.tasks import task_for


def pictures(title, **settings):
    return frames(step_play("ensembles", title, **settings))


def series(film, name):
    return np.array([figure(picture, name) for picture in film])


@pytest.mark.parametrize("voters", [1, 5, 25])
def test_independent_voters_follow_the_binomial_distribution(voters):
    [picture] = pictures("Add voters", voters=voters)
    assert figure(picture, "The majority is right") == round(
        100 * binom.sf(voters // 2, voters, 0.7)
    )


def test_alike_voters_fall_to_one_voters_accuracy():
    film = [pictures("Make them alike", alike=alike)[0] for alike in (0, 0.2, 0.5, 1)]
    right = series(film, "The majority is right")
    assert (np.diff(right) < 0).all()
    assert right[-1] == 70


def test_resampled_trees_differ_where_the_classes_meet():
    film = pictures("Resample a tree")
    disputed = series(film, "New rows on which trees disagree")
    assert disputed[0] == 0
    assert 20 < disputed[-1] < 60
    left_out = np.mean([one.panels[0].marks[-1].hollow for one in film])
    assert left_out == pytest.approx(0.99**100, abs=0.04)


@pytest.mark.parametrize("settings", [{}, {"sample": 1}, {"sample": 2}, {"method": "forest"}])
def test_the_average_beats_a_typical_tree_and_levels_off(settings):
    film = pictures("Average the trees", **settings)
    wrong = series(film, "Wrong on new rows")
    assert wrong[-1] + 2 < figure(film[-1], "A typical tree alone")
    assert np.ptp(wrong[30:]) < 2


def test_bagging_errs_about_as_scikit_learns_does():
    play = step_play("ensembles", "Average the trees")
    theirs = BaggingClassifier(n_estimators=60, random_state=0).fit(
        play.cloud.xy, play.cloud.labels
    )
    wrong = 100 - 100 * theirs.score(play.new.xy, play.new.labels)
    assert figure(frames(play)[-1], "Wrong on new rows") == pytest.approx(wrong, abs=2)
    members = [tree.predict_proba(play.new.xy) for tree in theirs.estimators_]
    *_, ours = average(members)
    np.testing.assert_allclose(ours, theirs.predict_proba(play.new.xy))


def test_stumps_chase_the_residuals_as_scikit_learns_do():
    play = step_play("ensembles", "Boost a curve")
    film, x, y = frames(play), play.cloud.xy[:, :1], play.cloud.y
    theirs = GradientBoostingRegressor(n_estimators=20, learning_rate=1, max_depth=1).fit(x, y)
    misses = series(film, "Typical miss (RMSE)")
    assert misses[1:] == pytest.approx(
        play.fields.up.unit * np.sqrt(theirs.train_score_), rel=0.005
    )
    assert misses[-1] < misses[0] / 3
    curve = np.diff(film[-1].panels[0].marks[1].y)
    assert curve.min() < 0 < curve.max()


@pytest.mark.parametrize("settings", [{}, {"sample": 1}, {"sample": 3}])
def test_boosting_overfits_and_a_lower_rate_delays_it(settings):
    fast, slow = (pictures("Boost too long", rate=rate, **settings) for rate in (0.3, 0.04))
    new = series(fast, "Miss on new rows")
    assert 1.1 * new.min() < min(new[0], new[-1])
    assert figure(fast[-1], "Miss on training rows") < 0.1 * new[-1]
    assert series(slow, "Miss on new rows").argmin() > 3 * new.argmin()


def test_only_boosting_finds_the_ring_with_stumps():
    boosted, *averaged = (
        figure(pictures("Free play", method=method, depth=1)[-1], "Wrong on new rows")
        for method in ("boosting", "bagging", "forest")
    )
    assert boosted + 3 < min(averaged)


def test_the_diagnosis_was_best_after_a_few_trees():
    film = frames(BoostTooLong(**exercises()["ensembles/diagnose"].shows.settings))
    new = series(film, "Miss on new rows")
    assert new.argmin() < 10
    assert new[-1] > 1.1 * new.min()


@pytest.mark.parametrize(
    ("options", "met"),
    [
        ({"min_leaf": 30}, [True, True]),
        ({"max_depth": 4}, [True, True]),
        ({}, [True, False]),
        ({"trees": 10, "max_depth": 1}, [False, True]),
    ],
)
def test_the_goal_needs_trees_that_are_simpler_but_not_too_simple(options, met):
    own = Needs(methods=["random_forest"], options=options)

    def report_for(other):
        return task_for("ensembles", other or own, cross_validate=True).report

    goal = exercises()["ensembles/goal"].goal
    assert [part.is_met(part.figure.read(report_for)) for part in goal] == met
