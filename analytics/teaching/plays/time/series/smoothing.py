"""Plays on exponential smoothing: following a series, and checking the errors."""

from functools import cached_property
from typing import Any

import numpy as np

from analytics.arrays import Floats
from analytics.methods.forecasting.patterns import acf
from analytics.teaching.plays.time.series.sales import (
    FORECAST,
    LENGTH,
    MONTHS,
    SALES,
    START,
    TIME,
    YEAR,
    YEARS,
    SalesPlay,
)
from analytics.teaching.stage.code import lines_of
from analytics.teaching.stage.marks import Boxes, Handle, Polyline, Segments
from analytics.teaching.stage.pictures import Axis, Film, Panel, Picture
from analytics.teaching.stage.play import dragged, slider
from analytics.teaching.textbook.time.holt_winters import (
    HoltState,
    SmoothingWeights,
    forecast,
    smooth,
)
from analytics.words import count, with_minus

SEEN = LENGTH - YEAR
SETTLED = 2 * YEAR  # earlier errors are not judged, since the model starts with no trend or season
LAGS = 18
ERRORS = Axis(-35, 35, ticks=[(-20, "−20"), (0, "0"), (20, "20")])


class SmoothingPlay(SalesPlay):
    alpha: float = slider(
        0.9, "Level weight", "How far the level moves to each value.", 0.05, 1, 0.05
    )
    gamma: float = slider(
        0.8, "Trend weight", "How far the trend moves to each change.", 0, 1, 0.05
    )
    delta: float = slider(
        0, "Season weight", "How far a month's extra moves each year.", 0, 1, 0.05
    )

    @cached_property
    def states(self) -> list[HoltState]:
        """What the model holds at the start, and after each month seen."""
        start = HoltState(START, 0, np.zeros(YEAR))
        weights = SmoothingWeights(self.alpha, self.gamma, self.delta)
        return [start, *smooth(self.sales[:SEEN], start, weights, multiplicative=False)]

    @cached_property
    def errors(self) -> Floats:
        """Each month's sales, less the forecast made a month before."""
        forecasts = [forecast(state, 1, 1, multiplicative=False)[0] for state in self.states[:-1]]
        return np.asarray(self.sales[:SEEN] - forecasts)

    def in_build(self) -> tuple[str, dict[str, Any]]:
        weights = self.model_dump(include={"alpha", "gamma", "delta"})
        return "smoothing", {"form": "winters_additive", **weights}


class SmoothAndForecast(SmoothingPlay):
    def show(self) -> Film:
        return Film(SEEN, lambda place: self.picture(place + 1), 5)

    def picture(self, month: int) -> Picture:
        x, sales, errors = MONTHS[:month], self.sales[:month], self.errors[:month]
        ahead = forecast(self.states[month], YEAR, 1, multiplicative=False)
        marks = [
            Polyline(MONTHS[:SEEN], self.sales[:SEEN], colour=SALES, width=1, opacity=0.4),
            Segments(x, sales - errors, x, sales, colour="muted", width=1),
            *self.line(month),
            Polyline(x, sales - errors, colour=FORECAST, width=2.5),
            Polyline(MONTHS[month : month + YEAR], ahead, colour=FORECAST, dashed=True),
        ]
        bars = Boxes(x - 0.4, 0, x + 0.4, errors, colour="muted")
        panels = [
            self.chart(
                marks, legend={"Actual": SALES, "Forecast (dashed: the year ahead)": FORECAST}
            ),
            Panel("Errors: actual less forecast", TIME, ERRORS, [bars]),
            self.memory(),
        ]
        recent = errors[-(SEEN - SETTLED) :]
        figures = {
            "Level weight": f"{self.alpha:.2f}",
            "Recent MAE": f"{abs(recent).mean():.1f}",
            "Forecasts too low": f"{(recent > 0).sum()} of {len(recent)}",
        }
        caption = (
            f"Month {month} was forecast at {sales[-1] - errors[-1]:.0f}, and sold {sales[-1]:.0f}. "
            f"The level is corrected by {self.alpha:.0%} of that error."
        )
        last = "updated =" if self.delta else "trend = gamma" if self.gamma else "level = alpha"
        code = lines_of(smooth, "level = alpha", last)
        return Picture(panels, caption, figures, layout="AAAAA;AAAAA;AAAAA;BBBCC;BBBCC", code=code)

    def memory(self) -> Panel:
        """How much each past month counts in the level. The latest counts for alpha."""
        ago = np.arange(8)
        shares = self.alpha * (1 - self.alpha) ** ago
        marks = [
            Boxes(ago - 0.4, 0, ago + 0.4, shares, colour=FORECAST, opacity=0.7),
            Handle(0, self.alpha, "The level weight", sets_y="alpha", colour="accent"),
        ]
        across = Axis(7.6, -0.8, "Months ago", whole=True)
        return Panel("Weight of each month", across, Axis(0, 1.1), marks)


class ShiftTheErrors(SmoothingPlay):
    lag: int = dragged(1, 1, LAGS, 1)

    def show(self) -> Picture:
        x, errors = MONTHS[SETTLED:SEEN], self.errors[SETTLED:]
        lags, correlations = np.arange(1, self.lag + 1), acf(errors, self.lag)
        limit = 1.96 / np.sqrt(len(errors))
        beyond = abs(correlations) > limit
        lines = [
            Polyline(x, errors, width=2.5),
            Polyline(x + self.lag, errors, colour=3, width=2.5, dashed=True),
        ]
        bars = [
            Boxes(0, -limit, LAGS + 1, limit, colour="muted", opacity=0.15),
            Boxes(lags - 0.3, 0, lags + 0.3, correlations, colour=np.where(beyond, "bad", "muted")),
            Handle(self.lag, 0, "The lag", sets_x="lag", colour=3),
        ]
        months, apart = Axis(SETTLED, SEEN, "Month", ticks=YEARS[2:-1]), count(self.lag, "month")
        panels = [
            Panel(
                "Errors",
                months,
                ERRORS,
                lines,
                legend={"As they were": "ink", f"Moved on by {apart}": 3},
            ),
            Panel(
                "Autocorrelation",
                Axis(0, LAGS + 1, "Lag, in months", whole=True),
                Axis(-1.2, 1.1),
                bars,
                note="Bars within the grey band could be chance.",
            ),
        ]
        likeness = "alike" if correlations[-1] > 0 else "opposite"
        verdict = f"tend to be {likeness}" if beyond[-1] else "show no clear link"
        figures = {
            "Lag": str(self.lag),
            "Autocorrelation": with_minus(f"{correlations[-1]:.2f}"),
            "Bars beyond the band": f"{beyond.sum()} of {self.lag}",
        }
        return Picture(panels, f"Errors {apart} apart {verdict}.", figures, layout="A;B")
