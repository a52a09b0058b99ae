"""One series on its time axis, with the inputs that go with it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np
import pandas as pd

from analytics.arrays import Floats, Ints
from analytics.base.variable import Variable
from analytics.errors import InputError
from analytics.methods.forecasting.patterns import decompose
from analytics.methods.forecasting.time_axis.axis import MOST_PERIODS, TimeAxis
from analytics.methods.forecasting.time_axis.spacing import LEAST_COVERED, narrowed
from analytics.words import count

Summary = Literal["sum", "mean", "min", "max"]
Filling = Literal["interpolate", "previous", "mean", "zero"]

FEWEST_VALUES = 5
MOST_STEPS = 1_000  # how far ahead a forecast may go
MOST_CATEGORIES = 24


@dataclass(frozen=True)
class History:
    name: str
    axis: TimeAxis
    y: Floats  # from the first value to the last, with NaN for gaps
    inputs: dict[str, Floats]  # on the same axis; they may run on past the end of `y`

    def __len__(self) -> int:
        return len(self.y)

    def without_closed(self) -> Self:
        """Without the days on which this series never has a value, though others in the file do."""
        known = np.flatnonzero(~np.isnan(self.y))
        if not FEWEST_VALUES <= len(known) < len(self) or not (axis := narrowed(self.axis, known)):
            return self

        def kept(values: Floats) -> Floats:
            places = np.arange(known[0], len(values))
            return values[places[axis.is_open(self.axis.starts(places))]]

        inputs = {name: kept(values) for name, values in self.inputs.items()}
        return replace(self, axis=axis, y=kept(self.y), inputs=inputs)

    def span(self, start: int = 0, stop: int | None = None) -> Self:
        """These periods, without any gap at either end."""
        start = max(start, 0)
        known = start + np.flatnonzero(
            ~np.isnan(self.y[start : None if stop is None else max(stop, 0)])
        )
        if len(known) < FEWEST_VALUES:
            raise InputError(
                f"{self.name} has {count(len(known), 'value')} to learn from, and a forecast needs "
                f"at least {FEWEST_VALUES}. Add data, or widen the span."
            )
        first, last = int(known[0]), int(known[-1])
        if np.ptp(self.y[known]) == 0:
            raise InputError(
                f"{self.name} never changes, so there is nothing to model. Choose another series."
            )
        if last - first >= min(len(known) / LEAST_COVERED, MOST_PERIODS):
            raise InputError(
                f"{self.name} has {len(known):,} values in {count(last - first + 1, self.axis.noun)}; "
                f"at least a third are needed, in at most {MOST_PERIODS:,}. Choose a longer interval."
            )
        inputs = {name: values[first:] for name, values in self.inputs.items()}
        return replace(self, axis=self.axis.after(first), y=self.y[first : last + 1], inputs=inputs)


def by_period(values: Floats, places: Ints, weights: Floats, summary: Summary) -> Floats:
    """One value for each period, or NaN where it has none."""
    used = (places >= 0) & ~np.isnan(values)
    result = np.full(places.max(initial=-1) + 1, np.nan)
    values, at, weights = values[used], places[used], weights[used]
    if summary in ("min", "max"):
        (np.fmin if summary == "min" else np.fmax).at(result, at, values)
        return result
    totals, sizes = (np.bincount(at, it, len(result)) for it in (values * weights, weights))
    return np.divide(totals, sizes if summary == "mean" else 1, out=result, where=sizes > 0)


def input_columns(variable: Variable, coded: Floats) -> dict[str, Floats]:
    """A number as it is; for categories, a column of 0 and 1 for each but the first."""
    if not variable.is_category:
        return {variable.name: coded}
    if len(variable.labels) > MOST_CATEGORIES:
        raise InputError(
            f"{variable.name} has {len(variable.labels):,} categories, past the limit of "
            f"{MOST_CATEGORIES} for a forecast's input. Leave it out."
        )
    return {
        f"{variable.name} = {label}": np.where(np.isnan(coded), np.nan, coded == place)
        for place, label in enumerate(variable.labels)
        if place
    }


def filled(y: Floats, how: Filling, period: int = 1) -> Floats:
    """Interpolation follows the season where there are enough values to see one."""
    gaps, times = np.isnan(y), np.arange(len(y))
    if not gaps.any():
        return y
    if how == "previous":
        return np.asarray(pd.Series(y).ffill())
    if how != "interpolate":
        return np.where(gaps, y[~gaps].mean() if how == "mean" else 0, y)
    season = np.zeros(len(y))
    for _ in range(4 if 1 < period <= len(y) // 2 else 1):
        whole = season + np.interp(times, times[~gaps], (y - season)[~gaps])
        if 1 < period <= len(y) // 2:
            season = np.resize(decompose(whole, period).season, len(y))
    return np.where(gaps, whole, y)


def extended(values: Floats, known: int, typed: Sequence[float], rule: str) -> Floats:
    """An input's past, then its future: what was typed, else what the file holds, else by `rule`."""
    past = filled(values[:known], "interpolate")
    future = np.full(MOST_STEPS, np.nan)
    for source in (values[known:], np.array(typed, np.float64)):
        future[: len(source)] = source[:MOST_STEPS]
    whole = np.append(past, future)
    return filled(whole, "previous") if rule == "last" else np.nan_to_num(whole, nan=past.mean())


def lagged(inputs: Mapping[str, Floats], lags: Sequence[int]) -> dict[str, Floats]:
    """Each input at each lag, starting from the first period for which all are known."""
    longest = max(lags)
    return {
        f"{name}, lag {lag}": values[longest - lag : len(values) - lag]
        for name, values in inputs.items()
        for lag in lags
    }
