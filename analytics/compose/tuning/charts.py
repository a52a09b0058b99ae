"""A range's scores as a curve, as a row for each choice, or for two options as a heat map."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from analytics.base.report import Chart, Series
from analytics.compose.tuning.ranges import WIDE, TunedOption
from analytics.compose.tuning.study import Measured

Range = tuple[TunedOption, list[Any]]
Marks = Mapping[int, str]  # "Best" and the like, by the place of the setting
SIGNS = {"Best": "★", "Simplest": "◆", "Best and simplest": "★◆"}


def range_chart(ranges: list[Range], measured: Measured, marks: Marks, note: str) -> Chart:
    if len(ranges) == 2:
        chart = _heat_map(ranges, measured, marks)
    else:
        draw = _curve if ranges[0][0].is_number else _rows
        chart = draw(*ranges[0], measured, marks)
    return chart.model_copy(update={"note": f"{note} {chart.note}", "wide": True})


def _curve(option: TunedOption, values: list[Any], measured: Measured, marks: Marks) -> Chart:
    places = np.flatnonzero(np.isfinite(measured.means)).tolist()
    numbers = [place for place in places if values[place] is not None]
    positive = [values[place] for place in numbers if values[place] > 0]
    is_wide = len(positive) > 2 and positive[-1] >= WIDE * positive[0]
    # A blank has no place on a scale, nor has zero on a log scale, so the values then stand evenly.
    on_scale = len(places) == len(positive if is_wide else numbers)
    x = [float(value or 0) if on_scale else option.label(value) for value in values]
    series = measured.series([x[place] for place in numbers], numbers)
    if blank := [place for place in places if place not in numbers]:
        apart = measured.series([x[blank[0]]], blank, "points")
        series += [own.model_copy(update={"name": ""}) if numbers else own for own in apart]
    is_simpler = f" {str(option.hint.simpler).capitalize()} is simpler." * bool(option.hint.simpler)
    return Chart(
        title=f"{measured.name} by {option.title}",
        x_title=option.title,
        y_title=measured.name,
        series=[*series, *_marks(x, measured, marks)],
        log="x" if is_wide and on_scale else "",
        percent="y" if measured.metric.format == "percent" else "",
        note=f"The bands reach one standard error each way.{is_simpler}",
    )


def _rows(option: TunedOption, values: list[Any], measured: Measured, marks: Marks) -> Chart:
    places = np.flatnonzero(np.isfinite(measured.means)).tolist()
    labels = list(map(option.label, values))
    series = measured.series([labels[place] for place in places], places, "points")
    return Chart(
        title=f"{measured.name} by {option.title}",
        x_title=measured.name,
        horizontal=True,
        series=[
            own.model_copy(update={"x": own.y, "y": own.x})
            for own in (*series, *_marks(labels, measured, marks))
        ],
        percent="x" if measured.metric.format == "percent" else "",
        note="The bars reach one standard error each way.",
    )


def _marks(x: list[Any], measured: Measured, marks: Marks) -> list[Series]:
    return [
        Series(
            kind="points",
            name=name,
            x=[x[place]],
            y=[measured.means[place]],
            symbol="diamond" if name == "Simplest" else "star",
            colour=3 if name == "Simplest" else 2,
            size=14,
        )
        for place, name in marks.items()
    ]


def _heat_map(ranges: list[Range], measured: Measured, marks: Marks) -> Chart:
    (down, rows), (across, columns) = ranges
    signs = {place: f"{SIGNS[name]} " for place, name in marks.items()}
    texts = [
        signs.get(place, "") + measured.metric.show(score) if np.isfinite(score) else ""
        for place, score in enumerate(measured.means)
    ]
    cells = Series(
        kind="heatmap",
        x=list(map(across.label, columns)),
        y=list(map(down.label, rows)),
        z=measured.means.reshape(len(rows), -1),
        text=np.reshape(texts, (len(rows), -1)).tolist(),
        show_text=True,
    )
    key = " ".join(f"{SIGNS[name]} is the {name.lower()}." for name in marks.values())
    return Chart(
        title=f"Cross-validated {measured.noun}",
        x_title=across.title,
        y_title=down.title,
        series=[cells],
        key=False,
        note=f"{measured.metric.better.capitalize()} is better. {key}",
    )
