"""Models in columns, metrics in rows, with the best of each marked."""

from math import isnan, nan
from typing import Any

import htpy as h

from analytics.base.partition import PART_NAMES
from analytics.base.report import Score
from analytics.printing import shown
from components.report.markup import colour_style, scrolling_table, term
from components.report.tables import error_html, table_tools

MAX_COLUMNS = 8  # past this, only the judged part is shown
TITLE = "Figures"


def draw(data: dict[str, Any]) -> h.Node:
    models = data["models"]
    scores = [{score["name"]: Score(**score) for score in model["scores"]} for model in models]
    used = {part for own in scores for score in own.values() for part in score.values}
    titles = data.get("parts", PART_NAMES)
    parts = [part for part in titles if part in used]
    judged = data.get("judged") or (parts[-1] if parts else "")
    shown_parts = parts if len(models) * len(parts) <= MAX_COLUMNS else [judged]
    names = list(dict.fromkeys(name for own in scores for name in own))
    tools = _tools(models, scores, names, {part: titles[part] for part in parts})
    model_heads = [
        h.th(".model", colspan=len(shown_parts), style=colour_style(model["colour"]))[model["name"]]
        for model in models
    ]
    baseline = data["ranked"] and h.th(rowspan="2")[term("Baseline")]
    head = [
        h.tr[h.td(rowspan="2")[tools], model_heads, baseline],
        h.tr[(h.th(".part")[titles[part]] for _ in models for part in shown_parts)],
    ]
    rows = [
        _row(name, [own.get(name) for own in scores], shown_parts, judged, data["ranked"])
        for name in names
    ]
    return scrolling_table(head, rows, ".scoreboard")


def _row(
    name: str, scores: list[Score | None], parts: list[str], judged: str, ranked: bool
) -> h.Node:
    first = next(score for score in scores if score)
    values = [score.values.get(judged, nan) for score in scores if score]
    values = [value for value in values if not isnan(value)]
    best = None
    if ranked and first.better and len(values) > 1:
        best = max(values) if first.better == "higher" else min(values)

    def cell(score: Score | None, part: str) -> h.Node:
        value = score.values.get(part) if score else None
        is_judged = part == judged
        marks = {"judged": is_judged, "best": is_judged and best is not None and value == best}
        margin = score and part == "cv" and error_html(score)
        return h.td(class_=marks)[shown(value, first.format), margin or None]

    return h.tr[
        h.th(".text", scope="row")[term(name)],
        (cell(score, part) for score in scores for part in parts),
        ranked and h.td[shown(first.baseline, first.format)],
    ]


def _tools(
    models: list[dict[str, Any]],
    scores: list[dict[str, Score]],
    names: list[str],
    parts: dict[str, str],
) -> h.Node:
    def values(name: str) -> list[float | None]:
        found = [own[name].values if name in own else {} for own in scores]
        return [by_part.get(part) for by_part in found for part in parts]

    titles = [f"{model['name']}, {parts[part].lower()}" for model in models for part in parts]
    return table_tools("Metrics", [["Metric", *titles], *([name, *values(name)] for name in names)])
