"""The home page: where you left off, first steps, the lessons with their progress, and the samples."""

from contextlib import suppress
from typing import Any

import htpy as h
from dash import dcc, html

from analytics.errors import InputError
from analytics.workspace.practice import Attempt, Practice
from components.lesson.practise import teaching_for
from components.lesson.setup import Setup
from components.server.context import current_user, visitor
from components.shell.bookmark import Bookmark, bookmark
from components.shell.contents import ARRANGE_PATH, ListedLesson, current_syllabus, lessons_by_topic
from components.shell.navigation import go_to
from components.shell.page import Page, Query
from components.shell.samples import sample_button, sample_cards
from components.shell.uploads import drop_zone
from components.widgets import Children, Html, icon, link_button, on_click, tile
from pages.home.guest_work import guest_work_offer
from pages.home.pictures import picture


def layout(page: Page, query: Query) -> Children:
    place = bookmark(current_user())
    style = f"btn btn-lg btn-{'quiet' if place else 'primary'}"
    words = [
        html.H1("Learn predictive modelling by doing it"),
        html.P(
            "Bring a data file, fit trees, regressions and more, and compare them side by side. "
            "You get the textbook's tables, and what they mean in plain words."
        ),
        sample_button("leavers", "/trees", [icon("play-fill"), " Use a sample"], style),
    ]
    beside = html.Div([place and _resume_card(place), drop_zone()], className="beside")
    arrange = link_button([icon("list-ol"), " Arrange the lessons"], ARRANGE_PATH)
    return html.Div(
        [
            guest_work_offer(),
            html.Section([html.Div(words), beside], className="hero"),
            html.H2("Your first five minutes", className="visually-hidden"),
            html.Div(_first_steps(), className="first-steps"),
            html.Header([html.H2("Lessons"), None if visitor().student else arrange]),
            html.Div(_lessons(), className="lessons"),
            html.H2("Samples"),
            sample_cards(),
        ],
        className="home",
    )


def _resume_card(place: Bookmark) -> Children:
    lines = [html.Span([icon("table"), place.data.name])] if place.data else []
    if place.data and place.lesson.methods:
        with suppress(InputError):  # the lesson itself will say what is wrong
            if entry := Setup.load(current_user(), place.lesson, place.data.id).entry:
                lines.append(html.Span([icon("diagram-2"), entry.name]))
    words = [html.Small("Where you left off"), html.Strong(place.lesson.title), *lines]
    return html.Button(
        [Html(picture(place.lesson.slug)), html.Div(words), icon("arrow-right-circle-fill")],
        id="resume",
        className="resume",
    )


@on_click("resume")
def resume() -> None:
    user = current_user()
    if place := bookmark(user):
        if place.data:
            user.datasets.choose(place.data.id)
        go_to(place.address)


def _first_steps() -> list[Children]:
    user = current_user()
    methods = {entry.run.method for entry in user.board.all()}
    has_data, has_two = user.datasets.current, len(methods) > 1
    has_compared = has_two and user.setting("board")
    steps = [
        ("Choose data", "Upload a file or take a sample, and check the target.", "/data", has_data),
        ("Fit a tree", "Press Fit model, and read its first split.", "/trees", "cart" in methods),
        ("Fit a second model", "Logistic regression, on the same rows.", "/logistic", has_two),
        ("Compare them", "Which does better on the test rows?", "/board", has_compared),
    ]
    return [
        tile(path, [icon("check-circle-fill" if done else f"{number}-circle"), title], advice)
        for number, (title, advice, path, done) in enumerate(steps, 1)
    ]


def _lessons() -> list[Children]:
    """One grid for all. A topic's heading stands over its first lesson, and its colour over each."""
    attempts = {id: Attempt(**saved) for id, saved in Practice(current_user()).progress().items()}
    solved = {id: attempt for id, attempt in attempts.items() if attempt.solved}
    cells = []
    for topic, lessons in lessons_by_topic(current_syllabus()).items():
        for lesson in lessons:
            title = html.H3(topic) if lesson is lessons[0] and topic != "Lessons" else None
            about: Any = {"data-topic": lesson.page.topic}
            cells.append(html.Div([title, _lesson_tile(lesson, solved)], **about))
    return cells


def _lesson_tile(lesson: ListedLesson, solved: dict[str, Attempt]) -> Children:
    page, progress = lesson.page, []
    exercises = teaching.exercise if (teaching := teaching_for(page)) else []
    if done := [solved[exercise.id] for exercise in exercises if exercise.id in solved]:
        total, helped = len(exercises), sum(not attempt.is_unaided for attempt in done)
        text = f"{len(done)} of {total} exercises done" + f", {helped} with help" * bool(helped)
        progress = [h.progress(value=len(done), max=total), h.small[text]]
    words = [h.strong[f"{lesson.number}. {page.title}"], h.span[page.summary], *progress]
    content = Html([h.div(".plate")[picture(page.slug)], words])
    return dcc.Link(content, href=page.path, className="tile")


PAGE = Page(path="/", title="Home", summary="", layout=layout, order=0, icon="house")
