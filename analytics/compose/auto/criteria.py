"""What models can be ranked by, and discarded for."""

from typing import Any, ClassVar, Literal

import numpy as np

from analytics.base.cases import Cases
from analytics.base.method import CLASSES
from analytics.base.options import option
from analytics.dataset.dataset import Dataset
from analytics.errors import InputError
from analytics.evaluate import metrics
from analytics.evaluate.aligned import CostAndRevenue
from analytics.evaluate.curves import Ranking
from analytics.evaluate.metrics import CLASS_METRICS, NUMBER_METRICS, Metric
from analytics.evaluate.predictions import Predictions

FIELDS = "Fields used"
TITLES = {
    "auc": "AUC",
    "accuracy": "Accuracy",
    "log_loss": "Log loss",
    "lift": "Lift",
    "profit": "Profit a row",
    "cost": "Cost a row",
    "relative_error": "Relative error",
    "correlation": "Correlation",
    "rmse": "RMSE",
    "mae": "MAE",
    "fields": FIELDS,
}
FOR_CLASSES = ("auc", "accuracy", "log_loss", "lift", "profit", "cost")
FOR_NUMBERS = ("relative_error", "correlation", "rmse", "mae")
RULES = {
    "min_auc": "AUC",
    "min_accuracy": "Accuracy",
    "min_lift": "Lift",
    "min_profit": "Profit a row",
    "min_correlation": "Correlation",
    "max_relative_error": "Relative error",
    "max_fields": FIELDS,
}


def _discard(title: str, **settings: Any) -> float | None:
    help = "A model on the wrong side of this stays in the list, but cannot win."
    rule: float | None = option(None, title, help, blank="keep all", expert=True, **settings)
    return rule


class Criteria(CostAndRevenue):
    kinds: ClassVar[dict[str, tuple[str, ...]]] = {
        **{f"rank_by={key}": CLASSES for key in FOR_CLASSES},
        **{f"rank_by={key}": ("number",) for key in FOR_NUMBERS},
        **dict.fromkeys((*CostAndRevenue.model_fields, "lift_at", *list(RULES)[:4]), CLASSES),
        **dict.fromkeys(("min_correlation", "max_relative_error"), ("number",)),
    }

    rank_by: Literal[
        "auc", "accuracy", "log_loss", "lift", "profit", "cost",
        "relative_error", "correlation", "rmse", "mae", "fields",
    ] | None = option(
        None,
        "Rank by",
        "Automatic is AUC for classes, and relative error for numbers. Test rows never take part.",
        labels=TITLES,
    )  # fmt: skip
    lift_at: float = option(
        30,
        "Lift at (%)",
        "The share of rows, likeliest first, for lift.",
        gt=0,
        le=100,
        expert=True,
    )
    costs: dict[str, dict[str, float]] = option(
        {},
        "Misclassification costs",
        "Methods that take costs are given them, and every model is charged them under “Cost a row”.",
        widget="costs",
        expert=True,
    )
    min_auc: float | None = _discard("Least AUC", ge=0, le=1)
    min_accuracy: float | None = _discard("Least accuracy (0 to 1)", ge=0, le=1)
    min_lift: float | None = _discard("Least lift", ge=0)
    min_profit: float | None = _discard("Least profit a row")
    min_correlation: float | None = _discard("Least correlation", ge=-1, le=1)
    max_relative_error: float | None = _discard("Most relative error", ge=0, percent="share")
    max_fields: float | None = _discard("Most fields", ge=0)

    def ranking_metric(self, cases: Cases) -> str:
        """The title of the figure to rank by."""
        suitable = FOR_CLASSES if cases.classes else FOR_NUMBERS
        if self.rank_by not in (None, "fields", *suitable):
            raise InputError(
                f"{TITLES[str(self.rank_by)]} does not suit {cases.target.name}. Rank by something else."
            )
        return TITLES[self.rank_by or suitable[0]]

    def measures(self, cases: Cases, table: Dataset) -> dict[str, Metric]:
        """`table` has the prepared rows, for costs and revenue that come from a field."""
        if not cases.classes:
            usual = {name: NUMBER_METRICS[name] for name in ("Correlation", "RMSE", "MAE")}
            return {"Relative error": Metric(metrics.relative_error, better="lower"), **usual}
        charges = 1 - np.eye(cases.classes)
        for actual, row in self.costs.items():
            for predicted, charge in row.items():
                if charge < 0:
                    raise InputError(
                        f"The cost of {actual} as {predicted} is negative. Correct it."
                    )
                charges[cases.target.index_of(actual), cases.target.index_of(predicted)] = charge

        def lift(p: Predictions) -> float:
            return Ranking.of(p, p.positive).lift_at(self.lift_at / 100)

        def profit(p: Predictions) -> float:
            amounts = self.amounts(p, lambda: table.take(table.frame.index.get_indexer(p.rows)))
            return float(Ranking.of(p, p.positive, *amounts).profits.max() / p.weights.sum())

        def cost(p: Predictions) -> float:
            padded = np.pad(charges, (0, len(p.classes) - cases.classes), constant_values=1)
            return float(np.average(padded[p.actual, p.predicted], weights=p.weights))

        measures = {name: CLASS_METRICS[name] for name in ("AUC", "Accuracy", "Log loss")}
        measures |= {"Lift": Metric(lift), "Profit a row": Metric(profit)}
        if self.costs or self.rank_by == "cost":
            measures["Cost a row"] = Metric(cost, better="lower")
        return measures

    def discard_reason(self, figures: dict[str, float]) -> str:
        """The first discard rule that these figures break."""
        for name, title in RULES.items():
            if (limit := getattr(self, name)) is not None and title in figures:
                is_minimum = name.startswith("min")
                if not (figures[title] >= limit if is_minimum else figures[title] <= limit):
                    return f"Discarded: {title} is {'under' if is_minimum else 'over'} {limit:g}."
        return ""
