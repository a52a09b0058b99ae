"""Makes one value of each period's rows.

A row's cell is its time within its series. Where a long file is totalled, each of the series that
go into the total is a member.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from analytics.arrays import Floats, Ints, Mask
from analytics.compose.forecast.long_files import joint_codes
from analytics.methods.forecasting.time_axis.axis import TimeAxis
from analytics.words import words_of

MAX_SHARED = 0.2  # if a larger share of cells have several rows, that is by design
MAX_DELAY = 3  # a series that stops within so many periods of the end has yet to report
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


def is_amount(name: str) -> bool:
    """Whether a field's name says that it is an amount, like sales, and not a level, like a price."""
    words = set(words_of(name))
    if words & LEVELS or "%" in name:
        return False
    return bool(words & (AMOUNTS - {"total", "count"})) or (bool(words) and words <= AMOUNTS)


def is_crowded(cells: Ints) -> bool:
    """Whether rows often share a cell, as transactions share a day."""
    rows = np.bincount(cells)
    return bool((rows > 1).sum() > MAX_SHARED * (rows > 0).sum())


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
class Observations:
    """The rows of one series that have a time and a value."""

    rows: Ints  # their positions in the table
    values: Floats
    stamps: np.ndarray
    positions: Ints  # on the axis
    members: Ints

    def take(self, kept: Mask | Ints) -> Self:
        if kept.dtype == np.bool_ and kept.all():
            return self
        return replace(self, **{name: column[kept] for name, column in vars(self).items()})

    @property
    def cells(self) -> Ints:
        return joint_codes(self.stamps, self.members)

    @property
    def share_periods(self) -> bool:
        return bool((np.bincount(self.positions) > 1).any())

    def are_transactions(self) -> bool:
        """Whether there are often several rows a day, and more on some days than on others."""
        is_dated = self.stamps.dtype.kind == "M"
        days = self.stamps.astype("datetime64[D]") if is_dated else self.positions
        rows = np.bincount(joint_codes(days))
        return bool((rows > 1).mean() > MAX_SHARED and np.bincount(rows).max() < 0.8 * len(rows))

    def total_member(self) -> int | None:
        """A series that is itself the total of the others, such as “All stores”."""
        if len(np.unique(self.members)) < 3:
            return None
        largest = int(np.bincount(self.members, np.abs(self.values)).argmax())
        signs = np.where(self.members == largest, -1, 1)
        excess = np.bincount(self.positions, signs * self.values)
        sizes = np.bincount(self.positions, abs(self.values))
        return largest if np.mean((abs(excess) < 0.002 * sizes)[sizes > 0]) >= 0.8 else None

    def spans(self) -> pd.DataFrame:
        """Each member's first and last period, and its usual size."""
        rows = pd.DataFrame({"at": self.positions, "size": np.abs(self.values)})
        measures = {"first": ("at", "min"), "last": ("at", "max"), "size": ("size", "mean")}
        spans = rows.groupby(self.members).agg(**measures)
        start, end = self.positions.min(), self.positions.max()
        spans.loc[spans["first"] <= start + MAX_DELAY, "first"] = start
        spans.loc[spans["last"] >= end - MAX_DELAY, "last"] = end
        return spans

    def coverage(self, axis: TimeAxis, finest: TimeAxis) -> Floats:
        """The share of each period's expected rows that it has. A large member counts for more."""
        spans, periods = self.spans(), self.positions.max() + 1
        changes = np.bincount(spans["first"], spans["size"], periods + 1)
        changes -= np.bincount(spans["last"] + 1, spans["size"], periods + 1)
        expected = changes.cumsum()[:-1]
        if axis.interval != finest.interval:
            starts = axis.starts(np.arange(periods + 1))
            following = finest.positions(starts)
            expected *= np.diff(following + (finest.dates(following) < starts))
        present = np.bincount(self.positions, spans["size"].loc[self.members], periods)
        return np.divide(present, expected, out=np.ones(periods), where=expected > 0)
