"""The pictures of the lesson on finding the best model show what its words say."""

import numpy as np
import pytest
from scipy.stats import binom, sem
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import PredefinedSplit, cross_val_score

from analytics.teaching.plays.judge.comparing.contest import CONTESTANTS
from analytics.teaching.textbook.judge.cross_validation import deal, summary
from tests.teaching.playing import figure, frames, step_play
from tests.teaching.tasks import reaches


def pictures(title, **settings):
    return frames(step_play("auto-models", title, **settings))


def test_the_textbook_folds_score_as_scikit_learns_do():
    cloud = step_play("auto-models", "Reshuffle").cloud
    folds = deal(cloud.labels, 5, 0)
    assert np.ptp(np.bincount(folds, cloud.labels)) <= 1
    model = LogisticRegression(C=1e9, tol=1e-8)
    theirs = cross_val_score(model, cloud.xy, cloud.labels, cv=PredefinedSplit(folds))
    ours = CONTESTANTS[0].fold_scores(cloud)
    assert ours == pytest.approx(theirs)
    assert summary(ours) == pytest.approx((theirs.mean(), sem(theirs)))


@pytest.mark.parametrize("settings", [{}, {"sample": 1}, {"sample": 2}])
def test_splits_differ_by_fifteen_points(settings):
    last = pictures("One lucky split", **settings)[-1]
    assert figure(last, "Highest") - figure(last, "Lowest") >= 15
    assert "of the 20 hollow" in last.caption


def test_every_row_is_hollow_once_and_the_mean_is_of_the_folds():
    *rounds, last = pictures("Rotate the folds")
    hollow = [one.panels[0].marks[-2].hollow for one in rounds]
    assert np.sum(hollow, axis=0).tolist() == [1] * 100
    scores = [figure(one, "This fold") for one in rounds]
    assert [5 * (20 - len(one.panels[0].marks[-1].x)) for one in rounds] == scores  # the rings
    assert figure(last, "Mean") == pytest.approx(np.mean(scores))
    assert figure(last, "Standard error") == pytest.approx(sem(scores), abs=0.051)


def test_close_methods_swap_places():
    shuffles = pictures("Reshuffle")
    assert len({one.figures["Winner"] for one in shuffles} - {"A tie"}) > 1
    first = shuffles[0]  # which the diagnosis shows
    assert first.figures["Winner"] == "Neighbours"
    assert figure(first, "Its lead") < figure(first, "Standard error")


def test_a_winner_that_only_guesses_the_commoner_class_is_not_praised():
    x, y = np.random.default_rng(0).uniform(-3, 3, (2, 150))
    points = np.column_stack([x, y, np.arange(150) < 9]).tolist()
    assert "commoner class, at 94%" in pictures("Free play", points=points)[0].caption
    assert not any("commoner" in one.caption for one in pictures("Reshuffle"))


def test_cross_validation_chooses_a_middling_depth_that_holds_on_new_rows():
    *depths, chosen = pictures("Tune a setting")
    training = [figure(one, "Training") for one in depths]
    assert training == sorted(training)
    assert "chooses depth 3, and training accuracy would choose 7" in chosen.caption
    assert figure(chosen, "New rows") > chosen.panels[1].marks[4].y[-1] * 100 + 3
    assert not any("New rows" in one.figures for one in depths)


def test_the_best_of_fifty_coins_scores_a_little_over_sixty():
    [picture] = pictures("Peek at the test", tries=50)
    assert 60 < figure(picture, "Winner on test rows") < 65
    assert figure(picture, "On new rows") == pytest.approx(50, abs=2)
    assert 60 < binom.ppf(0.5 ** (1 / 50), 100, 0.5) < 65  # the median of such winners


def test_each_method_wins_on_one_shape():
    shapes = step_play("auto-models", "No best method").shapes
    winners = [pictures("No best method", shape=one)[0].figures["Best here"] for one in shapes]
    assert winners == ["Logistic", "Tree", "Neighbours"]


def test_the_goal_needs_a_limit_on_fields():
    methods = ["cart", "quest", "logistic", "naive_bayes", "discriminant"]
    assert reaches("auto-models/goal", options={"methods": methods, "max_fields": 4})
    assert not reaches("auto-models/goal", options={"methods": methods})
