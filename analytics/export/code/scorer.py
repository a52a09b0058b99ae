"""What SQL and PMML are written from: a model and its recipe as expressions."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from analytics.base.model import Model
from analytics.base.variable import Variable
from analytics.dataset.dataset import Dataset
from analytics.dataset.fields import code_text
from analytics.export.code.equations import Equation, at_best, equations_of, mean_of, softmax
from analytics.export.code.expressions import (
    Expression,
    Inexpressible,
    Name,
    Program,
    call,
    case,
    is_in,
    total,
)
from analytics.export.code.recipes import RecipeWriter, as_number
from analytics.export.code.trees import (
    Branch,
    leaf_number,
    rule_branches,
    shared_probabilities,
    tree_branches,
)
from analytics.methods.discriminant.discriminant import DiscriminantModel
from analytics.methods.equations.model import EquationModel
from analytics.methods.partitioning.rule_list import RuleList
from analytics.methods.regression.glm import GlmModel
from analytics.methods.regression.linear import LinearModel
from analytics.methods.regression.logistic import LogisticModel
from analytics.methods.trees.model import TreeModel


@dataclass
class Scorer:
    model: Model
    program: Program
    classes: list[Expression]  # their codes; none for a numeric target
    estimates: list[Name]  # a probability for each class, or the one number
    prediction: Name
    # PMML has elements of its own for these, where the model is no more than they are.
    tree: Branch | None = None
    equations: list[Equation] | None = None


def scorer_of(model: Model, raw: Dataset, missing: Collection[str] = ()) -> Scorer:
    """`raw` holds some rows from before the recipe; `missing` was called missing in reading them."""
    program = Program({name.lower() for name in raw.fields})
    recipe, target = RecipeWriter(program, model.recipe, raw, missing), model.target
    is_text = any(isinstance(code, str | bool) for code in target.categories)
    classes: list[Expression] = [
        code_text(it) if is_text else float(it) for it in target.categories
    ]
    stems = [f"p_{code_text(code)}" for code in target.categories] or ["prediction"]

    def fields(variable: Variable) -> Name:
        field = recipe.field(variable.name)
        return field if variable.is_category else as_number(field)

    tree, equations, choice = None, None, None
    if isinstance(model, TreeModel) and model.fractional:
        values = shared_probabilities(model, fields, program)
    elif isinstance(model, TreeModel | RuleList):
        tree = (
            tree_branches(model, fields)
            if isinstance(model, TreeModel)
            else rule_branches(model, fields)
        )
        leaf = program.define(
            "leaf" if isinstance(model, TreeModel) else "rule", leaf_number(tree, program)
        )
        leaves = list(tree.leaves())
        table = np.array([it.value for it in leaves]).reshape(len(leaves), -1)
        values = [_by_leaf(leaf, leaves, column) for column in table.T.tolist()]
        if classes:
            choice = _by_leaf(leaf, leaves, [classes[it] for it in model.decide(table)])
    elif isinstance(model, EquationModel):
        equations = equations_of(model, fields, program)
        values, equations = _from_equations(model, equations, program)
    else:
        raise Inexpressible("This kind of model")

    estimates = [program.define(stem, value) for stem, value in zip(stems, values, strict=True)]
    if not classes:
        return Scorer(model, program, classes, estimates, estimates[0], tree, equations)
    choice = _decision(model, estimates, classes, program) if choice is None else choice
    prediction = program.define("prediction", choice, is_text=is_text)
    chosen = ((is_in(prediction, [code]), it) for code, it in zip(classes, estimates, strict=True))
    program.define("confidence", case(chosen, None))
    return Scorer(model, program, classes, estimates, prediction, tree, equations)


def _by_leaf(leaf: Name, leaves: list[Branch], values: list[Expression]) -> Expression:
    numbers: dict[Expression, list[Expression]] = {}
    for branch, value in zip(leaves, values, strict=True):
        numbers.setdefault(value, []).append(float(branch.number))
    return case(((is_in(leaf, them), value) for value, them in numbers.items()), None)


def _from_equations(
    model: EquationModel, equations: list[Equation], program: Program
) -> tuple[list[Expression], list[Equation] | None]:
    """The estimates, and the equations by class if nothing but a softmax follows them."""
    if isinstance(model, LinearModel):
        return [equations[0].expression], equations
    if isinstance(model, GlmModel):
        score = program.define("score", equations[0].expression)
        return [mean_of(score, model.response, program)], None
    if isinstance(model, DiscriminantModel) and model.separate:
        raise Inexpressible("A discriminant analysis with separate covariances")
    if isinstance(model, LogisticModel):
        by_class = dict(zip(model.order, [Equation(0.0, {}), *equations], strict=True))
        equations = [by_class[place] for place in range(len(by_class))]
    scores = [
        program.define(f"score_{code_text(code)}", equation.expression)
        for code, equation in zip(model.target.categories, equations, strict=True)
    ]
    return softmax(scores, program), equations


def _decision(
    model: Model, probabilities: list[Name], classes: list[Expression], program: Program
) -> Expression:
    costs = getattr(model, "costs", None)
    if costs is None or (costs == 1 - np.eye(len(costs))).all():
        return at_best(probabilities, classes, "greaterOrEqual")
    expected = [
        program.define(
            "cost", total(call("*", *it) for it in zip(column, probabilities, strict=True))
        )
        for column in costs.T.tolist()
    ]
    return at_best(expected, classes, "lessOrEqual")
