"""A question to put to the forecasts of many series."""

from typing import Literal

from analytics.base.method import Method, Probe
from analytics.base.options import option
from analytics.base.report import Block, Text
from analytics.compose.forecast.model import ForecastModel
from analytics.dataset.dataset import Dataset
from analytics.dataset.fields import TargetKind
from analytics.errors import InputError
from analytics.methods.forecasting.describing import describe_one


class OneSeries(Probe):
    """Everything about one of the series."""

    title = "One series in detail"
    any_field = True

    series: str | None = option(
        None,
        "Series",
        "One of those forecast.",
        widget="field",
        levels=("continuous",),
        blank="the first",
    )
    show: Literal["Forecast", "Holdout", "Model", "Residuals", "Patterns"] = option(
        "Forecast", "Show", "Which part of its report."
    )

    @classmethod
    def applies(cls, method: Method, kind: TargetKind | None) -> bool:
        return bool(getattr(method, "series", ()) or getattr(method, "all_series", False))

    def answer(self, model: ForecastModel, data: Dataset) -> list[Block]:
        report = describe_one(model.one(self.series), model.horizon)
        if self.show not in report.sections:
            raise InputError("No periods were held out. Set “Periods held out” and fit again.")
        return [Text(text=" ".join(report.readings)), *report.sections[self.show]]
