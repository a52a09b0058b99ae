"""Plays on how much one deep tree varies, and on many trees together."""

from typing import Any, Literal

import numpy as np
import scipy

from analytics.arrays import Floats, Ints
from analytics.base.options import option
from analytics.methods.forests.routing import predict_tree
from analytics.teaching.stage.clouds import trained
from analytics.teaching.stage.code import lines_of
from analytics.teaching.stage.layers import GRID, contour, cursor, regions, shading
from analytics.teaching.stage.marks import Dots, Label, Mark, Polyline
from analytics.teaching.stage.pictures import Axis, Film, Panel, Picture
from analytics.teaching.stage.play import slider
from analytics.teaching.stage.point_plays import Noise, SampleNumber, TwoClassPlay
from analytics.teaching.stage.shapes import TWO_CLASSES
from analytics.teaching.textbook.judge import bagging, boosting
from analytics.words import count, percent

RESAMPLES, TREES, DEEPEST = 12, 60, 12
UNPRUNED = {"max_depth": None, "min_parent": 0, "min_child": 0, "prune": False, "surrogates": 0}


class RingPlay(TwoClassPlay):
    shapes = {"Ring": TWO_CLASSES["Ring"], **TWO_CLASSES}
    noise: Noise = 0.4
    sample: SampleNumber = 4

    @property
    def places(self) -> Floats:
        """The grid and then the new rows, for a model to score together."""
        return np.asfortranarray(np.vstack([GRID, self.new.xy]))

    def errors(self, chances: Floats) -> Floats:
        """The share of new rows that each model gets wrong, from its chances at `places`."""
        return np.asarray(((chances[:, len(GRID) :] > 0.5) != self.new.labels).mean(axis=1))


def _deep_tree(x: Floats, y: Ints) -> bagging.Estimator:
    model = trained("cart", x, y, **UNPRUNED)
    return lambda rows: model.estimate(rows)[:, 1]


class ResampleATree(RingPlay):
    def show(self) -> Film:
        cloud, places = self.cloud, self.places
        resamples, trees = zip(
            *bagging.bag(cloud.xy, cloud.labels, RESAMPLES, _deep_tree), strict=True
        )
        chances = np.array([tree(places) for tree in trees])
        errors, on_grid = self.errors(chances), chances[:, : len(GRID)]
        boundaries = [contour(own, 0.5, width=1.2, opacity=0.35) for own in on_grid]

        def frame(at: int) -> Picture:
            draws = np.zeros(len(self.drawn))
            draws[~self.held_out] = np.bincount(resamples[at], minlength=len(cloud))
            style: Any = {"size": np.sqrt(draws.clip(0.6)), "hollow": draws == 0}
            dots = Dots(self.drawn.x, self.drawn.y, colour=self.drawn.labels, **style)
            disputed = np.ptp(1 * (chances[: at + 1, len(GRID) :] > 0.5), axis=0).mean()
            panels = [
                self.plane(f"Tree {at + 1}", *regions(on_grid[at]), dots),
                self.plane(
                    "Every boundary so far", *boundaries[: at + 1], legend={}, editable=False
                ),
            ]
            figures = {
                "Wrong on new rows": percent(errors[at]),
                "New rows on which trees disagree": percent(disputed),
            }
            caption = (
                "The larger a dot, the more often it was picked. "
                f"This tree never saw the {count((draws == 0).sum(), 'hollow one')}."
            )
            code = lines_of(bagging.bag, "rows = ", "yield")
            return Picture(panels, caption, figures, layout="AB", code=code)

        return Film(RESAMPLES, frame)


class AddTrees(RingPlay):
    method: Literal["bagging", "forest", "boosting"] = option(
        "bagging",
        "Method",
        "A forest offers each split only one of the two fields, chosen at random.",
        labels={"bagging": "Bagging", "forest": "Forest", "boosting": "Boosting"},
    )
    depth: int = slider(DEEPEST, "Depth", "The most questions in a row, in each tree.", 1, DEEPEST)

    def in_build(self) -> tuple[str, dict[str, Any]]:
        options = {"trees": TREES, "max_depth": self.depth}
        if self.method == "boosting":
            return "gradient_boosting", options | {"stop_early": False, "min_leaf": 5}
        offered = 1 if self.method == "forest" else 2
        return "random_forest", options | {"split_inputs": offered, "min_leaf": 1}

    def grow(self) -> tuple[Floats, Floats]:
        """Trees by `places`: each tree's lean to class 1, and the ensemble's chance of it so far."""
        method, options = self.in_build()
        model: Any = self.fit(method, **options)
        if self.method == "boosting":
            scores = np.array([own[0].copy() for own in model.stages(self.places, model.rounds)])
            return np.tanh(np.diff(scores, axis=0) / model.rate), scipy.special.expit(scores[1:])
        binned = model.bins.of(self.places)
        chances = np.array([predict_tree(tree, binned)[:, 0] for tree in model.trees])
        return 2 * chances - 1, np.array(list(bagging.average(chances)))

    def show(self) -> Film:
        leans, chances = self.grow()
        errors, is_boosted = self.errors(chances), self.method == "boosting"
        alone = None if is_boosted else float(self.errors((leans + 1) / 2).mean())

        def frame(at: int) -> Picture:
            marks = *regions(chances[at, : len(GRID)]), self.dots()
            newest = shading(leans[at, : len(GRID)])
            panels = [
                self.plane(count(at + 1, "tree"), *marks),
                self.plane("The newest tree", newest, legend={}, bare=True, editable=False),
                _error_panel(errors, at, alone),
            ]
            figures = {"Trees": str(at + 1), "Wrong on new rows": percent(errors[at])}
            if alone is None:
                caption = "Each tree corrects those before it, and the corrections are added up."
                code = lines_of(boosting.gradient_boosting, "residuals =", "yield")
            else:
                figures["A typical tree alone"] = percent(alone)
                caption = (
                    "The trees' estimates are averaged. The paler a place, the closer the vote."
                )
                code = lines_of(bagging.average, "total = total", "yield")
            return Picture(panels, caption, figures, code=code)

        return Film(TREES, frame, 6)


def _error_panel(errors: Floats, at: int, alone: float | None) -> Panel:
    marks: list[Mark] = [
        Polyline(np.arange(at + 1) + 1, errors[: at + 1], colour=2, width=2.5),
        cursor(at + 1, errors[at], 2),
    ]
    if alone is not None:
        marks.insert(0, Polyline([0, TREES], alone, colour="muted", dashed=True))
        marks.append(Label(0.6 * TREES, alone, "A typical tree", side="above", colour="muted"))
    down = Axis(0, 1.35 * max(errors.max(), alone or 0, 0.05), percent=True)
    return Panel("Wrong on new rows", Axis(-1, TREES + 2, "Trees", whole=True), down, marks)
