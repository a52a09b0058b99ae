"""Maximum likelihood for the multinomial logit, by Newton's method with step halving."""

from typing import NamedTuple

import numpy as np
from scipy import linalg

from analytics.arrays import Floats, Ints

MOST_ITERATIONS = 40


class Solution(NamedTuple):
    estimates: Floats  # a row for each class but the base, which is class 0
    deviance: float  # -2 log likelihood
    information: Floats
    last_step: Floats  # stays large for an estimate that is running off to infinity


def probabilities(matrix: Floats, estimates: Floats) -> Floats:
    """Classes by rows."""
    logits = np.vstack([np.zeros(len(matrix)), estimates @ matrix.T])
    odds = np.exp(logits - logits.max(axis=0))
    return np.asarray(odds / odds.sum(axis=0))


def maximise(
    matrix: Floats, y: Ints, weights: Floats, start: Floats, information: Floats | None = None
) -> Solution:
    """Given a nearby model's `information`, it is reused for as long as it serves."""
    observed = np.arange(1, len(start) + 1)[:, None] == y
    rows, reuse = np.arange(len(y)), information is not None

    def evaluate(estimates: Floats) -> tuple[Floats, float]:
        p = probabilities(matrix, estimates)
        return p[1:], float(-2 * weights @ np.log(np.maximum(p[y, rows], 1e-300)))

    estimates, (p, deviance), gain, factor = start, evaluate(start), np.inf, None
    for _ in range(MOST_ITERATIONS):
        if information is None or not reuse:
            information, factor = _information(matrix, p, weights), None
        if factor is None:
            steadied = information + 1e-12 * np.diag(information.diagonal() + 1e-3)
            factor = linalg.cho_factor(steadied, check_finite=False)
        score = ((observed - p) * weights) @ matrix
        step = linalg.cho_solve(factor, score.ravel(), check_finite=False).reshape(start.shape)
        previous_gain, gain = gain, float((score * step).sum())
        if gain < (1e-6 if reuse else 1e-10):
            return Solution(estimates + step, deviance, information, step)
        reuse = reuse and gain < 0.8 * previous_gain
        for halvings in range(20):
            moved = estimates + step / 2**halvings
            moved_p, moved_deviance = evaluate(moved)
            if moved_deviance <= deviance * (1 + 1e-12):
                estimates, p, deviance = moved, moved_p, moved_deviance
                break
    assert information is not None
    return Solution(estimates, deviance, information, step)


def _information(matrix: Floats, p: Floats, weights: Floats) -> Floats:
    classes, size = len(p), matrix.shape[1]
    blocks = np.empty((classes, size, classes, size))
    for j in range(classes):
        for k in range(j + 1):
            scaled = matrix.T * np.sqrt(weights * p[j] * (1 - p[j] if j == k else p[k]))
            blocks[j, :, k] = blocks[k, :, j] = (scaled @ scaled.T) * (1 if j == k else -1)
    return blocks.reshape(classes * size, -1)
