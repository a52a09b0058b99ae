"""Writes the functions that a script's models need, and the calls that repeat each fit."""

from collections.abc import Iterator, Sequence

import numpy as np

from analytics.methods.forecasting.arima import ArimaFit
from analytics.methods.forecasting.combination import (
    CombinedFit,
    Fit,
    MemberFit,
    RootArimaFit,
)
from analytics.methods.forecasting.counterpart.arima import arima_settings, write_arima
from analytics.methods.forecasting.counterpart.combination import write_combination
from analytics.methods.forecasting.counterpart.intervals import table_call, write_intervals
from analytics.methods.forecasting.counterpart.smoothing import smoothing_settings, write_smoothing
from analytics.methods.forecasting.counterpart.theta import theta_settings, write_theta
from analytics.methods.forecasting.forecaster import Forecaster
from analytics.methods.forecasting.smoothing import SmoothingFit
from analytics.methods.forecasting.theta import ThetaFit
from analytics.pycode import CallCode, RawCode, Script, call

TRANSFORMS = {"none": "{}", "log": "np.log({})", "sqrt": "np.sqrt({})"}
FILLS = {"previous": "{0}.ffill()", "mean": "{0}.fillna({0}.mean())", "zero": "{0}.fillna(0)"}


class FitWriter:
    """Writes the fits of `models`, whose gaps are filled as `fill` says."""

    def __init__(self, code: Script, models: Sequence[Forecaster], fill: str) -> None:
        self.code, self.models, self.fill = code, models, fill
        # Whether the families give the parts of a forecast to work on, rather than its table.
        self.in_parts = any(
            model.intervals != "formula" or isinstance(model.fit, ThetaFit | CombinedFit)
            for model in models
        )

    def write_functions(self) -> None:
        code, fits = self.code, [fit for model in self.models for fit in _within(model.fit)]
        if self.in_parts:
            _write_parts(code)
            code.blank()
        write_intervals(code, self.models)
        if any(map(self._fills_by_season, self.models)):
            code.blank()
            _write_interpolated(code)
        if arimas := [fit for fit in fits if isinstance(fit, ArimaFit)]:
            code.blank()
            write_arima(code, arimas, self.in_parts)
        if any(isinstance(fit, SmoothingFit) for fit in fits):
            code.blank()
            write_smoothing(code, self.in_parts)
        if thetas := [fit for fit in fits if isinstance(fit, ThetaFit)]:
            code.blank()
            write_theta(code, thetas)
        if combined := [fit for fit in fits if isinstance(fit, CombinedFit)]:
            code.blank()
            write_combination(code, combined)

    def write_fit(self, name: str, model: Forecaster, series: str, steps: int) -> None:
        """Defines `name` as the model's forecasts. `series` is the code for its values."""
        code, fit, filled = self.code, model.fit, self._filled(model, series)
        if isinstance(fit, CombinedFit):
            for family, member in fit.used.items():
                code.comment(f"{member.title}.")
                self._assign(f"by_{family}", _fit_call(member, filled, steps))
            members = [RawCode(f"by_{family}") for family in fit.used]
            equal = {"equal": True} if fit.weighting == "equal" else {}
            self._assign("fit", call("combination", RawCode(filled), members, **equal))
        else:
            self._assign("fit" if self.in_parts else name, _fit_call(fit, filled, steps))
        if self.in_parts:
            self._assign(name, table_call(model, TRANSFORMS[model.transform].format(series)))

    def _assign(self, name: str, value: CallCode) -> None:
        if "bounds" in value.named:
            self.code.comment(
                "The bounds hold still any weights that were given, or reached a limit."
            )
        self.code.write(f"{name} = $value", value=value)

    def _filled(self, model: Forecaster, series: str) -> str:
        """The code for the series on the modelled scale, without gaps."""
        has_gaps = np.isnan(model.history.y).any()
        if has_gaps and self.fill != "interpolate":
            series = FILLS[self.fill].format(series)
        series = TRANSFORMS[model.transform].format(series)
        if self._fills_by_season(model):
            return f"interpolated({series}, {model.period})"
        return series + ".interpolate()" * bool(has_gaps and self.fill == "interpolate")

    def _fills_by_season(self, model: Forecaster) -> bool:
        y = model.history.y
        is_seasonal = 1 < model.period <= len(y) // 2
        return self.fill == "interpolate" and is_seasonal and bool(np.isnan(y).any())


def _within(fit: Fit | MemberFit) -> Iterator[Fit | MemberFit]:
    """A fit, and every fit that it is made of."""
    yield fit
    if isinstance(fit, RootArimaFit):
        yield fit.roots
    elif isinstance(fit, CombinedFit):
        for member in fit.used.values():
            yield from _within(member)


def _fit_call(fit: MemberFit, series: str, steps: int) -> CallCode:
    match fit:
        case RootArimaFit():
            return call("squared", _fit_call(fit.roots, f"np.sqrt({series})", steps))
        case ArimaFit():
            return call("arima", RawCode(series), steps, **arima_settings(fit))
        case ThetaFit():
            return call("theta", RawCode(series), steps, **theta_settings(fit))
    return call("smoothing", RawCode(series), steps, **smoothing_settings(fit))


def _write_parts(code: Script) -> None:
    code.use("collections", "namedtuple")
    code.comment(
        "A fit has forecasts and their standard errors; one-step forecasts of the past and the "
        "usual sizes of their errors; and, if it is a combination, how far its members disagree."
    )
    code.write('Fit = namedtuple("Fit", "mean error fitted sizes spread", defaults=[0])')
    code.blank()
    code.write(
        """
        def rms(errors):
            return np.sqrt((errors**2).mean())
        """
    )


def _write_interpolated(code: Script) -> None:
    code.use("statsmodels.tsa.seasonal", "seasonal_decompose")
    code.write(
        '''
        def interpolated(y, period):
            """Fill the gaps with straight lines, plus the season."""
            season = 0
            for _ in range(4):
                whole = season + (y - season).interpolate()
                season = seasonal_decompose(whole, period=period).seasonal
            return whole
        '''
    )
