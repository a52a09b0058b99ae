"""My report as a Word file, beside python-docx's own tables and pictures, and as a web page."""

import io
from collections.abc import Iterator
from functools import partial

import docx
import numpy as np
from PIL import Image, ImageDraw

from analytics.workspace.my_report.document import ReportDocument
from analytics.workspace.my_report.items import PictureSnapshot, TableSnapshot
from benchmarks.harness import Result, seconds
from components.report.my_report import docx_file, html_file

SIZES = {"12 cards": 4, "198 cards": 66}  # of each kind; a report holds at most 200


def chart(random: np.random.Generator) -> bytes:
    picture, file = Image.new("RGB", (1_900, 1_100), "white"), io.BytesIO()
    ImageDraw.Draw(picture).line(random.integers(0, 1_100, 60).tolist(), "navy", 4)
    picture.save(file, "PNG")
    return file.getvalue()


def simulated_report(each: int) -> ReportDocument:
    random, items = np.random.default_rng(0), list[object]()
    for number in range(each):
        figures = random.normal(size=(random.integers(3, 80), random.integers(3, 10)))
        rows = [[{"text": f"{figure:.3f}"} for figure in row] for row in figures]
        items += [
            {"kind": "paragraph", "text": "The deeper tree fits the training rows better. " * 12},
            {"kind": "table", "title": f"Figures {number}", "rows": rows},
            {"kind": "picture", "title": f"Chart {number}", "png": chart(random), "width": 450},
        ]
    return ReportDocument.model_validate({"items": items})


def plain_docx(report: ReportDocument) -> None:
    """With no captions, widths or styles."""
    file = docx.Document()
    for item in report.items:
        if isinstance(item, PictureSnapshot):
            file.add_picture(io.BytesIO(item.png))
        elif isinstance(item, TableSnapshot):
            table = file.add_table(len(item.rows), len(item.rows[0]))
            for row, cells in zip(table.rows, item.rows, strict=True):
                for place, cell in zip(row.cells, cells, strict=True):
                    place.text = cell.text
        else:
            file.add_paragraph(item.text)
    file.save(io.BytesIO())


def run() -> Iterator[Result]:
    for size, each in SIZES.items():
        report = simulated_report(each)
        ours, theirs = (seconds(partial(write, report), 0.5) for write in (docx_file, plain_docx))
        yield Result(f"My report as a Word file, {size}", ours, {"python-docx": theirs})
        yield Result(
            f"My report as a web page, {size}", seconds(partial(html_file, report), 0.5), {}
        )
