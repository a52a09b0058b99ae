"""The options that the regressions share: which terms to offer, and how to choose among them."""

from typing import Literal

import numpy as np

from analytics.arrays import Floats, Mask
from analytics.base.cases import Cases
from analytics.base.gaps import CompleteRows
from analytics.base.options import option
from analytics.base.report import Notice
from analytics.errors import InputError
from analytics.words import count

Criterion = Literal["p", "aic", "aicc", "bic", "validation_error", "misclassification"]
CRITERIA = {
    "p": "p values",
    "aic": "AIC",
    "aicc": "AICc",
    "bic": "BIC",
    "validation_error": "Validation error",
    "misclassification": "Validation misclassification",
}
STEPPING = ["forward", "backward", "stepwise"]
BY_P = ["p", "validation_error", "misclassification"]
SELECTION_HELP = (
    "Enter uses every input. Forward adds them one at a time, backward removes them one at a "
    "time, and stepwise adds them but may remove one again."
)


class Regression(CompleteRows):
    sorts_inputs = False

    selection: Literal["enter", "forward", "backward", "stepwise"] = option(
        "enter", "Selection", SELECTION_HELP
    )
    criterion: Criterion = option(
        "p",
        "Criterion",
        "AIC, AICc and BIC take whichever step improves them. The validation criteria step by "
        "p values, then keep the step that does best on validation rows.",
        labels=CRITERIA,
        when={"selection": [*STEPPING, "best_subsets"]},
    )
    p_enter: float = option(
        0.05,
        "p to enter",
        "An effect enters when its p value is at most this.",
        gt=0,
        le=1,
        when={"selection": ["forward", "stepwise"], "criterion": BY_P},
    )
    p_stay: float = option(
        0.1,
        "p to stay",
        "An effect is removed when its p value is above this.",
        ge=0,
        le=1,
        when={"selection": ["backward", "stepwise"], "criterion": BY_P},
    )
    max_effects: int | None = option(
        None,
        "Most effects",
        "The largest model that selection may choose. A field's dummies count as one effect.",
        ge=1,
        blank="no limit",
        expert=True,
        when={"selection": [*STEPPING, "best_subsets"]},
    )
    reference: Literal["automatic", "last"] = option(
        "automatic",
        "Reference rule",
        "Automatic compares an input's categories with its no or 0, or else with the last one that "
        "is neither rare nor separated. SPSS always takes the last.",
        labels={"last": "Always the last"},
        expert=True,
    )
    references: dict[str, str] = option(
        {},
        "Reference categories",
        "The category that the others are compared with, in place of the rule's.",
        widget="references",
        blank="by the rule",
        expert=True,
    )
    interactions: tuple[str, ...] = option(
        (),
        "Interactions among",
        "Adds the product of each pair of these inputs, so that one's effect can vary with another.",
        widget="fields",
        blank="none",
        expert=True,
    )
    polynomials: tuple[str, ...] = option(
        (),
        "Polynomials in",
        "Adds powers of these numeric inputs, so that their effects can curve.",
        widget="fields",
        blank="none",
        expert=True,
    )
    terms: tuple[str, ...] = option(
        (),
        "Other terms",
        "Products of inputs, separated by commas: for example, age * income, age * sex * region.",
        expert=True,
    )
    expand: Literal["none", "pairs", "polynomial", "factorial"] = option(
        "none",
        "Automatic terms",
        "Adds the product of every pair of inputs, every power and product of the numeric "
        "inputs, or every interaction of the categorical ones. Best used with selection.",
        labels={
            "pairs": "All pairs",
            "polynomial": "Full polynomial",
            "factorial": "Full factorial",
        },
        expert=True,
    )
    degree: int = option(2, "Degree", "The highest power in a polynomial.", ge=2, le=4, expert=True)
    hierarchical: bool = option(
        True,
        "Keep parent terms",
        "A product or power is in the model only when the terms that it is made of are too.",
        expert=True,
        when={"selection": [*STEPPING, "best_subsets"]},
    )
    tolerance: float = option(
        1e-4,
        "Tolerance",
        "An input is dropped when the others leave less than this share of its variance unexplained.",
        ge=1e-12,
        lt=1,
        expert=True,
    )
    aliased: Literal["duplicates", "last_by_name"] = option(
        "duplicates",
        "Of aliased columns, drop",
        "When columns determine one another, one must go. Duplicates are those that repeat a more "
        "basic field, as “No internet service” repeats internet = No. Going by name lets you "
        "match a program that drops whichever comes last.",
        labels={"duplicates": "The duplicates", "last_by_name": "The last by name"},
        expert=True,
    )

    def needed_outcomes(self, cases: Cases) -> list[Mask]:
        """The kinds of row that a category needs one of each of, to have a finite coefficient."""
        return []


class WeightedRegression(Regression):
    precision: str | None = option(
        None,
        "Precision weight",
        "A field that is larger for more reliable rows. Unlike a frequency weight, which is a "
        "field's role on the Data page, it leaves the number of rows unchanged.",
        widget="field",
        levels=("continuous",),
        blank="none",
        expert=True,
    )

    def usable(self, cases: Cases) -> tuple[Cases, list[Notice]]:
        if not self.precision:
            return super().usable(cases)
        precisions = self.precisions(cases)
        kept = precisions > 0
        if (precisions < 0).any() or (precisions > 1e100).any() or kept.sum() < 2:
            raise InputError(
                f"The precision weight {self.precision} must hold positive numbers of a "
                "workable size. Correct it, or choose another."
            )
        used, notices = super().usable(cases.take(kept))
        if not kept.all():
            text = f"{count((~kept).sum(), 'row')} with zero or missing {self.precision} left out."
            notices.append(Notice(text=text))
        return used, notices

    def precisions(self, cases: Cases) -> Floats:
        if not self.precision:
            return np.ones(len(cases))
        values, codes = (
            cases.extra[self.precision],
            cases.extra_variables[self.precision].categories,
        )
        if any(isinstance(code, str) for code in codes):
            raise InputError(f"The precision weight {self.precision} holds text. Choose a number.")
        if codes:  # a weight with only two values arrives as a category
            return np.array([*codes, np.nan], float)[np.nan_to_num(values, nan=-1).astype(np.intp)]
        return np.asarray(values)
