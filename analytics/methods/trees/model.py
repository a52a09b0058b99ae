"""A fitted tree, whichever algorithm grew it."""

import numpy as np

from analytics.arrays import Floats, Ints
from analytics.base.cases import Cases
from analytics.base.model import Model
from analytics.base.report import Report
from analytics.methods.trees.describing import describe_tree
from analytics.methods.trees.pruning import Sequence
from analytics.methods.trees.store import Tree, descend


class TreeModel(Model):
    def __init__(
        self, training: Cases, tree: Tree, scale: float, sequence: Sequence | None
    ) -> None:
        super().__init__(training)
        self.tree = tree
        self.scale = scale  # of a numeric target, in the tree's totals
        self.sequence = sequence
        self.values = (
            tree.totals / tree.weight[:, None] if training.classes else tree.totals[:, 1] * scale
        )

    def leaves_of(self, x: Floats) -> Ints:
        return descend(self.tree, np.ascontiguousarray(x.T))

    def estimate(self, x: Floats) -> Floats:
        return np.asarray(self.values[self.leaves_of(x)])

    def describe(self) -> Report:
        return describe_tree(self)
