"""Plays on changing a field's shape: the logarithm, bins, and a recipe for any two fields."""

from typing import Annotated

import numpy as np
from numpy.random import Generator
from pydantic import Field

from analytics.arrays import Floats
from analytics.base.options import option
from analytics.prepare.statistics import WeightedValues
from analytics.stats.quantiles import Distribution
from analytics.teaching.stage.clouds import EDGE, Fields, FieldScale
from analytics.teaching.stage.code import lines_of
from analytics.teaching.stage.marks import Boxes, Dots, Handle, Label, Mark, Segments
from analytics.teaching.stage.pictures import Axis, Film, Panel, Picture
from analytics.teaching.stage.play import Play, slider
from analytics.teaching.stage.point_plays import PointPlay
from analytics.teaching.stage.shapes import CURVES, Shaped
from analytics.teaching.textbook.prepare import recipe
from analytics.words import number, with_minus

LANDMARKS = np.array([10.0, 1000, 100, 500, 30, 300])  # on an axis, the earlier have first claim


def skewness(values: Floats) -> str:
    found = WeightedValues(values, np.ones(len(values))).moments.skewness
    return with_minus(f"{round(found, 1) + 0.0:.1f}")


class TakeTheLog(Play):
    """The film passes through the powers that lie between no change and the logarithm."""

    def show(self) -> Film:
        random = np.random.default_rng(4)
        used, heights = random.lognormal(np.log(80), 0.95, 200), random.random(200)
        powers = np.linspace(1, 0, 61)
        return Film(len(powers), lambda at: self.picture(used, heights, powers[at]), 30)

    def picture(self, used: Floats, heights: Floats, power: float) -> Picture:
        values = recipe.shorten_tail(used, power)
        low, span = values.min(), np.ptp(values)
        x, ticks = (values - low) / span, list[tuple[float, str]]()
        for place, value in zip(recipe.shorten_tail(LANDMARKS, power), LANDMARKS, strict=True):
            if all(abs((place - low) / span - taken) > 0.11 for taken, _ in ticks):
                ticks.append(((place - low) / span, number(value)))
        counts, edges = np.histogram(x, 15)
        across = Axis(-0.03, 1.08, "Megabytes used in a day", ticks=ticks)
        largest = used >= np.sort(used)[-5]
        dots = Dots(x, heights, colour=1 * largest, opacity=0.8)
        bars = Boxes(edges[:-1], 0, edges[1:], counts, colour=0, opacity=0.7, outline="paper")
        legend = {"The five heaviest users": 1}
        panels = [
            Panel("200 customers", across, Axis(-0.1, 1.1, ticks=[(0, "")]), [dots], legend=legend),
            Panel("Histogram", across, Axis(0, 70), [bars], note="how many are in each stretch"),
        ]
        caption = {
            1.0: "Most customers are crowded at the left, and a few use far more.",
            0.0: "On the log scale, 10 to 100 is as long a step as 100 to 1,000.",
        }.get(power, "The scale is changing, but no customer passes another.")
        figures = {"Skewness": skewness(values), "In the left quarter": f"{(x < 0.25).mean():.0%}"}
        return Picture(panels, caption, figures, layout="A;B", code=lines_of(recipe.shorten_tail))


Age = Annotated[float, Field(ge=20, le=80)]


