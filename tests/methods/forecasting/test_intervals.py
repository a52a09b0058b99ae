"""Calibrated intervals hold their share of new values where the model's formula does not."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from analytics import fit
from analytics.methods.forecasting.intervals import ForecastSpread, calibrated, variance_ratios
from analytics.methods.forecasting.orders import fit_arima
from data.subscribers import subscribers

FRAME = subscribers()


def test_they_hold_when_the_drift_is_unknown_and_the_errors_have_grown():
    random, inside = np.random.default_rng(0), []
    for _ in range(400):
        y = (random.normal(0.3, 1, 66) * np.repeat([1, 3], 33)).cumsum()
        model = fit_arima(y[:60], order=(0, 1, 0), constant=True)
        spreads = ForecastSpread(*model.forecast(6)), calibrated(model, y[:60] - model.fitted(), 6)
        inside.append(
            [[abs(y[60:] - own.mean) < own.margin(level) for level in (80, 95)] for own in spreads]
        )
    formula, ours = np.mean(inside, axis=(0, 3))
    assert (formula < [0.65, 0.85]).all()
    assert ours == approx([0.8, 0.95], abs=0.04)


def test_the_variance_ratio_of_an_autoregression():
    from scipy.signal import lfilter

    errors = lfilter([1], [1, -0.5], np.random.default_rng(0).normal(size=100_000))
    assert variance_ratios(errors, 3) == approx([1, 1.5, 1 + 2 * (2 * 0.5 + 0.25) / 3], rel=0.02)


@pytest.mark.parametrize("key", ["auto_forecast", "theta"])
def test_an_interval_does_not_depend_on_how_far_the_forecast_goes(key):
    model = fit(key, FRAME, "valley", holdout=0)
    pd.testing.assert_frame_equal(model.forecast(200).head(5), model.forecast(5))


def test_only_a_model_that_you_name_keeps_its_formula():
    def width(key, **options):
        table = fit(key, FRAME, "valley", holdout=0, **options).forecast()
        return (table["upper"] - table["lower"]).iloc[-1]

    for key, named in (("smoothing", {"form": "simple"}), ("arima", {"order": (0, 1, 1)})):
        assert width(key, **named) == width(key, **named, intervals="formula")
        assert width(key, **named) < width(key, **named, intervals="calibrated")
        assert width(key, intervals="formula") < width(key)
