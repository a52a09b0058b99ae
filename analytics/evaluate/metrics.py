"""Weighted measures of how close predictions come to the truth."""

from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np

from analytics.arrays import Floats
from analytics.base.report import Format, Score
from analytics.evaluate.curves import Ranking
from analytics.evaluate.predictions import Predictions
from analytics.words import number, percent


def confusion(p: Predictions) -> Floats:
    """Actual classes down, predicted across."""
    size = len(p.classes)
    cells = np.bincount(p.actual * size + p.predicted, p.weights, size * size)
    return cells.reshape(size, size).astype(np.float64)


def accuracy(p: Predictions) -> float:
    return _mean(p, p.actual == p.predicted)


def auc(p: Predictions) -> float:
    """With several classes, the mean of each class's area against the rest."""
    classes = [p.positive] if len(p.classes) == 2 else range(len(p.classes))
    areas = [area for place in classes if not np.isnan(area := Ranking.of(p, place).auc())]
    return float(np.mean(areas)) if areas else np.nan


def log_loss(p: Predictions) -> float:
    given = p.probabilities[np.arange(len(p)), p.actual]
    return _mean(p, -np.log(np.maximum(given, np.finfo(np.float64).eps)))


def sensitivity(p: Predictions) -> float:
    return _share(p, p.predicted == p.positive, among=p.actual == p.positive)


def specificity(p: Predictions) -> float:
    return _share(p, p.predicted != p.positive, among=p.actual != p.positive)


def precision(p: Predictions) -> float:
    return _share(p, p.actual == p.positive, among=p.predicted == p.positive)


def rmse(p: Predictions) -> float:
    return _root_mean_square(p, p.actual - p.predicted)


def mae(p: Predictions) -> float:
    return _mean(p, np.abs(p.actual - p.predicted))


def r_squared(p: Predictions) -> float:
    spread = _root_mean_square(p, p.actual - _mean(p, p.actual))
    return 1 - (rmse(p) / spread) ** 2 if np.ptp(p.actual) else np.nan


def correlation(p: Predictions) -> float:
    if not (np.ptp(p.actual) and np.ptp(p.predicted)):
        return np.nan
    first, second = (values - _mean(p, values) for values in (p.actual, p.predicted))
    return _mean(p, first / _root_mean_square(p, first) * (second / _root_mean_square(p, second)))


def relative_error(p: Predictions) -> float:
    return 1 - r_squared(p)


class Metric(NamedTuple):
    measure: Callable[[Predictions], float]
    format: Format = "number"
    better: Literal["higher", "lower"] = "higher"

    def show(self, value: float) -> str:
        if self.format == "percent":
            return percent(value)
        return f"{value:.3f}" if 0.001 <= abs(value) < 10 else number(value)


CLASS_METRICS = {
    "Accuracy": Metric(accuracy, "percent"),
    "AUC": Metric(auc),
    "Sensitivity": Metric(sensitivity, "percent"),
    "Specificity": Metric(specificity, "percent"),
    "Precision": Metric(precision, "percent"),
    "Log loss": Metric(log_loss, better="lower"),
}
NUMBER_METRICS = {
    "R-squared": Metric(r_squared),
    "RMSE": Metric(rmse, better="lower"),
    "MAE": Metric(mae, better="lower"),
    "Correlation": Metric(correlation),
}


def metrics_for(p: Predictions) -> dict[str, Metric]:
    return CLASS_METRICS if p.classes else NUMBER_METRICS


def scores(predictions: Predictions, judged: str | None = None) -> list[Score]:
    """Every metric on every part. The baseline is measured on the part to judge by."""
    parts = {name: predictions.part(name) for name in predictions.part_names}
    baseline = predictions.baseline().part(judged or predictions.part_names[-1])
    return [
        Score(
            name=name,
            values={part: metric.measure(rows) for part, rows in parts.items()},
            baseline=metric.measure(baseline),
            format=metric.format,
            better=metric.better,
        )
        for name, metric in metrics_for(predictions).items()
    ]


def _mean(p: Predictions, values: np.ndarray) -> float:
    return float(p.weights @ values / p.weights.sum())


def _share(p: Predictions, hits: np.ndarray, among: np.ndarray) -> float:
    total = p.weights @ among
    return float(p.weights @ (hits & among) / total) if total else np.nan


def _root_mean_square(p: Predictions, values: Floats) -> float:
    size = np.abs(values).max()  # dividing first keeps the squares from overflowing
    return float(size * np.sqrt(_mean(p, (values / size) ** 2))) if size else 0.0
