"""Cross-validation within the training rows.

Folds follow from the partition and its seed alone, so every Run on the same rows shares them.
The recipe is learned again inside each fold, and test rows take no part. Under a partition by group,
folds hold whole groups. By date, each is judged by a model of the rows before it (forward chaining),
so the earliest rows get no prediction.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from analytics.arrays import Ints, Mask
from analytics.base.partition import TEST, TRAIN, UNUSED, VALIDATION, stratified_order
from analytics.compose.fitting import fit_run
from analytics.compose.predicting import predictions_for
from analytics.compose.preparation.prepared import assign_parts, made_classes
from analytics.compose.run import Run
from analytics.dataset.dataset import Dataset
from analytics.dataset.grouping import Grouping
from analytics.errors import InputError
from analytics.evaluate.metrics import metrics_for
from analytics.evaluate.predictions import Predictions


def parts_of(run: Run, data: Dataset) -> Ints:
    return assign_parts(run.source, data, run.target)


def folds_of(run: Run, data: Dataset, count: int) -> Ints:
    """A fold for each training row, even across classes; UNUSED for the others."""
    training = np.flatnonzero(parts_of(run, data) == TRAIN)
    return _folds(run, data, training, _grouping(run, data, training), count)


def _folds(run: Run, data: Dataset, training: Ints, grouping: Grouping | None, count: int) -> Ints:
    partition, strata = run.source.partition, _strata(run, data, sort=bool(grouping))
    folds = np.full(len(data), UNUSED)
    if grouping:
        folds[training] = grouping.folds(training, strata[training] + 1, count, partition.seed)
    else:
        order = stratified_order(strata[training], partition.seed)
        folds[training[order]] = np.arange(len(training)) % count
    return folds


def fold_parts(run: Run, data: Dataset, count: int, parts: Ints | None = None) -> Iterator[Ints]:
    """For each fold, every row's part: its own rows test, and those that it may learn from train.

    `parts` replaces the Run's partition, for folds within a fold.
    """
    parts = parts_of(run, data) if parts is None else parts
    training = np.flatnonzero(parts == TRAIN)
    grouping = _grouping(run, data, training)
    folds = _folds(run, data, training, grouping, count)
    by_date = bool(run.source.partition.date or (grouping and grouping.by_date))
    # By date the validation rows are later than every fold, so they may guide none.
    parts = np.where(parts >= (VALIDATION if by_date else TEST), UNUSED, parts)
    for fold in reversed(range(count)) if by_date else range(count):
        inner = np.where(folds == fold, TEST, parts)
        if grouping:
            inner[(inner == TRAIN) & ~grouping.learns_from(folds, fold)] = UNUSED
            if not (inner == TEST).any() or not _varies(run, data, inner == TRAIN):
                continue
        yield inner


def with_fewer_rows(run: Run, data: Dataset, parts: Ints, share: float) -> Ints:
    """Keep this share of the training rows: of each class, or whole groups, or the latest dates.

    A larger share keeps every row that a smaller one does.
    """
    if share >= 1:
        return parts
    rows, seed = np.flatnonzero(parts == TRAIN), run.source.partition.seed
    random = np.random.default_rng([seed, 1])  # not the order that dealt the folds
    if grouping := _grouping(run, data, rows):
        groups = np.unique(grouping.codes[rows], return_inverse=True)[1]
        turns = -groups if grouping.by_date else random.permutation(groups.max() + 1)[groups]
        ahead = np.searchsorted(np.sort(turns), turns) / len(rows)
    else:
        rows = random.permutation(rows)
        classes = _strata(run, data)[rows] + 1
        sizes = np.bincount(classes)
        order = np.argsort(
            classes.astype(np.min_scalar_type(len(sizes))), kind="stable"
        )  # by radix
        rows, classes = rows[order], classes[order]
        ahead = (np.arange(len(rows)) - (sizes.cumsum() - sizes)[classes]) / sizes[classes]
    kept = parts.copy()
    kept[rows[ahead >= share]] = UNUSED
    return kept


def usable_folds(run: Run, data: Dataset, count: int, parts: Ints | None = None) -> list[Ints]:
    if not (folds := list(fold_parts(run, data, count, parts))):
        raise InputError(
            f"In every fold, {run.target} is always the same in the rows to learn from. "
            "Add rows, or change the partition."
        )
    return folds


def _strata(run: Run, data: Dataset, *, sort: bool = False) -> Ints:
    """Each row's class or, for a numeric target, whether it has a value."""
    if made := made_classes(run.source, data, run.target):
        return pd.factorize(made.column(str(run.target)), sort=sort)[0]
    if (name := run.target) not in data.fields:
        return np.zeros(len(data), np.int64)
    column, level = data.column(str(name)), run.source.configure(data).field(str(name)).level
    return pd.factorize(column if level in ("flag", "nominal") else column.isna(), sort=sort)[0]


def _grouping(run: Run, data: Dataset, training: Ints) -> Grouping | None:
    """Training rows of a single group or date are divided at random."""
    grouping = run.source.partition.grouping(data)
    return grouping if grouping and grouping.divides(training) else None


def _varies(run: Run, data: Dataset, rows: Mask) -> bool:
    """Whether the target leaves anything to learn. The earliest rows may all be of one class."""
    table = made_classes(run.source, data, run.target) or data
    return run.target not in table.fields or table.column(str(run.target))[rows].nunique() > 1


def fold_predictions(
    run: Run, data: Dataset, count: int = 5, parts: Ints | None = None
) -> Iterator[Predictions]:
    """For each fold, its rows as predicted by a model of the other folds, or of the earlier ones."""
    if (method := run.build()).purpose != "predict":
        raise InputError(
            f"{method.title} does not predict a target, so it cannot be scored by fold."
        )
    for inner in usable_folds(run, data, count, parts):
        if rows := predict_fold(run, inner, data):
            yield rows


def predict_fold(run: Run, parts: Ints, data: Dataset) -> Predictions:
    """For one of `fold_parts`."""
    fitted = fit_run(run, data, parts=parts)
    model = fitted.model
    if model.test and len(model.test) == (parts == TEST).sum() and fitted.takes_cases:
        return predictions_for(model, model.test, TEST)  # which saves coding them again
    return fitted.predictions(TEST)


def scores_by_fold(run: Run, data: Dataset, count: int = 5) -> pd.DataFrame:
    """A row for each fold, a column for each metric."""
    rows = [
        {name: metric.measure(fold) for name, metric in metrics_for(fold).items()}
        for fold in fold_predictions(run, data, count)
    ]
    return pd.DataFrame(rows, pd.RangeIndex(1, len(rows) + 1, name="Fold"))
