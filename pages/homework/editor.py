"""The teacher's Questions tab. Each box is saved as it is left."""

from typing import Any

from dash import ALL, MATCH, Output, State, ctx, dcc, html, set_props

from analytics.classroom.classes import copy_data
from analytics.classroom.homework import files, releasing
from analytics.classroom.homework.assignments import Assignment, new_id
from analytics.classroom.homework.records import KINDS, MAX_TRIES, HomeworkQuestion
from analytics.compose.preparation.field_settings import configured
from analytics.dataset.profile import Profile
from analytics.errors import InputError
from analytics.jobs.jobs import Job
from analytics.numerals import read_whole
from analytics.storage.records import SavedData
from analytics.words import count
from components.forms.inputs import labelled
from components.lesson.setup import open_run
from components.server.context import current_user
from components.shell.bookmark import bookmark
from components.shell.downloads import offer_download
from components.shell.navigation import go_to, notify, redraw, show_error
from components.shell.progress import draw_blocks, show_job
from components.widgets import (
    Children,
    button,
    confirm_button,
    empty,
    hidden_label,
    icon,
    making_button,
    note,
    on_change,
    on_click,
    on_confirm,
)
from pages.classroom.common import card, row
from pages.classroom.sharing import data_choice
from pages.homework.common import (
    ASSIGNMENT_ID,
    PATH,
    address,
    hide_sample,
    read_time,
    stacked,
    teachers_assignment,
    time_box,
    when,
)
from pages.homework.question_form import (
    box_id,
    changed,
    first_goal,
    line,
    lines,
    question_card,
    read_share,
)

UNSAVED = State(box_id(ALL, ALL), "className")
INVALID = "is-invalid"
TRIES = "At each number and each goal. An answer from a list is not judged until the marks are out."
LATE = "Taken from the automatic mark of a late answer. Points that you give stand as they are."
SOLUTIONS = "Leave it blank to show them with the marks. An answer given after that earns nothing by itself."
POINTING = "Fit a model, press “Ask about this” above it, and point at a figure or a cell."


def editor_tab(assignment: Assignment) -> Children:
    record, profile = assignment.record, _profile(assignment)
    steps, rows = len(record.data.source.steps), count(profile.rows, "row")
    about = f"{record.data.name}: {rows}, {record.data.source.partition}"
    about += f", a recipe of {count(steps, 'step')}" * bool(steps)
    repin = row(hidden_label("Data set", data_choice("repin-data")), button("Pin", "repin-go"))
    can_repin = not record.is_released and current_user().datasets.current
    settings = card(
        "Settings",
        stacked("Title", "", line("title", "", record.title)),
        stacked("Instructions", "", lines("instructions", "", record.instructions)),
        stacked("Due", "", time_box(box_id("due"), record.due)),
        stacked("Solutions show", SOLUTIONS, time_box(box_id("solutions_at"), record.solutions_at)),
        labelled("Tries", TRIES, line("tries", "", record.tries)),
        labelled("Late work loses (%)", LATE, line("late_penalty", "", 100 * record.late_penalty)),
        note(about),
        html.Details([html.Summary("Pin other data"), repin]) if can_repin else None,
        row(
            button([icon("download"), " Save as a file"], "homework-save"),
            confirm_button(
                "Delete",
                "homework-delete",
                f"Delete “{record.title}”, with all its answers and marks?",
            ),
        ),
        html.Div(id="homework-file"),
    )
    cards = [question_card(number, own, profile) for number, own in enumerate(record.questions, 1)]
    adding = row(
        *(
            making_button([icon("plus-lg"), f" {title}"], {"homework-add": kind})
            for kind, title in KINDS.items()
        )
    )
    check = "Check every variant again" if record.is_released else "Check and release"
    ending = [row(button(check, "homework-check", "primary")), html.Div(id="homework-findings")]
    questions = [*cards, adding, *ending] if cards else [empty("hand-index", POINTING), adding]
    return html.Div(
        [settings, html.Div(questions, className="questions")], className="split homework"
    )


def _profile(assignment: Assignment) -> Profile:
    """The file's own fields, since a goal's rows are held out before the recipe."""
    data = assignment.record.data
    return configured(data.source, assignment.datasets.stored_profile(data.id))


def _take_data(assignment: Assignment) -> SavedData:
    return copy_data(assignment.record.data, assignment.datasets, current_user().datasets)


def _setting(part: str, value: Any) -> Any:
    if part == "due":
        return read_time(value, "“Due”")
    if part == "solutions_at":
        return read_time(value, "“Solutions show”") if value else None
    if part == "tries":
        return read_whole(value or "", "Tries", 1, MAX_TRIES)
    if part == "late_penalty":
        return read_share(value, "What late work loses")
    if part not in ("title", "instructions") or (part == "title" and not (value or "").strip()):
        raise InputError("An assignment needs a title.")
    return (value or "").strip()


