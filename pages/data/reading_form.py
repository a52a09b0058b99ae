"""The choices of how to read an uploaded file, beside the file's first lines."""

from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import dash_bootstrap_components as dbc
import htpy as h
import pydantic
from dash import ALL, Output, State, ctx, dcc, html, no_update, remount

from analytics.base.options import Options
from analytics.errors import InputError
from analytics.reading.options import Reading
from analytics.reading.peek import Peek, peek
from analytics.storage.records import SavedData
from analytics.workspace.uploads import Uploads, Waiting
from components.forms.controls import FormContext, FormOption
from components.forms.form import form, form_controls, read_form
from components.forms.inputs import labelled, multi_select, select
from components.server.context import current_user
from components.shell.navigation import go_to, redraw
from components.shell.progress import show_job
from components.widgets import (
    Children,
    Html,
    alert,
    button,
    empty,
    note,
    on_click,
    settings_and_results,
    toolbar,
)


def reading_tab(data: SavedData) -> Children:
    path = Uploads(current_user().datasets).path(data.id)
    if path is None:
        return empty("file-earmark-text", "This data set has no uploaded file to read again.")
    advice = "Models already on the board keep the table that they were fitted to."
    status = html.Div(note(advice), id="reading-status")
    return _panel(data.id, path, data.reading, "Read again", status)


def reading_question(waiting: Waiting) -> Children:
    """Asks about a file that could be read in more than one way."""
    path = Uploads(current_user().datasets).path(waiting.id)
    assert path
    discard = button("Discard this file", "reading-discard")
    answers = [
        button(label, {"reading-answer": index}, "primary")
        for index, (label, _) in enumerate(waiting.choices)
    ]
    asked = [waiting.problem, html.Div(answers, className="remedies") if answers else None]
    status = html.Div(html.Div(alert(asked, "warning"), id="reading-question"), id="reading-status")
    return [
        toolbar(html.H2(f"How should {waiting.name} be read?"), discard),
        remount(status),
        _panel(waiting.id, path, waiting.options, "Read the file", None),
    ]


def reread(id: str, options: dict[str, Any], then: str) -> Children:
    user = current_user()
    job = user.start(lambda job: Uploads(user.datasets).read_again(job, id, options))
    return show_job(job, lambda data: go_to(then if data else "/data"), "Reading the file")


def _panel(id: str, path: Path, values: Mapping[str, Any], verb: str, status: Children) -> Children:
    def draw(found: Peek) -> Children:
        settings = [
            _one_of("member", found.members if len(found.members) > 1 else (), values),
            _one_of("sheet", found.sheets, values),
            *form("reading", _options_among(frozenset(found.options)), values, FormContext()),
            _chosen_fields("merge", values),
            _chosen_fields("na_missing", values),
            html.Div(dbc.Button(verb, id="reading-go"), className="commit"),
        ]
        lines = h.ol(".file-lines", tabindex="0")[(h.li[line or " "] for line in found.lines)]
        start = h.figure(".block")[h.figcaption["The start of the file"], lines]
        columns = settings_and_results(settings, html.Div([status, Html(found.lines and start)]))
        return [dcc.Store(id="reading-data", data=id), columns]

    job = current_user().start(lambda job: job.call(peek, path, Reading.parse(values)), slot="peek")
    return remount(html.Div(show_job(job, draw, "Opening the file")))


@cache
def _options_among(names: frozenset[str]) -> type[Options]:
    declared: Any = {
        name: (field.annotation, field)
        for name, field in Reading.model_fields.items()
        if name in names
    }
    return pydantic.create_model("Reading", __base__=Options, **declared)


def _one_of(option: str, names: Sequence[str], values: Mapping[str, Any]) -> Children:
    control = select(_id(option), names, values.get(option), "automatic")
    return _row(option, control) if names else None


def _chosen_fields(option: str, values: Mapping[str, Any]) -> Children:
    """The fields that buttons beside the reading notes have added, so that they can be removed."""
    chosen = values.get(option, ())
    control = multi_select(_id(option), chosen, chosen, "no field")
    return _row(option, control, stacked=True) if chosen else None


def _id(name: str) -> dict[str, str]:
    return FormOption("reading", Reading, name, {}, FormContext()).id()


def _row(name: str, control: Children, *, stacked: bool = False) -> Children:
    declared = Reading.model_fields[name]
    return labelled(str(declared.title), str(declared.description), control, stacked=stacked)


@on_click(
    "reading-go",
    State(form_controls("reading"), "value"),
    State("reading-data", "data"),
    output="reading-status",
    running=[(Output("reading-go", "disabled"), True, False)],
)
def read(_: Any, id: str) -> Children:
    try:
        options = Reading.parse(read_form("reading", Reading)).changed()
    except InputError as error:
        return alert(str(error))
    return reread(id, options, "/data?tab=preview")


@on_click({"reading-answer": ALL}, output="reading-question")
def answer() -> Children:
    if not (waiting := Uploads(current_user().datasets).waiting):
        return no_update
    chosen = dict(enumerate(waiting.choices)).get(ctx.triggered_id["reading-answer"])
    return reread(waiting.id, {**waiting.options, **chosen[1]}, "/data") if chosen else no_update


@on_click("reading-discard")
def discard() -> None:
    Uploads(current_user().datasets).discard()
    redraw()
