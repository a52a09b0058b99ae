"""Models in columns, each with its own blocks. The columns' parts line up across them."""

from math import isfinite
from typing import Any

import htpy as h

from analytics.base.report import Score
from analytics.compose.side_by_side.columns import ModelColumn
from analytics.printing import brief
from analytics.workspace.my_report.items import CardOrigin
from components.report.cards import origins_attribute
from components.report.headlines import headline_html
from components.report.markup import colour_style, icon_html
from components.report.report import blocks_html


def draw(data: dict[str, Any]) -> h.Node:
    first, *_ = columns = [ModelColumn(**column) for column in data["columns"]]
    earlier = {score.name: score for score in first.scores} if data["marks_changes"] else {}
    values = (h.div[h.dt[name], h.dd[value]] for name, value in data["row"])
    return [
        bool(data["row"]) and h.dl(".row-values")[values],
        h.div(".columns", style=f"--columns:{len(columns)}")[
            (_column(column, {} if column is first else earlier) for column in columns)
        ],
    ]


def _column(column: ModelColumn, earlier: dict[str, Score]) -> h.Node:
    settings = (h.div[h.dt[name], h.dd[h.mark[value]]] for name, value in column.settings.items())
    parts = [[*score.values][-1] for score in column.scores]
    scores = (  # the rows' name follows the last of the figures that are for them
        headline_html(score, _change(score, earlier.get(score.name)), names_part=part != following)
        for score, part, following in zip(column.scores, parts, [*parts[1:], None], strict=False)
    )
    origin = origins_attribute(CardOrigin(**column.origin)) if column.origin else {}
    return h.section(".column", origin, style=colour_style(column.colour), aria_label=column.name)[
        h.header[
            h.strong(".key")[column.name],
            h.span(".size")[column.size],
            bool(column.settings) and h.dl(".changed")[settings],
        ],
        _answer(column) if column.answer else h.div(".headlines")[scores],
        blocks_html(column.blocks),
    ]


def _answer(column: ModelColumn) -> h.Node:
    marks = {True: ("check-circle-fill", "right"), False: ("x-circle-fill", "wrong")}
    if column.is_right is None:
        return h.p(".verdict")[column.answer]
    sign, word = marks[column.is_right]
    return h.p(f".verdict.{word}")[icon_html(sign), f" {column.answer}: {word}"]


def _change(score: Score, earlier: Score | None) -> h.Node:
    """Since the kept model, on the same part of the rows."""
    part, value = [*score.values.items()][-1]
    if not earlier or part not in earlier.values:
        return None
    change = value - earlier.values[part]
    if not isfinite(change) or brief(score, value) == brief(score, earlier.values[part]):
        return h.div(".others")["no change" * isfinite(change)]
    size = brief(score, abs(change)).replace("%", " points")
    verdict = score.better and ("better" if (change > 0) == (score.better == "higher") else "worse")
    return h.div(".others")[h.mark(class_=verdict)["+" if change > 0 else "−", size]]
