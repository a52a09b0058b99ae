"""Looking at the data before modelling: one field, two fields, or many."""

from typing import Any, Literal

import numpy as np
import pandas as pd

from analytics.arrays import Floats
from analytics.base.options import Options, option
from analytics.base.report import Block, Chart, Series, Table, Text
from analytics.base.variable import numbers_of
from analytics.base.weights import weights_of
from analytics.dataset.dataset import Dataset
from analytics.errors import InputError
from analytics.evaluate.significance import p_text
from analytics.prepare.columns import NUMBERS, chosen_fields, fields_option
from analytics.prepare.explore.distributions import (
    MISSING,
    Groups,
    distribution,
    is_number,
    on_axis,
)
from analytics.prepare.explore.listing import row_table
from analytics.prepare.explore.searching import word_blocks
from analytics.prepare.learned import table
from analytics.prepare.statistics import WeightedValues, association_test, chi_square_test, z_scores
from analytics.stats.impurity import shares_of
from analytics.words import number

MAX_POINTS = 3_000
MAX_CORRELATED = 30


class Exploration(Options):
    picture: Literal["distribution", "scatter", "crosstab", "correlations", "table", "words"] = (
        option(
            "distribution",
            "Picture",
            "A number's distribution is a histogram, and a category's a bar chart. "
            "Table lists the rows themselves. Words looks inside a field of text.",
        )
    )
    field: str | None = option(
        None,
        "Field",
        "The field to look at.",
        widget="field",
        blank="choose a field",
        when={"picture": ["distribution", "scatter", "crosstab", "words"]},
    )
    word: str = option(
        "",
        "Rows with the word",
        "A word or a pair. Without one, you see the words that mark each class of the target.",
        blank="such as late",
        when={"picture": "words"},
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
        if self.picture == "words":
            return word_blocks(data, self.field, self.word, data.target)
        if not self.against:
            raise InputError("Choose a second field, under Against.")
        pair = self._scatter if self.picture == "scatter" else self._crosstab
        return pair(data, self.field, self.against)

    def _distribution(self, data: Dataset, name: str) -> list[Block]:
        chart = distribution(data, name, self.overlay, normalise=self.normalise, bins=self.bins)
        chart.wide, weights = True, weights_of(data)
        if not is_number(data, name):
            groups = Groups.by_category(data, name)
            sizes = np.bincount(groups.codes, weights, len(groups.labels)).astype(float)
            rows = zip(groups.labels, sizes, shares_of(sizes), strict=True)
            formats = {"Share": "percent"}
            return [chart, table("Frequencies", (name, "Rows", "Share"), rows, formats=formats)]
        if data.field(name).level == "date":
            return [chart]
        values = numbers_of(data.column(name), name)
        layers = Groups.by_colour(data, self.overlay)
        parts = [("All rows", weights)] + [
            (str(label), weights * (layers.codes == code))
            for code, label in enumerate(layers.labels if self.overlay else ())
        ]
        summaries = []
        for label, part_weights in parts:
            if len((numbers := WeightedValues.of(values, part_weights)).values):
                quartiles = numbers.distribution.quantiles([0, 0.25, 0.5, 0.75, 1])
                summaries.append((label, numbers.weights.sum(), *numbers.moments, *quartiles))
        columns = ["Valid", "Mean", "SD", "Skewness", "Minimum", "25%", "Median", "75%", "Maximum"]
        return [chart, table(f"Summary of {name}", [self.overlay or "Rows", *columns], summaries)]

    def _scatter(self, data: Dataset, across: str, up: str) -> list[Block]:
        x, y = (_numbers(data, name) for name in (across, up))
        weights, layers = weights_of(data), Groups.by_colour(data, self.overlay)
        rows = np.flatnonzero(~np.isnan(x) & ~np.isnan(y) & (weights > 0))
        if not len(rows):
            raise InputError(f"No row has both {across} and {up}.")
        note = f"{len(rows):,} rows."
        result = association_test(x[rows], y[rows], (False, False), weights[rows], "pearson")
        if result.test != "none":
            r = correlations([x, y], weights)[0, 1]
            note = f"Correlation {r:.3f} ({p_text(result.p)}) over {note}"
        if len(rows) > MAX_POINTS:
            rows = np.random.default_rng(0).choice(rows, MAX_POINTS, replace=False)
            note += f" A random {MAX_POINTS:,} are drawn."
        series = []
        for code, label in enumerate(layers.labels):
            own = rows[layers.codes[rows] == code]
            xs, ys = on_axis(data, across, x[own]), on_axis(data, up, y[own])
            style: dict[str, Any] = {"colour": layers.colour(code), "guide": label == MISSING}
            series.append(Series(kind="points", name=str(label), x=xs, y=ys, size=5, **style))
        title = f"{up} against {across}"
        return [Chart(title=title, x_title=across, y_title=up, series=series, note=note, wide=True)]

    def _crosstab(self, data: Dataset, down: str, across: str) -> list[Block]:
        rows, columns = (Groups.by_category(data, name) for name in (down, across))
        counts = rows.tally(columns, weights_of(data))
        known = ([label != MISSING for label in side.labels] for side in (rows, columns))
        test = chi_square_test(counts[np.ix_(*known)])
        cells = shares_of(counts) if self.normalise else counts
        frame = pd.DataFrame(cells, pd.Index(rows.labels, name=down), columns.labels)
        formats = dict.fromkeys(columns.labels, "percent" if self.normalise else "count")
        verdict = (
            f"Chi-square is {number(test.statistic)} ({p_text(test.p)}), leaving out missing values. "
            f"Cramér's V is {test.effect:.2f}, where 0 is no link and 1 a perfect one."
        )
        return [
            Table.of(f"{down} by {across}", frame, formats=formats, shaded=True),
            distribution(data, down, across, normalise=self.normalise),
            Text(text=verdict if test.test != "none" else "A test needs two values of each field."),
        ]

    def _correlations(self, data: Dataset) -> list[Block]:
        default = (
            name
            for name, field in data.fields.items()
            if field.level == "continuous" and field.role in ("input", "target")
        )
        names = chosen_fields(data, self.fields, default)
        if len(names) < 2:
            raise InputError("Correlations need at least two numeric fields.")
        note = "Pearson's r, over the rows that have both values."
        if len(names) > MAX_CORRELATED:
            note += f" These are the first {MAX_CORRELATED} of {len(names):,} fields."
            names = names[:MAX_CORRELATED]
        r = correlations([_numbers(data, name) for name in names], weights_of(data))
        text = [[f"{cell:z.2f}" if np.isfinite(cell) else "" for cell in row] for row in r]
        across = [str(index + 1) for index in range(len(names))]
        down = [f"{name} · {index}" for name, index in zip(names, across, strict=True)]
        heat = Series(kind="heatmap", x=across, y=down, z=r, text=text, show_text=len(names) <= 14)
        frame = pd.DataFrame(r, pd.Index(names, name="Field"), names)
        return [
            Chart(title="Correlations", series=[heat], note=note, wide=True),
            Table.of("Correlation matrix", frame),
        ]


def correlations(columns: list[Floats], weights: Floats) -> Floats:
    """Pearson's r for each pair, over the rows that have both values. pandas' takes no weights."""
    x, present = np.zeros((2, len(columns), len(weights)))
    for index, values in enumerate(columns):
        known = ~np.isnan(values) & (weights > 0)
        if known.any() and values[known].min() < values[known].max():
            x[index, known], present[index] = z_scores(values[known], weights[known]), known
    weighted = x * weights
    with np.errstate(all="ignore"):  # a pair with nothing in common has no correlation
        n, sums = (present * weights) @ present.T, weighted @ present.T
        squares = (weighted * x) @ present.T - sums**2 / n
        r = (weighted @ x.T - sums * sums.T / n) / np.sqrt(squares * squares.T)
    return np.asarray(r.clip(-1, 1))


def _numbers(data: Dataset, name: str) -> Floats:
    values = numbers_of(data.column(name), name)
    return np.where(np.isinf(values), np.nan, values)
