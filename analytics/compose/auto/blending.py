"""A weighted mean of the models, whose weights are chosen on rows that none of them had seen."""

from collections.abc import Sequence

import numpy as np

from analytics.arrays import Floats
from analytics.compose.ensemble.options import BLEND
from analytics.evaluate.predictions import Predictions

NAME = BLEND
STEPS = 20  # so every weight is a multiple of 5 %


def unit_of(rows: Predictions) -> float:
    """For errors, so that their squares neither overflow nor vanish."""
    return float(np.abs(rows.actual).max() or 1)


def row_scores(rows: Predictions, unit: float) -> Floats:
    """Each row's error, or the probability given to its own class. A blend's is its members' mean."""
    if rows.classes:
        return rows.probabilities[np.arange(len(rows)), rows.actual]
    return np.asarray((rows.predicted - rows.actual) / unit)


def losses(scores: Floats, like: Predictions) -> Floats:
    """Each row's log loss, or its squared error, from `row_scores`."""
    return np.asarray(-np.log(scores.clip(1e-15)) if like.classes else scores**2)


def blend_weights(folds: Sequence[Sequence[Predictions]]) -> Floats:
    """Ensemble selection (Caruana, 2004): keep adding the model that lowers the mean's loss most.

    A model may be added again, and its weight is its share of the additions. Each of the
    `folds` has every model's predictions.
    """
    unit = unit_of(folds[0][0])
    each = np.hstack([[row_scores(rows, unit) for rows in fold] for fold in folds])
    weights = np.concatenate([fold[0].weights for fold in folds])
    counts = np.zeros(len(each))
    for size in range(1, STEPS + 1):
        with_each = (counts @ each + each) / size
        counts[np.argmin(losses(with_each, folds[0][0]) @ weights)] += 1
    return counts / STEPS
