"""Parses a column of dates. The order of day and month is found from the data, or asked.

Every cell must be a whole date. A forecast's looser times are read in `time_axis/written_dates.py`.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from analytics.errors import Choice
from analytics.reading.options import Unclear
from analytics.reading.parsing.centuries import last_year, within_century
from analytics.reading.parsing.strings import Text, all_match, cast, first_values, has_match

MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
DAY = r"\d\d?(?:st|nd|rd|th)?"
ALL_DIGITS = r"^(\d\d?)[-/.] ?(\d\d?)[-/.] ?(\d{4}|\d\d)\b"
DATE = (
    r"(?i)^(?:\d{4}[-/.]\d\d?[-/.]\d\d?"
    r"|\d\d?[-/]\d\d?[-/](?:\d\d){1,2}|\d\d?\. ?\d\d?\. ?(?:\d\d){1,2}"
    rf"|(?:[a-z]+day, )?(?:{DAY}[-. ]*{MONTH}[-, ]*|{MONTH} {DAY},? )(?:\d\d){{1,2}})"
    r"(?:(?:T|,? +)\d\d?:\d\d(?::\d\d(?:\.\d+)?)? ?(?:[ap]m)? ?(?:Z|UTC|[-+]\d\d(?::?\d\d)?)?)?$"
)
LIKE_A_VERSION = r"^(?:\d\.\d\d?|\d\d\.\d)\.\d\d$"
DATE_NAME = re.compile(r"dat[aeou]|day|month|fecha|tag\b|monat|geb|birth|beginn|ende", re.I)
REWRITES = {"dmy": r"\3-\2-\1", "mdy": r"\3-\1-\2", "ymd": r"\1-\2-\3"}
HOUR_ONLY = len("2024-02-01 09")
ORDER_NAMES = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}


@dataclass
class DateColumn:
    """A column in which every value is written like a date."""

    text: pa.ChunkedArray  # as written
    indices: pa.Array  # each row's index in `distinct`
    distinct: pa.Array
    remarks: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, name: str, present: pa.ChunkedArray, text: pa.ChunkedArray) -> Self | None:
        first = first_values(present, 50)
        if not (len(first) and all_match(first, DATE)):
            return None
        coded = present.combine_chunks().dictionary_encode()
        if not all_match(coded.dictionary, DATE) or _are_versions(name, coded.dictionary):
            return None
        return cls(text, coded.indices, coded.dictionary)

    @property
    def all_digits(self) -> pa.Array:
        """The dates whose order matters."""
        return self.distinct.filter(pc.match_substring_regex(self.distinct, ALL_DIGITS))

    @property
    def orders(self) -> set[str]:
        """The orders in which every date exists, unless just one gives a series of months."""
        parsed = {order: _parse(self.all_digits, order) for order in ("dmy", "mdy")}
        possible = {order for order, dates in parsed.items() if dates.notna().all()}
        return {order for order in possible if _are_months(parsed[order])} or possible

    def read(self, name: str, order: str | None, chosen_last_year: int | None) -> pd.Series | None:
        order = order or min(self.orders, default="dmy")
        dates = _parse(self.distinct, order)
        if dates.isna().any():
            wrong = self.distinct[int(dates.isna().argmax())]
            tried = f", read {ORDER_NAMES[order]}" if len(self.all_digits) else ""
            self.remarks.append(f"read as text, because “{wrong}” is not a date{tried}.")
            return None
        how = f" {ORDER_NAMES[order]}" if len(self.all_digits) else ""
        # An offset from UTC or a fraction of a second may have four digits too.
        days = pc.replace_substring_regex(self.distinct, r"\d\d?:.*", "")
        short = ~pc.match_substring_regex(days, r"\d{4}").to_numpy(zero_copy_only=False)
        if short.any():
            last = chosen_last_year or last_year(name, dates[short])
            dates[short] = within_century(dates[short], last)
            how += f"{how and ','} with two-digit years from {last - 99} to {last}"
        if how:
            self.remarks.append(f"dates read{how}.")
        if has_match(self.distinct, r":\d\d(\.\d+)? ?[-+]\d\d"):
            self.remarks.append("times converted to UTC.")
        return pd.Series(dates.array.take(self.indices.fill_null(-1).to_numpy(), allow_fill=True))


def plain_dates(text: Text) -> pd.Series | None:
    """The column if Arrow can cast it to dates as it stands, as it can 2024-02-01 09:30.

    Such dates leave nothing to ask or to remark on, unless they have an offset from UTC.
    """
    is_utc = "".join(first_values(text, 1).to_pylist()).endswith("Z")
    dates = cast(text, pa.timestamp("us", "UTC" if is_utc else None))
    if dates is None or (is_utc and not pc.all(pc.ends_with(text, "Z")).as_py()):
        return None
    # Arrow also takes an hour with no minutes, and the year 0.
    has_hour_only = pc.any(pc.equal(pc.binary_length(text), HOUR_ONLY + is_utc)).as_py()
    if has_hour_only or (dates < np.datetime64("0001", "us")).any():
        return None
    return pd.Series(dates, copy=False)


def date_order(columns: Mapping[str, DateColumn]) -> str | None:
    """The order to use throughout, or None if each column settles its own."""
    orders = {name: dates.orders for name, dates in columns.items() if len(dates.all_digits)}
    certain = {order for possible in orders.values() if len(possible) == 1 for order in possible}
    if len(certain) == 1:
        return certain.pop()
    for name, possible in orders.items():
        dates = columns[name].all_digits
        # Wherever dates are written with full stops, the day comes first.
        if len(possible) < 2 or all_match(dates, r"^\d+\."):
            continue
        if (differ := _parse(dates, "dmy") != _parse(dates, "mdy")).any():
            raise Unclear(
                f"“{dates[int(differ.argmax())]}” in {name} may have the day or the month first, and "
                "no other date settles it. Choose the date order (date_order: “dmy” or “mdy”).",
                [
                    Choice(label=ORDER_NAMES[order].capitalize(), options={"date_order": order})
                    for order in ("dmy", "mdy")
                ],
            )
    return None


def _are_months(dates: pd.Series) -> bool:
    """Whether these are the first of each month or quarter, running on past a New Year."""
    if not (dates.dt.day == 1).all() or dates.dt.month.nunique() < 4:
        return False
    steps = (12 * dates.dt.year + dates.dt.month).drop_duplicates().sort_values().diff()
    return bool(dates.dt.year.nunique() > 1 and steps.max() <= 3)


def _are_versions(name: str, distinct: pa.Array) -> bool:
    """1.2.10 is a date only if its field's name, or a day past the 12th, says so."""
    if "version" not in name.lower() and (
        DATE_NAME.search(name) or has_match(distinct, r"^(?:1[3-9]|[23]\d)\.")
    ):
        return False
    return has_match(distinct, LIKE_A_VERSION)


def _parse(text: pa.Array, order: str) -> pd.Series:
    """Parse the texts. Two-digit years get any century in which their dates exist."""
    for written, standard in (
        (ALL_DIGITS, REWRITES[order]),
        (r"^(\d\d-\d+-\d)", r"20\1"),
        (r"^(\d{4})[/.](\d+)[/.]", r"\1-\2-"),
        (r"(\d),? +(\d\d?:)", r"\1 \2"),
    ):
        text = pc.replace_substring_regex(text, written, standard)
    strings = pd.Series(pd.array(text, dtype="str"))
    dates = pd.to_datetime(strings, format="ISO8601", errors="coerce", utc=True).dt.as_unit("us")
    # The slow parser takes month names and "pm". It would swap a thirteenth month, so none gets there.
    worded = dates.isna() & strings.str.contains(r"(?i)[a-z]{2}")
    worded &= ~strings.str.contains(r"^\d{4}-(?:1[3-9]|[2-9]\d)-")
    if worded.any():
        slow = pd.to_datetime(strings[worded], format="mixed", errors="coerce", utc=True)
        dates = dates.mask(worded, slow.dt.as_unit("us"))
    return dates.dt.tz_localize(None)
