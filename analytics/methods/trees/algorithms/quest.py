"""QUEST (Loh and Shih, 1997): choose the field by a test, and only then look for its split."""

from collections.abc import Iterator
from math import exp, log
from typing import NamedTuple

import numpy as np

from analytics.arrays import Floats, Ints
from analytics.base.cases import Cases
from analytics.base.method import CLASSES
from analytics.base.options import option
from analytics.base.report import Block, Text
from analytics.methods.partitioning.nodes import NONE, Split
from analytics.methods.partitioning.sample import NodeRows
from analytics.methods.partitioning.significance import PEARSON, Test
from analytics.methods.trees import worked_split
from analytics.methods.trees.algorithms.binary import PrunedMethod, PruningGrower
from analytics.methods.trees.algorithms.quest_selection import (
    class_moments,
    class_table,
    field_moments,
    field_tests,
)
from analytics.methods.trees.grower import FieldSplit
from analytics.words import listed, number

Normal = tuple[float, float, float]  # weight under the priors and costs, mean and variance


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
        tries=(0.001, 0.01, 0.05, 0.1, 0.2, 0.5),
    )

    def grower(self, cases: Cases) -> "QuestGrower":
        return QuestGrower(cases, self)


class FieldTest(NamedTuple):
    field: int
    levene: bool
    test: Test


class QuestGrower(PruningGrower):
    def __init__(self, cases: Cases, method: Quest) -> None:
        super().__init__(cases, method)
        self.alpha = method.alpha
        self.scales = np.fmax.reduce(np.abs(self.inputs.x), axis=1, initial=1e-300)

    def candidates(self, sample: NodeRows) -> Iterator[FieldSplit]:
        for field, _, test in self.tests(sample):
            if split := self._split(sample, field):
                figures = {"Statistic": test.statistic, "df": test.df, "p": exp(test.log_p)}
                yield FieldSplit(split, figures)

    def tests(self, sample: NodeRows) -> Iterator[FieldTest]:
        """By F tests for ordered fields and chi-square for the rest; failing those, Levene's test."""
        tests, fields = field_tests(self.inputs, sample, self.scales, False), len(self.scales)
        order = np.argsort(tests[:, -1].round(9), kind="stable").tolist()
        if tests[order[0], -1] >= log(self.alpha / fields):
            spreads = field_tests(self.inputs, sample, self.scales, True)
            best = int(spreads[:, -1].round(9).argmin())
            if spreads[best, -1] < log(self.alpha / (fields + len(self.root.keys))):
                order.remove(best)
                yield FieldTest(best, True, Test(*spreads[best].tolist()))
        for field in order:
            yield FieldTest(field, False, Test(*tests[field].tolist()))

    def working(self, sample: NodeRows, split: Split) -> list[Block]:
        field, levene, test = next(test for test in self.tests(sample) if test.field == split.field)
        labels, variable = self.cases.target.labels, self.cases.inputs[field]
        scores, values = self._scores(sample, field)
        if scores is None:
            size, name = float(self.scales[field]), "Levene's test" if levene else "F test"
            table, centre, _ = field_moments(self.inputs, sample, field, size, levene)
            blocks = worked_split.anova(name, labels, table, centre, size, test, variable)
            lines = []
        else:
            table = class_table(self.inputs, sample, field)
            blocks = worked_split.chi_square(variable.labels, table, labels, PEARSON)
            seen = np.flatnonzero(~np.isnan(scores))
            pairs = (f"{variable.labels[code]} {scores[code]:.3f}" for code in seen)
            lines = [f"Discriminant coordinates (CRIMCOORD): {listed(pairs, most=20)}"]
        unit = self.scales[field] if scores is None else 1.0
        superclasses = self._superclasses(values, sample)
        for side, (_, mean, variance) in superclasses.items():
            middle = (number if variable.is_category else variable.text)(mean * unit)
            spread = number(variance**0.5 * unit) + " days" * bool(variable.calendar)
            lines.append(
                f"Superclass {listed(labels[k] for k in side)}: mean {middle}, SD {spread}"
            )
        if superclasses:
            lines.append("QUEST cuts where the two normal curves, weighted by size, cross.")
        return [*blocks, Text(title="Where to split", text="\n".join(lines), code=True)]

    def _scores(self, sample: NodeRows, field: int) -> tuple[Floats | None, Floats]:
        """The categories' scores if the field is nominal, and the field as numbers."""
        if self.inputs.key_row[field] >= 0:
            return None, self.values(sample, field) / self.scales[field]
        scores = crimcoord(class_table(self.inputs, sample, field))
        return scores, np.append(scores, np.nan)[self.codes(sample, field)]

    def _split(self, sample: NodeRows, field: int) -> Split | None:
        scores, values = self._scores(sample, field)
        if not (sides := list(self._superclasses(values, sample).values())):
            return None
        for cut in discriminant_cuts(*sides):
            below, above = sample.weights @ (values <= cut), sample.weights @ (values > cut)
            if min(below, above) < self.limits.min_child:
                continue
            if scores is None:
                narrow, wide = sorted(variance for _, _, variance in sides)
                if narrow <= 1e-12 * wide:  # the curves cross a hair from a constant
                    cut = values[values <= cut].max() / 2 + values[values > cut].min() / 2
                return Split.by_cuts(field, np.array([cut * self.scales[field]]))
            return Split.by_groups(field, np.where(np.isnan(scores), NONE, scores > cut))
        return None

    def _superclasses(self, values: Floats, sample: NodeRows) -> dict[tuple[int, ...], Normal]:
        """Two groups of classes, each with its normal curve; none if there is only one class."""
        moments, _, means = class_moments(values, sample, self.classes)
        curves = {}
        for side in _two_means(moments[:, 0], means):
            (n, total, squares), sizes = moments[side].sum(axis=0), moments[side, 0]
            variance = max(squares - total**2 / n, 0) / (n - 1 if n > 1 else n)
            curves[tuple(side)] = sizes @ self.class_weight[side], sizes @ means[side] / n, variance
        return curves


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


def discriminant_cuts(a: Normal, b: Normal) -> list[float]:
    """Where two normal curves cross, nearest first; then midway."""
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


def _two_means(weights: Floats, means: Floats) -> list[Ints]:
    """The classes with lower means, and those with higher: 2-means, solved exactly on the line."""
    present = np.flatnonzero(weights)
    if len(present) < 2:
        return []
    order = present[np.argsort(means[present], kind="stable")]
    if means[order[0]] == means[order[-1]]:
        largest = present == weights.argmax()
        return [present[largest], present[~largest]]
    sizes = weights[order]
    deviations = means[order] - sizes @ means[order] / sizes.sum()
    below, above = sizes.cumsum()[:-1], sizes[::-1].cumsum()[-2::-1]
    cut = np.argmax((sizes * deviations).cumsum()[:-1] ** 2 / (below * above)) + 1
    return [np.sort(order[:cut]), np.sort(order[cut:])]
