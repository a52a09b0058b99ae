"""The choices of how to read an uploaded file, beside the file's first lines."""

from functools import cache
from pathlib import Path
from typing import Any

import dash_bootstrap_components as dbc
import htpy as h
import pydantic
from dash import ALL, Input, Output, State, callback, ctx, dcc, html, no_update, remount

from analytics.base.options import Options
from analytics.dataset.options import Reading
from analytics.dataset.peek import Peek, peek
from analytics.dataset.profile import Profile
from analytics.dataset.reading import FORMATS
from analytics.errors import InputError
from analytics.workspace.records import SavedData
from analytics.workspace.uploads import Uploads, Waiting
from components.controls import Context, Slot, multi_select, select
from components.forms import controls, form, labelled, read_form
from components.markup import Html
from components.server import desk
from components.site import Children, alert, empty, go_to, icon, redraw
from components.waiting import follow

MOST_MERGE_BUTTONS = 8


def reading_tab(data: SavedData) -> Children:
    path = Uploads(desk().shelf).path(data.id)
    if path is None:
        return empty(
            "file-earmark-text", html.P("This data set has no uploaded file to read again.")
        )
    note = "Models already on the board keep the table that they were fitted to."
    return _panel(data.id, path, data.reading, "Read again", html.P(note, className="note"))


def question(waiting: Waiting) -> Children:
    """For a file that could be read in more than one way."""
    path = Uploads(desk().shelf).path(waiting.id)
    assert path
    discard = dbc.Button("Discard this file", id="reading-discard", size="sm", color="quiet")
    return [
        html.Div([html.H2(f"How should {waiting.name} be read?"), discard], className="toolbar"),
        _panel(waiting.id, path, {}, "Read the file", alert(waiting.problem, "warning")),
    ]


def merge_buttons(data: SavedData, profile: Profile) -> Children:
    names = [name for name, summary in profile.summaries.items() if summary.misspelt]
    if not names or Uploads(desk().shelf).path(data.id) is None:
        return None
    buttons = [
        dbc.Button(
            [icon("intersect"), f" Merge spellings in {name}"],
            id={"merge": list(profile.summaries).index(name)},
            size="sm",
            color="quiet",
        )
        for name in names[:MOST_MERGE_BUTTONS]
    ]
    return remount(html.Div([*buttons, html.Div(id="merge-status")], className="toolbar"))


def _panel(id: str, path: Path, values: dict[str, Any], verb: str, status: Children) -> Children:
    def draw(seen: Peek) -> Children:
        settings = [
            _sheet_choice(seen.sheets, values),
            *form("reading", _options_for(path.suffix), values, Context()),
            _merged_choice(values),
            html.Div(dbc.Button(verb, id="reading-go"), className="commit"),
        ]
        lines = h.ol(".file-lines", tabindex="0")[(h.li[line or " "] for line in seen.lines)]
        start = h.figure(".block")[h.figcaption["The start of the file"], lines]
        return html.Div(
            [
                dcc.Store(id="reading-data", data=id),
                html.Section(settings, className="card settings"),
                html.Section([html.Div(status, id="reading-status"), Html(seen.lines and start)]),
            ],
            className="split",
        )

    job = desk().start(lambda job: job.call(peek, path, Reading.parse(values)), slot="peek")
    return remount(html.Div(follow(job, draw, "Opening the file")))


@cache
def _options_for(suffix: str) -> type[Options]:
    """Those reading options that apply to this kind of file."""
    declared: Any = {
        name: (it.annotation, it)
        for name, it in Reading.model_fields.items()
        if name in FORMATS[suffix].options
    }
    return pydantic.create_model("Reading", __base__=Options, **declared)


def _sheet_choice(sheets: list[str], values: dict[str, Any]) -> Children:
    choices = {name: name for name in sheets}
    control = select(_id("sheet"), choices, values.get("sheet"), "automatic")
    return _row("sheet", control) if sheets else None


def _merged_choice(values: dict[str, Any]) -> Children:
    merged = {name: name for name in values.get("merge", ())}
    control = multi_select(_id("merge"), merged, merged, "no field")
    return _row("merge", control, stacked=True) if merged else None


def _id(name: str) -> dict[str, str]:
    return Slot("reading", Reading, name, {}, Context()).id()


def _row(name: str, control: Children, *, stacked: bool = False) -> Children:
    declared = Reading.model_fields[name]
    return labelled(str(declared.title), str(declared.description), control, stacked=stacked)


def _read_again(id: str, options: dict[str, Any], then: str) -> Children:
    mine = desk()
    job = mine.start(lambda job: Uploads(mine.shelf).read_again(job, id, options))
    return follow(job, lambda _: go_to(then), "Reading the file")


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
    return _read_again(id, options, "/data?tab=preview")


@callback(
    Output("merge-status", "children"),
    Input({"merge": ALL}, "n_clicks"),
    State("data-id", "data"),
    prevent_initial_call=True,
)
def merge(_: Any, id: str) -> Children:
    if not ctx.triggered[0]["value"]:
        return no_update
    shelf = desk().shelf
    options, name = (
        shelf.get(id).reading,
        list(shelf.stored_profile(id).summaries)[ctx.triggered_id["merge"]],
    )
    return _read_again(id, options | {"merge": [*options.get("merge", ()), name]}, "/data")


@callback(Input("reading-discard", "n_clicks"), prevent_initial_call=True)
def discard(clicks: int | None) -> None:
    if clicks:
        Uploads(desk().shelf).discard()
        redraw()
