"""A committee: its members' predictions combined, and how it compares with one model."""

from collections.abc import Callable, Iterable
from itertools import combinations
from typing import Literal

import numpy as np
import pandas as pd

from analytics.arrays import Floats, Ints
from analytics.base.cases import Cases
from analytics.base.model import Model
from analytics.base.progress import listening
from analytics.base.report import Chart, Report, Series, Table
from analytics.words import count, number, percent

Rule = Literal["voting", "highest", "mean", "median"]
MOST_SIZES = 25


class CommitteeModel(Model):
    def __init__(
        self,
        training: Cases,
        members: list[Model],
        says: Floats,
        rule: Rule,
        fit_one: Callable[[Cases], Model],
    ) -> None:
        super().__init__(training)
        self.members, self.says, self.rule, self.fit_one = members, says, rule, fit_one
        self.fallback, self.notices = members[0].fallback, list(members[0].notices)
        self.complete = all(member.complete for member in members)

    def estimate(self, x: Floats) -> Floats:
        return self._combine(self._opinions(x))

    def decide(self, probabilities: Floats) -> Ints:
        """Votes already allow for any misclassification costs; probabilities do not."""
        if self.rule == "voting":
            return super().decide(probabilities)
        return self.members[0].decide(probabilities)

    def _opinions(self, x: Floats) -> Floats:
        """Each member's estimates, or under voting its whole vote."""
        opinions = [member.estimate(x) for member in self.members]
        if self.rule == "voting":
            ballots = np.eye(self.training.classes)
            # A sliver of each member's probabilities breaks ties, and ranks rows with equal votes.
            opinions = [
                0.999 * ballots[member.decide(p)] + 0.001 * p
                for member, p in zip(self.members, opinions, strict=True)
            ]
        return np.array(opinions)

    def _combine(self, opinions: Floats) -> Floats:
        says = self.says[: len(opinions)]
        if self.rule == "highest":
            return np.asarray(
                opinions[opinions.max(axis=2).argmax(axis=0), np.arange(opinions.shape[1])]
            )
        if self.rule == "median" and np.ptp(says):
            return np.quantile(opinions, 0.5, axis=0, weights=says, method="inverted_cdf")
        if self.rule == "median":
            return np.asarray(np.median(opinions, axis=0))
        return np.tensordot(says / says.sum(), opinions, axes=1)

    def describe(self) -> Report:
        rows, part = (self.test, "test") if self.test else (self.training, "training")
        measure, show = ("Accuracy", percent) if rows.classes else ("RMSE", number)
        with listening(None):
            single = self.fit_one(self.training)
        outcomes = np.eye(rows.classes)[self.training.y] if rows.classes else self.training.y
        naive = np.average(outcomes, axis=0, weights=self.training.weights)
        opinions, alone = self._opinions(rows.x), single.estimate(rows.x)
        together = self._combine(opinions)
        if rows.classes:
            alone = np.eye(rows.classes)[single.decide(alone)]
            together = np.eye(rows.classes)[self.decide(together)]
        figures = {
            "Committee": quality(rows, together),
            "Reference (one model)": quality(rows, alone),
            "Naive (no model)": quality(rows, np.broadcast_to(naive, alone.shape)),
        }
        formats = {"Accuracy": "percent", "Say": "percent"}
        members = pd.DataFrame(
            {measure: [quality(rows, it) for it in opinions], "Say": self.says / self.says.sum()},
            pd.RangeIndex(1, len(opinions) + 1, name="Member"),
        )
        summary = pd.DataFrame({measure: figures}).rename_axis("Model")
        return Report(
            readings=[
                f"{measure} on {part} rows is {show(figures['Committee'])} for the committee of "
                f"{count(len(opinions), 'member')}, "
                f"and {show(figures['Reference (one model)'])} for one model.{self._dictator()}"
            ],
            sections={
                "Committee": [
                    self._growth(opinions, rows, measure, part),
                    Table.of(
                        "Committee, reference and naive",
                        summary,
                        formats=formats,
                        note=_diversity(opinions),
                    ),
                    Table.of("Members", members, formats=formats, note=f"On {part} rows."),
                ]
            },
        )

    def _dictator(self) -> str:
        if self.rule != "voting" or len(self.says) < 2 or self.says[0] <= self.says[1:].sum():
            return ""
        return (
            " The first member has over half the say, so the others never overrule it: they did "
            "little better than chance on the rows that it got wrong."
        )

    def _growth(self, opinions: Floats, rows: Cases, measure: str, part: str) -> Chart:
        sizes = np.unique(np.linspace(1, len(opinions), MOST_SIZES).round().astype(int))
        values = [quality(rows, self._combine(opinions[:size])) for size in sizes]
        return Chart(
            title=f"{measure} as members are added",
            x_title="Members",
            y_title=f"{measure}, {part} rows",
            percent="y" if rows.classes else "",
            y_range=(0, 1) if rows.classes and not np.ptp(values) else None,
            series=[Series(x=sizes, y=values)],
        )


def quality(rows: Cases, estimates: Floats) -> float:
    if rows.classes:
        return float(np.average(estimates.argmax(axis=1) == rows.y, weights=rows.weights))
    size = np.abs(estimates - rows.y).max() or 1  # dividing first keeps the squares in range
    return float(size * np.average(((estimates - rows.y) / size) ** 2, weights=rows.weights) ** 0.5)


def disagreement(answers: Iterable[Ints]) -> float:
    """The share of rows on which two of these models differ, on average."""
    return float(np.mean([(first != second).mean() for first, second in combinations(answers, 2)]))


def _diversity(opinions: Floats) -> str:
    if len(opinions) < 2:
        return ""
    if opinions.ndim == 2:
        size = np.abs(opinions).max() or 1
        spread = number((opinions / size).std(axis=0).mean() * size)
        return f"Diversity: the members' predictions for a row have a mean spread (SD) of {spread}."
    apart = disagreement(opinions[:MOST_SIZES].argmax(axis=2))
    return f"Diversity: two members disagree on {percent(apart)} of rows, on average."
