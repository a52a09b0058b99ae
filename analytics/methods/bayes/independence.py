"""Chi-square tests of whether two nodes are independent once others are known."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import combinations, islice
from math import prod

import numpy as np

from analytics.methods.bayes.counting import Tally, conditional_chi_square

MIN_CASES_PER_CELL = 3  # a sparser table cannot be tested
MAX_CELLS = 2_000_000
MAX_SETS = 40  # conditioning sets tried of each size, those of the strongest nodes first


@dataclass
class IndependenceTests:
    tally: Tally
    pearson: bool
    alpha: float
    max_given: int
    results: dict[tuple[int, ...], tuple[float, int, float]] = field(default_factory=dict)

    def result(self, a: int, b: int, given: Iterable[int] = ()) -> tuple[float, int, float]:
        """The chi-square, its degrees of freedom and its p value."""
        from scipy.special import chdtrc

        key = (*sorted(given), *sorted((a, b)))
        if key not in self.results:
            if self.tally.sizes[a] * self.tally.sizes[b] > MAX_CELLS:
                return 0.0, 0, 1.0
            table = self.tally.table(key)
            stack = np.ascontiguousarray(table.reshape(-1, *table.shape[-2:]))
            statistic, df = conditional_chi_square(stack, not self.pearson)
            statistic = max(statistic, 0.0)
            self.results[key] = statistic, df, float(chdtrc(df, statistic)) if df else 1.0
        return self.results[key]

    def testable(self, *nodes: int) -> bool:
        sizes = self.tally.sizes[list(nodes)].tolist()
        enough = prod(sizes) * MIN_CASES_PER_CELL <= self.tally.weights.sum()
        return bool(enough) and prod(size + 1 for size in sizes) <= MAX_CELLS

    def dependent(self, a: int, b: int, given: Iterable[int] = ()) -> bool:
        return self.result(a, b, given)[2] < self.alpha

    def ranked(self, node: int, others: Iterable[int]) -> list[int]:
        """The others, from the most to the least clearly related to `node`."""

        def sort_key(other: int) -> tuple[float, float]:
            statistic, df, p = self.result(node, other)
            return p, df - statistic

        return sorted((other for other in others if other != node), key=sort_key)

    def separator(self, a: int, b: int, candidates: Sequence[int]) -> tuple[int, ...] | None:
        """Nodes of `candidates` that make a and b independent once they are known, if any do."""
        if not self.dependent(a, b):
            return ()
        candidates = [node for node in candidates if node not in (a, b)]
        for size in range(1, min(self.max_given, len(candidates)) + 1):
            for given in islice(combinations(candidates, size), MAX_SETS):
                if self.testable(a, b, *given) and not self.dependent(a, b, given):
                    return given
        return None
