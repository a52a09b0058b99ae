"""The routes that receive uploads and send downloads.

Uploads stream to a route because `dcc.Upload` would hold the whole file in the browser's memory.
"""

import io
import shutil
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple
from uuid import uuid4

from flask import Blueprint, Response, request, send_file

from analytics.deleting import delete
from analytics.errors import InputError
from analytics.jobs.files import content_of
from analytics.jobs.jobs import Job
from analytics.reading.formats.compressed import ending
from analytics.reading.limits import check_bytes
from analytics.reading.reader import check_file
from analytics.storage.records import SavedData
from analytics.words import listed, safe_name
from analytics.workspace import archive
from analytics.workspace.uploads import Uploads
from analytics.workspace.user import User
from components.server.context import current_user, require_teacher
from components.server.errors import explain

routes = Blueprint("files", __name__)


class UploadKind(NamedTuple):
    """A kind of file that is not a data set. It is deleted as soon as it has been read."""

    suffixes: tuple[str, ...]
    read: Callable[
        [User, Job, Path, str], Any
    ]  # given the file and its name; gives the job's result
    teacher_only: bool = True
    max_megabytes: int = 20

    def check(self, name: str, size: int) -> None:
        if self.teacher_only:
            require_teacher()
        if ending(name) not in self.suffixes:
            endings = listed(self.suffixes, joiner="or")
            raise InputError(f"“{name}” cannot be used here. Choose a file that ends in {endings}.")
        if size > self.max_megabytes * 2**20:
            raise InputError(f"“{name}” is over the limit of {self.max_megabytes} MB.")
        check_bytes(f"“{name}”", size)

    def read_and_delete(self, user: User, job: Job, path: Path, name: str) -> Any:
        try:
            return self.read(user, job, path, name)
        finally:
            delete(path)


# A page adds its own, under the purpose of its `upload_button`. Any other purpose takes data.
UPLOAD_KINDS: dict[str, UploadKind] = {}


@routes.post("/upload/approve")
def approve_upload() -> dict[str, str]:
    """Check a file before it is sent, since the server buffers a whole body before it can refuse."""
    _check_upload(request.args.get("name", ""), request.args.get("size", 0, type=int))
    return {}


@routes.post("/upload")
def receive_upload() -> dict[str, str]:
    """Save the file, and start the job that reads it."""
    user, name = current_user(), request.args.get("name", "")[-120:]
    _check_upload(name, request.content_length or 0)
    purpose = request.args.get("purpose", "")
    read_data = partial(_read_upload, switch=purpose not in ("score", "newer"))
    read = UPLOAD_KINDS[purpose].read_and_delete if purpose in UPLOAD_KINDS else read_data
    path = user.workspace.uploads / f"{uuid4().hex}{ending(name)}"
    try:
        with path.open("wb") as file:
            shutil.copyfileobj(request.stream, file, 2**20)
        job = user.start(lambda job: read(user, job, path, name))
    except Exception:
        delete(path)
        raise
    return {"job": job.id}


@routes.get("/download/<id>")
def download(id: str) -> Response:
    """Send the file that the job `id` made."""
    job = current_user().job(id)
    is_made = job and job.result.done() and not job.result.exception()
    if (content := content_of(job.result.result()) if job and is_made else None) is None:
        return Response("This download has expired. Please ask for it again.", 404)
    response = send_file(
        io.BytesIO(content) if isinstance(content, bytes) else content,
        "application/octet-stream",
        as_attachment=True,
        download_name=safe_name(request.args.get("name", "")),
    )
    response.cache_control.no_store = True
    return response


@routes.errorhandler(InputError)
@routes.errorhandler(OSError)
def refuse(error: Exception) -> tuple[dict[str, str], int]:
    return {"error": explain(error)}, 400


def _is_archive(name: str) -> bool:
    return Path(name).suffix.lower() == archive.SUFFIX


def _check_upload(name: str, size: int) -> None:
    if kind := UPLOAD_KINDS.get(request.args.get("purpose", "")):
        kind.check(name, size)
    elif _is_archive(name):
        check_bytes(f"“{name}”", size)
    else:
        check_file(name, size)
    user = current_user()
    user.workspace.check_room(user.owner, size)


def _read_upload(user: User, job: Job, path: Path, name: str, switch: bool) -> SavedData | None:
    if not _is_archive(name):
        return Uploads(user.datasets).read(job, path, name, switch=switch)
    try:
        archive.open_archive(user, job, path)
    finally:
        delete(path)
    return user.datasets.current
