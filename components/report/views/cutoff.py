"""Each model's confusion matrix at one cut-off, with the figures that follow from it."""

from typing import Any

import htpy as h

from components.report.charts import colour
from components.report.glossary import term
from components.report.tables import shown


def draw(data: dict[str, Any]) -> h.Node:
    return h.div(".cutoffs")[(_card(model, data["classes"]) for model in data["models"])]


def _card(model: dict[str, Any], classes: list[str]) -> h.Node:
    (found, missed), (false_alarms, cleared) = counts = model["counts"]

    def share(part: float, rest: float) -> str:
        return shown(part / (part + rest), "percent") if part + rest else "n/a"

    figures = {
        "Sensitivity": share(found, missed),
        "Specificity": share(cleared, false_alarms),
        "Precision": share(found, false_alarms),
        "Accuracy": share(found + cleared, missed + false_alarms),
        "Profit": shown(round(model["profit"], 2), "count"),
    }
    rows = (
        h.tr[
            h.th(".text", scope="row")[label],
            (
                h.td(".shaded", style=f"--share:{cell / sum(row):.2f}")[
                    shown(round(cell, 6), "count")
                ]
                for cell in row
            ),
        ]
        for label, row in zip(classes, counts, strict=True)
    )
    head = h.tr[h.th(".text")["Actual"], (h.th(scope="col")[f"→ {label}"] for label in classes)]
    return h.div(".cutoff", style=f"--colour:{colour(model['colour'])}")[
        h.strong(".key", title=model["name"])[model["name"]],
        h.table(".figures")[h.thead[head], h.tbody[rows]],
        h.dl[([h.dt[term(name)], h.dd[value]] for name, value in figures.items())],
    ]
