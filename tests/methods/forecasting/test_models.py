"""Smoothing and ARIMA against R, statsmodels and the course."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from analytics import InputError, fit, read_table
from analytics.compose.forecast.exploring import SeriesPicture, explore_series
from analytics.compose.run import Run
from analytics.dataset.dataset import as_dataset
from analytics.methods.forecasting.patterns import acf, decompose, ljung_box, pacf
from analytics.methods.forecasting.recursions import LEVEL, SEASON, TREND
from analytics.methods.forecasting.smoothing import FORMS
from analytics.teaching.textbook.time import holt_winters
from data.subscribers import LATER_MONTHS, subscribers

FRAME = subscribers()
Z = 1.959964

# k <- predict(arima(y, order, list(order = seasonal, period = 12), method = "ML", kappa = 1e10,
#                    optim.control = list(reltol = 1e-14)), 12); c(k$pred[c(1, 12)], k$se[c(1, 12)])
ARIMA = {
    "coast": ((0, 1, 1), (0, 1, 1), [4767.371, 5470.602, 152.696, 152.696]),
    "campus": ((1, 1, 1), (1, 1, 0), [5073.095, 5094.679, 66.176, 153.238]),
    "valley": ((2, 0, 1), (0, 0, 0), [2578.72, 2580.34, 62.563, 92.745]),
    "city": ((1, 2, 1), (0, 0, 0), [15562.549, 16775.668, 31.244, 182.724]),
    "total": ((2, 1, 0), (1, 0, 1), [38380.772, 40789.269, 310.341, 733.019]),
}
# For valley, method = "CSS-ML": from zero, R stops at a lower peak of the likelihood.


def ends(model):
    table = model.forecast(12).iloc[[0, -1]]
    return [*table["forecast"], *(table["upper"] - table["forecast"]) / Z]


@pytest.mark.parametrize("name", ARIMA)
def test_arima_agrees_with_r(name):
    order, seasonal, expected = ARIMA[name]
    model = fit("arima", FRAME, name, order=order, seasonal_order=seasonal, holdout=0)
    assert ends(model) == approx(expected, abs=expected[-1] / 1000)  # of a standard error


def test_lagged_inputs_agree_with_r_whether_typed_or_in_the_file():
    # predict(arima(online[-1], c(1, 1, 0), xreg = advertising[-72]), 12, c(21, rep(40, 11)))
    options = {"order": (1, 1, 0), "lags": [1]}
    later = subscribers(LATER_MONTHS).tail(6).assign(online=np.nan, advertising=40)
    typed = fit(
        "arima", FRAME, "online", ["advertising"], future={"advertising": "40 40"}, **options
    )
    in_file = fit("arima", pd.concat([FRAME, later]), "online", ["advertising"], **options)
    for model in (typed, in_file):
        assert ends(model) == approx([3422.325, 3644.212, 22.761, 187.016], abs=0.01)
    parameters = typed.tables["Parameters"]
    assert parameters["Estimate"].tolist() == approx([0.6294, 9.1718], abs=1e-4)
    # R's come from the Hessian, and make no allowance for the two parameters.
    assert (parameters["Std. error"] * (68 / 70) ** 0.5).tolist() == approx(
        [0.093, 0.1253], rel=0.03
    )


@pytest.mark.parametrize(
    ("form", "trend", "season"),
    [
        ("simple", None, None),
        ("holt", "add", None),
        ("damped_additive", "add", "add"),
        ("seasonal", None, "add"),
    ],
)
def test_smoothing_agrees_with_statsmodels(form, trend, season):
    from statsmodels.tsa.exponential_smoothing.ets import ETSModel

    weights = {"alpha": 0.4, "gamma": 0.2, "delta": 0.3, "phi": 0.9}
    model = fit("smoothing", FRAME, "campus", form=form, holdout=0, **weights)
    ours, damped = model.one().fit, form.startswith("damped")
    start = ours.params * ours.scale
    peer = ETSModel(
        FRAME.campus,
        trend=trend,
        damped_trend=damped,
        seasonal=season,
        seasonal_periods=12,
        initialization_method="known",
        initial_level=start[LEVEL],
        initial_trend=start[TREND] if trend else None,
        initial_seasonal=start[SEASON:] if season else None,
    ).smooth([0.4, *[0.4 * 0.2] * bool(trend), *[0.3 * 0.6] * bool(season), *[0.9] * damped])
    assert model.one().fitted() == approx(peer.fittedvalues.to_numpy())
    theirs, table = peer.get_prediction(72, 101).summary_frame(), model.forecast(30)
    assert table["forecast"].to_numpy() == approx(theirs["mean"].to_numpy())
    widths = (
        (table["upper"] - table["lower"]).to_numpy(),
        (theirs.pi_upper - theirs.pi_lower).to_numpy(),
    )
    assert widths[0] / widths[0][0] == approx(widths[1] / widths[1][0])  # ours allows for the df


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("form", sorted(set(FORMS) - {"brown"}))
def test_smoothing_follows_the_textbook(form, seed):
    random, t = np.random.default_rng(seed), np.arange(53)
    y = (100 + t) * np.resize(random.uniform(0.8, 1.2, 4), 53) + random.normal(0, 3, 53)
    given = dict(zip(("alpha", "gamma", "delta", "phi"), random.uniform(0.1, 0.9, 4), strict=True))
    model = fit("smoothing", pd.DataFrame({"y": y}), "y", form=form, period=4, **given).one()

    _, trend_kind, season_kind = FORMS[form]
    multiplicative = season_kind == "multiplicative"
    weights = holt_winters.SmoothingWeights(
        given["alpha"],
        given["gamma"] if trend_kind else 0,
        given["delta"] if season_kind else 0,
        given["phi"] if trend_kind == "damped" else 1,
    )
    params, scale = model.fit.params, model.fit.scale
    season = params[SEASON:] * (1 if multiplicative else scale)
    states = [holt_winters.HoltState(params[LEVEL] * scale, params[TREND] * scale, season)]
    states += holt_winters.smooth(y, states[0], weights, multiplicative)
    ahead = [holt_winters.forecast(state, 12, weights.phi, multiplicative) for state in states]
    assert model.fitted() == approx([row[0] for row in ahead[:-1]], rel=1e-10)
    assert model.forecast(12)["forecast"].to_numpy() == approx(ahead[-1], rel=1e-10)


def test_browns_method_is_smoothing_twice():
    once = FRAME.city.ewm(alpha=0.4, adjust=False).mean()
    last, twice = once.iloc[-1], once.ewm(alpha=0.4, adjust=False).mean().iloc[-1]
    brown = fit("smoothing", FRAME, "city", form="brown", alpha=0.4).forecast(3)["forecast"]
    assert brown.iloc[-1] == approx(2 * last - twice + 3 * (last - twice) * 0.4 / 0.6)


def test_patterns_agree_with_r_and_statsmodels():
    from statsmodels.tsa.seasonal import seasonal_decompose

    y = FRAME.valley.to_numpy()
    assert ljung_box(y, 18) == approx(384.330641)  # Box.test(y, 18, "Ljung")
    assert pacf(acf(y, 3)) == approx([0.78876076, 0.24101903, 0.36105908])  # pacf(y, 3)
    peer = seasonal_decompose(y, "multiplicative", period=12)
    assert decompose(y, 12, True).remainder == approx(peer.resid, nan_ok=True)


def test_finds_each_kind_of_outlier_and_none_in_noise():
    t, noise = np.arange(120), np.random.default_rng(3).normal(size=120)
    y = 50 + noise + 9 * (t == 20) + 7 * (t >= 55) + 12 * (t >= 90) * 0.7 ** np.abs(t - 90)
    found = fit(
        "arima", pd.DataFrame({"y": y, "z": noise}), "y", series="z", outliers=True, holdout=0
    )
    assert found.one("y").outliers == [
        ("Additive outlier", 20),
        ("Level shift", 55),
        ("Transient", 90),
    ]
    assert not found.one("z").outliers


def test_named_events_recover_their_planted_size():
    model = fit("auto_forecast", FRAME, "harbour", pulses="JUN 2021", steps=["2022-09"])
    estimates = model.tables["Parameters"]["Estimate"]
    assert estimates[["Pulse, Jun 2021", "Step, Sep 2022"]].tolist() == approx([-900, 700], abs=100)


@pytest.mark.parametrize("key", ["smoothing", "arima", "auto_forecast"])
def test_beats_the_naive_forecast_in_any_units(key):
    model = fit(key, FRAME, "coast")
    assert model.report.scores[0].values["test"] < model.report.scores[0].baseline / 2
    for scale in (1e300, 1e-300):
        scaled = fit(key, FRAME.assign(coast=FRAME.coast * scale), "coast")
        pd.testing.assert_frame_equal(scaled.forecast(6) / scale, model.forecast(6), rtol=1e-4)
        assert scaled.report.scores[1].values == approx(model.report.scores[1].values, rel=1e-3)


def test_the_holdout_is_unseen_even_by_the_recipe():
    gappy = FRAME.assign(coast=FRAME.coast.where(FRAME.index != 50))
    spoiled = gappy.assign(coast=gappy.coast * np.where(FRAME.index >= 60, 3, 1))
    recipe = [{"step": "impute", "fields": ["coast"]}]
    first, second = (
        fit("auto_forecast", rows, "coast", recipe=recipe).one().backtest
        for rows in (gappy, spoiled)
    )
    pd.testing.assert_series_equal(first.table["forecast"], second.table["forecast"])
    assert first.table["naive"].tolist()[3:] == FRAME.coast[51:60].tolist()


def test_only_a_search_keeps_weights_off_zero_and_an_update_remembers_it():
    noise = np.random.default_rng(0).normal(size=72)
    rows = pd.DataFrame({"y": 50 + np.resize([9, 0, -4, -5], 72) + noise})
    searched = fit("smoothing", rows, "y", period=4, holdout=0)
    named = fit("smoothing", rows, "y", period=4, holdout=0, form="seasonal")
    assert named.tables["Parameters"]["Estimate"].max() < 0.05
    for model in (searched, searched.update(rows)):
        weights = model.tables["Parameters"]["Estimate"]
        assert weights[["Alpha (level)", "Delta (season)"]].tolist() == [0.1, 0.1]


def test_series_can_be_explored_without_a_fit():
    run = Run(method="arima", target="coast", options={"start": "JAN 2020"})
    asked = SeriesPicture(picture="correlations", log=True, d=1, seasonal_d=1)
    plot, correlogram, *_ = explore_series(as_dataset(FRAME), run, asked)
    changes = np.log(FRAME.coast[12:]).diff().diff(12).dropna().to_numpy()
    assert plot.series[0].y == approx(changes, abs=1e-5)
    assert correlogram.series[0].y[:3] == approx(acf(changes, 3), abs=1e-5)
    asked = SeriesPicture(series=("city", "valley"))
    [plot, *_] = explore_series(as_dataset(FRAME), run, asked)
    assert [line.name for line in plot.series] == ["city", "valley"]


def test_slips_in_orders_and_events_are_explained():
    with pytest.raises(InputError, match="a list of 3 whole numbers"):
        fit("arima", FRAME, "coast", order=["1", "1"])
    early = fit("arima", FRAME, "harbour", order=(0, 1, 0), pulses="JUN 1921")
    assert "“Pulse, Jun 1921” is outside the periods" in early.notices[-1].text


def test_an_update_keeps_the_form_and_is_judged_on_the_new_periods():
    model = fit("arima", FRAME, "campus")
    updated = model.update(subscribers(LATER_MONTHS))
    assert updated.one().title == model.one().title
    assert updated.tables["Forecasts"].index[0] == "Jul 2025"
    assert updated.tables["Holdout forecasts"].index[[0, -1]].tolist() == ["Jan 2025", "Jun 2025"]


@pytest.mark.parametrize("dated", [True, False])
def test_a_split_field_makes_a_series_of_each_group(dated):
    long = FRAME.melt("month", ["city", "coast"], "market", "y").iloc[:, 0 if dated else 1 :]
    split = fit("smoothing", long, "y", split="market", period=12)
    wide = fit("smoothing", FRAME, series=["city", "coast"])
    assert split.forecast(3).to_numpy() == approx(wide.forecast(3).to_numpy())
    assert split.predict(long)["prediction"].tolist() == approx(
        wide.predict(FRAME).melt().value.tolist()
    )


def test_one_failing_series_does_not_stop_the_others():
    model = fit("smoothing", FRAME.assign(flat=1.0), "city", series=["flat", "coast"])
    assert list(model.forecast(2).index.unique("series")) == ["city", "coast"]
    assert "flat never changes" in model.notices[0].text


@pytest.mark.parametrize("key", ["smoothing", "arima", "auto_forecast"])
def test_awkward_series(key):
    line = fit(key, pd.DataFrame({"y": np.arange(30.0)}), "y")
    assert line.forecast(2)["forecast"].tolist() == approx([30, 31], abs=1e-3)
    assert line.report.sections
    assert fit(key, FRAME.head(5), "city").forecast(3).notna().all().all()
    with pytest.raises(InputError, match="city has 4 values"):
        fit(key, FRAME.head(4), "city")
    with pytest.raises(InputError, match="above zero"):
        fit(key, FRAME.assign(city=-FRAME.city), "city", transform="log")


def test_the_course_figures(course):
    first, second = (read_table(course / f"broadband_{n}.sav") for n in (1, 2))
    holt = fit("smoothing", first, "Market_1", form="holt")
    assert holt.tables["Parameters"]["Estimate"].tolist() == approx([1.0, 0.3], abs=0.05)
    assert holt.update(second).tables["Parameters"]["Estimate"].tolist() == approx(
        [1, 0], abs=0.005
    )

    total = fit("smoothing", first, "Total", form="holt", holdout=0).one().statistics()
    assert total["Stationary R-squared"] == approx(0.049, abs=5e-4)

    every = fit("auto_forecast", first, all_series=True, holdout=0)
    updated = every.update(second)
    assert len(updated.series) == 86  # 85 markets and their total
    assert updated.tables["Models"]["Model"].equals(every.tables["Models"]["Model"])
    assert updated.tables["Forecasts"].index[0] == ("Market_1", "Apr 2004")
