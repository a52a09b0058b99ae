"""One student's exercises: which model each is about, marking, and progress."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from analytics.base.report import Report, Table
from analytics.dataset.profile import Profile
from analytics.errors import InputError
from analytics.teaching.answers import Answer, Fact, Needs
from analytics.teaching.catalogue import Exercise
from analytics.workspace.desk import Desk
from analytics.workspace.records import Entry

LONGEST_ANSWER = 4_000
NEW: dict[str, Any] = {
    "solved": False,
    "attempts": 0,
    "answer": "",
    "written": False,
    "revealed": False,
}


@dataclass(frozen=True)
class Practice:
    desk: Desk

    def progress(self) -> dict[str, dict[str, Any]]:
        saved: dict[str, dict[str, Any]] = self.desk.recall("practice", {})
        return saved

    def model(self, needs: Needs) -> Entry:
        """Of the current data set's models that will do, the one that a lesson showed last."""
        data = self.desk.shelf.current
        for entry in self.desk.board.last_shown_first(data.id) if data else ():
            if needs.met_by(entry.run, entry.kind):
                return entry
        raise InputError(
            "Do the step above first: the board has no such model for this data set yet."
        )

    def answer(self, exercise: Exercise, fact: Fact | None = None) -> Answer:
        fact = fact or exercise.answer
        assert fact

        def report_for(needs: Needs | None) -> Report:
            needs = needs or exercise.needs
            return self.desk.board.report(self.model(needs).id) if needs else self._about_the_data()

        return fact.read(report_for)

    def mark(self, exercise: Exercise, typed: str) -> tuple[bool, str]:
        """Whether the answer is accepted, and what to tell the student."""
        if not (typed := typed.strip()):
            raise InputError("Give an answer first.")
        if len(typed) > LONGEST_ANSWER:
            raise InputError(f"Please shorten your answer to {LONGEST_ANSWER:,} characters.")
        if exercise.answer is None:
            self._record(exercise, answer=typed, written=True, solved=True, attempt=True)
            return True, "Saved. In a class, your teacher can read it."
        right = self.answer(exercise).matches(typed, exercise.tolerance)
        self._record(exercise, answer=typed, solved=right, attempt=True)
        if right:
            return True, "Right."
        for mistake in exercise.mistakes:
            try:
                if self.answer(exercise, mistake.answer).matches(typed, exercise.tolerance):
                    return False, mistake.feedback
            except InputError:
                continue  # this model does not allow that mistake
        return False, "Not yet. Look again, or take the hint."

    def solution(self, exercise: Exercise) -> str:
        text = exercise.solution
        if exercise.answer:
            text = text.replace("{answer}", str(self.answer(exercise)))
        self._record(exercise, reveal=True)
        return text

    def _record(
        self, exercise: Exercise, *, attempt: bool = False, reveal: bool = False, **news: Any
    ) -> None:
        with self.desk.workspace.store.transaction():
            progress = self.progress()
            before = progress.get(exercise.id, NEW)
            after = before | news | {"attempts": before["attempts"] + attempt}
            after["solved"] = bool(after["solved"] or before["solved"])
            after["revealed"] |= reveal and not before["solved"]
            self.desk.remember("practice", progress | {exercise.id: after})

    def _about_the_data(self) -> Report:
        if (data := self.desk.shelf.current) is None:
            raise InputError("Choose a data set first.")
        return fields_report(self.desk.shelf.profile(data))


def fields_report(profile: Profile) -> Report:
    """What an exercise that needs no model reads: the table "Fields"."""
    rows = {name: [it.missing, it.distinct, it.mean] for name, it in profile.summaries.items()}
    frame = pd.DataFrame(
        rows.values(), pd.Index(rows, name="Field"), ["Missing", "Distinct", "Mean"]
    )
    return Report(sections={"": [Table.of("Fields", frame)]})
