"""Is one model really better than another, and on which rows do they differ?"""

import numpy as np
import pandas as pd

from analytics.base.options import option
from analytics.base.report import Block, Chart, Report, Series, Table
from analytics.evaluate.agreement import agreement_table, error_map
from analytics.evaluate.aligned import AlignedModels, Question
from analytics.evaluate.charts import Line
from analytics.evaluate.metrics import metrics_for
from analytics.evaluate.significance import LEVEL, Estimate, difference, interval
from analytics.words import count, number, percent

MOST_LISTED = 500
MOST_FIELDS = 30


def verdict(
    metric: str, first: Line, second: Line, rows_name: str, seen: bool, gap: Estimate | None = None
) -> str:
    """A paired test, read out. `seen` says that the models learned from these rows."""
    about = metrics_for(first.predictions)[metric]
    gap = gap or difference(metric, first.predictions, second.predictions)
    where = f"{metric} on the {rows_name}"
    if np.isnan(gap.value) or np.isnan(gap.p):
        return f"{where} cannot be compared: there are too few rows, or nothing varies."
    if (gap.value > 0) != (about.better == "higher") and gap.value:
        first, second = second, first
    ahead, behind = (
        f"{it.name} ({about.show(about.measure(it.predictions))})" for it in (first, second)
    )
    if not gap.value:
        return f"{where}: {ahead} ties with {behind}."
    test = f"{gap.method}, p {'< 0.001' if gap.p < 0.001 else f'= {gap.p:.3f}'}"
    if seen:
        meaning = "They learned from these rows, so that says little about new ones"
    elif gap.p < LEVEL:
        meaning = f"The gap is too large to be the luck of these rows ({test})"
    else:
        meaning = f"A gap of this size could be the luck of these rows ({test})"
    return f"{where}: {ahead} is ahead of {behind}. {meaning}."


class Pair(Question):
    least_models = 2

    first: str | None = option(None, "Model", "One model of the pair.", widget="choice")
    second: str | None = option(None, "Against", "The other model.", widget="choice")

    def pair(self, bench: AlignedModels) -> tuple[Line, Line]:
        """The models named, or else the first that are left."""
        first = next((it for it in bench.lines if it.name == self.first), bench.lines[0])
        others = [it for it in bench.lines if it is not first]
        return first, next((it for it in others if it.name == self.second), others[0])


class Difference(Pair):
    title = "Is it real?"

    metric: str | None = option(None, "Metric", "The figure to compare.", widget="choice")

    def answer(self, bench: AlignedModels) -> Report:
        first, second = self.pair(bench)
        metrics = metrics_for(first.predictions)
        metric = self.metric if self.metric in metrics else next(iter(metrics))
        gaps = {name: difference(name, first.predictions, second.predictions) for name in metrics}
        table = pd.DataFrame(
            [
                (it.value, it.low, it.high, it.p, it.method.removeprefix("a "))
                for it in gaps.values()
            ],
            pd.Index(gaps, name="Metric"),
            ["Difference", "95% from", "95% to", "p", "Test"],
        )
        note = f"{first.name} less {second.name}. The more pairs you test, the more gaps arise by luck."
        blocks: list[Block] = [
            _intervals(bench, metric),
            Table.of("Paired tests", table, note=note),
        ]
        return Report(
            readings=[
                verdict(
                    metric, first, second, bench.rows_name, bench.judged == "train", gaps[metric]
                )
            ],
            sections={self.title: blocks},
        )


def _intervals(bench: AlignedModels, metric: str) -> Chart:
    found = [(line, interval(metric, line.predictions)) for line in bench.ranked(metric)]
    return Chart(
        title=f"{metric} with 95% intervals",
        note=f"By {found[0][1].method}. Intervals can overlap although the paired test finds a gap, "
        "since both models meet the same easy and hard rows.",
        x_title=f"{metric}, {bench.rows_name}",
        percent="x" if metrics_for(found[0][0].predictions)[metric].format == "percent" else "",
        horizontal=True,
        wide=True,
        series=[
            Series(
                kind="points",
                colour=line.colour,
                size=11,
                x=[it.value],
                y=[line.name],
                low=[it.low],
                high=[it.high],
            )
            for line, it in found
        ],
    )


class Disagreements(Pair):
    title = "Disagreements"

    def answer(self, bench: AlignedModels) -> Report:
        first, second = self.pair(bench)
        one, other = first.predictions, second.predictions
        differ = one.predicted != other.predicted
        blocks: list[Block] = [error_map(bench.lines, bench.rows_name)]
        wins = [one.weights @ (a.errors < b.errors) for a, b in ((one, other), (other, one))]
        if one.classes:
            apart = np.abs(one.probabilities - other.probabilities).sum(axis=1)
            reading = (
                f"{first.name} and {second.name} disagree on {one.weights @ differ:,.0f} of the "
                f"{one.weights.sum():,.0f} {bench.rows_name}. Of those, the first gets "
                f"{wins[0]:,.0f} right and the second {wins[1]:,.0f}."
            )
            blocks.append(agreement_table(bench.lines, bench.rows_name))
        else:
            apart = np.abs(one.predicted - other.predicted)
            reading = (
                f"{first.name} and {second.name} are {number(np.average(apart, weights=one.weights))} "
                f"apart on average. The first is nearer on {percent(wins[0] / one.weights.sum())} of the "
                f"{bench.rows_name}, and the second on {percent(wins[1] / one.weights.sum())}."
            )
        order = np.argsort(-apart, kind="stable")
        if differ.any():
            blocks.append(_listing(bench, first, second, order[differ[order]]))
        return Report(readings=[reading], sections={self.title: blocks})


def _listing(bench: AlignedModels, first: Line, second: Line, places: np.ndarray) -> Table:
    rows = first.predictions.take(shown := places[:MOST_LISTED])
    labels = np.array(rows.classes, object)
    columns = [
        ("Row", rows.rows + 1),
        ("Actual", labels[rows.actual] if rows.classes else rows.actual),
    ]
    for name, _, everything in (first, second):
        own = everything.take(shown)
        columns.append((name, labels[own.predicted] if own.classes else own.predicted))
        if own.classes:
            columns.append(("Confidence", own.probabilities[np.arange(len(own)), own.predicted]))
    if bench.table:
        data = bench.fields().take(shown)
        for name in [name for name in data.fields if name != rows.target][:MOST_FIELDS]:
            values, named = data.column(name).astype(object), data.field(name).value_labels
            columns.append((name, [named.get(value, value) for value in values]))
    return Table(
        title="Rows on which they differ",
        note=f"The {count(len(shown), 'widest disagreement')} of {len(places):,}, widest first.",
        columns=[name for name, _ in columns],
        rows=list(zip(*(values for _, values in columns), strict=True)),
        headers=1,
        formats={"Confidence": "percent"},
    )
