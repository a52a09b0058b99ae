"""The teacher's Mark tab: one question across the class, with each student's model beside it.

`marking.js` moves between the answers, and saves each mark through a route of its own, so that a
quick typist never waits for a redraw.
"""

from collections import Counter
from typing import Any

import htpy as h
from dash import State, dcc, html
from flask import Blueprint, request

from analytics.base.report import Table
from analytics.classroom.classes import Student
from analytics.classroom.homework import goals
from analytics.classroom.homework.assignments import Assignment
from analytics.classroom.homework.marking import (
    QuestionMark,
    give_mark,
    mark_of,
    solution_of,
    text_of,
)
from analytics.classroom.homework.models import StudentModels, attach_models
from analytics.classroom.homework.preparing import missing_keys, prepare_papers
from analytics.classroom.homework.records import (
    AssignmentRecord,
    GivenAnswer,
    HomeworkQuestion,
    Paper,
)
from analytics.classroom.roster import Roster, RosterEntry
from analytics.numerals import AMOUNT, read_number
from analytics.storage.records import Entry
from analytics.words import count
from analytics.workspace.my_report.document import ReportDocument
from analytics.workspace.user import User
from components.report.my_report import body_html, docx_file
from components.report.report import block_html, report_html
from components.server.context import current_user
from components.server.errors import explain
from components.shell.downloads import offer_download
from components.shell.navigation import redraw
from components.shell.page import Query
from components.shell.progress import show_job
from components.widgets import Children, Html, alert, button, empty, icon, note, on_change, on_click
from pages.classroom.common import row, with_id
from pages.homework.common import ASSIGNMENT_ID, address, points_text, teachers_assignment, when

routes = Blueprint("marking", __name__)
CHOSEN = State("marking-chosen", "data")  # the question and the student
KEYS = (
    "Type the points and press Enter for the next student. ↑ and ↓ move too. Tab goes to the comment, "
    "and Alt with a number reuses one. A blank keeps the automatic mark."
)


def marking_tab(assignment: Assignment, query: Query) -> Children:
    attach_models(assignment)
    record, papers, students = (
        assignment.record,
        assignment.papers(),
        Roster(assignment.room).everyone(),
    )
    if not (record.questions and papers):
        return empty("people", "There is nothing to mark yet.")
    marks = {
        own.id: {id: mark_of(record, own, paper) for id, paper in papers.items()}
        for own in record.questions
    }
    waiting = {id: sum(mark.is_waiting for mark in own.values()) for id, own in marks.items()}
    first = next((own for own in record.questions if waiting[own.id]), record.questions[0])
    question = with_id(record.questions, query.get("question")) or first
    links = [
        dcc.Link(
            [
                f"Question {place}",
                html.Span(waiting[own.id], className="badge") if waiting[own.id] else None,
            ],
            href=address(record.id, "mark", question=own.id),
            className="active" * (own is question),
        )
        for place, own in enumerate(record.questions, 1)
    ]
    own = marks[question.id]
    order = sorted(
        papers.keys() & students.keys(),
        key=lambda id: (not own[id].answer, students[id].name.casefold()),
    )
    comments = Counter(paper.response(question).comment for paper in papers.values())
    usual = {
        paper.response(question).comment: paper.response(question).points
        for paper in papers.values()
    }
    sheet = h.chalk_marking(data_assignment=record.id, data_question=question.id)[
        h.datalist("#reused-comments")[
            (
                h.option(value=text, data_points=_typed(usual[text]))
                for text, _ in comments.most_common()
                if text
            )
        ],
        h.ol(".reused", aria_label="Comments to reuse"),
        (_answer_row(record, question, id, students[id], papers[id], own[id]) for id in order),
    ]
    wording = goals.wording_of(question)
    solution = html.Details(
        [html.Summary("Your solution"), html.P(question.solution, className="wording")]
    )
    is_stale = any(paper.responses and missing_keys(record, paper) for paper in papers.values())
    again = alert(["Some keys are out of date. ", button("Mark again", "marking-again")], "warning")
    left = [
        html.P([html.Strong(wording), f" ({points_text(question.points)})"], className="wording"),
        solution if question.solution else None,
        note(KEYS),
        html.Div(again if is_stale else None, id="marking-status"),
        Html(sheet),
    ]
    beside = html.Aside(note("Choose an answer to see the student's model."), id="marking-beside")
    return [
        html.Div(links, className="tab-list"),
        dcc.Store(id="marking-chosen"),
        html.Div([html.Div(left), beside], className="marking", key=question.id),
    ]


def _typed(points: float | None) -> str:
    return "" if points is None else f"{points:g}"


