"""A play on placing one split by hand, and on how the algorithm finds the best."""

from functools import cached_property
from typing import Any, Literal

import numpy as np

from analytics.arrays import Floats
from analytics.base.options import option
from analytics.stats.impurity import gini
from analytics.teaching.plays.predict.trees.growing import BARS, TreePlay
from analytics.teaching.plays.predict.trees.plane_tree import Cut, PlaneTree
from analytics.teaching.stage.clouds import EDGE
from analytics.teaching.stage.code import lines_of
from analytics.teaching.stage.layers import cursor
from analytics.teaching.stage.marks import Handle, Mark, Polyline
from analytics.teaching.stage.pictures import Axis, Film, Panel, Picture
from analytics.teaching.stage.play import dragged
from analytics.teaching.textbook.predict import cart
from analytics.words import count


class SlideASplit(TreePlay):
    """The first frame is the student's split. The rest are the algorithm's search."""

    way: Literal["across", "up"] = option(
        "across", "Cut", "Which field to split.", labels={"across": "Upright", "up": "Flat"}
    )
    cut: float = dragged(1.6, -EDGE, EDGE)

    def stump(self, cut: Cut) -> PlaneTree:
        return PlaneTree(self.cloud, {0: (1, 2)}, {0: cut})

    def impurities(self, field: int, values: Floats) -> Floats:
        """The weighted Gini impurity of the two sides, for a cut at each value."""
        classes = np.eye(2)[self.cloud.labels]
        left = (self.cloud.xy[:, field] <= values[:, None]) @ classes
        sides = np.stack([left, classes.sum(axis=0) - left])
        return (gini(sides) * sides.sum(axis=2)).sum(axis=0) / len(classes)

    def impurity(self, cut: Cut) -> float:
        return float(self.impurities(cut.field, np.array([cut.value]))[0])

    @cached_property
    def curves(self) -> list[tuple[Floats, Floats]]:
        values = [np.unique(column) for column in self.cloud.xy.T]
        cuts = [(own[1:] + own[:-1]) / 2 for own in values]
        return [(own, self.impurities(field, own)) for field, own in enumerate(cuts)]

    @cached_property
    def best(self) -> Cut:
        field = int(np.argmin([scores.min() for _, scores in self.curves]))
        cuts, scores = self.curves[field]
        return Cut(field, cuts[scores.argmin()])

    def show(self) -> Film:
        own = Cut(int(self.way == "up"), self.cut)
        tried = [Cut(field, value) for field in (0, 1) for value in np.linspace(-2.9, 2.9, 60)]
        cuts = [own, *tried, self.best]
        return Film(len(cuts), lambda at: self.picture(own, cuts[at], at / (len(cuts) - 1)), 30)

    def picture(self, own: Cut, cut: Cut, progress: float) -> Picture:
        stump, fields = self.stump(cut), self.fields
        marks = [*stump.regions(stump.children, 0), self.dots()]
        figures = {
            "Impurity before": f"{gini(stump.counts[0]):.3f}",
            "After your cut": f"{self.impurity(own):.3f}",
        }
        question, code = stump.question(0, fields), lines_of(cart.gain)
        if not progress:
            x, y = (own.value, 0) if self.way == "across" else (0, own.value)
            sets: Any = {"sets_y" if own.field else "sets_x": "cut"}
            marks.append(Handle(x, y, "The cut", colour="accent", **sets))
            (_, yes), (_, no) = sides = stump.counts[1:]
            caption = (
                f"“{fields.classes[1]}”: {yes:.0f} of the {count(sides[0].sum(), 'row')} with "
                f"{question}, and {no:.0f} of the other {sides[1].sum():.0f}. {BARS}"
            )
            beside = stump.diagram(stump.children, fields)
        else:
            figures["After the algorithm's"] = f"{self.impurity(cut):.3f}"
            beside, caption = self.search(own, cut, progress), "The algorithm tries every cut."
            code = lines_of(cart.grow, "for field", "best = CartStep(rows, found")
        if progress == 1:
            caption = f"The lowest point of all is {question}, so that is the tree's first split."
            code = lines_of(cart.grow, "yield best")
        return Picture([self.plane("The rows", *marks), beside], caption, figures, code=code)

    def search(self, own: Cut, cut: Cut, progress: float) -> Panel:
        marks: list[Mark] = []
        for field, (cuts, scores) in enumerate(self.curves):
            done = (
                (cuts <= cut.value) & (field == cut.field) | (field < cut.field) | (progress == 1)
            )
            marks.append(Polyline(cuts[done], scores[done], colour=2 + field))
        marks += [
            cursor(own.value, self.impurity(own), "muted"),
            cursor(cut.value, self.impurity(cut)),
        ]
        legend: Any = {self.fields.across.name: 2, self.fields.up.name: 3, "Your cut": "muted"}
        along = Axis(-EDGE, EDGE, "Where the cut is", ticks=[(-2.6, "low"), (2.6, "high")])
        return Panel("Impurity after each cut", along, Axis(0, 0.53), marks, legend=legend)
