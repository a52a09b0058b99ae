"""The names of things in time: what a field's name says it holds, and what a period is called."""

from typing import Literal, NamedTuple

import pandas as pd

from analytics.methods.forecasting.time_axis.dates import MONTH_NAMES, Interval
from analytics.words import words_of

UNIT_WORDS = {
    "week": "week wk weeknum isoweek yearweek yyyyww kw woche semaine semana",
    "month": "month mon mo mth mnth yearmonth yyyymm monat mois mes mese maand",
    "quarter": "quarter qtr q quartal trimestre kwartaal",
    "half": "half semester halbjahr semestre",
    "year": "year yr fy yyyy jahr année annee an año ano anno jaar år rok",
    "date": "date datetime timestamp datum fecha",
    "day": "day tag jour día dia",
    "hour": "hour hr stunde heure hora",
    "time": "time period t zeit periode",
}
UNIT_OF = {word: unit for unit, words in UNIT_WORDS.items() for word in words.split()}
COUNTED_FROM = 2000  # “Year 1” needs some place in the calendar, which is never shown
FORMATS = {
    "year": "%Y",
    "month": "%b %Y",
    "hour": "%Y-%m-%d %H:%M",
    "minute": "%Y-%m-%d %H:%M",
    "second": "%Y-%m-%d %H:%M:%S",
}


def unit_named(name: str) -> str:
    """What a field's name says that it counts, if anything. “Day of week” counts days."""
    words = words_of(name)
    words = words[: words.index("of")] if "of" in words else words
    units = {UNIT_OF.get(word) for word in words if len(word) > 2 or word in ("fy", words[-1])}
    return next((unit for unit in UNIT_WORDS if unit in units), "")


class PeriodNames(NamedTuple):
    """How the file names its periods, so that forecasts are named alike."""

    year: Literal["calendar", "fiscal", "span", "counted"] = "calendar"  # FY2024, 2023/24, Year 3
    per_year: int = 0  # 2 where it numbers halves, 52 where it numbers weeks
    first_month: int = 1  # of a fiscal year

    def labels(self, times: pd.DatetimeIndex, interval: Interval) -> list[str]:
        if interval == "week" and self.per_year == 52:
            weeks = times.isocalendar()
            pairs = zip(weeks["year"], weeks["week"], strict=True)
            return [f"{self._year(year)}-W{week:02}" for year, week in pairs]
        if interval == "quarter":
            mark, months = ("H", 6) if self.per_year == 2 else ("Q", 3)
            return [f"{self._year(t.year)} {mark}{(t.month - 1) // months + 1}" for t in times]
        if self.year != "calendar" and interval in ("year", "month"):
            return [self._year(t.year) + self._month(t) * (interval == "month") for t in times]
        return list(times.strftime(FORMATS.get(interval, "%Y-%m-%d")))

    def _year(self, year: int) -> str:
        return {
            "calendar": f"{year}",
            "fiscal": f"FY{year}",
            "span": f"FY{year}/{(year + 1) % 100:02}",
            "counted": f"Year {year - COUNTED_FROM}",
        }[self.year]

    def _month(self, time: pd.Timestamp) -> str:
        name = MONTH_NAMES[(time.month + self.first_month - 2) % 12][:3]
        return f" M{time.month:02}" + f" ({name})" * (self.first_month > 1)
