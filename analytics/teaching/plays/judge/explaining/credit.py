"""Plays on what each field does for a model: Shapley values, and shuffling."""

from dataclasses import replace
from functools import cached_property
from itertools import permutations
from typing import Any, Literal

import numpy as np
from numpy.random import Generator

from analytics.arrays import Floats, Ints
from analytics.base.model import Model
from analytics.base.options import option
from analytics.teaching.plays.judge.explaining.fairness import SHARES
from analytics.teaching.stage.clouds import EDGE, Fields, FieldScale, predicted_classes
from analytics.teaching.stage.code import lines_of
from analytics.teaching.stage.layers import GRID, bar_chart, regions
from analytics.teaching.stage.marks import (
    Boxes,
    Colour,
    Dots,
    Handle,
    Hotspot,
    Label,
    Mark,
    Segments,
)
from analytics.teaching.stage.pictures import Axis, Film, Panel, Picture
from analytics.teaching.stage.play import Play, dragged, slider
from analytics.teaching.stage.point_plays import TwoClassPlay, accuracy
from analytics.teaching.stage.shapes import TWO_CLASSES, Shaped
from analytics.teaching.textbook.judge import shapley, shuffling
from analytics.words import count, with_minus

Method = Literal["logistic", "cart"]
OPTIONS: dict[str, dict[str, Any]] = {"logistic": {}, "cart": {"max_depth": 3, "prune": False}}


def loans(random: Generator, n: int, noise: float) -> Shaped:
    """A high debt leads to default, and a low income does so less strongly."""
    x, y = random.normal(0, 1.3, (2, n))
    return x, y, 1 * (y - 0.5 * x + random.logistic(0, 1.8 * noise, n) > 0.4)


def signed(points: int) -> str:
    return with_minus(f"{points:+d}") if points else "0"


class LoanPlay(TwoClassPlay):
    shapes = {"Loans": loans, **TWO_CLASSES}
    simulated = Fields(
        FieldScale("Income", 50, 12), FieldScale("Debt", 30, 10), "Loan", ("Repays", "Defaults")
    )

    method: Method = option(
        "logistic", "Model", "Any model can be explained.", labels={"cart": "Tree"}
    )

    @cached_property
    def model(self) -> Model:
        return self.fit(self.method, **OPTIONS[self.method])

    def risk(self, xy: Floats) -> Floats:
        return self.model.estimate(np.asfortranarray(xy))[:, 1]

    def in_build(self) -> tuple[str, dict[str, Any]]:
        return self.method, OPTIONS[self.method]


class ExplainOneCase(LoanPlay):
    x: float = dragged(-2, -EDGE, EDGE)
    y: float = dragged(1.2, -EDGE, EDGE)

    def show(self) -> Picture:
        worth = shapley.by_background(self.risk, np.array([self.x, self.y]), self.cloud.xy)
        base, values = worth(frozenset()), shapley.shapley_values(worth, 2)
        levels, (across, up, _, classes) = np.cumsum([base, *values]), self.fields
        # The steps are written from the rounded levels, so that they add up.
        rounded = [round(100 * level) for level in levels]
        texts = [f"{rounded[0]}%", *map(signed, np.diff(rounded)), f"{rounded[-1]}%"]
        starts, ends, rows = np.array([0, *levels[:2], 0]), levels[[0, 1, 2, 2]], np.arange(4)
        colours: Any = ["muted", *(1 * (values > 0)).tolist(), "accent"]
        marks: list[Mark] = [
            Boxes(starts, rows - 0.35, ends, rows + 0.35, colour=colours),
            Segments(levels, rows[:-1] - 0.35, levels, rows[1:] + 0.35, width=1),
        ]
        marks += [
            Label(end, row, texts[row], side="right", bold=True)
            for row, end in enumerate(np.maximum(starts, ends))
        ]
        # One step can overshoot 0% or 100%, and the other then comes back.
        chance = Axis(min(0, levels.min()), max(1, levels.max()) + 0.25, ticks=SHARES)
        names = Axis(3.6, -0.6, ticks=list(enumerate(["Base", across.name, up.name, "Prediction"])))
        case = Handle(self.x, self.y, "The case", colour="accent", sets_x="x", sets_y="y")
        panels = [
            self.plane("The model", *regions(self.risk(GRID)), self.dots(opacity=0.6), case),
            Panel(f"Chance of “{classes[1]}”", chance, names, marks),
        ]
        caption = (
            f"This case has {across.name} {across.text(self.x)} and {up.name} {up.text(self.y)}. "
            "Orange steps raise the chance, and blue ones lower it."
        )
        figures = {"Base": texts[0], "Prediction": texts[-1]}
        return Picture(panels, caption, figures, code=lines_of(shapley.shapley_values))


