"""The pictures of the lesson on preparing data show what its words say."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.feature_selection import SelectKBest
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression

from analytics.teaching.plays.prepare.leaking import COIN, KEPT, TRAINING
from analytics.teaching.textbook.prepare import recipe
from tests.teaching.playing import figure, frames, step_play
from tests.teaching.tasks import reaches


def pictures(title, **settings):
    return frames(step_play("prepare", title, **settings))


def test_a_slip_lifts_the_mean_above_every_other_bill_but_hardly_moves_the_median():
    [before], [after] = pictures("One wrong value"), pictures("One wrong value", bill=400)
    assert (figure(before, "Mean"), figure(before, "Median")) == (60, 60)
    assert (figure(after, "Mean"), figure(after, "Median")) == (100, 65)
    assert "8 are below the mean" in after.caption


def test_the_mean_blurs_the_trend_and_dropping_lowers_the_mean():
    [drop], [mean], [tree] = (
        pictures("Missing values", filling=one) for one in ("drop", "mean", "tree")
    )
    assert figure(mean, "Correlation") < 0.8 < 0.9 < figure(drop, "Correlation")
    assert figure(tree, "Correlation") > 0.9
    assert drop.figures["Mean bill"] == mean.figures["Mean bill"] == "54 (truly 61)"
    assert figure(tree, "Mean bill") == pytest.approx(61, abs=1)
    dots = mean.panels[0].marks[0]
    assert figure(mean, "Correlation") == round(stats.pearsonr(dots.x, dots.y).statistic, 2)


def test_the_log_spreads_the_crowd_and_keeps_the_order():
    first, *_, last = pictures("A long tail")
    before, after = (picture.panels[0].marks[0].x for picture in (first, last))
    assert (before.argsort() == after.argsort()).all()
    assert figure(first, "Skewness") == round(stats.skew(before, bias=False), 1) > 2
    assert abs(figure(last, "Skewness")) < 0.3
    assert figure(first, "In the left quarter") > 75 > 25 > figure(last, "In the left quarter")
    ticks = {text: place for place, text in last.panels[0].x.ticks}
    assert ticks["100"] - ticks["10"] == pytest.approx(ticks["1,000"] - ticks["100"])


def test_other_edges_show_the_ages_that_quit():
    [even], [fitted] = pictures("Make bins"), pictures("Make bins", edges=(45, 35))
    assert np.ptp(even.panels[1].marks[0].y1[:2]) < 0.05
    decades = [pictures("Make bins", edges=(age, age + 10))[0] for age in range(21, 70)]
    best = max(one.panels[1].marks[0].y1[1] for one in decades)
    assert figure(even, "Highest share") == 25
    assert 65 < figure(fitted, "Highest share") <= round(100 * best) < 75


def test_bins_may_be_empty():
    [picture] = pictures("Make bins", edges=(20, 20))
    assert [label.text[-6:] for label in picture.panels[1].marks[1:]] == ["of 240"]


def test_balancing_finds_most_quitters_and_lowers_the_accuracy():
    play = step_play("prepare", "A rare class", copies=9)
    [before], [after] = pictures("A rare class"), frames(play)
    assert before.panels[1].marks[0].x1[1] < 0.3 < 0.7 < after.panels[1].marks[0].x1[1]
    assert figure(after, "Accuracy on new rows") < figure(before, "Accuracy on new rows") - 10
    assert play.new.labels.mean() == pytest.approx(0.1, abs=0.01)
    weighted = LogisticRegression(C=1e9, class_weight={0: 1, 1: 9}, tol=1e-8)
    score = weighted.fit(play.cloud.xy, play.cloud.labels).score(play.new.xy, play.new.labels)
    assert figure(after, "Accuracy on new rows") == pytest.approx(100 * score, abs=0.05)


@pytest.mark.parametrize(("early", "on_test_rows"), [(True, 0.7), (False, 0.5)])
def test_noise_passes_the_test_only_if_the_test_rows_helped_to_pick_it(early, on_test_rows):
    plays = [step_play("prepare", "Leak the answers", early=early, sample=n) for n in range(1, 21)]
    accuracies = np.array([play.accuracies for play in plays])
    assert accuracies[:, 1].mean() == pytest.approx(on_test_rows, abs=0.03)
    assert accuracies[0, 1] == pytest.approx(on_test_rows, abs=0.07)
    assert accuracies[:, 2] == pytest.approx(0.5, abs=0.04)
    noise, seen = plays[0].noise, slice(None) if early else TRAINING
    best = SelectKBest(k=KEPT).fit(noise[seen], COIN[: len(noise)][seen])
    assert sorted(plays[0].picked) == best.get_support(indices=True).tolist()


def test_the_log_straightens_the_free_plays_dots_best():
    def correlation(**steps):
        return float(pictures("Free play", **steps)[0].figures["Correlation"].split()[-1])

    assert correlation(log=True) > max(correlation(), correlation(cap=True), correlation(bins=5))


def own_recipe(values, **steps):
    """Free play on a field whose positions are rounded, as those of a student's data are."""
    origin, unit = values.max() / 2, values.max() / 5.60008
    x, y = ((values - origin) / unit).round(4), np.linspace(-2, 2, len(values))
    points = np.column_stack([x, y, 0 * x]).tolist()
    own = {
        "fields": [["Gifts", origin, unit], ["Age"]],
        "points": points,
        "new": points,
        "source": "",
    }
    return step_play("prepare", "Free play", own=own, **steps)


def test_a_zero_in_a_students_field_is_moved_up_to_one_before_the_log():
    gifts = np.arange(20.0)
    logs, _ = own_recipe(gifts, log=True).prepared()
    assert logs == pytest.approx(np.log1p(gifts), abs=0.001)


@pytest.mark.parametrize("usual", [0, 9])
def test_a_field_that_nearly_always_has_one_value_can_be_binned(usual):
    [picture] = frames(own_recipe(np.array([usual] * 28 + [4, 9 - usual]), bins=2))
    assert "nan" not in str(picture.figures)


def test_the_textbook_steps_agree_with_the_libraries():
    values, edges = np.random.default_rng(0).lognormal(size=100), np.array([0.5, 2])
    gappy = np.where(values > 2, np.nan, values)
    filled = SimpleImputer().fit(gappy[:50, None]).transform(gappy[:, None])
    assert recipe.fill_with_mean(gappy, gappy[:50]) == pytest.approx(filled[:, 0])
    limit = values.mean() + 3 * pd.Series(values).std()
    assert recipe.cap_outliers(values, values).max() == pytest.approx(limit)
    assert (recipe.bin_numbers(values, edges) == np.digitize(values, edges)).all()
    for power in (0, 0.5):
        assert recipe.shorten_tail(values, power) == pytest.approx(stats.boxcox(values, power))


def test_the_goal_needs_balancing():
    assert reaches("prepare/goal", steps=["impute", "balance"])
    assert not reaches("prepare/goal")
