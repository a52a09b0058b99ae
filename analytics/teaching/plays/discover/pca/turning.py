"""Plays in which the student finds the two components by turning an axis."""

import numpy as np

from analytics.base.options import option
from analytics.teaching.plays.discover.pca.plane_axes import (
    FIRST,
    LOST,
    PUPIL,
    SECOND,
    ComponentPlay,
    variance_bar,
)
from analytics.teaching.stage.clouds import EDGE
from analytics.teaching.stage.code import lines_of
from analytics.teaching.stage.layers import cursor, direction
from analytics.teaching.stage.marks import Dots, Mark, Polyline
from analytics.teaching.stage.pictures import Axis, Panel, Picture
from analytics.teaching.stage.play import dragged
from analytics.teaching.textbook.discover import pca
from analytics.words import number, percent

ANGLES = range(0, 181, 3)


class TurnTheAxis(ComponentPlay):
    tip_x: float = dragged(-0.5, -EDGE, EDGE)
    tip_y: float = dragged(2.5, -EDGE, EDGE)
    reveal: bool = option(False, "Reveal the first component", "Draw the axis that PCA finds.")

    def show(self) -> Picture:
        angle = self.towards(self.tip_x, self.tip_y)
        way, first = direction(angle), self.components[0]
        ends, kept = self.projected(way), self.share(way)
        marks: list[Mark] = [
            self.line(way, FIRST, width=1.5),
            self.errors(ends),
            Dots(ends[:, 0], ends[:, 1], colour=FIRST, size=0.8, symbol="circle"),
            self.dots(PUPIL),
            self.knob(way, FIRST),
        ]
        figures = {"Your angle": f"{angle % 180:.0f}°", "Your axis keeps": percent(kept)}
        caption = "The spread of the green dots is kept. The orange lines are what is lost."
        if self.reveal:
            marks.insert(0, self.line(first, "ink", dashed=True))
            figures["The first component keeps"] = percent(self.share(first))
            best = self.towards(*self.centre + first) % 180
            caption = (
                f"The dashed line, at {best:.0f}°, is the first component. No axis keeps more."
            )
        panels = [self.plane("The points", *marks), variance_bar(kept), self.by_angle(angle % 180)]
        layout, code = "AAAABBB;AAAACCC;AAAACCC;AAAACCC", lines_of(pca.components)
        return Picture(panels, caption, figures, layout=layout, code=code)

    def by_angle(self, angle: float) -> Panel:
        kept = self.share(direction(angle))
        marks: list[Mark] = [cursor(angle, kept, FIRST), cursor(angle, 1 - kept, LOST)]
        if self.reveal:
            shares = np.array([self.share(direction(at)) for at in ANGLES])
            marks += [
                Polyline(ANGLES, shares, colour=FIRST),
                Polyline(ANGLES, 1 - shares, colour=LOST),
            ]
        across = Axis(-4, 184, "Angle", ticks=[(at, f"{at}°") for at in range(0, 181, 45)])
        up = Axis(-0.04, 1.04, percent=True)
        return Panel("At each angle", across, up, marks, legend={"Kept": FIRST, "Lost": LOST})


class AddASecondAxis(ComponentPlay):
    tip_x: float = dragged(1.2, -EDGE, EDGE)
    tip_y: float = dragged(2.2, -EDGE, EDGE)

    def lack(self) -> str:
        if lack := super().lack():
            return lack
        return "Move a point off the line." if self.share(self.components[1]) < 1e-6 else ""

    def show(self) -> Picture:
        first, way = self.components[0], direction(self.towards(self.tip_x, self.tip_y))
        x, y = self.centred @ first, self.centred @ way
        correlation = round(np.corrcoef(x, y)[0, 1], 2) + 0.0
        marks = [self.line(first, FIRST), self.line(way, SECOND), self.dots(PUPIL)]
        legend = {"First component": FIRST, "Your axis": SECOND}
        across, up = (
            Axis(-3.9, 3.9, "Score on the first component"),
            Axis(-3.9, 3.9, "Score on your axis"),
        )
        panels = [
            self.plane("The points", *marks, self.knob(way, SECOND), legend=legend),
            Panel("Their two scores", across, up, [Dots(x, y, colour=PUPIL)], square=True),
        ]
        between = np.degrees(np.arccos(np.clip(first @ way, -1, 1)))
        figures = {
            "Angle between the axes": f"{between:.0f}°",
            "Correlation of the scores": number(correlation, 2),
            "Variance along your axis": percent(self.share(way)),
        }
        caption = "The scores slope together, so your axis partly repeats the first component."
        if abs(correlation) < 0.1:
            caption = "The scores hardly slope at all, so nearly all that your axis says is new."
        code = lines_of(pca.components, "eigh", "return")
        return Picture(panels, caption, figures, layout="AB", code=code)
