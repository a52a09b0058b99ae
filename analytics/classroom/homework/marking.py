"""What each answer earns. A mark is worked out whenever it is needed, so a mended key counts at once."""

import time
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

from analytics.classroom.homework.assignments import Assignment
from analytics.classroom.homework.models import attach_models
from analytics.classroom.homework.records import (
    LONGEST_TEXT,
    AnswerKey,
    AssignmentRecord,
    GivenAnswer,
    HomeworkQuestion,
    Paper,
)
from analytics.errors import InputError
from analytics.numerals import readings
from analytics.words import number

MAX_MISTAKES = 3


class QuestionMark(NamedTuple):
    points: float | None  # None while it waits for the teacher, or for its key
    automatic: float | None
    answer: GivenAnswer | None = None  # the one that counts
    is_right: bool | None = None
    is_late: bool = False
    is_outdated: bool = False  # the answer or its worth has changed since the teacher marked it

    @property
    def is_waiting(self) -> bool:
        return self.points is None or self.is_outdated


def is_right(question: HomeworkQuestion, key: AnswerKey | None, given: GivenAnswer) -> bool:
    if question.goal:
        return question.goal.is_reached(given.score)
    if question.kind == "choice":
        return int(given.text) in question.right
    return bool(key and given.model and _matches(key, given.text, question.tolerance))


def counted(
    record: AssignmentRecord, question: HomeworkQuestion, paper: Paper
) -> list[GivenAnswer]:
    """The answers that can earn points. One that was typed but never checked is a last try."""
    response = paper.response(question)
    if question.has_tries:
        return response.answers[: max(record.tries, len(response.tries))]
    in_time = [given for given in response.answers if not paper.is_over(record, given.at)]
    versions = in_time or response.answers
    if question.kind != "report":  # going back to an earlier answer does not make that late
        return [given for given in versions if given.text == versions[-1].text][:1]
    return versions[-1:]


def mark_of(record: AssignmentRecord, question: HomeworkQuestion, paper: Paper) -> QuestionMark:
    answers, due = counted(record, question, paper), paper.due(record)
    key = paper.key_of(question) if question.figure else None
    if question.lacks:
        return QuestionMark(0, 0)
    if key and key.fault and paper.is_opened:
        mark = QuestionMark(None, question.points)
    elif not answers:
        mark = QuestionMark(None, 0.0)
    elif not question.is_automatic or (question.figure and not key):
        mark = QuestionMark(None, None, answers[-1])
    else:
        right = next((given for given in answers if is_right(question, key, given)), None)
        share = 1 - record.late_penalty if right and right.at > due else 1
        earned = question.points * share if right and not paper.is_over(record, right.at) else 0.0
        mark = QuestionMark(None, round(earned, 4), right or answers[-1], bool(right))
    response = paper.response(question)
    mark = mark._replace(points=mark.automatic, is_late=bool(mark.answer and mark.answer.at > due))
    if (given := response.points) is None:
        return mark
    is_outdated = given > question.points or bool(mark.answer and mark.answer.at > response.seen)
    return mark._replace(points=min(given, question.points), is_outdated=is_outdated)


def marks_of(record: AssignmentRecord, paper: Paper) -> list[QuestionMark]:
    return [mark_of(record, question, paper) for question in record.questions]


def total_of(record: AssignmentRecord, paper: Paper, marks: Sequence[QuestionMark]) -> float | None:
    """None while any answer is unmarked, or if they have not begun and still have time."""
    points, now = [mark.points for mark in marks], time.time()
    has_begun = any(mark.answer or mark.points for mark in marks)
    has_time = now <= paper.due(record) and not paper.has_marks(record, now)
    if None in points or (has_time and not has_begun):
        return None
    return round(sum(filter(None, points)), 4)


