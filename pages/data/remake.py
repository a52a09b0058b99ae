"""The Make again tab: how a data set was made, and the same steps on newer tables."""

from typing import Any

from dash import ALL, Input, Output, State, callback, ctx, dcc, html, remount, set_props

from analytics.errors import InputError
from analytics.storage.records import SavedData
from analytics.tables.derivation import NewAsOf
from analytics.workspace.combining import Combining
from analytics.workspace.datasets import LONGEST_NAME
from components.forms.controls import FormContext
from components.forms.form import form, form_controls, read_form
from components.forms.inputs import labelled, names_by_id, select, text_box
from components.server.context import current_user
from components.shell.code import code_panel
from components.shell.navigation import link_to, redraw
from components.shell.progress import show_job
from components.shell.uploads import show_upload, upload_button
from components.widgets import (
    Children,
    alert,
    button,
    icon,
    note,
    on_change,
    on_click,
    settings_and_results,
)
from pages.data.combine import show_preview
from pages.data.field_grid import DATA_ID

TABLES = {"remake-table": ALL}
MAX_LINKED_MODELS = 5


def remake_tab(data: SavedData) -> Children:
    assert data.derivation
    user = current_user()
    tables = {id: name for id, name in names_by_id(user.datasets.all()).items() if id != data.id}
    likely = Combining(user).replacements(data)
    pickers = [
        labelled(
            f"In place of {raw.name}",
            "",
            select({"remake-table": id}, tables, likely.get(id), "choose"),
            stacked=True,
        )
        for id, raw in data.derivation.raw_tables.items()
    ]
    upload = upload_button(
        "newer", [icon("upload"), " Upload a newer file"], "btn btn-sm btn-quiet"
    )
    name = text_box("remake-name", None, "automatic", maxlength=LONGEST_NAME)
    settings = [
        note(
            "Runs the steps listed here on newer tables, for a model to score. A table of events "
            "needs its whole history, not just the new rows."
        ),
        html.Div([*upload, html.Div(id="newer-status")]),
        *pickers,
        *(form("remake", NewAsOf, {}, FormContext()) if data.derivation.dated_summaries else ()),
        labelled("Name", "What to call the new data set.", name),
        html.Div(id="remake-status"),
        html.Div(button("Make again", "remake-make", "primary", disabled=True), className="commit"),
    ]
    steps = html.Ol([html.Li(sentence) for sentence in data.derivation.in_words()])
    history = html.Div([html.H2("How this table was made"), steps], className="card derivation")
    code = html.Div(code_panel("table", data.id), className="mb-3")
    results = [history, code, html.Div(id="remake-preview")]
    return remount(html.Div(settings_and_results(settings, results)))


def _as_shown() -> tuple[dict[str, str], NewAsOf]:
    groups = (group for group in (*ctx.inputs_list, *ctx.states_list) if isinstance(group, list))
    pickers = (own for group in groups for own in group if "remake-table" in own["id"])
    tables = {picker["id"]["remake-table"]: picker.get("value") or "" for picker in pickers}
    return tables, NewAsOf.parse(NewAsOf.in_use(read_form("remake", NewAsOf)))


@on_change("newer-answer", prop="data", output="newer-status")
def show_newer_file(answer: dict[str, str] | None) -> Children:
    return show_upload(answer, lambda _: redraw())


@callback(
    Output("remake-preview", "children"),
    Input(TABLES, "value"),
    Input(form_controls("remake"), "value"),
    DATA_ID,
)
def preview(_: Any, __: Any, id: str) -> Children:
    user = current_user()
    set_props("remake-make", {"disabled": True})
    try:
        tables, when = _as_shown()
    except InputError as error:
        return alert(str(error), "info")
    job = user.start(
        lambda job: Combining(user).preview_again(job, id, tables, when), slot="combine"
    )
    return show_preview(job, "remake-make")


@on_click(
    "remake-make",
    State(TABLES, "value"),
    State(form_controls("remake"), "value"),
    State("remake-name", "value"),
    DATA_ID,
    output="remake-status",
)
def make(_: Any, __: Any, name: str | None, id: str) -> Children:
    user, (tables, when) = current_user(), _as_shown()

    def draw(made: SavedData) -> Children:
        redraw(page=False)
        if when.purpose == "fit":
            return alert(f"Made “{made.name}”. Choose it in the top bar to fit to it.", "success")
        models = [
            entry for entry in user.board.last_shown_first(id) if entry.run.build().scores_rows
        ]
        links = [
            html.Li(dcc.Link(entry.name, href=link_to(entry)))
            for entry in models[:MAX_LINKED_MODELS]
        ]
        advice = ["To score it, open a model and press Score:", html.Ul(links)] if links else []
        return alert([f"Made “{made.name}”. ", *advice], "success")

    job = user.start(lambda job: Combining(user).make_again(job, id, tables, when, name or ""))
    return show_job(job, draw, "Making the table")
