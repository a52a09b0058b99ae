"""A committee: its members' predictions combined, and how it compares with one model."""

from collections.abc import Iterable
from itertools import combinations
from typing import Any, Literal

import numpy as np
import pandas as pd

from analytics.arrays import Floats, Ints
from analytics.base.cases import Cases
from analytics.base.model import Model
from analytics.base.progress import listening
from analytics.base.report import Block, Chart, Report, Series, Table
from analytics.methods.committee.training import Fit
from analytics.withheld import withheld
from analytics.words import count, number, percent

VotingRule = Literal["voting", "highest", "mean", "median"]
MAX_SIZES = 25


class CommitteeModel(Model):
    def __init__(
        self,
        training: Cases,
        members: list[Model],
        vote_weights: Floats,
        combining: VotingRule,
        fit_one: Fit,
    ) -> None:
        super().__init__(training)
        self.members, self.vote_weights = members, vote_weights
        self.combining, self.fit_one = combining, fit_one
        self.fallback, self.notices = members[0].fallback, list(members[0].notices)
        self.complete = all(member.complete for member in members)

    @property
    def size(self) -> str:
        return count(len(self.members), "member")

    def scoring_state(self) -> dict[str, Any]:
        return super().scoring_state() | withheld("fit_one")

    def estimate(self, x: Floats) -> Floats:
        return self._combine(self._member_outputs(x))

    def decide(self, probabilities: Floats) -> Ints:
        """Votes already allow for any misclassification costs; probabilities do not."""
        if self.combining == "voting":
            return super().decide(probabilities)
        return self.members[0].decide(probabilities)

    def _member_outputs(self, x: Floats) -> Floats:
        return np.array([self.output_of(member, member.estimate(x)) for member in self.members])

    def output_of(self, member: Model, estimates: Floats) -> Floats:
        """A member's estimates, or under voting its whole vote."""
        if self.combining != "voting":
            return estimates
        ballots = np.eye(self.training.classes)[member.decide(estimates)]
        # A sliver of its probabilities breaks ties, and ranks rows with equal votes.
        return np.asarray(0.999 * ballots + 0.001 * estimates)

    def _combine(self, outputs: Floats) -> Floats:
        weights = self.vote_weights[: len(outputs)]
        if self.combining == "highest":
            surest = outputs.max(axis=2).argmax(axis=0)
            return np.asarray(outputs[surest, np.arange(len(surest))])
        if self.combining == "median" and np.ptp(weights):
            return np.quantile(outputs, 0.5, axis=0, weights=weights, method="inverted_cdf")
        if self.combining == "median":
            return np.asarray(np.median(outputs, axis=0))
        return np.tensordot(weights / weights.sum(), outputs, axes=1)

    def describe(self) -> Report:
        rows, part = (self.test, "test") if self.test else (self.training, "training")
        measure, show = ("Accuracy", percent) if rows.classes else ("RMSE", number)
        with listening(None):
            single = self.fit_one(self.training)
        single.rule = self.rule
        outcomes = np.eye(rows.classes)[self.training.y] if rows.classes else self.training.y
        naive = np.average(outcomes, axis=0, weights=self.training.weights)
        outputs, alone = self._member_outputs(rows.x), single.estimate(rows.x)
        together = self._combine(outputs)
        if rows.classes:
            alone = np.eye(rows.classes)[single.classify(alone)]
            together = np.eye(rows.classes)[self.classify(together)]
        scores = {
            "Committee": quality(rows, together),
            "Reference (one model)": quality(rows, alone),
            "Naive (baseline)": quality(rows, np.broadcast_to(naive, alone.shape)),
        }
        formats = {"Accuracy": "percent", "Say": "percent"}
        shares = self.vote_weights / self.vote_weights.sum()
        members = pd.DataFrame({measure: [quality(rows, own) for own in outputs], "Say": shares})
        members.index = pd.RangeIndex(1, len(outputs) + 1, name="Member")
        summary = pd.DataFrame({measure: scores}).rename_axis("Model")
        reading = (
            f"{measure} on {part} rows is {show(scores['Committee'])} for the committee of "
            f"{count(len(outputs), 'member')}, "
            f"and {show(scores['Reference (one model)'])} for one model.{self._dominance_note()}"
        )
        diversity = _diversity_note(outputs)
        blocks: list[Block] = [
            self._size_chart(outputs, rows, measure, part),
            Table.of(
                "Committee, reference and naive",
                summary,
                formats=formats,
                note=diversity,
                renamed=["Naive (baseline)"],
            ),
            Table.of("Members", members, formats=formats, note=f"On {part} rows."),
        ]
        return Report(readings=[reading], sections={"Committee": blocks})

    def _dominance_note(self) -> str:
        first, *others = self.vote_weights
        if self.combining != "voting" or not others or first <= sum(others):
            return ""
        return (
            " The first member has over half the say, so the others never overrule it: they did "
            "little better than chance on the rows that it got wrong."
        )

    def _size_chart(self, outputs: Floats, rows: Cases, measure: str, part: str) -> Chart:
        sizes = np.unique(np.linspace(1, len(outputs), MAX_SIZES).round().astype(int))
        values = [quality(rows, self._combine(outputs[:size])) for size in sizes]
        return Chart(
            title=f"{measure} as members are added",
            x_title="Members",
            y_title=f"{measure}, {part} rows",
            percent="y" if rows.classes else "",
            y_range=(0, 1) if rows.classes and not np.ptp(values) else None,
            series=[Series(x=sizes, y=values)],
        )


def quality(rows: Cases, estimates: Floats) -> float:
    """Accuracy for classes, and RMSE for a number."""
    if rows.classes:
        return float(np.average(estimates.argmax(axis=1) == rows.y, weights=rows.weights))
    size = np.abs(estimates - rows.y).max() or 1  # dividing first keeps the squares in range
    return float(size * np.average(((estimates - rows.y) / size) ** 2, weights=rows.weights) ** 0.5)


def disagreement(answers: Iterable[Ints]) -> float:
    """The share of rows on which two of these models differ, on average."""
    return float(np.mean([(first != second).mean() for first, second in combinations(answers, 2)]))


def _diversity_note(outputs: Floats) -> str:
    if len(outputs) < 2:
        return ""
    if outputs.ndim == 2:
        size = np.abs(outputs).max() or 1
        spread = number((outputs / size).std(axis=0).mean() * size)
        return f"Diversity: the members' predictions for a row have a mean spread (SD) of {spread}."
    apart = disagreement(outputs[:MAX_SIZES].argmax(axis=2))
    return f"Diversity: two members disagree on {percent(apart)} of rows, on average."
