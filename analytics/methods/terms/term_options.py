"""The options that say which terms to offer a model."""

from typing import Literal

from analytics.arrays import Mask
from analytics.base.cases import Cases
from analytics.base.complete_rows import CompleteRows
from analytics.base.design import MAX_COLUMNS
from analytics.base.options import option


class TermOptions(CompleteRows):
    reference: Literal["automatic", "last"] = option(
        "automatic",
        "Reference rule",
        "Automatic compares an input's categories with its no or 0, or else with the last one that "
        "is neither rare nor separated. SPSS always takes the last.",
        labels={"last": "Always the last"},
        expert=True,
        tunable=False,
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
        simpler=("none",),
    )
    degree: int = option(
        2, "Degree", "The highest power in a polynomial.", ge=2, le=4, expert=True, simpler="lower"
    )

    @property
    def codes_every_category(self) -> bool:
        """Whether an input of three or more categories has a dummy for each, and so no reference."""
        return False

    @property
    def max_columns(self) -> int:
        return MAX_COLUMNS

    def needed_outcomes(self, cases: Cases) -> list[Mask]:
        """The rows of each outcome that a category must have for its coefficient to be finite."""
        return []
