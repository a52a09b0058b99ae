"""The metrics that a study can choose by, and a fold's scores on them."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from analytics.arrays import Floats
from analytics.base.cases import Cases
from analytics.base.method import Method
from analytics.base.model import Model
from analytics.compose.split_models import SplitModel
from analytics.dataset.fields import TargetKind
from analytics.evaluate.metrics import CLASS_METRICS, NUMBER_METRICS, Metric, metrics_for
from analytics.evaluate.predictions import Predictions

Scores = dict[str, float]  # by metric
# Each is perfect for a model that hardly ever, or always, says yes, so none can choose a setting.
ONE_SIDED = ("Sensitivity", "Specificity", "Precision")
PAYOFF = "Payoff a row"
# Scores that need more than predictions are measured below, and shown as these two are.
HIGHER, LOWER = CLASS_METRICS["AUC"], NUMBER_METRICS["RMSE"]


class FoldScores(NamedTuple):
    training: Scores
    held_out: Scores
    baseline: Scores  # of the baseline on the held-out rows, where that has a meaning
    rows: int  # that were there to learn from
    warning: str = ""  # the first that the fit gave
    complete: bool = True


def metrics_of(
    method: type[Method], options: Mapping[str, Any], kind: TargetKind | None
) -> dict[str, Metric]:
    """How to show each, and which way is better. The default comes first."""
    if method.purpose == "predict":
        every, usual = (NUMBER_METRICS, "RMSE") if kind == "number" else (CLASS_METRICS, "AUC")
        metrics = {name: every[name] for name in (usual, *every) if name not in ONE_SIDED}
        return {PAYOFF: HIGHER} | metrics if options.get("payoffs") else metrics
    if method.purpose == "forecast":
        return {"RMSE": LOWER, "MAE": LOWER, "MAPE": LOWER._replace(format="percent")}
    return {"Concordance" if method.purpose == "survival" else "Silhouette": HIGHER}


def score_predictions(rows: Predictions, payoffs: Floats | None) -> Scores:
    metrics = metrics_for(rows).items()
    scores = {name: metric.measure(rows) for name, metric in metrics if name not in ONE_SIDED}
    return scores if payoffs is None else scores | {PAYOFF: _mean_payoff(rows, payoffs)}


def score_baseline(training: Predictions, held_out: Predictions, payoffs: Floats | None) -> Scores:
    """The baseline gives every row the training rows' mean, or the one decision that suits them."""
    rows = training.join(held_out).baseline().part("test")
    if payoffs is not None:
        best = (training.weights @ payoffs[training.actual]).argmax()
        rows = rows.but(predicted=np.full(len(rows), best))
    return score_predictions(rows, payoffs)


def _mean_payoff(rows: Predictions, payoffs: Floats) -> float:
    known = np.pad(payoffs, (0, len(rows.classes) - len(payoffs)))  # a class that training lacked
    return float(np.average(known[rows.actual, rows.predicted], weights=rows.weights))


def score_cases(model: Model, method: Method) -> tuple[Scores, Scores, Scores]:
    """A survival model's or a clustering's scores. A split model's are its groups', averaged."""
    models = list(model.groups.values()) if isinstance(model, SplitModel) else [model]
    is_survival = method.purpose == "survival"
    name, measure = ("Concordance", _concordance) if is_survival else ("Silhouette", _silhouette)

    def mean(parts: list[Cases | None]) -> Scores:
        scored = [
            (score, cases.weights.sum())
            for own, cases in zip(models, parts, strict=True)
            if cases and np.isfinite(score := measure(own, cases))
        ]
        scores, weights = np.reshape(scored, (-1, 2)).T
        return {name: float(np.average(scores, weights=weights)) if scored else np.nan}

    training, held_out = mean([own.training for own in models]), mean([own.test for own in models])
    return training, held_out, {name: 0.5} if is_survival else {}


def _concordance(model: Any, cases: Cases) -> float:
    from analytics.methods.survival.concordance import concordance

    cases = cases.but(positive=model.training.positive)
    cases = cases.take(model.method.has_lifetime(cases))
    return concordance(model.method.lifetimes(cases), model.log_risks(cases.x))


def _silhouette(model: Any, cases: Cases) -> float:
    from analytics.methods.clusters.space import Silhouettes

    points = model.space.points(cases.x)
    return Silhouettes(points, cases.weights, 0, model.space.distance).mean(model.assign(points))
