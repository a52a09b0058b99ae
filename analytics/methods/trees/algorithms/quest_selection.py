"""The tests by which QUEST chooses a field. `scales` keep the squares of huge values in range."""

from typing import NamedTuple

import numpy as np

from analytics.arrays import Floats
from analytics.kernels import as_variable, jit
from analytics.methods.partitioning.sample import Inputs, NodeRows
from analytics.methods.partitioning.significance import ANOVA, PEARSON, significance


class ClassMoments(NamedTuple):
    table: Floats  # classes by weight, sum and sum of squares, about `centre`
    centre: float
    means: Floats


@jit
def field_tests(inputs: Inputs, sample: NodeRows, scales: Floats, levene: bool) -> Floats:
    """A `Test` in each row: F or Levene's for an ordered field, and chi-square for the rest."""
    tests = np.zeros((len(scales), 4))
    for field in range(len(scales)):
        if inputs.key_row[field] >= 0:
            moments = field_moments(inputs, sample, field, scales[field], levene)
            test = significance(moments.table, as_variable(ANOVA))
        elif levene:
            continue
        else:
            test = significance(class_table(inputs, sample, field), as_variable(PEARSON))
        for k in range(4):
            tests[field, k] = test[k]
    return tests


@jit
def class_table(inputs: Inputs, sample: NodeRows, field: int) -> Floats:
    """The weight in each category (rows) and class (columns)."""
    table = np.zeros((inputs.categories[field], inputs.classes))
    for i in range(len(sample.rows)):
        value = inputs.x[field, np.uint64(sample.rows[i])]
        if not np.isnan(value):
            table[np.uint32(value), np.uint32(sample.y[i])] += sample.weights[i]
    return table


@jit
def field_moments(
    inputs: Inputs, sample: NodeRows, field: int, scale: float, levene: bool
) -> ClassMoments:
    """Levene's test looks at each value's distance from its class's mean."""
    values = np.empty(len(sample.rows))
    for i in range(len(values)):
        values[i] = inputs.x[field, np.uint64(sample.rows[i])] / scale
    found = class_moments(values, sample, inputs.classes)
    if not levene:
        return found
    for i in range(len(values)):
        distance = abs(values[i] - found.means[np.uint32(sample.y[i])])
        values[i] = np.rint(distance * 1e14) / 1e14  # rounding error is no difference in spread
    return class_moments(values, sample, inputs.classes)


@jit
def class_moments(values: Floats, sample: NodeRows, classes: int) -> ClassMoments:
    table, means, centre = np.zeros((classes, 3)), np.empty(classes), 0.0
    for value in values:
        if not np.isnan(value):
            centre = value
            break
    for i in range(len(values)):
        if not np.isnan(values[i]):
            k, weight, d = np.uint32(sample.y[i]), sample.weights[i], values[i] - centre
            table[k, 0] += weight
            table[k, 1] += weight * d
            table[k, 2] += weight * d * d
    for c in range(classes):
        means[c] = centre + (table[c, 1] / table[c, 0] if table[c, 0] else 0.0)
    return ClassMoments(table, centre, means)
