"""Several saved models, side by side."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from analytics.base.partition import PART_NAMES
from analytics.base.report import Block, Chart, Report, Score, Series, Table, View
from analytics.evaluate.aligned import AlignedModels, ComparedModel, Question
from analytics.evaluate.charts import confusion_table, predicted_against_actual, ranking_charts
from analytics.evaluate.differences import verdict
from analytics.evaluate.metrics import scores
from analytics.words import listed

MOST_BARS = 10


def compare(contenders: Sequence[ComparedModel]) -> Report:
    bench = AlignedModels(contenders)
    return Report(notices=bench.notices) + SummaryQuestion().answer(bench)


class MetricsQuestion(Question):
    title = "Overview"
    needs = ""

    def answer(self, bench: AlignedModels) -> Report:
        blocks: list[Block] = [_scoreboard(bench)]
        if not (lines := bench.lines):
            return Report(sections={self.title: [*blocks, *_overlays(bench.alike)]})
        rows = lines[0].predictions
        charts = (
            ranking_charts(lines, rows.positive)
            if rows.classes
            else [predicted_against_actual(lines)]
        )
        blocks += [
            it.model_copy(update={"title": f"{it.title}, {bench.rows_name}"}) for it in charts
        ]
        if rows.classes:
            blocks += [
                confusion_table(f"{line.name}, {bench.rows_name}", line.predictions)
                for line in lines
            ]
        metric = "AUC" if rows.classes else "RMSE"
        best = bench.ranked(metric)[:2]
        readings = (
            [verdict(metric, best[0], best[1], bench.rows_name, bench.judged == "train")]
            if len(best) > 1
            else []
        )
        return Report(readings=readings, sections={self.title: blocks})


class SettingsQuestion(Question):
    title = "Settings"
    needs = ""

    def answer(self, bench: AlignedModels) -> Report:
        return Report(sections={self.title: [_settings(bench.contenders), _scoreboard(bench)]})


class SummaryQuestion(MetricsQuestion):
    """What the downloaded report opens with."""

    def answer(self, bench: AlignedModels) -> Report:
        settings: list[Block] = [_settings(bench.contenders)] if len(bench.contenders) > 1 else []
        return super().answer(bench) + Report(sections={"Settings": settings})


class Importances(Question):
    title = "Importance"

    def answer(self, bench: AlignedModels) -> Report:
        models = [it for it in bench.alike if it.importance is not None]
        shares = pd.DataFrame({it.name: it.importance for it in models}).fillna(0)
        if shares.empty:
            return Report(readings=["No input makes a difference to these models' predictions."])
        shares = shares.loc[shares.mean(axis=1).sort_values(ascending=False).index]
        top = shares.head(MOST_BARS)
        leaders = shares.loc[:, shares.any()].idxmax()
        leaning = [
            f"{listed(names)} lean{'s' * (len(names) == 1)} most on {field}."
            for field, names in leaders.groupby(leaders).groups.items()
        ]
        chart = Chart(
            title="Importance side by side",
            note="Each input's share of the harm done by shuffling it. It shows what a model uses, "
            "and proves no cause.",
            percent="y",
            wide=True,
            series=[
                Series(kind="bars", name=it.name, colour=it.colour, x=top.index, y=top[it.name])
                for it in models
            ],
        )
        formats = dict.fromkeys(shares.columns, "percent")
        table = Table.of("All inputs", shares.rename_axis("Input"), formats=formats)
        return Report(readings=leaning, sections={self.title: [chart, table]})


def _settings(models: Sequence[ComparedModel]) -> Table:
    settings = pd.DataFrame([it.settings for it in models], [it.name for it in models]).T
    if len(models) > 1:
        settings = settings[settings.nunique(axis=1, dropna=False) > 1]
    title = "Settings that differ" if len(models) > 1 else "Settings"
    return Table.of(title, settings.rename_axis("Setting"))


def _scoreboard(bench: AlignedModels) -> View:
    models = [
        {
            "name": it.name,
            "colour": it.colour,
            "scores": [s.model_dump() for s in _scores(it, bench)],
        }
        for it in bench.contenders
    ]
    parts = PART_NAMES | ({"later": "New file"} if bench.file else {})
    judged = bench.judged if bench.lines and not bench.notices else None
    return View(
        kind="scoreboard",
        title="",
        note=_scope_in_words(bench) if judged else "",
        data={"models": models, "ranked": not bench.notices, "parts": parts, "judged": judged},
    )


def _scope_in_words(bench: AlignedModels) -> str:
    rows, text = bench.lines[0].predictions, f"Judged on the {bench.rows_name}."
    if rows.classes:
        text += f" Sensitivity, specificity and precision are for “{rows.classes[rows.positive]}”."
    if len(rows.classes) > 2:
        text += f" AUC is the mean over the {len(rows.classes)} classes, each against the rest."
    return text


def _scores(contender: ComparedModel, bench: AlignedModels) -> list[Score]:
    """Measured afresh, so that every model has the same class of interest."""
    if not (saved := contender.predictions) or contender.judged_on != bench.alike[0].judged_on:
        return contender.report.scores
    saved = bench.focused(saved)
    if not contender.later:
        return scores(saved, bench.judged)
    later = scores(saved.part("train").join(contender.later))
    return [
        new.model_copy(update={"values": old.values | {"later": new.values.get("test", np.nan)}})
        for old, new in zip(scores(saved), later, strict=True)
    ]


def _overlays(alike: Sequence[ComparedModel]) -> list[Chart]:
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
