"""Cross-validation: hold out each fold in turn, and score on it a model of all the other rows.

Every row is predicted once, by a model that never saw it. Here x is rows by inputs, y holds the
classes, and `learn` takes rows and their classes and returns a function that predicts.
"""

from collections.abc import Callable, Iterator

import numpy as np

from analytics.arrays import Floats, Ints, Mask

Predict = Callable[[Floats], Ints]
Learn = Callable[[Floats, Ints], Predict]


def deal(y: Ints, k: int, seed: int) -> Ints:
    """Each row's fold. Rows are dealt class by class, so that every fold has the same mix."""
    shuffled = np.random.default_rng(seed).permutation(len(y))
    order = shuffled[np.argsort(y[shuffled], kind="stable")]
    folds = np.empty(len(y), np.int64)
    folds[order] = np.arange(len(y)) % k
    return folds


def hold_out(x: Floats, y: Ints, held: Mask, learn: Learn) -> float:
    """The accuracy on the held rows, of a model of the others."""
    predict = learn(x[~held], y[~held])
    return float(np.mean(predict(x[held]) == y[held]))


def cross_validate(x: Floats, y: Ints, folds: Ints, learn: Learn) -> Iterator[float]:
    """Yield each fold's accuracy."""
    for fold in np.unique(folds):
        held = folds == fold
        yield hold_out(x, y, held, learn)


def summary(scores: Floats) -> tuple[float, float]:
    """The folds' mean, and its standard error. That is rough, since the models share rows."""
    return scores.mean(), scores.std(ddof=1) / np.sqrt(len(scores))
