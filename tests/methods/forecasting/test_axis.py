"""Dates, intervals, transactions and gaps."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from analytics import InputError, fit
from data.subscribers import subscribers

FRAME = subscribers()


def simple(frame, target="y", **options):
    return fit("smoothing", frame, target, form="simple", holdout=0, **options)


@pytest.mark.parametrize(
    ("step", "format", "following", "period"),
    [
        ("MS", "%b %Y", "Jul 2022", 12),
        ("MS", "%b-%y", "Jul 2022", 12),
        ("MS", "%d/%m/%Y", "Jul 2022", 12),
        ("MS", "%m/%d/%Y", "Jul 2022", 12),
        ("ME", "%Y-%m-%d", "2022-07-31", 12),
        ("QS", "%Y-%m", "2027 Q3", 4),
        ("YS", "%Y", "2050", 1),
        ("W-MON", "%d.%m.%Y", "2020-08-03", 52),
        ("D", "%B %d, %Y", "2020-01-31", 7),
        ("B", "%Y-%m-%d", "2020-02-12", 5),
        ("6h", "%d/%m/%Y %H:%M", "2020-01-08 12:00", 4),
    ],
)
def test_reads_dates_in_any_row_order(step, format, following, period):
    dates = pd.date_range("2020-01-01", periods=30, freq=step).strftime(format)
    frame = pd.DataFrame({"when": dates, "y": np.arange(30.0)}).sample(frac=1, random_state=0)
    model = simple(frame)
    assert model.one().history.y.tolist() == list(range(30))
    assert (model.tables["Forecasts"].index[0], model.one().period) == (following, period)


def test_other_ways_to_give_the_time():
    frame = FRAME[["coast"]]
    assert simple(frame, "coast").one().period == 12
    assert simple(FRAME[["valley"]], "valley").one().period == 1
    dated = simple(frame, "coast", first_date="Q2 2001", interval="quarter", end="2003 Q1")
    assert dated.tables["Forecasts"].index[0] == "2003 Q2"
    numbered = frame.assign(
        code=pd.date_range("2019", periods=72, freq="MS").strftime("%Y%m").astype(int)
    )
    assert simple(numbered, "coast", date="code").tables["Forecasts"].index[0] == "Jan 2025"
    assert "“JNU 2021”" in simple(FRAME.replace("JUN 2021", "JNU 2021"), "coast").notices[0].text
    with pytest.raises(InputError, match="month does not hold dates"):
        simple(FRAME.assign(month=FRAME.month.where(FRAME.index > 25, "soon")), "coast")


def test_sums_transactions_and_drops_a_partial_month():
    days = pd.date_range("2020-01-01", "2021-06-10").repeat(2)
    frame = pd.DataFrame({"day": days, "y": np.random.default_rng(0).random(len(days))})
    frame = frame[frame.day.dt.month != 8]
    model = simple(frame, interval="month", aggregate="sum")
    expected = frame.resample("MS", on="day").y.sum()
    assert model.one().history.y == approx(expected[:-1].to_numpy())
    assert any("Jun 2021 is left out" in notice.text for notice in model.notices)


def test_pads_a_missing_month_along_the_season():
    model = simple(FRAME.drop(index=30), "coast")
    assert np.isnan(model.one().history.y).nonzero()[0].tolist() == [30]
    used = model.one().fit.problem.y[30] * model.one().fit.scale
    straight = FRAME.coast[[29, 31]].mean()
    assert abs(used - FRAME.coast[30]) < abs(straight - FRAME.coast[30])


def test_predicts_each_row_by_its_date():
    model = simple(FRAME, "valley", start="JAN 2020")
    predicted = model.predict(pd.DataFrame({"month": ["FEB 2025", "MAR 2020", "JAN 2019"]}))
    expected = [model.forecast(2)["forecast"].iloc[1], model.one().fitted()[2], np.nan]
    assert predicted["prediction"].tolist() == approx(expected, nan_ok=True)