class DragTheBins(Play):
    edges: tuple[Age, Age] = (40, 60)

    def show(self) -> Picture:
        random = np.random.default_rng(2)
        ages, heights = np.linspace(20.3, 79.7, 240), random.random(240)
        quits = 1 * (random.random(240) < np.where(abs(ages - 40) < 5, 0.8, 0.1))
        edges = np.sort(self.edges).round()
        bins, ends = recipe.bin_numbers(ages, edges), np.array([20, *edges, 80])
        sizes = np.bincount(bins, minlength=3)
        shares = np.bincount(bins, quits, 3) / sizes.clip(1)
        people: list[Mark] = [Dots(ages, heights, colour=quits), Segments(edges, -1, edges, 2)]
        people += [
            Handle(round(edge), 0.5, f"Edge {place + 1}", colour="accent", sets_x=f"edges.{place}")
            for place, edge in enumerate(self.edges)
        ]
        bars: list[Mark] = [Boxes(ends[:-1], 0, ends[1:], shares, colour=1, outline="paper")]
        bars += [
            Label(middle, share, f"{share:.0%} of {size}", side="above", bold=True)
            for middle, share, size in zip((ends[:-1] + ends[1:]) / 2, shares, sizes, strict=True)
            if size
        ]
        across, legend = Axis(20, 80, "Age"), {"Stays": 0, "Quits": 1}
        panels = [
            Panel("240 customers", across, Axis(-0.1, 1.1, ticks=[(0, "")]), people, legend=legend),
            Panel("Share who quit, in each bin", across, Axis(0, 1.15, percent=True), bars),
        ]
        low, high = edges
        caption = (
            f"A model now knows only whether an age is under {low:.0f}, under {high:.0f}, or more."
        )
        figures = {"Highest share": f"{shares.max():.0%}"}
        return Picture(panels, caption, figures, layout="A;B", code=lines_of(recipe.bin_numbers))


def long_tail(random: Generator, n: int, noise: float) -> Shaped:
    """The bill rises by the same amount each time that the megabytes double."""
    logs = random.normal(0, 1, n)
    return 0.5 * np.exp(logs) - EDGE, random.normal(logs, 1.2 * noise), np.zeros(n, np.int64)


class TryARecipe(PointPlay):
    """The steps change the field that runs across."""

    shapes = {"Long tail": long_tail, **CURVES}
    simulated = Fields(FieldScale("Megabytes", 481, 160), FieldScale("Bill", 60, 15))

    cap: bool = option(False, "Cap outliers", "At three standard deviations from the mean.")
    log: bool = option(False, "Take the log", "A field that reaches 0 is first moved up to 1.")
    bins: int = slider(1, "Bins", "Of equal count. With 1, the field is not binned.", 1, 10)

    def prepared(self) -> tuple[Floats, str]:
        """The field's values after the steps, and its new name."""
        field = self.fields.across
        # Positions are inexact, and a zero that came back as 0.0001 would have a far-off log.
        values, name = field.value(self.cloud.x).round(field.decimals + 2), field.name
        if self.cap:
            values = recipe.cap_outliers(values, values)
        if self.log:
            positive = values if values.min() > 0 else values - values.min() + 1
            values, name = recipe.shorten_tail(positive, 0), f"Log of {name}"
        if self.bins > 1:
            edges = Distribution.of(values).equal_count_cuts(self.bins)
            values, name = recipe.bin_numbers(values, edges) + 1.0, f"Bin of {name}"
        return values, name

    def show(self) -> Picture:
        (values, name), before, y = self.prepared(), self.cloud.x, self.cloud.y
        # Positions run from 0 to 1 whatever the steps, so that the dots glide.
        low, span = values.min(), float(np.ptp(values))
        across = Axis(-0.05, 1.05, name, origin=low, unit=span, whole=self.bins > 1)
        dots = Dots((values - low) / span, y, colour=0, glide=True)
        panels = [
            self.plane("As read", self.dots(), square=False),
            Panel("After the recipe", across, self.fields.up.axis, [dots]),
        ]
        old, new = (round(np.corrcoef(x, y)[0, 1], 2) + 0.0 for x in (before, values))
        figures = {
            "Skewness": f"{skewness(before)} → {skewness(values)}",
            "Correlation": with_minus(f"{old:.2f} → {new:.2f}"),
        }
        caption = (
            "The nearer the correlation is to 1 or −1, the better a straight line fits the dots."
        )
        return Picture(panels, caption, figures, layout="AB")
