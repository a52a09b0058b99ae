"""Offers the file that a job makes: progress while it runs, and then the download."""

from collections.abc import Callable, Sequence
from typing import Any
from urllib.parse import urlencode

import htpy as h
from dash import html, remount

from analytics.errors import InputError
from analytics.evaluate.comparison import SummaryQuestion
from analytics.jobs.jobs import Job
from analytics.words import safe_name
from analytics.workspace.comparisons.questions import ComparisonScope, ask_board
from components.report.document import document
from components.report.markup import icon_html
from components.server.context import current_user
from components.shell.progress import show_job
from components.widgets import Children, Html, button, icon


def offer_download(
    file_name: str, make_file: Callable[[Job], Any], *, once: bool = False
) -> Children:
    """Make a file in a job. The download starts by itself, and a link repeats it.

    `make_file` gives the bytes, or `job.file` once it has written them there. With `once`, a second
    click joins the job that is still making a file of this name.
    """
    user = current_user()

    def work(job: Job) -> Any:
        return job.downloading(make_file)(job)

    job = user.start_once(work, f"download {file_name}") if once else user.start(work)
    return show_job(job, lambda _: download_link(job, file_name), "Making the file")


def download_link(job: Job, file_name: str) -> Children:
    """For a finished job whose result is the file's bytes or path, or has that as `content`."""
    name = safe_name(file_name)
    link = h.a(href=f"/download/{job.id}?{urlencode({'name': name})}", download=name)
    return Html(h.chalk_download[link[icon_html("download"), " ", name]])


def report_button(name: str) -> Children:
    """The button "<name>-report", beside "<name>-status" for `offer_report`."""
    title = "One HTML file, to print or hand in"
    start = button([icon("printer"), " Report"], f"{name}-report", title=title)
    # Without `remount`, a redraw would keep the last click and download again.
    return remount(html.Div([start, html.Div(id=f"{name}-status")], className="with-download"))


def offer_report(ids: Sequence[str], scope: ComparisonScope) -> Children:
    """Download these board models as one HTML document."""
    user = current_user()
    if not (models := user.board.contenders(ids)):
        raise InputError("Tick at least one model for the report.")

    def make_file(job: Job) -> bytes:
        has_summary = len(ids) > 1 or scope.changed()
        summary = ask_board(job, user, ids, SummaryQuestion(), scope) if has_summary else None
        return document(models, summary)

    name = models[0].name if len(models) == 1 else "Chalkfit report"
    return offer_download(f"{name}.html", make_file)
