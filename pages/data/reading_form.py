"""The choices of how to read an uploaded file, beside the file's first lines."""

from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

import dash_bootstrap_components as dbc
import htpy as h
import pydantic
from dash import ALL, Input, Output, State, callback, ctx, dcc, html, no_update, remount

from analytics.base.options import Options
from analytics.errors import InputError
from analytics.reading.options import Reading
from analytics.reading.peek import Peek, peek
from analytics.storage.records import SavedData
from analytics.workspace.uploads import Uploads, Waiting
from components.forms.controls import Context, Slot, multi_select, select
from components.forms.form import controls, form, labelled, read_form
from components.report.markup import Html
from components.server.flask_app import current_user
from components.shell.progress import follow
from components.shell.site import Children, alert, empty, go_to, redraw


def reading_tab(data: SavedData) -> Children:
    path = Uploads(current_user().datasets).path(data.id)
    if path is None:
        return empty(
            "file-earmark-text", html.P("This data set has no uploaded file to read again.")
        )
    note = "Models already on the board keep the table that they were fitted to."
    status = html.Div(html.P(note, className="note"), id="reading-status")
    return _panel(data.id, path, data.reading, "Read again", status)


def question(waiting: Waiting) -> Children:
    """For a file that could be read in more than one way."""
    path = Uploads(current_user().datasets).path(waiting.id)
    assert path
    discard = dbc.Button("Discard this file", id="reading-discard", size="sm", color="quiet")
    answers = [
        dbc.Button(label, id={"reading-answer": place}, size="sm", color="primary")
        for place, (label, _) in enumerate(waiting.choices)
    ]
    asked = [waiting.problem, html.Div(answers, className="remedies") if answers else None]
    status = html.Div(html.Div(alert(asked, "warning"), id="reading-question"), id="reading-status")
    return [
        html.Div([html.H2(f"How should {waiting.name} be read?"), discard], className="toolbar"),
        remount(status),
        _panel(waiting.id, path, waiting.options, "Read the file", None),
    ]


def reread(id: str, options: dict[str, Any], then: str) -> Children:
    mine = current_user()
    job = mine.start(lambda job: Uploads(mine.datasets).read_again(job, id, options))
    return follow(job, lambda data: go_to(then if data else "/data"), "Reading the file")


def _panel(id: str, path: Path, values: Mapping[str, Any], verb: str, status: Children) -> Children:
    def draw(seen: Peek) -> Children:
        settings = [
            _one_of("member", seen.members if len(seen.members) > 1 else (), values),
            _one_of("sheet", seen.sheets, values),
            *form("reading", _options_among(frozenset(seen.options)), values, Context()),
            _chosen_fields("merge", values),
            _chosen_fields("na_missing", values),
            html.Div(dbc.Button(verb, id="reading-go"), className="commit"),
        ]
        lines = h.ol(".file-lines", tabindex="0")[(h.li[line or " "] for line in seen.lines)]
        start = h.figure(".block")[h.figcaption["The start of the file"], lines]
        return html.Div(
            [
                dcc.Store(id="reading-data", data=id),
                html.Section(settings, className="card settings"),
                html.Section([status, Html(seen.lines and start)]),
            ],
            className="split",
        )

    job = current_user().start(lambda job: job.call(peek, path, Reading.parse(values)), slot="peek")
    return remount(html.Div(follow(job, draw, "Opening the file")))


@cache
def _options_among(names: frozenset[str]) -> type[Options]:
    declared: Any = {
        name: (field.annotation, field)
        for name, field in Reading.model_fields.items()
        if name in names
    }
    return pydantic.create_model("Reading", __base__=Options, **declared)


def _one_of(option: str, names: Iterable[str], values: Mapping[str, Any]) -> Children:
    choices = {name: name for name in names}
    control = select(_id(option), choices, values.get(option), "automatic")
    return _row(option, control) if choices else None


def _chosen_fields(option: str, values: Mapping[str, Any]) -> Children:
    """A button beside a note adds a field to the option; here it can be taken out again."""
    chosen = {name: name for name in values.get(option, ())}
    control = multi_select(_id(option), chosen, chosen, "no field")
    return _row(option, control, stacked=True) if chosen else None


def _id(name: str) -> dict[str, str]:
    return Slot("reading", Reading, name, {}, Context()).id()


def _row(name: str, control: Children, *, stacked: bool = False) -> Children:
    declared = Reading.model_fields[name]
    return labelled(str(declared.title), str(declared.description), control, stacked=stacked)


@callback(
    Output("reading-status", "children"),
    Input("reading-go", "n_clicks"),
    State(controls("reading"), "value"),
    State("reading-data", "data"),
    running=[(Output("reading-go", "disabled"), True, False)],
    prevent_initial_call=True,
)
def read(clicks: int | None, _: Any, id: str) -> Children:
    if not clicks:
        return no_update
    try:
        options = Reading.parse(read_form("reading", Reading)).changed()
    except InputError as error:
        return alert(str(error))
    return reread(id, options, "/data?tab=preview")


@callback(
    Output("reading-question", "children"),
    Input({"reading-answer": ALL}, "n_clicks"),
    prevent_initial_call=True,
)
def answer(_: Any) -> Children:
    if not ctx.triggered[0]["value"] or not (waiting := Uploads(current_user().datasets).waiting):
        return no_update
    chosen = dict(enumerate(waiting.choices)).get(ctx.triggered_id["reading-answer"])
    return reread(waiting.id, {**waiting.options, **chosen[1]}, "/data") if chosen else no_update


@callback(Input("reading-discard", "n_clicks"), prevent_initial_call=True)
def discard(clicks: int | None) -> None:
    if clicks:
        Uploads(current_user().datasets).discard()
        redraw()
