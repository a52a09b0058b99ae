"""The leaderboard, and what it says."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from analytics.base.report import Block, Chart, Format, Report, Series, Table, View
from analytics.compose.auto.criteria import FIELDS
from analytics.compose.auto.standings import Judge, Standing
from analytics.evaluate.metrics import confusion
from analytics.words import count, listed

THUMBNAIL_DOTS = 60
THUMBNAIL_CLASSES = 6
OTHER_COLUMNS = 2


def describe_ranking(
    judge: Judge, ranked: Sequence[Standing], team: Standing | None, baseline: Standing
) -> Report:
    winner, lead, metric = ranked[0], judge.criterion, judge.measures[judge.criterion]
    rivals = [it for it in ranked[1:] if not it.remark]
    tied = [it.name for it in rivals if not judge.beats(winner, it)]
    how = f"{len(winner.groups)}-fold cross-validation" if judge.by_folds else "the validation rows"
    readings = [
        f"Of {count(sum(bool(it.groups) for it in ranked), 'model')}, {winner.name} is best by {how}, "
        f"with {count(len(winner.fields), 'field') + ' and ' if judge.lead == FIELDS else ''}"
        f"{lead if lead.isupper() else lead.lower()} {metric.show(winner.figures[lead])}."
    ]
    if not judge.beats(winner, baseline):
        readings.append("That is no clear gain on having no model.")
    elif rivals:
        readings.append(
            f"{listed(tied, 4)} cannot be told from it." if tied else "Its lead is clear."
        )

    everyone = [*ranked, *([team] if team else []), baseline]
    others = [name for name in judge.measures if name != lead][:OTHER_COLUMNS]
    rows = [
        _row(judge, it, others)
        | {
            "rank": place if place <= len(rivals) + 1 else None,
            "tied": it is winner or it.name in tied,
        }
        for place, it in enumerate(everyone, 1)
    ]
    source = "CV" if judge.by_folds else "Validation"
    formats = {name: it.format for name, it in judge.measures.items()}
    board = View(
        kind="leaderboard",
        title="",
        note="Shaded rows cannot be told from the best. The test is fold by fold, so a model that "
        "is steadily just behind is not shaded. Bars are ±1 standard error. "
        "Test rows chose nothing. Click a name to open it.",
        data={"source": source, "lead": lead, "others": others, "formats": formats, "rows": rows},
    )
    figures = _figures(judge, everyone, source, formats)
    return Report(readings=readings, sections={"Leaderboard": [board], "All figures": figures})


def _row(judge: Judge, standing: Standing, others: Sequence[str]) -> dict[str, Any]:
    run, lead = standing.run, judge.criterion
    row = {"name": standing.name, "remark": standing.remark, "warnings": standing.warnings}
    if not standing.groups:
        return row
    return row | {
        "run": run and run.model_dump(mode="json", include={"method", "options", "inputs"}),
        "figures": {name: standing.figures[name] for name in (lead, *others, FIELDS)},
        "error": judge.error(standing),
        "test": standing.on_test.get(lead),
        "fields": listed(standing.fields, 25),
        "thumbnail": _thumbnail(standing),
    }


def _thumbnail(standing: Standing) -> dict[str, Any]:
    """For classes, each actual class split by prediction; for numbers, predicted against actual."""
    p = standing.groups[0].join(*standing.groups[1:])
    if p.classes:
        counts = confusion(p)[:THUMBNAIL_CLASSES, :THUMBNAIL_CLASSES]
        return {"shares": (counts / np.maximum(counts.sum(axis=1, keepdims=True), 1e-300)).round(2)}
    (low, high), stride = np.quantile(p.actual, [0.02, 0.98]), -(-len(p) // THUMBNAIL_DOTS)
    dots = (np.column_stack([p.actual, p.predicted])[::stride] - low) / (high - low or 1)
    return {"dots": dots.clip(0, 1).round(2)}


def _figures(
    judge: Judge, everyone: Sequence[Standing], source: str, formats: dict[str, Format]
) -> list[Block]:
    scored, lead = [it for it in everyone if it.groups], judge.criterion
    names = pd.Index([it.name for it in everyone], name="Model")
    ranking = pd.DataFrame([it.figures for it in everyone], names)
    ranking.insert(
        1, f"SE of {lead}", [judge.error(it) if it.groups else np.nan for it in everyone]
    )
    if any(it.remark for it in everyone):
        ranking["Remark"] = [it.remark for it in everyone]
    note = (
        "Means over the folds." if judge.by_folds else "On the validation rows."
    ) + " The best of many is partly lucky, and so is an ensemble of the best."
    blocks: list[Block] = [Table.of("Ranking", ranking, formats=formats, note=note)]
    if scored[0].test:
        on_test = pd.DataFrame({it.name: it.on_test for it in scored}).T.rename_axis("Model")
        blocks.append(Table.of("On the test rows", on_test, formats=formats))
    dots = Series(
        kind="points",
        x=np.concatenate([it.by_group[lead] for it in scored]),
        y=[it.name for it in scored for _ in it.groups],
    )
    chart = Chart(
        title=f"{lead} in each {'fold' if judge.by_folds else 'fifth of the validation rows'}",
        x_title=f"{lead}, {source}",
        percent="x" if formats[lead] == "percent" else "",
        horizontal=True,
        wide=True,
        series=[dots],
    )
    return [*blocks, chart]
