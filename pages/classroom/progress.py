"""The teacher's view of students' work: exercises, written answers, marks and models."""

from collections import Counter
from typing import Any

import dash_bootstrap_components as dbc
from dash import Input, Output, State, callback, html, no_update

from analytics.base.report import Table
from analytics.classroom import review
from analytics.classroom.challenges import challenges_of
from analytics.classroom.classes import Classroom
from analytics.teaching.catalogue import exercises
from analytics.workspace.practice import Attempt
from analytics.workspace.user import User
from components.forms.controls import multi_select, select
from components.report.markup import Html
from components.report.report import blocks_html
from components.server.access import workspace
from components.server.flask_app import current_user
from components.shell.downloads import offer
from components.shell.site import Children, empty, go_to, icon, pages
from pages.classroom.common import button, card, live, row, taught


def progress_tab(room: Classroom) -> Children:
    titles = _lesson_titles()
    bar = row(
        html.Label(["Lesson ", select("progress-lesson", titles, "", "All lessons")]),
        html.Div(id="marks-file", className="ms-auto"),
        button([icon("download"), " Marks and answers (CSV)"], "marks-go"),
    )
    return [bar, html.Div(id="progress"), *live("progress")]


def _lesson_titles() -> dict[str, str]:
    return {it.path[1:]: it.title for it in pages().values() if it.group == "lessons"}


def _overview(practice: list[tuple[str, dict]]) -> list[Table]:
    every = exercises(workspace().home)
    totals = Counter(it.lesson for it in every.values())
    begun = {every[id].lesson for _, own in practice for id in own if id in every}
    lessons = {slug: title for slug, title in _lesson_titles().items() if slug in begun}
    rows = []
    for nickname, own in practice:
        done = Counter(every[id].lesson for id in own if id in every and own[id].is_unaided)
        rows.append([nickname, done.total(), *(f"{done[it]} of {totals[it]}" for it in lessons)])
    note = "Solved or answered in writing, without the solution and without guessing."
    columns = ["Student", "In all", *lessons.values()]
    return [Table(title="Exercises done", columns=columns, rows=rows, headers=1, note=note)]


def _one_lesson(practice: list[tuple[str, dict]], slug: str) -> list[Table]:
    asked = [it for it in exercises(workspace().home).values() if it.lesson == slug]
    rows = [[name, *(own.get(it.id, Attempt()).result for it in asked)] for name, own in practice]
    columns = ["Student", *(f"Exercise {number}" for number in range(1, len(asked) + 1))]
    written = [
        Table(
            title=f"{number}. {it.question}",
            columns=["Student", "Result", "Answer"],
            rows=[
                [name, own[it.id].result, own[it.id].answer]
                for name, own in practice
                if it.id in own
            ],
            headers=1,
        )
        for number, it in enumerate(asked, 1)
        if it.answer is None
    ]
    return [Table(title="Results", columns=columns, rows=rows, headers=1), *written]


@callback(
    Output("progress", "children"),
    Output("progress-stamp", "data"),
    Input("progress-timer", "n_intervals"),
    Input("progress-lesson", "value"),
    State("progress-stamp", "data"),
    State("class-id", "data"),
)
def show_progress(_: int, slug: str, stamp: str, class_id: str) -> Any:
    room = taught(class_id)
    practice = [(it.nickname, review.practice_of(room, it)) for it in room.students()]
    if stamp == (now := str(hash(repr((slug, practice))))):
        return no_update
    if not practice:
        return empty("people", html.P("Nobody has joined yet.")), now
    return Html(blocks_html(_one_lesson(practice, slug) if slug else _overview(practice))), now


@callback(
    Output("marks-file", "children"),
    Input("marks-go", "n_clicks"),
    State("class-id", "data"),
    prevent_initial_call=True,
)
def export_marks(clicks: int | None, class_id: str) -> Children:
    if not clicks:
        return None
    room, titles = taught(class_id), _lesson_titles()
    questions = {
        id: (titles.get(it.lesson, it.lesson), it.question)
        for id, it in exercises(workspace().home).items()
    }
    job = current_user().start(
        lambda job: job.call(review.marks_file, review.marks(room, questions))
    )
    return offer(job, f"{room.record.name} marks.csv")


def models_tab(room: Classroom) -> Children:
    """Each choice is "student id/entry id". The leaders of the latest challenge are chosen."""
    choices, submitted = {}, {}
    for student in room.students():
        for entry in reversed(User(room.workspace, student.id).board.all()):
            key = f"{student.id}/{entry.id}"
            choices[key] = f"{student.nickname}: {entry.name} ({entry.settings['Data']})"
            submitted[student.id, entry.run.key] = key
    if not choices:
        return empty("columns-gap", html.P("Students' models will be listed here."))
    leaders = [
        submitted.get((it.student_id, it.run), "")
        for challenge in challenges_of(room)[-1:]
        for it in challenge.standings()[:3]
    ]
    return card(
        "Students' models, side by side",
        html.P("They are copied to your board. Choose them before you project.", className="note"),
        multi_select("borrow-models", choices, leaders, "Search by student or model"),
        row(
            dbc.Switch(id="borrow-named", value=False, label="Show names"),
            button("Put on my board", "borrow-go", "btn-primary"),
        ),
    )


@callback(
    Input("borrow-go", "n_clicks"),
    State("borrow-models", "value"),
    State("borrow-named", "value"),
    State("class-id", "data"),
    prevent_initial_call=True,
)
def borrow_models(clicks: int | None, chosen: list[str] | None, named: bool, class_id: str) -> None:
    if clicks:
        room, mine = taught(class_id), current_user()
        picks = [(student, entry) for student, entry in (it.split("/") for it in chosen or ())]
        ids = [it.id for it in review.borrow(room, mine, picks, named)]
        mine.remember("board", {"latest": ids[-1], "chosen": ids})
        go_to("/board")
