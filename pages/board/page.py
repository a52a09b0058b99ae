from itertools import compress
from typing import Any

import dash_bootstrap_components as dbc
from dash import (
    ALL,
    MATCH,
    Input,
    Output,
    State,
    callback,
    clientside_callback,
    ctx,
    dcc,
    html,
    set_props,
)
from dash.exceptions import PreventUpdate

from analytics.storage.records import Entry
from analytics.workspace.comparisons import comparable
from components.report.charts import colour
from components.report.document import report_control
from components.report.tables import shown
from components.server.flask_app import current_user
from components.shell.site import Children, Page, Query, empty, heading, icon, link_to, redraw
from pages.board.comparisons import comparison

CHOSEN_AT_FIRST = 4
SHORTCUTS = ("Tick all comparable", "None")


def layout(page: Page, query: Query) -> Children:
    mine = current_user()
    entries = mine.board.all()
    if not entries:
        start = dcc.Link("Fit a decision tree", href="/trees", className="btn btn-primary")
        return [
            heading(page),
            empty("columns-gap", html.P("Every model that you fit lands here."), start),
        ]
    chosen = _chosen(entries, mine.recall("board", {}))
    rows: list[Children] = []
    newest_first = entries[::-1]
    for data_id in dict.fromkeys(it.data_id for it in newest_first):
        own = [_row(it, it.id in chosen) for it in newest_first if it.data_id == data_id]
        rows += [html.H2(mine.datasets.get(data_id).name), *own]
    shortcuts = [
        dbc.Button(text, id={"board-pick": text}, color="link", size="sm") for text in SHORTCUTS
    ]
    columns = [
        html.Section(
            [html.Div(shortcuts, className="toolbar"), *rows], className="card settings entries"
        ),
        html.Section(id="board-comparison", className="results"),
        dcc.Store(id="board-renamed"),
    ]
    return [heading(page, html.Div(id="board-tools")), html.Div(columns, className="split board")]


def _chosen(entries: list[Entry], saved: dict[str, Any]) -> list[str]:
    """The last choice, until a new model arrives; then the latest that can be compared with it."""
    if entries[-1].id in saved.get("seen", [saved.get("latest")]):
        return list(saved["chosen"])
    return [it.id for it in entries if it.judged_on == entries[-1].judged_on][-CHOSEN_AT_FIRST:]


def _row(entry: Entry, chosen: bool) -> Children:
    lead = [f"{it.name} {shown([*it.values.values()][-1], it.format)}" for it in entry.scores[:1]]
    about = " · ".join(filter(None, [*lead, entry.run.target]))
    name = dbc.Input(
        id={"board-name": entry.id}, value=entry.name, debounce=True, size="sm", className="name"
    )
    return html.Div(
        [
            dbc.Checkbox(
                id={"board-tick": entry.id},
                value=chosen,
                label="Compare",
                label_class_name="visually-hidden",
            ),
            html.Label(
                [html.Span("Name", className="visually-hidden"), name, html.Small(about)],
                id={"board-label": entry.id},
            ),
            dcc.Link(icon("box-arrow-up-right"), href=link_to(entry), title="Open in its lesson"),
            dcc.ConfirmDialogProvider(
                html.Button(icon("trash"), title="Remove"),
                id={"board-remove": entry.id},
            ),
        ],
        className="entry",
        style={"--colour": colour(entry.colour)},
    )


@callback(
    Output("board-comparison", "children"),
    Input({"board-tick": ALL}, "value"),
    Input("board-renamed", "data"),
)
def show_comparison(*_: Any) -> Children:
    if not ctx.inputs_list[0]:  # the page is being left
        raise PreventUpdate
    mine = current_user()
    ids = [tick["id"]["board-tick"] for tick in reversed(ctx.inputs_list[0]) if tick.get("value")]
    seen = [tick["id"]["board-tick"] for tick in ctx.inputs_list[0]]
    mine.jot("board", {"seen": seen, "chosen": ids})
    set_props("board-tools", {"children": report_control(ids) if ids else None})
    if not ids:
        return empty("check2-square", html.P("Tick the models to compare."))
    return comparison(ids)


@callback(Input({"board-name": MATCH}, "value"), prevent_initial_call=True)
def rename(name: str | None) -> None:
    """A callback of its own, as a click that ends the typing may also tick a model."""
    board, id = current_user().board, ctx.inputs_list[0]["id"]["board-name"]
    if name != board.get(id).name:
        saved = board.rename(id, name or "").name
        set_props({"board-name": id}, {"value": saved})
        set_props("board-renamed", {"data": [id, saved]})


# In the browser, as the click that ends the typing may be the one that opens the dialog.
clientside_callback(
    "name => [`Compare ${name}`, name, `Remove “${name}” from the board?`]",
    Output({"board-tick": MATCH}, "label"),
    Output({"board-label": MATCH}, "title"),
    Output({"board-remove": MATCH}, "message"),
    Input({"board-name": MATCH}, "value"),
)


@callback(
    Output({"board-tick": ALL}, "value"),
    Input({"board-pick": ALL}, "n_clicks"),
    State({"board-tick": ALL}, "value"),
    prevent_initial_call=True,
)
def pick(clicks: list[int | None], ticks: list[bool]) -> Any:
    """Comparable, that is, with the ticked models or else with the latest."""
    if not any(clicks):
        raise PreventUpdate
    board = current_user().board
    entries = [board.get(it["id"]["board-tick"]) for it in ctx.outputs_list]
    like = comparable(list(compress(entries, ticks)) or board.all()[-1:])[0]
    wanted = ctx.triggered_id["board-pick"] == SHORTCUTS[0]
    return [wanted and it.judged_on == like.judged_on for it in entries]


@callback(Input({"board-remove": ALL}, "submit_n_clicks"), prevent_initial_call=True)
def remove(_: Any) -> None:
    if ctx.triggered_id and ctx.triggered[0]["value"]:
        current_user().board.remove(ctx.triggered_id["board-remove"])
        redraw()


PAGE = Page(
    "/board",
    "Board",
    "Your models side by side, judged on the same rows.",
    layout,
    "start",
    2,
    "columns-gap",
)
