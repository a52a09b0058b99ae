"""What is saved about an assignment, and about each student's paper. Times are Unix times."""

from math import inf
from typing import Literal, Self

from pydantic import ConfigDict, Field, model_validator

from analytics.classroom import holdout
from analytics.compose.run import Run, Source, Spec
from analytics.errors import InputError
from analytics.printing import shown
from analytics.storage.records import SavedData
from analytics.teaching.answers import Answer, ReportLookup
from analytics.teaching.questions import MultipleChoice

Kind = Literal["figure", "choice", "written", "goal", "report"]
KINDS: dict[Kind, str] = {
    "figure": "A figure of a model",
    "choice": "Multiple choice",
    "written": "Written answer",
    "goal": "Reach a goal",
    "report": "Hand in a report",
}
MAX_QUESTIONS, MAX_CHOICES, MAX_TRIES, MAX_POINTS = 50, 12, 100, 1_000
LONGEST_TITLE, LONGEST_TEXT = 80, 4_000


class HomeworkSetting(Spec):
    """A part of an assignment that a teacher writes, or opens from a file."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class Goal(HomeworkSetting):
    """A score to reach on rows that students never see, and the limits on the model."""

    target: str
    metric: Literal["Accuracy", "AUC", "Log loss", "RMSE", "MAE", "R-squared"]
    bound: float | None = None
    methods: tuple[str, ...] = ()  # none for any
    max_inputs: int | None = Field(default=None, ge=1)
    without: tuple[str, ...] = ()  # fields that the model may not use

    def is_reached(self, score: float | None) -> bool:
        """A score that is shown as the bound is shown has reached it."""
        if score is None or self.bound is None:
            return False
        is_loss = holdout.METRICS[self.metric].better == "lower"
        is_better = score <= self.bound if is_loss else score >= self.bound
        return is_better or self.show(score) == self.show(self.bound)

    def show(self, score: float) -> str:
        return holdout.METRICS[self.metric].show(score)

    def scoring(self, source: Source) -> holdout.ScoringRules:
        return holdout.ScoringRules(source, self.target, self.metric, halves=False)


class HomeworkQuestion(HomeworkSetting):
    id: str = Field(pattern=r"^\w{1,32}$")
    kind: Kind
    text: str = Field(default="", max_length=LONGEST_TEXT)
    points: float = Field(default=1, ge=0, le=MAX_POINTS)
    solution: str = Field(default="", max_length=LONGEST_TEXT)
    choices: tuple[str, ...] = Field(default=(), max_length=MAX_CHOICES)
    right: tuple[int, ...] = ()  # the places of the choices that earn the points
    run: Run | None = None  # with no source: the model asked about, or the teacher's try at a goal
    figure: ReportLookup | None = None
    key_basis: str = ""  # changes with the figure, so that older keys are known to be stale
    is_label: bool = False  # the figure is a name, to be picked from a list
    tolerance: float = Field(
        default=0, ge=0, le=1
    )  # relative, where it is wider than the digits shown
    goal: Goal | None = None

    @model_validator(mode="after")
    def _has_its_parts(self) -> Self:
        if (self.kind == "figure") != bool(self.figure and self.run):
            raise ValueError("a question about a figure, and no other, needs a model and a figure")
        if (self.kind == "goal") != bool(self.goal):
            raise ValueError("a goal, and no other question, needs a target and a metric")
        if len(set(self.choices)) < len(self.choices):
            raise ValueError("two of the choices are the same")
        if not set(self.right) <= set(range(len(self.choices))):
            raise ValueError("the right choice is not among the choices")
        return self

    @property
    def lacks(self) -> str | None:
        """What it still needs. Until it has that, students do not see it."""
        if self.goal:
            return "the score to reach" if self.goal.bound is None else None
        if not self.text.strip():
            return "its wording"
        if self.kind == "choice" and len(self.choices) < 2:
            return "at least two choices"
        return "a right choice" if self.kind == "choice" and not self.right else None

    @property
    def worth(self) -> float:
        return 0 if self.lacks else self.points

    @property
    def has_tries(self) -> bool:
        """Whether each answer is judged at once. From a list, that would let one try them all."""
        return self.kind == "goal" or (self.kind == "figure" and not self.is_label)

    @property
    def is_automatic(self) -> bool:
        return self.kind not in ("written", "report")

    def shuffled(self, student: str) -> list[str]:
        choices = MultipleChoice(question=self.id, choices=list(self.choices), right=1)
        return choices.shuffled(student)


class Sheet(HomeworkSetting):
    """All of an assignment that suits any class and term."""

    title: str = Field(min_length=1, max_length=LONGEST_TITLE)
    instructions: str = Field(default="", max_length=LONGEST_TEXT)
    tries: int = Field(default=3, ge=1, le=MAX_TRIES)
    late_penalty: float = Field(
        default=0, ge=0, le=1
    )  # the share of an automatic mark that is lost
    questions: tuple[HomeworkQuestion, ...] = Field(default=(), max_length=MAX_QUESTIONS)

    @model_validator(mode="after")
    def _has_distinct_questions(self) -> Self:
        if len({question.id for question in self.questions}) < len(self.questions):
            raise ValueError("two questions have the same id")
        return self

    @property
    def points(self) -> float:
        return sum(question.worth for question in self.questions)

    @property
    def goals(self) -> list[Goal]:
        return [question.goal for question in self.questions if question.goal]


class RowPool(Spec):
    """The rows that variants are drawn from, and how. It is fixed at the release."""

    source: Source
    held: str = ""  # the hash of the holdout, if there is a goal
    like: Run | None = None  # a model whose cases are not single rows


class AssignmentRecord(Sheet):
    id: str
    data: SavedData  # pinned, as it was when the assignment was made
    origin: str  # the hash of the teacher's table, which a sample simulated afresh no longer has
    pool: RowPool | None = None
    due: float
    solutions_at: float | None = None  # None for when the marks are released
    is_released: bool = False
    marks_released: float | None = None  # when they were

    @property
    def name(self) -> str:
        return self.title


class AnswerKey(Spec):
    """One variant's answer to a figure, or why it has none."""

    basis: str
    fault: str = ""
    value: float | str = ""
    printed: str = ""
    is_share: bool = False
    choices: tuple[str, ...] = ()
    tied: tuple[float | str, ...] = ()
    needs_folds: bool = False  # only a cross-validated model shows it
    nearby: dict[
        str, str
    ] = {}  # figures that could be mistaken for it, as printed, by what they are

    @classmethod
    def of(cls, answer: Answer, basis: str = "") -> "AnswerKey":
        return cls(
            basis=basis,
            value=answer.value,
            printed=answer.printed or str(answer.value),
            is_share=answer.is_share,
            choices=tuple(sorted(answer.choices, key=str.casefold)),  # a table's order would tell
            tied=answer.tied,
        )

    def prints_as(self, text: str) -> bool:
        """Keys and reports that an earlier release saved give a small error only three decimals."""
        return text in (self.printed, shown(self.value))

    @property
    def answer(self) -> Answer:
        return Answer(self.value, self.is_share, self.choices, tied=self.tied, printed=self.printed)


