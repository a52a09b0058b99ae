"""Stochastic gradient boosting (Friedman, 2002), with Newton steps in the leaves.

The score is F(x) = F0 + rate * sum of tree(x). Each tree is fitted to the residuals of those before
it, y - F(x) for a number or y - p(x) for a class, which are the loss's negative gradient.
"""

import math
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import islice, tee

import numpy as np

from analytics.arrays import Floats, Ints
from analytics.base.cases import Cases
from analytics.base.method import Predictor
from analytics.base.options import option
from analytics.base.progress import report_progress
from analytics.base.report import Report
from analytics.kernels import jit
from analytics.methods.counterparts.pipelines import (
    estimator_of,
    fit_pipeline,
    write_coding,
)
from analytics.methods.forests.bins import WIDEST, BinnedInputs
from analytics.methods.forests.growth import BinnedTree, TreeLimits, grow
from analytics.methods.forests.histograms import BinnedRows
from analytics.methods.forests.model import TreesModel, rows_to_weight
from analytics.methods.forests.routing import leaves_of
from analytics.methods.forests.subtraction import Restraints, grow_by_subtraction
from analytics.methods.numerics.exponential import logistic, softmax
from analytics.methods.sampling import at_most
from analytics.pycode import Script
from analytics.words import count

PATIENCE = 15  # rounds without a new lowest loss
MIN_ROWS_TO_STOP_EARLY = 100
MAX_CHARTED = 10_000  # rows
LARGE_TABLE = 10_000  # rows, of which a tenth can be spared for good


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

    def fit(self, cases: Cases) -> "BoostedModel":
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

    def _rounds(self, model: "BoostedModel") -> Iterator[list[BinnedTree]]:
        """Each round's trees, one for each score."""
        cases = model.training
        random, binned = np.random.default_rng(cases.seed), model.bins.of(cases.x)
        table, is_class = BinnedRows.of(model.bins, binned, self.max_depth), bool(cases.classes)
        scores, stats = model.first_scores(len(cases)), np.empty((2, len(cases)))
        max_features = max(2, round(self.input_share * len(cases.inputs)))
        min_rows = min(self.min_leaf, len(cases) / 10)
        min_share = rows_to_weight(min_rows, cases) / cases.weights.sum()
        penalty, share = rows_to_weight(self.penalty, cases), max(self.row_share, 20 / len(cases))
        outcomes, every_row = model.outcomes(), np.arange(len(cases), dtype=np.uint32)
        one_row = rows_to_weight(1, cases)
        shrinkage_share = self.shrinkage * one_row / cases.weights.sum()
        for index in range(1, self.trees + 1):
            expected, trees, drawn = model.expected(scores), [], every_row
            if share < 1 or not self.integer_sums:
                drawn = (random.random(len(cases)) <= share).nonzero()[0].astype(np.uint32)
            for k in range(len(scores)):
                squares = _derivatives(outcomes[k], expected[k], cases.weights, is_class, stats)
                weight, seed = float(stats[0].sum()), int(random.random() * 2**31)
                limits = TreeLimits(self.max_depth, min_share * weight, max_features, penalty)
                if self.integer_sums:
                    restraints = Restraints(
                        one_row * squares / weight, self.random_cuts, shrinkage_share * weight
                    )
                    tree, leaves = grow_by_subtraction(
                        table, drawn, stats, limits, restraints, seed
                    )
                else:
                    tree = grow(binned, table.ordered, drawn.copy(), stats.T.copy(), limits, seed)
                    leaves = leaves_of(tree, binned)
                _add_leaf_values(tree.values, leaves, model.rate, scores[k])
                trees.append(tree)
            report_progress(None, f"Tree {index}")
            yield trees

    def counterpart(self, code: Script, model: "BoostedModel") -> None:
        code.differs(
            "scikit-learn's boosting shows every tree all of the rows, where Chalkfit draws a share of "
            "them. It also has finer bins, and takes categories as dummies here."
        )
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
            "early_stopping": False,
            "random_state": model.training.seed % 2**32,
        }
        estimator = estimator_of(code, model, "ensemble", "HistGradientBoosting", **settings)
        fit_pipeline(code, model, estimator)