def give_mark(
    assignment: Assignment,
    student_id: str,
    question: HomeworkQuestion,
    points: float | None,
    comment: str,
    seen: float,
) -> Paper:
    """Points stand in place of the automatic ones, unless None. `seen` is the time of the answer read."""
    if points is not None and not 0 <= points <= question.points:
        raise InputError(f"Give from 0 to {number(question.points)} points.")
    if len(comment) > LONGEST_TEXT:
        raise InputError(f"A comment can have up to {LONGEST_TEXT:,} characters.")
    given = {"points": points, "comment": comment.strip(), "seen": seen}
    with assignment.store.transaction():
        student = assignment.room.student(student_id)
        return assignment.change_response(student.id, question, lambda old: old.but(**given))


def extend(assignment: Assignment, student_id: str, due: float | None) -> None:
    """Give one student a later due time. Work that was late is judged by it too."""
    if due is not None and due <= assignment.record.due:
        raise InputError("An extension must end after the class's due time.")
    with assignment.store.transaction():
        student = assignment.room.student(student_id)
        assignment.change_paper(student.id, lambda paper: paper.but(extension=due))
        assignment.change()  # a holdout stays secret until the last extension ends


def release_marks(assignment: Assignment) -> None:
    attach_models(assignment)
    if assignment.record.marks_released is None:
        assignment.change(marks_released=time.time())
        assignment.announce(f"The marks of “{assignment.record.title}” are out.")


def text_of(question: HomeworkQuestion, given: GivenAnswer) -> str:
    """An answer in words."""
    if question.kind == "choice":
        return question.choices[int(given.text)] if given.text else ""
    if goal := question.goal:
        score = "could not be scored" if given.score is None else goal.show(given.score)
        return f"{given.text}: {score}"
    return given.text


def solution_of(question: HomeworkQuestion, paper: Paper) -> list[str]:
    """The right answers in this paper's variant, if the question has any."""
    if key := paper.key_of(question):
        labels = [key.printed, *(other for other in key.tied if isinstance(other, str))]
        return list(dict.fromkeys(labels))
    return [question.choices[place] for place in question.right]


class QuestionSummary(NamedTuple):
    question: HomeworkQuestion
    answered: int
    unmarked: int
    share: float | None  # of the points, among the answers that are marked
    right_at_once: float | None
    mistakes: list[tuple[str, int]]  # the commonest, each with how many students made it


def summarise_answers(
    record: AssignmentRecord, question: HomeworkQuestion, papers: Iterable[Paper]
) -> QuestionSummary:
    marks, firsts, mistakes = [], [], Counter[str]()
    for paper in papers:
        if (mark := mark_of(record, question, paper)).answer:
            marks.append(mark)
        if mark.is_right is not None:
            key, answers = paper.key_of(question), counted(record, question, paper)
            wrong = [given for given in answers if not is_right(question, key, given)]
            firsts.append(answers[0] not in wrong)
            mistakes.update({_mistake(question, key, given) for given in wrong})
        elif comment := paper.response(question).comment:
            mistakes.update([comment] if (mark.points or 0) < question.points else [])
    points = [mark.points for mark in marks if mark.points is not None]
    return QuestionSummary(
        question,
        len(marks),
        sum(mark.is_waiting for mark in marks),
        sum(points) / len(points) / question.points if points and question.points else None,
        sum(firsts) / len(firsts) if firsts else None,
        mistakes.most_common(MAX_MISTAKES),
    )


def _mistake(question: HomeworkQuestion, key: AnswerKey | None, given: GivenAnswer) -> str:
    """A wrong number means nothing beyond its own variant, so it goes by where it was read."""
    if question.goal:
        return f"{given.model_name}, which fell short"
    if not key:
        return text_of(question, given)
    if not given.model:
        return "An answer without the model"
    if question.is_label:
        return given.text
    read = (place for place, printed in key.nearby.items() if _is_copy(printed, given.text))
    return next(read, "Some other number")


def _is_copy(printed: str, typed: str) -> bool:
    """Whether the text is that figure, with or without its per cent sign."""
    figure = readings(printed)[:1] + readings(printed.removesuffix("%"))[:1]
    return not set(figure).isdisjoint(readings(typed))


def _matches(key: AnswerKey, typed: str, tolerance: float = 0) -> bool:
    with suppress(InputError):  # a draft need not be a number
        return not key.fault and key.answer.matches_printed(typed, tolerance)
    return False
