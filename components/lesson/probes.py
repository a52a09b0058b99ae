"""Questions put to a fitted model, each with a live form."""

from typing import Any

from dash import Input, Output, State, callback, dcc, html

from analytics.base.method import Probe
from analytics.compose.registry import probes_for
from analytics.errors import InputError
from analytics.storage.records import Entry
from components.forms.controls import Context, select
from components.forms.form import controls, form, read_form
from components.report.markup import Html
from components.report.report import blocks_html
from components.server.flask_app import current_user
from components.shell.progress import follow
from components.shell.site import Children, alert


def probe_panel(entry: Entry) -> Children:
    titles = {title: title for title in _probes(entry)}
    if not titles:
        return None
    chooser = html.Label(
        [html.Strong("Explore this model"), select("probe-title", titles, "", "Choose a question…")]
    )
    return html.Div(
        [dcc.Store(id="probe-entry", data=entry.id), chooser, html.Div(id="probe-body")],
        className="card probes",
    )


def _probes(entry: Entry) -> dict[str, type[Probe]]:
    return probes_for(entry.model_run.build(), entry.kind, bool(entry.run.split))


@callback(
    Output("probe-body", "children"),
    Input("probe-title", "value"),
    State("probe-entry", "data"),
    prevent_initial_call=True,
)
def open_probe(title: str, id: str) -> Children:
    mine = current_user()
    entry = mine.board.get(id)
    if not (probe := _probes(entry).get(title)):
        return None
    profile = mine.datasets.profile(mine.datasets.get(entry.data_id).but(source=entry.run.source))
    used = {*entry.inputs, entry.run.target, *entry.model_run.build().named_fields()}
    own = {
        name: summary
        for name, summary in profile.summaries.items()
        if probe.any_field or name in used
    }
    if entry.run.source.recipe:  # the inputs may be made from any of the original fields
        own = mine.datasets.stored_profile(entry.data_id).summaries | own
    context = Context(profile.model_copy(update={"summaries": own}), entry.run.target, entry.inputs)
    return [
        html.P(probe.__doc__, className="note"),
        html.Div(form("probe", probe, {}, context), className="inline-form"),
        dcc.Store(id="probe-open", data=title),
        html.Div(id="probe-answer"),
    ]


@callback(
    Output("probe-answer", "children"),
    Input("probe-open", "data"),
    Input(controls("probe"), "value"),
    State("probe-entry", "data"),
)
def answer_probe(title: str, _: Any, id: str) -> Children:
    mine = current_user()
    probe = _probes(mine.board.get(id))[title]
    try:
        question = probe.parse(read_form("probe", probe))
    except InputError as error:
        return alert(str(error), "info")
    job = mine.start(lambda job: mine.board.ask(job, id, question.answer), slot="probe")
    return follow(job, lambda blocks: Html(blocks_html(blocks)))
