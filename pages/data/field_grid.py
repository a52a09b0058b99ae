"""The grid in which each field's level and role are set."""

from typing import Any, get_args

import dash_ag_grid as dag
from dash import Input, Output, State, callback, html, set_props

from analytics.dataset.fields import Level, Role
from analytics.dataset.profile import Profile
from analytics.errors import InputError
from analytics.storage.records import SavedData
from analytics.words import count, listed, percent
from components.forms.inputs import select
from components.server.context import current_user
from components.shell.navigation import redraw
from components.widgets import Children, alert, on_change, toolbar

DATA_ID = State("data-id", "data")  # of the data set that the Data page shows
CHOICES = {"level": get_args(Level), "role": get_args(Role)}
TITLES = {"level": "measurement level", "role": "role"}
GRID_HEIGHT = {"height": "max(320px, calc(100vh - 330px))"}
REST = {"flex": 22, "minWidth": 200}  # for the columns of long text


def size_of(data: SavedData, profile: Profile) -> str:
    size = f"{count(profile.rows, 'row')}, {count(len(profile.summaries), 'field')}"
    stored = current_user().datasets.stored_profile(data.id)
    if (stored.rows, stored.summaries.keys()) == (profile.rows, profile.summaries.keys()):
        return size
    return f"{size} after the recipe ({stored.rows:,} and {len(stored.summaries):,} as read)"


def field_grid(data: SavedData) -> Children:
    profile = current_user().datasets.profile(data)
    editable = [
        {
            "field": name,
            "headerName": TITLES[name].capitalize(),
            "editable": True,
            "cellEditor": "agSelectCellEditor",
            "cellEditorParams": {"values": values},
            "cellClass": "editable",
            **(_width(100, 12) if name == "level" else _width(76, 8)),
            "wrapHeaderText": True,
        }
        for name, values in CHOICES.items()
    ]
    has_labels = any(field.label for field in profile.fields.values())
    grid = dag.AgGrid(
        id="fields-grid",
        rowData=_rows(profile),
        getRowId="params.data.key",
        columnDefs=[
            {"field": "name", "headerName": "Field", "filter": True, "tooltipField": "name"}
            | _width(158, 20),
            {"field": "label", "hide": not has_labels, **REST, "tooltipField": "label"},
            *editable,
            {"field": "values", **REST, "tooltipField": "values"},
            {"field": "missing", **_width(100, 8), "type": "rightAligned"},
            {"field": "note", **REST},
        ],
        dashGridOptions={
            "rowSelection": {"mode": "multiRow"},
            "selectionColumnDef": {"width": 34, "minWidth": 34},
            "singleClickEdit": True,
            "stopEditingWhenCellsLoseFocus": True,
        },
        style=GRID_HEIGHT,
    )
    bulk = [
        html.Label([f"Set {TITLES[name]}", select(f"fields-{name}", values, "", "…")])
        for name, values in CHOICES.items()
    ]
    hint = html.Span(
        "Click a level or role to change it, or tick fields to change several.", className="note"
    )
    return [toolbar(hint, *bulk), html.Div(id="fields-problem"), grid]


def _width(least: int, share: int) -> dict[str, int]:
    """At their least, in pixels, a field's name, level and role all fit on a phone."""
    return {"flex": share, "minWidth": least}


def preview_grid(data: SavedData) -> Children:
    """The first rows. Columns have made-up ids, since the grid reads a dot in a name as a path."""
    profile = current_user().datasets.profile(data)
    columns = [
        {"field": f"c{index}", "headerName": name, "headerTooltip": summary.field.label or name}
        | {"width": min(max(130, 30 + 9 * len(name)), 320)}
        | ({"type": "rightAligned"} if summary.is_number else {})
        for index, (name, summary) in enumerate(profile.summaries.items())
    ]
    when = ", after the recipe" if any(step.on for step in data.source.recipe) else ""
    rows = [{f"c{index}": cell for index, cell in enumerate(row)} for row in profile.preview]
    about = f"The first {len(rows)} rows{when}. Empty cells are missing."
    return [
        toolbar(html.Span(about, className="note")),
        dag.AgGrid(
            id="preview-grid",
            rowData=rows,
            columnDefs=columns,
            defaultColDef={"sortable": False},
            style=GRID_HEIGHT,
        ),
    ]


def _rows(profile: Profile) -> list[dict[str, Any]]:
    return [
        {
            "key": str(index),
            "name": name,
            "label": summary.field.label,
            "level": summary.field.level,
            "role": summary.field.role,
            "values": summary.values,
            "missing": percent(summary.missing / profile.rows) if summary.missing else "",
            "note": summary.field.caveat.capitalize(),
        }
        for index, (name, summary) in enumerate(profile.summaries.items())
    ]


def _apply(id: str, edits: dict[str, dict[str, str]]) -> Children:
    """Save the edits and show what was saved, which undoes a refused edit on screen."""
    datasets, problem = current_user().datasets, None
    try:
        datasets.edit_fields(id, edits)
    except InputError as error:
        problem = alert(str(error))
    profile = datasets.profile(datasets.get(id))
    set_props("fields-grid", {"rowData": _rows(profile)})
    set_props("data-size", {"children": size_of(datasets.get(id), profile)})
    redraw(page=False)
    return problem or _recipe_objections(edits, profile)


def _recipe_objections(edits: dict[str, dict[str, str]], profile: Profile) -> Children:
    fields = (
        profile.fields.get(name) for name, edit in edits.items() if edit.get("role") == "input"
    )
    reasons = [f"{field.name} {field.caveat}" for field in fields if field and field.role == "none"]
    if not reasons:
        return None
    return alert(f"The recipe keeps it out of the inputs: {listed(reasons)}.", "info")


@on_change("fields-grid", DATA_ID, prop="cellValueChanged", output="fields-problem")
def edit_one(changes: list[dict[str, Any]] | None, id: str) -> Children:
    return _apply(
        id, {change["data"]["name"]: {change["colId"]: change["value"]} for change in changes or ()}
    )


@callback(
    Output("fields-problem", "children", allow_duplicate=True),
    Output("fields-level", "value"),
    Output("fields-role", "value"),
    Input("fields-level", "value"),
    Input("fields-role", "value"),
    State("fields-grid", "selectedRows"),
    DATA_ID,
    prevent_initial_call=True,
)
def edit_many(
    level: str, role: str, selected: list[dict[str, Any]] | None, id: str
) -> tuple[Children, str, str]:
    if not selected:
        return alert("Tick the fields to change first.", "info"), "", ""
    edit = {"level": level} if level else {"role": role} if role else {}
    return _apply(id, {row["name"]: edit for row in selected}), "", ""
