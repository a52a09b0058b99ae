"""Classification and regression trees (Breiman, Friedman, Olshen and Stone, 1984)."""

from collections.abc import Iterator
from typing import Literal

import numpy as np
import pandas as pd

from analytics.arrays import Floats
from analytics.base.cases import Cases
from analytics.base.options import option
from analytics.base.report import Block
from analytics.errors import InputError
from analytics.methods.partitioning import thresholds
from analytics.methods.partitioning.nodes import NOWHERE, Split
from analytics.methods.partitioning.sample import NodeRows, totals_of
from analytics.methods.trees import worked_split
from analytics.methods.trees.algorithms import cart_search
from analytics.methods.trees.algorithms.binary import PrunedMethod, PruningGrower
from analytics.methods.trees.grower import Candidate, Grown, split_by_cuts, split_by_groups
from analytics.stats.impurity import entropy, gini

CRITERIA = {
    "variance": thresholds.VARIANCE,
    "gini": thresholds.GINI,
    "entropy": thresholds.ENTROPY,
    "twoing": thresholds.TWOING,
    "ordered_twoing": thresholds.ORDERED_TWOING,
}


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
        percent="share",
        ge=0,
        expert=True,
    )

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
        self.weight, totals = cases.weights.sum(), totals_of(self.root, self.classes)
        impurity = self.weight * self.measure(totals * self.tilt) if self.classes else totals[2]
        # With two classes the search can use the variance of one's indicator, which is quicker.
        # Twoing equals that variance, and Gini impurity is twice it.
        as_number = self.classes == 2 and self.criterion != "entropy"
        self.unit = 2 if as_number and self.criterion == "gini" else 1
        self.rules = cart_search.Scoring(
            criterion=thresholds.VARIANCE if as_number else CRITERIA[self.criterion],
            tilt=np.empty(0) if np.allclose(self.tilt, 1, rtol=1e-12, atol=0) else self.tilt,
            least_size=self.limits.child,
            least_gain=float(max(method.min_gain, 1e-12) * impurity / self.unit),
            fields=np.arange(len(cases.inputs), dtype=np.int64),
        )

    def grow(self, sample: NodeRows, depth: int) -> Grown:
        if self.max_branches > 2:
            return super().grow(sample, depth)
        tree = cart_search.grow(self.inputs, sample, self.limits._replace(depth=depth), self.rules)
        return Grown(tree, {"Improvement": self._in_units(tree.strength)})

    def candidates(self, sample: NodeRows) -> Iterator[Candidate]:
        found = (self._best(sample, field) for field in range(len(self.inputs.lane)))
        for split in sorted(filter(None, found), key=lambda it: -float(f"{it.strength:.9g}")):
            figures = {"Improvement": float(self._in_units(np.array(split.strength)))}
            yield Candidate(split, figures, split.strength > self.rules.least_gain)

    def working(self, sample: NodeRows, split: Split) -> list[Block]:
        names, table = self.branch_table(sample, split)
        if not self.classes:
            mean = totals_of(sample, 0)[1]
            return worked_split.variance(names, table, mean, self.scale, self.weight)
        labels, table = self.cases.target.labels, table * self.tilt
        if "twoing" in self.criterion and len(table) == 2:
            return worked_split.twoing(
                names, table, labels, self.criterion != "twoing", self.weight
            )
        return worked_split.improvement(names, table, labels, self.measure, self.weight)

    def _in_units(self, gains: Floats) -> Floats:
        with np.errstate(over="ignore"):
            return np.asarray(gains * self.unit / self.weight * self.scale * self.scale)

    def _best(self, sample: NodeRows, field: int) -> Split | None:
        """Divide the rows in two on this field, then divide again the branch that gains most."""
        rules = self.rules._replace(fields=self.rules.fields[field : field + 1])
        split = cart_search.best_split(self.inputs, sample, rules._replace(least_gain=0.0))
        if split.field == NOWHERE:
            return None
        for width in range(2, self.max_branches):
            ways = self.ways(sample, split)
            branches = (
                sample._replace(weights=sample.weights * (ways == way)) for way in range(width)
            )
            offers = (cart_search.best_split(self.inputs, it, rules) for it in branches)
            further = max(offers, key=lambda it: it.strength)
            if further.field == NOWHERE:
                break
            split = _combined(split, further)._replace(strength=split.strength + further.strength)
        return split


def _combined(split: Split, further: Split) -> Split:
    """One split that makes both divisions. Branches keep the order of their first categories."""
    if len(split.cuts):
        return split_by_cuts(split.field, np.sort(np.append(split.cuts, further.cuts)))
    groups = np.where(further.branches == 1, split.branches.max() + 1, split.branches)
    groups[groups != NOWHERE] = pd.factorize(groups[groups != NOWHERE])[0]
    return split_by_groups(split.field, groups)
