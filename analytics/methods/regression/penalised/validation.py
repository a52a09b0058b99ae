"""Chooses the strength of a penalty by cross-validation on the training rows."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from analytics.arrays import Floats, Ints, Mask
from analytics.base.cases import Cases
from analytics.base.progress import report_progress
from analytics.errors import InputError
from analytics.methods.numerics.gram import BLOCK
from analytics.methods.regression.penalised.path import PenalisedProblem

FOLDS = 5
SUREST = 1e-5  # probabilities are kept this far from 0 and 1, so that one row cannot decide


class ErrorCurve(NamedTuple):
    """The mean squared error or log loss of held-out rows, at each strength of a path."""

    errors: Floats
    standard_errors: Floats
    folds: int

    @property
    def least(self) -> int:
        return int(self.errors.argmin())

    @property
    def within_one_se(self) -> int:
        """The index of the strongest penalty that is within one standard error of the least."""
        return int((self.errors <= (self.errors + self.standard_errors)[self.least]).argmax())


def cross_validate(
    cases: Cases, design_for: Callable[[Mask], Floats], strengths: Floats, mixing: float
) -> ErrorCurve:
    """`design_for` gives the columns of every row, with gaps filled in from some of the rows."""
    errors, sizes = [], []
    for fold, (learning, judged) in enumerate(cases.splits(cases.folds(FOLDS))):
        report_progress((fold + 1) / (FOLDS + 1), f"Choosing the strength: fold {fold + 1}")
        y, classes = cases.y, 0
        if cases.classes:  # a class with no row to learn from says nothing about the strength
            is_seen = np.bincount(y[learning], minlength=cases.classes) > 0
            judged, classes, y = judged & is_seen[y], int(is_seen.sum()), is_seen.cumsum()[y] - 1
        if not (judged.any() and learning.any() and np.ptp(y[learning])):
            continue
        design, weights = design_for(learning), cases.weights
        own = design.compress(learning, axis=1)
        path = PenalisedProblem(own, y[learning], classes, weights[learning], mixing).path(
            strengths
        )
        strengths, held_out = path.strengths, design.compress(judged, axis=1)
        errors.append(_mean_errors(path.estimates, held_out, y[judged], weights[judged], classes))
        sizes.append(weights[judged].sum())
    if len(errors) < 2:
        raise InputError(
            f"There are too few rows with different values of {cases.target.name} to choose the "
            "penalty's strength by cross-validation. Give a strength, or add rows."
        )
    by_fold = np.array([own[: len(strengths)] for own in errors])
    mean = np.average(by_fold, axis=0, weights=sizes)
    shares = by_fold / np.maximum(mean, 1e-300)  # whose squares cannot overflow
    variance = np.average((shares - 1) ** 2, axis=0, weights=sizes) / (len(sizes) - 1)
    return ErrorCurve(mean, mean * np.sqrt(variance), len(sizes))


def _mean_errors(
    estimates: Floats, design: Floats, y: Floats | Ints, weights: Floats, classes: int
) -> Floats:
    """One for each strength. The rows go in blocks, so that the scores take little memory."""
    totals, flat = np.zeros(len(estimates)), estimates.reshape(-1, len(design))
    for start in range(0, len(y), BLOCK):
        rows = slice(start, start + BLOCK)
        scores = (flat @ design[:, rows]).reshape(*estimates.shape[:2], -1)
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
