"""What a student is told of their answers: that they are saved, the receipt, and in time the marks."""

import time

from dash import html

from analytics.classroom.homework.answering import StudentWork, receipt_code
from analytics.classroom.homework.marking import (
    counted,
    is_right,
    mark_of,
    marks_of,
    solution_of,
    text_of,
    total_of,
)
from analytics.classroom.homework.records import GivenAnswer, HomeworkQuestion
from analytics.words import count, listed, number, quoted
from components.widgets import Children, alert, icon, note
from pages.homework.common import badge, points_text, when

NO_ANSWER = "This question has no answer in your rows, so you get its points."


def is_closed(work: StudentWork, question: HomeworkQuestion) -> bool:
    """Whether another answer could change nothing."""
    record, paper = work.assignment.record, work.paper
    if question.has_tries:
        tries, key = paper.response(question).tries, paper.key_of(question)
        return len(tries) >= record.tries or any(is_right(question, key, given) for given in tries)
    in_time = any(not paper.is_over(record, own.at) for own in counted(record, question, paper))
    return in_time and paper.is_over(record, time.time())


def status(work: StudentWork, question: HomeworkQuestion) -> Children:
    record, paper = work.assignment.record, work.paper
    response, key = paper.response(question), paper.key_of(question)
    if key and key.fault:
        return alert(NO_ANSWER, "info")
    lines: list[Children] = []
    for given in response.tries if question.has_tries else ():
        right = is_right(question, key, given)
        verdict = (
            ("Reached" if right else "Not reached")
            if question.goal
            else "Right"
            if right
            else "Not right"
        )
        sign = icon("check-circle-fill" if right else "x-circle")
        words: list[Children] = [
            sign,
            f" {verdict}: {text_of(question, given)} ",
            *_flags(work, given),
        ]
        lines.append(html.P(words, className="right" if right else "wrong"))
    closed, draft = is_closed(work, question), response.draft
    if draft and draft.text and not (closed and question.has_tries):
        done = f"Handed in {quoted(draft.text)}," if question.kind == "report" else "Saved"
        lines.append(
            note(
                [f"{done} {when(draft.at)}. {_advice(work, question, draft)}", *_flags(work, draft)]
            )
        )
    if question.kind == "written" and response.tries:
        versions = [
            html.P(f"{when(own.at)}: {own.text}", className="wording") for own in response.tries
        ]
        about = (
            f"{count(len(versions), 'other version')}, from another tab or from before it was due"
        )
        lines.append(html.Details([html.Summary(about), *versions]))
    if question.has_tries and not any(is_right(question, key, given) for given in response.tries):
        left = max(record.tries - len(response.tries), 0)
        lines.append(note(f"{count(left, 'try', 'tries')} left, of {record.tries}."))
    return lines


def outcome(work: StudentWork, question: HomeworkQuestion) -> list[Children]:
    """The mark and the solution, each once its time has come."""
    record, paper, parts = work.assignment.record, work.paper, []
    if paper.has_marks(record, time.time()):
        points, comment = mark_of(record, question, paper).points, paper.response(question).comment
        tone = "success" if points == question.points else "warning"
        earned = (
            "Not marked yet"
            if points is None
            else f"{number(points)} of {points_text(question.points)}"
        )
        parts.append(
            html.Div([html.Strong(f"{earned}. "), comment], className=f"alert alert-{tone} wording")
        )
    if paper.saw_solutions and ((answer := solution_of(question, paper)) or question.solution):
        title = (
            f"The answer is {listed((quoted(own, 400) for own in answer), 12, 'or')}. "
            if answer
            else "Solution. "
        )
        parts.append(
            html.Div(
                [html.Strong(title), question.solution], className="alert alert-secondary wording"
            )
        )
    return parts


def total_line(work: StudentWork) -> Children:
    record, paper = work.assignment.record, work.paper
    if not paper.has_marks(record, time.time()):
        return None
    if (total := total_of(record, paper, marks_of(record, paper))) is None:
        return html.H2("Some of your answers are not marked yet")
    return html.H2(f"Your mark: {number(total)} of {points_text(record.points)}")


def receipt(work: StudentWork) -> Children:
    record, paper = work.assignment.record, work.paper
    if not paper.receipts:
        return note("What is saved counts even if you forget this. Handing in gives you a receipt.")
    last = paper.receipts[-1]
    if last.code != receipt_code(work.assignment, work.user.owner, paper):
        again = " Hand in again for a new one." * (not paper.is_over(record, time.time()))
        return note(f"You have changed an answer since receipt {last.code}.{again}")
    items = []
    for place, question in work.questions:
        answers = counted(record, question, paper)
        said = (
            [f"{quoted(text_of(question, answers[-1]))} ", *_flags(work, answers[-1])]
            if answers
            else ["no answer"]
        )
        items.append(html.Li(said, value=str(place)))
    title = html.Strong(f"Receipt {last.code}")
    return alert(
        [title, f", {when(last.at)}. Your teacher sees the same code.", html.Ol(items)], "success"
    )


def _advice(work: StudentWork, question: HomeworkQuestion, draft: GivenAnswer) -> str:
    if question.figure and not draft.model:
        return "It earns nothing until a model on your board shows this figure. "
    return "If you do not check it, it counts as a last try. " * question.has_tries


def _flags(work: StudentWork, given: GivenAnswer) -> list[Children]:
    if work.paper.is_over(work.assignment.record, given.at):
        return [badge("after the solutions", "bad")]
    return [badge("late", "bad")] if given.at > work.paper.due(work.assignment.record) else []
