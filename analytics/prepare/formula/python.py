"""Writes a parsed formula as pandas, for "Show the code".

The evaluator tells where these rows give a gap or an infinity, so only those places are guarded.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import partial, reduce
from itertools import count
from typing import Any, Literal, NamedTuple, Self

import numpy as np
import pandas as pd

from analytics.base.step import StepRows
from analytics.dataset.dataset import Dataset
from analytics.dataset.fields import code_text
from analytics.prepare.counterparts import values
from analytics.prepare.counterparts.functions import function
from analytics.prepare.counterparts.statistics import ROUNDING, is_round, statistic_code
from analytics.prepare.formula.evaluator import SUMMARIES, VARIADIC, FormulaEvaluator, has_summary
from analytics.prepare.formula.parser import COMPARISONS, FormulaNode
from analytics.prepare.formula.text import constants_of, is_text_function
from analytics.pycode import NoCounterpart, RawCode, Script, literal

# How tightly Python holds the operands of each kind of expression.
COMPARISON, OR, AND, SUM, PRODUCT, SIGN, POWER, ATOM = range(8)
ARITHMETIC = {
    "+": ("+", SUM),
    "-": ("-", SUM),
    "*": ("*", PRODUCT),
    "/": ("/", PRODUCT),
    "mod": ("%", PRODUCT),
    "^": ("**", POWER),
}
DATE_PARTS = {"year": "year", "month": "month", "quarter": "quarter", "weekday": "day_of_week"}
DOMAINS = {"log": ">", "log10": ">", "sqrt": ">="}
LONG = 48  # a longer expression gets a name of its own


class Fragment(NamedTuple):
    """Some code. A test that can be unknown has pandas' type "boolean", whose logic is ours."""

    text: str
    kind: Literal["number", "text", "test"] = "number"
    binding: int = ATOM
    is_scalar: bool = False

    def within(self, binding: int) -> str:
        return self.text if self.binding >= binding else f"({self.text})"

    def then(self, method: str, kind: Any = None) -> "Fragment":
        return Fragment(self.within(ATOM) + method, kind or self.kind)


@dataclass
class RememberingEvaluator(FormulaEvaluator):
    """The writer asks about each part of a formula several times."""

    found: dict[FormulaNode, Any] = field(default_factory=dict)

    def value(self, node: FormulaNode) -> Any:
        if node not in self.found:
            self.found[node] = super().value(node)
        return self.found[node]


