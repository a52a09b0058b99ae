"""Judging scores: the confusion matrix at one cut-off, and the ROC curve of every cut-off.

A row is predicted to be positive if its score is at least the cut-off. The area under the curve,
AUC, is the chance that a positive row outscores a negative one.
"""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from analytics.arrays import Floats, Mask


def confusion(scores: Floats, positive: Mask, cutoff: float) -> tuple[int, int, int, int]:
    predicted = scores >= cutoff
    true_positives = int(np.sum(predicted & positive))
    false_negatives = int(np.sum(~predicted & positive))
    false_positives = int(np.sum(predicted & ~positive))
    true_negatives = int(np.sum(~predicted & ~positive))
    return true_positives, false_negatives, false_positives, true_negatives


def roc_curve(scores: Floats, positive: Mask) -> Iterator[tuple[float, float]]:
    """Yield the false and true positive rates, as the cut-off comes down past each score."""
    across, up = 0.0, 0.0
    yield across, up
    for cutoff in np.unique(scores)[::-1]:
        taken = scores == cutoff  # rows that tie are taken together
        up += np.sum(taken & positive) / np.sum(positive)
        across += np.sum(taken & ~positive) / np.sum(~positive)
        yield across, up


def auc(scores: Floats, positive: Mask) -> float:
    """Add up the strips under the curve: each one's width times its mean height."""
    steps = pairwise(roc_curve(scores, positive))
    return sum((x1 - x0) * (y0 + y1) / 2 for (x0, y0), (x1, y1) in steps)
