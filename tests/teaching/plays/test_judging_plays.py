"""The pictures of the lesson on judging a model show what its words say."""

import numpy as np
import pytest
from scipy.stats import ks_2samp, norm
from sklearn import metrics
from sklearn.linear_model import LogisticRegression

from analytics.teaching.catalogue import exercises
from analytics.teaching.plays.judge.judging.cutoffs import PriceTheCutoff
from analytics.teaching.plays.judge.judging.score_sheet import EDGES, ScoreSheet
from analytics.teaching.textbook.judge import roc
from analytics.teaching.twenty_scores import twenty_scores
from tests.teaching.playing import figure, frames, step_play
from tests.teaching.tasks import reaches

ROWS = ScoreSheet.of_customers()
SENSITIVITY, SPECIFICITY = "Share found (sensitivity)", "Share cleared (specificity)"


def picture(title, **settings):
    return frames(step_play("evaluation", title, **settings))[-1]


def test_the_textbook_curve_is_scikit_learns_even_with_ties():
    scores, positive = ROWS.scores.round(1), ROWS.positive
    *theirs, _ = metrics.roc_curve(positive, scores, drop_intermediate=False)
    np.testing.assert_allclose(np.transpose(list(roc.roc_curve(scores, positive))), theirs)
    assert roc.auc(scores, positive) == pytest.approx(metrics.roc_auc_score(positive, scores))


def test_the_matrix_is_scikit_learns():
    (tn, fp), (fn, tp) = metrics.confusion_matrix(ROWS.positive, ROWS.scores >= 0.3)
    shown = picture("Count mistakes", cutoff=0.3)
    for panel in shown.panels:
        texts = [mark.text for mark in panel.marks if hasattr(mark, "text")]
        assert [int(text.split()[0]) for text in texts] == [tp, fn, fp, tn]
    assert figure(shown, SENSITIVITY) == pytest.approx(100 * tp / (tp + fn), abs=0.051)
    assert figure(shown, SPECIFICITY) == pytest.approx(100 * tn / (tn + fp), abs=0.051)


def test_a_cutoff_trades_one_mistake_for_the_other():
    _, missed, alarms, _ = np.transpose([ROWS.confusion(cutoff) for cutoff in EDGES])
    assert np.diff(missed).min() >= 0 >= np.diff(alarms).max()
    assert (missed + alarms).min() > 200


def test_a_rare_class_gives_a_high_accuracy_with_nobody_found():
    pictures = [picture("Beat the baseline", quitters=share) for share in (40, 20, 10, 2)]
    accuracies = [figure(one, "Accuracy") for one in pictures]
    found = [figure(one, "Quitters found") for one in pictures]
    assert accuracies == sorted(accuracies)
    assert found == sorted(found, reverse=True)
    assert (accuracies[-1], found[-1], figure(pictures[-1], "Lead over the baseline")) == (98, 0, 0)


def test_a_yes_steps_up_and_a_no_steps_right():
    pictures = frames(step_play("evaluation", "Build a ROC curve"))
    people = twenty_scores().sort_values("score", ascending=False)
    is_yes = (people.outcome == "yes").tolist()
    for name, moves in (("Sensitivity", is_yes), ("False positive rate", np.invert(is_yes))):
        assert list(np.sign(np.diff([figure(one, name) for one in pictures]))) == list(moves)
    theirs = metrics.roc_auc_score(is_yes, people.score)
    assert figure(pictures[-1], "Area under the curve") == round(theirs, 2)


@pytest.mark.parametrize(
    ("quits", "spread"), [(0.4, 0.08), (0.48, 0.08), (0.48, 0.04), (0.24, 0.04)]
)
def test_the_auc_is_that_of_two_normal_distributions(quits, spread):
    shown, distance = picture("Part the scores", quits=quits, spread=spread), (quits - 0.4) / spread
    assert figure(shown, "AUC") == pytest.approx(norm.cdf(distance / 2**0.5), abs=0.006)
    assert figure(shown, "Spreads apart (Mahalanobis)") == pytest.approx(abs(distance))


def test_ks_is_scipys():
    bell = norm.ppf((np.arange(300) + 0.5) / 300)
    shown = figure(picture("Part the scores"), "Height above the diagonal (KS)")
    assert shown == round(ks_2samp(bell, bell + 2).statistic, 2)


@pytest.mark.parametrize("cost", [2, 4, 7])
def test_profit_peaks_near_the_cost_over_the_revenue(cost):
    pictures = [picture("Put a price on it", cutoff=one, cost=cost) for one in EDGES.tolist()]
    profits, accuracies = (
        [figure(one, name) for one in pictures] for name in ("Profit", "Accuracy")
    )
    assert EDGES[np.argmax(profits)] == pytest.approx(cost / 10, abs=0.03)
    assert EDGES[np.argmax(accuracies)] == pytest.approx(0.5, abs=0.03)


def test_the_matrix_the_profit_and_the_roc_point_follow_one_cutoff():
    (tn, fp), (fn, tp) = metrics.confusion_matrix(ROWS.positive, ROWS.scores >= 0.3)
    _, matrix, profit, curve = picture("Put a price on it", cutoff=0.3).panels
    assert [int(label.text.split()[0]) for label in matrix.marks[1:]] == [tp, fn, fp, tn]
    assert profit.marks[-1].y == 10 * tp - 2 * (tp + fp)
    point = curve.marks[-1]
    assert (point.x, point.y) == pytest.approx((fp / (fp + tn), tp / (tp + fn)))


def test_lift_falls_to_one():
    lifts = [figure(picture("Call the top", called=n / 10), "Lift") for n in range(1, 11)]
    assert lifts == sorted(lifts, reverse=True)
    assert lifts[-1] == 1
    top = ROWS.positive[np.argsort(-ROWS.scores)[:200]]
    assert lifts[1] == pytest.approx(top.mean() / ROWS.positive.mean(), abs=0.006)


def test_free_play_judges_the_model_on_new_rows():
    play = step_play("evaluation", "Free play", cutoff=0.3)
    theirs = LogisticRegression(C=1e9).fit(play.cloud.xy, play.cloud.labels)
    found = metrics.recall_score(play.new.labels, theirs.predict_proba(play.new.xy)[:, 1] >= 0.3)
    assert figure(frames(play)[0], SENSITIVITY) == pytest.approx(100 * found, abs=0.5)
    assert figure(picture("Free play", shape="Ring"), "Accuracy") < 60


def test_the_diagnosis_has_good_scores_and_a_poor_cutoff():
    play = PriceTheCutoff(**exercises()["evaluation/diagnose"].shows.settings)
    found, missed, alarms, _ = ROWS.confusion(play.cutoff)
    assert found + missed == 400
    assert missed > 2 * found > 2 * alarms
    assert round(metrics.roc_auc_score(ROWS.positive, ROWS.scores), 2) == 0.76


def test_the_goal_needs_a_cutoff_near_the_classs_share():
    assert reaches("evaluation/goal", options={"cutoff": 0.25})
    assert not reaches("evaluation/goal")
    assert not reaches("evaluation/goal", options={"cutoff": 0.15})
