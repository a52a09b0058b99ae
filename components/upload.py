"""Uploads stream to a Flask route; `dcc.Upload` would hold the whole file in the browser's memory."""

import shutil
from functools import partial
from pathlib import Path
from typing import Any
from uuid import uuid4

from dash import Input, Output, callback, dcc, html
from flask import Blueprint, request

from analytics.dataset.reading import SUFFIXES, check_file, read_table
from analytics.errors import InputError
from analytics.workspace.jobs import Job
from analytics.workspace.records import SavedData
from components import downloads
from components.frame import explain
from components.server import desk
from components.site import Children, alert, go_to, icon
from components.waiting import follow

routes = Blueprint("upload", __name__)
routes.register_blueprint(downloads.routes)


def drop_zone(*, compact: bool = False) -> Children:
    accepts: Any = {"data-accept": ",".join(SUFFIXES)}
    words = [
        html.Strong("Upload a file"),
        html.Span("Drop a CSV or SAV file here, or click to choose"),
    ]
    return html.Div(
        [
            html.Button(
                [icon("cloud-arrow-up"), html.Span(words, className="words")],
                className="drop-zone compact" if compact else "drop-zone",
                **accepts,
            ),
            html.Progress(id="upload-progress", max="1", hidden=True),
            dcc.Store(id="uploaded"),
            html.Div(id="upload-status"),
        ],
        className="upload",
    )


@routes.errorhandler(InputError)
@routes.errorhandler(OSError)
def refuse(error: Exception) -> tuple[dict[str, str], int]:
    return {"error": explain(error)}, 400


@routes.post("/upload/approve")
def approve() -> dict[str, str]:
    """The browser asks first, since the server buffers a whole body before it can refuse."""
    check_file(request.args.get("name", ""), request.args.get("size", 0, type=int))
    return {}


@routes.post("/upload")
def receive() -> dict[str, str]:
    mine, name, id = desk(), request.args.get("name", "")[-120:], uuid4().hex
    check_file(name, request.content_length or 0)
    path = mine.workspace.uploads / f"{id}{Path(name).suffix.lower()}"
    with path.open("wb") as file:
        shutil.copyfileobj(request.stream, file, 2**20)

    def read(job: Job) -> SavedData:
        try:
            return mine.shelf.add(job, name, partial(read_table, path), id=id)
        except Exception:
            path.unlink()
            raise

    return {"job": mine.start(read).id}


@callback(Output("upload-status", "children"), Input("uploaded", "data"), prevent_initial_call=True)
def show_reading(answer: dict[str, str] | None) -> Children:
    if not answer:
        return None
    if job := desk().job(answer.get("job", "")):
        return follow(job, lambda _: go_to("/data"), "Reading the file")
    return alert(answer.get("error", "The upload did not finish. Please try again."))
