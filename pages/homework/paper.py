"""An assignment as a student has it. No key is sent before the student asks for the solutions."""

import time
from typing import Any

import dash_bootstrap_components as dbc
from dash import (
    ALL,
    MATCH,
    ClientsideFunction,
    Input,
    Output,
    State,
    callback,
    clientside_callback,
    ctx,
    dcc,
    html,
    no_update,
    remount,
    set_props,
)

from analytics.classroom.homework import goals
from analytics.classroom.homework.answering import StudentWork
from analytics.classroom.homework.assignments import Assignment, new_id
from analytics.classroom.homework.marking import text_of
from analytics.classroom.homework.preparing import is_prepared
from analytics.classroom.homework.records import HomeworkQuestion
from analytics.errors import InputError
from analytics.jobs.jobs import Job
from analytics.words import count
from components.forms.inputs import names_by_id, select, select_options
from components.lesson.setup import open_run
from components.server.context import current_user, visitor
from components.server.heartbeat import unread_announcement
from components.shell.navigation import go_to, redraw
from components.shell.progress import show_job
from components.widgets import Children, alert, button, icon, link_button, note, on_change, on_click
from pages.classroom.common import row
from pages.homework.common import (
    ASSIGNMENT_ID,
    address,
    hide_sample,
    model_text,
    points_text,
    teachers_assignment,
    visible_assignment,
    when,
)
from pages.homework.feedback import is_closed, outcome, receipt, status, total_line

PREVIEW = (
    "This is what a student gets, on a variant of your own. Your answers are in nobody's marks."
)


def preview_tab(assignment: Assignment) -> Children:
    again = button("Clear my answers", "preview-again")
    bar = html.Div(
        [html.Span(PREVIEW, className="me-auto"), again], className="alert alert-info actions"
    )
    return [bar, paper_view(assignment)]


def paper_view(assignment: Assignment) -> Children:
    work, record = StudentWork(assignment, current_user()), assignment.record
    if record.is_released and is_prepared(record, work.paper):
        return _paper(work)

    def prepare(job: Job) -> None:
        hide_sample(job, work.user, assignment)
        work.prepare(job)

    job = work.user.start_once(prepare, f"prepare {record.key}")
    return show_job(job, lambda _: _paper(work), "Preparing your own rows")


def _id(part: Any, question: Any, assignment: Any) -> dict[str, Any]:
    """It names the assignment too, since an answer may be sent as the page is being left."""
    return {"paper": part, "question": question, "assignment": assignment}


def _matched(part: str) -> dict[str, Any]:
    return _id(part, MATCH, MATCH)


def _paper(work: StudentWork) -> Children:
    work.open()
    if (news := unread_announcement()) and news.path == address(work.assignment.id):
        work.user.try_save_setting("announcement", news.id)
    record, paper, now = work.assignment.record, work.paper, time.time()
    due = f"Due {when(paper.due(record))}" + ", by your extension" * (
        paper.due(record) > record.due
    )
    rules = [f"{due}. It has {points_text(record.points)}."]
    if paper.is_over(record, now):
        rules.append(
            "It is over. A new answer is kept, but earns points only if your teacher gives them."
        )
    elif record.late_penalty:
        rules.append(
            f"A late answer is kept, but can lose {100 * record.late_penalty:g}% of its points."
        )
    elif now > paper.due(record):
        rules.append("An answer that you give or change now is marked late.")
    rows = work.assignment.datasets.stored_profile(paper.data_id).rows
    may_see = not paper.saw_solutions and (visitor().is_teacher or paper.has_solutions(record, now))
    opening = [
        total_line(work),
        html.P(record.instructions, className="wording") if record.instructions else None,
        html.P(" ".join(rules)),
        note(
            f"You have {count(rows, 'row')} of your own, so your figures differ from other "
            "students'. Answers are saved as you type."
        ),
        row(
            button([icon("table"), " Open my data"], "paper-data"),
            button("Show the solutions", "paper-solutions") if may_see else None,
        ),
    ]
    ending = [
        row(button("Hand in", "paper-hand-in", "primary")),
        html.Div(receipt(work), id="paper-receipt"),
    ]
    cards = [_card(work, number, question) for number, question in work.questions]
    content = [html.Section(opening, className="card"), *cards, *ending]
    return remount(html.Div(content, className="questions answer-sheet"))


