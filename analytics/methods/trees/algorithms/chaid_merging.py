"""CHAID's merging of a field's categories (Kass, 1980; Biggs, de Ville and Suen, 1991).

A table has a row for each category, and a last row for missing values. A grouping names each
row's group after the group's first row; an empty row's group is NONE.
`teaching.textbook.predict.chaid` is the plain version.
"""

from functools import cache
from math import comb, factorial, log
from typing import NamedTuple

import numpy as np

from analytics.arrays import Floats, Ints
from analytics.kernels import jit, jit_inner
from analytics.methods.partitioning.nodes import NONE
from analytics.methods.partitioning.significance import ANOVA, PEARSON, Test, significance

ACTIONS = "merged", "split again", "merged, as too small"
MERGED, SPLIT_AGAIN, TOO_SMALL = range(3)
MAX_SUBSET_CATEGORIES = 12


class MergeSettings(NamedTuple):
    kind: int = PEARSON
    alpha: float = 0.05
    min_size: float = 0.0  # the least weight of a group
    exhaustive: bool = False
    resplit: bool = False


class MergeStep(NamedTuple):
    action: str
    first: list[int]  # the rows of the two groups that were joined or parted
    second: list[int]
    p: float


def merge_steps(table: Floats, ordinal: bool, settings: MergeSettings) -> list[MergeStep]:
    groupings, actions, log_ps, _, _ = merge(table, ordinal, *settings)
    steps = []
    for i in range(1, len(groupings)):
        coarse, fine = groupings[[i - 1, i] if actions[i] == SPLIT_AGAIN else [i, i - 1]]
        moved = coarse != fine
        stayed = (coarse == coarse[moved][0]) & ~moved
        first, second = np.flatnonzero(stayed).tolist(), np.flatnonzero(moved).tolist()
        steps.append(MergeStep(ACTIONS[actions[i]], first, second, float(np.exp(log_ps[i]))))
    return steps


@cache
def log_bonferroni(
    before: int, after: int, ordinal: bool, floating: bool, exhaustive: bool
) -> float:
    """The log of the number of ways in which `before` categories could have become `after` groups."""
    if before <= 2:
        return 0.0
    if exhaustive:
        return log(before * (before - 1 if ordinal else before**2 - 1) / 2)
    if not ordinal:
        # Stirling's number of the second kind, many times as fast as by SciPy.
        onto = sum((-1) ** i * comb(after, i) * (after - i) ** before for i in range(after))
        return log(onto // factorial(after))
    if floating:
        return log(comb(before - 2, after - 2) + after * comb(before - 2, after - 1))
    return log(comb(before - 1, after - 1))


@jit
def merge(
    table: Floats,
    ordinal: bool,
    kind: int,
    alpha: float,
    min_size: float,
    exhaustive: bool,
    resplit: bool,
) -> tuple[Ints, Ints, Floats, Test, int]:
    """The grouping after each step, what the step did and its log p; the last one's test and groups."""
    size = len(table)
    groupings, actions = np.empty((4 * size, size), np.int64), np.zeros(4 * size, np.int64)
    log_ps, pairs = np.zeros(4 * size), np.empty((size, size))
    for row in range(size):
        groupings[0, row] = row if _weight(table, row, kind) > 0 else NONE
    last, best, best_log_p, absorbing, changed = 0, 0, 1.0, False, NONE
    while True:
        sums, count = _sums(table, groupings[last])
        test = significance(sums, kind)
        if exhaustive and not absorbing and test.log_p < best_log_p:
            best, best_log_p = last, test.log_p
        first, second = _most_alike(
            sums, ordinal, kind, min_size if absorbing else np.inf, pairs, changed
        )
        if (
            first == NONE
            or count <= (1 if absorbing else 2)
            or (not absorbing and not exhaustive and pairs[first, second] <= log(alpha))
        ):
            if absorbing:
                return groupings[: last + 1], actions, log_ps, test, count
            # What remains is to absorb each group that is too small into the one most like it.
            last, absorbing, changed = best if exhaustive else last, True, NONE
            continue
        for row in range(size):
            group = groupings[last, row]
            groupings[last + 1, row] = first if group == second else group
        last, changed = last + 1, first
        actions[last], log_ps[last] = TOO_SMALL if absorbing else MERGED, pairs[first, second]
        if resplit and not absorbing and not exhaustive and last < 2 * size:
            log_p = _split_again(table, groupings[last], first, ordinal, kind, groupings[last + 1])
            if log_p <= log(alpha):
                last, changed = last + 1, NONE
                actions[last], log_ps[last] = SPLIT_AGAIN, log_p


@jit_inner
def _weight(table: Floats, row: int, kind: int) -> float:
    weight = 0.0
    for k in range(1 if kind == ANOVA else table.shape[1]):
        weight += table[row, k]
    return weight


@jit_inner
def _sums(table: Floats, grouping: Ints) -> tuple[Floats, int]:
    sums, count = np.zeros(table.shape), 0
    for row in range(len(table)):
        count += grouping[row] == row
        for k in range(table.shape[1] if grouping[row] != NONE else 0):
            sums[grouping[row], k] += table[row, k]
    return sums, count


@jit_inner
def _most_alike(
    sums: Floats, ordinal: bool, kind: int, min_size: float, pairs: Floats, changed: int
) -> tuple[int, int]:
    """The pair with the highest p, of those with a group lighter than `min_size`.

    An ordinal field's groups pair only with their neighbours, and with missing, which floats.
    `pairs` remembers the log p of pairs that do not hold the group that `changed`.
    """
    size, two = len(sums), np.empty((2, sums.shape[1]))
    best, first, second = -np.inf, NONE, NONE
    for a in range(size):
        weight, neighbour = _weight(sums, a, kind), True
        for b in range(a + 1, size if weight else 0):
            other = _weight(sums, b, kind)
            if not other or not (neighbour or b == size - 1):
                continue
            neighbour = not ordinal
            if changed in (NONE, a, b):
                for k in range(sums.shape[1]):
                    two[0, k], two[1, k] = sums[a, k], sums[b, k]
                pairs[a, b] = significance(two, kind).log_p
            if min(weight, other) < min_size and pairs[a, b] > best + 1e-10:
                best, first, second = pairs[a, b], a, b
    return first, second


@jit_inner
def _split_again(
    table: Floats, grouping: Ints, group: int, ordinal: bool, kind: int, parted: Ints
) -> float:
    """Write into `parted` the most significant division of a group, and return its log p."""
    size, members, best = len(table), 0, 0.0
    for row in range(size):
        members += grouping[row] == group
    every_subset = not ordinal and members <= MAX_SUBSET_CATEGORIES
    sides = np.empty(size, np.int64)
    for trial in range((1 << (members - 1) if every_subset else 2 * members) if members > 2 else 0):
        member = 0
        for row in range(size):
            sides[row] = NONE
            if grouping[row] == group:
                if every_subset:
                    sides[row] = 2 * trial >> member & 1
                elif ordinal:
                    sides[row] = trial % 2 if row == size - 1 else member > trial // 2
                else:  # too many for every subset: one category at a time
                    sides[row] = (member == trial) != (trial == 0)
                member += 1
        log_p = significance(_sums(table, sides)[0], kind).log_p
        if log_p < best - 1e-10:
            best, name = log_p, NONE
            for row in range(size):
                if sides[row] == 1 and name == NONE:
                    name = row
                parted[row] = name if sides[row] == 1 else grouping[row]
    return best
