"""Ending a class. Everything worth keeping is offered first, as one download."""

from dash import html

from analytics.classroom.classes import Classroom
from analytics.classroom.homework.gradebook import class_archive
from analytics.jobs.jobs import Job
from components.report.my_report import docx_file
from components.server.context import current_user
from components.shell.downloads import offer_download
from components.shell.navigation import go_to
from components.widgets import Children, button, confirm_button, icon, note, on_click, on_confirm
from pages.classroom.common import CLASS_ID, row, teachers_class
from pages.classroom.progress import exercise_marks

ADVICE = (
    "Ending it deletes its students, with all their work and marks, and its assignments. First "
    "download the gradebook, the answers, the reports and the assignments, as one ZIP."
)


def ending_panel(room: Classroom) -> Children:
    question = (
        f"End “{room.record.name}” and delete all of its students' data, models, answers and "
        "marks? This cannot be undone."
    )
    parts = [
        html.Summary("End this class"),
        note(ADVICE),
        row(
            button([icon("download"), " Download everything"], "class-archive", "primary"),
            confirm_button([icon("trash"), " End class"], "class-end", question),
        ),
        html.Div(id="class-archive-file"),
    ]
    return html.Details(parts)


@on_click("class-archive", CLASS_ID, output="class-archive-file")
def download_everything(class_id: str) -> Children:
    room = teachers_class(class_id)
    make_marks = exercise_marks(room)

    def make_file(job: Job) -> bytes:
        more = {"Exercises and challenges.csv": make_marks(job)}
        return class_archive(job, room, docx_file, more)

    return offer_download(f"{room.record.name}.zip", make_file)


@on_confirm("class-end", CLASS_ID)
def end_class(class_id: str) -> None:
    teachers_class(class_id).end(current_user())
    go_to("/class")
