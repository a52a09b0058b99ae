"""The lists: what is due for a student, and the teacher's assignments and gradebook."""

import time
from pathlib import Path
from typing import Any

from dash import ALL, State, ctx, dcc, html

from analytics.base.report import Table
from analytics.classroom.classes import Classroom, required_class
from analytics.classroom.gradebook_files import GRADEBOOK_FORMATS
from analytics.classroom.homework import files
from analytics.classroom.homework.answering import StudentWork
from analytics.classroom.homework.assignments import Assignment, assignments_of, new_assignment
from analytics.classroom.homework.gradebook import gradebook, marked_papers
from analytics.classroom.homework.marking import marks_of, total_of
from analytics.classroom.roster import Roster
from analytics.compose.preparation.field_settings import first_settings
from analytics.jobs.jobs import Job
from analytics.reading.limits import MAX_BYTES
from analytics.words import count, number
from analytics.workspace.user import User
from components.server.context import current_user, visitor
from components.server.files import UPLOAD_KINDS, UploadKind
from components.shell.downloads import offer_download
from components.shell.navigation import go_to
from components.shell.progress import draw_blocks
from components.shell.samples import open_sample
from components.shell.uploads import show_upload, upload_button
from components.widgets import (
    Children,
    button,
    empty,
    hidden_label,
    icon,
    making_button,
    note,
    on_change,
    on_click,
    tile,
)
from pages.classroom.common import CLASS_ID, card, row, teachers_class
from pages.classroom.sharing import data_choice
from pages.homework.common import address, badge, points_text, when


def due_list(room: Classroom) -> Children:
    """What is still to do comes first, the soonest at the top."""
    Roster(room).check_enrolled(owner := visitor().owner)
    now, tiles = time.time(), []
    for assignment in assignments_of(room, released=True):
        record, paper = assignment.record, assignment.paper(owner)
        marks, due = marks_of(record, paper), paper.due(record)
        answered = sum(bool(mark.answer) for mark in marks)
        states = [badge(f"{answered} of {len(marks)} answered")]
        if (
            answered
            and paper.has_marks(record, now)
            and (total := total_of(record, paper, marks)) is not None
        ):
            StudentWork(
                assignment, current_user()
            ).open()  # a total can tell which answers were right
            states = [badge(f"{number(total)} of {points_text(record.points)}", "good")]
        elif paper.receipts:
            states.append(badge("Handed in", "good"))
        elif now > due and answered < len(marks):
            states.append(badge("Overdue", "bad"))
        link = tile(address(record.id), record.title, f"Due {when(due)}", html.Span(states))
        tiles.append((now > due, abs(due - now), link))
    if not tiles:
        return empty("journal-check", "Your teacher has not set any homework yet.")
    return html.Div(
        [link for *_, link in sorted(tiles, key=lambda own: own[:2])], className="tiles"
    )


def assignments_tab(room: Classroom) -> Children:
    own = [
        note("Or fit a model in any lesson, press “Ask about this”, and point at a figure."),
        row(
            hidden_label("Data set", data_choice("homework-data")),
            making_button("New assignment", "homework-new", "primary"),
        )
        if current_user().datasets.current
        else dcc.Link("Add some data first", href="/data"),
    ]
    ready = [
        row(
            html.Span([html.Strong(one.sheet.title), ". ", one.summary], className="me-auto"),
            making_button("Use", {"ready-homework": key}, title=f"Use “{one.sheet.title}”"),
        )
        for key, one in files.ready_assignments().items()
    ]
    content = [icon("upload"), " Open an assignment file"]
    opening = [
        note("One that you or a colleague saved. It brings its data, and opens as a draft."),
        row(*upload_button("assignment", content, "btn btn-sm btn-quiet", [files.SUFFIX])),
        html.Div(id="assignment-status"),
    ]
    cards = [
        card("On your own data", *own),
        card("Ready-made", *ready),
        card("From a file", *opening),
    ]
    tiles = [_teachers_tile(assignment) for assignment in reversed(assignments_of(room))]
    return [html.Div(tiles, className="tiles mb-3"), html.Div(cards, className="class-cards")]


def _teachers_tile(assignment: Assignment) -> Children:
    record = assignment.record
    state = (
        "Marks released" if record.marks_released else "Released" if record.is_released else "Draft"
    )
    about = f"{count(len(record.questions), 'question')}, {points_text(record.points)}"
    more = (
        html.Span(f"Due {when(record.due)}"),
        html.Span(badge(state, "good" * record.is_released)),
    )
    return tile(address(record.id, "students" * record.is_released), record.title, about, *more)


def gradebook_tab(room: Classroom) -> Children:
    if not (columns := [marked.totals() for marked in marked_papers(room)]):
        return empty("table", "Each assignment that you release gets a column here.")
    rows = []
    for id, student in Roster(room).everyone().items():
        marks = [column.mark(id) for column in columns]
        texts = ["" if mark is None else number(mark) for mark in marks]
        rows.append([student.name, student.number, *texts, number(sum(filter(None, marks)))])
    titles = (f"{column.title} (of {number(column.points)})" for column in columns)
    about = "A blank waits for your marks, or for a student who has not begun and still has time."
    table = Table(
        title="Gradebook",
        columns=["Student", "Number", *titles, "So far"],
        rows=rows,
        headers=1,
        note=about,
    )
    buttons = (
        button([icon("download"), f" {label}"], {"gradebook": key})
        for key, label in GRADEBOOK_FORMATS.items()
    )
    return [row(*buttons, html.Div(id="gradebook-file")), draw_blocks([table])]


@on_click({"gradebook": ALL}, CLASS_ID, output="gradebook-file")
def download_gradebook(class_id: str) -> Children:
    name, content = gradebook(teachers_class(class_id), ctx.triggered_id["gradebook"])
    return offer_download(name, lambda _: content)


@on_click("homework-new", State("homework-data", "value"), CLASS_ID)
def start_assignment(data_id: str, class_id: str) -> None:
    room, datasets = teachers_class(class_id), current_user().datasets
    made = new_assignment(room, datasets.get(data_id), datasets.stored_profile(data_id))
    go_to(address(made.id))


@on_click({"ready-homework": ALL}, CLASS_ID)
def use_ready(class_id: str) -> None:
    room, user = teachers_class(class_id), current_user()
    ready = files.ready_assignments()[ctx.triggered_id["ready-homework"]]
    data = open_sample(user, ready.sample)
    profile = user.datasets.stored_profile(data.id)
    # The questions were written for the sample as it comes, whatever the teacher has done to it.
    data = data.but(source=first_settings(data.source.data, profile))
    go_to(address(new_assignment(room, data, profile, ready.sheet).id))


def _open_file(user: User, job: Job, path: Path, _: str) -> Assignment:
    return files.open_assignment(job, required_class(user), user.datasets, path)


UPLOAD_KINDS["assignment"] = UploadKind((files.SUFFIX,), _open_file, max_megabytes=MAX_BYTES >> 20)


@on_change("assignment-answer", prop="data", output="assignment-status")
def show_opening(answer: dict[str, Any] | None) -> Children:
    return show_upload(answer, lambda assignment: go_to(address(assignment.id)))
