"""A play on projecting two classes on to a line, and on which line parts them best."""

import numpy as np

from analytics.arrays import Floats
from analytics.teaching.plays.predict.discriminant.groups import CentroidPlay
from analytics.teaching.stage.clouds import EDGE
from analytics.teaching.stage.code import lines_of
from analytics.teaching.stage.layers import bar_chart, direction
from analytics.teaching.stage.marks import Colour, Dots, Handle, Mark, Segments
from analytics.teaching.stage.pictures import Axis, Film, Panel, Picture
from analytics.teaching.stage.play import dragged
from analytics.teaching.textbook.predict.discriminant import discriminant_functions, variation

KNOB = 2.7  # how far the knob is from the middle
EDGES = np.linspace(-4, 4, 25)


class TurnTheProjection(CentroidPlay):
    """The first frame is the student's line. The rest turn it to the discriminant function."""

    x: float = dragged(KNOB, -EDGE, EDGE)  # the line points towards x and y
    y: float = dragged(0, -EDGE, EDGE)

    def variations(self, line: Floats) -> Floats:
        """Between and within the classes, along this line, per row."""
        scores = self.cloud.xy @ line[:, None]
        return np.ravel(variation(scores, self.cloud.labels)) / len(scores)

    def separation(self, line: Floats) -> str:
        between, within = self.variations(line)
        return f"{between / within:.3f}"

    def show(self) -> Film:
        _, functions = discriminant_functions(self.cloud.xy, self.cloud.labels)
        own, best = (np.degrees(np.arctan2(y, x)) for x, y in ((self.x, self.y), functions[:, 0]))
        # A line is the same after half a turn, so the best is never over a quarter turn away.
        lines = list(map(direction, own + np.linspace(0, (best - own + 90) % 180 - 90, 46)))

        def frame(at: int) -> Picture:
            line, marks = lines[at], self.projection(lines[at])
            figures = {"Your separation": self.separation(lines[0])}
            caption = (
                "Separation is the variation between the classes, divided by that within them."
            )
            code, is_best = lines_of(variation), at == len(lines) - 1
            if at:
                marks.insert(0, _axis(lines[0], colour="muted", dashed=True))
                figures["The best" if is_best else "Now"] = self.separation(line)
                code = lines_of(discriminant_functions, "between, within", "ratios, lines = ratios")
            else:
                x, y = KNOB * line
                marks.append(Handle(x, y, "The line", sets_x="x", sets_y="y", colour="accent"))
            if is_best:
                caption = "This is the discriminant function: no line has a larger separation."
            panels = [self.plane("The rows", *marks), self.score_panel(line), self.bars(line)]
            return Picture(panels, caption, figures, layout="AAAABBB;AAAABBB;AAAACCC", code=code)

        return Film(len(lines), frame, 30)

    def projection(self, line: Floats) -> list[Mark]:
        cloud = self.cloud
        x, y = np.outer(line, cloud.xy @ line)
        return [
            Segments(cloud.x, cloud.y, x, y, colour=cloud.labels, opacity=0.25, width=1),
            _axis(line, colour="ink"),
            self.dots(opacity=0.6),
            Dots(x, y, colour=cloud.labels, size=0.8),
            *self.centroid_marks(),
        ]

    def score_panel(self, line: Floats) -> Panel:
        means = self.centroids @ line
        marks = [
            *self.histograms(self.cloud.xy @ line, EDGES),
            Segments(means, 0, means, 2, colour=[0, 1], dashed=True),
        ]
        across = Axis(EDGES[0], EDGES[-1], "Score: the place along the line", ticks=[])
        return Panel("The projected rows", across, Axis(0, 1.3, ticks=[]), marks)

    def bars(self, line: Floats) -> Panel:
        sizes, widest = self.variations(line), np.linalg.eigvalsh(np.cov(self.cloud.xy.T))[-1]
        texts, axis = [f"{size:.3f}" for size in sizes], Axis(0, 1.2 * widest, ticks=[])
        return bar_chart(
            "Variation", ["Between", "Within"], sizes, axis, texts, ["accent", "muted"]
        )


def _axis(line: Floats, colour: Colour, dashed: bool = False) -> Segments:
    x, y = 2 * EDGE * line
    return Segments(-x, -y, x, y, colour=colour, width=2, dashed=dashed)
