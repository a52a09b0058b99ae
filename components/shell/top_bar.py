"""The bar above every page: the current data set and its target, and the way to the board."""

import dash_bootstrap_components as dbc
from dash import Input, Output, State, callback, dcc, html

from analytics.base.method import ANY_TARGET
from components.server.access import visitor
from components.server.flask_app import current_user
from components.shell.recipe import broken_step_notice
from components.shell.site import Children, Page, icon, pages, redraw


@callback(
    Output("top-bar", "children"),
    Input("redraw-bar", "data"),
    State("url", "pathname"),
    prevent_initial_call=True,
)
def top_bar(_: float, path: str) -> Children:
    mine = current_user()
    items: list[Children] = [dcc.Link([icon("upload"), " No data yet: add some"], href="/data")]
    notice = None
    if data := mine.datasets.current:
        found = mine.datasets.overview(data)
        target, targets = found.profile.target, found.profile.targets(ANY_TARGET)
        if target and target not in targets:  # or the list would show its first name instead
            targets.append(target)
        if path != "/prepare":  # where the recipe itself shows what is wrong
            notice = broken_step_notice(data, found)
        names = {it.id: it.name for it in mine.datasets.all()}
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
        notice,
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
        redraw()  # first, so that a data set deleted in another tab leaves the list
        current_user().datasets.choose(id)


@callback(Input("bar-target", "value"), State("bar-shown", "data"), prevent_initial_call=True)
def switch_target(name: str | None, shown: dict[str, str]) -> None:
    if name and name != shown["target"]:
        redraw()
        current_user().datasets.edit_fields(shown["data"], {name: {"role": "target"}})
        current_user().datasets.choose(shown["data"])
