"""Plays in which the student makes a segment, and puts rules in order."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.random import Generator
from pydantic import field_validator

from analytics.stats.intervals import wilson_interval
from analytics.teaching.plays.predict.decision_lists.plane_list import (
    COLOURS,
    FAR,
    PlaneList,
    PlaneRule,
)
from analytics.teaching.stage.clouds import Fields, FieldScale, Position
from analytics.teaching.stage.code import lines_of
from analytics.teaching.stage.marks import Boxes, Handle, Hotspot, Label, Mark, Segments
from analytics.teaching.stage.pictures import Axis, Panel, Picture
from analytics.teaching.stage.point_plays import SampleNumber, Size, TwoClassPlay
from analytics.teaching.stage.shapes import TWO_CLASSES, Shaped
from analytics.teaching.textbook.predict import decision_list
from analytics.words import count

YOUNG, RICH = -5 / 9, 8 / 15


def pockets(random: Generator, n: int, noise: float) -> Shaped:
    """The young and rich respond, and so do the old and poor. Noise weakens both patterns."""
    x, y = random.uniform(-2.85, 2.85, (2, n))
    inside = [(x <= YOUNG) & (y > RICH), (x > 1.7) & (y < -0.55)]
    chances = np.select(inside, [1 - 0.5 * noise, 0.9 - 0.5 * noise], 0.3 * noise)
    return x, y, 1 * (random.random(n) < chances)


class ListPlay(TwoClassPlay):
    shapes = {"Pockets": pockets, **TWO_CLASSES}
    simulated = Fields(
        FieldScale("Age", 46, 9), FieldScale("Income", 50, 15), "Offer", ("Ignores", "Responds")
    )
    size: Size = 200
    sample: SampleNumber = 6


class DrawASegment(ListPlay):
    corners: tuple[tuple[Position, Position], tuple[Position, Position]] = (
        (-2.4, 2.4),
        (-1.2, 1.2),
    )
    interval: bool = False  # whether the rate's confidence interval is shown

    def show(self) -> Picture:
        low, high = np.sort(self.corners, axis=0).tolist()
        segment, wanted = PlaneList([PlaneRule(low, high)]), self.fields.classes[1]
        (cover, _), (hits, _) = segment.measures(self.cloud)
        rate, overall, rows = hits / max(cover, 1), self.cloud.labels.mean(), len(self.cloud)
        knobs = [
            Handle(
                x, y, "A corner", colour="accent", sets_x=f"corners.{n}.0", sets_y=f"corners.{n}.1"
            )
            for n, (x, y) in enumerate(self.corners)
        ]
        marks: list[Mark] = [
            Boxes(0, 0, cover, rate, colour=COLOURS[0], opacity=0.5, outline=COLOURS[0]),
            Segments(0, overall, rows, overall, colour="muted", dashed=True),
            Label(rows, overall, f"All rows: {overall:.0%}", side="below", colour="muted"),
        ]
        figures = {"Cover": str(cover), "Rate": f"{rate:.0%}" if cover else "none"}
        caption = (
            f"The box holds {count(cover, 'row')}, with {hits:.0f} of the "
            f"{self.cloud.labels.sum()} that are “{wanted}”."
        )
        code = None
        if self.interval and cover:
            lower, upper = np.clip(wilson_interval(hits, cover, 95), 0, 1)
            marks += [
                Segments(cover / 2, lower, cover / 2, upper, width=3),
                Segments(0, lower, rows, lower, colour="accent", width=2),
                Label(rows / 2, lower, "Lower limit", side="above", colour="accent", bold=True),
            ]
            figures["Lower limit"] = f"{lower:.0%}"
            code = lines_of(decision_list.narrow, "cover, hits =", "top =")
        elif not self.interval:
            figures[f"“{wanted}” found"] = f"{hits / self.cloud.labels.sum():.0%}"
        panels = [
            self.plane("The rows", *segment.boxes(), self.dots(), *knobs),
            Panel(
                "Your segment",
                Axis(0, rows, "Cover"),
                Axis(0, 1.04, "Rate", percent=True),
                marks,
            ),
        ]
        return Picture(panels, caption, figures, code=code)


RULES = (
    PlaneRule((-FAR, RICH), (YOUNG, FAR)),
    PlaneRule(high=(YOUNG, FAR)),
    PlaneRule(low=(-FAR, RICH)),
)


class OrderTheRules(ListPlay):
    order: tuple[int, ...] = (0, 1, 2)

    @field_validator("order")
    @classmethod
    def _check_order(cls, order: tuple[int, ...]) -> tuple[int, ...]:
        if sorted(order) != [0, 1, 2]:
            raise ValueError("give 0, 1 and 2, once each")
        return order

    def show(self) -> Picture:
        rules = PlaneList([RULES[n] for n in self.order], [COLOURS[n] for n in self.order])
        listing, buttons = rules.listing(self.cloud, self.fields, len(RULES)), list[Mark]()
        for row, moved in enumerate(self.order[1:], 1):
            sets: Any = {"order": [moved, *(n for n in self.order if n != moved)]}
            buttons += [
                Label(0, row + 0.85, "↑ Move to the top", side="right", colour="accent", bold=True),
                Hotspot(0, row, 1, row + 1, f"Move rule {row + 1} to the top", sets),
            ]
        panels = [
            self.plane("Who each rule takes", *rules.boxes(), self.dots()),
            replace(listing, marks=[*listing.marks, *buttons]),
        ]
        cover, _ = rules.measures(self.cloud)
        figures = {f"Rule {n} covers": str(rows) for n, rows in enumerate(cover[:-1], 1)}
        caption = f"The rules overlap, and together they leave {count(cover[-1], 'row')} in the remainder."
        return Picture(panels, caption, figures)
