"""A decision list on the plane, and its three pictures: boxes, rules and gains."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from analytics.arrays import Floats, Ints, Mask
from analytics.teaching.stage.clouds import Cloud, Fields
from analytics.teaching.stage.marks import Boxes, Colour, Dots, Label, Mark, Polyline, Segments
from analytics.teaching.stage.pictures import Axis, Panel
from analytics.teaching.textbook.predict.decision_list import Narrowing

COLOURS = (2, 3, 6, 8)  # one for each segment
FAR = 9.0  # beyond the plane, for a side that a rule leaves open
LONGEST = 16  # letters of a field's name in a rule


class PlaneRule(NamedTuple):
    """Each field lies above its `low`, up to its `high`."""

    low: tuple[float, ...] = (-FAR, -FAR)
    high: tuple[float, ...] = (FAR, FAR)

    @classmethod
    def of(cls, conditions: Sequence[Narrowing]) -> Self:
        low, high = map(list, cls())
        for field, above, up_to, _ in conditions:
            low[field], high[field] = max(low[field], above), min(high[field], up_to)
        return cls(tuple(low), tuple(high))

    def holds(self, xy: Floats) -> Mask:
        return np.asarray(((xy > self.low) & (xy <= self.high)).all(axis=1))

    def box(self, **style: Any) -> Boxes:
        return Boxes(self.low[0], self.low[1], self.high[0], self.high[1], **style)

    def words(self, fields: Fields) -> str:
        """A line for each field. A long name is cut short, so that its limits stay in view."""
        parts = []
        for scale, low, high in zip((fields.across, fields.up), self.low, self.high, strict=True):
            name = scale.name if len(scale.name) <= LONGEST else scale.name[: LONGEST - 1] + "…"
            if low > -FAR and high < FAR:
                parts.append(f"{name} {scale.text(low)} to {scale.text(high)}")
            elif low > -FAR:
                parts.append(f"{name} > {scale.text(low)}")
            elif high < FAR:
                parts.append(f"{name} ≤ {scale.text(high)}")
        return "\nand ".join(parts)


@dataclass(frozen=True)
class PlaneList:
    rules: Sequence[PlaneRule]
    colours: Sequence[int] = COLOURS

    def first_met(self, cloud: Cloud) -> Ints:
        """Each row's segment. The remainder comes last."""
        met = [*(rule.holds(cloud.xy) for rule in self.rules), np.ones(len(cloud), np.bool_)]
        return np.asarray(np.argmax(met, axis=0))

    def measures(self, cloud: Cloud) -> tuple[Any, Any]:
        """The cover and the hits of each segment, and of the remainder."""
        first, size = self.first_met(cloud), len(self.rules) + 1
        return np.bincount(first, minlength=size), np.bincount(first, cloud.labels, size)

    def boxes(self) -> list[Mark]:
        """An earlier rule hides a later one, just as it takes its rows."""
        marks: list[Mark] = []
        for rule, colour in reversed(list(zip(self.rules, self.colours, strict=False))):
            marks += [
                rule.box(colour="paper"),
                rule.box(colour=colour, opacity=0.25, outline=colour),
            ]
        return marks

    def listing(self, cloud: Cloud, fields: Fields, places: int) -> Panel:
        """A row for each rule, one unit high, in a panel with room for `places` rules."""
        names = [f"{n}. {rule.words(fields)}" for n, rule in enumerate(self.rules, 1)]
        colours: list[Colour] = [*self.colours[: len(names)], "muted"]
        rows = zip([*names, "Remainder"], colours, *self.measures(cloud), strict=True)
        marks: list[Mark] = []
        for row, (name, colour, cover, hits) in enumerate(rows):
            marks += [
                Boxes(0, row + 0.03, 1, row + 0.97, colour=colour, opacity=0.2),
                Label(0, row + 0.5, name, side="right", room=0.85),
                Label(
                    1, row + 0.5, f"{hits / cover:.0%}" if cover else "–", side="left", bold=True
                ),
            ]
        note = f"with each rate of “{fields.classes[1]}”"
        return Panel("The list", Axis(0, 1), Axis(places + 1, 0), marks, note=note, bare=True)

    def gains(self, cloud: Cloud, fields: Fields) -> Panel:
        x, y = (np.append(0, sums.cumsum() / sums.sum()) for sums in self.measures(cloud))
        colours = list(self.colours[: len(self.rules)])
        marks: list[Mark] = [
            Polyline([0, 1], [0, 1], colour="faint"),
            Polyline(x[-2:], y[-2:], colour="muted", dashed=True),
            Segments(x[:-2], y[:-2], x[1:-1], y[1:-1], colour=colours, width=4),
            Dots(x[1:-1], y[1:-1], colour=colours, symbol="circle", size=1.4),
        ]
        across, up = Axis(0, 1, "Rows taken", percent=True), Axis(0, 1.05, percent=True)
        return Panel("Gains", across, up, marks, note=f"“{fields.classes[1]}” found")
