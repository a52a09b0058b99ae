"""Cox's (1972) partial likelihood, and what follows from it once it is maximised."""

from functools import cached_property

import numpy as np

from analytics.arrays import Floats
from analytics.methods.numerics.gram import compact, cross_products
from analytics.methods.numerics.newton import Likelihood, Point
from analytics.methods.survival.risk_sets import (
    Lifetimes,
    RiskSets,
    column_totals,
    expected_events,
    tie_sums,
)


class PartialLikelihood(Likelihood):
    """At each event: the chance that it fell to this row, out of all those still at risk.

    A point's means are each row's expected number of events.
    """

    def __init__(self, lives: Lifetimes, efron: bool) -> None:
        self.lives, self.efron, self.weights = lives, efron, lives.weights
        self.sets, self.constants = RiskSets.of(lives), np.zeros(1)
        self.observed = lives.weights * lives.event

    @cached_property
    def eventful(self) -> np.ndarray:
        return np.flatnonzero(self.sets.tied)

    def risks(self, scores: Floats) -> Floats:
        return self.weights * np.exp(scores - scores.max())  # only their ratios matter

    def at(self, scores: Floats) -> Point:
        lowered = scores[0] - scores.max()
        risks = self.weights * np.exp(lowered)
        sums = tie_sums(self.sets, risks, self.efron)
        fit = self.observed @ lowered - sums[5].sum()
        if np.isnan(fit):
            return Point(scores, scores, np.inf)
        return Point(scores, expected_events(self.sets, risks, sums)[None], float(-2 * fit))

    def slopes(self, point: Point) -> Floats:
        return self.observed - point.means

    def information(self, matrix: Floats, point: Point) -> Floats:
        information = self.spread(matrix, point.scores[0])
        # The constant cancels out of every ratio. This holds it at zero.
        information[0], information[:, 0], information[0, 0] = 0, 0, self.observed.sum()
        return information

    def spread(self, matrix: Floats, scores: Floats, emphasis: Floats | float = 1.0) -> Floats:
        """The covariance of the columns within each event's risk set, summed with `emphasis`."""
        risks, columns = self.risks(scores), np.ascontiguousarray(matrix.T)
        sums = tie_sums(self.sets, risks, self.efron) * emphasis
        plain, mixed, square = sums[2:5].take(self.eventful, axis=1)
        totals = column_totals(self.sets, risks, columns)
        means = cross_products(totals.T, plain)
        if square.any():
            tied = np.flatnonzero(square)
            dying = self._event_totals(risks, columns)[:, tied]
            shared = (totals[:, tied] * mixed[tied]) @ dying.T
            means += cross_products(dying.T, square[tied]) - shared - shared.T
        expected = np.maximum(expected_events(self.sets, risks, sums), 0)
        return cross_products(compact(matrix), expected) - means

    def drift(self, matrix: Floats, scores: Floats, emphasis: Floats) -> Floats:
        """The score for letting each coefficient change with time as `emphasis` does."""
        risks = self.risks(scores)
        expected = expected_events(
            self.sets, risks, tie_sums(self.sets, risks, self.efron) * emphasis
        )
        return np.asarray((self.observed * emphasis[self.sets.slot] - expected) @ matrix)

    def risk_set_means(self, matrix: Floats, scores: Floats) -> Floats:
        """The columns' means among those at risk, weighted by risk; a row for each slot with events."""
        risks, columns = self.risks(scores), np.ascontiguousarray(matrix.T)
        once, share = tie_sums(self.sets, risks, self.efron)[:2, self.eventful]
        totals = column_totals(self.sets, risks, columns) * once
        if share.any():
            totals -= self._event_totals(risks, columns) * share
        return np.asarray(totals / self.sets.events[self.eventful]).T

    def baseline(self, scores: Floats) -> Floats:
        """Each slot's hazard at a score of zero, by Kalbfleisch and Prentice (1973).

        It solves, for h, the sum over the slot's events of w r / (1 - exp(-h r)) = the total risk.
        With no inputs this gives the Kaplan-Meier curve. Where all those at risk have the event but
        others enter later, Breslow's finite estimate stands, so that later rows can be predicted.
        """
        sets, event, risks = self.sets, self.lives.event, self.risks(scores)
        total, slots = sets.at_risk(risks), len(sets.times)
        emptied = sets.at_risk(np.ones(len(scores))) == sets.tied  # nobody is left after these
        rows = event & ~emptied[sets.slot]
        slot, risk = sets.slot[rows], risks[rows]
        rate = risk / self.weights[rows]
        with np.errstate(all="ignore"):
            hazard = np.where(
                sets.tied, sets.events / total, 0
            )  # Breslow's estimate, a little too low
            for _ in range(60):  # Newton's method, which cannot overshoot here
                gone = -np.expm1(-np.maximum(hazard[slot] * rate, 1e-300))
                excess = np.bincount(slot, risk / gone, slots) - total
                slope = np.bincount(slot, risk / gone * rate / gone * (1 - gone), slots)
                step = np.where((slope > 0) & (excess > 1e-13 * total), excess / slope, 0)
                hazard += step
                if not step.any():
                    break
            last = np.append(np.diff(sets.strata) > 0, True)
            return np.where(emptied & last, np.inf, np.exp(np.log(hazard) - scores.max()))

    def _event_totals(self, risks: Floats, columns: Floats) -> Floats:
        """As `column_totals`, but over the events alone: each slot is made a stratum."""
        none = self.sets.late[:0]
        apart = self.sets._replace(strata=np.arange(len(self.sets.times)), late=none, missed=none)
        return column_totals(apart, risks * self.lives.event, columns)
