"""The right-hand side of a Build tab: the running fit, or the model, and whether it is current."""

from contextlib import suppress
from typing import Any

import htpy as h
from dash import State, dcc, html, set_props

from analytics.discovery import modules_of
from analytics.errors import InputError
from analytics.jobs.jobs import Job
from analytics.storage.records import Entry
from analytics.workspace.my_report.origins import model_origin
from components.lesson.build_tab.asking import ask_button, ask_panel
from components.lesson.build_tab.keeping import keep_buttons, kept_html, kept_model
from components.lesson.probes import probe_panel, probe_tabs
from components.lesson.setup import Setup
from components.lesson.worked_examples import printed_for_model
from components.report.cards import origins_attribute
from components.report.markup import colour_style
from components.report.report import report_html
from components.server.context import current_user
from components.shell.page import SHOWN_ENTRY, lesson_pages
from components.shell.progress import show_job
from components.shell.samples import sample_button
from components.shell.sealing import bar_html, with_seal_bar
from components.shell.top_bar import update_board_count
from components.widgets import Children, alert, button, empty, on_change
from data.catalogue import samples

INTERRUPTED = "The last fit did not finish. Press Fit model to try again."


ACTIONS = modules_of("components.lesson.actions")


def current_result(setup: Setup) -> Children:
    state = setup.saved.state
    job = setup.saved.user.job(state.job or "")
    if job and not job.result.done():
        return show_fit(setup, job)
    if state.job and is_last_attempt(setup):  # it failed, or the server has restarted since
        return show_fit(setup, job) if job else [alert(INTERRUPTED, "warning"), no_result(setup)]
    return result_view(setup.entry, setup) if setup.entry else no_result(setup)


def show_fit(setup: Setup, job: Job) -> Children:
    """A fit's progress, and then its model."""
    user = setup.saved.user

    def show(entry: Entry) -> Children:
        now = Setup.load(user, setup.lesson, entry.data_id)
        set_props("build-stale", {"children": stale_warning(now, entry)})
        update_board_count()
        elsewhere = None
        if (current := user.datasets.current) and current.id != entry.data_id:  # in another tab
            text = f"This model was fitted to {now.data.name}, not to the data now chosen."
            elsewhere = alert(text, "warning")
        return [elsewhere, result_view(entry, setup)]

    return show_job(job, show, "Fitting")


def result_view(entry: Entry, setup: Setup) -> Children:
    """A fitted model: its report, and what can be done with it."""
    report, kept = current_user().board.report(entry.id), kept_model(setup.saved)
    table = entry.run.source.data
    heading = h.header(".result-heading")[
        h.h2(".key", style=colour_style(entry.colour))[entry.name],
        ask_button(),
        keep_buttons(entry, kept),
        bar_html(entry.data_id, table, entry),
    ]
    shown = [
        heading,
        kept_html(entry, kept),
        printed_for_model(entry, report),
        report_html(report, folded=True),
        probe_tabs(entry),
    ]
    parts = [
        *with_seal_bar(shown, {table}),
        *probe_panel(),
        *ask_panel(),
        dcc.Store(id="build-entry", data=entry.id),
        html.Div(dcc.Interval(id="build-drawn", interval=40, max_intervals=1), id="build-panels"),
    ]
    origin = origins_attribute(model_origin(current_user(), entry))
    return html.Div(parts, className="result", key=entry.id, **origin)


@on_change(
    "build-drawn",
    SHOWN_ENTRY,
    State("build-shape", "data"),
    prop="n_intervals",
    output="build-panels",
)
def show_panels(_: int, id: str, shape: dict[str, Any]) -> Children:
    """What lies under the report comes after it, so that the picture need not wait."""
    entry, lesson = current_user().board.get(id), lesson_pages()[shape["page"]]
    actions = [control for module in ACTIONS if (control := module.controls(entry)) is not None]
    return [
        *(panel(entry) for panel in lesson.panels),
        html.Div(actions, className="actions") if actions else None,
    ]


def no_result(setup: Setup) -> Children:
    if setup.suits:
        about = (setup.method.__doc__ or "").partition("\n\n")[0]
        advice = html.P(["Check the settings, then press ", html.Strong("Fit model"), "."])
        return empty("bar-chart-line", about, advice)
    key = setup.lesson.sample
    offer = sample_button(key, setup.saved.path, f"Use “{samples()[key].title}”", "btn btn-primary")
    text = f"{setup.data.name} does not seem to suit this lesson. Its sample does."
    return empty("table", text, offer)


def stale_warning(setup: Setup, entry: Entry | None = None) -> Children:
    """A warning over a model that the settings beside it would not give."""
    if not (entry := entry or setup.entry) or setup.matches(entry):
        return None
    is_data = entry.run.source != setup.data.source
    changed = "fields, recipe or partition" if is_data else "settings"
    back = button("Go back to its settings", {"reopen": entry.id})
    text = f"The {changed} have changed since this model was fitted. Press Fit model to update it."
    return html.Div([html.Span(text), back], className="stale", role="status")


def is_last_attempt(setup: Setup) -> bool:
    """Whether the settings are still those of the latest fit that was started."""
    with suppress(InputError):
        return setup.run().key == setup.saved.state.job_run
    return False
