"""The options that every tree has, and the steps of every fit."""

from abc import abstractmethod
from typing import Literal

import numpy as np

from analytics.arrays import Floats
from analytics.base.cases import Cases
from analytics.base.model import Model
from analytics.base.options import option
from analytics.base.report import Notice, Report
from analytics.base.variable import Variable
from analytics.dataset.inference import cases_per_row, is_thin
from analytics.errors import InputError
from analytics.methods.committee.mixin import Boostable
from analytics.methods.partitioning.by_hand import CHOSEN_BY_HAND
from analytics.methods.partitioning.growth import Limits
from analytics.methods.partitioning.nodes import PRUNED
from analytics.methods.trees.grower import Grower
from analytics.methods.trees.manual_splits import HandSplit, grow_by_hand
from analytics.methods.trees.model import TreeModel
from analytics.methods.trees.probes import StrongRules, TraceRow
from analytics.methods.trees.remedies import one_class_notice
from analytics.methods.trees.report import describe_tree
from analytics.words import listed


class DecisionTree(TreeModel):
    def describe(self) -> Report:
        return describe_tree(self)


class TreeMethod(Boostable):
    probes = (TraceRow, StrongRules)

    max_depth: int | None = option(
        5,
        "Maximum depth",
        "The most splits between the root and a leaf.",
        ge=1,
        blank="no limit",
        simpler="lower",
        tries=(1, 2, 3, 4, 5, 6, 8, 10),
    )
    minimum_as: Literal["percent", "rows"] = option(
        "percent",
        "Minimum sizes in",
        "The unit of the next two settings.",
        expert=True,
        tunable=False,
    )
    min_parent: float = option(
        2,
        "Smallest parent",
        "A smaller node is not split.",
        ge=0,
        expert=True,
        percent_when={"minimum_as": "percent"},
        simpler="higher",
        tries=(1, 2, 5, 10, 20, 40),
    )
    min_child: float | None = option(
        1,
        "Smallest child",
        "No branch may be smaller.",
        ge=0,
        expert=True,
        blank="no limit",
        percent_when={"minimum_as": "percent"},
        simpler="higher",
        tries=(0.5, 1, 2, 5, 10, 20),
    )
    costs: dict[str, dict[str, float]] = option(
        {},
        "Misclassification costs",
        "What it costs to predict a row of one class as another. A leaf predicts the class "
        "with the lowest expected cost.",
        widget="costs",
        expert=True,
        blank="equal",
    )
    hand: tuple[HandSplit, ...] | None = option(
        None,
        "Splits made by hand",
        "When given, the tree has exactly these splits.",
        widget="hidden",
    )

    @abstractmethod
    def grower(self, cases: Cases) -> Grower: ...

    def fit(self, cases: Cases) -> Model:
        return self.with_notice(self.fit_tree(cases))

    def with_notice(self, model: TreeModel) -> TreeModel:
        """Says why, if pruning left one leaf. One member says little about its committee."""
        is_pruned = model.target.is_category and model.tree.stop[0] == PRUNED
        if is_pruned and self.committee == "single":
            model.notices.append(self.why_one_leaf(model))
        return model

    def review(self, model: Model) -> None:
        if isinstance(model, TreeModel) and (notice := one_class_notice(model)):
            model.notices.append(notice)

    def why_one_leaf(self, model: TreeModel) -> Notice:
        """Why pruning cut every branch."""
        return Notice(
            text="Pruning cut every branch, since none did better on held-out rows than no split "
            f"at all. These inputs seem to say little about {model.target.name}. Try other inputs, "
            "or more rows.",
            warning=True,
        )

    def fit_tree(self, cases: Cases) -> TreeModel:
        grower = self.grower(cases)
        if self.hand is None:
            depth = grower.limits.max_depth
            grown = grower.grow(grower.root, depth)
            model = DecisionTree(grower, grower.prune(grown, grower.root, depth))
            if grown.tree.n_children[0]:
                _warn_of_thin_categories(model, cases.inputs[grown.tree.field[0]])
            return model
        model = DecisionTree(grower, grow_by_hand(grower, self.hand))
        model.note(CHOSEN_BY_HAND)
        incomplete = {path[:-1] for path in model.unnamed}
        if fields := dict.fromkeys(split.field for split in self.hand if split.path in incomplete):
            model.note(
                f"Some categories of {listed(fields)} were given no branch, so their rows are "
                "placed as unseen values are. Each branch's label says which it holds."
            )
        return model

    def limits(self, cases: Cases) -> Limits:
        unit = cases.weights.sum() / 100 if self.minimum_as == "percent" else 1.0
        child = (self.min_child or 0) * unit
        return Limits(
            max_depth=min(self.max_depth or len(cases), len(cases)),
            min_parent=float(self.min_parent * unit * (1 - 1e-12)),
            min_child=float(max(child * (1 - 1e-12), cases.weights.min() / 2)),
        )

    def cost_matrix(self, cases: Cases) -> Floats:
        """Actual by predicted class; empty for a numeric target."""
        target, matrix = cases.target, 1 - np.eye(cases.classes)
        for actual, row in self.costs.items():
            for predicted, cost in row.items():
                cell = target.index_of(actual), target.index_of(predicted)
                if not (cost == 0 if cell[0] == cell[1] else 1e-9 <= cost <= 1e9):
                    raise InputError(
                        f"Predicting “{actual}” as “{predicted}” cannot cost {cost:g}. A right "
                        "answer costs 0; give each mistake a cost above 0 and up to a billion."
                    )
                matrix[cell] = cost
        return matrix


def _warn_of_thin_categories(model: TreeModel, first: Variable) -> None:
    """A field with a few rows in each of many categories wins the first split even if it is noise."""
    size = len(first.categories)
    cases = len(model.training) * cases_per_row(model.training.weights)
    if not first.ordered and is_thin(size, cases):
        model.note(
            f"The tree grew first on {first.name}, whose {size:,} categories have so few rows "
            "each that they can fit anything. Merge them, or leave it out.",
            warning=True,
        )
