"""The options of a survival model, and how they give each row's time, event and stratum."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

from analytics.arrays import Floats, Mask
from analytics.base.cases import Cases
from analytics.base.method import CLASSES, Method
from analytics.base.options import option
from analytics.base.variable import Variable, numbers_of
from analytics.errors import InputError
from analytics.methods.survival.risk_sets import Lifetimes
from analytics.methods.typed_values import read_value
from analytics.words import count

TIME_LEVELS = ("continuous", "ordinal", "date")
START_LEVELS = (*TIME_LEVELS, "flag")  # rows may all start at one of two times

Column = Callable[[str], Floats]  # gives a field as numbers, by its name


class SurvivalOptions(Method):
    purpose = "survival"
    targets = CLASSES

    positive: str | None = option(
        None,
        "Event value",
        "The value which says that the event happened; other rows are censored. Automatic reads "
        "words such as dead, alive and censored, else takes yes, 1 of 0 and 1, or 2 of 1 and 2. "
        "Otherwise it asks.",
        widget="category",
    )
    time: str | None = option(
        None,
        "Time",
        "When each row had its event, or was last seen without one: a length of time, or a date. "
        "Automatic asks unless the names of the fields make it clear.",
        widget="field",
        levels=TIME_LEVELS,
    )
    entry: str | None = option(
        None,
        "Entry",
        "When each row began to be at risk, on the same scale as the time: for late entry, or the "
        "start of start and stop rows. Automatic looks for a field such as start.",
        widget="field",
        levels=START_LEVELS,
    )
    strata: str | None = option(
        None,
        "Strata",
        "Each value of this field gets a baseline curve of its own, and no coefficient. "
        "With no inputs, these are the groups of the Kaplan-Meier curves.",
        widget="field",
        blank="none",
    )
    origin: str | None = option(
        None,
        "Count time from",
        "The date or year at which each row's time is zero. It is taken from the time and the "
        "entry. When the time is a date, automatic takes the entry or the start date.",
        widget="field",
        levels=START_LEVELS,
        expert=True,
    )
    from_zero: bool = option(
        False,
        "All at risk from time zero",
        "No field is taken for the entry, whatever its name.",
        expert=True,
        tunable=False,
    )
    subject: str | None = option(
        None,
        "Subject",
        "With start and stop rows, the field that says whose each row is. It is not an input, and "
        "only a subject's last row is current. Automatic looks for a field such as id.",
        widget="field",
        expert=True,
    )
    censor_at: str | None = option(
        None,
        "Censor blank times at",
        "When watching stopped, such as 2024-12-31. A row with no time and no event lasted until then.",
        blank="ask",
        expert=True,
    )
    drop_blank: bool = option(
        False,
        "Leave out blank times",
        "A blank time means unknown, rather than still going.",
        expert=True,
        tunable=False,
    )
    horizon: float | None = option(
        None,
        "Score this far ahead",
        "Scored rows get their chance of the event within this time. Automatic takes the median time.",
        ge=0,
        expert=True,
        tunable=False,
    )
    so_far: bool = option(
        False,
        "Score from survival so far",
        "Look ahead from the time that each scored row has already lasted, rather than from zero.",
        expert=True,
        tunable=False,
    )

    def judged_on(self) -> str:
        given = {name for name in ("entry", "origin", "censor_at") if getattr(self, name)}
        return self.model_dump_json(include={"time", "positive", *given})

    def censor_time(self, time: Variable) -> float:
        """`censor_at` as a number, like those of the time field."""
        scale = Variable(time.name, calendar=time.calendar)
        return read_value(scale, str(self.censor_at), "“Censor blank times at” (censor_at)")

    def exits(self, column: Column, time: Variable, event: Mask) -> Floats:
        """When each row had its event or was censored."""
        if time.calendar and not self.origin:
            raise InputError(f"{time.name} holds dates. Set “Count time from” (origin).")
        times = column(time.name)
        if self.censor_at:
            times = np.where(np.isnan(times) & ~event, self.censor_time(time), times)
        return self.since_origin(column, times)

    def entries(self, column: Column) -> Floats | None:
        return self.since_origin(column, column(self.entry)) if self.entry else None

    def since_origin(self, column: Column, times: Floats) -> Floats:
        """Rounding keeps lengths that are equal on paper tied after the subtraction."""
        return (times - column(self.origin)).round(9) if self.origin else times

    def lifetimes(self, cases: Cases) -> Lifetimes:
        """Each row's time, event and stratum. Only the rows that pass `has_lifetime` can be modelled."""
        if not self.time:
            raise InputError(f"Choose the field that holds the time until {cases.target.name}.")
        stratum, event = np.zeros(len(cases), np.int64), cases.y == cases.positive
        if self.strata:
            stratum = np.unique(cases.extra[self.strata], return_inverse=True)[1]
        column = partial(_numbers, cases)
        times = self.exits(column, cases.extra_variables[self.time], event)
        return Lifetimes(times, event, cases.weights, stratum, self.entries(column))

    def has_lifetime(self, cases: Cases) -> Mask:
        """The rows that have a stratum, and a time at risk."""
        lifetimes = self.lifetimes(cases)
        for name, times in ((self.time, lifetimes.time), (self.entry, lifetimes.entry)):
            if times is not None and (wrong := ((times < 0) | np.isinf(times)).sum()):
                raise InputError(
                    f"{name} is before {self.origin} in {count(wrong, 'row')}. Correct them."
                    if self.origin
                    else f"The time {name} has negative or infinite values. Correct them."
                )
        if lifetimes.entry is not None and (wrong := (lifetimes.entry > lifetimes.time).sum()):
            raise InputError(
                f"The entry {self.entry} is after {self.time} in {count(wrong, 'row')}. "
                "Correct them. Both must be on the same scale."
            )
        return lifetimes.ever_at_risk & ~np.isnan(cases.extra[self.strata] if self.strata else 0)


def _numbers(cases: Cases, name: str) -> Floats:
    values, codes = cases.extra[name], cases.extra_variables[name].categories
    if not codes:
        return values
    # A time with few values, or one marked nominal, arrives as categories.
    numbers = numbers_of(pd.Series(codes), name)
    return np.append(numbers, np.nan)[np.nan_to_num(values, nan=-1).astype(np.intp)]