def _answer_row(
    record: AssignmentRecord,
    question: HomeworkQuestion,
    id: str,
    student: RosterEntry,
    paper: Paper,
    mark: QuestionMark,
) -> h.Node:
    response, given, key = paper.response(question), mark.answer, paper.key_of(question)
    flags = [
        given and paper.is_over(record, given.at) and "after the solutions",
        given and mark.is_late and f"late: {when(given.at)}",
        mark.is_outdated and "changed since you marked it",
        given and question.figure and not given.model and "no model",
        key and key.fault and "no answer in this variant",
    ]
    others = [own for own in response.answers if own != given]
    earlier = [h.p(".wording")[f"{when(own.at)}: {text_of(question, own)}"] for own in others]
    verdict = {True: "right", False: "wrong", None: "wording"}[mark.is_right]
    box = {"class_": "form-control form-control-sm", "autocomplete": "off"}
    return h.section(
        class_=["answer", {"to-mark": mark.is_waiting}],
        data_student=id,
        data_seen=repr(given.at if given else 0),
    )[
        h.header[h.strong[student.label], (h.span(".state.bad")[flag] for flag in flags if flag)],
        h.p(class_=verdict)[
            text_of(question, given),
            key and h.small[f" The key is {' or '.join(solution_of(question, paper))}."],
        ]
        if given
        else h.p(".note")["No answer"],
        bool(earlier) and h.details[h.summary[count(len(earlier), "other answer")], earlier],
        h.div(".giving")[
            h.input(
                name="points",
                value=_typed(response.points),
                placeholder=_typed(mark.automatic),
                inputmode="decimal",
                aria_label=f"Points for {student.label}",
                **box,
            ),
            h.input(
                name="comment",
                value=response.comment,
                placeholder="Comment",
                list="reused-comments",
                aria_label=f"Comment for {student.label}",
                **box,
            ),
            h.output,
        ],
    ]


@routes.post("/homework/mark")
def save_mark() -> dict[str, Any]:
    request.max_content_length = 2**16
    form = request.form
    try:
        assignment, typed = teachers_assignment(form.get("assignment", "")), form.get("points", "")
        points = read_number(typed, "Points", AMOUNT) if typed.strip() else None
        question = assignment.question(form.get("question", ""))
        given = (points, form.get("comment", ""), form.get("seen", 0.0, type=float))
        paper = give_mark(assignment, form.get("student", ""), question, *given)
    except Exception as error:
        return {"error": explain(error)}
    return {"waiting": mark_of(assignment.record, question, paper).is_waiting}


def _chosen_answer(
    assignment: Assignment, chosen: dict[str, str]
) -> tuple[Student, HomeworkQuestion, GivenAnswer | None]:
    student = assignment.room.student(chosen["student"])
    question = assignment.question(chosen["question"])
    mark = mark_of(assignment.record, question, assignment.paper(student.id))
    return student, question, mark.answer


@on_change("marking-chosen", ASSIGNMENT_ID, prop="data", output="marking-beside")
def show_beside(chosen: dict[str, str], id: str) -> Children:
    assignment = teachers_assignment(id)
    student, question, given = _chosen_answer(assignment, chosen)
    if question.kind == "report":
        if not given:
            return note(f"{student.nickname} has handed in no report.")
        document = ReportDocument.from_bytes(assignment.report_of(student.id, given.model))
        saving = row(
            button([icon("download"), " Word file"], "marking-docx"), html.Div(id="marking-file")
        )
        return [saving, Html(body_html(document))]
    theirs = User(assignment.room.workspace, student.id)
    entry = _model_of(assignment, theirs, question, given.model if given else "")
    if not entry:
        gone = f"“{given.model_name}” has since been removed." if given and given.model else ""
        return note(gone or f"{student.nickname} has no model of this assignment's data.")
    settings = Table(
        title="Settings", columns=["Setting", "Value"], rows=[*entry.settings.items()], headers=1
    )
    return Html(
        [
            h.h2[f"{student.nickname}: {entry.name}"],
            report_html(theirs.board.report(entry.id), folded=True),
            h.details[h.summary["Its settings"], block_html(settings)],
        ]
    )


def _model_of(
    assignment: Assignment, theirs: User, question: HomeworkQuestion, id: str
) -> Entry | None:
    """The model that the answer came from, or else the likeliest: of the method asked, and the latest."""
    entries = StudentModels(assignment, theirs).all()
    if id:
        return with_id(entries, id)
    if run := question.run:
        asked = (run.method, run.target, run.options, run.inputs, run.split)

        def differences(entry: Entry) -> list[bool]:
            own = entry.run
            parts = (own.method, own.target, own.options, own.inputs, own.split)
            return [theirs != wanted for theirs, wanted in zip(parts, asked, strict=True)]

        entries.sort(key=differences)
    return next(iter(entries), None)


@on_click("marking-docx", CHOSEN, ASSIGNMENT_ID, output="marking-file")
def download_report(chosen: dict[str, str], id: str) -> Children:
    assignment = teachers_assignment(id)
    student, _, given = _chosen_answer(assignment, chosen)
    document = ReportDocument.from_bytes(
        assignment.report_of(student.id, given.model if given else "")
    )
    return offer_download(
        f"{student.nickname}.docx", lambda job: job.call(docx_file, document, student.nickname)
    )


@on_click("marking-again", ASSIGNMENT_ID, output="marking-status")
def mark_again(id: str) -> Children:
    assignment = teachers_assignment(id)
    job = current_user().start_once(
        lambda job: prepare_papers(job, assignment, list(assignment.papers())), f"keys {id}"
    )
    return show_job(job, lambda _: redraw(), "Marking")
