"""Training a network epoch by epoch, with early stopping on validation rows."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple, Self

import numpy as np

from analytics.arrays import Floats, Ints, Mask
from analytics.base.cases import Cases
from analytics.base.progress import report_progress
from analytics.base.report import Chart, Series
from analytics.methods.neural.backpropagation import Batch, backpropagate, split_layers
from analytics.methods.numerics.lbfgs import lbfgs_steps
from analytics.methods.scaling import Scale
from analytics.runtime.clock import running_time

Stop = Literal["overfitting", "converged", "epochs", "time", "accuracy"]
MIN_HELD_OUT = 10  # rows; a smaller overfit-prevention set says nothing
SECONDS_BETWEEN_PREVIEWS = 0.2
MAX_DRAWN = 400


class TrainingOptions(NamedTuple):
    decay: float
    max_epochs: int
    patience: int | None  # None trains on, and keeps the last weights
    max_seconds: float = np.inf
    accuracy: float | None = None


@dataclass(frozen=True)
class TrainingSet:
    """What a network is to learn. `held_out` marks the overfit-prevention set."""

    targets: Floats  # rows by outputs: one-hot classes, or a standardised number
    weights: Floats
    held_out: Mask

    @classmethod
    def of(cls, cases: Cases, percent: float) -> Self:
        share = percent / 100
        if cases.groups:
            held_out = cases.held_back(share)
        else:  # with a fold for every row, folds number the rows class by class in a random order
            rank = cases.folds(len(cases))
            held_out = np.floor((rank + 1) * share) > np.floor(rank * share)
        if cases.classes:
            # A class must not be held out whole. Its groups train, or the dates up to its first.
            unseen = cases.units[
                np.bincount(cases.y[~held_out], minlength=cases.classes)[cases.y] == 0
            ]
            if cases.by_date and len(unseen):
                unseen = np.arange(unseen.min() + 1)
            held_out &= ~np.isin(cases.units, unseen)
            targets = np.eye(cases.classes)[cases.y]
        else:
            targets = Scale.learn(cases).standard(cases.y)[:, None]
        return cls(targets, cases.weights, held_out & (held_out.sum() >= MIN_HELD_OUT))

    def batch(self, inputs: Floats, rows: Mask) -> Batch:
        chosen = inputs if rows.all() else inputs.T.compress(rows, axis=1).T
        return Batch.of(chosen, self.targets[rows], self.weights[rows])


@dataclass
class LossHistory:
    """The losses before any training, then after each epoch."""

    training: list[float] = field(default_factory=list)
    validation: list[float] = field(default_factory=list)  # of the overfit-prevention set
    decay: float = 0
    kept: int = 0  # the epoch whose weights the model has
    stop: Stop = "converged"

    @property
    def loss(self) -> float:
        return (self.validation or self.training)[self.kept]

    def chart(self) -> Chart:
        epochs = np.unique(np.linspace(0, len(self.training) - 1, MAX_DRAWN).astype(int))
        curves = {"Training": self.training, "Overfit-prevention set": self.validation}
        lines = [
            Series(name=name, x=epochs, y=np.take(losses, epochs))
            for name, losses in curves.items()
            if losses
        ]
        kept = Series(kind="points", name="Kept", x=[self.kept], y=[self.loss], size=11, colour=2)
        return Chart(
            title="Loss by epoch", x_title="Epoch", y_title="Loss", series=[*lines, kept], wide=True
        )


def train(
    inputs: Floats, data: TrainingSet, hidden: list[int], options: TrainingOptions, seed: int
) -> tuple[list[Floats], LossHistory]:
    """The layers' weights at the best epoch, and how training went."""
    sizes = np.array([inputs.shape[1], *hidden, data.targets.shape[1]], np.int64)
    training = data.batch(inputs, ~data.held_out)
    validation = data.batch(inputs, data.held_out) if data.held_out.any() else None
    best = start = _starting_weights(sizes, data, seed)
    decay = np.full(len(start), options.decay / max(data.weights[~data.held_out].sum(), 1))
    for layer in split_layers(decay, sizes):
        layer[:, -1] = 0  # biases are not penalised

    def objective(weights: Floats) -> tuple[float, Floats]:
        gradient = decay * weights
        penalty = gradient @ weights / 2
        loss = backpropagate(weights.astype(np.float32), sizes, training, gradient)
        return loss + penalty, gradient

    history, began = LossHistory(decay=options.decay), running_time()
    previewed = began
    for epoch, (weights, loss) in enumerate(lbfgs_steps(objective, start)):
        history.training.append(float(loss - (decay * weights) @ weights / 2))
        if validation:
            single = weights.astype(np.float32)
            history.validation.append(backpropagate(single, sizes, validation, np.empty(0)))
        if not (validation and options.patience) or history.validation[-1] < history.loss:
            best, history.kept = weights, epoch

        now = running_time()
        if options.accuracy and _accuracy(weights, sizes, inputs, data) >= options.accuracy:
            best, history.kept, history.stop = weights, epoch, "accuracy"
        elif options.patience and epoch - history.kept >= options.patience:
            history.stop = "overfitting"
        elif epoch == options.max_epochs:
            history.stop = "epochs"
        elif epoch and now - began > options.max_seconds:
            history.stop = "time"
        if history.stop != "converged":
            break
        if now - previewed > SECONDS_BETWEEN_PREVIEWS:
            previewed = now
            report_progress(epoch / options.max_epochs, f"Epoch {epoch:,}", history.chart())
    return split_layers(best, sizes), history


def forward(layers: list[Floats], inputs: Floats) -> list[Floats]:
    """The value of every unit for every row, layer by layer. The last holds the outputs."""
    from scipy.special import softmax

    values = [inputs]
    for depth, layer in enumerate(layers, 1):
        sums = values[-1] @ layer[:, :-1].T + layer[:, -1]
        if depth < len(layers):
            values.append(np.tanh(sums))
        else:
            values.append(softmax(sums, axis=1) if len(layer) > 1 else sums)
    return values[1:]


def _starting_weights(sizes: Ints, data: TrainingSet, seed: int) -> Floats:
    """Small and random, so that units differ; the outputs start at the baseline's answer."""
    weights = np.random.default_rng(seed).normal(size=(sizes[:-1] + 1) @ sizes[1:])
    layers = split_layers(weights, sizes)
    for layer in layers:
        layer *= 0.4 / np.sqrt(layer.shape[1])
    layers[-1] *= len(layers) > 1  # with no hidden layer, there is no tie to break
    means = np.average(data.targets, axis=0, weights=data.weights)
    layers[-1][:, -1] = np.log(means.clip(1e-9)) if len(means) > 1 else means
    return weights


def _accuracy(weights: Floats, sizes: Ints, inputs: Floats, data: TrainingSet) -> float:
    """In per cent, on the held-out rows if there are any. For a number it is R-squared."""
    rows = data.held_out if data.held_out.any() else ~data.held_out
    outputs, targets = forward(split_layers(weights, sizes), inputs[rows])[-1], data.targets[rows]
    if sizes[-1] == 1:
        right = 1 - (outputs - targets)[:, 0] ** 2
    else:
        right = outputs.argmax(axis=1) == targets.argmax(axis=1)
    return 100 * float(np.average(right, weights=data.weights[rows]))
