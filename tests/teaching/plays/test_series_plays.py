"""The pictures of the lesson on time series show what its words say."""

import numpy as np
import pytest
from sklearn.metrics import mean_absolute_error
from statsmodels.tsa.holtwinters import ExponentialSmoothing
from statsmodels.tsa.stattools import acf

from analytics.teaching.catalogue import exercises
from analytics.teaching.plays.time.series.smoothing import SmoothAndForecast
from tests.teaching.playing import figure, frames, step_play
from tests.teaching.tasks import reaches

any_sample = pytest.mark.parametrize("sample", [1, 2, 3])


def play_of(title, **settings):
    return step_play("time-series", title, **settings)


def at_end(title, name, **settings):
    return figure(frames(play_of(title, **settings))[-1], name)


@any_sample
def test_a_rising_series_falls_in_nearly_half_its_months(sample):
    assert at_end("Build a series", "Months that fell") == 0
    assert (
        38 < at_end("Build a series", "Months that fell", season=20, noise=4, sample=sample) <= 52
    )


@any_sample
def test_a_low_weight_suits_noise(sample):
    low, middle, high = (
        at_end("Smooth the noise", "Recent MAE", alpha=alpha, sample=sample)
        for alpha in (0.1, 0.5, 0.9)
    )
    assert low < middle < high


@any_sample
def test_a_level_lags_behind_a_trend_until_it_has_a_small_trend_weight(sample):
    assert at_end("Add a trend", "Forecasts too low", sample=sample) >= 27
    none, small, large = (
        at_end("Add a trend", "Recent MAE", gamma=gamma, sample=sample) for gamma in (0, 0.1, 1)
    )
    assert small < min(none, large)


@any_sample
def test_the_season_is_learned_by_the_second_year(sample):
    learned, ignored = (
        play_of("Add a season", delta=delta, sample=sample).errors for delta in (0.8, 0)
    )
    assert learned[:12] == pytest.approx(ignored[:12])
    assert abs(learned[12:24]).mean() < 0.6 * abs(ignored[12:24]).mean()


def test_the_errors_are_those_of_statsmodels():
    play = play_of("Add a season")
    start = {"initial_level": 100, "initial_trend": 0, "initial_seasonal": np.zeros(12)}
    form = {"trend": "add", "seasonal": "add", "seasonal_periods": 12}
    peer = ExponentialSmoothing(play.sales[:60], initialization_method="known", **form, **start)
    # Its season is corrected from the old level, so its weight is on another scale.
    fitted = peer.fit(play.alpha, play.gamma, play.delta * (1 - play.alpha), optimized=False)
    assert play.errors == pytest.approx(fitted.resid)


@any_sample
def test_a_missed_season_shows_in_the_autocorrelations(sample):
    def shown(name, **settings):
        return at_end("Check the errors", name, sample=sample, **settings)

    expected = acf(play_of("Check the errors", sample=sample).errors[24:], nlags=12)[[6, 12]]
    half, whole = (shown("Autocorrelation", lag=lag) for lag in (6, 12))
    assert [half, whole] == pytest.approx(expected, abs=0.005)
    assert half < -0.5 < 0.5 < whole
    missed, learned = (shown("Bars beyond the band", lag=18, delta=delta) for delta in (0, 0.8))
    assert learned <= 3 < 10 <= missed


@any_sample
def test_high_weights_usually_lose_to_naive_and_low_ones_win(sample):
    def wins(**weights):
        return at_end("Test the forecast", "The model wins", reveal=True, sample=sample, **weights)

    assert wins() < 0.4 * 37
    assert wins(alpha=0.15, gamma=0.15) > 0.9 * 37


def test_the_maes_are_those_of_the_lines_drawn():
    [picture] = frames(play_of("Test the forecast", reveal=True, origin=40))
    *_, naive, model, _, actual = picture.panels[0].marks
    for name, line in (("Model MAE", model), ("Naive MAE", naive)):
        expected = mean_absolute_error(actual.y, line.y)
        assert figure(picture, name) == pytest.approx(expected, abs=0.05)


def test_the_interval_widens_with_every_month():
    band = frames(play_of("Test the forecast"))[0].panels[0].marks[0].y
    assert (np.diff(band[:11:-1] - band[:12]) > 0).all()


def test_the_diagnosed_errors_repeat_each_year_and_go_both_ways():
    play = SmoothAndForecast(**exercises()["time-series/diagnose"].shows.settings)
    assert acf(play.errors, nlags=12)[12] > 0.6
    assert 18 <= figure(frames(play)[-1], "Forecasts too low") <= 21


def test_the_goal_needs_logarithms():
    assert reaches("time-series/goal", options={"transform": "log"})
    assert not reaches("time-series/goal")
