"""The audit: a line for each field, with a thumbnail and a button for each remedy."""

import json
from typing import Any

import htpy as h
import numpy as np

from analytics.prepare.explore.distributions import MISSING
from analytics.words import count, number, percent
from components.report.markup import GREY, colour, term

FIGURES = ("Mean", "SD", "Skewness", "Outliers")
WIDTH, HEIGHT = 140, 34
IS_FORM = HAS_TABLE = True


def draw(data: dict[str, Any]) -> h.Node:
    classes = data["classes"]
    shades = [
        GREY if label == MISSING else colour(k)
        for k, label in zip(data["colours"], classes, strict=True)
    ]
    legend = [
        h.span(".key", style=f"--colour:{shade}")[label]
        for label, shade in zip(classes, shades, strict=True)
        if label
    ]
    repeated = {
        "fault": count(data["duplicates"], "duplicate row"),
        "remedy": "Remove",
        "step": {"step": "remove_duplicates"},
    }
    head = [
        (h.th(".text", scope="col")[name] for name in ("Field", "Distribution", "Values")),
        (h.th(scope="col")[term(name)] for name in ("Missing", *FIGURES)),
        h.th(".text", scope="col")["Findings"],
    ]
    return [
        h.div(".legend")[legend, data["duplicates"] > 0 and _finding(repeated, "rows")],
        h.table(".figures.audit")[
            h.thead[h.tr[head]], h.tbody[(_row(field, shades) for field in data["fields"])]
        ],
    ]


def _row(field: dict[str, Any], shades: list[str]) -> h.Node:
    role = {"input": "", "none": ", not an input"}.get(field["role"], f", {field['role']}")
    caveat = field["role"] == "none" and field["caveat"] and f"It {field['caveat']}."
    return h.tr[
        h.th(".text", scope="row")[
            h.span(data_tip=field["label"] or None)[field["name"]],
            h.small(data_tip=caveat or None)[field["level"], role],
        ],
        h.td(".text")[_thumbnail(field, shades)],
        h.td(".text.values")[field["words"]],
        h.td[percent(field["missing"]) if field["missing"] else ""],
        (h.td[_figure(name, field["statistics"].get(name))] for name in FIGURES),
        h.td(".text")[(_finding(finding, field["name"]) for finding in field["findings"])],
    ]


def _figure(name: str, value: float | None) -> str | None:
    return None if value is None else f"{value:z.2f}" if name == "Skewness" else number(value)


def _finding(finding: dict[str, Any], subject: str) -> h.Node:
    button = h.button(
        ".btn.btn-sm.btn-quiet",
        type="button",
        data_event=json.dumps(finding["step"]),
        aria_label=f"{finding['remedy']}: {subject}",
    )
    return h.div(".finding")[finding["fault"], button[finding["remedy"]]]


def _thumbnail(field: dict[str, Any], shades: list[str]) -> h.Node:
    """Stacked bars, as one path for each class."""
    counts = np.array(field["bars"])
    if not counts.any():
        return None
    heights = HEIGHT * counts / counts.sum(axis=1).max()
    tops, step = HEIGHT - heights.cumsum(axis=1), min(WIDTH / len(counts), 28)
    paths = [
        h.path(
            fill=shade,
            d="".join(
                f"M{bar * step:.1f} {top:.1f}h{step - 1:.1f}v{height:.1f}h{1 - step:.1f}z"
                for bar, (top, height) in enumerate(zip(own_tops, own_heights, strict=True))
                if height
            ),
        )
        for shade, own_tops, own_heights in zip(shades, tops.T, heights.T, strict=True)
    ]
    label = f"Distribution of {field['name']}"
    return h.svg(width=WIDTH, height=HEIGHT, role="img", aria_label=label)[paths]
