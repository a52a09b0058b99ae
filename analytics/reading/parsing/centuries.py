"""Gives a century to years written with two digits."""

import re
from datetime import date
from itertools import pairwise
from typing import Any

import pandas as pd

from analytics.errors import Choice
from analytics.reading.options import Unclear

USUAL_LAST_YEAR = 2039
CLOSE, APART = 5, 10  # years between neighbours that belong together, and that do not
BIRTH = re.compile(
    r"(?i:birth|geb(?:urt|o+r)|naiss|nac(?:im|ido)|nasc|urodz|fødsel|födelse)"
    r"|(?<![A-Za-z])(?i:d\.?o\.?b|born|geb|b_?day|b_?date)(?![a-z])|DOB"
)


def last_year(name: str, dates: pd.Series) -> int:
    """The last year of the hundred in which a field's dates lie, ignoring their present century."""
    is_birth = bool(BIRTH.search(name))
    last = date.today().year if is_birth else USUAL_LAST_YEAR
    if is_birth and (within_century(dates, last) > pd.Timestamp.today()).any():
        last -= 1
    years = sorted(year_within(dates.dt.year.drop_duplicates(), last).tolist())
    across_the_end = years[0] + 100 - years[-1]
    before, after = max(pairwise(years), key=lambda pair: pair[1] - pair[0], default=(0, 0))
    if across_the_end > CLOSE or after - before < APART:
        return last
    # The years run on across the end, as 38, 39, 40 and 41 do, so they are of one century.
    if is_birth or before >= 1970:
        return after - 1
    first = after - 100
    raise Unclear(
        f"The two-digit years in {name} may run from {first} to {before}, or from {first + 100} to "
        f"{before + 100}. Choose the last year that they can mean (last_year).",
        [
            Choice(label=f"{first + shift} to {before + shift}", options={"last_year": end})
            for shift, end in ((0, after - 1), (100, before + 100))
        ],
    )


def within_century(dates: pd.Series, last: int) -> pd.Series:
    """Move each date into the hundred years that end in `last`."""
    shifts = year_within(dates.dt.year, last) - dates.dt.year
    for shift in set(shifts.tolist()) - {0}:
        dates = dates.mask(shifts == shift, dates + pd.DateOffset(years=shift))
    return dates


def year_within(years: Any, last: int = USUAL_LAST_YEAR) -> Any:
    """The year with the same last two digits, among the hundred that end in `last`."""
    return last - (last - years) % 100
