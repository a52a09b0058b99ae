"""The options that say how to choose among a model's terms."""

from typing import Literal

from analytics.base.complete_rows import CompleteRows
from analytics.base.options import option, up_to_every_input
from analytics.methods.terms.term_options import TermOptions

Criterion = Literal["p", "aic", "aicc", "bic", "validation_error", "misclassification"]
CRITERIA = {
    "p": "p values",
    "aic": "AIC",
    "aicc": "AICc",
    "bic": "BIC",
    "validation_error": "Validation error",
    "misclassification": "Validation misclassification",
}
SELECTING = ["forward", "backward", "stepwise", "best_subsets"]
BY_P = ["p", "validation_error", "misclassification"]  # the criteria that step by p values
SELECTION_HELP = (
    "Enter uses every input. Forward adds them one at a time, backward removes them one at a "
    "time, and stepwise adds them but may remove one again."
)


class StepOptions(CompleteRows):
    selection: Literal["enter", "forward", "backward", "stepwise"] = option(
        "enter", "Selection", SELECTION_HELP
    )
    criterion: Criterion = option(
        "p",
        "Criterion",
        "AIC, AICc and BIC take whichever step improves them. The validation criteria step by "
        "p values, then keep the step that does best on validation rows.",
        labels=CRITERIA,
        when={"selection": SELECTING},
    )
    p_enter: float = option(
        0.05,
        "p to enter",
        "An effect enters when its p value is at most this.",
        gt=0,
        le=1,
        when={"selection": ["forward", "stepwise"], "criterion": BY_P},
        simpler="lower",
        tries=(0.001, 0.003, 0.01, 0.03, 0.05, 0.1),
    )
    p_stay: float = option(
        0.1,
        "p to stay",
        "An effect is removed when its p value is above this.",
        ge=0,
        le=1,
        when={"selection": ["backward", "stepwise"], "criterion": BY_P},
        simpler="lower",
        tries=(0.05, 0.1, 0.15, 0.2, 0.3, 0.5),
    )
    max_effects: int | None = option(
        None,
        "Most effects",
        "The largest model that selection may choose. A field's dummies count as one effect.",
        ge=1,
        blank="no limit",
        expert=True,
        when={"selection": SELECTING},
        simpler="lower",
        tries=up_to_every_input,
    )


class Regression(TermOptions, StepOptions):
    """The options of every method that builds terms and selects among them."""

    sorts_inputs = False

    hierarchical: bool = option(
        True,
        "Keep parent terms",
        "A product or power is in the model only when the terms that it is made of are too.",
        expert=True,
        when={"selection": SELECTING},
    )
    tolerance: float = option(
        1e-4,
        "Tolerance",
        "An input is dropped when the others leave less than this share of its variance unexplained.",
        ge=1e-12,
        lt=1,
        expert=True,
        simpler="higher",
    )
    aliased: Literal["duplicates", "last_by_name"] = option(
        "duplicates",
        "Of aliased columns, drop",
        "When columns determine one another, one must go. Duplicates are those that repeat a more "
        "basic field, as “No internet service” repeats internet = No. Going by name lets you "
        "match a program that drops whichever comes last.",
        labels={"duplicates": "The duplicates", "last_by_name": "The last by name"},
        expert=True,
        tunable=False,
    )
