"""The marks of a class's released assignments, and everything that its students handed in."""

import io
import zipfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import UTC, datetime
from typing import NamedTuple

from analytics.base.progress import Progress
from analytics.classroom.classes import Classroom
from analytics.classroom.gradebook_files import GRADEBOOK_FORMATS, GradeColumn, gradebook_file
from analytics.classroom.homework.assignments import Assignment, assignments_of
from analytics.classroom.homework.files import SUFFIX, save_assignment
from analytics.classroom.homework.goals import wording_of
from analytics.classroom.homework.marking import (
    QuestionMark,
    marks_of,
    solution_of,
    text_of,
    total_of,
)
from analytics.classroom.homework.records import AssignmentRecord, Paper
from analytics.classroom.roster import Roster
from analytics.export.tables import Cell, write_rows
from analytics.jobs.jobs import Job
from analytics.words import safe_name, unique_name
from analytics.workspace.my_report.document import ReportDocument

ANSWER_COLUMNS: list[Cell] = [
    *("Student", "Number", "Question", "Wording", "Answer", "Given (UTC)", "Late", "Tries"),
    *("Right answer", "Points", "Out of", "Comment"),
]
ReportWriter = Callable[[ReportDocument, str], bytes]  # given the report and its author


class MarkedPapers(NamedTuple):
    """One assignment's papers and marks, by student id."""

    record: AssignmentRecord
    papers: dict[str, Paper]
    marks: dict[str, list[QuestionMark]]

    @classmethod
    def of(cls, assignment: Assignment) -> "MarkedPapers":
        record, papers = assignment.record, assignment.papers()
        return cls(record, papers, {id: marks_of(record, paper) for id, paper in papers.items()})

    def totals(self) -> GradeColumn:
        record, totals, feedback = self.record, {}, {}
        for id, paper in self.papers.items():
            totals[id] = total_of(record, paper, self.marks[id])
            comments = (paper.response(question).comment for question in record.questions)
            lines = [f"Question {at}: {text}" for at, text in enumerate(comments, 1) if text]
            late = ["Some answers were late."] * any(mark.is_late for mark in self.marks[id])
            feedback[id] = " ".join(late + lines)
        return GradeColumn(record.title, record.points, totals, feedback)

    def by_question(self) -> list[GradeColumn]:
        return [
            GradeColumn(
                f"Question {place + 1}",
                question.worth,
                {id: marks[place].points for id, marks in self.marks.items()},
            )
            for place, question in enumerate(self.record.questions)
        ]


def marked_papers(room: Classroom) -> Iterator[MarkedPapers]:
    return map(MarkedPapers.of, assignments_of(room, released=True))


def gradebook(room: Classroom, format: str) -> tuple[str, bytes]:
    return _gradebook(room, marked_papers(room), format)


def class_archive(
    job: Job, room: Classroom, write_report: ReportWriter, more: Mapping[str, bytes]
) -> bytes:
    """A ZIP of the gradebooks and `more` files, with a folder for each assignment."""
    file, folders, marked = io.BytesIO(), set[str](), list(marked_papers(room))
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as packed:
        gradebooks = (_gradebook(room, marked, format) for format in GRADEBOOK_FORMATS if marked)
        for name, content in (*gradebooks, *more.items()):
            packed.writestr(_file_name(name, set()), content)
        for assignment in assignments_of(room):
            folder = _file_name(assignment.record.title, folders)
            packed.writestr(f"{folder}/{folder}{SUFFIX}", save_assignment(assignment))
            for own in (own for own in marked if own.record.id == assignment.id):
                packed.writestr(f"{folder}/Answers.csv", write_rows([*_answers(room, own)]))
                for name, content in _reports(job, assignment, own, write_report):
                    packed.writestr(f"{folder}/Reports/{name}.docx", content)
    return file.getvalue()


def _gradebook(room: Classroom, marked: Iterable[MarkedPapers], format: str) -> tuple[str, bytes]:
    totals, details = [], dict[str, list[GradeColumn]]()
    for own in marked:
        totals.append(own.totals())
        details[unique_name(own.record.title, set(details))] = own.by_question()
    return gradebook_file(room, totals, format, details)


def _answers(room: Classroom, marked: MarkedPapers) -> Iterator[list[Cell]]:
    yield ANSWER_COLUMNS
    for id, student in Roster(room).everyone().items():
        paper = marked.papers.get(id, Paper())
        questions = zip(marked.record.questions, marked.marks.get(id, ()), strict=False)
        for number, (question, mark) in enumerate(questions, 1):
            given, response = mark.answer, paper.response(question)
            yield [
                *(student.name, student.number, number, wording_of(question)),
                text_of(question, given) if given else "",
                f"{datetime.fromtimestamp(given.at, UTC):%Y-%m-%d %H:%M:%S}" if given else "",
                "yes" * mark.is_late,
                len(response.tries) if question.has_tries else None,
                *(
                    " | ".join(solution_of(question, paper)),
                    mark.points,
                    question.points,
                    response.comment,
                ),
            ]


def _reports(
    job: Job, assignment: Assignment, marked: MarkedPapers, write_report: ReportWriter
) -> Iterator[tuple[str, bytes]]:
    """Every copy that was kept: a student who handed in again after the due time has two."""
    students, names = Roster(assignment.room).everyone(), set[str]()
    questions = [question for question in marked.record.questions if question.kind == "report"]
    for id, paper in marked.papers.items():
        responses = map(paper.response, questions)
        for given in (one for own in responses for one in own.answers):
            author = students[id].label
            job.status = Progress(text=f"{marked.record.title}: the report of {author}")
            document = ReportDocument.from_bytes(assignment.report_of(id, given.model))
            late = ", late" * (given.at > paper.due(marked.record))
            yield _file_name(author + late, names), job.call(write_report, document, author)


def _file_name(text: str, taken: set[str]) -> str:
    """A name that any system can unpack, and that is not yet taken, whatever its case."""
    name = safe_name(text)
    unique = unique_name(name.casefold(), taken)
    taken.add(unique)
    return name + unique.removeprefix(name.casefold())
