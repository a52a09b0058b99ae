"""What a lesson file says of a Learn tab's steps, of questions with choices, and of goals."""

import operator
from random import Random
from typing import Any, Self

from pydantic import model_validator

from analytics.teaching.answers import Answer, ReportLookup, StrictModel

COMPARISONS = {
    "above": operator.gt,
    "at_least": operator.ge,
    "below": operator.lt,
    "at_most": operator.le,
}


class MultipleChoice(StrictModel):
    question: str = ""
    choices: list[str] = []
    right: int = 0  # its number among the choices, from 1
    replies: list[str] = []  # what is said to a student who takes each choice

    @model_validator(mode="after")
    def _check_choices(self) -> Self:
        if self.choices and not 1 <= self.right <= len(self.choices):
            raise ValueError(f"“right” must be a number from 1 to {len(self.choices)}")
        if self.replies and len(self.replies) != len(self.choices):
            raise ValueError("“replies” needs one reply for each choice")
        return self

    def shuffled(self, student: str) -> list[str]:
        """The choices in an order that is the student's own, and the same at each visit."""
        return Random(student + self.question).sample(self.choices, len(self.choices))

    def is_right(self, choice: str) -> bool:
        return choice == self.choices[self.right - 1]

    def reply_to(self, choice: str) -> str:
        return self.replies[self.choices.index(choice)] if self.replies else ""


class Scene(StrictModel):
    """A play, as it is first shown."""

    play: str  # the name of its class
    settings: dict[str, Any] = {}
    frame: int = 0  # of a film; -1 is the last


class LearnStep(Scene, MultipleChoice):
    """The student reads `text`, predicts the answer to `question`, tries `task`, then reads `because`."""

    title: str
    text: str = ""
    task: str = ""
    because: str = ""
    controls: list[str] | None = None  # the options that get one; by default, all that can


class Requirement(StrictModel):
    """One part of a goal: a bound on a figure of the student's model."""

    name: str
    figure: ReportLookup
    above: float | None = None
    at_least: float | None = None
    below: float | None = None
    at_most: float | None = None

    @model_validator(mode="after")
    def _check_bounds(self) -> Self:
        if not self.bounds:
            raise ValueError(f"a goal needs one of {', '.join(COMPARISONS)}")
        return self

    @property
    def bounds(self) -> dict[str, float]:
        return self.model_dump(include=set(COMPARISONS), exclude_none=True)

    def is_met(self, found: Answer) -> bool:
        if isinstance(found.value, str):
            return False
        return all(COMPARISONS[kind](found.value, bound) for kind, bound in self.bounds.items())

    def verdict(self, found: Answer) -> str:
        if self.is_met(found):
            return f"{self.name}: {found}."
        wanted = (
            f"{kind.replace('_', ' ')} {found._replace(value=bound)}"
            for kind, bound in self.bounds.items()
        )
        return f"{self.name}: {found}, but it must be {' and '.join(wanted)}."
