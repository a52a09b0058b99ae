"""The code for each family gives the page's forecasts, intervals and holdout errors."""

import numpy as np
import pandas as pd
import pytest

from tests.export.python.running import both_ways

random, month = np.random.default_rng(4), np.arange(56)
price = 10 + random.normal(size=56).cumsum()
level = 200 + 2 * month + random.normal(0, 4, 56).cumsum() - 3 * price
SALES = pd.DataFrame(
    {
        "date": pd.date_range("2010-01-01", periods=56, freq="QS"),
        "sales": 1e4 * level * (1 + 0.2 * np.sin(month * np.pi / 2)) + random.normal(0, 4e4, 56),
        "visits": 50 + random.normal(size=56).cumsum() + 12 * (month == 30),
        "price": price,
        "offer": random.choice(["no", 'y"es\n'], 56),
    }
)
GAPS = SALES.assign(sales=SALES["sales"].mask(np.isin(month, [9, 20, 53])))
SHOPS = pd.concat([SALES.assign(shop='a"\n'), GAPS.assign(shop="b")], ignore_index=True)
AIRLINE = {"order": [0, 1, 1], "seasonal_order": [0, 1, 1]}
pytestmark = pytest.mark.filterwarnings("ignore::statsmodels.tools.sm_exceptions.ModelWarning")


def forecast(method, data=SALES, target="sales", inputs=(), **options):
    fitted, script = both_ways(method, data, target, inputs, horizon=6, **options)
    return fitted.model, script


def assert_same_forecasts(model, script):
    assert script.code.is_exact, script.text
    assert "analytics" not in script.code.packages
    for name, series in model.series.items():
        ours = script.every_forecast[name] if model.is_many else script.forecasts
        np.testing.assert_allclose(ours, series.forecast(6), rtol=1e-4)
        if series.backtest:
            figures = script.every_error[name] if model.is_many else script.figures
            page = {measure: series.backtest.scores[measure] for measure in figures}
            assert figures == pytest.approx(page, rel=1e-3)


@pytest.mark.parametrize(
    "options",
    [
        {**AIRLINE, "transform": "log", "data": GAPS},
        {"order": [1, 0, 0], "seasonal_order": [1, 1, 0], "constant": "yes", "confidence": 80},
        {"order": [0, 1, 0], "holdout": 0, "data": SALES[::-1], "start": "2012-01-01"},
        {**AIRLINE, "inputs": ["price"], "lags": [0, 2], "steps": ["2015-01-01"]},
        {"order": [1, 1, 0], "inputs": ["price", "offer"], "future": {"price": [9.0, 8.0]}},
        {"target": "visits", "outliers": True, "transform": "sqrt"},
    ],
)
def test_arima(options):
    assert_same_forecasts(*forecast("arima", **options))


@pytest.mark.parametrize(
    "options",
    [
        {"form": "simple", "target": "visits", "data": SALES.drop(columns="date")},
        {"form": "holt", "alpha": 0.3, "data": GAPS, "fill": "previous"},
        {"form": "brown", "interval": "year", "aggregate": "sum"},
        {"form": "winters_additive", "errors": "relative", "data": GAPS, "fill": "mean"},
        {"form": "winters_multiplicative", "data": SALES.sample(frac=1, random_state=0)},
        {"form": "damped_multiplicative", "delta": 0.4, "phi": 0.9},
        {"form": "seasonal", "alpha": 0, "delta": 1},
    ],
)
def test_smoothing(options):
    assert_same_forecasts(*forecast("smoothing", **options))


@pytest.mark.parametrize(
    ("method", "options"),
    [
        ("theta", {"data": GAPS, "transform": "log"}),
        ("theta", {"season": "fixed", "theta": 3, "intervals": "formula"}),
        ("theta", {"target": "visits", "season": "absent", "confidence": 80}),
        ("combination", {"data": GAPS.assign(sales=GAPS["sales"] - 2e6), "weighting": "equal"}),
        ("arima", {**AIRLINE, "inputs": ["price"], "intervals": "calibrated"}),
    ],
)
def test_theta_a_combination_and_calibrated_intervals(method, options):
    assert_same_forecasts(*forecast(method, **options))


def test_each_series_has_the_model_that_the_search_chose():
    assert_same_forecasts(*forecast("auto_forecast", series=["visits"]))
    assert_same_forecasts(*forecast("smoothing", SHOPS, split="shop"))


def test_statsmodels_finds_the_same_estimates_without_the_pages_start():
    model, script = forecast("arima", transform="log", **AIRLINE)
    unaided = script.arima(np.log(script.y), 6, None, order=(0, 1, 1), seasonal_order=(0, 1, 1, 4))
    np.testing.assert_allclose(unaided, model.forecast(), rtol=1e-3)


def test_a_recipe_that_learns_from_every_period_makes_the_trial_differ():
    rows = SALES.assign(price=SALES["price"].mask(month == 9))
    recipe = [{"step": "impute", "fields": ["price"]}]
    model, script = forecast("arima", rows, inputs=["price"], recipe=recipe, **AIRLINE)
    assert not script.code.is_exact
    np.testing.assert_allclose(script.forecasts, model.forecast(), rtol=1e-4)
