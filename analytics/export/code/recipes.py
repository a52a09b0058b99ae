"""A learned recipe as expressions. A step that cannot be expressed matters only if its result is used."""

from collections.abc import Collection
from functools import partial
from math import inf

import pandas as pd

from analytics.base.step import Recipe
from analytics.dataset.dataset import Dataset
from analytics.dataset.fields import code_text
from analytics.export.code.expressions import (
    Expression,
    Inexpressible,
    Name,
    Program,
    all_of,
    any_of,
    call,
    case,
)
from analytics.export.code.formulas import FormulaWriter, guarded
from analytics.prepare.binning import BinNumber
from analytics.prepare.cleaning import OutlierBounds, RenamedFields, ToMissing
from analytics.prepare.columns import with_codes
from analytics.prepare.deriving import DerivedField
from analytics.prepare.imputing import Fill, MissingFlag
from analytics.prepare.learned import ColumnChange, ColumnChanges
from analytics.prepare.lookup.recode_table import Lookup
from analytics.prepare.recoding import OTHER, DummyFlag, NewCategories
from analytics.prepare.transforming import Transformation

MAX_NEW_VALUES = 200  # in PMML, each is nested in the one before


class RecipeWriter:
    """Defines prepared fields in a program, tracing each back through the steps."""

    def __init__(
        self, program: Program, recipe: Recipe, raw: Dataset, missing: Collection[str]
    ) -> None:
        self.program, self.steps, self.missing = program, recipe.steps, missing
        self.stages = [raw]  # the rows before each step
        for step in self.steps:
            self.stages.append(step.replay(self.stages[-1], raw))
        self.names: dict[tuple[str, int], Name] = {}

    def field(self, name: str, done: int | None = None) -> Name:
        """The field as it stands once `done` steps are done; by default all of them."""
        done = len(self.steps) if done is None else done
        if (name, done) not in self.names:
            self.names[name, done] = self._after_step(name, done) if done else self._raw(name)
        return self.names[name, done]

    def _raw(self, name: str) -> Name:
        column, field = self.stages[0].column(name), self.stages[0].field(name)
        if column.dtype.kind in "mM":
            raise Inexpressible(f"The date {name}")
        codes = column.dtype.categories if column.dtype.kind == "O" else ()
        is_text = any(isinstance(code, str) for code in codes)
        raw = self.program.inputs[name] = Name(name, is_text)
        singles = [low for low, high in field.missing_codes if low == high]
        ranges = [
            all_of(call(">=", raw, float(low)), call("<=", raw, float(high)))
            for low, high in field.missing_codes
            if low != high and not is_text
        ]
        is_code = any_of(raw.is_in([*singles, *self.missing]), *ranges)
        return self.program.name_of(f"{name}_valid", case([(is_code, None)], raw), is_text)

    def _after_step(self, name: str, done: int) -> Name:
        step, before = self.steps[done - 1], partial(self.field, done=done - 1)
        old, new = self.stages[done - 1], self.stages[done]
        if isinstance(step, ColumnChanges):
            change = next((change for change in step.changes if change.field.name == name), None)
            if isinstance(change, Lookup):
                return self._look_up(change, before(change.source), old.column(change.source))
            return self._after_change(change, before(change.source)) if change else before(name)
        if isinstance(step, RenamedFields):
            return before(next((was for was, now in step.names.items() if now == name), name))
        if isinstance(step, DerivedField) and step.field.name == name:
            return FormulaWriter(self.program, before, old, step).name_of(step.tree, name)
        if name not in old.fields or not old.frame[name].equals(new.frame[name]):
            raise Inexpressible(f"The recipe step that makes {name}")
        return before(name)

    def _after_change(self, change: ColumnChange, x: Name) -> Name:
        name, define = change.field.name, self.program.name_of
        stays_missing = (x.is_missing(), None)
        match change:
            case MissingFlag():
                return define(name, case([(x.is_missing(), 1.0)], 0.0))
            case Fill():
                if change.by_tree or not (values := x.literals([change.value])):
                    raise Inexpressible(f"The way that {name} is imputed")
                return define(f"{name}_imputed", case([(x.is_missing(), values[0])], x), x.is_text)
            case BinNumber(cuts=cuts):
                below = (call("<", x.as_number(), float(cut)) for cut in cuts)
                bins = [(test, k + 1.0) for k, test in enumerate(below)]
                return define(name, case([stays_missing, *bins], len(cuts) + 1.0))
            case DummyFlag():
                matches = x.is_in([change.variable.categories[change.index]])
                return define(name, case([stays_missing, (matches, 1.0)], 0.0))
            case NewCategories():
                renames = [(x.is_in([old]), new) for old, new in change.names.items()]
                rest = OTHER if change.merges_unseen else x if x.is_text else "(unseen)"
                return define(f"{name}_recoded", case([stays_missing, *renames], rest), True)
            case OutlierBounds(clip=True):
                return define(name, x.as_number().clipped(change.low, change.high))
            case OutlierBounds():
                return define(name, case([(_outside(x, change.low, change.high), None)], x))
            case ToMissing():
                named = x.is_in(with_codes(change.field, change.values))
                matches = any_of(named, _outside(x, change.below, change.above))
                return define(f"{name}_valid", case([(matches, None)], x), x.is_text)
            case Transformation():
                return define(name, self._transform(change, x.as_number(), name))
        raise Inexpressible(f"The recipe step that makes {name}")

    def _look_up(self, lookup: Lookup, x: Name, column: pd.Series) -> Name:
        """Besides the table's own spellings, it matches those that the training file had."""

        def value_of(old: str) -> Expression:
            new = lookup.new_text(old)
            return (float(new) if lookup.numeric else new) if new else None

        name, keeps = lookup.field.name, lookup.unlisted == "keep"
        seen = column.dtype.categories if column.dtype.kind == "O" else column.dropna().unique()
        # SQL cannot turn numbers into text as Chalkfit does, or back, so those seen are listed.
        converts = keeps and x.is_text == lookup.numeric
        olds: dict[Expression, list[str]] = {}
        for old in dict.fromkeys([*lookup.pairs, *map(code_text, seen.tolist())]):
            if old and (converts or old in lookup.labels or lookup.listed_text(old) is not None):
                olds.setdefault(value_of(old), []).append(old)
        if len(olds) > MAX_NEW_VALUES:
            raise Inexpressible(f"The table for {name}, with over {MAX_NEW_VALUES} new values,")
        rest = x if keeps and not converts else OTHER if lookup.unlisted == "other" else None
        choices = [(x.is_in(group), new) for new, group in olds.items()]
        value = case([(x.is_missing(), value_of("")), *choices], rest)
        return self.program.define(f"{name}_recoded", value, not lookup.numeric)

    def _transform(self, curve: Transformation, source: Name, name: str) -> Expression:
        def at(value: Expression) -> Name:
            scaled = call("/", call("+", value, float(curve.offset)), float(curve.scale))
            x = self.program.define(f"{name}_x", scaled)
            positive, non_negative = call(">", x, 0.0), call(">=", x, 0.0)
            odds = call("/", x, call("-", 1.0, x))
            functions: dict[str, Expression] = {
                "log": guarded("ln", x),
                "log10": guarded("log10", x),
                "root": guarded("sqrt", x),
                "inverse": case([(positive, call("/", 1.0, x))]),
                "square": case([(non_negative, call("*", x, x))]),
                "logit": case([(all_of(positive, call("<", x, 1.0)), call("ln", odds))]),
                "linear": x,
            }
            return self.program.name_of(f"{name}_y", functions[curve.kind])

        # A value with no answer, such as the log of 0, takes that of the nearest training value.
        y = at(source)
        if curve.kind == "linear":
            return y
        return case([(y.is_missing(), at(source.clipped(curve.low, curve.high)))], y)


def _outside(source: Name, low: float | None, high: float | None) -> Expression:
    return any_of(
        low is not None and low > -inf and call("<", source.as_number(), float(low)),
        high is not None and high < inf and call(">", source.as_number(), float(high)),
    )
