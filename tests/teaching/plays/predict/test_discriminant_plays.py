"""The pictures of the lesson on discriminant analysis show what its words say."""

import numpy as np
import pytest
from scipy.spatial.distance import mahalanobis
from scipy.stats import f_oneway
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.metrics import recall_score

from analytics import fit
from analytics.teaching.catalogue import exercises
from analytics.teaching.plays.predict.discriminant.classifying import WeighThePriors
from analytics.teaching.stage.marks import Label
from tests.teaching.playing import figure, frames, step_play
from tests.teaching.tasks import reaches

FOUND = "“Stays” found in new rows", "“Quits” found in new rows"


def sklearn_model(play, prior=0.5):
    """It pools by the classes' sizes, whatever the priors."""
    return LinearDiscriminantAnalysis(priors=[1 - prior, prior]).fit(
        play.cloud.xy, play.cloud.labels
    )


def separation(play, line):
    scores, labels = play.cloud.xy @ line, play.cloud.labels
    return f_oneway(scores[labels == 0], scores[labels == 1]).statistic / (len(scores) - 2)


def found(play):
    return [figure(frames(play)[0], name) for name in FOUND]


@pytest.mark.parametrize("title", ["Project the rows", "Find the best"])
def test_the_line_turns_to_scikit_learns(title):
    play = step_play("discriminant", title)
    first, *_, last = frames(play)
    own, best = separation(play, [play.x, play.y]), separation(play, sklearn_model(play).coef_[0])
    assert figure(first, "Your separation") == round(own, 3)
    assert figure(last, "The best") == round(best, 3) > 2 * own


def test_round_classes_are_parted_along_the_line_between_their_centroids():
    play = step_play("discriminant", "Project the rows")
    x, y = play.centroids[1] - play.centroids[0]
    assert separation(play, [x, y]) > 0.95 * separation(play, sklearn_model(play).coef_[0])
    assert separation(play, [-y, x]) < 0.01


def test_slanting_across_the_classes_cuts_the_variation_within_them():
    play = step_play("discriminant", "Find the best")
    [best] = sklearn_model(play).coef_
    between, within = play.variations(best / np.hypot(*best)) / play.variations(np.array([1, 0]))
    assert best[0] > 0 > best[1]
    assert within < 0.3 < 0.6 < between < 1
    assert separation(play, [0, 1]) < 0.03  # the bill alone


def test_the_new_row_goes_to_the_centroid_that_is_further_by_a_ruler():
    play = step_play("discriminant", "Assign a new row", x=10 / 9, y=35 / 15)
    [picture], row = frames(play), [play.x, play.y]
    plain, scaled = (
        [float(mark.text) for mark in panel.marks if isinstance(mark, Label)]
        for panel in picture.panels[1:]
    )
    assert (figure(picture, "Age"), figure(picture, "Bill")) == (55, 95)
    assert plain[1] < plain[0]
    inverse = np.linalg.inv(np.mean(play.covariances, axis=0))
    expected = [mahalanobis(row, centroid, inverse) for centroid in play.centroids]
    assert scaled == pytest.approx(expected, abs=0.1)
    assert picture.figures["Assigned to"].startswith("Stays")
    assert sklearn_model(play).predict([row]) == 0


def test_a_low_prior_slides_the_boundary_towards_its_class():
    even, rare = (step_play("discriminant", "Change the prior", prior=p) for p in (0.5, 0.1))
    for play in (even, rare):
        predicted = sklearn_model(play, play.prior).predict(play.new.xy)
        recalls = 100 * recall_score(play.new.labels, predicted, average=None)
        assert found(play) == pytest.approx(recalls, abs=1)  # it divides by n, and we by n - 2
    assert np.sign(np.subtract(found(rare), found(even))).tolist() == [1, -1]
    before, after = (frames(play)[0].panels[0].marks[1] for play in (even, rare))
    slopes = [np.polyfit(line.y, line.x, 1)[0] for line in (before, after)]
    assert slopes[0] == pytest.approx(slopes[1], abs=0.01)
    assert after.x.mean() > before.x.mean()


def test_separate_spreads_add_a_boundary_and_find_more_of_the_wide_class():
    pooled, separate = (
        step_play("discriminant", "Unequal spreads", covariance=kind)
        for kind in ("pooled", "separate")
    )
    boundaries = [frames(play)[0].panels[0].marks[1] for play in (pooled, separate)]
    assert [np.isnan(line.x).sum() + 1 for line in boundaries] == [1, 2]
    assert found(separate)[1] > found(pooled)[1] + 8


def test_the_goal_needs_both_the_priors_and_selection():
    assert reaches("discriminant/goal", options={"priors": "sizes", "selection": "stepwise"})
    assert not reaches("discriminant/goal", options={"priors": "sizes"})
    assert not reaches("discriminant/goal", options={"selection": "stepwise"})


def test_the_model_to_diagnose_is_mended_by_its_prior():
    play = WeighThePriors(**exercises()["discriminant/diagnose"].shows.settings)
    stays, quits = found(play)
    assert stays < 75 < 95 < quits
    assert sum(found(play.but(prior=0.5))) > stays + quits + 10


def test_the_best_separation_is_the_eigenvalue_of_build():
    play = step_play("discriminant", "Find the best")
    model = fit("discriminant", play.cloud.table(play.fields), "Customer")
    [eigenvalue], _ = model.scatter.canonical_functions()
    assert figure(frames(play)[-1], "The best") == round(eigenvalue, 3)


def test_the_tallest_bell_fits_in_its_panel():
    bells = frames(step_play("discriminant", "Unequal spreads", covariance="separate"))[0].panels[1]
    assert bells.marks[2].y.max() < bells.y.high
