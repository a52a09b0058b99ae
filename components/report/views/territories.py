"""A territorial map: the class that a discriminant analysis predicts at each point of a plane."""

from typing import Any

import htpy as h
import numpy as np

from analytics.base.report import Chart, Series
from components.report.cards import chart_html


def draw(data: dict[str, Any]) -> h.Node:
    (left, bottom), (right, top), (across, down) = data["low"], data["high"], data["grid"]
    classes = np.zeros((down, across), np.int64)
    for line, start, length, group in data["runs"]:
        classes[line, start : start + length] = group
    x = left + (right - left) * (np.arange(across) + 0.5) / across
    y = top - (top - bottom) * (np.arange(down) + 0.5) / down
    series = [Series(kind="heatmap", x=x.round(3), y=y.round(3), z=classes, palette=data["labels"])]
    for k, (label, centroid) in enumerate(zip(data["labels"], data["centroids"], strict=True)):
        mark: dict[str, Any] = {"symbol": "diamond", "size": 14, "text": [label], "show_text": True}
        series.append(Series(kind="points", x=centroid[:1], y=centroid[1:2], colour=k, **mark))
    return chart_html(Chart(title="", x_title="Function 1", y_title="Function 2", series=series))
