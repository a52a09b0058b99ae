"""Logistic regression for two classes, by Newton's method.

A straight line predicts the log odds that y is 1:

    ln(p / (1 - p)) = b0 + b1 x1 + ... + bp xp

No formula gives the b of greatest likelihood. So Newton's method fits a quadratic to the log
likelihood at the current b, jumps to the top of it, and repeats. A jump that lands lower is halved.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from analytics.arrays import Floats


class NewtonStep(NamedTuple):
    b: Floats  # the constant, then a slope for each input; exp(b) gives the odds ratios
    p: Floats  # each row's probability that y is 1
    deviance: float  # -2 log likelihood
    standard_errors: Floats  # of b


def log_likelihood(log_odds: Floats, y: Floats) -> float:
    return float(np.sum(y * log_odds - np.logaddexp(0, log_odds)))


def logistic_regression(
    x: Floats, y: Floats, tolerance: float = 1e-10, max_iter: int = 25
) -> Iterator[NewtonStep]:
    """Yield the start, then the state after each step. x is rows by inputs, and y holds 0 or 1."""
    X = np.column_stack([np.ones(len(x)), x])

    # Start with no slopes, so that every row has the overall odds.
    b = np.zeros(X.shape[1])
    b[0] = np.log(y.mean() / (1 - y.mean()))

    for _ in range(max_iter):
        log_odds = X @ b
        p = 1 / (1 + np.exp(-log_odds))
        height = log_likelihood(log_odds, y)

        # The log likelihood's first derivatives, and minus its second.
        gradient = X.T @ (y - p)
        information = (X.T * p * (1 - p)) @ X
        covariance = np.linalg.inv(information)
        yield NewtonStep(b, p, -2 * height, np.sqrt(np.diag(covariance)))

        step = covariance @ gradient
        while log_likelihood(X @ (b + step), y) < height:
            step = step / 2
        if np.abs(step).max() < tolerance:
            return
        b = b + step
