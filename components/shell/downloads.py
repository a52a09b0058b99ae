"""Offers the file that a job makes: progress while it runs, and then the download."""

import io
import re
from urllib.parse import urlencode

import htpy as h
from flask import Blueprint, Response, request, send_file

from analytics.jobs.jobs import Job
from components.report.markup import Html
from components.server.flask_app import current_user
from components.shell.progress import follow
from components.shell.site import Children

routes = Blueprint("download", __name__)


def offer(job: Job, file_name: str, label: str = "Making the file") -> Children:
    """`job` gives the file's bytes. The download starts by itself, and a link repeats it."""
    return follow(job, lambda _: download_link(job, file_name), label)


def download_link(job: Job, file_name: str) -> Children:
    """For a finished job whose result is the file's bytes, or has them as `content`."""
    name = safe_name(file_name)
    link = h.a(href=f"/download/{job.id}?{urlencode({'name': name})}", download=name)
    return Html(h.chalk_download[link[h.i(".bi.bi-download", aria_hidden="true"), " ", name]])


def safe_name(name: str) -> str:
    """Without the characters that a header or a file system would read as more than a name."""
    return re.sub(r'[\x00-\x1f\x7f<>:"/\\|?*]+', "_", name)[-150:].strip(". ") or "download"


@routes.get("/download/<id>")
def download(id: str) -> Response:
    job = current_user().job(id)
    result = job.result.result() if job and job.result.done() and not job.result.exception() else ""
    content = getattr(result, "content", result)
    if not isinstance(content, bytes):
        return Response("This download has expired. Please ask for it again.", 404)
    response = send_file(
        io.BytesIO(content),
        "application/octet-stream",
        as_attachment=True,
        download_name=safe_name(request.args.get("name", "")),
    )
    response.cache_control.no_store = True
    return response
