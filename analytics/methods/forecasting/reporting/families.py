"""What Theta and a combination are made of, for someone who has met neither."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from analytics.arrays import Floats
from analytics.base.report import Block, Chart, Series, Table
from analytics.methods.forecasting.combination import FAMILIES, CombinedFit
from analytics.methods.forecasting.forecaster import Backtest, Forecaster, accuracy, untransform
from analytics.methods.forecasting.reporting import charts
from analytics.methods.forecasting.reporting.charts import ACTUAL, FORECAST
from analytics.methods.forecasting.theta import ThetaFit
from analytics.words import listed, number

COLOURS = {"smoothing": 2, "arima": 3, "theta": 5}
SCALES = {"none": "", "log": " in logs", "sqrt": " in square roots"}


def model_reading(model: Forecaster) -> str:
    """The sentence that says what made the forecast."""
    fit = model.fit
    if isinstance(fit, CombinedFit):
        shares = [
            f"{FAMILIES[family].replace('Smoothing', 'smoothing')} ({weight:.0%})"
            for family, weight in zip(fit.members, fit.weights, strict=True)
        ]
        return (
            f"It is a weighted mean of the forecasts by {listed(shares)}. They go wrong in "
            "different ways, so their errors partly cancel."
        )
    if not isinstance(fit, ThetaFit):
        return f"The model is “{model.title}”."
    noun, season = model.history.axis.noun, ", and puts the season back" * (fit.season != "absent")
    return (
        f"The model is “{model.title}”. It starts from the smoothed level, "
        f"{'adds' if fit.drift >= 0 else 'takes off'} {number(abs(fit.drift), 3)} each {noun}"
        f"{SCALES[model.transform]} ({1 - 1 / fit.theta:.0%} of the long-run slope){season}."
    )


def model_parts(model: Forecaster, steps: int) -> list[Block]:
    if isinstance(model.fit, CombinedFit):
        return [_members_chart(model, model.fit, steps), _weights(model, model.fit)]
    return _theta_charts(model, model.fit, steps) if isinstance(model.fit, ThetaFit) else []


def _members_forecasts(model: Forecaster, fit: CombinedFit, steps: int) -> dict[str, Floats]:
    return {
        family: untransform(member.forecast(steps)[0], model.transform)
        for family, member in fit.members.items()
    }


def _future(model: Forecaster, values: Floats, **style: object) -> Series:
    times = model.history.axis.times(len(model.history) + np.arange(len(values)))
    return Series.model_validate({"x": charts.x_values(times), "y": values} | style)


def _members_chart(model: Forecaster, fit: CombinedFit, steps: int) -> Chart:
    history, shown = model.history, max(2 * steps, 2 * model.period)
    layers = [charts.line(history.axis, history.y, shown, name="Actual", colour=ACTUAL)]
    kind = "line" if steps > 1 else "points"
    layers += [
        _future(model, own, kind=kind, name=FAMILIES[family], colour=COLOURS[family], dashed=True)
        for family, own in _members_forecasts(model, fit, steps).items()
    ]
    combined = model.forecast(steps)["forecast"].to_numpy()
    layers.append(_future(model, combined, kind=kind, name="Combination", colour=FORECAST))
    note = (
        "The combination runs between the dashed lines. The further they part, the less sure it is."
    )
    return Chart(title="Each family's forecast", series=layers, note=note, wide=True)


def _weight_rows(fit: CombinedFit) -> pd.DataFrame:
    titles = [member.title for member in fit.members.values()]
    columns = {"Weight in the mean": fit.weights, "One-step RMSE": fit.rmse, "Model": titles}
    return pd.DataFrame(columns, pd.Index([FAMILIES[key] for key in fit.members], name="Family"))


def _weights_table(rows: pd.DataFrame, fit: CombinedFit, scale: str) -> Table:
    note = (
        f"Each weight is in proportion to 1 over the square of the RMSE{scale}."
        if fit.weighting == "errors"
        else "The weights are equal, whatever the errors."
    )
    if not rows["Weight in the mean"].all():
        note += " Theta gets none where it fell far behind the naive forecast."
    return Table.of("Families", rows, formats={"Weight in the mean": "percent"}, note=note)


def _weights(model: Forecaster, fit: CombinedFit) -> Table:
    return _weights_table(_weight_rows(fit), fit, SCALES[model.transform])


def weights_by_series(models: Mapping[str, Forecaster]) -> list[Block]:
    fits = {name: own.fit for name, own in models.items() if isinstance(own.fit, CombinedFit)}
    if not fits:
        return []
    rows = pd.concat({name: _weight_rows(fit) for name, fit in fits.items()}, names=["Series"])
    first = next(iter(fits))
    return [_weights_table(rows, fits[first], SCALES[models[first].transform])]


def holdout_by_family(backtest: Backtest) -> list[Block]:
    """How each member would have done alone."""
    trial, actual = backtest.model, backtest.table["actual"].to_numpy()
    if not trial or not isinstance(trial.fit, CombinedFit):
        return []
    rows = {"Combination": backtest.scores} | {
        FAMILIES[family]: accuracy(actual, forecasts, trial.naive_mae())
        for family, forecasts in _members_forecasts(trial, trial.fit, len(actual)).items()
    }
    table = pd.DataFrame(rows).T[["RMSE", "MAE", "MAPE", "MASE"]].rename_axis("Forecast")
    note = (
        "One family often beats the combination, but which one is seldom known beforehand. "
        "Over many series the combination does best."
    )
    formats = {"RMSE": "error", "MAE": "error", "MAPE": "percent"}
    return [Table.of("Each family alone", table, formats=formats, note=note)]


def _theta_charts(model: Forecaster, fit: ThetaFit, steps: int) -> list[Block]:
    axis, adjusted, n = model.history.axis, fit.adjusted(), len(fit)
    straight = adjusted.mean() + fit.slope * (np.arange(n + steps) - (n - 1) / 2)
    level = np.append(fit.level.fitted(), fit.level.forecast_from(n, steps))
    name = "Actual" if fit.season == "absent" else "Without the season"
    layers = [
        charts.line(axis, adjusted, name=name, colour=ACTUAL),
        charts.line(axis, straight, name="Long-run line", guide=True),
        charts.line(axis, level, name="Smoothed level", colour=2, dashed=True),
        _future(model, fit.adjusted_forecast(n, steps), name="Forecast", colour=FORECAST),
    ]
    note = (
        "Smoothing alone would stay flat, and the line keeps its whole slope. The forecast builds "
        f"on the level, and takes {1 - 1 / fit.theta:.0%} of the slope{SCALES[model.transform]}."
    )
    blocks: list[Block] = [charts.time_plot("How Theta forecasts", *layers, note=note, wide=True)]
    if fit.season != "absent":
        how = "multiplied by" if fit.multiplies else "raised by"
        note = f"The forecasts are then {how} the last {fit.period} of these, which lie ahead."
        factors = charts.line(axis, fit.factors, colour=2)
        blocks.append(charts.time_plot("Seasonal factors", factors, note=note, wide=True))
    return blocks
