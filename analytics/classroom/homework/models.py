"""Finds the model behind a student's answer. Only a model of their own variant counts."""

from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from analytics.classroom.homework.assignments import Assignment
from analytics.classroom.homework.records import (
    AnswerKey,
    GivenAnswer,
    HomeworkQuestion,
    Paper,
    StudentResponse,
)
from analytics.errors import InputError
from analytics.storage.records import Entry
from analytics.workspace.user import User

SEALED = "Your test rows are sealed. Press “Open the test rows” above your model, and come back."
NO_MODEL = (
    "Your board has no model of this assignment's data with these settings. Press “Open these "
    "settings”, then “Fit model”."
)


@dataclass(frozen=True)
class StudentModels:
    assignment: Assignment
    user: User

    def all(self) -> list[Entry]:
        """The newest first."""
        table = self.assignment.paper(self.user.owner).table
        return [entry for entry in self.user.board.all()[::-1] if entry.run.source.data == table]

    def showing(self, question: HomeworkQuestion) -> Entry:
        """One whose report shows the figure that is asked for. Otherwise, says what to do."""
        paper, run = self.assignment.paper(self.user.owner), question.run
        key = paper.known_key(question)
        assert run and question.figure
        asked = (run.method, run.target, run.split)
        alike = [
            own for own in self.all() if (own.run.method, own.run.target, own.run.split) == asked
        ]
        for entry in alike:
            with suppress(InputError):
                shown = question.figure.read_from(self.user.board.report(entry.id))
                if AnswerKey.of(shown).prints_as(key.printed):
                    return entry
        source = self.assignment.datasets.get(paper.data_id).source
        for entry in alike:
            if (entry.run.source, entry.run.options) == (source, run.options):
                if key.needs_folds and not entry.is_cross_validated:
                    raise InputError("Press “Cross-validate” above your model, and come back.")
                if entry.run.sealed:
                    raise InputError(SEALED)
        raise InputError(NO_MODEL)

    def attach(self) -> None:
        """Give their models to answers that were saved before the model was fitted."""
        paper = self.assignment.paper(self.user.owner)
        for question in self.assignment.record.questions:
            if _lacks_model(paper, question):
                with suppress(InputError):
                    change = partial(_with_models, self.showing(question))
                    self.assignment.change_response(self.user.owner, question, change)


def attach_models(assignment: Assignment) -> None:
    questions = assignment.record.questions
    for id, paper in assignment.papers().items():
        if any(_lacks_model(paper, question) for question in questions):
            StudentModels(assignment, User(assignment.room.workspace, id)).attach()


def _lacks_model(paper: Paper, question: HomeworkQuestion) -> bool:
    return bool(question.figure) and any(not own.model for own in paper.response(question).answers)


def with_model(entry: Entry, given: GivenAnswer) -> GivenAnswer:
    return given if given.model else given.but(model=entry.id, model_name=entry.name)


def _with_models(entry: Entry, response: StudentResponse) -> StudentResponse:
    tries = tuple(with_model(entry, given) for given in response.tries)
    return response.but(tries=tries, draft=response.draft and with_model(entry, response.draft))
