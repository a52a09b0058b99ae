"""The pictures of the lesson on Cox regression show what its words say."""

import numpy as np
import pytest
from lifelines import KaplanMeierFitter
from statsmodels.duration.hazard_regression import PHReg

from analytics.teaching.answers import Needs
from analytics.teaching.catalogue import exercises
from analytics.teaching.plays.time.survival.cohorts import CrossTheCurves
from analytics.teaching.plays.time.survival.lifelines import IS_ONLINE, NAMES, POWERS, FitTheRatio
from tests.teaching.playing import figure, frames, step_play
from tests.teaching.tasks import reaches, task_for


def last(title, **settings):
    return frames(step_play("cox", title, **settings))[-1]


def moved(name, month):
    months = list(FitTheRatio().months)
    months[NAMES.index(name)] = month
    return months


@pytest.mark.parametrize("month", [6, 12, 18])
def test_only_using_the_censored_while_watched_finds_the_truth(month):
    drop, leave, keep = (
        last("Censoring", treatment=treatment, month=month)
        for treatment in ("drop", "leave", "keep")
    )
    truth = figure(keep, f"Truth at month {month}")
    assert figure(keep, "Estimate") == pytest.approx(truth, abs=5)
    assert max(figure(picture, "Estimate") for picture in (drop, leave)) < truth - 8


def test_the_curve_is_that_of_lifelines_and_stays_level_when_one_is_censored():
    play = step_play("cox", "The risk set")
    pictures, peer = frames(play), KaplanMeierFitter().fit(play.time, play.event)
    shares = [figure(picture, "Still customers") for picture in pictures]
    assert shares == pytest.approx(100 * peer.predict(range(25)).to_numpy(), abs=0.5)
    for month, at_risk in peer.event_table["at_risk"].items():
        assert figure(pictures[int(month)], "At risk") == at_risk
    assert (NAMES[1], play.months[1], play.left[1]) == ("B", 3, False)
    assert shares[2] == shares[3] > shares[4]


def test_watching_one_for_longer_raises_the_curve_and_the_last_can_take_it_to_zero():
    def end(**settings):
        return figure(last("Move a line", **settings), "Still customers")

    assert (end(), end(months=moved("B", 24))) == (20, 30)
    assert end(left=[*FitTheRatio().left[:-1], True]) == 0


def test_a_dragged_end_lands_on_a_month_in_view():
    assert [FitTheRatio(months=moved("A", at)).months[0] for at in (0, 6.7, 31)] == [1, 7, 24]


def test_twice_the_hazard_leaves_half_of_a_half():
    picture = last("Hazard ratio", ratio=2)
    assert list(picture.figures.values()) == ["2.0", "50%", "75%"]


def test_the_likelihood_and_its_peak_are_those_of_statsmodels():
    play = step_play("cox", "Fit the ratio")
    peer = PHReg(play.time, IS_ONLINE[:, None], play.event, ties="breslow")
    assert np.log(play.curve) == pytest.approx([peer.loglike([b]) for b in POWERS * np.log(2)])
    best = np.exp(peer.fit().params[0])
    assert figure(frames(play)[-1], "The algorithm's") == pytest.approx(best, abs=0.005)


def test_only_the_order_of_leaving_matters():
    def best(**settings):
        return figure(last("Fit the ratio", **settings), "The algorithm's")

    assert best(months=moved("K", 19)) == best() != best(months=moved("E", 15))


def test_any_lifelines_end_at_the_peak_or_say_that_there_is_none():
    random = np.random.default_rng(0)
    for share in np.linspace(0, 1, 60):
        months, left = random.integers(1, 25, 12), random.random(12) < share
        play = FitTheRatio(months=months.tolist(), left=left.tolist())
        if steps := play.search():
            assert steps[-1] == pytest.approx(POWERS[play.curve.argmax()], abs=0.1)
        else:
            assert "no peak" in frames(play)[-1].caption


def test_cox_finds_a_steady_ratio_but_averages_a_changing_one():
    assert figure(last("Crossing curves"), "Cox's hazard ratio") == pytest.approx(2, abs=0.1)
    crossing = last("Crossing curves", late=-1)
    [diagnosed] = frames(CrossTheCurves(**exercises()["cox/diagnose"].shows.settings))
    for picture in (crossing, diagnosed):
        assert figure(picture, "Cox's hazard ratio") == pytest.approx(1, abs=0.15)
        shop, online = (np.interp([4, 24], one.x, one.y) for one in picture.panels[-1].marks)
        assert np.sign(online - shop).tolist() == [-1, 1]


def test_the_goal_needs_the_idle_inputs_left_out():
    stepwise = {"selection": "stepwise"}
    assert reaches("cox/goal", options=stepwise)
    model = task_for("cox", Needs(methods=["cox"], options=stepwise)).model
    assert set(model.unused_inputs) == {"gender", "income"}
    assert not reaches("cox/goal")
