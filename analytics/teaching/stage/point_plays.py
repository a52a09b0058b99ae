"""Plays on points that the student can choose, draw, or take from two fields of their own data."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import Annotated, Any, ClassVar, Self

import numpy as np
from pydantic import Field, model_validator

from analytics.arrays import Mask
from analytics.base.model import Model
from analytics.errors import InputError
from analytics.teaching.stage.clouds import (
    EDGE,
    Cloud,
    Fields,
    FieldScale,
    Point,
    predicted_classes,
    trained,
)
from analytics.teaching.stage.marks import Colour, Dots, Mark
from analytics.teaching.stage.pictures import Film, Panel, Picture
from analytics.teaching.stage.play import Play
from analytics.teaching.stage.shapes import CURVES, TWO_CLASSES, Shape
from analytics.validation import Checked
from analytics.words import listed, percent

MAX_POINTS, NEW_POINTS = 300, 600
BLANK = "Blank"  # the shape with no points, for drawing one's own
Noise = Annotated[float, Field(ge=0, le=1)]
Size = Annotated[int, Field(ge=10, le=200)]
SampleNumber = Annotated[int, Field(ge=0, le=10**6)]
Points = Annotated[list[Point], Field(max_length=MAX_POINTS)]


class OwnPoints(Checked):
    """Training rows of the student's data set."""

    fields: Fields
    points: Points
    new: Annotated[list[Point], Field(min_length=1, max_length=NEW_POINTS)]
    source: str
    name: str = ""  # of the data set


class PointPlay(Play):
    """Its models learn from `cloud` and are judged on `new`. A subclass may set other defaults."""

    shapes: ClassVar[Mapping[str, Shape]] = TWO_CLASSES
    # A play with no `target` has no classes. One whose `up` has no name has a single input.
    simulated: ClassVar[Fields] = Fields(FieldScale("Age", 45, 9), FieldScale("Bill", 60, 15))
    fewest: ClassVar[int] = 4  # points; of each class, if there are classes

    shape: str = ""  # by default the first
    noise: Noise = 0.3
    size: Size = 100
    sample: SampleNumber = 1
    own: OwnPoints | None = None  # in place of a shape
    points: Points | None = None  # once the student has changed them

    @model_validator(mode="after")
    def _check_shape(self) -> Self:
        if self.shape not in ("", BLANK, *self.shapes):
            raise InputError(f"The shape must be {listed([*self.shapes, BLANK], 9, 'or')}")
        return self

    @property
    def fields(self) -> Fields:
        return self.own.fields if self.own else self.simulated

    @property
    def shape_name(self) -> str:
        return self.shape or next(iter(self.shapes))

    @cached_property
    def drawn(self) -> Cloud:
        """Every point on show."""
        if self.points is not None:
            return Cloud.of(self.points)
        return Cloud.of(self.own.points) if self.own else self.simulate(self.size, self.sample)

    @property
    def holds_out(self) -> bool:
        """Whether every third point is kept for judging, as a drawing has no other new rows."""
        return False

    @cached_property
    def held_out(self) -> Mask:
        return (np.arange(len(self.drawn)) % 3 == 2) & self.holds_out

    @cached_property
    def cloud(self) -> Cloud:
        return self.drawn.take(~self.held_out)

    @cached_property
    def new(self) -> Cloud:
        """Rows from the same source that no model has seen."""
        if self.holds_out:
            return self.drawn.take(self.held_out)
        return Cloud.of(self.own.new) if self.own else self.simulate(NEW_POINTS, 0, stream=1)

    def simulate(self, size: int, sample: int, stream: int = 0) -> Cloud:
        if self.shape == BLANK:
            return Cloud.of([])
        random = np.random.default_rng([sample, stream])
        x, y, labels = self.shapes[self.shape_name](random, 2 * size, self.noise)
        xy = np.column_stack([x, y]).round(3)
        cloud = Cloud(xy, labels if self.fields.target else 0 * labels)
        return cloud.take(np.flatnonzero(abs(xy).max(axis=1) < EDGE - 0.05)[:size])

    def dots(self, colour: Colour = 0, **style: Any) -> Dots:
        """The points, in their classes' colours if they have any."""
        colours = self.drawn.labels if self.fields.target else colour
        return Dots(self.drawn.x, self.drawn.y, colour=colours, hollow=self.held_out, **style)

    def plane(self, title: str, *marks: Mark, **settings: Any) -> Panel:
        """The panel in which the points are edited."""
        across, up, target, classes = self.fields
        legend = dict(zip(classes, (0, 1), strict=True)) if target else {}
        panel = Panel(title, across.axis, up.axis, marks, legend=legend, square=True, editable=True)
        return replace(panel, **settings)

    def lack(self) -> str:
        """What the student must add before there is anything to show."""
        if self.fields.target and np.bincount(self.cloud.labels, minlength=2).min() < self.fewest:
            return "Add more points of both classes."
        if len(self.cloud) < self.fewest:
            return "Add more points."
        spreads = np.ptp(self.cloud.xy, axis=0)[: 2 if self.fields.up.name else 1]
        return "Spread the points out." if spreads.min() < 0.1 else ""

    def draw(self) -> Picture | Film:
        if lack := self.lack():
            return Picture([self.plane("Your points", self.dots())], lack)
        return self.show()

    def resolved(self) -> dict[str, Any]:
        settings = self.model_dump(mode="json", exclude={"own", "points"})
        return settings | {"shape": self.shape_name, "points": self.drawn.points()}

    def about(self) -> str:
        """Where the points come from."""
        text = self.own.source if self.own else self.source
        if self.shape == BLANK and not self.own:
            text = "Your drawing."
        elif self.points is not None:
            text += " You have changed the points."
        return text + " Hollow points are held out as new rows." * self.holds_out


class JudgedPlay(PointPlay):
    """A play that scores its models on new rows."""

    @property
    def holds_out(self) -> bool:
        return self.shape == BLANK and not self.own


class TwoClassPlay(JudgedPlay):
    simulated = PointPlay.simulated._replace(target="Customer", classes=("Stays", "Quits"))

    def fit(self, method: str, **options: Any) -> Model:
        return trained(method, self.cloud.xy, self.cloud.labels, **options)

    def accuracies(self, model: Model) -> dict[str, str]:
        """The two figures that every classifier shows."""
        return {
            "Training accuracy": percent(accuracy(model, self.cloud)),
            "On new rows": percent(accuracy(model, self.new)),
        }


class CurvePlay(JudgedPlay):
    """The height of a point is the number to predict."""

    shapes = CURVES
    simulated = Fields(FieldScale("Floor area", 80, 20), FieldScale("Rent", 1000, 200))
    size: Size = 30


def accuracy(model: Model, cloud: Cloud) -> float:
    return float(np.mean(predicted_classes(model, cloud.xy) == cloud.labels))
