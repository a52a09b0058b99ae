"""The Combine tab: a table operation's form, and a live preview of its result."""

from typing import Any

from dash import Input, Output, State, callback, dcc, html, remount, set_props

from analytics.dataset.profile import Profile
from analytics.errors import InputError
from analytics.jobs.jobs import Job
from analytics.storage.records import SavedData
from analytics.tables.derivation import OPERATIONS
from analytics.tables.operation import TableOperation
from analytics.workspace.combining import Combining, Preview
from analytics.workspace.datasets import LONGEST_NAME
from components.forms.controls import FormContext
from components.forms.form import form, form_controls, read_form
from components.forms.inputs import labelled, multi_select, names_by_id, select, text_box
from components.server.context import current_user
from components.shell.navigation import go_to, redraw
from components.shell.page import Query
from components.shell.progress import draw_blocks, show_job
from components.widgets import (
    Children,
    alert,
    button,
    note,
    on_change,
    on_click,
    settings_and_results,
)

OFFERED = ("summarise", "join", "append", "pivot", "unpivot")
# What the form is for: the data set, the operation, and the other tables.
SHAPE = State("combine-shape", "data")


def combine_tab(data: SavedData, query: Query) -> Children:
    user = current_user()
    saved = user.setting(f"combine:{data.id}", {})
    key = query["do"] if query.get("do") in OFFERED else saved.get("last", OFFERED[0])
    others = {id: name for id, name in names_by_id(user.datasets.all()).items() if id != data.id}
    chosen = [id for id in saved.get(f"{key} with", []) if id in others]
    if key == "join" and not chosen:
        chosen = list(others)[-1:]
    shape = {"data": data.id, "operation": key, "others": chosen}

    def profiles(job: Job) -> list[Profile]:
        return [Combining(user).profile(job, id) for id in (data.id, *chosen[: key == "join"])]

    def draw(found: list[Profile]) -> Children:
        context = FormContext(found[0], choices={"right_on": {n: n for n in found[-1].summaries}})
        name = text_box("combine-name", None, "automatic", maxlength=LONGEST_NAME)
        settings = [
            _operation_links(key),
            note(OPERATIONS[key].__doc__),
            _table_picker(key, others, chosen),
            *form("combine", OPERATIONS[key], saved.get(key) or _usual(found[0]), context),
            labelled("Name", "What to call the new data set.", name),
            html.Div(id="combine-status"),
            html.Div(
                button("Make data set", "combine-make", "primary", disabled=True),
                className="commit",
            ),
        ]
        columns = settings_and_results(settings, id="combine-preview")
        return remount(html.Div([dcc.Store(id="combine-shape", data=shape), columns]))

    return show_job(user.start(profiles), draw, "Reading")


def show_preview(job: Job, make_button: str) -> Children:
    """The preview that a job works out. It enables the button that makes the table."""

    def draw(preview: Preview) -> Children:
        set_props(make_button, {"disabled": not preview.can_make})
        return draw_blocks(preview.blocks)

    return show_job(job, draw, "Trying it")


def _usual(profile: Profile) -> dict[str, Any]:
    """A form starts with the table's date field chosen, if it has just one."""
    dates = [name for name, field in profile.fields.items() if field.level == "date"]
    return {"date": dates[0]} if len(dates) == 1 else {}


def _operation_links(chosen: str) -> Children:
    links = [
        dcc.Link(
            OPERATIONS[key].title,
            href=f"/data?tab=combine&do={key}",
            className=f"btn btn-sm btn-{'primary' if key == chosen else 'quiet'}",
        )
        for key in OFFERED
    ]
    return html.Nav(links, className="operations", **{"aria-label": "Operation"})  # type: ignore[arg-type]


def _table_picker(key: str, others: dict[str, str], chosen: list[str]) -> Children:
    if key not in ("join", "append"):
        return None
    if not others:
        return alert("This needs a second table. Upload one, or open a sample.", "info")
    if key == "join":
        picker = select("combine-others", others, chosen[0])
        return labelled("Second table", "The current data set is the first.", picker, stacked=True)
    picker = multi_select("combine-others", others, chosen, "choose")
    return labelled("Tables to add", "Their rows follow this table's.", picker, stacked=True)


def _save(id: str, changes: dict[str, Any]) -> None:
    """Keep the form, so that it outlasts a reload and a visit to another page."""
    user, name = current_user(), f"combine:{id}"
    with user.store.transaction():
        user.try_save_setting(name, user.setting(name, {}) | changes)


def _as_shown(shape: dict[str, Any]) -> tuple[TableOperation, list[str]]:
    key = shape["operation"]
    values = read_form("combine", OPERATIONS[key])
    _save(shape["data"], {"last": key, key: values, f"{key} with": shape["others"]})
    if key in ("join", "append") and not shape["others"]:
        raise InputError(f"Choose a table to {key}.")
    return OPERATIONS[key].parse(OPERATIONS[key].in_use(values)), [shape["data"], *shape["others"]]


@on_change("combine-others", SHAPE)
def choose_tables(chosen: str | list[str] | None, shape: dict[str, Any]) -> None:
    key, ids = shape["operation"], [chosen] if isinstance(chosen, str) else chosen or []
    if ids == shape["others"]:
        return
    _save(shape["data"], {f"{key} with": ids})
    if key == "join":  # its keys come from the table
        _save(shape["data"], {key: {}})
        redraw()
    else:
        set_props("combine-shape", {"data": shape | {"others": ids}})


@callback(
    Output("combine-preview", "children"),
    Input(form_controls("combine"), "value"),
    Input("combine-shape", "data"),
)
def preview(_: Any, shape: dict[str, Any]) -> Children:
    user = current_user()
    set_props("combine-status", {"children": None})
    try:
        operation, ids = _as_shown(shape)
    except InputError as error:
        set_props("combine-make", {"disabled": True})
        return alert(str(error), "info")
    job = user.start(lambda job: Combining(user).preview(job, operation, ids), slot="combine")
    return show_preview(job, "combine-make")


@on_click(
    "combine-make",
    State(form_controls("combine"), "value"),
    State("combine-name", "value"),
    SHAPE,
    output="combine-status",
)
def make(_: Any, name: str | None, shape: dict[str, Any]) -> Children:
    user, (operation, ids) = current_user(), _as_shown(shape)
    job = user.start(lambda job: Combining(user).combine(job, operation, ids, name or ""))
    return show_job(job, lambda _: go_to("/data"), "Making the table")
