"""One student's work on an assignment. The server's clock times every answer."""

import time
from contextlib import suppress
from dataclasses import dataclass
from uuid import uuid4

from analytics.classroom.classes import copy_data, secret_seed
from analytics.classroom.homework import goals
from analytics.classroom.homework.assignments import Assignment
from analytics.classroom.homework.marking import counted, is_right
from analytics.classroom.homework.preparing import prepare_papers, prepare_pool
from analytics.classroom.homework.records import (
    AnswerKey,
    GivenAnswer,
    HomeworkQuestion,
    Paper,
    Receipt,
    StudentResponse,
)
from analytics.classroom.homework.releasing import fault_of
from analytics.classroom.roster import Roster
from analytics.errors import InputError
from analytics.jobs.jobs import Job
from analytics.storage.quotas import is_student
from analytics.storage.records import Entry, SavedData
from analytics.words import count
from analytics.workspace.my_report.editing import MyReport
from analytics.workspace.user import User

LONGEST_ANSWER, MAX_RECEIPTS = 10_000, 50
NO_TRY = "This cost you no try."
SEALED = "Your test rows are sealed. Press “Open the test rows” above your model, and come back."


@dataclass(frozen=True)
class StudentWork:
    """The teacher's preview is a paper like any other, under the teacher's own name."""

    assignment: Assignment
    user: User

    def __post_init__(self) -> None:
        if is_student(owner := self.user.owner):
            self.assignment.room.student(owner)
            if not self.assignment.record.is_released:
                raise InputError("That assignment is no longer here.")
            Roster(self.assignment.room).check_enrolled(owner)

    @property
    def paper(self) -> Paper:
        return self.assignment.paper(self.user.owner)

    @property
    def questions(self) -> list[tuple[int, HomeworkQuestion]]:
        numbered = enumerate(self.assignment.record.questions, 1)
        return [(number, question) for number, question in numbered if not fault_of(question)]

    def prepare(self, job: Job) -> None:
        if not self.assignment.record.is_released:
            prepare_pool(job, self.assignment)
        prepare_papers(job, self.assignment, [self.user.owner])

    def mark_opened(self) -> None:
        if not self.paper.is_opened:
            self.assignment.change_paper(self.user.owner, lambda paper: paper.but(is_opened=True))

    def take_data(self) -> SavedData:
        """Switch to an unchanged copy of their variant, making one if need be."""
        held = self.assignment.datasets
        with self.user.store.transaction():
            return copy_data(held.get(self.paper.data_id), held, self.user.datasets)

    def models(self) -> list[Entry]:
        """Their models of their variant's rows, the newest first."""
        table = self.paper.table
        return [
            entry for entry in reversed(self.user.board.all()) if entry.run.source.data == table
        ]

    def model_for(self, question: HomeworkQuestion) -> Entry:
        """A model of theirs whose report shows the figure that is asked for."""
        run, key = question.run, self._key(question)
        assert run and question.figure
        asked = (run.method, run.target, run.split)
        alike = [
            entry
            for entry in self.models()
            if (entry.run.method, entry.run.target, entry.run.split) == asked
        ]
        for entry in alike:
            with suppress(InputError):
                shown = AnswerKey.of(question.figure.read_from(self.user.board.report(entry.id)))
                if shown.printed == key.printed:
                    return entry
        source = self.assignment.datasets.get(self.paper.data_id).source
        for entry in alike:
            if (entry.run.source, entry.run.options) == (source, run.options):
                if entry.run.sealed:
                    raise InputError(SEALED)
                if not entry.is_cross_validated and key.needs_folds:
                    raise InputError("Press “Cross-validate” above your model, and come back.")
        raise InputError(
            "Your board has no model of this assignment's data with these settings. Press “Open "
            "these settings”, then “Fit model”."
        )

    def save(self, question: HomeworkQuestion, typed: str) -> None:
        """Keep what the box holds. It counts even if it is never checked or handed in."""
        given = self._typed(question, typed)
        if question.figure and given.text:
            with suppress(InputError):  # the page says what is missing
                given = _with_model(given, self.model_for(question))
        self._keep_draft(question, given)

    def check(self, question: HomeworkQuestion, typed: str) -> None:
        """Spend a try on a number."""
        self.save(question, typed)
        if not (given := self._typed(question, typed)).text:
            raise InputError("Type a number first.")
        answer = self._key(question).answer
        try:
            given = _with_model(given, self.model_for(question))
            if not answer.matches_printed(given.text, question.tolerance) and answer.rounds_to(
                given.text
            ):
                raise InputError("Give all the digits that the page shows.")
        except InputError as error:
            raise InputError(f"{error} {NO_TRY}") from None
        self._spend_try(question, given)

    def submit_model(self, job: Job, question: HomeworkQuestion, entry_id: str, at: float) -> None:
        """Spend a try on a goal. `at` is when they asked, since the workers may keep them waiting."""
        entry, paper = self.user.board.get(entry_id), self.paper
        given = _with_model(self._given(entry.name, at), entry)
        given = given.but(run=entry.run.unsealed.key, model_name=entry.run.build().title)
        if self._is_new_try(question, paper, given):
            score = goals.score(job, self.assignment, question, self.user, entry)
            self._spend_try(question, given.but(score=score))

    def hand_in_report(self, question: HomeworkQuestion) -> None:
        """Freeze a copy of their report. Only the copies that could count are kept."""
        document, store = MyReport(self.user).document(), self.user.store
        if not document.items:
            raise InputError("Your report is empty. Press “Add to my report” on any card first.")
        content, id = document.to_bytes(), uuid4().hex
        owned = (self.assignment.id, self.user.owner)
        with store.transaction():
            former = self.paper.response(question).draft
            if former and self.assignment.hand_in(self.user.owner, former.model) == content:
                return
            self._keep_draft(question, self._given(document.title or "Report").but(model=id))
            store.insert("hand_ins", id, *owned, content)
            if former and former not in self.paper.response(question).tries:
                store.query("DELETE FROM hand_ins WHERE id=?", former.model)

    def hand_in(self) -> Receipt:
        """A receipt for the answers as they stand. The same answers keep the same receipt."""

        def stamped(paper: Paper) -> Paper:
            code = self.receipt_code(paper)
            if paper.receipts and paper.receipts[-1].code == code:
                return paper
            receipts = (*paper.receipts[1 - MAX_RECEIPTS :], Receipt(at=time.time(), code=code))
            return paper.but(receipts=receipts)

        return self.assignment.change_paper(self.user.owner, stamped).receipts[-1]

    def receipt_code(self, paper: Paper) -> str:
        """Only this server can make it, and it changes with any answer."""
        record = self.assignment.record
        answers = [
            (question.id, given.text, given.at)
            for question in record.questions
            for given in counted(record, question, paper)
        ]
        digest = secret_seed(
            self.user.workspace, repr((record.id, self.user.owner, sorted(answers)))
        )
        return f"{digest:016X}"[:8]

    def see_solutions(self) -> None:
        if is_student(self.user.owner) and not self.paper.has_solutions(
            self.assignment.record, time.time()
        ):
            raise InputError("The solutions do not show yet.")
        self.assignment.change_paper(self.user.owner, lambda paper: paper.but(saw_solutions=True))

    def _key(self, question: HomeworkQuestion) -> AnswerKey:
        if not (key := self.paper.key_of(question)):
            raise InputError("Your teacher has changed this question. Reload this page.")
        return key

    def _given(self, text: str, at: float | None = None) -> GivenAnswer:
        at = at or time.time()
        is_over = self.paper.is_over(self.assignment.record, at)
        return GivenAnswer(text=text, at=at, after_solutions=is_over)

    def _typed(self, question: HomeworkQuestion, typed: str) -> GivenAnswer:
        if question.kind in ("goal", "report"):
            raise InputError("That question takes no typed answer. Reload this page.")
        if len(text := typed.strip()) > LONGEST_ANSWER:
            raise InputError(f"Not saved. Shorten your answer to {LONGEST_ANSWER:,} characters.")
        if text and question.kind == "choice":
            if text not in question.choices:
                raise InputError("That is no longer among the choices. Reload this page.")
            text = str(question.choices.index(text))
        return self._given(text)

    def _keep_draft(self, question: HomeworkQuestion, given: GivenAnswer) -> None:
        due = self.paper.due(self.assignment.record)

        def stage(answer: GivenAnswer) -> tuple[bool, bool]:
            return answer.at > due, answer.after_solutions

        def changed(old: StudentResponse) -> StudentResponse:
            latest = old.latest or given.but(text="")
            is_same = latest.text == given.text and (latest.model or not given.model)
            if is_same and question.kind != "report":
                return old
            if question.has_tries and old.tries and old.tries[-1].text == given.text:
                return old.but(draft=None)
            # An answer that was in time is not lost to a later one.
            is_kept = old.draft and old.draft.text and stage(old.draft) != stage(given)
            if question.has_tries:
                is_kept = is_kept and len(old.tries) < self.assignment.record.tries
            return old.but(tries=(*old.tries, old.draft) if is_kept else old.tries, draft=given)

        self.assignment.change_response(self.user.owner, question, changed)

    def _is_new_try(self, question: HomeworkQuestion, paper: Paper, given: GivenAnswer) -> bool:
        """A repeated answer, as from a double click, is no try. Nor is any after the right one."""
        tries, limit = paper.response(question).tries, self.assignment.record.tries
        key = paper.key_of(question)
        if any(is_right(question, key, old) for old in tries):
            return False
        if any((old.run or old.text) == (given.run or given.text) and old.model for old in tries):
            return False
        if len(tries) >= limit:
            raise InputError(f"You have used your {count(limit, 'try', 'tries')}.")
        return True

    def _spend_try(self, question: HomeworkQuestion, given: GivenAnswer) -> None:
        with self.user.store.transaction():
            paper = self.paper
            draft = paper.response(question).draft
            if draft and (draft.text, bool(draft.model)) == (given.text, True):
                given = draft  # it was given when it was typed
            tries = (given,) * self._is_new_try(question, paper, given)
            self.assignment.change_response(
                self.user.owner, question, lambda old: old.but(tries=old.tries + tries, draft=None)
            )


def _with_model(given: GivenAnswer, entry: Entry) -> GivenAnswer:
    return given.but(model=entry.id, model_name=entry.name)
