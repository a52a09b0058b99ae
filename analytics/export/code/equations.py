"""A regression's equations as expressions, and the way from their scores to a prediction."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from math import inf
from typing import NamedTuple

from analytics.export.code.expressions import Expression, Name, Program, all_of, call, case, total
from analytics.export.code.trees import FieldLookup
from analytics.methods.equations.model import EquationModel
from analytics.methods.regression.glm import Response
from analytics.methods.regression.linear import LinearModel
from analytics.methods.terms.terms import CodedInput

MIN_EXPONENT = -700.0  # some databases stop with an error when exp underflows


class Equation(NamedTuple):
    constant: float
    slopes: dict[Name, float]

    @property
    def expression(self) -> Expression:
        return total([self.constant, *(call("*", b, x) for x, b in self.slopes.items())])


def equations_of(model: EquationModel, field_of: FieldLookup, program: Program) -> list[Equation]:
    """The model's equations, in terms of design columns that are added to `program`."""
    preparation = model.preparation if isinstance(model, LinearModel) else None

    @cache
    def filled(index: int) -> Name:
        field, fill = field_of(model.inputs[index]), float(model.terms.fills[index])
        limits = preparation.recodings[index].limits if preparation else (-inf, inf)
        value = case([(field.is_missing(), fill)], field.clipped(*limits))
        return program.define(f"{model.inputs[index].name}_filled", value)

    def coded(part: CodedInput) -> Expression:
        if part.codes is None:
            return filled(part.input)
        variable, fill = model.inputs[part.input], part.codes[int(model.terms.fills[part.input])]
        field, codes = field_of(variable), part.codes
        if preparation and (recoding := preparation.recodings[part.input]).groups is not None:
            codes = codes[recoding.groups]
            if recoding.edges is not None:
                below = [call("<", field, float(edge)) for edge in recoding.edges]
                steps = zip([field.is_missing(), *below], map(float, [fill, *codes]), strict=False)
                return case(steps, float(codes[-1]))
        members = defaultdict(list)
        for category, code in zip(variable.categories, codes.tolist(), strict=True):
            if code != fill:
                members[code].append(category)
        tests = ((field.is_in(group), code) for code, group in members.items())
        return case(tests, float(fill))

    names = []
    for column in model.terms.columns[1:]:
        parts = [coded(part) for part in column.parts]
        value = call("*", *parts) if len(parts) > 1 else parts[0]
        names.append(program.name_of(column.name, value))
    return [
        Equation(constant, dict(zip(names, slopes, strict=True)))
        for constant, *slopes in model.coefficients.tolist()
    ]


def inverse_link(score: Name, response: Response, program: Program) -> Expression:
    low = max(response.low, MIN_EXPONENT) if response.link == "log" else response.low
    eta = program.define("score_in_range", score.clipped(low, response.high))
    means: dict[str, Expression] = {
        "identity": eta,
        "log": call("exp", eta),
        "inverse": call("/", 1.0, eta),
        "square_root": call("*", eta, eta),
    }
    return means[response.link]


def softmax(scores: list[Name], program: Program) -> list[Expression]:
    """The top score is taken off first, so that no exponential overflows."""
    top = program.define("top_score", arg_best(scores, scores))
    powers = []
    for score in scores:
        shifted = call("-", score, top)
        value = case([(call(">", shifted, MIN_EXPONENT), call("exp", shifted))], 0.0)
        powers.append(program.define(f"exp_{score.name}", value))
    denominator = program.define("sum_of_exp", total(powers))
    return [call("/", power, denominator) for power in powers]


def arg_best(scores: list[Name], values: Sequence[Expression], lowest: bool = False) -> Expression:
    """The value beside the highest score, or the lowest; the first, if several tie."""
    tests = (
        all_of(*(call("<=" if lowest else ">=", score, rival) for rival in scores[index + 1 :]))
        for index, score in enumerate(scores)
    )
    return case(zip(tests, values, strict=True))
