"""Two-class data on a plane, and pictures of what a model makes of it."""

from collections.abc import Callable
from functools import cache

import numpy as np
import pandas as pd

from analytics.arrays import Floats
from analytics.base.model import Model
from analytics.base.report import Chart, Series
from analytics.dataset.dataset import as_dataset

AXIS = np.linspace(-2.6, 2.6, 41).round(2)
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


def dots(frame: pd.DataFrame) -> list[Series]:
    symbols = ("circle", "diamond", "square", "cross")
    return [
        Series(
            kind="points",
            name=str(name),
            colour=place,
            x=rows["x"],
            y=rows["y"],
            symbol=symbols[place % 4],
            size=6,
        )
        for place, (name, rows) in enumerate(frame.groupby("group"))
    ]


def over_the_plane(model: Model, measure: Callable[[Floats], Floats]) -> Floats:
    """`measure` of the coded rows, at every point of the grid."""
    return measure(model.encode(as_dataset(GRID))).reshape(len(AXIS), len(AXIS), -1).round(3)


def boundary(model: Model, *more: Series, title: str = "What the model predicts") -> Chart:
    leaning = 2 * over_the_plane(model, model.estimate)[:, :, 0] - 1
    shading = Series(kind="heatmap", x=AXIS, y=AXIS, z=leaning.round(3))
    return Chart(
        title=title,
        series=[shading, *dots(ring()), *more],
        key=False,
        x_range=(-2.6, 2.6),
        y_range=(-2.6, 2.6),
    )


def direction(degrees: float) -> Floats:
    return np.array([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))])


def axis_line(
    name: str, along: Floats, reach: float, colour: int, *, dashed: bool = False
) -> Series:
    x, y = np.outer(along, [-reach, reach])
    return Series(name=name, x=x, y=y, colour=colour, dashed=dashed)


def marker(x: float, y: float, name: str = "You are here") -> Series:
    return Series(kind="points", name=name, x=[x], y=[y], size=13, colour=4)
