"""How strongly two fields go together, by the test that fits their levels."""

from typing import Literal, NamedTuple

import numpy as np

from analytics.arrays import Floats, Ints

CountTest = Literal["pearson", "likelihood"]


class Association(NamedTuple):
    test: str
    statistic: float = 0.0
    p: float = 1.0
    effect: float = 0.0  # from 0 to 1: Cramér's V, eta, or the size of r


def associate(
    a: Floats,
    b: Floats,
    categories: tuple[bool, bool],
    weights: Floats,
    test: CountTest = "pearson",
) -> Association:
    """Over the rows that have both values. `categories` says which of the two are codes."""
    both = ~(np.isnan(a) | np.isnan(b))
    if not both.all():
        a, b, weights = a[both], b[both], weights[both]
    if not len(a) or a.min() == a.max() or b.min() == b.max():
        return Association("none")
    if all(categories):
        return chi_square(crosstab(a.astype(np.intp), b.astype(np.intp), weights), test)
    if any(categories):
        groups, values = (a, b) if categories[0] else (b, a)
        sizes = np.bincount(groups.astype(np.intp), weights)
        sums = np.bincount(groups.astype(np.intp), weights * standardised(values, weights))
        explained = (sums[sizes > 0] ** 2 / sizes[sizes > 0]).sum() / weights.sum()
        return _f_test("F", explained, int(np.count_nonzero(sizes)) - 1, weights.sum())
    r = weights @ (standardised(a, weights) * standardised(b, weights)) / weights.sum()
    return _f_test("correlation F", r**2, 1, weights.sum())


def crosstab(rows: Ints, columns: Ints, weights: Floats, shape: tuple[int, int] = (0, 0)) -> Floats:
    height, width = np.maximum(shape, (rows.max(initial=0) + 1, columns.max(initial=0) + 1))
    counts = np.bincount(rows * width + columns, weights, height * width)
    return np.asarray(counts, np.float64).reshape(height, width)


def chi_square(counts: Floats, test: CountTest = "pearson") -> Association:
    from scipy.special import chdtrc

    from analytics.stats import contingency

    counts = np.ascontiguousarray(counts[counts.any(axis=1)][:, counts.any(axis=0)])
    if min(counts.shape) < 2:
        return Association("none")
    pearson, freedom = contingency.chi_square(counts, False)
    statistic = pearson if test == "pearson" else contingency.chi_square(counts, True)[0]
    cramers_v = np.sqrt(pearson / counts.sum() / (min(counts.shape) - 1))
    return Association(
        "chi-square", statistic, float(chdtrc(freedom, max(statistic, 0))), cramers_v
    )


def standardised(values: Floats, weights: Floats) -> Floats:
    unit, total = values / max(-values.min(), values.max()), weights.sum()
    unit -= weights @ unit / total
    unit /= np.sqrt(np.einsum("i,i,i", weights, unit, unit) / total)
    return np.asarray(unit)


def _f_test(name: str, explained: float, freedom: int, rows: float) -> Association:
    from scipy.special import fdtrc

    explained, spare = min(float(explained), 1.0), rows - freedom - 1
    if spare <= 0:
        return Association("none")
    f = np.inf if explained == 1 else explained / freedom / (1 - explained) * spare
    return Association(name, float(f), float(fdtrc(freedom, spare, f)), explained**0.5)
