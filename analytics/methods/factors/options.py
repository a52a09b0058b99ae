"""The options of a component or factor analysis, shared by the lesson and the recipe step."""

from typing import Literal

from analytics.base.complete_rows import CompleteRows
from analytics.base.options import Options, option


class FactorOptions(Options):
    extraction: Literal["components", "principal_axis", "maximum_likelihood"] = option(
        "components",
        "Extraction",
        "Components summarise all of the fields' variance. "
        "The two kinds of factoring explain only what the fields share.",
    )
    components: int | None = option(
        None, "How many", "The number of components or factors to keep.", ge=1, blank="by the rule"
    )
    rule: Literal["eigenvalue", "parallel"] = option(
        "eigenvalue",
        "Rule",
        "Used when no number is given: keep eigenvalues above a threshold, or those that beat "
        "95 in 100 random tables of the same size.",
        labels={"eigenvalue": "Eigenvalue rule", "parallel": "Parallel analysis"},
    )
    rotation: Literal["none", "varimax", "quartimax", "equamax", "oblimin", "promax"] = option(
        "none",
        "Rotation",
        "Turns the axes so that each field loads on few of them. "
        "Oblimin and promax let the axes correlate.",
    )
    matrix: Literal["correlation", "covariance"] = option(
        "correlation",
        "Analyse",
        "With covariances, fields with larger spreads count for more.",
        expert=True,
        when={"extraction": ["components", "principal_axis"]},
    )
    min_eigenvalue: float = option(
        1.0,
        "Eigenvalues over",
        "The threshold, as a multiple of the average eigenvalue, which is 1 for correlations.",
        ge=0,
        expert=True,
        when={"rule": "eigenvalue"},
    )
    kaiser: bool = option(
        True,
        "Kaiser normalisation",
        "Gives every field an equal say in the rotation.",
        expert=True,
        when={"rotation": ["varimax", "quartimax", "equamax", "oblimin", "promax"]},
    )
    delta: float = option(
        0.0,
        "Delta",
        "Lower values make oblimin's axes less correlated.",
        ge=-100,
        le=0.8,
        expert=True,
        when={"rotation": "oblimin"},
    )
    kappa: float = option(
        4.0,
        "Kappa",
        "Higher values make promax's axes simpler and more correlated.",
        ge=1,
        le=10,
        expert=True,
        when={"rotation": "promax"},
    )
    max_iterations: int = option(
        250,
        "Most iterations",
        "Factoring stops here, and says so, if it has not settled.",
        ge=1,
        le=5000,
        expert=True,
        when={"extraction": ["principal_axis", "maximum_likelihood"]},
    )


class PcaOptions(CompleteRows, FactorOptions):
    hide_below: float = option(
        0.3,
        "Hide loadings below",
        "Blanks small loadings in the sorted table, so that the pattern stands out.",
        ge=0,
        le=1,
        expert=True,
    )
