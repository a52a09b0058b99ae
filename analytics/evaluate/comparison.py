"""Several saved models, side by side."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd

from analytics.base.partition import PART_NAMES
from analytics.base.report import Block, Chart, Report, Score, Series, Table, View
from analytics.evaluate.aligned import AlignedModels, BoardQuestion, ComparedModel
from analytics.evaluate.charts import confusion_table, predicted_against_actual, ranking_charts
from analytics.evaluate.differences import verdict
from analytics.evaluate.metrics import scores
from analytics.words import listed_names

MAX_BARS = 10


def compare(models: Sequence[ComparedModel]) -> Report:
    aligned = AlignedModels(models)
    return Report(notices=aligned.notices) + SummaryQuestion().answer(aligned)


class MetricsQuestion(BoardQuestion):
    title = "Overview"
    needs = ""

    def answer(self, aligned: AlignedModels) -> Report:
        if not (lines := aligned.lines):
            return self.report(_scoreboard(aligned), *_merged_charts(aligned.comparable))
        rows, where = aligned.rows, aligned.rows_name
        if rows.classes:
            metric, charts = "AUC", ranking_charts(lines, rows.positive)
        else:
            metric, charts = "RMSE", [predicted_against_actual(lines)]
        for chart in charts:
            chart.title += f", {where}"
        tables = [confusion_table(f"{name}, {where}", own) for name, _, own in lines if own.classes]
        best, *others = aligned.ranked(metric)
        on_train = aligned.judged == "train"
        readings = [verdict(metric, best, others[0], where, on_train)] if others else []
        return self.report(_scoreboard(aligned), *charts, *tables, readings=readings)


class SettingsQuestion(BoardQuestion):
    title = "Settings"
    needs = ""

    def answer(self, aligned: AlignedModels) -> Report:
        return self.report(_settings_table(aligned.models), _scoreboard(aligned))


class SummaryQuestion(MetricsQuestion):
    """What the downloaded report opens with."""

    def answer(self, aligned: AlignedModels) -> Report:
        settings: list[Block] = [_settings_table(aligned.models)] if len(aligned.models) > 1 else []
        return super().answer(aligned) + Report(sections={"Settings": settings})


class Importances(BoardQuestion):
    title = "Importance"

    def answer(self, aligned: AlignedModels) -> Report:
        models = [model for model in aligned.comparable if model.importance is not None]
        shares = pd.DataFrame({model.name: model.importance for model in models}).fillna(0)
        if shares.empty:
            return Report(readings=["No input makes a difference to these models' predictions."])
        shares = shares.loc[shares.mean(axis=1).sort_values(ascending=False).index]
        top = shares.head(MAX_BARS)
        leaders = shares.loc[:, shares.any()].idxmax()
        readings = [
            f"{listed_names(names)} lean{'s' * (len(names) == 1)} most on {field}."
            for field, names in leaders.groupby(leaders).groups.items()
        ]
        bars = partial(Series, kind="bars", x=top.index)
        chart = Chart(
            title="Importance side by side",
            note="Each input's share of the harm done by shuffling it. It shows what a model uses, "
            "and proves no cause.",
            percent="y",
            wide=True,
            series=[
                bars(name=model.name, colour=model.colour, y=top[model.name]) for model in models
            ],
        )
        formats = dict.fromkeys(shares.columns, "percent")
        table = Table.of("All inputs", shares.rename_axis("Input"), formats=formats)
        return self.report(chart, table, readings=readings)


def _settings_table(models: Sequence[ComparedModel]) -> Table:
    names = [model.name for model in models]
    settings = pd.DataFrame([model.settings for model in models], names).T
    if len(models) > 1:
        settings = settings[settings.nunique(axis=1, dropna=False) > 1]
    title = "Settings that differ" if len(models) > 1 else "Settings"
    return Table.of(title, settings.rename_axis("Setting"))


def _scoreboard(aligned: AlignedModels) -> View:
    models = []
    for model in aligned.models:
        figures = [score.model_dump() for score in _scores(model, aligned)]
        models.append({"name": model.name, "colour": model.colour, "scores": figures})
    parts = PART_NAMES | ({"later": "New file"} if aligned.file else {})
    judged = aligned.judged if aligned.lines and not aligned.notices else None
    return View(
        kind="scoreboard",
        title="",
        note=_scope_note(aligned) if judged else "",
        data={"models": models, "ranked": not aligned.notices, "parts": parts, "judged": judged},
    )


def _scope_note(aligned: AlignedModels) -> str:
    rows, text = aligned.rows, f"Judged on the {aligned.rows_name}."
    if aligned.judged == "cv":
        text = (
            "Judged by cross-validation within the training rows. Each figure is the mean over the "
            "folds, with its standard error, and the charts pool the folds."
        )
    if rows.classes:
        text += f" Sensitivity, specificity and precision are for “{rows.positive_class}”."
    if len(rows.classes) > 2:
        text += f" AUC is the mean over the {len(rows.classes)} classes, each against the rest."
    return text


def _scores(model: ComparedModel, aligned: AlignedModels) -> list[Score]:
    """A model's metrics, measured afresh so that every model has the same positive class."""
    if not (saved := model.predictions) or model.judged_on != aligned.comparable[0].judged_on:
        return model.report.scores
    saved = aligned.with_positive(saved)
    if not model.later:
        return scores(saved, aligned.judged)
    later = scores(saved.part("train").join(model.later))
    return [
        new.model_copy(update={"values": old.values | {"later": new.values.get("test", np.nan)}})
        for old, new in zip(scores(saved), later, strict=True)
    ]


def _merged_charts(comparable: Sequence[ComparedModel]) -> list[Chart]:
    """Merge the charts that the models' own reports mark for comparison."""
    merged: dict[str, Chart] = {}
    for model in comparable:
        for chart in model.report.blocks:
            if isinstance(chart, Chart) and chart.compare:
                guides = [series for series in chart.series if series.guide]
                shared = merged.setdefault(chart.title, chart.model_copy(update={"series": guides}))
                for series in chart.series:
                    if not series.guide:
                        name = f"{model.name} {series.name}".strip()
                        style = {"name": name, "colour": model.colour}
                        shared.series.append(series.model_copy(update=style))
    return list(merged.values())
