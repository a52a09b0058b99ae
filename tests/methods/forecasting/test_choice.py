"""The automatic choice finds a growing season, and keeps up with the seasonal naive forecast."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from pytest import approx

from analytics import fit, read_table
from analytics.methods.forecasting.naive import is_far_behind
from analytics.methods.forecasting.orders import fit_arima
from analytics.methods.forecasting.patterns import seasonal_strength
from analytics.methods.forecasting.smoothing import smoothing_fits
from data.catalogue import samples

KEYS = ["arima", "smoothing", "auto_forecast"]


def growing(seed):
    """Quarterly visitors whose swing grows faster than their number."""
    t, noise = np.arange(104), np.random.default_rng(seed).normal(0, 0.06, 104)
    swing = np.resize([0.9, 0.8, -1.0, -0.7], 104) * t / 104
    return 200 * np.exp(0.03 * t + swing + noise)


def late_season(seed):
    """A wandering series that has settled into a smooth season in its last five years."""
    random = np.random.default_rng(seed)
    past = random.normal(0, 4, 240).cumsum()
    return 200 + np.append(
        past, past[-1] + 6 * np.sin(np.arange(60) * np.pi / 6) + random.normal(0, 0.3, 60)
    )


def searched(key, y, period, **options):
    return fit(key, pd.DataFrame({"y": y}), "y", period=period, holdout=0, **options)


@pytest.mark.parametrize("seed", range(3))
def test_a_growing_season_is_as_strong_as_stl_finds_it(seed):
    from statsmodels.tsa.seasonal import STL

    y = growing(seed)
    parts = STL(y, 4, seasonal=11, seasonal_deg=0).fit()
    expected = 1 - parts.resid.var() / (parts.resid + parts.seasonal).var()
    assert seasonal_strength(y, 4) == approx(expected, abs=0.03)
    assert seasonal_strength(y, 4, steady=True) < 0.64
    forecasts = searched("arima", y[:-4], 4, naive_check=False).forecast(4)["forecast"]
    assert forecasts.to_numpy() == approx(y[-4:], rel=0.3)


@pytest.mark.parametrize("key", KEYS)
def test_a_search_never_ends_far_behind_the_naive_forecast(key):
    y = late_season(0)
    known, later = y[:-12], y[-12:]
    checked, unchecked = (
        np.abs(searched(key, known, 12, naive_check=check).forecast(12)["forecast"] - later).mean()
        for check in (True, False)
    )
    assert checked < 1.5 * np.abs(known[-12:] - later).mean() < unchecked


def test_a_named_model_is_not_replaced():
    y = late_season(0)
    for key, options in (("arima", {"order": (0, 1, 0)}), ("smoothing", {"form": "simple"})):
        assert is_far_behind(searched(key, y, 12, **options).one().fit, y, 12)


def test_a_forecast_from_the_past_starts_with_the_one_step_forecast():
    y = growing(0)
    inputs = {"x": np.random.default_rng(1).normal(size=120)}
    for model in (fit_arima(y, 4, inputs, (1, 1, 1), (0, 1, 1)), next(smoothing_fits(y, 4))):
        firsts = [model.forecast_from(origin, 3)[0] for origin in range(90, 100)]
        assert firsts == approx(model.fitted()[90:100])


def test_the_awkward_file(course):
    model = fit("arima", read_table(course.parent / "awkward" / "growing_season.csv"), "visitors")
    auto_arima = [10847, 9713, 1546, 2293]  # statsforecast's, which picks other orders
    assert model.forecast(4)["forecast"].tolist() == approx(auto_arima, rel=0.1)


def test_a_named_form_gets_past_a_local_minimum():
    y = samples()["subscribers"].load().column("coast").to_numpy(float)
    peer = sm.tsa.Holt(y, initialization_method="estimated").fit().sse
    few, many = (next(smoothing_fits(y, key="holt", grid=grid)) for grid in (False, True))
    assert ((y - many.fitted()) ** 2).sum() <= peer < 0.9 * ((y - few.fitted()) ** 2).sum()
