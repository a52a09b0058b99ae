"""The tests by which QUEST chooses a field."""

from typing import NamedTuple

import numpy as np

from analytics.arrays import Floats
from analytics.kernels import jit
from analytics.methods.partitioning.sample import Inputs, NodeRows
from analytics.methods.partitioning.significance import ANOVA, PEARSON, significance


class Moments(NamedTuple):
    table: Floats  # classes by weight, sum and sum of squares, about `centre`
    centre: float
    means: Floats


@jit
def field_tests(inputs: Inputs, sample: NodeRows, sizes: Floats, levene: bool) -> Floats:
    """A `Test` in each row: F or Levene's for an ordered field, and chi-square for the rest."""
    tests = np.zeros((len(sizes), 4))
    for field in range(len(sizes)):
        if inputs.lane[field] >= 0:
            test = significance(
                field_moments(inputs, sample, field, sizes[field], levene).table, ANOVA
            )
        elif levene:
            continue
        else:
            table = np.zeros((inputs.categories[field], inputs.classes))
            for i in range(len(sample.rows)):
                value = inputs.x[field, np.uint64(sample.rows[i])]
                if not np.isnan(value):
                    table[np.uint32(value), np.uint32(sample.y[i])] += sample.weights[i]
            test = significance(table, PEARSON)
        for k in range(4):
            tests[field, k] = test[k]
    return tests


@jit
def field_moments(
    inputs: Inputs, sample: NodeRows, field: int, size: float, levene: bool
) -> Moments:
    """In units of `size`. Levene's test looks at each value's distance from its class's mean."""
    values = np.empty(len(sample.rows))
    for i in range(len(values)):
        values[i] = inputs.x[field, np.uint64(sample.rows[i])] / size
    found = class_moments(values, sample.y, sample.weights, inputs.classes)
    if not levene:
        return found
    for i in range(len(values)):
        distance = abs(values[i] - found.means[np.uint32(sample.y[i])])
        values[i] = np.rint(distance * 1e14) / 1e14  # rounding error is no difference in spread
    return class_moments(values, sample.y, sample.weights, inputs.classes)


@jit
def class_moments(values: Floats, y: Floats, weights: Floats, classes: int) -> Moments:
    table, means, centre = np.zeros((classes, 3)), np.empty(classes), 0.0
    for value in values:
        if not np.isnan(value):
            centre = value
            break
    for i in range(len(values)):
        if not np.isnan(values[i]):
            k, gap = np.uint32(y[i]), values[i] - centre
            table[k, 0] += weights[i]
            table[k, 1] += weights[i] * gap
            table[k, 2] += weights[i] * gap * gap
    for at in range(classes):
        means[at] = centre + (table[at, 1] / table[at, 0] if table[at, 0] else 0.0)
    return Moments(table, centre, means)