def _card(work: StudentWork, number: int, question: HomeworkQuestion) -> Children:
    def id(part: str) -> dict[str, Any]:
        return _id(part, question.id, work.assignment.id)

    wording = goals.wording_of(question)
    model = None
    if question.run and not question.goal:
        opening = button("Open these settings", id("settings"))
        model = row(html.Span(f"The model: {model_text(question)}.", className="note"), opening)
    parts = [
        html.Header([html.H2(f"Question {number}"), html.Span(points_text(question.points))]),
        html.P(wording, className="wording"),
        model,
        *_controls(work, number, question, id),
        html.Div(status(work, question), id=id("status"), role="status"),
        html.Div(id=id("feedback")),
        *outcome(work, question),
    ]
    return html.Section(parts, className="card homework-question")


def _controls(
    work: StudentWork, number: int, question: HomeworkQuestion, id: Any
) -> list[Children]:
    name, closed = (
        html.Span(f"Answer {number}", className="visually-hidden"),
        is_closed(work, question),
    )
    if question.kind == "report":
        send = button("Hand in my report as it is now", id("report"), disabled=closed)
        return [row(link_button("Open my report", "/report"), send)]
    if goal := question.goal:
        if closed:
            return []
        models = names_by_id(entry for entry in work.models.all() if goals.suits(goal, entry))
        if not models:
            return [
                note(
                    f"Press “Open my data”, fit a model of {goal.target} in any lesson, and come back."
                )
            ]
        chooser = html.Label([name, select(id("model"), models, next(iter(models)))])
        return [row(chooser, button("Submit this model", id("submit"), "primary"))]
    latest, key = work.paper.response(question).latest, work.paper.key_of(question)
    if key and key.fault:
        return []
    text = text_of(question, latest) if latest else ""
    box: Children
    if question.kind == "choice":
        options = [
            own | {"disabled": closed} for own in select_options(question.shuffled(work.user.owner))
        ]
        box = html.Fieldset([html.Legend(name), dbc.RadioItems(options, text, id=id("box"))])
    elif question.kind == "written":
        area = dbc.Textarea(
            id=id("box"), value=text, rows=5, submit_on_enter=False, readonly=closed
        )
        box = html.Label([name, area], className="w-100")
    elif key and question.is_label:
        chooser = select(id("box"), key.choices, text, "Choose…")
        chooser.disabled = closed
        box = html.Label([name, chooser])
    else:
        field = dbc.Input(id=id("box"), value=text, size="sm", autocomplete="off", readonly=closed)
        box = row(
            html.Label([name, field]), button("Check", id("check"), "primary", disabled=closed)
        )
    return [
        box,
        dcc.Store(id=id("typed")),
        dcc.Store(id=id("saved"), data=_saved(work, question, text)),
        html.P("Not saved yet.", id=id("unsaved"), className="note", hidden=True),
    ]


def _saved(work: StudentWork, question: HomeworkQuestion, text: str) -> dict[str, str]:
    """What `drafts.js` compares the box with, and a name for this drawing of the page."""
    key = f"draft:{work.user.owner}:{work.assignment.id}:{question.id}"
    return {"key": key, "text": text, "page": new_id()}


def _work_on(id: dict[str, str]) -> tuple[StudentWork, HomeworkQuestion]:
    work = StudentWork(visible_assignment(id["assignment"]), current_user())
    if not work.paper.is_opened or all(own.id != id["question"] for _, own in work.questions):
        redraw()
        raise InputError("Your teacher has changed the assignment, so this page was drawn again.")
    return work, work.assignment.question(id["question"])


def _refresh(work: StudentWork, question: HomeworkQuestion, **more: dict[str, Any]) -> None:
    """Bring a question's status, and the receipt, up to date."""
    for part, props in ({"status": {"children": status(work, question)}} | more).items():
        set_props(_id(part, question.id, work.assignment.id), props)
    set_props("paper-receipt", {"children": receipt(work)})


