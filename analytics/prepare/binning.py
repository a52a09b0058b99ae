"""Turns a number into ordered groups. Each bin holds its lower bound, but not its upper."""

from functools import partial
from typing import Literal

import numpy as np
import pandas as pd

from analytics.arrays import Floats, Ints
from analytics.base.options import option
from analytics.base.report import Block, Notice
from analytics.base.step import Learned, Lineage, Step
from analytics.base.variable import numbers_of
from analytics.dataset.dataset import Dataset
from analytics.dataset.profile import MOST_CLASSES
from analytics.errors import InputError
from analytics.prepare.columns import (
    NUMBERS,
    Change,
    Changes,
    Numbers,
    cases_of,
    chosen,
    fields_option,
    successor,
    table,
    target_of,
    told,
    unused_name,
)
from analytics.stats.cuts import bin_labels, supervised_cuts
from analytics.stats.quantiles import Distribution
from analytics.words import count, listed

MOST_BINS = 100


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
        le=MOST_BINS,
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

    def made_from(self) -> Lineage:
        suffix = "rank" if self.method == "rank" else "bin"
        return {f"{name}_{suffix}": (name,) for name in self.fields}

    def learn(self, train: Dataset, seed: int) -> Learned:
        names = chosen(train, self.fields)
        changes, made, notices = [], [], []
        tables: list[Block] = []
        for new, (name,) in self.made_from().items():
            numbers, source = Numbers.learn(train, name), train.field(name)
            unused_name(train, new)
            if self.method == "rank":
                field = successor(source, new, level="continuous", label=f"Percentile of {name}")
                changes.append(Change(name, field, partial(_rank, *_percentiles(numbers))))
                made.append(f"{new} runs from 0 to 100")
                continue
            cuts = np.unique(self._cuts(train, name, numbers))
            labels = bin_labels(cuts)
            field = successor(source, new, level="ordinal", value_labels=dict(enumerate(labels, 1)))
            if not len(cuts):
                field = field.but(role="none", caveat="has only one value")
                notices.append(Notice(text=f"No cut was found for {name}.", warning=True))
            changes.append(Change(name, field, partial(_bin, cuts)))
            made.append(f"{new} has {count(len(labels), 'bin')}")
            tables.append(_bounds(name, cuts, numbers))
        report = told(f"{listed(made)}.", *tables, notices=notices)
        return Changes(changes, report, () if self.keep else names)

    def _cuts(self, train: Dataset, name: str, numbers: Numbers) -> Floats:
        low, high = numbers.values.min(), numbers.values.max()
        if self.method == "supervised":
            return _supervised(train, name)
        if low == high:
            return np.empty(0)
        if self.method == "sd":
            steps = np.arange(1, self.deviations + 1)
            return np.asarray(numbers.mean + numbers.sd * np.r_[-steps, steps])
        if self.method == "count":
            return numbers.distribution.equal_count_cuts(self.bins)
        if self.method == "sum":
            if low < 0:
                raise InputError(f"{name} has negative values, so it has no equal sums.")
            sizes = numbers.values / high * numbers.weights
            return Distribution.of(numbers.values, sizes).equal_count_cuts(self.bins)
        if self.width is None:
            return np.linspace(low, high, self.bins + 1)[1:-1]
        if high - low > self.width * MOST_BINS:
            raise InputError(f"That width gives {name} over {MOST_BINS} bins. Use a greater one.")
        multiples = np.arange(low // self.width, high // self.width + 2) * self.width
        cuts = np.array([float(f"{cut:.14g}") for cut in multiples])  # so that 3 x 0.1 is 0.3
        return np.asarray(cuts[(cuts > low) & (cuts <= high)])


def _supervised(train: Dataset, name: str) -> Floats:
    target = target_of(train)
    cases = cases_of(train.edit(name, level="continuous"), [name], target, 0).complete()
    if not 0 < cases.classes <= MOST_CLASSES or name == target:
        raise InputError(
            f"Supervised binning of {name} needs another field, of classes, as the target; "
            f"it is {target}. Choose another method."
        )
    return supervised_cuts(cases.x[:, 0], cases.y, cases.weights, cases.classes)


def _places(cuts: Floats, values: Floats) -> Ints:
    return np.searchsorted(cuts, values, "right")


def _bin(cuts: Floats, column: pd.Series) -> Floats:
    values = numbers_of(column, str(column.name))
    return np.where(np.isnan(values), np.nan, _places(cuts, values) + 1)


def _percentiles(numbers: Numbers) -> tuple[Floats, Floats]:
    """Each distinct value, and the percentage of rows below it, counting its ties as half."""
    values, running = numbers.distribution
    last = np.append(values[1:] > values[:-1], True)
    upto = running[last]
    return values[last], 50 * (upto + np.append(0, upto[:-1])) / upto[-1]


def _rank(values: Floats, percentiles: Floats, column: pd.Series) -> Floats:
    given = numbers_of(column, str(column.name))
    # Looking values up in order is several times quicker, even with the sort.
    known = np.flatnonzero(~np.isnan(given))
    order, ranks = known[np.argsort(given[known])], np.full(len(given), np.nan)
    ranks[order] = np.interp(given[order], values, percentiles)
    return ranks


def _bounds(name: str, cuts: Floats, numbers: Numbers) -> Block:
    sizes = np.bincount(_places(cuts, numbers.values), numbers.weights, len(cuts) + 1)
    rows = zip(range(1, len(sizes) + 1), [None, *cuts], [*cuts, None], sizes, strict=True)
    return table(f"Bins of {name}", ("Bin", "From", "Below", "Training rows"), list(rows))


STEPS = (Bin,)
