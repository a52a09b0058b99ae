"""The teacher sends data and lessons, and students open them."""

from dash import ALL, Input, Output, State, callback, ctx, dcc, html

from analytics.classroom.classes import ClassRecord, Classroom, chosen_class
from analytics.classroom.secrecy import check_shareable
from analytics.errors import InputError
from analytics.storage.records import SavedData
from analytics.words import count
from analytics.workspace.lessons import SavedLesson, Settings
from components.forms.inputs import names_by_id, select
from components.lesson.build_tab.settings import FormValues, form_dependencies, save_form
from components.lesson.setup import Setup
from components.server.context import (
    current_user,
    require_student,
    require_teacher,
    require_teachers_class,
    workspace,
)
from components.server.heartbeat import unread_announcement
from components.shell.contents import ARRANGE_PATH, current_syllabus, listed_lessons
from components.shell.navigation import go_to, notify, redraw
from components.shell.page import lesson_pages
from components.widgets import (
    Children,
    button,
    hidden_label,
    icon,
    link_button,
    note,
    on_change,
    on_click,
)
from pages.classroom.common import CLASS_ID, card, row, students_class, teachers_class


def current_class() -> ClassRecord | None:
    require_teacher()
    return chosen_class(current_user())


def data_choice(id: str) -> Children:
    datasets = current_user().datasets
    current = datasets.current
    return select(id, names_by_id(datasets.all()), current and current.id)


def share_tab(room: Classroom) -> Children:
    lessons = {
        page.path: f"{number}. {page.title}{' (hidden)' * is_hidden}"
        for number, page, is_hidden in listed_lessons(current_syllabus())
    }
    sharing = [
        note("Each student gets a copy, with its roles, recipe and partition."),
        row(
            hidden_label("Data set", data_choice("share-data")),
            button("Share", "share-go", "primary"),
        )
        if current_user().datasets.current
        else dcc.Link("Add some data first", href="/data"),
    ]
    sending = [
        note(
            "It opens on your current data, with the settings that you last used in it. "
            "“Send to class”, above any lesson, does the same."
        ),
        row(
            hidden_label("Lesson", select("send-lesson", lessons, "/trees")),
            button("Send", "send-go", "primary"),
        ),
        row(link_button([icon("list-ol"), " Arrange the lessons"], ARRANGE_PATH)),
    ]
    news = room.record.announcement
    given = [
        html.Ul(
            [html.Li(_description(data)) for data in room.handouts.all()] or html.Li("Nothing yet")
        ),
        news and note(f"Latest message: {news.text}"),
    ]
    cards = [
        card("Share a data set", *sharing),
        card("Send a lesson", *sending),
        card("Shared", *given),
    ]
    return html.Div(cards, className="class-cards")


def handouts_card(room: Classroom) -> Children:
    items = [(_description(data), {"handout": data.id}) for data in reversed(room.handouts.all())]
    if news := room.record.announcement:
        items.insert(0, (news.text, {"news": "again"}))
    rows = [row(html.Span(text, className="me-auto"), button("Open", id)) for text, id in items]
    return card("From your teacher", *(rows or [note("Nothing yet.")]))


def _description(data: SavedData) -> str:
    steps = len(data.source.steps)
    recipe = f", recipe of {count(steps, 'step')}" if steps else ""
    return f"{data.name}: {data.source.partition}{recipe}"


def _share(room: Classroom, data: SavedData) -> SavedData:
    check_shareable(current_user().foreground("Checking the rows"), workspace(), data)
    return room.share(current_user().datasets, data)


def _send(room: Classroom, path: str, shown: FormValues | None = None) -> None:
    user, page = current_user(), lesson_pages().get(path)
    if not page:
        raise InputError("Choose a lesson to send.")
    data, settings = user.datasets.current, {}
    if page.methods:
        setup = save_form(shown) if shown and shown["shape"] else Setup.load(user, page)
        data = setup.data
        settings = setup.settings_to_send().model_dump(mode="json", exclude_defaults=True)
    if data is None:
        raise InputError("Choose some data first, since a lesson is sent with its data.")
    room.announce(f"Open {page.title}, on {data.name}.", path, _share(room, data), **settings)
    notify(f"Sent {page.title}, on {data.name}, to {room.record.name}.")


@on_click("share-go", State("share-data", "value"), CLASS_ID)
def share_data(data_id: str, class_id: str) -> None:
    room, data = teachers_class(class_id), current_user().datasets.get(data_id)
    room.announce(f"{data.name} has been shared with you.", "/data", _share(room, data))
    notify(f"Shared {data.name} with {room.record.name}.")
    redraw()


@on_click("send-go", State("send-lesson", "value"), CLASS_ID)
def send_chosen_lesson(path: str, class_id: str) -> None:
    _send(teachers_class(class_id), path)
    redraw()


@callback(
    inputs={"clicks": Input("bar-send", "n_clicks")},
    state={"path": State("url", "pathname"), "shown": form_dependencies(State)},
    prevent_initial_call=True,
)
def send_open_lesson(clicks: int | None, path: str, shown: FormValues) -> None:
    if clicks:
        _send(require_teachers_class(), path, shown)


@on_change("redraw-news", State("url", "pathname"), prop="data", output="news")
def show_news(_: str | None, path: str) -> Children:
    """Show the teacher's message. It waits for a click, as a student may be typing an answer."""
    if not (news := unread_announcement()):
        return None
    redraw(page=path == "/class")
    words = html.Span([html.Strong("From your teacher: "), news.text], className="me-auto")
    buttons = [button("Open", {"news": "open"}, "primary"), button("Later", {"news": "later"})]
    return html.Div([icon("megaphone"), words, *buttons], className="news", role="status")


@on_click({"news": ALL}, output=Output("redraw-news", "data"))
def open_news() -> str:
    room, user = students_class(), current_user()
    if news := room.record.announcement:
        user.save_setting("announcement", news.id)
        if ctx.triggered_id["news"] != "later":
            data = news.data_id and room.hand(user.owner, news.data_id)
            if data and news.settings:
                SavedLesson(user, news.path, data.id).open(Settings.model_validate(news.settings))
            go_to(news.path)
    return "read"


@on_click({"handout": ALL})
def open_handout() -> None:
    students_class().hand(require_student().id, ctx.triggered_id["handout"])
    go_to("/data")
