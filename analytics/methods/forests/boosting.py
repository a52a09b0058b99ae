"""Stochastic gradient boosting (Friedman, 2002), with Newton steps in the leaves.

The score is F(x) = F0 + rate * sum of tree(x). Each tree is fitted to the residuals of those before
it, y - F(x) for a number or y - p(x) for a class, which are the loss's negative gradient.
"""

import math
from collections.abc import Callable, Iterator
from itertools import islice, tee

import numpy as np

from analytics.arrays import Floats, Ints
from analytics.base.cases import Cases
from analytics.base.method import Predictor
from analytics.base.options import option
from analytics.base.progress import report_progress
from analytics.kernels import jit
from analytics.methods.counterparts.pipelines import (
    estimator_of,
    fit_pipeline,
    write_coding,
)
from analytics.methods.forests.bins import NARROW, WIDEST, BinnedInputs
from analytics.methods.forests.boosted_model import PATIENCE, BoostedModel, add_leaf_values
from analytics.methods.forests.growth import BinnedTree, TreeLimits, grow
from analytics.methods.forests.histograms import BinnedRows
from analytics.methods.forests.model import rows_to_weight
from analytics.methods.forests.routing import leaves_of
from analytics.methods.forests.subtraction import Restraints, grow_by_subtraction
from analytics.pycode import Script
from analytics.words import count

MIN_ROWS_TO_STOP_EARLY = 100
LEAST_SHARE = 1e-8  # of the weight, for a usual row; integer sums would round a lighter one away
LARGE_TABLE = 10_000  # rows, of which a tenth can be spared for good

Grown = tuple[BinnedTree, Ints]  # a tree, and each training row's leaf


