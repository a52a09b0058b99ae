"""A derived field's formula as expressions. As in the recipe, true is 1 and unknown is missing."""

from collections.abc import Callable
from dataclasses import dataclass
from math import isnan
from typing import cast

from analytics.dataset.dataset import Dataset
from analytics.export.code.equations import MIN_EXPONENT
from analytics.export.code.expressions import (
    Call,
    Expression,
    Inexpressible,
    Name,
    Operation,
    Program,
    all_of,
    any_of,
    call,
    case,
)
from analytics.export.code.texts import obstacle, text_call
from analytics.prepare.columns import with_codes
from analytics.prepare.deriving import DerivedField
from analytics.prepare.formula.evaluator import FormulaEvaluator
from analytics.prepare.formula.parser import COMPARISONS, FormulaNode
from analytics.prepare.formula.text import GIVING_NUMBERS, constants_of, is_text_function

MAX_EXPONENT = 709.0  # beyond it exp overflows
MAX_NUMBER = 1e308


def guarded(function: Operation, x: Name) -> Expression:
    """The function, but missing outside its domain, where a database would stop with an error."""
    domains = {"sqrt": call(">=", x, 0.0), "exp": call("<=", x, MAX_EXPONENT)}
    vanishes = function == "exp" and call("<", x, MIN_EXPONENT)
    return case([(vanishes, 0.0), (domains.get(function, call(">", x, 0.0)), call(function, x))])


def _may_overflow(value: Expression) -> bool:
    return isinstance(value, Call) and (
        value.operation in ("*", "/") or any(map(_may_overflow, value.operands))
    )


@dataclass
class FormulaWriter:
    program: Program
    field: Callable[[str], Name]
    data: Dataset
    step: DerivedField

    def name_of(self, node: FormulaNode, stem: str | None = None) -> Name:
        if node.kind == "field":
            return self.field(node.value)
        stem = stem or f"{self.step.field.name}_part"
        value, is_text = self._value(node), self._is_text(node)
        if not is_text and _may_overflow(value):  # as in the recipe, an infinite result is missing
            result = self.program.define(f"{stem}_unchecked", value)
            value = case([(call("<=", call("abs", result), MAX_NUMBER), result)])
        return self.program.define(stem, value, is_text)

    def _is_text(self, node: FormulaNode) -> bool:
        if node[:2] == ("operator", "if"):
            return any(map(self._is_text, node.operands[1:]))
        if is_text_function(node):
            return node.value not in GIVING_NUMBERS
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
            return case([(self.name_of(operands[0]).is_missing(), 1.0)], 0.0)
        if is_text_function(node):
            return self._text_call(node)
        if operation == "if":
            return self._if_then_else(node)
        if operation in ("=", "!=", "in") and any(map(self._is_text, operands)):
            return self._text_test(node)
        if any(map(self._is_text, operands)):
            raise self._refusal("text as a number")
        if operation in ("+", "-", "*", "abs", "floor", "ceil"):
            return call(cast(Operation, operation), *map(self._value, operands))
        return self._from_names(operation, list(map(self.name_of, operands)), operands[-1])

    def _from_names(self, operation: str, names: list[Name], last: FormulaNode) -> Expression:
        """The operations that repeat an operand, which so needs a name."""
        a, b = names[0], names[-1]
        unknown = (any_of(*map(Name.is_missing, names)), None)
        match operation:
            case "negate":
                return call("-", 0.0, a)
            case "/":
                return case([(b.is_not_in([0.0]), call("/", a, b))])
            case "^" if last.kind == "number" and float(last.value) in range(2, 10):
                return call("*", *[a] * int(float(last.value)))
            case "log" | "ln" | "log10" | "sqrt" | "exp":
                return guarded("ln" if operation == "log" else cast(Operation, operation), a)
            case "min" | "max":
                beats: Operation = "<=" if operation == "min" else ">="
                return case((all_of(*(call(beats, x, y) for y in names)), x) for x in names)
            case "not":
                return case([unknown, (a.is_in([0.0]), 1.0)], 0.0)
            case "and":
                return case([(any_of(a.is_in([0.0]), b.is_in([0.0])), 0.0), unknown], 1.0)
            case "or":
                return case([(any_of(a.is_not_in([0.0]), b.is_not_in([0.0])), 1.0), unknown], 0.0)
            case "in":
                matches = any_of(*(call("=", a, name) for name in names[1:]))
                return case([(matches, 1.0), unknown], 0.0)
            case _ if operation in COMPARISONS:
                return case([unknown, (call(cast(Operation, operation), a, b), 1.0)], 0.0)
        raise self._refusal(f"“{operation}”")

    def _if_then_else(self, node: FormulaNode) -> Expression:
        test, *outcomes = node.operands
        values = list(map(self._value, outcomes))
        pairs = zip(outcomes, values, strict=True)
        kinds = {self._is_text(outcome) for outcome, value in pairs if value is not None}
        if len(kinds) > 1 or self._is_text(test):
            raise self._refusal("both text and numbers in one “if”")
        truth = self.name_of(test)
        return case([(truth.is_missing(), None), (truth.is_in([0.0]), values[1])], values[0])

    def _text_call(self, node: FormulaNode) -> Expression:
        text, constants = node.operands[0], constants_of(node)
        has_labels = text.kind == "field" and self.data.field(text.value).value_labels
        if has_labels or not self._is_text(text):
            raise self._refusal(f"{node.value}() on numbers or labels")
        texts = FormulaEvaluator(self.data, self.step.summaries).texts(text).categories
        if reason := obstacle(node.value, constants, texts):
            raise self._refusal(reason)
        return text_call(self.program, node.value, self.name_of(text), constants)

    def _text_test(self, node: FormulaNode) -> Expression:
        """A text against quoted values, which for a field may be its codes or their labels."""
        field, *others = sorted(node.operands, key=lambda operand: operand.kind == "text")
        is_simple = field.kind == "field" or (is_text_function(field) and self._is_text(field))
        if not is_simple or any(other.kind != "text" for other in others):
            raise self._refusal("a comparison of two texts")
        source, texts = self.name_of(field), [other.value for other in others]
        if field.kind == "field":
            texts = with_codes(self.data.field(field.value), texts)
        yes = float(node.value != "!=")
        return case([(source.is_missing(), None), (source.is_in(texts), yes)], 1 - yes)

    def _refusal(self, what: str) -> Inexpressible:
        return Inexpressible(f"The formula of {self.step.field.name}, which uses {what},")