@dataclass(frozen=True)
class PandasFormula:
    code: Script
    evaluator: FormulaEvaluator  # of the rows in `table`, with the summaries that were learned
    train: Dataset
    table: str = "data"
    serials: Iterator[int] = field(default_factory=lambda: count(1))
    summaries: dict[FormulaNode, Fragment] = field(default_factory=dict)

    @classmethod
    def of(cls, code: Script, rows: StepRows, summaries: dict[FormulaNode, float]) -> Self:
        return cls(code, RememberingEvaluator(rows.data, summaries), rows.train)

    def column(self, node: FormulaNode) -> RawCode:
        """A derived field's values."""
        self._begin(node)
        result = self._value(node)
        if result.kind == "test":
            result = self._numbers(node, result)
        elif result.kind == "text" and any(not text.strip() for text in self._texts_in(node)):
            result = self._without_blanks(self._series(result))
        return RawCode(result.text)

    def matches(self, node: FormulaNode, wanted: bool) -> RawCode:
        """Which rows meet a condition, or which do not. Where it is unknown, it is not met."""
        self._begin(node)
        test = self._is_true(node)
        return RawCode(test.text if wanted else f"~{test.within(SIGN)}")

    def _begin(self, node: FormulaNode) -> None:
        for summary, value in self.evaluator.summaries.items():
            is_exact = summary.value == "median" or np.isnan(value) or is_round(value)
            if not (is_exact or self.code.is_literal) and self._hangs_on(node, summary):
                raise values.LastDigit(f"The formula hangs on the last digit of a {summary.value}")
        if has_summary(node):
            self.code.training_rows()

    def _hangs_on(self, node: FormulaNode, summary: FormulaNode) -> bool:
        rows, learned = self.evaluator.data, self.evaluator.summaries
        low, high = (
            FormulaEvaluator(rows, learned | {summary: learned[summary] * factor}).value(node)
            for factor in (1 - ROUNDING, 1 + ROUNDING)
        )
        if isinstance(low, pd.Categorical):
            return not pd.Series(low, dtype=object).equals(pd.Series(high, dtype=object))
        scale = abs(learned[summary])
        return not np.allclose(low, high, 1e-6, 1e-9 * max(scale, 1), equal_nan=True)

    # A node as each kind of value.

    def _value(self, node: FormulaNode) -> Fragment:
        name, operands = node.value, node.operands
        if node.kind == "field":
            return self._field(name)
        if node[:2] == ("function", "date"):
            day = f"pd.Timestamp({literal(operands[0].value)})"
            return Fragment(f"{function(self.code, 'days')}({day})", is_scalar=True)
        if _is_constant(node):
            return _constant(pd.Series(self.evaluator.value(node)).tolist()[0], self._is_text(node))
        if is_text_function(node):
            return self._text_function(node)
        if node.kind == "function":
            return self._summary(node) if name in SUMMARIES else self._function(node)
        if name == "if":
            return self._if_then_else(node)
        if name in (*COMPARISONS, "in"):
            return self._comparison(node, keeps_gaps=True)
        if name in ("and", "or"):
            return self._logic(name, *map(self._test, operands))
        if name == "not":
            return Fragment(f"~{self._test(operands[0]).within(SIGN)}", "test", SIGN)
        if name == "negate":
            inner = self._numbers(operands[0])
            return inner._replace(text=f"-{inner.within(POWER)}", binding=SIGN)
        return self._arithmetic(node)

    def _numbers(self, node: FormulaNode, value: Fragment | None = None) -> Fragment:
        value = value or self._value(node)
        if value.kind == "test":
            return value.then(f".astype({'float' if self._has_gaps(node) else 'int'})", "number")
        if value.kind == "number":
            return value
        if value.is_scalar:
            return _constant(self.evaluator.numbers(node)[0])
        return Fragment(f"pd.to_numeric({value.text}).astype(float)")

    def _text(self, node: FormulaNode) -> Fragment:
        value = self._value(node)
        if value.kind == "text":
            return value
        if _is_constant(node):
            return _constant(next(iter(self._texts_in(node)), np.nan), is_text=True)
        values.check_matchable(self.code, pd.Series(self.evaluator.numbers(node), name="A formula"))
        numbers = self._series(self._numbers(node, value))
        return Fragment(f"{function(self.code, 'as_text')}({numbers.text})", "text")

    def _test(self, node: FormulaNode) -> Fragment:
        value = self._value(node)
        if value.kind == "test":
            return value
        numbers = self._nullable(node, self._series(self._numbers(node, value)))
        return Fragment(f"{numbers.within(OR)} != 0", "test", COMPARISON)

    def _is_true(self, node: FormulaNode) -> Fragment:
        """A test with no gaps, which is false where ours is unknown."""
        if node.kind == "operator" and not _is_constant(node):
            if node.value in ("and", "or"):
                return self._logic(node.value, *map(self._is_true, node.operands))
            if node.value in (*COMPARISONS, "in") and node.value != "!=":
                return self._comparison(node, keeps_gaps=False)
        test = self._test(node)
        return test.then(".fillna(False)") if self._has_gaps(node) else test

    # Each kind of node.

    def _field(self, name: str) -> Fragment:
        rows = self.evaluator.data
        column, own = rows.column(name), values.column_code(name, self.table)
        if isinstance(column.dtype, pd.CategoricalDtype):
            return Fragment(values.as_text(self.code, column, own), "text")
        numbers = Fragment(values.numbers_code(self.code, rows, name, self.table))
        return numbers.then(".astype(float)") if values.has_long_integers(column) else numbers

    def _arithmetic(self, node: FormulaNode) -> Fragment:
        (sign, binding), result = ARITHMETIC[node.value], self.evaluator.numbers(node)
        left, right = map(self._numbers, node.operands)
        is_power, is_undefined = node.value == "^", self._is_undefined(node)
        is_plain_power = right.text.isdecimal() and right.text != "0"
        if is_undefined or (is_power and not is_plain_power):
            left = left if not (left.is_scalar and right.is_scalar) else self._series(left)
        # Whole numbers overflow, and have no negative powers.
        if (np.abs(result) >= 2**31).any() or (is_power and (is_undefined or not is_plain_power)):
            left = self._floats(left)
        # Powers group from the right, and all else from the left.
        text = f"{left.within(binding + is_power)} {sign} {right.within(binding + (not is_power))}"
        made = Fragment(text, "number", binding, left.is_scalar and right.is_scalar)
        if is_undefined and node.value != "mod":
            made = made.then(".replace([np.inf, -np.inf], np.nan)")
        if is_power and not is_plain_power:  # to pandas, anything to the power of 0 is 1
            for operand in filter(self._has_gaps, node.operands):
                made = made.then(f".mask({self._is_missing(operand).text})")
        return self._named(made) if len(made.text) > 2 * LONG else made

    def _comparison(self, node: FormulaNode, keeps_gaps: bool) -> Fragment:
        first, *others = node.operands
        if first.kind == "text" and node.value in ("=", "!="):
            first, others = others[0], [first]
        for name in node.fields():
            values.check_zeros(self.code, self.evaluator.data.column(name))
        is_equality = node.value in ("=", "!=", "in")
        if is_equality and first.kind == "field" and all(own.kind == "text" for own in others):
            codes = [code for own in others for code in self._codes(first.value, own.value)]
            column = Fragment(values.column_code(first.value, self.table))
            return self._membership(node, first, column, codes, keeps_gaps)
        if node.value == "in":
            if not self._is_text(first) and all(
                _is_constant(own) and not self._is_text(own) for own in others
            ):
                numbers = [values.short(self.evaluator.numbers(own)[0]) for own in others]
                if not np.isnan(numbers).any():
                    column = self._series(self._numbers(first))
                    return self._membership(node, first, column, numbers, keeps_gaps)
            tests = (FormulaNode("operator", "=", (first, own)) for own in others)
            return reduce(
                partial(self._logic, "or"), map(self._test if keeps_gaps else self._is_true, tests)
            )
        is_text = is_equality and any(map(self._is_text, node.operands))
        left, right = map(self._text if is_text else self._numbers, (first, others[0]))
        if left.is_scalar and right.is_scalar:
            left = self._series(left)
        if keeps_gaps:
            left, right = self._nullable(first, left), self._nullable(others[0], right)
        sign = "==" if node.value == "=" else node.value
        return Fragment(f"{left.within(OR)} {sign} {right.within(OR)}", "test", COMPARISON)

    def _codes(self, name: str, text: str) -> list[Any]:
        """Those that a typed value stands for: it may be a label."""
        rows = self.evaluator.data
        found = values.values_in(rows.column(name))
        pairs = zip(found, rows.field(name).labels(found), strict=True)
        codes = [values.short(code) for code, label in pairs if text in (code_text(code), label)]
        return codes or [text] * (values.stored_as(rows.column(name)) == "text")

    def _membership(
        self,
        node: FormulaNode,
        first: FormulaNode,
        column: Fragment,
        codes: list[Any],
        keeps_gaps: bool,
    ) -> Fragment:
        has_gaps, is_negated = keeps_gaps and self._has_gaps(first), node.value == "!="
        if len(codes) == 1 and (not has_gaps or isinstance(codes[0], str)):
            column = column.then('.astype("string[python]")') if has_gaps else column
            text = f"{column.within(OR)} {'!=' if is_negated else '=='} {literal(codes[0])}"
            return Fragment(text, "test", COMPARISON)
        column = self._named(column) if has_gaps else column
        test = column.then(f".isin({literal(codes)})", "test")
        if has_gaps:
            test = test.then(f'.astype("boolean").mask({column.then(".isna()").text})')
        return Fragment(f"~{test.text}", "test", SIGN) if is_negated else test

    def _logic(self, name: str, left: Fragment, right: Fragment) -> Fragment:
        sign, binding = ("&", AND) if name == "and" else ("|", OR)
        if len(left.text) + len(right.text) > LONG + 20:
            left, right = self._named(left, 24), self._named(right, 24)
        return Fragment(f"{left.within(binding)} {sign} {right.within(binding)}", "test", binding)

    def _if_then_else(self, node: FormulaNode) -> Fragment:
        condition, *outcomes = node.operands
        is_text, has_gaps = self._is_text(node), self._has_gaps(condition)
        a, b = (self._named((self._text if is_text else self._numbers)(own)) for own in outcomes)
        test, kind = self._named(self._test(condition), 0), a.kind
        if a.is_scalar and b.is_scalar:
            picked = test.then(f".map({{True: {a.text}, False: {b.text}}})", kind)
            return picked.then('.astype("str")') if is_text and self._has_gaps(node) else picked
        known = test.then(".fillna(False)") if has_gaps else test
        choice = f"np.where({known.text}, {a.text}, {b.text})"
        dtype = ', dtype="str"' * is_text
        picked = Fragment(f"pd.Series({choice}, {self.table}.index{dtype})", kind)
        return self._named(picked).then(f".mask({test.text}.isna())") if has_gaps else picked

    def _function(self, node: FormulaNode) -> Fragment:
        name, first = "log" if node.value == "ln" else node.value, node.operands[0]
        if name == "missing":
            return self._is_missing(first)
        if name in DATE_PARTS:
            part = self._dates(first).then(f".dt.{DATE_PARTS[name]}")
            return Fragment(f"{part.text} + 1", binding=SUM) if name == "weekday" else part
        result, *others = map(self._numbers, node.operands)
        if name in VARIADIC:
            for other in others:
                text = f"np.{VARIADIC[name].__name__}({result.text}, {other.text})"
                result = Fragment(text, is_scalar=result.is_scalar and other.is_scalar)
            return result
        if self._is_undefined(node):
            if name not in DOMAINS:
                raise NoCounterpart(f"{name}() overflows")
            result = self._series(result).then(f".where(lambda x: x {DOMAINS[name]} 0)")
        if name == "round":
            result = self._named(result)
            self.code.comment("A half goes away from zero, where np.round goes to an even number.")
            text = f"np.trunc({result.within(SUM)} + np.copysign(0.5, {result.text}))"
        else:
            text = f"np.{name}({result.text})"
        return Fragment(text, is_scalar=result.is_scalar)

    def _dates(self, node: FormulaNode) -> Fragment:
        column = self.evaluator.data.column(node.value) if node.kind == "field" else None
        if column is not None and column.dtype.kind == "M":
            dates = Fragment(values.column_code(node.value, self.table))
            return dates.then(".dt.tz_convert(None)") if column.dt.tz else dates
        if (np.abs(self.evaluator.numbers(node)) > 100_000).any():
            raise NoCounterpart("The formula works out a date that is centuries away")
        days = self._series(self._numbers(node))
        return Fragment(f'pd.to_datetime(np.floor({days.text}), unit="D")')

    def _summary(self, node: FormulaNode) -> Fragment:
        if node not in self.summaries:
            learned, inner = self.evaluator.summaries, node.operands[0]
            training = RememberingEvaluator(self.train, learned)
            writer = replace(self, evaluator=training, table="train")
            numbers = writer._series(writer._numbers(inner)).within(ATOM)
            kind = "std" if node.value == "sd" else node.value
            found = statistic_code(
                self.code, kind, numbers, self.train, training.numbers(inner), learned[node]
            )
            name = RawCode(f"{node.value}_{next(self.serials)}")
            self.code.write("$name = $found", name=name, found=found)
            self.summaries[node] = Fragment(name, is_scalar=True)
        return self.summaries[node]

    def _text_function(self, node: FormulaNode) -> Fragment:
        name, first, constants = node.value, node.operands[0], constants_of(node)
        if first.kind == "field":
            rows = self.evaluator.data
            text = Fragment(values.texts_code(self.code, rows, first.value, self.table), "text")
        else:
            text = self._series(self._text(first))
        if name == "length":
            return text.then(".str.len()", "number")
        if name in ("lower", "contains"):
            # pandas and Python lower a few letters, such as a final sigma, differently.
            texts = self._texts_in(first)
            agree = pd.Series(texts, dtype="str").str.lower().tolist() == [*map(str.lower, texts)]
            lower = ".str.lower()" if agree else '.map(str.lower, na_action="ignore")'
            text = self._named(text) if self._has_gaps(first) else text
            made = text.then(lower)
            if name == "contains":
                piece = literal(constants[0].lower())
                made = made.then(f".str.contains({piece}, regex=False)", "test")
                gaps = f'.astype("boolean").mask({text.then(".isna()").text})'
                return made.then(gaps) if self._has_gaps(first) else made
        elif name == "trim":
            made = text.then('.str.strip(" ")')
        elif name == "replace":
            made = text.then(f".str.replace({literal(constants[0])}, {literal(constants[1])})")
        elif not self._texts_in(first):  # pandas cannot split a column of gaps
            return text
        else:
            made = text.then(_part(*constants))
        return self._without_blanks(made) if self._is_undefined(node) else made

    # Changes of form.

    def _named(self, value: Fragment, longest: int = LONG) -> Fragment:
        if len(value.text) <= longest:
            return value
        name = RawCode(f"{value.kind}_{next(self.serials)}")
        self.code.write("$name = $value", name=name, value=RawCode(value.text))
        return value._replace(text=name, binding=ATOM)

    def _series(self, value: Fragment) -> Fragment:
        if not value.is_scalar:
            return value
        dtype = '"str"' if value.kind == "text" else "float"
        return Fragment(f"pd.Series({value.text}, {self.table}.index, {dtype})", value.kind)

    def _floats(self, value: Fragment) -> Fragment:
        if value.is_scalar:
            return Fragment(f"float({value.text})", is_scalar=True)
        return value.then(".astype(float)")

    def _nullable(self, node: FormulaNode, value: Fragment) -> Fragment:
        """In a type whose comparisons keep their gaps."""
        if not self._has_gaps(node):
            return value
        dtype = "string[python]" if value.kind == "text" else "Float64"
        return self._series(value).then(f'.astype("{dtype}")')

    def _is_missing(self, node: FormulaNode) -> Fragment:
        if node.kind == "field":
            return Fragment(f"{values.column_code(node.value, self.table)}.isna()", "test")
        return self._series(self._value(node)).then(".isna()", "test")

    def _without_blanks(self, text: Fragment) -> Fragment:
        return self._named(text).then('.where(lambda text: text.str.strip() != "")')

    # What the evaluator finds in these rows.

    def _is_text(self, node: FormulaNode) -> bool:
        return isinstance(self.evaluator.value(node), pd.Categorical)

    def _texts_in(self, node: FormulaNode) -> list[str]:
        return values.values_in(pd.Series(self.evaluator.texts(node)))

    def _has_gaps(self, node: FormulaNode) -> bool:
        return bool(pd.isna(self.evaluator.value(node)).any())

    def _is_undefined(self, node: FormulaNode) -> bool:
        """Whether it has no answer in some row that has all its operands."""
        gaps = [pd.isna(self.evaluator.value(own)) for own in node.operands]
        return bool((pd.isna(self.evaluator.value(node)) & ~np.any(gaps, axis=0)).any())


def _is_constant(node: FormulaNode) -> bool:
    return not (node.fields() or has_summary(node))


def _constant(value: Any, is_text: bool = False) -> Fragment:
    if is_text:
        return Fragment("None" if pd.isna(value) else literal(value), "text", is_scalar=True)
    text = literal(values.short(float(value)))
    return Fragment(text, "number", SIGN if text.startswith("-") else ATOM, is_scalar=True)


def _part(where: int | str, which: int) -> str:
    if isinstance(where, str) and which:
        pieces = f".str.split({literal(where)}, regex=False)"
        return f'{pieces}.str[{which - (which > 0)}].astype("str")'
    if isinstance(where, str) or which <= 0:
        return ".str[:0]"
    return (
        f".str[{where - 1}:{where - 1 + which}]" if where > 0 else f".str[{where}:].str[:{which}]"
    )
