"""QUEST (Loh and Shih, 1997): choose the field by a test, and only then look for its split."""

from collections.abc import Iterator
from functools import cached_property
from math import exp, log
from typing import NamedTuple

import numpy as np

from analytics.arrays import Floats, Mask
from analytics.base.cases import Cases
from analytics.base.method import CLASSES
from analytics.base.options import option
from analytics.base.report import Block, Text
from analytics.methods.trees import working
from analytics.methods.trees.binary import PrunedMethod, PruningGrower
from analytics.methods.trees.grower import Candidate, split_by_cuts, split_by_groups
from analytics.methods.trees.sample import Sample
from analytics.methods.trees.significance import ANOVA, PEARSON, Test, significance
from analytics.methods.trees.store import NOWHERE, Split
from analytics.words import listed, number


class Quest(PrunedMethod):
    """Picks each split's field by a statistical test, so that a field with many values has no edge."""

    key = "quest"
    title = "QUEST"
    targets = CLASSES

    alpha: float = option(
        0.05,
        "Significance level",
        "If no field's means or shares differ between the classes at this level, after "
        "Bonferroni's adjustment, a field whose spread differs is preferred.",
        gt=0,
        lt=1,
        expert=True,
    )

    def grower(self, cases: Cases) -> "QuestGrower":
        return QuestGrower(cases, self)


class Trial(NamedTuple):
    field: int
    name: str
    table: Floats
    test: Test


class QuestGrower(PruningGrower):
    def __init__(self, cases: Cases, method: Quest) -> None:
        super().__init__(cases, method)
        self.alpha = method.alpha
        self.ordered = np.flatnonzero(self.inputs.lane >= 0)
        self.sizes = np.fmax.reduce(np.abs(self.inputs.x), axis=1, initial=1e-300)

    @cached_property
    def scaled(self) -> Floats:
        """Rows by ordered fields, within ±1 so that their squares stay in range."""
        return np.ascontiguousarray(
            (self.inputs.x[self.ordered] / self.sizes[self.ordered, None]).T
        )

    def candidates(self, sample: Sample) -> Iterator[Candidate]:
        for field, _, _, test in self.trials(sample):
            if split := self._split(sample, field):
                figures = {"Statistic": test.statistic, "df": test.df, "p": exp(test.log_p)}
                yield Candidate(split, figures)

    def trials(self, sample: Sample) -> list[Trial]:
        """F tests for ordered fields and chi-square for the rest; failing those, Levene's test."""
        members = np.eye(self.classes)[sample.y.astype(np.intp)].T * sample.weights
        values = self.scaled[sample.rows]
        moments, means = _moments(values, members)
        trials = self._f_tests("F test", moments)
        for field in np.flatnonzero(self.inputs.lane < 0).tolist():
            table = self.category_table(sample, field)
            trials.append(Trial(field, "Chi-square", table, significance(table, PEARSON)))
        trials.sort(key=lambda it: (float(f"{it.test.log_p:.9g}"), it.field))
        if trials[0].test.log_p < log(self.alpha / len(trials)) or not len(self.ordered):
            return trials
        distances = np.abs(values - means[sample.y.astype(np.intp)]).round(14)
        spreads = self._f_tests("Levene's test", _moments(distances, members)[0])
        best = min(spreads, key=lambda it: it.test.log_p)
        if best.test.log_p < log(self.alpha / (len(trials) + len(spreads))):
            return [best, *(it for it in trials if it.field != best.field)]
        return trials

    def working(self, sample: Sample, split: Split) -> list[Block]:
        field, name, table, test = next(it for it in self.trials(sample) if it.field == split.field)
        labels, variable = self.cases.target.labels, self.cases.inputs[field]
        scores, values = self._scores(sample, field)
        moments, means = _class_moments(values, sample, self.classes)
        if scores is None:
            shown = np.abs(values - means[sample.y.astype(np.intp)]) if name != "F test" else values
            centre = float(np.fmin.reduce(shown, initial=1.0))
            blocks = working.anova(
                name, list(labels), table, centre, float(self.sizes[field]), test
            )
            lines = []
        else:
            blocks = working.chi_square(list(variable.labels), table, labels, PEARSON)
            seen = np.flatnonzero(~np.isnan(scores))
            pairs = (f"{variable.labels[code]} {scores[code]:.3f}" for code in seen)
            lines = [f"Discriminant coordinates (CRIMCOORD): {listed(pairs, most=20)}"]
        if (low := _superclasses(moments[:, 0], means)) is not None:
            unit = self.sizes[field] if scores is None else 1.0
            for side in (low, ~low & (moments[:, 0] > 0)):
                _, mean, variance = _pooled(moments[side], means[side], self.tilt[side])
                classes = listed(labels[k] for k in np.flatnonzero(side))
                spread = number(variance**0.5 * unit)
                lines.append(f"Superclass {classes}: mean {number(mean * unit)}, SD {spread}")
            lines.append("QUEST cuts where the two normal curves, weighted by size, cross.")
        return [*blocks, Text(title="Where to split", text="\n".join(lines), code=True)]

    def _f_tests(self, name: str, moments: Floats) -> list[Trial]:
        return [
            Trial(field, name, table, significance(table, ANOVA))
            for field, table in zip(self.ordered.tolist(), moments, strict=True)
        ]

    def _scores(self, sample: Sample, field: int) -> tuple[Floats | None, Floats]:
        """The categories' scores if the field is nominal, and the field as numbers."""
        values = self.values(sample, field)
        if self.inputs.lane[field] >= 0:
            return None, values / self.sizes[field]
        scores = crimcoord(self.category_table(sample, field))
        return scores, np.append(scores, np.nan)[np.nan_to_num(values, nan=-1).astype(np.intp)]

    def _split(self, sample: Sample, field: int) -> Split | None:
        scores, values = self._scores(sample, field)
        moments, means = _class_moments(values, sample, self.classes)
        if (low := _superclasses(moments[:, 0], means)) is None:
            return None
        sides = [_pooled(moments[it], means[it], self.tilt[it]) for it in (low, ~low)]
        for cut in discriminant_cuts(*sides):
            below, above = sample.weights @ (values <= cut), sample.weights @ (values > cut)
            if min(below, above) < self.limits.child:
                continue
            if scores is None:
                return split_by_cuts(field, np.array([cut * self.sizes[field]]))
            return split_by_groups(field, np.where(np.isnan(scores), NOWHERE, scores > cut))
        return None


