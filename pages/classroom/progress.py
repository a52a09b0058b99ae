"""The teacher's view of students' work: exercises, written answers, marks and models."""

from collections import Counter
from collections.abc import Callable
from typing import Any

import dash_bootstrap_components as dbc
from dash import Input, State, html, no_update

from analytics.base.report import Table
from analytics.classroom import review
from analytics.classroom.challenges import challenges_of
from analytics.classroom.classes import Classroom
from analytics.jobs.jobs import Job
from analytics.teaching.catalogue import exercises
from analytics.workspace.practice import Attempt
from analytics.workspace.user import User
from components.forms.inputs import multi_select, select
from components.server.context import current_user, workspace
from components.shell.contents import current_syllabus, listed_lessons
from components.shell.downloads import offer_download
from components.shell.navigation import go_to
from components.shell.progress import draw_blocks
from components.widgets import Children, button, empty, icon, note, on_click
from pages.classroom.common import CLASS_ID, card, on_refresh, refresh_timer, row, teachers_class

Work = list[tuple[str, dict[str, Attempt]]]  # each student's nickname, and attempts by exercise


def progress_tab(room: Classroom) -> Children:
    titles = _lesson_titles()
    bar = row(
        html.Label(["Lesson ", select("progress-lesson", titles, "", "All lessons")]),
        html.Div(id="marks-file", className="ms-auto"),
        button([icon("download"), " Marks and answers (CSV)"], "marks-go"),
    )
    return [bar, html.Div(id="progress"), *refresh_timer("progress")]


def _lesson_titles() -> dict[str, str]:
    return {page.slug: page.title for _, page, _ in listed_lessons(current_syllabus())}


def _totals_table(practice: Work) -> list[Table]:
    lesson_of = {id: exercise.lesson for id, exercise in exercises(workspace().home).items()}
    totals = Counter(lesson_of.values())
    begun = {lesson_of.get(id) for _, own in practice for id in own}
    lessons = {slug: title for slug, title in _lesson_titles().items() if slug in begun}
    rows = []
    for name, own in practice:
        done = Counter(lesson_of[id] for id in own if id in lesson_of and own[id].is_unaided)
        rows.append([name, done.total(), *(f"{done[slug]} of {totals[slug]}" for slug in lessons)])
    rule = "Solved or answered in writing, without the solution and without guessing."
    columns = ["Student", "In all", *lessons.values()]
    return [Table(title="Exercises done", columns=columns, rows=rows, headers=1, note=rule)]


def _seal_table(room: Classroom) -> list[Table]:
    if (table := review.openings(room)).empty:
        return []
    about = "A fit is a new model on the board. Removing it does not lower the count."
    return [Table.of("Sealed test rows", table.set_index("Student"), note=about)]


def _lesson_tables(practice: Work, slug: str) -> list[Table]:
    """Every student's results in one lesson, then a table for each written answer."""
    asked = {
        id: exercise
        for id, exercise in exercises(workspace().home).items()
        if exercise.lesson == slug
    }
    rows = [[name, *(own.get(id, Attempt()).result for id in asked)] for name, own in practice]
    columns = ["Student", *(f"Exercise {number}" for number in range(1, len(asked) + 1))]
    tables = [Table(title="Results", columns=columns, rows=rows, headers=1)]
    for number, (id, exercise) in enumerate(asked.items(), 1):
        if exercise.is_written:
            title, columns = f"{number}. {exercise.question}", ["Student", "Result", "Answer"]
            rows = [[name, own[id].result, own[id].answer] for name, own in practice if id in own]
            tables.append(Table(title=title, columns=columns, rows=rows, headers=1))
    return tables


@on_refresh("progress", Input("progress-lesson", "value"), CLASS_ID)
def show_progress(_: int, stamp: str, slug: str, class_id: str) -> Any:
    room = teachers_class(class_id)
    practice = [
        (student.nickname, review.practice_of(room, student)) for student in room.students()
    ]
    seals = [] if slug else _seal_table(room)
    if stamp == (now := str(hash(repr((slug, practice, seals))))):
        return no_update
    if not practice:
        return empty("people", "Nobody has joined yet."), now
    tables = _lesson_tables(practice, slug) if slug else _totals_table(practice)
    return draw_blocks([*tables, *seals]), now


def exercise_marks(room: Classroom) -> Callable[[Job], bytes]:
    """The work of making the CSV. The lessons are looked up now, while the request lasts."""
    titles = _lesson_titles()
    questions = {
        id: (titles.get(exercise.lesson, exercise.lesson), exercise.question)
        for id, exercise in exercises(workspace().home).items()
    }
    return lambda job: job.call(review.marks_file, review.marks(room, questions))


@on_click("marks-go", CLASS_ID, output="marks-file")
def export_marks(class_id: str) -> Children:
    room = teachers_class(class_id)
    return offer_download(f"{room.record.name} marks.csv", exercise_marks(room))


def models_tab(room: Classroom) -> Children:
    """A list of students' models, as "student id/entry id". The latest challenge's leaders are ticked."""
    choices, submitted = {}, {}
    for student in room.students():
        for entry in reversed(User(room.workspace, student.id).board.all()):
            key = f"{student.id}/{entry.id}"
            choices[key] = f"{student.nickname}: {entry.name} ({entry.settings['Data']})"
            submitted[student.id, entry.run.unsealed.key] = key
    if not choices:
        return empty("columns-gap", "Students' models will be listed here.")
    leaders = [
        submitted.get((standing.student_id, standing.run), "")
        for challenge in challenges_of(room)[-1:]
        for standing in challenge.standings()[:3]
    ]
    return card(
        "Students' models, side by side",
        note("They are copied to your board. Choose them before you project."),
        multi_select("borrow-models", choices, leaders, "Search by student or model"),
        row(
            dbc.Switch(id="borrow-named", value=False, label="Show names"),
            button("Put on my board", "borrow-go", "primary"),
        ),
    )


@on_click("borrow-go", State("borrow-models", "value"), State("borrow-named", "value"), CLASS_ID)
def borrow_models(chosen: list[str] | None, named: bool, class_id: str) -> None:
    room, user = teachers_class(class_id), current_user()
    picks = [(student, entry) for student, entry in (key.split("/") for key in chosen or ())]
    ids = [entry.id for entry in review.borrow(room, user, picks, named)]
    user.save_setting("board", {"latest": ids[-1], "chosen": ids})
    go_to("/board")
