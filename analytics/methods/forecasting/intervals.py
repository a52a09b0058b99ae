"""Forecast intervals that allow for what a model's own formula leaves out.

The formula takes the model to be right, its parameters to be known, and its errors to keep one size
for ever. None of that is so, and on real series its 95% intervals hold about nine values in ten.
"""

from typing import Literal, NamedTuple

import numpy as np

from analytics.arrays import Floats
from analytics.methods.forecasting.arima import ArimaFit
from analytics.methods.forecasting.combination import CombinedFit, Fit
from analytics.methods.forecasting.smoothing import SmoothingFit

IntervalKind = Literal["calibrated", "formula"]
MIN_HALF_LIFE = 12  # periods; in a long series, a tenth of it
MIN_DF = 2


class ForecastSpread(NamedTuple):
    """The forecast h steps on is mean[h] + scale[h] times Student's t, with df[h]."""

    mean: Floats
    scale: Floats
    df: Floats | float = np.inf  # which makes it normal

    def margin(self, confidence: float) -> Floats:
        from scipy.special import stdtrit

        return np.asarray(stdtrit(self.df, 0.5 + confidence / 200) * self.scale)


def calibrated(fit: Fit, residuals: Floats, steps: int) -> ForecastSpread:
    """Correct the formula by the model's one-step `residuals`, which are NaN where unknown."""
    known, sizes = ~np.isnan(residuals), fit.error_sizes()
    # Each error as a multiple of the size that the formula expects of it.
    errors = np.divide(residuals, sizes, out=np.ones(len(sizes)), where=sizes > 0)[known]
    n, ahead = len(errors), np.arange(1, steps + 1)
    variance = recent_variance(errors) * optimism(fit, n)
    if isinstance(fit, CombinedFit):  # its members' disagreement shows how far a model can be wrong
        mean, error, spread = fit.forecast_with_spread(steps)
        scale = np.hypot(error * np.sqrt(variance), spread)
    else:
        mean, error = fit.forecast(steps)
        drift = 1 + ahead / n * has_fixed_drift(fit)
        scale = error * np.sqrt(variance * drift * variance_ratios(errors, steps))
    # The past holds only n / h separate stretches that show how far the series strays in h periods.
    return ForecastSpread(mean, scale, MIN_DF + n / ahead)


def recent_variance(errors: Floats) -> float:
    """The mean square, in which an error's weight halves with each half-life of its age."""
    ages = np.arange(len(errors))[::-1]
    return float(np.average(errors**2, weights=0.5 ** (ages / max(MIN_HALF_LIFE, len(ages) / 10))))


def optimism(fit: Fit, n: int) -> float:
    """How much more new errors vary than n fitted ones: Akaike's (n + k) / (n - k)."""
    if not isinstance(fit, ArimaFit):
        return (n + fit.n_estimated) / n  # their formulas divide by n - k already
    k = fit.n_params + fit.n_arma + fit.orders.constant  # each term was chosen, and then estimated
    return (n + k) / max(n - k, 1)


def has_fixed_drift(fit: Fit) -> bool:
    """Whether the formula takes a drift, even one of zero, as known. Smoothing keeps revising it.

    A drift estimated from n changes multiplies the variance h steps on by 1 + h / n.
    """
    return any(fit.differences) and not isinstance(fit, SmoothingFit)


def variance_ratios(errors: Floats, steps: int) -> Floats:
    """How much more sums of h errors in a row vary than if they were independent, if at all.

    A model that errs on one side for long stretches strays further than its formula says. This is
    Lo and MacKinlay's (1988) ratio, as far as half the series, and it is never let fall.
    """
    sums, ratios = np.append(0, errors.cumsum()), np.ones(steps)
    for h in range(1, min(steps, len(errors) // 2) + 1):
        ratios[h - 1] = np.mean((sums[h:] - sums[:-h]) ** 2) / (h * np.mean(errors**2) or 1)
    return np.maximum.accumulate(np.maximum(ratios, 1))