def crimcoord(table: Floats) -> Floats:
    """The scores for a field's categories that best separate the classes; NaN where absent.

    The largest discriminant coordinate of the dummies is the table's first correspondence axis.
    """
    seen, scores = table.any(axis=1), np.full(len(table), np.nan)
    if seen.any():
        shares = table[seen][:, table.any(axis=0)] / table.sum()
        expected = np.outer(shares.sum(axis=1), shares.sum(axis=0))
        axis = np.linalg.svd((shares - expected) / np.sqrt(expected), full_matrices=False)[0][:, 0]
        scores[seen] = (axis / np.sqrt(shares.sum(axis=1)) * (-1 if axis[0] > 0 else 1)).round(12)
    return scores


def discriminant_cuts(a: tuple[float, ...], b: tuple[float, ...]) -> list[float]:
    """Where two normal curves (weight, mean, variance) cross, nearest first; then midway."""
    (weight_a, mean_a, var_a), (weight_b, mean_b, var_b) = a, b
    middle, half = (mean_a + mean_b) / 2, (mean_b - mean_a) / 2
    floor = 1e-12 * max(var_a, var_b, half**2)
    if not floor:
        return []
    var_a, var_b = max(var_a, floor), max(var_b, floor)
    # The log odds of b, measured from the middle, are a quadratic. Equal spreads make it a line.
    square, linear = 1 / var_a - 1 / var_b, 2 * half * (1 / var_a + 1 / var_b)
    constant = half**2 * square + 2 * log(weight_b / weight_a) + log(var_a / var_b)
    discriminant = linear**2 - 4 * square * constant
    if discriminant <= 0:
        return [middle]
    q = -(linear + np.copysign(discriminant**0.5, linear)) / 2
    roots = [constant / q, *([q / square] if square else [])]
    return [*(middle + root for root in sorted(roots, key=abs)), middle]


def _moments(values: Floats, members: Floats) -> tuple[Floats, Floats]:
    """Fields by classes by (weight, sum, sum of squares) about a centre; and the class means."""
    known = ~np.isnan(values)
    centre = np.fmin.reduce(values, axis=0, initial=1.0)
    gaps = np.where(known, values - centre, 0)
    weights, sums, squares = members @ known.astype(np.float64), members @ gaps, members @ gaps**2
    means = centre + sums / np.where(weights > 0, weights, 1)
    return np.stack([weights.T, sums.T, squares.T], axis=-1).copy(), means


def _class_moments(values: Floats, sample: Sample, classes: int) -> tuple[Floats, Floats]:
    members = (sample.y == np.arange(classes)[:, None]) * sample.weights
    moments, means = _moments(values[:, None], members)
    return moments[0], means[:, 0]


def _superclasses(weights: Floats, means: Floats) -> Mask | None:
    """The classes in the lower of two clusters of means: 2-means, solved exactly on the line."""
    present = np.flatnonzero(weights)
    if len(present) < 2:
        return None
    order = present[np.argsort(means[present], kind="stable")]
    if not np.ptp(means[order]):
        return np.arange(len(weights)) == weights.argmax()
    gaps = means[order] - np.average(means[order], weights=weights[order])
    left, right = weights[order].cumsum()[:-1], weights[order][::-1].cumsum()[-2::-1]
    between = (weights[order] * gaps).cumsum()[:-1] ** 2 / (left * right)
    return np.isin(np.arange(len(weights)), order[: between.argmax() + 1])


def _pooled(moments: Floats, means: Floats, tilt: Floats) -> tuple[float, float, float]:
    """A superclass's weight under the priors and costs, its mean and its variance."""
    weight, total, squares = moments.sum(axis=0)
    variance = max(squares - total**2 / weight, 0) / (weight - 1 if weight > 1 else weight)
    return float(moments[:, 0] @ tilt), float(moments[:, 0] @ means / weight), float(variance)
