"""One student's exercises: which model each is about, marking, and progress."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import pandas as pd
from pydantic import BaseModel

from analytics.base.report import Report, Table
from analytics.dataset.profile import Profile
from analytics.errors import InputError
from analytics.storage.records import Entry
from analytics.teaching.answers import Answer, Fact, Needs
from analytics.teaching.catalogue import Exercise
from analytics.workspace.user import User

LONGEST_ANSWER = 4_000
SHORTEST_QUOTE = 30  # characters of a solution that nobody would write by chance
TRIES_AT_A_COUNT = 3


class Attempt(BaseModel):
    """Progress on one exercise."""

    solved: bool = False
    attempts: int = 0
    answer: str = ""
    written: bool = False
    revealed: bool = False  # the solution came before `answer`
    seen: bool = False  # the solution has been shown, before or after
    own_answer: str = ""  # what had been written before the solution
    guessed: bool = False  # right only after more tries than its few possible answers allow

    @property
    def result(self) -> str:
        if not self.solved:
            return "solution seen" if self.revealed else "tried" if self.attempts else "not tried"
        result = "written" if self.written else "solved"
        if self.revealed:
            return f"{result} after the solution"
        return "solved after wrong guesses" if self.guessed else result

    @property
    def is_unaided(self) -> bool:
        return self.solved and not (self.revealed or self.guessed)


@dataclass(frozen=True)
class Practice:
    user: User

    def progress(self) -> dict[str, dict[str, Any]]:
        saved: dict[str, dict[str, Any]] = self.user.recall("practice", {})
        return saved

    def attempt(self, exercise_id: str) -> Attempt:
        return Attempt(**self.progress().get(exercise_id, {}))

    def model(self, needs: Needs) -> Entry:
        """Of the current data set's models that will do, the one that a lesson showed last."""
        data = self.user.datasets.current
        for entry in self.user.board.last_shown_first(data.id) if data else ():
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
            return self.user.board.report(self.model(needs).id) if needs else self._about_the_data()

        return fact.read(report_for)

    def mark(self, exercise: Exercise, typed: str) -> tuple[bool, str]:
        """Whether the answer is accepted, and what to tell the student."""
        if not (typed := typed.strip()):
            raise InputError("Give an answer first.")
        if len(typed) > LONGEST_ANSWER:
            raise InputError(f"Please shorten your answer to {LONGEST_ANSWER:,} characters.")
        if exercise.answer is None:
            if self._record(exercise, lambda before: _written(before, typed, exercise)).revealed:
                return (
                    True,
                    "Saved, as written after the solution. In a class, your teacher can read it.",
                )
            return True, "Saved. In a class, your teacher can read it."
        answer = self.answer(exercise)
        if answer.choices and typed.casefold() not in map(str.casefold, answer.choices):
            raise InputError(
                "That is not among the choices for your latest model. Reload this page."
            )
        mistake = self._mistake(exercise, answer, typed)
        right = not mistake and answer.matches(typed, exercise.tolerance)
        tries = tries_allowed(exercise, answer)
        self._record(exercise, lambda before: _marked(before, typed, right, tries))
        return right, "Right." if right else mistake or "Not yet. Look again, or take the hint."

    def solution(self, exercise: Exercise) -> str:
        text = exercise.solution
        if exercise.answer:
            text = text.replace("{answer}", str(self.answer(exercise)))
        self._record(
            exercise,
            lambda before: {"seen": True, "revealed": not before.solved or before.revealed},
        )
        return text

    def _mistake(self, exercise: Exercise, right: Answer, typed: str) -> str | None:
        """The feedback for a mistake that the exercise names, if the student has made one."""
        for mistake in exercise.mistakes:
            with suppress(InputError):  # this model does not allow that mistake
                wrong = self.answer(exercise, mistake.answer)
                if wrong.is_meant_rather_than(right, typed, exercise.tolerance):
                    return mistake.feedback
        return None

    def _record(self, exercise: Exercise, changes: Callable[[Attempt], dict[str, Any]]) -> Attempt:
        with self.user.workspace.store.transaction():
            before = self.attempt(exercise.id)
            after = before.model_copy(update=changes(before))
            self.user.remember("practice", self.progress() | {exercise.id: after.model_dump()})
        return after

    def _about_the_data(self) -> Report:
        if (data := self.user.datasets.current) is None:
            raise InputError("Choose a data set first.")
        return fields_report(
            self.user.datasets.stored_profile(data.id), self.user.datasets.profile(data)
        )


def tries_allowed(exercise: Exercise, answer: Answer) -> int | None:
    """For the mark, where there are so few possible answers that each could be tried in turn."""
    if answer.choices:
        return 1
    return TRIES_AT_A_COUNT if exercise.answer and exercise.answer.total == "count" else None


def _marked(before: Attempt, typed: str, right: bool, tries: int | None) -> dict[str, Any]:
    """The first right answer is final, though the student may go on checking others."""
    if before.solved or (typed == before.answer and not right):  # a double click is one try
        return {}
    guessed = right and tries is not None and before.attempts >= tries
    return {"answer": typed, "solved": right, "attempts": before.attempts + 1, "guessed": guessed}


def _written(before: Attempt, typed: str, exercise: Exercise) -> dict[str, Any]:
    """An answer is the student's own until they change it with the solution to hand."""
    if typed == before.answer:
        return {}
    solution, text = (" ".join(words.casefold().split()) for words in (exercise.solution, typed))
    is_quoted = len(solution) >= SHORTEST_QUOTE and solution in text
    revealed = before.revealed or before.seen or is_quoted
    return {
        "answer": typed,
        "solved": True,
        "written": True,
        "attempts": before.attempts + 1,
        "revealed": revealed,
        "own_answer": before.answer if revealed and not before.revealed else before.own_answer,
    }


def fields_report(as_read: Profile, prepared: Profile | None = None) -> Report:
    """What an exercise that needs no model reads: the fields after the recipe, and before it."""

    def table(title: str, profile: Profile) -> Table:
        rows = {
            name: [summary.missing, summary.distinct, summary.mean]
            for name, summary in profile.summaries.items()
        }
        index = pd.Index(rows, name="Field")
        return Table.of(title, pd.DataFrame(rows.values(), index, ["Missing", "Distinct", "Mean"]))

    return Report(
        sections={"": [table("Fields", prepared or as_read), table("Fields as read", as_read)]}
    )
