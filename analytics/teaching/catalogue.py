"""The lessons' texts and exercises: a TOML file each, which a teacher can add to from the home folder."""

import tomllib
from functools import lru_cache
from pathlib import Path
from typing import Any, Self

from pydantic import ValidationError, model_validator

from analytics.errors import InputError
from analytics.teaching.answers import Needs, ReportLookup, StrictModel
from analytics.teaching.presets import Preset
from analytics.teaching.questions import LearnStep, MultipleChoice, Requirement, Scene
from analytics.validation import plain_words

BUILT_IN = Path(__file__).parent / "lessons"
# A teacher's exercises without an id are numbered on from here. Saved answers go by those numbers,
# so they must not change when a built-in exercise is added.
LAST_NUMBER = {"baskets": 5, "clusters": 5, "prepare": 7, "regression": 5, "trees": 5}
USUAL_LAST_NUMBER = 4


class Mistake(StrictModel):
    answer: ReportLookup
    feedback: str


class Exercise(MultipleChoice):
    """It is marked by its `answer`, its `goal` or its `choices`. With none, the teacher reads it."""

    id: str
    lesson: str
    task: str  # what to do in Build first
    link: str = ""  # where to do it, if not in this lesson's first tab
    question: str
    hint: str
    solution: str
    needs: Needs | None = None  # the board model that it is about
    answer: ReportLookup | None = None
    tolerance: float = 0.005  # relative
    mistakes: list[Mistake] = []
    goal: list[Requirement] = []
    shows: Scene | None = None  # a picture, such as a flawed result to diagnose

    @model_validator(mode="after")
    def _check_marking(self) -> Self:
        if sum(map(bool, (self.answer, self.goal, self.choices))) > 1:
            raise ValueError("give only one of “answer”, “goal” and “choices”")
        if self.goal and not self.needs:
            raise ValueError("a goal must have “needs”, to say which model it judges")
        return self

    @property
    def is_written(self) -> bool:
        return not (self.answer or self.goal or self.choices)


class Teaching(StrictModel):
    slug: str
    text: str  # Markdown, with formulas between dollar signs
    play: list[LearnStep] = []
    preset: list[Preset] = []
    exercise: list[Exercise] = []


def lessons(home: Path | None = None) -> dict[str, Teaching]:
    """The lessons, by path without the slash. A file in `home/lessons` amends a built-in one."""
    # On a memory stick or a shared drive, macOS keeps a hidden "._name.toml" beside each file.
    own = sorted((home / "lessons").glob("[!.]*.toml")) if home else []
    files = [*sorted(BUILT_IN.glob("*.toml")), *own]
    return _load(tuple((file, file.stat().st_mtime_ns) for file in files))


def exercises(home: Path | None = None) -> dict[str, Exercise]:
    return {one.id: one for lesson in lessons(home).values() for one in lesson.exercise}


@lru_cache(maxsize=2)
def _load(files: tuple[tuple[Path, int], ...]) -> dict[str, Teaching]:
    found: dict[str, Teaching] = {}
    for file, _ in files:
        try:
            written = tomllib.loads(file.read_text("utf-8-sig"))
            found[file.stem] = _amended(found.get(file.stem), file.stem, written)
        except ValidationError as error:
            fault = plain_words(error, Teaching)
            raise InputError(f"The lesson file {file.name} has a mistake. {fault}") from None
        except ValueError as error:
            raise InputError(f"The lesson file {file.name} cannot be read: {error}.") from None
    return found


def _amended(base: Teaching | None, slug: str, written: dict[str, Any]) -> Teaching:
    """New text replaces the old. An exercise replaces one with its id, or is added."""
    by_id: dict[str, Any] = {one.id: one for one in base.exercise} if base else {}
    exercises = written.get("exercise", [])
    if not isinstance(exercises, list) or not all(isinstance(one, dict) for one in exercises):
        raise InputError("start each exercise with [[exercise]], in double brackets")
    offset = LAST_NUMBER.get(slug, USUAL_LAST_NUMBER) - len(by_id) if base else 0
    for number, exercise in enumerate(exercises, 1):
        id = f"{slug}/{exercise.get('id', offset + len(by_id) + 1)}"
        try:
            by_id[id] = Exercise.model_validate(exercise | {"id": id, "lesson": slug})
        except ValidationError as error:  # numbered as in this file, not among the built-in ones
            fault = plain_words(error, Exercise).removesuffix(".")
            raise InputError(f"its exercise {number} has a mistake. {fault}") from None
    return Teaching.model_validate(
        {**dict(base or ()), **written, "slug": slug, "exercise": list(by_id.values())}
    )