@on_change(box_id(MATCH, MATCH), ASSIGNMENT_ID, output=Output(box_id(MATCH, MATCH), "className"))
def save_box(value: Any, id: str) -> str:
    """A box that cannot be saved keeps its text, and is marked."""
    assignment, box = teachers_assignment(id), ctx.inputs_list[0]["id"]
    part = box["homework-box"]
    try:
        with assignment.store.transaction():
            if not box["question"]:
                assignment.change(**{part: _setting(part, value)})
            else:
                old = assignment.question(box["question"])
                assignment.put(new := changed(old, part, value, _profile(assignment)))
                if part in ("target", "metric") and new != old:
                    redraw()
    except InputError as error:
        show_error(error)
        return INVALID
    set_props("assignment-title", {"children": assignment.record.title})
    return ""


@on_click({"homework-add": ALL}, ASSIGNMENT_ID)
def add_question(id: str) -> None:
    assignment, kind = teachers_assignment(id), ctx.triggered_id["homework-add"]
    if kind == "figure":
        _take_data(assignment)
        place = bookmark(current_user())
        go_to(place.lesson.path if place and place.lesson.methods else "/trees")
        return notify(POINTING)
    goal = (
        first_goal(_profile(assignment), assignment.record.data.source.target)
        if kind == "goal"
        else None
    )
    text = "Hand in your report." * (kind == "report")
    assignment.put(HomeworkQuestion(id=new_id(), kind=kind, goal=goal, text=text))
    return redraw()


@on_click({"homework-move": ALL, "question": ALL}, ASSIGNMENT_ID)
def move_question(id: str) -> None:
    step = -1 if ctx.triggered_id["homework-move"] == "up" else 1
    teachers_assignment(id).move(ctx.triggered_id["question"], step)
    redraw()


@on_confirm({"homework-remove": ALL}, ASSIGNMENT_ID)
def remove_question(id: str) -> None:
    teachers_assignment(id).remove(ctx.triggered_id["homework-remove"])
    redraw()


@on_click({"homework-model": ALL}, ASSIGNMENT_ID)
def open_question_model(id: str) -> None:
    assignment = teachers_assignment(id)
    if run := assignment.question(ctx.triggered_id["homework-model"]).run:
        data = _take_data(assignment)
        go_to(open_run(current_user(), data.id, run.but(source=data.source)))


@on_click("repin-go", State("repin-data", "value"), ASSIGNMENT_ID)
def pin_data(data_id: str, id: str) -> None:
    assignment, datasets = teachers_assignment(id), current_user().datasets
    assignment.pin(datasets.get(data_id), datasets.stored_profile(data_id))
    redraw()


@on_click("homework-save", ASSIGNMENT_ID, output="homework-file")
def save_file(id: str) -> Children:
    assignment = teachers_assignment(id)
    name = assignment.record.title + files.SUFFIX
    return offer_download(name, lambda _: files.save_assignment(assignment))


@on_confirm("homework-delete", ASSIGNMENT_ID)
def delete_assignment(id: str) -> None:
    teachers_assignment(id).delete()
    go_to(PATH)


def _require_saved(marks: list[str | None]) -> None:
    if INVALID in marks:
        raise InputError("A box that is marked in red has not been saved. Mend it first.")


@on_click("homework-check", UNSAVED, ASSIGNMENT_ID, output="homework-findings")
def check(marks: list[str | None], id: str) -> Children:
    assignment, user = teachers_assignment(id), current_user()
    _require_saved(marks)

    def work(job: Job) -> releasing.Findings:
        hide_sample(job, user, assignment)
        return releasing.check(job, assignment)

    def show(found: releasing.Findings) -> Children:
        record = found.record
        title = f"Tried on {count(found.variants, 'variant')}"
        go = button(
            "Release it anyway" if found.has_warnings else "Release to the class",
            "homework-release",
            "primary",
        )
        ending = [
            note(f"{assignment.room.record.name} will have it until {when(record.due)}."),
            row(go),
            dcc.Store(id="homework-checked", data=record.key),
        ]
        return card(title, draw_blocks(found.notices), *([] if record.is_released else ending))

    return show_job(user.start_once(work, f"check {id}"), show, "Checking")


@on_click("homework-release", State("homework-checked", "data"), UNSAVED, ASSIGNMENT_ID)
def release(checked: str, marks: list[str | None], id: str) -> None:
    assignment = teachers_assignment(id)
    _require_saved(marks)
    releasing.release(current_user().foreground("Checking the rows"), assignment, checked)
    notify(f"{assignment.room.record.name} now has {assignment.record.title}.")
    go_to(address(id, "students"))
