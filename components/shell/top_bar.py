"""The bar above every page: the current data set and its target, and the way to the board."""

from urllib.parse import parse_qsl

import dash_bootstrap_components as dbc
from dash import State, dcc, html, set_props

from analytics.base.method import ANY_TARGET
from analytics.classroom.homework.assignments import assignment_with
from analytics.errors import InputError
from analytics.storage.records import SavedData
from analytics.workspace.owners.finding import guests, has_work, home_owner
from components.forms.inputs import Choices, names_by_id, select_options
from components.server.context import current_user, hosting, visitor, visitors_class, workspace
from components.shell.navigation import redraw
from components.shell.page import LessonPage, Page, pages
from components.shell.recipe import broken_step_notice, unfinished_notice
from components.widgets import Children, button, icon, link_button, on_change

ELSEWHERE = (
    "This browser sees only its own work. To reach your saved work, open the private link in "
    "Chalkfit's window, or start Chalkfit again, which opens it."
)


@on_change(
    "redraw-bar", State("url", "pathname"), State("url", "search"), prop="data", output="top-bar"
)
def top_bar(_: float, path: str, search: str | None) -> Children:
    user, page = current_user(), pages().get(path)
    tab = dict(parse_qsl((search or "").lstrip("?"))).get("tab", "build")
    has_form = isinstance(page, LessonPage) and bool(page.methods) and tab == "build"
    items: list[Children] = [dcc.Link([icon("upload"), " No data yet: add some"], href="/data")]
    notice = None
    if data := user.datasets.current:
        try:
            overview = user.datasets.overview(data)
            target, targets = overview.profile.target, overview.profile.targets(ANY_TARGET)
            notice = broken_step_notice(data, overview)
        except InputError as error:  # the bar must still lead to other data, and to the recipe
            target, targets, notice = data.source.target, [], unfinished_notice(data, error)
        if target and target not in targets:  # or the list would show its first name instead
            targets.append(target)
        items = [
            # What this tab shows. Another tab may since have changed what is saved.
            dcc.Store(id="bar-shown", data={"data": data.id, "target": target}),
            _picker("Data", "bar-data", names_by_id(user.datasets.all()), data.id),
            _picker(
                "Target", "bar-target", targets, target, hidden=has_form
            ),  # the form has its own
        ]
    badge = html.Span(len(user.board), id="board-count", className="badge")
    return [
        _toggle("menu", "list", "Pages"),
        html.Div(items, className="pickers"),
        _toggle("settings", "sliders", "Show or fold the settings")
        if has_form or path == "/board"
        else None,
        _homework_link(data) if data and path != "/homework" else None,
        _class_button(page),
        link_button(["Board", badge], "/board"),
        _toggle("present", "easel", "Presentation mode"),
        _toggle("theme", "circle-half", "Light or dark"),
        notice if path != "/prepare" else None,  # there the recipe itself shows what is wrong
        _guest_notice() if path == "/" or not data else None,
    ]


def update_board_count() -> None:
    set_props("board-count", {"children": len(current_user().board)})


def _toggle(name: str, sign: str, title: str) -> html.Button:
    """A button that `display.js` answers."""
    return html.Button(icon(sign), className=f"btn btn-sm btn-quiet {name}-toggle", title=title)


def _homework_link(data: SavedData) -> Children:
    """The way back to an assignment, while its data is in use."""
    room = visitors_class()
    if not (assignment := room and assignment_with(room, visitor().owner, data.source.data)):
        return None
    address = f"/homework?id={assignment.id}" + "&tab=preview" * visitor().is_teacher
    return link_button([icon("journal-check"), " Back to the questions"], address, "primary")


def _guest_notice() -> Children:
    """For a browser that came without the private link, if there is work that it cannot see."""
    store, owner = workspace().store, visitor().owner
    if hosting().is_guarded or owner == (home := home_owner(store)):
        return None
    is_elsewhere = has_work(store, home) or set(guests(store)) - {owner}
    return html.Div(ELSEWHERE, className="guest-notice") if is_elsewhere else None


def _class_button(page: Page | None) -> Children:
    if student := visitor().student:
        return link_button([icon("person"), " ", student.nickname], "/class")
    if visitor().is_teacher and page and page.group == "lessons":
        return button([icon("send"), " Send to class"], "bar-send")
    return None


def _picker(
    label: str, id: str, choices: Choices, value: str | None, hidden: bool = False
) -> html.Label:
    control = dbc.Select(select_options(choices), value, id=id, size="sm", placeholder="none")
    return html.Label([label, control], hidden=hidden)


@on_change("bar-data", State("bar-shown", "data"))
def switch_data(id: str, shown: dict[str, str]) -> None:
    if id != shown["data"]:
        redraw()  # first, so that a data set deleted in another tab leaves the list
        current_user().datasets.choose(id)


@on_change("bar-target", State("bar-shown", "data"))
def switch_target(name: str | None, shown: dict[str, str]) -> None:
    if name and name != shown["target"]:
        redraw()
        current_user().datasets.edit_fields(shown["data"], {name: {"role": "target"}})
        current_user().datasets.choose(shown["data"])
