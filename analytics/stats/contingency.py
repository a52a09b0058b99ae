"""The chi-square test of independence. It is a kernel, unlike SciPy's, so that kernels can call it."""

from math import log

import numpy as np

from analytics.arrays import Floats
from analytics.kernels import jit


@jit
def chi_square(table: Floats, likelihood_ratio: bool) -> tuple[float, int]:
    """The statistic and degrees of freedom of a two-way table of counts O.

    With E = row total * column total / total, Pearson's statistic is sum((O - E)^2 / E), and the
    likelihood ratio is 2 sum(O log(O / E)). Empty rows and columns take no part.
    """
    height, width = table.shape
    row_totals, column_totals, total = np.zeros(height), np.zeros(width), 0.0
    for i in range(height):
        for j in range(width):
            row_totals[i] += table[i, j]
            column_totals[j] += table[i, j]
            total += table[i, j]
    statistic, rows, columns = 0.0, 0, 0
    for i in range(height):
        rows += row_totals[i] > 0
    for j in range(width):
        columns += column_totals[j] > 0
        for i in range(height):
            observed, expected = table[i, j], row_totals[i] * (column_totals[j] / total)
            if not likelihood_ratio and expected > 0:
                statistic += (observed - expected) * ((observed - expected) / expected)
            elif observed > 0:
                statistic += 2 * observed * log(observed / expected)
    if rows < 2 or columns < 2:
        return 0.0, 0
    return statistic, (rows - 1) * (columns - 1)
