"""A field's distribution as counts and as a chart, perhaps split by another field."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from analytics.arrays import Floats, Ints
from analytics.base.report import Chart, Series
from analytics.base.variable import Variable, numbers_of
from analytics.base.weights import weights_of
from analytics.dataset.dataset import Dataset
from analytics.dataset.fields import enters_as_number
from analytics.prepare.association import crosstab
from analytics.stats.cuts import bin_labels
from analytics.stats.quantiles import Distribution

MISSING = "(missing)"
MOST_BARS = 30
MOST_COLOURS = 8
CHARTED_DAYS = np.array(["0001-01-01", "9999-12-31"], "datetime64[D]").astype(float)


class Groups(NamedTuple):
    codes: Ints  # each row's group, or -1 if it has none
    labels: list[str] | list[float]  # a name for each group, or the middle of its range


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


def ranges(values: Floats, bins: int) -> Groups:
    """Equal ranges. Whole numbers get whole widths, so that no bar spans more of them."""
    finite = np.isfinite(values)
    present = values[finite]
    if not len(present):
        return Groups(np.full(len(values), -1), [])
    low, high = float(present.min()), float(present.max())
    width = high / bins - low / bins or 1.0
    if abs(high) + abs(low) < 1e15 and (present == np.floor(present)).all():
        width = float(np.ceil((high - low + 1) / bins))
        low, bins = low - 0.5, int(np.ceil((high - low + 1) / width))
    codes = np.full(len(values), -1)
    codes[finite] = (present / width - low / width).clip(0, bins - 1)
    return Groups(codes, ((low / width + np.arange(bins) + 0.5) * width).tolist())


def categories(data: Dataset, name: str, most: int = MOST_BARS) -> Groups:
    """The commonest categories in order, then the rest together, then the gaps. Numbers are quartered."""
    column = data.column(name)
    if is_number(data, name):
        values = numbers_of(column, name)
        cuts = Distribution.of(values[np.isfinite(values)]).equal_count_cuts(4)
        codes = np.where(np.isnan(values), -1, np.searchsorted(cuts, values, "right"))
        labels = bin_labels(cuts)
    else:
        codes, found = pd.factorize(column, sort=True)
        sizes = np.bincount(codes + 1, minlength=len(found) + 1)[1:]
        kept = np.sort(np.argsort(-sizes, kind="stable")[: most - (len(found) > most)])
        labels = list(data.field(name).labels(found.take(kept).tolist()))
        if len(kept) < len(found):
            places = np.append(np.full(len(found), len(kept)), -1)
            places[kept] = np.arange(len(kept))
            codes, labels = places[codes], [*labels, f"({len(found) - len(kept):,} others)"]
    if (codes < 0).any():
        codes, labels = np.where(codes < 0, len(labels), codes), [*labels, MISSING]
    return Groups(codes, labels)


def colours(data: Dataset, name: str | None) -> Groups:
    if name is None:
        return Groups(np.zeros(len(data), np.intp), [""])
    return categories(data, name, MOST_COLOURS)


def tally(groups: Groups, overlay: Groups, weights: Floats) -> Floats:
    """Weighted counts, groups by overlay."""
    shape = (len(groups.labels) + 1, len(overlay.labels))
    return crosstab(groups.codes + 1, overlay.codes, weights, shape)[1:]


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
    groups = (
        ranges(numbers_of(data.column(name), name), bins) if numeric else categories(data, name)
    )
    layers = colours(data, overlay)
    counts = tally(groups, layers, weights_of(data))
    normalise = normalise and overlay is not None
    if normalise:
        totals = counts.sum(axis=1, keepdims=True)
        counts = counts / np.where(totals > 0, totals, 1)
    x = on_axis(data, name, groups.labels)
    gaps = np.count_nonzero(groups.codes < 0)
    notes = [f"Coloured by {overlay}." if overlay else "", f"{gaps:,} missing." if gaps else ""]
    return Chart(
        title=title or f"Distribution of {name}",
        x_title=name,
        y_title="Share" if normalise else "Rows",
        series=[
            Series(kind="bars", name=str(label), x=x, y=column, guide=label == MISSING)
            for label, column in zip(layers.labels, counts.T, strict=True)
        ],
        stacked=True,
        percent="y" if normalise else "",
        note=" ".join(notes).strip(),
    )
