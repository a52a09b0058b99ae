"""Turns a number into ordered groups. Each bin holds its lower bound, but not its upper."""

from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np
import pandas as pd

from analytics.arrays import Floats
from analytics.base.options import option
from analytics.base.report import Block
from analytics.base.step import Learned, Lineage, Step, StepRows
from analytics.base.variable import numbers_of
from analytics.base.weights import weights_of
from analytics.dataset.dataset import Dataset
from analytics.dataset.profile import MAX_CLASSES
from analytics.errors import InputError
from analytics.prepare.columns import (
    NUMBERS,
    cases_of,
    chosen_fields,
    derived_field,
    fields_option,
    target_of,
)
from analytics.prepare.counterparts.functions import function
from analytics.prepare.counterparts.statistics import (
    is_at,
    sizes_code,
)
from analytics.prepare.counterparts.values import (
    check_zeros,
    numbers_code,
    short,
)
from analytics.prepare.learned import ColumnChange, ColumnChanges, step_report, table, warning
from analytics.prepare.statistics import WeightedValues
from analytics.pycode import RawCode, Script, call
from analytics.stats.cuts import are_whole, bin_labels, supervised_cuts
from analytics.stats.quantiles import Distribution
from analytics.words import count, listed

MAX_BINS = 100


class Bin(Step):
    """Groups a number into ranges, which tames skew and lets a model follow a curve."""

    key = "bin"
    title = "Bin numbers"
    group = "Transform"
    example = {"fields": ["age", "income"]}

    fields: tuple[str, ...] = fields_option("Each gets a binned copy.", levels=NUMBERS)
    method: Literal["count", "width", "sum", "sd", "rank", "supervised"] = option(
        "count",
        "Method",
        "Supervised binning cuts where the target's classes separate best, "
        "and stops when a further cut does not pay for itself (the MDL rule).",
        labels={
            "count": "Equal count",
            "width": "Fixed width",
            "sum": "Equal sum",
            "sd": "Mean and SD",
            "rank": "Ranks",
            "supervised": "Supervised",
        },
    )
    bins: int = option(
        5,
        "Bins",
        "Tied values stay together, so there may be fewer.",
        ge=2,
        le=MAX_BINS,
        when={"method": ["count", "width", "sum"]},
    )
    width: float | None = option(
        None,
        "Width",
        "Cut at multiples of this, such as 10 for decades.",
        gt=0,
        when={"method": "width"},
        blank="range / bins",
    )
    deviations: int = option(
        1, "Deviations", "Cut at up to this many SDs each side.", ge=1, le=3, when={"method": "sd"}
    )
    keep: bool = option(False, "Use both", "The original stays an input too.")
    whole_labels: bool = option(
        True,
        "Label by whole numbers",
        "A bin of whole numbers is labelled by those that it holds, as in 20 to 29. "
        "Otherwise it is labelled by its cuts, as in 20 to 30.",
        expert=True,
    )

    def made_from(self) -> Lineage:
        suffix = "rank" if self.method == "rank" else "bin"
        return {f"{name}_{suffix}": (name,) for name in self.fields}

    def learn(self, train: Dataset, seed: int) -> Learned:
        names = chosen_fields(train, self.fields)
        changes: list[ColumnChange] = []
        phrases, tables, notices = [], [], []
        for new, (name,) in self.made_from().items():
            numbers = WeightedValues.learn(train, name)
            new_field = partial(derived_field, train, name, new)
            if self.method == "rank":
                field = new_field(level="continuous", label=f"Percentile of {name}")
                changes.append(PercentileRank(name, field, *_percentiles(numbers)))
                phrases.append(f"{new} runs from 0 to 100")
                continue
            cuts = np.unique(self._cuts(train, name, numbers))
            labels = bin_labels(cuts, self.whole_labels and are_whole(numbers.values))
            field = new_field(level="ordinal", value_labels=dict(enumerate(labels, 1)))
            if not len(cuts):
                field = field.but(role="none", caveat="has only one value")
                notices.append(warning(f"No cut was found for {name}."))
            changes.append(BinNumber(name, field, cuts))
            phrases.append(f"{new} has {count(len(labels), 'bin')}")
            tables.append(_bin_table(name, cuts, numbers))
        report = step_report(f"{listed(phrases)}.", *tables, notices=notices)
        return ColumnChanges(report, changes, () if self.keep else names)

    def _cuts(self, train: Dataset, name: str, numbers: WeightedValues) -> Floats:
        low, high = numbers.values.min(), numbers.values.max()
        if self.method == "supervised":
            return _supervised_cuts(train, name)
        if low == high:
            return np.empty(0)
        if self.method == "sd":
            (mean, sd, _), steps = numbers.moments, np.arange(1, self.deviations + 1)
            return np.asarray(mean + sd * np.r_[-steps, steps])
        if self.method == "count":
            return numbers.distribution.equal_count_cuts(self.bins)
        if self.method == "sum":
            if low < 0:
                raise InputError(f"{name} has negative values, so it has no equal sums.")
            sizes = numbers.values / high * numbers.weights
            return Distribution.of(numbers.values, sizes).equal_count_cuts(self.bins)
        if self.width is None:
            return np.linspace(low, high, self.bins + 1)[1:-1]
        if high - low > self.width * MAX_BINS:
            raise InputError(f"That width gives {name} over {MAX_BINS} bins. Use a greater one.")
        multiples = np.arange(low // self.width, high // self.width + 2) * self.width
        cuts = np.array([float(f"{cut:.14g}") for cut in multiples])  # so that 3 x 0.1 is 0.3
        return np.asarray(cuts[(cuts > low) & (cuts <= high)])

    def counterpart(
        self, code: Script, learned: ColumnChanges, before: StepRows, after: StepRows
    ) -> None:
        code.training_rows()
        for change in learned.changes:
            name, new = change.source, change.field.name
            values = numbers_code(code, before.data, name)
            trained = numbers_code(code, before.data, name, "train")
            if not isinstance(change, BinNumber):
                _write_ranks(code, new, values, trained, before, name)
                continue
            self._write_cuts(code, change, trained, before)
            labels = (f"{own}: {label}" for own, label in change.field.value_labels.items())
            code.comment(f"The bins are numbered. {'; '.join(labels)}.")
            code.write(
                """
                edges = [-np.inf, *cuts, np.inf]
                data[$new] = pd.cut($values, edges, right=False, labels=False) + 1
                """,
                new=new,
                values=values,
            )

    def _write_cuts(
        self, code: Script, change: "BinNumber", values: RawCode, rows: StepRows
    ) -> None:
        name, cuts, train = change.source, change.cuts, rows.train
        numbers, is_weighted = numbers_of(rows.data.column(name), name), train.with_role("weight")
        if is_at(cuts, [0]):
            check_zeros(code, rows.data.column(name))
        method = self.method if len(cuts) and not is_weighted else None
        if method == "count":
            code.write(
                "cuts = $cuts", cuts=call(function(code, "equal_count_cuts"), values, self.bins)
            )
        elif method == "width" and self.width is None and _are_safe(numbers, cuts, self.bins):
            template = "cuts = np.linspace($values.min(), $values.max(), $ends)[1:-1]"
            code.write(template, values=values, ends=self.bins + 1)
        elif method == "sd" and not (code.is_literal or is_at(numbers, cuts)):
            steps = [step for step in range(-self.deviations, self.deviations + 1) if step]
            template = "cuts = $values.mean() + $values.std() * np.array($steps)"
            code.write(template, values=values, steps=steps)
        else:
            code.comment(f"The cuts that the training rows give for {name}.")
            code.write("cuts = $cuts", cuts=[_just_below(cut, numbers) for cut in cuts])


def _supervised_cuts(train: Dataset, name: str) -> Floats:
    target = target_of(train)
    cases = cases_of(train.edit(name, level="continuous"), [name], target, 0).complete()
    if not 0 < cases.classes <= MAX_CLASSES or name == target:
        raise InputError(
            f"Supervised binning of {name} needs another field, of classes, as the target; "
            f"it is {target}. Choose another method."
        )
    return supervised_cuts(cases.x[:, 0], cases.y, cases.weights, cases.classes)


@dataclass(frozen=True)
class BinNumber(ColumnChange):
    cuts: Floats

    def apply(self, column: pd.Series) -> Floats:
        values = numbers_of(column, self.source)
        return np.where(np.isnan(values), np.nan, self.cuts.searchsorted(values, "right") + 1)


def _percentiles(numbers: WeightedValues) -> tuple[Floats, Floats]:
    """Each distinct value, and the percentage of rows below it, counting its ties as half."""
    values, cumulative = numbers.distribution
    last = np.append(values[1:] > values[:-1], True)
    upto = cumulative[last]
    return values[last], 50 * (upto + np.append(0, upto[:-1])) / upto[-1]


@dataclass(frozen=True)
class PercentileRank(ColumnChange):
    training_values: Floats
    percentiles: Floats

    def apply(self, column: pd.Series) -> Floats:
        values = numbers_of(column, self.source)
        # Looking values up in order is several times quicker, even with the sort.
        known = np.flatnonzero(~np.isnan(values))
        order, ranks = known[np.argsort(values[known])], np.full(len(values), np.nan)
        ranks[order] = np.interp(values[order], self.training_values, self.percentiles)
        return ranks


def _bin_table(name: str, cuts: Floats, numbers: WeightedValues) -> Block:
    sizes = np.bincount(cuts.searchsorted(numbers.values, "right"), numbers.weights, len(cuts) + 1)
    rows = zip(range(1, len(sizes) + 1), [None, *cuts], [*cuts, None], sizes, strict=True)
    return table(f"Bins of {name}", ("Bin", "From", "Below", "Training rows"), rows)


def _are_safe(numbers: Floats, cuts: Floats, bins: int) -> bool:
    """Whether cuts of equal width are all different, and decide no row by rounding error."""
    return len(cuts) == bins - 1 and (are_whole(numbers) or not is_at(numbers, cuts))


def _just_below(cut: float, numbers: Floats) -> float:
    """A cut at a value that an earlier step worked out, such as a mean, allows for rounding error."""
    lower = cut if float(f"{cut:.12g}") == cut else float(f"{cut - abs(cut) * 1e-11:.12g}")
    return float(cut) if ((numbers >= lower) & (numbers < cut)).any() else short(float(lower))


def _write_ranks(
    code: Script, new: str, values: RawCode, trained: RawCode, rows: StepRows, name: str
) -> None:
    code.comment("The percentage of training rows below each value, with its ties counted as half.")
    code.write("sizes = $sizes", sizes=sizes_code(trained, rows.train))
    if not weights_of(rows.train).all():
        code.write("sizes = sizes[sizes > 0]")
    code.write(
        """
        percentiles = 100 * (sizes.cumsum() - sizes / 2) / sizes.sum()
        data[$new] = np.interp($values, sizes.index, percentiles)
        """,
        new=new,
        values=values,
    )
    if not np.ptp(WeightedValues.learn(rows.train, name).values):  # then np.interp fills the gaps
        code.write("data[$new] = data[$new].mask(data[$name].isna())", new=new, name=name)


STEPS = (Bin,)
