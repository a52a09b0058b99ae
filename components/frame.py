"""The frame round every page: the sidebar, the top bar and the router."""

import logging
from collections.abc import Sequence
from urllib.parse import parse_qsl

import dash_bootstrap_components as dbc
from dash import Dash, Input, Output, State, callback, clientside_callback, dcc, html, set_props

from analytics.base.method import ANY_TARGET
from analytics.errors import InputError
from analytics.workspace.home import DISK_FULL, is_disk_full
from components.access import visitor
from components.server import desk
from components.site import Children, Page, alert, empty, icon, pages, redraw, toast

GROUPS = {"start": "", "lessons": "Lessons", "more": "More"}
OFFLINE = "The server cannot be reached. Your saved work is safe, and this page keeps trying."
REDRAWN = {
    "data": "Your work changed while you were away, perhaps in another tab, so this page was redrawn.",
    "connection": "The server is back, and this page was redrawn. An upload or a fit that finished "
    "is saved. If yours is not here, it was cut off: do it again.",
}
log = logging.getLogger(__name__)


def install(app: Dash, found: Sequence[Page]) -> None:
    ordered = sorted(found, key=lambda page: page.order)
    app.index_string = app.index_string.replace("<html>", '<html lang="en">')
    app.layout = html.Div(
        [
            dcc.Location(id="url", refresh=False),
            dcc.Store(id="redraw-page"),
            dcc.Store(id="redraw-bar"),
            dcc.Store(id="redraw-news"),
            dcc.Store(id="stale"),
            _sidebar(ordered),
            html.Div(
                [
                    html.Header(id="top-bar"),
                    html.Div(alert(OFFLINE, "warning"), id="offline", hidden=True),
                    html.Div(id="news"),
                    html.Main(id="page"),
                ],
                className="workbench",
            ),
            dbc.Toast(
                id="remark", is_open=False, duration=8000, header="Chalkfit", dismissable=True
            ),
            dbc.Toast(
                id="toast", header="Not done", icon="danger", is_open=False, dismissable=True
            ),
        ],
        className="frame",
    )
    app.server.config.update(
        PAGES={page.path: page for page in ordered}, SCRIPT_HASHES=app.csp_hashes
    )


def explain(error: BaseException) -> str:
    """A sentence for the user, whatever went wrong."""
    if isinstance(error, InputError):
        return str(error)
    log.error("Unexpected error", exc_info=error)
    if is_disk_full(error):
        return DISK_FULL
    return (
        f"Chalkfit met an error of its own ({type(error).__name__}). Your saved work is safe, "
        "and the details are in the server's window."
    )


def show_error(error: Exception) -> None:
    toast(explain(error))


def remark(message: str) -> None:
    """Say that something happened. `toast` is for what did not."""
    set_props("remark", {"children": message, "is_open": True})


def _sidebar(ordered: Sequence[Page]) -> html.Nav:
    items: list[Children] = [
        dcc.Link([icon("easel2-fill"), "Chalkfit"], href="/", className="brand")
    ]
    for group, title in GROUPS.items():
        links = [
            dbc.NavLink(
                [
                    html.Span(
                        icon(page.icon) if page.icon else page.order,
                        className="marker",
                        title=page.title,  # for when the sidebar is folded to its markers
                        **{"aria-hidden": "true"},  # type: ignore[arg-type]
                    ),
                    page.title,
                ],
                href=page.path,
                id={"page": page.path},
            )
            for page in ordered
            if page.group == group
        ]
        items += [html.Div(title, className="group"), *links] if title and links else links
    return html.Nav(items, className="sidebar")


@callback(
    Output("page", "children"),
    Input("url", "pathname"),
    Input("url", "search"),
    Input("redraw-page", "data"),
)
def route(path: str | None, search: str | None, _: float | None) -> Children:
    if desk().is_fitting:
        remark(
            "A fit is still running. It will land on the board, under the data that it began with."
        )
    page = pages().get((path or "/").rstrip("/") or "/")
    try:
        if page is None:
            return empty(
                "signpost", html.H1("No such page"), dcc.Link("Go to the home page", href="/")
            )
        layout = page.layout(page, dict(parse_qsl((search or "").lstrip("?"))))
        return html.Div(layout, key=page.path)
    except InputError as error:
        return alert([str(error), " ", dcc.Link("Go to your data", href="/data")])
    finally:
        redraw(page=False)


# A link scrolls to the top by itself, but a callback's `go_to` does not.
clientside_callback("() => { scrollTo(0, 0); }", Input("url", "pathname"))


@callback(Input("stale", "data"), prevent_initial_call=True)
def catch_up(stale: dict[str, str] | None) -> None:
    if stale:
        remark(REDRAWN[stale["reason"]])
        redraw()


@callback(
    Output("top-bar", "children"),
    Input("redraw-bar", "data"),
    State("url", "pathname"),
    prevent_initial_call=True,
)
def top_bar(_: float, path: str) -> Children:
    mine = desk()
    items: list[Children] = [dcc.Link([icon("upload"), " No data yet: add some"], href="/data")]
    if data := mine.shelf.current:
        target = data.source.target
        try:
            targets = mine.shelf.profile(data).targets(ANY_TARGET)
        except InputError:  # a broken recipe must not take the top bar with it
            targets = [target] if target else []
        names = {it.id: it.name for it in mine.shelf.all()}
        items = [
            # What this tab shows. Another tab may since have changed what is saved.
            dcc.Store(id="bar-shown", data={"data": data.id, "target": target}),
            _picker("Data", "bar-data", names, data.id),
            _picker("Target", "bar-target", {name: name for name in targets}, target),
        ]
    badge = html.Span(len(mine.board), id="board-count", className="badge")
    return [
        *items,
        html.Span(className="me-auto"),
        _class_button(pages().get(path)),
        dcc.Link(["Board", badge], href="/board", className="btn btn-sm btn-quiet"),
        html.Button(
            icon("easel"),
            className="btn btn-sm btn-quiet present-toggle",
            title="Presentation mode",
        ),
        html.Button(
            icon("circle-half"),
            className="btn btn-sm btn-quiet theme-toggle",
            title="Light or dark",
        ),
    ]


def _class_button(page: Page | None) -> Children:
    style = "btn btn-sm btn-quiet"
    if student := visitor().student:
        return dcc.Link([icon("person"), " ", student.nickname], href="/class", className=style)
    if visitor().is_teacher and page and page.group == "lessons":
        return html.Button([icon("send"), " Send to class"], id="bar-send", className=style)
    return None


def _picker(label: str, id: str, choices: dict[str, str], value: str | None) -> html.Label:
    options = [{"value": key, "label": text} for key, text in choices.items()]
    return html.Label([label, dbc.Select(options, value, id=id, size="sm", placeholder="none")])


@callback(Input("bar-data", "value"), State("bar-shown", "data"), prevent_initial_call=True)
def switch_data(id: str, shown: dict[str, str]) -> None:
    if id != shown["data"]:
        _leave_model()  # first, so that a data set deleted in another tab leaves the list
        desk().shelf.choose(id)


@callback(Input("bar-target", "value"), State("bar-shown", "data"), prevent_initial_call=True)
def switch_target(name: str | None, shown: dict[str, str]) -> None:
    if name and name != shown["target"]:
        _leave_model()
        desk().shelf.edit_fields(shown["data"], {name: {"role": "target"}})
        desk().shelf.choose(shown["data"])


def _leave_model() -> None:
    set_props("url", {"search": ""})
    redraw()
