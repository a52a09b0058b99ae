"""The ways to make an ensemble."""

from typing import Any, ClassVar, Literal

from analytics.base.options import Options, option
from analytics.compose.ensemble.members import Member
from analytics.compose.ensemble.rules import NUMBER_RULES, CombiningRule, Ties

BLEND = "Weighted blend"  # an ensemble that averages its members with weights
OF_MEMBERS = {"approach": ["rule", "stacking", "errors"]}
OF_COPIES = {"approach": ["bagging", "boosting"]}


class EnsembleOptions(Options):
    kinds: ClassVar[dict[str, tuple[str, ...]]] = {
        **dict.fromkeys(("ties", "propensities"), ("flag", "classes")),
        **{
            f"rule={rule}": ("flag", "classes")
            for rule in ("voting", "confidence", "highest", "propensity", "average")
        },
        **{f"rule={rule}": ("number",) for rule in NUMBER_RULES},
        "tolerance": ("number",),
    }

    approach: Literal["rule", "stacking", "errors", "bagging", "boosting"] = option(
        "rule",
        "Approach",
        "Stacking trains a model on the members' predictions. Error modelling finds where they fail "
        "and trains a model for those rows. Bagging and boosting build many models by one method.",
        labels={"rule": "Vote or average", "errors": "Error modelling"},
    )
    members: tuple[Member, ...] = option(
        (),
        "Members",
        "Models on the board, each with its own inputs and recipe, or new ones with default settings. "
        "Automatic takes a tree, a regression and gradient boosting; for error modelling, the regression.",
        widget="members",
        when=OF_MEMBERS,
    )
    rule: CombiningRule | None = option(
        None,
        "Rule",
        "Automatic is confidence-weighted voting for classes, and the mean for numbers.",
        labels={
            "confidence": "Confidence-weighted",
            "highest": "Highest confidence",
            "propensity": "Propensity-weighted",
            "average": "Average propensity",
        },
        when={"approach": "rule"},
    )
    weights: tuple[float, ...] = option(
        (),
        "Weights",
        "A number for each member, in their order, such as 2; 1; 1.",
        blank="equal",
        tunable=False,
        when={"approach": "rule", "rule": ["mean", "average"]},
    )
    propensities: Literal["raw", "adjusted"] = option(
        "raw",
        "Propensities",
        "Adjusted ones are corrected by how each member did on training rows that it had not seen. "
        "They decide the two propensity rules, and give the probabilities under every rule.",
        when={"approach": "rule"},
    )
    ties: Ties = option(
        "confidence",
        "Ties go to",
        "What decides when classes get the same vote.",
        labels={
            "confidence": "Highest confidence",
            "propensity": "Highest propensity",
            "random": "Chance",
        },
        when={"approach": "rule", "rule": [None, "voting", "confidence", "propensity"]},
        metric="Accuracy",
    )
    second: str | None = option(
        None,
        "Second model",
        "The method that learns from the members. Automatic is a regression for stacking, "
        "and for error modelling gradient boosting, used only if it helps under cross-validation.",
        widget="method",
        when={"approach": ["stacking", "errors"]},
    )
    with_inputs: bool = option(
        False,
        "Add the inputs",
        "Let the second model see the original inputs as well as the members' predictions.",
        when={"approach": "stacking"},
        simpler="lower",
    )
    tolerance: float | None = option(
        None,
        "A miss is over",
        "In the target's units. Automatic counts the worst quarter of the rows as missed.",
        ge=0,
        when={"approach": "errors"},
    )
    base: str | None = option(
        None,
        "Built from",
        "The method of every member.",
        widget="method",
        of="committee",
        blank="CART",
        when=OF_COPIES,
    )
    method_options: dict[str, Any] = option(
        {},
        "Method options",
        "Options of the method that “Built from” or “Second model” names.",
        widget="hidden",
    )
    implied_options: dict[str, dict[str, Any]] = option(
        {},
        "Options by method",
        "For each method, the options that it starts from as an automatic member, as the second "
        "model, or as the method that the members are built from.",
        widget="hidden",
    )
    size: int = option(10, "Size", "How many members to build.", ge=2, le=500, when=OF_COPIES)
