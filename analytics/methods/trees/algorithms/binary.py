"""What CART and QUEST share: priors, surrogates and cost-complexity pruning."""

from copy import copy
from typing import Literal

import numpy as np

from analytics.arrays import Floats, Ints, Mask
from analytics.base.cases import Cases
from analytics.base.options import option
from analytics.base.report import Notice
from analytics.errors import Choice, InputError
from analytics.methods.partitioning.costs import are_equal
from analytics.methods.partitioning.nodes import Tree
from analytics.methods.partitioning.sample import NodeRows
from analytics.methods.trees.grower import Grower, Grown
from analytics.methods.trees.method import TreeMethod
from analytics.methods.trees.model import TreeModel
from analytics.methods.trees.pruning import prune
from analytics.methods.trees.remedies import one_leaf_notice
from analytics.methods.trees.risks import LogLoss, Misclassification, Risk, SquaredError
from analytics.stats.impurity import shares_of

PRUNING = {"expert": True, "when": {"prune": True}}


class PrunedMethod(TreeMethod):
    prune: bool = option(
        True, "Prune", "Cut back the branches that fail under cross-validation.", simpler="higher"
    )
    prune_by: Literal["probabilities", "misclassification"] | None = option(
        None,
        "Prune by",
        "What a branch must improve to stay. Misclassification counts only wrong classes, so it may "
        "cut every branch when one class is rare. Automatic is probabilities, unless there are "
        "costs. A numeric target always uses squared error.",
        **PRUNING,
        tunable=("flag", "classes"),
    )
    standard_errors: float = option(
        0,
        "Standard errors",
        "Take the smallest tree whose risk is within this many standard errors of the lowest.",
        ge=0,
        **PRUNING,
        simpler="higher",
        tries=(0, 0.25, 0.5, 1, 1.5, 2),
    )
    folds: int = option(5, "Pruning folds", "Folds of the training rows.", ge=2, le=20, **PRUNING)
    surrogates: int = option(
        5,
        "Surrogates",
        "Stand-in splits for rows that lack a split's field.",
        ge=0,
        le=50,
        expert=True,
    )
    priors: Literal["data", "equal", "custom"] = option(
        "data",
        "Priors",
        "How common each class is taken to be in the population.",
        labels={"data": "As in the training rows"},
        expert=True,
        tunable=("flag", "classes"),
        metric="Accuracy",
        tries=("data", "equal"),
    )
    custom_priors: dict[str, float] = option(
        {},
        "Custom priors",
        "A figure for each class. They are rescaled to sum to 1.",
        percent="share",
        widget="per_class",
        expert=True,
        when={"priors": "custom"},
        blank="none",
    )

    def prunes_by_errors(self, costs: Floats) -> bool:
        usual = "probabilities" if are_equal(costs) else "misclassification"
        return (self.prune_by or usual) == "misclassification"

    def why_one_leaf(self, model: TreeModel) -> Notice:
        if self.prunes_by_errors(model.costs):
            remedy = Choice(label="Prune by probabilities", options={"prune_by": "probabilities"})
            return one_leaf_notice(model, "Try setting “Prune by” to probabilities.", [remedy])
        if model.pruning and model.pruning.validated_risk.argmin() < model.pruning.chosen:
            return Notice(
                text="Pruning cut every branch, since no larger tree did clearly better on "
                "held-out rows. Lower “Standard errors” to keep the best one.",
                warning=True,
            )
        return super().why_one_leaf(model)

    def prior_weights(self, cases: Cases) -> Floats:
        """How much a row of each class counts, for the classes to have their priors."""
        priors = np.ones(cases.classes)
        if self.priors == "data" or not cases.classes:
            return priors
        if self.priors == "custom":
            priors[:] = 0
            for name, prior in self.custom_priors.items():
                priors[cases.target.index_of(name)] = prior
            if priors.min() <= 0:
                lacking = cases.target.labels[priors.argmin()]
                raise InputError(f"Give “{lacking}” a custom prior above 0.")
        found = np.bincount(cases.y, cases.weights, cases.classes) / cases.weights.sum()
        return shares_of(priors) / np.where(found > 0, found, 1)


class PruningGrower(Grower):
    def __init__(self, cases: Cases, method: PrunedMethod) -> None:
        super().__init__(cases, method.limits(cases), method.cost_matrix(cases))
        self.method, self.prunes = method, method.prune
        self.surrogates = [method.surrogates] * len(cases.inputs)
        self.priors = method.prior_weights(cases)
        self.losses = self.priors[:, None] * self.costs
        # Breiman's altered priors: while growing, a class that is costly to miss counts for more.
        self.class_weight = self.losses.sum(axis=1)
        if self.classes:
            self.class_weight /= np.average(self.class_weight[cases.y], weights=cases.weights)

    def probabilities(self, totals: Floats) -> Floats:
        return shares_of(totals * self.priors)

    def risk(self, sample: NodeRows) -> Risk:
        if not self.classes:
            return SquaredError()
        if self.method.prunes_by_errors(self.costs):
            return Misclassification(self.losses)
        return LogLoss(self.costs, self.priors, sample)

    def prune(self, grown: Grown, sample: NodeRows, depth: int) -> Grown:
        if not self.prunes or not grown.tree.n_children[0]:
            return grown
        method, splits = self.method, self._splits(sample.rows)
        # A fold's tree meets only training rows, so complete fields can do without surrogates.
        fold_grower = copy(self)
        fold_grower.surrogates = [method.surrogates * lacks for lacks in self.cases.has_missing]

        def regrow(rows: NodeRows) -> Tree:
            return fold_grower.grow(rows, depth).tree

        x, risk = self.inputs.x, self.risk(sample)
        tree, path = prune(grown.tree, x, sample, splits, regrow, method.standard_errors, risk)
        return Grown(tree, grown.figures, path)

    def _splits(self, rows: Ints) -> list[tuple[Mask, Mask]]:
        """The folds of one node's rows."""
        cases, count = self.cases, self.method.folds
        if cases.groups:
            node = cases.take(rows)
            return node.splits(node.folds(count))
        folds = cases.folds(count)[rows]
        if not np.ptp(folds):  # a tiny node, all in one fold
            folds = np.arange(len(folds)) % count
        return cases.splits(folds)
