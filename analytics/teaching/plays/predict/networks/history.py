"""Trains a small network on points, and keeps its weights on the way."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

import numpy as np

from analytics.arrays import Floats, Ints
from analytics.methods.neural.backpropagation import Batch, backpropagate, split_layers
from analytics.methods.numerics.lbfgs import lbfgs_steps
from analytics.teaching.stage.clouds import Cloud, Point
from analytics.teaching.textbook.predict import backpropagation as textbook

DECAY = 3e-4  # without it, L-BFGS makes every unit's step sheer within a few epochs
SPREAD = 0.25  # of the starting weights


class TrainingPlan(NamedTuple):
    hidden: tuple[int, ...]
    rate: float | None  # of gradient descent; None is L-BFGS, as in Build
    epochs: int
    seed: int

    @property
    def sizes(self) -> Ints:
        return np.array([2, *self.hidden, 2])


class Snapshots(NamedTuple):
    epochs: Ints
    weights: list[Floats]
    losses: Floats  # snapshots by training and new rows

    def best(self, last: int) -> int:
        """The snapshot, up to `last`, that has the lowest loss on new rows."""
        return int(self.losses[: last + 1, 1].argmin())


@lru_cache(64)
def snapshots(
    plan: TrainingPlan, points: tuple[Point, ...], new: tuple[Point, ...], most: int
) -> Snapshots:
    """At most `most` of them, closest together at the start, where most changes."""
    cloud, sizes = Cloud.of(points), plan.sizes
    start = np.random.default_rng(plan.seed).normal(0, SPREAD, (sizes[:-1] + 1) @ sizes[1:])
    if plan.rate:
        path = [start, *_descend(start, sizes, cloud, plan.rate, plan.epochs)]
    else:
        path = list(islice(_search(start, sizes, _batch(cloud)), plan.epochs + 1))
    epochs = np.unique(np.rint((len(path) - 1) * np.linspace(0, 1, most) ** 1.4).astype(int))
    kept, batches = [path[epoch] for epoch in epochs], (_batch(cloud), _batch(Cloud.of(new)))
    losses = [
        [backpropagate(weights.astype(np.float32), sizes, rows, np.empty(0)) for rows in batches]
        for weights in kept
    ]
    return Snapshots(epochs, kept, np.array(losses))


def _batch(cloud: Cloud) -> Batch:
    return Batch.of(cloud.xy, np.eye(2)[cloud.labels], np.ones(len(cloud)))


def _descend(
    start: Floats, sizes: Ints, cloud: Cloud, rate: float, epochs: int
) -> Iterator[Floats]:
    """The textbook's gradient descent, with the weights laid out as the real method has them."""
    first = [(layer[:, :-1].T, layer[:, -1]) for layer in split_layers(start, sizes)]
    for layers, _ in textbook.train(first, cloud.xy, np.eye(2)[cloud.labels], rate, epochs):
        yield np.concatenate([np.concatenate([w, b[None]]).T.ravel() for w, b in layers])


def _search(start: Floats, sizes: Ints, rows: Batch) -> Iterator[Floats]:
    def objective(weights: Floats) -> tuple[float, Floats]:
        gradient = DECAY * weights
        loss = backpropagate(weights.astype(np.float32), sizes, rows, gradient)
        return loss + DECAY * float(weights @ weights) / 2, gradient

    return (weights for weights, _ in lbfgs_steps(objective, start))
