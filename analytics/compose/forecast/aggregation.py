"""Makes one value of each period's rows, without counting one twice or passing a part for the whole."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from analytics.arrays import Floats, Ints, Mask
from analytics.compose.forecast.long_files import joint_codes
from analytics.methods.forecasting.time_axis.axis import TimeAxis
from analytics.words import words_of

CROWDED = 0.2  # with more times than this shared by several rows, sharing is no slip
WHOLE = 0.95  # of a period's usual rows, by size, must be there
LATE = 3  # a series that stops within so many periods of the end has yet to report
AMOUNTS = {
    "amount", "amt", "sales", "sale", "revenue", "turnover", "quantity", "qty", "units", "sold",
    "paid", "spend", "spent", "total", "count", "orders", "visits", "visitors", "bookings",
    "tickets", "profit", "umsatz", "betrag", "menge", "ventas", "ventes", "montant",
}  # fmt: skip
LEVELS = {
    "mean", "avg", "average", "median", "price", "rate", "ratio", "percent", "pct", "share", "per",
    "index", "balance", "stock", "cumulative", "cum", "running", "ytd", "max", "min", "rank",
    "score", "id",
}  # fmt: skip


def adds_up(name: str) -> bool:
    """Whether a field's name says that it is an amount, like sales, and not a level, like a price."""
    words = set(words_of(name))
    if words & LEVELS or "%" in name:
        return False
    return bool(words & (AMOUNTS - {"total", "count"})) or (bool(words) and words <= AMOUNTS)


def is_crowded(cells: Ints) -> bool:
    """Whether rows often share a cell, as transactions share a day."""
    rows = np.bincount(cells)
    return bool((rows > 1).sum() > CROWDED * (rows > 0).sum())


def repeats(cells: Ints, values: Floats) -> Mask:
    """The rows that only say again what another says. Among transactions, none does."""
    one_value = np.empty(cells.max() + 1)
    one_value[cells] = values
    # A file pasted in twice has one value at each time; two sales at one price are chance.
    pasted = (one_value[cells] == values).all() and len(np.unique(values)) > 1 + cells.max() / 10
    if is_crowded(cells) and not pasted:
        return np.zeros(len(cells), np.bool_)
    return pd.Index(joint_codes(cells, values)).duplicated()


@dataclass(frozen=True)
class Readings:
    """The rows of one series that have a time and a value."""

    rows: Ints  # their places in the table
    values: Floats
    moments: np.ndarray
    places: Ints  # on the axis
    members: Ints  # in a long file that is being totalled, which of its series each belongs to

    def take(self, kept: Mask | Ints) -> Self:
        if kept.dtype == np.bool_ and kept.all():
            return self
        return replace(self, **{name: column[kept] for name, column in vars(self).items()})

    @property
    def cells(self) -> Ints:
        return joint_codes(self.moments, self.members)

    @property
    def shared_periods(self) -> Ints:
        return np.flatnonzero(np.bincount(self.places) > 1)

    def are_transactions(self) -> bool:
        """Often several a day, and more on some days than on others."""
        days = (
            self.moments.astype("datetime64[D]") if self.moments.dtype.kind == "M" else self.places
        )
        rows = np.bincount(joint_codes(days))
        return bool((rows > 1).mean() > CROWDED and np.bincount(rows).max() < 0.8 * len(rows))

    def total_member(self) -> int | None:
        """A series that is itself the total of the others, such as “All stores”."""
        members = np.unique(self.members)
        if len(members) < 3:
            return None
        largest = int(np.bincount(self.members, np.abs(self.values)).argmax())
        signs = np.where(self.members == largest, -1, 1)
        gaps, sizes = (
            np.bincount(self.places, part) for part in (signs * self.values, abs(self.values))
        )
        return largest if np.mean((abs(gaps) < 0.002 * sizes)[sizes > 0]) >= 0.8 else None

    def spans(self) -> pd.DataFrame:
        """Each member's first and last period, and its usual size."""
        rows = pd.DataFrame({"place": self.places, "size": np.abs(self.values)})
        spans = rows.groupby(self.members).agg(
            first=("place", "min"), last=("place", "max"), size=("size", "mean")
        )
        start, end = self.places.min(), self.places.max()
        spans.loc[spans["first"] <= start + LATE, "first"] = start
        spans.loc[spans["last"] >= end - LATE, "last"] = end
        return spans

    def coverage(self, axis: TimeAxis, finest: TimeAxis) -> Floats:
        """The share of each period's expected rows that it has. A large member counts for more."""
        spans, periods = self.spans(), self.places.max() + 1
        changes = np.bincount(spans["first"], spans["size"], periods + 1)
        changes -= np.bincount(spans["last"] + 1, spans["size"], periods + 1)
        expected = changes.cumsum()[:-1]
        if axis.interval != finest.interval:
            starts = axis.starts(np.arange(periods + 1))
            following = finest.places(starts)
            expected *= np.diff(following + (finest.dates(following) < starts))
        present = np.bincount(self.places, spans["size"].loc[self.members], periods)
        return np.divide(present, expected, out=np.ones(periods), where=expected > 0)
