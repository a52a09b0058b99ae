"""Closed days, gaps, repeated rows, transactions and long files."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from analytics import InputError, fit, read_table
from analytics.compose.forecast.exploring import SeriesPicture, explore_series
from analytics.compose.run import Run
from analytics.dataset.dataset import as_dataset
from analytics.dataset.profile import Profile
from analytics.errors import Ambiguous
from pages.lessons.time_series.page import likely_series

DAYS = pd.date_range("2024-01-01", "2024-06-30")
MONTHS = pd.date_range("2022-01-01", periods=24, freq="MS")


def simple(frame, target="sales", **options):
    return fit("smoothing", frame, target, **{"form": "simple", "holdout": 0} | options)


def table(dates, name="sales", seed=0):
    return pd.DataFrame(
        {"date": dates, name: np.random.default_rng(seed).normal(100, 5, len(dates))}
    )


def stores(names="AB", dates=MONTHS):
    return pd.concat(
        [table(dates, seed=seed).assign(store=name) for seed, name in enumerate(names)],
        ignore_index=True,
    )


def values(model):
    return model.one().history.y


def warnings(model):
    return " ".join(notice.text for notice in model.notices if notice.warning)


def question(frame, target="sales", **options):
    with pytest.raises(Ambiguous) as asked:
        simple(frame, target, **options)
    return asked.value


HOURS = pd.date_range("2024-01-01", periods=24 * 35, freq="h")
YEARS_OF_MONTHS = pd.date_range("2015-01-01", periods=96, freq="MS")


@pytest.mark.parametrize(
    ("times", "season"),
    [
        (DAYS[DAYS.day_of_week != 6], 6),
        (DAYS[DAYS.day_of_week.isin([0, 2, 4])], 3),
        (DAYS[~DAYS.day_of_week.isin([4, 5])], 5),
        (HOURS[HOURS.hour.isin(range(9, 17)) & (HOURS.day_of_week < 5)], 8),
        (YEARS_OF_MONTHS[YEARS_OF_MONTHS.month.isin(range(5, 10))], 5),
    ],
)
def test_times_that_never_occur_are_no_gaps_and_get_no_forecast(times, season):
    frame = table(times[:-12])
    model = simple(frame)
    assert values(model).tolist() == frame.sales.tolist()
    assert list(model.forecast(12).index) == list(times[-12:])
    assert model.one().period == season


def test_one_open_sunday_does_not_open_them_all():
    frame = table(DAYS[(DAYS.day_of_week != 6) | (DAYS == "2024-03-31")])
    model = simple(frame)
    assert 6 not in model.forecast(14).index.day_of_week
    sunday_and_monday = pd.DataFrame({"date": pd.to_datetime(["2024-07-07", "2024-07-08"])})
    assert model.predict(sunday_and_monday)["prediction"].isna().tolist() == [True, False]
    assert np.isnan(values(simple(frame, skip_closed=False))).sum() == 24


def test_each_shop_has_its_own_closed_days():
    frame = stores(dates=DAYS)
    frame = frame[(frame.store == "A") | (frame.date.dt.day_of_week != 0)]
    recipe = [{"step": "impute", "fields": ["sales"]}]
    model = simple(frame, split="store", holdout=6, recipe=recipe)
    alone = simple(frame[frame.store == "B"], holdout=6)
    assert model.forecast().loc["sales, B"].equals(alone.forecast())
    assert model.one("sales, B").backtest.table.equals(alone.one().backtest.table)
    assert model.predict(frame).tail(9).equals(alone.predict(frame).tail(9))
    assert model.one("sales, A").period == 7


def test_a_long_file_can_be_explored_before_any_choice():
    plot, *_ = explore_series(
        as_dataset(stores()), Run(method="arima", target="sales"), SeriesPicture()
    )
    assert [line.name for line in plot.series] == ["sales, A", "sales, B"]


@pytest.mark.parametrize("kept", [0.4, 0.6])
def test_a_patchy_daily_series_stays_daily(kept):
    frame = table(DAYS).sample(frac=kept, random_state=1)
    assert values(simple(frame)) == approx(
        frame.set_index("date").sales.sort_index().asfreq("D").to_numpy(), nan_ok=True
    )


def test_a_repeated_row_counts_once_and_is_named():
    frame = table(MONTHS)
    for copies in (frame.tail(1), frame):
        for options in ({}, {"aggregate": "sum"}):
            model = simple(pd.concat([frame, copies]), **options)
            assert values(model).tolist() == frame.sales.tolist()
    repeated = pd.concat([frame, frame.tail(1)])
    assert "1 repeated row left out, so that nothing counts twice: Dec 2023" in warnings(
        simple(repeated)
    )
    doubled = simple(repeated, aggregate="sum", keep_repeats=True)
    assert values(doubled)[-1] == 2 * frame.sales.iloc[-1]


def test_two_values_for_one_date_are_asked_about():
    frame = pd.concat([table(MONTHS), table(MONTHS[-1:], seed=1)])
    asked = question(frame)
    assert "Dec 2023" in str(asked)
    last = [values(simple(frame, **choice.options))[-1] for choice in asked.choices]
    assert last == approx([frame.sales.tail(2).sum(), frame.sales.tail(2).mean()])


def transactions(seed=0, name="amount"):
    random = np.random.default_rng(seed)
    dates = DAYS.repeat(random.poisson(3, len(DAYS)))
    prices = random.choice([2.1, 3.3, 4.7], len(dates))
    return pd.DataFrame(
        {"date": dates, name: prices, "till": random.choice(list("ab"), len(dates))}
    )


def test_sums_only_what_are_clearly_transactions():
    frame = transactions()
    daily = frame.resample("D", on="date").amount.sum()
    assert values(simple(frame, "amount")) == approx(daily.to_numpy())  # equal sales all count
    for name in ("price", "temperature", "average_sales"):
        assert "aggregate='mean'" in str(question(transactions(name=name), name))
    assert question(table(DAYS, "weight"), "weight", interval="week").choices


def test_a_partly_covered_period_is_no_slump():
    frame = table(DAYS[:-15])
    frame = frame[~frame.date.between("2024-03-05", "2024-03-24")]
    frame = pd.concat([table(pd.date_range("2023-01-01", "2023-12-31")), frame])
    expected = frame.resample("MS", on="date").sales.sum()
    model = simple(frame, interval="month")
    assert values(model) == approx(expected.mask(expected < 2_000)[:-1].to_numpy(), nan_ok=True)
    assert "Mar 2024" in warnings(model)
    assert values(simple(frame, interval="month", keep_partial=True)) == approx(expected.to_numpy())


def test_a_long_file_offers_each_series_or_their_total():
    frame = stores().iloc[:-1]  # B has yet to report December
    asked = question(frame)
    assert "split='store'" in str(asked)
    each, total, _ = (
        simple(frame, split=choice.split, holdout=4, **choice.options) for choice in asked.choices
    )
    for name, rows in frame.groupby("store"):
        alone = simple(rows, holdout=4)
        assert each.forecast().loc[f"sales, {name}"].equals(alone.forecast())
        assert each.residuals()[f"sales, {name}"].equals(alone.residuals())
        accuracy = each.tables["Accuracy by series"].loc[f"sales, {name}"]
        assert accuracy["MAE"] == alone.tables["Holdout errors"].loc["Model", "MAE"]
    assert len(each.report.sections["Residuals"]) == len(each.report.sections["Charts"]) == 2
    assert values(total) == approx(frame.groupby("date").sales.sum()[:-1].to_numpy())
    assert "Dec 2023" in warnings(total)


def test_a_total_counts_no_total_and_names_a_latecomer():
    frame = stores("ABC")
    whole = frame.groupby("date", as_index=False).sales.sum()
    model = simple(pd.concat([frame, whole.assign(store="All")]), aggregate="sum")
    assert values(model) == approx(whole.sales.to_numpy())
    assert "store C" in warnings(simple(frame.drop(index=range(48, 58)), aggregate="sum"))


def test_series_told_apart_by_two_fields_or_by_numbers():
    frame = pd.concat([stores([1, 2, 3]).assign(item=item) for item in "xy"], ignore_index=True)
    frame["sales"] += frame.index
    each, *others = question(frame).choices
    assert [choice.label for choice in others[:2]] == [
        "A total for each item",
        "A total for each store",
    ]
    model = simple(frame, split=each.split, **each.options)
    assert model.one("sales, y, 3").history.y.tolist() == frame.sales.tail(24).tolist()
    assert (
        model.predict(frame.tail(1))["prediction"].item() == model.one("sales, y, 3").fitted()[-1]
    )
    assert question(frame, split="store").choices[0].options == {"split_with": ["item"]}


def test_up_to_a_thousand_series_are_offered():
    def shops(count):
        return table(np.tile(MONTHS[:6], count)).assign(shop=np.arange(count).repeat(6))

    assert question(shops(1_000)).choices[0].split == "shop"
    assert question(shops(1_001)).choices[0].label == "Their total"
    with pytest.raises(InputError, match="from 1 to 1,000 series"):
        simple(shops(1_001), split="shop")
    assert len(simple(shops(40), split="shop").tables["Models"]) == 40


@settings(max_examples=12)
@given(st.integers(0, 10_000), st.sampled_from(["transactions", "total", "each"]))
def test_shuffling_rows_that_are_combined_changes_nothing(seed, kind):
    if kind == "transactions":
        frame, options = transactions(seed, "sales"), {}
    else:
        frame = stores("ABC").sample(71, random_state=seed)
        frame = pd.concat([frame, frame.head(1)])
        options = {"aggregate": "sum"} if kind == "total" else {"split": "store"}
    first, second = (
        simple(rows, holdout=4, **options)
        for rows in (frame, frame.sample(frac=1, random_state=seed))
    )
    assert first.report.model_dump_json() == second.report.model_dump_json()


@pytest.mark.parametrize(
    ("file", "options", "period", "about", "periods"),
    [
        ("newest_first_yyyymmdd", {}, "Jan 2024", 221, 24),
        ("newest_first_one_odd_date", {}, "Jan 2024", 221, 23),
        ("year_month", {}, "Jan 2024", 285, 60),
        ("year_month_newest_first", {}, "Jan 2024", 293, 60),
        ("isoweek", {}, "2024-W01", 350, 104),
        ("yyyyww", {}, "2024-W01", 350, 104),
        ("weekly_sundays", {}, "2024-12-29", 357, 104),
        ("closed_on_sundays", {}, "2024-07-01", 136, 156),
        ("daily_many_gaps", {}, "2024-07-19", 20, 200),
        ("three_days_a_week", {}, "2024-07-19", 80, 86),
        ("repeated_last_row", {}, "Jan 2024", 221, 24),
        ("long_year_country", {"split": "Country"}, ("sales, A", "2022"), 1_600, 12),
        ("long_last_month_partial", {"aggregate": "sum"}, "Jan 2024", 440, 23),
    ],
)
def test_the_awkward_files(shared, file, options, period, about, periods):
    data = read_table(shared / "awkward" / f"{file}.csv")
    target = [name for name in data.fields if name != "store"][-1]
    model = fit("auto_forecast", data, target, holdout=0, **options)
    assert model.tables["Forecasts"].loc[period, "Forecast"] == approx(about, rel=0.05)
    assert len(values(model)) == periods


def test_the_lesson_opens_on_a_series_and_not_on_a_time_or_a_code():
    frame = stores([1, 2, 3], YEARS_OF_MONTHS)
    frame = frame.assign(year=frame.date.dt.year, month=frame.date.dt.month).drop(columns="date")
    assert likely_series(Profile.of(as_dataset(frame))) == "sales"
