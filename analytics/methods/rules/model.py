"""A fitted decision list: its segments' measures, its gains, and what they would earn."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from analytics.arrays import Floats
from analytics.base.cases import Cases
from analytics.base.report import Block, Chart, Report, Series, Table, View
from analytics.dataset.dataset import Dataset
from analytics.methods.partitioning.conditions import rule_of
from analytics.methods.partitioning.rule_list import RuleList
from analytics.methods.rules.segments import Segment
from analytics.stats.impurity import shares_of
from analytics.stats.intervals import wilson_interval
from analytics.words import count, percent

SHARES = ("Probability", "Test probability", "Lower limit", "Upper limit", "Share of profit")
COUNTS = ("Cover", "Frequency", "Test cover", "Test frequency")
FORMATS = dict.fromkeys(SHARES, "percent") | dict.fromkeys(COUNTS, "count")


class ListModel(RuleList):
    def __init__(self, training: Cases, segments: Sequence[Segment], confidence: float) -> None:
        super().__init__(training, [segment.coded(training.inputs) for segment in segments])
        self.segments, self.confidence = tuple(segments), confidence
        self.selected = np.array([*(not segment.excluded for segment in segments), False])
        totals = self.totals_for(training)
        pooled = np.where(self.selected[:, None], totals, totals[~self.selected].sum(axis=0))
        self.values = shares_of(
            np.where(pooled.any(axis=1, keepdims=True), pooled, totals.sum(axis=0))
        )

    @property
    def wanted(self) -> str:
        return self.target.labels[self.training.positive]

    @property
    def parts(self) -> dict[str, Cases]:
        return {"training": self.training} | ({"test": self.test} if self.test else {})

    def tabulate(self, data: Dataset) -> pd.DataFrame:
        """Also each row's "segment", counting from 1; the remainder is 0."""
        first = self.first_met(self.encode(data))
        return super().tabulate(data).assign(segment=(first + 1) % len(self.values))

    def measures(self, cases: Cases) -> tuple[Floats, Floats]:
        """The cover and frequency of each segment, and last of the remainder."""
        totals = self.totals_for(cases)
        return totals.sum(axis=1), totals[:, self.training.positive]

    def table(self) -> pd.DataFrame:
        rules = [
            rule_of(rule) + " (excluded)" * segment.excluded
            for rule, segment in zip(self.rules, self.segments, strict=True)
        ]
        names = pd.Index([*map(str, range(1, len(rules) + 1)), "Remainder", "All"], name="Segment")
        table = pd.DataFrame({"Conditions": [*rules, "", ""]}, names)
        for part, cases in self.parts.items():
            cover, hits = (pd.Series([*sums, sums.sum()], names) for sums in self.measures(cases))
            if part == "test":
                table["Test cover"], table["Test frequency"] = cover, hits
                table["Test probability"] = hits / cover
            else:
                table["Cover"], table["Frequency"], table["Probability"] = cover, hits, hits / cover
                limits = wilson_interval(hits.to_numpy(), cover.to_numpy(), self.confidence)
                table["Lower limit"], table["Upper limit"] = limits
        return table

    def picture(self, **tools: object) -> View:
        return View(
            kind="segments",
            title=f"Segments for “{self.wanted}”",
            note="A row belongs to the first segment that it meets.",
            data={
                "rules": [list(map(str, rule)) for rule in self.rules],
                "excluded": [segment.excluded for segment in self.segments],
                "parts": {part: self.measures(cases) for part, cases in self.parts.items()},
                **tools,
            },
        )

    def gains(self, cases: Cases, name: str, colour: int) -> list[Series]:
        """A solid line through the selected segments, in order, and a dashed one for the rest."""
        cover, hits = (
            np.append(0, shares_of(sums)[self.selected].cumsum()) for sums in self.measures(cases)
        )
        return [
            Series(name=name, x=cover, y=hits, colour=colour),
            Series(x=[cover[-1], 1], y=[hits[-1], 1], colour=colour, dashed=True),
        ]

    def gains_chart(self, title: str, series: list[Series]) -> Chart:
        return Chart(
            title=title,
            x_title="Rows selected",
            y_title=f"“{self.wanted}” rows found",
            percent="xy",
            series=[*series, Series(name="Baseline", x=[0, 1], y=[0, 1], guide=True)],
        )

    def profit(self, value: float, cost: float) -> list[Block]:
        table = self.table().iloc[:-1][["Conditions"]]
        for part, cases in self.parts.items():
            cover, hits = self.measures(cases)
            profit = value * hits - cost * cover
            prefix = "Test profit" if part == "test" else "Profit"
            earned = np.where(self.selected, profit, np.nan)
            table[prefix] = profit
            table[f"Cumulative {prefix.lower()}"] = np.nancumsum(earned) + 0 * earned
            if part == "training" and np.nansum(earned) > 0:
                table["Share of profit"] = earned / np.nansum(earned)
        note = "Value × frequency − cost × cover. The totals leave out the remainder and excluded segments."
        return [Table.of("Profit by segment", table, formats=FORMATS, note=note)]

    def describe(self) -> Report:
        lines = [
            series
            for part, cases in self.parts.items()
            for series in self.gains(cases, part.capitalize(), int(part != "test"))
        ]
        note = (
            f"The limits are a {self.confidence:g}% interval for the training probability. "
            "Each segment is judged against the rows that those above it leave, not against all."
        )
        measures = Table.of("Segments", self.table(), formats=FORMATS, note=note)
        return Report(
            readings=[self._reading()],
            sections={
                "Segments": [self.picture()],
                "Measures": [self.gains_chart("Gains by segment", lines), measures],
            },
        )

    def _reading(self) -> str:
        if not self.selected.any():
            advice = "Try a smaller segment size or a lower confidence level."
            return (
                f"No segment was selected for “{self.wanted}”, so every row scores alike. {advice}"
            )
        part, cases = list(self.parts.items())[-1]
        cover, hits = self.measures(cases)
        taken, found = cover[self.selected].sum(), hits[self.selected].sum()
        size = count(self.selected.sum(), "segment")
        if not taken:
            return f"The list has {size}, which no {part} row meets."
        return (
            f"The list's {size} took in {percent(taken / cover.sum())} of the {part} rows. Of those, "
            f"{percent(found / taken)} are “{self.wanted}”, "
            f"against {percent(hits.sum() / cover.sum())} overall."
        )
