"""Feature selection: screen out unusable inputs, rank the rest against the target, keep the best."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from analytics.arrays import Floats
from analytics.base.cases import Cases
from analytics.base.options import option
from analytics.base.report import Block, Chart, Notice, Report, Series
from analytics.base.step import Learned, Step, StepRows
from analytics.base.variable import Variable
from analytics.dataset.dataset import Dataset
from analytics.dataset.profile import MAX_CLASSES
from analytics.errors import InputError
from analytics.evaluate.cautions import giveaways
from analytics.prepare.columns import (
    cases_of,
    chosen_fields,
    fields_option,
    retire,
    target_of,
    variable_of,
)
from analytics.prepare.learned import table, warning
from analytics.prepare.statistics import Association, CountTest, WeightedValues, association_test
from analytics.pycode import RawCode, Script
from analytics.words import count, listed, number

IMPORTANT, MARGINAL = 0.95, 0.9
MAX_BARS = 25
TEST_CODE = {
    "chi-square": "stats.chi2_contingency(pd.crosstab(x, y), correction=False)",
    "F": "stats.f_oneway(*(own for _, own in x.groupby(y)))",
    "correlation F": "stats.pearsonr(x, y)",
}


def _limit(default: float, title: str, help: str) -> Any:
    return option(default, title, help, ge=0, le=100, expert=True)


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
        candidates = chosen_fields(train, self.fields, train.with_role("input"))
        names = [name for name in candidates if name != target]
        if not names:
            raise InputError("There are no inputs to select from.")
        cases = cases_of(train, names, target, seed)
        if cases.classes > MAX_CLASSES:
            raise InputError(f"{target} has over {MAX_CLASSES} classes. Merge some first.")
        screened, ranked, y = {}, {}, cases.y.astype(np.float64)
        for variable, values in zip(cases.inputs, cases.x.T, strict=True):
            if reason := self._screen(variable, values, cases.weights):
                screened[variable.name] = reason
            else:
                kinds = (variable.is_category, cases.target.is_category)
                ranked[variable.name] = association_test(values, y, kinds, cases.weights, self.test)
        if not ranked:
            reasons = listed(f"{name} ({reason})" for name, reason in screened.items())
            raise InputError(f"Every input was screened out: {reasons}. Loosen the limits.")
        order = sorted(ranked, key=lambda name: (ranked[name].p, -ranked[name].effect))
        passed = [name for name in order if 1 - ranked[name].p > self.cutoff]
        selected = order[: self.top] if self.rule == "top" else passed
        notices = _leakage_notice(cases)
        if not selected:
            selected = order[:1]
            text = f"No input is that important. The best, {order[0]}, is kept so that models run."
            notices.append(warning(text))
        ranked = {name: ranked[name] for name in order}
        return SelectedFeatures(target, selected, ranked, screened, notices)

    def _screen(self, variable: Variable, values: Floats, weights: Floats) -> str | None:
        present = WeightedValues.of(values, weights)
        missing = 100 * (1 - present.weights.sum() / weights.sum())
        if not len(present.values) or missing > self.most_missing + 1e-9:
            return f"{missing:.0f}% missing"
        if variable.is_category:
            sizes = np.bincount(present.values.astype(np.intp), present.weights)
            if (largest := 100 * sizes.max() / sizes.sum()) > self.most_alike:
                return f"{largest:.0f}% in one category"
            if 100 * len(sizes) / sizes.sum() > self.most_categories:
                return "too many categories"
            return None
        mean, sd, _ = present.moments
        return "too little variation" if sd == 0 or sd < self.least_variation * abs(mean) else None

    def counterpart(
        self, code: Script, learned: "SelectedFeatures", before: StepRows, after: StepRows
    ) -> None:
        code.comment("This step changes no values. It chooses the fields that a model will use.")
        if learned.screened:
            reasons = (f"{name} ({reason})" for name, reason in learned.screened.items())
            code.comment(f"Screened out before any test: {listed(reasons, 20)}.")
        if not _are_plain_tests(learned, before.train):
            code.comment("These did best in tests against the target, on the training rows.")
            code.write("selected = $names", names=learned.selected)
            return
        code.use("scipy", "stats")
        code.training_rows()
        code.write("p_values = {}")
        is_class = variable_of(before.train, learned.target).is_category
        for kind in dict.fromkeys(result.test for result in learned.ranked.values()):
            test = TEST_CODE[kind]
            if kind == "F" and not is_class:
                test = "stats.f_oneway(*(own for _, own in y.groupby(x)))"
            elif kind == "chi-square" and self.test == "likelihood":
                test = test.replace("False", "False, lambda_=0")
            code.write(
                """
                for name in $names:
                    known = train.dropna(subset=[name, $target])
                    x, y = known[name], known[$target]
                    p_values[name] = $test.pvalue
                """,
                names=[
                    name
                    for name in before.train.fields
                    if name in learned.ranked and learned.ranked[name].test == kind
                ],
                target=learned.target,
                test=RawCode(test),
            )
        code.write("p_values = pd.Series(p_values).sort_values()")
        if self.rule == "top":
            code.write("selected = list(p_values.index[:$top])", top=self.top)
        else:
            template = (
                "selected = list(p_values.index[1 - p_values > $cutoff]) or [p_values.idxmin()]"
            )
            code.write(template, cutoff=self.cutoff)
        code.write('print("Selected:", selected)')


def _leakage_notice(cases: Cases) -> list[Notice]:
    names = [name for group in giveaways(cases) for name in group]
    text = (
        f"{cases.target.name} is all but given away by {listed(names)}. "
        "Drop any field that would not be known when the prediction is needed."
    )
    return [warning(text)] if names else []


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
        best, strongest = max(self.ranked.items(), key=lambda pair: pair[1].effect)
        important = sum(_verdict(result.p) == "important" for result in self.ranked.values())
        reading = (
            f"Of {count(len(self.ranked) + len(self.screened), 'candidate')}, "
            f"{len(self.screened)} screened out and {len(selected)} selected. {important:,} "
            f"rank{'s' * (important == 1)} as important, where pure noise would give about "
            f"{number((1 - IMPORTANT) * len(self.ranked), 2)}. The largest effect size "
            f"is {strongest.effect:.2f}, between {best} and {self.target}; 0 is no link and 1 a perfect one."
        )
        rows = [
            (name, name in selected, 1 - p, _verdict(p), effect, test, statistic, p)
            for name, (test, statistic, p, effect) in self.ranked.items()
        ]
        columns = ("Field", "Selected", "1 - p", "Verdict", "Effect size", "Test", "Statistic", "p")
        blocks: list[Block] = [self._chart(), table("Ranked inputs", columns, rows)]
        if self.screened:
            blocks.append(table("Screened out", ("Field", "Reason"), self.screened.items()))
        return Report(readings=[reading], notices=self.notices, sections={"Ranking": blocks})

    def _chart(self) -> Chart:
        names = list(self.ranked)[:MAX_BARS]
        layers = []
        for title, kept in (("Selected", True), ("Not selected", False)):
            if y := [name for name in names if (name in self.selected) == kept]:
                x = [self.ranked[name].effect for name in y]
                layers.append(Series(kind="bars", name=title, x=x, y=y, guide=not kept))
        return Chart(
            title="Effect size",
            series=layers,
            horizontal=True,
            stacked=True,
            wide=True,
            note=f"The first {len(names)} inputs, in order of importance.",
        )


def _verdict(p: float) -> str:
    return "important" if 1 - p > IMPORTANT else "marginal" if 1 - p > MARGINAL else "unimportant"


def _are_plain_tests(learned: SelectedFeatures, train: Dataset) -> bool:
    """Whether SciPy's tests, which take no weights, apply as they are and make the same choice."""
    results, chosen = list(learned.ranked.values()), len(learned.selected)
    if train.with_role("weight") or any(own.test not in TEST_CODE for own in results):
        return False
    if results[chosen:] and np.isclose(results[chosen - 1].p, results[chosen].p, atol=1e-300):
        return False  # we settle a tie by the size of the effect
    numbers = (
        train.column(name)
        for name in (learned.target, *learned.ranked)
        if not variable_of(train, name).is_category
    )
    return all(own.dtype.kind in "iuf" and not np.isinf(own).any() for own in numbers)


STEPS = (SelectFeatures,)
