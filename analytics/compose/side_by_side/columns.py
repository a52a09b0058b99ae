"""A column for each model, headed by its size and scores, with its own picture."""

from collections.abc import Mapping, Sequence

import numpy as np

from analytics.base.report import Block, Chart, Data, Notice, Report, Score, Table, View
from analytics.compose.registry import method_class
from analytics.compose.run import Run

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


def pictures_of(report: Report, run: Run) -> list[Block]:
    """The blocks that show the model itself: those that its method names, or else the first."""
    drawn = [block for block in report.blocks if isinstance(block, Chart | Table | View)]
    titles = () if run.split else method_class(run.method).pictures
    named: list[Block] = [block for title in titles for block in drawn if block.title == title]
    return named or [*drawn[:1]]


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
