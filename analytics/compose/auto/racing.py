"""Drops a model whose first folds show that it can neither win nor help a blend."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from analytics.arrays import Floats
from analytics.compose.auto.blending import blend_weights, losses, row_scores, unit_of
from analytics.compose.composite import Failure
from analytics.evaluate.metrics import metrics_for
from analytics.evaluate.predictions import Predictions
from analytics.evaluate.significance import delong
from analytics.words import count

FIRST_FOLDS = 2  # after each of which a model may be dropped
CLEAR = 3  # standard errors
TRIED_WEIGHT = 0.1


class Dropped(Failure):
    """Stands in for the result of a model that was not worth its other folds."""


@dataclass(frozen=True)
class Leaders:
    """The models that went first, by whose first folds the others are judged."""

    name: str  # of the best of them
    folds: Sequence[Predictions]  # its predictions
    blended: Sequence[Floats]  # the `row_scores` of their blend

    @classmethod
    def of(cls, models: dict[str, Sequence[Predictions]]) -> Self | None:
        if len(by_fold := list(zip(*models.values(), strict=True))) < 2:
            return None
        unit, first = unit_of(by_fold[0][0]), min(FIRST_FOLDS, len(by_fold) - 1)

        def loss(name: str) -> float:
            return sum(
                float(losses(row_scores(own, unit), own) @ own.weights) for own in models[name]
            )

        name, weights = min(models, key=loss), blend_weights(by_fold[first:])
        blended = [weights @ [row_scores(rows, unit) for rows in fold] for fold in by_fold[:first]]
        return cls(name, models[name][:first], blended)

    def __call__(self, folds: Sequence[Predictions]) -> Dropped | None:
        """The verdict on a model that has done these folds so far."""
        if len(folds) > len(self.folds):
            return None
        own, leader = folds[0].join(*folds[1:]), self.folds[0].join(*self.folds[1 : len(folds)])
        unit, blended = unit_of(self.folds[0]), np.concatenate(self.blended[: len(folds)])
        scores = row_scores(own, unit)
        behind = losses(scores, own) - losses(row_scores(leader, unit), own)
        helps = losses(blended, own) - losses(blended + TRIED_WEIGHT * (scores - blended), own)
        if not (_t(behind, own) > CLEAR and helps @ own.weights <= 0):
            return None
        # A model may put the rows in a good order although its probabilities are poor.
        if own.classes and not delong(own, leader).high < 0:
            return None
        title = "AUC" if own.classes else "R-squared"
        metric = metrics_for(own)[title]
        gap = metric.show(metric.measure(leader) - metric.measure(own))
        return Dropped(
            f"Dropped after {count(len(folds), 'fold')}, where its {title} was {gap} below that of "
            f"“{self.name}”."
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
