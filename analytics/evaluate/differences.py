"""Is one model really better than another, and on which rows do they differ?"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from analytics.base.options import option
from analytics.base.report import Block, Chart, Report, Series, Table
from analytics.evaluate.agreement import agreement_table, error_map
from analytics.evaluate.aligned import AlignedModels, BoardQuestion
from analytics.evaluate.charts import Line
from analytics.evaluate.metrics import metrics_for
from analytics.evaluate.significance import LEVEL, Estimate, difference, interval, p_text
from analytics.words import count, number, percent

MAX_ROWS = 500
MAX_FIELDS = 30


def verdict(
    metric: str,
    first: Line,
    second: Line,
    rows_name: str,
    train: bool,
    gap: Estimate | None = None,
    names: Sequence[str] = (),
) -> str:
    """A sentence on which model is ahead, and whether a paired test says that it could be luck.

    `names` are what it calls the two, if not by their own names.
    """
    spec = metrics_for(first.predictions)[metric]
    gap = gap or difference(metric, first.predictions, second.predictions)
    where = f"{metric} on the {rows_name}"
    if np.isnan(gap.value) or np.isnan(gap.p):
        return f"{where} cannot be compared: there are too few rows, or nothing varies."
    ahead, behind = (
        f"{name} ({spec.show(spec.measure(line.predictions))})"
        for name, line in zip(
            names or (f"“{first.name}”", f"“{second.name}”"), (first, second), strict=True
        )
    )
    if (gap.value > 0) != (spec.better == "higher") and gap.value:
        ahead, behind = behind, ahead
    if not gap.value:
        return f"{where}: {ahead} ties with {behind}."
    test = f"{gap.method}, {p_text(gap.p)}"
    if train:
        meaning = "They learned from these rows, so that says little about new ones"
    elif gap.p < LEVEL:
        meaning = f"The gap is too large to be the luck of these rows ({test})"
    else:
        meaning = f"A gap of this size could be the luck of these rows ({test})"
    return f"{where}: {ahead} is ahead of {behind}. {meaning}."


class Pair(BoardQuestion):
    min_models = 2

    first: str | None = option(None, "Model", "One model of the pair.", widget="choice")
    second: str | None = option(None, "Against", "The other model.", widget="choice")

    def pair(self, aligned: AlignedModels) -> tuple[Line, Line]:
        """The models named, or else the first that are left."""
        first = next((line for line in aligned.lines if line.name == self.first), aligned.lines[0])
        others = [line for line in aligned.lines if line is not first]
        return first, next((line for line in others if line.name == self.second), others[0])


class Difference(Pair):
    title = "Is it real?"

    metric: str | None = option(None, "Metric", "The figure to compare.", widget="choice")

    def answer(self, aligned: AlignedModels) -> Report:
        first, second = self.pair(aligned)
        metrics = metrics_for(first.predictions)
        metric = self.metric if self.metric in metrics else next(iter(metrics))
        gaps = {name: difference(name, first.predictions, second.predictions) for name in metrics}
        rows = [(*gap[:3], gap.p, gap.method.removeprefix("a ")) for gap in gaps.values()]
        columns = ["Difference", "95% from", "95% to", "p", "Test"]
        table = pd.DataFrame(rows, pd.Index(gaps, name="Metric"), columns)
        note = f"“{first.name}” less “{second.name}”. The more pairs you test, the more gaps arise by luck."
        blocks = _interval_chart(aligned, metric), Table.of("Paired tests", table, note=note)
        on_train = aligned.judged == "train"
        reading = verdict(metric, first, second, aligned.rows_name, on_train, gaps[metric])
        return self.report(*blocks, readings=[reading])


def _interval_chart(aligned: AlignedModels, metric: str) -> Chart:
    series = []
    for name, colour, rows in aligned.ranked(metric):
        value, low, high, method, _ = interval(metric, rows)
        error_bar: dict[str, Any] = {"x": [value], "low": [low], "high": [high]}
        series.append(Series(kind="points", colour=colour, size=11, y=[name], **error_bar))
    return Chart(
        title=f"{metric} with 95% intervals",
        note=f"By {method}. Intervals can overlap although the paired test finds a gap, "
        "since both models meet the same easy and hard rows.",
        x_title=f"{metric}, {aligned.rows_name}",
        percent="x" if metrics_for(rows)[metric].format == "percent" else "",
        horizontal=True,
        wide=True,
        series=series,
    )


class Disagreements(Pair):
    title = "Disagreements"

    def answer(self, aligned: AlignedModels) -> Report:
        first, second = self.pair(aligned)
        one, other = first.predictions, second.predictions
        weights, n = one.weights, one.weights.sum()
        differ = one.predicted != other.predicted
        blocks: list[Block] = [error_map(aligned.lines, aligned.rows_name)]
        wins = [weights @ (a.errors < b.errors) for a, b in ((one, other), (other, one))]
        if one.classes:
            distance = np.abs(one.probabilities - other.probabilities).sum(axis=1)
            reading = (
                f"“{first.name}” and “{second.name}” disagree on {weights @ differ:,.0f} of the "
                f"{n:,.0f} {aligned.rows_name}. Of those, the first gets "
                f"{wins[0]:,.0f} right and the second {wins[1]:,.0f}."
            )
            blocks.append(agreement_table(aligned.lines, aligned.rows_name))
        else:
            distance = np.abs(one.predicted - other.predicted)
            reading = (
                f"“{first.name}” and “{second.name}” are {number(np.average(distance, weights=weights))} "
                f"apart on average. The first is nearer on {percent(wins[0] / n)} of the "
                f"{aligned.rows_name}, and the second on {percent(wins[1] / n)}."
            )
        order = np.argsort(-distance, kind="stable")
        if differ.any():
            blocks.append(_disagreement_table(aligned, first, second, order[differ[order]]))
        return self.report(*blocks, readings=[reading])


def _disagreement_table(
    aligned: AlignedModels, first: Line, second: Line, indices: np.ndarray
) -> Table:
    rows = first.predictions.take(shown := indices[:MAX_ROWS])
    labels = np.array(rows.classes, object)
    actual = labels[rows.actual] if rows.classes else rows.actual
    columns = [("Row", rows.rows + 1), ("Actual", actual)]
    for name, _, everything in (first, second):
        own = everything.take(shown)
        columns.append((name, labels[own.predicted] if own.classes else own.predicted))
        if own.classes:
            columns.append(("Confidence", own.probabilities[np.arange(len(own)), own.predicted]))
    if aligned.table:
        data = aligned.fields().take(shown)
        for name in [name for name in data.fields if name != rows.target][:MAX_FIELDS]:
            values, named = data.column(name).astype(object), data.field(name).value_labels
            columns.append((name, [named.get(value, value) for value in values]))
    return Table(
        title="Rows on which they differ",
        note=f"The {count(len(shown), 'widest disagreement')} of {len(indices):,}, widest first.",
        columns=[name for name, _ in columns],
        rows=list(zip(*(values for _, values in columns), strict=True)),
        headers=1,
        formats={"Confidence": "percent"},
    )
