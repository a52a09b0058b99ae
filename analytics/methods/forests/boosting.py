"""Stochastic gradient boosting (Friedman, 2002), with Newton steps in the leaves."""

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
from analytics.methods.forests.bins import BinnedInputs
from analytics.methods.forests.growth import BinnedTree, TreeLimits, grow, values_of
from analytics.methods.forests.model import TreesModel, least_weight
from analytics.methods.numerics.exponential import logistic, softmax
from analytics.methods.sampling import at_most
from analytics.words import count

PATIENCE = 15  # rounds without a new lowest loss
FEWEST_TO_STOP_BY = 100  # rows
MOST_CHARTED = 10_000  # rows
PLENTY = 10_000  # rows, of which a tenth can be spared for good


class GradientBoosting(Predictor):
    """Adds small trees one at a time, each fitted to what those before it still get wrong."""

    key = "gradient_boosting"
    title = "Gradient boosting"

    trees: int = option(
        300, "Most trees", "With several classes, each has this many trees.", ge=1, le=5_000
    )
    rate: float = option(
        0.1, "Learning rate", "How much of each tree's correction is applied.", gt=0, le=1
    )
    max_depth: int = option(
        4, "Maximum depth", "A tree of depth 1 finds no interactions.", ge=1, le=12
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
    min_leaf: float = option(10, "Smallest leaf", "In rows, roughly.", ge=1, expert=True)
    penalty: float = option(
        1, "Leaf penalty", "Shrinks the corrections made by small leaves.", ge=0, expert=True
    )

    def fit(self, cases: Cases) -> "BoostedModel":
        model = BoostedModel(cases, BinnedInputs.learn(cases), self.rate)
        if not self.stop_early or (len(cases) < FEWEST_TO_STOP_BY and not cases.validation):
            model.rounds = list(self._rounds(model))
            return model
        plenty = len(cases) >= PLENTY
        if cases.validation:
            rest, watched = cases, cases.validation
        else:
            held = cases.folds(10 if plenty else 4) == 0
            rest, watched = cases.take(~held), cases.take(held)
        trial = BoostedModel(rest, model.bins, self.rate)
        (growing, grown), best = tee(self._rounds(trial)), 0
        for scores in trial.stages(watched.x, growing):
            model.watched.append(trial.loss(watched, scores))
            best = int(np.argmin(model.watched))
            if len(model.watched) > best + max(PATIENCE, PATIENCE * 0.1 / self.rate):
                break
        if plenty or cases.validation:
            model.start, model.scale = trial.start, trial.scale
        else:  # a small table cannot spare the rows, so the trees are grown again on them all
            grown = self._rounds(model)
        model.rounds = list(islice(grown, best))
        lately = model.watched[max(0, best - PATIENCE)] - model.watched[best]
        if best == self.trees and lately > model.watched[0] / 1_000:
            model.note(f"The loss was still falling at {count(best, 'tree')}. Try allowing more.")
        return model

    def _rounds(self, model: "BoostedModel") -> Iterator[list[BinnedTree]]:
        """Each round's trees, one for each score."""
        cases, ordered = model.training, model.bins.ordered
        random, binned = np.random.default_rng(cases.seed), model.bins.of(cases.x)
        scores, stats = np.tile(model.start, (len(cases), 1)), np.empty((len(cases), 2))
        fields = max(2, round(self.input_share * len(cases.inputs)))
        least = least_weight(min(self.min_leaf, len(cases) / 10), cases) / cases.weights.sum()
        penalty = least_weight(self.penalty, cases)
        for number in range(1, self.trees + 1):
            pulls, curvatures = model.slopes(scores)
            drawn, trees = random.random(len(cases)) <= max(self.row_share, 20 / len(cases)), []
            for k in range(scores.shape[1]):
                stats[:, 0] = curvatures[:, k] * cases.weights
                stats[:, 1] = pulls[:, k] * cases.weights
                limits = TreeLimits(
                    self.max_depth, least * float(stats[:, 0].sum()), fields, penalty
                )
                rows = np.flatnonzero(drawn).astype(np.uint32)
                seed = int(random.random() * 2**31)
                trees.append(grow(binned, ordered, rows, stats, limits, seed))
                scores[:, k] += self.rate * values_of(trees[-1], binned)[:, 0]
            report_progress(None, f"Tree {number}")
            yield trees


class BoostedModel(TreesModel):
    """Its scores are a number, the log odds of the second of two classes, or one for each class."""

    def __init__(self, training: Cases, bins: BinnedInputs, rate: float) -> None:
        super().__init__(training, bins)
        self.rate = rate
        self.rounds: list[list[BinnedTree]] = []
        self.watched: list[float] = []  # the held-out loss with no trees, then after each round
        self.start = np.zeros(1)
        if training.classes:
            totals = np.bincount(training.y, training.weights, training.classes)
            logs = np.log(totals.clip(training.weights.min() / 2))
            self.start = np.diff(logs) if training.classes == 2 else logs

    def estimate(self, x: Floats) -> Floats:
        return self._estimates(deque(self.stages(x, self.rounds), maxlen=1)[0])

    def stages(self, x: Floats, rounds: Iterable[list[BinnedTree]]) -> Iterator[Floats]:
        """The scores before any tree, then after each round."""
        binned, scores = self.bins.of(x), np.tile(self.start, (len(x), 1))
        yield scores
        for trees in rounds:
            for k, tree in enumerate(trees):
                scores[:, k] += self.rate * values_of(tree, binned)[:, 0]
            yield scores

    def slopes(self, scores: Floats) -> tuple[Floats, Floats]:
        """For the training rows: what is left to explain, and the loss's curvature."""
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
        if not self.training.classes:
            return self.scale.original(scores[:, 0])
        shares = _probabilities(scores)
        return np.hstack([1 - shares, shares]) if self.training.classes == 2 else shares

    def describe(self) -> Report:
        errors = {}
        for name, part in (("Training", self.training), ("Test", self.test)):
            if part:
                rows = at_most(part, MOST_CHARTED)
                errors[name] = [self.loss(rows, it) for it in self.stages(rows.x, self.rounds)][1:]
        gains = self.gains(tree for trees in self.rounds for tree in trees)
        reading = f"The model adds up {count(len(self.rounds), 'tree')}"
        reading += " for each class" if self.training.classes > 2 else ""
        if self.watched:
            errors["Held back"] = self.watched[1:]
            reading += ", the number that did best on rows held back to choose it"
        if not self.rounds:
            reading = (
                f"No tree helped to predict {self.target.name} in rows held back, so none was kept"
            )
        note = (
            "Training error falls with every tree. Past some point, error on other rows does not."
        )
        if len(self.training) > MOST_CHARTED:
            note += f" Each line is of at most {MOST_CHARTED:,} rows, bar those held back."
        measure = "Log loss" if self.training.classes else "RMSE"
        return Report(
            readings=[f"{reading}.{self.leaders(gains)}"],
            sections=self.pictures(errors, measure, note, gains),
        )


def _probabilities(scores: Floats) -> Floats:
    if scores.shape[1] == 1:
        return logistic(scores)
    return softmax(scores)
