"""Plays on how a tree splits, grows, overfits and is pruned."""

from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.random import Generator

from analytics.arrays import Floats
from analytics.base.options import option
from analytics.stats.impurity import gini
from analytics.teaching.plays.predict.trees.plane_tree import Cut, PlaneTree
from analytics.teaching.stage.clouds import EDGE
from analytics.teaching.stage.code import lines_of
from analytics.teaching.stage.layers import cursor
from analytics.teaching.stage.marks import Handle, Mark, Polyline
from analytics.teaching.stage.pictures import Axis, Film, Panel, Picture
from analytics.teaching.stage.play import dragged, slider
from analytics.teaching.stage.point_plays import SampleNumber, TwoClassPlay
from analytics.teaching.stage.shapes import TWO_CLASSES, Shaped
from analytics.teaching.textbook.predict import cart, pruning
from analytics.teaching.textbook.predict.pruning import Children, leaves_under
from analytics.words import count, percent

DEEPEST = 10


def corners(random: Generator, n: int, noise: float) -> Shaped:
    """The young quit, and so do the old with high bills. Noise changes some classes at random."""
    x, y = random.uniform(-2.8, 2.8, (2, n))
    quits = (x < -1.3) | ((x > 0.7) & (y > 0.8))
    return x, y, 1 * (quits ^ (random.random(n) < 0.35 * noise))


class TreePlay(TwoClassPlay):
    shapes = {"Corners": corners, **TWO_CLASSES}
    sample: SampleNumber = 3

    def error_rates(self, tree: PlaneTree, subtrees: list[Children]) -> Floats:
        """Subtrees by training and new rows."""
        clouds = (self.cloud, self.new)
        errors = np.column_stack([tree.errors_in(cloud) / len(cloud) for cloud in clouds])
        return np.array([errors[leaves_under(0, one)].sum(axis=0) for one in subtrees])

    def figures(self, children: Children, rates: Floats) -> dict[str, str]:
        return {
            "Leaves": str(len(children) + 1),
            "Wrong on training rows": percent(rates[0]),
            "Wrong on new rows": percent(rates[1]),
        }

    def error_panel(self, axis: Axis, x: Any, rates: Floats, now: int) -> Panel:
        marks: list[Mark] = [
            Polyline(x, rates[:, 0], colour="muted"),
            Polyline(x, rates[:, 1], colour=2, width=2.5),
            cursor(x[now], rates[now, 0], "muted"),
            cursor(x[now], rates[now, 1], 2),
        ]
        legend: Any = {"Training": "muted", "New rows": 2}
        return Panel("Rows wrong", axis, Axis(-0.02, 0.6, percent=True), marks, legend=legend)

    def in_build(self) -> tuple[str, dict[str, Any]]:
        return "cart", {}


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
                f"With {question}, {yes:.0f} of {count(sides[0].sum(), 'row')} are "
                f"“{fields.classes[1]}”. Of the other {sides[1].sum():.0f}, {no:.0f} are."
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


class GrowATree(TreePlay):
    depth: int = slider(
        3, "Depth", "The most questions that the tree may ask in a row.", 1, DEEPEST
    )
    smallest_leaf: int = slider(1, "Smallest leaf", "The fewest rows that a leaf may hold.", 1, 30)

    def show(self) -> Film:
        tree = PlaneTree.grown(self.cloud, self.depth, self.smallest_leaf)
        stages = [tree.first(splits) for splits in range(len(tree.children) + 1)]
        rates = self.error_rates(tree, stages)

        def frame(splits: int) -> Picture:
            children, newest = stages[splits], next(reversed(stages[splits]), None)
            caption = "All the rows start in one group. A bar shows a group's mix of classes."
            code = lines_of(cart.grow, "level = [")
            if newest is not None:
                rows = count(tree.counts[newest].sum(), "row")
                caption = f"The best cut for these {rows} is {tree.question(newest, self.fields)}."
                code = lines_of(cart.grow, "if best.gain > 0", "children +=")
            if splits == len(tree.children):
                caption += " No group can be split further within the limits."
            panels = [
                self.plane("The regions", *tree.regions(children, newest), self.dots()),
                tree.diagram(children, self.fields, newest),
            ]
            figures = self.figures(children, rates[splits])
            return Picture(panels, caption, figures, layout="AAAAAAABBBBBB", code=code)

        return Film(len(stages), frame, max(1, len(stages) / 8))

    def in_build(self) -> tuple[str, dict[str, Any]]:
        limits = {"minimum_as": "rows", "min_parent": 0, "min_child": self.smallest_leaf}
        return "cart", {"max_depth": self.depth, "prune": False, **limits}


class SlideTheDepth(TreePlay):
    depth: int = slider(
        1, "Depth", "The most questions that the tree may ask in a row.", 1, DEEPEST
    )

    def show(self) -> Picture:
        tree, depths = PlaneTree.grown(self.cloud, DEEPEST), np.arange(1, self.depth + 1)
        levels = tree.depths[list(tree.children)]
        subtrees = [tree.first(int((levels < depth).sum())) for depth in depths]
        children, rates = subtrees[-1], self.error_rates(tree, subtrees)
        sizes = tree.counts[leaves_under(0, children)].sum(axis=1)
        panels = [
            self.plane("The regions", *tree.regions(children), self.dots()),
            self.error_panel(Axis(0.5, DEEPEST + 0.5, "Depth", whole=True), depths, rates, -1),
        ]
        caption = f"Leaves that rest on just one or two rows: {(sizes <= 2).sum()} of {len(sizes)}."
        figures = self.figures(children, rates[-1])
        return Picture(panels, caption, figures, code=lines_of(cart.grow, "range(max_depth)"))


class PruneTheTree(TreePlay):
    def show(self) -> Film:
        tree = PlaneTree.grown(self.cloud, DEEPEST)
        cuts = list(pruning.prune(tree.children, tree.errors_in(self.cloud)))
        subtrees = [tree.children, *(children for _, _, children in cuts)]
        rates, leaves = self.error_rates(tree, subtrees), [len(one) + 1 for one in subtrees]
        axis = Axis(leaves[0] + 1, 0, "Leaves left", whole=True)

        def frame(done: int) -> Picture:
            children, weakest = subtrees[done], None
            caption, code = (
                "One leaf is left, so every row gets the same answer.",
                lines_of(pruning.cut_off),
            )
            if children:
                weakest, alpha, _ = cuts[done]
                caption = (
                    f"The bold branch is the next to go. It saves only {alpha:.1f} training errors "
                    "for each leaf that it adds."
                )
                code = lines_of(pruning.prune, "alphas = ", "cut_off(weakest")
            panels = [
                self.plane("The regions", *tree.regions(children, weakest), self.dots()),
                tree.diagram(children, self.fields, weakest),
                self.error_panel(axis, leaves[: done + 1], rates[: done + 1], done),
            ]
            return Picture(panels, caption, self.figures(children, rates[done]), code=code)

        return Film(len(subtrees), frame)
