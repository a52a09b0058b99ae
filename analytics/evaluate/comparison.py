"""Several saved models, side by side."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from analytics.base.partition import PART_NAMES
from analytics.base.report import Block, Chart, Notice, Report, Table, View
from analytics.evaluate.charts import (
    Line,
    confusion_table,
    predicted_against_actual,
    ranking_charts,
)
from analytics.evaluate.predictions import Predictions
from analytics.words import listed, number, percent


@dataclass(frozen=True)
class Contender:
    name: str
    colour: int
    settings: dict[str, str]
    report: Report
    predictions: Predictions | None
    judged_on: str  # equal for models that share their data, target and held-out rows


def compare(contenders: Sequence[Contender]) -> Report:
    first = contenders[0]
    alike = [it for it in contenders if it.judged_on == first.judged_on]
    notices = []
    if others := [it.name for it in contenders if it.judged_on != first.judged_on]:
        text = (
            f"{listed(others)} and {first.name} were not judged on the same rows: their data, target, "
            "partition or row selection differ. Their figures are not comparable, so the charts leave "
            f"out {listed(others)}. Refit with the same settings to compare them."
        )
        notices.append(Notice(text=text, warning=True))
    sections: dict[str, list[Block]] = {
        "Overview": [_scoreboard(contenders, ranked=not others), *_charts(alike)]
    }
    if matrices := _confusions(contenders):
        sections["Confusion matrices"] = matrices
    sections["Settings"] = [_differences(contenders)]
    return Report(readings=_readings(alike), notices=notices, sections=sections)


def _judged(predictions: Predictions) -> Predictions:
    return predictions.part(predictions.part_names[-1])


def _scoreboard(contenders: Sequence[Contender], ranked: bool) -> View:
    models = [
        {"name": it.name, "colour": it.colour, "scores": [s.model_dump() for s in it.report.scores]}
        for it in contenders
    ]
    return View(kind="scoreboard", title="Metrics", data={"models": models, "ranked": ranked})


def _charts(alike: Sequence[Contender]) -> list[Chart]:
    lines = [Line(it.name, it.colour, _judged(it.predictions)) for it in alike if it.predictions]
    if not lines:
        return _overlays(alike)
    rows = lines[0].predictions
    charts = (
        ranking_charts(lines, rows.positive) if rows.classes else [predicted_against_actual(lines)]
    )
    part = PART_NAMES[rows.part_names[-1]].lower()
    return [chart.model_copy(update={"title": f"{chart.title}, {part} rows"}) for chart in charts]


def _overlays(alike: Sequence[Contender]) -> list[Chart]:
    """Merge the charts that the models' own reports mark for comparison."""
    merged: dict[str, Chart] = {}
    for it in alike:
        for chart in it.report.blocks:
            if isinstance(chart, Chart) and chart.compare:
                guides = [series for series in chart.series if series.guide]
                shared = merged.setdefault(chart.title, chart.model_copy(update={"series": guides}))
                shared.series += [
                    series.model_copy(
                        update={"name": f"{it.name} {series.name}".strip(), "colour": it.colour}
                    )
                    for series in chart.series
                    if not series.guide
                ]
    return list(merged.values())


def _confusions(contenders: Sequence[Contender]) -> list[Block]:
    return [
        confusion_table(f"{it.name}, {PART_NAMES[p.part_names[-1]].lower()} rows", _judged(p))
        for it in contenders
        if (p := it.predictions) and p.classes
    ]


def _differences(contenders: Sequence[Contender]) -> Table:
    settings = pd.DataFrame([it.settings for it in contenders], [it.name for it in contenders]).T
    if len(contenders) > 1:
        settings = settings[settings.nunique(axis=1, dropna=False) > 1]
    title = "Settings that differ" if len(contenders) > 1 else "Settings"
    return Table.of(title, settings.rename_axis("Setting"))


def _readings(alike: Sequence[Contender]) -> list[str]:
    if len(alike) < 2 or not (predictions := alike[0].predictions):
        return []
    part, readings = predictions.part_names[-1], []
    for scores in list(zip(*(it.report.scores for it in alike), strict=False))[:2]:
        values = np.array([score.values.get(part, np.nan) for score in scores])
        if np.isnan(values).any():
            continue
        best, second = np.argsort(values if scores[0].better == "lower" else -values)[:2]
        show = percent if scores[0].format == "percent" else lambda value: number(value, 3)
        verb = "ties with" if show(values[best]) == show(values[second]) else "is ahead of"
        readings.append(
            f"{scores[0].name} on {PART_NAMES[part].lower()} rows: {alike[best].name} "
            f"({show(values[best])}) {verb} {alike[second].name} ({show(values[second])})."
        )
    return readings
