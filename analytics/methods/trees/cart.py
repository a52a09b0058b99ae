"""Classification and regression trees (Breiman, Friedman, Olshen and Stone, 1984)."""

from collections.abc import Iterator
from typing import Literal

import numpy as np

from analytics.arrays import Floats
from analytics.base.cases import Cases
from analytics.base.options import option
from analytics.base.report import Block
from analytics.errors import InputError
from analytics.methods.trees import cart_growth, working
from analytics.methods.trees.binary import PrunedMethod, PruningGrower
from analytics.methods.trees.cart_tables import Kind, partition
from analytics.methods.trees.criteria import entropy, gini, twoing
from analytics.methods.trees.grower import Candidate, Grown, split_by_cuts, split_by_groups
from analytics.methods.trees.limits import Limits
from analytics.methods.trees.sample import PLACE, Sample, cut_after, present_count, totals_of
from analytics.methods.trees.store import NOWHERE, Split


class Cart(PrunedMethod):
    """Splits the rows in two, again and again, then prunes what does not hold up on unseen rows."""

    key = "cart"
    title = "CART"

    criterion: Literal["gini", "entropy", "twoing", "ordered_twoing"] = option(
        "gini",
        "Criterion",
        "How a split of classes is scored. A numeric target always uses variance.",
        labels={"entropy": "Entropy (information gain)"},
    )
    max_branches: int = option(
        2,
        "Maximum branches",
        "Above 2, a split's branches are divided again on the same field while that helps.",
        ge=2,
        le=20,
        expert=True,
    )
    min_gain: float = option(
        0.0001,
        "Least improvement",
        "A split must remove at least this share of the root's impurity.",
        ge=0,
        expert=True,
    )

    def limits(self, cases: Cases) -> Limits:
        return super().limits(cases)._replace(gain=float(self.min_gain))

    def grower(self, cases: Cases) -> "CartGrower":
        if self.criterion == "ordered_twoing" and cases.classes > 2 and not cases.target.ordered:
            raise InputError(
                f"Ordered twoing needs an ordinal target, and {cases.target.name} is nominal. "
                "Change its level, or choose twoing."
            )
        return CartGrower(cases, self)


class CartGrower(PruningGrower):
    def __init__(self, cases: Cases, method: Cart) -> None:
        super().__init__(cases, method)
        self.criterion = method.criterion if self.classes else "variance"
        self.max_branches = method.max_branches
        self.measure = entropy if self.criterion == "entropy" else gini
        totals = totals_of(self.root, self.classes)
        self.weight = cases.weights.sum()
        self.impurity = float(self._mass(totals * self.tilt) if self.classes else totals[2])

    def grow(self, sample: Sample, depth: int) -> Grown:
        """The usual settings have a compiled search, which finds the same splits as `candidates`."""
        if self.criterion not in ("gini", "variance") or self.max_branches > 2 or self.is_tilted:
            return super().grow(sample, depth)
        limits = self.limits._replace(depth=depth)
        tree = cart_growth.grow(self.inputs, sample, limits, self._least_gain)
        return Grown(tree, {"Improvement": self._in_units(tree.strength)})

    def candidates(self, sample: Sample) -> Iterator[Candidate]:
        found = filter(None, (self._best(sample, field) for field in range(len(self.inputs.lane))))
        for split in sorted(found, key=lambda it: -float(f"{it.strength:.9g}")):
            figures = {"Improvement": float(self._in_units(np.array(split.strength)))}
            yield Candidate(split, figures, split.strength > self._least_gain)

    def working(self, sample: Sample, split: Split) -> list[Block]:
        names, table = self.branch_table(sample, split)
        if not self.classes:
            mean = totals_of(sample, 0)[1]
            return working.variance(names, table, mean, self.scale, self.weight)
        labels, table = self.cases.target.labels, table * self.tilt
        if "twoing" in self.criterion and len(table) == 2:
            return working.twoing(names, table, labels, self.criterion != "twoing", self.weight)
        return working.improvement(names, table, labels, self.measure, self.weight)

    @property
    def _least_gain(self) -> float:
        return max(self.limits.gain, 1e-12) * self.impurity

    def _in_units(self, gains: Floats) -> Floats:
        with np.errstate(over="ignore"):
            return np.asarray(gains / self.weight * self.scale * self.scale)

    def _mass(self, counts: Floats) -> Floats:
        return np.asarray(counts.sum(axis=-1) * self.measure(counts))

    def _gain(self, left: Floats, right: Floats) -> Floats:
        """The impurity removed by each division, times the weight divided."""
        if not self.classes:
            gap = left[:, 1] / left[:, 0] - right[:, 1] / right[:, 0]
            return np.asarray(gap**2 * left[:, 0] * right[:, 0] / (left[0, 0] + right[0, 0]))
        left, right = left * self.tilt, right * self.tilt
        if "twoing" in self.criterion:
            ordered = self.criterion != "twoing"
            return np.asarray((left + right).sum(axis=1) * twoing(left, right, ordered=ordered))
        return self._mass(left[0] + right[0]) - self._mass(left) - self._mass(right)

    def _best(self, sample: Sample, field: int) -> Split | None:
        lane = self.inputs.lane[field]
        if lane < 0:
            table = self.category_table(sample, field)
        else:
            keys = sample.keys[lane, : present_count(sample.keys[lane])]
            is_first = np.ones(len(keys), np.bool_)
            is_first[1:] = keys[1:] ^ keys[:-1] > PLACE
            runs = np.full(len(sample.rows), NOWHERE)  # of equal values
            runs[keys & PLACE] = is_first.cumsum() - 1
            table = self.table(sample, runs, is_first.sum())
        sizes = table @ np.ones(self.classes) if self.classes else table[:, 0]
        limits = self.limits.child, self._least_gain, self.max_branches
        kind: Kind = "cuts" if lane >= 0 else "subsets" if self.classes > 2 else "means"
        groups, gain = partition(table, sizes, kind, self._gain, *limits)
        if groups.max(initial=0) < 1:
            return None
        if lane < 0:
            return split_by_groups(field, groups)._replace(strength=gain)
        ends = np.flatnonzero(is_first)[1:][np.diff(groups) > 0] - 1
        cuts = np.array([cut_after(self.inputs, sample, field, end) for end in ends])
        return split_by_cuts(field, cuts)._replace(strength=gain)
