"""One student's work on an assignment. The server's clock times every answer."""

import time
from dataclasses import dataclass
from uuid import uuid4

from analytics.classroom.classes import copy_data, secret_seed
from analytics.classroom.homework import goals
from analytics.classroom.homework.assignments import Assignment
from analytics.classroom.homework.marking import counted, is_right
from analytics.classroom.homework.models import StudentModels, with_model
from analytics.classroom.homework.preparing import prepare_papers, prepare_pool
from analytics.classroom.homework.records import (
    GivenAnswer,
    HomeworkQuestion,
    Paper,
    Receipt,
    StudentResponse,
)
from analytics.classroom.roster import Roster
from analytics.errors import InputError
from analytics.jobs.jobs import Job
from analytics.storage.quotas import is_student
from analytics.storage.records import SavedData
from analytics.words import count
from analytics.workspace.my_report.editing import MyReport
from analytics.workspace.user import User

LONGEST_ANSWER, MAX_RECEIPTS, MAX_VERSIONS = 10_000, 50, 20
NO_TRY = "This cost you no try."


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
        return [(number, question) for number, question in numbered if not question.lacks]

    def prepare(self, job: Job) -> None:
        if not self.assignment.record.is_released:
            prepare_pool(job, self.assignment)
        prepare_papers(job, self.assignment, [self.user.owner])

    def open(self) -> None:
        """Their paper is being shown, with their marks if those are out."""
        record, now = self.assignment.record, time.time()

        def opened(paper: Paper) -> Paper:
            is_told = paper.has_marks(record, now) and any(
                own.answers for own in paper.responses.values()
            )
            return paper.but(is_opened=True, told_at=paper.told_at or (now if is_told else None))

        if opened(paper := self.paper) != paper:
            self.assignment.change_paper(self.user.owner, opened)
        self.models.attach()

    def take_data(self) -> SavedData:
        """Switch to an unchanged copy of their variant, making one if need be."""
        held = self.assignment.datasets
        with self.user.store.transaction():
            return copy_data(held.get(self.paper.data_id), held, self.user.datasets)

    @property
    def models(self) -> StudentModels:
        return StudentModels(self.assignment, self.user)

    def save(
        self, question: HomeworkQuestion, typed: str, page: str = "", before: str = ""
    ) -> None:
        """Keep what the box holds. It counts even if it is never checked or handed in.

        `before` is the text that this `page` last knew to be saved.
        """
        self._keep_draft(question, self._typed(question, typed).but(page=page), before)
        if question.figure:
            self.models.attach()

    def check(self, question: HomeworkQuestion, typed: str) -> None:
        """Spend a try on a number."""
        if not question.has_tries:
            raise InputError("This answer is judged when the marks are out.")
        self.save(question, typed)
        if not (given := self._typed(question, typed)).text:
            raise InputError("Type a number first.")
        answer = self.paper.known_key(question).answer
        try:
            given = with_model(self.models.showing(question), given)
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
        given = with_model(entry, GivenAnswer(text=entry.name, at=at))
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
        with self.user.within_quota():
            former = self.paper.response(question).draft
            if former and self.assignment.report_of(self.user.owner, former.model) == content:
                return
            given = GivenAnswer(text=document.title or "Report", at=time.time(), model=id)
            self._keep_draft(question, given)
            store.insert("hand_ins", id, *owned, content)
            if former and former not in self.paper.response(question).tries:
                store.query("DELETE FROM hand_ins WHERE id=?", former.model)

    def hand_in(self) -> Receipt:
        """A receipt for the answers as they stand. The same answers keep the same receipt."""

        def stamped(paper: Paper) -> Paper:
            code = receipt_code(self.assignment, self.user.owner, paper)
            if paper.receipts and paper.receipts[-1].code == code:
                return paper
            receipts = (*paper.receipts[1 - MAX_RECEIPTS :], Receipt(at=time.time(), code=code))
            return paper.but(receipts=receipts)

        self.models.attach()
        return self.assignment.change_paper(self.user.owner, stamped).receipts[-1]

    def see_solutions(self) -> None:
        paper, now = self.paper, time.time()
        if is_student(self.user.owner) and not paper.has_solutions(self.assignment.record, now):
            raise InputError("The solutions do not show yet.")
        seen = {"saw_solutions": True, "told_at": paper.told_at or now}
        self.assignment.change_paper(self.user.owner, lambda paper: paper.but(**seen))

    def _typed(self, question: HomeworkQuestion, typed: str) -> GivenAnswer:
        if question.kind in ("goal", "report"):
            raise InputError("That question takes no typed answer. Reload this page.")
        if len(text := typed.strip()) > LONGEST_ANSWER:
            raise InputError(f"Not saved. Shorten your answer to {LONGEST_ANSWER:,} characters.")
        if text and question.kind == "choice":
            if text not in question.choices:
                raise InputError("That is no longer among the choices. Reload this page.")
            text = str(question.choices.index(text))
        return GivenAnswer(text=text, at=time.time())

    def _keep_draft(self, question: HomeworkQuestion, given: GivenAnswer, before: str = "") -> None:
        record, paper = self.assignment.record, self.paper

        def is_worth_keeping(old: StudentResponse, draft: GivenAnswer) -> bool:
            """An answer that was in time is not lost to a later one, nor an essay to a stale tab."""
            was_earlier = draft.at <= paper.due(record) < given.at or (
                paper.is_over(record, given.at) and not paper.is_over(record, draft.at)
            )
            if not question.has_tries:
                is_unseen = draft.page != given.page and draft.text != before
                has_room = question.kind == "written" and len(old.tries) < MAX_VERSIONS
                return bool(draft.text) and (was_earlier or (is_unseen and has_room))
            can_count = was_earlier and len(old.tries) < record.tries
            return can_count and is_right(question, paper.key_of(question), draft)

        def changed(old: StudentResponse) -> StudentResponse:
            latest = old.latest or given.but(text="")
            is_same = latest.text == given.text and question.kind != "report"
            if is_same or given.at < latest.at:  # two saves may overtake each other
                return old
            kept = (old.draft,) if old.draft and is_worth_keeping(old, old.draft) else ()
            is_tried = question.has_tries and old.tries and old.tries[-1].text == given.text
            return old.but(tries=old.tries + kept, draft=None if is_tried else given)

        self.assignment.change_response(self.user.owner, question, changed)

    def _is_new_try(self, question: HomeworkQuestion, paper: Paper, given: GivenAnswer) -> bool:
        """A repeated answer, as from a double click, is no try. Nor is any after the right one."""
        tries, limit = paper.response(question).tries, self.assignment.record.tries
        key = paper.key_of(question)
        if any(is_right(question, key, old) for old in tries):
            return False
        if any((old.run or old.text) == (given.run or given.text) for old in tries):
            return False
        if len(tries) >= limit:
            raise InputError(f"You have used your {count(limit, 'try', 'tries')}.")
        return True

    def _spend_try(self, question: HomeworkQuestion, given: GivenAnswer) -> None:
        with self.user.store.transaction():
            paper = self.paper
            draft = paper.response(question).draft
            if draft and draft.text == given.text:
                given = given.but(at=draft.at)  # it was given when it was typed
            tries = (given,) * self._is_new_try(question, paper, given)
            self.assignment.change_response(
                self.user.owner, question, lambda old: old.but(tries=old.tries + tries, draft=None)
            )


def receipt_code(assignment: Assignment, owner: str, paper: Paper) -> str:
    """Only this server can make it, and it changes with any answer."""
    record = assignment.record
    answers = [
        (question.id, given.text, given.at)
        for question in record.questions
        for given in counted(record, question, paper)
    ]
    digest = secret_seed(assignment.room.workspace, repr((record.id, owner, sorted(answers))))
    return f"{digest:016X}"[:8]
