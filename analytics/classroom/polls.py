"""Live questions: the teacher puts one to the room, and each student has one vote."""

import hashlib
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median
from string import ascii_uppercase
from typing import Any, Literal, NamedTuple, Self
from uuid import uuid4

from pydantic import model_validator

from analytics.classroom.classes import Classroom
from analytics.compose.run import Spec
from analytics.errors import InputError
from analytics.numerals import number_in
from analytics.teaching.questions import MultipleChoice
from analytics.words import quoted

LETTERS = ascii_uppercase[:10]  # of the choices
LONGEST_QUESTION, LONGEST_CHOICE, LONGEST_ANSWER = 400, 200, 40
MAX_BARS = 10  # of free answers
LINGER_SECONDS = 600  # for which students still see a question that has closed


class LiveQuestion(MultipleChoice):
    """With no choices, it takes a short free answer. With `right` at 0, it asks for an opinion."""

    @model_validator(mode="after")
    def _check_choices(self) -> Self:
        if not 0 <= self.right <= len(self.choices):
            raise ValueError("“right” must be the number of a choice, or 0 for none")
        if self.replies and len(self.replies) != len(self.choices):
            raise ValueError("“replies” needs one reply for each choice")
        return self

    @classmethod
    def typed(cls, question: str, lines: str = "", letter: str = "") -> Self:
        """From the teacher's form, which has a choice on each line and the right one's letter."""
        choices = [_tidy(line) for line in lines.splitlines() if _tidy(line)]
        asked = cls(question=_tidy(question), choices=choices)
        asked.check()
        if not (letter := letter.strip().upper()):
            return asked
        if not choices:
            raise InputError("A right choice needs choices. Write them, or clear its box.")
        letters = list(LETTERS[: len(choices)])
        if letter not in letters:  # and it is not quoted, since the room may be watching
            raise InputError(f"The right choice must be one letter from A to {letters[-1]}.")
        return asked.model_copy(update={"right": letters.index(letter) + 1})

    @classmethod
    def of(cls, guess: MultipleChoice, teacher: str) -> Self:
        """A lesson's question, with its choices in the order that the teacher sees."""
        choices = guess.shuffled(teacher)
        return cls(
            question=guess.question,
            choices=choices,
            right=choices.index(guess.choices[guess.right - 1]) + 1,
            replies=[guess.reply_to(choice) for choice in choices],
        )

    def check(self) -> None:
        """Refuse a question that could not be answered, or would not fit on a screen."""
        if not 0 < len(self.question) <= LONGEST_QUESTION:
            raise InputError(f"The question needs from 1 to {LONGEST_QUESTION} characters.")
        if len(self.choices) == 1 or len(self.choices) > len(LETTERS):
            raise InputError(f"Give from 2 to {len(LETTERS)} choices, or none for a free answer.")
        for choice in self.choices:
            if len(choice) > LONGEST_CHOICE:
                raise InputError(f"{quoted(choice)} is longer than {LONGEST_CHOICE} characters.")
            if self.choices.count(choice) > 1:
                raise InputError(f"{quoted(choice)} is among the choices twice.")


class Poll(Spec):
    """One round of voting on a question."""

    id: str
    series: str  # the id of the question's first round
    asked: LiveQuestion
    state: Literal["open", "closed", "revealed"] = "open"
    closed_at: float = 0
    is_shown: bool = False  # whether the bars are
    screened: dict[str, bool] = {}  # by a free answer's key: whether it may be projected


class AnswerGroup(NamedTuple):
    """A choice, or a group of equal free answers, with its votes in each round."""

    key: str
    label: str
    votes: list[int]
    value: float | None = None  # if it is a number


