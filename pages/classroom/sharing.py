"""The teacher sends data and lessons, and students open them."""

from dash import ALL, Input, Output, State, callback, ctx, dcc, html
from dash.exceptions import PreventUpdate

from analytics.classroom.challenge_setup import check_shareable
from analytics.classroom.classes import ClassRecord, Classroom, all_classes
from analytics.errors import InputError
from analytics.storage.records import SavedData
from analytics.words import count
from analytics.workspace.lessons import SavedLesson, Settings
from components.forms.controls import select
from components.lesson.build.settings import Screen, as_shown, screen
from components.lesson.setup import Setup
from components.server.access import as_student, as_teacher, workspace
from components.server.flask_app import current_user
from components.server.heartbeat import unread
from components.shell.frame import remark
from components.shell.site import Children, go_to, icon, pages, redraw
from pages.classroom.common import attended, button, card, row, taught


def current_class() -> ClassRecord | None:
    """The class that the teacher last looked at."""
    as_teacher()
    every, chosen = all_classes(workspace()), current_user().recall("class")
    return next((it for it in every if it.id == chosen), every[-1] if every else None)


def data_choice(id: str) -> Children:
    datasets = current_user().datasets
    current = datasets.current
    return select(id, {it.id: it.name for it in datasets.all()}, current and current.id)


def share_tab(room: Classroom) -> Children:
    lessons = {
        it.path: f"{it.order}. {it.title}" for it in pages().values() if it.group == "lessons"
    }
    sharing = [
        html.P("Each student gets a copy, with its roles, recipe and partition.", className="note"),
        row(
            _named("Data set", data_choice("share-data")),
            button("Share", "share-go", "btn-primary"),
        )
        if current_user().datasets.current
        else dcc.Link("Add some data first", href="/data"),
    ]
    sending = [
        html.P(
            "It opens on your current data, with the settings that you last used in it. "
            "“Send to class”, above any lesson, does the same.",
            className="note",
        ),
        row(
            _named("Lesson", select("send-lesson", lessons, "/trees")),
            button("Send", "send-go", "btn-primary"),
        ),
    ]
    news = room.record.announcement
    given = [
        html.Ul([html.Li(_described(it)) for it in room.handouts.all()] or html.Li("Nothing yet")),
        news and html.P(f"Latest message: {news.text}", className="note"),
    ]
    return html.Div(
        [
            card("Share a data set", *sharing),
            card("Send a lesson", *sending),
            card("Shared", *given),
        ],
        className="class-cards",
    )


def handouts_card(room: Classroom) -> Children:
    rows = [
        row(html.Span(_described(it), className="me-auto"), button("Open", {"handout": it.id}))
        for it in reversed(room.handouts.all())
    ]
    if news := room.record.announcement:
        rows.insert(
            0, row(html.Span(news.text, className="me-auto"), button("Open", {"news": "again"}))
        )
    return card("From your teacher", *(rows or [html.P("Nothing yet.", className="note")]))


def _named(name: str, control: Children) -> Children:
    return html.Label([html.Span(name, className="visually-hidden"), control])


def _described(data: SavedData) -> str:
    steps = len(data.source.steps)
    recipe = f", recipe of {count(steps, 'step')}" if steps else ""
    return f"{data.name}: {data.source.partition}{recipe}"


def _share(room: Classroom, data: SavedData) -> SavedData:
    check_shareable(workspace(), data)
    return room.share(current_user().datasets, data)


def _send(room: Classroom, path: str, shown: Screen | None = None) -> None:
    mine, page = current_user(), pages().get(path)
    if not page or page.group != "lessons":
        raise InputError("Choose a lesson to send.")
    data, settings = mine.datasets.current, {}
    if page.lesson and page.lesson.methods:
        setup = as_shown(shown) if shown and shown["shape"] else Setup.load(mine, page)
        data = setup.data
        settings = setup.sent().model_dump(mode="json", exclude_defaults=True)
    if data is None:
        raise InputError("Choose some data first, since a lesson is sent with its data.")
    room.announce(f"Open {page.title}, on {data.name}.", path, _share(room, data), **settings)
    remark(f"Sent {page.title}, on {data.name}, to {room.record.name}.")


@callback(
    Input("share-go", "n_clicks"),
    State("share-data", "value"),
    State("class-id", "data"),
    prevent_initial_call=True,
)
def share_data(clicks: int | None, data_id: str, class_id: str) -> None:
    if clicks:
        room, data = taught(class_id), current_user().datasets.get(data_id)
        room.announce(f"{data.name} has been shared with you.", "/data", _share(room, data))
        remark(f"Shared {data.name} with {room.record.name}.")
        redraw()


@callback(
    Input("send-go", "n_clicks"),
    State("send-lesson", "value"),
    State("class-id", "data"),
    prevent_initial_call=True,
)
def send_chosen_lesson(clicks: int | None, path: str, class_id: str) -> None:
    if clicks:
        _send(taught(class_id), path)
        redraw()


@callback(
    inputs={"clicks": Input("bar-send", "n_clicks")},
    state={"path": State("url", "pathname"), "shown": screen(State)},
    prevent_initial_call=True,
)
def send_open_lesson(clicks: int | None, path: str, shown: Screen) -> None:
    if clicks:
        if not (record := current_class()):
            raise InputError("There is no class yet. Start one on the Class page.")
        _send(taught(record.id), path, shown)


@callback(
    Output("news", "children"),
    Input("redraw-news", "data"),
    State("url", "pathname"),
    prevent_initial_call=True,
)
def show_news(_: str | None, path: str) -> Children:
    """It waits for a click, since a student may be half-way through an answer."""
    if not (news := unread()):
        return None
    redraw(page=path == "/class")
    words = html.Span([html.Strong("From your teacher: "), news.text], className="me-auto")
    buttons = [button("Open", {"news": "open"}, "btn-primary"), button("Later", {"news": "later"})]
    return html.Div([icon("megaphone"), words, *buttons], className="news", role="status")


@callback(
    Output("redraw-news", "data"), Input({"news": ALL}, "n_clicks"), prevent_initial_call=True
)
def open_news(_: list[int | None]) -> str:
    if not (ctx.triggered_id and ctx.triggered[0]["value"]):
        raise PreventUpdate
    room, mine = attended(), current_user()
    if news := room.record.announcement:
        mine.remember("announcement", news.id)
        if ctx.triggered_id["news"] != "later":
            data = room.hand(mine.owner, news.data_id)
            if news.settings:
                SavedLesson(mine, news.path, data.id).open(Settings.model_validate(news.settings))
            go_to(news.path)
    return "read"


@callback(Input({"handout": ALL}, "n_clicks"), prevent_initial_call=True)
def open_handout(_: list[int | None]) -> None:
    if ctx.triggered_id and ctx.triggered[0]["value"]:
        attended().hand(as_student().id, ctx.triggered_id["handout"])
        go_to("/data")
