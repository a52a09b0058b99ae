"""A fitted model on its lesson's page: its report, and what can be done with it."""

from types import ModuleType

import htpy as h
from dash import dcc, html

from analytics.discovery import modules_of
from analytics.storage.records import Entry
from components.lesson.presets import printed_beside
from components.lesson.probes import probe_panel
from components.report.charts import colour
from components.report.markup import Html
from components.report.report import report_html
from components.server.flask_app import current_user
from components.shell.site import Children, Lesson

ACTIONS: list[ModuleType] = modules_of("components.lesson.actions")


def result_view(entry: Entry, lesson: Lesson | None) -> Children:
    title = h.h2(".key", style=f"--colour:{colour(entry.colour)}")[entry.name]
    report = current_user().board.report(entry.id)
    actions = [control for module in ACTIONS if (control := module.controls(entry)) is not None]
    return html.Div(
        [
            Html([title, printed_beside(entry, report), report_html(report)]),
            *(panel(entry) for panel in (lesson.panels if lesson else ())),
            probe_panel(entry),
            dcc.Store(id="build-entry", data=entry.id),
            html.Div(actions, className="actions") if actions else None,
        ],
        className="result",
        key=entry.id,
    )
