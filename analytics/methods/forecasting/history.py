"""One series on its time axis, with the inputs that go with it."""

from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np
import pandas as pd

from analytics.arrays import Floats, Ints
from analytics.base.variable import Variable
from analytics.errors import InputError
from analytics.methods.forecasting.patterns import decompose
from analytics.methods.forecasting.time_axis.axis import MAX_PERIODS, TimeAxis
from analytics.methods.forecasting.time_axis.spacing import MIN_COVERAGE, narrow_axis
from analytics.words import count

Summary = Literal["sum", "mean", "min", "max"]
Filling = Literal["interpolate", "previous", "mean", "zero"]

MIN_VALUES = 5
MAX_STEPS = 1_000  # how far ahead a forecast may go
MAX_CATEGORIES = 24


@dataclass(frozen=True)
class History:
    name: str
    axis: TimeAxis
    y: Floats  # from the first value to the last, with NaN where one is missing
    inputs: dict[str, Floats]  # on the same axis; they may run on past the end of `y`

    def __len__(self) -> int:
        return len(self.y)

    def without_closed(self) -> Self:
        """Drop the days on which this series never has a value, though others in the file do."""
        known = np.flatnonzero(~np.isnan(self.y))
        if not MIN_VALUES <= len(known) < len(self) or not (axis := narrow_axis(self.axis, known)):
            return self

        def open_only(values: Floats) -> Floats:
            positions = np.arange(known[0], len(values))
            return values[positions[axis.is_open(self.axis.starts(positions))]]

        inputs = {name: open_only(values) for name, values in self.inputs.items()}
        return replace(self, axis=axis, y=open_only(self.y), inputs=inputs)

    def span(self, start: int, stop: int | None = None) -> Self:
        """These periods, without any gap at either end."""
        start, stop = max(start, 0), None if stop is None else max(stop, 0)
        known = start + np.flatnonzero(~np.isnan(self.y[start:stop]))
        if len(known) < MIN_VALUES:
            raise InputError(
                f"{self.name} has {count(len(known), 'value')} to learn from, and a forecast needs "
                f"at least {MIN_VALUES}. Add data, or widen the span."
            )
        first, last = int(known[0]), int(known[-1])
        if np.ptp(self.y[known]) == 0:
            advice = "so there is nothing to model. Choose another series."
            raise InputError(f"{self.name} never changes, {advice}")
        if last - first >= min(len(known) / MIN_COVERAGE, MAX_PERIODS):
            raise InputError(
                f"{self.name} has {len(known):,} values in {count(last - first + 1, self.axis.noun)}; "
                f"at least a third are needed, in at most {MAX_PERIODS:,}. Choose a longer interval."
            )
        inputs = {name: values[first:] for name, values in self.inputs.items()}
        return replace(self, axis=self.axis.after(first), y=self.y[first : last + 1], inputs=inputs)


def by_period(values: Floats, positions: Ints, weights: Floats, summary: Summary) -> Floats:
    """One value for each period, or NaN where it has none."""
    used = (positions >= 0) & ~np.isnan(values)
    result = np.full(positions.max(initial=-1) + 1, np.nan)
    values, at, weights = values[used], positions[used], weights[used]
    if summary in ("min", "max"):
        (np.fmin if summary == "min" else np.fmax).at(result, at, values)
        return result
    totals, sizes = (np.bincount(at, w, len(result)) for w in (values * weights, weights))
    return np.divide(totals, sizes if summary == "mean" else 1, out=result, where=sizes > 0)


def input_columns(variable: Variable, coded: Floats) -> dict[str, Floats]:
    """A number as it is; for categories, a column of 0 and 1 for each but the first."""
    if not variable.is_category:
        return {variable.name: coded}
    if len(variable.labels) > MAX_CATEGORIES:
        raise InputError(
            f"{variable.name} has {len(variable.labels):,} categories, past the limit of "
            f"{MAX_CATEGORIES} for a forecast's input. Leave it out."
        )
    return {
        f"{variable.name} = {label}": np.where(np.isnan(coded), np.nan, coded == code)
        for code, label in enumerate(variable.labels)
        if code
    }


def fill_missing(y: Floats, how: Filling, period: int = 1) -> Floats:
    """Fill the missing values. Interpolation follows the season if there are two whole ones."""
    missing, times = np.isnan(y), np.arange(len(y))
    if not missing.any():
        return y
    if how == "previous":
        return np.asarray(pd.Series(y).ffill())
    if how != "interpolate":
        return np.where(missing, y[~missing].mean() if how == "mean" else 0, y)
    season, is_seasonal = np.zeros(len(y)), 1 < period <= len(y) // 2
    for _ in range(4 if is_seasonal else 1):
        whole = season + np.interp(times, times[~missing], (y - season)[~missing])
        if is_seasonal:
            season = np.resize(decompose(whole, period).season, len(y))
    return np.where(missing, whole, y)
