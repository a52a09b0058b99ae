"""Uploads stream to a Flask route; `dcc.Upload` would hold the whole file in the browser's memory."""

import shutil
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any
from uuid import uuid4

from dash import Input, Output, callback, dcc, html, remount
from flask import Blueprint, request

from analytics.errors import InputError
from analytics.jobs.jobs import Job
from analytics.reading.formats.compressed import ending
from analytics.reading.limits import check_bytes
from analytics.reading.reader import SUFFIXES, check_file
from analytics.storage.records import SavedData
from analytics.workspace import archive
from analytics.workspace.uploads import Uploads
from analytics.workspace.user import User
from components.server.flask_app import current_user
from components.shell import downloads
from components.shell.frame import explain
from components.shell.progress import follow
from components.shell.site import Children, alert, go_to, icon

routes = Blueprint("upload", __name__)
routes.register_blueprint(downloads.routes)


def drop_zone(*, compact: bool = False) -> Children:
    words = [
        html.Strong("Upload a file"),
        html.Span("CSV, Excel, SPSS, SAS, Stata, ARFF, Parquet, ZIP or a saved workspace"),
    ]
    content = [icon("cloud-arrow-up"), html.Span(words, className="words")]
    style = "drop-zone compact" if compact else "drop-zone"
    button = upload_button("upload", content, style, (*SUFFIXES, archive.SUFFIX))
    return html.Div([*button, html.Div(id="upload-status")], className="upload")


def upload_button(
    purpose: str, content: Children, style: str, suffixes: Sequence[str] = SUFFIXES
) -> list[Children]:
    """The answer arrives in the store "<purpose>-answer", for `follow_upload`."""
    takes: Any = {"data-upload": purpose, "data-accept": ",".join(suffixes)}
    return [
        html.Button(content, className=style, **takes),
        html.Progress(id=f"{purpose}-progress", max="1", hidden=True),
        # A redrawn page would otherwise keep the last answer, and act on it again.
        remount(dcc.Store(id=f"{purpose}-answer")),
    ]


def follow_upload(answer: dict[str, str] | None, draw: Callable[[Any], Children]) -> Children:
    if not answer:
        return None
    if job := current_user().job(answer.get("job", "")):
        return follow(job, draw, "Reading the file")
    return alert(answer.get("error", "The upload did not finish. Please try again."))


@routes.errorhandler(InputError)
@routes.errorhandler(OSError)
def refuse(error: Exception) -> tuple[dict[str, str], int]:
    return {"error": explain(error)}, 400


def _is_archive(name: str) -> bool:
    return Path(name).suffix.lower() == archive.SUFFIX


def _take_in(mine: User, job: Job, path: Path, name: str, switch: bool) -> SavedData | None:
    if not _is_archive(name):
        return Uploads(mine.datasets).read(job, path, name, switch=switch)
    try:
        archive.open_archive(mine, job, path)
    finally:
        path.unlink()
    return mine.datasets.current


def _check(name: str, size: int) -> None:
    if _is_archive(name):
        check_bytes(f"“{name}”", size)
    else:
        check_file(name, size)
    mine = current_user()
    mine.workspace.check_room(mine.owner, size)


@routes.post("/upload/approve")
def approve() -> dict[str, str]:
    """The browser asks first, since the server buffers a whole body before it can refuse."""
    _check(request.args.get("name", ""), request.args.get("size", 0, type=int))
    return {}


@routes.post("/upload")
def receive() -> dict[str, str]:
    mine, name = current_user(), request.args.get("name", "")[-120:]
    _check(name, request.content_length or 0)
    switch = request.args.get("purpose") != "score"
    path = mine.workspace.uploads / f"{uuid4().hex}{ending(name)}"
    try:
        with path.open("wb") as file:
            shutil.copyfileobj(request.stream, file, 2**20)
        job = mine.start(lambda job: _take_in(mine, job, path, name, switch))
    except Exception:
        path.unlink(missing_ok=True)
        raise
    return {"job": job.id}


@callback(
    Output("upload-status", "children"), Input("upload-answer", "data"), prevent_initial_call=True
)
def show_reading(answer: dict[str, str] | None) -> Children:
    return follow_upload(answer, lambda _: go_to("/data"))
