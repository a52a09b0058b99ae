"""Plays on how a tree grows, overfits and is pruned."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.random import Generator

from analytics.arrays import Floats
from analytics.teaching.plays.predict.trees.plane_tree import PlaneTree
from analytics.teaching.stage.code import lines_of
from analytics.teaching.stage.layers import error_curves
from analytics.teaching.stage.pictures import Axis, Film, Panel, Picture
from analytics.teaching.stage.play import slider
from analytics.teaching.stage.point_plays import SampleNumber, TwoClassPlay
from analytics.teaching.stage.shapes import TWO_CLASSES, Shaped
from analytics.teaching.textbook.predict import cart, pruning
from analytics.teaching.textbook.predict.pruning import Children, leaves_under
from analytics.words import count, percent

DEEPEST = 10
BARS = "A bar shows a group's mix of classes, and the number under it counts its rows."


def corners(random: Generator, n: int, noise: float) -> Shaped:
    """The young quit, and so do the old with high bills. Noise changes some classes at random."""
    x, y = random.uniform(-2.8, 2.8, (2, n))
    quits = (x < -1.3) | ((x > 0.7) & (y > 0.8))
    return x, y, 1 * (quits ^ (random.random(n) < 0.35 * noise))


def depth_slider(default: int) -> Any:
    return slider(
        default, "Depth", "The most questions that the tree may ask of a row.", 1, DEEPEST
    )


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

    def error_panel(self, axis: Axis, tried: Any, rates: Floats) -> Panel:
        return error_curves("Error rate", axis, Axis(-0.02, 0.6, percent=True), tried, rates.T)

    def in_build(self) -> tuple[str, dict[str, Any]]:
        return "cart", {}


class GrowATree(TreePlay):
    depth: int = depth_slider(3)
    smallest_leaf: int = slider(1, "Smallest leaf", "The fewest rows that a leaf may hold.", 1, 30)

    def show(self) -> Film:
        tree = PlaneTree.grown(self.cloud, self.depth, self.smallest_leaf)
        stages = [tree.first(splits) for splits in range(len(tree.children) + 1)]
        rates = self.error_rates(tree, stages)

        def frame(splits: int) -> Picture:
            children, newest = stages[splits], next(reversed(stages[splits]), None)
            caption = f"All the rows start in one group. {BARS}"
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
    depth: int = depth_slider(1)

    def show(self) -> Picture:
        tree, depths = PlaneTree.grown(self.cloud, DEEPEST), np.arange(1, self.depth + 1)
        levels = tree.depths[list(tree.children)]
        subtrees = [tree.first(int((levels < depth).sum())) for depth in depths]
        children, rates = subtrees[-1], self.error_rates(tree, subtrees)
        sizes = tree.counts[leaves_under(0, children)].sum(axis=1)
        panels = [
            self.plane("The regions", *tree.regions(children), self.dots()),
            replace(tree, children=children).diagram(children, self.fields),
            self.error_panel(Axis(0.5, DEEPEST + 0.5, "Depth", whole=True), depths, rates),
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
            caption = "One leaf is left, so every row gets the same answer."
            code = lines_of(pruning.cut_off)
            if children:
                weakest, alpha, _ = cuts[done]
                caption = (
                    f"The bold branch goes next. It saves {alpha:.1f} training errors for each leaf "
                    "that it adds, and no branch saves fewer."
                )
                code = lines_of(pruning.prune, "alphas = ", "cut_off(weakest")
            panels = [
                self.plane("The regions", *tree.regions(children, weakest), self.dots()),
                tree.diagram(children, self.fields, weakest),
                self.error_panel(axis, leaves[: done + 1], rates[: done + 1]),
            ]
            return Picture(panels, caption, self.figures(children, rates[done]), code=code)

        return Film(len(subtrees), frame)