class ShuffleAField(LoanPlay):
    tried: tuple[Literal[0, 1], ...] = ()  # the fields whose loss is shown
    shuffled: Literal[0, 1] | None = None

    def classify(self, xy: Floats) -> Ints:
        return predicted_classes(self.model, xy)

    def show(self) -> Picture:
        names, new, xy = [self.fields.across.name, self.fields.up.name], self.new, self.drawn.xy
        lost = np.zeros(2)
        for one in self.tried:
            lost[one] = shuffling.accuracy_lost(self.classify, new.xy, new.labels, one)
        before = accuracy(self.model, new)
        # The loss is written from the rounded figures, so that the three agree.
        after = (before - lost).round(2)
        losses = [count(100 * (round(before, 2) - one), "point") for one in after]
        figures = {"Accuracy on new rows": f"{before:.0%}"}
        caption = "A dot is predicted rightly if it lies on its own colour."
        if self.shuffled is not None:
            xy, name = shuffling.shuffled(xy, self.shuffled), names[self.shuffled]
            figures[f"With {name} shuffled"] = f"{after[self.shuffled]:.0%}"
            caption = (
                f"Each row now has the {name} of another, but the model is the same. "
                "Click it again to undo that, and to edit the points."
            )
        texts = [losses[field] if field in self.tried else "Click to shuffle" for field in (0, 1)]
        bars = bar_chart("Accuracy lost", names, lost, Axis(0, 0.8, percent=True), texts)
        buttons: list[Mark] = []
        for field, name in enumerate(names):
            shuffled = None if field == self.shuffled else field
            sets = {"tried": sorted({*self.tried, field}), "shuffled": shuffled}
            corners = 0, -field - 0.4, 0.8, -field + 0.4
            buttons += [
                Boxes(*corners, colour="accent", opacity=0.08, outline="accent"),
                Hotspot(*corners, f"Shuffle {name}", sets),
            ]
        dots = Dots(xy[:, 0], xy[:, 1], colour=self.drawn.labels, hollow=self.held_out, glide=True)
        panels = [
            self.plane(
                "The model", *regions(self.risk(GRID)), dots, editable=self.shuffled is None
            ),
            replace(bars, marks=[*buttons, *bars.marks]),
        ]
        return Picture(panels, caption, figures, code=lines_of(shuffling.accuracy_lost))


BASE, ALONE, COLOURS = 10, {"Low income": 20, "High debt": 10, "New job": 8}, (2, 3, 5)
ORDERS = list(permutations(range(len(ALONE))))


class ShareTheCredit(Play):
    together: int = slider(
        12, "Extra for both", "For having both a low income and a high debt.", 0, 24, 2
    )

    def risk(self, known: frozenset[int]) -> float:
        alone = sum(list(ALONE.values())[field] for field in known)
        return BASE + alone + self.together * ({0, 1} <= known)

    def steps(self, order: tuple[int, ...]) -> Floats:
        """What each field adds, in the order in which they are learned."""
        return np.diff([self.risk(frozenset(order[:known])) for known in range(len(order) + 1)])

    def show(self) -> Film:
        rows = [(f"Order {n}", order, self.steps(order)) for n, order in enumerate(ORDERS, 1)]
        rows.append(("Average", ORDERS[0], shapley.shapley_values(self.risk, len(ALONE))))
        down = Axis(len(rows) - 0.4, -0.6, ticks=list(enumerate(name for name, *_ in rows)))
        total = self.risk(frozenset(ORDERS[0]))

        def frame(last: int) -> Picture:
            marks = [mark for row in range(last + 1) for mark in _stack(row, *rows[row][1:])]
            marks += [
                Label(BASE, row, _spelt_out(ORDERS[row]), side="right", colour="muted")
                for row in range(last + 1, len(ORDERS))
            ]
            _, order, steps = rows[last]
            caption = f"The model is told: {_spelt_out(order)}. The risk ends at {total}%."
            code = lines_of(shapley.shapley_values, "for order", "known |=")
            if last == len(ORDERS):
                caption = f"The averages are the Shapley values. They too lead to {total}%."
                code = lines_of(shapley.shapley_values, "return values")
            legend: dict[str, Colour] = {"Base": "muted", **dict(zip(ALONE, COLOURS, strict=True))}
            across = Axis(0, 75, "Chance of default (%)")
            figures = {
                name: f"+{steps[order.index(field)]:.0f}" for field, name in enumerate(ALONE)
            }
            panel = Panel("One applicant", across, down, marks, legend=legend)
            return Picture([panel], caption, figures, code=code)

        return Film(len(rows), frame, 0.7)


def _spelt_out(order: tuple[int, ...]) -> str:
    return ", ".join(list(ALONE)[field].lower() for field in order)


def _stack(row: int, order: tuple[int, ...], steps: Floats) -> list[Mark]:
    """The base and then each field's step, end to end."""
    edges = np.cumsum([0, BASE, *steps])
    colours: Any = ["muted", *(COLOURS[field] for field in order)]
    style: Any = {"colour": colours, "opacity": 0.55, "outline": "paper"}
    return [
        Boxes(edges[:-1], row - 0.4, edges[1:], row + 0.4, **style),
        *(
            Label(end - step / 2, row, f"+{step:.0f}", bold=row == len(ORDERS))
            for end, step in zip(edges[2:], steps, strict=True)
        ),
    ]
