"""Exponential smoothing, ARIMA, Theta, their combination, and the automatic forecast."""

from collections.abc import Iterator, Mapping
from typing import Annotated, Any, Literal, TypeVar

import numpy as np
from pydantic import BeforeValidator, Field

from analytics.base.options import option
from analytics.compose.forecast.options import InputOptions
from analytics.compose.forecast.procedure import Forecasting, TrainingSeries
from analytics.errors import InputError
from analytics.methods.forecasting.arima import ArimaFit, Regressors
from analytics.methods.forecasting.combination import (
    FAMILIES,
    CombinedFit,
    Fit,
    MemberFit,
    RootArimaFit,
    Weighting,
)
from analytics.methods.forecasting.forecaster import normalised_bic
from analytics.methods.forecasting.naive import first_adequate, is_far_behind
from analytics.methods.forecasting.orders import fit_arima
from analytics.methods.forecasting.outliers import Intervention, with_outliers
from analytics.methods.forecasting.recursions import ALPHA, DELTA, GAMMA, PHI
from analytics.methods.forecasting.smoothing import FORMS, SmoothingFit, smoothing_fits
from analytics.methods.forecasting.theta import SeasonKind, ThetaFit, fit_theta

Terms = Annotated[int, Field(ge=0, le=12)]
SmallOrder = Annotated[int, Field(ge=0, le=2)]
AnyMethod = TypeVar("AnyMethod", bound=Forecasting)


class SavedForms(Forecasting):
    """A method that can hand its settings to another, as to fit a form that an earlier fit saved."""

    def as_a(self, family: type[AnyMethod], form: Mapping[str, Any] | None = None) -> AnyMethod:
        shared = self.model_dump(include=set(family.model_fields) - {"forms"})
        if family is Smoothing and not shared.get("form"):  # as the search estimated it
            shared["grid_starts"] = False
        return family.parse(shared | {k: v for k, v in (form or {}).items() if k != "until"})

    def with_form(self, form: Mapping[str, Any]) -> Forecasting:
        marks: dict[str, type[Forecasting]] = {
            "form": Smoothing,
            "theta": Theta,
            "families": Combination,
        }
        method = self.as_a(next((marks[name] for name in marks if name in form), Arima), form)
        return method.but(intervals=self.intervals or method.intervals)


class ModelSearch(SavedForms):
    """A method that searches among models."""

    naive_check: bool = option(
        True,
        "Check against the naive forecast",
        "A search passes over any model that forecasts the last few seasons far worse than "
        "repeating the season before. Turned off, the information criterion alone decides.",
        expert=True,
    )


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

    @property
    def is_named(self) -> bool:
        return bool(self.form)

    def choose(self, series: TrainingSeries) -> tuple[SmoothingFit, list[Intervention]]:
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


class ArimaSearch(ModelSearch):
    steady_season: bool = option(
        False,
        "The season keeps its size",
        "The search differences by season when the season is strong. Turn this on to count only "
        "a fixed pattern as seasonal, and not one that grows or drifts.",
        expert=True,
    )


class Arima(InputOptions, ArimaSearch):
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

    @property
    def is_named(self) -> bool:
        return bool(self.order)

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


class Theta(SavedForms):
    """Forecasts from a smoothed level, half of the long-run slope, and the season."""

    key = "theta"
    title = "Theta"

    season: SeasonKind | None = option(
        None,
        "Season",
        "A moving season follows the latest years, and keeps only as much of the pattern as "
        "repeats. A fixed one is the classical method's: the mean of all years. Automatic lets it "
        "move if there are three full seasons, and otherwise tests for a fixed one.",
        labels={"absent": "No season"},
        simpler=("absent", "fixed"),
    )
    theta: float = option(
        2,
        "Theta",
        "The forecasts rise by 1 − 1/theta of the long-run slope: none of it at 1, half at 2, "
        "and nearly all at 20.",
        ge=1,
        le=1_000,
        simpler="lower",
        tries=(1, 1.5, 2, 3, 5, 20),
    )
    alpha: float | None = option(
        None,
        "Alpha",
        "How far each error moves the level.",
        ge=0.001,
        le=1,
        blank="estimated",
        expert=True,
    )

    def choose(self, series: TrainingSeries) -> tuple[ThetaFit, list[Intervention]]:
        return fit_theta(series.y, series.period, self.season, self.theta, self.alpha), []


