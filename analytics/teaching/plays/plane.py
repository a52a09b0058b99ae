"""What the plays share: two-class data on a plane, scored rows, and the layers of their charts."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from analytics.arrays import Floats, Mask
from analytics.base.model import Model
from analytics.base.partition import TEST
from analytics.base.report import Chart, Series
from analytics.dataset.dataset import as_dataset
from analytics.evaluate.predictions import Predictions

AXIS = np.linspace(-2.6, 2.6, 41).round(2)
SYMBOLS = ("circle", "diamond", "square", "cross")
GRID = pd.DataFrame({"x": np.tile(AXIS, len(AXIS)), "y": AXIS.repeat(len(AXIS))})


@cache
def ring(rows: int = 160, seed: int = 4) -> pd.DataFrame:
    """An inner class within an outer one, overlapping a little. No straight line parts them."""
    random = np.random.default_rng(seed)
    x, y = random.uniform(-2.4, 2.4, (2, rows)).round(2)
    inner = np.hypot(x, y) + random.normal(0, 0.35, rows) < 1.75
    return pd.DataFrame({"x": x, "y": y, "group": np.where(inner, "inner", "outer")})


def accuracy(model: Model, frame: pd.DataFrame) -> float:
    return float((model.predict(frame)["prediction"] == frame["group"]).mean())


def fresh_accuracy(model: Model) -> float:
    return accuracy(model, ring(2_000, 99))


def scored(is_positive: Mask, scores: Floats, cutoff: float = 0.5) -> Predictions:
    """Each row's probability of "yes", as a model's predictions for test rows."""
    n, probabilities = len(scores), np.column_stack([1 - scores, scores])
    about = np.arange(n), np.full(n, TEST), np.ones(n)
    answers = 1 * is_positive, 1 * (scores >= cutoff), probabilities
    return Predictions("outcome", ("no", "yes"), 1, *about, *answers)


def points(x: Any, y: Any, **style: Any) -> Series:
    return Series(kind="points", x=x, y=y, **style)


def bars(x: Any, y: Any, **style: Any) -> Series:
    return Series(kind="bars", x=x, y=y, **style)


def points_by_group(frame: pd.DataFrame) -> list[Series]:
    return [
        points(rows.x, rows.y, name=str(name), colour=index, symbol=SYMBOLS[index % 4], size=6)
        for index, (name, rows) in enumerate(frame.groupby("group"))
    ]


def on_grid(model: Model, measure: Callable[[Floats], Floats]) -> Floats:
    """`measure` of the coded rows, at every point of the grid."""
    return measure(model.encode(as_dataset(GRID))).reshape(len(AXIS), len(AXIS), -1).round(3)


def boundary(model: Model, *more: Series, title: str = "What the model predicts") -> Chart:
    margin = 2 * on_grid(model, model.estimate)[:, :, 0] - 1
    shading, span = Series(kind="heatmap", x=AXIS, y=AXIS, z=margin.round(3)), (-2.6, 2.6)
    layers = [shading, *points_by_group(ring()), *more]
    return Chart(title=title, series=layers, key=False, x_range=span, y_range=span)


def direction(degrees: float) -> Floats:
    return np.array([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))])


def axis_line(degrees: float, length: float, **style: Any) -> Series:
    """A line through the origin that reaches `length` each way."""
    x, y = np.outer(direction(degrees), [-length, length])
    return Series(x=x, y=y, **style)


def marker(x: float, y: float) -> Series:
    return points([x], [y], size=13, colour=4)
