"""Buttons that upload a file, through `assets/scripts/upload.js` and `server/files.py`."""

from collections.abc import Callable, Sequence
from typing import Any

from dash import dcc, html, remount

from analytics.reading.reader import SUFFIXES
from analytics.workspace import archive
from components.server.context import current_user
from components.shell.navigation import go_to
from components.shell.progress import show_job
from components.widgets import Children, alert, icon, on_change


def drop_zone(*, compact: bool = False) -> Children:
    words = [
        html.Strong("Upload a file"),
        html.Span("CSV, Excel, SPSS, SAS, Stata, ARFF, Parquet, ZIP or a saved workspace"),
    ]
    content = [icon("cloud-arrow-up"), html.Span(words, className="words")]
    style = "drop-zone compact" if compact else "drop-zone"
    upload = upload_button("upload", content, style, (*SUFFIXES, archive.SUFFIX))
    return html.Div([*upload, html.Div(id="upload-status")], className="upload")


def upload_button(
    purpose: str, content: Children, style: str, suffixes: Sequence[str] = SUFFIXES
) -> list[Children]:
    """A button that takes a file. It answers in the store "<purpose>-answer", for `show_upload`."""
    takes: Any = {"data-upload": purpose, "data-accept": ",".join(suffixes)}
    return [
        html.Button(content, className=style, **takes),
        html.Progress(id=f"{purpose}-progress", max="1", hidden=True),
        # A redrawn page would otherwise keep the last answer, and act on it again.
        remount(dcc.Store(id=f"{purpose}-answer")),
    ]


def show_upload(answer: dict[str, str] | None, draw: Callable[[Any], Children]) -> Children:
    if not answer:
        return None
    if job := current_user().job(answer.get("job", "")):
        return show_job(job, draw, "Reading the file")
    return alert(answer.get("error", "The upload did not finish. Please try again."))


@on_change("upload-answer", prop="data", output="upload-status")
def show_reading(answer: dict[str, str] | None) -> Children:
    return show_upload(answer, lambda _: go_to("/data"))
