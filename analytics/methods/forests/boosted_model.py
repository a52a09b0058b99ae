"""A sum of boosted trees: how it predicts, and what it says of itself."""

from collections import deque
from collections.abc import Iterable, Iterator

import numpy as np

from analytics.arrays import Floats, Ints
from analytics.base.cases import Cases
from analytics.base.report import Report
from analytics.kernels import jit
from analytics.methods.forests.bins import BinnedInputs
from analytics.methods.forests.growth import BinnedTree
from analytics.methods.forests.model import TreesModel
from analytics.methods.forests.routing import leaves_of
from analytics.methods.numerics.exponential import logistic, softmax
from analytics.methods.sampling import at_most
from analytics.words import count

PATIENCE = 15  # rounds without a new lowest loss
MAX_CHARTED = 10_000  # rows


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
                add_leaf_values(tree.values, leaves_of(tree, binned), self.rate, scores[k])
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
def add_leaf_values(values: Floats, leaves: Ints, rate: float, scores: Floats) -> None:
    for row in range(len(scores)):
        scores[row] += rate * values[leaves[row], 0]
