"""The report on one series, and the summary of many."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from analytics.base.report import Block, Format, Notice, Report, Score, Table
from analytics.methods.forecasting.arima import ArimaFit
from analytics.methods.forecasting.forecaster import Backtest, Forecaster
from analytics.methods.forecasting.reporting import charts, families
from analytics.words import count, listed, number

PERCENTAGES = ("MAPE", "MaxAPE", "Coverage", "Holdout MAPE", "Naive MAPE")
FORMATS: dict[str, Format] = {
    **dict.fromkeys(PERCENTAGES, "percent"),
    **dict.fromkeys(("RMSE", "MAE", "MaxAE", "Naive MAE"), "error"),
    "Ljung-Box p": "p",
}
ERRORS = ("RMSE", "MAE", "MAPE", "MASE", "Normalised BIC")
PERCENTILES = (5, 10, 25, 50, 75, 90, 95)
MAX_CHARTS = 12
NEAR = 1.02  # times the baseline's error, within which a forecast is not called worse
LEAK_R_SQUARED = 0.999  # a stationary R-squared that suggests a leak
INTERVALS = {
    "calibrated": "The intervals are calibrated: they follow the size of the model's recent errors, "
    "and allow for the model itself being wrong.",
    "formula": "The intervals come from the model's formula, which takes the model to be right, so "
    "they tend to be too narrow. The expert option Intervals can calibrate them.",
}


def describe_one(model: Forecaster, steps: int) -> Report:
    history, statistics = model.history, model.statistics()
    forecasts = Table.of("Forecasts", forecast_table(model, steps), note=INTERVALS[model.intervals])
    sections: dict[str, list[Block]] = {
        "Forecast": [charts.fan_chart(model, steps), charts.close_up(model, steps), forecasts]
    }
    if model.backtest:
        sections["Holdout"] = _holdout(model, model.backtest)
    sections["Model"] = [
        *families.model_parts(model, steps),
        Table.of("Parameters", parameter_table(model), note=model.title),
        Table.of("Fit statistics", pd.DataFrame([statistics]), formats=FORMATS),
    ]
    correlograms = charts.correlograms(model.residuals(), model.period, "Residual")
    sections["Residuals"] = [*correlograms, charts.residual_plot(model)]
    sections["Patterns"] = charts.decomposition(history.axis, history.y, model.period)
    sections["Patterns"] += charts.correlograms(history.y, model.period)
    lead = ("RMSE", "MAPE", "Stationary R-squared", "Ljung-Box p", "MAE", "MASE", "Normalised BIC")
    scores = _scores([model], [statistics], lead)
    return Report(scores=scores, readings=_readings(model, steps, statistics), sections=sections)


def _holdout(model: Forecaster, backtest: Backtest) -> list[Block]:
    history, held = model.history, backtest.table.rename(columns=str.capitalize)
    held.index = pd.Index(history.axis.labels(np.arange(len(history))[-len(held) :]), name="Period")
    errors = pd.DataFrame([backtest.scores, backtest.naive_scores], ["Model", backtest.naive_name])
    note = (
        f"Without the last {count(len(held), history.axis.noun)}, the same settings gave "
        f"“{backtest.title}”, which is judged here. The other tabs use every period."
    )
    if history.inputs and isinstance(model.fit, ArimaFit):
        note += " The trial knew the inputs' true values."
    return [
        Table.of("Holdout errors", errors.rename_axis("Forecast"), formats=FORMATS, note=note),
        charts.holdout_chart(history.name, backtest),
        *families.holdout_by_family(backtest),
        Table.of("Holdout forecasts", held),
    ]


def describe_many(models: Mapping[str, Forecaster], steps: int) -> Report:
    each = list(models.values())
    statistics = [model.statistics() for model in each]
    table = pd.DataFrame(statistics, pd.Index(models, name="Series"))
    spread = {"Mean": table.mean(), "Minimum": table.min()}
    spread |= {f"Percentile {p}": table.quantile(p / 100) for p in PERCENTILES}
    spread["Maximum"] = table.max()
    summary = pd.DataFrame(spread).T.iloc[:, :-3].rename_axis("Over all series")  # no Ljung-Box

    overview = pd.DataFrame({"Model": [model.title for model in each]}, table.index)
    if any(model.outliers for model in each):
        overview["Outliers found"] = [len(model.outliers) for model in each]
    overview = overview.join(table[["Stationary R-squared", "MAPE", "Ljung-Box p"]])
    if backtests := {name: model.backtest for name, model in models.items() if model.backtest}:
        overview["Holdout MAPE"] = {name: b.scores["MAPE"] for name, b in backtests.items()}
        overview["Naive MAPE"] = {name: b.naive_scores["MAPE"] for name, b in backtests.items()}

    def stacked(tables: Sequence[pd.DataFrame]) -> pd.DataFrame:
        return pd.concat(tables, keys=list(models), names=["Series"])

    forecasts = [forecast_table(model, steps).assign(Ahead=range(1, steps + 1)) for model in each]
    drawn = each[:MAX_CHARTS]
    rest = f"These are the first {len(drawn)} series. Open any other under “One series in detail”."
    cut = [Notice(text=rest)] * (len(drawn) < len(each))
    sections: dict[str, list[Block]] = {
        "Charts": [*(charts.fan_chart(model, steps, wide=False) for model in drawn), *cut],
        "Models": [
            Table.of("Models", overview, formats=FORMATS),
            *families.weights_by_series(models),
        ],
        "Accuracy": [_accuracy_by_series(backtests)] if backtests else [],
        "Forecasts": [
            Table.of("Forecasts", stacked(forecasts)),
            charts.close_up(each[0], steps, wide=True),
        ],
        "Residuals": [*cut, *(charts.residual_plot(model, wide=False) for model in drawn)],
        "Fit": [
            Table.of("Summary of fit", summary, formats=FORMATS),
            Table.of("Fit statistics", table, formats=FORMATS),
        ],
        "Parameters": [Table.of("Parameters", stacked([*map(parameter_table, each)]))],
    }
    titles = overview["Model"].value_counts()
    commonest = f"{titles.iloc[0]:,} by “{titles.index[0]}”"
    readings = [
        f"{len(each):,} series were forecast, "
        f"{commonest if titles.iloc[0] > 1 else 'each by a different model'}."
    ]
    if backtests:
        wins = sum(b.scores["MAE"] < b.naive_scores["MAE"] for b in backtests.values())
        readings.insert(
            0,
            f"On held-out periods, {wins} of {len(backtests)} series beat the baseline, a naive forecast.",
        )
    if len(patterned := table.index[table["Ljung-Box p"] < 0.05]):
        readings.append(
            "The errors still show a pattern (Ljung-Box p under 0.05) for "
            f"{listed(map(name_in_list, patterned), 4)}."
        )
    scores = _scores(each, statistics, ("MAPE", "MASE", "Stationary R-squared"), "Mean ")
    return Report(scores=scores, readings=readings, sections=sections)


def _accuracy_by_series(backtests: Mapping[str, Backtest]) -> Table:
    rows = {
        name: {"Held out": len(backtest.table), "MAE": backtest.scores["MAE"]}
        | {"Naive MAE": backtest.naive_scores["MAE"]}
        | {measure: backtest.scores[measure] for measure in ("RMSE", "MAPE", "MASE", "Coverage")}
        for name, backtest in backtests.items()
    }
    table = pd.DataFrame.from_dict(rows, orient="index").rename_axis("Series")
    note = "On each series' last periods, which its model had not seen."
    return Table.of("Accuracy by series", table, formats=FORMATS, note=note)


def name_in_list(name: str) -> str:
    """Quote a name such as “sales, A”, which in a list would read as two series."""
    return f"“{name}”" if "," in name else name


def forecast_table(model: Forecaster, steps: int) -> pd.DataFrame:
    labels = model.history.axis.labels(len(model.history) + np.arange(steps))
    names = ["Forecast", f"Lower {model.confidence:g}%", f"Upper {model.confidence:g}%"]
    return pd.DataFrame(model.forecast(steps).to_numpy(), pd.Index(labels, name="Period"), names)


def parameter_table(model: Forecaster) -> pd.DataFrame:
    from scipy.special import stdtr

    found = model.fit.parameters()
    estimates, errors = np.array(list(found.values())).reshape(-1, 2).T
    t = estimates / np.where(errors > 0, errors, np.nan)
    df = max(np.isfinite(model.residuals()).sum() - model.fit.n_params, 1)
    columns = {"Estimate": estimates, "Std. error": errors, "t": t, "p": 2 * stdtr(df, -np.abs(t))}
    return pd.DataFrame(columns, pd.Index(found, name="Parameter", dtype=str))


def _scores(
    models: Sequence[Forecaster],
    statistics: Sequence[Mapping[str, float]],
    names: Sequence[str],
    prefix: str = "",
) -> list[Score]:
    backtests = [model.backtest for model in models if model.backtest]
    means = {"train": pd.DataFrame(statistics).mean()}
    means["test"] = pd.DataFrame([backtest.scores for backtest in backtests]).mean()
    naive = pd.DataFrame([backtest.naive_scores for backtest in backtests]).mean()
    return [
        Score(
            name=prefix + name,
            values={part: mean[name] for part, mean in means.items() if name in mean},
            baseline=naive.get(name),
            format=FORMATS.get(name, "number"),
            better="lower" if name in ERRORS else None,
        )
        for name in names
    ]


def _input_readings(model: Forecaster, statistics: Mapping[str, float]) -> list[str]:
    """What the lagged inputs and the named events add."""
    if not isinstance(model.fit, ArimaFit):
        return []
    outliers = {event.name(model.history.axis) for event in model.outliers}
    if not (names := [name for name in model.fit.data.regressors if name not in outliers]):
        return []
    if model.history.inputs and statistics["Stationary R-squared"] > LEAK_R_SQUARED:
        return [f"The inputs all but give {model.history.name} away. Are they known in advance?"]
    terms = parameter_table(model).loc[names]
    clear = [f"“{name}” ({number(row.Estimate)})" for name, row in terms.iterrows() if row.p < 0.05]
    if not clear:
        return [f"No input or event has a clear link with {model.history.name}."]
    return [f"The estimate is clearly not zero for {listed(clear, 3)}."]


def _readings(model: Forecaster, steps: int, statistics: Mapping[str, float]) -> list[str]:
    history, table = model.history, forecast_table(model, steps)
    mean, low, high = map(number, table.iloc[-1])
    when = f"{'' if history.axis.interval else 'period '}{table.index[-1]}"
    readings = [
        f"The forecast puts {name_in_list(history.name)} at {mean} in {when}, "
        f"with a {model.confidence:g}% interval from {low} to {high}.",
        families.model_reading(model),
    ]
    if backtest := model.backtest:
        ours, naive = backtest.scores["MAE"], backtest.naive_scores["MAE"]
        known = int(backtest.table["actual"].count())
        inside = round(backtest.scores["Coverage"] * known)
        held = count(len(backtest.table), f"held-out {history.axis.noun}")
        verdict = "better" if ours < naive else "worse" if ours > NEAR * naive else "no better"
        last = "season" if backtest.naive_name != "Naive" else "value"
        readings.append(
            f"On {held} it missed by {number(ours, 3)} on average, "
            f"{verdict} than the baseline of repeating the last {last} "
            f"({number(naive, 3)}); the interval held {inside} of the {known} values."
        )
    readings += _input_readings(model, statistics)
    if model.outliers:
        found = "; ".join(event.name(history.axis) for event in model.outliers)
        readings.append(f"It allows for {count(len(model.outliers), 'outlier')}: {found}.")
    if not np.isnan(p := statistics["Ljung-Box p"]):
        readings.append(
            "Its errors still show a pattern, so another model may do better."
            if p < 0.05
            else "The Ljung-Box test finds no pattern left in its errors."
        )
    return readings
