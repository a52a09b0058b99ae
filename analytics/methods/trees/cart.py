"""Classification and regression trees (Breiman, Friedman, Olshen and Stone, 1984)."""

from typing import Literal

import numpy as np

from analytics.base.cases import Cases
from analytics.base.options import option
from analytics.methods.committee.mixin import Boostable
from analytics.methods.trees.cart_growth import Limits, grow
from analytics.methods.trees.model import TreeModel
from analytics.methods.trees.pruning import prune
from analytics.methods.trees.sample import root_sample


class Cart(Boostable):
    """Splits the rows in two, again and again, then prunes what does not hold up on unseen rows."""

    key = "cart"
    title = "CART"

    max_depth: int | None = option(
        5, "Maximum depth", "The most splits between the root and a leaf.", ge=1, blank="no limit"
    )
    prune: bool = option(True, "Prune", "Cut back the branches that fail under cross-validation.")
    standard_errors: float = option(
        0,
        "Pruning severity",
        "Take the smallest tree whose risk is within this many standard errors of the lowest.",
        ge=0,
        expert=True,
        when={"prune": True},
    )
    folds: int = option(
        5,
        "Pruning folds",
        "Folds of the training rows.",
        ge=2,
        le=20,
        expert=True,
        when={"prune": True},
    )
    minimum_as: Literal["percent", "rows"] = option(
        "percent", "Minimum sizes in", "The unit of the next two settings.", expert=True
    )
    min_parent: float = option(
        2, "Smallest parent", "A smaller node is not split.", ge=0, expert=True
    )
    min_child: float = option(1, "Smallest child", "No branch may be smaller.", ge=0, expert=True)
    min_gain: float = option(
        0.0001,
        "Least improvement",
        "A split must remove at least this share of the root's impurity.",
        ge=0,
        expert=True,
    )
    surrogates: int = option(
        5,
        "Surrogates",
        "Stand-in splits for rows that lack a split's field.",
        ge=0,
        le=50,
        expert=True,
    )

    def fit(self, cases: Cases) -> TreeModel:
        inputs, root = root_sample(cases)
        # A power of two rescales exactly, and keeps a huge or tiny target's squares in range.
        scale = 1.0 if cases.classes else 2.0 ** (np.frexp(np.abs(root.y).max())[1] - 1)
        root = root._replace(y=root.y / scale)
        unit = cases.weights.sum() / 100 if self.minimum_as == "percent" else 1.0
        limits = Limits(
            depth=self.max_depth or len(cases),
            parent=float(self.min_parent * unit),
            child=float(max(self.min_child * unit * (1 - 1e-12), cases.weights.min() / 2)),
            gain=float(self.min_gain),
            surrogates=self.surrogates,
        )
        tree, sequence = grow(inputs, root, limits), None
        if self.prune and tree.children[0]:
            if not np.isnan(inputs.x).any():
                limits = limits._replace(surrogates=0)  # no row of any fold needs one
            tree, sequence = prune(
                tree,
                inputs,
                root,
                cases.folds(self.folds),
                lambda sample: grow(inputs, sample, limits),
                self.standard_errors,
            )
        model = TreeModel(cases, tree, float(scale), sequence)
        model.fallback = "surrogate splits, or else the larger branch"
        return model