class Combination(ArimaSearch):
    """Averages the forecasts of smoothing, ARIMA and Theta, whose errors partly cancel."""

    key = "combination"
    title = "Combination"

    families: tuple[Literal["smoothing", "arima", "theta"], ...] = option(
        tuple(FAMILIES),
        "Families",
        "Two or three. Each finds its own model, as it would alone.",
        labels=FAMILIES,
        tunable=False,
    )
    weighting: Weighting = option(
        "errors",
        "Weights",
        "By past errors, a family with half the mean squared error gets twice the weight.",
        labels={"errors": "By past errors"},
    )
    roots: bool = option(
        True,
        "ARIMA on square roots",
        "Roots steady the swings of a growing series, as the other families' seasons can. They are "
        "taken only if every value is above zero, and there is no other transformation.",
        expert=True,
    )
    family_forms: dict[str, dict[str, Any]] = option(
        {}, "Families' forms", "Each family's form from an earlier fit.", widget="hidden"
    )

    def choose(self, series: TrainingSeries) -> tuple[CombinedFit, list[Intervention]]:
        families = [family for family in FAMILIES if family in self.families]
        if len(families) < 2:
            raise InputError("A combination needs two or three families. Add another.")
        members: dict[str, MemberFit] = {
            family: self._member(family, series) for family in families
        }
        theta = members.get("theta")  # the others' searches have made the check already
        is_behind = isinstance(theta, ThetaFit) and is_far_behind(theta, series.y, series.period)
        unused = ["theta"] if is_behind and self.naive_check else []
        return CombinedFit.of(members, series.y, self.weighting, unused), []

    def _member(self, family: str, series: TrainingSeries) -> MemberFit:
        method = self.as_a(METHODS[family], self.family_forms.get(family, {}))
        takes_roots = self.roots and self.transform == "none" and series.y.min() > 0
        if isinstance(method, Arima) and takes_roots:
            return RootArimaFit(method.choose(series._replace(y=np.sqrt(series.y)))[0])
        return method.choose(series)[0]


class AutoForecast(InputOptions, ArimaSearch):
    """Finds a smoothing, an ARIMA and a Theta model for each series, and combines their forecasts."""

    key = "auto_forecast"
    title = "Automatic forecast"

    combined: bool = option(
        True,
        "Combine the families",
        "A combination usually forecasts best. Turned off, one model is kept, which is easier to "
        "read: the better of smoothing and ARIMA. Inputs, events and outliers need ARIMA alone.",
    )

    def choose(self, series: TrainingSeries) -> tuple[Fit, list[Intervention]]:
        if series.regressors or self.outliers or not self.combined:
            arima, outliers = self.as_a(Arima).choose(series)
            if series.regressors or outliers:  # only ARIMA can allow for them
                return arima, outliers
        if self.combined:
            return self.as_a(Combination).choose(series)
        smoothing, _ = self.as_a(Smoothing).choose(series)
        shared = ~np.isnan(arima.fitted())  # both are judged on the periods that both forecast

        def bic(fit: Fit) -> float:
            return normalised_bic((series.y - fit.fitted())[shared], fit.n_params)

        return arima if bic(arima) < bic(smoothing) else smoothing, []

    def remarks_on(self, fit: Fit) -> list[str]:
        text = "ARIMA forecasts alone, since the other families cannot allow for inputs, events or outliers."
        return [text] if self.combined and isinstance(fit, ArimaFit) else []


METHODS: dict[str, type[Smoothing | Arima | Theta]] = {
    method.key: method for method in (Smoothing, Arima, Theta)
}
