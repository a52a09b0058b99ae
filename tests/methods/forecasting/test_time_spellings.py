"""Every way of writing time gives the same series, and dates come back as they were written."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from analytics import InputError, fit, read_table
from analytics.errors import Ambiguous


def simple(frame, **options):
    return fit("smoothing", frame, "y", form="simple", alpha=0.5, holdout=0, **options)


def counting(columns, seed=0):
    """A shuffled table whose y counts the periods."""
    frame = pd.DataFrame({name: np.asarray(values) for name, values in columns.items()})
    return frame.assign(y=np.arange(len(frame), dtype=float)).sample(frac=1, random_state=seed)


def written(format, name="when", kind=str):
    return lambda dates: {name: dates.strftime(format).astype(kind)}


def quarters(template):
    return lambda dates: {
        "when": [template.format(y=day.year, s=day.year % 100, q=day.quarter) for day in dates]
    }


def iso(dates):
    return dates.isocalendar().astype(int)


DAYS = [
    written("%Y-%m-%d"),
    written("%Y%m%d", kind=int),
    written("%Y%m%d"),
    written("%d/%m/%Y"),
    written("%m/%d/%Y"),
    written("%d.%m.%y"),
    lambda dates: {
        "wk": iso(dates).week.array,
        "y2": dates.year,
        "mo": dates.month,
        "day": dates.day,
    },
    written("%d%b%Y"),
    written("%A, %B %d, %Y"),
    lambda dates: {"date": (dates - pd.Timestamp("1899-12-30")).days},
    lambda dates: {"Year": dates.year, "Month": dates.month, "Day": dates.day},
]
SPELLINGS = {
    "D": DAYS,
    "W-MON": [
        *DAYS,
        written("%G-W%V"),
        written("%GW%V"),
        written("%G%V", kind=int),
        written("Week %V %G"),
        lambda dates: {"yr": iso(dates).year, "wk": iso(dates).week},
    ],
    "MS": [
        *DAYS,
        written("%Y%m", kind=int),
        written("%YM%m"),
        written("%Y-%m"),
        written("%m/%Y"),
        written("%b-%y"),
        written("%Y %B"),
        lambda dates: {"time": np.round(dates.year + (dates.month - 1) / 12, 3)},
        lambda dates: {"time": dates.year + dates.month / 100},
        lambda dates: {"month": dates.month, "year": dates.year},
        lambda dates: {"Jahr": dates.year, "name": dates.strftime("%B")},
        lambda dates: {"Year": dates.year, "Period": dates.strftime("M%m")},
        lambda dates: {"year": dates.year, "quarter": dates.quarter, "mon": dates.strftime("%b")},
    ],
    "QS": [
        *DAYS[:3],
        *map(quarters, ("{y}Q{q}", "Q{q} {y}", "{y}-Q{q}", "{q}Q{s:02}", "Q{q}'{s:02}", "{y}.{q}")),
        lambda dates: {"period": 100 * dates.year + dates.quarter},
        lambda dates: {"period": 10 * dates.year + dates.quarter},
        lambda dates: {"year": dates.year, "qtr": dates.quarter},
        lambda dates: {"anything": dates.year, "else": "Q" + dates.quarter.astype(str)},
    ],
    "YS": [DAYS[0], DAYS[1], written("%Y", "season", int), written("%Y"), written("YR%Y")],
}


@pytest.mark.parametrize("step", SPELLINGS)
def test_every_spelling_places_the_rows_alike(step):
    dates = pd.date_range("1990" if step == "YS" else "2019-11-01", periods=41, freq=step)
    for number, spell in enumerate(SPELLINGS[step]):
        frame = counting(spell(dates[:-1]))
        model = simple(frame)
        assert model.one().history.y.tolist() == list(range(40)), number
        assert model.forecast(1).index[0] == dates[-1], number
        following = pd.DataFrame(spell(dates)).tail(1)
        assert model.predict(following)["prediction"].item() == model.forecast(1).iloc[0, 0], number
        axis = model.one().history.axis
        assert axis.position_of(axis.label(7)) == 7, number


@given(st.data(), st.sampled_from(list(SPELLINGS)), st.integers(0, 10_000))
def test_neither_the_order_of_rows_nor_the_spelling_changes_a_result(draws, step, seed):
    random = np.random.default_rng(seed)
    start = pd.Timestamp("1975") + pd.Timedelta(days=int(random.integers(4_000)))
    dates = pd.date_range(start, periods=int(random.integers(36, 48)), freq=step)
    dates = dates.delete(random.integers(5, 30, 2))
    y = 100 + random.normal(1, 3, len(dates)).cumsum()
    plain = pd.DataFrame({"date": dates, "y": y})
    other = pd.DataFrame(draws.draw(st.sampled_from(SPELLINGS[step]))(dates)).assign(y=y)
    other = other.iloc[
        draws.draw(st.sampled_from([slice(None, None, -1), random.permutation(len(y))]))
    ]
    first, second = (fit("smoothing", frame, "y", horizon=4) for frame in (plain, other))
    pd.testing.assert_frame_equal(first.forecast(), second.forecast(), check_exact=True)
    assert first.tables["Holdout errors"].equals(second.tables["Holdout errors"])


@pytest.mark.parametrize(
    ("step", "following"),
    [
        ("W-SUN", "2020-08-02"),
        ("2W-FRI", "2021-02-26"),
        ("4W-SAT", "2022-04-23"),
        ("10D", "2020-10-27"),
        ("ME", "2022-07-31"),
        ("BME", "2022-07-29"),
        ("QE-FEB", "2027-08-31"),
        ("YE-JUN", "2050-06-30"),
    ],
)
def test_dates_come_back_as_they_were_written(step, following):
    dates = pd.date_range("2020-01-01", periods=36, freq=step)
    model = simple(counting({"date": dates[:30]}), horizon=6)
    assert list(model.forecast().index) == list(dates[30:])
    assert model.tables["Forecasts"].index[0] == following
    assert list(model.whole_table()["Period"]) == list(dates.strftime("%Y-%m-%d"))


YEARS, QUARTERS = np.repeat(np.arange(2019, 2024), 4), np.tile([1, 2, 3, 4], 5)


@pytest.mark.parametrize(
    ("columns", "following"),
    [
        ({"q": [f"FY{y} Q{q}" for y, q in zip(YEARS, QUARTERS, strict=True)]}, "FY2024 Q1"),
        ({"q": [f"Q{q} FY{y % 100}" for y, q in zip(YEARS, QUARTERS, strict=True)]}, "FY2024 Q1"),
        (
            {"q": [f"{y}/{y % 100 + 1} Q{q}" for y, q in zip(YEARS, QUARTERS, strict=True)]},
            "FY2024/25 Q1",
        ),
        ({"Fiscal year": YEARS, "Quarter": QUARTERS}, "FY2024 Q1"),
        ({"Year": YEARS - 2018, "Quarter": QUARTERS}, "Year 6 Q1"),
        ({"season": [f"{y}-{(y + 1) % 100:02}" for y in range(2000, 2011)]}, "FY2011/12"),
        ({"half": [f"{y} H{h}" for y in range(2019, 2024) for h in (1, 2)]}, "2024 H1"),
        ({"Year": (YEARS - 22) % 100, "Quarter": QUARTERS}, "2002 Q1"),
        ({"week": np.arange(1, 31)}, "31"),
    ],
)
def test_periods_keep_their_own_names(columns, following):
    frame = counting(columns)
    model = simple(frame)
    assert model.one().history.y.tolist() == list(range(len(frame)))
    assert model.tables["Forecasts"].index[0] == following
    assert model.update(frame).tables["Forecasts"].index[0] == following


def test_an_hour_field_goes_with_a_date():
    times = pd.date_range("2024-03-01", periods=73, freq="h")
    for clock in ({"hr": times.hour}, {"Time": times.strftime("%I:%M %p")}):
        model = simple(counting({"day": times.normalize()} | clock).query("y < 72"))
        assert model.forecast(1).index[0] == times[-1]


@pytest.mark.parametrize("odd", ["16:00", "Total", "2023-13-01", "2203-12-01", 99999999])
def test_one_odd_cell_costs_one_row_and_is_named(odd):
    dates = pd.date_range("2022-01-01", periods=24, freq="MS")
    cells = (
        dates.strftime("%Y-%m-%d") if isinstance(odd, str) else dates.strftime("%Y%m%d").map(int)
    )
    model = simple(counting({"when": [*cells[:-1], odd]}))
    assert model.one().history.y.tolist() == list(range(23))
    assert model.notices[0].warning
    assert str(odd) in model.notices[0].text


def test_file_order_is_the_last_resort_and_leads_the_result():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "id": np.arange(2001, 2061),
            "cost": random.integers(1900, 2050, 60),
            "month": np.arange(60) % 12 + 1,
            "y": np.arange(60.0),
        }
    )
    model = simple(frame)
    assert any(own.warning and "in file order" in own.text for own in model.report.notices)
    newest_first = model.notices[0].choices[1].options
    turned = simple(frame[::-1], **newest_first)
    assert turned.forecast().equals(model.forecast())
    assert not any(notice.warning for notice in turned.notices)


def answers(frame):
    """The question that a table raises, and the model after each answer."""
    with pytest.raises(Ambiguous) as asked:
        simple(frame)
    return str(asked.value), [simple(frame, **choice.options) for choice in asked.value.choices]


def test_asks_where_a_spelling_has_two_meanings():
    question, models = answers(counting({"when": [f"01/{part:02}/2024" for part in range(1, 10)]}))
    assert "date_format='dmy' or 'mdy'" in question
    assert [model.tables["Forecasts"].index[0] for model in models] == ["Oct 2024", "2024-01-10"]
    _, models = answers(counting({"period": range(202401, 202410)}))
    assert [model.tables["Forecasts"].index[0] for model in models] == ["Oct 2024", "2024-W10"]
    assert simple(counting({"week": range(202401, 202410)})).one().period == 52


def test_asks_when_a_fiscal_year_begins():
    months = pd.date_range("2020-07-01", periods=36, freq="MS")
    frame = counting({"FY": months.year + (months.month > 6), "Month": months.strftime("%b")})
    question, models = answers(frame)
    assert "fiscal_start" in question
    assert models[2].one().history.y.tolist() == list(range(36))
    assert models[2].tables["Forecasts"].index[0] == "FY2024 M01 (Jul)"
    assert models[2].update(frame).forecast().to_numpy() == approx(models[2].forecast().to_numpy())


def test_asks_only_where_two_time_fields_disagree():
    days = pd.date_range("2024-01-01", periods=40)
    agreeing = counting(
        {"year": days.year, "month": days.month, "start": days, "end": days.shift(1)}
    )
    assert simple(agreeing).forecast(1).index[0] == pd.Timestamp("2024-02-10")
    question, models = answers(counting({"ordered": days, "shipped": days[::-1]}))
    assert "date='ordered'" in question
    assert [model.one().history.y[0] for model in models] == [0, 39]


@pytest.mark.parametrize("codes", [["H1", "H2"], ["M1", "M2", "M3"], ["W1", "W2", "W3"]])
def test_codes_of_sites_are_not_parts_of_the_year(codes):
    frame = counting({"year": np.arange(2000, 2020).repeat(len(codes)), "site": codes * 20})
    with pytest.raises(Ambiguous, match="one for each site"):
        simple(frame)


def test_a_chosen_field_that_holds_no_times_is_refused():
    with pytest.raises(InputError, match=r"shop does not hold dates.*“north”"):
        simple(counting({"shop": ["north", "south"] * 5}), date="shop")


@pytest.mark.parametrize("day", ["MON", "FRI", "SUN"])
@pytest.mark.parametrize("start", ["2018-12-22", "2019-12-28", "2021-01-01"])
def test_a_calendar_year_beside_iso_weeks_keeps_new_year_in_place(day, start):
    dates = pd.date_range(start, periods=260, freq=f"W-{day}")
    frame = pd.DataFrame({"Year": dates.year, "Week": iso(dates).week.array, "y": range(260)})
    true = simple(frame.assign(Year=iso(dates).year.array).sample(frac=1, random_state=0))
    for rows in (frame, frame[::-1]):
        pd.testing.assert_series_equal(simple(rows).residuals(), true.residuals())


@pytest.mark.parametrize("format", ["%b %d", "%d-%b"])
def test_the_days_of_one_month_are_not_years(format):
    days = pd.date_range("2024-01-01", periods=20).strftime(format)
    assert simple(counting({"when": days})).notices[0].text.startswith("No field dates the rows")
    accounts = counting({"when": [f"Mar-{year}" for year in range(12, 24)]})
    assert simple(accounts).forecast(1).index[0] == pd.Timestamp("2024-03-01")


def test_months_with_their_days_are_not_a_long_file():
    days = pd.date_range("1973-05-01", "1973-09-30")
    model = simple(counting({"Month": days.month, "Day": days.day}).sort_index())
    assert model.notices[0].text.startswith("No field dates the rows")


def test_a_year_written_once_holds_for_the_rows_below():
    quarters = np.resize([1, 2, 3, 4], 16)
    years = np.where(quarters == 1, 2020 + np.arange(16) // 4, np.nan)
    model = simple(counting({"Year": years, "Quarter": quarters}).sort_index())
    assert model.forecast(1).index[0] == pd.Timestamp("2024-01-01")
    assert not any("left out" in notice.text for notice in model.notices)


def test_readings_a_few_seconds_off_the_hour_are_hourly():
    hours = pd.date_range("2024-03-01", periods=100, freq="h")
    late = pd.to_timedelta(np.random.default_rng(0).integers(-20, 20, 100), "s")
    dotted = {"Date": hours.strftime("%Y-%m-%d"), "Time": hours.strftime("%H.%M.%S")}
    true = simple(counting({"when": hours}))
    for columns in ({"when": hours + late}, dotted):
        pd.testing.assert_frame_equal(simple(counting(columns)).forecast(2), true.forecast(2))


@pytest.mark.parametrize("format", ["%m/%d/%Y", "%d/%m/%Y", "w/e %d/%m/%Y"])
def test_the_first_of_each_month_settles_the_order_of_a_files_dates(format, tmp_path):
    months = pd.date_range("2022-01-01", periods=24, freq="MS")
    counting({"when": months.strftime(format)}).to_csv(tmp_path / "months.csv", index=False)
    model = simple(read_table(tmp_path / "months.csv"))
    assert model.forecast(1).index[0] == pd.Timestamp("2024-01-01")


def test_a_lone_first_week_belongs_to_the_next_year_in_any_order():
    dates = pd.date_range("2018-06-04", periods=60, freq="W-MON")
    model = simple(counting({"Year": dates.year, "Week": iso(dates).week.array}))
    assert (
        model.residuals().index.tolist()
        == simple(counting({"when": dates})).residuals().index.tolist()
    )
    assert not any("gap" in notice.text for notice in model.notices)
