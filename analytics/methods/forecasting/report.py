"""The report on one series, and the summary of many."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from analytics.base.report import Block, Format, Notice, Report, Score, Table
from analytics.methods.forecasting import charts
from analytics.methods.forecasting.arima import ArimaFit
from analytics.methods.forecasting.forecaster import Backtest, Forecaster
from analytics.words import count, listed, number

FORMATS: dict[str, Format] = {
    "MAPE": "percent",
    "MaxAPE": "percent",
    "Coverage": "percent",
    "Ljung-Box p": "p",
    "Holdout MAPE": "percent",
    "Naive MAPE": "percent",
}
ERRORS = ("RMSE", "MAE", "MAPE", "MASE", "Normalised BIC")
PERCENTILES = (5, 10, 25, 50, 75, 90, 95)
MOST_MULTIPLES = 12
GIVEAWAY = 0.999  # of stationary R-squared


def describe_one(model: Forecaster, steps: int) -> Report:
    history, statistics = model.history, model.statistics()
    forecasts = Table.of("Forecasts", forecast_table(model, steps))
    sections: dict[str, list[Block]] = {
        "Forecast": [charts.fan_chart(model, steps), charts.close_up(model, steps), forecasts]
    }
    if trial := model.trial:
        errors = pd.DataFrame([trial.scores, trial.naive_scores], ["Model", trial.naive_name])
        note = (
            f"Without the last {count(len(trial.table), history.axis.noun)}, the same settings gave "
            f"{trial.title}, which is judged here. The other tabs use every period."
        ) + " The trial knew the inputs' true values." * bool(
            history.inputs and isinstance(model.fit, ArimaFit)
        )
        held = trial.table.set_axis(
            history.axis.labels(np.arange(len(history))[-len(trial.table) :])
        )
        sections["Holdout"] = [
            Table.of("Holdout errors", errors.rename_axis("Forecast"), formats=FORMATS, note=note),
            charts.holdout_chart(history.name, trial).model_copy(update={"wide": True}),
            Table.of(
                "Holdout forecasts", held.rename(columns=str.capitalize).rename_axis("Period")
            ),
        ]
    sections["Model"] = [
        Table.of("Parameters", parameter_table(model), note=model.title),
        Table.of("Fit statistics", pd.DataFrame([statistics]), formats=FORMATS),
    ]
    residuals = model.residuals()
    sections["Residuals"] = [
        *charts.correlograms(residuals, model.period, "Residual"),
        charts.residual_plot(model),
    ]
    sections["Patterns"] = [
        *charts.decomposition(history.axis, history.y, model.period),
        *charts.correlograms(history.y, model.period),
    ]
    lead = ("RMSE", "MAPE", "Stationary R-squared", "Ljung-Box p", "MAE", "MASE", "Normalised BIC")
    scores = _scores([model], [statistics], lead)
    return Report(scores=scores, readings=_readings(model, steps, statistics), sections=sections)


def describe_many(models: Mapping[str, Forecaster], steps: int) -> Report:
    each = list(models.values())
    statistics = [model.statistics() for model in each]
    table = pd.DataFrame(statistics, pd.Index(models, name="Series"))
    spread = {"Mean": table.mean(), "Minimum": table.min()}
    spread |= {f"Percentile {it}": table.quantile(it / 100) for it in PERCENTILES}
    summary = (
        pd.DataFrame(spread | {"Maximum": table.max()})
        .T.iloc[:, :-3]
        .rename_axis("Over all series")
    )

    overview = pd.DataFrame({"Model": [model.title for model in each]}, table.index)
    if any(model.outliers for model in each):
        overview["Outliers found"] = [len(model.outliers) for model in each]
    overview = overview.join(table[["Stationary R-squared", "MAPE", "Ljung-Box p"]])
    if trials := {name: model.trial for name, model in models.items() if model.trial}:
        overview["Holdout MAPE"] = pd.Series(
            {name: it.scores["MAPE"] for name, it in trials.items()}
        )
        overview["Naive MAPE"] = pd.Series(
            {name: it.naive_scores["MAPE"] for name, it in trials.items()}
        )

    def stacked(tables: Sequence[pd.DataFrame]) -> pd.DataFrame:
        return pd.concat(tables, keys=list(models), names=["Series"])

    drawn = each[:MOST_MULTIPLES]
    rest = f"These are the first {len(drawn)} series. Open any other under “One series in detail”."
    cut = [Notice(text=rest)] * (len(drawn) < len(each))
    sections: dict[str, list[Block]] = {
        "Charts": [*cut, *(charts.fan_chart(model, steps, wide=False) for model in drawn)],
        "Models": [Table.of("Models", overview, formats=FORMATS)],
        "Accuracy": [_accuracy_by_series(trials)] if trials else [],
        "Forecasts": [
            Table.of(
                "Forecasts",
                stacked(
                    [forecast_table(it, steps).assign(Ahead=range(1, steps + 1)) for it in each]
                ),
            ),
            charts.close_up(each[0], steps).model_copy(update={"wide": True}),
        ],
        "Residuals": [*cut, *(charts.residual_plot(model, wide=False) for model in drawn)],
        "Fit": [
            Table.of("Summary of fit", summary, formats=FORMATS),
            Table.of("Fit statistics", table, formats=FORMATS),
        ],
        "Parameters": [Table.of("Parameters", stacked([parameter_table(it) for it in each]))],
    }
    titles = overview["Model"].value_counts()
    commonest = f"{titles.iloc[0]:,} by {titles.index[0]}"
    readings = [
        f"{len(each):,} series were forecast, "
        f"{commonest if titles.iloc[0] > 1 else 'each by a different model'}."
    ]
    if trials:
        wins = sum(it.scores["MAE"] < it.naive_scores["MAE"] for it in trials.values())
        readings.append(f"On held-out periods, {wins} of {len(trials)} beat the naive forecast.")
    if len(patterned := table.index[table["Ljung-Box p"] < 0.05]):
        readings.append(
            "The errors still show a pattern (Ljung-Box p under 0.05) for "
            f"{listed(map(name_in_list, patterned), 4)}."
        )
    scores = _scores(each, statistics, ("MAPE", "MASE", "Stationary R-squared"), "Mean ")
    return Report(scores=scores, readings=readings, sections=sections)


def _accuracy_by_series(trials: Mapping[str, Backtest]) -> Table:
    rows = {
        name: {"Held out": len(trial.table), "MAE": trial.scores["MAE"]}
        | {"Naive MAE": trial.naive_scores["MAE"]}
        | {measure: trial.scores[measure] for measure in ("RMSE", "MAPE", "MASE", "Coverage")}
        for name, trial in trials.items()
    }
    table = pd.DataFrame.from_dict(rows, orient="index").rename_axis("Series")
    note = "On each series' last periods, which its model had not seen."
    return Table.of("Accuracy by series", table, formats=FORMATS, note=note)


def name_in_list(name: str) -> str:
    """In a list, “sales, A” would read as two series."""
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
    df = max(np.isfinite(model.residuals()).sum() - model.fit.size, 1)
    columns = {"Estimate": estimates, "Std. error": errors, "t": t, "p": 2 * stdtr(df, -np.abs(t))}
    return pd.DataFrame(columns, pd.Index(found, name="Parameter", dtype=str))


def _scores(
    models: Sequence[Forecaster],
    statistics: Sequence[Mapping[str, float]],
    names: Sequence[str],
    prefix: str = "",
) -> list[Score]:
    trials = [model.trial for model in models if model.trial]
    train, test, naive = (
        pd.DataFrame(it).mean()
        for it in (statistics, [it.scores for it in trials], [it.naive_scores for it in trials])
    )
    return [
        Score(
            name=prefix + name,
            values={
                part: it[name] for part, it in (("train", train), ("test", test)) if name in it
            },
            baseline=naive.get(name),
            format=FORMATS.get(name, "number"),
            better="lower" if name in ERRORS else None,
        )
        for name in names
    ]


def _inputs(model: Forecaster, statistics: Mapping[str, float]) -> list[str]:
    """What the lagged inputs and the named events add."""
    if not isinstance(model.fit, ArimaFit):
        return []
    outliers = {event.name(model.history.axis) for event in model.outliers}
    if not (names := [it for it in model.fit.data.regressors if it not in outliers]):
        return []
    if model.history.inputs and statistics["Stationary R-squared"] > GIVEAWAY:
        return [f"The inputs all but give {model.history.name} away. Are they known in advance?"]
    terms = parameter_table(model).loc[names]
    clear = [f"“{name}” ({number(it.Estimate)})" for name, it in terms.iterrows() if it.p < 0.05]
    if not clear:
        return [f"No input or event has a clear link with {model.history.name}."]
    return [f"The estimate is clearly not zero for {listed(clear, 3)}."]


def _readings(model: Forecaster, steps: int, statistics: Mapping[str, float]) -> list[str]:
    history, table = model.history, forecast_table(model, steps)
    mean, low, high = map(number, table.iloc[-1])
    when = f"{'' if history.axis.interval else 'period '}{table.index[-1]}"
    readings = [
        f"{model.title} puts {history.name} at {mean} in {when}, "
        f"with a {model.confidence:g}% interval from {low} to {high}."
    ]
    if trial := model.trial:
        ours, naive = trial.scores["MAE"], trial.naive_scores["MAE"]
        known = int(trial.table["actual"].count())
        inside = round(trial.scores["Coverage"] * known)
        rival = "repeating the last " + ("season" if trial.naive_name != "Naive" else "value")
        readings.append(
            f"On {count(len(trial.table), 'held-out ' + history.axis.noun)} it missed by {number(ours, 3)} "
            f"on average, {'better' if ours < naive else 'no better'} than {rival} ({number(naive, 3)}); "
            f"the interval held {inside} of the {known} values."
        )
    readings += _inputs(model, statistics)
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
