"""Points on the plane, the fields that its axes stand for, and real models of them."""

from dataclasses import dataclass, replace
from typing import Annotated, Any, NamedTuple, Self

import numpy as np
import pandas as pd
from pydantic import Field

from analytics.arrays import Floats, Ints, Mask
from analytics.base.cases import Cases
from analytics.base.model import Model
from analytics.base.variable import Variable
from analytics.compose.registry import method_class
from analytics.teaching.stage.pictures import Axis
from analytics.words import number

EDGE = 3.0  # the plane runs from -EDGE to EDGE each way
Position = Annotated[float, Field(ge=-EDGE, le=EDGE)]
Point = tuple[Position, Position, Annotated[int, Field(ge=0, le=1)]]  # the last is its class


class FieldScale(NamedTuple):
    """A field along one side of the plane. A position stands for origin + unit * position."""

    name: str
    origin: float = 0.0
    unit: float = 1.0

    @property
    def axis(self) -> Axis:
        return Axis(-EDGE, EDGE, self.name, origin=self.origin, unit=self.unit)

    def value(self, position: Any) -> Any:
        return self.origin + self.unit * position

    @property
    def decimals(self) -> int:
        """Enough to tell a hundredth of the axis."""
        return 1 - int(np.floor(np.log10(self.unit)))

    def text(self, position: float) -> str:
        return number(round(float(self.value(position)), self.decimals) + 0.0, 12)


class Fields(NamedTuple):
    """What the points mean."""

    across: FieldScale
    up: FieldScale
    target: str = ""  # the field that the colours show
    classes: tuple[str, str] = ("", "")


@dataclass(frozen=True)
class Cloud:
    xy: Floats  # points by 2
    labels: Ints  # 0 or 1; all 0 where there are no classes

    @classmethod
    def of(cls, points: Any) -> Self:
        table = np.array(points, float).reshape(-1, 3)
        return cls(table[:, :2], table[:, 2].astype(np.int64))

    def __len__(self) -> int:
        return len(self.labels)

    @property
    def x(self) -> Floats:
        return self.xy[:, 0]

    @property
    def y(self) -> Floats:
        return self.xy[:, 1]

    def take(self, rows: Ints | Mask) -> Self:
        return replace(self, xy=self.xy[rows], labels=self.labels[rows])

    def points(self) -> list[Point]:
        return list(zip(self.x.tolist(), self.y.tolist(), self.labels.tolist(), strict=True))

    def table(self, fields: Fields) -> pd.DataFrame:
        """The points in their fields' own units."""
        scales = {fields.across: self.x, fields.up: self.y}
        columns = {
            scale.name: scale.value(at).round(scale.decimals + 3)
            for scale, at in scales.items()
            if scale.name
        }
        if fields.target:
            columns[fields.target] = np.array(fields.classes)[self.labels]
        return pd.DataFrame(columns)


def trained(method: str, x: Floats, y: Floats | Ints, /, **options: Any) -> Model:
    """A real method's model of rows x, without the partition, recipe and report of a whole fit.

    Whole numbers in y are the classes 0 and 1.
    """
    inputs = tuple(Variable(f"x{place + 1}", ordered=True) for place in range(x.shape[1]))
    target = Variable("y", (0, 1), ("0", "1")) if y.dtype.kind == "i" else Variable("y")
    rows = np.asfortranarray(x), np.ascontiguousarray(y), np.ones(len(y)), np.arange(len(y))
    cases = Cases(*rows, inputs, target, {}, {}, positive=int(target.is_category))
    return method_class(method)(**options).train(cases)


def predicted_classes(model: Model, x: Floats) -> Ints:
    return model.classify(model.estimate(np.asfortranarray(x)))
