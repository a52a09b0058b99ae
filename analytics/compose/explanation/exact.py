"""Which models have exact Shapley values, and on what scale."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from analytics.arrays import Floats, Ints
from analytics.base.cases import Cases
from analytics.base.model import Model
from analytics.compose.explanation.explanation import Scale, Working
from analytics.compose.explanation.players import true_weights
from analytics.methods.committee.model import CommitteeModel
from analytics.methods.discriminant.model import CanonicalModel
from analytics.methods.forests.boosted_model import BoostedModel
from analytics.methods.forests.forest import ForestModel
from analytics.methods.partitioning.rule_list import RuleList
from analytics.methods.regression.models import GlmFit, LinearFit, LogisticFit
from analytics.methods.sampling import at_most
from analytics.methods.shapley import trees
from analytics.methods.shapley.equations import EquationSum
from analytics.methods.shapley.game import Attribution, Solver
from analytics.methods.shapley.rules import of_rules
from analytics.methods.trees.model import TreeModel

MAX_ROUTED_ROWS = 50_000  # the training rows that measure the branches of a model of many trees


class ExactMethod(NamedTuple):
    """`solve` takes coded rows and a class's index, which is 0 for a number."""

    solve: Callable[[Floats, int], Attribution]
    scale: Scale
    background_rows: int
    working: Working = "exact"


def exact_method(model: Model, player_of: Ints) -> ExactMethod | None:
    """None for a model that is no sum of trees or of terms."""
    rows = model.training.but(weights=true_weights(model))
    if isinstance(model, BoostedModel):
        rows = at_most(rows, MAX_ROUTED_ROWS)
        solver = trees.of_boosting(model, rows, player_of)
        return _on_scores(model, solver, rows) if rows.classes else _on_estimates(solver, rows)
    if isinstance(model, LinearFit | GlmFit):
        method = _on_estimates(EquationSum(model, np.eye(1), rows, player_of), rows)
        is_linked = isinstance(model, GlmFit) and model.response[:2] != ("identity", -np.inf)
        return method._replace(scale="linear predictor") if is_linked else method
    if isinstance(model, LogisticFit):
        outputs = np.eye(rows.classes)[model.order[1:]]
        return _on_scores(model, EquationSum(model, outputs, rows, player_of), rows)
    if isinstance(model, CanonicalModel) and not model.separate:
        return _on_scores(model, EquationSum(model, np.eye(rows.classes), rows, player_of), rows)
    if isinstance(model, TreeModel) and not model.fractional:  # so each leaf can be corrected
        solver = trees.of_trees([(model, model.corrected(model.values))], rows, player_of)
        return _on_estimates(solver, rows)
    if isinstance(model, RuleList):
        unfolded = of_rules(model, model.corrected(model.values), rows, player_of)
        return _on_estimates(unfolded, rows) if unfolded else None
    return _average_of_trees(model, player_of)


def _average_of_trees(model: Model, player_of: Ints) -> ExactMethod | None:
    """Here a correction for balancing comes after the averaging, so it has to be shared out."""
    rows = model.training
    if isinstance(model, ForestModel):
        solver = trees.of_forest(model, rows := at_most(rows, MAX_ROUTED_ROWS), player_of)
    elif isinstance(model, TreeModel):
        solver = trees.of_trees([(model, model.values)], rows, player_of)
    elif isinstance(model, CommitteeModel) and (valued := _weighted_members(model)):
        solver = trees.of_trees(valued, rows := at_most(rows, MAX_ROUTED_ROWS), player_of)
    else:
        return None
    if (factors := model.rule.factors) is None:
        return _on_estimates(solver, rows)
    return ExactMethod(partial(_rescaled, solver, factors), "probability", len(rows), "rescaled")


def _weighted_members(model: CommitteeModel) -> list[tuple[TreeModel, Floats]]:
    """Nothing, unless the committee's estimates are a weighted sum of its trees' leaves."""
    valued, shares = [], model.vote_weights / model.vote_weights.sum()
    for member, share in zip(model.members, shares, strict=True):
        if not isinstance(member, TreeModel):
            return []
        # A row that is shared among leaves still casts one vote.
        if not (
            model.combining == "mean" or (model.combining == "voting" and not member.fractional)
        ):
            return []
        valued.append((member, share * model.output_of(member, member.values)))
    return valued


def _on_estimates(solver: Solver, rows: Cases) -> ExactMethod:
    outputs = np.eye(rows.classes or 1)
    scale: Scale = "probability" if rows.classes else "prediction"
    return ExactMethod(lambda x, k: solver(x, outputs[k]), scale, len(rows))


def _on_scores(model: Model, solver: Solver, rows: Cases) -> ExactMethod:
    """For outputs whose softmax is the probabilities. A correction for balancing adds a constant."""
    classes, factors = rows.classes, model.rule.factors
    shift = np.zeros(classes) if factors is None else np.log(factors)
    mixes = 2 * np.eye(2) - 1 if classes == 2 else np.eye(classes) - 1 / classes

    def solve(x: Floats, k: int) -> Attribution:
        found = solver(x, mixes[k])
        return found._replace(base=found.base + float(shift @ mixes[k]))

    return ExactMethod(solve, "log odds" if classes == 2 else "class score", len(rows))


def _rescaled(solver: Solver, factors: Floats, x: Floats, k: int) -> Attribution:
    """The corrected probability is a ratio N / D of two sums of trees. From the base's N0 / D0,

        N / D - N0 / D0 = ((N - N0) - (D - D0) N0 / D0) / D

    Of two classes, that multiplies all of a row's values by the same positive number.
    """
    top, bottom = solver(x, factors * np.eye(len(factors))[k]), solver(x, factors)
    base, totals = top.base / bottom.base, bottom.base + bottom.values.sum(axis=1, keepdims=True)
    return Attribution(base, (top.values - base * bottom.values) / totals)
