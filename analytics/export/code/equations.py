"""A regression's equations as expressions, and the way from their scores to a prediction."""

from collections import defaultdict
from functools import cache
from math import inf
from typing import NamedTuple

from analytics.export.code.expressions import (
    Expression,
    Name,
    Program,
    call,
    case,
    clipped,
    every,
    is_in,
    is_missing,
    literals,
    total,
)
from analytics.export.code.trees import Fields
from analytics.methods.equations.model import EquationModel
from analytics.methods.regression.glm import Response
from analytics.methods.terms.terms import CodedInput

SMALLEST_EXPONENT = -700.0  # some databases stop with an error when exp underflows


class Equation(NamedTuple):
    constant: float
    slopes: dict[Name, float]

    @property
    def expression(self) -> Expression:
        return total([self.constant, *(call("*", it, name) for name, it in self.slopes.items())])


def equations_of(model: EquationModel, fields: Fields, program: Program) -> list[Equation]:
    preparation = getattr(model, "preparation", None)

    @cache
    def filled(place: int) -> Name:
        field, fill = fields(model.inputs[place]), float(model.terms.fills[place])
        limits = preparation.recodings[place].limits if preparation else (-inf, inf)
        value = case([(is_missing(field), fill)], clipped(field, *limits))
        return program.define(f"{model.inputs[place].name}_filled", value)

    def coded(part: CodedInput) -> Expression:
        if part.codes is None:
            return filled(part.input)
        variable, fill = model.inputs[part.input], part.codes[int(model.terms.fills[part.input])]
        field, codes = fields(variable), part.codes
        if preparation and (recoding := preparation.recodings[part.input]).groups is not None:
            codes = codes[recoding.groups]
            if recoding.edges is not None:
                below = [call("lessThan", field, float(edge)) for edge in recoding.edges]
                steps = zip([is_missing(field), *below], map(float, [fill, *codes]), strict=False)
                return case(steps, float(codes[-1]))
        members = defaultdict(list)
        for category, code in zip(variable.categories, codes.tolist(), strict=True):
            if code != fill:
                members[code].append(category)
        tests = ((is_in(field, literals(field, them)), code) for code, them in members.items())
        return case(tests, float(fill))

    names = []
    for column in model.terms.columns[1:]:
        parts = [coded(part) for part in column.parts]
        value = call("*", *parts) if len(parts) > 1 else parts[0]
        names.append(value if isinstance(value, Name) else program.define(column.name, value))
    return [
        Equation(constant, dict(zip(names, slopes, strict=True)))
        for constant, *slopes in model.coefficients.tolist()
    ]


def mean_of(score: Name, response: Response, program: Program) -> Expression:
    low = max(response.low, SMALLEST_EXPONENT) if response.link == "log" else response.low
    kept = program.define("score_in_range", clipped(score, low, response.high))
    means: dict[str, Expression] = {
        "identity": kept,
        "log": call("exp", kept),
        "inverse": call("/", 1.0, kept),
        "square_root": call("*", kept, kept),
    }
    return means[response.link]


def softmax(scores: list[Name], program: Program) -> list[Expression]:
    """The top score is taken off first, so that no exponential overflows."""
    top = program.define("top_score", at_best(scores, scores, "greaterOrEqual"))
    odds = []
    for score in scores:
        gap = call("-", score, top)
        value = case([(call("greaterThan", gap, SMALLEST_EXPONENT), call("exp", gap))], 0.0)
        odds.append(program.define(f"exp_{score.name}", value))
    whole = program.define("sum_of_exp", total(odds))
    return [call("/", it, whole) for it in odds]


def at_best(merits: list[Name], values: list[Expression] | list[Name], test: str) -> Expression:
    """The value beside the best merit; the first, if several tie."""
    tests = (
        every(*(call(test, it, rival) for rival in merits[at + 1 :]))
        for at, it in enumerate(merits)
    )
    return case(zip(tests, values, strict=True), None)
