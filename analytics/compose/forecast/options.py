"""The options that the forecasting methods share."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from analytics.base.method import Method
from analytics.base.options import option
from analytics.methods.forecasting.dates import Interval
from analytics.methods.forecasting.forecaster import Transform, transformed
from analytics.methods.forecasting.history import MOST_STEPS, Filling, History, Summary, filled
from analytics.methods.forecasting.patterns import detect_period

LONGEST_PERIOD = 366
# In Python, one value may stand for a list of one.
Names = Annotated[tuple[str, ...], BeforeValidator(lambda it: [it] if isinstance(it, str) else it)]
Lag = Annotated[int, Field(ge=0, le=LONGEST_PERIOD)]


class SeriesOptions(Method):
    purpose = "forecast"
    targets = ("number",)

    series: Names = option(
        (),
        "More series",
        "Other fields to forecast, each with a model of its own.",
        widget="fields",
        levels=("continuous",),
        blank="just the target",
        when={"all_series": False},
    )
    all_series: bool = option(
        False, "Every series", "Forecast every continuous field, other than dates and inputs."
    )
    date: str | None = option(
        None,
        "Date field",
        "Dates, text such as JAN 1999, or numbers that count the periods. Automatic takes the "
        "first field of dates; with none, the rows are the periods, in order.",
        widget="field",
    )
    horizon: int = option(12, "Periods ahead", "How far to forecast.", ge=1, le=MOST_STEPS)
    holdout: int | None = option(
        None,
        "Periods held out",
        "The method is first tried without these last periods, and judged on them. The forecasts "
        "then use every period. Automatic holds out the horizon, up to a fifth of the series.",
        ge=0,
        le=MOST_STEPS,
    )
    period: int | None = option(
        None,
        "Seasonal period",
        "How many periods make one season: 12 for months, 1 for no season. "
        "Automatic follows the calendar, or else looks for a repeating pattern.",
        ge=1,
        le=LONGEST_PERIOD,
    )
    transform: Transform = option(
        "none",
        "Transformation",
        "Logs suit a series whose swings grow with its level.",
        labels={"log": "Natural log", "sqrt": "Square root"},
        expert=True,
    )
    interval: Interval | None = option(
        None, "Interval", "The length of one period. Rows within one are combined.", expert=True
    )
    first_date: str | None = option(
        None,
        "First row's date",
        "With an interval, this dates a file that has no date field. Write it like JAN 2020.",
        blank="none",
        expert=True,
    )
    aggregate: Summary = option(
        "sum",
        "Combine rows by",
        "How rows in the same period, such as transactions, become one value. Inputs are averaged.",
        labels={"min": "Minimum", "max": "Maximum"},
        expert=True,
    )
    fill: Filling | None = option(
        None,
        "Fill gaps with",
        "Automatic interpolates, following the season, except that a period with no "
        "transactions to sum is zero. Filled values are left out of the errors.",
        labels={"interpolate": "Interpolation", "previous": "The value before"},
        expert=True,
    )
    start: str | None = option(
        None, "Estimate from", "Ignore what came before this date.", blank="the start", expert=True
    )
    end: str | None = option(
        None, "Estimate up to", "Ignore what came after this date.", blank="the end", expert=True
    )
    confidence: float = option(
        95,
        "Confidence (%)",
        "How often the interval should hold the true value.",
        ge=50,
        le=99.9,
        expert=True,
    )
    forms: dict[str, dict[str, Any]] = option(
        {},
        "Saved forms",
        "Each series' form from an earlier fit, to estimate anew.",
        widget="hidden",
    )

    def period_of(self, history: History) -> tuple[int, list[str]]:
        """The seasonal period, with a remark if it had to be looked for in the values."""
        if period := self.period or history.axis.period:
            return period, []
        period = detect_period(transformed(filled(history.y, "interpolate"), self.transform))
        found = f"A seasonal period of {period}" if period > 1 else "No seasonal period"
        return period, [f"{found} was found in the values. Set the period if you know better."]

    def judged_on(self) -> str:
        names = {"series", "all_series", "date", "interval", "aggregate", "end", "holdout"}
        return self.model_dump_json(
            include=names | ({"horizon"} if self.holdout is None else set())
        )


class InputOptions(SeriesOptions):
    """For the methods that take inputs and events."""

    outliers: bool = option(
        False, "Detect outliers", "Find and allow for spikes, level shifts and shocks that fade."
    )
    lags: tuple[Lag, ...] = option(
        (0,),
        "Lags of the inputs",
        "With 0, 1 each input acts in its own period and the next.",
        expert=True,
    )
    future: dict[str, str | float | tuple[str | float, ...]] = option(
        {},
        "Future inputs",
        "A value for each coming period, with spaces between. They can also be rows at the end of "
        "the file in which the target is blank.",
        widget="case",
        blank="from the file",
        expert=True,
    )
    future_rule: Literal["last", "mean"] = option(
        "last",
        "Later inputs",
        "What an input is taken to be once its known values run out.",
        labels={"last": "Its last value", "mean": "Its mean"},
        expert=True,
    )
    pulses: Names = option(
        (),
        "Pulses at",
        "Dates, with commas between, of events that lasted one period.",
        blank="none",
        expert=True,
    )
    steps: Names = option(
        (),
        "Steps at",
        "Dates, with commas between, from which the level changed for good.",
        blank="none",
        expert=True,
    )
