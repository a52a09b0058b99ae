"""Plays on the widest margin between two classes, and on the rows that hold it in place."""

from itertools import islice
from typing import Any

import numpy as np
from numpy.random import Generator

from analytics.teaching.plays.predict.svm.machine import (
    STRICT,
    FlatBoundary,
    rings,
    signs_of,
    widest,
)
from analytics.teaching.stage.clouds import EDGE
from analytics.teaching.stage.code import lines_of
from analytics.teaching.stage.layers import bar_chart
from analytics.teaching.stage.marks import Boxes, Dots, Handle, Label, Mark, Segments
from analytics.teaching.stage.pictures import Axis, Film, Panel, Picture
from analytics.teaching.stage.play import dragged
from analytics.teaching.stage.point_plays import Size, TwoClassPlay
from analytics.teaching.stage.shapes import TWO_CLASSES, Shaped
from analytics.teaching.textbook.predict import smo
from analytics.words import count

MOST_STEPS = 12  # that are shown of the search


def apart(random: Generator, n: int, noise: float) -> Shaped:
    """Two classes with a gap between them, which noise narrows."""
    label = np.arange(n) % 2
    away = signs_of(label) * (0.75 - 0.7 * noise + random.uniform(0, 1.9, n))
    along = random.uniform(-2.2, 2.2, n)
    return 0.8 * away - 0.6 * along, 0.6 * away + 0.8 * along, label


class MarginPlay(TwoClassPlay):
    shapes = {"Apart": apart, **TWO_CLASSES}
    size: Size = 30

    def in_build(self) -> tuple[str, dict[str, Any]]:
        return "svm", {"kernel": "linear", "c": STRICT}


class DrawALine(MarginPlay):
    """The first frame is the student's line. The rest are the algorithm's search."""

    x0: float = dragged(-1.2, -EDGE, EDGE)
    y0: float = dragged(2.4, -EDGE, EDGE)
    x1: float = dragged(0.4, -EDGE, EDGE)
    y1: float = dragged(-2.4, -EDGE, EDGE)

    def own_line(self) -> FlatBoundary:
        """Through the two knobs, with each class on the side that suits it better."""
        normal = np.array([self.y0 - self.y1, self.x1 - self.x0])
        line = FlatBoundary(normal, -normal @ [self.x0, self.y0])
        return FlatBoundary(-normal, -line.bias) if line.wrong(self.cloud).mean() > 0.5 else line

    def show(self) -> Film:
        x, y = self.cloud.xy, signs_of(self.cloud.labels)
        own, (best, weights) = self.own_line(), widest(x, self.cloud.labels)
        steps = list(islice(smo.smo(x @ x.T, y, STRICT, 0.05), 1, MOST_STEPS))
        lines = [own, *(FlatBoundary((alpha * y) @ x, b) for alpha, b in steps[:-1]), best]
        supports = [own.wrong(self.cloud), *(alpha > 0 for alpha, _ in steps[:-1]), weights > 0]

        def frame(at: int) -> Picture:
            line, marked = lines[at], self.cloud.take(supports[at])
            marks = [*line.band(line.clearance(self.cloud)), self.dots()]
            figures = {"Rows on the wrong side": str(line.wrong(self.cloud).sum())}
            if at:
                marks += [own.line("muted", dashed=True), rings(marked)]
                caption = "Each step changes two rows' weights. Only ringed rows have any so far."
                code = lines_of(smo.smo, "i = np.where", "alpha[j] -=")
            else:
                marks += [rings(marked, "bad"), *self.knobs()]
                caption = "The green band is your margin. It ends at the nearest row."
                if len(marked):
                    caption = "Your line has no margin, as the ringed rows are on the wrong side."
                code = lines_of(smo.decision_values)
            if at == len(lines) - 1:
                caption = f"No line has a wider margin. It rests on {count(len(marked), 'row')}."
                if not best.clearance(self.cloud):
                    caption = "The algorithm found no straight line that parts these classes."
                code = lines_of(smo.smo, "yield alpha", "return")
            panels = [self.plane("The rows", *marks), self.widths(own, line if at else None, best)]
            return Picture(panels, caption, figures, layout="AAAABBB;AAAA...", code=code)

        return Film(len(lines), frame, 1.5)

    def knobs(self) -> list[Mark]:
        return [
            Handle(self.x0, self.y0, "One end", colour="accent", sets_x="x0", sets_y="y0"),
            Handle(self.x1, self.y1, "The other end", colour="accent", sets_x="x1", sets_y="y1"),
        ]

    def widths(self, own: FlatBoundary, tried: FlatBoundary | None, best: FlatBoundary) -> Panel:
        most = best.clearance(self.cloud) or np.inf
        shares = [line.clearance(self.cloud) / most if line else 0 for line in (own, tried)]
        texts = [f"{share:.0%}" for share in shares[: 2 if tried else 1]]
        axis = Axis(0, 1.25, ticks=[(0, "none"), (1, "the widest")])
        return bar_chart("Width of the margin", ["Yours", "Algorithm's"], shares, axis, texts)


class DragARow(MarginPlay):
    def show(self) -> Picture:
        line, weights = widest(self.cloud.xy, self.cloud.labels)
        support, reach = self.cloud.take(weights > 0), min(1 / line.steepness, 9 * EDGE)
        marks = [*line.band(reach), self.dots(), rings(support)]
        caption = "The ringed rows are the support vectors."
        if self.points is not None and not (before := self.but(points=None)).lack():
            first, _ = widest(before.cloud.xy, before.cloud.labels)
            marks.insert(0, first.line("muted", dashed=True))
            caption += " The line began at the dashes."
        if not line.clearance(self.cloud):
            caption += " Some are on the wrong side, as no line was found that parts the classes."
        figures = {
            "Support vectors": f"{len(support)} of {len(self.cloud)}",
            "Rows on the wrong side": str(line.wrong(self.cloud).sum()),
        }
        distances, shares = line(self.cloud.xy) / line.steepness, weights / weights.sum()
        pulls: list[Mark] = [
            Boxes(-reach, -1, reach, 1, colour="accent", opacity=0.18),
            Segments(0, -1, 0, 1, width=2),
        ]
        if self.points is None:  # the student is still to predict which rows have weight
            pulls.append(Label(0, 0.27, "Move a dot to find out", backed=True))
        else:
            pulls += [
                Segments(distances, 0, distances, shares, colour=self.cloud.labels, width=2),
                Dots(distances, shares, colour=self.cloud.labels),
            ]
        across = Axis(-1.5 * EDGE, 1.5 * EDGE, "Distance from the line", ticks=[(0, "0")])
        panels = [
            self.plane("The widest margin", *marks),
            Panel("Each row's weight in the line", across, Axis(-0.03, 0.55, percent=True), pulls),
        ]
        return Picture(panels, caption, figures, code=lines_of(smo.decision_values))
