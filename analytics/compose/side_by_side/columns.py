"""A column for each model, headed by its size and scores, with its own picture."""

from collections.abc import Mapping, Sequence

import numpy as np

from analytics.base.report import Block, Chart, Data, Notice, Report, Score, Table, View
from analytics.compose.registry import method_class
from analytics.compose.run import Run

MAX_GROUPS = 3  # of a split model
NO_SURFACE = Notice(text="This model has no surface, as it gives no one figure for a row's fields.")


class ModelColumn(Data):
    name: str
    colour: int
    size: str
    scores: list[Score]
    blocks: list[Block]
    answer: str = ""  # for the row that is being followed
    is_right: bool | None = None
    settings: dict[str, str] = {}  # those in which it differs from the other column
    origin: dict[str, str] = {}  # its data, model and rows in words, for My report


def pictures_of(report: Report, run: Run) -> list[Block]:
    """The blocks that show the model itself: those that its method names, or else the first."""
    groups = [own for title, own in report.sections.items() if title.startswith(f"{run.split} = ")]
    if run.split and groups:
        return [block for own in groups[:MAX_GROUPS] for block in _drawn(own)[:1]]
    drawn, titles = _drawn(report.blocks), method_class(run.method).pictures
    return [
        block for title in titles for block in drawn if getattr(block, "title", "") == title
    ] or drawn[:1]


def _drawn(blocks: Sequence[Block]) -> list[Block]:
    return [block for block in blocks if isinstance(block, Chart | Table | View)]


def columns_view(
    title: str,
    columns: Sequence[ModelColumn],
    *,
    note: str = "",
    row: Mapping[str, str] | None = None,
    marks_changes: bool = False,
) -> View:
    """`row` holds the values being followed. `marks_changes` sets the last column against the first."""
    data = {
        "columns": [column.model_dump() for column in columns],
        "row": list((row or {}).items()),
        "marks_changes": marks_changes,
    }
    return View(kind="columns", title=title, note=note, data=data)


def on_one_scale(blocks: Sequence[Block]) -> None:
    """Give the same shade to the same figure, in all the charts that shade the same thing."""
    charts = [block for block in blocks if isinstance(block, Chart) and not block.series[0].palette]
    for title in {chart.title for chart in charts}:
        layers = [chart.series[0] for chart in charts if chart.title == title]
        values = np.array([layer.z for layer in layers], np.float64)
        for layer in layers:
            layer.z_range = float(values.min()), float(values.max())