class GradientBoosting(Predictor):
    """Adds small trees one at a time, each fitted to what those before it still get wrong."""

    key = "gradient_boosting"
    title = "Gradient boosting"
    pictures = ("Improvement by input",)

    trees: int = option(
        300,
        "Most trees",
        "With several classes, each has this many trees.",
        ge=1,
        le=5_000,
        simpler="lower",
        tries=(10, 20, 50, 100, 200, 300, 500),
    )
    rate: float = option(
        0.1,
        "Learning rate",
        "How much of each tree's correction is applied.",
        gt=0,
        le=1,
        tries=(0.01, 0.03, 0.1, 0.3, 1),
    )
    max_depth: int = option(
        4,
        "Maximum depth",
        "A tree of depth 1 finds no interactions.",
        ge=1,
        le=12,
        simpler="lower",
        tries=(1, 2, 3, 4, 6, 8),
    )
    stop_early: bool = option(
        True,
        "Stop early",
        "Choose the number of trees on the validation rows, or else on training rows held back.",
    )
    trial_rate: float | None = option(
        None,
        "Trial's learning rate",
        "To save time, choose the number of trees at this higher rate, and scale it up to suit.",
        gt=0,
        le=1,
        blank="the same",
        expert=True,
        tunable=False,
        when={"stop_early": True},
    )
    row_share: float = option(
        0.6, "Share of rows", "Each tree sees this share, drawn at random.", gt=0, le=1, expert=True
    )
    input_share: float = option(
        0.4, "Share of inputs", "Each split is offered this share.", gt=0, le=1, expert=True
    )
    min_leaf: float = option(
        10,
        "Smallest leaf",
        "In rows, roughly.",
        ge=1,
        expert=True,
        simpler="higher",
        tries=(1, 3, 10, 30, 100, 300),
    )
    penalty: float = option(
        1,
        "Leaf penalty",
        "Shrinks the corrections made by small leaves.",
        ge=0,
        expert=True,
        simpler="higher",
    )
    integer_sums: bool = option(
        True,
        "Integer sums",
        "Find splits from residuals that are rounded to integers, which is several times as fast. "
        "Off, trees are grown as a forest's are, with 63 bins.",
        expert=True,
        tunable=False,
    )
    shrinkage: float = option(
        0,
        "Hierarchical shrinkage",
        "A split of about this many rows makes half of its usual correction, and one of fewer makes less.",
        ge=0,
        expert=True,
        simpler="higher",
        tries=(0, 10, 30, 100, 300),
        when={"integer_sums": True},
    )
    random_cuts: bool = option(
        False,
        "Random cuts",
        "Offer each split one cut at random from each input, and not the input's best. The model is "
        "smoother, and needs more trees.",
        expert=True,
        when={"integer_sums": True},
    )
    bins: int = option(
        255,
        "Bins",
        "Each input's values are put in at most this many groups, and splits fall between them.",
        ge=2,
        le=WIDEST - 1,
        expert=True,
        simpler="lower",
        tries=(4, 8, 16, 32, 64, 128, 255),
        when={"integer_sums": True},
    )

    def fit(self, cases: Cases) -> BoostedModel:
        if self.integer_sums and np.median(cases.weights) < LEAST_SHARE * cases.weights.sum():
            model = self.but(integer_sums=False).fit(cases)
            model.note(
                "The rows' weights differ too much for integer sums, so those were not used."
            )
            return model
        model = BoostedModel(cases, self._bins(cases), self.rate)
        if not self.stop_early or (len(cases) < MIN_ROWS_TO_STOP_EARLY and not cases.validation):
            model.rounds = list(self._rounds(model))
            return model
        is_large = len(cases) >= LARGE_TABLE
        if cases.validation:
            rest, held_out = cases, cases.validation
        else:
            parts = 10 if is_large else 4
            held = cases.held_back(1 / parts) if cases.groups else cases.folds(parts) == 0
            rest, held_out = cases.take(~held), cases.take(held)
        trial = BoostedModel(rest, model.bins, max(self.rate, self.trial_rate or 0))
        pace = trial.rate / self.rate  # how many of the model's trees one of the trial's is worth
        # Trees are grown only as the loop asks for them, and `grown` replays them afterwards.
        growing, grown = tee(islice(self._rounds(trial), math.ceil(self.trees / pace)))
        losses, best = trial.losses_until_stopped(held_out, growing)
        if pace == 1 and (is_large or cases.validation):
            model.intercepts, model.scale = trial.intercepts, trial.scale
        else:  # a small table cannot spare the rows, so the trees are grown again on them all
            grown = self._rounds(model)
        model.rounds = list(islice(grown, round(best * pace)))
        model.held_out_loss, model.pace = losses, pace
        recent_fall = losses[max(0, best - PATIENCE)] - losses[best]
        if len(model.rounds) == self.trees and recent_fall > losses[0] / 1_000:
            trees = count(self.trees, "tree")
            model.note(f"The loss was still falling at {trees}. Try allowing more.")
        return model

    def _bins(self, cases: Cases) -> BinnedInputs:
        if self.integer_sums:
            return BinnedInputs.learn(cases, self.bins, WIDEST)
        return BinnedInputs.learn(cases)

    def _rounds(self, model: BoostedModel) -> Iterator[list[BinnedTree]]:
        """Each round's trees, one for each score."""
        cases, rows = model.training, len(model.training)
        random, grow_tree = np.random.default_rng(cases.seed), self._grower(model)
        outcomes, scores, stats = model.outcomes(), model.first_scores(rows), np.empty((2, rows))
        share, drawn = max(self.row_share, 20 / rows), np.arange(rows, dtype=np.uint32)
        is_class = bool(cases.classes)
        for index in range(1, self.trees + 1):
            expected, trees = model.expected(scores), []
            if share < 1 or not self.integer_sums:  # a saved model's seeds follow on these draws
                drawn = (random.random(rows) <= share).nonzero()[0].astype(np.uint32)
            for k in range(len(scores)):
                squares = _derivatives(outcomes[k], expected[k], cases.weights, is_class, stats)
                tree, leaves = grow_tree(drawn, stats, squares, int(random.random() * 2**31))
                add_leaf_values(tree.values, leaves, model.rate, scores[k])
                trees.append(tree)
            report_progress(None, f"Tree {index}")
            yield trees

    def _grower(self, model: BoostedModel) -> Callable[[Ints, Floats, float, int], Grown]:
        """Grows a tree by these options. Those in rows become shares of the Hessians' sum."""
        cases, binned = model.training, model.bins.of(model.training.x)
        table = BinnedRows.of(model.bins, binned, self.max_depth)
        max_features = max(2, round(self.input_share * len(cases.inputs)))
        one_row, penalty = rows_to_weight(1, cases), rows_to_weight(self.penalty, cases)
        least, shrinkage = (
            rows_to_weight(rows, cases) / cases.weights.sum()
            for rows in (min(self.min_leaf, len(cases) / 10), self.shrinkage)
        )

        def grow_tree(rows: Ints, stats: Floats, squares: float, seed: int) -> Grown:
            weight = float(stats[0].sum())
            limits = TreeLimits(self.max_depth, least * weight, max_features, penalty)
            if not self.integer_sums:
                tree = grow(binned, table.ordered, rows.copy(), stats.T.copy(), limits, seed)
                return tree, leaves_of(tree, binned)
            restraints = Restraints(
                one_row * squares / weight, self.random_cuts, shrinkage * weight
            )
            return grow_by_subtraction(table, rows, stats, limits, restraints, seed)

        return grow_tree

    def counterpart(self, code: Script, model: BoostedModel) -> None:
        code.differs(
            "scikit-learn's boosting shows every tree all of the rows, where Chalkfit draws a share of "
            "them. It also takes categories as dummies here."
        )
        if self.integer_sums and (self.random_cuts or self.shrinkage):
            code.differs("scikit-learn has no random cuts, and no hierarchical shrinkage.")
        if model.held_out_loss:
            code.comment(
                "The number of trees is the one that did best on rows that Chalkfit held back."
            )
        write_coding(code, model, scaler=None)
        settings = {
            "max_iter": max(1, len(model.rounds)),
            "learning_rate": self.rate,
            "max_depth": self.max_depth,
            "max_features": float(self.input_share),
            "min_samples_leaf": max(1, round(min(self.min_leaf, len(model.training) / 10))),
            "l2_regularization": self.penalty,
            "max_bins": self.bins if self.integer_sums else NARROW - 1,
            "early_stopping": False,
            "random_state": model.training.seed % 2**32,
        }
        estimator = estimator_of(code, model, "ensemble", "HistGradientBoosting", **settings)
        fit_pipeline(code, model, estimator)


@jit
def _derivatives(
    outcomes: Floats, expected: Floats, weights: Floats, is_class: bool, stats: Floats
) -> float:
    """Put each row's H and G in `stats`: the loss's second derivative, and its negative gradient.

    Returns the residuals' sum of squares.
    """
    squares = 0.0
    for row in range(len(weights)):
        p = expected[row]
        stats[0, row] = (max(p * (1 - p), 1e-6) if is_class else 1.0) * weights[row]
        stats[1, row] = (outcomes[row] - p) * weights[row]
        squares += (outcomes[row] - p) * stats[1, row]
    return squares
