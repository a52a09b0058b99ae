"""Classification and regression trees (Breiman, Friedman, Olshen and Stone, 1984)."""

from collections.abc import Iterator
from typing import Any, Literal

import numpy as np
import pandas as pd

from analytics.base.cases import Cases
from analytics.base.options import option
from analytics.base.report import Block
from analytics.errors import InputError
from analytics.methods.counterparts.pipelines import (
    estimator_of,
    fit_pipeline,
    write_coding,
)
from analytics.methods.partitioning.nodes import NONE, Split
from analytics.methods.partitioning.sample import NodeRows, totals_of
from analytics.methods.partitioning.thresholds import CRITERIA
from analytics.methods.trees import worked_split
from analytics.methods.trees.algorithms.binary import PrunedMethod, PruningGrower
from analytics.methods.trees.algorithms.cart_search import CartSettings, best_split, grow
from analytics.methods.trees.grower import FieldSplit, Grown
from analytics.pycode import NoCounterpart, Script
from analytics.stats.impurity import entropy, gini


class Cart(PrunedMethod):
    """Splits the rows in two, again and again, then prunes what does not hold up on unseen rows."""

    key = "cart"
    title = "CART"

    criterion: Literal["gini", "entropy", "twoing", "ordered_twoing"] = option(
        "gini",
        "Criterion",
        "How a split of classes is scored. A numeric target always uses variance.",
        labels={"entropy": "Entropy (information gain)"},
        tunable=("flag", "classes"),
    )
    max_branches: int = option(
        2,
        "Maximum branches",
        "Above 2, a split's branches are divided again on the same field while that helps.",
        ge=2,
        le=20,
        expert=True,
        simpler="lower",
        tries=(2, 3, 4, 5, 6),
    )
    min_gain: float = option(
        0.0001,
        "Least improvement",
        "A split must remove at least this share of the root's impurity.",
        percent="share",
        ge=0,
        expert=True,
        simpler="higher",
        tries=(0.0001, 0.0003, 0.001, 0.003, 0.01, 0.03, 0.1),
    )

    def grower(self, cases: Cases) -> "CartGrower":
        if self.criterion == "ordered_twoing" and cases.classes > 2 and not cases.target.ordered:
            raise InputError(
                f"Ordered twoing needs an ordinal target, and {cases.target.name} is nominal. "
                "Change its level, or choose twoing."
            )
        return CartGrower(cases, self)

    def counterpart(self, code: Script, model: Any) -> None:
        if self.hand is not None or self.max_branches > 2 or self.costs or self.priors != "data":
            raise NoCounterpart(
                "scikit-learn's tree has no splits made by hand, wide splits, costs or priors."
            )
        code.differs(
            "scikit-learn's tree is also CART, but it parts one category from the rest where Chalkfit "
            "finds the best subset, and has gaps filled in where Chalkfit uses surrogate splits. It is "
            "grown to as many leaves as Chalkfit's has" + " after pruning" * self.prune + "."
        )
        write_coding(code, model, scaler=None)
        share = (self.min_child or 0) / (
            100 if self.minimum_as == "percent" else model.training.weights.sum()
        )
        limits = {
            "max_depth": self.max_depth,
            "max_leaf_nodes": max(2, int(model.tree.is_leaf.sum())),
            "min_weight_fraction_leaf": round(min(share, 0.5), 6),
            "random_state": model.training.seed % 2**32,
        }
        if model.target.is_category and self.criterion == "entropy":
            limits["criterion"] = "entropy"
        fit_pipeline(code, model, estimator_of(code, model, "tree", "DecisionTree", **limits))
        code.use("sklearn.tree", "export_text")
        code.write("print(export_text(estimator, feature_names=coding.get_feature_names_out()))")


class CartGrower(PruningGrower):
    def __init__(self, cases: Cases, method: Cart) -> None:
        super().__init__(cases, method)
        self.criterion = method.criterion if self.classes else "variance"
        self.max_branches = method.max_branches
        self.measure = entropy if self.criterion == "entropy" else gini
        self.weight, totals = cases.weights.sum(), totals_of(self.root, self.classes)
        weights = self.class_weight
        impurity = self.weight * self.measure(totals * weights) if self.classes else totals[2]
        # With two classes the search can use the variance of one's indicator, which is quicker.
        # Twoing equals that variance, and Gini impurity is twice it.
        as_number = self.classes == 2 and self.criterion != "entropy"
        self.unit = 2 if as_number and self.criterion == "gini" else 1
        self.settings = CartSettings(
            criterion=CRITERIA.index("variance" if as_number else self.criterion),
            class_weight=np.empty(0) if np.allclose(weights, 1, rtol=1e-12, atol=0) else weights,
            min_child=self.limits.min_child,
            min_gain=float(max(method.min_gain, 1e-12) * impurity / self.unit),
            fields=np.arange(len(cases.inputs), dtype=np.int64),
        )

    def grow(self, sample: NodeRows, depth: int) -> Grown:
        if self.max_branches > 2:
            return super().grow(sample, depth)
        settings = self.settings._replace(surrogates=max(self.surrogates, default=0))
        tree = grow(self.inputs, sample, self.limits._replace(max_depth=depth), settings)
        return Grown(tree, {"Improvement": self._in_units(tree.strength)})

    def candidates(self, sample: NodeRows) -> Iterator[FieldSplit]:
        found = (self._best(sample, field) for field in range(len(self.inputs.x)))
        for split in sorted(filter(None, found), key=lambda split: -float(f"{split.strength:.9g}")):
            figures = {"Improvement": self._in_units(split.strength)}
            yield FieldSplit(split, figures, split.strength > self.settings.min_gain)

    def working(self, sample: NodeRows, split: Split) -> list[Block]:
        names, table = self.branch_table(sample, split)
        if not self.classes:
            mean = totals_of(sample, 0)[1]
            return worked_split.variance(names, table, mean, self.scale, self.weight)
        labels, table = self.cases.target.labels, table * self.class_weight
        if "twoing" in self.criterion and len(table) == 2:
            ordered = self.criterion != "twoing"
            return worked_split.twoing(names, table, labels, ordered, self.weight)
        return worked_split.improvement(names, table, labels, self.measure, self.weight)

    def _in_units(self, gains: Any) -> Any:
        with np.errstate(over="ignore"):
            return gains * self.unit / self.weight * self.scale * self.scale

    def _best(self, sample: NodeRows, field: int) -> Split | None:
        """Divide the rows in two on this field, then divide again the branch that gains most."""
        settings = self.settings._replace(fields=self.settings.fields[field : field + 1])
        split = best_split(self.inputs, sample, settings._replace(min_gain=0.0))
        if split.field == NONE:
            return None
        for width in range(2, self.max_branches):
            branches = self.branches(sample, split)
            parts = (sample.weights * (branches == i) for i in range(width))
            offers = (best_split(self.inputs, sample._replace(weights=w), settings) for w in parts)
            further = max(offers, key=lambda offer: offer.strength)
            if further.field == NONE:
                break
            split = _combined(split, further)._replace(strength=split.strength + further.strength)
        return split


def _combined(split: Split, further: Split) -> Split:
    """One split that makes both divisions. Branches keep the order of their first categories."""
    if len(split.cuts):
        return Split.by_cuts(split.field, np.sort(np.append(split.cuts, further.cuts)))
    groups = np.where(further.branches == 1, split.branches.max() + 1, split.branches)
    groups[groups != NONE] = pd.factorize(groups[groups != NONE])[0]
    return Split.by_groups(split.field, groups)
