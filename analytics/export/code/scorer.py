"""What SQL and PMML are written from: a model and its recipe as expressions."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from analytics.arrays import Floats
from analytics.base.model import Model
from analytics.base.variable import Variable
from analytics.dataset.dataset import Dataset
from analytics.dataset.fields import code_text
from analytics.export.code import trees
from analytics.export.code.equations import Equation, arg_best, equations_of, inverse_link, softmax
from analytics.export.code.expressions import (
    Expression,
    Inexpressible,
    Name,
    Program,
    call,
    case,
    dot,
    total,
)
from analytics.export.code.recipes import RecipeWriter
from analytics.export.code.trees import Branch
from analytics.methods.discriminant.discriminant import DiscriminantModel
from analytics.methods.equations.model import EquationModel
from analytics.methods.partitioning.costs import CostedModel, are_equal
from analytics.methods.partitioning.rule_list import RuleList
from analytics.methods.regression.glm import GlmModel
from analytics.methods.regression.models import LinearFit, LogisticFit
from analytics.methods.trees.model import TreeModel


@dataclass
class Scorer:
    model: Model
    program: Program
    classes: list[str | float]  # their codes; none for a numeric target
    estimates: list[Name]  # a probability for each class, or the one number
    prediction: Name
    outputs: dict[str, Name]  # what a query adds to each row, by its heading
    # PMML has elements of its own for these, where the model is no more than they are.
    tree: Branch | None = None
    equations: list[Equation] | None = None
    uncorrected: Sequence[Name] = ()  # the method's own probabilities, if it was balanced


def scorer_of(model: Model, raw: Dataset, missing: Collection[str] = ()) -> Scorer:
    """`raw` holds some rows from before the recipe; `missing` was called missing in reading them."""
    program = Program({name.lower() for name in raw.fields})
    recipe, target = RecipeWriter(program, model.recipe, raw, missing), model.target
    is_text = any(isinstance(code, str | bool) for code in target.categories)
    classes = Name(target.name, is_text).literals(target.categories)
    stems = [f"p_{code_text(code)}" for code in target.categories] or ["prediction"]

    def field_of(variable: Variable) -> Name:
        field = recipe.field(variable.name)
        return field if variable.is_category else field.as_number()

    working: dict[str, Name] = {}
    tree, equations, choice, factors = None, None, None, model.rule.factors
    if isinstance(model, TreeModel) and model.fractional:
        values = trees.fractional_probabilities(model, field_of, program)
    elif isinstance(model, TreeModel | RuleList):
        if isinstance(model, TreeModel):
            stem, tree = "leaf", trees.tree_branches(model, field_of)
        else:
            stem, tree = "rule", trees.rule_branches(model, field_of)
        leaf = working[stem] = program.define(stem, trees.leaf_number(tree, program))
        leaves = list(tree.leaves())
        table = np.array([branch.value for branch in leaves]).reshape(len(leaves), -1)
        predicted, table = model.outputs(table)
        values = [_by_leaf(leaf, leaves, column) for column in table.T.tolist()]
        if classes:
            choice = _by_leaf(leaf, leaves, [classes[index] for index in predicted])
    elif isinstance(model, EquationModel):
        values, equations = _from_equations(model, equations_of(model, field_of, program), program)
    else:
        raise Inexpressible("This kind of model")

    uncorrected = []
    if factors is not None and not tree:  # a leaf holds its corrected probabilities
        for stem, p in zip(stems, values, strict=True):
            uncorrected.append(program.define(f"balanced_{stem}", p))
            working[f"balanced_{stem}"] = uncorrected[-1]
        values = _corrected(uncorrected, factors, program)
        equations = equations and [
            Equation(constant + shift, slopes)
            for (constant, slopes), shift in zip(equations, np.log(factors).tolist(), strict=True)
        ]
    estimates = [program.define(stem, value) for stem, value in zip(stems, values, strict=True)]
    outputs = dict(zip(stems, estimates, strict=True)) | working
    if not classes:
        return Scorer(model, program, classes, estimates, estimates[0], outputs, tree, equations)
    if choice is None:
        deciding = estimates if model.rule.decides else uncorrected or estimates
        choice = _decision(model, deciding, classes, program)
    prediction = program.define("prediction", choice, is_text)
    chosen = ((prediction.is_in([code]), p) for code, p in zip(classes, estimates, strict=True))
    confidence = program.define("confidence", case(chosen))
    outputs = {"prediction": prediction, "confidence": confidence} | outputs
    return Scorer(
        model, program, classes, estimates, prediction, outputs, tree, equations, uncorrected
    )


def _by_leaf(leaf: Name, leaves: list[Branch], values: list[Any]) -> Expression:
    numbers: dict[Expression, list[float]] = {}
    for branch, value in zip(leaves, values, strict=True):
        numbers.setdefault(value, []).append(float(branch.number))
    return case((leaf.is_in(group), value) for value, group in numbers.items())


def _from_equations(
    model: EquationModel, equations: list[Equation], program: Program
) -> tuple[list[Expression], list[Equation] | None]:
    """The estimates, and the equations by class if nothing but a softmax follows them."""
    if isinstance(model, LinearFit):
        return [equations[0].expression], equations
    if isinstance(model, GlmModel):
        score = program.define("score", equations[0].expression)
        return [inverse_link(score, model.response, program)], None
    if isinstance(model, DiscriminantModel) and model.separate:
        raise Inexpressible("A discriminant analysis with separate covariances")
    if isinstance(model, LogisticFit):
        by_class = dict(zip(model.order, [Equation(0.0, {}), *equations], strict=True))
        equations = [by_class[index] for index in range(len(by_class))]
    scores = [
        program.define(f"score_{code_text(code)}", equation.expression)
        for code, equation in zip(model.target.categories, equations, strict=True)
    ]
    return softmax(scores, program), equations


def _corrected(balanced: list[Name], factors: Floats, program: Program) -> list[Expression]:
    """As in `DecisionRule.corrected`."""
    weighted = [call("*", factor, p) for factor, p in zip(factors.tolist(), balanced, strict=True)]
    denominator = program.define("sum_of_corrected", total(weighted))
    return [call("/", value, denominator) for value in weighted]


def _decision(
    model: Model, probabilities: list[Name], classes: list[str | float], program: Program
) -> Expression:
    """As in `Model.classify`: by the cut-off, the payoffs or the costs, or else the likeliest class."""

    def expected(stem: str, amounts: Floats) -> list[Name]:
        return [program.define(stem, dot(column, probabilities)) for column in amounts.T.tolist()]

    rule = model.rule
    if rule.cutoff is not None:
        chances, labels = list(probabilities), list(classes)
        reaches = call(">=", chances.pop(rule.positive), rule.cutoff)
        positive = labels.pop(rule.positive)
        return case([(reaches, positive)], arg_best(chances, labels))
    if rule.payoffs is not None:
        return arg_best(expected("payoff", rule.payoffs), classes)
    if isinstance(model, CostedModel) and not are_equal(model.costs):
        return arg_best(expected("cost", model.costs), classes, lowest=True)
    return arg_best(probabilities, classes)
