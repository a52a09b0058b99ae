"""One student's exercises: which model each is about, marking, and progress."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import pandas as pd
from pydantic import BaseModel

from analytics.base.report import Block, Report, Table
from analytics.dataset.profile import Profile
from analytics.errors import InputError
from analytics.storage.records import Entry
from analytics.teaching.answers import Answer, Needs, ReportLookup
from analytics.teaching.catalogue import Exercise, exercises
from analytics.teaching.tools import ToolUse, key_of, needs_of
from analytics.workspace.user import User

MAX_ANSWER_LENGTH = 4_000
MIN_QUOTE_LENGTH = 30  # characters of a solution that nobody would write by chance
TRIES_AT_A_COUNT = 3
ABOUT_TEST = re.compile(r"\btest\b|held-out")
NEEDS_OPENING = (
    "This asks about the test rows, which are sealed. Fit all the models that you need first. "
    "Then press “Open the test rows”, under a model's figures, and come back."
)
NOT_JUDGED = "Your model has not yet been judged on the opened test rows. Open it from the board."
NOT_OPENED = "Do the step above first: you have not yet sealed and opened these test rows."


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
        saved: dict[str, dict[str, Any]] = self.user.setting("practice", {})
        return saved

    def attempts(self) -> dict[str, Attempt]:
        return {id: Attempt(**saved) for id, saved in self.progress().items()}

    def attempt(self, exercise_id: str) -> Attempt:
        return Attempt(**self.progress().get(exercise_id, {}))

    def model(self, needs: Needs) -> Entry:
        """Of the current data set's models that will do, the one that a lesson showed last."""
        data = self.user.datasets.current
        for entry in self.user.board.last_shown_first(data.id) if data else ():
            if needs.met_by(entry.run, entry.kind, entry.inputs):
                if needs.opened and not self.user.board.seals.record(entry.run.source.data).opened:
                    raise InputError(NOT_OPENED)
                return entry
        raise InputError(
            "Do the step above first: the board has no such model for this data set yet."
        )

    def name_of_model(self, needs: Needs) -> str:
        return next(iter(self._shown(needs).sections)) if needs.tool else self.model(needs).name

    def record_tool(self, data_id: str, use: ToolUse, blocks: Sequence[Block]) -> None:
        """Keep what a tool has just shown, if an exercise asks about that."""
        with suppress(InputError):  # a faulty lesson file must not break the tool
            wanted = filter(use.meets, needs_of(exercises(self.user.workspace.home).values()))
            for key in set(map(key_of, wanted)):
                self.user.try_save_setting(
                    f"tool:{key}:{data_id}", use.report(blocks).model_dump_json()
                )

    def record_question(self, entry: Entry, question: Any, blocks: Sequence[Block]) -> None:
        """`record_tool`, for any options with a `title` that were put to a model on the board."""
        settings = question.model_dump(mode="json")
        use = ToolUse(question.title, settings, entry.name, entry.run, entry.kind, entry.inputs)
        self.record_tool(entry.data_id, use, blocks)

    def _shown(self, needs: Needs) -> Report:
        data = self.user.datasets.current
        if not (saved := data and self.user.setting(f"tool:{key_of(needs)}:{data.id}")):
            raise InputError(
                f"Do the step above first: you have not yet used “{needs.tool}” in that way on "
                "this data set."
            )
        return Report.model_validate_json(saved)

    def answer(self, exercise: Exercise, lookup: ReportLookup | None = None) -> Answer:
        lookup = lookup or exercise.answer
        assert lookup
        read: list[Entry | None] = []

        def report_for(needs: Needs | None) -> Report:
            if not (needs := needs or exercise.needs):
                return self._fields_report(lookup.row)
            if needs.tool:
                return self._shown(needs)
            read.append(None)  # until the model is found
            read[-1] = entry = self.model(needs)
            return self.user.board.report(entry.id)

        try:
            return lookup.read(report_for)
        except InputError:
            if read and read[-1] and read[-1].run.sealed and ABOUT_TEST.search(exercise.question):
                is_open = self.user.board.seals.record(read[-1].run.source.data).is_open
                raise InputError(NOT_JUDGED if is_open else NEEDS_OPENING) from None
            raise

    def mark(self, exercise: Exercise, typed: str) -> tuple[bool, str]:
        """Whether the answer is accepted, and what to tell the student."""
        if exercise.goal:
            return self._mark_goal(exercise)
        if not (typed := typed.strip()):
            raise InputError("Give an answer first.")
        if len(typed) > MAX_ANSWER_LENGTH:
            raise InputError(f"Please shorten your answer to {MAX_ANSWER_LENGTH:,} characters.")
        if exercise.is_written:
            attempt = self._record(exercise, lambda before: _after_writing(before, typed, exercise))
            note = ", as written after the solution" if attempt.revealed else ""
            return True, f"Saved{note}. In a class, your teacher can read it."
        if exercise.choices:
            return self._mark_choice(exercise, typed)
        answer = self.answer(exercise)
        if answer.choices and typed.casefold() not in map(str.casefold, answer.choices):
            raise InputError(
                "That is not among the choices for your latest model. Reload this page."
            )
        mistake = self._mistake(exercise, answer, typed)
        right = not mistake and answer.matches(typed, exercise.tolerance)
        tries = tries_allowed(exercise, answer)
        self._record(exercise, lambda before: _after_marking(before, typed, right, tries))
        return right, "Right." if right else mistake or "Not yet. Look again, or take the hint."

    def _mark_choice(self, exercise: Exercise, choice: str) -> tuple[bool, str]:
        if choice not in exercise.choices:
            raise InputError("That is no longer among the choices. Reload this page.")
        right = exercise.is_right(choice)
        self._record(exercise, lambda before: _after_marking(before, choice, right, 1))
        return right, f"{'Right.' if right else 'Not that.'} {exercise.reply_to(choice)}".strip()

    def _mark_goal(self, exercise: Exercise) -> tuple[bool, str]:
        """The answer on record is the model's name and its figures."""
        assert exercise.needs
        found = [(part, self.answer(exercise, part.figure)) for part in exercise.goal]
        right = all(part.is_met(figure) for part, figure in found)
        verdicts = " ".join(part.verdict(figure) for part, figure in found)
        answer = f"“{self.name_of_model(exercise.needs)}”. {verdicts}"
        self._record(exercise, lambda before: _after_marking(before, answer, right, None))
        return right, f"{'Reached by' if right else 'Not yet, with'} {answer}"

    def solution(self, exercise: Exercise) -> str:
        text = exercise.solution
        if exercise.answer:
            text = text.replace("{answer}", str(self.answer(exercise)))
        self._record(
            exercise, lambda old: {"seen": True, "revealed": not old.solved or old.revealed}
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
        with self.user.store.transaction():
            before = self.attempt(exercise.id)
            after = before.model_copy(update=changes(before))
            self.user.save_setting("practice", self.progress() | {exercise.id: after.model_dump()})
        return after

    def _fields_report(self, wanted: str | int | None) -> Report:
        datasets = self.user.datasets
        if (data := datasets.current) is None:
            raise InputError("Choose a data set first.")
        as_read, prepared = datasets.stored_profile(data.id), datasets.profile(data)
        if isinstance(wanted, str) and wanted not in as_read.summaries | prepared.summaries:
            raise InputError(f"Do the step above first: this data set has no field “{wanted}” yet.")
        return fields_report(as_read, prepared)


def tries_allowed(exercise: Exercise, answer: Answer) -> int | None:
    """How many tries can earn the mark, if the answers are few enough to try each in turn."""
    if answer.choices:
        return 1
    return TRIES_AT_A_COUNT if exercise.answer and exercise.answer.total == "count" else None


def _after_marking(before: Attempt, typed: str, right: bool, tries: int | None) -> dict[str, Any]:
    """What a checked answer changes. The first right one is final."""
    if before.solved or (typed == before.answer and not right):  # a double click is one try
        return {}
    guessed = right and tries is not None and before.attempts >= tries
    return {"answer": typed, "solved": right, "attempts": before.attempts + 1, "guessed": guessed}


def _after_writing(before: Attempt, typed: str, exercise: Exercise) -> dict[str, Any]:
    """What a written answer changes. It is the student's own unless they had the solution."""
    if typed == before.answer:
        return {}
    solution, text = (" ".join(words.casefold().split()) for words in (exercise.solution, typed))
    is_quoted = len(solution) >= MIN_QUOTE_LENGTH and solution in text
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

    tables = [table("Fields", prepared or as_read), table("Fields as read", as_read)]
    return Report(sections={"": [*tables]})