@dataclass(frozen=True)
class Polls:
    """A class's live questions. Only the latest can be open."""

    room: Classroom

    def latest(self) -> Poll | None:
        return next(iter(self._select("ORDER BY rowid DESC LIMIT 1")), None)

    def current(self) -> Poll | None:
        """What students see: the open question, or one that has only just closed."""
        poll = self.latest()
        is_over = poll and poll.state != "open" and time.time() > poll.closed_at + LINGER_SECONDS
        return None if is_over else poll

    def get(self, id: str) -> Poll:
        if not (found := self._select("AND id=?", id)):
            raise InputError("That question was not put to this class.")
        return found[0]

    def questions(self) -> list[Poll]:
        """Each question's first round, the newest first."""
        return [poll for poll in self._select("ORDER BY rowid DESC") if poll.id == poll.series]

    def rounds(self, series: str) -> list[Poll]:
        return self._select("AND json_extract(record, '$.series')=? ORDER BY rowid", series)

    def ask(self, asked: LiveQuestion) -> Poll:
        """Put a question to the room. If it is open already, as after a double click, it stays."""
        asked.check()
        with self.room.store.transaction():
            if (poll := self.latest()) and poll.state == "open" and poll.asked == asked:
                return poll
            id = uuid4().hex
            return self._open(Poll(id=id, series=id, asked=asked, is_shown=bool(asked.choices)))

    def ask_again(self, id: str) -> Poll:
        """Start another round, unless one is open that nobody has answered yet."""
        with self.room.store.transaction():
            poll = self.rounds(self.get(id).series)[-1]
            if poll.state == "open" and not self.votes(poll.id):
                return poll
            is_shown = poll.is_shown and bool(poll.asked.choices)
            return self._open(poll.but(id=uuid4().hex, state="open", is_shown=is_shown))

    def close(self, id: str) -> None:
        with self.room.store.transaction():
            if self.get(id).state == "open":
                self._change(id, state="closed", closed_at=time.time())

    def reveal(self, id: str) -> None:
        """Close the question, and show everyone the right choice."""
        if not self.get(id).asked.right:
            raise InputError("This question has no right choice to reveal.")
        self._change(id, state="revealed", closed_at=time.time(), is_shown=True)

    def show(self, id: str) -> None:
        """Show the bars. Words that come in later wait until this is called again."""
        with self.room.store.transaction():
            poll = self.get(id)
            free = [] if poll.asked.choices else self.tally(self.rounds(poll.series))
            screened = {group.key: True for group in free} | poll.screened
            self._change(id, is_shown=True, screened=screened)

    def hide(self, id: str) -> None:
        self._change(id, is_shown=False)

    def strike(self, id: str, key: str) -> None:
        """Keep one free answer off the projector."""
        with self.room.store.transaction():
            self._change(id, screened=self.get(id).screened | {key: False})

    def vote(self, id: str, student_id: str, answer: str) -> None:
        """Record a student's answer, in place of any that they gave before."""
        with self.room.store.transaction():
            poll, student = self.get(id), self.room.student(student_id)
            if poll.state != "open":
                raise InputError("The question closed before this answer arrived.")
            if not poll.asked.choices:
                if not 0 < len(answer := _tidy(answer)) <= LONGEST_ANSWER:
                    raise InputError(f"An answer needs from 1 to {LONGEST_ANSWER} characters.")
            elif answer not in poll.asked.choices:
                raise InputError(f"{quoted(answer)} is not one of the choices.")
            sql = "INSERT INTO votes VALUES (?1, ?2, ?3) ON CONFLICT (poll_id, student_id)"
            self.room.store.query(f"{sql} DO UPDATE SET answer=?3", id, student.id, answer)

    def answer_of(self, id: str, student_id: str) -> str | None:
        sql = "SELECT answer FROM votes WHERE poll_id=? AND student_id=?"
        return next((answer for (answer,) in self.room.store.query(sql, id, student_id)), None)

    def votes(self, id: str) -> Counter[str]:
        sql = "SELECT answer, count(*) FROM votes WHERE poll_id=? GROUP BY answer"
        return Counter(dict(self.room.store.query(sql, id)))

    def tally(self, rounds: Sequence[Poll]) -> list[AnswerGroup]:
        """The choices in their order, or else the free answers with the commonest first."""
        counts = [self.votes(poll.id) for poll in rounds]
        if choices := rounds[-1].asked.choices:
            return [
                AnswerGroup(letter, choice, [votes[choice] for votes in counts])
                for letter, choice in zip(LETTERS, choices, strict=False)
            ]
        groups: dict[str, AnswerGroup] = {}
        for answer, _ in sum(counts, Counter[str]()).most_common():  # so the usual spelling leads
            key, value = _meaning(answer)
            group = groups.setdefault(key, AnswerGroup(key, answer, [0] * len(counts), value))
            for place, votes in enumerate(counts):
                group.votes[place] += votes[answer]
        return sorted(groups.values(), key=lambda group: group.votes[::-1], reverse=True)

    def _select(self, clause: str, *values: str) -> list[Poll]:
        sql = f"SELECT record FROM polls WHERE class_id=? {clause}"
        rows = self.room.store.query(sql, self.room.id, *values)
        return [Poll.model_validate_json(record) for (record,) in rows]

    def _open(self, poll: Poll) -> Poll:
        if former := self.latest():
            self.close(former.id)
        self.room.store.insert("polls", poll.id, self.room.id, poll.model_dump_json())
        return poll

    def _change(self, id: str, **changes: Any) -> None:
        with self.room.store.transaction():
            self.room.store.update_record("polls", self.get(id).but(**changes))


def projected(poll: Poll, groups: Sequence[AnswerGroup]) -> list[AnswerGroup]:
    """The free answers that get a bar. Numbers need no screening, and alone they go by size."""
    passed = [group for group in groups if poll.screened.get(group.key, group.value is not None)]
    commonest = passed[:MAX_BARS] if poll.is_shown else []
    if any(group.value is None for group in commonest):
        return commonest
    return sorted(commonest, key=lambda group: group.value or 0)


def unscreened(poll: Poll, groups: Sequence[AnswerGroup]) -> int:
    """How many students' words have come in since the teacher showed the answers."""
    words = (group for group in groups if group.value is None)
    return sum(group.votes[-1] for group in words if group.key not in poll.screened)


def median_answer(groups: Sequence[AnswerGroup]) -> float | None:
    """Of the latest round's numbers, if most of its answers are numbers."""
    values = [one.value for one in groups if one.value is not None for _ in range(one.votes[-1])]
    return median(values) if 2 * len(values) > sum(one.votes[-1] for one in groups) else None


def _meaning(answer: str) -> tuple[str, float | None]:
    """A key that equal answers share, such as 0.5 and 50%, and the number if it is one.

    The key is a hash, so that a poll's record keeps no words of a student who has been removed.
    """
    value = number_in(answer)
    same = answer.casefold().rstrip(".!") if value is None else repr(value + 0.0)  # -0 is 0
    return hashlib.sha256(same.encode()).hexdigest()[:12], value


def _tidy(text: str) -> str:
    """One line, with no invisible characters."""
    return "".join(filter(str.isprintable, " ".join(text.split()))).strip()
