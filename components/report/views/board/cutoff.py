"""Each model's confusion matrix at one cut-off, with the figures that follow from it."""

from functools import partial
from typing import Any

import htpy as h

from analytics.evaluate.charts import OUTCOMES
from analytics.printing import shown
from components.report.markup import colour_style, term


def draw(data: dict[str, Any]) -> h.Node:
    return h.div(".cutoffs")[(_card(model, data["classes"]) for model in data["models"])]


def _card(model: dict[str, Any], classes: list[str]) -> h.Node:
    (tp, fn), (fp, tn) = counts = model["counts"]  # true and false positives and negatives

    def share(part: float, rest: float) -> str:
        return shown(part / (part + rest), "percent") if part + rest else "n/a"

    figures = {
        "Sensitivity": share(tp, fn),
        "Specificity": share(tn, fp),
        "Precision": share(tp, fp),
        "F1": shown(2 * tp / (2 * tp + fp + fn)) if tp + fp + fn else "n/a",
        "Accuracy": share(tp + tn, fn + fp),
        "Profit": shown(round(model["profit"], 2), "count"),
    }
    rows = (
        h.tr[h.th(".text", scope="row")[label], map(partial(_cell, sum(row)), row, outcomes)]
        for label, row, outcomes in zip(classes, counts, OUTCOMES, strict=True)
    )
    head = h.tr[h.th(".text")["Actual"], (h.th(scope="col")[f"→ {label}"] for label in classes)]
    return h.div(".cutoff", style=colour_style(model["colour"]))[
        h.strong(".key", title=model["name"])[model["name"]],
        h.table(".figures")[h.thead[head], h.tbody[rows]],
        h.dl[([h.dt[term(name)], h.dd[value]] for name, value in figures.items())],
    ]


def _cell(total: float, count: float, outcome: str) -> h.Node:
    return h.td(".shaded", style=f"--share:{count / (total or 1):.2f}")[
        shown(round(count, 6), "count"), h.small[outcome]
    ]
