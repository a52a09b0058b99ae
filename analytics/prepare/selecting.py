"""Feature selection: screen out unusable inputs, rank the rest against the target, keep the best."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from analytics.arrays import Floats
from analytics.base.cases import Cases
from analytics.base.options import option
from analytics.base.report import Block, Chart, Notice, Report, Series
from analytics.base.step import Learned, Step
from analytics.base.variable import Variable
from analytics.dataset.dataset import Dataset
from analytics.dataset.profile import MOST_CLASSES
from analytics.errors import InputError
from analytics.evaluate.cautions import giveaways
from analytics.prepare.association import Association, CountTest, associate
from analytics.prepare.columns import (
    Numbers,
    cases_of,
    chosen,
    fields_option,
    retire,
    table,
    target_of,
)
from analytics.words import count, listed, number

IMPORTANT, MARGINAL = 0.95, 0.9
CHARTED = 25


def _limit(default: float, title: str, help: str) -> float:
    limit: float = option(default, title, help, ge=0, le=100, expert=True)
    return limit


class SelectFeatures(Step):
    """Tests each input against the target, one at a time, and keeps those that are related."""

    key = "select_features"
    title = "Select features"

    fields: tuple[str, ...] = fields_option("The candidates.", "every input")
    rule: Literal["importance", "top"] = option(
        "importance",
        "Select",
        "Importance is 1 minus the p value of the test.",
        labels={"importance": "By importance", "top": "The top few"},
    )
    cutoff: float = option(
        IMPORTANT,
        "Importance above",
        "Over 0.95 is called important, and over 0.9 marginal.",
        ge=0,
        lt=1,
        when={"rule": "importance"},
    )
    top: int = option(10, "How many", "The number of inputs to keep.", ge=1, when={"rule": "top"})
    most_missing: float = _limit(70, "Most missing (%)", "Screen out a field with more gaps.")
    most_alike: float = _limit(90, "Largest category (%)", "Screen out a field nearly all alike.")
    most_categories: float = _limit(
        95, "Most categories (%)", "Screen out a field with more categories, as a share of rows."
    )
    least_variation: float = option(
        0.1,
        "Least variation",
        "Screen out a number whose SD is under this share of its mean.",
        percent="share",
        ge=0,
        expert=True,
    )
    test: CountTest = option(
        "pearson",
        "Chi-square",
        "The test for two fields of categories.",
        labels={"likelihood": "Likelihood ratio"},
        expert=True,
    )

    def learn(self, train: Dataset, seed: int) -> Learned:
        target = target_of(train)
        names = [it for it in chosen(train, self.fields, train.with_role("input")) if it != target]
        if not names:
            raise InputError("There are no inputs to select from.")
        cases = cases_of(train, names, target, seed)
        if cases.classes > MOST_CLASSES:
            raise InputError(f"{target} has over {MOST_CLASSES} classes. Merge some first.")
        screened, ranked, y = {}, {}, cases.y.astype(np.float64)
        for variable, values in zip(cases.inputs, cases.x.T, strict=True):
            if reason := self._screen(variable, values, cases.weights):
                screened[variable.name] = reason
            else:
                kinds = (variable.is_category, cases.target.is_category)
                ranked[variable.name] = associate(values, y, kinds, cases.weights, self.test)
        if not ranked:
            reasons = listed(f"{name} ({reason})" for name, reason in screened.items())
            raise InputError(f"Every input was screened out: {reasons}. Loosen the limits.")
        order = sorted(ranked, key=lambda name: (ranked[name].p, -ranked[name].effect))
        passed = [name for name in order if 1 - ranked[name].p > self.cutoff]
        selected = order[: self.top] if self.rule == "top" else passed
        notices = _giveaways(cases)
        if not selected:
            selected = order[:1]
            text = f"No input is that important. The best, {order[0]}, is kept so that models run."
            notices.append(Notice(text=text, warning=True))
        ranked = {name: ranked[name] for name in order}
        return SelectedFeatures(target, selected, ranked, screened, notices)

    def _screen(self, variable: Variable, values: Floats, weights: Floats) -> str | None:
        present = Numbers.of(values, weights)
        missing = 100 * (1 - present.weights.sum() / weights.sum())
        if not len(present.values) or missing > self.most_missing + 1e-9:
            return f"{missing:.0f}% missing"
        if variable.is_category:
            sizes = np.bincount(present.values.astype(np.intp), present.weights)
            if (largest := 100 * sizes.max() / sizes.sum()) > self.most_alike:
                return f"{largest:.0f}% in one category"
            if 100 * len(sizes) / sizes.sum() > self.most_categories:
                return "too many categories"
        elif present.sd == 0 or present.sd < self.least_variation * abs(present.mean):
            return "too little variation"
        return None


def _giveaways(cases: Cases) -> list[Notice]:
    names = [name for found in giveaways(cases) for name in found]
    text = (
        f"{cases.target.name} is all but given away by {listed(names)}. "
        "Drop any field that would not be known when the prediction is needed."
    )
    return [Notice(text=text, warning=True)] if names else []


@dataclass(frozen=True)
class SelectedFeatures(Learned):
    target: str
    selected: list[str]
    ranked: dict[str, Association]  # best first
    screened: dict[str, str]
    notices: list[Notice]

    def transform(self, data: Dataset) -> Dataset:
        data = retire(data, data.fields.keys() - self.selected, "was not selected")
        for name in self.selected:
            if name in data.fields and data.field(name).role == "none":
                data = data.edit(name, role="input", caveat="")
        return data

    def describe(self) -> Report:
        selected = set(self.selected)
        best, link = max(self.ranked.items(), key=lambda it: it[1].effect)
        important = sum(_verdict(it.p) == "important" for it in self.ranked.values())
        reading = (
            f"Of {count(len(self.ranked) + len(self.screened), 'candidate')}, "
            f"{len(self.screened)} screened out and {len(selected)} selected. {important:,} "
            f"rank{'s' * (important == 1)} as important, where pure noise would give about "
            f"{number((1 - IMPORTANT) * len(self.ranked), 2)}. The largest effect size "
            f"is {link.effect:.2f}, between {best} and {self.target}; 0 is no link and 1 a perfect one."
        )
        rows = [
            (
                name,
                name in selected,
                1 - it.p,
                _verdict(it.p),
                it.effect,
                it.test,
                it.statistic,
                it.p,
            )
            for name, it in self.ranked.items()
        ]
        columns = ("Field", "Selected", "1 - p", "Verdict", "Effect size", "Test", "Statistic", "p")
        blocks: list[Block] = [self._chart(), table("Ranked inputs", columns, rows)]
        if self.screened:
            blocks.append(table("Screened out", ("Field", "Reason"), list(self.screened.items())))
        return Report(readings=[reading], notices=self.notices, sections={"Ranking": blocks})

    def _chart(self) -> Chart:
        names = list(self.ranked)[:CHARTED]
        layers = [
            Series(
                kind="bars",
                name="Selected" if kept else "Not selected",
                y=(shown := [name for name in names if (name in self.selected) == kept]),
                x=[self.ranked[name].effect for name in shown],
                guide=not kept,
            )
            for kept in (True, False)
        ]
        return Chart(
            title="Effect size",
            series=[layer for layer in layers if layer.y],
            horizontal=True,
            stacked=True,
            wide=True,
            note=f"The first {len(names)} inputs, in order of importance.",
        )


def _verdict(p: float) -> str:
    return "important" if 1 - p > IMPORTANT else "marginal" if 1 - p > MARGINAL else "unimportant"


STEPS = (SelectFeatures,)
