"""Cox's (1972) partial likelihood, and what follows from it once it is maximised.

A row's risk is w exp(score), and log L is the sum over the events of w (score - log total risk).
It is several times as fast as lifelines, which has only Efron's ties; statsmodels takes no weights.
"""

import numpy as np

from analytics.arrays import Floats
from analytics.kernels import as_variable, jit
from analytics.methods.numerics.gram import compact, cross_products
from analytics.methods.numerics.newton import Likelihood, Point
from analytics.methods.survival.risk_sets import Lifetimes, RiskSets, running_total

INVERSE, F_INVERSE, SQUARE, F_SQUARE, FF_SQUARE, LOG = range(6)  # the rows of `tie_sums`


class PartialLikelihood(Likelihood):
    """At each event: the chance that it fell to this row, out of all those still at risk.

    A point's means are each row's expected number of events.
    """

    def __init__(self, lifetimes: Lifetimes, efron: bool) -> None:
        self.lifetimes, self.efron, self.weights = lifetimes, efron, lifetimes.weights
        self.sets, self.constants = RiskSets.of(lifetimes), np.zeros(1)
        self.observed = lifetimes.weights * lifetimes.event
        self.event_slots = np.flatnonzero(self.sets.tied)

    def risks(self, scores: Floats) -> Floats:
        return self.weights * np.exp(scores - scores.max())  # only their ratios matter

    def at(self, scores: Floats) -> Point:
        shifted = scores[0] - scores.max()
        risks = self.weights * np.exp(shifted)
        sums = tie_sums(self.sets, risks, self.efron)
        log_likelihood = self.observed @ shifted - sums[LOG].sum()
        if np.isnan(log_likelihood):
            return Point(scores, scores, np.inf)
        expected = expected_events(self.sets, risks, sums)
        return Point(scores, expected[None], float(-2 * log_likelihood))

    def slopes(self, point: Point) -> Floats:
        return self.observed - point.means

    def information(self, matrix: Floats, point: Point) -> Floats:
        information = self.covariance_sum(matrix, point.scores[0])
        # The constant cancels out of every ratio. This holds it at zero.
        information[0], information[:, 0], information[0, 0] = 0, 0, self.observed.sum()
        return information

    def covariance_sum(self, matrix: Floats, scores: Floats, g: Floats | float = 1.0) -> Floats:
        """The covariance of the columns within each event's risk set, times g(t), summed."""
        risks, columns = self.risks(scores), np.ascontiguousarray(matrix.T)
        sums = tie_sums(self.sets, risks, self.efron) * g
        sq, f_sq, ff_sq = sums[SQUARE:LOG].take(self.event_slots, axis=1)
        totals = column_totals(self.sets, risks, columns)
        mean_products = cross_products(totals.T, sq)
        if len(tied := np.flatnonzero(ff_sq)):  # Efron's correction
            events = self._event_totals(risks, columns)[:, tied]
            mixed = (totals[:, tied] * f_sq[tied]) @ events.T
            mean_products += cross_products(events.T, ff_sq[tied]) - mixed - mixed.T
        expected = np.maximum(expected_events(self.sets, risks, sums), 0)
        return cross_products(compact(matrix), expected) - mean_products

    def time_score(self, matrix: Floats, scores: Floats, g: Floats) -> Floats:
        """The gradient for adding each column's product with g(t), given for each slot."""
        risks = self.risks(scores)
        sums = tie_sums(self.sets, risks, self.efron) * g
        expected = expected_events(self.sets, risks, sums)
        return np.asarray((self.observed * g[self.sets.slot] - expected) @ matrix)

    def risk_set_means(self, matrix: Floats, scores: Floats) -> Floats:
        """The columns' means among those at risk, weighted by risk; a row for each slot with events."""
        risks, columns = self.risks(scores), np.ascontiguousarray(matrix.T)
        sums = tie_sums(self.sets, risks, self.efron)[:, self.event_slots]
        totals = column_totals(self.sets, risks, columns) * sums[INVERSE]
        if sums[F_INVERSE].any():
            totals -= self._event_totals(risks, columns) * sums[F_INVERSE]
        return np.asarray(totals / self.sets.events[self.event_slots]).T

    def baseline(self, scores: Floats) -> Floats:
        """Each slot's hazard at a score of zero, by Kalbfleisch and Prentice (1973).

        It solves, for h, the sum over the slot's events of w r / (1 - exp(-h r)) = the total risk.
        With no inputs this gives the Kaplan-Meier curve. Where all those at risk have the event but
        others enter later, Breslow's finite estimate stands, so that later rows can be predicted.
        """
        sets, event, risks = self.sets, self.lifetimes.event, self.risks(scores)
        total, slots = sets.at_risk(risks), len(sets.times)
        all_fail = sets.all_fail()
        rows = event & ~all_fail[sets.slot]
        slot, risk = sets.slot[rows], risks[rows]
        rate = risk / self.weights[rows]
        with np.errstate(all="ignore"):
            hazard = np.where(sets.tied, sets.events / total, 0)  # Breslow's, a little too low
            for _ in range(60):  # Newton's method, which cannot overshoot here
                p = -np.expm1(-np.maximum(hazard[slot] * rate, 1e-300))
                excess = np.bincount(slot, risk / p, slots) - total
                slope = np.bincount(slot, risk / p * rate / p * (1 - p), slots)
                step = np.where((slope > 0) & (excess > 1e-13 * total), excess / slope, 0)
                hazard += step
                if not step.any():
                    break
            last = np.append(np.diff(sets.strata) > 0, True)
            return np.where(all_fail & last, np.inf, np.exp(np.log(hazard) - scores.max()))

    def _event_totals(self, risks: Floats, columns: Floats) -> Floats:
        """As `column_totals`, but over the events alone: each slot is made a stratum."""
        none = self.sets.late[:0]
        by_slot = self.sets._replace(strata=np.arange(len(self.sets.times)), late=none, missed=none)
        return column_totals(by_slot, risks * self.lifetimes.event, columns)


@jit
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
    totals = running_total(leaving, sets.strata, as_variable(True))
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


@jit
def expected_events(sets: RiskSets, risks: Floats, sums: Floats) -> Floats:
    """Each row's risk times the hazard that it has faced, from the `tie_sums`."""
    hazard = running_total(sums[INVERSE], sets.strata, as_variable(False))
    expected = np.empty(len(risks))
    for row in range(len(risks)):
        slot = np.uint64(sets.slot[row])
        expected[row] = risks[row] * (hazard[slot] - sets.event[row] * sums[F_INVERSE, slot])
    for i, row in enumerate(sets.late):
        expected[row] -= risks[row] * hazard[sets.missed[i]]
    return expected


@jit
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
