"""Boosting: add small models in turn, each correcting the errors so far.

AdaBoost gives more weight to the rows that were got wrong. Gradient boosting fits each model to the
residuals. Here the small model is a stump, a tree with one split, and x is rows by inputs.
"""

from collections.abc import Iterator

import numpy as np

from analytics.arrays import Floats


def stump(x: Floats, y: Floats, w: Floats) -> Floats:
    """Each row's prediction, the mean of its side, by the split of least weighted squared error."""
    candidates = []
    for column in x.T:
        for cut in np.unique(column)[:-1]:
            left = column <= cut
            left_mean = np.average(y[left], weights=w[left])
            right_mean = np.average(y[~left], weights=w[~left])
            candidates.append(np.where(left, left_mean, right_mean))
    return min(candidates, key=lambda predicted: w @ (y - predicted) ** 2)


def adaboost(x: Floats, y: Floats, rounds: int) -> Iterator[tuple[float, Floats, Floats]]:
    """For classes y of +1 and -1, yield each stump's alpha, the rows' new weights, and the votes.

    A row is predicted by the sign of its votes. Each stump must err, but beat a guess.
    """
    w, votes = np.full(len(y), 1 / len(y)), np.zeros(len(y))
    for _ in range(rounds):
        predicted = np.sign(stump(x, y, w))
        wrong = predicted != y
        error = w[wrong].sum()
        alpha = np.log((1 - error) / error)  # the fewer its errors, the more its vote weighs
        votes = votes + alpha * predicted
        w = w * np.exp(alpha * wrong)
        w = w / w.sum()
        yield alpha, w, votes


def gradient_boosting(x: Floats, y: Floats, rounds: int, rate: float) -> Iterator[Floats]:
    """For a number y, start from its mean, and yield the predictions after each stump."""
    predicted = np.full(len(y), y.mean())
    for _ in range(rounds):
        residuals = y - predicted  # the negative gradient of half the squared error
        predicted = predicted + rate * stump(x, residuals, np.ones(len(y)))
        yield predicted
