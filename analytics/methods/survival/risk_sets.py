"""Who is still at risk at each time. A slot is one distinct time within one stratum."""

from typing import NamedTuple, Self

import numpy as np

from analytics.arrays import Floats, Ints, Mask
from analytics.kernels import kernel


class Lifetimes(NamedTuple):
    time: Floats
    event: Mask  # False where the row is censored
    weights: Floats
    stratum: Ints
    entry: Floats | None = None  # a row is at risk after this, up to and including its time

    @property
    def watched(self) -> Mask:
        """The rows that are known to have been at risk."""
        return ~np.isnan(self.time) if self.entry is None else self.entry < self.time

    def take(self, rows: Mask) -> "Lifetimes":
        entry = None if self.entry is None else self.entry[rows]
        return Lifetimes(
            self.time[rows], self.event[rows], self.weights[rows], self.stratum[rows], entry
        )

    def pooled(self) -> "Lifetimes":
        return self._replace(stratum=np.zeros_like(self.stratum))


class RiskSets(NamedTuple):
    """The slots run by stratum, and within each by time."""

    slot: Ints  # for each row
    event: Mask  # for each row
    times: Floats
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

    def so_far(self, values: Floats) -> Floats:
        """The total of the slots' values, up to each slot."""
        return running_total(values, self.strata, False)


@kernel
def running_total(values: Floats, strata: Ints, backwards: bool) -> Floats:
    totals, total, stratum = np.empty(len(values)), 0.0, -1
    for i in range(len(values)):
        k = np.uint64(len(values) - 1 - i if backwards else i)
        total = total + values[k] if strata[k] == stratum else values[k]
        totals[k], stratum = total, strata[k]
    return totals


@kernel
def tie_sums(sets: RiskSets, risks: Floats, efron: bool) -> Floats:
    """For each slot, sums over its events of 1/s, f/s, 1/s², f/s², f²/s², and log s.

    Here s is the total risk that an event was drawn from. Breslow leaves tied rows in the total.
    Efron takes a share f of them out, since some must have gone first.
    """
    slots = len(sets.times)
    leaving, dying, sums = np.zeros(slots), np.zeros(slots), np.zeros((6, slots))
    for row in range(len(risks)):
        slot = np.uint64(sets.slot[row])
        leaving[slot] += risks[row]
        dying[slot] += risks[row] * sets.event[row]
    for i, row in enumerate(sets.late):  # going back in time, a row drops out at its entry
        leaving[sets.missed[i]] -= risks[row]
    totals = running_total(leaving, sets.strata, True)
    for k in range(slots):
        turns = sets.tied[k] if efron else min(sets.tied[k], 1)
        if not turns:
            continue
        once, share, plain, mixed, square, logs, product = 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0
        each = 1 / turns
        for turn in range(turns):
            f = turn * each
            s = totals[k] - f * dying[k]
            inverse = 1 / s if s > 1e-140 else np.nan  # its square must exist
            once, share = once + inverse, share + f * inverse
            twice = inverse * inverse
            plain, mixed, square = plain + twice, mixed + f * twice, square + f * f * twice
            product *= inverse
            if not 1e-100 < product < 1e100:  # a logarithm for each event would be much slower
                logs, product = logs - np.log(product), 1.0
        for row, total in enumerate((once, share, plain, mixed, square, logs - np.log(product))):
            sums[row, k] = total * sets.events[k] * each
    return sums


@kernel
def expected_events(sets: RiskSets, risks: Floats, sums: Floats) -> Floats:
    """Each row's risk times the hazard that it has faced, from the `tie_sums`."""
    hazard, expected = running_total(sums[0], sets.strata, False), np.empty(len(risks))
    for row in range(len(risks)):
        slot = np.uint64(sets.slot[row])
        expected[row] = risks[row] * (hazard[slot] - sets.event[row] * sums[1, slot])
    for i, row in enumerate(sets.late):
        expected[row] -= risks[row] * hazard[sets.missed[i]]
    return expected


@kernel
def column_totals(sets: RiskSets, risks: Floats, columns: Floats) -> Floats:
    """Each column (a row of `columns`) times the risks, summed over each event's risk set."""
    wanted = 0
    for tied in sets.tied:
        wanted += tied > 0
    totals, leaving = np.empty((len(columns), wanted + 1)), np.zeros(len(sets.times))
    for j in range(len(columns)):
        for row in range(len(risks)):
            leaving[np.uint64(sets.slot[row])] += risks[row] * columns[j, row]
        for i, row in enumerate(sets.late):
            leaving[sets.missed[i]] -= risks[row] * columns[j, row]
        total, place = 0.0, wanted
        for k in range(len(leaving) - 1, -1, -1):
            total += leaving[k]
            totals[j, place] = total  # kept only if the slot has an event, which saves a branch
            place -= sets.tied[k] > 0
            leaving[k] = 0.0
            if sets.strata[k - 1] != sets.strata[k]:
                total = 0.0
    return totals[:, 1:]


@kernel
def _add(tree: Floats, rank: int, weight: float) -> None:
    place = rank + 1
    while place < len(tree):
        tree[place], place = tree[place] + weight, place + (place & -place)


@kernel
def _pairs(order: Ints, ranks: Ints, sets: RiskSets, weights: Floats) -> tuple[float, float]:
    """Going back in time, a Fenwick tree holds the weight of the rows at risk that last longer."""
    tree, longer, agreeing, pairs = np.zeros(len(ranks) + 1), 0.0, 0.0, 0.0
    added, first = 0, 0  # places in `order`: the next row to add, and the stratum's first
    staying = len(sets.late)  # how many of the late rows have not yet been taken out
    for i in range(len(order)):
        row, slot = order[i], sets.slot[order[i]]
        if sets.strata[slot] != sets.strata[sets.slot[order[first]]]:
            for earlier in order[first:added]:
                place = ranks[earlier] + 1
                while place < len(tree):
                    tree[place], place = 0.0, place + (place & -place)
            added, first, longer = i, i, 0.0
        if not sets.event[row]:
            continue
        while sets.slot[order[added]] != slot or not sets.event[order[added]]:
            _add(tree, ranks[order[added]], weights[order[added]])
            longer, added = longer + weights[order[added]], added + 1
        while staying and sets.missed[staying - 1] >= slot:
            staying -= 1
            if sets.strata[sets.missed[staying]] == sets.strata[slot]:
                _add(tree, ranks[sets.late[staying]], -weights[sets.late[staying]])
                longer -= weights[sets.late[staying]]
        for place in (ranks[row], ranks[row] + 1):  # a tie in risk is counted in just one of these
            while place > 0:
                agreeing, place = agreeing + weights[row] * tree[place] / 2, place & (place - 1)
        pairs += weights[row] * longer
    return agreeing, pairs


def concordance(lives: Lifetimes, scores: Floats) -> float:
    """Harrell's C: of two rows at risk together, how often the one with the event scored higher."""
    if not len(scores):
        return np.nan
    sets = RiskSets.of(lives)
    ranks = np.unique(np.round(scores, 12), return_inverse=True)[1]
    agreeing, pairs = _pairs(np.lexsort((sets.event, -sets.slot)), ranks, sets, lives.weights)
    return agreeing / pairs if pairs else np.nan
