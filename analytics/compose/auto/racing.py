"""Drops a model whose first folds show that it can neither win nor help a blend."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from analytics.arrays import Floats
from analytics.compose.auto.blending import closeness, losses
from analytics.compose.composite import Failure
from analytics.evaluate.metrics import metrics_for
from analytics.evaluate.predictions import Predictions
from analytics.words import count

FIRST_FOLDS = 2  # after each of which a model may be dropped
CLEAR = 3  # standard errors
TRIED_WEIGHT = 0.1


class Dropped(Failure):
    """Stands in for the result of a model that was not worth its other folds."""


@dataclass(frozen=True)
class Leader:
    """The best of the models that went first, by which the others are judged."""

    name: str
    folds: Sequence[Predictions]  # only the first few

    @classmethod
    def among(cls, models: dict[str, Sequence[Predictions]]) -> Self | None:
        def loss(name: str) -> float:
            return sum(float(losses(closeness(own), own) @ own.weights) for own in models[name])

        if not models:
            return None
        name = min(models, key=loss)
        return cls(name, models[name][: min(FIRST_FOLDS, len(models[name]) - 1)])

    def __call__(self, folds: Sequence[Predictions]) -> Dropped | None:
        """The verdict on a model that has done these folds so far."""
        if len(folds) > len(self.folds):
            return None
        own, leader = folds[0].join(*folds[1:]), self.folds[0].join(*self.folds[1 : len(folds)])
        if not np.array_equal(own.rows, leader.rows):
            return None
        close, closest = closeness(own), closeness(leader)
        least, mixed = losses(closest, own), closest + TRIED_WEIGHT * (close - closest)
        if _t(losses(close, own) - least, own) < CLEAR or _t(losses(mixed, own) - least, own) < -1:
            return None
        # A model may put the rows in a good order although its probabilities are poor.
        title = "AUC" if own.classes else "R-squared"
        metric = metrics_for(own)[title]
        if not (figure := metric.measure(own)) < (best := metric.measure(leader)):
            return None
        return Dropped(
            f"Dropped after {count(len(folds), 'fold')}: {title} {metric.show(figure)}, "
            f"against {metric.show(best)} for “{self.name}”."
        )

    def verdict(self, folds: Sequence[Predictions]) -> Dropped | None:
        """What would have become of a model that has done all its folds, such as one in the cache."""
        verdicts = (self(folds[:done]) for done in range(1, len(self.folds) + 1))
        return next(filter(None, verdicts), None)


def _t(gaps: Floats, rows: Predictions) -> float:
    """The mean of the rows' gaps, in standard errors."""
    shares = rows.weights / rows.weights.sum()
    mean = shares @ gaps
    return float(mean / (np.linalg.norm(shares * (gaps - mean)) or np.inf))
