"""Chi-square and F tests on a table with a row for each group.

p values are kept as logarithms, since with many rows they fall below the smallest float and must
still rank the fields. SciPy's `logsf` gives -inf there, and kernels cannot call it.
"""

from math import exp, lgamma, log, log1p
from typing import NamedTuple

from analytics.arrays import Floats
from analytics.kernels import jit, jit_inner
from analytics.stats.contingency import chi_square

# Chi-square tables have a column for each class; F tables hold weight, sum and sum of squares.
PEARSON, LIKELIHOOD_RATIO, ANOVA = range(3)
MAX_TERMS = 100_000


class Test(NamedTuple):
    statistic: float
    df: float
    df_within: float
    log_p: float


@jit
def significance(table: Floats, kind: int) -> Test:
    """Empty rows and columns take no part."""
    if kind == ANOVA:
        return _anova(table)
    statistic, df = chi_square(table, kind == LIKELIHOOD_RATIO)
    return Test(statistic, float(df), 0.0, _log_gamma_tail(df / 2, statistic / 2))


@jit_inner
def _anova(table: Floats) -> Test:
    """F = (between / df) / (within / df_within), for the sums of squares."""
    groups = weight = total = squares = explained = 0.0
    for i in range(len(table)):
        if table[i, 0] > 0:
            groups, weight, total = groups + 1, weight + table[i, 0], total + table[i, 1]
            squares += table[i, 2]
            explained += table[i, 1] * table[i, 1] / table[i, 0]
    between = explained - total * total / weight
    if groups < 2 or weight <= groups or between <= 1e-12 * squares:
        return Test(0.0, max(groups - 1, 0.0), max(weight - groups, 0.0), 0.0)
    within = max(squares - explained, 1e-12 * between)
    df, df_within = groups - 1, weight - groups
    a, b, x = df_within / 2, df / 2, within / (within + between)
    if x < (a + 1) / (a + b + 2):
        log_p = _log_beta_head(a, b, x)
    else:
        log_p = log1p(-exp(_log_beta_head(b, a, between / (within + between))))
    return Test(between / df / (within / df_within), df, df_within, log_p)


@jit_inner
def _log_gamma_tail(a: float, x: float) -> float:
    """log Q(a, x), by the series and the continued fraction of Abramowitz and Stegun, 6.5."""
    if x <= 0:
        return 0.0
    front = a * log(x) - x - lgamma(a)
    if x < a + 1:
        term = total = 1 / a
        for n in range(1, MAX_TERMS):
            term *= x / (a + n)
            total += term
            if term < 1e-15 * total:
                break
        return log1p(-exp(front) * total)
    value = above = x + 1 - a
    below = 0.0
    for n in range(1, MAX_TERMS):
        numerator, denominator = n * (a - n), x + 1 - a + 2 * n
        above, below = denominator + numerator / above, 1 / (denominator + numerator * below)
        value *= above * below
        if abs(above * below - 1) < 1e-15:
            break
    return front - log(value)


@jit_inner
def _log_beta_head(a: float, b: float, x: float) -> float:
    """log I(x; a, b), by the continued fraction of Abramowitz and Stegun, 26.5.8."""
    value, above, below = 1.0, 1.0, 0.0
    for n in range(1, MAX_TERMS):
        m = n // 2
        term = (-(a + m) * (a + b + m) if n % 2 else m * (b - m)) * x / ((a + n - 1) * (a + n))
        above, below = 1 + term / above, 1 / (1 + term * below)
        value *= above * below
        if abs(above * below - 1) < 1e-15 and n % 2:
            break
    log_beta = lgamma(a) + lgamma(b) - lgamma(a + b)
    return a * log(x) + b * log1p(-x) - log(a * value) - log_beta
