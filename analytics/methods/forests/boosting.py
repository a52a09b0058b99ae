"""Stochastic gradient boosting (Friedman, 2002), with Newton steps in the leaves.

The score is F(x) = F0 + rate * sum of tree(x). Each tree is fitted to the residuals of those before
it, y - F(x) for a number or y - p(x) for a class, which are the loss's negative gradient.
"""

from collections import deque
from collections.abc import Iterable, Iterator
from itertools import islice, tee

import numpy as np

from analytics.arrays import Floats
from analytics.base.cases import Cases
from analytics.base.method import Predictor
from analytics.base.options import option
from analytics.base.progress import report_progress
from analytics.base.report import Report
from analytics.methods.counterparts.pipelines import (
    estimator_of,
    fit_pipeline,
    write_coding,
)
from analytics.methods.forests.bins import BinnedInputs
from analytics.methods.forests.growth import BinnedTree, TreeLimits, grow, predict_tree
from analytics.methods.forests.model import TreesModel, rows_to_weight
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

    def fit(self, cases: Cases) -> "BoostedModel":
        model = BoostedModel(cases, BinnedInputs.learn(cases), self.rate)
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
        trial = BoostedModel(rest, model.bins, self.rate)
        # Trees are grown only as the loop asks for them, and `grown` replays them afterwards.
        (growing, grown), best = tee(self._rounds(trial)), 0
        for scores in trial.stages(held_out.x, growing):
            model.held_out_loss.append(trial.loss(held_out, scores))
            best = int(np.argmin(model.held_out_loss))
            if len(model.held_out_loss) > best + max(PATIENCE, PATIENCE * 0.1 / self.rate):
                break
        if is_large or cases.validation:
            model.intercepts, model.scale = trial.intercepts, trial.scale
        else:  # a small table cannot spare the rows, so the trees are grown again on them all
            grown = self._rounds(model)
        model.rounds = list(islice(grown, best))
        recent_fall = model.held_out_loss[max(0, best - PATIENCE)] - model.held_out_loss[best]
        if best == self.trees and recent_fall > model.held_out_loss[0] / 1_000:
            model.note(f"The loss was still falling at {count(best, 'tree')}. Try allowing more.")
        return model

    def _rounds(self, model: "BoostedModel") -> Iterator[list[BinnedTree]]:
        """Each round's trees, one for each score."""
        cases, ordered = model.training, model.bins.ordered
        random, binned = np.random.default_rng(cases.seed), model.bins.of(cases.x)
        scores, stats = np.tile(model.intercepts, (len(cases), 1)), np.empty((len(cases), 2))
        max_features = max(2, round(self.input_share * len(cases.inputs)))
        min_rows = min(self.min_leaf, len(cases) / 10)
        min_share = rows_to_weight(min_rows, cases) / cases.weights.sum()
        penalty = rows_to_weight(self.penalty, cases)
        for index in range(1, self.trees + 1):
            residuals, hessians = model.derivatives(scores)
            drawn, trees = random.random(len(cases)) <= max(self.row_share, 20 / len(cases)), []
            for k in range(scores.shape[1]):
                stats[:, 0] = hessians[:, k] * cases.weights
                stats[:, 1] = residuals[:, k] * cases.weights
                min_weight = min_share * float(stats[:, 0].sum())
                limits = TreeLimits(self.max_depth, min_weight, max_features, penalty)
                rows = np.flatnonzero(drawn).astype(np.uint32)
                seed = int(random.random() * 2**31)
                trees.append(grow(binned, ordered, rows, stats, limits, seed))
                scores[:, k] += self.rate * predict_tree(trees[-1], binned)[:, 0]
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
        self.intercepts = np.zeros(1)
        if training.classes:
            totals = np.bincount(training.y, training.weights, training.classes)
            logs = np.log(totals.clip(training.weights.min() / 2))
            self.intercepts = np.diff(logs) if training.classes == 2 else logs

    @property
    def size(self) -> str:
        return count(sum(map(len, self.rounds)), "tree")

    def estimate(self, x: Floats) -> Floats:
        return self._estimates(deque(self.stages(x, self.rounds), maxlen=1)[0])

    def stages(self, x: Floats, rounds: Iterable[list[BinnedTree]]) -> Iterator[Floats]:
        """The scores before any tree, then after each round."""
        binned, scores = self.bins.of(x), np.tile(self.intercepts, (len(x), 1))
        yield scores
        for trees in rounds:
            for k, tree in enumerate(trees):
                scores[:, k] += self.rate * predict_tree(tree, binned)[:, 0]
            yield scores

    def derivatives(self, scores: Floats) -> tuple[Floats, Floats]:
        """For the training rows: the loss's negative gradient, and its second derivative."""
        y, classes = self.training.y, self.training.classes
        if not classes:
            return self.scale.standard(y)[:, None] - scores, np.ones(scores.shape)
        shares = _probabilities(scores)
        is_class = y[:, None] == np.arange(classes)[-scores.shape[1] :]
        return is_class - shares, np.maximum(shares * (1 - shares), 1e-6)

    def loss(self, rows: Cases, scores: Floats) -> float:
        estimates = self._estimates(scores)
        if not rows.classes:
            return self.rmse(rows, estimates, rows.weights)
        given = estimates[np.arange(len(rows)), rows.y]
        return float(-rows.weights @ np.log(np.maximum(given, 1e-16)) / rows.weights.sum())

    def _estimates(self, scores: Floats) -> Floats:
        return self.decode(_probabilities(scores) if self.training.classes else scores)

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
            errors["Held back"] = self.held_out_loss[1:]
            reading += ", the number that did best on rows held back to choose it"
        if not self.rounds:
            reading = f"No tree helped to predict {self.target.name} in rows held back"
            reading += ", so none was kept"
        note = "Training error falls with every tree."
        note += " Past some point, error on other rows does not."
        if len(self.training) > MAX_CHARTED:
            note += f" Each line is of at most {MAX_CHARTED:,} rows, bar those held back."
        measure = "Log loss" if self.training.classes else "RMSE"
        return self.build_report(f"{reading}.", errors, measure, note, importances)


def _probabilities(scores: Floats) -> Floats:
    return logistic(scores) if scores.shape[1] == 1 else softmax(scores)
