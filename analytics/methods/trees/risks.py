"""What pruning tries to keep low: a tree's mean loss, on its own rows or on held-out ones."""

from abc import ABC, abstractmethod

import numpy as np

from analytics.arrays import Floats, Ints
from analytics.kernels import jit
from analytics.methods.partitioning.nodes import Tree, roll_up
from analytics.methods.partitioning.sample import NodeRows, totals_of
from analytics.stats.impurity import entropy, shares_of

# Both were chosen on the "choosing" data sets of `benchmarks.accuracy.tree_pruning`.
ERROR_WEIGHT = 2  # of the error rate, beside the log loss
SMOOTHING = 10  # rows outside the commonest class


class Risk(ABC):
    """A loss for each row. Both methods treat every node as if it were a leaf."""

    title: str
    meaning = ""

    @abstractmethod
    def training(self, tree: Tree) -> Floats:
        """Each node's summed loss on its training rows, for each unit of the root's weight."""

    @abstractmethod
    def held_out(self, tree: Tree, leaves: Ints, y: Floats, weights: Floats) -> Floats:
        """Each node's summed loss and squared loss on other rows, which end in `leaves`."""


class SquaredError(Risk):
    title = "Mean squared error"

    def training(self, tree: Tree) -> Floats:
        return tree.totals[:, 2] / tree.weight[0]

    def held_out(self, tree: Tree, leaves: Ints, y: Floats, weights: Floats) -> Floats:
        parents, sums, nodes = tree.parents(), np.zeros((len(tree.weight), 2)), leaves
        while len(nodes):
            loss = (y - tree.totals[nodes, 1]) ** 2
            for power in (1, 2):
                sums[:, power - 1] += np.bincount(nodes, weights * loss**power, len(sums))
            climbing = nodes > 0
            nodes, y, weights = parents[nodes[climbing]], y[climbing], weights[climbing]
        return sums


class Misclassification(Risk):
    """The cost of the wrong classes. It sees no gain in a split whose sides predict alike."""

    title = "Risk"
    meaning = "Risk is the error rate, weighted by any costs and priors."

    def __init__(self, costs: Floats) -> None:
        self.costs = costs  # actual by predicted class

    def training(self, tree: Tree) -> Floats:
        return (tree.totals @ self.costs).min(axis=1) / tree.weight[0]

    def held_out(self, tree: Tree, leaves: Ints, y: Floats, weights: Floats) -> Floats:
        losses = self.losses(tree)
        cells = np.bincount(leaves * len(self.costs) + y.astype(np.intp), weights, losses.size)
        summed = roll_up(tree, np.asarray(cells, np.float64).reshape(losses.shape)) * losses
        return np.column_stack([summed.sum(axis=1), (summed * losses).sum(axis=1)])

    def losses(self, tree: Tree) -> Floats:
        """The loss of one held-out row, nodes by the row's class."""
        return self.costs.T[(tree.totals @ self.costs).argmin(axis=1)]


class LogLoss(Misclassification):
    """The log loss, -ln p(actual class), plus twice the error rate.

    The log loss rewards a split that sharpens the probabilities, even if no class changes.
    The error rate keeps the tree as accurate as one pruned by misclassification alone.
    """

    meaning = (
        "Risk is the log loss, which judges the probabilities, plus twice the error rate. "
        "For held-out rows, a small leaf's probabilities are first drawn towards its parent's."
    )

    def __init__(self, costs: Floats, priors: Floats, sample: NodeRows) -> None:
        """`priors` is how much a row of each class counts."""
        super().__init__(ERROR_WEIGHT * costs / costs.max() * priors[:, None])
        self.priors = priors
        totals = totals_of(sample, len(priors)) * priors
        self.overall = shares_of(totals)
        # The rarer the other classes, the more rows a node needs before its shares mean much.
        self.m = SMOOTHING * totals.sum() / len(sample.y) / np.sort(self.overall)[:-1].sum()

    def training(self, tree: Tree) -> Floats:
        totals = tree.totals * self.priors
        log_loss = totals.sum(axis=1) * entropy(totals) * np.log(2)
        return log_loss / tree.weight[0] + super().training(tree)

    def losses(self, tree: Tree) -> Floats:
        shares = _m_estimates(tree.parents(), tree.totals * self.priors, self.overall, self.m)
        log_losses = -np.log(np.maximum(shares, np.finfo(np.float64).eps))
        return log_losses * self.priors + super().losses(tree)


@jit
def _m_estimates(parents: Ints, totals: Floats, overall: Floats, m: float) -> Floats:
    """Nodes by classes: (n_k + m * the parent's share) / (n + m).

    With plain shares, one held-out exception in a pure leaf would have an infinite log loss.
    """
    shares = np.empty(totals.shape)
    for node in range(len(totals)):
        n = 0.0
        for k in range(len(overall)):  # with `sum`, numba would import SciPy before the first tree
            n += totals[node, k]
        for k in range(len(overall)):
            expected = shares[parents[node], k] if node else overall[k]
            shares[node, k] = (totals[node, k] + m * expected) / (n + m)
    return shares
