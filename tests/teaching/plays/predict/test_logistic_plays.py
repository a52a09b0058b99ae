"""The pictures of the lesson on logistic regression show what its words say."""

import numpy as np
import pytest
import statsmodels.api as sm
from sklearn.metrics import confusion_matrix

from analytics.teaching.catalogue import exercises
from analytics.teaching.plays.predict.logistic.fitting import ClimbTheLikelihood
from analytics.teaching.stage.marks import Label, Polyline
from tests.teaching.playing import figure, frames, step_play
from tests.teaching.tasks import reaches


def picture(title, **settings):
    return frames(step_play("logistic", title, **settings))[-1]


def logit(play):
    return sm.Logit(play.cloud.labels, sm.add_constant(play.cloud.x)).fit(disp=False)


def test_a_points_height_decides_its_class():
    play = ClimbTheLikelihood(points=[(-1, 0.2, 1), (0, 0.9, 0), (1, -0.05, 0)])
    assert play.drawn.points() == [(-1, 0, 0), (0, 1, 1), (1, 0, 0)]


def test_the_line_passes_both_limits_and_the_curve_does_not():
    low, high = (picture("Why not a line?", x=x, curve=True) for x in (-3, 3))
    assert figure(low, "The line says") < 0 < figure(low, "The S-curve says")
    assert figure(high, "The line says") > 100 > figure(high, "The S-curve says")
    assert 0 < figure(picture("Why not a line?"), "The line says") < 100


def test_the_likeliest_curve_is_statsmodels_and_neither_sheer_nor_flat():
    fit = logit(step_play("logistic", "Fit the S-curve"))
    best, (constant, slope) = round(100 * np.exp(fit.llf / fit.nobs), 1), fit.params
    low, high = (np.log([1 / 9, 9]) - constant) / slope
    shown = picture("Fit the S-curve", low=low, high=high)
    assert figure(shown, "Likelihood per row") == figure(shown, "The best possible") == best
    sheer, flat = (
        figure(picture("Fit the S-curve", low=low, high=high), "Likelihood per row")
        for low, high in ((0.4, 0.4), (-3, 3))
    )
    assert sheer < 10 < flat < best


@pytest.mark.parametrize("sample", range(1, 6))
def test_newtons_method_reaches_the_top_in_a_few_steps(sample):
    play = step_play("logistic", "Let it climb", sample=sample)
    pictures = frames(play)
    assert figure(pictures[-1], "Steps") < 10
    assert (np.diff([figure(one, "Likelihood per row") for one in pictures]) >= 0).all()
    assert play.steps[-1].deviance == pytest.approx(-2 * logit(play).llf, abs=0.002)


def test_separation_is_named():
    assert "separation" in picture("Let it climb", noise=0).caption
    assert "separation" in picture("Free play", noise=0).caption
    assert "separation" not in picture("Free play").caption


def test_a_step_multiplies_the_odds_alike_everywhere_and_the_log_odds_are_straight():
    play = step_play("logistic", "Read the odds")
    ratio, rises = np.exp(logit(play).params[1] * 10 / play.fields.across.unit), []
    for x in (-2, 0.4, 2):
        shown = picture("Read the odds", x=x)
        before, after = map(float, shown.figures["Odds"].split("→"))
        assert "adds 10 to Bill" in shown.caption
        assert figure(shown, "Odds multiplied by") == pytest.approx(ratio, rel=0.01)
        assert after / before == pytest.approx(ratio, rel=0.02)
        rises.append(after / (1 + after) - before / (1 + before))
    assert rises[1] > 3 * max(rises[0], rises[2])
    line = picture("Read the odds", scale="log_odds").panels[1].marks[0]
    assert np.diff(line.y, 2) == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize(("cost", "best"), [(2, 0.2), (5, 0.5), (8, 0.8)])
def test_the_best_cutoff_follows_the_cost(cost, best):
    def profit(cutoff):
        return figure(picture("Move the cut-off", cutoff=cutoff, cost=cost), "Profit")

    assert max((0.02, 0.2, 0.5, 0.8), key=profit) == best


def test_the_matrix_is_scikit_learns():
    play = step_play("logistic", "Move the cut-off", cutoff=0.2)
    is_offered = logit(play).predict(sm.add_constant(play.new.x)) >= 0.2
    (tn, fp), (fn, tp) = confusion_matrix(play.new.labels, is_offered)
    [shown] = frames(play)
    cells = [int(mark.text) for mark in shown.panels[2].marks if isinstance(mark, Label)]
    assert cells == [fp, tn, tp, fn]
    assert figure(shown, "Profit") == 10 * tp - 2 * (tp + fp)


def test_two_inputs_give_a_straight_boundary_once_the_film_is_played():
    play = step_play("logistic", "Use two inputs")
    first, *_, last = (
        next(mark for mark in one.panels[0].marks if isinstance(mark, Polyline))
        for one in frames(play)
    )
    fit = sm.Logit(play.cloud.labels, sm.add_constant(play.cloud.xy)).fit(disp=False)
    assert not len(first.x)
    assert fit.predict(sm.add_constant(np.c_[last.x, last.y])) == pytest.approx(0.5, abs=0.01)


def test_a_ring_needs_the_squares():
    straight, curved = (picture("Use two inputs", shape="Ring", curved=on) for on in (False, True))
    assert figure(straight, "On new rows") < 65 < 75 < figure(curved, "On new rows")


def test_the_goal_needs_a_cutoff_that_is_low_but_not_too_low():
    assert reaches("logistic/goal", options={"cutoff": 0.18})
    assert not reaches("logistic/goal", options={"cutoff": 0.1})
    assert not reaches("logistic/goal")


def test_the_curve_to_diagnose_is_flat_though_the_input_matters():
    play = ClimbTheLikelihood(**exercises()["logistic/diagnose"].shows.settings)
    x, labels = play.cloud.x, play.cloud.labels
    assert abs(play.fitted.slope) < 0.25
    assert labels[abs(x) < 1].mean() < 0.15 < 0.85 < labels[abs(x) > 2].mean()


def test_newtons_method_reaches_the_top_when_a_full_step_would_overshoot():
    stayers = [(x, 0, 0) for x in np.linspace(-2.8, -1.5, 100)]
    quitters = [(x, 1, 1) for x in (-2, 1, 2, 2.5)]
    play = ClimbTheLikelihood(points=[*stayers, (1.5, 0, 0), *quitters])
    fit = sm.Logit(play.cloud.labels, sm.add_constant(play.cloud.x)).fit(method="bfgs", disp=False)
    assert play.steps[-1].deviance == pytest.approx(-2 * fit.llf, abs=0.002)
