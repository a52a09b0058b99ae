"""Models in columns, metrics in rows, with the best of each marked."""

from math import isnan, nan
from typing import Any

import htpy as h

from analytics.base.partition import PART_NAMES
from analytics.base.report import Score
from components.report.charts import colour
from components.report.glossary import term
from components.report.tables import shown, table_tools

MOST_COLUMNS = 10  # past this, only the judged part is shown


def draw(data: dict[str, Any]) -> h.Node:
    models = data["models"]
    scores = [{it["name"]: Score(**it) for it in model["scores"]} for model in models]
    used = {part for own in scores for score in own.values() for part in score.values}
    titles = data.get("parts", PART_NAMES)
    parts = [part for part in titles if part in used]
    judged = data.get("judged") or (parts[-1] if parts else "")
    shown_parts = parts if len(models) * len(parts) <= MOST_COLUMNS else [judged]
    names = list(dict.fromkeys(name for own in scores for name in own))
    head = [
        h.tr[
            h.td(rowspan="2")[_tools(models, scores, names, {it: titles[it] for it in parts})],
            (
                h.th(
                    ".model",
                    colspan=str(len(shown_parts)),
                    style=f"--colour:{colour(it['colour'])}",
                )[it["name"]]
                for it in models
            ),
            data["ranked"] and h.th(rowspan="2")[term("No model")],
        ],
        h.tr[(h.th(".part")[titles[part]] for _ in models for part in shown_parts)],
    ]
    rows = [
        _row(name, [own.get(name) for own in scores], shown_parts, judged, data["ranked"])
        for name in names
    ]
    return h.div(".table-scroll", tabindex="0")[
        h.table(".figures.scoreboard")[h.thead[head], h.tbody[rows]]
    ]


def _row(
    name: str, scores: list[Score | None], parts: list[str], judged: str, ranked: bool
) -> h.Node:
    first = next(score for score in scores if score)
    rivals = [it.values.get(judged, nan) for it in scores if it]
    rivals = [value for value in rivals if not isnan(value)]
    best = None
    if ranked and first.better and len(rivals) > 1:
        best = max(rivals) if first.better == "higher" else min(rivals)

    def cell(score: Score | None, part: str) -> h.Node:
        value = score.values.get(part) if score else None
        last = part == judged
        marks = {"judged": last, "best": last and best is not None and value == best}
        return h.td(class_=marks)[shown(value, first.format)]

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
    header = [
        "Metric",
        *(f"{it['name']}, {parts[part].lower()}" for it in models for part in parts),
    ]
    rows = [
        [
            name,
            *(
                own[name].values.get(part) if name in own else None
                for own in scores
                for part in parts
            ),
        ]
        for name in names
    ]
    return table_tools("Metrics", [header, *rows])
