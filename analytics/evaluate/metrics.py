"""Weighted measures of how close predictions come to the truth.

Each is at least twice as fast as scikit-learn's, which checks its arguments on every call, and a
bootstrap calls them thousands of times. Unlike NumPy's, the correlation cannot overflow.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Literal, NamedTuple

import numpy as np

from analytics.arrays import Floats
from analytics.base.partition import PART_NAMES
from analytics.base.report import Format, Score
from analytics.evaluate.curves import Ranking
from analytics.evaluate.predictions import Predictions
from analytics.stats.folds import fold_error, fold_mean
from analytics.words import number, percent


def confusion(rows: Predictions) -> Floats:
    """Actual classes down, predicted across."""
    size = len(rows.classes)
    cells = np.bincount(rows.actual * size + rows.predicted, rows.weights, size * size)
    return cells.reshape(size, size).astype(np.float64)


def accuracy(rows: Predictions) -> float:
    return _mean(rows, rows.actual == rows.predicted)


def auc_classes(rows: Predictions) -> Iterable[int]:
    return [rows.positive] if len(rows.classes) == 2 else range(len(rows.classes))


def auc(rows: Predictions) -> float:
    """With several classes, the mean of each class's area against the rest."""
    areas = [area for k in auc_classes(rows) if not np.isnan(area := Ranking.of(rows, k).auc())]
    return float(np.mean(areas)) if areas else np.nan


def log_loss(rows: Predictions) -> float:
    given = rows.probabilities[np.arange(len(rows)), rows.actual]
    return _mean(rows, -np.log(np.maximum(given, np.finfo(np.float64).eps)))


def sensitivity(rows: Predictions) -> float:
    return _share(rows, rows.predicted == rows.positive, among=rows.actual == rows.positive)


def specificity(rows: Predictions) -> float:
    return _share(rows, rows.predicted != rows.positive, among=rows.actual != rows.positive)


def precision(rows: Predictions) -> float:
    return _share(rows, rows.actual == rows.positive, among=rows.predicted == rows.positive)


def f1(rows: Predictions) -> float:
    """The harmonic mean of precision and sensitivity: 2 TP / (2 TP + FP + FN)."""
    actual, predicted = rows.actual == rows.positive, rows.predicted == rows.positive
    total = rows.weights @ actual + rows.weights @ predicted
    return float(2 * (rows.weights @ (actual & predicted)) / total) if total else np.nan


def rmse(rows: Predictions) -> float:
    return _root_mean_square(rows, rows.actual - rows.predicted)


def mae(rows: Predictions) -> float:
    return _mean(rows, np.abs(rows.actual - rows.predicted))


def r_squared(rows: Predictions) -> float:
    sd = _root_mean_square(rows, rows.actual - _mean(rows, rows.actual))
    return 1 - (rmse(rows) / sd) ** 2 if np.ptp(rows.actual) else np.nan


def correlation(rows: Predictions) -> float:
    if not (np.ptp(rows.actual) and np.ptp(rows.predicted)):
        return np.nan
    x, y = (values - _mean(rows, values) for values in (rows.actual, rows.predicted))
    return _mean(rows, x / _root_mean_square(rows, x) * (y / _root_mean_square(rows, y)))


def relative_error(rows: Predictions) -> float:
    return 1 - r_squared(rows)


class Metric(NamedTuple):
    measure: Callable[[Predictions], float]
    format: Format = "number"
    better: Literal["higher", "lower"] = "higher"

    def show(self, value: float) -> str:
        if self.format == "percent":
            return percent(value)
        least = 0.1 if self.format == "error" else 0.001
        return f"{value:.3f}" if least <= abs(value) < 10 else number(value)


CLASS_METRICS = {
    "Accuracy": Metric(accuracy, "percent"),
    "AUC": Metric(auc),
    "Sensitivity": Metric(sensitivity, "percent"),
    "Specificity": Metric(specificity, "percent"),
    "Precision": Metric(precision, "percent"),
    "F1": Metric(f1),
    "Log loss": Metric(log_loss, better="lower"),
}
FOR_ONE_CLASS = ("Sensitivity", "Specificity", "Precision", "F1")
NUMBER_METRICS = {
    "R-squared": Metric(r_squared),
    "RMSE": Metric(rmse, "error", "lower"),
    "MAE": Metric(mae, "error", "lower"),
    "Correlation": Metric(correlation),
}


def metrics_for(rows: Predictions) -> dict[str, Metric]:
    """Out-of-fold rows are measured a fold at a time, since each fold had a model of its own."""
    metrics = CLASS_METRICS if rows.classes else NUMBER_METRICS
    if not rows.is_out_of_fold:
        return metrics
    return {
        name: metric._replace(measure=partial(_mean_of_folds, metric.measure))
        for name, metric in metrics.items()
    }


def _mean_of_folds(measure: Callable[[Predictions], float], rows: Predictions) -> float:
    return fold_mean(np.array([measure(fold) for fold in rows.folds() or [rows]]))


def scores(predictions: Predictions, judged: str | None = None) -> list[Score]:
    """Every metric on every part. The baseline is measured on the part to judge by."""
    parts = {name: predictions.part(name) for name in predictions.part_names}
    baseline = predictions.baseline().part(judged or predictions.part_names[-1])
    parts.pop("cv", None)
    one_of_many = predictions.positive_class if len(predictions.classes) > 2 else ""
    found = [
        Score(
            name=name,
            values={part: metric.measure(rows) for part, rows in parts.items()},
            baseline=metrics_for(baseline)[name].measure(baseline),
            format=metric.format,
            better=metric.better,
            of_class=one_of_many if name in FOR_ONE_CLASS else "",
        )
        for name, metric in metrics_for(predictions).items()
    ]
    if not (folds := predictions.folds()):
        return found
    metrics = metrics_for(predictions)
    return [with_folds(score, list(map(metrics[score.name].measure, folds))) for score in found]


def with_folds(score: Score, figures: Sequence[float]) -> Score:
    """With the mean of these folds' figures as its "cv" value, and that mean's standard error."""
    by_fold = np.array(figures)
    values = score.values | {"cv": fold_mean(by_fold)}
    changes = {
        "values": {part: values[part] for part in PART_NAMES if part in values},
        "folds": by_fold.tolist(),
        "error": fold_error(by_fold, overlapping=True),
    }
    return score.model_copy(update=changes)


def _mean(rows: Predictions, values: np.ndarray) -> float:
    return float(rows.weights @ values / rows.weights.sum())


def _share(rows: Predictions, correct: np.ndarray, among: np.ndarray) -> float:
    total = rows.weights @ among
    return float(rows.weights @ (correct & among) / total) if total else np.nan


def _root_mean_square(rows: Predictions, values: Floats) -> float:
    size = np.abs(values).max()  # dividing first keeps the squares from overflowing
    return float(size * np.sqrt(_mean(rows, (values / size) ** 2))) if size else 0.0
