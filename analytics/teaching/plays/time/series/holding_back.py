"""A play on testing a forecast: hold back a year, and compare with repeating the year before."""

import numpy as np

from analytics.arrays import Floats
from analytics.base.options import option
from analytics.methods.forecasting.recursions import ALPHA, DELTA, GAMMA
from analytics.methods.forecasting.smoothing import smoothing_fits
from analytics.teaching.plays.time.series.sales import FORECAST, MONTHS, SALES, TIME, YEAR
from analytics.teaching.plays.time.series.smoothing import SEEN, SETTLED, SmoothingPlay
from analytics.teaching.stage.code import lines_of
from analytics.teaching.stage.layers import cursor
from analytics.teaching.stage.marks import Area, Dots, Handle, Label, Mark, Polyline, Segments
from analytics.teaching.stage.pictures import Axis, Panel, Picture
from analytics.teaching.stage.play import dragged
from analytics.teaching.textbook.time.holt_winters import forecast

NAIVE = 2  # its colour
ORIGINS = range(SETTLED, SEEN + 1)  # each can be the last month seen


class ForecastAhead(SmoothingPlay):
    """Build's own method, which takes its starting trend and season from the months seen."""

    reveal: bool = option(False, "Reveal the future", "Show what happened next.")
    origin: int = dragged(48, SETTLED, SEEN, 1)

    def year_ahead(self, origin: int) -> tuple[Floats, Floats]:
        """The forecasts from so many months of sales, and their standard errors."""
        weights = {ALPHA: self.alpha, GAMMA: self.gamma, DELTA: self.delta}
        [model] = smoothing_fits(self.sales[:origin], YEAR, "winters_additive", given=weights)
        return model.forecast(YEAR)

    def maes(self, origin: int) -> Floats:
        """The mean absolute errors of the model and of naive, over the year that follows."""
        forecasts = [self.year_ahead(origin)[0], self.sales[origin - YEAR : origin]]
        return np.asarray(abs(self.sales[origin : origin + YEAR] - forecasts).mean(axis=1))

    def show(self) -> Picture:
        origin, (ahead, std_errors) = self.origin, self.year_ahead(self.origin)
        x, reach, height = MONTHS[origin : origin + YEAR], 1.96 * std_errors, self.height
        band = np.append(ahead - reach, (ahead + reach)[::-1])
        marks: list[Mark] = [
            Area(np.append(x, x[::-1]), band, colour=FORECAST, opacity=0.15),
            Segments(origin, height.low, origin, height.high, colour="muted"),
            *self.line(origin),
            Polyline(x, self.sales[origin - YEAR : origin], colour=NAIVE, dashed=True),
            Polyline(x, ahead, colour=FORECAST, width=3),
            Handle(
                origin, height.low + 10, "The last month seen", sets_x="origin", colour="accent"
            ),
        ]
        figures, record, highest = {"Months seen": str(origin)}, list[Mark](), 20.0
        if self.reveal:
            marks.append(Dots(x, self.sales[origin : origin + YEAR], colour=SALES, hollow=True))
            model, naive = np.transpose([self.maes(at) for at in ORIGINS])
            for name, maes, colour in (("Model", model, FORECAST), ("Naive", naive, NAIVE)):
                now = maes[ORIGINS.index(origin)]
                record += [Polyline(ORIGINS, maes, colour=colour), cursor(origin, now, colour)]
                figures[f"{name} MAE"] = f"{now:.1f}"
                highest = max(highest, maes.max())
            figures["The model wins"] = f"{(model < naive).sum()} of {len(ORIGINS)} tests"
        else:
            record.append(Label(SEEN / 2, highest / 2, "Reveal the future to see", backed=True))
        panels = [
            self.chart(marks, legend={"Actual": SALES, "Model": FORECAST, "Naive": NAIVE}),
            Panel("MAE of a test from each month", TIME, Axis(0, 1.1 * highest), record),
        ]
        caption = (
            f"The shaded 95% interval reaches {reach[0]:.0f} each way for the next month, "
            f"and {reach[-1]:.0f} for a year ahead."
        )
        return Picture(panels, caption, figures, layout="A;A;B", code=lines_of(forecast))