class BoostedModel(TreesModel):
    """Its scores are a number, the log odds of the second of two classes, or one for each class."""

    def __init__(self, training: Cases, bins: BinnedInputs, rate: float) -> None:
        super().__init__(training, bins)
        self.rate = rate
        self.rounds: list[list[BinnedTree]] = []
        self.held_out_loss: list[float] = []  # with no trees, then after each round
        self.pace = 1.0  # how many of its rounds each of those was worth
        self.intercepts = np.zeros(1)
        if training.classes:
            totals = np.bincount(training.y, training.weights, training.classes)
            logs = np.log(totals.clip(training.weights.min() / 2))
            self.intercepts = np.diff(logs) if training.classes == 2 else logs

    @property
    def size(self) -> str:
        return count(sum(map(len, self.rounds)), "tree")

    @property
    def kept_inputs(self) -> list[str]:
        """The inputs that some tree splits on."""
        used = {field for trees in self.rounds for tree in trees for field in tree.field.tolist()}
        return [variable.name for field, variable in enumerate(self.inputs) if field in used]

    def estimate(self, x: Floats) -> Floats:
        return self._estimates(deque(self.stages(x, self.rounds), maxlen=1)[0])

    def first_scores(self, rows: int) -> Floats:
        """The scores before any tree, as scores by rows."""
        return np.repeat(self.intercepts[:, None], rows, axis=1)

    def stages(self, x: Floats, rounds: Iterable[list[BinnedTree]]) -> Iterator[Floats]:
        """The scores before any tree, then after each round."""
        binned, scores = self.bins.of(x), self.first_scores(len(x))
        yield scores
        for trees in rounds:
            for k, tree in enumerate(trees):
                _add_leaf_values(tree.values, leaves_of(tree, binned), self.rate, scores[k])
            yield scores

    def outcomes(self) -> Floats:
        """What each score aims at in the training rows: the number, or 1 for its class and else 0."""
        y, classes = self.training.y, self.training.classes
        if not classes:
            return self.scale.standard(y)[None]
        return np.asarray(np.arange(classes)[-len(self.intercepts) :, None] == y, np.float64)

    def expected(self, scores: Floats) -> Floats:
        """The outcomes that these scores predict."""
        if not self.training.classes:
            return scores
        return logistic(scores) if len(scores) == 1 else softmax(scores.T.copy()).T.copy()

    def losses_until_stopped(
        self, rows: Cases, rounds: Iterable[list[BinnedTree]]
    ) -> tuple[list[float], int]:
        """The loss at each stage until it has stopped falling, and the stage at which it is least."""
        losses: list[float] = []
        best, patience = 0, max(PATIENCE, PATIENCE * 0.1 / self.rate)
        for stage, scores in enumerate(self.stages(rows.x, rounds)):
            losses.append(self.loss(rows, scores))
            best = stage if losses[stage] < losses[best] else best
            if len(losses) > best + patience:
                break
        return losses, best

    def loss(self, rows: Cases, scores: Floats) -> float:
        estimates = self._estimates(scores)
        if not rows.classes:
            return self.rmse(rows, estimates, rows.weights)
        given = estimates[np.arange(len(rows)), rows.y]
        return float(-rows.weights @ np.log(np.maximum(given, 1e-16)) / rows.weights.sum())

    def _estimates(self, scores: Floats) -> Floats:
        return self.decode(self.expected(scores).T)

    def describe(self) -> Report:
        errors = {}
        for name, part in (("Training", self.training), ("Test", self.test)):
            if part:
                rows = at_most(part, MAX_CHARTED)
                stages = self.stages(rows.x, self.rounds)
                errors[name] = [self.loss(rows, scores) for scores in stages][1:]
        importances = self.importances(tree for trees in self.rounds for tree in trees)
        reading = f"The model adds up {count(len(self.rounds), 'tree')}"
        reading += " for each class" if self.training.classes > 2 else ""
        if self.held_out_loss:
            if self.pace == 1:
                errors["Held back"] = self.held_out_loss[1:]
            reading += ", the number that did best on rows held back to choose it"
            reading += ", scaled up from a trial at a higher learning rate" * (self.pace > 1)
        if not self.rounds:
            reading = f"No tree helped to predict {self.target.name} in rows held back"
            reading += ", so none was kept"
        note = "Training error falls with every tree."
        note += " Past some point, error on other rows does not."
        if len(self.training) > MAX_CHARTED:
            note += f" Each line is of at most {MAX_CHARTED:,} rows, bar those held back."
        measure = "Log loss" if self.training.classes else "RMSE"
        return self.build_report(f"{reading}.", errors, measure, note, importances)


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


@jit
def _add_leaf_values(values: Floats, leaves: Ints, rate: float, scores: Floats) -> None:
    for row in range(len(scores)):
        scores[row] += rate * values[leaves[row], 0]
