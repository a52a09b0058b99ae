"""A shop's monthly sales, made from a trend, a season and noise."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from analytics.arrays import Floats
from analytics.teaching.stage.marks import Colour, Dots, Handle, Mark, Polyline, Segments
from analytics.teaching.stage.pictures import Axis, Panel, Picture
from analytics.teaching.stage.play import Play, slider

YEAR, LENGTH, START = 12, 72, 100
MONTHS = np.arange(1, LENGTH + 1)
WAVE = np.cos(2 * np.pi * MONTHS / YEAR)  # it peaks each December
YEARS = [(month, str(month)) for month in range(0, LENGTH + 1, YEAR)]
TIME = Axis(0, LENGTH + 1, "Month", ticks=YEARS)
SALES, FORECAST = 0, 1  # their colours


class SalesPlay(Play):
    trend: float = slider(70, "Trend", "How much sales rise over the six years.", -40, 100, 5)
    season: float = slider(0, "Season", "How far December lies above the trend.", 0, 30)
    noise: float = slider(6, "Noise", "The usual size of a month's random change.", 0, 15)
    sample: int = slider(1, "Sample", "Each number gives other noise.", 1, 20)

    @cached_property
    def parts(self) -> Floats:
        """The trend, the season and the noise, by month."""
        luck = np.random.default_rng(self.sample).normal(size=LENGTH)
        return np.array([self.trend * MONTHS / LENGTH, self.season * WAVE, self.noise * luck])

    @cached_property
    def sales(self) -> Floats:
        return np.asarray(START + self.parts.sum(axis=0))

    def line(self, months: int) -> list[Mark]:
        """The first months' sales."""
        x, y = MONTHS[:months], self.sales[:months]
        return [Polyline(x, y, colour=SALES, width=1.2), Dots(x, y, colour=SALES, size=0.65)]

    @property
    def height(self) -> Axis:
        """It suits the sales, and does not move with a forecast."""
        return Axis(self.sales.min() - 25, self.sales.max() + 25)

    def chart(self, marks: Sequence[Mark], legend: dict[str, Colour]) -> Panel:
        return Panel("Sales", TIME, self.height, marks, legend=legend)


class BuildASeries(SalesPlay):
    def show(self) -> Picture:
        trend, season, noise = self.parts
        fell = np.diff(self.sales) < 0
        falls = Dots(MONTHS[1:][fell], self.sales[1:][fell], colour="bad", size=0.9)
        band = Segments(
            0, [-self.noise, self.noise], LENGTH, [-self.noise, self.noise], dashed=True, width=1
        )
        legend: dict[str, Colour] = {"Lower than the month before": "bad"}
        panels = [
            Panel("Sales", TIME, Axis(20, 250), [*self.line(LENGTH), falls], legend=legend),
            self.part("trend", trend, LENGTH, Axis(-50, 115)),
            self.part("season", season, 3 * YEAR, Axis(-36, 36)),
            self.part("noise", noise, 3 * YEAR, Axis(-36, 36), band),
        ]
        figures = {
            name.title(): f"{getattr(self, name):.0f}" for name in ("trend", "season", "noise")
        }
        figures["Months that fell"] = f"{fell.mean():.0%}"
        caption = f"Each month's sales are {START}, plus the trend, the season and the noise."
        return Picture(panels, caption, figures, layout="AAA;AAA;AAA;BCD;BCD")

    def part(self, name: str, values: Floats, month: int, height: Axis, *guides: Mark) -> Panel:
        knob = Handle(month, getattr(self, name), f"The {name}", sets_y=name, colour="accent")
        marks = [Polyline(MONTHS, values, colour="accent", width=1.5), *guides, knob]
        return Panel(name.title(), Axis(0, LENGTH + 5, ticks=[]), height, marks)