class GivenAnswer(Spec):
    text: str  # for a choice, its place; for a report, its title
    at: float
    page: str = ""  # tells one tab or device from another
    model: str = ""  # the id of the model on the student's board, or of the report handed in
    model_name: str = ""
    run: str = ""  # the key of a goal's model
    score: float | None = None  # on a goal's holdout


class StudentResponse(Spec):
    """One student's work on one question, and what the teacher made of it."""

    tries: tuple[GivenAnswer, ...] = ()  # for an answer that is only saved, its earlier versions
    draft: GivenAnswer | None = None  # what the box holds, unless that is the last try
    points: float | None = None
    comment: str = ""
    seen: float = 0  # the time of the answer that was marked

    @property
    def answers(self) -> list[GivenAnswer]:
        """The oldest first. An emptied box is none."""
        return [given for given in (*self.tries, self.draft) if given and given.text]

    @property
    def latest(self) -> GivenAnswer | None:
        return self.draft or (self.tries[-1] if self.tries else None)


class Receipt(Spec):
    at: float
    code: str


class Paper(Spec):
    """One student's variant of an assignment, its keys, and their answers."""

    data_id: str = ""
    table: str = ""
    keys: dict[str, AnswerKey] = {}
    responses: dict[str, StudentResponse] = {}
    is_opened: bool = False
    extension: float | None = None  # their own due time
    saw_solutions: bool = False
    told_at: float | None = None  # when they were first shown their marks or the solutions
    receipts: tuple[Receipt, ...] = ()

    def response(self, question: HomeworkQuestion) -> StudentResponse:
        return self.responses.get(question.id) or NO_RESPONSE

    def key_of(self, question: HomeworkQuestion) -> AnswerKey | None:
        """None until it has been worked out for the question as it now stands."""
        key = self.keys.get(question.id)
        return key if key and key.basis == question.key_basis else None

    def known_key(self, question: HomeworkQuestion) -> AnswerKey:
        if not (key := self.key_of(question)):
            raise InputError("Your teacher has changed this question. Reload this page.")
        return key

    def due(self, record: AssignmentRecord) -> float:
        return max(record.due, self.extension or 0)

    def has_marks(self, record: AssignmentRecord, now: float) -> bool:
        return record.marks_released is not None and now > (self.extension or 0)

    def has_solutions(self, record: AssignmentRecord, now: float) -> bool:
        if record.solutions_at is None:
            return self.saw_solutions or self.has_marks(record, now)
        return self.saw_solutions or now > max(record.solutions_at, self.extension or 0)

    def is_over(self, record: AssignmentRecord, at: float) -> bool:
        """Whether they could know the answers then, so that a new one earns nothing by itself."""
        shown = min(record.solutions_at or inf, record.marks_released or inf)
        return at > min(max(shown, self.extension or 0), self.told_at or inf)


NO_RESPONSE = StudentResponse()
