"""Who is still at risk at each time. A time slot is one distinct time within one stratum."""

from typing import NamedTuple, Self

import numpy as np

from analytics.arrays import Floats, Ints, Mask
from analytics.kernels import jit


class Lifetimes(NamedTuple):
    time: Floats
    event: Mask  # False where the row is censored
    weights: Floats
    stratum: Ints
    entry: Floats | None = None  # a row is at risk after this, up to and including its time

    @property
    def ever_at_risk(self) -> Mask:
        """The rows that are known to have been at risk."""
        return ~np.isnan(self.time) if self.entry is None else self.entry < self.time

    def take(self, rows: Mask) -> "Lifetimes":
        return Lifetimes._make(None if column is None else column[rows] for column in self)

    def pooled(self) -> "Lifetimes":
        return self._replace(stratum=np.zeros_like(self.stratum))


class RiskSets(NamedTuple):
    """The slots run by stratum, and within each by time."""

    slot: Ints  # for each row
    event: Mask  # for each row
    times: Floats  # for each slot, as are the next three
    strata: Ints
    events: Floats  # their total weight
    tied: Ints  # how many rows have their event in the slot
    late: Ints  # the rows that enter too late for their stratum's first slot
    missed: Ints  # the last slot that each of those misses, in rising order

    @classmethod
    def of(cls, lifetimes: Lifetimes) -> Self:
        times, slot = np.unique(lifetimes.time, return_inverse=True)
        strata, keys = np.zeros(len(times), np.int64), np.arange(len(times))
        if lifetimes.stratum.any():
            keys, slot = np.unique(lifetimes.stratum * len(times) + slot, return_inverse=True)
            strata = keys // len(times)
        late = missed = np.empty(0, np.int64)
        if lifetimes.entry is not None:
            first = lifetimes.stratum * len(times) + np.searchsorted(
                times, lifetimes.entry, "right"
            )
            missed = np.searchsorted(keys, first) - 1
            late = np.flatnonzero((missed >= 0) & (strata[missed] == lifetimes.stratum))
            late = late[np.argsort(missed[late], kind="stable")]
            missed = missed[late]
        if lifetimes.stratum.any():
            times = times[keys % len(times)]
        events = np.bincount(slot, lifetimes.weights * lifetimes.event).astype(np.float64)
        tied = np.bincount(slot[lifetimes.event], minlength=len(times))
        return cls(slot, lifetimes.event, times, strata, events, tied, late, missed)

    def at_risk(self, values: Floats) -> Floats:
        """The total of the rows' values, over those that have entered and last until each slot."""
        leaving = np.bincount(self.slot, values).astype(np.float64)
        entering = np.bincount(self.missed, values[self.late], len(self.times))
        return running_total(leaving - entering, self.strata, True)

    def cumulative(self, values: Floats) -> Floats:
        """The total of the slots' values, up to each slot."""
        return running_total(values, self.strata, False)

    def all_fail(self) -> Mask:
        """The slots in which every row at risk has the event."""
        return np.asarray(self.at_risk(np.ones(len(self.slot))) == self.tied)


@jit
def running_total(values: Floats, strata: Ints, backwards: bool) -> Floats:
    """A cumulative sum that starts again in each stratum."""
    totals, total, stratum = np.empty(len(values)), 0.0, -1
    for i in range(len(values)):
        k = np.uint64(len(values) - 1 - i if backwards else i)
        total = total + values[k] if strata[k] == stratum else values[k]
        totals[k], stratum = total, strata[k]
    return totals
