"""A derived field's formula as expressions. As in the recipe, true is 1 and unknown is missing."""

from collections.abc import Callable
from dataclasses import dataclass
from math import isnan

from analytics.dataset.dataset import Dataset
from analytics.dataset.fields import code_text
from analytics.export.code.expressions import (
    Expression,
    Inexpressible,
    Name,
    Program,
    call,
    case,
    either,
    every,
    is_in,
    is_missing,
    is_not_in,
    literals,
)
from analytics.prepare.deriving import Derived
from analytics.prepare.formula.parser import FormulaNode

COMPARISONS = {
    "<": "lessThan",
    "<=": "lessOrEqual",
    ">": "greaterThan",
    ">=": "greaterOrEqual",
    "=": "equal",
    "!=": "notEqual",
}
LARGEST_EXPONENT = 709.0  # beyond it exp overflows


def guarded(function: str, x: Name) -> Expression:
    """Missing outside the function's domain, where a database would stop with an error."""
    domain = {"sqrt": ("greaterOrEqual", 0.0), "exp": ("lessOrEqual", LARGEST_EXPONENT)}
    test, limit = domain.get(function, ("greaterThan", 0.0))
    return case([(call(test, x, limit), call(function, x))], None)


@dataclass
class FormulaWriter:
    program: Program
    field: Callable[[str], Name]
    data: Dataset
    step: Derived

    def named(self, node: FormulaNode, stem: str | None = None) -> Name:
        if node.kind == "field":
            return self.field(node.value)
        stem = stem or f"{self.step.field.name}_part"
        return self.program.define(stem, self._value(node), is_text=self._is_text(node))

    def _is_text(self, node: FormulaNode) -> bool:
        if node[:2] == ("operator", "if"):
            return any(map(self._is_text, node.operands[1:]))
        return node.kind == "text" or (node.kind == "field" and self.field(node.value).is_text)

    def _value(self, node: FormulaNode) -> Expression:
        if node.kind == "text":
            return node.value
        if node.kind == "field":
            return self.field(node.value)
        if node.kind == "number" or node in self.step.summaries:
            number = float(self.step.summaries.get(node, node.value))
            return None if isnan(number) else number
        operation, operands = node.value, node.operands
        if operation == "missing":
            return case([(is_missing(self.named(operands[0])), 1.0)], 0.0)
        if operation == "if":
            return self._choice(node)
        if operation in ("=", "!=", "in") and any(map(self._is_text, operands)):
            return self._text_test(node)
        if any(map(self._is_text, operands)):
            raise self._refusal("text as a number")
        if operation in ("+", "-", "*", "abs", "floor", "ceil"):
            return call(operation, *map(self._value, operands))
        return self._from_names(operation, [self.named(it) for it in operands], operands[-1])

    def _from_names(self, operation: str, names: list[Name], last: FormulaNode) -> Expression:
        a, b = names[0], names[-1]
        unknown: tuple[Expression, Expression] = (either(*map(is_missing, names)), None)
        match operation:
            case "negate":
                return call("-", 0.0, a)
            case "/":
                return case([(is_not_in(b, [0.0]), call("/", a, b))], None)
            case "^" if last.kind == "number" and float(last.value) in range(2, 10):
                return call("*", *[a] * int(float(last.value)))
            case "log" | "ln" | "log10" | "sqrt" | "exp":
                return guarded("ln" if operation == "log" else operation, a)
            case "min" | "max":
                test = "lessOrEqual" if operation == "min" else "greaterOrEqual"
                wins = [(every(*(call(test, it, rival) for rival in names)), it) for it in names]
                return case(wins, None)
            case "not":
                return case([unknown, (is_in(a, [0.0]), 1.0)], 0.0)
            case "and":
                return case([(either(is_in(a, [0.0]), is_in(b, [0.0])), 0.0), unknown], 1.0)
            case "or":
                return case([(either(is_not_in(a, [0.0]), is_not_in(b, [0.0])), 1.0), unknown], 0.0)
            case "in":
                return case(
                    [(either(*(call("equal", a, it) for it in names[1:])), 1.0), unknown], 0.0
                )
            case _ if operation in COMPARISONS:
                return case([unknown, (call(COMPARISONS[operation], a, b), 1.0)], 0.0)
        raise self._refusal(f"“{operation}”")

    def _choice(self, node: FormulaNode) -> Expression:
        test, *outcomes = node.operands
        values = [self._value(it) for it in outcomes]
        kinds = {
            self._is_text(it)
            for it, value in zip(outcomes, values, strict=True)
            if value is not None
        }
        if len(kinds) > 1 or self._is_text(test):
            raise self._refusal("both text and numbers in one “if”")
        truth = self.named(test)
        return case([(is_missing(truth), None), (is_in(truth, [0.0]), values[1])], values[0])

    def _text_test(self, node: FormulaNode) -> Expression:
        """A field against quoted values, which may be its codes or their labels."""
        field, *others = sorted(node.operands, key=lambda it: it.kind == "text")
        if field.kind != "field" or any(it.kind != "text" for it in others):
            raise self._refusal("a comparison of two texts")
        source, texts = self.field(field.value), [it.value for it in others]
        labelled = self.data.field(field.value).value_labels
        texts += [code_text(code) for code, label in labelled.items() if label in texts]
        yes = float(node.value != "!=")
        return case(
            [(is_missing(source), None), (is_in(source, literals(source, texts)), yes)], 1 - yes
        )

    def _refusal(self, what: str) -> Inexpressible:
        return Inexpressible(f"The formula of {self.step.field.name}, which uses {what},")
