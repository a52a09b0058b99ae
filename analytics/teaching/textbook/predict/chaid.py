"""CHAID's merging: test every pair of categories, merge the pair with the largest p, and repeat.

`counts` has a row for each category of one input, and a column for each class of the target.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
import scipy

from analytics.arrays import Floats

Group = list[int]  # rows of `counts`


class ChaidStep(NamedTuple):
    pair: tuple[Group, Group]
    p: float  # of the difference between the two
    groups: list[Group]  # after they have merged


def p_value(counts: Floats, groups: Sequence[Group]) -> float:
    """Pearson's chi-square test of whether these groups have the same class shares."""
    observed = np.array([counts[group].sum(axis=0) for group in groups])
    observed = observed[:, observed.any(axis=0)]
    expected = np.outer(observed.sum(axis=1), observed.sum(axis=0)) / observed.sum()
    statistic = np.sum((observed - expected) ** 2 / expected)
    df = (len(observed) - 1) * (observed.shape[1] - 1)
    return scipy.stats.chi2.sf(statistic, df) if df else 1.0


def merge_categories(
    counts: Floats, alpha: float = 0.05, ordinal: bool = False, missing: int | None = None
) -> Iterator[ChaidStep]:
    """Yield each merge, until every pair differs at level alpha or two groups are left.

    Ordinal categories merge only with their neighbours. The last row may be that of `missing`
    values, which can join any group. Exhaustive CHAID merges on with alpha = 0, and then keeps the
    grouping of lowest `p_value`.
    """
    groups = [[row] for row in range(len(counts))]
    while len(groups) > 2:
        pairs = [
            (groups[i], groups[j])
            for i, j in combinations(range(len(groups)), 2)
            if not ordinal or j == i + 1 or groups[j] == [missing]
        ]
        first, second = pair = max(pairs, key=lambda pair: p_value(counts, pair))
        p = p_value(counts, pair)
        if p <= alpha:
            return
        groups = sorted([sorted(first + second), *(group for group in groups if group not in pair)])
        yield ChaidStep(pair, p, groups)
