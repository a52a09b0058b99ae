"""What a survival model is told, and how it reads each row's time, event and stratum."""

import numpy as np
import pandas as pd

from analytics.arrays import Floats, Mask
from analytics.base.cases import Cases
from analytics.base.method import CLASSES, Method
from analytics.base.options import option
from analytics.base.variable import numbers_of
from analytics.errors import InputError
from analytics.methods.survival.risk_sets import Lifetimes


class SurvivalOptions(Method):
    purpose = "survival"
    targets = CLASSES

    positive: str | None = option(
        None,
        "Event value",
        "The value which says that the event happened; other rows are censored. "
        "Automatic takes 1, yes or true, else the rarest value.",
        widget="category",
    )
    time: str | None = option(
        None,
        "Time",
        "How long each row was watched: until its event, or until it was last seen without one.",
        widget="field",
        levels=("continuous", "ordinal"),
        blank="choose a field",
    )
    strata: str | None = option(
        None,
        "Strata",
        "Each value of this field gets a baseline curve of its own, and no coefficient. "
        "With no inputs, these are the groups of the Kaplan-Meier curves.",
        widget="field",
        blank="none",
    )
    horizon: float | None = option(
        None,
        "Score this far ahead",
        "Scored rows get their chance of the event within this time. Automatic takes the median time.",
        ge=0,
        expert=True,
    )
    so_far: bool = option(
        False,
        "Score from survival so far",
        "Look ahead from the time that each scored row has already lasted, rather than from zero.",
        expert=True,
    )

    def judged_on(self) -> str:
        return self.model_dump_json(include={"time", "positive"})

    def times(self, cases: Cases) -> Floats:
        if not self.time:
            raise InputError(f"Choose the field that holds the time until {cases.target.name}.")
        values, codes = cases.extra[self.time], cases.extra_variables[self.time].categories
        if not codes:
            return values
        # A time with few values, or one marked nominal, arrives as categories.
        numbers = numbers_of(pd.Series(codes), self.time)
        return np.append(numbers, np.nan)[np.nan_to_num(values, nan=-1).astype(np.intp)]

    def timed(self, cases: Cases) -> Mask:
        """The rows that have a time and a stratum."""
        times = self.times(cases)
        if (times < 0).any() or np.isinf(times).any():
            raise InputError(f"The time {self.time} has negative or infinite values. Correct them.")
        return ~np.isnan(times + (cases.extra[self.strata] if self.strata else 0))

    def lifetimes(self, cases: Cases) -> Lifetimes:
        """Of rows that are `timed`."""
        stratum = np.zeros(len(cases), np.int64)
        if self.strata:
            stratum = np.unique(cases.extra[self.strata], return_inverse=True)[1]
        return Lifetimes(self.times(cases), cases.y == cases.positive, cases.weights, stratum)