clientside_callback(
    ClientsideFunction("drafts", "keep"),
    Output(_matched("unsaved"), "hidden"),
    Input(_matched("box"), "value"),
    Input(_matched("saved"), "data"),
)
clientside_callback(
    ClientsideFunction("drafts", "saveSoon"),
    Input(_matched("box"), "value"),
    Input(_matched("box"), "n_blur"),
    prevent_initial_call=True,
)


@on_change(
    _matched("typed"),
    State(_matched("saved"), "data"),
    prop="data",
    output=Output(_matched("saved"), "data"),
)
def save_typed(typed: dict[str, Any] | None, known: dict[str, str]) -> Any:
    if not typed:
        return no_update
    work, question = _work_on(ctx.inputs_list[0]["id"])
    work.save(question, text := typed.get("text") or "", known["page"], known["text"])
    _refresh(work, question)
    return known | {"text": text.strip()}


@callback(
    Output(_matched("feedback"), "children"),
    Input(_matched("check"), "n_clicks"),
    Input(_matched("box"), "n_submit"),  # Enter checks too
    State(_matched("box"), "value"),
    prevent_initial_call=True,
)
def check(clicks: int | None, enters: int | None, typed: str | None) -> Children:
    if not (clicks or enters):
        return no_update
    work, question = _work_on(ctx.outputs_list["id"])
    try:
        work.check(question, typed or "")
    except InputError as error:
        return alert(str(error), "info")
    finally:
        closed = is_closed(work, question)
        _refresh(work, question, box={"readonly": closed}, check={"disabled": closed})
    return None


@on_click(
    _matched("submit"),
    State(_matched("model"), "value"),
    output=Output(_matched("feedback"), "children", allow_duplicate=True),
)
def submit_model(entry_id: str) -> Children:
    (work, question), now = _work_on(ctx.outputs_list["id"]), time.time()
    job = work.user.start_once(
        lambda job: work.submit_model(job, question, entry_id, now), question.id + entry_id
    )
    return show_job(
        job,
        lambda _: _refresh(work, question, submit={"disabled": is_closed(work, question)}),
        "Scoring",
    )


@on_click(_matched("report"))
def hand_in_report() -> None:
    work, question = _work_on(ctx.triggered_id)
    work.hand_in_report(question)
    _refresh(work, question)


@on_click(_matched("settings"))
def open_settings() -> None:
    work, question = _work_on(ctx.triggered_id)
    if question.run and not question.goal:  # a goal's model is the teacher's own answer
        data = work.take_data()
        go_to(open_run(work.user, data.id, question.run.but(source=data.source)))


@on_click("paper-data", ASSIGNMENT_ID)
def open_data(id: str) -> None:
    StudentWork(visible_assignment(id), current_user()).take_data()
    go_to("/data")


@on_click(
    "paper-hand-in",
    State(_id("box", ALL, ALL), "value"),
    State(_id("saved", ALL, ALL), "data"),
    ASSIGNMENT_ID,
    output="paper-receipt",
)
def hand_in(_: Any, saved: list[dict[str, str]], id: str) -> Children:
    """Only what was typed here is saved, since another device may have newer answers."""
    work = StudentWork(visible_assignment(id), current_user())
    questions = {question.id: question for _, question in work.questions}
    for box, known in zip(ctx.states_list[0], saved, strict=True):
        question, typed = questions.get(box["id"]["question"]), box.get("value") or ""
        if question and typed.strip() != known["text"]:
            work.save(question, typed, known["page"], known["text"])
    work.hand_in()
    return receipt(work)


@on_click("paper-solutions", ASSIGNMENT_ID)
def show_solutions(id: str) -> None:
    StudentWork(visible_assignment(id), current_user()).see_solutions()
    redraw()


@on_click("preview-again", ASSIGNMENT_ID)
def clear_preview(id: str) -> None:
    cleared = {"responses": {}, "receipts": (), "saw_solutions": False, "told_at": None}
    teachers_assignment(id).change_paper(visitor().owner, lambda paper: paper.but(**cleared))
    redraw()
