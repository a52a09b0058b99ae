"""Statistics of one field, and tests between two. Unlike SciPy's, they take frequency weights."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple, Self

import numpy as np

from analytics.arrays import Floats, Ints
from analytics.base.variable import numbers_of
from analytics.base.weights import weights_of
from analytics.dataset.dataset import Dataset
from analytics.errors import InputError
from analytics.stats.quantiles import Distribution

CountTest = Literal["pearson", "likelihood"]


class FieldMoments(NamedTuple):
    mean: float
    sd: float
    skewness: float


@dataclass(frozen=True)
class WeightedValues:
    """A field's finite values, with their frequency weights."""

    values: Floats
    weights: Floats

    @classmethod
    def of(cls, values: Floats, weights: Floats) -> Self:
        usable = np.isfinite(values) & (weights > 0)
        return cls(values, weights) if usable.all() else cls(values[usable], weights[usable])

    @classmethod
    def learn(cls, train: Dataset, name: str) -> Self:
        numbers = cls.of(numbers_of(train.column(name), name), weights_of(train))
        if not len(numbers.values):
            raise InputError(f"{name} has no values in the training rows. Leave it out.")
        return numbers

    @cached_property
    def moments(self) -> FieldMoments:
        """The SD and the skewness have SPSS's corrections for small samples."""
        low, high, n = self.values.min(), self.values.max(), float(self.weights.sum())
        if low == high:
            return FieldMoments(float(low), 0.0, 0.0)
        scale = max(abs(low), abs(high))  # dividing first keeps the powers from overflowing
        x, shares = self.values / scale, self.weights / n
        mean = shares @ x
        x -= mean
        squares = x * x
        variance = shares @ squares
        skewness = shares @ (squares * x) / variance**1.5
        if n > 2:
            skewness *= np.sqrt(n * (n - 1)) / (n - 2)
        sd = np.sqrt(variance * n / (n - 1) if n > 1 else variance)
        return FieldMoments(float(mean * scale), float(sd * scale), float(skewness))

    @property
    def median(self) -> float:
        return float(self.distribution.quantiles([0.5])[0])

    @cached_property
    def distribution(self) -> Distribution:
        return Distribution.of(self.values, self.weights)


def z_scores(values: Floats, weights: Floats) -> Floats:
    """(x - mean) / SD. Unlike statsmodels', it cannot overflow on huge values."""
    z, n = values / max(-values.min(), values.max()), weights.sum()
    z -= weights @ z / n
    z /= np.sqrt(np.einsum("i,i,i", weights, z, z) / n)
    return np.asarray(z)


class Association(NamedTuple):
    test: str = "none"
    statistic: float = 0.0
    p: float = 1.0
    effect: float = 0.0  # from 0 to 1: Cramér's V, eta, or the size of r


def association_test(
    a: Floats, b: Floats, is_category: tuple[bool, bool], weights: Floats, test: CountTest
) -> Association:
    """Chi-square, analysis of variance or correlation, over the rows that have both values."""
    both = ~(np.isnan(a) | np.isnan(b))
    if not both.all():
        a, b, weights = a[both], b[both], weights[both]
    if not len(a) or a.min() == a.max() or b.min() == b.max():
        return Association()
    if all(is_category):
        return chi_square_test(crosstab(a.astype(np.intp), b.astype(np.intp), weights), test)
    n = weights.sum()
    if any(is_category):
        groups, values = (a, b) if is_category[0] else (b, a)
        sizes = np.bincount(groups.astype(np.intp), weights)
        sums = np.bincount(groups.astype(np.intp), weights * z_scores(values, weights))
        eta_squared = (sums[sizes > 0] ** 2 / sizes[sizes > 0]).sum() / n
        return _f_test("F", eta_squared, int(np.count_nonzero(sizes)) - 1, n)
    r = weights @ (z_scores(a, weights) * z_scores(b, weights)) / n
    return _f_test("correlation F", r**2, 1, n)


def crosstab(rows: Ints, columns: Ints, weights: Floats, shape: tuple[int, int] = (0, 0)) -> Floats:
    height, width = np.maximum(shape, (rows.max(initial=0) + 1, columns.max(initial=0) + 1))
    counts = np.bincount(rows * width + columns, weights, height * width)
    return np.asarray(counts, np.float64).reshape(height, width)


def chi_square_test(counts: Floats, test: CountTest = "pearson") -> Association:
    from scipy.special import chdtrc

    from analytics.stats.contingency import chi_square

    counts = np.ascontiguousarray(counts[counts.any(axis=1)][:, counts.any(axis=0)])
    if min(counts.shape) < 2:
        return Association()
    pearson, df = chi_square(counts, False)
    statistic = pearson if test == "pearson" else chi_square(counts, True)[0]
    cramers_v = np.sqrt(pearson / counts.sum() / (min(counts.shape) - 1))
    return Association("chi-square", statistic, float(chdtrc(df, max(statistic, 0))), cramers_v)


def _f_test(name: str, r_squared: float, df: int, n: float) -> Association:
    from scipy.special import fdtrc

    r_squared, residual_df = min(float(r_squared), 1.0), n - df - 1
    if residual_df <= 0:
        return Association()
    f = np.inf if r_squared == 1 else r_squared / df / (1 - r_squared) * residual_df
    return Association(name, float(f), float(fdtrc(df, residual_df, f)), r_squared**0.5)
