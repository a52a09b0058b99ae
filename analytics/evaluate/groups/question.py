"""The board's By group tab."""

from collections.abc import Iterator, Sequence
from typing import Any, Literal

import numpy as np
import pandas as pd

from analytics.base.options import option
from analytics.base.report import Chart, Format, Notice, Report, Series, Table
from analytics.errors import InputError
from analytics.evaluate.aligned import AlignedModels, BoardQuestion
from analytics.evaluate.charts import Line
from analytics.evaluate.curves import calibration
from analytics.evaluate.groups.dividing import BANDS, CATEGORIES, MAX_GROUPS, Division, divide
from analytics.evaluate.groups.means import GroupedRows
from analytics.evaluate.groups.measures import SIGNED, GroupMeasure, measure_groups
from analytics.evaluate.groups.reading import readings

CURVE_ROWS = 100  # a group needs these for a calibration curve
CURVE_POINTS = 5
NOTES = {  # with a slot for the class
    "Selection rate": "The share of the group predicted “{0}”, beside the share that really is.",
    "True positive rate": "Of the rows that are “{0}”, the share predicted so.",
    "False positive rate": "Of the rows that are not “{0}”, the share predicted so.",
    "Precision": "Of the rows predicted “{0}”, the share that really are.",
    "Accuracy": "The share of rows predicted correctly.",
    "Calibration gap": "The actual rate less the mean probability of “{0}”. Above zero, the "
    "probabilities are too low.",
    "Mean prediction": "Beside the actual mean.",
    "Mean error": "Actual less predicted. Above zero, the predictions are too low.",
    "MAE": "The average size of a miss.",
}
ON_TRAIN = "The models learned from these rows, so these figures say little about new ones."
BY_TARGET = "These groups are made from the target, so even a sound model shows large gaps."


class ByGroup(BoardQuestion):
    title = "By group"

    field: str | None = option(
        None, "Group by", "Any field, whether or not the models use it.", widget="choice"
    )
    values: Literal["read", "prepared"] = option(
        "read", "Its values", "This matters for a field that the recipe changes.", widget="choice"
    )
    groups: int | None = option(
        None,
        "Most groups",
        f"By default each of up to {CATEGORIES} values is a group. Past that, a number is cut into "
        f"{BANDS} bands of about equal size, and the rarest categories are put together. Missing "
        "values make one group more.",
        blank="auto",
        ge=2,
        le=MAX_GROUPS,
    )
    cuts: tuple[float, ...] = option(
        (), "Bands start at", "For a number only: your own bands, such as 25; 45; 65."
    )

    def answer(self, aligned: AlignedModels) -> Report:
        if not self.field:
            return Report(readings=["Choose a field to see how the models treat its groups."])
        data, rows = aligned.fields(), aligned.rows
        if aligned.file and self.field not in data.fields:
            raise InputError(f"{aligned.file} has no field called “{self.field}”.")
        division = divide(data, self.field, rows.weights, self.groups, self.cuts)
        together = data.grouping
        units = together.codes[rows.rows] if together and not together.by_date else None
        grouped = GroupedRows(division.codes, len(division.labels), rows.weights, units)
        found, labels = measure_groups(aligned.lines, grouped), division.labels
        label = rows.positive_class if rows.classes else ""
        format: Format = "percent" if rows.classes else "number"
        scope = f"On the {aligned.rows_name}."
        if rows.classes:
            scope += f" The rates are for “{label}”, by each model's own decisions."
        report = self.report(
            _figures_table(found, labels, format, f"{scope} {division.note}".strip()),
            *_bar_charts(found, labels, self.field, label),
            *_calibration_charts(aligned.lines if rows.classes else [], division),
            _gaps_table(found, labels, format),
            _intervals_table(found, labels, format),
            readings=readings(found, self.field, labels),
        )
        cautions = {ON_TRAIN: aligned.judged == "train", BY_TARGET: self.field == rows.target}
        notices = [Notice(text=text, warning=True) for text, holds in cautions.items() if holds]
        return report + Report(notices=notices)


def _model_name(measure: GroupMeasure) -> str:
    return measure.line.name if measure.line else "The data"


