"""Cross-validation within the training rows.

Folds follow from the partition and its seed alone, so every Run on the same rows shares them.
The recipe is learned again inside each fold, and test rows take no part.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from analytics.arrays import Ints
from analytics.base.partition import TEST, TRAIN, UNUSED, stratified_order
from analytics.compose.fitting import fit_run
from analytics.compose.predicting import predictions_for
from analytics.compose.preparation.prepared import assign_parts, made_classes
from analytics.compose.run import Run
from analytics.dataset.dataset import Dataset
from analytics.errors import InputError
from analytics.evaluate.metrics import metrics_for
from analytics.evaluate.predictions import Predictions


def parts_of(run: Run, data: Dataset) -> Ints:
    return assign_parts(run.source, data, run.target)


def folds_of(run: Run, data: Dataset, count: int) -> Ints:
    """A fold for each training row, even across classes; UNUSED for the others."""
    training = np.flatnonzero(parts_of(run, data) == TRAIN)
    strata = np.zeros(len(data), np.int64)
    if made := made_classes(run.source, data, run.target):
        strata = pd.factorize(made.column(str(run.target)))[0]
    elif (name := run.target) in data.fields:
        column, level = data.column(str(name)), run.source.configure(data).field(str(name)).level
        strata = pd.factorize(column if level in ("flag", "nominal") else column.isna())[0]
    folds = np.full(len(data), UNUSED)
    folds[training[stratified_order(strata[training], run.source.partition.seed)]] = (
        np.arange(len(training)) % count
    )
    return folds


def fold_predictions(run: Run, data: Dataset, count: int = 5) -> Iterator[Predictions]:
    """For each fold, its rows as predicted by a model fitted to the other folds."""
    method, parts, folds = run.build(), parts_of(run, data), folds_of(run, data, count)
    if method.purpose != "predict":
        raise InputError(
            f"{method.title} does not predict a target, so it cannot be scored by fold."
        )
    parts = np.where(parts == TEST, UNUSED, parts)
    for fold in range(count):
        inner = np.where(folds == fold, TEST, parts)
        fitted = fit_run(run, data, parts=inner)
        model = fitted.model
        if model.test and len(model.test) == (folds == fold).sum() and not run.split:
            yield predictions_for(model, model.test, TEST)  # which saves coding them again
        elif rows := fitted.predictions(TEST):
            yield rows


def scores_by_fold(run: Run, data: Dataset, count: int = 5) -> pd.DataFrame:
    """A row for each fold, a column for each metric."""
    rows = [
        {name: metric.measure(fold) for name, metric in metrics_for(fold).items()}
        for fold in fold_predictions(run, data, count)
    ]
    return pd.DataFrame(rows, pd.RangeIndex(1, len(rows) + 1, name="Fold"))
