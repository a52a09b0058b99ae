"""The options that the forecasting methods share."""

from collections.abc import Collection
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from analytics.base.method import ForecastMethod
from analytics.base.options import option
from analytics.dataset.dataset import Dataset
from analytics.errors import InputError
from analytics.methods.forecasting.forecaster import Transform, apply_transform
from analytics.methods.forecasting.history import MAX_STEPS, Filling, History, Summary, fill_missing
from analytics.methods.forecasting.intervals import IntervalKind
from analytics.methods.forecasting.patterns import detect_period
from analytics.methods.forecasting.time_axis.dates import Interval
from analytics.methods.forecasting.time_axis.spellings import SPELLINGS, Spelling, Times
from analytics.methods.forecasting.time_axis.time_fields import find_times

MAX_SEASON = 366
# In Python, one value may stand for a list of one.
Names = Annotated[tuple[str, ...], BeforeValidator(lambda x: [x] if isinstance(x, str) else x)]
Lag = Annotated[int, Field(ge=0, le=MAX_SEASON)]


class SeriesOptions(ForecastMethod):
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
        False,
        "Every series",
        "Forecast every continuous field, other than dates and inputs.",
        tunable=False,
    )
    date: str | None = option(
        None,
        "Date field",
        "Dates, text such as JAN 1999 or 2024-W05, years, or numbers that count the periods. "
        "Automatic finds the field; with none, the rows are the periods, in order.",
        widget="field",
    )
    horizon: int = option(
        12, "Periods ahead", "How far to forecast.", ge=1, le=MAX_STEPS, tunable=False
    )
    holdout: int | None = option(
        None,
        "Periods held out",
        "The method is first tried without these last periods, and judged on them. The forecasts "
        "then use every period. Automatic holds out the horizon, up to a fifth of the series.",
        ge=0,
        le=MAX_STEPS,
        tunable=False,
    )
    period: int | None = option(
        None,
        "Seasonal period",
        "How many periods make one season: 12 for months, 1 for no season. "
        "Automatic follows the calendar, or else looks for a repeating pattern.",
        ge=1,
        le=MAX_SEASON,
        tries=(1, 4, 7, 12),
    )
    transform: Transform = option(
        "none",
        "Transformation",
        "Logs suit a series whose swings grow with its level.",
        labels={"log": "Natural log", "sqrt": "Square root"},
        expert=True,
    )
    date_part: str | None = option(
        None,
        "Part of the year",
        "Where the date field holds only years, the field of months, quarters or weeks.",
        widget="field",
        expert=True,
    )
    date_format: Spelling | None = option(
        None,
        "Dates are written",
        "What 01/02/2024 or 202405 means, where the other values do not settle it.",
        labels=SPELLINGS,
        expert=True,
        tunable=False,
    )
    fiscal_start: int | None = option(
        None,
        "Fiscal year's first month",
        "From 1 to 12. It puts calendar months in order within a fiscal year.",
        ge=1,
        le=12,
        blank="ask if needed",
        expert=True,
        tunable=False,
    )
    row_order: Literal["oldest_first", "newest_first"] | None = option(
        None,
        "Order of the rows",
        "Takes the rows as the periods, in this order, whatever dates they have.",
        labels={"oldest_first": "Oldest first", "newest_first": "Newest first"},
        blank="by their dates",
        expert=True,
        tunable=False,
    )
    split_with: Names = option(
        (),
        "Also split by",
        "More fields to split by, for one series of each combination, such as store and product.",
        widget="fields",
        blank="nothing",
        expert=True,
    )
    interval: Interval | None = option(
        None,
        "Interval",
        "The length of one period. Rows within one are combined.",
        expert=True,
        tunable=False,
    )
    first_date: str | None = option(
        None,
        "First row's date",
        "With an interval, this dates a file that has no date field. Write it like JAN 2020.",
        blank="none",
        expert=True,
    )
    aggregate: Summary | None = option(
        None,
        "Combine rows by",
        "How rows in the same period become one value. Automatic sums what are clearly "
        "transactions, and otherwise asks. Inputs are averaged.",
        labels={"min": "Minimum", "max": "Maximum"},
        expert=True,
        tunable=False,
    )
    skip_closed: bool = option(
        True,
        "Skip closed days",
        "Days of the week, hours or months that never occur are no gaps, and get no forecast.",
        expert=True,
        tunable=False,
    )
    keep_repeats: bool = option(
        False,
        "Count repeated rows",
        "Otherwise a series' row that repeats another's time and value counts once.",
        expert=True,
        tunable=False,
    )
    keep_partial: bool = option(
        False,
        "Keep partial periods",
        "Otherwise a period that lacks some of its days, or of the series in a total, is left out.",
        expert=True,
        tunable=False,
    )
    fill: Filling | None = option(
        None,
        "Fill gaps with",
        "Automatic interpolates, following the season, except that a period with no "
        "transactions to sum is zero. Filled values are left out of the errors.",
        labels={"interpolate": "Interpolation", "previous": "The value before"},
        expert=True,
        tunable=False,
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
        tunable=False,
    )
    intervals: IntervalKind | None = option(
        None,
        "Intervals",
        "The model's formula takes the model to be right, so its intervals run too narrow. "
        "Calibrated ones allow for that. Automatic keeps the formula only for a smoothing form "
        "or ARIMA orders that you give, as other programs do.",
        labels={"formula": "By the model's formula"},
        expert=True,
        tunable=False,
    )
    forms: dict[str, dict[str, Any]] = option(
        {},
        "Saved forms",
        "Each series' form from an earlier fit, to estimate anew.",
        widget="hidden",
    )

    @property
    def is_named(self) -> bool:
        """Whether the user gave the model's form, so that nothing is searched for."""
        return False

    def times_in(self, data: Dataset, others: Collection[str]) -> Times | None:
        """The rows' times, unless they are taken in order. `others` are not looked at."""
        if self.date and self.row_order:
            message = "Choose a date field (date) or an order of rows (row_order), not both."
            raise InputError(message)
        if self.row_order or (self.first_date and not self.date):
            return None
        return find_times(
            data, others, self.date, self.date_part, self.date_format, self.fiscal_start
        )

    def period_of(self, history: History) -> tuple[int, list[str]]:
        """The seasonal period, with a remark if it had to be looked for in the values."""
        if period := self.period or history.axis.period:
            return period, []
        period = detect_period(
            apply_transform(fill_missing(history.y, "interpolate"), self.transform)
        )
        found = f"A seasonal period of {period}" if period > 1 else "No seasonal period"
        return period, [f"{found} was found in the values. Set the period if you know better."]

    def judged_on(self) -> str:
        names = {"series", "all_series", "date", "interval", "aggregate", "end", "holdout"}
        if self.holdout is None:
            names.add("horizon")
        # These are named only when set, so that models saved without them stay comparable.
        rarer = {"date_part", "date_format", "fiscal_start", "row_order", "split_with"}
        rarer |= {"skip_closed", "keep_repeats", "keep_partial"}
        shown = self.but(aggregate=self.aggregate or "sum")  # automatic never combines otherwise
        return shown.model_dump_json(include=names | (rarer & set(self.changed())))


class InputOptions(SeriesOptions):
    """For the methods that take inputs and events."""

    outliers: bool = option(
        False,
        "Detect outliers",
        "Find and allow for spikes, level shifts and shocks that fade.",
        simpler="lower",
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
        tunable=False,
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
