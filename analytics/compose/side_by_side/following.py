"""How a model of any family comes to its answer for one row."""

from functools import singledispatch
from typing import NamedTuple

import numpy as np
import pandas as pd

from analytics.base.model import Model
from analytics.base.report import Block, Chart, Series, Table, View
from analytics.compose.auto.model import AutoModel
from analytics.compose.explanation.values import shown_value
from analytics.compose.forecast.model import ForecastModel
from analytics.compose.inspection.waterfall import ExplainOne
from analytics.dataset.dataset import Dataset
from analytics.methods.association.model import BasketModel
from analytics.methods.clusters.anomaly import AnomalyModel
from analytics.methods.clusters.distances import between
from analytics.methods.clusters.model import ClusterModel
from analytics.methods.factors.model import FactorSolution
from analytics.methods.forecasting.reporting.charts import period_chart
from analytics.methods.survival.curves import hazard_charts
from analytics.methods.survival.model import UNKNOWN, SurvivalModel
from analytics.methods.trees.model import TreeModel
from analytics.methods.trees.probes import TraceRow
from analytics.words import number, percent

MAX_BARS = 12


class FollowedRow(NamedTuple):
    answer: str
    blocks: list[Block]


def values_of(model: Model, data: Dataset, index: int, names: list[str]) -> dict[str, str]:
    """The row's values of these fields, and of the first few inputs that the recipe makes."""
    row = _row(data, index)
    values = {name: _value(row, name) for name in names}
    if made := [own.name for own in model.inputs if own.name not in row.fields][:MAX_BARS]:
        prepared = model.recipe.transform(row)
        values |= {name: _value(prepared, name) for name in made if name in prepared.fields}
    return values


@singledispatch
def follow(model: Model, data: Dataset, index: int, of_class: str | None) -> FollowedRow:
    """A classifier or regressor shows its waterfall, and any other model what it would score."""
    if not model.explainer:
        return FollowedRow("", [_outputs(model.tabulate(_row(data, index)).iloc[0])])
    blocks = ExplainOne(row=index + 1, of_class=of_class).answer(model, data)
    waterfall: list[Block] = [block for block in blocks if isinstance(block, View)]
    return FollowedRow(_prediction(model, data, index), waterfall)


@follow.register
def _winner(model: AutoModel, data: Dataset, index: int, of_class: str | None) -> FollowedRow:
    return follow(model.winner, data, index, of_class)


@follow.register
def _tree(model: TreeModel, data: Dataset, index: int, _: object) -> FollowedRow:
    diagram = TraceRow(row=index + 1).answer(model, data)[-1]
    return FollowedRow(_prediction(model, data, index), [diagram])


@follow.register
def _survival(model: SurvivalModel, data: Dataset, index: int, _: object) -> FollowedRow:
    risk = float(model.estimate_rows(row := _row(data, index))[0])
    answer = f"{number(risk, 3)} times the average hazard"
    if (stratum := int(model.strata_of(model.recipe.transform(row))[0])) == UNKNOWN:
        return FollowedRow(answer, [])
    times, hazard = model.baseline(stratum)
    curves = {"This row": (times, hazard * risk), "Average inputs": (times, hazard)}
    survival = hazard_charts(curves, model.time, "")[0]
    survival.series[1].guide = True
    return FollowedRow(answer, [survival])


@follow.register
def _cluster(model: ClusterModel, data: Dataset, index: int, _: object) -> FollowedRow:
    point = model.space.points(model.encode(_row(data, index)))
    distances = between(point, model.centres, model.space.distance)[0]
    own = int(model.assign(point)[0])
    nearest = np.argsort(distances)[:MAX_BARS].tolist()
    chart = Chart(
        title="Distance to each cluster's centre",
        note="It joins the cluster of the nearest row, not centre." * (nearest[0] != own),
        horizontal=True,
        stacked=True,
        series=[Series(kind="bars", x=[distances[k]], y=[model.legend[k]], colour=k) for k in nearest],
    )  # fmt: skip
    name = model.legend[own]
    return FollowedRow(name if name.startswith("Cluster") else f"Cluster {name}", [chart])


@follow.register
def _anomaly(model: AnomalyModel, data: Dataset, index: int, _: object) -> FollowedRow:
    scored = model.tabulate(_row(data, index)).iloc[0]
    verdict = "An anomaly" if scored["prediction"] else "No anomaly"
    answer = f"{verdict}, with an index of {number(scored['anomaly_index'], 3)}"
    return FollowedRow(answer, [_outputs(scored.iloc[1:])])


@follow.register
def _components(model: FactorSolution, data: Dataset, index: int, _: object) -> FollowedRow:
    scores = model.tabulate(_row(data, index)).iloc[0].head(MAX_BARS)
    chart = Chart(
        title="Its scores",
        note="The average row scores 0.",
        horizontal=True,
        series=[Series(kind="bars", x=scores, y=scores.index)],
    )
    furthest = scores.abs().idxmax()
    return FollowedRow(f"Furthest out on {furthest}, at {number(scores[furthest], 3)}", [chart])


@follow.register
def _forecast(model: ForecastModel, data: Dataset, index: int, _: object) -> FollowedRow:
    for series_id, rows, periods in model.periods_of(data):
        series = model.series[series_id.name]
        by_row = pd.Series(periods, np.arange(len(data))[rows])
        if 0 <= (period := by_row.get(index, -1)) < len(series.history):
            forecast, label = series.fitted()[int(period)], series.history.axis.label(int(period))
            answer = f"{number(forecast)}, one step ahead" if np.isfinite(forecast) else "Too early"
            return FollowedRow(f"{label}: {answer}", [period_chart(series, int(period))])
    return FollowedRow("This row is in none of its periods", [])


@follow.register
def _basket(model: BasketModel, data: Dataset, index: int, _: object) -> FollowedRow:
    scored = model.tabulate(data).iloc[index]  # a basket may span many rows
    offers = scored.filter(like="recommendation_").dropna()
    answer = f"Offer {offers.iloc[0]}" if len(offers) else "No rule applies to its basket"
    return FollowedRow(answer, [_outputs(scored)])


def _value(row: Dataset, name: str) -> str:
    return shown_value(row.field(name), row.column(name).tolist()[0])


def _row(data: Dataset, index: int) -> Dataset:
    return data.take(np.array([index]))


def _prediction(model: Model, data: Dataset, index: int) -> str:
    (predicted,), (estimate,) = model.outputs_for(_row(data, index))
    if not model.target.is_category:
        return number(predicted)
    return f"{model.target.labels[predicted]}, with probability {percent(estimate[predicted])}"


def _outputs(scored: pd.Series) -> Table:
    rows = [
        [str(name).replace("_", " ").capitalize(), own] for name, own in scored.dropna().items()
    ]
    return Table(title="Its outputs", columns=["Output", "Value"], rows=rows, headers=1)
