"""From a fit to its table of forecasts and limits."""

from collections.abc import Sequence

import numpy as np

from analytics.methods.forecasting.combination import CombinedFit
from analytics.methods.forecasting.counterpart.numbers import rounded
from analytics.methods.forecasting.forecaster import Forecaster
from analytics.methods.forecasting.intervals import MIN_DF, MIN_HALF_LIFE, has_fixed_drift, optimism
from analytics.pycode import CallCode, RawCode, Script, call

INVERSES = {"none": "{}", "log": "np.exp({})", "sqrt": "{}.clip(lower=0) ** 2"}


def write_intervals(code: Script, models: Sequence[Forecaster]) -> None:
    """Defines `with_interval`, and `calibrated` if any of the `models` needs it."""
    first, has_t = models[0], any(model.intervals == "calibrated" for model in models)
    code.use("scipy.stats", "t as student" if has_t else "norm")
    code.write(
        f'''
        def with_interval(mean, error{", df=np.inf" * has_t}):
            """Forecasts and their {first.confidence:g}% interval, in the series' own units."""
            margin = {"student.ppf($share, df)" if has_t else "norm.ppf($share)"} * error
            columns = {{"Forecast": mean, "Lower": mean - margin, "Upper": mean + margin}}
            return {INVERSES[first.transform].format("pd.DataFrame(columns)")}
        ''',
        share=round(0.5 + first.confidence / 200, 12),
    )
    if not has_t:
        return
    code.blank()
    code.write(
        '''
        def calibrated(y, fit, optimism, runs=True, fixed_drift=False):
            """Correct the formula's standard errors by the errors that the fit really made.

            `optimism` is how much more new errors vary than fitted ones, given the parameters.
            """
            # Each one-step error as a multiple of the size that the formula expects.
            errors = ((y - fit.fitted) / fit.sizes).dropna()
            n, ahead = len(errors), np.arange(1, len(fit.mean) + 1)
            recent = (errors**2).ewm(halflife=max($half_life, n / 10)).mean().iloc[-1]
            variance = fit.error**2 * recent * optimism
            if runs:  # errors that stay on one side add up faster than independent ones
                lengths = ahead.clip(max=max(n // 2, 1))
                sums = np.array([rms(errors.rolling(h).sum()) for h in lengths])
                ratios = (sums / rms(errors)) ** 2 / lengths
                variance *= np.maximum.accumulate(np.maximum(ratios, 1))
            if fixed_drift:  # it was estimated, though the formula takes it as known
                variance *= 1 + ahead / n
            # Student's t, since the past holds only n / h separate stretches of h periods.
            return with_interval(fit.mean, np.sqrt(variance + fit.spread**2), $df + n / ahead)
        ''',
        half_life=MIN_HALF_LIFE,
        df=MIN_DF,
    )


def table_call(model: Forecaster, series: str) -> CallCode:
    """The call that makes a table of `fit`. `series` is on the modelled scale, with any gaps."""
    if model.intervals == "formula":
        return call("with_interval", RawCode("fit.mean"), RawCode("fit.error"))
    known = int(np.isfinite(model.residuals()).sum())
    settings: dict[str, float] = {"optimism": rounded([optimism(model.fit, known)])[0]}
    if isinstance(model.fit, CombinedFit):
        settings["runs"] = False
    elif has_fixed_drift(model.fit):
        settings["fixed_drift"] = True
    return call("calibrated", RawCode(series), RawCode("fit"), **settings)
