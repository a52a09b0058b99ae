"""Looking at the data before modelling: one field, two fields, or many."""

from typing import Literal

import numpy as np
import pandas as pd

from analytics.arrays import Floats
from analytics.base.options import Options, option
from analytics.base.report import Block, Chart, Series, Table, Text
from analytics.base.variable import numbers_of
from analytics.base.weights import weights_of
from analytics.dataset.dataset import Dataset
from analytics.errors import InputError
from analytics.prepare.association import associate, chi_square, standardised
from analytics.prepare.columns import NUMBERS, Numbers, chosen, fields_option, table
from analytics.prepare.explore.distributions import (
    MISSING,
    categories,
    colours,
    distribution,
    is_number,
    on_axis,
    tally,
)
from analytics.prepare.explore.listing import row_table
from analytics.words import number

MOST_POINTS = 3_000
MOST_CORRELATED = 30


class Exploration(Options):
    picture: Literal["distribution", "scatter", "crosstab", "correlations", "table"] = option(
        "distribution",
        "Picture",
        "A number's distribution is a histogram, and a category's a bar chart. "
        "Table lists the rows themselves.",
    )
    field: str | None = option(
        None,
        "Field",
        "The field to look at.",
        widget="field",
        blank="choose a field",
        when={"picture": ["distribution", "scatter", "crosstab"]},
    )
    against: str | None = option(
        None,
        "Against",
        "The second field.",
        widget="field",
        blank="choose a field",
        when={"picture": ["scatter", "crosstab"]},
    )
    fields: tuple[str, ...] = fields_option(
        "The numbers to correlate.",
        "every continuous input",
        levels=(*NUMBERS, "flag"),
        when={"picture": "correlations"},
    )
    overlay: str | None = option(
        None,
        "Overlay",
        "Colour by this field. A number is cut into quarters.",
        widget="field",
        blank="none",
        when={"picture": ["distribution", "scatter"]},
    )
    normalise: bool = option(
        False,
        "Normalise",
        "Make each bar or row add up to 100%, so that small groups can be compared with large.",
        when={"picture": ["distribution", "crosstab"]},
    )
    bins: int = option(
        30,
        "Bars",
        "For a histogram.",
        ge=2,
        le=100,
        widget="slider",
        when={"picture": "distribution"},
    )
    sort: str | None = option(
        None,
        "Sort by",
        "Such as a model's residual, to bring up the rows that it fits worst.",
        widget="field",
        blank="the file's order",
        when={"picture": "table"},
    )
    descending: bool = option(
        True, "Largest first", "Missing values come last either way.", when={"picture": "table"}
    )
    condition: str = option(
        "",
        "Only rows where",
        "A condition, as in the Select rows step. The data itself is not changed.",
        blank="such as age > 30",
        when={"picture": "table"},
    )

    def draw(self, data: Dataset) -> list[Block]:
        if self.picture == "table":
            return [row_table(data, self.condition, self.sort, self.descending)]
        if self.picture == "correlations":
            return self._correlations(data)
        if not self.field:
            raise InputError("Choose a field.")
        if self.picture == "distribution":
            return self._distribution(data, self.field)
        if not self.against:
            raise InputError("Choose a second field, under Against.")
        pair = self._scatter if self.picture == "scatter" else self._crosstab
        return pair(data, self.field, self.against)

    def _distribution(self, data: Dataset, name: str) -> list[Block]:
        chart = distribution(data, name, self.overlay, normalise=self.normalise, bins=self.bins)
        chart.wide, weights = True, weights_of(data)
        if not is_number(data, name):
            groups = categories(data, name)
            sizes = np.bincount(groups.codes, weights, len(groups.labels))
            rows = list(zip(groups.labels, sizes, sizes / (sizes.sum() or 1), strict=True))
            return [
                chart,
                table("Frequencies", (name, "Rows", "Share"), rows, formats={"Share": "percent"}),
            ]
        if data.field(name).level == "date":
            return [chart]
        values, layers = numbers_of(data.column(name), name), colours(data, self.overlay)
        parts = [("All rows", weights)] + [
            (str(label), weights * (layers.codes == code))
            for code, label in enumerate(layers.labels if self.overlay else ())
        ]
        summaries = [
            (
                label,
                it.weights.sum(),
                *it.moments,
                *it.distribution.quantiles([0, 0.25, 0.5, 0.75, 1]),
            )
            for label, kept in parts
            if len((it := Numbers.of(values, kept)).values)
        ]
        columns = ["Valid", "Mean", "SD", "Skewness", "Minimum", "25%", "Median", "75%", "Maximum"]
        return [chart, table(f"Summary of {name}", [self.overlay or "Rows", *columns], summaries)]

    def _scatter(self, data: Dataset, across: str, up: str) -> list[Block]:
        x, y = (_numbers(data, name) for name in (across, up))
        weights, layers = weights_of(data), colours(data, self.overlay)
        rows = np.flatnonzero(~np.isnan(x) & ~np.isnan(y) & (weights > 0))
        if not len(rows):
            raise InputError(f"No row has both {across} and {up}.")
        note = f"{len(rows):,} rows."
        if (link := associate(x[rows], y[rows], (False, False), weights[rows])).test != "none":
            note = f"Correlation {_correlation(x, y, weights):.3f} ({_p(link.p)}) over {note}"
        if len(rows) > MOST_POINTS:
            rows = np.random.default_rng(0).choice(rows, MOST_POINTS, replace=False)
            note += f" A random {MOST_POINTS:,} are drawn."
        series = [
            Series(
                kind="points",
                name=str(label),
                x=on_axis(data, across, x[own]),
                y=on_axis(data, up, y[own]),
                size=5,
                guide=label == MISSING,
            )
            for code, label in enumerate(layers.labels)
            for own in [rows[layers.codes[rows] == code]]
        ]
        title = f"{up} against {across}"
        return [Chart(title=title, x_title=across, y_title=up, series=series, note=note, wide=True)]

    def _crosstab(self, data: Dataset, down: str, across: str) -> list[Block]:
        rows, columns = categories(data, down), categories(data, across)
        counts = tally(rows, columns, weights_of(data))
        valid = np.ix_(*([it != MISSING for it in side.labels] for side in (rows, columns)))
        test, totals = chi_square(counts[valid]), counts.sum(axis=1, keepdims=True)
        cells = counts / np.where(totals > 0, totals, 1) if self.normalise else counts
        frame = pd.DataFrame(cells, pd.Index(rows.labels, name=down), columns.labels)
        formats = dict.fromkeys(columns.labels, "percent" if self.normalise else "count")
        verdict = (
            f"Chi-square is {number(test.statistic)} ({_p(test.p)}), leaving out missing values. "
            f"Cramér's V is {test.effect:.2f}, where 0 is no link and 1 a perfect one."
        )
        return [
            Table.of(f"{down} by {across}", frame, formats=formats, shaded=True),
            distribution(data, down, across, normalise=self.normalise),
            Text(text=verdict if test.test != "none" else "A test needs two values of each field."),
        ]

    def _correlations(self, data: Dataset) -> list[Block]:
        usual = (
            name
            for name, field in data.fields.items()
            if field.level == "continuous" and field.role in ("input", "target")
        )
        names = chosen(data, self.fields, usual)
        if len(names) < 2:
            raise InputError("Correlations need at least two numeric fields.")
        note = "Pearson's r, over the rows that have both values."
        if len(names) > MOST_CORRELATED:
            note += f" These are the first {MOST_CORRELATED} of {len(names):,} fields."
            names = names[:MOST_CORRELATED]
        r = correlations([_numbers(data, name) for name in names], weights_of(data))
        text = [[f"{it:z.2f}" if np.isfinite(it) else "" for it in row] for row in r]
        across = [str(place + 1) for place in range(len(names))]
        down = [f"{name} · {place}" for name, place in zip(names, across, strict=True)]
        heat = Series(kind="heatmap", x=across, y=down, z=r, text=text, show_text=len(names) <= 14)
        frame = pd.DataFrame(r, pd.Index(names, name="Field"), names)
        return [
            Chart(title="Correlations", series=[heat], note=note, wide=True),
            Table.of("Correlation matrix", frame),
        ]


def correlations(columns: list[Floats], weights: Floats) -> Floats:
    """Weighted Pearson correlations, each over the rows that have both values."""
    x, present = np.zeros((2, len(columns), len(weights)))
    for place, values in enumerate(columns):
        known = ~np.isnan(values) & (weights > 0)
        if known.any() and values[known].min() < values[known].max():
            x[place, known], present[place] = standardised(values[known], weights[known]), known
    weighted = x * weights
    with np.errstate(all="ignore"):  # a pair with nothing in common has no correlation
        n, sums = (present * weights) @ present.T, weighted @ present.T
        squares = (weighted * x) @ present.T - sums**2 / n
        r = (weighted @ x.T - sums * sums.T / n) / np.sqrt(squares * squares.T)
    return np.asarray(r.clip(-1, 1))


def _correlation(x: Floats, y: Floats, weights: Floats) -> float:
    return float(correlations([x, y], weights)[0, 1])


def _numbers(data: Dataset, name: str) -> Floats:
    values = numbers_of(data.column(name), name)
    return np.where(np.isinf(values), np.nan, values)


def _p(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"
