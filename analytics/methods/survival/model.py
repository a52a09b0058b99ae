"""A fitted Cox model: a baseline curve for each stratum, raised to each row's relative risk.

The hazard is h(t) = h0(t) exp(b.x), so survival is S(t) = exp(-H0(t) exp(b.x)), where H0 is the
cumulative baseline hazard. Here x is measured from the means of the inputs.
"""

from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from analytics.arrays import Floats, Ints, Mask
from analytics.base.cases import Cases
from analytics.base.report import Block
from analytics.base.variable import numbers_of
from analytics.base.weights import weights_of
from analytics.dataset.dataset import Dataset
from analytics.dataset.fields import code_text
from analytics.errors import InputError
from analytics.methods.equations.model import EquationModel
from analytics.methods.numerics.newton import Point, Solution, invert
from analytics.methods.selection.selection import Selection
from analytics.methods.survival.likelihood import PartialLikelihood
from analytics.methods.survival.options import SurvivalOptions
from analytics.methods.survival.risk_sets import Lifetimes
from analytics.withheld import withheld
from analytics.words import number

MAX_PERIODS = 120
UNKNOWN = -1  # the stratum of a row whose own is missing or new


class SurvivalModel(EquationModel):
    def __init__(
        self,
        training: Cases,
        method: SurvivalOptions,
        selection: Selection,
        likelihood: PartialLikelihood,
        solution: Solution,
    ) -> None:
        estimates = solution.estimates * (np.arange(solution.estimates.size) > 0)  # no constant
        super().__init__(training, selection, estimates, ["log relative hazard"])
        self.method, self.likelihood, self.sets = method, likelihood, likelihood.sets
        self.event = training.target.labels[training.positive]
        self.time_field = training.extra_variables[str(method.time)]
        self.time = self.time_field.name  # what charts and sentences call the time
        if method.origin:
            self.time = "day" if self.time_field.calendar else "time"
        self.strata_values = np.zeros(1)
        if method.strata:
            self.strata_values = np.unique(self.terms.cases.extra[method.strata])
        self.first_slots = np.searchsorted(self.sets.strata, np.arange(len(self.strata_values) + 1))
        self.max_times = self.sets.times[self.first_slots[1:] - 1]  # of each stratum
        if (horizon := method.horizon) is not None and horizon > self.max_times.max():
            raise InputError(
                f"No training row lasts beyond {self.time} {number(self.max_times.max())}, so nothing "
                f"can be predicted by {number(horizon)}. Choose an earlier time."
            )

    @cached_property
    def horizon(self) -> float:
        """The time by which `predict` gives the chance of the event, unless told otherwise."""
        if self.method.horizon is not None:
            return self.method.horizon
        lifetimes = self.likelihood.lifetimes
        return float(
            np.quantile(lifetimes.time, 0.5, weights=lifetimes.weights, method="inverted_cdf")
        )

    def scoring_state(self) -> dict[str, Any]:
        sets = self.sets._replace(**withheld("slot", "event", "late", "missed"))
        kept = {"sets": sets, "horizon": self.horizon, "means": self.means, "hazard": self.hazard}
        return super().scoring_state() | kept | withheld("likelihood")

    def matrix(self) -> Floats:
        return self.terms.matrix(self.terms.cases.x)

    @cached_property
    def means(self) -> Floats:
        return np.asarray(np.average(self.matrix(), axis=0, weights=self.likelihood.weights))

    @cached_property
    def fitted_scores(self) -> Floats:
        return self.log_risks(self.terms.cases.x)

    def fitted_point(self) -> Point:
        return self.likelihood.at(self.fitted_scores[None])

    @cached_property
    def covariance(self) -> Floats:
        return invert(self.likelihood.information(self.matrix(), self.fitted_point()))

    @cached_property
    def hazard(self) -> Floats:
        """The cumulative hazard in each slot, at the means of the inputs."""
        return self.sets.cumulative(self.likelihood.baseline(self.fitted_scores))

    def log_risks(self, x: Floats) -> Floats:
        """Relative to a row at the means of the inputs."""
        return np.asarray(self.scores(x)[0] - self.estimates[0] @ self.means)

    def estimate(self, x: Floats) -> Floats:
        """Each row's relative risk."""
        return np.exp(self.log_risks(x).clip(-300, 300))

    def conclude(self, x: Floats) -> list[Block]:
        return []

    def baseline(self, stratum: int) -> tuple[Floats, Floats]:
        """A stratum's times, and its cumulative hazard at each."""
        slots = slice(*self.first_slots[stratum : stratum + 2])
        return self.sets.times[slots], self.hazard[slots]

    def stratum_name(self, stratum: int) -> str:
        if not (name := self.method.strata):
            return ""
        value, labels = self.strata_values[stratum], self.training.extra_variables[name].labels
        return labels[int(value)] if labels else code_text(float(value))

    def event_chances(
        self, data: Dataset, ahead: float | str, past: str | None = None, periods: int = 1
    ) -> Floats:
        """Each row's chance of the event within `ahead`, twice that and so on; a column for each.

        `ahead` is a length of time, or a field that holds one. `past` is a field that holds the
        time survived so far. Looking ahead to a row's own time starts from its entry, if it has
        one. Beyond the longest time in training there is no answer, only NaN.
        """
        if not 1 <= periods <= MAX_PERIODS:
            raise InputError(f"Predict for 1 to {MAX_PERIODS} periods, not {periods}.")
        risks, rows = self.estimate_rows(data), self.recipe.transform(data)
        strata = self.strata_of(rows)
        start, step = (self._durations(rows, given) for given in (past or 0.0, ahead))
        if self.method.entry and not past and ahead == self.method.time:
            start = self._durations(rows, past := self.method.entry)
            step = np.where(step >= start, step - start, np.nan)
        times = start[:, None] + step[:, None] * np.arange(periods + 1)
        hazards = np.full(times.shape, np.nan)
        for stratum, own in pd.Series(strata).groupby(strata).indices.items():
            if stratum != UNKNOWN:
                steps, hazard = self.baseline(stratum)
                # 0.1 + 0.2 must not fall short of 0.3, nor 0.7 + 0.1 overshoot 0.8.
                passed = np.searchsorted(steps, times[own] * (1 + 1e-12), "right")
                in_range = times[own] <= steps[-1] * (1 + 1e-12)
                hazards[own] = np.where(in_range, np.append(0, hazard)[passed], np.nan)
        with np.errstate(invalid="ignore", over="ignore"):
            added = hazards[:, 1:] - (hazards[:, :1] if past else 0)
            return np.asarray(-np.expm1(-added * risks[:, None]))

    def tabulate(
        self, data: Dataset, ahead: float | str | None = None, past: str | None = None
    ) -> pd.DataFrame:
        """The prediction, the chance of each value of the event field, and the relative risk."""
        past = past or (self.method.time if self.method.so_far else None)
        chance = self.event_chances(data, self.horizon if ahead is None else ahead, past)[:, 0]
        codes, positive = self.target.categories, self.training.positive
        event = codes[positive]
        other = codes[1 - positive] if len(codes) == 2 else f"not {code_text(event)}"
        predicted = pd.Series(pd.Index([other, event]).take((chance > 0.5) * 1))
        columns = {
            "prediction": predicted.where(~np.isnan(chance)),
            f"p_{code_text(other)}": 1 - chance,
            f"p_{code_text(event)}": chance,
            "relative_risk": self.estimate_rows(data),
        }
        return pd.DataFrame(columns)

    def known_rows(self) -> Ints:
        """The positions in the original table of the rows that trained or were held out."""
        parts = (self.training, self.training.validation, self.test)
        return np.unique(np.concatenate([part.ids for part in parts if part]))

    def lifetimes(self, rows: Dataset) -> Lifetimes:
        """Of prepared rows, whether or not they are `ever_at_risk`."""
        event, column = self.had_event(rows), partial(_numbers, rows)
        times = self.method.exits(column, self.time_field, event)
        entries = self.method.entries(column)
        return Lifetimes(times, event, weights_of(rows), self.strata_of(rows), entries)

    def had_event(self, rows: Dataset) -> Mask:
        codes = self.target.encode(rows.column(self.target.name))
        return np.asarray(codes == self.training.positive)

    def strata_of(self, rows: Dataset) -> Ints:
        if not (name := self.method.strata):
            return np.zeros(len(rows), np.int64)
        values = self.training.extra_variables[name].encode(rows.column(name))
        return np.asarray(pd.Index(self.strata_values).get_indexer(values))

    def _durations(self, rows: Dataset, given: float | str) -> Floats:
        column, values = partial(_numbers, rows), None
        if given == self.method.time:  # new rows have no event field, so any blank is still going
            values = self.method.exits(column, self.time_field, np.zeros(len(rows), np.bool_))
        elif given == self.method.entry:
            values = self.method.entries(column)
        elif isinstance(given, str) and rows.column(given).dtype.kind == "M":
            if not self.time_field.calendar:
                raise InputError(f"{given} holds dates, but {self.time} does not. Choose a number.")
            values = self.method.since_origin(column, column(given))
        if values is None:
            values = column(given) if isinstance(given, str) else np.full(len(rows), given)
        if (values < 0).any() or np.isinf(values).any():
            raise InputError(f"A length of time cannot be negative or infinite. Correct {given}.")
        return values


def _numbers(rows: Dataset, name: str) -> Floats:
    return numbers_of(rows.column(name), name)
