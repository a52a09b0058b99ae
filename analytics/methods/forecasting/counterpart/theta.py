"""The Theta method, written out: statsmodels' ThetaModel has no moving season."""

from collections.abc import Sequence
from typing import Any

from analytics.methods.forecasting.counterpart.numbers import rounded
from analytics.methods.forecasting.patterns import SEASON_DECAY, SEASON_REACH
from analytics.methods.forecasting.recursions import LEVEL
from analytics.methods.forecasting.theta import ThetaFit
from analytics.pycode import RawCode, Script


def write_theta(code: Script, fits: Sequence[ThetaFit]) -> None:
    """Defines `theta`, and a function for each kind of season that the `fits` have."""
    seasons = {fit.season for fit in fits}
    if seasons != {"absent"}:
        code.use("statsmodels.tsa.seasonal", "seasonal_decompose")
    if "fixed" in seasons:
        _write_fixed_season(code)
        code.blank()
    if "moving" in seasons:
        _write_moving_season(code)
        code.blank()
    code.use("statsmodels.tsa.holtwinters", "SimpleExpSmoothing")
    code.write(
        '''
        def theta(y, steps, alpha, level, share, estimated, season=None, period=1, multiplies=False):
            """Take out the season, smooth, add a `share` of the slope, and put the season back.

            `alpha` and the starting `level` are the page's. `estimated` counts the parameters.
            """
            n, t = len(y), np.arange(len(y))
            factors = season(y.to_numpy(), period, multiplies) if season else np.zeros(n + 1)
            past, coming = factors[:n], np.resize(factors[n:], steps)
            remove, restore = (np.divide, np.multiply) if multiplies else (np.subtract, np.add)
            adjusted = remove(y, past)
            model = SimpleExpSmoothing(adjusted, initialization_method="known", initial_level=level)
            smoothed = model.fit(alpha, optimized=False)
            drift = share * np.polyfit(t, adjusted, 1)[0]
            print(f"Theta: alpha {alpha:.4g}, drift {drift:.4g}")
            # A smoothed level lags behind a rising series, and the drift makes that up.
            lag = (1 - (1 - alpha) ** np.arange(n + 1)) / alpha
            fitted = smoothed.fittedvalues + drift * lag[:n]
            mean = smoothed.forecast(steps) + drift * (np.arange(steps) + lag[n])
            sizes = rms(adjusted - fitted) * (factors if multiplies else np.ones(len(factors)))
            growth = (1 + np.arange(steps) * alpha**2) * n / max(n - estimated, 1)
            error = np.resize(sizes[n:], steps) * np.sqrt(growth)
            return Fit(restore(mean, coming), error, restore(fitted, past), sizes[:n])
        '''
    )


def _write_fixed_season(code: Script) -> None:
    code.write(
        '''
        def fixed_season(y, period, multiplies):
            """The classical factors of each value, and of the season to come."""
            parts = seasonal_decompose(y, "mul" if multiplies else "add", period=period)
            return np.resize(parts.seasonal[:period], len(y) + period)
        '''
    )


def _write_moving_season(code: Script) -> None:
    code.use("scipy.ndimage", "convolve1d")
    code.write(
        '''
        def moving_season(y, period, multiplies):
            """The factors of each value and of the season to come, from the seasons around it."""
            remove, neutral = (np.divide, 1) if multiplies else (np.subtract, 0)
            detrended = remove(y, seasonal_decompose(y, period=period).trend)
            detrended = np.append(detrended, np.full(-len(y) % period + period, np.nan))
            known = ~np.isnan(detrended)
            # Near seasons count most, and a value has no say in its own factor.
            distances = np.abs(np.arange(-$reach, $reach + 1))
            weights = $decay**distances * (distances > 0)
            sums, totals = (
                convolve1d(part.reshape(-1, period), weights, axis=0, mode="constant")
                for part in (np.nan_to_num(detrended), known * 1.0)
            )
            means = sums / totals
            pattern = remove(means, means.mean(axis=1, keepdims=True)).ravel() - neutral
            # Keep only as much of the pattern as the values bear out.
            share = np.linalg.lstsq(pattern[known, None], detrended[known] - neutral)[0]
            return neutral + share.clip(0, 1) * pattern[: len(y) + period]
        ''',
        reach=SEASON_REACH,
        decay=SEASON_DECAY,
    )


def theta_settings(fit: ThetaFit) -> dict[str, Any]:
    numbers = rounded([fit.alpha, fit.level.params[LEVEL] * fit.level.scale, 1 - 1 / fit.theta])
    settings: dict[str, Any] = dict(zip(("alpha", "level", "share"), numbers, strict=True))
    settings["estimated"] = fit.n_estimated
    if fit.season == "absent":
        return settings
    season = RawCode(f"{fit.season}_season")
    return settings | {"season": season, "period": fit.period, "multiplies": fit.multiplies}
