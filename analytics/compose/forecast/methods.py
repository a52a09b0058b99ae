"""Exponential smoothing, ARIMA, and the automatic choice between them."""

from collections.abc import Iterator, Mapping
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BeforeValidator, Field

from analytics.base.options import option
from analytics.compose.forecast.options import InputOptions
from analytics.compose.forecast.procedure import Forecasting, TrainingSeries
from analytics.methods.forecasting.arima import ArimaFit, Regressors
from analytics.methods.forecasting.forecaster import Fit, normalised_bic
from analytics.methods.forecasting.naive import first_adequate
from analytics.methods.forecasting.orders import fit_arima
from analytics.methods.forecasting.outliers import Intervention, with_outliers
from analytics.methods.forecasting.recursions import ALPHA, DELTA, GAMMA, PHI
from analytics.methods.forecasting.smoothing import FORMS, SmoothingFit, smoothing_fits

Terms = Annotated[int, Field(ge=0, le=12)]
SmallOrder = Annotated[int, Field(ge=0, le=2)]


class ModelSearch(Forecasting):
    """A method that searches among models, or fits a form that an earlier search saved."""

    naive_check: bool = option(
        True,
        "Check against the naive forecast",
        "A search passes over any model that forecasts the last few seasons far worse than "
        "repeating the season before. Turned off, the information criterion alone decides.",
        expert=True,
    )

    def with_form(self, form: Mapping[str, Any]) -> Forecasting:
        family = Smoothing if "form" in form else Arima
        shared = self.model_dump(include=set(family.model_fields) - {"forms"})
        if family is Smoothing and not shared.get("form"):  # as the search estimated it
            shared["grid_starts"] = False
        return family.parse(shared | {name: v for name, v in form.items() if name != "until"})


def _yes_or_no(answer: Any) -> Any:
    return ("no", "yes")[answer] if isinstance(answer, bool) else answer


def _weight(title: str, help: str) -> Any:
    return option(None, title, help, ge=0, le=1, blank="estimated", expert=True)


class Smoothing(ModelSearch):
    """Forecasts from a running level, trend and season, in which recent values count most."""

    key = "smoothing"
    title = "Exponential smoothing"

    form: Literal[tuple(FORMS)] | None = option(  # type: ignore[valid-type]
        None,
        "Form",
        "Which trend and which season. Automatic takes the best by AICc.",
        labels={key: form.title for key, form in FORMS.items()},
        simpler=("simple",),
    )
    errors: Literal["constant", "relative"] | None = option(
        None,
        "Size of errors",
        "Relative errors grow with the level. Automatic tries both when it chooses the form, "
        "and is constant (least squares) otherwise.",
        expert=True,
    )
    alpha: float | None = _weight("Alpha", "How far each error moves the level.")
    gamma: float | None = _weight("Gamma", "How far a change of level moves the trend.")
    delta: float | None = _weight("Delta", "How far each error moves the season.")
    phi: float | None = _weight("Phi", "The share of a damped trend that lasts each period.")
    least_weight: float | None = option(
        None,
        "Least alpha and delta",
        "Weights near zero freeze the level and the season. Automatic keeps them from 0.1 up "
        "when it chooses the form (less for a long series), and from zero otherwise.",
        ge=0,
        le=0.5,
        expert=True,
    )
    grid_starts: bool = option(
        True,
        "Start from a grid of weights",
        "The error can have several minima, and a grid of starts finds the lowest. Turned off, "
        "two starts are tried, as they are when the form is automatic.",
        when={"form": list(FORMS)},
        expert=True,
    )

    def choose(self, series: TrainingSeries) -> tuple[Fit, list[Intervention]]:
        weights = {ALPHA: self.alpha, GAMMA: self.gamma, DELTA: self.delta, PHI: self.phi}
        given = {index: weight for index, weight in weights.items() if weight is not None}
        relative = None if self.errors is None else self.errors == "relative"
        y, period = series.y, series.period
        grid = bool(self.form) and self.grid_starts
        fits = smoothing_fits(y, period, self.form, relative, given, self.least_weight, grid)
        if self.form or given or not self.naive_check:
            return next(fits), []

        def candidates() -> Iterator[SmoothingFit]:
            yield from fits
            # A level that never moves and a season that is wholly replaced: the naive forecast.
            yield from smoothing_fits(y, period, "seasonal", relative, {ALPHA: 0, DELTA: 1})

        return first_adequate(candidates(), y, period), []


class ArimaSearch(InputOptions, ModelSearch):
    steady_season: bool = option(
        False,
        "The season keeps its size",
        "The search differences by season when the season is strong. Turn this on to count only "
        "a fixed pattern as seasonal, and not one that grows or drifts.",
        expert=True,
    )


class Arima(ArimaSearch):
    """Forecasts from the series' own past values and past errors, and from any inputs and events."""

    key = "arima"
    title = "ARIMA"
    example = {"target": "sales", "inputs": ["age"]}

    order: tuple[Terms, SmallOrder, Terms] | None = option(
        None, "Orders p, d, q", "Past values, differences and past errors, such as 0, 1, 1."
    )
    seasonal_order: tuple[SmallOrder, SmallOrder, SmallOrder] | None = option(
        None,
        "Seasonal P, D, Q",
        "The same, a season apart. Left empty, they are searched for only if p, d and q are.",
    )
    constant: Annotated[Literal["yes", "no"] | None, BeforeValidator(_yes_or_no)] = option(
        None,
        "Constant",
        "The mean of the differenced series; after one difference, a steady drift. "
        "With orders given, automatic includes it only if there is no differencing.",
        expert=True,
        simpler=("no", "yes"),
    )

    def choose(self, series: TrainingSeries) -> tuple[ArimaFit, list[Intervention]]:
        y, period, given, axis = series
        constant = None if self.constant is None else self.constant == "yes"

        def candidates(regressors: Regressors) -> Iterator[ArimaFit]:
            orders = self.order, self.seasonal_order
            yield (best := fit_arima(y, period, regressors, *orders, constant, self.steady_season))
            if not best.orders.D:
                yield fit_arima(y, period, regressors, constant=constant, seasonal_d=1)
            yield fit_arima(y, period, regressors, (0, 0, 0), (0, 1, 0), constant)  # the naive one

        def search(regressors: Regressors) -> ArimaFit:
            if self.order or self.seasonal_order or not self.naive_check:
                return next(candidates(regressors))
            return first_adequate(candidates(regressors), y, period)

        return with_outliers(search, given, axis) if self.outliers else (search(given), [])


class AutoForecast(ArimaSearch):
    """Finds the best smoothing model and the best ARIMA model for each series, and keeps the better."""

    key = "auto_forecast"
    title = "Automatic forecast"

    def choose(self, series: TrainingSeries) -> tuple[Fit, list[Intervention]]:
        settings = self.model_dump(include={"outliers", "steady_season", "naive_check"})
        arima, outliers = Arima(**settings).choose(series)
        if series.regressors or outliers:  # only ARIMA can allow for them
            return arima, outliers
        smoothing, _ = Smoothing(naive_check=self.naive_check).choose(series)
        shared = ~np.isnan(arima.fitted())  # both are judged on the periods that both forecast

        def bic(fit: Fit) -> float:
            return normalised_bic((series.y - fit.fitted())[shared], fit.n_params)

        return arima if bic(arima) < bic(smoothing) else smoothing, []