def _figures_table(
    found: Sequence[GroupMeasure], labels: list[str], format: Format, note: str
) -> Table:
    actual, *measures = found
    models: dict[str, dict[str, Any]] = {}
    for one in measures:
        shared = {"Rows": actual.groups.rows, actual.name: actual.groups.means}
        models.setdefault(_model_name(one), shared)[one.name] = one.groups.means
    frames = {name: pd.DataFrame(columns, labels) for name, columns in models.items()}
    formats: dict[str, Format] = {"Rows": "count", **{one.name: format for one in found}}
    frame = pd.concat(frames, names=["Model", "Group"])
    return Table.of("Figures by group", frame, formats=formats, note=note)


def _bar_charts(
    found: Sequence[GroupMeasure], labels: list[str], field: str, label: str
) -> Iterator[Chart]:
    def bars(one: GroupMeasure) -> Series:
        ends: dict[str, Any] = {"kind": "bars", "low": one.groups.low, "high": one.groups.high}
        if one.line:
            return one.line.series(labels, one.groups.means, **ends)
        return Series(name=one.name, guide=True, x=labels, y=one.groups.means, **ends)

    actual, *measures = found
    for index, name in enumerate(dict.fromkeys(one.name for one in measures)):
        drawn = [one for one in measures if one.name == name] + [actual] * (index == 0)
        yield Chart(
            title=name,
            note=f"{NOTES[name].format(label)} With 95% intervals.",
            x_title=field,
            percent="y" if actual.name == "Actual rate" else "",
            series=list(map(bars, drawn)),
        )


def _calibration_charts(lines: Sequence[Line], division: Division) -> Iterator[Chart]:
    """A gap of zero can hide probabilities that are too low at one end and too high at the other."""
    large = np.flatnonzero(np.bincount(division.codes) >= CURVE_ROWS)
    for name, _, rows in lines if len(large) > 1 else ():
        curves = []
        for code in large:
            x, y = calibration(rows.take(division.codes == code), rows.positive, CURVE_POINTS)
            curves.append(Series(name=division.labels[code], x=x, y=y))
        yield Chart(
            title=f"Calibration of {name}",
            note=f"For each group of {CURVE_ROWS} rows or more. On the dashed line, a probability "
            "means what it says.",
            x_title=f"Probability of “{rows.positive_class}”",
            y_title="Share that really are",
            percent="xy",
            series=[*curves, Series(x=[0, 1], y=[0, 1], guide=True)],
        )


def _gaps_table(found: Sequence[GroupMeasure], labels: Sequence[str], format: Format) -> Table:
    rows = []
    for one in found:
        if np.count_nonzero(one.groups.rows) < 2:
            continue
        means = one.groups.means
        lowest, highest = int(np.nanargmin(means)), int(np.nanargmax(means))
        has_ratio = one.name not in SIGNED and means[lowest] >= 0 and means[highest] > 0
        gap, ratio = means[highest] - means[lowest], means[lowest] / (means[highest] or 1)
        chance = "too few rows" if np.isnan(one.p) else "could be chance"
        reading = f"“{labels[one.standing_out]}” stands out" if one.differs else chance
        if one.differs and np.count_nonzero(one.groups.rows) == 2:
            reading = "more than chance"
        ends = labels[lowest], labels[highest], gap, ratio if has_ratio else None
        rows.append((_model_name(one), one.name, *ends, one.p, reading))
    return Table(
        title="Gaps between groups",
        note="The gap and the ratio are between the lowest group and the highest, however few their rows. "
        "Each group is tested against all the other rows, and p is for the one that stands out most, "
        "adjusted for every comparison here, but not for the other fields that you try.",
        columns=["Model", "Measure", "Lowest", "Highest", "Gap", "Ratio", "p", "Reading"],
        rows=rows,
        headers=2,
        formats={"Gap": format, "Ratio": "number"},
    )


def _intervals_table(found: Sequence[GroupMeasure], labels: Sequence[str], format: Format) -> Table:
    figures = ["Value", "95% from", "95% to"]
    return Table(
        title="Intervals by group",
        note="Each interval is for one figure, and does not allow for their number.",
        columns=["Model", "Measure", "Group", "Rows", *figures],
        rows=[
            (_model_name(one), one.name, *row)
            for one in found
            for row in zip(
                labels,
                one.groups.rows,
                one.groups.means,
                one.groups.low,
                one.groups.high,
                strict=True,
            )
        ],
        headers=3,
        formats={"Rows": "count", **dict.fromkeys(figures, format)},
    )
