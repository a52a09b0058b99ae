"""The teacher's Students tab, with extensions and the release of marks, and the Summary tab."""

import time

import htpy as h
from dash import State, html

from analytics.base.report import Table
from analytics.classroom.homework import goals
from analytics.classroom.homework.answering import receipt_code
from analytics.classroom.homework.assignments import Assignment
from analytics.classroom.homework.gradebook import MarkedPapers
from analytics.classroom.homework.marking import (
    QuestionSummary,
    extend,
    release_marks,
    summarise_answers,
)
from analytics.classroom.homework.records import Paper
from analytics.classroom.roster import Roster
from analytics.words import count, number
from components.forms.inputs import select
from components.shell.navigation import notify, redraw
from components.shell.progress import draw_blocks
from components.widgets import (
    Children,
    Html,
    button,
    confirm_button,
    empty,
    link_button,
    note,
    on_click,
    on_confirm,
)
from pages.classroom.common import card, row
from pages.homework.common import (
    ASSIGNMENT_ID,
    address,
    read_time,
    stacked,
    teachers_assignment,
    time_box,
    when,
)


def students_tab(assignment: Assignment) -> Children:
    marked, students = MarkedPapers.of(assignment), Roster(assignment.room).everyone()
    record, totals, rows = marked.record, marked.totals(), []
    for id in (id for id in students if id in marked.papers):
        paper, marks = marked.papers[id], marked.marks[id]
        cells = [
            (
                "?"
                if mark.points is None or mark.is_outdated
                else number(mark.points)
                if mark.answer or mark.points
                else ""
            )
            + " late" * mark.is_late
            for mark in marks
        ]
        total, until = totals.mark(id), when(paper.extension) if paper.extension else ""
        rows.append(
            [
                students[id].label,
                _state(assignment, id, paper),
                *cells,
                "" if total is None else number(total),
                until,
            ]
        )
    questions = (f"Q{place}" for place in range(1, len(record.questions) + 1))
    table = Table(
        title=f"Due {when(record.due)}",
        columns=["Student", "State", *questions, f"Of {number(record.points)}", "Extension"],
        rows=rows,
        headers=1,
        note="“?” waits for you to mark it. Saved answers count even if they were not handed in.",
    )
    unmarked = sum(mark.is_waiting for marks in marked.marks.values() for mark in marks)
    extending = card(
        "Extend a deadline",
        stacked(
            "Student",
            "",
            select(
                "extend-student", {id: own.label for id, own in students.items()}, "", "Choose…"
            ),
        ),
        stacked(
            "Until",
            "Leave it blank to take an extension back.",
            time_box("extend-until", record.due + 86_400),
        ),
        row(button("Extend", "extend-go")),
    )
    left = html.Div([_marks_card(assignment, unmarked), extending], className="questions")
    return html.Div(
        [left, draw_blocks([table]) if rows else empty("people", "Nobody has joined yet.")],
        className="split homework",
    )


def _state(assignment: Assignment, student_id: str, paper: Paper) -> str:
    for last in paper.receipts[-1:]:
        is_changed = last.code != receipt_code(assignment, student_id, paper)
        return f"receipt {last.code}, {when(last.at)}" + ", changed since" * is_changed
    return (
        "working"
        if paper.responses and paper.is_opened
        else "opened"
        if paper.is_opened
        else "not opened"
    )


def _marks_card(assignment: Assignment, unmarked: int) -> Children:
    record = assignment.record
    waiting = f"{count(unmarked, 'answer')} to mark." if unmarked else "Nothing waits to be marked."
    mark = link_button("Mark", address(record.id, "mark"))
    if record.marks_released:
        about = "Students see their marks and your comments, and any change to them at once."
        return card(
            "Marks", html.P(waiting), note(about), row(mark, button("Hide the marks", "marks-hide"))
        )
    question = f"Show students their marks and your comments? {waiting}"
    if time.time() < record.due:
        question += " It is not yet due, and this ends it for all who have no extension."
    about = "A student with an extension sees theirs when it ends."
    release = confirm_button("Release the marks", "marks-release", question, "primary")
    return card("Marks", html.P(waiting), note(about), row(mark, release))


@on_click(
    "extend-go", State("extend-student", "value"), State("extend-until", "value"), ASSIGNMENT_ID
)
def extend_deadline(student_id: str, until: str | None, id: str) -> None:
    assignment, due = teachers_assignment(id), read_time(until, "“Until”") if until else None
    extend(assignment, student_id, due)
    name = assignment.room.student(student_id).nickname
    is_told = assignment.paper(student_id).told_at is not None
    told = (
        " They have seen their marks or the solutions, so you must mark any new answer." * is_told
    )
    notify(f"{name} has until {when(due or assignment.record.due)}.{told}")
    redraw()


@on_confirm("marks-release", ASSIGNMENT_ID)
def show_marks(id: str) -> None:
    release_marks(teachers_assignment(id))
    redraw()


@on_click("marks-hide", ASSIGNMENT_ID)
def hide_marks(id: str) -> None:
    teachers_assignment(id).change(marks_released=None)
    redraw()


def summary_tab(assignment: Assignment) -> Children:
    """For the projector: the most missed question first, and no names."""
    record, papers = assignment.record, assignment.papers().values()
    summaries = [
        (place, summarise_answers(record, own, papers))
        for place, own in enumerate(record.questions, 1)
    ]
    if not any(summary.answered for _, summary in summaries):
        return empty(
            "bar-chart", "Once students answer, the questions that they missed are listed here."
        )
    summaries.sort(key=lambda own: _success(own[1]))
    about = h.p(".note")[
        "The most missed question comes first. No student is named, so you can project this."
    ]
    return Html([about, h.div(".blocks")[(_summary_card(*own, len(papers)) for own in summaries)]])


def _success(summary: QuestionSummary) -> float:
    return next((share for share in (summary.right_at_once, summary.share) if share is not None), 2)


def _summary_card(place: int, summary: QuestionSummary, students: int) -> h.Node:
    question = summary.question
    facts = [
        f"{summary.answered} of {students} answered.",
        summary.right_at_once is not None
        and question.has_tries
        and f"{summary.right_at_once:.0%} were right at their first try.",
        summary.share is not None and f"They earned {summary.share:.0%} of its points.",
        summary.unmarked > 0 and f"{count(summary.unmarked, 'answer')} to mark.",
    ]
    title = (
        "Commonest wrong answers"
        if question.is_automatic
        else "Commonest comments where points were lost"
    )
    mistakes = (h.li[h.b[count(times, "student")], ": ", text] for text, times in summary.mistakes)
    return h.section(".block.missed")[
        h.h2[f"{place}. ", goals.wording_of(question)],
        summary.share is not None
        and h.meter(value=str(summary.share), aria_label="Share of the points"),
        h.p[" ".join(fact for fact in facts if isinstance(fact, str))],
        bool(summary.mistakes) and [h.h3[title], h.ul[mistakes]],
    ]
