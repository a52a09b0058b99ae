"""A field's distribution as counts and as a chart, perhaps split by another field."""

from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from analytics.arrays import Floats, Ints
from analytics.base.report import Chart, Series
from analytics.base.variable import Variable, numbers_of
from analytics.base.weights import weights_of
from analytics.dataset.dataset import Dataset
from analytics.dataset.fields import enters_as_number
from analytics.prepare.statistics import crosstab
from analytics.stats.cuts import are_whole, bin_labels
from analytics.stats.impurity import shares_of
from analytics.stats.quantiles import Distribution

MISSING = "(missing)"
MAX_BARS = 30
MAX_COLOURS = 8
CHARTED_DAYS = np.array(["0001-01-01", "9999-12-31"], "datetime64[D]").astype(float)


class Groups(NamedTuple):
    codes: Ints  # each row's group, or -1 if it has none
    labels: list[str] | list[float]  # a name for each group, or the middle of its range
    places: tuple[int, ...] = ()  # of the categories kept, among all of the field's

    @classmethod
    def by_range(cls, values: Floats, bins: int) -> Self:
        """Equal ranges. Whole numbers get whole widths, so that no bar spans more of them."""
        finite = np.isfinite(values)
        present = values[finite]
        if not len(present):
            return cls(np.full(len(values), -1), [])
        low, high = float(present.min()), float(present.max())
        width = high / bins - low / bins or 1.0
        if abs(high) + abs(low) < 1e15 and (present == np.floor(present)).all():
            width = float(np.ceil((high - low + 1) / bins))
            low, bins = low - 0.5, int(np.ceil((high - low + 1) / width))
        codes = np.full(len(values), -1)
        codes[finite] = (present / width - low / width).clip(0, bins - 1)
        return cls(codes, ((low / width + np.arange(bins) + 0.5) * width).tolist())

    @classmethod
    def by_category(cls, data: Dataset, name: str, limit: int = MAX_BARS) -> Self:
        """The commonest categories, then the rest together, then the missing. A number has quartiles."""
        column, kept = data.column(name), np.empty(0, np.intp)
        if is_number(data, name):
            values = numbers_of(column, name)
            cuts = Distribution.of(values[np.isfinite(values)]).equal_count_cuts(4)
            codes = np.where(np.isnan(values), -1, np.searchsorted(cuts, values, "right"))
            labels = bin_labels(cuts, are_whole(values))
        else:
            codes, found = pd.factorize(column, sort=True)
            sizes = np.bincount(codes + 1, minlength=len(found) + 1)[1:]
            kept = np.sort(np.argsort(-sizes, kind="stable")[: limit - (len(found) > limit)])
            labels = list(data.field(name).labels(found.take(kept).tolist()))
            if len(kept) < len(found):
                new_codes = np.append(np.full(len(found), len(kept)), -1)
                new_codes[kept] = np.arange(len(kept))
                codes, labels = new_codes[codes], [*labels, f"({len(found) - len(kept):,} others)"]
        if (codes < 0).any():
            codes, labels = np.where(codes < 0, len(labels), codes), [*labels, MISSING]
        return cls(codes, labels, tuple(kept.tolist()))

    @classmethod
    def by_colour(cls, data: Dataset, name: str | None) -> Self:
        if name is None:
            return cls(np.zeros(len(data), np.intp), [""])
        return cls.by_category(data, name, MAX_COLOURS)

    def colour(self, group: int) -> int:
        """A category keeps its own colour, even when rarer ones before it have been pooled."""
        if group < len(self.places):
            return self.places[group]
        return min(set(range(group + 1)) - set(self.places)) if self.places else group

    def tally(self, overlay: Self, weights: Floats) -> Floats:
        """Weighted counts, groups by overlay."""
        shape = (len(self.labels) + 1, len(overlay.labels))
        return crosstab(self.codes + 1, overlay.codes, weights, shape)[1:]


def is_number(data: Dataset, name: str) -> bool:
    column, level = data.column(name), data.field(name).level
    distinct = column.nunique() if level == "ordinal" else 0
    return enters_as_number(level, column.dtype.kind in "iuf", distinct)


def on_axis(data: Dataset, name: str, values: Any) -> Any:
    """A field's numbers as a chart should show them: days since 1970 become dates again."""
    if data.column(name).dtype.kind != "M" or not is_number(data, name):
        return values
    dates = Variable(name, calendar="s")
    return [dates.text(day) for day in np.clip(values, *CHARTED_DAYS)]


def distribution(
    data: Dataset,
    name: str,
    overlay: str | None = None,
    *,
    normalise: bool = False,
    bins: int = 30,
    title: str = "",
) -> Chart:
    """A histogram of a number, or a bar for each category."""
    numeric = is_number(data, name)
    if overlay == name and (numeric or normalise):  # a field's own colours would say nothing
        overlay = None
    if numeric:
        groups = Groups.by_range(numbers_of(data.column(name), name), bins)
    else:
        groups = Groups.by_category(data, name)
    layers = Groups.by_colour(data, overlay)
    counts = groups.tally(layers, weights_of(data))
    normalise = normalise and overlay is not None
    if normalise:
        counts = shares_of(counts)
    x = on_axis(data, name, groups.labels)
    missing = np.count_nonzero(groups.codes < 0)
    note = f"Coloured by {overlay}. " if overlay else ""
    note += f"{missing:,} missing." if missing else ""
    return Chart(
        title=title or f"Distribution of {name}",
        x_title=name,
        y_title="Share" if normalise else "Rows",
        series=[
            Series(
                kind="bars",
                name=str(label),
                colour=layers.colour(k),
                x=x,
                y=counts[:, k],
                guide=label == MISSING,
            )
            for k, label in enumerate(layers.labels)
        ],
        stacked=True,
        percent="y" if normalise else "",
        note=note.strip(),
    )
