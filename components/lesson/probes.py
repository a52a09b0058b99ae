"""Questions put to a fitted model, each with a live form."""

from typing import Any

import htpy as h
from dash import Input, Output, callback, dcc, html

from analytics.base.method import Probe
from analytics.base.report import Block
from analytics.compose.inspection.waterfall import ExplainOne
from analytics.compose.registry import probes_for
from analytics.errors import InputError
from analytics.storage.records import Entry
from analytics.workspace.my_report.origins import model_origin, with_settings
from analytics.workspace.practice import Practice
from components.forms.controls import FormContext
from components.forms.form import form, form_controls, read_form
from components.lesson.decisions import decision_questions
from components.lesson.row_editor import open_row
from components.server.context import current_user
from components.shell.page import SHOWN_ENTRY
from components.shell.progress import draw_blocks, show_job, with_origins
from components.widgets import Children, alert, note, on_change

EXPLORE = "Explore this model"


def probe_tabs(entry: Entry) -> h.Node:
    """A tab for each question. They stay in view at the foot of the screen."""
    decisions = {title: own.options for title, own in decision_questions(entry).items()}
    tabs = [
        h.button(type="button", role="tab", aria_selected="false", title=title)[
            getattr(question, "tab", "") or title
        ]
        for title, question in (_probes(entry) | decisions).items()
    ]
    listed = h.div(role="tablist", aria_label=EXPLORE)[tabs]
    return bool(tabs) and h.div(".probe-tabs")[h.strong[EXPLORE], listed]


def probe_panel() -> list[Children]:
    """`buttons.js` puts the title of the tab that is pressed in the store."""
    return [dcc.Store(id="probe-title"), html.Div(id="probe-body", className="card probes")]


def _probes(entry: Entry) -> dict[str, type[Probe]]:
    return probes_for(entry.model_run.build(), entry.kind, bool(entry.run.split))


@on_change("probe-title", SHOWN_ENTRY, prop="data", output="probe-body")
def open_probe(pressed: dict[str, Any] | None, id: str) -> Children:
    entry, title = current_user().board.get(id), (pressed or {}).get("value", "")
    if decision := decision_questions(entry).get(title):
        about, controls = decision.options.__doc__, decision.controls(entry)
    elif probe := _probes(entry).get(title):
        about, controls = probe.__doc__, form("probe", probe, {}, _context(entry, probe))
    else:
        return None
    return [
        html.H3(title),
        note(about),
        html.Div(controls, className="inline-form"),
        dcc.Store(id="probe-open", data=title),
        html.Div(id="probe-answer"),
    ]


def _context(entry: Entry, probe: type[Probe]) -> FormContext:
    user = current_user()
    profile = user.datasets.profile(user.datasets.get(entry.data_id).but(source=entry.run.source))
    used = {*entry.inputs, entry.run.target, *entry.model_run.build().named_fields()}
    summaries = {
        name: summary
        for name, summary in profile.summaries.items()
        if probe.any_field or name in used
    }
    if entry.run.source.recipe:  # the inputs may be made from any of the original fields
        summaries = user.datasets.stored_profile(entry.data_id).summaries | summaries
    unused = set(user.board.report(entry.id).unused)
    inputs = [name for name in entry.inputs if name not in unused]
    return FormContext(
        profile.model_copy(update={"summaries": summaries}), entry.run.target, inputs
    )


@callback(
    Output("probe-answer", "children"),
    Input("probe-open", "data"),
    Input(form_controls("probe"), "value"),
    SHOWN_ENTRY,
)
def answer_probe(title: str, _: Any, id: str) -> Children:
    user = current_user()
    entry = user.board.get(id)
    decision = decision_questions(entry).get(title)
    options: Any = decision.options if decision else _probes(entry)[title]
    try:
        question = options.parse(options.in_use(read_form("probe", options)))
    except InputError as error:
        return alert(str(error), "info")
    if decision:
        return with_origins(
            decision.answer(entry, question), with_settings(model_origin(user, entry), question)
        )
    if isinstance(question, ExplainOne):
        return open_row(id, question)

    def draw(blocks: list[Block]) -> Children:
        Practice(user).record_question(entry, question, blocks)
        return with_origins(draw_blocks(blocks), with_settings(model_origin(user, entry), question))

    job = user.start(lambda job: user.board.ask(job, id, question.answer), slot="probe")
    return show_job(job, draw)
