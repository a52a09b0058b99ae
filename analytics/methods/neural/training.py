"""Training a network cycle by cycle, while watching rows that it does not learn from."""

import time
from dataclasses import dataclass, field
from itertools import chain
from typing import Literal, NamedTuple, Self

import numpy as np

from analytics.arrays import Floats, Ints, Mask
from analytics.base.cases import Cases
from analytics.base.progress import report_progress
from analytics.base.report import Chart, Series
from analytics.methods.neural.backpropagation import Batch, layers_of, loss_of
from analytics.methods.numerics.exponential import softmax
from analytics.methods.numerics.lbfgs import descend
from analytics.methods.scaling import Scale

Stop = Literal["overfitting", "converged", "cycles", "time", "accuracy"]
FEWEST_WATCHED = 10  # rows; a smaller overfit-prevention set says nothing
SECONDS_BETWEEN_PREVIEWS = 0.2
MOST_DRAWN = 400
NO_GRADIENT = np.empty(0)


class TrainingRules(NamedTuple):
    decay: float
    cycles: int
    patience: int | None  # None trains on, and keeps the last weights
    seconds: float = np.inf
    accuracy: float | None = None


@dataclass(frozen=True)
class Task:
    """What a network is to learn. `watched` marks the overfit-prevention set."""

    targets: Floats  # a row for each row: a 1 under its class, or its number in standard units
    weights: Floats
    watched: Mask

    @classmethod
    def of(cls, cases: Cases, watched_percent: float) -> Self:
        # With a fold for every row, folds number the rows class by class in a random order.
        turn, share = cases.folds(len(cases)), watched_percent / 100
        watched = np.floor((turn + 1) * share) > np.floor(turn * share)
        if cases.classes:
            watched &= np.bincount(cases.y[~watched], minlength=cases.classes)[cases.y] > 0
            targets = np.eye(cases.classes)[cases.y]
        else:
            targets = Scale.learn(cases).standard(cases.y)[:, None]
        return cls(targets, cases.weights, watched & (watched.sum() >= FEWEST_WATCHED))

    def batch(self, inputs: Floats, rows: Mask) -> Batch:
        chosen = inputs if rows.all() else inputs.T.compress(rows, axis=1).T
        return Batch.of(chosen, self.targets[rows], self.weights[rows])


@dataclass
class LossHistory:
    """The losses before any training, then after each cycle."""

    training: list[float] = field(default_factory=list)
    validation: list[float] = field(default_factory=list)  # of the overfit-prevention set
    decay: float = 0
    kept: int = 0  # the cycle whose weights the model has
    stop: Stop = "converged"

    @property
    def loss(self) -> float:
        return (self.validation or self.training)[self.kept]

    def chart(self) -> Chart:
        cycles = np.unique(np.linspace(0, len(self.training) - 1, MOST_DRAWN).astype(int))
        curves = {"Training": self.training, "Overfit-prevention set": self.validation}
        lines = [
            Series(name=name, x=cycles, y=np.take(losses, cycles))
            for name, losses in curves.items()
            if losses
        ]
        kept = Series(kind="points", name="Kept", x=[self.kept], y=[self.loss], size=11, colour=2)
        return Chart(
            title="Loss by cycle", x_title="Cycle", y_title="Loss", series=[*lines, kept], wide=True
        )


def train(
    inputs: Floats, task: Task, hidden: list[int], rules: TrainingRules, seed: int
) -> tuple[list[Floats], LossHistory]:
    """The layers' weights at the best cycle, and how training went."""
    sizes = np.array([inputs.shape[1], *hidden, task.targets.shape[1]], np.int64)
    learning = task.batch(inputs, ~task.watched)
    watching = task.batch(inputs, task.watched) if task.watched.any() else None
    best = start = _starting_weights(sizes, task, seed)
    decay = np.full(len(start), rules.decay / max(task.weights[~task.watched].sum(), 1))
    for layer in layers_of(decay, sizes):
        layer[:, -1] = 0  # biases go free

    def objective(weights: Floats) -> tuple[float, Floats]:
        gradient = decay * weights
        penalty = gradient @ weights / 2
        return loss_of(weights.astype(np.float32), sizes, learning, gradient) + penalty, gradient

    history, began = LossHistory(decay=rules.decay), time.monotonic()
    previewed = began
    steps = chain([(start, objective(start)[0])], descend(objective, start))
    for cycle, (weights, height) in enumerate(steps):
        history.training.append(float(height - (decay * weights) @ weights / 2))
        if watching:
            single = weights.astype(np.float32)
            history.validation.append(loss_of(single, sizes, watching, NO_GRADIENT))
        if not (watching and rules.patience) or history.validation[-1] < history.loss:
            best, history.kept = weights, cycle

        now = time.monotonic()
        if rules.accuracy and _accuracy(weights, sizes, inputs, task) >= rules.accuracy:
            best, history.kept, history.stop = weights, cycle, "accuracy"
        elif rules.patience and cycle - history.kept >= rules.patience:
            history.stop = "overfitting"
        elif cycle == rules.cycles:
            history.stop = "cycles"
        elif cycle and now - began > rules.seconds:
            history.stop = "time"
        if history.stop != "converged":
            break
        if now - previewed > SECONDS_BETWEEN_PREVIEWS:
            previewed = now
            report_progress(cycle / rules.cycles, f"Cycle {cycle:,}", history.chart())
    return layers_of(best, sizes), history


def forward(layers: list[Floats], inputs: Floats) -> list[Floats]:
    """The value of every unit for every row, layer by layer. The last holds the outputs."""
    values = [inputs]
    for depth, layer in enumerate(layers, 1):
        sums = values[-1] @ layer[:, :-1].T + layer[:, -1]
        if depth < len(layers):
            values.append(np.tanh(sums))
        else:
            values.append(softmax(sums) if len(layer) > 1 else sums)
    return values[1:]


def _starting_weights(sizes: Ints, task: Task, seed: int) -> Floats:
    """Small and random, so that units differ; the outputs start at the no-model answer."""
    weights = np.random.default_rng(seed).normal(size=(sizes[:-1] + 1) @ sizes[1:])
    layers = layers_of(weights, sizes)
    for layer in layers:
        layer *= 0.4 / np.sqrt(layer.shape[1])
    layers[-1] *= len(layers) > 1  # with no hidden layer, there is no tie to break
    means = np.average(task.targets, axis=0, weights=task.weights)
    layers[-1][:, -1] = np.log(means.clip(1e-9)) if len(means) > 1 else means
    return weights


def _accuracy(weights: Floats, sizes: Ints, inputs: Floats, task: Task) -> float:
    """In per cent, on the watched rows if there are any. For a number it is R-squared."""
    rows = task.watched if task.watched.any() else ~task.watched
    outputs, targets = forward(layers_of(weights, sizes), inputs[rows])[-1], task.targets[rows]
    if sizes[-1] == 1:
        right = 1 - (outputs - targets)[:, 0] ** 2
    else:
        right = outputs.argmax(axis=1) == targets.argmax(axis=1)
    return 100 * float(np.average(right, weights=task.weights[rows]))
