"""Chooses the strength of a penalty by cross-validation on the training rows."""

from collections.abc import Callable, Iterator, Sequence
from itertools import count
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from analytics.arrays import Floats, Ints, Mask
from analytics.base.cases import Cases
from analytics.base.progress import report_progress
from analytics.errors import InputError
from analytics.methods.numerics.gram import BLOCK
from analytics.methods.regression.penalised.path import PenalisedProblem

FOLDS = 5
LOOKS = 20  # at whether the error has turned up
SUREST = 1e-5  # probabilities are kept this far from 0 and 1, so that one row cannot decide


class ErrorCurve(NamedTuple):
    """The mean squared error or log loss of held-out rows, at each strength of a path."""

    errors: Floats
    standard_errors: Floats
    folds: int

    @classmethod
    def of(cls, by_fold: Floats, sizes: Sequence[float]) -> Self:
        """From each fold's errors, and the weight of its rows."""
        mean = np.average(by_fold, axis=0, weights=sizes)
        shares = by_fold / np.maximum(mean, 1e-300)  # whose squares cannot overflow
        variance = np.average((shares - 1) ** 2, axis=0, weights=sizes) / (len(sizes) - 1)
        return cls(mean, mean * np.sqrt(variance), len(sizes))

    def first(self, length: int) -> Self:
        return self._replace(
            errors=self.errors[:length], standard_errors=self.standard_errors[:length]
        )

    @property
    def has_turned_up(self) -> bool:
        """Whether the last error is over the least by a tenth, and by two standard errors."""
        rise = self.errors[-1] - self.errors.min()
        return bool(rise > max(self.errors.min() / 10, 2 * self.standard_errors[-1]))

    @property
    def least(self) -> int:
        return int(self.errors.argmin())

    @property
    def within_one_se(self) -> int:
        """The index of the strongest penalty that is within one standard error of the least."""
        return int((self.errors <= (self.errors + self.standard_errors)[self.least]).argmax())


class PathFold(NamedTuple):
    learning: Mask
    judged: Mask
    y: NDArray[Any]  # of every row
    classes: int

    @classmethod
    def of(cls, cases: Cases, learning: Mask, judged: Mask) -> Self:
        """A class with no row to learn from says nothing about the strength, and is left out."""
        if not cases.classes:
            return cls(learning, judged, cases.y, 0)
        seen = np.bincount(cases.y[learning], minlength=cases.classes) > 0
        return cls(learning, judged & seen[cases.y], seen.cumsum()[cases.y] - 1, int(seen.sum()))

    @property
    def is_usable(self) -> bool:
        return bool(self.judged.any() and self.learning.any() and np.ptp(self.y[self.learning]))


def cross_validate(
    cases: Cases,
    design_for: Callable[[Mask], Floats],
    strengths: Floats,
    mixing: float,
    stops_early: bool,
) -> ErrorCurve:
    """`design_for` gives the columns of every row, with gaps filled in from some of the rows.

    If it `stops_early`, the folds go down the path together, until the error has clearly turned up.
    """
    folds = [PathFold.of(cases, *split) for split in cases.splits(cases.folds(FOLDS))]
    if len(folds := [fold for fold in folds if fold.is_usable]) < 2:
        raise InputError(
            f"There are too few rows with different values of {cases.target.name} to choose the "
            "penalty's strength by cross-validation. Give a strength, or add rows."
        )
    stages = np.array_split(strengths, min(LOOKS, len(strengths)) if stops_early else 1)
    sizes, finished = [cases.weights[fold.judged].sum() for fold in folds], count(1)

    def errors_of(fold: PathFold) -> Iterator[Floats]:
        (learning, judged, y, classes), weights = fold, cases.weights
        design = design_for(learning)
        design, held_out = design.compress(learning, axis=1), design.compress(judged, axis=1)
        problem = PenalisedProblem(design, y[learning], classes, weights[learning], mixing)
        for stage in stages:
            estimates = problem.path(stage, is_fold=True).estimates
            report_progress(next(finished) / len(folds) / len(stages), "Choosing the strength")
            yield _mean_errors(estimates, held_out, y[judged], weights[judged], classes)

    # Otherwise each is finished in turn, so that only one fold's columns are held at a time.
    streams = [errors_of(fold) if stops_early else list(errors_of(fold)) for fold in folds]
    by_fold = np.empty((len(folds), 0))
    for stage, errors in zip(stages, zip(*streams, strict=True), strict=True):
        reached = min(map(len, errors))
        by_fold = np.hstack([by_fold, [own[:reached] for own in errors]])
        curve = ErrorCurve.of(by_fold, sizes)
        if reached < len(stage) or curve.has_turned_up:
            break
    return curve


def _mean_errors(
    estimates: Floats, design: Floats, y: Floats | Ints, weights: Floats, classes: int
) -> Floats:
    """One for each strength. The rows go in blocks, so that the scores take little memory."""
    totals, flat = np.zeros(len(estimates)), estimates.reshape(-1, len(design))
    for start in range(0, len(y), BLOCK):
        rows = slice(start, start + BLOCK)
        scores = (flat @ design[:, rows]).reshape(*estimates.shape[:2], len(y[rows]))
        errors = _log_losses(scores, y[rows]) if classes else (scores[:, 0] - y[rows]) ** 2
        totals += errors @ weights[rows]
    return np.asarray(totals / weights.sum())


def _log_losses(log_odds: Floats, y: Floats | Ints) -> Floats:
    """From log odds against class 0, as strengths by equations by rows."""
    own = np.einsum(
        "skn,kn->sn", log_odds, (np.arange(1, log_odds.shape[1] + 1)[:, None] == y) * 1.0
    )
    with np.errstate(over="ignore"):
        inverse = np.exp(-own) + np.exp(log_odds - own[:, None]).sum(axis=1)
    return np.asarray(np.log(inverse.clip(1 / (1 - SUREST), 1 / SUREST)))
