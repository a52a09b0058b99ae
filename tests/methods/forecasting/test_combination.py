"""Theta against statsmodels, and the combination against its members."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from statsmodels.tsa.forecasting.theta import ThetaModel
from statsmodels.tsa.holtwinters import SimpleExpSmoothing

from analytics import InputError, fit
from analytics.methods.forecasting.patterns import moving_season
from data.subscribers import LATER_MONTHS, subscribers

FRAME = subscribers()


def of(key, y, **options):
    return fit(key, pd.DataFrame({"y": y}), "y", holdout=0, **options)


@pytest.mark.parametrize(
    ("y", "season", "method", "theta"),
    [
        (FRAME.coast, "fixed", "mul", 2),
        (FRAME.campus[:-5] - 5_000, "fixed", "add", 3),
        (FRAME.valley, "absent", "add", 2),
    ],
)
def test_theta_agrees_with_statsmodels(y, season, method, theta):
    peer = ThetaModel(
        y.astype(float), period=12, deseasonalize=season == "fixed", use_test=False, method=method
    ).fit()
    alpha, settings = peer.params["alpha"], {"period": 12, "season": season, "theta": theta}
    given = of("theta", y, alpha=alpha, **settings)
    expected = peer.forecast(18, theta).to_numpy()
    assert given.tables["Parameters"].Estimate["Slope of the line"] == approx(peer.params["b0"])
    assert given.forecast(18)["forecast"].to_numpy() == approx(expected, rel=1e-6)
    # Its ThetaModel starts the level at the first value, and we estimate it.
    ours = of("theta", y, **settings).one().fit
    smoothed = SimpleExpSmoothing(ours.adjusted(), initialization_method="estimated").fit()
    assert ours.alpha == approx(smoothed.params["smoothing_level"], abs=1e-3)


def test_with_a_level_that_never_moves_theta_is_halfway_from_the_mean_to_the_line():
    y = np.random.default_rng(1).normal(size=40) + 0.02 * np.arange(40)
    line = np.polyval(np.polyfit(np.arange(40), y, 1), np.arange(40, 44))
    forecasts = of("theta", y, period=1, alpha=0.001).forecast(4)["forecast"]
    assert forecasts.to_numpy() == approx((y.mean() + line) / 2, abs=0.02)


def test_a_moving_season_follows_a_change_and_ignores_noise():
    random, t = np.random.default_rng(0), np.arange(80)
    swing = np.resize([1, -1, 2, -2], 84) * np.where(np.arange(84) < 40, -1, 1)
    coming = moving_season(swing[:80] + 0.1 * t + random.normal(0, 0.1, 80), 4, False)[80:]
    assert coming == approx(swing[80:], abs=0.2)
    invented = [moving_season(noise, 12, False).std() for noise in random.normal(size=(20, 72))]
    assert np.mean(invented) < 0.1  # the means of five years would have 0.43


def test_theta_takes_the_season_that_the_length_allows():
    y = 50 + np.resize([9, 0, -4, -5], 12) + np.random.default_rng(0).normal(0, 0.3, 12)
    seasons = [of("theta", y[:n], period=4).one().fit.season for n in (7, 11, 12)]
    assert seasons == ["absent", "fixed", "moving"]
    with pytest.raises(InputError, match="3 full seasons"):
        of("theta", y[:11], period=4, season="moving")


def test_a_combination_is_the_weighted_mean_of_its_families():
    alone = [
        fit("smoothing", FRAME, "coast"),
        fit("arima", FRAME, "coast", transform="sqrt"),
        fit("theta", FRAME, "coast"),
    ]
    forecasts = np.array([model.forecast()["forecast"] for model in alone])
    errors = pd.DataFrame([FRAME.coast - model.one().fitted() for model in alone]).T.dropna()
    weights = 1 / (errors**2).mean()
    combined = fit("auto_forecast", FRAME, "coast")
    assert combined.tables["Families"]["Weight in the mean"].tolist() == approx(
        (weights / weights.sum()).tolist()
    )
    assert combined.forecast()["forecast"].to_numpy() == approx(np.average(forecasts, 0, weights))
    assert combined.tables["Each family alone"]["MAE"].tolist()[1:] == approx(
        [model.one().backtest.scores["MAE"] for model in alone]
    )
    pair = fit("combination", FRAME, "coast", families=["theta", "smoothing"], weighting="equal")
    assert pair.forecast()["forecast"].to_numpy() == approx(forecasts[::2].mean(axis=0))
    with pytest.raises(InputError, match="two or three families"):
        fit("combination", FRAME, "coast", families=["theta"])


@pytest.mark.parametrize("key", ["auto_forecast", "theta", "smoothing"])
def test_an_update_keeps_every_form_and_the_kind_of_interval(key):
    model = fit(key, FRAME, "coast", holdout=0)
    pd.testing.assert_frame_equal(model.update(FRAME).forecast(), model.forecast(), rtol=1e-4)
    assert model.update(subscribers(LATER_MONTHS)).one().fit.form == model.one().fit.form


def test_inputs_and_outliers_leave_arima_alone():
    model = fit("auto_forecast", FRAME, "online", ["advertising"])
    assert model.one().title.startswith("ARIMA")
    assert any("ARIMA forecasts alone" in notice.text for notice in model.notices)
    assert fit("auto_forecast", FRAME, "harbour", outliers=True).one().title.startswith("ARIMA")


def test_the_options_that_saved_models_have_give_their_old_figures():
    old = {"intervals": "formula"}
    for key, options, expected in (
        ("auto_forecast", old | {"combined": False}, [5058.685, 4801.125, 5316.245]),
        ("smoothing", old, [5058.685, 4801.125, 5316.245]),
        ("arima", old, [5185.254, 4871.45, 5499.058]),
    ):
        last = fit(key, FRAME, "campus", holdout=0, **options).forecast().iloc[-1]
        assert last.tolist() == approx(expected, rel=1e-6)
