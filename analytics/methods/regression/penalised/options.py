"""The options that add a penalty to a linear or logistic regression."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from typing import Any, Literal

from pydantic import field_validator

from analytics.base.design import MAX_COLUMNS, TooManyColumns
from analytics.base.options import Hint, option
from analytics.errors import Ambiguous, Choice, InputError
from analytics.methods.regression.options import WeightedRegression

PENALTIES = ["ridge", "lasso", "elastic_net"]
MAX_PENALISED_COLUMNS = 20_000
# These choose terms by tests, adjust tests, or settle what a penalty settles by itself.
WITHOUT_PENALTY = (
    *("selection", "criterion", "p_enter", "p_stay", "max_effects", "hierarchical"),
    *("auto_prepare", "scale", "tolerance", "aliased"),
    *("reference", "references", "contrast", "contrast_fields"),
)


class PenaltyOptions(WeightedRegression):
    penalty: Literal["none", "ridge", "lasso", "elastic_net"] = option(
        "none",
        "Penalty",
        "Regularisation: it shrinks the coefficients towards zero, which steadies a model of many "
        "or overlapping inputs. Ridge keeps every input, the lasso drops some, and the elastic net "
        "is a mixture.",
    )
    strength: float | None = option(
        None,
        "Strength",
        "How hard the penalty shrinks: lambda, on standardised inputs. Left empty, it is chosen by "
        "five-fold cross-validation on the training rows.",
        gt=0,
        blank="cross-validated",
        when={"penalty": PENALTIES},
        simpler="higher",
        tries=(0.0001, 0.001, 0.01, 0.1, 1, 10, 100, 1000),
    )
    strength_rule: Literal["least_error", "one_se"] = option(
        "least_error",
        "Choose it by",
        "The least cross-validated error, or the strongest penalty whose error is within one "
        "standard error of that, for a simpler model.",
        labels={"one_se": "One standard error"},
        when={"penalty": PENALTIES, "strength": None},
        simpler=("one_se", "least_error"),
    )
    mixing: float = option(
        0.5,
        "Lasso share",
        "The share of the penalty that is the lasso's. The rest is ridge's.",
        ge=0,
        le=1,
        when={"penalty": "elastic_net"},
        tries=(0.1, 0.25, 0.5, 0.75, 0.9, 1),
    )
    path_length: int = option(
        100,
        "Strengths on the path",
        "How many strengths to try, at most. Fewer are quicker, and lie further apart.",
        ge=10,
        le=200,
        expert=True,
        when={"penalty": PENALTIES},
        tunable=False,
    )

    @field_validator("penalty", mode="before")
    @classmethod
    def _none_by_name(cls, value: Any) -> Any:
        return "none" if value is None else value

    @classmethod
    @cache
    def hint(cls, name: str) -> Hint:
        hint = super().hint(name)
        is_idle = name in WITHOUT_PENALTY
        return replace(hint, when={**hint.when, "penalty": "none"}) if is_idle else hint

    @property
    def is_penalised(self) -> bool:
        return self.penalty != "none"

    @property
    def lasso_share(self) -> float:
        return {"ridge": 0.0, "lasso": 1.0}.get(self.penalty, self.mixing)

    @property
    def codes_every_category(self) -> bool:
        return self.is_penalised

    @property
    def max_columns(self) -> int:
        return MAX_PENALISED_COLUMNS if self.is_penalised else MAX_COLUMNS

    def check_penalty(self) -> None:
        """Refuse any option that was set, but which the choice of penalty leaves no use for."""
        for name in self.changed():
            wanted, title = self.hint(name).when.get("penalty"), type(self).model_fields[name].title
            if wanted == "none" and self.is_penalised:
                raise InputError(
                    f"“{title}” ({name}) does not apply to a penalised regression. "
                    "Leave it at its default, or take the penalty off."
                )
            if wanted == PENALTIES and not self.is_penalised:
                raise InputError(
                    f"“{title}” ({name}) needs a penalty. Choose one, or leave it out."
                )
            if wanted == "elastic_net" != self.penalty:
                raise InputError(f"“{title}” ({name}) applies only to the elastic net.")


@contextmanager
def offering_a_penalty() -> Iterator[None]:
    """Where an ordinary regression has too many columns, say that a penalised one would do."""
    try:
        yield
    except TooManyColumns as error:
        choices = [
            Choice(label=label, options={"penalty": penalty})
            for label, penalty in (("Use the lasso", "lasso"), ("Use ridge", "ridge"))
        ]
        text = f"{error} With a penalty (“lasso” or “ridge”), many more inputs can be fitted."
        raise Ambiguous(text, choices) from None
