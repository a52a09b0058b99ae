"""Who is still at risk at each time. A time slot is one distinct time within one stratum.

A row's risk is its weight times exp(score). The kernels sum risks over every risk set in one pass.
"""

from typing import NamedTuple, Self

import numpy as np

from analytics.arrays import Floats, Ints, Mask
from analytics.kernels import kernel

INVERSE, F_INVERSE, SQUARE, F_SQUARE, FF_SQUARE, LOG = range(6)  # the rows of `tie_sums`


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
    def of(cls, lives: Lifetimes) -> Self:
        times, slot = np.unique(lives.time, return_inverse=True)
        strata, keys = np.zeros(len(times), np.int64), np.arange(len(times))
        if lives.stratum.any():
            keys, slot = np.unique(lives.stratum * len(times) + slot, return_inverse=True)
            strata = keys // len(times)
        late = missed = np.empty(0, np.int64)
        if lives.entry is not None:
            first = lives.stratum * len(times) + np.searchsorted(times, lives.entry, "right")
            missed = np.searchsorted(keys, first) - 1
            late = np.flatnonzero((missed >= 0) & (strata[missed] == lives.stratum))
            late = late[np.argsort(missed[late], kind="stable")]
            missed = missed[late]
        if lives.stratum.any():
            times = times[keys % len(times)]
        events = np.bincount(slot, lives.weights * lives.event).astype(np.float64)
        tied = np.bincount(slot[lives.event], minlength=len(times))
        return cls(slot, lives.event, times, strata, events, tied, late, missed)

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


@kernel
def running_total(values: Floats, strata: Ints, backwards: bool) -> Floats:
    """A cumulative sum that starts again in each stratum."""
    totals, total, stratum = np.empty(len(values)), 0.0, -1
    for i in range(len(values)):
        k = np.uint64(len(values) - 1 - i if backwards else i)
        total = total + values[k] if strata[k] == stratum else values[k]
        totals[k], stratum = total, strata[k]
    return totals


@kernel
def tie_sums(sets: RiskSets, risks: Floats, efron: bool) -> Floats:
    """Sums over each slot's events of 1/s, f/s, 1/s², f/s², f²/s² and log s, as 6 rows by slots.

    Here s is the total risk that an event was drawn from. Breslow leaves tied rows in the total.
    Efron takes a share f of them out, since some must have gone first.
    """
    slots = len(sets.times)
    leaving, event_risk, sums = np.zeros(slots), np.zeros(slots), np.zeros((6, slots))
    for row in range(len(risks)):
        slot = np.uint64(sets.slot[row])
        leaving[slot] += risks[row]
        event_risk[slot] += risks[row] * sets.event[row]
    for i, row in enumerate(sets.late):  # going back in time, a row drops out at its entry
        leaving[sets.missed[i]] -= risks[row]
    totals = running_total(leaving, sets.strata, True)
    for k in range(slots):
        n_terms = sets.tied[k] if efron else min(sets.tied[k], 1)
        if not n_terms:
            continue
        inv = f_inv = sq = f_sq = ff_sq = logs = 0.0
        each, product = 1 / n_terms, 1.0
        for term in range(n_terms):
            f = term * each
            s = totals[k] - f * event_risk[k]
            inverse = 1 / s if s > 1e-140 else np.nan  # its square must exist
            square = inverse * inverse
            inv, f_inv = inv + inverse, f_inv + f * inverse
            sq, f_sq, ff_sq = sq + square, f_sq + f * square, ff_sq + f * f * square
            product *= inverse
            if not 1e-100 < product < 1e100:  # a logarithm for each event would be much slower
                logs, product = logs - np.log(product), 1.0
        for row, total in enumerate((inv, f_inv, sq, f_sq, ff_sq, logs - np.log(product))):
            sums[row, k] = total * sets.events[k] * each
    return sums


@kernel
def expected_events(sets: RiskSets, risks: Floats, sums: Floats) -> Floats:
    """Each row's risk times the hazard that it has faced, from the `tie_sums`."""
    hazard, expected = running_total(sums[INVERSE], sets.strata, False), np.empty(len(risks))
    for row in range(len(risks)):
        slot = np.uint64(sets.slot[row])
        expected[row] = risks[row] * (hazard[slot] - sets.event[row] * sums[F_INVERSE, slot])
    for i, row in enumerate(sets.late):
        expected[row] -= risks[row] * hazard[sets.missed[i]]
    return expected


@kernel
def column_totals(sets: RiskSets, risks: Floats, columns: Floats) -> Floats:
    """Sum risk * x over each risk set. From columns by rows, it gives columns by slots with events."""
    n_slots = 0
    for tied in sets.tied:
        n_slots += tied > 0
    totals, leaving = np.empty((len(columns), n_slots + 1)), np.zeros(len(sets.times))
    for j in range(len(columns)):
        for row in range(len(risks)):
            leaving[np.uint64(sets.slot[row])] += risks[row] * columns[j, row]
        for i, row in enumerate(sets.late):
            leaving[sets.missed[i]] -= risks[row] * columns[j, row]
        total, index = 0.0, n_slots
        for k in range(len(leaving) - 1, -1, -1):
            total += leaving[k]
            totals[j, index] = total  # kept only if the slot has an event, which saves a branch
            index -= sets.tied[k] > 0
            leaving[k] = 0.0
            if sets.strata[k - 1] != sets.strata[k]:
                total = 0.0
    return totals[:, 1:]
