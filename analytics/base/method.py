"""A method is its options plus a way to fit. A probe is a question put to a fitted model."""

from abc import abstractmethod
from typing import Annotated, Any, ClassVar, Literal, Self

import pydantic

from analytics.arrays import Ints
from analytics.base.cases import Cases
from analytics.base.model import Model
from analytics.base.options import Options, option
from analytics.base.report import Block
from analytics.base.step import Recipe
from analytics.dataset.dataset import Dataset
from analytics.dataset.fields import Field, TargetKind
from analytics.errors import InputError
from analytics.pycode import NoCounterpart, Script

Purpose = Literal["predict", "survival", "forecast", "describe"]
CLASSES: tuple[TargetKind, ...] = ("flag", "classes")
ANY_TARGET: tuple[TargetKind, ...] = (*CLASSES, "number")


class Probe(Options):
    """Its options become a live form under the model's report."""

    title: ClassVar[str]
    tab: ClassVar[str] = ""  # a shorter title, for its tab
    any_field: ClassVar[bool] = False  # its form offers every field, not just the model's

    @abstractmethod
    def answer(self, model: Any, data: Dataset) -> list[Block]:
        """`data` holds every row as it was before the recipe."""

    @classmethod
    def applies(cls, method: "Method", kind: TargetKind | None) -> bool:
        return True


class Method(Options):
    key: ClassVar[str]
    title: ClassVar[str]
    purpose: ClassVar[Purpose] = "predict"
    targets: ClassVar[tuple[TargetKind, ...]] = ()  # none for a method without a target
    target_title: ClassVar[str] = "Target"  # what its form calls the target
    takes_inputs: ClassVar[bool] = True  # if not, its inputs are the fields that its options name
    uses_partition: ClassVar[bool] = True
    scores_rows: ClassVar[bool] = True  # whether its model can score a file of new rows
    splits_itself: ClassVar[bool] = False  # whether it deals with a Run's split field itself
    probes: ClassVar[tuple[type[Probe], ...]] = ()
    pictures: ClassVar[
        tuple[str, ...]
    ] = ()  # the titles that best show its model, if not the first
    tuned_together: ClassVar[tuple[str, ...]] = ()  # two options whose heat map is one click away
    # Inputs are sorted by name, so that ties and random draws never depend on column order.
    # A method whose tables should follow the file turns this off, and breaks ties by name itself.
    sorts_inputs: ClassVar[bool] = True
    decides_from_estimates: ClassVar[bool] = True  # if not, only `outputs_for` gives its classes
    auto_by_default: ClassVar[bool] = True  # whether automatic comparison tries it unasked
    # Arguments that make `fit` work on `compose.example`, for the contract tests and the warm-up.
    example: ClassVar[dict[str, Any]] = {}

    @abstractmethod
    def fit(self, cases: Cases) -> Model: ...

    def counterpart(self, code: Script, model: Any) -> None:
        """Write the same fit with the usual libraries, for "Show the code".

        The script already has `data`, `train`, `test`, `target`, `inputs`, `weight`, `classes` and
        `positive`, as they apply. A predictor defines `predicted` for the rows of `test`, and for
        classes `probabilities`, a DataFrame with a column for each of `classes`. What the fit chose
        for itself, such as a number of neighbours, is in `model`.
        """
        raise NoCounterpart

    def resolve_options(self, data: Dataset, target: str | None) -> Self:
        """The method, with any option that the whole table settles filled in. It may ask."""
        return self

    def train(self, cases: Cases) -> Model:
        """What `fit` calls. Mixins such as bagging wrap the method's own fit here."""
        return self.fit(cases)

    def review(self, model: Model) -> None:
        """Add any notice that depends on the model's cut-off or payoffs, which follow the fit."""

    @property
    def full_title(self) -> str:
        """For a model's name, where its options make it something more particular than `title`."""
        return self.title

    @property
    def gives_own_model(self) -> bool:
        """False when `train` wraps several models, which the method's own probes cannot open."""
        return True

    @property
    def uses_every_row(self) -> bool:
        """Whether it learns from the rows that the partition holds out, too."""
        return False

    def judged_on(self) -> str:
        """The options that change which rows, or which outcome, the scores are about."""
        return ""

    @classmethod
    def accepts(cls, field: Field) -> bool:
        """Whether the field is an input when none are chosen."""
        return field.role == "input"


class Predictor(Method):
    """A classifier or regressor."""

    targets = ANY_TARGET

    positive: str | None = option(
        None,
        "Positive class",
        "The class of interest. Automatic takes the one called yes or true, else the higher of two "
        "numeric codes, else the rarest.",
        widget="category",
        expert=True,
    )
    cutoff: float | None = option(
        None,
        "Cut-off",
        "Predict the positive class from this probability up. Lower it to find more of that class, "
        "at the price of more false positives.",
        ge=0,
        le=1,
        widget="cutoff",
        blank="the usual rule",
        expert=True,
        tunable=("flag", "classes"),
        metric="Accuracy",
        tries=(0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9),
    )
    payoffs: dict[str, dict[str, Annotated[float, pydantic.Field(ge=-1e15, le=1e15)]]] = option(
        {},
        "Payoffs",
        "What you gain, or with a minus sign lose, by predicting a row of one class as each class. "
        "The model predicts the class with the best expected payoff. Empty means 0.",
        widget="payoffs",
        expert=True,
    )

    @property
    def learns_from_rows(self) -> bool:
        """Whether its probabilities follow the training rows' class shares, as balancing sets them."""
        return True

    def floats_to_predict(self, cases: Cases) -> int:
        """How many numbers its model works with for each row, beyond the inputs, if that is many."""
        return 0

    @property
    def decision_options(self) -> dict[str, Any]:
        """For another method that is to decide as this one does."""
        return {"positive": self.positive, "cutoff": self.cutoff, "payoffs": self.payoffs}


class TableMethod(Method):
    """Learns from the prepared table itself, where a case is not one row of numbers."""

    purpose = "describe"

    @abstractmethod
    def group_rows(self, data: Dataset, inputs: list[str]) -> Ints:
        """Each row's case. The rows of a case train together, or are held out together."""

    @abstractmethod
    def fit_table(
        self, data: Dataset, inputs: list[str], train: Dataset, held_out: Dataset, recipe: Recipe
    ) -> Model:
        """`data` has every row, and serves only to settle what the fields mean."""

    def fit(self, cases: Cases) -> Model:
        raise InputError(f"{self.title} cannot be a part of another method.")


class ForecastMethod(Method):
    """Forecasts a series from its own past. It holds out the last periods, not a partition."""

    purpose = "forecast"
    targets = ("number",)
    target_title = "Series"
    uses_partition = False
    scores_rows = False
    splits_itself = True  # each group is a series

    @classmethod
    def accepts(cls, field: Field) -> bool:
        """An input needs values for the future too, so none is used until it is chosen."""
        return False
