"""Works a parsed formula out for whole columns. True is 1, false is 0, and unknown is missing."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd

from analytics.arrays import Floats
from analytics.base.report import Notice
from analytics.base.variable import MAX_DAYS, numbers_of
from analytics.base.weights import weights_of
from analytics.dataset.dataset import Dataset
from analytics.dataset.fields import code_text
from analytics.errors import InputError
from analytics.prepare.columns import texts_of
from analytics.prepare.formula.parser import FormulaNode
from analytics.prepare.formula.text import (
    TEXT_FUNCTIONS,
    apply_to_texts,
    constants_of,
    is_text_function,
)
from analytics.prepare.statistics import WeightedValues
from analytics.words import listed

Value = Any  # an array of numbers, or a Categorical of text


def _unless_missing(test: Callable[..., Any]) -> Callable[..., Floats]:
    """`test`, but missing wherever an operand is."""
    return lambda *values: np.where(np.isnan(values).any(axis=0), np.nan, test(*values))


def _truth(values: Floats) -> Floats:
    return np.asarray(np.sign(np.abs(values)))


def _dates(days: Floats) -> pd.DatetimeIndex:
    whole_days = np.where(abs(days) < MAX_DAYS, np.floor(days), np.nan)
    return pd.DatetimeIndex(whole_days.astype("datetime64[D]"))


OPERATORS: dict[str, Callable[..., Floats]] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "mod": np.mod,
    "^": _unless_missing(np.power),
    "negate": np.negative,
    "<": _unless_missing(np.less),
    "<=": _unless_missing(np.less_equal),
    ">": _unless_missing(np.greater),
    ">=": _unless_missing(np.greater_equal),
    "not": lambda a: 1 - _truth(a),
    # One false operand settles "and", and one true operand "or", even if the other is missing.
    "and": lambda a, b: np.where((a == 0) | (b == 0), 0.0, _truth(a) * _truth(b)),
    "or": lambda a, b: np.where((abs(a) > 0) | (abs(b) > 0), 1.0, _truth(a) + _truth(b)),
}
UNARY: dict[str, Callable[..., Any]] = {
    "abs": np.abs,
    "exp": np.exp,
    "log": np.log,
    "ln": np.log,
    "log10": np.log10,
    "sqrt": np.sqrt,
    "floor": np.floor,
    "ceil": np.ceil,
    "round": lambda a: np.trunc(a + np.copysign(0.5, a)),
    "year": lambda days: _dates(days).year,
    "month": lambda days: _dates(days).month,
    "quarter": lambda days: _dates(days).quarter,
    "weekday": lambda days: _dates(days).day_of_week + 1,  # Monday is 1, as in ISO 8601
}
VARIADIC = {"min": np.minimum, "max": np.maximum}
SUMMARIES: dict[str, Callable[[WeightedValues], float]] = {  # of the training rows
    "mean": lambda numbers: numbers.moments.mean,
    "median": lambda numbers: numbers.median,
    "sd": lambda numbers: numbers.moments.sd,
}
FUNCTIONS = sorted([*UNARY, *VARIADIC, *SUMMARIES, *TEXT_FUNCTIONS, "missing", "date"])


def has_summary(node: FormulaNode) -> bool:
    """Whether a formula uses a mean, median or SD of the training rows."""
    is_summary = node.kind == "function" and node.value in SUMMARIES
    return is_summary or any(map(has_summary, node.operands))


@dataclass
class FormulaEvaluator:
    """Evaluates formulas on `data`, and learns any means, medians and SDs that `summaries` lacks."""

    data: Dataset
    summaries: dict[FormulaNode, float] = field(default_factory=dict)
    notices: list[Notice] = field(default_factory=list)

    def value(self, node: FormulaNode) -> Value:
        if node.kind == "text":
            return pd.Categorical.from_codes(np.zeros(len(self.data), np.int8), [node.value])
        if node.kind == "field":
            column = self.data.column(node.value)
            if isinstance(column.dtype, pd.CategoricalDtype):
                return _as_text(column.array)
            return numbers_of(column, node.value)
        if node.kind == "number":
            result = np.full(len(self.data), float(node.value))
        elif node[:2] == ("operator", "if"):
            return self._if_then_else(*node.operands)
        elif is_text_function(node):
            constants = constants_of(node)
            return apply_to_texts(node.value, self.texts(node.operands[0]), constants)
        else:
            with np.errstate(all="ignore"):
                result = self._call(node) if node.kind == "function" else self._operate(node)
        result = np.asarray(result, np.float64)
        return np.where(np.isinf(result), np.nan, result)  # such as 1 / 0 and log(0)

    def numbers(self, node: FormulaNode) -> Floats:
        value = self.value(node)
        if not isinstance(value, pd.Categorical):
            return np.asarray(value)
        name = node.value if node.kind == "field" else "Some text in the formula"
        used = value.remove_unused_categories()
        return np.append(numbers_of(pd.Series(used.categories), name), np.nan)[used.codes]

    def texts(self, node: FormulaNode) -> pd.Categorical:
        if node.kind == "field":
            return texts_of(self.data, node.value)
        return _as_text(self.value(node))

    def _operate(self, node: FormulaNode) -> Floats:
        first, *others = node.operands
        if node.value not in ("=", "!=", "in"):
            return OPERATORS[node.value](*map(self.numbers, node.operands))
        matches = reduce(OPERATORS["or"], (self._equal(first, other) for other in others))
        return 1 - matches if node.value == "!=" else matches

    def _call(self, node: FormulaNode) -> Any:
        name, operands = node.value, node.operands
        if name not in FUNCTIONS:
            raise InputError(f"There is no function “{name}”. Use {', '.join(FUNCTIONS)}.")
        if (name in VARIADIC) != (len(operands) > 1):
            wanted = "two or more values" if name in VARIADIC else "one value"
            raise InputError(f"{name}() takes {wanted}.")
        if name in VARIADIC:
            return reduce(VARIADIC[name], map(self.numbers, operands))
        if name in UNARY:
            return UNARY[name](self.numbers(operands[0]))
        if name == "missing":
            return pd.isna(self.value(operands[0]))
        if name == "date":
            day = pd.to_datetime(pd.Series([operands[0].value]), format="%Y-%m-%d", errors="coerce")
            if day.isna().any():
                raise InputError('Write a date as date("2024-01-31").')
            return np.repeat(numbers_of(day, name), len(self.data))
        if node not in self.summaries:
            found = WeightedValues.of(self.numbers(operands[0]), weights_of(self.data))
            self.summaries[node] = SUMMARIES[name](found) if len(found.values) else np.nan
        return np.full(len(self.data), self.summaries[node])

    def _equal(self, left: FormulaNode, right: FormulaNode) -> Floats:
        if left.kind == "text":
            left, right = right, left
        if left.kind == "field" and right.kind == "text":
            return self._has_value(left.value, right.value)
        if right == FormulaNode("number", "nan"):
            raise InputError("To find missing values, write missing(field).")
        a, b = self.value(left), self.value(right)
        if isinstance(a, pd.Categorical) or isinstance(b, pd.Categorical):
            a, b, _ = _shared_codes(a, b)
        return _unless_missing(np.equal)(a, b)

    def _has_value(self, name: str, text: str) -> Floats:
        """Whether a field has this value, which may be given by its code or by its label."""
        codes, found = self.data.column(name).array.factorize()
        labels = self.data.field(name).labels(found.tolist())
        pairs = zip(map(code_text, found.tolist()), labels, strict=True)
        matches = [text in pair for pair in pairs]
        if not any(matches):
            note = f"No training row has {name} = “{text}”. It holds {listed(sorted(labels))}."
            self.notices.append(Notice(text=note, warning=True))
        return np.asarray(np.array([*matches, np.nan])[codes])

    def _if_then_else(self, condition: FormulaNode, *outcomes: FormulaNode) -> Value:
        test, (a, b), texts = self.numbers(condition), map(self.value, outcomes), None
        if isinstance(a, pd.Categorical) or isinstance(b, pd.Categorical):
            a, b, texts = _shared_codes(a, b)
        picked = np.where(np.isnan(test), np.nan, np.where(test != 0, a, b))
        if texts is None:
            return picked
        return pd.Categorical.from_codes(np.nan_to_num(picked, nan=-1).astype(np.intp), texts)


def _as_text(value: Value) -> pd.Categorical:
    return pd.Categorical(value).rename_categories(code_text)


def _shared_codes(a: Value, b: Value) -> tuple[Floats, Floats, list[str]]:
    """Two columns of text as indices into one list of all their values."""
    a, b = _as_text(a), _as_text(b)
    texts = sorted({*a.categories, *b.categories})
    a, b = (side.set_categories(texts).codes for side in (a, b))
    return np.where(a < 0, np.nan, a), np.where(b < 0, np.nan, b), texts
